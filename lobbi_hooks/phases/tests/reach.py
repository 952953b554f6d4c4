"""The source files that tests reach, or plausibly may, judged without running them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import takewhile

from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.handlers import HANDLER_FACTS, Handler
from lobbi_hooks.analysis.imports import ImportGraph
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.symbols import Symbols
from lobbi_hooks.analysis.testing.js_mentions import JS_MENTIONS
from lobbi_hooks.analysis.testing.mentions import MENTIONS, OPEN, url_of
from lobbi_hooks.analysis.testing.routing import RouteTable
from lobbi_hooks.core.finding import digest
from lobbi_hooks.languages.python.bindings import join
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.tests.critical import Critical, path_words
from lobbi_hooks.phases.tests.suite import SUITE_FACTS, Suite
from lobbi_hooks.project.project import Project

REACH_FACTS = (*HANDLER_FACTS, *SUITE_FACTS, MENTIONS, JS_MENTIONS)

# Where this many test files, and one in this many, let models make their URLs, nothing is known.
_HABIT = 4


class Reach:
    def __init__(self, project: Project, critical: Mapping[str, Critical]) -> None:
        self._project = project
        self._critical = critical
        self._symbols = project.once(Symbols)
        self._edges = project.once(ImportGraph).edges
        self._structures = project.facts(STRUCTURE)
        self._mentions = project.facts(MENTIONS)
        self._table = RouteTable(one for module in critical.values() for one in module.handlers)

    def unreached(self) -> list[str]:
        ways = (self._imported, self._by_route, self._by_name, self._plausible)
        return unreached_by(ways, self._critical, self._run_by)

    def _run_by(self, path: str) -> Iterator[str]:
        """Importing routes only mounts them."""
        used = [edge.target for edge in self._edges.get(path, ())]
        used += [f"{path.rpartition('/')[0]}/__init__.py"]
        yield from (one for one in used if not self._holds_routes(one))
        for handler in self._handlers_in(path):
            yield from (base.path for base in self._symbols.lineage(handler.symbol))

    def _handlers_in(self, path: str) -> tuple[Handler, ...]:
        return self._critical[path].handlers if path in self._critical else ()

    def _holds_routes(self, path: str) -> bool:
        return any(handler.urls for handler in self._handlers_in(path))

    def _imported(self, _: list[str]) -> Iterator[str]:
        for test in self._mentions:
            yield from self._imported_by(test)

    def _imported_by(self, test: str) -> Iterator[str]:
        yield from (edge.target for edge in self._edges[test])
        names = [join(one.module, one.name) for one in self._structures[test].imports if one.name]
        symbols = (self._symbols.resolve(test, name) for name in names)
        yield from (symbol.path for symbol in symbols if symbol and symbol.path)

    def _by_route(self, _: list[str]) -> Iterator[str]:
        mentions = self._mentions.values()
        for route in {route for one in mentions for route in one.route_names}:
            yield from (handler.symbol.path for handler in self._table.named(route))
        # End-to-end tests of a Python service are often written in JavaScript.
        scripts = self._project.facts(JS_MENTIONS).values()
        requested = {url for one in scripts for url in one.requested}
        for url in requested.union(*(one.urls for one in mentions)):
            yield from (handler.symbol.path for handler in self._table.at(url))

    def _by_name(self, left: list[str]) -> Iterator[str]:
        mentions = self._mentions.values()
        modules = {name for one in mentions for name in one.modules}
        identifiers = {name for one in mentions for name in one.identifiers}
        defined = Counter(
            symbol.rpartition(".")[2]
            for path, structure in self._structures.items()
            if path not in self._mentions
            for symbol in structure.definitions
        )
        files = self._project.once(Suite).files
        tests = [(_subject(one), _words(one)) for one in files if not self._imports_subject(one)]
        for path in left:
            parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
            names = [one.symbol.rpartition(".")[2] for one in self._critical[path].parts]
            # `get` or `save` could be anybody's.
            telling = [
                one for one in names if defined[one] == 1 and not (one.isalpha() and one.islower())
            ]
            subject = _subject(path)
            if (
                any(digest(*parts[start:]) in modules for start in range(len(parts) - 1))
                or identifiers.intersection(telling)
                or any(subject == name and _topic(path) <= words for name, words in tests)
            ):
                yield path
        for test, one in self._mentions.items():
            symbols = (self._symbols.resolve(test, name) for name in one.qualified)
            yield from (symbol.path for symbol in symbols if symbol and symbol.path)

    def _imports_subject(self, test: str) -> bool:
        """A test_auth.py that imports one auth.py is named for that one, and for no namesake."""
        subject = _subject(test)
        return any(
            path in self._critical and _subject(path) == subject for path in self._imported_by(test)
        )

    def _plausible(self, left: list[str]) -> Iterator[str]:
        """What tests may reach by a way that cannot be followed."""
        if not any(one.requests or one.route_names for one in self._mentions.values()):
            return
        for path in left:
            handlers = self._critical[path].handlers
            if not handlers:
                if self._is_loaded_by_django(path):
                    yield path
            elif self._may_be_requested_blindly(path) or (
                any(map(is_vague, handlers)) and self._has_strays
            ):
                yield path

    def _is_loaded_by_django(self, path: str) -> bool:
        """Backends, middleware and permission classes are named in settings, not imported."""
        frameworks = {
            one.framework for module in self._critical.values() for one in module.handlers
        }
        has_classes = any(one.is_class for one in self._structures[path].definitions.values())
        return bool(frameworks & {"django", "drf"}) and has_classes

    @cached_property
    def _has_strays(self) -> bool:
        """Whether tests ask for something that no known route serves."""
        return any(
            one.requests_blindly
            or any(route.certain and not self._table.named(route) for route in one.route_names)
            or any(not self._table.at(url) for url in one.requested)
            for one in self._mentions.values()
        )

    @cached_property
    def _blind(self) -> list[str]:
        """The test files that request URLs which they do not spell."""
        return [test for test, one in self._mentions.items() if one.requests_blindly]

    @cached_property
    def _blind_apps(self) -> set[tuple[str, ...]]:
        imported = (path for test in self._blind for path in self._imported_by(test))
        return {
            *map(_app, self._blind),
            *(_app(one) for one in imported if one not in self._mentions),
        }

    def _may_be_requested_blindly(self, path: str) -> bool:
        requesting = sum(one.requests for one in self._mentions.values())
        is_the_habit = len(self._blind) >= max(_HABIT, requesting / _HABIT)
        about = _topic(path) | set(_app(path)[1:][-1:])
        return (
            is_the_habit
            or _app(path) in self._blind_apps
            or any(about & _words(test) for test in self._blind)
        )


def unreached_by(
    ways: Iterable[Callable[[list[str]], Iterable[str]]],
    paths: Iterable[str],
    run_by: Callable[[str], Iterable[str]],
) -> list[str]:
    """The ways of reaching come cheapest first, and stop once nothing is left."""
    left = list(paths)
    for way in ways:
        reached = set(reachable(way(left), run_by)) if left else ()
        left = [path for path in left if path not in reached]
    return left


def _app(path: str) -> tuple[str, ...]:
    """The folders of the app that a file belongs to: `shop` for shop/api/views/orders.py."""
    folders = takewhile(lambda one: one not in vocabulary().layer_folders, path.split("/")[:-1])
    return tuple(one for one in folders if one != "api")


def is_vague(handler: Handler) -> bool:
    """Its URL cannot be recognised, or DRF makes up its names."""
    urls = [url_of(one) for one in handler.urls]
    is_unplaced = all(url[:1] == (OPEN,) and not any(url[1:]) for url in urls)
    return is_unplaced or (handler.framework == "drf" and not handler.names)


def _words(path: str) -> set[str]:
    return set(path_words(path)) - vocabulary().generic_path_words


def _subject(path: str) -> list[str]:
    """`auth` for auth.py, auth/__init__.py and test_auth.py."""
    name = path.removesuffix("/__init__.py").rpartition("/")[2]
    return [word for word in path_words(name) if word not in ("test", "tests")]


def _topic(path: str) -> set[str]:
    """The last part of a path that says what the file is about: `shop` in shop/views.py."""
    return next(filter(None, map(_words, reversed(path.split("/")))), set())
