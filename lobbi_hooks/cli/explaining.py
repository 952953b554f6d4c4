"""`lobbi explain`: a rule, or the findings with an id or at a line."""

import argparse
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from lobbi_hooks.cli.output import emit
from lobbi_hooks.cli.scanning import run_scan
from lobbi_hooks.core.errors import LobbiError, nearest
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.rule import Rule
from lobbi_hooks.core.wording import listing
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project.revisions import for_check
from lobbi_hooks.project.settings import project_holding, project_root
from lobbi_hooks.reports import reasoning, reference

_ID = re.compile(r"[0-9a-f]{4,12}(-\d+)?")
_PLACE = re.compile(r"(?P<path>.+?):(?P<line>\d+)(:\d+)?:?")


def explain(options: argparse.Namespace) -> int:
    subject, registry = options.subject, Registry(options.phase)
    if rule := {name.lower(): rule for name, rule in registry.rules.items()}.get(subject.lower()):
        emit(reference.as_page(rule))
        return 0
    place = _PLACE.fullmatch(subject)
    if not place and not _ID.fullmatch(subject):
        hint = _hint(subject.lower(), registry.rules)
        raise LobbiError(f"'{subject}' is no rule, finding's id or path:line; {hint}")
    root = project_root(options.path)
    if place:
        root, path = _located(place["path"], root, is_given=options.path is not None)
    report = run_scan(for_check(root), options, registry)
    found = _at(report, path, int(place["line"])) if place else _with_id(report.findings, subject)
    emit("\n".join(reasoning.render(report, finding) for finding in found))
    return 0


def _hint(word: str, rules: Mapping[str, Rule]) -> str:
    """Suggest rules by tag or by a part of the id, as for `n+1` and `xss`, or else by spelling."""
    meant = [name for name, rule in rules.items() if word in (*rule.tags, *name.split("-"))]
    return f"see {listing(meant)}" if meant[1:] else nearest(word, meant or rules)


def _located(path: str, root: Path, *, is_given: bool) -> tuple[Path, str]:
    """The project, and the file in it. A path may start at the project or at this folder."""
    file = next((file.resolve() for file in (root / path, Path(path)) if file.is_file()), None)
    if file is None:
        raise LobbiError(f"{path} is no file; give the place as a report prints it")
    if not is_given and Path(path).exists():
        root = project_holding(path)
    if not file.is_relative_to(root):
        raise LobbiError(f"{path} is not in {root}; give the project that holds it")
    return root, file.relative_to(root).as_posix()


def _with_id(findings: Sequence[Finding], start: str) -> list[Finding]:
    found = [finding for finding in findings if finding.id == start]
    found = found or [finding for finding in findings if finding.id.startswith(start)]
    if not found:
        raise LobbiError(f"no finding has the id {start}; `lobbi --format json` lists today's")
    if len(found) > 1:
        raise LobbiError(
            f"{start} starts {listing([finding.id for finding in found])}; give one in full"
        )
    return found


def _at(report: Report, path: str, line: int) -> list[Finding]:
    """The findings that start on the line; else those that span it; else those that cite it."""
    in_file = [finding for finding in report.findings if finding.path == path]
    found = (
        [finding for finding in in_file if (finding.line or 1) == line]
        or [
            finding for finding in in_file if (finding.line or 1) <= line <= (finding.end_line or 1)
        ]
        or [finding for finding in report.findings if _cites(finding, path, line)]
    )
    if not found:
        raise LobbiError(_nothing_at(report, path, line))
    return found


def _cites(finding: Finding, path: str, line: int) -> bool:
    return any((evidence.path, evidence.line) == (path, line) for evidence in finding.evidence)


def _nothing_at(report: Report, path: str, line: int) -> str:
    if skipped := next((skip for skip in report.judgement.skipped if skip.path == path), None):
        return f"{path} was skipped: {skipped.reason}"
    lines = list(
        dict.fromkeys(str(finding.line or 1) for finding in report.findings if finding.path == path)
    )
    hint = f"try line {listing(lines, most=8)}" if lines else "the file has none"
    if aside := next((file for file in report.judgement.set_aside if file.path == path), None):
        hint += f", and is set aside as {aside.role} code, since {aside.why}"
    return f"no finding at {path}:{line}; {hint}"
