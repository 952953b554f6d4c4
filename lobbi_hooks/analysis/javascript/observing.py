"""JS/TS effects, in the form of the observations that the ORM interpreter makes of Python."""

from collections import defaultdict

from msgspec.structs import replace

from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.javascript.calls import JS_CALL_FACTS, JsCalls
from lobbi_hooks.analysis.javascript.effects import BLOCKING, QUERY, ROWS, WORK, WRITE, Effects
from lobbi_hooks.analysis.javascript.handlers import JsHandler, JsHandlers
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.libraries import STAT
from lobbi_hooks.analysis.libraries.blocking import javascript_libraries
from lobbi_hooks.analysis.orm_interpreter.effects import Effect, Observations, Repeat, Sent, Waste
from lobbi_hooks.analysis.orm_interpreter.values import Query
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.resolve.javascript import JS_CODE, JS_WORDS
from lobbi_hooks.analysis.schema.model import Shape
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.javascript.call_sites import CallSite, Iteration
from lobbi_hooks.languages.javascript.queries import Request
from lobbi_hooks.languages.javascript.results import LISTED, RETURNED, Need
from lobbi_hooks.models.orms import dialects
from lobbi_hooks.project.project import Project

JS_WORK_FACTS = (*JS_CALL_FACTS, WORK, JS_CODE, JS_WORDS)

RESOLVER = "the resolver, which runs for each item of its parent"
_FEW_COLUMNS, _MANY_COLUMNS = 3, 10


