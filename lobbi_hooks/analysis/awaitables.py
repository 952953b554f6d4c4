"""Which of the calls that nothing awaits give a promise or a coroutine."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, partial

from msgspec.structs import replace

from lobbi_hooks.analysis.await_facts import ALWAYS, JS_AWAITS, PYTHON_AWAITS, Awaits, is_of_library
from lobbi_hooks.analysis.dataflow.program import FlowProgram
from lobbi_hooks.analysis.javascript.queries import Queries
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.resolve.javascript import JsProgram
from lobbi_hooks.analysis.resolve.js_edits import any_edit_of
from lobbi_hooks.analysis.resolve.python import PythonProgram
from lobbi_hooks.analysis.schema.model import PRISMA
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.languages.awaits import Unawaited, Usage
from lobbi_hooks.models.index import without_calls
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extraction import deep_recursion
from lobbi_hooks.project.project import Project

_MOST_RELAYS = 8
_Targets = dict[str, list[tuple[str, str]]]
Found = Iterator[tuple[str, Unawaited, Symbol | None]]
"""Each file, call, and function of the project's that it runs."""


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _targets(program: FlowProgram, calls: dict[str, list[Unawaited]]) -> dict[str, _Targets]:
    """Asks the call graph, with one stored query for each file."""
    sought = {
        path: " ".join(sorted({_place(unawaited) for unawaited in its}))
        for path, its in calls.items()
    }
    contents = program.project.snapshot.content_ids(sought)
    queries = {
        path: f"{content} {sought[path]}" for path, content in zip(sought, contents, strict=True)
    }

    def solve(path: str) -> _Targets:
        from lobbi_hooks.analysis.dataflow.solver import Solver

        solver, found = Solver(program), {}
        places = {(unawaited.line, unawaited.at): _place(unawaited) for unawaited in calls[path]}
        words = {_last(unawaited.written).removesuffix("()") for unawaited in calls[path]}
        for function in program.functions_with(path, words):
            for site in function.flow.sites:
                if place := places.get((site.lines[1], site.at)):
                    run = solver.memo.solve(partial(solver.graph.targets, site))
                    own = [(edge.function.path, edge.function.routine.symbol) for edge in run.edges]
                    program.note(*(any_edit_of(home) for home, key in own if "@" in key))
                    found[place] = [*own, *(("", without_calls(one)) for one in run.paths)]
        return found

    with deep_recursion():
        return program.store.results("awaits", queries, solve, _Targets)


def _place(call: Unawaited) -> str:
    return f"{call.line}:{call.at}"


def _by_call_graph(
    project: Project, kind: type[PythonProgram | JsProgram], calls: dict[str, list[Unawaited]]
) -> Iterator[tuple[str, Unawaited, list[Symbol]]]:
    for path, targets in _targets(project.once(kind), calls).items() if calls else ():
        for call in calls[path]:
            yield path, call, [Symbol(*one) for one in targets.get(_place(call), ())]


def _coroutine_functions(facts: Mapping[str, Awaits]) -> set[Symbol]:
    """A decorated one counts if its name is awaited somewhere."""
    awaited = {name for awaits in facts.values() for name in awaits.awaited}
    functions = ((path, *its) for path, awaits in facts.items() for its in awaits.functions.items())
    return {Symbol(path, key) for path, key, sure in functions if sure or _last(key) in awaited}


def coroutines(project: Project) -> Found:
    facts, symbols = project.facts(PYTHON_AWAITS), project.once(Symbols)
    own, by_name = _coroutine_functions(facts), vocabulary().coroutine_methods
    names = {_last(symbol.name) for symbol in own} | by_name
    known = own | {Symbol("", coroutine) for coroutine in vocabulary().coroutines}
    every = names | set(map(_last, vocabulary().coroutines))
    methods: dict[str, list[Unawaited]] = defaultdict(list)
    for path, awaits in facts.items():
        for call in awaits.among(every if awaits.functions else names):
            callee = symbols.resolve(path, call.reference or "")
            if callee in known:
                yield path, call, callee
            elif (call.in_async or call.name in names) and not _is_final(symbols, callee):
                methods[path].append(call)
    for path, call, targets in _by_call_graph(project, PythonProgram, methods):
        is_named = call.name in by_name and not any(target.path for target in targets)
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
        keys = [key for awaits in facts for key in awaits.functions]
        keys += (name for name, promises in self._signatures.items() if promises)
        names = {"", ALWAYS, *map(_last, keys)}
        relays = [
            (_last(key), call.name) for awaits in facts for key, call in awaits.relays.items()
        ]
        while more := {name for name, inner in relays if inner in names} - names:
            names |= more
        return names

    @cached_property
    def _queries(self) -> Queries:
        files = ((path, awaits.queries.values()) for path, awaits in self._facts.items())
        work = {path: {"": tuple(call for call, _ in its)} for path, its in files if its}
        return Queries(self._project, work)

    def found(self) -> Found:
        injected: dict[str, list[Unawaited]] = defaultdict(list)
        for path, awaits in self._facts.items():
            for call in awaits.among(self._names):
                callee = self._symbols.function(path, call.reference)
                if usage := self._usage(path, call, callee, _MOST_RELAYS):
                    yield path, replace(call, usage=usage), callee
                elif self._is_injected(path, call):
                    injected[path].append(call)
        for path, call, targets in _by_call_graph(self._project, JsProgram, injected):
            if targets and all(self._of_function(call, target, 1) for target in targets):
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
        is_promise = is_declared or is_of_library(self._symbols.outside(path, call.reference))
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
