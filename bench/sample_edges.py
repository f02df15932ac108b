#!/usr/bin/env python3
"""Print a seeded sample of a project's edges, each site above its target, to be read and judged."""

from __future__ import annotations

import argparse
import json
import random
import subprocess
from pathlib import Path
from typing import NamedTuple

REQUESTS = """
select edges.path, edges.line, symbols.path, symbols.line, group_concat(distinct route)
from edges join symbols on symbols.id = target left join routes on handler = target
where edges.kind = 'sends' group by 1, 2, 3, 4
"""


class Edge(NamedTuple):
    path: str
    line: int
    target_path: str
    target_line: int
    routes: str


def ask(tool: str, project: Path, *question: str) -> str:
    return subprocess.run([tool, "-C", project, *question], capture_output=True, text=True, check=True).stdout


def calls(tool: str, project: Path) -> list[Edge]:
    rows = [row.split("\t") for row in ask(tool, project, "export", "calls").splitlines()]
    return [Edge(path, int(line), target, int(target_line), "") for path, line, target, target_line, _ in rows]


def requests(tool: str, project: Path) -> list[Edge]:
    rows = json.loads(ask(tool, project, "sql", "--json", REQUESTS))["rows"]
    return [Edge(path, line, target, target_line, routes or "") for path, line, target, target_line, routes in rows]


def source_line(root: Path, path: str, line: int) -> str:
    first, *rest = (root / path).read_text(errors="replace").split("\n")[line - 1 : line + 1]
    text = first.strip() + ("".join(rest).strip() if first.endswith("(") else "")
    return f"{path}:{line}: {text[:110]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("suffixes", nargs="*", help="take only sites in such files")
    parser.add_argument("--tool", default="precedent")
    parser.add_argument("--requests", action="store_true", help="sample requests and messages, not calls")
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=2)
    args = parser.parse_args()
    edges = (requests if args.requests else calls)(args.tool, args.project)
    edges = [edge for edge in edges if edge.path.endswith(tuple(args.suffixes) or "")]
    print(f"{len(edges)} edges")
    for edge in sorted(random.Random(args.seed).sample(edges, min(args.count, len(edges)))):
        print(source_line(args.project, edge.path, edge.line))
        print("  ->", source_line(args.project, edge.target_path, edge.target_line), edge.routes)


if __name__ == "__main__":
    main()
