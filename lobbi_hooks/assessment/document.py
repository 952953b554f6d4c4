"""The assessment as Markdown."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from lobbi_hooks.assessment import costs, measuring, roadmap, tables
from lobbi_hooks.assessment.decisions import Decision
from lobbi_hooks.assessment.ratings import CONCERNS, band_of
from lobbi_hooks.assessment.subject import Assessment
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.wording import count
from lobbi_hooks.reports.markdown_text import code, document, prose
from lobbi_hooks.reports.plain import not_analysed_lines

TITLE = "# Performance Assessment"
_MOST_AREAS = 3


class Proposed(Struct, frozen=True):
    decision: Decision
    grounds: Sequence[Finding]
    link: str


def render(subject: Assessment, proposed: Sequence[Proposed]) -> str:
    sections = {
        costs.TITLE: costs.costliest(subject),
        "Summary": _summary(subject),
        "Findings by Category": tables.by_category(subject),
        "Findings by Layer": tables.by_layer(subject),
        "Optimization Roadmap": roadmap.roadmap(subject),
        "Measurement Recommendations": measuring.recommendations(subject),
        "Decision Points": _decisions(subject, proposed),
    }
    parts = [part for title, body in sections.items() for part in (f"## {title}", *body)]
    return document([TITLE, *parts])


def _summary(subject: Assessment) -> Iterator[str]:
    depth, judgement = subject.depth, subject.report.judgement
    lines = {
        "Depth": f"Level {depth.level}",
        "Total findings": str(len(subject.findings)),
        **{f"{band.title()} impact": str(number) for band, number in subject.counts.items()},
        "Main areas of concern": "; ".join(_areas(subject)) or "none",
        "Escalated": f"{'Yes' if depth.escalated else 'No'}. {prose(' '.join(depth.reasons))}",
    }
    if judgement.suppressed:
        lines["Suppressed, and not listed"] = str(judgement.suppressed)
    unread = [f"{code(skipped.path)} ({prose(skipped.reason)})" for skipped in judgement.skipped]
    if unread := [*map(prose, not_analysed_lines(subject.report)), *unread]:
        lines["Not analysed"] = "; ".join(unread)
    if subject.report.notes:
        lines["Notes"] = prose("; ".join(subject.report.notes))
    yield "\n".join(f"- **{name}:** {text}" for name, text in lines.items())
    yield (
        "These are patterns to profile, not measurements: the code was read, and not run. "
        "Impact is a rating of each pattern, and confidence is how sure the analysis is of it."
    )


def _areas(subject: Assessment) -> Iterator[str]:
    weights: Counter[str] = Counter()
    for finding in subject.findings:
        weights[subject.concern(finding)] += finding.impact
    for concern in sorted(CONCERNS, key=weights.__getitem__, reverse=True)[:_MOST_AREAS]:
        found = [finding for finding in subject.findings if subject.concern(finding) == concern]
        if found:
            high = sum(band_of(finding) == "high" for finding in found)
            yield f"{CONCERNS[concern]} ({count(len(found), 'finding')}, {high} of high impact)"


def _decisions(subject: Assessment, proposed: Sequence[Proposed]) -> Iterator[str]:
    points = (
        f"- [{record.decision.title}]({record.link}): {record.decision.question} "
        f"It rests on {subject.numbers(record.grounds)}."
        for record in proposed
    )
    yield "\n".join(points) or "None: each finding can be cured where it stands."
