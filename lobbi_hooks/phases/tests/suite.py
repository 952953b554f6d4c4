"""The tests that pytest or unittest would collect and run."""

import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, partial

from msgspec import Struct

from lobbi_hooks.analysis.file_queries import FileQueries, Result
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.tests.bodies import BODIES, Body
from lobbi_hooks.project.project import Project

SUITE_FACTS = (STRUCTURE, BODIES)

# pytest's defaults with those of unittest and Django, whose `test*.py` takes in `tests.py`.
_USUAL_FILES = ("test*.py", "*_test.py", "*_tests.py")


class Test(Struct, frozen=True, array_like=True):
    function: Symbol
    owner: Symbol
    """The class that runs it, which may inherit it, or else its module."""


class Suite:
    """Use as `project.once(Suite)`, with `SUITE_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._symbols = project.once(Symbols)
        self._structures = project.facts(STRUCTURE)
        self._naming = project.test_naming
        self._queries = project.once(FileQueries)
        self._role = project.role
        self._methods: dict[str, dict[str, list[Symbol]]] = {}
        self._paths = [path for path in self._structures if project.role(path) is Role.TEST]

    @cached_property
    def files(self) -> set[str]:
        """Those that run a test which is not empty."""
        holding = self.by_file("test-files", self._any_with_code, bool)
        return {path for path, holds in holding.items() if holds}

    def by_file(
        self,
        name: str,
        judge: Callable[[Iterator[Test]], Result],
        kind: type[Result],
        paths: Sequence[str] = (),
        given: str = "",
    ) -> dict[str, Result]:
        """What `judge` makes of the tests that some files run, or all. It is a file query."""

        def judged(path: str) -> Result:
            return judge(self._tests_in(path))

        given += repr(self._naming)
        return self._queries.results(name, paths or self._paths, judged, kind, given)

    def body(self, function: Symbol) -> Body | None:
        bodies = self._queries.facts_of(BODIES, function.path)
        return bodies.functions.get(function.name) if bodies else None

    def is_test_code(self, path: str) -> bool:
        self._queries.facts_of(BODIES, path)
        return self._role(path) is Role.TEST

    def _any_with_code(self, tests: Iterator[Test]) -> bool:
        return any(body and not body.empty for body in (self.body(test.function) for test in tests))

    def _methods_of(self, owner: Symbol) -> Sequence[Symbol]:
        path = owner.path
        bodies = self._queries.facts_of(BODIES, path)
        if path not in self._methods:
            methods = self._methods[path] = {}
            for name in bodies.functions if bodies and self.is_test_code(path) else ():
                methods.setdefault(name.rpartition(".")[0], []).append(Symbol(path, name))
        return self._methods[path].get(owner.name, ())

    def _tests_in(self, path: str) -> Iterator[Test]:
        bodies = self._queries.facts_of(BODIES, path)
        disabled = bodies.disabled if bodies else ("",)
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
            re.search(vocabulary().test_case, base) for base in self._symbols.library_bases(owner)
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
            for method in self._methods_of(base):
                seen.setdefault(method.name.rpartition(".")[2], []).append(method)
        # A base that cannot be read may hold a test of any name.
        bases = self._symbols.library_bases(owner)
        is_open = not all(one.startswith(vocabulary().plain_test_bases) for one in bases)
        for function, *overridden in seen.values():
            body = self.body(function) if _matches(function, patterns or ("test",)) else None
            # An empty override is the usual way to switch off an inherited test.
            if body and not (
                body.inert or body.fixture or (body.empty and (overridden or is_open))
            ):
                yield Test(function, owner)


def _matches(symbol: Symbol, patterns: Sequence[str]) -> bool:
    """As in pytest, a pattern is a prefix or a glob."""
    name = symbol.name.rpartition(".")[2]
    return name.startswith(tuple(patterns)) or any(map(partial(fnmatchcase, name), patterns))
