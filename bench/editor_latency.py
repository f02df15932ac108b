#!/usr/bin/env python3
"""Time what a typist waits for in `precedent lsp`, in milliseconds, from the client's side.

It types a statement into a governed function, one key at a time and with a typist's pauses, so the
half-typed states count too. If no note governs a function of the file, it records one and commits
it: give it a scratch copy of the project.
"""

from __future__ import annotations

import argparse
import itertools
import json
import math
import os
import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from accuracy.generate.lsp import Client
from harness.process import Failure, git

STATEMENT = 'total = compute(first_value, "second") + other[1];'
ROUNDS = 2
KEY_GAP, PAUSE, KEYS_BETWEEN_PAUSES = 0.08, 0.3, 12
HOVERS, REPEATS, CALL_SITES = 400, 20, 20
IDLE_SECONDS = 3
SOURCES = (".py", ".ts", ".tsx", ".js", ".rs", ".go")
DEFINITION = re.compile(r"(?:export |pub )?(?:const(?= \w+ = [(<])|\s*(?:async )?(?:def|function|func|fn)) (\w+)")
OPENS_BODY = re.compile(r"(\)( -> .*)?:|=> \{|\)(: [^={]*| [^={]*)? \{)$")

Json = dict[str, Any]


class Subject(NamedTuple):
    """A governed function."""

    name: Json  # its position
    body_line: int
    note: str  # a URI


