"""`lobbi report` in a terminal: a score bar for each phase, then findings."""

import io
from collections import Counter
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from lobbi_hooks.core.finding import Finding, Severity
from lobbi_hooks.core.report import Display, Report
from lobbi_hooks.core.score import Score
from lobbi_hooks.reports.plain import bar, caveats, inert, score_rows, tally, worst_first

_MOST_PER_RULE = 3
_MOST_SKIPPED = 10
_STYLES = {
    Severity.CRITICAL: "bold red",
    Severity.HIGH: "red",
    Severity.MEDIUM: "yellow",
    Severity.LOW: "dim",
}


def render(report: Report, display: Display) -> str:
    output = io.StringIO()
    console = Console(
        file=output,
        force_terminal=display.colour,
        color_system="standard" if display.colour else None,
        legacy_windows=False,
    )
    lines = [*_scores(report, display), *_findings(report, display), *_closing(report, display)]
    # Never wrapped: a path must stay whole for an editor to open it.
    console.print(Text("\n").join(lines), soft_wrap=True)
    return output.getvalue()


def _scores(report: Report, display: Display) -> Iterator[Text]:
    rows = score_rows(report)
    width = max(len(name) for name, _ in rows)
    for name, score in rows:
        label = (f"{name:<{width}}  ", "bold" if name == "overall" else "")
        yield Text.assemble(label, (bar(score, unicode=display.unicode), _colour(score)))


def _colour(score: Score | None) -> str:
    if score is None:
        return "dim"
    return "green" if score.value >= 80 else "yellow" if score.value >= 60 else "red"


def _findings(report: Report, display: Display) -> Iterator[Text]:
    by_rule: dict[str, list[Finding]] = {}
    points: Counter[str] = Counter()
    for finding in worst_first(report.findings):
        by_rule.setdefault(finding.rule, []).append(finding)
        points[finding.rule] += finding.points  # type: ignore[assignment]
    for rule, findings in sorted(by_rule.items(), key=lambda item: -points[item[0]]):
        severity = findings[0].severity
        yield Text()
        yield Text.assemble(
            (rule, "bold"),
            "  ",
            (severity, _STYLES[severity]),
            (f"  {len(findings):,} found, {points[rule]:.1f} points", "dim"),
        )
        new_first = sorted(findings, key=lambda one: not one.new)
        for finding in new_first if display.everything else new_first[:_MOST_PER_RULE]:
            mark = "new " if finding.new and report.compared_with else ""
            place = (inert(finding.location), "cyan")
            yield Text.assemble("  ", (mark, "bold"), place, "  ", inert(finding.message))
        if len(findings) > _MOST_PER_RULE and not display.everything:
            yield Text(f"  ... and {len(findings) - _MOST_PER_RULE:,} more", "dim")


def _closing(report: Report, display: Display) -> Iterator[Text]:
    yield Text()
    skipped = report.judgement.skipped
    for file in skipped if display.everything else skipped[:_MOST_SKIPPED]:
        yield Text.assemble(("skipped: ", "yellow"), inert(f"{file.path}: {file.reason}"))
    for crash in {crash.rule: crash for crash in report.judgement.crashes}.values():
        yield Text.assemble(("error: ", "red"), inert(str(crash)))
    for caveat in caveats(report):
        yield Text.assemble(("warning: ", "yellow"), caveat)
    most = max(Counter(one.rule for one in report.findings).values(), default=0)
    is_cut = not display.everything and (most > _MOST_PER_RULE or len(skipped) > _MOST_SKIPPED)
    yield Text(tally(report) + ("; --all lists every one" if is_cut else ""))
