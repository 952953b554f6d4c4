"""Which of the calls that nothing awaits give a promise or a coroutine."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, partial

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow.program import Program
from lobbi_hooks.analysis.dataflow.solver import Solver
from lobbi_hooks.analysis.javascript.queries import Queries
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.resolve.javascript import JsProgram
from lobbi_hooks.analysis.resolve.python import PythonProgram
from lobbi_hooks.analysis.resources.blocking_requests import rejecting_in
from lobbi_hooks.analysis.resources.facts import reading_of
from lobbi_hooks.analysis.schema.model import PRISMA
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.languages.awaits import Unawaited, Usage
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript import awaits as js
from lobbi_hooks.languages.javascript.call_sites import Call
from lobbi_hooks.languages.javascript.queries import readings_of
from lobbi_hooks.languages.javascript.tree import Node
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python import awaits as python
from lobbi_hooks.models.index import without_calls
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extraction import deep_recursion
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

_ALWAYS = "*"
"""Stands for the name of a call that may be a library's."""
_MOST_RELAYS = 8
_Targets = dict[str, list[tuple[str, str]]]
Found = Iterator[tuple[str, Unawaited, Symbol | None]]
"""Each file, call, and function of the project's that it runs."""


class Awaits(Struct, frozen=True, array_like=True):
    functions: dict[str, bool]
    """Those that give one. In Python, whether that is sure; in scripts, whether it may reject."""
    names: str
    """Those of `calls`, which are decoded only if one of these may be a coroutine's."""
    calls: bytes
    awaited: tuple[str, ...] = ()
    signatures: dict[str, bool] = {}
    relays: dict[str, Unawaited] = {}
    queries: dict[int, tuple[Call, bool]] = {}
    """By `at`, the calls that are written as queries, each with whether it is sent."""

    def among(self, names: set[str]) -> list[Unawaited]:
        if names.isdisjoint(self.names.split(" ")):
            return []
        calls = msgspec.msgpack.decode(self.calls, type=list[Unawaited])
        return [one for one in calls if one.name in names]


def _packed(functions: dict[str, bool], calls: list[Unawaited]) -> Awaits:
    names = " ".join(sorted({one.name for one in calls})) if calls else "-"
    return Awaits(functions, names, msgspec.msgpack.encode(calls))


def _in_module(module: PythonModule) -> Awaits:
    packed = _packed(python.coroutines_in(module), [one for _, one in python.unawaited_in(module)])
    return replace(packed, awaited=tuple(sorted(python.awaited_names(module))))


def _in_script(script: Script) -> Awaits:
    queries: dict[int, tuple[Call, bool]] = {}

    def marked(node: Node, call: Unawaited) -> Unawaited:
        is_plain = not call.taker and not call.needs_native
        if is_plain and (query := _query(script, node, call)):
            queries[call.at] = query
        elif not _is_of_library(script.names.called(node) or ""):
            return call
        return replace(call, name=_ALWAYS)

    calls = [marked(*one) for one in js.unawaited_in(script)]
    calls = [one for one in calls if one.usage is not Usage.UNSENT or one.at in queries]
    if js.uses_the_dom(script):
        calls = [one for one in calls if not one.is_everyday_in_browsers]
    relays = {key: marked(node, call) for key, node, call in js.relays_in(script)}
    rejecting = set(rejecting_in(reading_of(script))) if "async" in script.text else set()
    functions = {key: key in rejecting for key in js.promising_in(script)}
    signatures = dict(js.signatures_in(script))
    return replace(_packed(functions, calls), signatures=signatures, relays=relays, queries=queries)


def _query(script: Script, node: Node, call: Unawaited) -> tuple[Call, bool] | None:
    """A builder that a variable holds may be run through that."""
    readings = list(readings_of(script, node, unsent=True))
    is_sent = any(reading.is_sent() for _, reading in readings)
    is_whole = any(reading.starts_in(node) for _, reading in readings)
    if not (call.usage is not Usage.UNSENT if is_sent else is_whole):
        return None
    requests = tuple(request for request, _ in readings)
    return Call(None, call.written, call.line, call.line, requests=requests, at=call.at), is_sent


def _is_of_library(reference: str) -> bool:
    patterns = vocabulary().promises, vocabulary().requests
    return any(re.fullmatch(one, reference) for one in patterns)


PYTHON_AWAITS = Extractor(name="python-awaits", language=PYTHON, extract=_in_module, returns=Awaits)
JS_AWAITS = Extractor(name="js-awaits", language=JAVASCRIPT, extract=_in_script, returns=Awaits)


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _targets(program: Program, calls: dict[str, list[Unawaited]]) -> Iterator[tuple[str, _Targets]]:
    """Asks the call graph, with one stored query for each file."""
    sought = {path: " ".join(sorted({_place(one) for one in its})) for path, its in calls.items()}
    queries = {
        f"awaits {path}": f"{program.project.snapshot.content_id(path)} {places}"
        for path, places in sought.items()
    }

    def solve(query: str) -> _Targets:
        path, solver, found = query.removeprefix("awaits "), Solver(program), {}
        places = {(one.line, one.at): _place(one) for one in calls[path]}
        words = {_last(one.written).removesuffix("()") for one in calls[path]}
        for function in program.functions_with(path, words):
            for site in function.flow.sites:
                if place := places.get((site.lines[1], site.at)):
                    run = solver.memo.solve(partial(solver.graph.targets, site))
                    own = [(one.function.path, one.function.routine.symbol) for one in run.edges]
                    found[place] = [*own, *(("", without_calls(one)) for one in run.paths)]
        return found

    with deep_recursion():
        results = program.store.results(queries, solve, _Targets)
    return ((query.removeprefix("awaits "), found) for query, found in results.items())


