"""Indexing from an empty cache, beside the peers and the bare parse."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from statistics import median
from typing import NamedTuple

from harness.bench import Bench, manifest
from harness.process import Failure, Run, folder_mib
from harness.projects import Project, plain
from harness.report import Row, beats, failed, show, within
from harness.tools import Peer, Precedent


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float


def speed_corpora(bench: Bench) -> Iterator[Row]:
    for name in [bench.main.name] if bench.is_smoke else manifest("speed"):
        yield from compare(bench, bench.main if name == bench.main.name else plain(name))


def large_corpora(bench: Bench) -> Iterator[Row]:
    for name in [*(["gin"] if bench.is_smoke else manifest("large")), *bench.other_projects]:
        yield from compare(bench, plain(name))


def application(bench: Bench) -> Iterator[Row]:
    """Python, TypeScript and Vue together, beside CodeGraph alone."""
    project = plain("mealie")
    costs, failures = race({"Precedent": bench.precedent(project), "CodeGraph": bench.codegraph(project)}, bench.runs)
    for tool, error in failures.items():
        yield failed(f"mealie: {tool}", error)
    if not failures:
        ours, theirs = costs["Precedent"].seconds, costs["CodeGraph"].seconds
        yield beats("mealie: `export calls` from an empty cache", ours, "s", "CodeGraph", theirs, 10)


def compare(bench: Bench, project: Project) -> Iterator[Row]:
    name, floor = project.name, bench.floor(project)
    precedent, codegraph, others = bench.precedent(project), bench.codegraph(project), bench.peers(project)
    costs, failures = race({"Precedent": precedent, "CodeGraph": codegraph, **others}, bench.runs)
    yield Row(f"{name}: size", f"{floor.files:,} files, {floor.lines:,} lines")
    for tool, error in failures.items():
        yield failed(f"{name}: {tool}", error)
    if not (ours := costs.get("Precedent")):
        return

    cold = f"{name}: `export calls` from an empty cache"
    if theirs := costs.get("CodeGraph"):
        yield beats(cold, ours.seconds, "s", "CodeGraph", theirs.seconds, 10)
    if ranked := sorted((costs[peer].seconds, peer) for peer in others if peer in costs):
        yield beats(cold, ours.seconds, "s", ranked[0][1], ranked[0][0], 2)
    yield within(f"{name}: its CPU time", ours.cpu_seconds, "s", "bare parse", floor.seconds, "at most", 2.5)
    if theirs and project is bench.main:
        yield beats(f"{name}: peak memory", ours.peak_mib, "MiB", "CodeGraph", theirs.peak_mib, 10)
        sizes = folder_mib(precedent.cache), folder_mib(codegraph.cache)
        yield beats(f"{name}: cache size", sizes[0], "MiB", "CodeGraph", sizes[1], 5)
    elif theirs:
        yield Row(f"{name}: peak memory", show(ours.peak_mib, "MiB"), f"CodeGraph {show(theirs.peak_mib, 'MiB')}")


def race(tools: Mapping[str, Precedent | Peer], rounds: int) -> tuple[dict[str, Cost], dict[str, Failure]]:
    """The tools take turns, so that a slow spell of the machine falls on all of them."""
    runs: dict[str, list[Run]] = {name: [] for name in tools}
    failures: dict[str, Failure] = {}
    for _ in range(rounds):
        for name in list(runs):
            try:
                runs[name].append(tools[name].cold_index()._replace(head=""))
            except Failure as error:
                failures[name] = error
                del runs[name]
    return {name: typical(found) for name, found in runs.items()}, failures


def typical(runs: list[Run]) -> Cost:
    return Cost(median(r.seconds for r in runs), median(r.cpu_seconds for r in runs), median(r.peak_mib for r in runs))
