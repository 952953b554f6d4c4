"""The result of a scan, and the formats in which it is written."""

from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct

from lobbi_hooks.core.advice import Advice, Fingerprint
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.gate import Verdict
from lobbi_hooks.core.judgement import Judgement
from lobbi_hooks.core.rule import Rule
from lobbi_hooks.core.score import Scores
from lobbi_hooks.core.wording import count

LooseningKind = Literal["exclude", "threshold", "rule", "phase", "baseline", "suppression", "tests"]


def _no_lines(path: str) -> Sequence[str]:
    return ()


class Loosening(Struct, frozen=True):
    """One way in which a change asks less of the code than its base did."""

    kind: LooseningKind
    message: str
    path: str
    line: int | None = None
    hides: tuple[Finding, ...] = ()
    """What would be reported, or would fail the gate, without it."""


class DiffCoverage(Struct, frozen=True):
    """How many of the lines that a change adds or edits were run, of those that are measured."""

    covered: int
    lines: int
    missed: dict[str, tuple[tuple[int, int], ...]]
    """By file, the first and last line of each stretch that did not run."""

    @property
    def percent(self) -> float:
        """Rounded down, so that it never shows a threshold that it is under."""
        return 1000 * self.covered // self.lines / 10 if self.lines else 100.0

    def __str__(self) -> str:
        return (
            f"tests ran {self.covered:,} of {count(self.lines, 'changed line')} ({self.percent:g}%)"
        )


class NotAnalysed(Struct, frozen=True):
    """A library or language that the project uses, and that a phase does not understand."""

    phase: str
    what: str
    why: str
    is_library: bool
    """A user's model can describe it."""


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
    lines_of: Callable[[str], Sequence[str]] = _no_lines
    """A file's lines, with whatever may be a secret masked. Reports quote from nowhere else."""
    base_scores: Scores | None = None
    advice: Advice | None = None
    fingerprint: Fingerprint | None = None
    observed: tuple[Finding, ...] = ()
    """What tests were seen to do that no rule predicted. It does not enter the score."""
    prefix: str = ""
    """The project's folder in its repository, with a final slash; empty if it is the top."""
    only_phases: tuple[str, ...] = ()
    """The phases that were asked for by name."""
    not_analysed: tuple[NotAnalysed, ...] = ()
    unchecked: dict[str, str] = {}
    """By rule, why its silence shows nothing. With `not_analysed`, it comes with the advice."""
    loosened: tuple[Loosening, ...] = ()
    diff_coverage: DiffCoverage | None = None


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
