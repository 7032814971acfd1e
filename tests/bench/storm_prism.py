#!/usr/bin/env python3
"""Usage: storm_prism.py MODEL PROPERTIES CONSTANTS NAME

Prints the value that Storm's sparse engine gives in sound mode, its states, and the seconds from reading the
model to the answer. Needs `pip install stormpy==2.0.0`.
"""

import sys
import time
from pathlib import Path

import stormpy  # type: ignore[import-not-found,import-untyped,unused-ignore]

if __name__ == "__main__":
    model_path, properties_path, constants, name = sys.argv[1:]
    stormpy.developer.set_log_level(stormpy.developer.LogLevel.ERR)
    sound = stormpy.environments.sound()
    sound.solver().min_max().precision = sound.solver().native().precision = stormpy.Rational("1/1000000")
    start = time.perf_counter()
    program = stormpy.parse_prism_program(model_path)
    asked = stormpy.parse_properties(Path(properties_path).read_text(), program, property_filter=[name])
    program, asked = stormpy.instantiate_constants(program, constants, asked)
    model = stormpy.build_model(program, asked[0])
    values = stormpy.model_checking(model, asked[0], only_initial_states=True, environment=sound)
    print(max(map(values.get_value, model.initial_states)), model.nr_states, time.perf_counter() - start)
