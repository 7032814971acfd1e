#!/usr/bin/env python3
"""Times the explicit engine on one thread beside Spin's search alone.

    cargo build --release && tests/bench/spin.py FOLDER

FOLDER has the specifications of which `promela` has the twins. Both must find the same states. Spin
has its table and its stack sized for the model, and its better way of searching counts.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import AGENTC, Run, header, row, settings, steady

# The model, its sizes, and an invariant that holds and depends on all of it.
INSTANCES = (
    ("sliding_puzzle", "R=2 N=5", "no_loyd_swap"),
    ("checksum", "N=3 M=11", "clean_passes"),
    ("behaviour_tree", "N=7", "can_get_home"),
)
CAP_SECONDS = 120


def figure(pattern: str, result: Run) -> int:
    found = re.search(pattern, result.output or "")
    if not found:
        raise SystemExit(f"Spin printed no `{pattern}`:\n{result.output}")
    return int(found[1])


def spin(model: str, sizes: str, states: int, scratch: Path) -> list[Run]:
    """Depth first, and breadth first. Promela has one more state where it must first set an array."""
    source = Path(__file__).with_name("promela") / f"{model}.pml"
    subprocess.run(["spin", *(f"-D{size}" for size in sizes.split()), "-a", source], cwd=scratch, check=True)
    runs, pan = [], [str(scratch / "pan"), f"-w{states.bit_length()}"]
    for search in ([], ["-DBFS"]):
        compiler = ["gcc", "-O2", "-w", "-DSAFETY", "-DNOREDUCE", *search, "-o", "pan", "pan.c"]
        subprocess.run(compiler, cwd=scratch, check=True)
        trial = steady([*pan, f"-m{2 * states}"], CAP_SECONDS)
        if (
            figure(r"errors: (\d+)", trial)
            or not search
            and figure(r"(\d+) states, stored", trial) - states not in (0, 1)
        ):
            raise SystemExit(f"Spin disagrees on {model}:\n{trial.output}")
        runs.append(steady([*pan, f"-m{figure(r'depth reached ([0-9]+)', trial) + 10}"], CAP_SECONDS))
    return runs


def main(folder: Path, scratch: Path) -> None:
    header("Instance", "States", "agentc, a second", "Bytes each", "Spin, a second", "Bytes each", "Ratio")
    for model, sizes, invariant in INSTANCES:
        command: list[str | Path] = [AGENTC, "check", folder / f"{model}.agent", "--only", invariant, *settings(sizes)]
        command += ["--engine", "explicit", "--jobs", "1", "--no-traces", "--format", "json"]
        counted = json.loads(steady([*command, "--stats"], CAP_SECONDS).output or "")
        states = int(counted["files"][0]["states"])
        ours, theirs = steady(command, CAP_SECONDS), spin(model, sizes, states, scratch)
        seconds, megabytes = min(it.seconds for it in theirs), min(it.megabytes for it in theirs)
        costs = [(ours.seconds, ours.megabytes), (seconds, megabytes)]
        cells = [f"{it:,.0f}" for time, size in costs for it in (round(states / time, -4), size * 2**20 / states)]
        row(f"`{model}` {sizes}", f"{states:,}", *cells, f"{seconds / ours.seconds:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
