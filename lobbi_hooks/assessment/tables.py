"""The findings of an assessment, by category and by layer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lobbi_hooks.assessment.ratings import (
    CONCERNS,
    LAYERS,
    band_of,
    concern_of,
    effort_of,
    layer_of,
)
from lobbi_hooks.assessment.subject import Assessment
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.rule import Rule
from lobbi_hooks.core.wording import listing
from lobbi_hooks.reports.markdown_text import bullets, code, prose, table

COLUMNS = ("#", "Impact", "Pattern", "Location", "Optimization", "Effort", "Confidence")


def by_category(subject: Assessment) -> Iterator[str]:
    for concern, title in CONCERNS.items():
        yield f"### {title}"
        findings = [finding for finding in subject.findings if subject.concern(finding) == concern]
        rules = [rule for rule in subject.report.rules.values() if concern_of(rule) == concern]
        fired = {finding.rule for finding in findings}
        if findings:
            yield table(COLUMNS, [_row(subject, finding) for finding in findings])
            yield "Why these hurt:"
            yield bullets(f"{code(r.id)}: {prose(harm_of(r))}" for r in rules if r.id in fired)
        yield from _coverage(subject, [rule for rule in rules if rule.id not in fired])


def _row(subject: Assessment, finding: Finding) -> list[str]:
    cure = finding.remedy.action if finding.remedy else subject.report.rules[finding.rule].cure
    bound = f" Known bound: {prose(finding.bound)}." if finding.bound else ""
    return [
        str(subject.number(finding)),
        f"{band_of(finding).title()} ({finding.impact}/10)",
        f"{code(finding.rule)}: {prose(finding.message)}{bound}",
        code(finding.location),
        prose(cure),
        effort_of(finding),
        f"{finding.confidence:.0%}",
    ]


def harm_of(rule: Rule) -> str:
    """The first sentence of the rule's explanation, which names the harm."""
    first, stop, _ = " ".join((rule.explanation or rule.summary).split()).partition(". ")
    return first + stop.strip()


def _coverage(subject: Assessment, silent: Sequence[Rule]) -> Iterator[str]:
    by_status = defaultdict(list)
    for rule in silent:
        by_status[_status(subject, rule)].append(code(rule.id))
    yield from (f"{status}: {listing(ids, len(ids))}." for status, ids in sorted(by_status.items()))


def _status(subject: Assessment, rule: Rule) -> str:
    if subject.was_checked(rule.id):
        return subject.report.unchecked.get(rule.id, "Checked, none found")
    if rule.level > subject.depth.level:
        return "Not checked at this level"
    if rule.id in subject.report.judgement.rules:
        return "Not checked in full, because of a crash"
    return "Turned off in the configuration"


def by_layer(subject: Assessment) -> Iterator[str]:
    for layer in LAYERS:
        yield f"### {layer.title()}"
        rows = [
            (
                str(subject.number(finding)),
                band_of(finding).title(),
                code(finding.rule),
                code(finding.location),
            )
            for finding in subject.findings
            if layer_of(finding) == layer
        ]
        yield table(COLUMNS[:4], rows, empty=f"No finding at level {subject.depth.level}.")
