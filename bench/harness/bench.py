"""One run of the benchmark: its options, and the checkouts and tools that it makes on demand."""

from __future__ import annotations

import json
import shutil
import statistics
import subprocess
import sys
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from corpora import Corpus, FetchError, install, read_manifest
from harness import projects, tools
from harness.notes import write_notes
from harness.process import Failure, Run, git, measure
from harness.projects import Project

BENCH = Path(__file__).resolve().parent.parent
REPOSITORY = BENCH.parent
QUICK_RUNS_FACTOR = 5
LEFT_OUT = shutil.ignore_patterns("node_modules", ".git")


class Floor(NamedTuple):
    """What parse_floor.rs prints."""

    files: int
    lines: int
    seconds: float
    largest: str
    largest_seconds: float


class History(NamedTuple):
    """An entry of manifests/history.toml or applications.toml."""

    github: str
    revision: str
    records: str = ""


def histories(manifest: str = "history") -> dict[str, History]:
    entries = tomllib.loads((BENCH / "manifests" / f"{manifest}.toml").read_text())
    return {name: History(**entry) for name, entry in entries.items()}


def repositories() -> dict[str, History]:
    return histories() | histories("applications")


def manifest(name: str) -> dict[str, Corpus]:
    return read_manifest(BENCH / "manifests" / f"{name}.toml")


def build(*target: str) -> Path:
    print(f"building {' '.join(target)}", file=sys.stderr)
    messages = measure(["cargo", "build", "--release", "--locked", "--message-format=json", *target], REPOSITORY).head
    built = [json.loads(line).get("executable") for line in messages.splitlines()]
    return Path([path for path in built if path][-1])


