"""A pull-request comment or a job summary."""

from collections.abc import Iterator, Sequence

from lobbi_hooks.core.advice import Advice, Suggestion
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.report import Display, Loosening, Report
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.reports.annotating import by_urgency, cure, notes, under_test
from lobbi_hooks.reports.differences import change, diff
from lobbi_hooks.reports.gauges import bar, effect, effort, gain
from lobbi_hooks.reports.heatmap import heatmap
from lobbi_hooks.reports.markdown_text import bullets, code, document, fenced, prose, table
from lobbi_hooks.reports.plain import (
    LOOSENS,
    by_rule,
    hidden_by,
    loosening_text,
    package_rows,
    score_rows,
    tally,
    unread_in,
)

MARKER = "<!-- lobbi -->"
"""The first line, by which a workflow finds the comment to update."""
LARGEST_COMMENT = 65_000
LARGEST_SUMMARY = 1_000_000
"""In bytes, a little under GitHub's limits."""
_MOST_LISTED = 20


def render(report: Report, display: Display) -> str:
    """Lists are cut until it fits a comment or, with `--all`, a job summary."""
    room = LARGEST_SUMMARY if display.everything else LARGEST_COMMENT
    everything = len(report.findings) + len(report.judgement.skipped) + len(report.observed)
    everything += sum(len(loosening.hides) + 1 for loosening in report.loosened)
    most = _MOST_LISTED + (everything if display.everything else 0)
    while True:
        text = document(_blocks(report, display, most))
        if len(text.encode()) <= room or not most:
            return text
        most = most * 2 // 3


def _blocks(report: Report, display: Display, most: int) -> Iterator[str]:
    yield from _heading(report, display, most)
    yield _scores(report, display)
    if report.loosened:
        yield f"### This change {LOOSENS}"
        yield _list([_loosening(loosening, most) for loosening in report.loosened], most)

    ordered = by_urgency(report)
    failing = report.verdict.failing if display.gate else frozenset()
    is_compared = bool(report.compared_with)
    new = {finding.id for finding in ordered if finding.new and is_compared} - failing
    for title, findings in (
        ("What fails the gate", [finding for finding in ordered if finding.id in failing]),
        ("New findings", [finding for finding in ordered if finding.id in new]),
        ("Seen only under test", report.observed),
    ):
        if findings:
            yield f"### {title}"
            yield _list([_in_full(report, finding) for finding in findings], most)
    if report.advice:
        yield from _advice(report, report.advice, most)
    yield from _folded("Scores by package", _by_package(report, most))
    yield from _folded("Findings by folder", _by_folder(report))
    yield from _folded("Findings by rule", _by_rule(report))
    rest = [
        _in_brief(finding)
        for finding in ordered
        if finding.id not in failing and finding.id not in new
    ]
    yield from _folded("Other findings" if failing or new else "Findings", _list(rest, most))
    yield from _closing(report, display, most)


def _closing(report: Report, display: Display, most: int) -> Iterator[str]:
    yield _list([f"**Note:** {prose(note)}" for note in notes(report, gate=display.gate)], most)
    skipped = [f"{code(skip.path)}: {prose(skip.reason)}" for skip in report.judgement.skipped]
    yield from _folded("Skipped files", _list(skipped, most))


def _heading(report: Report, display: Display, most: int) -> Iterator[str]:
    verdict = report.verdict
    yield MARKER
    yield f"## Lobbi{(' passed' if verdict.passed else ' failed') if display.gate else ''}"
    against = listing([code(name) for name in report.compared_with])
    yield f"{tally(report)}{f', compared with {against}' if against else ''}."
    if display.gate:
        yield _list([f"**Failed:** {prose(reason)}" for reason in verdict.reasons], most)


