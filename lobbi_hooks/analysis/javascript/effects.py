"""What each function of a JS/TS file does that costs time, with all that it calls."""

from collections.abc import Iterator
from heapq import heappop, heappush

from msgspec.structs import replace

from lobbi_hooks.analysis.javascript.callers import Callers
from lobbi_hooks.analysis.javascript.handlers import JsHandlers
from lobbi_hooks.analysis.javascript.queries import Queries
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.libraries import STAT
from lobbi_hooks.analysis.libraries.blocking import javascript_libraries
from lobbi_hooks.analysis.orm_interpreter.effects import Effect, Step
from lobbi_hooks.analysis.orm_interpreter.values import Query
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript.call_sites import CallSite, Work, call_sites_of
from lobbi_hooks.languages.javascript.naming import symbol_of
from lobbi_hooks.languages.javascript.queries import LAZY, Request
from lobbi_hooks.languages.javascript.results import RETURNED
from lobbi_hooks.models.schema import CallRow
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

WORK = Extractor(
    name="javascript-work",
    language=JAVASCRIPT,
    extract=call_sites_of,
    returns=Work,
    reads_excluded=True,
)

QUERY, BLOCKING, ROWS, WRITE = "query", "blocking", "rows", "write"
"""What may be asked of a call: a query that a loop would repeat, a wait, the rows that it gives,
or any write."""


class Effects:
    """Each answer is the nearest and least guarded effect of its kind."""

    def __init__(self, project: Project) -> None:
        self.work = project.facts(WORK)
        self.functions: dict[Site, Symbol] = {}
        """Whose work each site is."""
        self.requests: dict[Site, Request] = {}
        self._symbols = project.once(JsSymbols)
        self._handlers = project.once(JsHandlers).by_symbol
        self.queries = Queries(project, self.work)
        self._libraries = project.once(javascript_libraries)
        self.callers = Callers(project, dict(self.work))
        self._known: dict[str, dict[tuple[Symbol, int, int], Effect]] = {}

    def site(self, function: Symbol, line: int, end_line: int) -> Site:
        handler = self._handlers.get(function)
        name = handler.title.removesuffix("()") if handler else symbol_of(function.name)
        site = Site(function.path, line, end_line, name)
        self.functions[site] = function
        return site

    def query(self, function: Symbol, call: CallSite) -> Query | None:
        if (function.path, call.at) not in self.queries.found:
            return None
        return self.queries.of(call, self.site(function, call.line, call.end_line))

    def of_call(self, function: Symbol, call: CallSite, asked: str) -> Effect | None:
        if asked not in self._known:
            self._known[asked] = self._solved(asked)
        return self._known[asked].get((function, call.at, call.line))

    def _solved(self, asked: str) -> dict[tuple[Symbol, int, int], Effect]:
        """Each effect is handed up the call graph, the nearest first, however far that is."""
        effects: dict[tuple[Symbol, int, int], Effect] = {}
        waiting: list[tuple[tuple[bool, int, int], int, int, Symbol, Effect]] = []
        done: set[Symbol] = set()

        def note(function: Symbol, call: CallSite, effect: Effect) -> None:
            effects[function, call.at, call.line] = effect
            # A loop or an async function answers for what is inside it.
            is_reported = call.in_async if asked == BLOCKING else call.turn is not None
            if asked == WRITE or (not is_reported and (asked != ROWS or call.fate == RETURNED)):
                effect = replace(effect, guards=effect.guards + call.guards)
                heappush(waiting, (_remoteness(effect), call.at, len(effects), function, effect))

        for path, functions in self.work.items():
            for function, call in (
                (Symbol(path, k), c) for k, its in functions.items() for c in its
            ):
                if not call.is_done_once and (effect := self._direct(function, call, asked)):
                    note(function, call, effect)
        while waiting:
            *_, callee, inner = heappop(waiting)
            for function, call in self.callers.of(callee) if callee not in done else ():
                is_modelled = asked == BLOCKING and any(
                    self._modelled(function.path, call.reference)
                )
                if not (
                    call.is_done_once or is_modelled or (function, call.at, call.line) in effects
                ):
                    name = call.written.removeprefix("this.") or "a function"
                    chain = (
                        Step(self.site(function, call.line, call.end_line), f"{name}()"),
                        *inner.chain,
                    )
                    note(function, call, replace(inner, chain=chain, inner_guards=inner.guards))
            done.add(callee)
        return effects

    def _direct(self, function: Symbol, call: CallSite, asked: str) -> Effect | None:
        if asked != BLOCKING:
            effect = self._own(function, call)
            return None if effect and asked == WRITE and effect.kind != WRITE else effect
        name, row = next(self._modelled(function.path, call.reference), ("", None))
        if row is None or row.effect != "blocking":
            return None
        site = self.site(function, call.line, call.end_line)
        return Effect(
            kind="block",
            site=site,
            what=f"{name}()",
            blocks=row.waits_for,
            model_row=row.origin,
            is_brief=row.brief,
        )

    def _modelled(self, path: str, reference: str | None) -> Iterator[tuple[str, CallRow]]:
        """The rows that say whether a call blocks, each with the call's name."""
        library = self._symbols.outside(path, reference)
        name = library.replace(":", ".").rstrip(".")
        finders = (
            (self._symbols.declared, self._symbols.resolve) if self._libraries.has_optional else ()
        )
        for own in filter(None, (find(path, reference) for find in finders)):
            yield from ((own.name, row) for row in self._libraries.of_own(own) if row.effect)
        yield from ((name, row) for row in self._libraries.of_reference(library) if row.effect)

    def _own(self, function: Symbol, call: CallSite) -> Effect | None:
        query = self.query(function, call)
        if query is None or query.row.origin is None:
            return None
        request, model = self.queries.found[function.path, call.at]
        self.requests[query.row.origin] = request
        what = f"{request.method}() " + (f"on {model.name}" if request.orm else "of SQL")
        what = f"a load of {model.name}.{request.method}" if request.orm == LAZY else what
        return Effect(kind=request.statement.kind, site=query.row.origin, what=what, query=query)


def _remoteness(effect: Effect) -> tuple[bool, int, int]:
    is_quick = effect.blocks == STAT or effect.is_brief
    is_minor = is_quick or bool(effect.query and effect.query.limit is not None)
    return is_minor, effect.guards, len(effect.chain)