class JsObserver:
    def __init__(self, project: Project, seen: Observations) -> None:
        self._seen = seen
        self._effects = project.once(Effects)
        self._calls = project.once(JsCalls)
        self._handlers = project.once(JsHandlers).by_symbol
        self._symbols = project.once(JsSymbols)
        self._reaching: dict[Symbol, list[JsHandler]] = {}
        self._stalls: dict[Symbol, list[Effect]] = defaultdict(list)
        work = self._effects.work
        calls = [
            (Symbol(path, key), call)
            for path, functions in work.items()
            for key, calls in functions.items()
            for call in calls
        ]
        # Most front ends do neither, and need not be followed.
        if self._effects.queries.found:
            for function, call in calls:
                self._observe_queries(function, call)
        if project.once(javascript_libraries).has_optional or any(
            "sync" in (call.reference or "").lower() for _, call in calls
        ):
            for function, call in calls:
                self._observe_blocking(function, call)
        for function, effects in self._stalls.items():
            is_served = self._calls.handler_reaching(function)
            seen.stalls += effects if is_served else [_as_one(effects)]

    def handlers_of(self, site: Site) -> list[JsHandler]:
        """Those that are seen to run it."""
        function = self._effects.functions.get(site)
        if function and function not in self._reaching:
            above = reachable([function], self._callers_of)
            nearest = map(self._calls.handler_reaching, above)
            self._reaching[function] = [self._handlers[s] for s in dict.fromkeys(nearest) if s]
        return self._reaching[function] if function else []

    def _callers_of(self, function: Symbol) -> list[Symbol]:
        is_top = function in self._handlers
        return [] if is_top else [caller for caller, _ in self._effects.callers.of(function)]

    def is_command(self, site: Site) -> bool:
        function = self._effects.functions.get(site)
        return bool(function and (not function.name or self._calls.is_command(function)))

    def writes(self, function: Symbol, loop: Site | None = None) -> bool:
        """It changes the database, itself or through a call; or that loop of it does."""
        calls = self._effects.work.get(function.path, {}).get(function.name, ())
        inside = (call for call in calls if not loop or (call.turn and call.turn.line == loop.line))
        return any(self._effects.of_call(function, inner, WRITE) for inner in inside)

    def request_at(self, site: Site) -> Request:
        return self._effects.requests[site]

    def is_near_handler(self, loop: Site) -> bool:
        """It is in a handler, or in a function that one calls."""
        function = self._effects.functions[loop]
        return any(symbol in self._handlers for symbol in (function, *self._callers_of(function)))

    def turn_writes(self, loop: Site) -> bool:
        return self.writes(self._effects.functions[loop], loop)

    def _observe_blocking(self, function: Symbol, call: CallSite) -> None:
        if not (call.in_async or function in self._handlers):
            return
        if effect := self._effects.of_call(function, call, BLOCKING):
            self._stalls[function].append(effect)

    def _observe_queries(self, function: Symbol, call: CallSite) -> None:
        if query := self._effects.query(function, call):
            self._seen.searches[query.conditions] = None
            request, _ = self._effects.queries.found[function.path, call.at]
            waste = self._waste(function, query, request, request.need) if request.need else None
            self._seen.wastes += [waste] if waste else []
        if call.turn:
            self._observe_loop(function, call, call.turn)
        elif function in self._handlers and self._handlers[function].per_item:
            self._observe_resolver(function, call)
        if call.fate:
            self._observe_response(function, call)

    def _observe_loop(self, function: Symbol, call: CallSite, turn: Iteration) -> None:
        effect = self._effects.of_call(function, call, QUERY)
        if effect is None:
            return
        origins = self._effects.work[function.path][function.name]
        rows = (self._effects.of_call(function, c, ROWS) for c in origins if c.line == turn.origin)
        source = next((other.query for other in rows if other and other.site != effect.site), None)
        loop = self._effects.site(function, turn.line, turn.end_line)
        note = f"the loop over {turn.source}" if turn.source else "the loop"
        repeated = replace(effect, guards=effect.guards + turn.guards)
        held = self._symbols.declared(function.path, turn.reference)
        is_fixed = bool(held and held.path and "." not in held.name and "()" not in held.name)
        repeat = Repeat(loop, note, source, repeated, turn.size, is_fixed, turn.is_bare)
        self._seen.repeats.append(repeat)

    def _observe_resolver(self, function: Symbol, call: CallSite) -> None:
        effect, place = (
            self._effects.of_call(function, call, QUERY),
            self._symbols.definition(function),
        )
        if effect and place and not (request := self._effects.requests[effect.site]).is_joined:
            loop = self._effects.site(function, place.line, place.line)
            repeated = replace(effect, guards=effect.guards + call.guards)
            is_bare = request.is_one and call.fate == RETURNED
            self._seen.repeats.append(Repeat(loop, RESOLVER, None, repeated, is_bare=is_bare))

    def _observe_response(self, function: Symbol, call: CallSite) -> None:
        handler = self._handlers.get(function)
        # Express and Koa pay no heed to what a handler returns.
        answers = handler and (call.fate != RETURNED or handler.framework not in ("express", "koa"))
        effect = self._effects.of_call(function, call, ROWS) if answers else None
        if handler and effect and effect.query and effect.kind == "read":
            site = self._effects.site(function, call.line, call.end_line)
            is_page = call.fate == LISTED or handler.method == "page"
            self._seen.sent.append(
                Sent(site, effect.query, "paginate it", site if is_page else None)
            )

    def _waste(self, function: Symbol, query: Query, request: Request, need: Need) -> Waste | None:
        site = self._effects.site(function, need.line, need.line)
        if need.what != "fields":
            return Waste(need.what, site, query) if query.limit is None else None
        fields = query.row.model.fields
        is_plain = not request.orm or dialects()[request.orm].orm.plain_rows
        if not is_plain and not all(
            field in fields or field in request.includes for field in need.fields
        ):
            return None
        if unread := tuple(name for name in request.includes if name not in need.fields):
            return Waste("prefetch", site, query, unread)
        if counted := _only_counted(query, request, need):
            return Waste("sizes", site, query, counted)
        columns = {name: field for name, field in fields.items() if field.shape is Shape.COLUMN}
        rest = [column for name, column in columns.items() if name not in need.fields]
        is_narrow = len(need.fields) <= _FEW_COLUMNS and all(n in columns for n in need.fields)
        is_wide = len(rest) >= _MANY_COLUMNS or any(field.is_heavy for field in rest)
        return (
            Waste("columns", site, query, need.fields)
            if request.is_whole and is_narrow and is_wide
            else None
        )


def _only_counted(query: Query, request: Request, need: Need) -> tuple[str, ...]:
    lists = {name for name, field in query.row.model.fields.items() if field.shape is Shape.MANY}
    return tuple(name for name in request.includes if name in lists and name in need.counted)


def _as_one(effects: list[Effect]) -> Effect:
    """Where no request is seen to wait, a function's first real wait stands for them all."""
    main = min(effects, key=lambda effect: (effect.blocks == STAT, effect.is_brief))
    return replace(main, alike=tuple(effect.first_site for effect in effects if effect is not main))
