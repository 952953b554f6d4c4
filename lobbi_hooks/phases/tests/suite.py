"""The tests that pytest or unittest would collect and run."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial

from msgspec import Struct

from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.tests.bodies import BODIES, Body
from lobbi_hooks.project.project import Project

SUITE_FACTS = (STRUCTURE, BODIES)

# pytest's defaults with those of unittest and Django, whose `test*.py` takes in `tests.py`.
_USUAL_FILES = ("test*.py", "*_test.py", "*_tests.py")


class Test(Struct, frozen=True):
    function: Symbol
    owner: Symbol
    """The class that runs it, which may inherit it, or else its module."""


class Suite:
    """Use as `project.once(Suite)`, with `SUITE_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._symbols = project.once(Symbols)
        self._structures = project.facts(STRUCTURE)
        self._naming = project.test_naming
        self.bodies = project.facts(BODIES)
        self._methods: dict[Symbol, list[Symbol]] = {}
        paths = [path for path in self.bodies if project.role(path) is Role.TEST]
        for path in paths:
            for name in self.bodies[path].functions:
                owner = Symbol(path, name.rpartition(".")[0])
                self._methods.setdefault(owner, []).append(Symbol(path, name))
        self.tests = [test for path in paths for test in self._tests_in(path)]
        self.files = {test.owner.path for test in self.tests if not self._is_empty(test.function)}

    def body(self, function: Symbol) -> Body | None:
        bodies = self.bodies.get(function.path)
        return bodies.functions.get(function.name) if bodies else None

    def _is_empty(self, function: Symbol) -> bool:
        body = self.body(function)
        return body is not None and body.empty

    def _tests_in(self, path: str) -> Iterator[Test]:
        disabled = self.bodies[path].disabled
        if "" in disabled:
            return
        name = path.rpartition("/")[2]
        patterns = (*self._naming.files, *_USUAL_FILES)
        is_collected = any(
            fnmatchcase(f"/{path}", f"*/{p}") if "/" in p else fnmatchcase(name, p)
            for p in patterns
        )
        if is_collected:
            yield from self._tests_of(Symbol(path, ""), self._naming.functions)
        for symbol, defined in self._structures[path].definitions.items():
            if not defined.is_class or symbol in disabled or self._is_local(path, symbol):
                continue
            owner = Symbol(path, symbol)
            if self._is_test_case(owner):
                yield from self._tests_of(owner, ())
            elif is_collected and self._is_pytest_class(owner):
                yield from self._tests_of(owner, self._naming.functions)

    def _is_local(self, path: str, symbol: str) -> bool:
        outer = self._structures[path].definitions.get(symbol.rpartition(".")[0])
        return outer is not None and not outer.is_class

    def _is_test_case(self, owner: Symbol) -> bool:
        return any(
            re.search(vocabulary().test_case, one) for one in self._symbols.library_bases(owner)
        )

    def _is_pytest_class(self, owner: Symbol) -> bool:
        defined = self._symbols.definition(owner)
        # A base that comes from one of several star imports may be a TestCase.
        if defined and "" in defined.bases:
            return True
        is_named = _matches(owner, self._naming.classes or ("Test",))
        return is_named and not self._symbols.member(owner, "__init__")

    def _tests_of(self, owner: Symbol, patterns: Sequence[str]) -> Iterator[Test]:
        seen: dict[str, list[Symbol]] = {}
        for base in self._symbols.lineage(owner):
            for method in self._methods.get(base, ()):
                seen.setdefault(method.name.rpartition(".")[2], []).append(method)
        # A base that cannot be read may hold a test of any name.
        bases = self._symbols.library_bases(owner)
        is_open = not all(one.startswith(vocabulary().plain_test_bases) for one in bases)
        for function, *overridden in seen.values():
            body = self.body(function)
            # An empty override is the usual way to switch off an inherited test.
            if body and body.empty and (overridden or is_open):
                continue
            if (
                body
                and not (body.inert or body.fixture)
                and _matches(function, patterns or ("test",))
            ):
                yield Test(function, owner)


def _matches(symbol: Symbol, patterns: Sequence[str]) -> bool:
    """As in pytest, a pattern is a prefix or a glob."""
    name = symbol.name.rpartition(".")[2]
    return name.startswith(tuple(patterns)) or any(map(partial(fnmatchcase, name), patterns))
