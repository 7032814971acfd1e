"""Runs agentc, and gives its results as JSON objects and as tidy rows.

>>> import pandas, agentc_verifier as agentc
>>> pandas.DataFrame(agentc.check("mouse.agent", set={"swap": True}).rows)

A keyword is an option of the command: `per="run"` is `--per run`, and `no_traces=True` is `--no-traces`.
A list repeats the option, and `set` takes a dictionary.
"""

from dataclasses import dataclass, field
from typing import Any

from . import _rows
from ._command import Error, File, executable, run
from ._rows import Row

__all__ = ["Error", "Result", "Row", "check", "executable", "fit", "monitor"]


@dataclass(frozen=True)
class Result:
    status: int
    """0 if all is well, 1 if something failed, and 3 if a limit left something unknown."""
    json: dict[str, Any] = field(repr=False)
    """All that `--format json` gives."""
    rows: list[Row]
    """Each has the same keys, and plain values."""
    measures: list[Row] = field(default_factory=list, repr=False)
    """The value of each `measure`, for each run and for all together."""

    @property
    def ok(self) -> bool:
        return self.status == 0


def check(*paths: File, **options: object) -> Result:
    """Answers every question in these files and folders. There is a row for each group of cases of a question."""
    status, report = run("check", paths, options)
    return Result(status, report, _rows.of_check(report))


def monitor(specification: File, *logs: File, **options: object) -> Result:
    """Judges recorded runs. There is a row for each run, question and group of cases."""
    status, report = run("monitor", (specification, *logs), options)
    return Result(status, report, _rows.of_monitor(report), _rows.of_measures(report))


def fit(specification: File, *logs: File, **options: object) -> Result:
    """Fits each theory to recorded runs. There is a row for each group of runs, theory and estimate."""
    status, report = run("fit", (specification, *logs), options)
    return Result(status, report, _rows.of_fit(report), _rows.of_measures(report))
