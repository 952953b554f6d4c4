"""The source files that tests reach, or plausibly may, judged without running them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, filterfalse, takewhile

from msgspec import Struct, json

from lobbi_hooks.analysis.file_queries import FileQueries
from lobbi_hooks.analysis.handlers import HANDLER_FACTS, Handler
from lobbi_hooks.analysis.imports import ImportGraph
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.symbols import Symbol, Symbols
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


class _Requests(Struct, frozen=True, array_like=True):
    """What one test file asks for."""

    served_by: set[str]
    has_strays: bool


class Reach:
    def __init__(self, project: Project, critical: Mapping[str, Critical]) -> None:
        self._project = project
        self._critical = critical
        self._symbols = project.once(Symbols)
        self._edges = project.once(ImportGraph).edges
        self._structures = project.facts(STRUCTURE)
        self._mentions = project.facts(MENTIONS)
        self._queries = queries = project.once(FileQueries)
        self._handlers = [handler for module in critical.values() for handler in module.handlers]
        served = dict.fromkeys(handler.symbol.path for handler in self._handlers)
        self._routers = {handler.symbol.path for handler in self._handlers if handler.urls}
        self._bases = queries.results("bases", served, self._bases_in, dict[str, set[str]])
        self._imports = queries.results("tested", self._mentions, self._imported_by, set[str])

    @cached_property
    def _table(self) -> RouteTable:
        return RouteTable(self._handlers)

    def unreached(self) -> list[str]:
        ways = (self._imported, self._by_route, self._by_attribute, self._by_name, self._plausible)
        return unreached_by(ways, self._critical, self._run_by)

    def _run_by(self, path: str) -> set[str]:
        """Importing routes only mounts them."""
        used = {edge.target for edge in self._edges.get(path, ())}
        used.add(f"{path.rpartition('/')[0]}/__init__.py")
        used -= self._routers
        for handler in self._critical[path].handlers if path in self._bases else ():
            used.update(self._bases[path].get(handler.symbol.name, [path]))
        return used

    def _bases_in(self, path: str) -> dict[str, set[str]]:
        """For each class, the files of its lineage."""
        return {
            name: {base.path for base in self._symbols.lineage(Symbol(path, name))}
            for name, defined in self._structures[path].definitions.items()
            if defined.bases
        }

    def _imported(self, _: list[str]) -> set[str]:
        return set().union(*self._imports.values())

    def _imported_by(self, test: str) -> set[str]:
        names = [join(one.module, one.name) for one in self._structures[test].imports if one.name]
        graph = self._project.once(ImportGraph)
        targets = {graph.target_of(test, imported) for imported in self._structures[test].imports}
        return {path for path in targets if path and path != test} | self._homes(test, names)

    def _homes(self, test: str, names: Iterable[str]) -> set[str]:
        symbols = (self._symbols.resolve(test, name) for name in names)
        return {symbol.path for symbol in symbols if symbol and symbol.path}

    @cached_property
    def _requests(self) -> Iterable[_Requests]:
        routes = [
            (
                handler.symbol.path,
                handler.framework,
                handler.urls,
                handler.names,
                handler.namespaces,
            )
            for handler in self._handlers
            if handler.urls or handler.names
        ]
        given = digest(json.encode(routes).decode())
        return self._queries.results(
            "requests", self._mentions, self._requests_of, _Requests, given
        ).values()

    def _requests_of(self, test: str) -> _Requests:
        mentions, named, at = self._mentions[test], self._table.named, self._table.at
        handlers = chain(*map(named, mentions.route_names), *map(at, mentions.urls))
        has_strays = (
            mentions.requests_blindly
            or any(route.certain and not named(route) for route in mentions.route_names)
            or not all(map(at, mentions.requested))
        )
        return _Requests({handler.symbol.path for handler in handlers}, has_strays)

    def _by_route(self, _: list[str]) -> Iterator[str]:
        for requests in self._requests:
            yield from requests.served_by
        # End-to-end tests of a Python service are often written in JavaScript.
        scripts = self._project.facts(JS_MENTIONS).values()
        for url in {url for script in scripts for url in script.requested}:
            yield from (handler.symbol.path for handler in self._table.at(url))

    def _by_attribute(self, _: list[str]) -> set[str]:
        def homes(test: str) -> set[str]:
            return self._homes(test, self._mentions[test].qualified)

        return set().union(
            *self._queries.results("attributes", self._mentions, homes, set[str]).values()
        )

    def _by_name(self, left: list[str]) -> Iterator[str]:
        mentions = self._mentions.values()
        modules = set().union(*(one.modules for one in mentions))
        identifiers = set().union(*(one.identifiers for one in mentions))
        for path in left:
            parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
            names = [defined.symbol.rpartition(".")[2] for defined in self._critical[path].parts]
            # `get` or `save` could be anybody's.
            telling = [name for name in names if not (name.isalpha() and name.islower())]
            if (
                any(digest(*parts[start:]) in modules for start in range(len(parts) - 1))
                or any(self._defined[one] == 1 for one in identifiers.intersection(telling))
                or any(_topic(path) <= _words(test) for test in self._tests_named_for(path))
            ):
                yield path

    @cached_property
    def _defined(self) -> Counter[str]:
        return Counter(
            symbol.rpartition(".")[2]
            for path, structure in self._structures.items()
            if path not in self._mentions
            for symbol in structure.definitions
        )

    @cached_property
    def _subjects(self) -> dict[tuple[str, ...], list[str]]:
        tests = defaultdict(list)
        for test in self._project.once(Suite).files:
            tests[_subject(test)].append(test)
        return tests

    def _tests_named_for(self, path: str) -> Iterator[str]:
        return filterfalse(self._imports_subject, self._subjects.get(_subject(path), ()))

    def _imports_subject(self, test: str) -> bool:
        """A test_auth.py that imports one auth.py is named for that one, and for no namesake."""
        subject = _subject(test)
        imported = self._imports.get(test) or self._imported_by(test)
        return any(path in self._critical and _subject(path) == subject for path in imported)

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
        frameworks = {handler.framework for handler in self._handlers}
        has_classes = any(
            definition.is_class for definition in self._structures[path].definitions.values()
        )
        return bool(frameworks & {"django", "drf"}) and has_classes

    @cached_property
    def _has_strays(self) -> bool:
        """Whether tests ask for something that no known route serves."""
        return any(requests.has_strays for requests in self._requests)

    @cached_property
    def _blind(self) -> list[str]:
        """The test files that request URLs which they do not spell."""
        return [test for test, mentions in self._mentions.items() if mentions.requests_blindly]

    @cached_property
    def _blind_apps(self) -> set[tuple[str, ...]]:
        imported = (path for test in self._blind for path in self._imports[test])
        return {
            *map(_app, self._blind),
            *(_app(path) for path in imported if path not in self._mentions),
        }

    def _may_be_requested_blindly(self, path: str) -> bool:
        requesting = sum(mentions.requests for mentions in self._mentions.values())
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
    reached: set[str] = set()
    for way in ways:
        found = set(way(left)) - reached if left else set()
        while found:
            reached |= found
            found = set().union(*map(run_by, found)) - reached
        left = [path for path in left if path not in reached]
    return left


def _app(path: str) -> tuple[str, ...]:
    """The folders of the app that a file belongs to: `shop` for shop/api/views/orders.py."""
    folders = takewhile(lambda part: part not in vocabulary().layer_folders, path.split("/")[:-1])
    return tuple(folder for folder in folders if folder != "api")


def is_vague(handler: Handler) -> bool:
    """Its URL cannot be recognised, or DRF makes up its names."""
    urls = [url_of(url) for url in handler.urls]
    is_unplaced = all(url[:1] == (OPEN,) and not any(url[1:]) for url in urls)
    return is_unplaced or (handler.framework == "drf" and not handler.names)


def _words(path: str) -> set[str]:
    return set(path_words(path)) - vocabulary().generic_path_words


def _subject(path: str) -> tuple[str, ...]:
    """`auth` for auth.py, auth/__init__.py and test_auth.py."""
    name = path.removesuffix("/__init__.py").rpartition("/")[2]
    return tuple(word for word in path_words(name) if word not in ("test", "tests"))


def _topic(path: str) -> set[str]:
    """The last part of a path that says what the file is about: `shop` in shop/views.py."""
    return next(filter(None, map(_words, reversed(path.split("/")))), set())
