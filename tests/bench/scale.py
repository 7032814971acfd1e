#!/usr/bin/env python3
"""Merges shards of every example, and measures the balance of shards and the gain from a cache."""

import statistics
import sys
import tempfile
from pathlib import Path

from measure import AGENTC, ROOT, Run, header, row, run

EXAMPLES = ROOT / "examples"


def agentc(*arguments: str | Path) -> Run:
    return run([AGENTC, *arguments, "--format", "json"], 600, (0, 1))


def sharded(command: list[str | Path], count: int, scratch: Path) -> tuple[list[float], Run]:
    """The CPU seconds of each shard, and the merge."""
    shards = {
        scratch / f"{number}.json": agentc(*command, f"--shard={number}/{count}") for number in range(1, count + 1)
    }
    for path, shard in shards.items():
        path.write_text(shard.output or "")
    return [shard.seconds for shard in shards.values()], agentc("merge", *shards)


def main(scratch: Path) -> bool:
    differing = []
    for example in sorted(EXAMPLES.glob("*.agent")):
        whole = agentc("check", example).output
        differing += [
            f"{example.name} in {count}"
            for count in (1, 3, 16)
            if sharded(["check", example], count, scratch)[1].output != whole
        ]
    print("merges that differ from one run:", ", ".join(differing) or "none")

    header("In 8 shards", "One run, s", "Mean shard, s", "Slowest / mean", "Merge, s")
    for name, stem, options in (
        ("recover", "bandit", ["--repeats=200"]),
        ("recover", "bandit", []),
        ("check", "crosswalk", []),
    ):
        command: list[str | Path] = [name, EXAMPLES / f"{stem}.agent", *options]
        whole_run, (shards, merge) = agentc(*command), sharded(command, 8, scratch)
        differing += [stem] * (whole_run.output != merge.output)
        mean = statistics.mean(shards)
        row(
            " ".join([name, stem, *options]),
            *(f"{it:.2f}" for it in (whole_run.seconds, mean, max(shards) / mean, merge.seconds)),
        )

    header("`check examples`, on the clock", "Without a cache, s", "First run, s", "Second run, s", "Ratio")
    plain, first, second = (
        agentc("check", EXAMPLES),
        *(agentc("check", EXAMPLES, "--cache", scratch / "cache") for _ in "12"),
    )
    row("", *(f"{it.wall:.3f}" for it in (plain, first, second)), f"{plain.wall / second.wall:.0f}")
    return not differing and plain.output == second.output


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not main(Path(folder)))
