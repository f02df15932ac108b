"""How `review` grows when N changed Go types each fit N interfaces, each with its own caller and test."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from harness.bench import Bench
from harness.process import Failure, git
from harness.report import Row, within
from harness.tools import Precedent

CODE = """package p{n}

type Closer interface{{ Close() int }}

type File struct{{}}

func (File) Close() int {{ return {result} }}

func Use(it Closer) int {{ return it.Close() }}
"""
TEST = """package p{n}

import "testing"

func TestUse(t *testing.T) {{ Use(File{{}}) }}
"""


def growth(bench: Bench) -> Iterator[Row]:
    sizes = (25, 50, 100) if bench.is_smoke else (400, 800, 1600)
    times = [(size, review_ms(bench, size)) for size in sizes]
    for (small, before), (large, after) in pairwise(times):
        yield within(f"`review` of {large:,} types", after, "ms", f"{small:,} types", before, "at most", 2.5)


def review_ms(bench: Bench, size: int) -> float:
    tool = Precedent(bench.binary, bench.scratch / f"interfaces-{size}")
    write(tool.root, size, result=1)
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        git(tool.root, *step)
    write(tool.root, size, result=2)
    # The caller in the reviewed file counts as changed, not as impacted.
    if len(json.loads(tool.run("review", "p0/file.go", "--json").head)["impacted"]) != size - 1:
        raise Failure("the review does not list each caller")
    tool.run("review")
    return bench.median_ms(lambda _: tool.run("review").seconds, bench.runs)


def write(root: Path, size: int, result: int) -> None:
    for n in range(size):
        (root / f"p{n}").mkdir(parents=True, exist_ok=True)
        (root / f"p{n}/file.go").write_text(CODE.format(n=n, result=result))
        (root / f"p{n}/file_test.go").write_text(TEST.format(n=n))
    (root / "go.mod").write_text("module example.com/interfaces\n")
