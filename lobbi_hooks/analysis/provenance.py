"""Which files are the project's own source. A path suggests a role, and evidence corrects it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.javascript.modules import JS_FACTS, JS_STRUCTURE, JsModules
from lobbi_hooks.analysis.modules import STRUCTURE, Modules
from lobbi_hooks.core.judgement import SetAside
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.bindings import join
from lobbi_hooks.languages.source import EVERY_ROLE, Role
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.facts import FactStore
from lobbi_hooks.project.project import Project, outlines_of
from lobbi_hooks.project.snapshot import Snapshot


class Contents(Struct, frozen=True, array_like=True):
    has_routes: bool
    has_tests: bool


_VERB = r"(?:get|post|put|patch|delete|all|route|api_route|websocket)"
_PYTHON_ROUTE = rf"""\n(?:[ \t]*+@[\w.]+\.{_VERB}\(\s*["'][/"']|urlpatterns\b)"""
_PYTHON_TEST = (
    r"\n[ \t]*+(?:(?:async )?def test|class \w+\(.*Test"
    r"|(?:import|from) (?:pytest|unittest|django\.test|factory|mock|hypothesis)\b)"
)
_JS_ROUTE = rf"""\.{_VERB}\(\s*["'`]/"""
_JS_ROUTERS = ("app", "App", "router", "Router", "server", "fastify")
_JS_TEST = (
    r"""\n[ \t]*+(?:describe|it|test|suite|bench|expect|cy|jest|vi)[.(]"""
    r"""|from ["'](?:vitest|msw|node:test|@(?:jest|testing-library|playwright|storybook)/)"""
)
# The files that a framework serves because of where they lie.
_SERVED = (
    r"(?:^|/)(?:app/(?:.+/)?(?:route|page)|(?:pages|server)/api/(?:.+/)?[^/.]+"
    r"|routes/(?:.+/)?\+(?:server|page(?:\.server)?))\.\w+$"
)
_SHOWN_BY_CONTENT = {
    Role.GENERATED: "it has a generator's marker, or is built or minified",
    Role.VENDORED: "it has the banner or wrapper of a published library",
    Role.MIGRATION: "it has a down_revision",
}


def _of_module(module: PythonModule) -> Contents:
    text = f"\n{module.text}"
    return Contents(bool(re.search(_PYTHON_ROUTE, text)), bool(re.search(_PYTHON_TEST, text)))


def _of_js(script: Script) -> Contents:
    if script.role is Role.GENERATED:
        return Contents(has_routes=False, has_tests=False)
    text = f"\n{script.text}"
    on_routers = (
        text.endswith(_JS_ROUTERS, 0, call.start()) for call in re.finditer(_JS_ROUTE, text)
    )
    has_routes = re.search(_SERVED, script.path) or "@Controller(" in text or any(on_routers)
    return Contents(bool(has_routes), bool(re.search(_JS_TEST, text)))


_CONTENTS = tuple(
    Extractor(
        name=f"{language.name}-provenance",
        language=language,
        extract=extract,
        returns=Contents,
        roles=EVERY_ROLE,
        reads_excluded=True,
    )
    for language, extract in ((PYTHON, _of_module), (JAVASCRIPT, _of_js))
)
PROVENANCE_FACTS: tuple[Extractor[Any], ...] = (*_CONTENTS, STRUCTURE, *JS_FACTS)


def load_project(
    snapshot: Snapshot, store: FactStore, extractors: Iterable[Extractor[Any]] = ()
) -> Project:
    """With each file in the role that evidence gives it, and the facts of `extractors` ready."""
    needs = [*extractors, *PROVENANCE_FACTS]
    project = Project(snapshot, store, needs=needs)
    own = _Adoption(project).own()
    return Project(snapshot, store, own, needs) if own else project


def set_aside(project: Project) -> Iterator[SetAside]:
    """The Python files and scripts that are not source, each with the reason."""
    outlines = {**project.facts(outlines_of(PYTHON)), **project.facts(outlines_of(JAVASCRIPT))}
    for path in project.paths:
        if (PYTHON.claims(path) or JAVASCRIPT.claims(path)) and not project.is_excluded(path):
            guess = project.roles.guess(path)
            role = outlines[path].role if path in outlines else guess.role
            if role is not Role.SOURCE:
                why = guess.why if role is guess.role else _SHOWN_BY_CONTENT[role]
                yield SetAside(path, role.value, why)


class _Adoption:
    """Finds the source among the files that only a name sets aside."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._guess = project.roles.guess
        self._contents = {
            path: contents for kind in _CONTENTS for path, contents in project.facts(kind).items()
        }
        self._doubtful = set(filter(self._is_doubtful, self._contents))
        self._names = {_stem(path) for path in self._doubtful}

    def _is_doubtful(self, path: str) -> bool:
        guess, contents = self._guess(path), self._contents[path]
        if guess.role is Role.TEST:
            return contents.has_routes or not contents.has_tests
        return guess.role is Role.VENDORED

    def own(self) -> set[str]:
        imported: dict[str, list[str]] = defaultdict(list)
        for path in self._contents if self._doubtful else ():
            if self._guess(path).role is Role.SOURCE:
                for target in self._imports(path):
                    imported[target].append(path)
        starts = (path for path in self._doubtful if self._is_own(path, imported[path]))
        return set(reachable(starts, self._kin))

    def _is_own(self, path: str, importers: list[str]) -> bool:
        guess, contents = self._guess(path), self._contents[path]
        if contents.has_routes and importers:
            return True
        if contents.has_tests:
            return False
        if re.search(_SERVED, path):
            # An application that lies in a folder of tests is there to be tested.
            return not guess.folder or re.search(_SERVED, f"{guess.folder}route.ts") is not None
        if guess.role is Role.VENDORED:
            return False
        if not guess.folder and PYTHON.claims(path):
            return contents.has_routes or bool(importers)
        # Runners and their settings import the helpers of tests. What serves requests does not.
        return any(self._contents[importer].has_routes for importer in importers)

    def _kin(self, path: str) -> Iterator[str]:
        """What shares a mistaken role: its imports, and its neighbours in a `vendor` folder."""
        guess = self._guess(path)
        yield from (
            one
            for one in self._imports(path)
            if self._guess(one).folder == guess.folder and not self._contents[one].has_tests
        )
        if guess.role is Role.VENDORED and _folder(path) == guess.folder:
            yield from (one for one in self._doubtful if _folder(one) == guess.folder)

    def _imports(self, path: str) -> Iterator[str]:
        """Those of the doubtful files that it imports. Only likely names are resolved."""
        found: Iterable[str | None] = ()
        if module := self._project.facts(STRUCTURE).get(path):
            stems = self._names
            likely = {each.module for each in module.imports if _last(each.module) in stems}
            likely |= {
                join(each.module, each.name) for each in module.imports if each.name in stems
            }
            found = (self._project.once(Modules).find(path, one) for one in likely)
        elif script := self._project.facts(JS_STRUCTURE).get(path):
            likely = {one.module for one in script.imports if _stem(one.module) in self._names}
            found = (self._project.once(JsModules).find(path, one) for one in likely)
        return (one for one in found if one is not None and one in self._doubtful)


def _last(module: str) -> str:
    return module[module.rfind(".") + 1 :]


def _folder(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _stem(path: str) -> str:
    """The last name by which a file, or a folder's own module, is imported."""
    return re.sub(r"(/(__init__|index))?(\.(py|[cm]?[jt]sx?|vue|svelte))?$", "", path).rpartition(
        "/"
    )[2]
