"""Which file an import means: by relative path, index file, alias or workspace."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from lobbi_hooks.analysis.imports import Edge
from lobbi_hooks.analysis.javascript.packages import (
    PACKAGE_FACTS,
    Packages,
    beside,
    split_specifier,
)
from lobbi_hooks.analysis.modules import folders_above
from lobbi_hooks.languages.javascript import JAVASCRIPT, SUFFIXES
from lobbi_hooks.languages.javascript.structure import Structure, structure_of
from lobbi_hooks.languages.prisma import PRISMA, client_folders_of
from lobbi_hooks.languages.source import OWN_CODE
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

JS_STRUCTURE = Extractor(
    name="javascript-structure",
    language=JAVASCRIPT,
    extract=structure_of,
    returns=Structure,
    roles=OWN_CODE,
    reads_excluded=True,
)
PRISMA_CLIENTS = Extractor(
    name="prisma-clients",
    language=PRISMA,
    extract=client_folders_of,
    returns=tuple[str, ...],
    reads_excluded=True,
)
JS_FACTS = (JS_STRUCTURE, PRISMA_CLIENTS, *PACKAGE_FACTS)

_Aliases = Mapping[str, tuple[str, ...]]
"""Patterns with at most one `*`, each with the patterns that it stands for."""

_COMPILED = r"(\.d)?\.[cm]?[jt]sx?$"
_BUILD_FOLDER = r"^(\./)?(dist|build|lib|out)(/(esm|cjs|es|types|src))?/"


class JsModules:
    """Use as `project.once(JsModules)`, with `JS_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self.structures: Mapping[str, Structure] = project.facts(JS_STRUCTURE)
        self._packages = project.once(Packages)
        self._files = project.snapshot
        self._found: dict[tuple[str, str], str | None] = {}
        self._file_at = cache(self._sought_at)
        self._edges: dict[str, list[Edge]] = {}
        self._aliases: dict[str, list[_Aliases]] = {}
        self._prisma_clients = tuple(
            f"{beside(schema, folder)}/"
            for schema, folders in project.facts(PRISMA_CLIENTS).items()
            for folder in folders
        )

    def find(self, importer: str, specifier: str) -> str | None:
        """The project's script that an import reads; None for a library or another kind of file."""
        key = importer[: importer.rfind("/") + 1], specifier
        if key not in self._found:
            files = map(self._file_at, self._places(importer, specifier))
            self._found[key] = next(filter(None, files), None)
        return self._found[key]

    def generated_library(self, importer: str, specifier: str) -> str | None:
        """`@prisma/client` for what a schema generates, which is seldom in the repository."""
        if not self._prisma_clients:
            return None
        clients = tuple(
            folder for folder in self._prisma_clients if not importer.startswith(folder)
        )
        if not clients:
            return None
        found = self.find(importer, specifier)
        places = [found] if found else self._places(importer, specifier)
        return "@prisma/client" if any(f"{at}/".startswith(clients) for at in places) else None

    def edges(self) -> dict[str, list[Edge]]:
        """By importing file, as `ImportGraph` has them for Python."""
        self._edges = self._edges or {
            path: [
                Edge(path, target, one.line, one.end_line, one.at_load and not one.is_forward)
                for one in structure.imports
                if (target := self.find(path, one.module)) and target != path
            ]
            for path, structure in self.structures.items()
        }
        return self._edges

    def programs(self) -> set[str]:
        """The scripts that packages install as commands, or run for a chore."""
        return {
            found
            for folder, package in self._packages.by_folder.items()
            for file in package.programs
            for place in (re.sub(_BUILD_FOLDER, "src/", file), file)
            if (found := self._file_at(beside(folder, place)))
        }

    def _places(self, importer: str, specifier: str) -> Iterator[str]:
        if specifier.startswith("."):
            yield beside(importer, specifier)
            return
        for aliases in self._aliases_in(next(folders_above(importer))):
            yield from _matches(aliases, specifier)
        name, subpath = split_specifier(specifier)
        if (member := self._packages.members.get(name)) is not None:
            yield from self._within(member, f"./{subpath}" if subpath else ".")
        home = self._packages.folder_of(importer)
        if home is not None and specifier.startswith("#"):
            yield from self._within(home, specifier)
        yield from (
            beside(home or "", match)
            for match in _matches(vocabulary().customary_aliases, specifier)
        )

    def _within(self, folder: str, entry: str) -> Iterator[str]:
        """What a package exports is usually built, so its source is looked for too."""
        for file in (*_matches(self._packages.by_folder[folder].entries, entry), entry):
            yield beside(folder, re.sub(_BUILD_FOLDER, "src/", file))
            yield beside(folder, file)
        yield beside(folder, f"src/{entry}")

    def _sought_at(self, place: str) -> str | None:
        stem = re.sub(_COMPILED, "", place)
        index = f"{place}/index".lstrip("/")
        tried = (start + ending for start in (stem, place, index) for ending in SUFFIXES)
        return next((p for p in (place, *tried) if p in self._files and p.endswith(SUFFIXES)), None)

    def _aliases_in(self, folder: str) -> list[_Aliases]:
        """Those of the nearest tsconfig, and of the projects that it refers to."""
        if folder not in self._aliases:
            packages = self._packages
            own = [p for n in ("ts", "js") if packages.config(p := f"{folder}{n}config.json")]
            for path in own[:1]:
                names = config.references if (config := packages.config(path)) else ()
                own += filter(None, (packages.config_named(path, name) for name in names))
            self._aliases[folder] = [self._declared_by(path) for path in own]
            if folder and not own:
                self._aliases[folder] = self._aliases_in(next(folders_above(folder)))
        return self._aliases[folder]

    def _declared_by(self, path: str) -> _Aliases:
        lineage = [(file, config) for file, config in self._packages.lineage(path) if config]
        bases = [
            beside(f, config.base_url) + "/" for f, config in lineage if config.base_url is not None
        ]
        base = bases[0].lstrip("/") if bases else None
        file, paths = next(((f, c.paths) for f, c in lineage if c.paths is not None), (path, {}))
        aliases = {
            pattern: tuple(
                beside(path if "${" in target else file if base is None else base, _plain(target))
                for target in targets
            )
            for pattern, targets in paths.items()
        }
        return aliases if base is None else {"*": (f"{base}*",)} | aliases


def _plain(target: str) -> str:
    return target.replace("${configDir}", ".")


def _matches(aliases: _Aliases, specifier: str) -> Iterator[str]:
    """As in TypeScript, an exact pattern goes first and then the longest prefix."""
    yield from aliases.get(specifier, ())
    fitting = (one for one in aliases if "*" in one and specifier.startswith(one[: one.index("*")]))
    for pattern in sorted(fitting, key=lambda one: -one.index("*")):
        before, _, after = pattern.partition("*")
        if specifier.endswith(after):
            middle = specifier[len(before) : len(specifier) - len(after)]
            yield from (target.replace("*", middle) for target in aliases[pattern])
