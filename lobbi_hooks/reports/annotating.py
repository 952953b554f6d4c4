"""A finding's text and place, as the formats for code review share them."""

import posixpath
from collections.abc import Iterator

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.reports.plain import caveats, inert, not_analysed_lines, worst_first

_FRONT_FILES = ("pyproject.toml", "package.json", "setup.py", "requirements.txt", "README.md")


def by_urgency(report: Report) -> list[Finding]:
    """What fails the gate, then what is new, then the rest; the worst first within each."""
    failing = report.verdict.failing
    return sorted(
        worst_first(report.findings),
        key=lambda finding: (finding.id not in failing, not finding.new),
    )


def from_top(report: Report, path: str) -> str:
    """A path as the hosting service knows it: from the top of the repository."""
    return posixpath.normpath(report.prefix + path)


def pin(report: Report, finding: Finding) -> tuple[str, int, int]:
    """Path, line and last line, for services that refuse a finding without a place.

    A finding on the project as a whole goes on its manifest, or else on its folder.
    """
    path = finding.path or next(filter(report.lines_of, _FRONT_FILES), ".")
    line = finding.line or 1
    return from_top(report, path), line, max(line, finding.end_line or line)


def under_test(finding: Finding) -> str:
    """What a test run showed of the finding, if anything."""
    if seen := finding.confirmed:
        return f"Seen {count(seen.count, 'time')} in the test {seen.test}."
    return "Not reproduced under test." if finding.not_reproduced else ""


def cure(report: Report, finding: Finding) -> str:
    """In the project's own names, where the rule gave them."""
    if finding.remedy:
        return f"{finding.remedy.action}."
    rule = report.rules.get(finding.rule)
    return rule.cure if rule else ""


def told(report: Report, finding: Finding, *, evidence: bool = True) -> list[str]:
    """The finding's message, evidence and cure, as escaped lines."""

    def lines() -> Iterator[str]:
        yield finding.message
        for place in finding.evidence if evidence else ():
            yield f"{from_top(report, place.path)}:{place.line}: {place.note}"
        yield under_test(finding)
        if remedy := cure(report, finding):
            yield f"Cure: {remedy}"

    return [inert(line) for line in lines() if line]


def other_reasons(report: Report) -> tuple[str, ...]:
    """Why the gate failed, besides its failing findings, which the first reason counts."""
    return report.verdict.reasons[bool(report.verdict.failing) :]


def notes(report: Report, *, gate: bool) -> Iterator[str]:
    """What the run left out, and what else the reader should know."""
    if report.advice and report.advice.left_out:
        yield f"quick mode left out {listing(report.advice.left_out, most=10)}"
    if gate:
        yield from report.verdict.warnings
    else:
        yield from {crash.rule: str(crash) for crash in report.judgement.crashes}.values()
    yield from caveats(report)
    yield from not_analysed_lines(report)