def _place(call: Unawaited) -> str:
    return f"{call.line}:{call.at}"


def _by_call_graph(
    project: Project, kind: type[PythonProgram | JsProgram], calls: dict[str, list[Unawaited]]
) -> Iterator[tuple[str, Unawaited, list[Symbol]]]:
    for path, targets in _targets(project.once(kind), calls) if calls else ():
        for call in calls[path]:
            yield path, call, [Symbol(*one) for one in targets.get(_place(call), ())]


def _coroutine_functions(facts: Mapping[str, Awaits]) -> set[Symbol]:
    """A decorated one counts if its name is awaited somewhere."""
    awaited = {name for one in facts.values() for name in one.awaited}
    functions = ((path, *its) for path, one in facts.items() for its in one.functions.items())
    return {Symbol(path, key) for path, key, sure in functions if sure or _last(key) in awaited}


def coroutines(project: Project) -> Found:
    facts, symbols = project.facts(PYTHON_AWAITS), project.once(Symbols)
    own, by_name = _coroutine_functions(facts), vocabulary().coroutine_methods
    names = {_last(one.name) for one in own} | by_name
    known = own | {Symbol("", one) for one in vocabulary().coroutines}
    every = names | set(map(_last, vocabulary().coroutines))
    methods: dict[str, list[Unawaited]] = defaultdict(list)
    for path, one in facts.items():
        for call in one.among(every if one.functions else names):
            callee = symbols.resolve(path, call.reference or "")
            if callee in known:
                yield path, call, callee
            elif (call.in_async or call.name in names) and not _is_final(symbols, callee):
                methods[path].append(call)
    for path, call, targets in _by_call_graph(project, PythonProgram, methods):
        is_named = call.name in by_name and not any(one.path for one in targets)
        if is_named or (targets and known.issuperset(targets)):
            yield path, call, next(iter(targets), None)


def _is_final(symbols: Symbols, callee: Symbol | None) -> bool:
    return callee is not None and (not callee.path or symbols.definition(callee) is not None)


class Promises:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._symbols = project.once(JsSymbols)
        self._facts = project.facts(JS_AWAITS)
        self._signatures: dict[str, bool] = {}
        for name, promises in (s for one in self._facts.values() for s in one.signatures.items()):
            self._signatures[name] = promises and self._signatures.get(name, True)

    @cached_property
    def _names(self) -> set[str]:
        """A default import has an empty name."""
        facts = self._facts.values()
        keys = [key for one in facts for key in one.functions]
        keys += (name for name, promises in self._signatures.items() if promises)
        names = {"", _ALWAYS, *map(_last, keys)}
        relays = [(_last(key), call.name) for one in facts for key, call in one.relays.items()]
        while more := {name for name, inner in relays if inner in names} - names:
            names |= more
        return names

    @cached_property
    def _queries(self) -> Queries:
        files = ((path, one.queries.values()) for path, one in self._facts.items())
        work = {path: {"": tuple(call for call, _ in its)} for path, its in files if its}
        return Queries(self._project, work)

    def found(self) -> Found:
        injected: dict[str, list[Unawaited]] = defaultdict(list)
        for path, one in self._facts.items():
            for call in one.among(self._names):
                callee = self._symbols.function(path, call.reference)
                if usage := self._usage(path, call, callee, _MOST_RELAYS):
                    yield path, replace(call, usage=usage), callee
                elif self._is_injected(path, call):
                    injected[path].append(call)
        for path, call, targets in _by_call_graph(self._project, JsProgram, injected):
            if targets and all(self._of_function(call, one, 1) for one in targets):
                yield path, call, targets[0]

    def _is_injected(self, path: str, call: Unawaited) -> bool:
        """It is a method of a field of no known type."""
        is_field = call.written.startswith("this.") and call.written.count(".") > 1
        is_open = is_field and not call.taker and call.usage is not Usage.UNSENT
        return is_open and not call.declared and not self._symbols.resolve(path, call.reference)

    def _usage(self, path: str, call: Unawaited, callee: Symbol | None, depth: int) -> Usage | None:
        """None unless the call gives a promise that is so misused."""
        if callee:
            is_query = call.usage is Usage.UNSENT
            return call.usage if not is_query and self._of_function(call, callee, depth) else None
        if call.needs_native and not call.declared:
            return None
        if call.at in self._facts[path].queries and (path, call.at) in self._queries.found:
            return self._of_query(path, call)
        is_declared = any(map(self._signatures.get, call.declared))
        is_promise = is_declared or _is_of_library(self._symbols.outside(path, call.reference))
        return call.usage if is_promise and call.usage is not Usage.UNSENT else None

    def _of_query(self, path: str, call: Unawaited) -> Usage | None:
        """Prisma sends a query only once it is awaited."""
        request, _ = self._queries.found[path, call.at]
        is_sent = self._facts[path].queries[call.at][1]
        if call.usage is Usage.DROPPED and (not is_sent or request.orm == PRISMA):
            return Usage.UNSENT
        return call.usage if is_sent or call.usage in (Usage.TESTED, Usage.UNSENT) else None

    def _of_function(self, call: Unawaited, callee: Symbol, depth: int) -> bool:
        """To drop a promise that catches its own failures is to run it in the background."""
        facts, defined = self._facts.get(callee.path), self._symbols.definition(callee)
        if facts is None or defined is None or (call.needs_native and not defined.is_async):
            return False
        if callee.name in facts.functions:
            is_safe = defined.is_async and not facts.functions[callee.name] and not call.taker
            return not (is_safe and call.usage is Usage.DROPPED)
        if not depth or not (relay := facts.relays.get(callee.name)):
            return False
        inner = self._symbols.function(callee.path, relay.reference)
        return bool(self._usage(callee.path, replace(relay, usage=call.usage), inner, depth - 1))
