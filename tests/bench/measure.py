"""What the benchmarks share: running whole processes, reading verdicts and printing tables."""

import json
import math
import os
import re
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
AGENTC = Path(os.environ.get("AGENTC", ROOT / "target" / "release" / "agentc"))
MODELS = ROOT / "tests" / "bench" / "models"

# A short run is repeated and its least time taken, as noise only ever adds.
SHORT_SECONDS = 1.0
REPEATS = 3


@dataclass(frozen=True)
class Run:
    """CPU time and peak memory include the children of the process."""

    seconds: float
    megabytes: float
    # `None` where the cap on time stopped it.
    output: str | None
    wall: float


def run(command: Sequence[str | Path], cap: float, statuses: Sequence[int] = (0,)) -> Run:
    """Runs a command for at most about `cap` seconds of CPU time in each process."""
    # The kernel counts more coarsely than `wait4`, and must not stop a run that is within the cap.
    limit = math.ceil(cap) + 1

    def restrict() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (limit, limit + 1))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors, preexec_fn=restrict)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode, wall = os.waitstatus_to_exitcode(status), time.perf_counter() - start
        seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
        if process.returncode != 0 and (seconds > cap or process.returncode == -signal.SIGXCPU):
            return Run(cap, megabytes, None, wall)
        output.seek(0)
        errors.seek(0)
        if process.returncode not in statuses:
            raise SystemExit(f"{command} gave {process.returncode}:\n{errors.read()}")
        return Run(seconds, megabytes, output.read(), wall)


def steady(command: Sequence[str | Path], cap: float, statuses: Sequence[int] = (0,)) -> Run:
    runs = [run(command, cap, statuses)]
    while len(runs) < REPEATS and runs[0].seconds < SHORT_SECONDS:
        runs.append(run(command, cap, statuses))
    return min(runs, key=lambda each: each.seconds)


def settings(sizes: str) -> list[str]:
    """`N=4 G=14` as options."""
    return [word for size in sizes.split() for word in ("--set", size)]


def our_verdicts(report: str) -> list[bool]:
    """From a JSON report, whether each question holds in every case."""
    results = json.loads(report)["files"][0]["results"]
    return [all(case["verdict"] == "holds" for case in each["cases"]) for each in results]


def their_verdicts(model: str, output: str) -> list[bool]:
    """In the order of the model's specifications. NuSMV reprints each, in an order of its own."""

    def letters(formula: str) -> str:
        return re.sub(r"[\s()]", "", formula)

    printed = re.findall(r"^-- specification (.*) is (true|false)$", output, re.MULTILINE)
    verdicts = {letters(formula): verdict == "true" for formula, verdict in printed}
    written = re.findall(r"^(?:CTL)?SPEC\s+(?:NAME \S+ :=)?([^;\n]*)", model, re.MULTILINE)
    return [verdicts[letters(formula)] for formula in written]


def cost(result: Run) -> tuple[str, str]:
    seconds = f"{result.seconds:.3f}" if result.output is not None else f"over {result.seconds:.0f}"
    return seconds, f"{result.megabytes:.0f}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def generated_agent(n: int) -> str:
    """Eleven lines of a specification that can be as long as wanted."""
    return f"""world {{
  var lamp{n}: bool = false;
  var level{n}: 0..3 = 0;
  event flip{n} when level{n} < 3 {{ lamp{n} := not lamp{n}; }}
}}
agent keeper{n} {{
  sees lamp{n}, level{max(n - 1, 0)};
  action raise when level{n} < 3 {{ level{n} := level{n} + 1; }}
  behaviour respond when once(lamp{n}) and level{max(n - 1, 0)} > 0 do raise after 1;
}}
check stays{n}: AG (level{n} > 0 -> once(lamp{n}));
"""
