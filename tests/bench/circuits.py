#!/usr/bin/env python3
"""Times the questions that have an output in our circuit beside ABC's better method for each.

cargo build --release && tests/bench/circuits.py FOLDER
"""

import re
import sys
import tempfile
from pathlib import Path

from measure import AGENTC, header, row, run, settings, steady

INSTANCES = (("bank", "N=2 OPENING=10000 SCALE=1024"), ("checksum", "N=6 M=255"))
CAP_SECONDS = 30


def abc(circuit: Path, output: int) -> float:
    """The seconds to a verdict, or the cap. `bmc3` finds only runs, so it has no longer than `pdr` took."""
    best = float(CAP_SECONDS)
    for method in ("pdr", "bmc3"):
        result = run(["berkeley-abc", "-c", f"read_aiger {circuit}; strash; cone -s -O {output}; {method}"], best)
        if re.search("was asserted|Property proved", result.output or ""):
            best = min(best, result.seconds)
    return best


def main(folder: Path, circuit: Path) -> None:
    header("Instance", "Outputs", "agentc, s", "ABC, s", "Ratio")
    for model, sizes in INSTANCES:
        source: list[str | Path] = [folder / f"{model}.agent", *settings(sizes)]
        run([AGENTC, "compile", *source, "--emit", "aiger", "-o", circuit], CAP_SECONDS)
        names = [name.decode() for name in re.findall(rb"^o\d+ (.*)$", circuit.read_bytes(), re.MULTILINE)]
        only = [f"--only={name}" for name in names if name.isidentifier()]
        ours = steady([AGENTC, "check", *source, *only], 10 * CAP_SECONDS, (0, 1)).seconds
        each = [abc(circuit, output) for output in range(len(names))]
        over = "over " * (CAP_SECONDS in each)
        row(f"`{model}` {sizes}", len(names), f"{ours:.2f}", f"{over}{sum(each):.2f}", f"{over}{sum(each) / ours:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch, "circuit.aig"))
