#!/bin/sh
# Lints and type-checks the Python scripts.
set -eu
cd "$(dirname "$0")"

tools=../target/tools/lint
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet mypy==2.5.0 ruff==0.17.8
"$tools/bin/ruff" check --no-cache .
"$tools/bin/ruff" format --no-cache --check .
for folder in bench peers; do
  "$tools/bin/mypy" --strict --cache-dir ../target/mypy "$folder"
done
