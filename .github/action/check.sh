#!/usr/bin/env bash
# The step of action.yml that runs Precedent. Its inputs arrive in the environment, so that no
# branch name is ever read as shell code.
set -euo pipefail

# Writes an answer to a file. Findings are no failure here: the last command reports them.
save() {
  local file=$1
  shift
  "$PRECEDENT" -C "$WORKSPACE" "$@" > "$file" || [[ $? == 1 ]]
}

commit() {
  git -C "$WORKSPACE" rev-parse --verify --quiet "$1^{commit}"
}

# The event's own base can lag behind the branch that was merged with, which would blame the pull
# request for all that the branch has gained since.
base_of_event() {
  local head
  head=$(commit HEAD)
  if [[ -z $PULL_REQUEST_HEAD ]]; then
    echo "$EVENT_BASE"
  elif [[ $GITHUB_EVENT_NAME == pull_request_target && $head == "$GITHUB_SHA" ]]; then
    echo "error: the base branch is checked out, so the pull request cannot be checked" >&2
    return 2
  elif [[ $head == "$GITHUB_SHA" || $(commit HEAD^2) == "$PULL_REQUEST_HEAD" ]] && commit HEAD^2 > /dev/null; then
    commit HEAD^1
  else
    commit "refs/remotes/origin/$GITHUB_BASE_REF" || echo "$EVENT_BASE"
  fi
}

check=(check)
if [[ $STRICT == true ]]; then
  check+=(--strict)
fi

if [[ $BASE == auto ]]; then
  BASE=$(base_of_event)
fi

if [[ -n $BASE ]]; then
  check+=("--base=$BASE")
  # A job may check several workspaces.
  reports=$(mktemp -d "$RUNNER_TEMP/precedent-XXXXXX")
  save "$reports/review.md" review "--base=$BASE" --format markdown
  save "$reports/comment.md" review "--base=$BASE" --format comment \
    "--link-base=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$(commit HEAD)"
  cat "$reports/review.md" >> "$GITHUB_STEP_SUMMARY"
  printf '%s\n' "review-file=$reports/review.md" "comment-file=$reports/comment.md" >> "$GITHUB_OUTPUT"
fi

if [[ -n $SARIF_FILE ]]; then
  save "$SARIF_FILE" "${check[@]}" --format sarif
fi

"$PRECEDENT" -C "$WORKSPACE" "${check[@]}" --format github
