"""Compares agentc's values with those that Storm computes from `compile --emit prism`, or from what `import` read.

Storm works in exact fractions, so its value must lie within our bounds. A model that is too large
for that is solved by Storm's sound iteration, and must agree to the tolerance.
"""

import argparse
import csv
import io
import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import stormpy  # type: ignore[import-not-found,import-untyped,unused-ignore]
from storm_models import edge_model, intention_models, prism_model, probability_model

EXAMPLES = Path(__file__).parents[2] / "examples"
TOLERANCE = 1e-6
MOST_EXACT_STATES = 1500
# Stands for infinity.
INFINITE = Fraction(-1)


@dataclass
class Comparison:
    agentc: str
    folder: Path
    values: int = 0
    fractional: int = 0
    failures: int = 0

    def run(self, *arguments: str | Path) -> str:
        done = subprocess.run([self.agentc, *arguments], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"agentc {' '.join(map(str, arguments))} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def results(self, path: Path, *options: str) -> Any:
        return json.loads(self.run("check", path, "--format", "json", *options))["files"][0]["results"]

    def export(self, path: Path, *options: str) -> "Export":
        target = self.folder / "model.prism"
        self.run("compile", path, "--emit", "prism", "-o", target, *options)
        return Export(target)

    def record(self, what: str, ours: object, storms: Fraction, agrees: bool) -> None:
        self.values += 1
        self.fractional += storms.denominator > 1
        if not agrees:
            self.failures += 1
            print(f"{what}: agentc gives {ours}, Storm {float(storms)}")

    def probabilities(self, path: Path, cases: list[dict[str, Any]], *options: str) -> None:
        """Every question of one probability, in each of these cases."""
        self.compare(self.export(path, *options), path, cases, *options)

    def imported(self, seed: int) -> None:
        """Storm solves the original, and agentc its translation."""
        model, properties = prism_model(seed)
        original, asked, path = (self.folder / f"imported_{seed}.{end}" for end in ("prism", "props", "agent"))
        original.write_text(model + "".join(f"// {line}\n" for line in properties.splitlines()))
        asked.write_text(properties)
        self.run("import", original, asked, "-o", path, "--deny-warnings=all")
        self.compare(Export(original, forbidden=()), path, [{}])

    def compare(self, export: "Export", path: Path, cases: list[dict[str, Any]], *options: str) -> None:
        results = self.results(path, *options)
        for params in cases:
            for name, storms in export.solve(params).items():
                groups = next(result["cases"] for result in results if result["name"] == name)
                case = next(group for group in groups if group["params"].items() <= params.items())
                lower, upper = case["lower"], case["upper"]
                if "inf" in (lower, upper) or storms == INFINITE:
                    agrees = lower == "inf" and storms == INFINITE
                else:
                    tolerance = TOLERANCE * max(1, upper)
                    slack = Fraction(0 if export.is_exact else tolerance)
                    agrees = Fraction(lower) - slack <= storms <= Fraction(upper) + slack and upper - lower <= tolerance
                self.record(f"{path} {name} {params}", [lower, upper], storms, agrees)

    def intention(self, seed: int) -> None:
        """Simulates a trace, and asks about the state in which it ends."""
        source, twin = intention_models(seed)
        path, twin_path = self.folder / f"intention_{seed}.agent", self.folder / f"twin_{seed}.agent"
        path.write_text(source)
        log = self.run("simulate", path, "--ticks", "6", "--seed", str(seed), "--format", "csv")
        (self.folder / f"{seed}.csv").write_text(log)
        rows = list(csv.DictReader(io.StringIO(log)))
        outcome = " and ".join(f"{name} == {rows[-1][name]}" for name in ("live", "x", "z"))
        path.write_text(f'{source} intention meant {{ actor: bot; outcome: {outcome}; trace: "{seed}.csv"; }}')
        queries = (f"query {op}: P{op}(eventually({outcome}));" for op in ("min", "max"))
        twin_path.write_text(twin + "".join(queries).replace("query m", "query pm"))
        export, case = self.export(twin_path), self.results(path)[0]["cases"][0]
        memories = ["0", *(row["bot.memo"] for row in rows)]
        gain, agency = Fraction(0), Fraction(0)
        for row, memo, ours in zip(rows, memories[:-1], case["rows"], strict=True):
            start = {f"{name}0": row[name] for name in ("live", "x", "y", "z")} | {"memo0": memo}
            free, own = (export.solve(start | {"free": is_free}) for is_free in (True, False))
            for name, storms in (("min", free["pmin"]), ("max", free["pmax"]), ("actor", own["pmax"])):
                what = f"{path} tick {ours['tick']} {name}"
                self.record(what, ours[name], storms, abs(ours[name] - storms) <= TOLERANCE)
            gain, agency = gain + own["pmax"] - free["pmin"], agency + free["pmax"] - free["pmin"]
        mean, quotient = agency / len(rows), case["quotient"]
        self.record(f"{path} agency", case["agency"], mean, abs(case["agency"] - mean) <= TOLERANCE)
        storms = gain / agency if agency else Fraction(0)
        agrees = (quotient is None) == (agency == 0) and abs((quotient or 0) - storms) <= TOLERANCE
        self.record(f"{path} quotient", quotient, storms, agrees)

    def crosswalk(self) -> None:
        path = self.folder / "crosswalk.agent"
        source = (EXAMPLES / "crosswalk.agent").read_text()
        path.write_text(source + "query hits: Pmax(eventually(collision));")
        options = ("--only", "hits", "--set", "driver=reckless")
        ours = self.results(path, *options)[0]["cases"][0]["value"]
        storms = self.export(path, *options).solve({})["hits"]
        self.record("crosswalk", ours, storms, abs(ours - storms) <= TOLERANCE)


class Export:
    """A PRISM file, with the properties that its comments give."""

    def __init__(self, path: Path, forbidden: tuple[str, ...] = ("deadlock", "fault")) -> None:
        self.program, self.forbidden = stormpy.parse_prism_program(str(path)), forbidden
        self.is_exact = False
        if re.search(r"\[(-?\d+)\.\.\1\]", path.read_text()):
            sys.exit("the translation has a range of one value, which Storm takes but PRISM refuses")
        self.properties = dict(re.findall(r'^// "(\w+)": (.*);$', path.read_text(), re.MULTILINE))

    def solve(self, params: dict[str, Any]) -> dict[str, Fraction]:
        constants = ",".join(f"{name}={str(value).lower()}" for name, value in params.items())
        program = stormpy.instantiate_constants(self.program, constants)[0]
        model, environment = stormpy.build_model(program), stormpy.environments.sound()
        self.is_exact = model.nr_states <= MOST_EXACT_STATES
        if self.is_exact:
            model, environment = stormpy.build_model[stormpy.Rational](program), stormpy.environments.exact()
        for label in self.forbidden:
            if model.labeling.get_states(label).get_number_of_set_bits() > 0:
                sys.exit(f"the translation reaches a {label}")

        def value(text: str) -> Fraction:
            formula = stormpy.parse_property(text, program)
            result = stormpy.model_checking(model, formula, environment=environment)
            found = str(result.get_value(model.initial_states[0]))
            # Storm's fractions have this number for infinity.
            return INFINITE if found in ("inf", "100000000000") else Fraction(found)

        return {name: value(text) for name, text in self.properties.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agentc", help="the executable")
    parser.add_argument("--models", type=int, default=6, help="how many of each kind; Storm is slow on some")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the generated files")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        comparison = Comparison(arguments.agentc, arguments.keep or Path(scratch))
        comparison.folder.mkdir(parents=True, exist_ok=True)
        comparison.probabilities(EXAMPLES / "die.agent", [{}])
        for size in (20, 100):
            comparison.probabilities(EXAMPLES / "haddad_monmege.agent", [{}], "--set", f"N={size}")
        comparison.crosswalk()
        for seed in range(arguments.first, arguments.first + arguments.models):
            path = comparison.folder / f"probability_{seed}.agent"
            path.write_text(probability_model(seed))
            comparison.probabilities(path, [{"level": 1}, {"level": 2}])
            comparison.intention(seed)
            for part in range(4):
                comparison.imported(4 * seed + part)
            path = comparison.folder / f"edges_{seed}.agent"
            path.write_text(edge_model(seed))
            comparison.probabilities(path, [{}])
    print(f"{comparison.values} values, {comparison.fractional} not whole: {comparison.failures} differ")
    sys.exit(comparison.failures > 0 or comparison.fractional * 5 < comparison.values)


if __name__ == "__main__":
    main()
