"""What the hook and `lobbi check` print: a line for a pass; place, why and cure for a failure.

It runs on every commit, so it does without rich, whose import alone would be felt.
"""

from collections.abc import Iterator

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.report import Display, Report
from lobbi_hooks.languages.comment_forms import comment_forms
from lobbi_hooks.reports.plain import (
    caveats,
    inert,
    loosened_lines,
    one_line,
    set_aside_lines,
    skipped_line,
    tally,
    worst_first,
)

_MOST_FAILING = 20
_MOST_ANNOTATED = 5
_RED, _GREEN, _YELLOW, _BOLD = "31", "32", "33", "1"


def render(report: Report, display: Display) -> str:
    return "".join(f"{line}\n" for line in _lines(report, display))


def _lines(report: Report, display: Display) -> Iterator[str]:
    def paint(text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if display.colour else text

    verdict = report.verdict
    failing = worst_first(finding for finding in report.findings if finding.id in verdict.failing)
    others = worst_first(
        finding for finding in report.findings if finding.new and finding.id not in verdict.failing
    )
    for finding in failing if display.everything else failing[:_MOST_FAILING]:
        yield paint(one_line(finding), _BOLD)
        yield from _details(finding, report)
    yield from _rest(len(failing) - _MOST_FAILING, "fail the gate", display)
    for finding in others if display.everything else others[:_MOST_ANNOTATED]:
        yield f"{paint('note', _YELLOW)}: {one_line(finding)}"
    yield from _rest(len(others) - _MOST_ANNOTATED, "only annotate", display)
    if display.everything:
        yield from map(skipped_line, report.judgement.skipped)
        yield from set_aside_lines(report)
    for line in loosened_lines(report, everything=display.everything):
        yield line if line.startswith(" ") else paint(line, _YELLOW)
    for warning in (*map(inert, verdict.warnings), *caveats(report)):
        yield f"{paint('warning', _YELLOW)}: {warning}"
    for reason in verdict.reasons:
        yield f"{paint('failed', _RED)}: {inert(reason)}"
    if verdict.undecided:
        from lobbi_hooks.project import installation

        yield f"For a bug report: {installation.in_brief()}"
    outcome = paint("passed", _GREEN) if verdict.passed else paint("failed", _RED)
    yield f"Lobbi {outcome}: {_score(report)}; {tally(report)}"


def _details(finding: Finding, report: Report) -> Iterator[str]:
    for place in finding.evidence:
        if (place.path, place.line) != (finding.path, finding.line):
            yield f"    {inert(f'{place.path}:{place.line}: {place.note}')}"
    yield f"    Cure: {report.rules[finding.rule].cure}"
    yield f"    To accept it: {_suppression(finding, report)}"


def _suppression(finding: Finding, report: Report) -> str:
    if finding.path is None or finding.path.endswith(".json"):
        return f"add the file to `exclude` under [rules.{finding.rule}] in Lobbi's configuration"
    where = "the file" if finding.line is None else "the line"
    words = f"lobbi: ignore[{finding.rule}] <reason>"
    forms = comment_forms(finding.path, report.lines_of)
    first, *others = (f"`{form.format(words)}`" for form in forms)
    return f"add {first} to {where}" + "".join(f" ({other} between tags)" for other in others)


def _rest(number: int, what: str, display: Display) -> Iterator[str]:
    if number > 0 and not display.everything:
        yield f"... and {number:,} more that {what}; --all lists them"


def _score(report: Report) -> str:
    phases = report.scores.phases
    name, score = next(iter(phases.items())) if len(phases) == 1 else ("", report.scores.overall)
    return f"{name or 'score'} {f'{score.value:g}/100' if score else 'has nothing to check'}"
