"""Checking rules, beside ast-grep and import-linter, and what 100 rules cost a typist and an agent."""

from __future__ import annotations

import json
import shutil
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness.bench import Bench
from harness.process import Failure, Run, git, measure
from harness.report import Row, beats, bounded
from harness.tools import Precedent, install_python_packages
from sections.agents import warm_hook

PEERS = ("ast-grep-cli==0.51.3", "import-linter==2.18")
RULES = tomllib.loads(Path(__file__).with_name("rules.toml").read_text())
MANY_RULES = 100


def rule_checks(bench: Bench) -> Iterator[Row]:
    programs = install_python_packages(bench.work / "rule-peers", *PEERS)
    precedent = bench.precedent(bench.main, "rules")
    yield from patterns(bench, precedent, programs / "ast-grep")
    yield from imports(bench, precedent, programs / "lint-imports")
    yield from many_rules(bench, precedent)
    yield far_reaching_rules(bench, precedent)


def patterns(bench: Bench, precedent: Precedent, ast_grep: Path) -> Iterator[Row]:
    written = RULES["patterns"]
    commit_rules(precedent.root, [{"applies_to": ["*.py"], "forbid_pattern": it} for it in written])
    rules = [{"id": f"rule-{n}", "language": "python", "rule": {"pattern": it}} for n, it in enumerate(written)]
    scan = [str(ast_grep), "scan", "--json=stream", "--inline-rules", "\n---\n".join(map(json.dumps, rules))]

    def peer() -> Run:
        return measure(scan, precedent.root)

    ours, theirs = violations(cold_check(precedent)), peer().head.count("\n")
    name = f"{bench.main.name}: {len(written)} patterns"
    yield Row(f"{name}, matches", str(ours), f"ast-grep {theirs}")
    cold, warm, scanned = bench.runs_in_turns(lambda: cold_check(precedent), lambda: check(precedent), peer)
    yield from compared(f"{name} from an empty cache", cold, "ast-grep", scanned, 1)
    yield from compared(f"{name}, warm", warm, "ast-grep", scanned, 10)


def imports(bench: Bench, precedent: Precedent, lint_imports: Path) -> Iterator[Row]:
    ban, root = RULES["imports"][bench.main.name], precedent.root
    source, forbidden = (f"{ban['root']}/{ban[key].replace('.', '/')}" for key in ("source", "forbidden"))
    for indirect in (False, True):
        paths = [next(it for it in (path, f"{path}.py") if (root / it).exists()) for path in (source, forbidden)]
        commit_rules(root, [{"applies_to": paths[0], "forbid_import": paths[1], "indirect": indirect}])
        config = bench.scratch / "importlinter.ini"
        config.write_text(RULES["contract"].format(**ban, package=bench.main.name, direct_only=not indirect))

        def peer(config: Path = config) -> Run:
            shutil.rmtree(root / ".import_linter_cache", ignore_errors=True)
            env = {"PYTHONPATH": str(root / ban["root"])}
            return measure([lint_imports, "--config", config], root, env, statuses=(0, 1))

        if bool(violations(cold_check(precedent))) != ("BROKEN" in peer().head):
            raise Failure(f"the two tools disagree on whether {source} imports {forbidden}")
        cold, linted = bench.runs_in_turns(lambda: cold_check(precedent), peer)
        name = f"{bench.main.name}: a forbidden import{', chains included,' if indirect else ''} from an empty cache"
        yield from compared(name, cold, "lint-imports", linted, 1)
    git(root, "clean", "-fdxq")


def many_rules(bench: Bench, precedent: Precedent) -> Iterator[Row]:
    """Every rule governs the file that is edited, and each kind that reads one file has its share."""
    subject, others = bench.main.asked, RULES["others"]
    rules = [{"forbid_pattern": "run_untrusted($$$)", "severity": "blocking"}]
    rules += [{"forbid_pattern": it} for it in RULES["patterns"]]
    rules += [
        json.loads(json.dumps(others[n % len(others)]).replace("{n}", str(n))) for n in range(len(rules), MANY_RULES)
    ]
    commit_rules(precedent.root, [{"applies_to": str(Path(subject.file).parent), **it} for it in rules])
    precedent.run("index")
    name = f"{bench.main.name} with {MANY_RULES} rules"
    hook = bench.median_ms(lambda number: warm_hook(precedent, subject, number))
    yield bounded(f"{name}: pre-edit hook", hook, "ms", "at most", 30)
    yield key_press(bench, precedent, name)


def far_reaching_rules(bench: Bench, precedent: Precedent) -> Row:
    """Each of these follows imports through the whole project."""
    folder = str(Path(bench.main.asked.file).parent)
    chains = {"applies_to": folder, "forbid_import": "imported_by_nothing", "indirect": True}
    commit_rules(precedent.root, [{"applies_to": "**", "no_cycles": True}, chains])
    return key_press(bench, precedent, f"{bench.main.name} with `no_cycles` and `indirect`")


def key_press(bench: Bench, precedent: Precedent, name: str) -> Row:
    place = ["--project", str(precedent.root), "--file", bench.main.asked.file]
    waits = bench.script("editor_latency.py", "--tool", bench.binary, *place)
    return bounded(f"{name}: key press to diagnostics, p95", waits["key_press_p95"], "ms", "at most", 10)


def commit_rules(root: Path, invariants: list[dict[str, Any]]) -> None:
    """They take the place of all other notes, one rule in each."""
    folder = root / "docs/decisions"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number, invariant in enumerate(invariants, 1):
        header = json.dumps([{"rule": "The code keeps to this.", **invariant}])
        (folder / f"{number:04}-rule.md").write_text(f"---\ninvariants: {header}\n---\n# Rule {number}\n")
    # Git hashes every file again for as long as its index is of the same second as the checkout.
    time.sleep(1)
    git(root, "add", "-A", str(folder))
    git(root, "commit", "-qm", "State the rules")


def check(precedent: Precedent) -> Run:
    return precedent.run("check", "--json")


def cold_check(precedent: Precedent) -> Run:
    precedent.clear_cache()
    return check(precedent)


def violations(run: Run) -> int:
    findings = json.loads(run.head)["findings"]
    if invalid := [it["message"] for it in findings if it["code"] == "invalid_note"]:
        raise Failure(invalid[0])
    return sum(it["code"] == "violation" for it in findings)


def compared(name: str, ours: Run, peer: str, theirs: Run, factor: float) -> Iterator[Row]:
    yield beats(name, ours.seconds * 1000, "ms", peer, theirs.seconds * 1000, factor)
    yield Row("its CPU time", f"{ours.cpu_seconds * 1000:,.0f} ms", f"{peer} {theirs.cpu_seconds * 1000:,.0f} ms")
