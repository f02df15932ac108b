"""Runs the commands that Precedent prints for cases.txt, with the runners that are on the PATH.

    python3 tests/runners/run.py PRECEDENT [WORD]...

Words choose cases by their titles. A case whose runner is missing is named, and is not a pass.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def lay_out(root: Path, files: list[str], runner: Path) -> None:
    for file in files:
        path, _, text = file.partition("\n")
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text + "\n")
    # These stand for the installs of npm and Composer.
    if runner.parent.name == ".bin":
        (root / "node_modules").symlink_to(runner.parent.parent)
    if (root / "composer.json").exists():
        (root / "vendor/bin").mkdir(parents=True)
        (root / "vendor/bin" / runner.name).symlink_to(runner)


def failure(binary: Path, folder: Path, files: list[str], runner: Path) -> str | None:
    root, reached = folder / "project", folder / "reached"
    lay_out(root, files, runner)
    env = os.environ | {"REACHED": str(reached), "PRECEDENT_CACHE_DIR": str(folder / "cache")}
    answer = subprocess.check_output([binary, "tests", "Add", "--json"], cwd=root, env=env)
    commands = json.loads(answer)["commands"]
    for command in commands:
        run = subprocess.run(command, shell=True, cwd=root, env=env, capture_output=True, text=True, check=False)
        if run.returncode or not reached.exists():
            return f"{command}\nexit {run.returncode}\n{run.stdout[-1500:]}{run.stderr[-1500:]}"
        reached.unlink()
    return None if commands else "no command"


def main() -> int:
    binary, words = Path(sys.argv[1]).resolve(), sys.argv[2:]
    passed, failed, skipped = 0, 0, 0
    for case in Path(__file__).with_name("cases.txt").read_text().split("\n== ")[1:]:
        head, *files = case.split("\n//- /")
        title, needs = head.splitlines()[:2]
        if words and not any(word in title for word in words):
            continue
        runner = shutil.which(needs.removeprefix("needs ")) if needs.startswith("needs") else None
        if not runner:
            print(f"not run: {title}")
            skipped += 1
            continue
        with tempfile.TemporaryDirectory() as folder:
            cause = failure(binary, Path(folder), files, Path(runner))
        print(f"FAILED: {title}\n{cause}" if cause else f"ok: {title}", flush=True)
        passed, failed = passed + (not cause), failed + bool(cause)
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return int(failed > 0 or not passed)


if __name__ == "__main__":
    sys.exit(main())
