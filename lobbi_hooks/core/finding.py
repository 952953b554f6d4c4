"""What a rule yields (a hit), and what the report holds once it is rated (a finding)."""

import hashlib
import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Literal

from msgspec import Struct

WORD = re.compile(r"(?<!%)\b\w+")
"""A word, but not the `s` of `%s`."""
WORD_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_MOST_TERMS = 64

Layer = Literal["database", "backend", "network", "frontend"]

SAME_CODE = "\N{OBJECT REPLACEMENT CHARACTER}"
"""In a sketch, stands for the code as it is today."""


class Severity(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"

    @classmethod
    def of_impact(cls, impact: int) -> "Severity":
        steps = ((9, cls.CRITICAL), (7, cls.HIGH), (5, cls.MEDIUM))
        return next((severity for least, severity in steps if impact >= least), cls.LOW)

    @property
    def weight(self) -> int:
        """What a certain finding of this severity weighs. Severities are ordered by it."""
        return _WEIGHTS[self]


_SURE = 0.8
_WEIGHTS = {Severity.LOW: 3, Severity.MEDIUM: 8, Severity.HIGH: 15, Severity.CRITICAL: 25}


def digest(*parts: str) -> str:
    """A short hash that is the same on every machine."""
    data = "\0".join(parts).encode("utf-8", "backslashreplace")
    return hashlib.blake2b(data, digest_size=6).hexdigest()


def term(word: str) -> str:
    """A word's 16-bit digest: enough to tell words apart, too short to confirm a guess."""
    return digest(word.casefold())[:4]


def terms_of(texts: Iterable[str]) -> str:
    """The sorted digests of the words in the texts; empty if there are too many words."""
    words = {word for text in texts for word in WORD.findall(text)}
    return " ".join(sorted(set(map(term, words)))) if len(words) <= _MOST_TERMS else ""


class Anchor(Struct, frozen=True, array_like=True):
    """What makes a finding the same one after an edit. It holds no line number and no literal."""

    code: str
    """Digest of the offending code, whatever its layout. It is followed to any file."""
    shape: str = ""
    """Digest of what may not change while the finding stays in its file and symbol."""
    symbol: str = ""
    """The enclosing function or class."""
    scope: str = ""
    """Digest of the enclosing function without its names. It is followed through a rename."""
    statement: str = ""
    """Digest of the whole statement. It tells which of two copies is the older."""
    kind: str = ""
    """The sort of fault within its rule. With one, it is known again when spelt another way."""
    terms: str = ""
    """The words of what it works on, as `terms_of` gives them."""
    subjects: str = ""
    """Digests of the models and fields that it concerns, with spaces between."""
    sources: str | None = None
    """A term for each untrusted value that reaches it; None where those are not followed."""


class Evidence(Struct, frozen=True, array_like=True):
    """A related place, with what it shows."""

    path: str
    line: int
    end_line: int
    note: str


class Remedy(Struct, frozen=True, array_like=True):
    """The cure of one hit, in the project's own names. It is cached, so it holds no literal.

    The hits of a rule that have the same action and place share one cure.
    """

    action: str
    """An imperative without a full stop: `Load customer with the orders in order_list()`."""
    sketch: str = ""
    """Code for the place's lines, or on line 0 for its file's end. It may hold `SAME_CODE`."""
    swap: tuple[str, str] | None = None
    """Instead of a sketch: today's code, with the first of these words replaced by the second."""
    place: Evidence | None = None
    """Where the change goes, if not where the hit is. It may be a file that is yet to be made."""
    first_step: str = ""
    """One sentence. Without it, the rule's cure is said of the place."""
    operands: tuple[str, ...] = ()
    """What the rule's `fix` needs to know."""
    obstacle: str = ""
    """Why the analysis holds a rewrite to be unsafe here, as a clause."""
    effort: int | None = None
    """For advice, where this cure is harder or easier than the rule's usual one."""
    swaps: tuple[tuple[str, str], ...] = ()
    """Tried in order after `swap`, until one fits; see `core.sketching`. Else the sketch."""
    around: str = ""
    """If a swap fits, a sketch in which `SAME_CODE` stands for the swapped code."""
    effect: str = ""
    """What the cure changes, in the fault's own units: `1 + N queries becomes 2`."""


class Thought(Struct, frozen=True, array_like=True):
    """One thing that the analysis saw, and where."""

    place: Evidence
    revises: int | None = None
    """The number, from 1, of an earlier thought whose conclusion it changes."""


class Reasoning(Struct, frozen=True, array_like=True):
    """How a rule came to a hit, for `lobbi explain`. Without thoughts, the evidence is told."""

    thoughts: tuple[Thought, ...] = ()
    checks: tuple[str, ...] = ()
    """What the rule ruled out, a sentence each. Only checks that it made."""
    trace: tuple[Evidence, ...] = ()
    """One way by which data comes to the hit, from its source on."""


class Hit(Struct, frozen=True, array_like=True):
    """One occurrence, as a rule sees it. Ratings left out are the rule's own."""

    message: str
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    anchor: Anchor | None = None
    """Without one, the message identifies the finding."""
    evidence: tuple[Evidence, ...] = ()
    impact: int | None = None
    confidence: float | None = None
    counted: bool = True
    """In a rule that counts: False if the hit is reported however few there are."""
    silenced: bool = False
    """The tool behind the rule found its own suppression comment here."""
    harmless: bool = False
    """The code is proved safe: nothing is reported, here or by the rules this one absorbs."""
    opening_line: int | None = None
    """Where the code starts, if above `line`. A suppression may stand there too."""
    remedy: Remedy | None = None
    layer: Layer | None = None
    tables: tuple[str, ...] = ()
    """The models or tables that it concerns."""
    bound: str = ""
    """What is known to limit the data, such as `a page of 25`."""
    reasoning: Reasoning | None = None
    aliases: tuple[str, ...] = ()
    """Those of the rule's aliases that silence it, if only some do."""
    standards: tuple[str, ...] = ()
    """Those of the rule's standards that it falls under, if only some."""
    merged: tuple[tuple[str, Anchor], ...] = ()
    """The rule and anchor of each finding that it absorbed."""
    cause: str = ""
    """The hits of a rule that have the same one are reported as one finding."""
    scale: float = 1.0
    """Multiplies its weight in the score, where the fault has a size of its own."""


class Confirmation(Struct, frozen=True):
    """How often a test was seen to do what a finding says."""

    count: int
    test: str


class Finding(Struct, frozen=True, kw_only=True):
    id: str
    rule: str
    phase: str
    category: str
    severity: Severity
    impact: int
    effort: int
    confidence: float
    message: str
    path: str | None
    line: int | None
    end_line: int | None
    evidence: tuple[Evidence, ...]
    anchor: Anchor
    whole_project: bool = False
    free: bool = False
    """Within the limit of a rule that counts, so it weighs nothing."""
    points: float = 0.0
    new: bool = True
    remedy: Remedy | None = None
    layer: Layer | None = None
    tables: tuple[str, ...] = ()
    bound: str = ""
    confirmed: Confirmation | None = None
    not_reproduced: bool = False
    """Under test its loop ran over several rows, and no query repeated."""
    counted: bool = True
    """In a rule that counts: False if it is reported however few there are."""
    reasoning: Reasoning | None = None
    standards: tuple[str, ...] = ()
    """Those of the rule's standards that it falls under, if only some."""
    merged: tuple[tuple[str, Anchor], ...] = ()
    """The rule and anchor of each finding that it absorbed."""
    cause: str = ""
    scale: float = 1.0

    @property
    def weight(self) -> float:
        return 0.0 if self.free else self.severity.weight * self.confidence * self.scale

    @property
    def caps(self) -> bool:
        """It is critical and sure, and so caps the score."""
        return self.severity is Severity.CRITICAL and self.confidence >= _SURE

    @property
    def cure_place(self) -> Evidence | None:
        """Where its cure goes, if that is a line."""
        if self.remedy and self.remedy.place:
            return self.remedy.place
        if self.path is None or self.line is None:
            return None
        return Evidence(self.path, self.line, self.end_line or self.line, "")

    @property
    def location(self) -> str:
        if self.path is None:
            return "(project)"
        return self.path if self.line is None else f"{self.path}:{self.line}"
