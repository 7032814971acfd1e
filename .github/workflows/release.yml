# Builds the executable, the VS Code extension and the wheel for each platform, and keeps them as artifacts.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Build
        run: |
          rustup toolchain install 1.95 --profile minimal
          rustup default 1.95
          pip install maturin==1.17.2
          maturin build --release --locked
          node editors/vscode/build.mjs

      - name: Check the examples
        run: target/release/agentc check examples

      - uses: actions/upload-artifact@v4
        with:
          name: agentc-${{ matrix.os }}
          if-no-files-found: error
          path: |
            target/release/agentc
            target/release/agentc.exe
            target/agentc.vsix
            target/wheels/*.whl
