"""The functions that run again for each request: no memoised function lies on the way to them."""

from collections.abc import Callable, Iterable
from functools import cached_property

from lobbi_hooks.analysis.execution_context import ExecutionContext
from lobbi_hooks.analysis.graphs import reachable, reached_from
from lobbi_hooks.analysis.javascript.handlers import JsHandlers
from lobbi_hooks.analysis.orm_interpreter.effects import Place
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.resources.facts import servings
from lobbi_hooks.analysis.resources.links import Links
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.project.project import Project


class Repetition:
    """Use as `project.once(Repetition)`, with `HEAT_FACTS` and `RESOURCE_FACTS` as needs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._entries: dict[Symbol, Symbol | None] = {}
        files = project.once(servings).items()
        self._keepers = {
            Symbol(path, key) for path, resources in files for key in resources.keepers
        }

    def entry_to(self, function: Symbol) -> Symbol | None:
        """The nearest place where requests enter that run it each time."""
        if JAVASCRIPT.claims(function.path):
            return self._scripts.get(function)
        if function not in self._entries:
            self._entries[function] = self._in_python(function)
        return self._entries[function]

    def _in_python(self, function: Symbol) -> Symbol | None:
        callers = self._project.once(ExecutionContext).callers
        # Only what leads to it matters, and that is little of the call graph.
        above = set(reachable([(function.path, function.name)], lambda at: callers.get(at, ())))
        seen = self._project.once(ProgramEffects).seen

        def among(places: Iterable[Place]) -> list[Symbol]:
            return [Symbol(*place) for place in sorted(above.intersection(places))]

        def callees(caller: Symbol) -> list[Symbol]:
            return among(seen.calls.get((caller.path, caller.name), ()))

        return self._reached(among(seen.entries), callees).get(function)

    @cached_property
    def _scripts(self) -> dict[Symbol, Symbol]:
        handlers = self._project.once(JsHandlers).by_symbol.values()
        # Next.js renders a page once, at build time, unless it depends on the request.
        entries = (
            handler.symbol
            for handler in handlers
            if handler.method != "page" or not _is_default(handler.symbol)
        )
        return self._reached(entries, self._project.once(Links).callees)

    def _reached(
        self, entries: Iterable[Symbol], callees: Callable[[Symbol], Iterable[Symbol]]
    ) -> dict[Symbol, Symbol]:
        def forgetful(functions: Iterable[Symbol]) -> Iterable[Symbol]:
            return (function for function in functions if function not in self._keepers)

        return reached_from(forgetful(entries), lambda symbol: forgetful(callees(symbol)))


def _is_default(page: Symbol) -> bool:
    return page.name not in ("getServerSideProps", "load")
