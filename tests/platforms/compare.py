"""Usage: compare.py LINUX_EXECUTABLE WINDOWS_EXECUTABLE

Runs the second under Wine, on copies of the examples with Windows line ends, in a folder with an awkward name.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
LINUX, WINDOWS = [str(Path(sys.argv[1]).resolve())], ["wine", str(Path(sys.argv[2]).resolve())]
HUGE = "world { var a: 0..4000000000 = 1; every tick { a := (a * 48271 + 11) mod 4000000001; } } check c: AG EF a == 1;"


def run(executable: list[str], folder: Path, *arguments: str, given: bytes = b"") -> tuple[int, str]:
    done = subprocess.run([*executable, *arguments], cwd=folder, input=given, capture_output=True, check=False)
    return done.returncode, done.stdout.decode()


def expect(is_right: bool, what: str) -> None:
    print("ok " if is_right else "WRONG", what, flush=True)
    failures.extend([] if is_right else [what])


def rounded(outcome: tuple[int, str]) -> object:
    """The two systems' `exp` and `ln` differ in their last bits."""
    return outcome[0], json.loads(outcome[1], parse_float=lambda text: f"{float(text):.3g}")


def compare(folder: Path) -> None:
    commands = [f"check {path.name}" for path in sorted(folder.glob("*.agent"))]
    commands += ["monitor tmaze_lab.agent tmaze_as_exported.csv", "fit feeder.agent feeder.csv"]
    for command in commands:
        linux, windows = (run(each, folder, *command.split(), "--format=json") for each in (LINUX, WINDOWS))
        expect(rounded(linux) == rounded(windows), command)
    path = "Z:" + str(folder / "tmaze_lab.agent").replace("/", "\\")
    for spelling in (path, "\\\\?\\" + path):
        status, text = run(WINDOWS, folder, "check", spelling)
        expect(
            (status, text.splitlines()[1:]) == (0, run(LINUX, folder, "check", "tmaze_lab.agent")[1].splitlines()[1:]),
            spelling,
        )
    for number in (1, 2):
        shard = run(WINDOWS, folder, "check", "mouse.agent", "--cache=kept", f"--shard={number}/2")[1]
        (folder / f"{number}.json").write_text(shard, encoding="utf-16")
    expect(run(WINDOWS, folder, "merge", "1.json", "2.json") == run(LINUX, folder, "check", "mouse.agent"), "merge")
    (folder / "huge.agent").write_text(HUGE)
    for limit, reason in (("--timeout=1", "time"), ("--memory=60", "memory")):
        status, text = run(WINDOWS, folder, "check", "huge.agent", "--engine=explicit", limit)
        expect(status == 3 and reason in text, limit)


def serve(folder: Path) -> None:
    """VS Code spells a drive in lower case, and escapes its colon."""
    uri = (folder / "open.agent").as_uri().replace("file://", "file:///z%3A")
    text = 'import "mouse.agent";\r\ncheck c: AG lid;\r\n'
    server = subprocess.Popen(
        [*WINDOWS, "lsp"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    assert server.stdin and server.stdout
    for message in (
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "initialized", "params": {}},
        {
            "method": "textDocument/didOpen",
            "params": {"textDocument": {"uri": uri, "languageId": "agent", "version": 1, "text": text}},
        },
    ):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()
    while header := server.stdout.readline():
        server.stdout.readline()
        reply = json.loads(server.stdout.read(int(header.split()[1])))
        if found := reply.get("params", {}).get("diagnostics"):
            places = [(each["code"], each["range"]["start"]) for each in found]
            expect((reply["params"]["uri"], places) == (uri, [("E102", {"line": 1, "character": 12})]), "lsp")
            break
    else:
        expect(False, "lsp")
    server.stdin.close()
    server.wait()


if __name__ == "__main__":
    failures: list[str] = []
    with tempfile.TemporaryDirectory(prefix="my modèls ") as scratch:
        for example in EXAMPLES.iterdir():
            content = example.read_bytes().replace(b"high_agency;", b"high_agency; limit: 3;")
            (Path(scratch) / example.name).write_bytes(content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
        compare(Path(scratch))
        serve(Path(scratch))
    sys.exit(bool(failures))
