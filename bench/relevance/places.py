#!/usr/bin/env python3
"""Does each record show on a file where it should, and not on one where it should not?

The table has a row for each record, and its labels are a model's. A row is right when both hold.
"""

from __future__ import annotations

import argparse
import csv
from functools import cache
from pathlib import Path

from relevance import Checkout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path, help="such as places.jabref.tsv")
    parser.add_argument("checkout", type=Path, help="the repository, at the revision of bench/manifests/history.toml")
    parser.add_argument("--tool", default="precedent")
    args = parser.parse_args()

    @cache
    def shown_on(path: str) -> set[str]:
        notes = Checkout(args.checkout).ask(args.tool, "review", path)["notes"]
        return {note["path"] for note in notes if note.get("strong", True)}

    rows = list(csv.reader(args.table.read_text().splitlines(), delimiter="\t"))[1:]
    missing = {record for record, wanted, _ in rows if record not in shown_on(wanted)}
    misplaced = {record for record, _, unwanted in rows if record in shown_on(unwanted)}
    for fault, records in (("missing", missing), ("misplaced", misplaced)):
        for record in sorted(records):
            print(fault, record)
    print(f"{len(rows) - len(missing | misplaced)} of {len(rows)} rows are right; {len(misplaced)} misplaced")


if __name__ == "__main__":
    main()
