"""One editor, several agents and a loop of branch switches, together on a copy of a project.

    python3 bench/soak.py --tool target/release/precedent --project DIR [--seconds 600] [--json]

Every agent checks that each answer has its own last write, the branch that is checked out and the
editor's last unsaved edit. Exits 1 on an error, a stale answer, growing memory or a process left behind.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from accuracy.generate.lsp import Client
from harness.mcp import Session
from harness.process import Failure, git

BRANCHES = ("left", "right")
FILES_PER_SWITCH = 100
PAUSE = 0.25
MEMORY_GROWTH = 1.25
NOTE = "---\nsymbols: [soak_branch, soak_typed]\n---\n# Soak\n"


@dataclass
class Soak:
    tool: Path
    root: Path
    stop: threading.Event = field(default_factory=threading.Event)
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    pids: list[int] = field(default_factory=list)
    switches: int = 0  # odd while a checkout runs
    typed: int = 0  # the last edit that the editor's server has answered after


def module(target: str, caller: str) -> str:
    return f"def {target}():\n    return 1\n\n\ndef {caller}():\n    {target}()\n"


def prepare(project: Path, root: Path) -> None:
    shutil.copytree(project, root, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    (root / "docs/decisions").mkdir(parents=True, exist_ok=True)
    (root / "docs/decisions/soak.md").write_text(NOTE)
    (root / "soak_typed.py").write_text(module("soak_typed", "typed_0"))
    sources = sorted(path for path in root.rglob("*") if path.suffix in {".py", ".ts", ".rs", ".go", ".java"})
    git(root, "init", "--quiet")
    for branch in BRANCHES:
        git(root, "checkout", "--quiet", "-b", branch)
        (root / "soak_branch.py").write_text(module("soak_branch", f"on_{branch}"))
        shutil.rmtree(root / f"soak_{BRANCHES[0]}", ignore_errors=True)
        (root / f"soak_{branch}").mkdir()
        (root / f"soak_{branch}/only.py").write_text(module(f"only_{branch}", "caller"))
        for path in sources[:: max(1, len(sources) // FILES_PER_SWITCH)]:
            if path.name != "soak_typed.py":
                path.write_bytes(b"\n" + path.read_bytes())
        git(root, "add", "--all")
        git(root, "commit", "--quiet", "--message", branch)
    git(root, "checkout", "--quiet", BRANCHES[0])


def switch_branches(soak: Soak) -> None:
    while not soak.stop.wait(8 * PAUSE):
        soak.switches += 1
        git(soak.root, "checkout", "--quiet", BRANCHES[(soak.switches + 1) // 2 % 2])
        soak.switches += 1
        soak.counts["switches"] += 1


def type_in_editor(soak: Soak) -> None:
    editor = Client([str(soak.tool), "lsp"], soak.root, {}, {})
    soak.pids.append(editor.process.pid)
    file = {"uri": (soak.root / "soak_typed.py").as_uri()}
    opened = {**file, "languageId": "python", "version": 0, "text": module("soak_typed", "typed_0")}
    editor.notify("textDocument/didOpen", textDocument=opened)
    for edit in itertools.count(1):
        changes = [{"text": module("soak_typed", f"typed_{edit}")}]
        editor.notify("textDocument/didChange", textDocument={**file, "version": edit}, contentChanges=changes)
        hover = editor.request("textDocument/hover", textDocument=file, position={"line": 0, "character": 6})
        if "Soak" not in str(hover):
            soak.problems.append("stale: the hover lost its note")
        soak.counts["edits"] += 1
        if soak.stop.wait(PAUSE):
            break
        soak.typed = edit
    soak.typed = 0
    editor.input.close()
    editor.output.read()
    editor.process.wait()


def act_as_agent(soak: Soak, number: int) -> None:
    with Session([soak.tool, "mcp"], soak.root, {}) as agent:
        soak.pids.append(agent.process.pid)

        def callers(symbol: str) -> str:
            soak.counts["calls"] += 1
            return agent.call("symbol", {"symbol": symbol, "show": "callers"})

        def expect(is_fresh: bool, what: str, answer: str) -> None:
            soak.counts["freshness_checks"] += 1
            if not is_fresh:
                soak.problems.append(f"stale: no {what} in {answer!r}")

        for turn in itertools.count():
            (soak.root / f"soak_agent_{number}.py").write_text(module(f"own_{number}", f"turn_{turn}"))
            answer = callers(f"own_{number}")
            expect(re.findall(r"turn_(\d+)", answer) == [str(turn)], f"turn_{turn}", answer)

            switches, typed = soak.switches, soak.typed
            try:
                answer = callers("soak_branch")
            except Failure as failure:  # git removes a file before it writes the other branch's
                answer = str(failure)
            if switches == soak.switches and switches % 2 == 0:
                branch = f"on_{BRANCHES[switches // 2 % 2]}"
                expect(branch in answer, branch, answer)

            answer = callers("soak_typed")
            seen = max(map(int, re.findall(r"typed_(\d+)", answer)), default=-1)
            expect(seen >= min(typed, soak.typed), f"typed_{typed}", answer)

            agent.call(("review", "check", "status")[turn % 3], {})
            soak.counts["calls"] += 1
            if soak.stop.wait(4 * PAUSE):
                break


def reported(soak: Soak, work: Callable[[], None]) -> None:
    try:
        work()
    except (Failure, OSError, RuntimeError, subprocess.SubprocessError) as error:
        soak.problems.append(f"error: {error}")


def processes(soak: Soak) -> dict[int, float]:
    """The resident MiB of the servers, and of whatever else names the project, such as their git."""
    listing = subprocess.run(["ps", "-axww", "-o", "pid=,rss=,args="], capture_output=True, text=True, check=True)
    rows = (line.split(None, 2) for line in listing.stdout.splitlines())
    return {int(pid): int(rss) / 1024 for pid, rss, args in rows if int(pid) in soak.pids or str(soak.root) in args}


def run(soak: Soak, agents: int, seconds: float, with_editor: bool) -> dict[str, object]:
    jobs = [partial(type_in_editor, soak)] * with_editor + [partial(switch_branches, soak)]
    jobs += [partial(act_as_agent, soak, number) for number in range(agents)]
    threads = [threading.Thread(target=reported, args=(soak, job)) for job in jobs]
    for thread in threads:
        thread.start()
        time.sleep(PAUSE)
    memory = []
    for _ in range(50):
        time.sleep(seconds / 50)
        memory.append(sum(mib for pid, mib in processes(soak).items() if pid in soak.pids))
    soak.stop.set()
    for thread in threads:
        thread.join()
    time.sleep(1)
    soak.problems += [f"left behind: process {pid}" for pid in processes(soak)]
    by_fifth = [round(statistics.median(memory[start : start + 10])) for start in range(0, 50, 10)]
    # The first fifth is for indexing.
    if by_fifth[-1] > MEMORY_GROWTH * max(by_fifth[1:3]):
        soak.problems.append(f"memory grows: {by_fifth} MiB")
    return {"seconds": seconds, **soak.counts, "total_mib_by_fifth": by_fifth, "problems": soak.problems}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tool", type=Path, required=True)
    parser.add_argument("--project", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--agents", type=int, default=8)
    parser.add_argument("--no-editor", action="store_true", help="each agent then keeps its own index")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="precedent-soak-") as scratch:
        root = Path(scratch).resolve() / "project"
        prepare(args.project, root)
        os.environ["PRECEDENT_CACHE_DIR"] = str(root.with_name("cache"))
        soak = Soak(args.tool.resolve(), root)
        result = run(soak, args.agents, args.seconds, not args.no_editor)
    print(json.dumps(result) if args.json else "\n".join(f"{name}: {value}" for name, value in result.items()))
    return 1 if soak.problems else 0


if __name__ == "__main__":
    sys.exit(main())
