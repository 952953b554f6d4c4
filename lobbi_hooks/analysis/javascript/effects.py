"""What each function of a script does that costs time, with all that it calls."""

from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.flow.effects import Effect, Step
from lobbi_hooks.analysis.flow.values import Query
from lobbi_hooks.analysis.javascript.handlers import ScriptHandlers
from lobbi_hooks.analysis.javascript.queries import Queries
from lobbi_hooks.analysis.javascript.symbols import ScriptSymbols
from lobbi_hooks.analysis.libraries import STAT
from lobbi_hooks.analysis.libraries.blocking import javascript_libraries
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript.naming import symbol_of
from lobbi_hooks.languages.javascript.results import RETURNED
from lobbi_hooks.languages.javascript.work import Call, Work, work_of
from lobbi_hooks.models.schema import CallRow
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

WORK = Extractor(
    name="javascript-work", language=JAVASCRIPT, extract=work_of, returns=Work, reads_excluded=True
)

_DEEPEST = 8
QUERY, BLOCKING, ROWS = "query", "blocking", "rows"
"""What may be asked of a call: a query that a loop would repeat, a wait, or the rows it gives."""


class Effects:
    """Each answer is the nearest and least guarded effect of its kind."""

    def __init__(self, project: Project) -> None:
        self.work = project.facts(WORK)
        self.functions: dict[Site, Symbol] = {}
        """Whose work each site is."""
        self._symbols = project.once(ScriptSymbols)
        self._handlers = project.once(ScriptHandlers).by_symbol
        self._queries = Queries(project)
        self._libraries = project.once(javascript_libraries)
        self._known: dict[tuple[Symbol, str, int], Effect | None] = {}

    def site(self, function: Symbol, line: int, end_line: int) -> Site:
        handler = self._handlers.get(function)
        name = handler.title.removesuffix("()") if handler else symbol_of(function.name)
        site = Site(function.path, line, end_line, name)
        self.functions[site] = function
        return site

    def query(self, function: Symbol, call: Call) -> Query | None:
        site = self.site(function, call.line, call.end_line) if call.request else None
        return self._queries.of(call, site) if site else None

    def of_call(self, function: Symbol, call: Call, asked: str, depth: int = 0) -> Effect | None:
        if call.is_done_once:
            return None
        if asked == BLOCKING:
            for name, row in self._modelled(function.path, call.reference):
                site = self.site(function, call.line, call.end_line)
                effect = Effect(kind="block", site=site, what=f"{name}()", blocks=row.waits_for)
                return replace(effect, model_row=row.origin) if row.effect == "blocking" else None
        elif own := self._own(function, call):
            return own
        callee = self._symbols.function(function.path, call.reference)
        inner = self._of_function(callee, asked, depth + 1) if callee and depth < _DEEPEST else None
        if inner is None:
            return None
        name = call.written.removeprefix("this.") or "a function"
        step = Step(self.site(function, call.line, call.end_line), f"{name}()")
        return replace(inner, chain=(step, *inner.chain), inner_guards=inner.guards)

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

    def _own(self, function: Symbol, call: Call) -> Effect | None:
        query = self.query(function, call)
        if query is None or call.request is None or query.row.origin is None:
            return None
        subject = f"on {query.row.model.name}" if call.request.accessor else "of SQL"
        what = f"{call.request.method}() {subject}"
        return Effect(
            kind=call.request.statement.kind, site=query.row.origin, what=what, query=query
        )

    def _of_function(self, function: Symbol, asked: str, depth: int) -> Effect | None:
        # With the depth in the key, an answer does not depend on who asked first.
        key = function, asked, depth
        if key not in self._known:
            found = self._candidates(function, asked, depth)
            self._known[key] = min(found, key=_remoteness, default=None)
        return self._known[key]

    def _candidates(self, function: Symbol, asked: str, depth: int) -> Iterator[Effect]:
        for call in self.work.get(function.path, {}).get(function.name, ()):
            # A loop or an async function answers for what is inside it.
            is_reported = call.in_async if asked == BLOCKING else call.turn is not None
            is_relevant = not is_reported and (asked != ROWS or call.fate == RETURNED)
            if is_relevant and (effect := self.of_call(function, call, asked, depth)):
                yield replace(effect, guards=effect.guards + call.guards)


def _remoteness(effect: Effect) -> tuple[bool, int, int]:
    is_minor = effect.blocks == STAT or bool(effect.query and effect.query.limit is not None)
    return is_minor, effect.guards, len(effect.chain)
