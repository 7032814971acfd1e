"""The Q-learning fit of `fitted/feeder.agent`, as one would write it with NumPy and SciPy.

Usage: scipy_fit.py plain|tuned FED3_FILE...

`plain` takes a softmax of an array in each trial. `tuned` keeps NumPy out of the loop over the trials.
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


def plain(point: list[float], runs: list[list[tuple[int, int]]]) -> float:
    alpha, beta = point
    total = 0.0
    for run in runs:
        q = np.full(2, 0.5)
        for side, reward in run:
            weights = np.exp(beta * q)
            total -= np.log(weights[side] / weights.sum())
            q[side] += alpha * (reward - q[side])
    return total


def tuned(point: list[float], runs: list[list[tuple[int, int]]]) -> float:
    alpha, beta = map(float, point)
    total = 0.0
    for run in runs:
        q, gaps = [0.5, 0.5], []
        for side, reward in run:
            gaps.append(q[1 - side] - q[side])
            q[side] += alpha * (reward - q[side])
        total += np.logaddexp(0, beta * np.array(gaps)).sum()
    return total


cost, logs = {"plain": plain, "tuned": tuned}[sys.argv[1]], [trials(path) for path in sys.argv[2:]]
count, best = sum(map(len, logs)), math.inf
for start in itertools.product([0.1, 0.5, 0.9], [1, 10]):
    # With the sum in place of the mean, every first step overshoots to a corner where the slopes are 0.
    found = minimize(lambda it: cost(it, logs) / count, start, method="L-BFGS-B", bounds=[(0, 1), (0, 50)], tol=1e-9)
    best = min(best, found.fun)
print(-best * count)
