#!/usr/bin/env python3
"""Compares `fit` and `monitor` with values that SciPy gave on four public data sets.

Usage: references.py FOLDER

The folder has `fed3_reversal/`, `fed3_fixed_ratio/`, `rat_two_step.csv`, `roitman_rts.csv`, and
the values in the tables of its `README.md`.
"""

import functools
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from measure import AGENTC

FOLDER = Path(sys.argv[1])
SPECIFICATIONS = Path(__file__).parent / "fitted"
# Each data set's specification, its files, and what its groups are.
SETS = {
    "fed3_reversal": ("feeder", "fed3_reversal/*.CSV", "run"),
    "fed3_fixed_ratio": ("feeder", "fed3_fixed_ratio/*.CSV", "run"),
    "rat_two_step": ("two_step", "rat_two_step.csv", "rat"),
    "roitman": ("motion", "roitman_rts.csv", "run"),
}
LIKELIHOOD = 0.01
# Half of the last digit that the tables give.
ROUNDING = 0.00005
outcomes: list[bool] = []


@functools.cache
def report(command: str, data: str, *options: str, specification: str = "") -> Any:
    usual, pattern, _ = SETS[data]
    path = SPECIFICATIONS / f"{specification or usual}.agent"
    words: list[str | Path] = [AGENTC, command, path, *sorted(FOLDER.glob(pattern)), "--format", "json", *options]
    return json.loads(subprocess.run(words, capture_output=True, check=False).stdout)


def table(first_titles: str) -> list[list[str]]:
    text = (FOLDER / "README.md").read_text().split(f"| {first_titles}")[1].split("\n\n")[0]
    return [[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in text.splitlines()[2:]]


def compare(what: str, ours: float | None, theirs: str | None, tolerance: float = 0) -> None:
    if ours is None or theirs is None:
        outcomes.append(ours is None and theirs is None)
    else:
        outcomes.append(abs(ours - float(theirs)) <= tolerance + ROUNDING)
    if not outcomes[-1]:
        print(f"{what}: {ours}, but the reference is {theirs}")


def fit_of(data: str, group: str | None, theory: str, *options: str) -> Any:
    fits = report("fit", data, *options)["fits"]
    return next(it for it in fits if (it["group"], it["params"]["theory"]) == (group, theory))


def compare_fits() -> None:
    for data, group, theory, estimates, likelihood, observations in table("Data | Group"):
        what, per = f"{data} {group} {theory}", ("--per", SETS[data][2])
        fit = fit_of(data, None, theory) if group == "pooled" else fit_of(data, group, theory, *per)
        compare(what, fit["log_likelihood"], likelihood, LIKELIHOOD)
        compare(f"{what} observations", fit["observations"], observations)
        if estimates.startswith("not identified"):
            compare(f"{what} error", fit["estimates"]["alpha"]["error"], None)
        for name, value, error in re.findall(r"(\w+)` ([\d.]+)(?: ± ([\d.]+))?", estimates):
            ours = fit["estimates"][name]
            compare(f"{what} {name}", ours["value"], value, float(value) / 100)
            if error or f"{value} (at its bound)" in estimates:
                compare(f"{what} {name} error", ours["error"], error or None, float(error or 0) / 10)


def compare_set_values() -> None:
    values = ["stay_after_win=0.7", "shift_after_loss=0.3", "alpha=0.3", "beta=3"]
    options = [f"--set={value}" for value in values]
    for data, *likelihoods in table("Log-likelihood at set values"):
        for theory, likelihood in zip(["wsls", "q_learning"], likelihoods, strict=True):
            ours = fit_of(data, None, theory, *options)["log_likelihood"]
            compare(f"{data} {theory} at set values", ours, likelihood, LIKELIHOOD)


def compare_measure(found: Any, name: str, by: list[Any], *figures: str) -> None:
    rows = found["measures"]
    row = next(it for it in rows if (it["measure"], it["run"], it["by"]) == (name, None, by))
    value, count, interval = figures
    theirs = [value, count, *interval.split(" to ")]
    for field, figure in zip(["value", "n", "lower", "upper"], theirs, strict=True):
        compare(f"{name} {by} {field}", row[field], figure)


def compare_measures() -> None:
    pellets = report("monitor", "fed3_fixed_ratio", specification="pellets")
    for data, name, *figures in table("Data | Measure"):
        if name.startswith("median"):
            compare_measure(pellets, "between_pellets", [], *figures)
        elif name.startswith("stay after"):
            by = ["unrewarded" not in name, "common" in name]
            compare_measure(report("fit", data), "stay", by, *figures)
        else:
            compare_measure(report("fit", data), name, [], *figures)
    for coherence, count, accuracy, of_accuracy, speed, of_speed in table("Monkeys"):
        found = report("fit", "roitman")
        compare_measure(found, "accuracy", [float(coherence)], accuracy, count, of_accuracy)
        compare_measure(found, "speed", [float(coherence)], speed, count, of_speed)
    late = re.findall(r"(\d+) are late; (\d+) if", (FOLDER / "README.md").read_text())[0]
    for ours, theirs in zip(re.findall(r'"violations": (\d+)', json.dumps(pellets)), late, strict=True):
        compare("late pellets", int(ours), theirs)


compare_fits()
compare_set_values()
compare_measures()
print(f"{sum(outcomes)} of {len(outcomes)} values agree")
sys.exit(not all(outcomes))
