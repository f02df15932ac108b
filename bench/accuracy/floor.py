#!/usr/bin/env python3
"""Fail if the call edges of a small corpus fall below their floor. `tests/run accuracy` runs this."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from score import Truth, read_edges, score

HERE = Path(__file__).resolve().parent
# Precision and recall, a few edges below what is measured. These corpora come from PyPI, npm and
# crates.io, so that any system can fetch them.
FLOORS = {"flask": (0.99, 0.985), "rxjs": (0.995, 0.99), "rustyline": (0.99, 0.995)}


def holds(name: str, tool: Path, corpus: Path) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        edges = Path(scratch, "edges.tsv")
        # Its own repository keeps the corpus apart from any that lies around it.
        subprocess.run(["git", "init", "--quiet", corpus], check=True)
        with edges.open("w") as out:
            env = {**os.environ, "PRECEDENT_CACHE_DIR": scratch}
            subprocess.run([tool, "export", "calls"], cwd=corpus, env=env, stdout=out, check=True)
        result = score(Truth(str(HERE / "truth/dev" / name)), read_edges(edges))
    precision, recall = FLOORS[name]
    is_good = result.precision >= precision and result.recall >= recall
    figures = f"precision {result.precision:.4f} (floor {precision}), recall {result.recall:.4f} (floor {recall})"
    print(f"{name}: {figures}: {'ok' if is_good else 'FAILED; score.py --misses shows the edges'}")
    return is_good


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path, help="the precedent binary")
    parser.add_argument("corpora", type=Path, help="the folder that keeps the corpora")
    args = parser.parse_args()
    bench = HERE.parent
    fetch: list[str | Path] = [sys.executable, bench / "corpora.py", bench / "manifests/dev.toml", args.corpora]
    subprocess.run([*fetch, *FLOORS], check=True)
    failures = [name for name in FLOORS if not holds(name, args.tool.resolve(), args.corpora / name)]
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
