"""Where a project imports each of its dependencies."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from packaging.utils import canonicalize_name

from lobbi_hooks.analysis.direct_dependencies import DirectDependency, direct_dependencies
from lobbi_hooks.analysis.distributions import names_of
from lobbi_hooks.analysis.javascript.modules import JS_FACTS, JsModules
from lobbi_hooks.analysis.javascript.packages import split_specifier
from lobbi_hooks.analysis.modules import STRUCTURE, Modules
from lobbi_hooks.analysis.workspace import folder_of
from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.languages.manifests.facts import squashed
from lobbi_hooks.languages.source import OWN_CODE, Role
from lobbi_hooks.languages.text import decode_any
from lobbi_hooks.project.project import Project

_Import = tuple[Ecosystem, str, str, int]
"""With the name of what it takes, its path and its line."""

_UNPARSED = {
    ".go": (Ecosystem.GO, re.compile(r'^(?:import)?\s+(?:[\w.]+ )?"([\w.~/-]+)"\s*(?://.*)?$')),
    ".rs": (Ecosystem.CRATES, re.compile(r"(?:\buse |extern crate |(?<![:\w])(?=\w+::))(\w+)")),
    ".rb": (Ecosystem.RUBYGEMS, re.compile(r"""^\s*require[ (]+["']([\w./-]+)""")),
}


class Uses:
    def __init__(self, project: Project) -> None:
        project.prepare((STRUCTURE, *JS_FACTS))
        self._project = project
        self._declared = {squashed(dep.name) for dep in project.once(direct_dependencies)}
        self._lines: dict[tuple[Ecosystem, str], dict[str, int]] = defaultdict(dict)
        for ecosystem, name, path, line in (
            *_python(project),
            *_javascript(project),
            *_others(project),
        ):
            if project.role(path) in OWN_CODE:
                self._lines[ecosystem, name].setdefault(path, line)

    def of(self, entries: Sequence[DirectDependency]) -> tuple[str, ...]:
        """The first place in each file, with tests last."""
        lines = {
            path: line
            for dependency in entries
            for name in self._names(dependency)
            for path, line in self._lines.get((dependency.ecosystem, name), {}).items()
            if serves(dependency, path)
        }
        paths = sorted(lines, key=lambda path: (self._project.role(path) is not Role.SOURCE, path))
        return tuple(f"{path}:{lines[path]}" for path in paths)

    def _names(self, dep: DirectDependency) -> list[str]:
        if dep.ecosystem is Ecosystem.PYPI:
            # With both declared, importing `redis` says nothing of `django-redis`.
            others = self._declared - {squashed(dep.name)}
            return sorted(names_of(canonicalize_name(dep.name)) - others)
        return [dep.name if dep.ecosystem in (Ecosystem.NPM, Ecosystem.GO) else squashed(dep.name)]


def serves(dependency: DirectDependency, path: str) -> bool:
    """A requirements file may serve code outside its folder."""
    return path.startswith(folder_of(dependency.path)) or dependency.path.endswith((".txt", ".in"))


def _python(project: Project) -> Iterator[_Import]:
    modules = project.once(Modules)
    for path, structure in modules.structures.items():
        for imported in structure.imports:
            parts = f"{imported.module}.{imported.name}".split(".")
            is_library = parts[0] and parts[0] not in sys.stdlib_module_names
            if is_library and not modules.find(path, parts[0]):
                starts = accumulate(map(squashed, parts))
                yield from ((Ecosystem.PYPI, start, path, imported.line) for start in starts)


def _javascript(project: Project) -> Iterator[_Import]:
    for path, structure in project.once(JsModules).structures.items():
        for imported in structure.imports:
            yield Ecosystem.NPM, split_specifier(imported.module)[0], path, imported.line


def _others(project: Project) -> Iterator[_Import]:
    """Lobbi has no parser for these languages, and their imports are plain enough without one."""
    paths = [path for path in project.paths if path[-3:] in _UNPARSED]
    for path, content in zip(paths, project.snapshot.read_many(paths), strict=True):
        ecosystem, pattern = _UNPARSED[path[-3:]]
        text = decode_any(content) if isinstance(content, bytes) else ""
        for number, line in enumerate(text.split("\n"), 1):
            for name in () if line.lstrip().startswith("//") else pattern.findall(line):
                parts = name.split("/")
                is_go = ecosystem is Ecosystem.GO
                starts = (
                    accumulate(parts, "{}/{}".format) if is_go else accumulate(map(squashed, parts))
                )
                yield from ((ecosystem, start, path, number) for start in starts)
