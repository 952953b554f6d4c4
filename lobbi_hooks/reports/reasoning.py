"""How one finding was reached: its thoughts, the hypothesis, and the checks that were made."""

from collections.abc import Iterator

from lobbi_hooks.core.finding import Evidence, Finding, Thought
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.wording import listing
from lobbi_hooks.reports.annotating import cure, under_test
from lobbi_hooks.reports.plain import inert
from lobbi_hooks.survey.standards.links import named_criteria, narrowed


def render(report: Report, finding: Finding) -> str:
    blocks = [[f"# {finding.rule} at {finding.location} ({finding.id})"]]
    for number, thought in enumerate(_thoughts(finding), 1):
        revision = f" (revises Thought {thought.revises})" if thought.revises else ""
        blocks += [[f"## Thought {number}{revision}"], *_told(report, thought.place)]
    blocks += [["## Hypothesis"], *([line] for line in _hypothesis(report, finding))]
    if criteria := named_criteria(narrowed(report.rules[finding.rule], finding)):
        blocks.append([f"Standards: {'; '.join(criteria)}."])
    blocks += [["## Verification trace"], [f"- {check}" for check in _checks(report, finding)]]
    return "\n\n".join("\n".join(map(inert, block)) for block in blocks) + "\n"


def _thoughts(finding: Finding) -> tuple[Thought, ...]:
    """The rule's own; else what it gave as evidence, and then the place of the finding."""
    if finding.reasoning and finding.reasoning.thoughts:
        return finding.reasoning.thoughts
    line = finding.line or 0
    own = Evidence(finding.path or finding.location, line, line, finding.message)
    return tuple(map(Thought, (*finding.evidence, own)))


def _told(report: Report, place: Evidence) -> Iterator[list[str]]:
    where = f"{place.path}:{place.line}" if place.line else place.path
    yield [f"{where}: {place.note.removesuffix('.')}."]
    lines = report.lines_of(place.path)
    if 0 < place.line <= len(lines) and (text := lines[place.line - 1].strip()):
        yield [f"    {place.line} | {text.expandtabs(4)}"]


def _hypothesis(report: Report, finding: Finding) -> Iterator[str]:
    yield finding.message
    rated = f"Severity {finding.severity}, impact {finding.impact}/10"
    bound = f"; the data is bounded by {finding.bound}" if finding.bound else ""
    yield f"{rated}, confidence {finding.confidence:.0%}{bound}."
    yield f"Cure: {cure(report, finding)}"


def _checks(report: Report, finding: Finding) -> Iterator[str]:
    rule = report.rules[finding.rule]
    yield from finding.reasoning.checks if finding.reasoning else ()
    yield f"The condition of {rule.id} holds: {rule.summary}"
    if rule.tally and finding.counted:
        total = sum(other.rule == rule.id and other.counted for other in report.findings)
        yield f"Counted {total:,} in the project, which is over the rule's limit."
    if finding.path:
        yield f"No `exclude` pattern covers {finding.path}, and no comment suppresses the finding."
    if report.compared_with:
        past = listing(report.compared_with)
        yield f"Compared with {past}: it is {'new' if finding.new else 'already there'}."
    yield under_test(finding) or "The code was read, not run."
