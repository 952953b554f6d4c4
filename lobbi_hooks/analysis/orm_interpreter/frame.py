"""One activation of a function or template, and what it may ask of the interpreter."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.libraries import DATABASE
from lobbi_hooks.analysis.libraries.blocking import Libraries
from lobbi_hooks.analysis.orm_interpreter.effects import Effect, Observations, Step, Summary
from lobbi_hooks.analysis.orm_interpreter.values import (
    AbstractValue,
    Closure,
    Instance,
    Method,
    Query,
    Value,
    text_in,
)
from lobbi_hooks.analysis.program import Declaration, Program, Site
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import Node

_BULK_WRITES = ("bulk_", "update", "delete", "insert")


class Arguments(Struct, frozen=True):
    site: Site
    values: tuple[Value, ...] = ()
    keywords: dict[str, Value] = {}
    is_partial: bool = False
    """There are more, spread from something unknown."""
    node: ir.Call | None = None

    @property
    def is_awaited(self) -> bool:
        return self.node is not None and self.node.awaited

    def get(self, position: int | None, *keywords: str) -> Value:
        if position is not None and position < len(self.values):
            return self.values[position]
        for name in keywords:
            if name in self.keywords:
                return self.keywords[name]
        return None

    def everything(self) -> tuple[Value, ...]:
        return (*self.values, *self.keywords.values())

    def texts(self) -> list[str] | None:
        """The positional arguments, if all are known strings."""
        found = [text for value in self.values if (text := text_in(value))]
        return found if len(found) == len(self.values) and not self.is_partial else None


class Frame:
    def __init__(self, machine: "Machine", path: str, symbol: str) -> None:
        self.machine = machine
        self.path = path
        self.symbol = symbol
        self.place = path, symbol
        self.variables: dict[str, Value] = {}
        self.receiver_name = ""
        self.effects: list[Effect] = []
        self.results: list[Value] = []
        self.yielded: list[Value] = []
        self.last_return = 0
        self.fills_cache = False
        self.leaving = ""
        """The `return`, `raise`, `break` or `continue` that ended the block being run."""
        self.guards = 0
        self.sources: list[Query | None] = []
        """For each loop being run, the query that it runs over."""
        self.turn: Site | None = None
        """The innermost loop being run that has a turn for each item."""
        self.unknown_items: dict[str, Site] = {}
        """The variables of such loops over unknown things."""
        self.distinct: dict[str, Site] = {}
        """The variables of the loops whose items all differ."""
        self.fresh: set[str] = set()
        """The variables assigned in this turn of the innermost loop."""
        self.appended: dict[str, None] = {}
        """The variables that it appends to and has not assigned: its parameters."""
        self.unflushed: tuple[int, int] | None = None
        """The depth of loops and of conditions at which a session was last given a row."""
        self.closures: list[Closure] = []
        self.blocks: dict[str, list[tuple[str, bytes]]] = {}
        """In a template: what fills each block, the most derived first."""
        self.block: tuple[str, int] = "", 0
        self.filled: set[str] = set()
        self.is_template = False
        self.is_async = False

    @property
    def receiver(self) -> Value:
        return self.variables.get(self.receiver_name)

    def aside(self) -> "Frame":
        """A frame in the same place, for running something whose effects are not this one's."""
        frame = Frame(self.machine, self.path, self.symbol)
        frame.guards = self.guards
        return frame

    def site(self, line: int, end_line: int = 0) -> Site:
        return Site(self.path, line, end_line or line, self.symbol)

    def evaluate(self, node: Node) -> Value:
        return self.machine.evaluators[type(node)](self, node)

    def evaluate_all(self, nodes: Iterable[Node]) -> list[Value]:
        evaluators = self.machine.evaluators
        return [evaluators[type(node)](self, node) for node in nodes]

    def run(self, nodes: Iterable[Node]) -> Value:
        """Run a block, and give the value of its last node."""
        value, evaluators = None, self.machine.evaluators
        for node in nodes:
            value = evaluators[type(node)](self, node)
            if self.leaving:
                break
        return value

    def member(self, owner: Value, name: str, site: Site) -> Value:
        return None if owner is None else self.machine.member(self, owner, name, site)

    def call(self, callee: Value, arguments: Arguments) -> Value:
        return self.machine.call(self, callee, arguments)

    def send(self, owner: Value, name: str, site: Site, *values: Value) -> Value:
        """Call a method."""
        return self.call(self.member(owner, name, site), Arguments(site, values))

    def absorb(self, summary: Summary, step: Step) -> Value:
        """Take a callee's effects as this frame's own, and give its result."""
        for effect in summary.effects:
            chain, guards = (step, *effect.chain), effect.guards + self.guards
            self.effects.append(
                replace(effect, chain=chain, guards=guards, inner_guards=effect.guards)
            )
        return summary.result

    def emit(self, kind: str, site: Site, what: str, **details: object) -> None:
        if kind != "block" or details.get("blocks") == DATABASE:
            self.machine.seen.querying.add(self.place)
        if kind == "write" and not what.startswith("get_or_create"):
            self.machine.seen.writing.add(self.place)
        effect = Effect(kind=kind, site=site, what=what, guards=self.guards, **details)  # type: ignore[arg-type]
        if effect.query:
            is_write = kind == "write" or what.startswith(_BULK_WRITES)
            verb, name = "write" if is_write else "read", effect.query.row.model.name
            self.machine.seen.touches.add((self.place, verb, name))
        elif effect.field and effect.field.target:
            self.machine.seen.touches.add((self.place, "read", effect.field.target.name))
        elif effect.blocks in ("network", "process"):
            self.machine.seen.touches.add((self.place, "call", what))
        self.effects.append(effect)


