#!/usr/bin/env python3
"""Times the language server on 5,000 lines, from a change to its diagnostics, and watches its memory.

cargo build --release && tests/bench/editor.py
"""

import json
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from measure import AGENTC, generated_agent, header, row

AGENTS = 455
EDITS = 10_000
URI = "file:///unsaved/large.agent"


class Server:
    def __init__(self) -> None:
        self.process = subprocess.Popen([AGENTC, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        options = {"liveVerdicts": False, "delay": 1e9}
        self.send({"id": 0, "method": "initialize", "params": {"capabilities": {}, "initializationOptions": options}})
        self.receive()

    def send(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split()[1])
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))

    def diagnose(self, method: str, parameters: dict[str, Any], mistakes: int) -> float:
        """The milliseconds until the diagnostics come."""
        start = time.perf_counter()
        self.send({"method": f"textDocument/{method}", "params": parameters})
        found = self.receive()["params"]["diagnostics"]
        if len(found) != mistakes:
            raise SystemExit(f"expected {mistakes} diagnostics, not {found}")
        return 1000 * (time.perf_counter() - start)

    def open(self, text: str) -> float:
        document = {"uri": URI, "languageId": "agentc", "version": 0, "text": text}
        return self.diagnose("didOpen", {"textDocument": document}, 0)

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1024


def main() -> None:
    text = "".join(map(generated_agent, range(AGENTS)))
    colds = []
    for _ in range(5):
        server = Server()
        colds.append(server.open(text))
        server.process.kill()
    server, lines = Server(), text.splitlines()
    server.open(text)
    behaviours = [at for at, line in enumerate(lines) if "behaviour" in line]
    times, memory = [], []
    for edit in range(EDITS):
        # Each pair of edits misspells a name in one agent, in a new way, and then mends it.
        at, is_typo = behaviours[edit // 2 * 7 % AGENTS], edit % 2 == 0
        line = lines[at].replace("once(lamp", f"once(typo{edit}_") if is_typo else lines[at]
        whole_line = {"start": {"line": at, "character": 0}, "end": {"line": at + 1, "character": 0}}
        change = {"range": whole_line, "text": line + "\n"}
        parameters = {"textDocument": {"uri": URI, "version": edit + 1}, "contentChanges": [change]}
        times.append(server.diagnose("didChange", parameters, int(is_typo)))
        if edit + 1 in (EDITS // 10, EDITS):
            memory.append(server.megabytes())
    server.process.kill()
    cold, each = statistics.median(colds), statistics.median(times)
    header("Lines", "Cold, ms", "An edit, ms", "Ratio", "MB after 1,000 edits", "After 10,000")
    row(len(lines), f"{cold:.1f}", f"{each:.1f}", f"{cold / each:.1f}", *(f"{size:.0f}" for size in memory))


if __name__ == "__main__":
    main()
