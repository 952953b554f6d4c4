"""Plain text that the terminal reports and pytest share."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.judgement import Skipped
from lobbi_hooks.core.packages import package_scores
from lobbi_hooks.core.report import Loosening, Report
from lobbi_hooks.core.score import Score, Scores
from lobbi_hooks.core.wording import count, listing

LOOSENS = "loosens the gate"
_MOST_HIDDEN = 5


def printable(text: str) -> str:
    """With control characters spelled out as Python would."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def inert(text: str) -> str:
    """Escape a user's text, so that it cannot start a line, move the cursor or command CI."""
    defused = printable(text).replace("##[", "#\\#[").replace("##vso[", "#\\#vso[")
    return f"./{defused}" if defused.lstrip().startswith("::") else defused


def inert_json(document: str) -> str:
    """The same JSON, without the `##[` that a CI log would take for a command."""
    return document.replace("##", "#\\u0023")


def score_rows(report: Report) -> list[tuple[str, Score | None]]:
    """The phases, and the overall score if it is of more than one and not withheld."""
    rows = list(report.scores.phases.items())
    is_quick = report.advice and report.advice.mode == "quick" and not report.scores.overall
    return rows if len(rows) == 1 or is_quick else [*rows, ("overall", report.scores.overall)]


def package_rows(report: Report, *, empty: bool = False) -> dict[str, Scores]:
    """A workspace's members, the worst first. Only with `empty`, those with nothing to score."""
    rows = [
        (path, scores if report.scores.overall else replace(scores, overall=None))
        for path, scores in package_scores(report.judgement).items()
        if empty or any(scores.phases.values())
    ]
    return dict(
        rows
        if empty
        else sorted(rows, key=lambda row: row[1].overall.value if row[1].overall else 0)
    )


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(
        findings,
        key=lambda finding: (-finding.severity.weight, -finding.confidence, -finding.points),
    )


def by_rule(findings: Iterable[Finding]) -> list[tuple[str, list[Finding], float]]:
    """Each rule with its findings and the points that they cost, the costliest first."""
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.rule, []).append(finding)
    rows = (
        (rule, found, sum(finding.points for finding in found)) for rule, found in groups.items()
    )
    return sorted(rows, key=lambda row: -row[2])


def one_line(finding: Finding) -> str:
    return inert(f"{finding.location}: {finding.rule} ({finding.severity}) {finding.message}")


def hidden_by(loosening: Loosening) -> list[Finding]:
    """The findings that a loosening hides, the new ones first."""
    return sorted(worst_first(loosening.hides), key=lambda finding: not finding.new)


def loosening_text(loosening: Loosening) -> str:
    hides, new = loosening.hides, sum(finding.new for finding in loosening.hides)
    effect = f"; it hides {count(len(hides), 'finding')}, {new:,} new" if hides else ""
    return loosening.message + effect


def hidden_lines(loosening: Loosening, most: int | None = _MOST_HIDDEN) -> Iterator[str]:
    found = hidden_by(loosening)
    yield from map(one_line, found[:most])
    if most is not None and len(found) > most:
        yield f"... and {len(found) - most:,} more"


def loosened_lines(report: Report, *, everything: bool = False) -> Iterator[str]:
    for loosening in report.loosened:
        yield f"{LOOSENS}: {inert(loosening_text(loosening))}"
        yield from (
            f"    {line}" for line in hidden_lines(loosening, None if everything else _MOST_HIDDEN)
        )


def skipped_line(file: Skipped) -> str:
    return inert(f"skipped: {file.path}: {file.reason}")


def set_aside_lines(report: Report) -> Iterator[str]:
    """One line for each reason for which files are not taken for source."""
    groups: dict[tuple[str, str], list[str]] = {}
    for aside in report.judgement.set_aside:
        groups.setdefault((aside.role, aside.why), []).append(aside.path)
    for (role, why), paths in groups.items():
        yield inert(f"set aside as {role} code, since {why}: {listing(paths)}")


def unread_in(report: Report, phase: str | None) -> str:
    """What a phase did not analyse, by name."""
    return listing([gap.what for gap in report.not_analysed if gap.phase == phase])


def not_analysed_lines(report: Report) -> Iterator[str]:
    phases: dict[tuple[str, str], list[str]] = {}
    for gap in report.not_analysed:
        phases.setdefault((gap.what, gap.why), []).append(gap.phase)
    for (what, why), names in phases.items():
        yield f"{what} is not analysed for {listing(names)}: {why}"
    if libraries := {gap.what: None for gap in report.not_analysed if gap.is_library}:
        yield f"to describe {listing(list(libraries))}, write a model: see Lobbi's docs/models.md"


def caveats(report: Report) -> Iterator[str]:
    """What the score leaves out, and what else the reader should know."""
    judgement = report.judgement
    if left_out := sum(file.scored for file in judgement.skipped):
        yield f"the score leaves out {count(left_out, 'skipped source file')}"
    yield from map(inert, report.notes)


def tally(report: Report) -> str:
    parts = [count(len(report.findings), "finding")]
    if report.compared_with:
        parts.append(f"{sum(finding.new for finding in report.findings):,} new")
    if report.judgement.suppressed:
        parts.append(f"{report.judgement.suppressed:,} suppressed")
    if report.judgement.skipped:
        parts.append(f"{count(len(report.judgement.skipped), 'file')} skipped")
    covered = (
        f"; {report.diff_coverage}" if report.diff_coverage and report.diff_coverage.lines else ""
    )
    return ", ".join(parts) + covered
