#!/usr/bin/env python3
"""Measure Precedent beside its peers, and print Markdown tables with each target met or missed.

It builds the binary, and fetches the corpora and the peers that the chosen sections need.
Exit status: 0 when every target is met, 1 when one is missed, 2 when something was not measured.
"""

from __future__ import annotations

import argparse
import os
import platform
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import report
from harness.bench import REPOSITORY, Bench, build, repositories
from harness.process import Failure, measure
from harness.report import Row
from sections import accuracy, agents, commands, drift, editor, history, index, interfaces, queries, rules, scale

SECTIONS: dict[str, tuple[str, Callable[[Bench], Iterator[Row]]]] = {
    "index": ("Indexing", index.speed_corpora),
    "queries": ("Warm queries", queries.warm_queries),
    "editor": ("In the editor", editor.latency),
    "agents": ("For agents", agents.agent_waits),
    "rules": ("Checking rules", rules.rule_checks),
    "accuracy": ("Accuracy", accuracy.accuracy),
    "applications": ("Call edges in applications", accuracy.applications),
    "mealie": ("Indexing an application", index.application),
    "drift": ("Drift", drift.drift),
    "history": ("Real histories", history.real_histories),
    "interfaces": ("Many types that fit many interfaces", interfaces.growth),
    "large": ("Large projects in other languages", index.large_corpora),
    "scale": ("At ten times the size", scale.growth),
    "commands": ("Every command, tool and request", commands.every_command),
}
GROUPS = {"core": ["index", "queries", "editor"], "all": list(SECTIONS)}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join([*GROUPS, *SECTIONS])} (default: core)")
    add("--tool", type=absolute, metavar="PATH", help="the precedent binary (default: build it)")
    add("--floor", type=absolute, metavar="PATH", help="the parse_floor binary (default: build it)")
    add("--work", type=absolute, default=REPOSITORY / ".bench", metavar="DIR", help="where downloads are kept")
    add("--corpora", type=absolute, metavar="DIR", help="where the corpora are (default: WORK/corpora)")
    add("--runs", type=int, default=3, metavar="N", help="runs of each slow step; quick ones get five times as many")
    add("--peer", action="append", default=[], metavar="NAME=COMMAND", help="another peer, and how it indexes")
    add("--large", action="append", type=absolute, default=[], metavar="DIR", help="another project for `large`")
    add("--clone", action="append", default=[], metavar="NAME=DIR", help="a local clone of a pinned repository")
    add("--smoke", action="store_true", help="use small corpora, to test the benchmark itself")
    args = parser.parse_args()
    if unknown := set(args.sections) - {*GROUPS, *SECTIONS}:
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    if not all("=" in peer for peer in args.peer):
        parser.error("--peer takes NAME=COMMAND")
    if not all("=" in clone and clone.partition("=")[0] in repositories() for clone in args.clone):
        parser.error(f"--clone takes NAME=DIR, where NAME is one of {', '.join(repositories())}")
    return args


def absolute(path: str) -> Path:
    return Path(path).resolve()


def describe(bench: Bench) -> str:
    version = measure([bench.binary, "--version"], bench.scratch).head.strip()
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
    caveat = " Smoke run: the targets are not meant for these corpora." if bench.is_smoke else ""
    return f"{version} on {machine}. Medians of {bench.runs} runs, or {bench.quick_runs} of a quick step.{caveat}"


def rows_of(section: str, bench: Bench) -> Iterator[Row]:
    """A failure ends its section, and the others still run."""
    try:
        yield from SECTIONS[section][1](bench)
    except (Failure, OSError, subprocess.SubprocessError) as error:
        yield report.failed("the rest of this section", error)


def print_report(sections: list[str], bench: Bench) -> Counter[str]:
    results: Counter[str] = Counter()
    print(describe(bench))
    for section in sections:
        header = commands.HEADER if section == "commands" else report.HEADER
        print(f"\n### {SECTIONS[section][0]}\n\n{report.heading(header)}", flush=True)
        for row in rows_of(section, bench):
            print(report.line(row.cells()), flush=True)
            results[row.result] += 1
    print(f"\nTargets: {results['met']} met, {results['missed']} missed. Failed to measure: {results['failed']}.")
    return results


def main() -> int:
    args = parse_arguments()
    chosen = {section for name in args.sections or ["core"] for section in GROUPS.get(name, [name])}
    with tempfile.TemporaryDirectory(prefix="precedent-bench-") as scratch:
        bench = Bench(
            binary=args.tool or build("--bin", "precedent"),
            floor_binary=args.floor,
            work=args.work,
            corpora=args.corpora or args.work / "corpora",
            scratch=Path(scratch).resolve(),
            runs=args.runs,
            is_smoke=args.smoke,
            other_peers={name: shlex.split(command) for name, _, command in (p.partition("=") for p in args.peer)},
            other_projects={folder.name: folder for folder in args.large},
            clones={name: absolute(folder) for name, _, folder in (c.partition("=") for c in args.clone)},
        )
        results = print_report([section for section in SECTIONS if section in chosen], bench)
    return 2 if results["failed"] else int(results["missed"] > 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
