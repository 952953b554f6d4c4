"""Scores and ratings as bars and words."""

import math

from lobbi_hooks.core.advice import DAY, HOUR, Suggestion
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.score import CRITICAL_CAP, Score
from lobbi_hooks.core.wording import effort_in_words
from lobbi_hooks.reports.plain import inert

CAPPED = "  held down by a critical finding"
_CELLS = 10
_DOTS = 5


def half_up(value: float) -> int:
    return math.floor(value + 0.5)


def is_capped(score: Score | None) -> bool:
    return score is not None and score.value <= CRITICAL_CAP < round(score.uncapped, 1)


def grade(score: Score | None) -> str:
    if score is None:
        return ""
    return "good" if score.value >= 80 else "fair" if score.value >= 60 else "poor"


def bar(score: Score | None, *, unicode: bool) -> str:
    if score is None:
        return f"{'-':<{_CELLS}} nothing to check"
    full, empty = "█░" if unicode else "#."
    cells = half_up(score.value / _CELLS)
    note = CAPPED if is_capped(score) else ""
    return f"{full * cells}{empty * (_CELLS - cells)} {half_up(score.value)}/100{note}"


def meter(rating: int, *, unicode: bool) -> str:
    full, empty = "▰▱" if unicode else "=-"
    return f"{full * rating}{empty * (_CELLS - rating)} {rating}/10"


def dots(confidence: float, *, unicode: bool) -> str:
    """One for each whole fifth."""
    full, empty = "●○" if unicode else "*."
    number = math.floor(round(confidence * _DOTS, 6))
    return full * number + empty * (_DOTS - number)


def duration(minutes: int) -> str:
    """A day is a working day."""
    if (rounded := 5 * half_up(minutes / 5)) < HOUR:
        return f"{rounded} minutes"
    unit, name = (HOUR, "hour") if minutes < DAY else (DAY, "day")
    amount = half_up(2 * minutes / unit) / 2
    return f"{amount:g} {name}{'' if amount == 1 else 's'}"


def effect(suggestion: Suggestion) -> str:
    """As a sentence, if there is one."""
    said = suggestion.effect
    return said and f"{said[0].upper()}{said[1:]}."


def effort(suggestion: Suggestion) -> str:
    return f"{effort_in_words(suggestion.effort)}, about {duration(suggestion.minutes)}"


def gain(suggestion: Suggestion, report: Report) -> str:
    """The points that it regains, or why there are none yet."""
    phase = None if report.scores.overall else report.rules[suggestion.rule].phase
    if suggestion.points:
        digits = 1 if suggestion.points >= 0.1 else 2 if suggestion.points >= 0.01 else 3
        return f"+{suggestion.points:.{digits}f} {f'{phase} ' if phase else ''}points"
    score = report.scores.of(phase)
    return "0 points while capped" if score and is_capped(score) else "0 points"


def in_brief(suggestion: Suggestion, report: Report) -> str:
    worth = f"{gain(suggestion, report)}, about {duration(suggestion.minutes)}"
    return inert(f"{suggestion.title} ({suggestion.places[0]}; {worth})")
