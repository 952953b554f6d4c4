"""The scripts that tests reach, or plausibly may, judged without running them."""

import re
from collections.abc import Iterator, Mapping

from lobbi_hooks.analysis.javascript.calls import JS_CALL_FACTS
from lobbi_hooks.analysis.javascript.modules import JsModules
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.testing.js_mentions import JS_MENTIONS
from lobbi_hooks.analysis.testing.routing import RouteTable
from lobbi_hooks.core.finding import digest
from lobbi_hooks.phases.tests.critical import Critical
from lobbi_hooks.phases.tests.js_bodies import JS_BODIES
from lobbi_hooks.phases.tests.reach import is_vague, unreached_by
from lobbi_hooks.project.project import Project

JS_REACH_FACTS = (*JS_CALL_FACTS, JS_BODIES, JS_MENTIONS)

_STORY = r"\.stor(y|ies)\.\w+$"
_ENDINGS = r"([._-](test|spec|e2e|cy|unit|integration))*\.\w+$"
_NAMELESS = ("index", "route", "+server")
_ROUTER = r"(?i)rout(es?|er)\b"


class JsReach:
    def __init__(self, project: Project, critical: Mapping[str, Critical]) -> None:
        self._critical = critical
        self._modules = project.once(JsModules)
        self._symbols = project.once(JsSymbols)
        self._bodies = project.facts(JS_BODIES)
        mentions = project.facts(JS_MENTIONS)
        self._mentions = {
            path: one for path, one in mentions.items() if not re.search(_STORY, path)
        }
        self._table = RouteTable(
            handler for module in critical.values() for handler in module.handlers
        )

    def unreached(self) -> list[str]:
        ways = (self._imported, self._by_url, self._by_name)
        return unreached_by(ways, self._critical, self._run_by)

    def _run_by(self, path: str) -> Iterator[str]:
        """Importing routes only mounts them."""
        return (imported for imported in self._imports_of(path) if not self._holds_routes(imported))

    def _holds_routes(self, path: str) -> bool:
        return path in self._critical and any(
            handler.urls for handler in self._critical[path].handlers
        )

    def _imports_of(self, path: str) -> Iterator[str]:
        """A test does not run what it imports only for its types."""
        structure, mentions = self._modules.structures.get(path), self._mentions.get(path)
        for imported in structure.imports if structure else ():
            if mentions is None or imported.at_load or imported.line in mentions.loading_lines:
                yield from filter(None, [self._modules.find(path, imported.module)])

    def _imported(self, _: list[str]) -> Iterator[str]:
        for test, mentions in self._mentions.items():
            for path in self._imports_of(test):
                yield path
                # Whoever takes one router by itself means to call its handlers.
                if re.search(_ROUTER, path) and subject_of(path) == subject_of(test):
                    yield from self._imports_of(path)
            symbols = (self._symbols.declared(test, reference) for reference in mentions.references)
            yield from (symbol.path for symbol in symbols if symbol and symbol.path)

    def _by_url(self, left: list[str]) -> Iterator[str]:
        mentions = self._mentions.values()
        for url in {url for one in mentions for url in one.urls}:
            yield from (handler.symbol.path for handler in self._table.at(url))
        # What no known route serves may go to one whose URL is not known.
        if any(not self._table.at(url) for one in mentions for url in one.requested):
            yield from (path for path in left if any(map(is_vague, self._critical[path].handlers)))

    def _by_name(self, left: list[str]) -> Iterator[str]:
        """A test that imports one auth.ts is named for that one, and for no namesake."""
        tests = (path for path in self._mentions if self._bodies[path].holds_tests)
        subjects = {
            subject_of(test)
            for test in tests
            if subject_of(test) not in map(subject_of, self._imports_of(test))
        }
        titled = {word for mentions in self._mentions.values() for word in mentions.titled}
        for path in left:
            names = (defined.symbol.rpartition(".")[2] for defined in self._critical[path].parts)
            telling = (
                name for name in names if name[1:] != name[1:].lower() and not name.isupper()
            )
            if subject_of(path) in subjects or not titled.isdisjoint(map(digest, telling)):
                yield path


def subject_of(path: str) -> str:
    """`auth` for auth.ts, auth/index.ts and auth.e2e-spec.ts."""
    *folders, name = re.sub(_ENDINGS, "", path).split("/")
    return (folders[-1] if name in _NAMELESS and folders else name).lower()
