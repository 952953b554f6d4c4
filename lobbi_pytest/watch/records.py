"""What passes between the process that scans and those that run tests, as JSON under xdist."""

import json
from enum import StrEnum
from typing import NamedTuple

XDIST_KEY = "lobbi_watch"

Line = tuple[str, int]
"""A path in the project, and a line of that file."""


class WatchPlan(NamedTuple):
    """What a process needs to know of the project in order to watch it."""

    roles: dict[str, str]
    """The role of each Python file and template."""
    loops: dict[str, list[int]]
    """By path, where the loops of the `n-plus-one` findings start."""
    origins: dict[str, list[int]]
    """By path, where those findings' rows are asked for."""
    has_coroutines: bool
    sleepers: list[str]
    """The source files that mention `sleep`."""


class FrameKind(StrEnum):
    FUNCTION = "function"
    COROUTINE = "coroutine"
    TEMPLATE = "template"
    TEMPLATE_LOOP = "template loop"
    VIEW = "view"
    LISTING = "listing"
    """A serializer class, as it is applied to each of many rows."""
    MEMBER = "member"
    """A serializer's field, or an admin's `list_display`."""


class Place(NamedTuple):
    """One step of a stack. What a framework does for a class has a name instead of a line."""

    kind: str
    path: str
    line: int = 0
    name: str = ""


class Relation(NamedTuple):
    """What an ORM loaded because it was read from a row."""

    model: str
    field: str
    loader: str
    """The method or option that would have loaded it with the rows."""


class Event(StrEnum):
    REPEAT = "repeat"
    """One statement ran more than once from one stack, in one request or call."""
    ITERATIONS = "iterations"
    """A finding's loop iterated more than once."""
    STALL = "stall"
    """A call blocked a running event loop."""


class Sighting(NamedTuple):
    """It holds names only: no text of a statement and no value."""

    event: str
    stack: tuple[Place, ...]
    """Innermost first."""
    what: str = ""
    """`SELECT on shop_order`, or the name of the call that blocked."""
    waits_for: str = ""
    loops: tuple[int, ...] = ()
    """The positions in the stack of the calls that were under way from one repeat to the next."""
    relation: Relation | None = None
    is_doubtful: bool = False
    """It may bear out a finding, but makes none: a batch, or a file that a library read."""
    origins: tuple[Line, ...] = ()
    """Those of the plan that the test had passed."""


class Peak(NamedTuple):
    """The most that was counted, and in which test."""

    number: int
    test: str

    def order(self) -> tuple[int, str]:
        """A sort key that puts the highest count first, however the tests were shared out."""
        return -self.number, self.test


class Log:
    """Its size follows the number of paths through the code, and not how often they are taken."""

    def __init__(self) -> None:
        self.peaks: dict[Sighting, Peak] = {}
        self.faults: set[str] = set()

    def add(self, sighting: Sighting, peak: Peak) -> None:
        self.peaks[sighting] = min(peak, self.peaks.get(sighting, peak), key=Peak.order)

    def dump(self) -> str:
        return json.dumps([list(self.peaks.items()), list(self.faults)])

    def merge(self, dumped: str) -> None:
        peaks, faults = json.loads(dumped)
        self.faults.update(faults)
        for fields, peak in peaks:
            raw = Sighting(*fields)
            sighting = raw._replace(
                stack=tuple(Place(*place) for place in raw.stack),
                loops=tuple(raw.loops),
                relation=raw.relation and Relation(*raw.relation),
                origins=tuple((path, line) for path, line in raw.origins),
            )
            self.add(sighting, Peak(*peak))
