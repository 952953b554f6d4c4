"""What code does that costs time, and what the interpreter observed of it across a project."""

from collections import defaultdict
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.libraries import STAT
from lobbi_hooks.analysis.orm_interpreter.values import Condition, Query, Row, Value
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import Field, Model

_MOST_QUERIES = 6
_MOST_LOADS = 60
_MOST_DOUBTED_CALLS = 8

Place = tuple[str, str]
"""A function or template: its path and symbol."""


class Step(Struct, frozen=True):
    """A call or include on the way to an effect."""

    site: Site
    callee: str


class Effect(Struct, frozen=True, kw_only=True):
    kind: str
    """`read`, `write` or `bulk` for a query; `lazy` for loading a field; `block` for other waiting;
    `listing` for a template's loop over a whole table."""
    site: Site
    what: str
    """The operation, as a message names it."""
    blocks: str = ""
    """What it makes its thread wait for: `database`, `network`, `file`, `process` or `sleep`."""
    model_row: str = ""
    """The file and the row of the model that says so."""
    chain: tuple[Step, ...] = ()
    row: Row | None = None
    field: Field | None = None
    query: Query | None = None
    is_column: bool = False
    """The field's own column is loaded, and not the rows that it may lead to."""
    is_cached: bool = False
    """Done again on the same row, it costs nothing."""
    alike: tuple[Site, ...] = ()
    """The other calls of its function that it stands for."""
    is_repeatable: bool = True
    """False once a loop has accounted for it, or if it ends the loop around it."""
    is_lazy: bool = False
    """It happens as an iterator is read, and not where that is made."""
    is_brief: bool = False
    """It is one cheap call of the file system, or its file is likely to be small."""
    guards: int = 0
    """How many conditions it stands under."""
    inner_guards: int = 0
    """How many of them are in the functions that `chain` calls."""
    certainty: float = 1.0
    once_in: Site | None = None
    """The loop in only one of whose turns it happens."""
    memos: tuple[tuple[str, str], ...] = ()
    """The cached properties that it is part of, each after its model's name."""

    @property
    def first_site(self) -> Site:
        """Where the function being interpreted sets it off."""
        return self.chain[0].site if self.chain else self.site

    @property
    def distance(self) -> int:
        """How many of the calls on the way lower a confidence."""
        return min(len(self.chain), _MOST_DOUBTED_CALLS)

    @property
    def origin(self) -> Site | None:
        """The query that could have loaded the field."""
        return self.row.origin if self.row and self.row.turn else None

    @property
    def path(self) -> tuple[Field, ...]:
        """The relations from that query's rows to the field."""
        trail = self.row.trail if self.row and self.row.turn else ()
        return (*trail, self.field) if self.field else ()

    @property
    def is_query(self) -> bool:
        """It goes to the database each time, and for one item."""
        return self.kind in ("read", "write", "lazy") and not self.is_cached

    def outranks(self, other: "Effect") -> bool:
        """Of two blocking effects: it is the slower kind, or else the surer and nearer."""
        mine, theirs = (
            (
                effect.blocks == STAT,
                effect.is_brief,
                -effect.certainty,
                effect.guards,
                len(effect.chain),
            )
            for effect in (self, other)
        )
        return mine < theirs

    def unblocking(self) -> "Effect":
        return replace(self, blocks="") if self.blocks else self

    def only_blocking(self) -> "Effect":
        return replace(self, kind="block", is_repeatable=False)


class Summary(Struct, frozen=True):
    """What a function does, for one set of arguments."""

    result: Value = None
    effects: tuple[Effect, ...] = ()
    stores: tuple[tuple[str, Value], ...] = ()
    """The attributes that it sets on `self`."""
    fills: tuple[tuple[str, Value], ...] = ()
    """The parameters to which it appends, with what they hold afterwards."""


def _is_far(effect: Effect) -> bool:
    return len(effect.chain) > _MOST_DOUBTED_CALLS


