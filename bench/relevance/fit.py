#!/usr/bin/env python3
"""Fits the ranker to the cases that `relevance.py --save` wrote, one file for each repository.

The first table is of the binary that was run. For the second, each repository is left out in turn: the
weights and thresholds are fitted on the others, and the notes that the binary listed are ranked and shown
again by them. Last comes the model fitted on them all, for `CHANGE` in server/links/rank.rs.

A true record that the binary did not list is a miss under any weights. Declared links and `flagged`
depend on no weight. A change of one symbol is judged again as a wide one, which shows less.
"""

from __future__ import annotations

import argparse
import itertools
import json
import math
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

MEASURES = ("words", "title", "history", "citations", "activity", "named")
ACTIVITY, NAMED = MEASURES.index("activity"), MEASURES.index("named")
STEPS = 300
RATE = 0.5
# No repository counts for more than this many cases.
MOST_CASES = 40
MOST_INFERRED = 3
MOST_LIFT = 0.5
# The thresholds are those that come nearest to all three of these, or exceed them most.
RECALL, PRECISION, ELSEWHERE = 0.65, 0.5, 1.5


class Listed(NamedTuple):
    is_true: bool
    is_strong: bool
    is_declared: bool
    has_anchor: bool
    evidence: list[float]


class Case(NamedTuple):
    has_truth: bool
    notes: list[Listed]
    bm25: list[bool]
    flagged: int


class Bar(NamedTuple):
    """The least score that is shown, and how far below the best it may lie."""

    threshold: float
    margin: float

    def passes(self, own: float, best: float) -> bool:
        return own >= max(self.threshold, best - self.margin)


class Model(NamedTuple):
    weights: list[float]
    alike: Bar
    named: Bar


class Shown(NamedTuple):
    recall: float
    precision: float
    elsewhere: float


def read(path: Path) -> list[Case]:
    cases = []
    for row in map(json.loads, path.read_text().splitlines()):
        notes = [
            Listed(
                it["path"] in row["true"],
                it["strong"],
                it["declared"],
                it["anchor"] != "inferred",
                [it["evidence"][name] for name in MEASURES],
            )
            for it in row["notes"]
        ]
        cases.append(Case(bool(row["true"]), notes, [it in row["true"] for it in row["bm25"]], row["flagged"]))
    return cases


def score(weights: Sequence[float], note: Listed) -> float:
    return sum(weight * value for weight, value in zip(weights, note.evidence, strict=True))


def fit_weights(repositories: Sequence[list[Case]]) -> list[float]:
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


def judged(case: Case, model: Model) -> Case:
    """The case as `mark_strong` and `in_order` would give it under another model."""
    scored = sorted(((score(model.weights, it), it) for it in case.notes), key=lambda it: -it[0])
    notes, inferred = [], 0
    for own, note in scored:
        is_named = note.evidence[NAMED] == 1
        bars = (model.alike, model.named) if is_named else (model.alike,)
        lift = model.weights[ACTIVITY] * note.evidence[ACTIVITY]
        is_only_active = not (note.has_anchor or is_named) and own - lift + MOST_LIFT < model.alike.threshold
        is_inferred = not (note.is_declared or is_only_active) and inferred < MOST_INFERRED
        is_inferred = is_inferred and any(it.passes(own, scored[0][0]) for it in bars)
        inferred += is_inferred
        notes.append(note._replace(is_strong=note.is_declared or is_inferred))
    return case._replace(notes=sorted(notes, key=lambda it: not it.is_strong))


def shown(cases: Iterable[Case]) -> Shown:
    rows = [(case.has_truth, [it.is_true for it in case.notes if it.is_strong]) for case in cases]
    true = [notes for has_truth, notes in rows if has_truth]
    elsewhere = [len(notes) for has_truth, notes in rows if not has_truth]
    precision = sum(map(sum, true)) / max(1, sum(map(len, true)))
    return Shown(statistics.mean(map(any, true)), precision, statistics.mean(elsewhere or [0]))


def fit(repositories: Sequence[list[Case]]) -> Model:
    weights, cases = fit_weights(repositories), list(itertools.chain(*repositories))
    best = [max(score(weights, it) for it in case.notes) for case in cases if case.notes]
    models = [
        Model(weights, Bar(threshold, margin), Bar(threshold - allowance, margin + allowance))
        for threshold in statistics.quantiles(best, n=20)[:12]
        for margin in (0.4, 0.8, 1.2)
        for allowance in (0, 1)
    ]

    def worth(model: Model) -> float:
        figures = shown(judged(case, model) for case in cases)
        return min(figures.recall / RECALL, figures.precision / PRECISION, ELSEWHERE / max(figures.elsewhere, 0.1))

    return max(models, key=worth)


def hits(orders: Sequence[Sequence[bool]]) -> str:
    return " / ".join(f"{statistics.mean(any(order[:top]) for order in orders):.2f}" for top in (1, 3))


def print_table(repositories: dict[str, list[Case]]) -> None:
    print("| repository | cases | BM25 | ours | shown: recall / precision | shown elsewhere | flagged |")
    print("| --- " * 7 + "|")
    for name, cases in (repositories | {"pooled": list(itertools.chain(*repositories.values()))}).items():
        true, figures = [case for case in cases if case.has_truth], shown(cases)
        cells = [
            name,
            str(len(true)),
            hits([case.bm25 for case in true]),
            hits([[it.is_true for it in case.notes] for case in true]),
            f"{figures.recall:.2f} / {figures.precision:.2f}",
            f"{figures.elsewhere:.1f}",
            f"{statistics.mean(case.flagged for case in cases):.1f}",
        ]
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("saved", type=Path, nargs="+", help="two or more files of cases")
    repositories = {path.stem: read(path) for path in parser.parse_args().saved}
    if len(repositories) < 2:
        parser.error("give the cases of at least two repositories")
    print_table(repositories)
    left_out = {}
    for name, cases in repositories.items():
        model = fit([it for other, it in repositories.items() if other != name])
        left_out[name] = [judged(case, model) for case in cases]
    print_table(left_out)
    model = fit(list(repositories.values()))
    print(", ".join(f"{name}: {weight:.1f}" for name, weight in zip(MEASURES, model.weights, strict=True)))
    for name, bar in (("alike", model.alike), ("named", model.named)):
        print(f"{name}: threshold {bar.threshold:.1f}, margin {bar.margin:.1f}")


if __name__ == "__main__":
    main()
