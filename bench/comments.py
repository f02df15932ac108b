#!/usr/bin/env python3
"""Prints the pull request comment for each of the latest changes to code in some clones, and their lengths.

A change is a commit on the main line, so a merged pull request is one. Each is checked out in its clone.
"""

from __future__ import annotations

import argparse
import subprocess
from pathlib import Path
from statistics import median

CODE = [f"*.{ending}" for ending in ("py", "ts", "tsx", "js", "rs", "go", "java", "kt", "cs", "rb")]


def git(clone: Path, *args: str) -> str:
    return subprocess.run(["git", *args], cwd=clone, check=True, capture_output=True, text=True).stdout.strip()


def review(tool: Path, clone: Path, form: str) -> str:
    command = [str(tool.resolve()), "review", "--base", "HEAD~1", "--format", form]
    done = subprocess.run(command, cwd=clone, check=False, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(f"{clone}: {done.stderr}")
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--tool", type=Path, required=True)
    parser.add_argument("--changes", type=int, default=5, help="for each clone")
    options = parser.parse_args()
    comments, reviews = [], []
    for clone in options.clones:
        start = git(clone, "rev-parse", "HEAD")
        try:
            for commit in git(clone, "rev-list", "--first-parent", f"-{options.changes}", start, "--", *CODE).split():
                git(clone, "checkout", "--quiet", "--detach", commit)
                comment = review(options.tool, clone, "comment")
                print(f"## {clone.name} {git(clone, 'log', '-1', '--format=%h %s')}\n\n{comment}", flush=True)
                comments.append(comment.count("\n"))
                reviews.append(review(options.tool, clone, "markdown").count("\n"))
        finally:
            git(clone, "checkout", "--quiet", "--detach", start)
    posted = [lines for lines in comments if lines]
    print(f"{len(posted)} of {len(comments)} changes get a comment")
    print(f"lines of those comments: median {median(posted or [0])}, most {max(comments)}")
    print(f"lines of the whole review: median {median(reviews)}")


if __name__ == "__main__":
    main()
