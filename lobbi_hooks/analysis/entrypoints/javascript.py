"""The entry points of JavaScript's web frameworks."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.entrypoints.definitions import Definitions
from lobbi_hooks.analysis.entrypoints.js_conventions import Export, exports_in
from lobbi_hooks.analysis.entrypoints.records import EntryPoint, Guard
from lobbi_hooks.analysis.entrypoints.routers import ANY, Layer, Routers, Way, in_force
from lobbi_hooks.analysis.javascript.handlers import JS_ROUTING, JsHandlers
from lobbi_hooks.analysis.javascript.modules import JS_STRUCTURE
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.resolve.javascript import JsProgram
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import digest
from lobbi_hooks.languages.javascript.routes import (
    DECORATION,
    FIELD,
    GRAPHQL,
    HANDOVER,
    HOOK,
    METHODS,
    NEST,
    PREFIX,
    TRPC,
    Route,
)
from lobbi_hooks.project.project import Project

_NOBODY = Symbol("", "")
_ANSWERS = (*METHODS, "page")
_APP = r"(express|fastify|koa|polka|hono):(fastify|Fastify|Hono)?\(\)"
# A layout stands before pages alone, and middleware before them too.
_PAGES = [
    Layer(Symbol("", one), "", (), Symbol("", f"{one} page")) for one in ("next", "sveltekit")
]


class _Declared(Struct, frozen=True):
    """A route or middleware, with its references resolved."""

    path: str
    route: Route
    framework: str
    router: Symbol | None
    chain: tuple[Symbol, ...]
    name: str = ""

    @property
    def order(self) -> tuple[str, int] | None:
        place = f"{self.path} {self.route.function}", self.route.order
        return place if self.route.order and self.route.method != HOOK else None


def _name(key: str) -> str:
    return "" if "@" in key or key.isupper() or key in ("default", "handler", "load") else key


def _is_layer(route: Route) -> bool:
    """A field's resolver is reached only through a root's, which is the entry point."""
    return bool(route.url) and route.method not in (DECORATION, PREFIX, FIELD)


def js_entry_points(project: Project) -> list[EntryPoint]:
    routes = (route for routing in project.facts(JS_ROUTING).values() for route in routing.routes)
    serves = (
        any(route.method in METHODS for route in routes) or project.once(JsHandlers).with_static
    )
    has_forms = any("+page.server." in path for path in project.facts(JS_ROUTING))
    return list(_Linker(project).entry_points()) if serves or has_forms else []


class _Linker:
    def __init__(self, project: Project) -> None:
        self._symbols, self._handlers = project.once(JsSymbols), project.once(JsHandlers)
        self._decorations: dict[str, tuple[str, tuple[str, ...]]] = {}
        declared = self._declarations(project)
        self._routes = [
            declaration
            for declaration in declared
            if declaration.framework and declaration.route.method in _ANSWERS
        ]
        others = [
            declaration
            for declaration in declared
            if declaration.route.method not in _ANSWERS and self._routes
        ]
        used = [other for other in others if other.route.method != HANDOVER and other.framework]
        self._all = {declaration.router for declaration in (*self._routes, *used)}
        steps = (step for declaration in (*self._routes, *used) for step in declaration.chain)
        self._definitions = Definitions(project.once(JsProgram), steps)
        apps = [
            *filter(None, map(self._app, declared)),
            Symbol("", "next"),
            Symbol("", "sveltekit"),
        ]
        self._routers = Routers([*self._layers(others, used), *_PAGES], apps)
        for other in filter(self._may_serve, others):
            self._routers.reach(Layer(other.router, "", order=other.order))

    def _may_serve(self, declared: _Declared) -> bool:
        """It ends in what is neither a known router nor a function of the project's."""
        if declared.route.method == HANDOVER or not declared.framework or not declared.chain:
            return True
        last = self._definitions[declared.chain[-1]]
        is_known = last.behaviour.line or any(guard.is_sure for guard in last.guards)
        return not is_known and not any(map(self._child, declared.chain))

    def _declarations(self, project: Project) -> list[_Declared]:
        routing, structures = project.facts(JS_ROUTING), project.facts(JS_STRUCTURE)
        written = [(path, route) for path, one in routing.items() for route in one.routes]
        for path, route in written:
            if route.method == DECORATION:
                self._decorations[route.url] = path, route.chain
        found = [self._declared(*one) for one in written if _is_layer(one[1])]
        for path, one in routing.items():
            if path in structures and "use client" not in one.directives:
                exports = exports_in(path, one, structures[path], self._handlers)
                found += (self._exported(path, export) for export in exports)
        return found

    def _declared(self, path: str, route: Route) -> _Declared:
        chain = tuple(symbol for step in route.chain for symbol in self._steps(path, step))
        if route.router == TRPC:
            return _Declared(path, route, "trpc", Symbol("", TRPC), chain, route.url.lstrip("/"))
        if route.router == GRAPHQL:
            # Nest's global guards stand before its resolvers too.
            is_nests = any(one.startswith("@nestjs/") for one in route.chain)
            app = Symbol("", NEST if is_nests else GRAPHQL)
            return _Declared(path, route, "graphql", app, chain, route.url.lstrip("/"))
        if (prefix := self._handlers.prefix_of(path, route)) != ANY and route.method in METHODS:
            route = replace(route, url=prefix + route.url)
        router = (
            Symbol(path, route.scope) if route.scope else self._symbols.declared(path, route.router)
        )
        is_handed = route.scope and not route.router and (route.handlers or route.method == HOOK)
        framework = self._handlers.framework_of(path, route) or ("express" if is_handed else "")
        return _Declared(path, route, framework, router, chain)

    def _exported(self, path: str, export: Export) -> _Declared:
        steps = (*self._steps(path, export.reference), *filter(None, [export.handler]))
        route, router = Route("", export.method, export.url, (), 0), Symbol("", export.framework)
        return _Declared(
            path, route, export.framework, router, tuple(dict.fromkeys(steps)), export.name
        )

    def _steps(self, path: str, reference: str) -> Iterator[Symbol]:
        home, chain = self._decorations.get(digest(reference.rpartition(".")[2]), (path, ()))
        for one in chain or [reference]:
            found = Symbol(home, one[1:]) if "#" in one else self._symbols.declared(home, one)
            yield found or Symbol("", f"?.{one.rpartition(':')[2].lstrip('?.')}")

    def _app(self, declared: _Declared) -> Symbol | None:
        """Those of Nest, tRPC and the file conventions have no variable."""
        made = self._symbols.outside(declared.path, declared.route.router)
        return (
            declared.router
            if re.fullmatch(_APP, made) or (declared.router and not declared.router.path)
            else None
        )

    def _child(self, step: Symbol) -> Symbol | None:
        """The router that is mounted, perhaps as `router.routes()`."""
        whole = Symbol(step.path, step.name.rpartition(".")[0])
        is_member = step.name.endswith((".routes", ".middleware"))
        return next(
            (
                symbol
                for symbol in (step, *[whole] * is_member)
                if symbol.path and symbol in self._all
            ),
            None,
        )

    def _layers(self, declared: list[_Declared], used: list[_Declared]) -> Iterator[Layer]:
        added: dict[Symbol | None, list[Layer]] = defaultdict(list)
        for_all = (route for route in self._routes if route.route.method == "all" and route.order)
        for declaration in (*used, *for_all):
            added[declaration.router] += self._middleware(declaration)
        mounts = [
            (declaration, child)
            for declaration in declared
            for child in filter(None, map(self._child, declaration.chain))
        ]
        served = {route.router for route in self._routes} | {
            declaration.router for declaration, _ in mounts
        }
        for declaration, child in mounts:
            yield Layer(declaration.router, declaration.route.url, (), child, declaration.order)
            # What a function adds to the router that it is handed holds for its caller too.
            if declaration.route.method == HANDOVER or child not in served:
                yield from (
                    replace(its, router=declaration.router, order=declaration.order)
                    for its in added[child]
                )
        yield from (layer for layers in added.values() for layer in layers)

    def _middleware(self, declared: _Declared) -> Iterator[Layer]:
        """In `use(url, first, router, last)`, the last comes too late for the router."""
        at = next(
            (at for at, step in enumerate(declared.chain) if self._child(step)), len(declared.chain)
        )
        for late, steps in enumerate((declared.chain[:at], declared.chain[at:])):
            guards = self._applied(declared, tuple(step for step in steps if not self._child(step)))
            order = declared.order and (declared.order[0], declared.order[1] + late)
            yield Layer(declared.router, declared.route.url, guards, None, order)

    def _applied(self, declared: _Declared, steps: tuple[Symbol, ...]) -> tuple[Guard, ...]:
        line = declared.route.line or next((self._line(step) for step in steps), 1)
        guards = self._definitions.applied(steps, declared.path, line)
        is_partial = declared.route.url == ANY or any(
            step.name.endswith("unless") for step in steps
        )
        return tuple(replace(g, is_partial=True) for g in guards) if is_partial else guards

    def _line(self, symbol: Symbol) -> int:
        return getattr(self._symbols.definition(symbol), "line", 1)

    def entry_points(self) -> Iterator[EntryPoint]:
        layers = [Layer(route.router, route.route.url, order=route.order) for route in self._routes]
        ways = [self._routers.ways_to(layer) for layer in layers]
        for route, found in zip(self._routes, ways, strict=True):
            yield from (self._entry_point(route, way) for way in found)

    def _entry_point(self, declared: _Declared, way: Way) -> EntryPoint:
        route, chain = declared.route, declared.chain
        at = self._handler_at(chain)
        handler = chain[at] if at < len(chain) else _NOBODY
        behaviour = self._definitions[handler].behaviour
        line = route.line or (self._line(handler) if handler.path == declared.path else 1)
        before = self._definitions.applied(chain[:at], declared.path, line)
        own = (replace(g, path=handler.path, line=g.line or 1) for g in behaviour.guards)
        late = (g for its in way.late if its not in self._routers.reached for g in its.guards)
        methods = {"all": (), "page": ("get",)}.get(route.method, (route.method,))
        idle = [step for step in chain[at + 1 :] if self._definitions[step].behaviour.passes_on]
        is_placed = route.url or route.router == NEST
        shared = way.guards if is_placed else [replace(g, is_partial=True) for g in way.guards]
        return EntryPoint(
            declared.framework,
            way.url if is_placed else "",
            methods,
            handler,
            _name(declared.name or handler.name),
            declared.path,
            line,
            in_force((*shared, *before, *own), methods),
            (*late, *self._definitions.applied(idle, declared.path, line)),
            behaviour,
        )

    def _handler_at(self, chain: tuple[Symbol, ...]) -> int:
        """The last of the project's, unless that is middleware behind a function that answers."""
        own = [
            (at, self._definitions[symbol].behaviour)
            for at, symbol in enumerate(chain)
            if symbol.path
        ]
        if own and own[-1][1].passes_on:
            return max(
                (at for at, summary in own if summary.line and not summary.passes_on),
                default=own[-1][0],
            )
        return max(len(chain) - 1, 0)
