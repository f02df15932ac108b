name: Release

# A tag such as v0.1.0 drafts a release. Run by hand, it only builds.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  versions:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag and the packages agree
        run: |
          version() { sed -n '0,/^version/s/^version = "\(.*\)"/\1/p' "$1"; }
          server=$(version Cargo.toml)
          set -x
          test "$(version editors/zed/extension.toml)" = "$server"
          test "$(jq -r .version editors/vscode/package.json)" = "$server"
          test "$GITHUB_REF_TYPE" != tag || test "$GITHUB_REF_NAME" = "v$server"

  build:
    needs: versions
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu, because a binary needs at least the glibc that it was built with.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, vscode: linux-x64 }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu, vscode: linux-arm64 }
          - { os: macos-15-intel, target: x86_64-apple-darwin, vscode: darwin-x64 }
          - { os: macos-15, target: aarch64-apple-darwin, vscode: darwin-arm64 }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, vscode: win32-x64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      PLATFORM: ${{ matrix.vscode }}
      BINARY: target/${{ matrix.target }}/release/precedent${{ matrix.suffix }}
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install stable --profile minimal --no-self-update --target "$TARGET"
      - run: cargo +stable build --release --locked --target "$TARGET"
      - name: Run the binary on the example
        run: |
          "$BINARY" -C examples/storefront callers chargeCard | grep checkout
      - name: Pack the binary
        run: |
          mkdir stage dist
          cp "$BINARY" LICENSE README.md stage
          cd stage
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "../dist/precedent-$TARGET.zip" ./*
          else
            tar -czf "../dist/precedent-$TARGET.tar.gz" -- *
          fi
      - name: Pack the VS Code extension
        run: >
          npm --prefix editors/vscode run package --
          --binary "$BINARY" --target "$PLATFORM" --out "dist/precedent-$PLATFORM.vsix"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  zed:
    needs: versions
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal --no-self-update --target wasm32-wasip2
      - name: Pack the Zed extension
        working-directory: editors/zed
        run: |
          cargo +stable build --release --locked --target wasm32-wasip2
          cp target/wasm32-wasip2/release/zed_precedent.wasm extension.wasm
          tar -czf precedent-zed.tar.gz extension.toml extension.wasm LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: zed
          path: editors/zed/precedent-zed.tar.gz

  draft:
    if: github.ref_type == 'tag'
    needs: [build, zed]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum precedent-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes precedent-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
