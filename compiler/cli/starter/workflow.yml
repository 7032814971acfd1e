# Checks every specification, and shows failures on the pull request.
name: Specifications

on:
  push:
    branches: [main]
  pull_request:

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      # The commit is fixed, so that verdicts and warnings change only when your files do.
      # The repository variable AGENTC_GIT overrides the address. A fork lacks it.
      - name: Install agentc
        env:
          AGENTC_GIT: ${{ vars.AGENTC_GIT || '@ADDRESS@' }}
        run: cargo install --locked --git "${AGENTC_GIT:?write the address of agentc in this workflow}" --rev @COMMIT@ agentc

      - name: Check
        run: agentc check . --timeout 600 --deny-warnings=all --report report.html --format sarif-alerts > agentc.sarif

      - name: Keep the report
        if: ${{ !cancelled() && hashFiles('report.html') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: report.html

      # A private repository needs code scanning turned on for this step.
      - name: Show failures on the pull request
        if: ${{ !cancelled() && hashFiles('report.html') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: agentc.sarif
