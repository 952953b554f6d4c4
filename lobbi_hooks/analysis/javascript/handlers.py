"""The functions of JS/TS that serve requests, with their URLs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.javascript.modules import JS_FACTS, JsModules
from lobbi_hooks.analysis.javascript.packages import Packages
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript.names import joined
from lobbi_hooks.languages.javascript.routes import (
    ANY,
    FIELD,
    GRAPHQL,
    METHODS,
    NEST,
    PREFIX,
    TRPC,
    Route,
    Routing,
    routing_of,
    url_pattern,
)
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

JS_ROUTING = Extractor(
    name="javascript-routing",
    language=JAVASCRIPT,
    extract=routing_of,
    returns=Routing,
    reads_excluded=True,
)
JS_HANDLER_FACTS = (*JS_FACTS, JS_ROUTING)

_ROUTERS = {
    "express": "express",
    "express-promise-router": "express",
    "fastify": "fastify",
    "koa": "koa",
    "koa-router": "koa",
    "@koa/router": "koa",
    "hono": "hono",
    "restify": "express",
    "polka": "express",
    "next-connect": "express",
    "@nestjs/common": "nest",
    "@trpc/server": "trpc",
    "graphql": "graphql",
}
_VERBS = {method.upper(): method for method in METHODS}


class _Convention(Struct, frozen=True):
    """The files whose exports a framework calls."""

    framework: str
    path: re.Pattern[str]
    """Its group is the URL."""
    exports: dict[str, str]
    """The method that each answers."""
    package: str = ""
    """Needed where the path alone does not tell."""


_CONVENTIONS = (
    _Convention("next", re.compile(r"(?:^|/)app(/(?:.*/)?)route\.\w+$"), _VERBS),
    _Convention("next", re.compile(r"(?:^|/)pages(/api/.*?)(?:/index)?\.\w+$"), {"default": "all"}),
    _Convention("next", re.compile(r"(?:^|/)app(/(?:.*/)?)page\.\w+$"), {"default": "page"}),
    _Convention(
        "next", re.compile(r"(?:^|/)pages(/.*?)(?:index)?\.\w+$"), {"getServerSideProps": "page"}
    ),
    _Convention(
        "next",
        re.compile(r"(?:^|/src/|^src/|apps/[^/]+/)()(?:middleware|proxy)\.\w+$"),
        dict.fromkeys(("middleware", "proxy", "default"), "use"),
        package="next",
    ),
    _Convention("sveltekit", re.compile(r"(?:^|/)src/()hooks\.server\.\w+$"), {"handle": "use"}),
    _Convention(
        "nuxt", re.compile(r"(?:^|/)server/()middleware/"), {"default": "use"}, package="nuxt"
    ),
    _Convention("sveltekit", re.compile(r"(?:^|/)routes(/(?:.*/)?)\+server\.\w+$"), _VERBS),
    _Convention(
        "sveltekit", re.compile(r"(?:^|/)routes(/(?:.*/)?)\+\w+\.server\.\w+$"), {"load": "page"}
    ),
    _Convention(
        "nuxt",
        re.compile(r"(?:^|/)server(/api/.*?)(?:/index)?(?:\.\w+){1,2}$"),
        {"default": "all"},
        package="nuxt",
    ),
)
_BUILDS = ("getStaticProps", "getStaticPaths", "generateStaticParams", "generateSitemaps")
_ROUTE_GROUP = r"/(\([^/]*\)|@[^/]*)"
_MOST_URLS = 16


def page_url(folders: str) -> str:
    return url_pattern(re.sub(_ROUTE_GROUP, "", folders))


class JsHandler(Struct, frozen=True):
    symbol: Symbol
    framework: str
    """`express`, `fastify`, `koa`, `hono`, `nest`, `next`, `sveltekit`, `nuxt`, `trpc` or
    `graphql`."""
    method: str
    """In lower case; `use` for middleware, `page` for one rendered on the server, or empty."""
    urls: tuple[str, ...] = ()
    """Whole patterns such as `/api/orders/{}`. One begins with `{}` where its mount is unknown."""
    name: str = ""
    """Of a procedure or a resolver, which has no URL of its own."""
    per_item: bool = False
    """A field's resolver, which runs once for each item that its parent gives."""
    steps: tuple[str, ...] = ()
    """References to what its route runs before it."""

    @property
    def is_action(self) -> bool:
        """A server action of Next.js, whose arguments are whatever the browser sends."""
        return (self.framework, self.method, self.urls) == ("next", "post", ())

    @property
    def title(self) -> str:
        """Such as `GET /orders/{}`, for a function that has no name."""
        if "@" in self.symbol.name and self.name:
            return f"{self.name}()"
        if "@" not in self.symbol.name and self.symbol.name not in (
            *_VERBS,
            "default",
            "handler",
            "load",
        ):
            return f"{self.symbol.name}()"
        url = self.urls[0].removeprefix(ANY) if self.urls else ""
        verb = self.method.upper() if self.method in METHODS[:-1] else "the handler of"
        return f"{verb} {url}" if url else "a request handler"