def _scores(report: Report, display: Display) -> str:
    rows = []
    for name, score in score_rows(report):
        is_overall = name not in report.scores.phases
        row = [
            f"**{name}**" if is_overall else prose(name),
            code(bar(score, unicode=display.unicode))
            + (f" {prose(unread)} not analysed" if (unread := unread_in(report, name)) else ""),
        ]
        if report.base_scores:
            row.append(change(report, None if is_overall else name))
        rows.append(row)
    return table(["Phase", "Score", *(["Change"] if report.base_scores else [])], rows, empty="")


def _in_brief(finding: Finding) -> str:
    head = f"{code(finding.location)} **{prose(finding.rule)}** ({finding.severity})"
    return f"{head}: {prose(f'{finding.message} {under_test(finding)}'.strip())}"


def _in_full(report: Report, finding: Finding) -> str:
    details = [
        f"{code(f'{evidence.path}:{evidence.line}')}: {prose(evidence.note)}"
        for evidence in finding.evidence
    ]
    if remedy := cure(report, finding):
        details.append(f"Cure: {prose(remedy)}")
    return "\n  - ".join([_in_brief(finding), *details])


def _loosening(loosening: Loosening, most: int) -> str:
    hidden = _list([_in_brief(finding) for finding in hidden_by(loosening)], most)
    return "\n  ".join([prose(loosening_text(loosening)), *hidden.splitlines()])


def _advice(report: Report, advice: Advice, most: int) -> Iterator[str]:
    if advice.suggestions:
        yield "### What to do next"
    for number, suggestion in enumerate(advice.suggestions[:most], 1):
        yield from _suggestion(report, number, suggestion)
    bundles = [
        f"**Together:** {prose(bundle.reason)}"
        + "".join(f"\n  - {prose(part.title)}" for part in bundle.parts)
        for bundle in advice.bundles
    ]
    yield _list(bundles, most)


def _suggestion(report: Report, number: int, suggestion: Suggestion) -> Iterator[str]:
    yield f"#### {number}. {prose(suggestion.title)}"
    if suggestion.effect:
        yield f"**{prose(effect(suggestion))}**"
    yield (
        f"{prose(suggestion.counted.rstrip('.'))}. Impact {suggestion.impact}/10; "
        f"effort {effort(suggestion)}; confidence {suggestion.confidence:.0%}; "
        f"{suggestion.category}; **{gain(suggestion, report)}**."
    )
    if len(suggestion.places) > 1 or not suggestion.change.after:
        yield f"In {listing([code(place) for place in suggestion.places])}."
    edit = suggestion.change
    place = code(f"{edit.path}:{edit.line}" if edit.line else edit.path)
    if edit.after:
        yield f"{'The change to make' if edit.is_sketch else 'The fix'} in {place}:"
        yield fenced([sign + line for sign, line in diff(edit)], "diff")
    yield f"**First step:** {prose(suggestion.first_step)}"
    yield "\n".join(f"1. {prose(step)}" for step in suggestion.steps)


def _by_package(report: Report, most: int) -> str:
    names = [name for name, _ in score_rows(report)]
    rows = [
        [
            code(path),
            *(f"{s.value:g}" if (s := scores.phases.get(n, scores.overall)) else "" for n in names),
        ]
        for path, scores in package_rows(report).items()
    ]
    return table(["Package", *map(prose, names)], rows[: most * 5], empty="")


def _by_folder(report: Report) -> str:
    found = heatmap(report)
    rows = [
        [code(row.folder), *(str(cell.findings or "") for cell in row.cells)] for row in found.rows
    ]
    return table(["Folder", *map(prose, found.phases)], rows, empty="")


def _by_rule(report: Report) -> str:
    rows = [
        [code(rule), f"{len(found):,}", f"{points:.1f}"]
        for rule, found, points in by_rule(report.findings)
    ]
    return table(["Rule", "Findings", "Points lost"], rows, empty="")


def _list(items: Sequence[str], most: int) -> str:
    rest = [f"and {count(len(items) - most, 'other')}"] if len(items) > most else []
    return bullets((*items[:most], *rest))


def _folded(title: str, body: str) -> list[str]:
    return [f"<details><summary>{title}</summary>", body, "</details>"] if body else []