class Frameworks(Protocol):
    """Does what a framework's base class would, for what the project's classes inherit from it."""

    def method(self, frame: Frame, method: Method, arguments: Arguments) -> Value: ...

    def attribute(self, frame: Frame, owner: Instance, name: str, site: Site) -> Value: ...


class Renderer(Protocol):
    """What a frame needs of `templates.Templates`."""

    def helper(self, frame: Frame, name: str) -> Value: ...
    def macro(self, path: str, name: str) -> Value: ...
    def routine(self, symbol: Symbol) -> ir.Routine | None: ...
    def through_tag(
        self, frame: Frame, routine: ir.Routine, result: Value, site: Site
    ) -> Value: ...
    def rendered_by(self, frame: Frame, arguments: Arguments) -> Value: ...
    def render(self, frame: Frame, name: str | None, context: Value, site: Site) -> None: ...


class Machine(Protocol):
    """What a frame needs of `interpreter.Interpreter`."""

    program: Program
    schema: Schema
    libraries: Libraries
    frameworks: Frameworks
    seen: Observations
    evaluators: dict[type, Callable[[Frame, Any], Value]]
    member: Callable[[Frame, AbstractValue, str, Site], Value]
    call: Callable[[Frame, Value, Arguments], Value]
    offloading: dict[AbstractValue, bool | None]

    @property
    def templates(self) -> Renderer: ...
    def named(self, path: str, qualified: str) -> Value: ...
    def value_of(self, symbol: Symbol | None) -> Value: ...
    def declared(self, declaration: Declaration) -> Value: ...
    def once(
        self, identity: object, context: object, run: Callable[[], Summary]
    ) -> Summary | None: ...
    def uncached(self, identity: object, run: Callable[[], Summary]) -> Summary | None: ...
    def summary(
        self, path: str, routine: ir.Routine, bound: Mapping[str, Value]
    ) -> Summary | None: ...
    def run(
        self, path: str, routine: ir.Routine, bound: Mapping[str, Value]
    ) -> tuple[Frame, Summary]: ...
