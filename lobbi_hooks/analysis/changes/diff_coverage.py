"""The share of a change's lines that tests ran."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import PurePosixPath

from msgspec.structs import replace

from lobbi_hooks.core.report import DiffCoverage, Report
from lobbi_hooks.core.wording import listing
from lobbi_hooks.languages.source import Role
from lobbi_hooks.project.changed_lines import changed_lines, edited_after
from lobbi_hooks.project.coverage import Lines, Measured, load_coverage, report_name
from lobbi_hooks.project.git import Repository
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.snapshot import Snapshot


class _UnmeasuredError(Exception):
    """There is no figure to give. Its text says why."""


def gated_on_coverage(
    report: Report, project: Project, bases: Sequence[Snapshot], rule: str, run: Measured | None
) -> Report:
    """With the figure, or with why there is none."""
    verdict, least = report.verdict, project.config.diff_coverage
    try:
        found, unnamed = _diff_coverage(project, bases, rule, run)
    except _UnmeasuredError as why:
        note = f"changed lines were not checked: {why}"
        return replace(report, notes=(*report.notes, note))
    if least is not None and 100 * found.covered < least * found.lines:
        reason = f"{found}, under diff_coverage {least:g}"
        verdict = replace(verdict, reasons=(*verdict.reasons, reason))
    notes = [f"coverage does not name {listing(unnamed)}, whose changed lines were not checked"]
    notes = [*report.notes, *(notes if unnamed else ())]
    return replace(report, diff_coverage=found, verdict=verdict, notes=tuple(notes))


def _diff_coverage(
    project: Project, bases: Sequence[Snapshot], rule: str, run: Measured | None
) -> tuple[DiffCoverage, list[str]]:
    """With the changed source files that coverage does not name, which are outside the figure."""
    head, repository = project.snapshot, Repository.around(project.snapshot.root)
    if repository is None or not bases:
        raise _UnmeasuredError("`diff_coverage` needs a base: give --base, or pytest --lobbi-base")
    report = {} if run else load_coverage(project)
    if not (run or report):
        raise _UnmeasuredError(
            "there is no coverage; name a report in `coverage`, or run pytest --cov"
        )
    endings = [".py"] if run else sorted({PurePosixPath(path).suffix for path in report})
    touched = changed_lines(repository, head, bases, endings)
    changed = {path: lines for path, lines in touched.items() if project.applies(rule, path)}
    if not run and (newer := _newer_than(report, project, bases, repository, list(changed))):
        raise _UnmeasuredError(
            f"{report_name(project)} is older than the change to {listing(newer)}; "
            "run the tests and write it again"
        )
    measured = {path: (run or report.get)(path) for path in changed if changed[path]}
    known = {path: lines for path, lines in measured.items() if lines is not None}
    ran = [lines[n] for path, lines in known.items() for n in changed[path] if n in lines]
    missed = {path: tuple(_stretches(lines, changed[path])) for path, lines in known.items()}
    unnamed = [path for path in measured if path not in known and project.role(path) is Role.SOURCE]
    return DiffCoverage(
        sum(ran), len(ran), {p: value for p, value in missed.items() if value}
    ), unnamed


def _newer_than(
    report: Mapping[str, Lines],
    project: Project,
    bases: Sequence[Snapshot],
    repository: Repository,
    paths: list[str],
) -> list[str]:
    head, name = project.snapshot, report_name(project)
    if name in head and not head.differs(name, bases):
        return paths
    # A report that was copied has a new time, but may measure lines that are there no more.
    shorter = [
        path
        for path in paths
        if max(report.get(path, ()), default=0) > len(head.read_any_size(path).splitlines()) + 1
    ]
    file = head.root / name
    edited = edited_after(repository, head, paths, file.stat().st_mtime) if file.exists() else ()
    return sorted({*shorter, *edited})


def _stretches(lines: Lines, changed: set[int]) -> Iterator[tuple[int, int]]:
    """Comments and other lines that are not measured do not end a stretch."""
    for is_missed, stretch in groupby(sorted(lines), lambda n: n in changed and not lines[n]):
        if is_missed:
            numbers = list(stretch)
            yield numbers[0], numbers[-1]
