"""The API of each installed dependency that the project calls, with citations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from lobbi_hooks.analysis.direct_dependencies import DirectDependency
from lobbi_hooks.analysis.javascript.packages import split_specifier
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.modules import Modules
from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.languages.javascript.names import parts_of
from lobbi_hooks.languages.source import OWN_CODE, Role
from lobbi_hooks.project.excerpts import MaskedLines
from lobbi_hooks.project.project import Project
from lobbi_hooks.survey.facts import Citation
from lobbi_hooks.survey.library_docs.api import Api, ApiDeclaration, Calls
from lobbi_hooks.survey.library_docs.package_files import text_of
from lobbi_hooks.survey.library_docs.python_api import PythonApi
from lobbi_hooks.survey.library_docs.typescript_api import JS_CALLS, TypeScriptApi
from lobbi_hooks.survey.library_docs.uses import serves

MOST_PLACES = 3
_MOST_QUOTED = 12


class CalledApi:
    def __init__(self, project: Project, installed: Mapping[DirectDependency, Path]) -> None:
        self._project, self._root, self._installed = project, project.snapshot.root, installed
        self._lines = cache(lambda file: MaskedLines(file.name, file.read_bytes()))
        self._calls: dict[Path, Calls] = defaultdict(lambda: defaultdict(list))
        for place, declaration, path, line in (*self._python(), *self._javascript()):
            self._calls[place][declaration].append((path, line))

    def _of(self, ecosystem: Ecosystem) -> dict[DirectDependency, Path]:
        return {dep: its for dep, its in self._installed.items() if dep.ecosystem is ecosystem}

    def _python(self) -> Iterator[tuple[Path, ApiDeclaration, str, int]]:
        """What an indirect dependency declares goes to the direct one that led there."""
        installed = self._of(Ecosystem.PYPI)
        modules = self._project.once(Modules).structures
        paths = [path for path in modules if self._project.role(path) in OWN_CODE]
        for site in dict.fromkeys(home.parent for home in installed.values()):
            entries = [dep for dep, place in installed.items() if place.parent == site]
            owners: dict[Path | None, Path] = {
                site / row.partition(",")[0]: installed[dependency]
                for dependency in entries
                for row in text_of(installed[dependency] / "RECORD").splitlines()
            }
            api = PythonApi(self._project, site)
            for path in (path for path in paths if any(serves(dep, path) for dep in entries)):
                for declaration, entered, line in api.calls_in(path):
                    if place := owners.get(declaration.file) or owners.get(entered):
                        yield place, declaration, path, line

    def _javascript(self) -> Iterator[tuple[Path, ApiDeclaration, str, int]]:
        by_name, called = defaultdict(list), cache(TypeScriptApi().called)
        for dependency in sorted(self._of(Ecosystem.NPM), key=lambda dep: -dep.path.count("/")):
            by_name[dependency.name].append(dependency)
        for path, calls in self._project.facts(JS_CALLS).items() if by_name else ():
            for local, line, arguments in calls:
                reference = self._project.once(JsSymbols).outside(path, local)
                name = split_specifier(parts_of(reference)[0] or "")[0]
                entry = next((dep for dep in by_name.get(name, ()) if serves(dep, path)), None)
                found = entry and called((self._root / entry.path).parent, reference, arguments)
                if entry and found:
                    yield self._installed[entry], found, path, line

    def of(self, entries: Sequence[DirectDependency]) -> tuple[Api, ...]:
        """The deprecated come first, and then the most used."""
        places = dict.fromkeys(self._installed[dep] for dep in entries if dep in self._installed)
        found = (self._api(*call) for place in places for call in self._calls[place].items())
        return tuple(
            sorted(
                found,
                key=lambda api: (
                    not api.declaration.is_deprecated,
                    -len(api.places),
                    api.declaration.name,
                ),
            )
        )

    def _api(self, declaration: ApiDeclaration, calls: list[tuple[str, int]]) -> Api:
        calls = sorted(
            set(calls), key=lambda at: (self._project.role(at[0]) is not Role.SOURCE, at)
        )
        parts = {
            "is declared": declaration.signature,
            "is described": declaration.summary,
            "is deprecated, in whole or in part": declaration.advice,
        }
        cited = [
            (what, self._cite(declaration.file, its.first, its.last))
            for what, its in parts.items()
            if its
        ]
        cited += [
            ("is used", self._cite(self._root / path, n, n)) for path, n in calls[:MOST_PLACES]
        ]
        return Api(declaration, tuple(f"{path}:{line}" for path, line in calls), tuple(cited))

    def _cite(self, file: Path, first: int, last: int) -> Citation:
        """Of a place outside the project only the end is kept, since the output may be shared."""
        quote = list(self._lines(file)[first - 1 : min(last, first + _MOST_QUOTED - 1)])
        while quote[1:] and not quote[-1].strip():
            quote.pop()
        inside = (
            file.relative_to(top)
            for top in (self._root, self._root.resolve())
            if file.is_relative_to(top)
        )
        end = re.split(r"/(?:site-packages|node_modules)/", file.as_posix(), maxsplit=1)
        path = next(map(Path.as_posix, inside), f".../{end[-1] if end[1:] else file.name}")
        return Citation(path, first, first + len(quote) - 1, tuple(quote))
