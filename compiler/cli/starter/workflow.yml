# Checks every specification, and shows failures on the pull request.
# Set the repository variable AGENTC_GIT to the Git address that you installed agentc from.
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

      - name: Install agentc
        env:
          AGENTC_GIT: ${{ vars.AGENTC_GIT }}
        run: cargo install --locked --git "${AGENTC_GIT:?set this repository variable}" agentc

      - name: Check
        run: agentc check . --timeout 600 --report report.html --format sarif > agentc.sarif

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
