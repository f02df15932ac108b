"""What a real history adds to the cost of indexing, in repositories with their own decision records."""

from __future__ import annotations

import json
from collections.abc import Iterator
from statistics import median

from harness.bench import Bench, histories
from harness.process import Failure, Run, git, measure
from harness.report import Row, within
from harness.tools import Precedent

REVIEW = ("review", "--base", "HEAD~1")


def real_histories(bench: Bench) -> Iterator[Row]:
    for name in ["jobfetcher"] if bench.is_smoke else histories():
        yield from compare(bench, name, Precedent(bench.binary, bench.history_checkout(name)))


def compare(bench: Bench, name: str, tool: Precedent) -> Iterator[Row]:
    if not (notes := json.loads(tool.run("status", "--json").head)["notes"]):
        raise Failure(f"no notes were found in {name}")
    commits = int(git(tool.root, "rev-list", "--count", "HEAD"))
    yield Row(f"{name}: size", f"{commits:,} commits, {notes:,} notes")

    turns = [(cold(tool, "check").seconds, cold(tool, "index").seconds) for _ in range(bench.runs)]
    check, index = (median(seconds) for seconds in zip(*turns, strict=True))
    yield within(f"{name}: `check` from an empty cache", check, "s", "`index`", index, "at most", 2)
    tool.clear_cache()
    yield Row(f"{name}: its git processes", f"{git_processes(tool, 'check'):,}")

    review, index = bench.medians_in_turns(lambda: tool.run(*REVIEW).seconds, lambda: tool.run("index").seconds)
    yield within(f"{name}: warm `{' '.join(REVIEW)}`", review * 1000, "ms", "`index`", index * 1000, "at most", 4)
    yield Row(f"{name}: its git processes", f"{git_processes(tool, *REVIEW):,}")


def cold(tool: Precedent, command: str) -> Run:
    tool.clear_cache()
    return tool.run(command)


def git_processes(tool: Precedent, *args: str) -> int:
    """Counted by git itself, which traces one line as each of its commands starts."""
    trace = tool.root.with_name(f"{tool.root.name}.trace")
    trace.write_bytes(b"")
    measure([tool.binary, *args], tool.root, tool.env | {"GIT_TRACE": str(trace)}, statuses=(0, 1))
    return trace.read_bytes().count(b"trace: built-in: git ")
