#!/usr/bin/env python3
"""Imports models of the Quantitative Verification Benchmark Set, and checks or times their properties.

FOLDER has the models, and a `results.tsv` with the columns model, properties, constants, property and value.
"""

import argparse
import csv
import json
import math
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import AGENTC, Run, header, row, run

CAP = 300
PRECISION = 1e-6
# Instances for which Storm needs a second or more: model, constants and property.
TIMED = [
    ("brp/brp.prism", "N=8192,MAX=5", "p1"),
    ("consensus/consensus.2.prism", "K=64", "steps_max"),
    ("consensus/consensus.4.prism", "K=8", "disagree"),
    ("consensus/consensus.4.prism", "K=8", "steps_min"),
    ("firewire/firewire.false.prism", "delay=36,deadline=200", "time_max"),
    ("firewire_dl/firewire_dl.prism", "delay=36,deadline=800", "deadline"),
    ("haddad-monmege/haddad-monmege.pm", "N=22,p=0.7", "target"),
    ("nand/nand.prism", "N=40,K=1", "reliable"),
    ("pacman/pacman.nm", "MAXSTEPS=25", "crash"),
    ("pnueli-zuck/pnueli-zuck.5.prism", "", "live"),
    ("resource-gathering/resource-gathering.pm", "B=520,GOLD_TO_COLLECT=40,GEM_TO_COLLECT=40", "prgoldgem"),
    ("wlan/wlan.3.prism", "COL=12", "cost_max"),
    ("wlan_dl/wlan_dl.0.prism", "deadline=120", "deadline"),
]
# A model, a property, and constants that give about ten times the states from one to the next.
GROWN = [
    ("nand/nand.prism", "reliable", ["N=22,K=1", "N=41,K=1"]),
    ("firewire_dl/firewire_dl.prism", "deadline", ["delay=36,deadline=800", "delay=36,deadline=6400"]),
]


class Suite:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder, self.target = folder, scratch / "imported.agent"
        with (folder / "results.tsv").open() as file:
            self.rows = list(csv.DictReader(file, delimiter="\t"))
        self.properties = {each["model"]: folder / each["properties"] for each in self.rows}

    def ours(self, model: str, constants: str, name: str) -> tuple[Any, Run]:
        """The answer, and the cost of importing and checking."""
        sizes = ["--set", constants] if constants.strip("-") else []
        imported = run([AGENTC, "import", self.folder / model, self.properties[model], *sizes, "-o", self.target], CAP)
        checked = run([AGENTC, "check", self.target, "--only", name, "--format", "json"], CAP, (0, 1, 3))
        answer = json.loads(checked.output)["files"][0]["results"][0]["cases"][0] if checked.output else {}
        return answer, Run(imported.seconds + checked.seconds, checked.megabytes, "", imported.wall + checked.wall)

    def storms(self, model: str, constants: str, name: str) -> tuple[float, int, float, float]:
        """The value, the states, the seconds without those to start Python, and the megabytes."""
        script = Path(__file__).with_name("storm_prism.py")
        done = run([sys.executable, script, self.folder / model, self.properties[model], constants, name], CAP)
        value, states, seconds = (done.output or f"nan 0 {CAP}").split()
        return float(value), int(states), float(seconds), done.megabytes


def agrees(answer: dict[str, Any], value: str) -> bool:
    if value in ("true", "false"):
        return answer.get("verdict") == ("holds" if value == "true" else "fails")
    if value == "inf" or "lower" not in answer:
        return answer.get("value") == value
    lower, upper, reference = float(answer["lower"]), float(answer["upper"]), float(value)
    return lower <= reference <= upper and upper - lower <= PRECISION * max(1, reference)


def references(suite: Suite, only: str) -> bool:
    rows, wrong = [each for each in suite.rows if only in each["model"]], 0
    for each in rows:
        answer, cost = suite.ours(each["model"], each["constants"], each["property"])
        is_right = agrees(answer, each["value"])
        wrong += not is_right
        row(
            each["model"],
            each["constants"],
            each["property"],
            f"{cost.wall:.2f}",
            "agrees" if is_right else f"{answer}, not {each['value']}",
        )
    print(f"{len(rows) - wrong} of {len(rows)} values lie within the bounds")
    return wrong == 0


def times(suite: Suite, only: str) -> bool:
    header("Model", "Constants", "Property", "States", "Storm, s", "MB", "agentc, s", "CPU s", "MB", "Storm / agentc")
    ratios, are_equal = [], True
    for model, constants, name in (each for each in TIMED if only in each[0]):
        (value, states, seconds, megabytes), (answer, cost) = (
            suite.storms(model, constants, name),
            suite.ours(model, constants, name),
        )
        are_equal &= math.isclose(
            value, float(answer.get("value", "nan")), rel_tol=2 * PRECISION, abs_tol=2 * PRECISION
        )
        ratios.append(seconds / cost.wall)
        ours = f"{cost.wall:.2f}", f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}"
        row(Path(model).stem, constants, name, states, f"{seconds:.2f}", f"{megabytes:.0f}", *ours, f"{ratios[-1]:.1f}")
    print(f"\ngeometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}")
    print("the values", "agree" if are_equal else "differ")
    return are_equal


def growth(suite: Suite, only: str) -> bool:
    header("Model", "Constants", "Storm's states", "agentc, s", "Microseconds a state")
    for model, name, sizes in (each for each in GROWN if only in each[0]):
        for constants in sizes:
            states, seconds = suite.storms(model, constants, name)[1], suite.ours(model, constants, name)[1].wall
            row(Path(model).stem, constants, states, f"{seconds:.2f}", f"{seconds / states * 1e6:.2f}")
    return True


if __name__ == "__main__":
    parts = {part.__name__: part for part in (references, times, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts, help="`times` and `growth` need stormpy")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="a part of the models' names")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not parts[arguments.part](Suite(arguments.folder, Path(scratch)), arguments.only))
