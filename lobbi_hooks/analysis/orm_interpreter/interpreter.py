"""Summaries of functions, and the values of globals, each worked out once."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from msgspec.structs import replace

from lobbi_hooks.analysis.libraries.blocking import python_libraries
from lobbi_hooks.analysis.orm_interpreter import (
    assignments,
    branches,
    calls,
    expressions,
    members,
    parameters,
    templates,
    written_loops,
)
from lobbi_hooks.analysis.orm_interpreter.effects import Observations, Summary, condensed
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame, Frameworks
from lobbi_hooks.analysis.orm_interpreter.joining import bounded, held, join_all
from lobbi_hooks.analysis.orm_interpreter.loops import settle
from lobbi_hooks.analysis.orm_interpreter.values import (
    AbstractValue,
    Class,
    Collection,
    Function,
    Instance,
    ModelClass,
    Module,
    Value,
)
from lobbi_hooks.analysis.program import Declaration, Program, Site
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.ir import Routine
from lobbi_hooks.project.project import Project

_MOST_DEPTH = 40
"""Deeper calls are postponed, which bounds Python's own stack."""
_MOST_CONTEXTS = 150

Result = TypeVar("Result")
_Key = tuple[object, object]
"""A function or template, and a context."""
_Postponed = tuple[_Key, Callable[[], Summary], frozenset[object]]
"""A call, and the functions that were running when it was met."""


