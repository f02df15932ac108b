"""Questions to a warm index, beside CodeGraph."""

from __future__ import annotations

import time
from collections.abc import Iterator

from harness.bench import Bench
from harness.process import Failure
from harness.projects import Subject
from harness.report import Row, beats
from harness.tools import CodeGraph, Precedent


def warm_queries(bench: Bench) -> Iterator[Row]:
    project, subject = bench.main, bench.main.asked
    precedent, codegraph = bench.precedent(project), bench.codegraph(project)
    precedent.run("index")
    if not codegraph.cache.exists():
        codegraph.cold_index()

    def callers(tool: Precedent | CodeGraph) -> float:
        run = tool.run("callers", subject.name)
        require_answer(run.head, subject)
        return run.seconds

    ours, theirs = bench.medians_in_turns(lambda: callers(precedent) * 1000, lambda: callers(codegraph) * 1000)
    yield beats(f"{project.name}: CLI `callers`, warm", ours, "ms", "CodeGraph", theirs, 7)

    def callers_after_edit(number: int) -> float:
        with subject.edited(precedent.root, number):
            return callers(precedent)

    def sync_after_edit(number: int) -> float:
        with subject.edited(codegraph.root, number):
            return codegraph.run("sync").seconds

    ours, theirs = bench.median_ms(callers_after_edit), bench.median_ms(sync_after_edit, bench.runs)
    yield beats(f"{project.name}: the same after a one-file edit", ours, "ms", "CodeGraph's `sync`", theirs, 20)

    def first_answer(tool: Precedent | CodeGraph, name: str) -> float:
        start = time.perf_counter()
        with tool.mcp() as session:
            require_answer(session.call(name, {"symbol": subject.name}), subject)
            return time.perf_counter() - start

    codegraph.run("sync")
    ours = bench.median_ms(lambda _: first_answer(precedent, "symbol"))
    theirs = bench.median_ms(lambda _: first_answer(codegraph, "codegraph_callers"), bench.runs)
    yield beats(f"{project.name}: MCP start to first answer, warm", ours, "ms", "CodeGraph", theirs, 10)


def require_answer(answer: str, subject: Subject) -> None:
    """A quick answer counts only if it is the right one."""
    if subject.caller.rpartition(".")[2] not in answer:
        raise Failure(f"{subject.caller} is not among the callers of {subject.name}: {answer[:200]}")
