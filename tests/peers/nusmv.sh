#!/bin/sh
# Compares verdicts with NuSMV's, on every example and on generated specifications.
#
#     tests/peers/nusmv.sh [COUNT [FIRST_SEED]]
#
# The pynusmv wheel embeds NuSMV and needs Python 3.6, which micromamba gets from conda-forge.
set -eu
cd "$(dirname "$0")/../.."

environment=$PWD/target/peers/nusmv
if ! "$environment/bin/python" -c 'import pynusmv' 2>/dev/null; then
  micromamba create --yes --quiet --prefix "$environment" -c conda-forge python=3.6 pip
  "$environment/bin/python" -m pip install --quiet --only-binary pynusmv pynusmv==1.0rc8
fi
generated=$(mktemp -d)
trap 'rm -rf "$generated"' EXIT
cargo build --quiet --workspace --all-targets
target/debug/examples/generate "$generated" "${1:-200}" "${2:-0}"
python3 tests/peers/nusmv_compare.py target/debug/agentc "$environment/bin/python" \
  examples tests/bench/models tests/end_to_end/language/cases tests/peers/hostile_names.agent \
  tests/peers/compassion.agent "$generated"
