#!/usr/bin/env python3
"""Times the crosswalk against Storm, and the probabilistic engine against itself at ten times the size.

cargo build --release && tests/bench/intention.py PYTHON_WITH_STORMPY
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from measure import AGENTC, MODELS, ROOT, cost, header, row, steady

CAP_SECONDS = 600.0
COUNTERFACTUALS = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", type=Path, help="a Python that has stormpy")
    storm = steady([parser.parse_args().python, Path(__file__).with_name("storm.py")], CAP_SECONDS)
    # Its last line is its time without start-up, which is what each further scenario would cost it.
    each_of_storms = float((storm.output or "").split()[-1])

    crosswalk = ROOT / "examples" / "crosswalk.agent"
    recorded = steady([AGENTC, "check", crosswalk, "--only", "as_recorded"], CAP_SECONDS)
    with tempfile.TemporaryDirectory() as scratch:
        # Uniform draws never reach a finding, so all three drivers go through every counterfactual.
        path = Path(scratch) / crosswalk.name
        path.write_text(crosswalk.read_text().replace("sampling: high_agency", "sampling: uniform"))
        shutil.copy(crosswalk.with_suffix(".csv"), scratch)
        many = steady([AGENTC, "check", path, "--only", "with_counterfactuals", "--format", "json"], CAP_SECONDS)
    cases = json.loads(many.output or "")["files"][0]["results"][0]["cases"]
    if [case["scenarios"] for case in cases] != [1 + COUNTERFACTUALS] * 3:
        raise SystemExit("some driver did not go through every counterfactual")
    each = many.seconds / (1 + COUNTERFACTUALS)

    header("Crosswalk, three drivers", "agentc, s", "MB", "Storm, s", "MB", "Ratio")
    row(
        "the recorded scenario, with start-up", *cost(recorded), *cost(storm), f"{storm.seconds / recorded.seconds:.1f}"
    )
    ours, theirs = (f"{each:.3f}", cost(many)[1]), (f"{each_of_storms:.3f}", cost(storm)[1])
    row("each scenario, over 100 counterfactuals", *ours, *theirs, f"{each_of_storms / each:.1f}")

    header("`chase`", "States", "Seconds", "MB")
    runs = []
    for length in (1000, 10000):
        command: list[str | Path] = [AGENTC, "check", MODELS / "chase.agent", f"--set=W={length}"]
        counted = steady([*command, "--stats", "--format", "json"], CAP_SECONDS)
        runs.append(steady(command, CAP_SECONDS))
        row(f"W={length}", json.loads(counted.output or "")["files"][0]["states"], *cost(runs[-1]))
    row("growth", "", f"{runs[1].seconds / runs[0].seconds:.1f}", f"{runs[1].megabytes / runs[0].megabytes:.1f}")


if __name__ == "__main__":
    main()
