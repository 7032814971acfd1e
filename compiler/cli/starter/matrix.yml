# Checks every specification on several machines, and shows failures on the pull request.
name: Specifications

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  install:
    runs-on: ubuntu-latest
    steps:
      # The commit is fixed, so that verdicts and warnings change only when your files do.
      # The repository variable AGENTC_GIT overrides the address. A fork lacks it.
      - name: Install agentc
        env:
          AGENTC_GIT: ${{ vars.AGENTC_GIT || '@ADDRESS@' }}
        run: cargo install --locked --git "${AGENTC_GIT:?write the address of agentc in this workflow}" --rev @COMMIT@ --root tool agentc

      - uses: actions/upload-artifact@v4
        with:
          name: agentc
          path: tool/bin/agentc

  shard:
    needs: install
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [@EACH_SHARD@]
    steps:
      - uses: actions/checkout@v4

      - uses: actions/download-artifact@v4
        with:
          name: agentc
          path: .agentc

      - uses: actions/cache@v4
        with:
          path: .agentc/cache
          key: agentc-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: agentc-${{ matrix.shard }}-

      - name: Check a share
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          chmod +x .agentc/agentc
          .agentc/agentc check . --timeout 3000 --cache .agentc/cache --shard "$SHARD/$SHARDS" > "shard-$SHARD.json"

      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json
          overwrite: true

  # It also runs after a shard has failed, since a job that is skipped counts as passed.
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4

      - uses: actions/download-artifact@v4
        with:
          path: .agentc
          merge-multiple: true

      - name: Merge
        run: |
          chmod +x .agentc/agentc
          .agentc/agentc merge .agentc/shard-*.json --deny-warnings=all --report report.html --format sarif-alerts > agentc.sarif

      - name: Keep the report
        if: ${{ !cancelled() && hashFiles('report.html') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: report.html
          overwrite: true

      # A private repository needs code scanning turned on for this step.
      - name: Show failures on the pull request
        if: ${{ !cancelled() && hashFiles('report.html') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: agentc.sarif
