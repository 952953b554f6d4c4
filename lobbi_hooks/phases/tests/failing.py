"""Whether a test may fail, through its helpers, fixtures and base classes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct, json

from lobbi_hooks.analysis.file_queries import FileQueries
from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.core.finding import digest
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.tests.bodies import BODIES, METHOD, PARAMETER, SELF, Body
from lobbi_hooks.phases.tests.suite import Suite, Test
from lobbi_hooks.project.project import Project

_UNSEEN = Symbol("", "")
"""Stands for code that cannot be read and may check something."""


_TEST = "test"


class _Offers(Struct, frozen=True, array_like=True):
    """The functions of one file that a test may use by their names alone."""

    fixtures: list[tuple[str, str]] = []
    methods: list[str] = []
    """Without those that are named as tests are, which come and go with most commits."""
    guards: list[str] = []


class Helpers:
    """What a test may use by its name alone, wherever that is defined."""

    def __init__(self, project: Project) -> None:
        self._project, self._queries = project, project.once(FileQueries)
        found = self._queries.results("helpers", project.facts(STRUCTURE), self._offers, _Offers)
        files = [(path, offers) for path, offers in found.items() if offers != _Offers()]
        self.version = digest(json.encode(files).decode())
        self.guards = [Symbol(path, name) for path, offers in files for name in offers.guards]
        self.fixtures: dict[str, list[Symbol]] = defaultdict(list)
        self._methods: dict[str, list[Symbol]] = defaultdict(list)
        for path, offers in files:
            for fixture, name in offers.fixtures:
                self.fixtures[fixture].append(Symbol(path, name))
            for name in offers.methods:
                self._methods[_last(name)].append(Symbol(path, name))

    def _offers(self, path: str) -> _Offers:
        functions = self._functions_in(path).items()
        return _Offers(
            [(body.fixture, name) for name, body in functions if body.fixture],
            [name for name in self._methods_in(path) if not _last(name).startswith(_TEST)],
            [name for name, body in functions if body.guards_all],
        )

    def _functions_in(self, path: str) -> dict[str, Body]:
        bodies = self._queries.facts_of(BODIES, path)
        return bodies.functions if bodies else {}

    def _methods_in(self, path: str) -> list[str]:
        functions = self._functions_in(path) if self._project.role(path) is Role.TEST else {}
        return [name for name, body in functions.items() if "." in name and not body.fixture]

    def methods(self, name: str) -> list[Symbol]:
        if not name.startswith(_TEST):
            return self._methods.get(name, [])
        self._queries.read_every_file()
        if name not in self._methods:
            every = ((path, self._methods_in(path)) for path in self._project.facts(STRUCTURE))
            self._methods[name] = [
                Symbol(path, method)
                for path, its in every
                for method in its
                if _last(method) == name
            ]
        return self._methods[name]


def _last(name: str) -> str:
    return name.rpartition(".")[2]


class _Verdicts(Struct, frozen=True, array_like=True):
    """Of the tests of one file that hold no assertion themselves."""

    sound: list[Symbol]
    doubtful: list[Test]


def tests_that_cannot_fail(project: Project) -> list[Symbol]:
    """An inherited test is sound if any class that runs it gives it a check.

    Most are proved sound by what they name, and so do not depend on the helpers of the project.
    """
    suite = project.once(Suite)
    verdicts = suite.by_file("named-checks", Failing(project, None).verdicts, _Verdicts)
    if left := [path for path, verdict in verdicts.items() if verdict.doubtful]:
        helpers = Helpers(project)
        judge = Failing(project, helpers).verdicts
        verdicts |= suite.by_file("any-checks", judge, _Verdicts, left, helpers.version)
    sound = {function for verdict in verdicts.values() for function in verdict.sound}
    doubtful = (test.function for verdict in verdicts.values() for test in verdict.doubtful)
    return [function for function in dict.fromkeys(doubtful) if function not in sound]


class Failing:
    def __init__(self, project: Project, helpers: Helpers | None) -> None:
        self._symbols = project.once(Symbols)
        self._suite = project.once(Suite)
        self._helpers = helpers
        self._sought: set[str] = set()

    def verdicts(self, tests: Iterable[Test]) -> _Verdicts:
        verdicts = _Verdicts([], [])
        for test in tests:
            if (body := self._suite.body(test.function)) and body.asserts:
                continue
            if self._may_fail(test):
                verdicts.sound.append(test.function)
            else:
                verdicts.doubtful.append(test)
        return verdicts

    def _may_fail(self, test: Test) -> bool:
        self._sought.clear()

        def following(function: Symbol) -> Iterator[Symbol]:
            if body := self._suite.body(function):
                yield from self._around(test) if function == test.function else ()
                yield from self._used_by(function, body, test)

        return any(
            symbol == _UNSEEN or ((body := self._suite.body(symbol)) and body.asserts)
            for symbol in reachable([test.function], following)
        )

    def _around(self, test: Test) -> Iterator[Symbol]:
        """What runs with a test although the test does not name it."""
        lineage = self._symbols.lineage(test.owner)
        for base in lineage:
            prefix = f"{base.name}." if base.name else ""
            yield from (Symbol(base.path, prefix + name) for name in vocabulary().around_each_test)
            defined = self._symbols.definition(base)
            for decorator in defined.decorators if defined else ():
                yield from self._named(base.path, decorator, is_run=False)
        for guard in self._helpers.guards if self._helpers else ():
            holder = Symbol(guard.path, guard.name.rpartition(".")[0])
            if holder in lineage or (not holder.name and _is_visible(guard, test)):
                yield guard

    def _used_by(self, function: Symbol, body: Body, test: Test) -> Iterator[Symbol]:
        if self._helpers and (function == test.function or body.fixture):
            for name in body.fixtures:
                candidates = self._helpers.fixtures.get(name, [])
                yield from [
                    symbol for symbol in candidates if _is_visible(symbol, test)
                ] or candidates
        for use in body.uses:
            name, is_run = use.removesuffix("()"), use.endswith("()")
            if name.startswith(SELF):
                yield from self._member(function, test, name.removeprefix(SELF), is_run=is_run)
            elif name.startswith(METHOD):
                yield from self._by_name(name.removeprefix(METHOD))
            elif not name.startswith(PARAMETER):
                yield from self._named(function.path, name, is_run=is_run)
            elif (
                function == test.function
                and self._helpers
                and digest(name.removeprefix(PARAMETER)) not in self._helpers.fixtures
            ):
                yield _UNSEEN

    def _member(self, user: Symbol, test: Test, name: str, *, is_run: bool) -> Iterator[Symbol]:
        owner = Symbol(user.path, user.name.rpartition(".")[0])
        owner = test.owner if owner in self._symbols.lineage(test.owner) else owner
        lineage = self._symbols.lineage(owner)
        members = self._symbols.members(owner, name)
        # An override may call `super()`, and one that is empty is for a subclass to fill.
        bodies = [self._suite.body(symbol) for symbol in members[:1]]
        if is_run and any(body and (body.inert or body.empty) for body in bodies):
            yield _UNSEEN
        yield from members if user in members else members[:1]
        if is_run and not members:
            yield from self._by_name(name) if self._is_plain(lineage) else [_UNSEEN]

    def _is_plain(self, lineage: list[Symbol]) -> bool:
        """Every base is the project's or one that is known."""
        for base in lineage:
            defined = self._symbols.definition(base)
            if defined is None and not base.name.startswith(vocabulary().plain_test_bases):
                return False
            if defined and not all(self._symbols.resolve(base.path, one) for one in defined.bases):
                return False
        return True

    def _by_name(self, name: str) -> Iterator[Symbol]:
        if name in self._sought:
            return
        self._sought.add(name)
        yield from self._helpers.methods(name) if self._helpers else ()
        if re.search(vocabulary().may_assert, name):
            yield _UNSEEN

    def _named(self, path: str, qualified: str, *, is_run: bool) -> Iterator[Symbol]:
        symbol = self._symbols.resolve(path, qualified)
        name = qualified.rpartition(".")[2]
        defined = self._symbols.definition(symbol)
        if re.fullmatch(vocabulary().asserting, name) and name != "AssertionError":
            yield _UNSEEN
        elif symbol and defined and defined.is_class:
            members = (
                self._symbols.member(symbol, one) for one in vocabulary().run_by_using_a_class
            )
            yield from filter(None, members)
        elif symbol and defined:
            yield symbol
        elif is_run:
            yield from self._undefined(symbol, name)

    def _undefined(self, symbol: Symbol | None, name: str) -> Iterator[Symbol]:
        """A call of a library's function, of a variable, or of what cannot be found."""
        if symbol is None:
            yield _UNSEEN
        elif symbol.path and self._suite.is_test_code(symbol.path):
            yield from self._by_name(name) if "." in symbol.name else [_UNSEEN]
        elif re.search(vocabulary().may_assert, name) or _is_test_support(symbol):
            yield _UNSEEN


def _is_test_support(symbol: Symbol) -> bool:
    """A module such as `tests.support` that the project puts on the path in some way of its own."""
    modules = symbol.name.split(".")[:-1]
    return not symbol.path and any(module in vocabulary().support_modules for module in modules)


def _is_visible(fixture: Symbol, test: Test) -> bool:
    folder = fixture.path.removesuffix("conftest.py")
    return test.owner.path.startswith(folder)
