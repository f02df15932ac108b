#!/usr/bin/env python3
"""Fits the weights of the ranker to the cases that `relevance.py --save` wrote, one file for each repository.

It prints the figures of the binary that was run, pooled. Then it leaves out each repository in turn, fits
on the others, and ranks the notes that the binary listed again. Last come the weights fitted on them all,
for `CHANGE` in server/links/rank.rs. A true record that the binary did not list is a miss under any weights.
"""

from __future__ import annotations

import argparse
import json
import math
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

MEASURES = ("words", "title", "history", "citations", "activity", "named")
STEPS = 300
RATE = 0.5
# No repository counts for more than this many cases.
MOST_CASES = 40


class Listed(NamedTuple):
    is_true: bool
    is_strong: bool
    evidence: list[float]


class Case(NamedTuple):
    has_truth: bool
    notes: list[Listed]
    bm25: list[bool]
    flagged: int


def read(path: Path) -> list[Case]:
    cases = []
    for row in map(json.loads, path.read_text().splitlines()):
        notes = [
            Listed(it["path"] in row["true"], it["strong"], [it["evidence"][name] for name in MEASURES])
            for it in row["notes"]
        ]
        cases.append(Case(bool(row["true"]), notes, [it in row["true"] for it in row["bm25"]], row["flagged"]))
    return cases


def score(weights: Sequence[float], note: Listed) -> float:
    return sum(weight * value for weight, value in zip(weights, note.evidence, strict=True))


def fit(repositories: Sequence[list[Case]]) -> list[float]:
    """The weights, none below zero, under which a softmax over each case's notes best picks a true one."""
    taught = []
    for cases in repositories:
        usable = [case.notes for case in cases if any(it.is_true for it in case.notes)]
        taught += [(notes, min(1, MOST_CASES / len(usable))) for notes in usable]
    columns = zip(*(it.evidence for notes, _ in taught for it in notes), strict=True)
    variances = [statistics.pvariance(column) or 1 for column in columns]
    weights, total = [0.0] * len(MEASURES), sum(share for _, share in taught)
    for _ in range(STEPS):
        slope = [0.0] * len(MEASURES)
        for notes, share in taught:
            odds = [math.exp(score(weights, it)) for it in notes]
            of_all, of_true = sum(odds), sum(odd for odd, it in zip(odds, notes, strict=True) if it.is_true)
            for odd, note in zip(odds, notes, strict=True):
                pull = share * odd * (note.is_true / of_true - 1 / of_all)
                slope = [old + pull * value for old, value in zip(slope, note.evidence, strict=True)]
        weights = [max(0, w + RATE * s / total / v) for w, s, v in zip(weights, slope, variances, strict=True)]
    return weights


def hits(orders: Sequence[Sequence[bool]]) -> str:
    return " / ".join(f"{statistics.mean(any(order[:top]) for order in orders):.2f}" for top in (1, 3))


def orders_of(cases: Sequence[Case], key: Callable[[Listed], float] = lambda _: 0) -> list[list[bool]]:
    return [[it.is_true for it in sorted(case.notes, key=key)] for case in cases if case.has_truth]


def reranked(cases: Sequence[Case], weights: Sequence[float]) -> list[list[bool]]:
    return orders_of(cases, lambda it: -score(weights, it))


def row(name: str, cases: Sequence[Case], left_out: Sequence[Sequence[bool]]) -> str:
    true = [case for case in cases if case.has_truth]
    shown = [[it.is_true for it in case.notes if it.is_strong] for case in true]
    elsewhere = [sum(it.is_strong for it in case.notes) for case in cases if not case.has_truth]
    precision = sum(map(sum, shown)) / max(1, sum(map(len, shown)))
    cells = [
        name,
        str(len(true)),
        hits([case.bm25 for case in true]),
        hits(orders_of(cases)),
        hits(left_out),
        f"{statistics.mean(map(any, shown)):.2f} / {precision:.2f}",
        f"{statistics.mean(elsewhere or [0]):.1f}",
        f"{statistics.mean(case.flagged for case in cases):.1f}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("saved", type=Path, nargs="+", help="two or more files of cases")
    repositories = {path.stem: read(path) for path in parser.parse_args().saved}
    if len(repositories) < 2:
        parser.error("give the cases of at least two repositories")
    print("| repository | cases | BM25 | ours | fitted on the others | recall / precision | elsewhere | flagged |")
    print("| --- " * 8 + "|")
    pooled = []
    for name, cases in repositories.items():
        left_out = reranked(cases, fit([it for other, it in repositories.items() if other != name]))
        pooled += left_out
        print(row(name, cases, left_out), flush=True)
    print(row("pooled", [case for cases in repositories.values() for case in cases], pooled))
    weights = fit(list(repositories.values()))
    print("\n" + ", ".join(f"{name}: {weight:.1f}" for name, weight in zip(MEASURES, weights, strict=True)))


if __name__ == "__main__":
    main()
