#!/usr/bin/env python3
"""Has ABC answer the circuits of `compile --emit aiger`, and check `check --certificates`.

tests/peers/abc_compare.py path/to/agentc FILE.agent...
tests/peers/abc_compare.py --certificates DIR
"""

import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path

ENGINES = ("bdd", "explicit", "sat")


@dataclass(frozen=True)
class Circuit:
    """A binary AIGER file. Its variables are the inputs, the latches and the gates, from 1."""

    inputs: int
    latches: list[int]
    outputs: list[int]
    gates: list[tuple[int, int]]
    names: list[str]


def read(path: Path) -> Circuit:
    file = BytesIO(path.read_bytes())
    _, inputs, latches, outputs, count = map(int, file.readline().split()[1:])
    wires = [int(file.readline()) for _ in range(latches + outputs)]

    def delta() -> int:
        byte = file.read(1)[0]
        return byte if byte < 0x80 else byte - 0x80 + (delta() << 7)

    gates = []
    for gate in range(count):
        high = 2 * (1 + inputs + latches + gate) - delta()
        gates.append((high, high - delta()))
    names = re.findall(r"^o\d+ (.*)$", file.read().decode(), re.MULTILINE)
    return Circuit(inputs, wires[:latches], wires[latches:], gates, names)


def abc(path: Path, commands: str) -> str:
    command = ["berkeley-abc", "-c", f"read_aiger {path.name}; strash; {commands}"]
    return subprocess.check_output(command, cwd=path.parent, text=True)


def proves(circuit: Circuit, invariant: Circuit) -> bool:
    """Whether the invariant holds at reset, excludes the output, and survives every step."""
    leaves = circuit.inputs + len(circuit.latches)
    gates = list(circuit.gates)

    def both(a: int, b: int) -> int:
        gates.append((max(a, b), min(a, b)))
        return 2 * (leaves + len(gates))

    def holds(state: list[int]) -> int:
        wires = [0, *state]
        for a, b in invariant.gates:
            wires.append(both(wires[a // 2] ^ a % 2, wires[b // 2] ^ b % 2))
        return wires[invariant.outputs[0] // 2] ^ invariant.outputs[0] % 2

    now = holds([2 * (1 + latch) for latch in range(circuit.inputs, leaves)])
    safe_step = both(circuit.outputs[0] ^ 1, holds(circuit.latches))
    flaw = both(holds([0] * len(circuit.latches)), both(now, safe_step ^ 1) ^ 1) ^ 1

    data = bytearray(f"aig {leaves + len(gates)} {leaves} 0 1 {len(gates)}\n{flaw}\n".encode())
    for gate, (high, low) in enumerate(gates):
        for delta in (2 * (1 + leaves + gate) - high, high - low):
            while delta >= 0x80:
                data.append(delta & 0x7F | 0x80)
                delta >>= 7
            data.append(delta)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "flaw.aig")
        path.write_bytes(data)
        return "UNSATISFIABLE" in abc(path, "iprove")


def certificates(folder: Path) -> dict[str, tuple[Circuit, Circuit]]:
    names = [path.name.removesuffix(".invariant.aig") for path in folder.glob("*.invariant.aig")]
    return {it: (read(folder / f"{it}.aig"), read(folder / f"{it}.invariant.aig")) for it in names}


def check_certificates(folder: Path) -> int:
    found = certificates(folder)
    for name, (circuit, invariant) in found.items():
        if not proves(circuit, invariant):
            raise SystemExit(f"ABC rejects the certificate {name}")
    return len(found)


def compare(agentc: str, source: str, scratch: Path, tally: dict[str, int]) -> None:
    def run(*arguments: str | Path) -> str:
        command: list[str | Path] = [agentc, *arguments, source]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout

    path = scratch / "circuit.aig"
    results = json.loads(run("check", "--no-traces", "--format", "json"))["files"][0]["results"]
    verdicts = {it["name"]: {case["verdict"] for case in it["cases"]} for it in results}
    if not results or any(it - {"holds", "fails"} for it in verdicts.values()):
        return
    run("compile", "--emit", "aiger", "-o", path)
    invariants = set()
    for output, name in enumerate(read(path).names):
        is_reach = any(it["name"] == name and it["kind"] == "reach" for it in results)
        is_raised = ("holds" if is_reach else "fails") in verdicts.get(name, ())
        answer = abc(path, f"cone -s -a -O {output}; pdr")
        if ("was asserted" if is_raised else "Property proved") not in answer:
            raise SystemExit(f"ABC disagrees on {name} of {source}:\n{answer}")
        tally["outputs"] += 1
        if name in verdicts and not is_reach and not is_raised:
            invariants.add(f"{Path(source).stem}.{name}")
    for engine in ENGINES if invariants else ():
        folder = scratch / engine
        run("check", "--no-traces", "--engine", engine, "--certificates", folder)
        if not invariants <= certificates(folder).keys():
            raise SystemExit(f"{engine} lacks a certificate among {invariants}")
        tally[f"certificates of {engine}"] += check_certificates(folder)
        for circuit, invariant in certificates(folder).values():
            if proves(circuit, replace(invariant, outputs=[invariant.outputs[0] ^ 1])):
                raise SystemExit(f"ABC accepts a negated invariant of {source}")
            tally["damaged ones rejected"] += not proves(circuit, replace(invariant, outputs=[1]))


def main() -> None:
    agentc, *sources = sys.argv[1:]
    if agentc == "--certificates":
        print(f"ABC accepts {check_certificates(Path(sources[0]))} certificates")
        return
    kinds = ["outputs", *(f"certificates of {it}" for it in ENGINES), "damaged ones rejected"]
    tally = dict.fromkeys(kinds, 0)
    for source in sources:
        with tempfile.TemporaryDirectory() as scratch:
            compare(agentc, source, Path(scratch), tally)
    print(tally)
    if not all(tally.values()):
        raise SystemExit("some kind of comparison never took place")


if __name__ == "__main__":
    main()
