#!/bin/sh
# Compares probabilities with Storm's. Arguments go to storm_compare.py.
set -eu
cd "$(dirname "$0")/../.."

environment=target/peers/storm
if ! "$environment/bin/python" -c 'import stormpy' 2>/dev/null; then
  python3 -m venv "$environment"
  "$environment/bin/pip" install --quiet stormpy==2.0.0
fi
cargo build --quiet --workspace --all-targets
exec "$environment/bin/python" tests/peers/storm_compare.py target/debug/agentc "$@"
