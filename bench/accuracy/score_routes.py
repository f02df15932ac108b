#!/usr/bin/env python3
"""Score the links from tests to the handlers of routes against what the tests really reached.

The truth comes from `generate/record_routes.py`. What is scored is the set of (sender, handler) pairs,
where the sender is the function that holds the request. A sender that never sent anything in the
recorded run, such as a skipped test, is neither right nor wrong.
"""

from __future__ import annotations

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

Pair = tuple[str, str, str, str]  # the sender's path and name, then the handler's
PAGE = 200


def rows(tool: Path, root: Path, query: str) -> list[list[Any]]:
    found: list[list[Any]] = []
    while True:
        command = [str(tool), "sql", "--json", f"{query} limit {PAGE} offset {len(found)}"]
        page = json.loads(subprocess.run(command, cwd=root, check=True, capture_output=True).stdout)["rows"]
        if not page:
            return found
        found += page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path, help="the precedent binary")
    parser.add_argument("root", type=Path, help="the project")
    parser.add_argument("truth", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the wrong and the missed pairs")
    args = parser.parse_args()
    tool = args.tool.resolve()

    query = "select path, line, end_line, name from symbols where is_test or path like '%test%' order by id"
    spans = rows(tool, args.root, query)

    def sender(path: str, line: int) -> str:
        around = [(start, name) for file, start, end, name in spans if file == path and start <= line <= end]
        return str(max(around)[1]) if around else ""

    def pair(path: str, line: str | int, file: str, name: str) -> Pair:
        return path, sender(path, int(line)), file, name

    truth = {pair(*line.split("\t")[:4]) for line in args.truth.read_text().splitlines()}
    query = """select e.path, e.line, s.path, s.name from edges e join symbols s on s.id = e.target
        where e.kind = 'sends' order by 1, 2, 3, 4"""
    senders = {it[:2] for it in truth}
    found = {it for row in rows(tool, args.root, query) if (it := pair(*row))[:2] in senders}
    right = len(found & truth)
    print(f"precision {right / len(found):.3f} of {len(found)}, recall {right / len(truth):.3f} of {len(truth)}")
    if args.misses:
        for label, pairs in (("wrong", found - truth), ("missed", truth - found)):
            for it in sorted(pairs):
                print(label, *it)


if __name__ == "__main__":
    main()