class Editor:
    def __init__(self, tool: Path, root: Path, cache: str) -> None:
        os.environ["PRECEDENT_CACHE_DIR"] = cache
        self.client = Client([str(tool), "lsp"], root, {}, {"clientCommands": ["precedent.showLocations"]})
        self.version = 0
        self.waits: defaultdict[str, list[float]] = defaultdict(list)

    def close(self) -> None:
        self.client.input.close()
        self.client.process.wait()

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.waits[name].append((time.perf_counter() - start) * 1000)

    def open(self, uri: str, text: str) -> None:
        self.version += 1
        document = {"uri": uri, "languageId": "", "version": self.version, "text": text}
        self.client.notify("textDocument/didOpen", textDocument=document)

    def edit(self, uri: str, line: int, start: int, end: int, text: str) -> None:
        self.version += 1
        change = {"range": {"start": at(line, start), "end": at(line, end)}, "text": text}
        document = {"uri": uri, "version": self.version}
        self.client.notify("textDocument/didChange", textDocument=document, contentChanges=[change])

    def codes(self) -> list[str]:
        """Waits for the diagnostics of the last edit."""
        while (params := self.client.receive().get("params") or {}).get("version") != self.version:
            pass
        return [diagnostic["code"] for diagnostic in params["diagnostics"]]

    def ask(self, feature: str, uri: str, **params: Any) -> Any:
        return self.client.request(f"textDocument/{feature}", textDocument={"uri": uri}, **params)

    def wait_for_index(self) -> None:
        while self.client.request("precedent/status")["workspaces"][0]["indexing"]:
            time.sleep(0.05)

    def places(self, uri: str, position: Json, query: str) -> list[Json]:
        return list(self.client.request("precedent/locations", uri=uri, position=position, title="", query=query))

    def cpu_ms(self) -> float:
        times = Path(f"/proc/{self.client.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return sum(map(int, times)) * 1000 / os.sysconf("SC_CLK_TCK")


def at(line: int, character: int) -> Json:
    return {"line": line, "character": character}


def functions(lines: list[str]) -> Iterator[tuple[Json, int]]:
    """The position of each function's name, and the first line of its body."""
    for number, line in enumerate(lines):
        if found := DEFINITION.match(line):
            header = itertools.takewhile(lambda later: lines[later].strip(), range(number, len(lines)))
            if (last := next((later for later in header if OPENS_BODY.search(lines[later])), None)) is not None:
                yield at(number, found.start(1)), last + 1


def find_subject(editor: Editor, root: Path, file: Path) -> Subject:
    """A function that a note names, else the one nearest the middle of the file, with a new note."""
    uri, lines = file.as_uri(), file.read_text().splitlines()
    editor.wait_for_index()
    noted = {lens["range"]["start"]["line"] for lens in editor.ask("codeLens", uri) if names_a_note(lens)}
    candidates = list(functions(lines))
    if not candidates:
        raise Failure(f"{file} has no function to type in")
    name, body = min(candidates, key=lambda it: (it[0]["line"] not in noted, abs(it[1] - len(lines) // 2)))
    if name["line"] not in noted:
        argument = {"uri": uri, "position": name, "title": "Keep this function simple"}
        editor.client.request("workspace/executeCommand", command="precedent.createNote", arguments=[argument])
        git(root, "add", "-A")
        git(root, "commit", "-qm", "Record a decision")
    return Subject(name, body, editor.places(uri, name, "notes")[0]["uri"])


def names_a_note(lens: Json) -> bool:
    is_on_symbol = lens["range"]["start"]["line"] > 0 and "command" in lens
    return is_on_symbol and lens["command"]["arguments"][0]["query"] not in ("callers", "tests")


def first_hover(tool: Path, root: Path, file: Path, subject: Subject) -> float:
    """From starting the process, with an empty cache."""
    text = file.read_text()
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        with closing(Editor(tool, root, cache)) as editor:
            editor.open(file.as_uri(), text)
            if not editor.ask("hover", file.as_uri(), position=subject.name):
                raise Failure("the first hover showed no note")
            return (time.perf_counter() - start) * 1000


def hover(editor: Editor, uri: str, subject: Subject) -> None:
    calls = editor.places(uri, subject.name, "callers")[:CALL_SITES]
    sites = [(uri, subject.name), *((call["uri"], call["range"]["start"]) for call in calls)]
    for number in range(HOVERS):
        where, position = sites[number % len(sites)]
        with editor.timing("hover"):
            editor.ask("hover", where, position=position)


def browse(editor: Editor, uri: str, subject: Subject) -> None:
    hover(editor, uri, subject)
    for _ in range(REPEATS):
        with editor.timing("code_lens"):
            editor.ask("codeLens", uri)
        with editor.timing("code_action"):
            editor.ask(
                "codeAction", uri, range={"start": subject.name, "end": subject.name}, context={"diagnostics": []}
            )
        with editor.timing("decisions"):
            editor.client.request("precedent/decisions", uri=uri)


def type_in_code(editor: Editor, uri: str, subject: Subject, indent: str) -> None:
    editor.edit(uri, subject.body_line, 0, 0, f"{indent}\n")
    editor.codes()
    typing = [(column, column, key) for column, key in enumerate(STATEMENT, len(indent))]
    erasing = [(column, column + 1, "") for column, _, _ in reversed(typing)]
    has_drifted = False
    for number, key in enumerate((typing + erasing) * ROUNDS):
        time.sleep(KEY_GAP if number % KEYS_BETWEEN_PAUSES else PAUSE)
        with editor.timing("key_press"):
            editor.edit(uri, subject.body_line, *key)
            codes = editor.codes()
        has_drifted |= "needs_review" in codes
        with editor.timing("hover_after_key"):
            editor.ask("hover", uri, position=subject.name)
    if not has_drifted or "needs_review" in codes:
        raise Failure("typing did not raise drift, or erasing did not clear it")


def type_in_note(editor: Editor, uri: str, name: str) -> None:
    """Each wait runs from the key press to its completions."""
    editor.open(uri, "---\nsymbols: []\napplies_to: []\n---\n# A draft\n\n[[\n")
    time.sleep(1)
    words = [(1, 10, word) for word in (name, "get_query", "render", "Model.save", "e")]
    words += [(2, 13, "src/internal"), (2, 13, "utils"), (6, 2, "adr-00"), (6, 2, "the value")]
    offered = 0
    for line, start, word in words:
        for column, key in enumerate(word, start):
            time.sleep(KEY_GAP)
            with editor.timing("completion"):
                editor.edit(uri, line, column, column, key)
                offered += bool(editor.ask("completion", uri, position=at(line, column + 1)))
        editor.edit(uri, line, start, start + len(word), "")
    if offered < len(name):
        raise Failure(f"`{name}` was not completed")


def percentiles(editor: Editor) -> dict[str, float]:
    return {
        f"{request}_p{rank}": sorted(waits)[math.ceil(len(waits) * rank / 100) - 1]
        for request, waits in editor.waits.items()
        for rank in (50, 95)
    }


def measure_hover(tool: Path, root: Path, file: Path) -> dict[str, float]:
    """With the usual cache, so that a second run is quick."""
    with closing(Editor(tool, root, os.environ.get("PRECEDENT_CACHE_DIR", ""))) as editor:
        subject = find_subject(editor, root, file)
        editor.open(file.as_uri(), file.read_text())
        hover(editor, file.as_uri(), subject)
    return percentiles(editor)


def measure(tool: Path, root: Path, file: Path) -> dict[str, float]:
    uri, text = file.as_uri(), file.read_text()
    with tempfile.TemporaryDirectory() as cache:
        with closing(Editor(tool, root, cache)) as editor:
            subject = find_subject(editor, root, file)
        with closing(Editor(tool, root, cache)) as editor:
            editor.open(uri, text)
            editor.wait_for_index()
            browse(editor, uri, subject)
            lines = text.splitlines()
            first_statement = next(line for line in lines[subject.body_line :] if line.strip())
            type_in_code(editor, uri, subject, first_statement[: -len(first_statement.lstrip())])
            name = re.split(r"\W", lines[subject.name["line"]][subject.name["character"] :])[0]
            type_in_note(editor, subject.note, name)
            time.sleep(IDLE_SECONDS)  # the cache is saved shortly after the last change
            before = editor.cpu_ms()
            time.sleep(IDLE_SECONDS)
            figures = {"idle_cpu_ms": editor.cpu_ms() - before}
    figures["first_hover_no_cache"] = sorted(first_hover(tool, root, file, subject) for _ in range(5))[2]
    return figures | percentiles(editor)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, required=True, help="the precedent binary")
    parser.add_argument("--project", type=Path, required=True, help="a git repository, which may be changed")
    parser.add_argument("--file", help="where to type, from the project's root (default: the largest source file)")
    parser.add_argument("--hover-only", action="store_true", help="time nothing else")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()

    root = args.project.resolve()
    sources = (root / path for path in git(root, "ls-files").splitlines() if path.endswith(SOURCES))
    file = root / args.file if args.file else max(sources, key=lambda path: path.stat().st_size)
    try:
        figures = (measure_hover if args.hover_only else measure)(args.tool.resolve(), root, file)
    except Failure as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1
    table = "\n".join(f"{name:24}{value:9.2f} ms" for name, value in figures.items())
    print(json.dumps(figures) if args.json else table)
    return 0


if __name__ == "__main__":
    sys.exit(main())
