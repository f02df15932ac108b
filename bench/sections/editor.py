"""What a typist waits for. editor_latency.py does the measuring."""

from __future__ import annotations

from collections.abc import Iterator

from harness.bench import Bench
from harness.projects import EXAMPLE, MANY_NOTES, plain
from harness.report import Row, bounded, within

FEW_NOTES = 10


def latency(bench: Bench) -> Iterator[Row]:
    name, waits = bench.main.name, bench.latency(bench.main)
    largest = bench.floor(bench.main).largest
    in_largest = bench.latency(bench.main, largest)
    yield bounded(f"{name}: key press to diagnostics, p95", waits["key_press_p95"], "ms", "at most", 10)
    yield bounded(f"{name}: the same in its largest file", in_largest["key_press_p95"], "ms", "at most", 10)
    yield bounded(f"{name}: hover, p95", waits["hover_p95"], "ms", "at most", 2)
    yield bounded(f"{name}: first hover with no cache", waits["first_hover_no_cache"], "ms", "at most", 200)
    yield bounded(f"{name}: completion in a note, p95", waits["completion_p95"], "ms", "at most", 20)
    yield bounded(f"{name}: CPU time of an idle server", waits["idle_cpu_ms"], "ms", "at most", 0)

    project = EXAMPLE if bench.is_smoke else plain("effect")
    floor = bench.floor(project)
    key_press = bench.latency(project, floor.largest)["key_press_p95"]
    measure = f"{project.name}: key press in its largest file, p95"
    yield within(measure, key_press, "ms", "one full parse", floor.largest_seconds * 1000, "under", 1)

    few, many = bench.medians_in_turns(lambda: hover_p95(bench, FEW_NOTES), lambda: hover_p95(bench, MANY_NOTES))
    measure = f"{name} with {MANY_NOTES:,} notes: hover, p95"
    yield within(measure, many, "ms", f"{FEW_NOTES} notes", few, "at most", 1)


def hover_p95(bench: Bench, notes: int) -> float:
    project = bench.main.with_notes(notes)
    return bench.editor_session(project, project.asked.file, "--hover-only")["hover_p95"]
