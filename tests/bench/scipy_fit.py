"""The Q-learning fit of `fitted/feeder.agent`, as one would write it with NumPy and SciPy.

Usage: scipy_fit.py FED3_FILE...
"""

import csv
import itertools
import math
import sys

import numpy as np  # type: ignore[import-not-found,import-untyped,unused-ignore]
from scipy.optimize import minimize  # type: ignore[import-not-found,import-untyped,unused-ignore]


def trials(path: str) -> list[tuple[int, int]]:
    with open(path, newline="") as file:
        pokes = [row for row in csv.DictReader(file) if row["Event"] in ("Left", "Right")]
    return [(int(it["Event"] == "Right"), int(it["Event"] == it["Active_Poke"])) for it in pokes]


def cost(point: list[float], runs: list[list[tuple[int, int]]]) -> float:
    alpha, beta = map(float, point)
    total = 0.0
    for run in runs:
        q, gaps = [0.5, 0.5], []
        for side, reward in run:
            gaps.append(q[1 - side] - q[side])
            q[side] += alpha * (reward - q[side])
        total += np.logaddexp(0, beta * np.array(gaps)).sum()
    return total


logs = [trials(path) for path in sys.argv[1:]]
best = math.inf
for start in itertools.product([0.1, 0.5, 0.9], [1, 10]):
    best = min(best, minimize(cost, start, (logs,), "L-BFGS-B", bounds=[(0, 1), (0, 50)]).fun)
print(-best)
