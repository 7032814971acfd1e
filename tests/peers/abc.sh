#!/bin/sh
# Has ABC answer our circuits and check our certificates, on the examples and on generated specifications.
#
#     tests/peers/abc.sh [COUNT [FIRST_SEED]]
set -eu
cd "$(dirname "$0")/../.."

command -v berkeley-abc > /dev/null || { apt-get update && apt-get install -y --no-install-recommends berkeley-abc; }
generated=$(mktemp -d)
trap 'rm -rf "$generated"' EXIT
cargo build --quiet --workspace --all-targets
target/debug/examples/generate "$generated" "${1:-30}" "${2:-0}"
python3 tests/peers/abc_compare.py target/debug/agentc \
  examples/lamp.agent examples/warehouse.agent tests/peers/conserved.agent \
  tests/peers/wide_record.agent "$generated"/*.agent
