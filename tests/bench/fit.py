#!/usr/bin/env python3
"""Times a Q-learning fit beside SciPy's, each from six starts, and on ten times the rows.

Usage: fit.py PYTHON_WITH_SCIPY FED3_FILE...
"""

import json
import sys
from pathlib import Path

from measure import AGENTC, cost, header, row, steady

HERE = Path(__file__).parent
CAP = 600

python, *files = sys.argv[1:]
header("Pokes", "agentc, s", "MB", "Plain script, s", "Ratio", "Tuned script, s", "Ratio")
times = []
for logs in (files, files * 10):
    options = ["--set", "theory=q_learning", "--starts", "6", "--format", "json"]
    ours = steady([AGENTC, "fit", HERE / "fitted" / "feeder.agent", *logs, *options], CAP)
    fit, cells = json.loads(ours.output or "")["fits"][0], []
    for script in ("plain", "tuned"):
        theirs = steady([python, HERE / "scipy_fit.py", script, *logs], CAP)
        if abs(fit["log_likelihood"] - float(theirs.output or "")) > 0.01:
            raise SystemExit(f"SciPy finds {theirs.output}, and agentc {fit}")
        cells += [f"{theirs.seconds:.1f}", f"{theirs.seconds / ours.seconds:.1f}"]
    row(fit["observations"], *cost(ours), *cells)
    times.append(ours.seconds)
row("growth", f"{times[1] / times[0]:.1f}", *[""] * 5)
