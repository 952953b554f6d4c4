"""`lobbi report` in a terminal: where the project stands, then what to do next or every finding."""

import io
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from lobbi_hooks.core.finding import Severity
from lobbi_hooks.core.report import Display, Report
from lobbi_hooks.core.wording import listing
from lobbi_hooks.reports import overview
from lobbi_hooks.reports.cards import cards
from lobbi_hooks.reports.layout import Page
from lobbi_hooks.reports.plain import (
    by_rule,
    caveats,
    inert,
    loosened_lines,
    set_aside_lines,
    tally,
    worst_first,
)

_MOST_PER_RULE = 3
_MOST_SKIPPED = 3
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
    # Rich must not wrap: a path must stay whole for an editor to open it.
    console.print(Text("\n").join(lines(report, display)), soft_wrap=True)
    return output.getvalue()


def lines(report: Report, display: Display) -> Iterator[Text]:
    page, advice = Page(display), report.advice
    if report.fingerprint:
        yield from overview.identity(report.fingerprint, page)
        yield Text()
    yield from overview.scores(report, page)
    if advice and advice.left_out:
        names = listing(advice.left_out, most=len(advice.left_out))
        yield from page.wrapped(f"Quick mode left out {names}.", "yellow")
    yield from overview.packages(report, page, everything=display.everything)
    yield from overview.heat(report, page)
    if advice and _shows_cards(report, display):
        yield from cards(report, advice, page)
    elif advice and not display.everything:
        yield from [Text(), Text("Nothing pressing to suggest.")] if report.findings else ()
    else:
        yield from _findings(report, display)
    yield from _closing(report, display, page)


def _shows_cards(report: Report, display: Display) -> bool:
    return bool(report.advice and report.advice.suggestions and not display.everything)


def _findings(report: Report, display: Display) -> Iterator[Text]:
    for rule, findings, points in by_rule(worst_first(report.findings)):
        severity = findings[0].severity
        yield Text()
        yield Text.assemble(
            (rule, "bold"),
            "  ",
            (severity, _STYLES[severity]),
            (f"  {len(findings):,} found, {points:.1f} points", "dim"),
        )
        new_first = sorted(findings, key=lambda finding: not finding.new)
        for finding in new_first if display.everything else new_first[:_MOST_PER_RULE]:
            mark = "new " if finding.new and report.compared_with else ""
            place = (inert(finding.location), "cyan")
            yield Text.assemble("  ", (mark, "bold"), place, "  ", inert(finding.message))
        if len(findings) > _MOST_PER_RULE and not display.everything:
            yield Text(f"  ... and {len(findings) - _MOST_PER_RULE:,} more", "dim")


def _closing(report: Report, display: Display, page: Page) -> Iterator[Text]:
    if not (_shows_cards(report, display) and report.advice and report.advice.bundles):
        yield Text()
    skipped = report.judgement.skipped
    for file in skipped if display.everything else skipped[:_MOST_SKIPPED]:
        yield Text.assemble(("skipped: ", "yellow"), inert(f"{file.path}: {file.reason}"))
    if display.everything:
        yield from (Text(line, "dim") for line in set_aside_lines(report))
    for crash in {crash.rule: crash for crash in report.judgement.crashes}.values():
        yield Text.assemble(("error: ", "red"), inert(str(crash)))
    for line in loosened_lines(report, everything=display.everything):
        yield Text(line, "" if line.startswith(" ") else "yellow")
    for caveat in caveats(report):
        yield from page.wrapped(caveat, lead=Text("warning: ", "yellow"))
    yield from page.wrapped("; ".join(_footnotes(report, display)), "dim")


def _footnotes(report: Report, display: Display) -> Iterator[str]:
    yield tally(report)
    if not display.everything and (
        report.findings or len(report.judgement.skipped) > _MOST_SKIPPED
    ):
        yield "--all lists every one"
