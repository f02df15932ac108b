"""Call edges and usages against compilers, and listed tests against real coverage."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness.bench import BENCH, Bench, histories, manifest
from harness.process import git, measure
from harness.projects import plain
from harness.report import Bound, Row, bounded
from harness.tools import install_node_packages

TRUTH = BENCH / "accuracy/truth/dev"
TEST_TARGETS: dict[str, list[tuple[str, Bound, float]]] = {
    "flask": [("hit@5", "at least", 0.75), ("precision@5", "at least", 0.75), ("false-untested", "at most", 0.15)],
    "gin": [("hit@5", "at least", 0.95), ("precision@5", "at least", 0.75), ("false-untested", "at most", 0.02)],
}
SMOKE_SAMPLE = ["--sample", "10"]


def accuracy(bench: Bench) -> Iterator[Row]:
    sample = SMOKE_SAMPLE if bench.is_smoke else []
    for name, corpus in manifest("dev").items():
        precedent = bench.precedent(plain(name), "accuracy")
        yield from calls(bench, TRUTH / name, f"{name} ({corpus.language})", recall=0.93)
        score = bench.script("accuracy/score_usages.py", TRUTH / name, precedent.root, "--tool", bench.binary, *sample)
        yield bounded(f"{name}: call sites that `usages` gives", score["sites-found"], "", "at least", 0.93)
        yield bounded(f"{name}: tokens of grep's files over `usages`", score["saving"], "", "at least", 20)

    yield definitions(bench)

    for name, targets in TEST_TARGETS.items():
        root = bench.checkout(plain(name), "accuracy")
        score = bench.script("accuracy/score_tests.py", TRUTH / name, root, "--tool", bench.binary, *sample)
        for figure, bound, limit in targets:
            yield bounded(f"{name}: {figure} of `tests`", score[figure], "", bound, limit)
        yield bounded(f"{name}: failed queries", score["failed-queries"], "", "at most", 0)


def applications(bench: Bench) -> Iterator[Row]:
    folder = BENCH / "accuracy/truth/applications"
    for name in ["ninja"] if bench.is_smoke else histories("applications"):
        if (folder / f"{name}.edges.tsv.gz").exists():
            yield from calls(bench, folder / name, name, recall=0.95)


def calls(bench: Bench, truth: Path, title: str, recall: float) -> Iterator[Row]:
    precedent = bench.precedent(plain(truth.name), "accuracy")
    edges = bench.scratch / f"{truth.name}.tsv"
    with edges.open("w") as out:
        env = {**os.environ, **precedent.env}
        subprocess.run([bench.binary, "export", "calls"], cwd=precedent.root, env=env, stdout=out, check=True)
    score = bench.script("accuracy/score.py", truth, edges)
    yield bounded(f"{title}: precision of calls", score["precision"], "", "at least", 0.98)
    yield bounded(f"{title}: recall of calls", score["recall"], "", "at least", recall)


def definitions(bench: Bench) -> Row:
    """Effect uses syntax that the TypeScript grammar rejects."""
    precedent = bench.precedent(plain("rxjs" if bench.is_smoke else "effect"), "accuracy")
    modules = install_node_packages(bench.work / "typescript", "typescript@5.9.3").parent
    files = git(precedent.root, "ls-files", "*.ts").splitlines()
    listed = measure(["node", BENCH / "sections/definitions.cjs", *files], precedent.root, {"NODE_PATH": str(modules)})
    wanted = set(listed.head.splitlines())
    found = wanted & {"\t".join(map(str, row)) for row in precedent.symbols("path, line, name")}
    title = f"Effect: share of the compiler's {len(wanted):,} definitions found"
    return bounded(title, len(found) / len(wanted), "", "at least", 0.99)
