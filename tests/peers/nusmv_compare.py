"""Compares agentc's verdicts with those that NuSMV gives on the exported model, case by case.

nusmv_compare.py AGENTC PYTHON_WITH_PYNUSMV FILE_OR_FOLDER...
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

RUNNER = Path(__file__).with_name("nusmv_run.py")
# A line of `show_property`: `[CTL  False  N/A  name]`.
PROPERTY = re.compile(r"\[(CTL|LTL|Invar)\s+(True|False)\s+\S+\s+(\S+)\]")
# The first has no question that SMV can ask. NuSMV lists each of the million values of the second.
# The last two have real numbers.
LEFT_OUT = {"crosswalk.agent", "tick.agent", "bandit.agent", "feeder.agent"}
MOST_GROUPS = 4
# Some agents with inboxes take NuSMV minutes. Such files are counted, and must stay few.
NUSMV_SECONDS = 10
TOO_SLOW = "files that it did not finish"


class TooSlowError(Exception):
    pass


def output(*command: str | Path, timeout: int = 120) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=timeout)


class Comparison:
    def __init__(self, agentc: str, python: str) -> None:
        self.agentc, self.python = agentc, python

    def ours(self, path: Path, settings: list[str]) -> Any:
        report = output(self.agentc, "check", path, "--no-traces", "--format", "json", *settings)
        return json.loads(report.stdout)["files"][0]

    def theirs(self, path: Path, settings: list[str]) -> dict[str, tuple[str, bool]]:
        """The logic and the verdict of each question, by its name in the specification."""
        export = output(self.agentc, "compile", path, "--emit", "smv", *settings)
        if export.returncode != 0:
            raise SystemExit(f"{path} {settings} has no SMV form:\n{export.stderr}")
        names = re.findall(r"^-- (\S+), .*\n\w+SPEC NAME (\S+)", export.stdout, re.MULTILINE)
        originals = {written: name for name, written in names}
        with tempfile.NamedTemporaryFile("w", suffix=".smv") as model:
            model.write(export.stdout)
            model.flush()
            try:
                run = output(self.python, RUNNER, model.name, timeout=NUSMV_SECONDS)
            except subprocess.TimeoutExpired as error:
                raise TooSlowError from error
        found = PROPERTY.findall(run.stdout)
        if run.returncode != 0 or len(found) != export.stdout.count("SPEC NAME"):
            raise SystemExit(f"NuSMV refuses {path} {settings}:\n{run.stdout}{run.stderr}")
        return {originals.get(name, name): (logic, truth == "True") for logic, truth, name in found}

    def file(self, path: Path) -> Counter[str]:
        try:
            return self.groups(path)
        except TooSlowError:
            print(f"NuSMV did not finish {path} in {NUSMV_SECONDS} s")
            return Counter({TOO_SLOW: 1})

    def groups(self, path: Path) -> Counter[str]:
        """SMV says whether a question holds in all cases, so each group is also asked by itself."""
        whole = self.ours(path, [])
        if any(each["code"] in ("E600", "E601") for each in whole["diagnostics"]):
            return Counter({"files without a fair run": 1})
        groups = [case["params"] for result in whole["results"] for case in result["cases"]]
        distinct = sorted({json.dumps(group) for group in groups if group})[:MOST_GROUPS]
        tally = self.compare(path, [], whole)
        for group in distinct:
            values = json.loads(group).items()
            settings = [f"--set={name}={json.dumps(value).strip(chr(34))}" for name, value in values]
            tally += self.compare(path, settings, self.ours(path, settings))
        return tally + Counter({"files": 1})

    def compare(self, path: Path, settings: list[str], ours: Any) -> Counter[str]:
        holds = {
            result["name"]: all(case["verdict"] == "holds" for case in result["cases"]) for result in ours["results"]
        }
        theirs, tally = self.theirs(path, settings), Counter[str]()
        is_faulty = "fault" in holds
        for name, (logic, verdict) in theirs.items():
            if is_faulty and name != "no_fault":
                continue
            if verdict != (not is_faulty if logic == "Invar" else holds[name]):
                raise SystemExit(f"NuSMV says {verdict} of {name} in {path} {settings}:\n{path.read_text()}")
            tally[f"{logic} {'holds' if verdict else 'fails'}"] += 1
        return tally


def main() -> None:
    agentc, python, *places = sys.argv[1:]
    files = [file for place in map(Path, places) for file in sorted(place.glob("*.agent")) or [place]]
    files = [file for file in files if file.name not in LEFT_OUT]
    with ThreadPoolExecutor(2) as pool:
        tally = sum(pool.map(Comparison(agentc, python).file, files), Counter[str]())
    print("NuSMV agrees:", ", ".join(f"{what} {count}" for what, count in sorted(tally.items())))
    kinds = [tally[f"{logic} {verdict}"] for logic in ("CTL", "LTL") for verdict in ("holds", "fails")]
    if not all(kinds) or tally[TOO_SLOW] * 5 > len(files):
        raise SystemExit("too little was compared")


if __name__ == "__main__":
    main()
