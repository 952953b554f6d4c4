"""Times Lobbi beside bandit and prints the ratios as a Markdown table.

    python tests/benchmarks/against_bandit.py CORPUS [--projects NAME ...] [--rounds N]

CORPUS holds one folder for each project. They are copied first, and never changed.
To add a row, write a function like `cold_scan` and put it in `ROWS`.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

LOBBI = (sys.executable, "-m", "lobbi_hooks")
BANDIT = (sys.executable, "-m", "bandit", "--quiet", "--exit-zero")
GIT = ("git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")


@dataclass(frozen=True)
class Copy:
    """A project in a throwaway git repository, with a cache folder of its own."""

    root: Path
    cache: Path

    def run(self, *command: str, **variables: str) -> float:
        """The seconds that a command takes. One that fails would be quick, so it ends the run."""
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "PRE_COMMIT"))
        }
        inherited.pop("PYTHONDONTWRITEBYTECODE", None)  # or both tools would time the compiler
        env = inherited | variables | {"LOBBI_CACHE_DIR": str(self.cache)}
        start = time.perf_counter()
        done = subprocess.run(command, cwd=self.root, env=env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(command)} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return time.perf_counter() - start


Round = Callable[[], tuple[float, float]]
"""Runs both tools once, and gives Lobbi's seconds and bandit's."""


def cold_scan(copy: Copy) -> Round:
    def one_round() -> tuple[float, float]:
        shutil.rmtree(copy.cache, ignore_errors=True)
        return copy.run(*LOBBI, "report"), copy.run(*BANDIT, "-r", ".")

    return one_round


def one_file_commit(copy: Copy) -> Round:
    """Each round commits content that the cache has not seen, in a view module of median size."""
    files = sorted(copy.root.rglob("views.py")) or sorted(copy.root.rglob("*.py"))
    file = sorted(files, key=lambda one: one.stat().st_size)[len(files) // 2]
    path = str(file.relative_to(copy.root))
    copy.run(*LOBBI, "report")

    def one_round() -> tuple[float, float]:
        file.write_bytes(file.read_bytes() + b"\nEDITED = True\n")
        copy.run(*GIT, "add", path)
        times = copy.run(*LOBBI, "hook", PRE_COMMIT="1"), copy.run(*BANDIT, path)
        copy.run(*GIT, "commit", "--no-verify", "-m", "Edit")
        return times

    return one_round


ROWS: dict[str, Callable[[Copy], Round]] = {
    "Cold `lobbi report`, against `bandit -r`": cold_scan,
    "Warm `lobbi hook` on one staged file, against `bandit` on it": one_file_commit,
}


def measure(project: Path, row: Callable[[Copy], Round], rounds: int) -> tuple[float, float]:
    """The median seconds of each tool. They take turns, so that load falls on both alike."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Copy(Path(scratch, project.name), Path(scratch, "cache"))
        shutil.copytree(project, copy.root, ignore=shutil.ignore_patterns(".git", ".lobbi_cache"))
        for step in (("init",), ("add", "-A"), ("commit", "--no-verify", "-m", "Start")):
            copy.run(*GIT, *step)
        one_round = row(copy)
        ours, theirs = zip(*(one_round() for _ in range(rounds)), strict=True)
    return statistics.median(ours), statistics.median(theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--projects", nargs="+", default=["oscar", "pretalx", "wagtail"])
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if missing := [name for name in arguments.projects if not (arguments.corpus / name).is_dir()]:
        parser.error(f"{arguments.corpus} has no folder {missing[0]}")
    if arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")

    print("| Measure | Project | Lobbi, s | bandit, s | Ratio |\n|---|---|--:|--:|--:|")
    for title, row in ROWS.items():
        for name in arguments.projects:
            ours, theirs = measure(arguments.corpus / name, row, arguments.rounds)
            print(
                f"| {title} | {name} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
