"""The functions that run again for each request: no memoised function lies on the way to them."""

from collections.abc import Iterable
from functools import cached_property

from lobbi_hooks.analysis.graphs import reached_from
from lobbi_hooks.analysis.javascript.handlers import JsHandlers
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.resources.facts import servings
from lobbi_hooks.analysis.resources.links import Links
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.project.project import Project


class Repetition:
    """Use as `project.once(Repetition)`, with `HEAT_FACTS` and `SERVING_FACTS` as needs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        files = project.once(servings).items()
        self._keepers = {Symbol(path, key) for path, one in files for key in one.keepers}

    def entry_to(self, function: Symbol) -> Symbol | None:
        """The nearest place where requests enter that run it each time."""
        return (self._scripts if JAVASCRIPT.claims(function.path) else self._python).get(function)

    @cached_property
    def _scripts(self) -> dict[Symbol, Symbol]:
        handlers = self._project.once(JsHandlers).by_symbol.values()
        # Next.js renders a page once, at build time, unless it depends on the request.
        entries = (
            one.symbol for one in handlers if one.method != "page" or not _is_default(one.symbol)
        )
        return self._reached(entries)

    @cached_property
    def _python(self) -> dict[Symbol, Symbol]:
        entries = self._project.once(ProgramEffects).seen.entries
        return self._reached(Symbol(*one) for one in sorted(entries))

    def _reached(self, entries: Iterable[Symbol]) -> dict[Symbol, Symbol]:
        def forgetful(functions: Iterable[Symbol]) -> Iterable[Symbol]:
            return (one for one in functions if one not in self._keepers)

        callees = self._project.once(Links).callees
        return reached_from(forgetful(entries), lambda one: forgetful(callees(one)))


def _is_default(page: Symbol) -> bool:
    return page.name not in ("getServerSideProps", "load")
