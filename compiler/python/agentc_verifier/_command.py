"""The executable and its arguments."""

import json
import os
import subprocess
import warnings
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from importlib import metadata
from pathlib import Path
from typing import Any

File = str | os.PathLike[str]
INVALID = 2


class Error(Exception):
    """The input or an option is invalid. The message is agentc's own."""


def executable() -> Path:
    """The one that came with this module, whatever else on the PATH is called `agentc`."""
    for file in metadata.files("agentc-verifier") or []:
        if file.name in ("agentc", "agentc.exe"):
            return Path(file.locate()).resolve()
    raise Error("the executable is missing: install agentc-verifier again")


def run(command: str, files: Iterable[File], options: Mapping[str, object]) -> tuple[int, dict[str, Any]]:
    flags = [flag for name, value in options.items() for flag in _flags(name.replace("_", "-"), value)]
    words = [str(executable()), command, "--format=json", *flags, "--", *(os.fspath(file) for file in files)]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", check=False)
    if done.returncode == INVALID or done.returncode < 0 or not done.stdout:
        raise Error(done.stderr.strip() or f"agentc ended with the status {done.returncode}")
    if "warning[" in done.stderr:
        warnings.warn(done.stderr.strip(), stacklevel=3)
    return done.returncode, json.loads(done.stdout)


def _flags(name: str, value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from (f"--{name}={key}={_spelling(each)}" for key, each in value.items())
    elif isinstance(value, list | tuple):
        yield from (f"--{name}={each}" for each in value)
    elif value is True:
        yield f"--{name}"
    elif value is not None and value is not False:
        yield f"--{name}={value}"


def _spelling(value: object) -> str:
    text = str(value)
    if isinstance(value, float):
        return format(Decimal(text), "f")
    return text.lower() if text in ("True", "False", "None") and not isinstance(value, str) else text