class Interpreter:
    def __init__(
        self,
        project: Project,
        frameworks: Frameworks,
        program: Program | None = None,
        pages: templates.Templates | None = None,
        schema: Schema | None = None,
    ) -> None:
        self.program = program or project.once(Program)
        self.schema = schema or project.once(Schema)
        self.templates = pages or project.once(templates.Templates)
        self.libraries = project.once(python_libraries)
        self.frameworks = frameworks
        self.seen = Observations()
        self.evaluators: dict[type, Callable[[Frame, Any], Value]] = (
            expressions.EVALUATORS
            | assignments.EVALUATORS
            | branches.EVALUATORS
            | written_loops.EVALUATORS
            | templates.EVALUATORS
        )
        self.member: Callable[[Frame, AbstractValue, str, Site], Value] = members.member
        self.call: Callable[[Frame, Value, Arguments], Value] = calls.call
        self.offloading: dict[AbstractValue, bool | None] = {}
        """Of the project's decorators: whether each takes its function off the caller's thread."""
        self._summaries: dict[object, Summary] = {}
        self._contexts: Counter[object] = Counter()
        self._running: set[object] = set()
        self._depth = 0
        self._rings: dict[object, list[object]] = {}
        """For each running function that came to call itself, the summaries made since."""
        self._postponed: dict[_Key, _Postponed] = {}
        self._incomplete: list[_Key] = []
        """The summaries made since a call was postponed."""
        self._globals: dict[tuple[str, str], Value] = {}
        self._declared: dict[Symbol, Value] = {}

    @property
    def calls_followed(self) -> int:
        return self._contexts.total()

    def named(self, path: str, qualified: str) -> Value:
        """The value of a global name as the file `path` uses it."""
        key = path, qualified
        if key not in self._globals:
            self._globals[key] = self.value_of(self.program.symbols.resolve(path, qualified))
        return self._globals[key]

    def value_of(self, symbol: Symbol | None) -> Value:
        if symbol is None:
            return None
        if not symbol.path:
            return members.library(self, symbol.name)
        if not symbol.name:
            return Module(symbol.path)
        if self.program.class_body(symbol):
            model = self.schema.model(symbol)
            return ModelClass(model) if model else Class(symbol)
        if self.program.routine(symbol):
            return Function(symbol)
        if declaration := self.program.declaration(symbol):
            return self.declared(declaration)
        owner, _, name = symbol.name.rpartition(".")
        if not owner:
            return None
        frame = Frame(self, symbol.path, owner)
        return frame.member(self.value_of(Symbol(symbol.path, owner)), name, frame.site(1))

    def declared(self, declaration: Declaration) -> Value:
        symbol, variable = declaration.symbol, declaration.variable
        if symbol not in self._declared:
            self._declared[symbol] = None  # variables may be defined by each other
            frame = Frame(self, symbol.path, symbol.name)
            if owner := symbol.name.rpartition(".")[0]:
                frame.variables["cls"] = Class(Symbol(symbol.path, owner))
            value = frame.evaluate(variable.value)
            self._declared[symbol] = held(assignments.annotated(frame, value, variable.annotation))
        return self._declared[symbol]

    def to_any_depth(self, work: Callable[[], Result]) -> Result:
        """Do the work. If it meets calls that lie too deep, summarise those and do it again."""
        result = work()
        while self._postponed:
            waiting = self._take_postponed()
            while waiting:
                key, run, callers = waiting[-1]
                self._running = set(callers)
                with suppress(RecursionError):
                    self.once(*key, run)
                if self._postponed:
                    waiting += self._take_postponed()
                else:
                    waiting.pop()
            self._running = set()
            result = work()
        return result

    def _take_postponed(self) -> list[_Postponed]:
        """The first is last. Whatever was worked out without them is forgotten."""
        for key in self._incomplete:
            self._summaries.pop(key, None)
            self._contexts[key[0]] -= 1
        taken = [*reversed(self._postponed.values())]
        self._postponed, self._incomplete, self._globals, self._declared = {}, [], {}, {}
        return taken

    def once(self, identity: object, context: object, run: Callable[[], Summary]) -> Summary | None:
        """A function or template in one context. None on recursion, or past a limit."""
        key = identity, context
        found = self._summaries.get(key)
        if found is not None:
            return found
        if self._depth >= _MOST_DEPTH and identity not in self._running:
            if key not in self._postponed and self._contexts[identity] < _MOST_CONTEXTS:
                self._contexts[identity] += 1
                self._postponed[key] = key, run, frozenset(self._running)
            return None
        found = self.uncached(identity, run)
        if found is None:
            if identity in self._running:
                self._rings.setdefault(identity, [])
            return None
        self._summaries[key] = found
        if self._postponed:
            self._incomplete.append(key)
        if self._rings:
            self._leave_ring(key, found)
        return found

    def _leave_ring(self, key: _Key, summary: Summary) -> None:
        """Those that called back into a function did not learn that it blocks: forget them."""
        incomplete = self._rings.pop(key[0], ())
        if self.program.has_coroutines and any(effect.blocks for effect in summary.effects):
            for one in incomplete:
                self._summaries.pop(one, None)
        for made in self._rings.values():
            made.append(key)

    def uncached(self, identity: object, run: Callable[[], Summary]) -> Summary | None:
        is_deep = identity in self._running or self._depth >= 2 * _MOST_DEPTH
        if is_deep or self._contexts[identity] >= _MOST_CONTEXTS:
            return None
        self._contexts[identity] += 1
        self._running.add(identity)
        self._depth += 1
        try:
            return run()
        finally:
            self._running.discard(identity)
            self._depth -= 1

    def summary(self, path: str, routine: Routine, bound: Mapping[str, Value]) -> Summary | None:
        """`bound` holds the parameters of which something is known."""
        identity = path, routine.symbol, routine.line
        return self.once(identity, tuple(bound.items()), lambda: self.run(path, routine, bound)[1])

    def run(self, path: str, routine: Routine, bound: Mapping[str, Value]) -> tuple[Frame, Summary]:
        frame = Frame(self, path, routine.symbol)
        frame.is_template = path not in self.program.units
        frame.is_async = routine.is_async
        frame.variables.update(bound)
        for parameter in routine.parameters:
            if (parameter.annotation or parameter.default) and bound.get(parameter.name) is None:
                frame.variables[parameter.name] = parameters.unbound(frame, parameter)
        if routine.parameters and routine.parameters[0].name in ("self", "cls"):
            frame.receiver_name = routine.parameters[0].name
        frame.run(self.program.nodes(routine.body))
        frame.leaving = ""
        if frame.fills_cache:
            settle(frame, 0)
        if routine.is_async:
            self.seen.stalls += (effect for effect in frame.effects if effect.blocks)
        elif frame.yielded:
            frame.effects = [replace(e, is_lazy=True) if e.blocks else e for e in frame.effects]
        result = Collection(join_all(frame.yielded)) if frame.yielded else join_all(frame.results)
        result = assignments.annotated(frame, bounded(result), routine.returns)
        stores = receiver.attributes if type(receiver := frame.receiver) is Instance else ()
        fills = tuple([(name, bounded(frame.variables.get(name))) for name in frame.appended])
        effects = condensed(frame.effects, may_block=not routine.is_async)
        return frame, Summary(result, effects, stores, fills)