def condensed(effects: list[Effect], *, may_block: bool = True) -> tuple[Effect, ...]:
    """What a caller can use: queries that its loops would repeat, and one blocking call.

    Far effects never take the place of near ones.
    """
    if not effects:
        return ()
    loads: dict[object, Effect] = {}
    queries: dict[Site, Effect] = {}
    blocking = None
    for effect in sorted(effects, key=_is_far):
        if effect.blocks and may_block and (blocking is None or effect.outranks(blocking)):
            blocking = effect
        if effect.kind == "lazy" and effect.row and effect.row.turn and effect.is_repeatable:
            loads.setdefault((effect.row.turn, effect.row.trail, effect.field), effect)
        elif effect.kind == "listing" or (effect.is_repeatable and effect.is_query):
            queries.setdefault(effect.site, effect)
    surest = sorted(
        queries.values(), key=lambda query: (_is_far(query), query.guards, len(query.chain))
    )
    kept = [
        one.unblocking() for one in (*list(loads.values())[:_MOST_LOADS], *surest[:_MOST_QUERIES])
    ]
    return (*kept, *([blocking.only_blocking()] if blocking else []))


class Repeat(Struct, frozen=True):
    """A query made in each turn of a loop."""

    loop: Site
    note: str
    source: Query | None
    effect: Effect
    size: int | None = None
    """The most turns that the loop can have, if that is known."""
    is_fixed: bool = False
    """A script's loop runs over what a module declares."""
    is_bare: bool = False
    """A turn of a script's loop does nothing else that takes time."""


class Waste(Struct, frozen=True):
    """Rows, columns or relations that are loaded and not needed."""

    need: str
    """`count`, `test`, `first`, `columns` or `prefetch`."""
    site: Site
    query: Query
    names: tuple[str, ...] = ()


class Sent(Struct, frozen=True):
    """A query with no limit whose rows a request handler sends."""

    handler: Site
    query: Query
    advice: str
    listing: Site | None = None
    """The template's loop, if the rows go into a page."""
    walk: Site | None = None
    """Where all the rows are loaded, if only a page of them is sent."""


class Use(Struct, frozen=True):
    """A method that is called on a query."""

    name: str
    site: Site
    model: Model
    is_own: bool = False
    """The project defines it."""
    gives_query: bool = False
    loads: frozenset[str] = frozenset()
    """The paths whose loading it sets."""
    has_options: bool = False
    """It is given a `Prefetch` or a loader option."""


@dataclass
class Observations:
    repeats: list[Repeat] = field(default_factory=list)
    stalls: list[Effect] = field(default_factory=list)
    """Blocking effects of async functions."""
    searches: dict[tuple[Condition, ...], None] = field(default_factory=dict)
    """The conditions of each query, at each stage of its building."""
    wastes: list[Waste] = field(default_factory=list)
    sent: list[Sent] = field(default_factory=list)
    eager: set[str] = field(default_factory=set)
    """The last step, and the last two, of every path that any query loads eagerly."""
    prefetched: set[tuple[Site | None, str]] = field(default_factory=set)
    """Paths loaded into rows after they were fetched, with the rows' query if it is known."""
    handfuls: set[tuple[str, int]] = field(default_factory=set)
    """The path and line of each loop that is seen to run over only a few items."""
    primed: set[tuple[str, str]] = field(default_factory=set)
    """The attributes that a loop sets on each of its rows, each after its model's name."""
    calls: dict[Place, set[Place]] = field(default_factory=lambda: defaultdict(set))
    entries: set[Place] = field(default_factory=set)
    """Where requests enter."""
    rendered: set[str] = field(default_factory=set)
    """The templates that were run."""
    uses: dict[Site, dict[Use, None]] = field(default_factory=lambda: defaultdict(dict))
    """All that any code does with a query, by where it is built."""
    querying: set[Place] = field(default_factory=set)
    """The functions that may go to the database."""
    writing: set[Place] = field(default_factory=set)
    """Those that write to it themselves."""
    touches: set[tuple[Place, str, str]] = field(default_factory=set)
    """What each function itself does: `read` or `write` with a model, or `call` with a name."""

    def may_be_loaded(self, effect: Effect) -> bool:
        """A row whose query is out of sight may have come with the field, if any query gives it."""
        row, field = effect.row, effect.field
        if not self.primed.isdisjoint(effect.memos):
            return True
        if row is None or field is None:
            return False
        path = "__".join(one.name for one in (*row.trail, field))
        if (row.origin, path) in self.prefetched:
            return True
        if row.loading.is_known:
            return False
        if (None, field.name) in self.prefetched:
            return True
        via = row.loading.via
        return effect.is_column or (f"{via}__{field.name}" if via else field.name) in self.eager
