"""Suggestions and bundles, as the dashboard shows them."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from textwrap import dedent

from rich.text import Text

from lobbi_hooks.core.advice import Advice, Bundle, Change, Suggestion
from lobbi_hooks.core.report import Report
from lobbi_hooks.reports.differences import diff
from lobbi_hooks.reports.gauges import dots, effect, effort, gain, meter
from lobbi_hooks.reports.layout import Page
from lobbi_hooks.reports.plain import inert

_MARGIN = "   "
_MOST_BUNDLES = 1
_MOST_STEPS = 3
_DEEPEST = 16
_MOST_LINES = {"-": 3, "+": 6, " ": 2}
_CURE = re.compile(r"; (add|await|split off) .*")
_DIFF_STYLES = {"-": "red", "+": "green", " ": "dim"}


def cards(report: Report, advice: Advice, page: Page) -> Iterator[Text]:
    for number, suggestion in enumerate(advice.suggestions, 1):
        yield Text()
        yield from page.wrapped(suggestion.title, "bold", lead=Text(f"{number}. ", "bold"))
        if suggestion.effect:
            yield from page.wrapped(effect(suggestion), "yellow", lead=_MARGIN)
        yield from page.wrapped(_counted(suggestion), lead=_MARGIN)
        yield from page.flowed(_ratings(suggestion, page), "  ", _MARGIN)
        yield from page.flowed(_facts(suggestion, report), page.dot, _MARGIN)
        yield from _code(suggestion, page)
        yield from page.wrapped(_first_step(suggestion), lead=Text(f"{_MARGIN}First: ", "bold"))
        yield from _steps(suggestion, page)
    if advice.bundles:
        yield Text()
    for bundle in advice.bundles[:_MOST_BUNDLES]:
        yield from page.wrapped(_told(bundle, advice), lead=Text("Bundle: ", "bold"))


def _steps(suggestion: Suggestion, page: Page) -> Iterator[Text]:
    """A card's further steps, without the one that is its title."""
    steps = [step for step in suggestion.steps if not suggestion.title.startswith(f"{step} (")]
    rest = len(steps) - _MOST_STEPS
    for step in [*steps[:_MOST_STEPS], *[f"{rest:,} more"] * (rest > 0)]:
        yield from page.wrapped(step, lead=Text(f"{_MARGIN}Then:  ", "bold"))


def _counted(suggestion: Suggestion) -> str:
    """What was counted, without the closing cure, which the title and the code give."""
    return _CURE.sub(".", suggestion.counted)


def _first_step(suggestion: Suggestion) -> str:
    """The first step, without the place, which the card has just named."""
    here = f"{suggestion.change.path}:{suggestion.change.line}"
    step = suggestion.first_step.replace(f" at {here}.", ".")
    rest = step.removeprefix(f"At {here}, ")
    return step if rest == step else rest[:1].upper() + rest[1:]


def _ratings(card: Suggestion, page: Page) -> Iterator[Text]:
    votes = f", {len(card.votes)} votes" if len(card.votes) > 1 else ""
    for name, shown in (
        ("Impact", meter(card.impact, unicode=page.unicode)),
        ("Effort", effort(card)),
        (
            "Confidence",
            f"{dots(card.confidence, unicode=page.unicode)} {card.confidence:.0%}{votes}",
        ),
    ):
        yield Text.assemble((f"{name} ", "dim"), (shown, "blue"))


def _facts(suggestion: Suggestion, report: Report) -> Iterator[Text]:
    yield Text(gain(suggestion, report), "green" if suggestion.points else "dim")
    if "critical" in suggestion.tags:
        yield Text("critical", "bold red")
    yield Text(f"{suggestion.category}: {inert(suggestion.rule)}")


def _code(suggestion: Suggestion, page: Page) -> Iterator[Text]:
    edit = suggestion.change
    here = edit.path if edit.line is None else f"{edit.path}:{edit.line}"
    others = [place for place in suggestion.places if place not in (here, edit.path)]
    label = "at" if not edit.after else "change" if edit.is_sketch else "fix"
    heading = Text.assemble(_MARGIN, (f"{label}: ", "bold"), (inert(here), "cyan"))
    if others:
        more = f" and {len(others) - 1:,} more" * (len(others) > 1)
        also = inert(f", also {others[0]}{more}")
        fits = heading.cell_len + len(also) <= page.width
        heading.append(also if fits else f" and {len(others):,} more", "dim")
    yield heading
    for sign, line in _abridged(edit):
        text = Text(f"{_MARGIN}{sign} {inert(line)}".rstrip(), _DIFF_STYLES[sign])
        # What is new tends to come at the end of its line.
        deeper = f"{_MARGIN}+     {' ' * min(len(line) - len(line.lstrip()), _DEEPEST)}"
        yield from page.folded(text, deeper) if sign == "+" else [page.clipped(text)]


def _abridged(edit: Change) -> Iterator[tuple[str, str]]:
    """The diff without its common margin, and with long runs of one sign cut short."""
    pairs = [(sign, line) for sign, line in diff(edit) if line.strip()]
    lines = dedent("\n".join(line.expandtabs(4) for _, line in pairs)).split("\n")
    signed = zip((sign for sign, _ in pairs), lines, strict=False)
    runs = [(sign, list(run)) for sign, run in groupby(signed, key=itemgetter(0))]
    for number, (sign, found) in enumerate(runs, 1):
        most = _MOST_LINES[sign]
        if len(found) <= most + 1:
            yield from found
        elif sign == " " and number < len(runs):
            # The line right above a change says where it goes.
            yield from (found[0], (sign, "..."), found[-1])
        else:
            yield from (*found[:most], (sign, "..."))


def _told(bundle: Bundle, advice: Advice) -> str:
    names = (
        f"#{advice.suggestions.index(suggestion) + 1}"
        if suggestion in advice.suggestions
        else f'"{suggestion.title}"'
        for suggestion in bundle.parts
    )
    return f"{' with '.join(names)}: {bundle.reason}."
