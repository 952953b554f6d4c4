"""Times Lobbi beside bandit, pytest and itself, and prints the ratios as a Markdown table.

    python tests/benchmarks/against_bandit.py CORPUS [--projects NAME ...] [--rows NAME ...]

CORPUS holds one folder for each project. They are copied first, and never changed.
To add a row, write a function like `cold_scan` and put it in `ROWS`. It needs Linux or macOS.
"""

import argparse
import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from lobbi_hooks.api import Options, scan_folder
from lobbi_pytest.plugin import PHASES

LOBBI = (sys.executable, "-m", "lobbi_hooks")
BANDIT = (sys.executable, "-m", "bandit", "--quiet", "--exit-zero")
GIT = ("git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")


@dataclass(frozen=True)
class Copy:
    """A project in a throwaway git repository, with a cache folder of its own."""

    root: Path
    cache: Path
    source: Path = Path()

    def run(self, *command: str, worst: int = 0, **variables: str) -> float:
        """The seconds that a command takes. One that fails would be quick, so it ends the run."""
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "PRE_COMMIT"))
        }
        inherited.pop("PYTHONDONTWRITEBYTECODE", None)  # or both tools would time the compiler
        env = inherited | variables | {"LOBBI_CACHE_DIR": str(self.cache)}
        start = time.perf_counter()
        done = subprocess.run(command, cwd=self.root, env=env, capture_output=True, text=True)
        if not 0 <= done.returncode <= worst:
            sys.exit(f"{' '.join(command)} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return time.perf_counter() - start


Round = Callable[[], tuple[float, float]]
"""Runs both sides once, and gives the seconds of each."""


def _cold(copy: Copy) -> float:
    shutil.rmtree(copy.cache, ignore_errors=True)
    return copy.run(*LOBBI, "report")


def cold_scan(copy: Copy) -> Round:
    return lambda: (_cold(copy), copy.run(*BANDIT, "-r", "."))


@dataclass(frozen=True)
class Edit:
    """An addition to a file. It goes above the first of its kind, so that the code below moves."""

    file: Callable[[Copy], Path]
    before: str
    added: str

    def stage(self, copy: Copy) -> Path:
        file = self.file(copy)
        text = file.read_text("utf-8")
        added = self.added.replace("NAME", f"new_{len(text)}")
        file.write_text(re.sub(rf"(?m)^(?={self.before})|\Z", added, text, count=1), "utf-8")
        copy.run(*GIT, "add", str(file))
        return file


def _commit(copy: Copy, edit: Edit, *sides: Callable[[Path], float]) -> tuple[float, ...]:
    file = edit.stage(copy)
    times = tuple(side(file) for side in sides)
    copy.run(*GIT, "commit", "--no-verify", "-m", "Edit")
    return times


def _hook(copy: Copy, *phase: str) -> float:
    """A refusal takes as long: a new field lacks its migration."""
    return copy.run(*LOBBI, "hook", *phase, worst=1, PRE_COMMIT="1", GIT_INDEX_FILE=".git/index")


@cache
def _files(pattern: str, holding: bytes, copy: Copy) -> list[Path]:
    """Smallest first, as they were at the start, with tests and migrations aside."""
    own = (
        file
        for file in sorted(copy.root.rglob(pattern))
        if not {"tests", "test", "migrations"} & set(file.relative_to(copy.root).parts)
    )
    return sorted((f for f in own if holding in f.read_bytes()), key=lambda f: f.stat().st_size)


_modules = partial(_files, "*.py", b"def ")


def _median_view(copy: Copy) -> Path:
    views = [file for file in _modules(copy) if "views" in file.as_posix()] or _modules(copy)
    return views[len(views) // 2]


def _median_file(pattern: str, holding: bytes, copy: Copy) -> Path:
    files = _files(pattern, holding, copy)
    return files[len(files) // 2]


FUNCTION = Edit(_median_view, "def |class |@", "def NAME(a):\n    return a.b()\n\n\n")
FIELD = Edit(
    partial(_median_file, "*.py", b"= models.CharField"),
    r"    \w+ = models\.",
    "    NAME = models.IntegerField(default=0)\n",
)
SCRIPT = Edit(
    partial(_median_file, "*.tsx", b"export "),
    "export |const |function ",
    "export function NAME(a) {\n  return a.b();\n}\n\n",
)
MESSAGE = Edit(partial(_median_file, "*.po", b"msgid"), "#: ", 'msgid "NAME"\nmsgstr ""\n\n')


def against_bandit(edit: Edit, copy: Copy) -> Round:
    copy.run(*LOBBI, "report")
    return lambda: _commit(copy, edit, lambda _: _hook(copy), lambda f: copy.run(*BANDIT, str(f)))


def any_file_commit(copy: Copy) -> Round:
    """Another module each round, drawn by size, as large files change most often."""
    modules, draws = _modules(copy), random.Random(0)
    sizes = [file.stat().st_size for file in modules]
    return against_bandit(replace(FUNCTION, file=lambda _: draws.choices(modules, sizes)[0]), copy)


def _in_turn(*sides: tuple[Copy, Edit]) -> Round:
    for copy, _ in sides:
        copy.run(*LOBBI, "report")
    return lambda: tuple(_commit(c, edit, lambda _, c=c: _hook(c))[0] for c, edit in sides)


def commit_in_ten(edit: Edit, copy: Copy) -> Round:
    file = edit.file(copy).relative_to(copy.root)
    in_first = replace(edit, file=lambda many: many.root / "copy0" / file)
    return _in_turn((_ten(copy), in_first), (copy, edit))


def against_oscar(edit: Edit, copy: Copy) -> Round:
    return _in_turn((copy, edit), (_oscar(copy), FUNCTION))


def six_hooks(copy: Copy) -> Round:
    apart = Copy(copy.root, copy.cache.with_name("apart"))

    def each(_: Path) -> float:
        return sum(_hook(apart, phase) for phase in PHASES)

    for phase in PHASES:
        apart.run(*LOBBI, "report", "--phase", phase)
    copy.run(*LOBBI, "report")
    return lambda: _commit(copy, FUNCTION, each, lambda _: _hook(copy))


def idle_pytest(copy: Copy) -> Round:
    """One trivial test, so that start-up is all there is. Each side sees no other plugin."""
    folder = copy.root.with_name("idle")
    folder.mkdir()
    (folder / "test_one.py").write_text("def test_one():\n    assert 1\n")

    def command(site: Path, *, with_lobbi: bool) -> tuple[str, ...]:
        site.mkdir()
        for entry in Path(sysconfig.get_path("purelib")).iterdir():
            if with_lobbi if "lobbi" in entry.name else entry.suffix != ".dist-info":
                (site / entry.name).symlink_to(entry)
        start = f"import site; site.addsitedir({str(site)!r}); import pytest; pytest.console_main()"
        return sys.executable, "-S", "-c", start, "-q", "--rootdir", str(folder), str(folder)

    sides = [command(copy.root.with_name(f"site-{one}"), with_lobbi=one) for one in (True, False)]

    def one_round() -> tuple[float, float]:
        ours, theirs = zip(*([copy.run(*side) for side in sides] for _ in range(9)), strict=True)
        return statistics.median(ours), statistics.median(theirs)

    return one_round


def _ten(copy: Copy) -> Copy:
    many = Copy(copy.root.with_name("ten"), copy.cache.with_name("ten-cache"))
    for number in range(10):
        shutil.copytree(copy.root, many.root / f"copy{number}", ignore=shutil.ignore_patterns(".*"))
    return _committed(many)


def _oscar(copy: Copy) -> Copy:
    return _copied(copy.source.with_name("oscar"), copy.root.with_name("python"))


def ten_copies(copy: Copy) -> Round:
    many = _ten(copy)
    return lambda: (_cold(many), _cold(copy))


def per_line(copy: Copy) -> Round:
    """Seconds for 100,000 lines of the project's own code and tests, beside those of oscar."""
    python = _oscar(copy)
    sizes = [
        scan_folder(one.root, Options(phases=("tests",), use_cache=False)).judgement.phases[0].lines
        for one in (copy, python)
    ]
    return lambda: (_cold(copy) * 100_000 / sizes[0], _cold(python) * 100_000 / sizes[1])


@dataclass(frozen=True)
class Row:
    title: str
    prepare: Callable[[Copy], Round]
    projects: tuple[str, ...] = ("oscar", "pretalx", "wagtail")


ROWS = {
    "cold": Row("Cold `lobbi report`, against `bandit -r`", cold_scan),
    "lines": Row("The same for 100,000 lines, against oscar", per_line, ("react-admin",)),
    "hook": Row(
        "Warm `lobbi hook` on one view module, against `bandit` on it",
        partial(against_bandit, FUNCTION),
    ),
    "field": Row("The same for a new model field", partial(against_bandit, FIELD)),
    "any": Row("The same on modules drawn by size", any_file_commit),
    "text": Row(
        "A commit to a translation, against one to a view of oscar", partial(against_oscar, MESSAGE)
    ),
    "script": Row(
        "A commit to a component, against the same",
        partial(against_oscar, SCRIPT),
        ("react-admin",),
    ),
    "ten-hook": Row(
        "A commit to a view in ten copies, against one",
        partial(commit_in_ten, FUNCTION),
        ("oscar",),
    ),
    "ten-field": Row("The same for a new model field", partial(commit_in_ten, FIELD), ("oscar",)),
    "six": Row("The six phase hooks, against the one", six_hooks, ("oscar",)),
    "pytest": Row("pytest without a flag, against pytest without Lobbi", idle_pytest, ("oscar",)),
    "ten": Row("Cold scan of ten copies, against one", ten_copies, ("oscar",)),
}


def _copied(project: Path, folder: Path) -> Copy:
    copy = Copy(folder / project.name, folder / "cache", project)
    shutil.copytree(project, copy.root, ignore=shutil.ignore_patterns(".git", ".lobbi_cache"))
    return _committed(copy)


def _committed(copy: Copy) -> Copy:
    for step in (("init",), ("add", "-A"), ("commit", "--no-verify", "-m", "Start")):
        copy.run(*GIT, *step)
    return copy


def measure(project: Path, row: Callable[[Copy], Round], rounds: int) -> list[tuple[float, float]]:
    """The seconds of each side in each round. They take turns, so that load falls on both alike."""
    with tempfile.TemporaryDirectory() as scratch:
        one_round = row(_copied(project, Path(scratch)))
        return [one_round() for _ in range(rounds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--projects", nargs="+", help="instead of each row's own")
    parser.add_argument("--rows", nargs="+", choices=list(ROWS), default=list(ROWS))
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    rows = (ROWS[name] for name in arguments.rows)
    work = [(row, name) for row in rows for name in arguments.projects or row.projects]
    if missing := [name for _, name in work if not (arguments.corpus / name).is_dir()]:
        parser.error(f"{arguments.corpus} has no folder {missing[0]}")
    if arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")

    print("| Measure | Project | Lobbi, s | Against, s | Ratio | Worst round |")
    print("|---|---|--:|--:|--:|--:|")
    for row, name in work:
        times = measure(arguments.corpus / name, row.prepare, arguments.rounds)
        ours, theirs = map(statistics.median, zip(*times, strict=True))
        figures = (ours, theirs, ours / theirs, max(one / other for one, other in times))
        print(f"| {row.title} | {name} | {' | '.join(f'{n:.2f}' for n in figures)} |", flush=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(f"\nThe largest process took {peak / (1e6 if sys.platform == 'darwin' else 1e3):.0f} MB.")


if __name__ == "__main__":
    main()