class JsHandlers:
    """Use as `project.once(JsHandlers)`, with `JS_HANDLER_FACTS` among the needs."""

    def __init__(self, project: Project) -> None:
        self._symbols = project.once(JsSymbols)
        self._packages = project.once(Packages)
        self._modules = project.once(JsModules)
        self._structures = self._modules.structures
        self._routing = project.facts(JS_ROUTING)
        self._routes = [
            (path, r) for path, routing in self._routing.items() for r in routing.routes
        ]
        self._prefixes = {self._root(p): r for p, r in self._routes if r.method == PREFIX}
        self._mounts: dict[Symbol | None, list[tuple[str, Route]]] = defaultdict(list)
        for path, route in self._routes:
            for child in route.handlers if route.method == "use" else ():
                self._mounts[self._symbols.declared(path, child)].append((path, route))
        self._mounts.pop(None, None)
        static, exported = self._by_convention(static=True), self._by_convention(static=False)
        found = (*self._evident(), *exported.values(), *self._routed())
        self.by_symbol: Mapping[Symbol, JsHandler] = {handler.symbol: handler for handler in found}
        """Those that run for each request."""
        self.with_static: Mapping[Symbol, JsHandler] = {**static, **self.by_symbol}
        """Those too whose response is made in the build."""

    def run_by_build(self) -> list[Symbol]:
        exports = ((path, structure.exports) for path, structure in self._structures.items())
        named = ((path, its[name]) for path, its in exports for name in _BUILDS if name in its)
        static = (symbol for symbol in self.with_static if symbol not in self.by_symbol)
        return [*static, *(symbol for one in named for symbol in self.behind(*one))]

    def _evident(self) -> Iterator[JsHandler]:
        for path, routing in self._routing.items():
            yield from (JsHandler(Symbol(path, key), "express", "") for key in routing.evident)
            yield from (JsHandler(Symbol(path, key), "next", "post") for key in routing.actions)

    def _by_convention(self, *, static: bool) -> dict[Symbol, JsHandler]:
        """A function that several files pass on has the URLs of them all."""
        found: dict[Symbol, JsHandler] = {}
        for path, routing in self._routing.items():
            if "use client" in routing.directives or path not in self._structures:
                continue
            if self._is_static(path, routing) != static:
                continue
            for name, framework, method, urls in self.called_exports(path, routing):
                for symbol in self.behind(path, self.exported(path, name)):
                    first = found.setdefault(symbol, JsHandler(symbol, framework, method))
                    every = tuple(dict.fromkeys((*first.urls, *urls)))
                    found[symbol] = replace(first, urls=every[:_MOST_URLS])
        return found

    def _is_static(self, path: str, routing: Routing) -> bool:
        """A route that also takes changes is never built ahead."""
        changes = ("POST", "PUT", "PATCH", "DELETE")
        return routing.is_static and self._structures[path].exports.keys().isdisjoint(changes)

    def exported(self, path: str, name: str) -> str:
        """A reference to an export, which may lie behind an `export *`; else empty."""
        structure = self._structures[path]
        if name in structure.exports or name == "default":
            return structure.exports.get(name, "")
        passed_on = (f"{star}:{name}" for star in structure.stars)
        return next((reference for reference in passed_on if any(self.behind(path, reference))), "")

    def called_exports(
        self, path: str, routing: Routing
    ) -> Iterator[tuple[str, str, str, tuple[str, ...]]]:
        if "use server" in routing.directives:
            yield from ((name, "next", "post", ()) for name in self._structures[path].exports)
        inner = path.removeprefix(self._packages.folder_of(path) or "")
        for one in _CONVENTIONS:
            match = one.path.search(path) or (one.package and one.path.search(inner))
            if match and (not one.package or self._packages.requires(path, one.package)):
                urls = (page_url(match[1]),)
                yield from ((n, one.framework, method, urls) for n, method in one.exports.items())

    def behind(self, path: str, reference: str | None) -> Iterator[Symbol]:
        """The function, or those that a wrapper such as `withUser(...)` is given."""
        holder = self._symbols.declared(path, reference)
        structure = self._structures.get(holder.path) if holder else None
        wrapped = structure.wrapped.get(holder.name, ()) if holder and structure else ()
        inner = [self._symbols.function(holder.path, one) for one in wrapped if holder]
        yield from filter(None, inner if any(inner) else [self._symbols.function(path, reference)])

    def _routed(self) -> Iterator[JsHandler]:
        urls: dict[Symbol, list[str]] = defaultdict(list)
        # Middleware first, so that a function which also ends a route is known by that.
        for path, route in sorted(self._routes, key=lambda pair: pair[1].method != "use"):
            if not route.handlers or not (framework := self.framework_of(path, route)):
                continue
            if route.router in (TRPC, GRAPHQL):
                yield from self._resolvers(path, route, framework)
                continue
            own = [] if route.method == "use" else self._urls(path, route, ())
            for reference in route.handlers:
                is_last = reference == route.handlers[-1]
                for symbol in self.behind(path, reference):
                    urls[symbol] += own
                    method = route.method if is_last else "use"
                    every = tuple(urls[symbol][:_MOST_URLS])
                    yield JsHandler(symbol, framework, method, every, steps=route.chain[:-1])

    def _resolvers(self, path: str, route: Route, framework: str) -> Iterator[JsHandler]:
        method, per_item = ("get", True) if route.method == FIELD else (route.method, False)
        for reference in route.handlers:
            found = self.behind(path, reference) if route.url else self._members(path, reference)
            for symbol in found:
                yield JsHandler(
                    symbol, framework, method, (), route.url[1:], per_item, route.chain[:-1]
                )

    def _members(self, path: str, reference: str) -> Iterator[Symbol]:
        """The functions of an object, or of a module that is imported whole."""
        holder = self._symbols.declared(path, reference)
        file = holder.path if holder else self._modules.find(path, reference.removesuffix(":"))
        structure = self._structures.get(file or "")
        if structure and not self._symbols.definition(holder):
            keys = (one.rpartition(".") for one in (*structure.definitions, *structure.variables))
            own = (name for owner, _, name in keys if holder and owner == holder.name)
            for name in own if holder else structure.exports:
                yield from self.behind(path, joined(reference, name))

    def framework_of(self, path: str, route: Route) -> str:
        is_named = route.router in (TRPC, GRAPHQL)
        router = route.router if is_named else self._symbols.outside(path, route.router)
        return _ROUTERS.get(router.rpartition(":")[0], "express" if route.is_evident else "")

    def _root(self, path: str) -> str:
        """Of its application, as one package may hold several."""
        above, src, _ = f"/{path}".rpartition("/src/")
        return f"{above}/"[1:] if src else self._packages.folder_of(path) or ""

    def prefix_of(self, path: str, route: Route) -> str:
        """What Nest puts before a controller's route: `{}` if that is computed."""
        is_controlled = self._prefixes and route.router == NEST
        prefix = self._prefixes.get(self._root(path)) if is_controlled else None
        if prefix is None or any(fnmatchcase(route.url, p.replace(ANY, "*")) for p in prefix.chain):
            return ""
        return prefix.url.rstrip("/")

    def _urls(self, path: str, route: Route, seen: tuple[Symbol, ...]) -> list[str]:
        if prefix := self.prefix_of(path, route):
            return [prefix + route.url.rstrip("/")]
        router = self._symbols.declared(path, route.router)
        mounts = self._mounts.get(router, []) if router and router.path else []
        if router is None or router in seen or not mounts:
            is_router = "Router" in self._symbols.outside(path, route.router) or router is None
            return [ANY * is_router + route.url]
        prefixes = (url for mount in mounts[:4] for url in self._urls(*mount, (*seen, router)))
        return [(one.rstrip("/") + route.url).rstrip("/") or "/" for one in prefixes][:_MOST_URLS]