@dataclass
class Bench:
    binary: Path
    floor_binary: Path | None
    work: Path  # keeps the peers from run to run
    corpora: Path
    scratch: Path  # lasts for this run
    runs: int
    is_smoke: bool
    other_peers: dict[str, list[str]]
    other_projects: dict[str, Path]
    clones: dict[str, Path]  # of the repositories that the manifests pin, used in place of a download
    floors: dict[str, Floor] = field(default_factory=dict)
    latencies: dict[tuple[str, str], dict[str, float]] = field(default_factory=dict)

    @property
    def main(self) -> Project:
        """The project that most targets are stated for."""
        return projects.FLASK if self.is_smoke else projects.DJANGO

    @property
    def scaled(self) -> Project:
        return projects.scaled(self.main, ("rxjs",) if self.is_smoke else tuple(manifest("scale")))

    @property
    def quick_runs(self) -> int:
        return self.runs * QUICK_RUNS_FACTOR

    def median_ms(self, seconds_of_run: Callable[[int], float], runs: int | None = None) -> float:
        """Run 0 warms up, and is left out."""
        seconds = [seconds_of_run(number) for number in range((runs or self.quick_runs) + 1)]
        return statistics.median(seconds[1:]) * 1000

    def medians_in_turns(self, *steps: Callable[[], float]) -> list[float]:
        """A slow spell of the machine then falls on all. The first turn warms up, and is left out."""
        turns = [[step() for step in steps] for _ in range(self.quick_runs + 1)]
        return [statistics.median(figures) for figures in zip(*turns[1:], strict=True)]

    def runs_in_turns(self, *steps: Callable[[], Run]) -> list[Run]:
        """For each slow step, the run with the median time."""
        turns = [[step() for step in steps] for _ in range(self.runs)]
        return [sorted(runs)[self.runs // 2] for runs in zip(*turns, strict=True)]

    def precedent(self, project: Project, purpose: str = "precedent") -> tools.Precedent:
        return tools.Precedent(self.binary, self.checkout(project, purpose))

    def codegraph(self, project: Project) -> tools.CodeGraph:
        return tools.CodeGraph(tools.install_codegraph(self.work / "codegraph"), self.checkout(project, "codegraph"))

    def peers(self, project: Project) -> dict[str, tools.Peer]:
        """Every peer but CodeGraph."""
        buddhi = [str(tools.install_buddhi(self.work / "buddhi")), "generate", "."]
        commands = {"Buddhi": buddhi, **self.other_peers}
        return {name: tools.Peer(command, self.checkout(project, name)) for name, command in commands.items()}

    def floor(self, project: Project) -> Floor:
        if project.name not in self.floors:
            self.floor_binary = self.floor_binary or build("--example", "parse_floor")
            root = self.committed(project)
            paths = [path for path in git(root, "ls-files").splitlines() if not (root / path).is_symlink()]
            answer = measure([self.floor_binary], root, stdin="\n".join(paths)).head
            self.floors[project.name] = Floor(**json.loads(answer))
        return self.floors[project.name]

    def latency(self, project: Project, file: str = "") -> dict[str, float]:
        """The language server's waits in milliseconds, when typing in `file` or else in the subject's."""
        file = file or project.asked.file
        if (project.name, file) not in self.latencies:
            self.latencies[project.name, file] = self.editor_session(project, file)
        return self.latencies[project.name, file]

    def editor_session(self, project: Project, file: str, *options: str) -> dict[str, float]:
        """The figures of one run of editor_latency.py."""
        place = ["--project", str(self.checkout(project, "editor")), "--file", file]
        return dict(self.script("editor_latency.py", "--tool", self.binary, *place, *options))

    def script(self, name: str, *args: str | Path) -> Any:
        """The JSON of another script of the benchmark."""
        env = {"PRECEDENT_CACHE_DIR": str(self.scratch / "scripts.cache")}
        return json.loads(measure([sys.executable, BENCH / name, *args, "--json"], self.scratch, env).head)

    def checkout(self, project: Project, purpose: str) -> Path:
        root = self.scratch / f"{project.name}.{purpose}"
        if not root.exists():
            git(self.scratch, "clone", "-q", str(self.committed(project)), str(root))
        return root

    def history_clone(self, name: str) -> Path:
        """A repository with the commits that a manifest pins. Do not change it: it may be the user's."""
        if name in self.clones:
            return self.clones[name]
        clone = self.corpora / f"{name}.git"
        if not clone.exists():
            print(f"fetching {name}", file=sys.stderr)
            git(self.scratch, "clone", "-q", "--bare", f"https://github.com/{repositories()[name].github}", str(clone))
        return clone

    def history_checkout(self, name: str) -> Path:
        """A work tree of a repository, at its pinned revision."""
        root = self.scratch / f"{name}.history"
        if not root.exists():
            git(self.scratch, "clone", "-q", "--shared", "--no-checkout", str(self.history_clone(name)), str(root))
            git(root, "update-ref", "--no-deref", "HEAD", repositories()[name].revision)
            git(root, "read-tree", "HEAD")
            # A local clone may lack its largest blobs, and their absence is no uncommitted change.
            with suppress(subprocess.CalledProcessError):
                git(root, "checkout-index", "--all", "--index")
            git(root, "update-index", "--skip-worktree", "--", *git(root, "ls-files", "--deleted").splitlines())
            # A checkout that failed in part leaves no times in the index, and git would hash every file.
            git(root, "update-index", "-q", "--refresh")
        return root

    def committed(self, project: Project) -> Path:
        root = self.scratch / project.name
        if root.exists():
            return root
        for name in project.corpora:
            copy = root if len(project.corpora) == 1 else root / name
            shutil.copytree(self.corpus(name), copy, symlinks=True, ignore=LEFT_OUT)
        git(root, "init", "-q")
        git(root, "add", "-A")
        if project.notes:
            write_notes(root, project.notes, project.asked.symbol)
            git(root, "add", "-A")
        git(root, "commit", "-qm", f"Import {project.name}")
        return root

    def corpus(self, name: str) -> Path:
        if name == projects.EXAMPLE.name:
            return REPOSITORY / "examples" / name
        if name in self.other_projects:
            return self.other_projects[name]
        if name in repositories():
            return self.history_checkout(name)
        if not (self.corpora / name).exists():
            print(f"fetching {name}", file=sys.stderr)
            self.corpora.mkdir(parents=True, exist_ok=True)
            try:
                install(self.catalogue[name], self.corpora)
            except FetchError as error:
                raise Failure(f"{name}: {error}") from None
        return self.corpora / name

    @cached_property
    def catalogue(self) -> dict[str, Corpus]:
        return manifest("dev") | manifest("speed") | manifest("large") | manifest("scale") | manifest("drift")
