name: Precedent
description: Checks a change against the decisions that govern its code
branding:
  icon: book-open
  color: blue

inputs:
  base:
    description: >-
      Report only what is new since this revision. `auto` is what a pull request or merge group was
      merged with. Empty checks everything.
    default: auto
  comment:
    description: "Keep one comment on the pull request. The job needs `pull-requests: write`."
    default: "false"
  github-token:
    description: The token that writes the comment
    default: ${{ github.token }}
  strict:
    description: Fail on info findings too
    default: "false"
  working-directory:
    description: The workspace, if it is not the top of the repository
    default: .
  sarif-file:
    description: Also write the findings to this file, for code scanning
    default: ""
  binary:
    description: A precedent binary to use. By default, the action builds its own version and caches it.
    default: ""

outputs:
  review-file:
    description: The whole review of the change, in Markdown; set when there is a base
    value: ${{ steps.check.outputs.review-file }}
  comment-file:
    description: The pull request comment, which is empty when no note applies; set when there is a base
    value: ${{ steps.check.outputs.comment-file }}

runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock server queries -type f -print0 | sort -z | xargs -0 cat | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"
    - id: built
      if: inputs.binary == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/precedent/bin
        key: precedent-binary-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: inputs.binary == '' && steps.built.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        rustup toolchain install stable --profile minimal --no-self-update
        cargo +stable install --locked --force --path . --root "$RUNNER_TEMP/precedent" --target-dir "$RUNNER_TEMP/precedent/target"
    - if: inputs.binary == '' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/precedent/bin
        key: ${{ steps.built.outputs.cache-primary-key }}

    - id: index
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/precedent/cache
        key: precedent-index-${{ runner.os }}-${{ github.sha }}
        restore-keys: precedent-index-${{ runner.os }}-
    - id: check
      shell: bash
      env:
        PRECEDENT: ${{ inputs.binary || format('{0}/precedent/bin/precedent', runner.temp) }}
        PRECEDENT_CACHE_DIR: ${{ runner.temp }}/precedent/cache
        BASE: ${{ inputs.base }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        STRICT: ${{ inputs.strict }}
        WORKSPACE: ${{ inputs.working-directory }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/check.sh"
    # A check that fails needs its comment most.
    - if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request.number && steps.check.outputs.comment-file }}
      shell: bash
      env:
        TOKEN: ${{ inputs.github-token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        COMMENT_FILE: ${{ steps.check.outputs.comment-file }}
        WORKSPACE: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/comment.sh"
    # The cache is worth keeping when the check fails, too.
    - if: ${{ !cancelled() && steps.check.outcome != 'skipped' && steps.index.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/precedent/cache
        key: ${{ steps.index.outputs.cache-primary-key }}
