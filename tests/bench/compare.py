#!/usr/bin/env python3
"""Times agentc against NuSMV at its best, and prints the tables of docs/performance.md.

    cargo build --release && tests/bench/compare.py path/to/NuSMV

NuSMV gets the best of its encodings and flags for each instance; agentc gets `--no-traces` and BDDs.
The verdicts must agree.
"""

import argparse
import random
import re
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import smv
from measure import (
    AGENTC,
    MODELS,
    ROOT,
    Run,
    cost,
    generated_agent,
    header,
    our_verdicts,
    row,
    run,
    settings,
    steady,
    their_verdicts,
)

CAP_SECONDS = 120.0
FLAGS = ("", "-df", "-mono", "-df -mono")
# No expert has ordered the variables of an export, so NuSMV may also reorder them or slice the model.
EXPORT_FLAGS = (*FLAGS, "-dynamic", "-df -dynamic", "-df -coi")
ENCODINGS = ("trans", "assign")
EXPORT = "export"
SHUFFLES = 4
ROUNDS = 21


@dataclass(frozen=True)
class Instance:
    family: str
    sizes: str
    # NuSMV's likely best setting. Trying it first lets the others be cut off sooner.
    first: str = ""

    def __str__(self) -> str:
        return f"`{self.family}` {self.sizes}"

    @property
    def path(self) -> Path:
        own = MODELS / f"{self.family}.agent"
        return own if own.exists() else ROOT / "examples" / own.name


WORLDS = (
    Instance("robots", "N=4 G=14", "trans -df"),
    Instance("robots", "N=5 G=6", "trans -df"),
    Instance("philosophers", "N=50", "trans -mono"),
    Instance("token_ring", "N=60", "trans -mono"),
    Instance("gossip", "N=6", "assign -df -mono"),
    Instance("forager", "N=36", "trans"),
    Instance("holes", "N=24", "assign -df -mono"),
)
AGENTS = (
    Instance("mouse_maze", "N=40", "export -df -mono"),
    Instance("convoy", "N=6 L=16", "export -dynamic"),
    Instance("relay", "N=14", "export -dynamic"),
)
ALONE = (
    Instance("philosophers", "N=1000"),
    Instance("philosopher_agents", "N=1000"),
    Instance("muddy_children", "N=20"),
    Instance("dining_cryptographers", "N=20"),
)


