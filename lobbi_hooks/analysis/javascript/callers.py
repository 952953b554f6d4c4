"""The reverse call graph of JS/TS, along which effects pass up to callers."""

import re
from collections import defaultdict
from functools import cache, cached_property, partial

from lobbi_hooks.analysis.javascript.handlers import JsHandlers
from lobbi_hooks.analysis.javascript.modules import JsModules
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.resolve.javascript import JsProgram
from lobbi_hooks.analysis.resolve.js_edits import any_edit_of
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.javascript.call_sites import CallSite, Work
from lobbi_hooks.project.extraction import deep_recursion
from lobbi_hooks.project.project import Project
from lobbi_hooks.store.queries import Edit

Caller = tuple[Symbol, CallSite]
_Places = list[tuple[str, int]]
_SAVES_CALLS = r"(?i)cache|memo|loader|batch|debounce|throttle|once|lazy|queue|^$"


class Callers:
    def __init__(self, project: Project, work: dict[str, Work]) -> None:
        self._project = project
        self._work = work
        self._indirect = cache(self._searched)

    def of(self, function: Symbol) -> list[Caller]:
        """By its name, and by the call graph where it is a method or is handed on."""
        found = list(self._by_name.get(function, ()))
        for path, at in self._indirect(function):
            calls = ((key, call) for key, its in self._work.get(path, {}).items() for call in its)
            found += ((Symbol(path, key), call) for key, call in calls if call.at == at)
        return found

    @cached_property
    def _by_name(self) -> dict[Symbol | None, list[Caller]]:
        found = defaultdict(list)
        for path, functions in self._work.items():
            for key, calls in functions.items():
                for call in calls:
                    found[self._callee(path, call.reference)].append((Symbol(path, key), call))
        return found

    def _callee(self, path: str, reference: str | None) -> Symbol | None:
        """Also through a wrapper, unless that saves, joins or puts off calls."""
        symbols = self._project.once(JsSymbols)
        if function := symbols.function(path, reference):
            return function
        wrapped = list(self._project.once(JsHandlers).behind(path, reference))
        made = symbols.declared(path, reference) if len(wrapped) == 1 else None
        maker = made and self._project.once(JsModules).structures[made.path].variables[made.name]
        return wrapped[0] if made and not re.search(_SAVES_CALLS, maker or "") else None

    def _searched(self, function: Symbol) -> _Places:
        program = self._project.once(JsProgram)
        *owner, name = function.name.split(".")
        is_override = owner and program.index[f"def:{name}"]
        if not function.name or not (is_override or "@" in name or program.index[f"given:{name}"]):
            return []
        query = f"callers {function.path} {function.name}"
        with deep_recursion():
            search = partial(_places, program, function)
            return program.store.results(query, {query: ""}, search, _Places, _moved)[query]


def _places(program: JsProgram, symbol: Symbol, _: str) -> _Places:
    """A callback is called, in effect, by whoever hands it to a function of the project's."""
    from lobbi_hooks.analysis.dataflow.solver import Solver

    solver = Solver(program)
    functions = program.functions_with(symbol.path, ())
    function = next((func for func in functions if func.routine.symbol == symbol.name), None)
    edges = solver.memo.solve(partial(solver.graph.callers, function)) if function else ()
    sites = (
        edge.within.site if edge.within else edge.site
        for edge in edges
        if edge.within or edge.is_bound
    )
    program.note(*[any_edit_of(symbol.path)] * ("@" in symbol.name or not function))
    return [(site.function.path, site.at) for site in sites]


def _moved(_: str, places: _Places, edited: str, edit: Edit) -> _Places:
    return [(path, edit.at(at) if path == edited else at) for path, at in places]
