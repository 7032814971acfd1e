#!/usr/bin/env python3
"""Solve the crosswalk's recorded scenario with Storm: the bounds, then the three policies.

Needs `pip install stormpy==2.0.0`. Prints each sum over the scored states, then the CPU seconds
spent after start-up.
"""

import re
import tempfile
import time
from pathlib import Path

import stormpy  # type: ignore[import-not-found,import-untyped,unused-ignore]

SCENARIO = {"a": "30", "b": "55", "q1": "0.113", "q2": "0.097", "h": "0.5", "truck": "true"}


def solve(driver: int, operators: list[str]) -> None:
    values = {**SCENARIO, "driver": str(driver)}
    template = Path(__file__).with_name("crosswalk.prism").read_text()
    with tempfile.NamedTemporaryFile("w", suffix=".prism") as file:
        file.write(re.sub(r"(const \w+ (\w+));", lambda m: f"{m[1]} = {values[m[2]]};", template))
        file.flush()
        program = stormpy.parse_prism_program(file.name)
    model = stormpy.build_model(program)
    for operator in operators:
        result = stormpy.model_checking(model, stormpy.parse_property(f'{operator}=? [F "collision"]', program))
        total = sum(result.get_value(state) for state in model.initial_states)
        print(f"driver {driver}: {model.nr_states} states, {operator} sums to {total:.6f}")


if __name__ == "__main__":
    start = time.process_time()
    solve(0, ["Pmin", "Pmax"])
    for policy in (1, 2, 3):
        solve(policy, ["Pmax"])
    print(f"{time.process_time() - start:.3f}")