@dataclass
class Bench:
    nusmv: Path | None
    scratch: Path
    cap: float
    only: str

    def chosen(self, instances: tuple[Instance, ...]) -> list[Instance]:
        return [instance for instance in instances if self.only in instance.family]

    def check(self, path: Path, *options: str) -> Run:
        command: list[str | Path] = [AGENTC, "check", path, "--no-traces", "--format", "json"]
        return steady([*command, "--engine", "bdd", *options], self.cap)

    def models(self, instance: Instance) -> Iterator[tuple[str, str]]:
        """Each encoding in SMV, with its name."""
        if instance.family in smv.FAMILIES:
            sizes = [int(size.split("=")[1]) for size in instance.sizes.split()]
            for encoding in ENCODINGS:
                yield encoding, smv.render(smv.FAMILIES[instance.family](*sizes), encoding)
        else:
            options = ["--emit", "smv", *settings(instance.sizes)]
            yield EXPORT, run([AGENTC, "compile", instance.path, *options], self.cap).output or ""

    def best_of_nusmv(self, nusmv: Path, instance: Instance, ours: Run) -> tuple[Run, str]:
        """A setting is stopped once it is slower than the best so far, which leaves the best as it is."""
        best, setting = Run(self.cap, 0.0, None, self.cap), "none finishes"
        path = self.scratch / "model.smv"
        offered = FLAGS if instance.family in smv.FAMILIES else EXPORT_FLAGS
        trials = {
            f"{encoding} {flags}".strip(): (model, flags)
            for (encoding, model), flags in product(self.models(instance), offered)
        }
        for name in sorted(trials, key=lambda name: name != instance.first):
            model, flags = trials[name]
            path.write_text(model)
            theirs = run([nusmv, "-dcx", *flags.split(), path], best.seconds)
            if theirs.output is None:
                if best.output is None:
                    best = max(best, theirs, key=lambda each: each.megabytes)
                continue
            if ours.output and their_verdicts(model, theirs.output) != our_verdicts(ours.output):
                raise SystemExit(f"the verdicts differ on {instance}, {name}")
            if theirs.seconds < best.seconds:
                best, setting = theirs, name
        return best, setting

    def against_nusmv(self, instances: tuple[Instance, ...]) -> None:
        if self.nusmv is None:
            raise SystemExit("this table needs the path of a NuSMV executable")
        header("Instance", "agentc, s", "MB", "NuSMV, s", "MB", "Its best setting", "Ratio")
        ratios = []
        for instance in self.chosen(instances):
            ours = self.check(instance.path, *settings(instance.sizes))
            theirs, setting = self.best_of_nusmv(self.nusmv, instance, ours)
            ratios.append(theirs.seconds / ours.seconds)
            row(instance, *cost(ours), *cost(theirs), setting, f"{ratios[-1]:.1f}")
        if ratios:
            row("geometric mean", *[""] * 5, f"{statistics.geometric_mean(ratios):.1f}")

    def worlds(self) -> None:
        self.against_nusmv(WORLDS)

    def agents(self) -> None:
        self.against_nusmv(AGENTS)

    def large(self) -> None:
        header("Instance, with `--stats`", "Seconds", "MB")
        for instance in self.chosen(ALONE):
            row(instance, *cost(self.check(instance.path, "--stats", *settings(instance.sizes))))

    def cases(self) -> None:
        path = MODELS / "faulty_ring.agent"
        together, apart = self.check(path), 0.0
        for values in product(("false", "true"), repeat=8):
            case = " ".join(f"fault{at}={value}" for at, value in enumerate(values))
            apart += self.check(path, *settings(case)).seconds
        header("256 cases of `faulty_ring`", "In one run, s", "In 256 runs, s", "Ratio")
        row("", f"{together.seconds:.3f}", f"{apart:.3f}", f"{apart / together.seconds:.0f}")

    def shuffles(self) -> None:
        header("Instance", "Fastest order, s", "Slowest order, s", "Ratio")
        path = self.scratch / "shuffled.agent"
        for instance in self.chosen(WORLDS + AGENTS):
            source, runs = instance.path.read_text(), []
            for seed in range(SHUFFLES + 1):
                path.write_text(shuffled(source, random.Random(seed)) if seed else source)
                runs.append(self.check(path, *settings(instance.sizes)))
            if len({tuple(our_verdicts(each.output)) for each in runs if each.output}) > 1:
                raise SystemExit(f"shuffling changes the verdicts on {instance}")
            least, most = min(each.seconds for each in runs), max(each.seconds for each in runs)
            row(instance, f"{least:.3f}", f"{most:.3f}", f"{most / least:.1f}")

    def compiling(self) -> None:
        header("Agents in the specification", "Lines", "`compile`, s", "MB")
        paths = {agents: self.scratch / f"{agents}.agent" for agents in (300, 3000)}
        for agents, path in paths.items():
            path.write_text("".join(map(generated_agent, range(agents))))
        # The sizes take turns, so that a slow spell of the machine falls on both.
        rounds = [[run([AGENTC, "compile", path], self.cap) for path in paths.values()] for _ in range(ROUNDS)]
        small, large = (sorted(runs, key=lambda each: each.seconds)[ROUNDS // 2] for runs in zip(*rounds, strict=True))
        for (agents, path), median in zip(paths.items(), (small, large), strict=True):
            row(agents, path.read_text().count("\n"), *cost(median))
        growth = (large.seconds / small.seconds, large.megabytes / small.megabytes)
        row("growth", "10.0", *(f"{ratio:.1f}" for ratio in growth))


def shuffled(source: str, generator: random.Random) -> str:
    """Shuffles the variables of each block, and its events. The order of actions has a meaning."""
    declaration = re.compile(r"^  (var|event) (?:[^\n]*\{\n(?:    [^\n]*\n)*  \}|[^\n]*)\n", re.MULTILINE)

    def shuffle(block: re.Match[str]) -> str:
        found = [match[0] for match in declaration.finditer(block[0])]
        generator.shuffle(found)
        return declaration.sub(lambda _: found.pop(), block[0])

    return re.sub(r"^\S[^\n]*\{\n.*?^\}", shuffle, source, flags=re.MULTILINE | re.DOTALL)


TABLES = {
    table.__name__: table
    for table in (Bench.worlds, Bench.agents, Bench.large, Bench.cases, Bench.shuffles, Bench.compiling)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("nusmv", type=Path, nargs="?", help="a NuSMV executable")
    parser.add_argument("--table", choices=TABLES, action="append", help="default: all")
    parser.add_argument("--only", default="", metavar="FAMILY", help="a part of a family's name")
    parser.add_argument("--cap", type=float, default=CAP_SECONDS, help="CPU seconds for each run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.nusmv, Path(scratch), arguments.cap, arguments.only)
        for name in arguments.table or TABLES:
            TABLES[name](bench)


if __name__ == "__main__":
    main()
