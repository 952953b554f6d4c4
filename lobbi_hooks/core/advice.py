"""What to do next, and what kind of project it is: the records that every report format shows."""

from typing import Literal

from msgspec import Struct

from lobbi_hooks.core.rule import Category

Mode = Literal["quick", "council"]
Size = Literal["quick win", "project", "strategic"]
"""Up to an hour, up to a day, and more."""
HOUR = 60
DAY = 8 * HOUR
"""In minutes of work."""


class Change(Struct, frozen=True, kw_only=True):
    """Code before and after, with secrets masked."""

    path: str
    line: int | None
    """Where `before` starts; None for a file that is yet to be made."""
    before: str
    after: str
    """It parses, and clears the finding. Empty where there is no such code."""
    is_sketch: bool
    """False only for what `lobbi fix` would write."""


class Suggestion(Struct, frozen=True, kw_only=True):
    """The findings that share one cure."""

    title: str
    rule: str
    category: Category
    rank: float
    findings: tuple[str, ...]
    """Their ids."""
    impact: int
    effort: int
    minutes: int
    """An estimate, from the effort and the number of places to change."""
    size: Size
    relevance: int
    innovation: int
    confidence: float
    votes: tuple[Category, ...]
    """The specialists that flag the same function."""
    tags: tuple[str, ...]
    points: float
    """What the overall score regains without these findings; in quick mode, their phase's."""
    counted: str
    """What was counted, such as `3 queries per order in 2 files`."""
    places: tuple[str, ...]
    """As `path:line`."""
    change: Change
    first_step: str
    effect: str = ""
    """In the fault's own units, such as `1 + N queries becomes 2, on 3 routes`."""
    steps: tuple[str, ...] = ()
    """Its cures if it has several; else work of over a day, cut into parts."""


class Bundle(Struct, frozen=True, kw_only=True):
    """Suggestions that are worth more together."""

    parts: tuple[Suggestion, ...]
    reason: str
    multiplier: float
    impact: float


class Advice(Struct, frozen=True, kw_only=True):
    mode: Mode
    suggestions: tuple[Suggestion, ...]
    bundles: tuple[Bundle, ...] = ()
    left_out: tuple[str, ...] = ()
    """The phases that quick mode did not reach."""


class Fingerprint(Struct, frozen=True, kw_only=True):
    name: str
    languages: dict[str, int]
    """Lines of the project's own code, most first."""
    files: int
    frameworks: tuple[str, ...] = ()
    orms: tuple[str, ...] = ()
    databases: tuple[str, ...] = ()
    package_managers: tuple[str, ...] = ()
    members: int = 0
    """Of a monorepo; 0 for a single package."""
    ci: tuple[str, ...] = ()
    containers: tuple[str, ...] = ()
    quality_tools: tuple[str, ...] = ()
