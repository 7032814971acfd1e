#!/usr/bin/env python3
"""Times `monitor` on simulated T-maze runs of 100,000 and 1,000,000 rows.

cargo build --release && tests/bench/monitor.py
"""

import subprocess
import tempfile
from pathlib import Path

from measure import AGENTC, ROOT, cost, header, row, steady

CAP_SECONDS = 600.0


def main() -> None:
    specification, runs = ROOT / "examples" / "tmaze.agent", []
    header("Rows of a T-maze log", "Seconds", "MB")
    with tempfile.NamedTemporaryFile(suffix=".csv") as log:
        for rows in (100_000, 1_000_000):
            options = ["--set=strategy=alternates", "--format=csv", f"--ticks={rows}"]
            with Path(log.name).open("w") as file:
                # Without the param's column, every theory is weighed.
                simulation = subprocess.Popen([AGENTC, "simulate", specification, *options], stdout=subprocess.PIPE)
                subprocess.run(["cut", "-d,", "-f1,2,4-"], stdin=simulation.stdout, stdout=file, check=True)
                simulation.wait()
            runs.append(steady([AGENTC, "monitor", specification, log.name], CAP_SECONDS))
            if f"{rows} ticks" not in (runs[-1].output or ""):
                raise SystemExit("the log was not read whole")
            row(f"{rows:,}", *cost(runs[-1]))
    row("growth", f"{runs[1].seconds / runs[0].seconds:.1f}", f"{runs[1].megabytes / runs[0].megabytes:.1f}")


if __name__ == "__main__":
    main()
