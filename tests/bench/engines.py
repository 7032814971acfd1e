#!/usr/bin/env python3
"""Times each engine, and the default, on the instances that a folder lists in `instances.tsv`.

    cargo build --release && tests/bench/engines.py FOLDER [--earlier path/to/agentc]

Its columns are `model`, `set` and `verdicts`. Traces are on, and the verdicts must be those.
"""

import argparse
import csv
from pathlib import Path

from measure import AGENTC, Run, cost, header, our_verdicts, row, settings, steady


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--earlier", type=Path, help="another executable, to time beside it")
    parser.add_argument("--engines", nargs="*", default=["auto", "bdd", "explicit", "sat"])
    parser.add_argument("--cap", type=float, default=20, help="seconds for each run")
    parser.add_argument("--only", default="", help="a part of the model's name and sizes")
    args = parser.parse_args()
    runners = {engine: (AGENTC, engine) for engine in args.engines}
    if args.earlier:
        runners["earlier"] = (args.earlier, "auto")

    def measure(instance: dict[str, str], agentc: Path, engine: str) -> str:
        path = args.folder / f"{instance['model']}.agent"
        options = ["--format", "json", "--engine", engine, *settings(instance["set"])]
        result: Run = steady([agentc, "check", path, *options], args.cap, statuses=(0, 1, 3))
        if result.output is None or '"unknown"' in result.output:
            return cost(result)[0] if result.seconds >= args.cap else "refused"
        if our_verdicts(result.output) != [it == "holds" for it in instance["verdicts"].split()]:
            raise SystemExit(f"{engine} has other verdicts on {instance}")
        return "{} s, {} MB".format(*cost(result))

    header("Instance", *runners)
    with (args.folder / "instances.tsv").open() as table:
        for instance in csv.DictReader(table, delimiter="\t"):
            name = f"`{instance['model']}` {instance['set']}"
            if args.only in name:
                row(name, *(measure(instance, *runner) for runner in runners.values()))


if __name__ == "__main__":
    main()
