"""The entry points of Python's web frameworks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from msgspec.structs import replace

from lobbi_hooks.analysis.entrypoints.definitions import Definitions
from lobbi_hooks.analysis.entrypoints.records import PUBLIC, EntryPoint, Guard, Operation
from lobbi_hooks.analysis.entrypoints.routers import Layer, Routers, Way, in_force, joined
from lobbi_hooks.analysis.handlers import ROUTING, Handler, Handlers
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.program import UNITS
from lobbi_hooks.analysis.resolve.python import PythonProgram
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.languages.python.hooks import DJANGO, DRF, EVERY_APP
from lobbi_hooks.languages.python.names import LOCAL
from lobbi_hooks.languages.python.routes import Route
from lobbi_hooks.project.project import Project

_DJANGOS = "LoginRequiredMiddleware"


def python_entry_points(project: Project) -> list[EntryPoint]:
    return list(_Linker(project).entry_points()) if project.once(Handlers).by_symbol else []


class _Linker:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._symbols, self._handlers = project.once(Symbols), project.once(Handlers)
        self._routing = project.facts(ROUTING)
        named = (self._resolved(path, routing.guards()) for path, routing in self._routing.items())
        symbols = [*self._handlers.by_symbol, *(symbol for found in named for symbol in found)]
        self._definitions = Definitions(project.once(PythonProgram), symbols)
        self._defaults: dict[str, list[Guard]] = defaultdict(list)
        self._prefixes: dict[Symbol | None, str] = {}
        self._apps = [Symbol(path, "") for path in self._routing]
        layers = [layer for path in self._routing for layer in self._layers(path)]
        self._routers = Routers(layers, self._apps)

    def _resolved(self, path: str, names: Iterable[str]) -> list[Symbol]:
        return [self._symbols.resolve(path, name) or Symbol("", name) for name in names]

    def _guards(self, path: str, names: Iterable[str], line: int) -> tuple[Guard, ...]:
        return self._definitions.applied(self._resolved(path, names), path, line)

    def _layers(self, path: str) -> Iterator[Layer]:
        routing, owner_of = self._routing[path], self._handlers.owner
        for name, router in routing.routers.items():
            self._prefixes.setdefault(Symbol(path, name), router.prefix)
            self._apps += [Symbol(path, name)] * router.is_app
            yield Layer(Symbol(path, name), "", self._guards(path, router.guards, router.line))
        for mount in routing.mounts:
            child = owner_of(path, mount.child)
            if mount.replaces_prefix and mount.prefix:
                self._prefixes[child] = ""
            guards, owner = (
                self._guards(path, mount.guards, mount.line),
                owner_of(path, mount.owner),
            )
            is_known = child is not None and child.path
            prefix = getattr(self._handlers.router(owner), "prefix", "")
            url = joined(prefix, mount.prefix or "")
            yield Layer(owner, url, guards, child) if is_known else Layer(None, "", guards)
        for hook in routing.hooks:
            guards = self._guards(path, hook.guards, hook.line)
            if hook.owner in (DJANGO, DRF):
                kept = (guard for guard in guards if guard.is_sure or hook.owner == DRF)
                self._defaults[hook.owner] += (
                    replace(guard, is_shared=True) for guard in kept if guard.kind != PUBLIC
                )
            else:
                owner = None if hook.owner == EVERY_APP else owner_of(path, hook.owner)
                is_router = hook.owner == LOCAL or self._handlers.router(owner)
                yield Layer(owner if is_router else None, "", guards)

    def entry_points(self) -> Iterator[EntryPoint]:
        routes: dict[Symbol | None, list[tuple[str, Route | None]]] = defaultdict(list)
        for path, routing in self._routing.items():
            for route in routing.routes:
                is_route = not route.tentative or self._handlers.router(
                    self._handlers.owner(path, route.owner)
                )
                routes[self._symbols.resolve(path, route.target)] += [(path, route)] * bool(
                    is_route
                )
        for symbol, handler in self._handlers.by_symbol.items():
            declared = routes.get(symbol) or [(symbol.path, None)]
            ways = [(one, way) for path, one in declared for way in self._ways(path, one)]
            for (one, way), operation in product(ways, self._definitions[symbol].operations):
                yield self._entry_point(handler, one, way, operation)

    def _ways(self, path: str, route: Route | None) -> list[Way]:
        if route is None:
            return [Way("", ())]
        owner = self._handlers.owner(path, route.owner)
        url = joined(self._prefixes.get(owner, ""), route.url)
        return self._routers.ways_to(
            Layer(owner, url, self._guards(path, route.guards, route.line))
        )

    def _entry_point(
        self, handler: Handler, route: Route | None, way: Way, operation: Operation
    ) -> EntryPoint:
        path, framework = handler.symbol.path, self._framework(handler)
        line = operation.behaviour.line or handler.defined.line

        def placed(guards: Iterable[Guard]) -> list[Guard]:
            return [
                replace(guard, path=path, line=guard.line or self._line(handler, guard) or line)
                for guard in guards
            ]

        layers = [placed(layer) for layer in operation.layers]
        above = route.above if route else 0
        outer = [
            guard
            for guard in self._defaults[DJANGO]
            if framework != "drf" or guard.name != _DJANGOS
        ]
        outer *= framework in ("django", "drf", "ninja")
        defaults = self._defaults[DRF] if framework == "drf" and not operation.has_policy else []
        own = (guard for layer in layers[above:] for guard in layer)
        guards = (*outer, *way.guards, *defaults, *own, *placed(operation.behaviour.guards))
        methods = operation.methods or (route.methods if route else ())
        name = ".".join(filter(None, [handler.symbol.name, operation.name]))
        return EntryPoint(
            framework,
            way.url,
            methods,
            Symbol(path, name),
            name,
            path,
            line,
            in_force(guards, methods),
            (*placed(operation.idle), *(guard for layer in layers[:above] for guard in layer)),
            operation.behaviour,
            handler.defined.line * handler.defined.is_class,
            operation.suffix,
        )

    def _line(self, handler: Handler, guard: Guard) -> int:
        """Of the permission classes that open a view."""
        symbol = handler.symbol
        unit = self._project.facts_of(UNITS, symbol.path) if guard.kind == PUBLIC else None
        body = unit.classes.get(symbol.name) if unit else None
        return getattr(body and body.variables.get("permission_classes"), "line", 0)

    def _framework(self, handler: Handler) -> str:
        if handler.framework != "django" or not handler.defined.decorators:
            return handler.framework
        imports = self._project.facts(STRUCTURE)[handler.symbol.path].imports
        return "ninja" if any(one.module.startswith("ninja") for one in imports) else "django"
