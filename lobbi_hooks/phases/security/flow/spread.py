"""Following request data from function to function, across the project."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.phases.security.flow.calls import look_up
from lobbi_hooks.phases.security.flow.forms import MAPPINGS, TEXTS, Form, after
from lobbi_hooks.phases.security.flow.origins import Origin
from lobbi_hooks.phases.security.flow.sinks import Use
from lobbi_hooks.phases.security.flow.summaries import FLOWS, Sink, Summary
from lobbi_hooks.project.project import Project

_MODEL_BASES = (
    *("django.db.models.", "django.contrib.auth.models.", "django.contrib.auth.base_user."),
    *("django.contrib.gis.db.models.", "sqlalchemy.orm.DeclarativeBase", "peewee.Model"),
    *("mongoengine.Document", "mongoengine.DynamicDocument", "tortoise.models.Model"),
)
_DEEPEST = 24


class Taint(Struct, frozen=True):
    form: Form
    trail: tuple[Evidence, ...]


class _Frame(Struct, frozen=True):
    """One function, with what its caller gave it. Trails start afresh in each."""

    function: Symbol
    given: tuple[tuple[str, Form], ...] = ()


class _Carried(Struct, frozen=True):
    taint: Taint
    parameter: tuple[str, Form] | None = None
    """Set if it entered through the frame's parameter, so that the caller knows its start."""


class _Outcome(Struct, frozen=True):
    returned: Sequence[_Carried] = ()
    reached: Sequence[tuple[Sink, _Carried]] = ()


class Spread:
    def __init__(self, project: Project) -> None:
        self._symbols = project.once(Symbols)
        self._flows = project.facts(FLOWS)
        self._outcomes: dict[_Frame, _Outcome] = {}
        self._calls: dict[tuple[_Frame, int], _Outcome] = {}
        self._depth = 0

    def reached(self) -> Iterator[tuple[Sink, Taint]]:
        """Each sink that request data gets to, once for each function in which it sets out."""
        starts: list[Symbol] = []
        callers: dict[str, list[Symbol]] = defaultdict(list)
        for path, flows in self._flows.items():
            for name, summary in flows.functions.items():
                starts += [Symbol(path, name)] if summary.reads_request else []
                for call in summary.calls:
                    callers[call.target.rpartition(".")[2]].append(Symbol(path, name))
        for function in starts:
            outcome = self._outcome(_Frame(function))
            yield from ((sink, carried.taint) for sink, carried in outcome.reached)
            if outcome.returned:
                starts.extend(callers.pop(function.name.rpartition(".")[2], ()))

    def _functions(self, path: str) -> Mapping[str, Summary]:
        return self._flows[path].functions if path in self._flows else {}

    def _summary(self, function: Symbol) -> Summary:
        return self._flows[function.path].functions[function.name]

    def _outcome(self, frame: _Frame) -> _Outcome:
        if frame not in self._outcomes:
            self._outcomes[frame] = _Outcome()  # recursion adds nothing new
            summary = self._summary(frame.function)
            reached = [
                (sink, carried)
                for sink in summary.sinks
                for carried in self._carried(frame, sink.origins)
                if self._harms(frame.function.path, sink, carried.taint.form)
            ]
            for number, call in enumerate(summary.calls):
                reached += self._call(frame, number).reached if call.arguments else ()
            distinct = {(id(sink), one.parameter): (sink, one) for sink, one in reversed(reached)}
            returned = self._carried(frame, summary.returns)
            self._outcomes[frame] = _Outcome(returned, list(reversed(distinct.values())))
        return self._outcomes[frame]

    def _carried(self, frame: _Frame, origins: Sequence[Origin]) -> list[_Carried]:
        found: dict[tuple[Form, tuple[str, Form] | None], _Carried] = {}
        path = frame.function.path
        for origin in origins:
            built = [Evidence(path, *at, "It is built into text here.") for at in origin.formatted]
            for start in self._starts(frame, origin):
                if form := after(start.taint.form, origin.steps):
                    # Every place is kept, so that bandit's finding on each of them merges.
                    known = found.get((form, start.parameter), start)
                    trail = tuple(dict.fromkeys([*known.taint.trail, *start.taint.trail, *built]))
                    found[form, start.parameter] = _Carried(Taint(form, trail), start.parameter)
        return list(found.values())

    def _starts(self, frame: _Frame, origin: Origin) -> Sequence[_Carried]:
        if origin.call is not None:
            return self._call(frame, origin.call).returned
        if origin.form:
            read = Evidence(
                frame.function.path, origin.line, origin.line, "The request is read here."
            )
            return [_Carried(Taint(origin.form, (read,)))]
        return [
            _Carried(Taint(one[1], ()), one) for one in frame.given if one[0] == origin.parameter
        ]

    def _call(self, frame: _Frame, number: int) -> _Outcome:
        if (frame, number) not in self._calls and self._depth < _DEEPEST:
            self._calls[frame, number] = _Outcome()  # a loop may feed a call its own result
            self._depth += 1
            self._calls[frame, number] = self._entered(frame, number)
            self._depth -= 1
        return self._calls.get((frame, number), _Outcome())

    def _entered(self, frame: _Frame, number: int) -> _Outcome:
        path, call = frame.function.path, self._summary(frame.function).calls[number]
        callee = look_up(self._symbols, path, call.target, self._functions)
        if callee is None:
            return _Outcome()
        signature = self._summary(callee).signature
        given = {
            (signature.parameter(name), carried.taint.form): carried
            for name, origins in call.arguments.items()
            if signature.parameter(name) != signature.rest
            for carried in self._carried(frame, origins)
        }
        inner = self._outcome(_Frame(callee, tuple(sorted(given))))
        passed = Evidence(path, *call.lines, f"It is passed to {callee.name}().")
        back = Evidence(path, *call.lines, f"{callee.name}() returns it.")

        def outside(carried: _Carried) -> _Carried:
            form, trail = carried.taint.form, carried.taint.trail
            if carried.parameter is None:
                return _Carried(Taint(form, (*trail, back)))
            start = given[carried.parameter]
            return _Carried(Taint(form, (*start.taint.trail, passed, *trail)), start.parameter)

        reached = [(sink, outside(one)) for sink, one in inner.reached if one.parameter]
        return _Outcome([outside(one) for one in inner.returned], reached)

    def _harms(self, path: str, sink: Sink, form: Form) -> bool:
        if form not in (MAPPINGS if sink.use is Use.MAPPING else TEXTS):
            return False
        return not sink.model or self._is_model(self._symbols.resolve(path, sink.model))

    def _is_model(self, symbol: Symbol | None) -> bool:
        if symbol is None:
            return False
        if any(base.startswith(_MODEL_BASES) for base in self._symbols.library_bases(symbol)):
            return True
        own = (base for base in self._symbols.lineage(symbol) if base.path in self._flows)
        return any(base.name in self._flows[base.path].tables for base in own)
