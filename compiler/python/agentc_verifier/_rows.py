"""Reports as tidy tables. Each param is a column, and `None` there stands for any value."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

Row = dict[str, str | int | float | bool | None]
Json = Mapping[str, Any]
# The cells that come before the params, the params, and the cells after them.
Parts = tuple[Json, Json, Json]


def of_check(report: Json) -> list[Row]:
    return _table(
        ({"path": file["path"], **_question(result)}, case["params"], _plain(case))
        for file in report["files"]
        for result in file["results"]
        for case in result["cases"]
    )


def of_monitor(report: Json) -> list[Row]:
    """How well each case explains a run has the kind `case`."""
    return _table(
        ({"path": file["path"], "run": run["name"], **_question(result)}, case["params"], _plain(case))
        for file in report["files"]
        for run in file["runs"]
        for result in [*run["results"], {"name": None, "kind": "case", "cases": run.get("cases", [])}]
        for case in result["cases"]
    )


def of_fit(report: Json) -> list[Row]:
    return _table(
        ({"group": fit["group"]}, fit["params"], {"parameter": name, **_plain(estimate), **_plain(fit)})
        for fit in report["fits"]
        for name, estimate in (fit.get("estimates") or {None: {}}).items()
    )


def of_measures(report: Json) -> list[Row]:
    return _table(
        (
            {"measure": each["measure"], "run": each["run"]},
            {f"by{number}": value for number, value in enumerate(each["by"], 1)},
            _plain(each),
        )
        for each in report.get("measures", [])
    )


def _question(result: Json) -> Json:
    return {
        "question": result["name"],
        "kind": result["kind"],
        **{key: result[key] for key in result.keys() & {"agent"}},
    }


def _plain(fields: Json) -> Json:
    plain = {key: value for key, value in fields.items() if not isinstance(value, list | dict)}
    return plain | {key: float("inf") for key in ("value", "lower", "upper") if plain.get(key) == "inf"}


def _table(parts: Iterable[Parts]) -> list[Row]:
    """A param that is named like another column becomes `param.NAME`."""
    rows = list(parts)
    first, params, last = (dict.fromkeys(key for row in rows for key in row[at]) for at in range(3))
    titles = {name: f"param.{name}" if name in first or name in last else name for name in params}
    empty = first | dict.fromkeys(titles.values()) | last
    return [
        empty | {**before, **{titles[name]: _cell(value) for name, value in own.items()}, **after}
        for before, own, after in rows
    ]


def _cell(value: Any) -> Any:
    return "none" if value is None else json.dumps(value) if isinstance(value, dict) else value
