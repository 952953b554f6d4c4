"""The result of a scan, and the formats in which it is written."""

from collections.abc import Callable

from msgspec import Struct

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.gate import Verdict
from lobbi_hooks.core.judgement import Judgement
from lobbi_hooks.core.rule import Rule
from lobbi_hooks.core.score import Scores


class Report(Struct, frozen=True, kw_only=True):
    findings: tuple[Finding, ...]
    """With their points, and whether they are new."""
    scores: Scores
    verdict: Verdict
    judgement: Judgement
    rules: dict[str, Rule]
    compared_with: tuple[str, ...]
    """The bases and the baseline, by name."""
    notes: tuple[str, ...]


class Display(Struct, frozen=True, kw_only=True):
    """Where a report is going, and what its reader asked for."""

    width: int = 100
    colour: bool = False
    unicode: bool = True
    everything: bool = False
    """List every finding."""
    gate: bool = False
    """The reader asked whether the run passes, not how the project stands."""


class Format(Struct, frozen=True):
    name: str
    render: Callable[[Report, Display], str]
