"""Rules and phases, as plugins declare them."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from lobbi_hooks.core.finding import Finding, Layer, Severity

Category = Literal["performance", "security", "architecture", "ux", "dx", "feature"]
Concern = Literal["database", "io", "caching", "payload", "concurrency", "algorithms"]


class Check(Struct, frozen=True):
    """One way in which a rule looks for hits: a `FileCheck` or a `ProjectCheck`."""


class RuleSettings(Struct, frozen=True):
    """What a check needs to know of the configuration."""

    limit: float = 0
    requested: bool = False
    """The user turned the rule on by name."""


class Example(Struct, frozen=True):
    """Two small projects, as path to text: the rule fires on one and not on the other."""

    bad: dict[str, str]
    good: dict[str, str]
    limit: float | None = None
    """A limit at which the example can be short."""


class Tally(Struct, frozen=True):
    """Marks a rule that reports its occurrences only once there are more than its limit."""

    impact_by_excess: tuple[tuple[int, int], ...] = ()
    """Ascending pairs: with more than so many past the limit, the impact is this."""


class Declined(Struct, frozen=True):
    """A fix's answer where it has a rewrite, and is not sure that it is safe."""

    reason: str


class Rule(Struct, frozen=True, kw_only=True):
    id: str
    phase: str
    summary: str
    """One sentence: when it fires."""
    cure: str
    """One sentence, printed under a finding that fails the gate."""
    category: Category
    """The specialist whose concern it is."""
    impact: int
    effort: int
    """1 to 10; higher is easier."""
    checks: tuple[Check, ...]
    explanation: str = ""
    """The harm, and what the rule leaves alone."""
    example: Example | None = None
    confidence: float = 0.9
    severity: Severity | None = None
    """Set only where severity does not follow impact."""
    standards: tuple[str, ...] = ()
    limit: float | None = None
    limit_is_least: bool = False
    """It fires under its limit, not over it."""
    tally: Tally | None = None
    level: int = 1
    enabled: bool = True
    """Whether it runs unless configured otherwise."""
    whole_project: bool = False
    """Its findings are not divided by the project's size, and act only through the score."""
    absorbs: tuple[str, ...] = ()
    """Rules whose findings on the same lines merge into this one's."""
    aliases: tuple[str, ...] = ()
    """Other tools' suppressions that silence it too, such as `nosec` or `nosec:B602`."""
    innovation: int = 3
    """1 to 10: how far its cure goes past routine hygiene."""
    tags: tuple[str, ...] = ()
    layer: Layer | None = None
    """Of a performance rule, where its hits do not say."""
    concern: Concern | None = None
    """Of a performance rule, its table in the assessment; by default `io`, or by its layer."""
    fix: Callable[[Finding, bytes], bytes | Declined | None] | None = None
    """Rewrites the file in which a finding's cure goes. None: it has no rewrite of that kind."""


class Documentation(Struct, frozen=True, forbid_unknown_fields=True):
    explanation: str
    example: Example


@cache
def _documentation(module: str) -> Documentation:
    return msgspec.toml.decode(Path(module).with_suffix(".toml").read_bytes(), type=Documentation)


class DocumentedRule(Rule, frozen=True, kw_only=True):
    """Its explanation and example are in a TOML file beside its module, read only to be shown."""

    module: str

    @property  # type: ignore[misc]
    def explanation(self) -> str:
        return _documentation(self.module).explanation

    @property  # type: ignore[misc]
    def example(self) -> Example:
        return _documentation(self.module).example


class Phase(Struct, frozen=True, kw_only=True):
    name: str
    weight: float
    summary: str
    counts_tests: bool = False
    """Whether the lines of test files count toward the size that divides its burden."""
    interface_only: bool = False
    """Whether only the files that hold markup count toward it."""
    order: int = 100
    """Its place in reports. The built-in phases take 10 to 60."""
