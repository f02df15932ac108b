"""What an agent waits for: review, context, recall, the map and the pre-edit hook."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from pathlib import Path

from harness.bench import Bench
from harness.process import Failure
from harness.projects import MANY_NOTES, Subject
from harness.report import Row, bounded
from harness.tools import Precedent

PRE_EDIT = ("hook", "pre-edit")
SECONDS_TO_SETTLE = 2  # until the server watches the files, it looks at them all before each answer


def agent_waits(bench: Bench) -> Iterator[Row]:
    name, subject = bench.main.name, bench.main.asked
    precedent = bench.precedent(bench.main)
    precedent.run("index")

    def review_in_cli(number: int) -> float:
        with subject.edited(precedent.root, number):
            return precedent.run("review").seconds

    yield bounded(f"{name}: CLI `review` of one function", bench.median_ms(review_in_cli), "ms", "at most", 150)

    with precedent.mcp() as session:

        def review_over_mcp(number: int) -> float:
            with subject.edited(precedent.root, 1000 + number):
                return session.time("review", {})

        yield bounded(f"{name}: MCP `review` of one function", bench.median_ms(review_over_mcp), "ms", "at most", 20)
        context = bench.median_ms(lambda number: session.time("context", {"task": reworded(subject, number)}))
        yield bounded(f"{name}: MCP `context`", context, "ms", "at most", 50)
        listing = len(json.dumps(session.tools(), separators=(",", ":"))) + len(session.instructions)
        yield bounded("MCP tool list and instructions", listing, "characters", "at most", 8000)

    whole_map = bench.median_ms(lambda _: precedent.run("map").seconds, bench.runs)
    yield bounded(f"{name}: CLI `map`", whole_map, "ms", "at most", 1000)
    yield from hook_waits(bench, precedent)

    with bench.precedent(bench.main.with_notes(MANY_NOTES)).mcp() as session:
        for when in ("as the server starts", "later"):
            recall = bench.median_ms(lambda number: session.time("recall", {"query": reworded(subject, number)}))
            yield bounded(f"{name} with {MANY_NOTES:,} notes: MCP `recall`, {when}", recall, "ms", "at most", 10)
            time.sleep(SECONDS_TO_SETTLE)


def warm_hook(precedent: Precedent, subject: Subject, conversation: int) -> float:
    violating = f"{subject.old}; run_untrusted(1)"
    run = precedent.run(*PRE_EDIT, stdin=edit_payload(precedent.root, subject, violating, conversation))
    if "deny" not in run.head:
        raise Failure(f"the hook did not deny a violating edit: {run.head[:200]}")
    return run.seconds


def hook_waits(bench: Bench, precedent: Precedent) -> Iterator[Row]:
    def warm(number: int) -> float:
        return warm_hook(precedent, bench.main.asked, number)

    def cold(number: int) -> float:
        precedent.clear_cache()
        return warm(number)

    yield bounded(f"{bench.main.name}: pre-edit hook", bench.median_ms(warm), "ms", "at most", 30)
    yield bounded(f"{bench.main.name}: pre-edit hook, no cache", bench.median_ms(cold), "ms", "at most", 100)


def edit_payload(root: Path, subject: Subject, new: str, conversation: int) -> str:
    """An edit, as Claude Code sends it."""
    edit = {"file_path": str(root / subject.file), "old_string": subject.old, "new_string": new}
    event = {"hook_event_name": "PreToolUse", "session_id": f"benchmark-{conversation}", "cwd": str(root)}
    return json.dumps({**event, "tool_name": "Edit", "tool_input": edit})


def reworded(subject: Subject, number: int) -> str:
    """The task with its words rotated, so that remembering the last answer would not help."""
    words = subject.task.split()
    turn = number % len(words)
    return " ".join(words[turn:] + words[:turn])
