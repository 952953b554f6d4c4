"""The functions and classes that serve requests, with their URLs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec import Struct

from lobbi_hooks.analysis.file_queries import FileQueries
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.python.routes import ANY, Mount, Router, Routing, routing_of
from lobbi_hooks.languages.python.structure import Defined
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

ROUTING = Extractor(
    name="python-routing", language=PYTHON, extract=routing_of, returns=Routing, reads_excluded=True
)
HANDLER_FACTS = (STRUCTURE, ROUTING)

# The framework that a base class or decorator stands for, by the start of its dotted name.
_MARKS = {
    "rest_framework.views.": "drf",
    "rest_framework.generics.": "drf",
    "rest_framework.viewsets.": "drf",
    "rest_framework.decorators.api_view": "drf",
    "django.views.": "django",
    "django.contrib.auth.views.": "django",
    "django.contrib.auth.decorators.": "django",
    "django.contrib.admin.views.decorators.": "django",
    "django.contrib.syndication.views.": "django",
    "flask.views.": "flask",
    "flask_restful.Resource": "flask",
    "flask_restx.Resource": "flask",
    "starlette.endpoints.": "fastapi",
    "aiohttp.web.View": "aiohttp",
    "tornado.web.RequestHandler": "tornado",
}
_MARK_STARTS = tuple(_MARKS)
_MOST_URLS = 16


class Handler(Struct, frozen=True):
    symbol: Symbol
    """A function, or a class whose methods serve."""
    defined: Defined
    framework: str
    """Such as `django`, `drf` or `flask`; empty for a route on an app of unknown make."""
    urls: tuple[str, ...] = ()
    """Whole patterns such as `/api/orders/{}`. One begins with `{}` where its mount is unknown."""
    names: tuple[str, ...] = ()
    """Of its routes, without namespaces; for a DRF viewset, the basename."""
    namespaces: tuple[str, ...] = ()
    """The Django namespaces and Flask blueprints that its routes lie in."""


class Handlers:
    """Use as `project.once(Handlers)`, with `HANDLER_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._symbols = project.once(Symbols)
        self._structures = project.facts(STRUCTURE)
        self._views = project.once(FileQueries).results(
            "views", self._structures, self._views_in, dict[str, str]
        )
        self._routing = project.facts(ROUTING)
        self._mounts: dict[Symbol, list[tuple[Symbol | None, Mount]]] = defaultdict(list)
        for path, routing in self._routing.items():
            for mount in routing.mounts:
                if child := self.owner(path, mount.child):
                    self._mounts[child].append((self.owner(path, mount.owner), mount))
        self._prefixes: dict[Symbol, list[str]] = {}
        self._namespaces: dict[Symbol, list[str]] = {}
        routed = self._routed()
        unrouted = {handler.symbol: handler for handler in self._unrouted({s.path for s in routed})}
        self.by_symbol: Mapping[Symbol, Handler] = unrouted | routed

    def serving(self, function: Symbol) -> Handler | None:
        """The handler that a function is, or is a method of."""
        owner = Symbol(function.path, function.name.rpartition(".")[0])
        return self.by_symbol.get(function) or self.by_symbol.get(owner)

    def owner(self, path: str, qualified: str) -> Symbol | None:
        found = self._symbols.resolve(path, qualified)
        return Symbol(found.path, "") if found and found.name == "urlpatterns" else found

    def router(self, symbol: Symbol | None) -> Router | None:
        routing = self._routing.get(symbol.path) if symbol else None
        return routing.routers.get(symbol.name) if symbol and routing else None

    def _prefixes_of(self, owner: Symbol | None) -> list[str]:
        if owner is None or not owner.path:
            return [f"{ANY}/"]
        if owner not in self._prefixes:
            self._prefixes[owner] = []  # URL modules may include each other in a ring
            router = self.router(owner)
            own = router.prefix if router else ""
            found = [
                _joined(
                    above, mount.prefix or "", "" if mount.replaces_prefix and mount.prefix else own
                )
                for parent, mount in self._mounts.get(owner, ())
                for above in self._prefixes_of(parent)
            ]
            is_top = router.is_app if router else not owner.name
            self._prefixes[owner] = found[:_MOST_URLS] or [own if is_top else f"{ANY}/{own}"]
        return self._prefixes[owner]

    def _namespaces_of(self, owner: Symbol | None) -> list[str]:
        routing = self._routing.get(owner.path) if owner else None
        if owner is None or routing is None:
            return []
        if owner not in self._namespaces:
            router = self.router(owner)
            found = self._namespaces[owner] = [router.namespace if router else routing.namespace]
            for parent, mount in self._mounts.get(owner, ()):
                above = [mount.namespace, *self._namespaces_of(parent)]
                found += [name for name in above if name not in found]
        return self._namespaces[owner]

    def _routed(self) -> dict[Symbol, Handler]:
        handlers: dict[Symbol, Handler] = {}
        for path, routing in self._routing.items():
            for route in routing.routes:
                symbol = self._symbols.resolve(path, route.target)
                if symbol is None or (defined := self._symbols.definition(symbol)) is None:
                    continue
                owner = self.owner(path, route.owner)
                router = self.router(owner)
                if route.tentative and router is None:
                    continue
                framework = self._views[symbol.path].get(symbol.name) or route.framework
                known = handlers.get(symbol) or Handler(symbol, defined, "")
                urls = (_joined(prefix, route.url) for prefix in self._prefixes_of(owner))
                handlers[symbol] = Handler(
                    symbol,
                    defined,
                    framework or (router.framework if router else ""),
                    tuple(dict.fromkeys([*known.urls, *urls])),
                    tuple(dict.fromkeys(filter(None, [*known.names, route.name]))),
                    tuple(
                        dict.fromkeys(
                            filter(None, [*known.namespaces, *self._namespaces_of(owner)])
                        )
                    ),
                )
        return handlers

    def _unrouted(self, routed_files: set[str]) -> Iterator[Handler]:
        """Handlers whose routes are made at run time, or by the project that uses this one."""
        for path, views in self._views.items():
            for name, framework in views.items():
                if framework or path not in routed_files:
                    defined = self._structures[path].definitions[name]
                    yield Handler(Symbol(path, name), defined, framework or "django")

    def _views_in(self, path: str) -> dict[str, str]:
        """Each with the framework that marks it, or with none if it only looks like a view."""
        views = {}
        for name, defined in self._structures[path].definitions.items():
            symbol = Symbol(path, name)
            framework = self._marked(symbol, defined) if defined.bases or defined.decorators else ""
            if framework or _is_plain_view(symbol, defined):
                views[name] = framework
        return views

    def _marked(self, symbol: Symbol, defined: Defined) -> str:
        if defined.bases:
            marks = [base for base in self._symbols.library_bases(symbol) if "Mixin" not in base]
        else:
            marks = list(defined.decorators)
        marks = [mark for mark in marks if mark.startswith(_MARK_STARTS)]
        found = (name for start, name in _MARKS.items() if any(m.startswith(start) for m in marks))
        return next(found) if marks else ""


def _is_plain_view(symbol: Symbol, defined: Defined) -> bool:
    if defined.parameters[:1] != ("request",):
        return False
    is_public = "." not in symbol.name and not symbol.name.startswith("_")
    return is_public and "views" in symbol.path.removesuffix(".py").split("/")


def _joined(*parts: str) -> str:
    segments = [segment for part in parts for segment in part.split("/") if segment]
    is_open = bool(parts) and parts[0].startswith(ANY)
    return ("" if is_open else "/") + "/".join(segments)
