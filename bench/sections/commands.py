"""Every command, MCP tool and editor request, on a small project, on Django and on the largest.

These have no targets: the table is for finding what stands out.
"""

from __future__ import annotations

import re
import shlex
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from harness.bench import Bench
from harness.process import Failure, git
from harness.projects import EXAMPLE, Project
from harness.report import Row, failed, show
from harness.tools import Precedent

HEADER = ("warm, in ms", "ten files", "Django", "ten times Django", "")
PLAN = tomllib.loads(Path(__file__).with_name("commands.toml").read_text())

Column = dict[str, float | Failure]


def every_command(bench: Bench) -> Iterator[Row]:
    projects = (EXAMPLE, bench.main, bench.scaled)
    columns = [time_commands(bench, p) | time_tools(bench, p) | time_requests(bench, p) for p in projects]
    for label in columns[0]:
        cells = [column.get(label) for column in columns]
        if errors := [cell for cell in cells if isinstance(cell, Failure)]:
            yield failed(label, errors[0])
        else:
            small, main, largest = (show(cell) if isinstance(cell, float) else "" for cell in cells)
            yield Row(label, small, main, largest)
    for name in untimed(bench.precedent(EXAMPLE, "commands")):
        yield failed(name, Failure("commands.toml does not time it"))


def time_commands(bench: Bench, project: Project) -> Column:
    precedent = bench.precedent(project, "commands")
    precedent.run("index")

    def seconds(command: str) -> float:
        return precedent.run(*fill(shlex.split(command), project)).seconds

    return {f"`{command}`": attempt(bench, precedent, partial(seconds, command)) for command in PLAN["commands"]}


def time_tools(bench: Bench, project: Project) -> Column:
    precedent = bench.precedent(project, "commands")
    with precedent.mcp() as session:
        return {
            f"MCP `{tool}`": attempt(bench, precedent, partial(session.time, tool, fill(arguments, project)))
            for tool, arguments in PLAN["tools"].items()
        }


def time_requests(bench: Bench, project: Project) -> Column:
    return {
        f"LSP {name.replace('_', ' ')}": float(ms)
        for name, ms in bench.latency(project).items()
        if name.endswith("_p95")
    }


def attempt(bench: Bench, precedent: Precedent, step: Callable[[], float]) -> float | Failure:
    def from_a_clean_tree(_: int) -> float:
        seconds = step()
        if git(precedent.root, "status", "--porcelain"):
            git(precedent.root, "reset", "--hard")
            git(precedent.root, "clean", "-fd")
        return seconds

    try:
        return bench.median_ms(from_a_clean_tree, bench.runs)
    except Failure as error:
        return error


def fill(value: Any, project: Project) -> Any:
    """Puts the project's subject in place of `{name}`, `{file}` and the like."""
    if isinstance(value, dict):
        return {key: fill(item, project) for key, item in value.items()}
    if isinstance(value, list):
        return [fill(item, project) for item in value]
    return value.format(symbol=project.asked.symbol, **asdict(project.asked)) if isinstance(value, str) else value


def untimed(precedent: Precedent) -> list[str]:
    """What the binary offers and the plan forgot."""
    listing = precedent.run("--help").head.partition("Options:")[0]
    commands = set(re.findall(r"^  ([a-z]+)\b", listing, re.MULTILINE))
    if not commands:
        raise Failure("`--help` lists no commands")
    commands -= {command.split()[0] for command in PLAN["commands"]} | set(PLAN["timed_elsewhere"])
    with precedent.mcp() as session:
        tools = {tool["name"] for tool in session.tools()} - set(PLAN["tools"])
    return [f"`{name}`" for name in sorted(commands)] + [f"MCP `{name}`" for name in sorted(tools)]
