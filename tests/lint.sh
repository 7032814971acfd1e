#!/bin/sh
# Lints what lies outside the workspace: the Python scripts, with their types, and the fuzz targets.
set -eu
cd "$(dirname "$0")"

tools=../target/tools/lint
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet mypy==2.5.0 ruff==0.17.8
"$tools/bin/ruff" check --no-cache --config ruff.toml . ../compiler/python
"$tools/bin/ruff" format --no-cache --config ruff.toml --check . ../compiler/python
for folder in bench peers platforms ../compiler/python/agentc_verifier; do
  "$tools/bin/mypy" --strict --cache-dir ../target/mypy "$folder"
done

cargo fmt --manifest-path fuzz/Cargo.toml --check
cp ../Cargo.lock fuzz/Cargo.lock
cargo clippy --quiet --manifest-path fuzz/Cargo.toml --target-dir ../target -- -D warnings
