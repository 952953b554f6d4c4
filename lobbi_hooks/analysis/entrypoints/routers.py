"""Linking routers: the whole URL of a route, and the guards on the way to it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.entrypoints.records import LOGIN, PUBLIC, Guard, is_named
from lobbi_hooks.analysis.symbols import Symbol

ANY = "{}"
_MOST_WAYS, _DEEPEST = 4, 8


class Layer(Struct, frozen=True, eq=False):
    """A route, a mount or middleware, as it is put on a router."""

    router: Symbol | None
    url: str
    guards: tuple[Guard, ...] = ()
    child: Symbol | None = None
    order: tuple[str, int] | None = None
    """The function that declares it and its place there, where the order matters."""


class Way(Struct, frozen=True):
    url: str
    guards: tuple[Guard, ...]
    late: tuple[Layer, ...] = ()
    """The middleware that would concern it, were it declared earlier."""


class Routers:
    def __init__(self, layers: Iterable[Layer], apps: Iterable[Symbol]) -> None:
        """`layers` are the mounts and the middleware. Those without a router may be anywhere."""
        self._apps = set(apps)
        self._mounts: dict[Symbol | None, list[Layer]] = defaultdict(list)
        self._middleware: dict[Symbol | None, list[Layer]] = defaultdict(list)
        for layer in layers:
            if layer.child:
                self._mounts[layer.child].append(layer)
            elif layer.guards:
                self._middleware[layer.router].append(layer)
        every = (one for layers in self._middleware.values() for one in layers)
        self._above = _possible(
            one for one in every if one.router in self._apps or one.url.strip("/")
        )
        """What may stand before a router whose mount is unknown."""
        self._anywhere = _possible(self._middleware[None])
        self.reached: set[Layer] = set()
        """The middleware that stands before some route."""

    def reach(self, layer: Layer) -> None:
        """Something that may hold routes is put on a router."""
        self.reached.update(one for one in self._middleware[layer.router] if _precedes(one, layer))

    def ways_to(self, route: Layer) -> list[Way]:
        return [
            replace(way, guards=(*self._anywhere, *way.guards))
            for way in self._ways(route, Way("", ()), 0)
        ][:_MOST_WAYS]

    def _ways(self, layer: Layer, inner: Way, depth: int) -> Iterator[Way]:
        url = joined(layer.url, inner.url)
        concerned = [one for one in self._middleware[layer.router] if _covers(one.url, url)]
        before = {other: None for other in concerned if layer.router and _precedes(other, layer)}
        self.reached.update(before)
        shared = [guard for one in before for guard in one.guards]
        own = [replace(guard, is_shared=bool(depth)) for guard in layer.guards]
        guards = (*(replace(guard, is_shared=True) for guard in shared), *own, *inner.guards)
        way = Way(url, guards, (*inner.late, *(one for one in concerned if one not in before)))
        mounts = self._mounts[layer.router][:_MOST_WAYS] if depth < _DEEPEST else []
        for mount in mounts:
            yield from self._ways(mount, way, depth + 1)
        if not mounts and layer.router in self._apps:
            yield way
        elif not mounts:
            yield Way(ANY + url, (*self._above, *guards), way.late)


def _possible(layers: Iterable[Layer]) -> list[Guard]:
    return [replace(g, is_partial=True, is_shared=True) for layer in layers for g in layer.guards]


def _precedes(middleware: Layer, layer: Layer) -> bool:
    ours, theirs = middleware.order, layer.order
    return not (ours and theirs and ours[0] == theirs[0] and ours[1] > theirs[1])


def _covers(prefix: str, url: str) -> bool:
    wanted = prefix.removesuffix(ANY).strip("/").split("/")
    given = [*url.strip("/").split("/"), *[""] * len(wanted)]
    return all(
        one in ("", other) or (one == ANY and other)
        for one, other in zip(wanted, given, strict=False)
    )


def joined(*parts: str) -> str:
    return "/" + "/".join(segment for part in parts for segment in part.split("/") if segment)


def in_force(guards: Iterable[Guard], methods: tuple[str, ...]) -> tuple[Guard, ...]:
    """Without the login that a later mark lifts, and those that let such a request pass."""
    kept: list[Guard] = []
    for guard in guards:
        if guard.kind == PUBLIC:
            kept = [one for one in kept if one.kind != LOGIN or not one.is_shared]
        spares_reads = guard.spares_reads or is_named("guards_writes_only", guard.name)
        if methods != ("get",) or not spares_reads:
            kept.append(guard if guard.is_shared else replace(guard, is_partial=False))
    return tuple(dict.fromkeys(kept))
