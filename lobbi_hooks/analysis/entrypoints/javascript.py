"""The entry points of JavaScript's web frameworks."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.entrypoints.definitions import Definitions
from lobbi_hooks.analysis.entrypoints.records import EntryPoint, Guard
from lobbi_hooks.analysis.entrypoints.routers import ANY, Layer, Routers, Way, in_force
from lobbi_hooks.analysis.javascript.handlers import JS_ROUTING, JsHandlers, page_url
from lobbi_hooks.analysis.javascript.modules import JS_STRUCTURE
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.resolve.javascript import JsProgram
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import digest
from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.javascript.routes import (
    DECORATION,
    HANDOVER,
    HOOK,
    METHODS,
    NEST,
    TRPC,
    Route,
)
from lobbi_hooks.project.project import Project

_NOBODY = Symbol("", "")
_ANSWERS = (*METHODS, "page")
_APP = regex(r"(express|fastify|koa|polka|hono):(fastify|Fastify|Hono)?\(\)")
_LAYOUT = regex(r"(?:^|/)(?:app|routes)(/(?:.*/)?)(?:layout|\+layout\.server)\.\w+$")
_FORM_ACTION = regex(r"actions\.\w+")
_NUXT_METHOD = regex(r"\.(get|post|put|patch|delete)\.\w+$")


class _Declared(Struct, frozen=True):
    """A route or middleware, with its references resolved."""

    path: str
    route: Route
    framework: str
    router: Symbol | None
    chain: tuple[Symbol, ...]

    @property
    def order(self) -> tuple[str, int] | None:
        place = f"{self.path} {self.route.function}", self.route.order
        return place if self.route.order and self.route.method != HOOK else None


def _is_local(one: _Declared) -> bool:
    """Its router is a parameter or a variable of unknown make."""
    return bool(one.route.scope and not one.route.router)


def js_entry_points(project: Project) -> list[EntryPoint]:
    return list(_Linker(project).entry_points()) if project.facts(JS_ROUTING) else []


class _Linker:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._symbols, self._handlers = project.once(JsSymbols), project.once(JsHandlers)
        self._routing = project.facts(JS_ROUTING)
        written = [(path, route) for path, one in self._routing.items() for route in one.routes]
        self._decorations = {
            route.url: (path, route.chain) for path, route in written if route.method == DECORATION
        }
        declared = [self._declared(*pair) for pair in written if pair[1].method != DECORATION]
        declared += (one for path in self._routing for one in self._by_convention(path))
        self._routes = [one for one in declared if one.framework and one.route.method in _ANSWERS]
        others = [one for one in declared if one.route.method not in _ANSWERS and self._routes]
        used = [one for one in others if one.route.method != HANDOVER and one.router]
        self._all = {one.router for one in (*self._routes, *used)}
        used = [one for one in used if one.framework or _is_local(one)]
        mounting = (one for one in others if any(map(self._child, one.chain)))
        self._served = {one.router for one in (*self._routes, *mounting)}
        steps = (step for one in (*self._routes, *used) for step in one.chain)
        self._definitions = Definitions(project.once(JsProgram), steps)
        apps = {one.router for one in declared if one.router and self._is_app(one)}
        # A layout stands before pages alone, and middleware before them too.
        pages = [
            Layer(Symbol("", one), "", (), Symbol("", f"{one} page"))
            for one in ("next", "sveltekit")
        ]
        apps.update(one.router for one in pages if one.router)
        self._routers = Routers([*self._layers(others, used), *pages], apps)

    def _declared(self, path: str, route: Route) -> _Declared:
        router = (
            Symbol(path, route.scope) if route.scope else self._symbols.declared(path, route.router)
        )
        router = Symbol("", TRPC) if route.router == TRPC else router
        framework = "trpc" if route.router == TRPC else self._handlers.framework_of(path, route)
        if not framework and route.scope and not route.router and route.handlers:
            framework = "express"
        chain = tuple(one for step in route.chain for one in self._steps(path, step))
        return _Declared(path, route, framework, router, chain)

    def _steps(self, path: str, reference: str) -> Iterator[Symbol]:
        home, chain = self._decorations.get(digest(reference.rpartition(".")[2]), (path, ()))
        for one in chain or [reference]:
            found = Symbol(home, one[1:]) if "#" in one else self._symbols.declared(home, one)
            yield found or Symbol("", f"?.{one.rpartition(':')[2].lstrip('?.')}")

    def _by_convention(self, path: str) -> Iterator[_Declared]:
        routing, structure = self._routing[path], self._project.facts(JS_STRUCTURE).get(path)
        if structure is None or "use client" in routing.directives:
            return
        for key in routing.actions:
            action = Route("", "post", "", (), 0)
            yield _Declared(path, action, "next", Symbol("", "next"), (Symbol(path, key),))
        exports = list(self._handlers.called_exports(path, routing))
        if layout := _LAYOUT.search(path):
            framework = "sveltekit" if "+" in layout[0] else "next"
            exports += [
                (name, f"{framework} page", "use", (page_url(layout[1]),))
                for name in ("default", "load")
            ]
        for *_, urls in exports if "+page.server." in path else ():
            for key in filter(_FORM_ACTION.fullmatch, structure.definitions):
                action = Route("", "post", urls[0], (), 0)
                yield _Declared(
                    path, action, "sveltekit", Symbol("", "sveltekit"), (Symbol(path, key),)
                )
        for name, framework, method, urls in exports:
            if not (reference := structure.exports.get(name)):
                continue
            inner = [*self._handlers.behind(path, reference)][:1]
            chain = tuple(dict.fromkeys([*self._steps(path, reference), *inner]))
            named = _NUXT_METHOD.search(path) if framework == "nuxt" else None
            for url in (routing.matched if method == "use" else ()) or urls or [""]:
                route = Route("", named[1] if named else method, url, (), 0)
                if inner or method == "use":
                    router = Symbol("", framework + " page" * (method == "page"))
                    yield _Declared(path, route, router.name, router, chain)

    def _is_app(self, one: _Declared) -> bool:
        """Those of Nest, tRPC and the file conventions have no variable."""
        made = self._symbols.outside(one.path, one.route.router)
        return bool(_APP.fullmatch(made) or (one.router and not one.router.path))

    def _child(self, step: Symbol) -> Symbol | None:
        """The router that is mounted, perhaps as `router.routes()`."""
        whole = Symbol(step.path, step.name.rpartition(".")[0])
        is_member = step.name.endswith((".routes", ".middleware"))
        return next(
            (one for one in (step, *[whole] * is_member) if one.path and one in self._all), None
        )

    def _layers(self, declared: list[_Declared], used: list[_Declared]) -> Iterator[Layer]:
        added: dict[Symbol | None, list[Layer]] = defaultdict(list)
        for one in (
            *used,
            *(one for one in self._routes if one.route.method == "all" and one.order),
        ):
            # In `use(url, first, router, last)`, the last comes too late for the router.
            at = next(
                (at for at, step in enumerate(one.chain) if self._child(step)), len(one.chain)
            )
            for late, steps in enumerate((one.chain[:at], one.chain[at:])):
                guards = self._applied(one, tuple(step for step in steps if not self._child(step)))
                order = one.order and (one.order[0], one.order[1] + late)
                added[one.router].append(Layer(one.router, one.route.url, guards, None, order))
        mounts = [
            (Layer(one.router, one.route.url, (), child, one.order), one)
            for one in declared
            for child in filter(None, map(self._child, one.chain))
        ]
        for mount, one in mounts:
            yield mount
            # What a function adds to the router that it is handed holds for its caller too.
            if one.route.method == HANDOVER or mount.child not in self._served:
                yield from (
                    replace(its, router=mount.router, order=mount.order)
                    for its in added[mount.child]
                )
        yield from (layer for layers in added.values() for layer in layers)

    def _applied(self, one: _Declared, steps: tuple[Symbol, ...]) -> tuple[Guard, ...]:
        line = one.route.line or next((self._line(step) for step in steps), 1)
        guards = self._definitions.applied(steps, one.path, line)
        is_partial = one.route.url == ANY or any(step.name.endswith("unless") for step in steps)
        return tuple(replace(g, is_partial=True) for g in guards) if is_partial else guards

    def _line(self, symbol: Symbol) -> int:
        return getattr(self._symbols.definition(symbol), "line", 1)

    def entry_points(self) -> Iterator[EntryPoint]:
        layers = [Layer(one.router, one.route.url, order=one.order) for one in self._routes]
        ways = [self._routers.ways_to(layer) for layer in layers]
        for one, found in zip(self._routes, ways, strict=True):
            yield from (self._entry_point(one, way) for way in found)

    def _entry_point(self, one: _Declared, way: Way) -> EntryPoint:
        route, chain = one.route, one.chain
        at = self._handler_at(chain)
        handler = chain[at] if at < len(chain) else _NOBODY
        behaviour = self._definitions[handler].behaviour
        line = route.line or (self._line(handler) if handler.path == one.path else 1)
        before = self._definitions.applied(chain[:at], one.path, line)
        own = (replace(g, path=handler.path, line=g.line or 1) for g in behaviour.guards)
        late = (g for its in way.late if its not in self._routers.reached for g in its.guards)
        methods = {"all": (), "page": ("get",)}.get(route.method, (route.method,))
        idle = [step for step in chain[at + 1 :] if self._definitions[step].behaviour.passes_on]
        is_placed = route.url or route.router == NEST
        shared = way.guards if is_placed else [replace(g, is_partial=True) for g in way.guards]
        return EntryPoint(
            one.framework,
            way.url if is_placed else "",
            methods,
            handler,
            one.path,
            line,
            in_force((*shared, *before, *own), methods),
            (*late, *self._definitions.applied(idle, one.path, line)),
            behaviour,
        )

    def _handler_at(self, chain: tuple[Symbol, ...]) -> int:
        """The last of the project's, unless that is middleware behind a function that answers."""
        own = [(at, self._definitions[one].behaviour) for at, one in enumerate(chain) if one.path]
        if own and own[-1][1].passes_on:
            return max((at for at, one in own if one.line and not one.passes_on), default=own[-1][0])
        return max(len(chain) - 1, 0)
