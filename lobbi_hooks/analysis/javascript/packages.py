"""The JavaScript packages of a repository, and the TypeScript settings that hold in each folder."""

import posixpath
from collections.abc import Iterator, Mapping
from contextlib import suppress

from lobbi_hooks.analysis.modules import folders_above
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.javascript.packages import (
    PACKAGE_JSON,
    TSCONFIG,
    Package,
    TsConfig,
    package_of,
    tsconfig_of,
)
from lobbi_hooks.languages.source import OWN_CODE, Role, SourceFile
from lobbi_hooks.languages.text import TextFile
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

PACKAGES = Extractor(
    name="javascript-packages",
    language=PACKAGE_JSON,
    extract=package_of,
    returns=Package,
    roles=OWN_CODE,
    reads_excluded=True,
)
TSCONFIGS = Extractor(
    name="tsconfigs",
    language=TSCONFIG,
    extract=tsconfig_of,
    returns=TsConfig,
    roles=OWN_CODE,
    reads_excluded=True,
)
PACKAGE_FACTS = (PACKAGES, TSCONFIGS)

_WORKSPACE_FILES = ("pnpm-workspace.yaml", "lerna.json", "rush.json")


def beside(file: str, relative: str) -> str:
    """The path that a file, or a folder with its final slash, means by a relative one."""
    path = posixpath.normpath(file[: file.rfind("/") + 1] + relative)
    return "" if path == "." else path


class Packages:
    """Use as `project.once(Packages)`, with `PACKAGE_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._snapshot = project.snapshot
        self.by_folder: Mapping[str, Package] = {
            path.removesuffix("package.json"): package
            for path, package in project.facts(PACKAGES).items()
        }
        self._homes: dict[str, str | None] = {}
        self._configs: dict[str, TsConfig | None] = dict(project.facts(TSCONFIGS))
        local = {r.name for p in self.by_folder.values() for r in p.requirements if r.is_local}
        self.members: Mapping[str, str] = {
            package.name: folder
            for folder, package in reversed(list(self.by_folder.items()))
            if package.name and (package.name in local or self._is_in_workspace(folder))
        }
        """The folder of each package that others import from the repository, by name."""

    def _is_in_workspace(self, folder: str) -> bool:
        return any(
            (above in self.by_folder and self.by_folder[above].workspaces)
            or any(above + name in self._snapshot for name in _WORKSPACE_FILES)
            for above in folders_above(folder)
        )

    def folder_of(self, path: str) -> str | None:
        """That of the package in which a file lies."""
        folder = path[: path.rfind("/") + 1]
        if folder not in self._homes:
            around = folders_above(f"{folder}_")
            self._homes[folder] = next(filter(self.by_folder.__contains__, around), None)
        return self._homes[folder]

    def requires(self, path: str, *names: str) -> bool:
        """Whether a file's package, or one around it, lists any of these."""
        around = (self.by_folder.get(folder) for folder in folders_above(path))
        return any(package.requires(*names) for package in around if package)

    def config(self, path: str) -> TsConfig | None:
        """A file that another extends may have any name, so it is read when it is asked for."""
        if path not in self._configs:
            self._configs[path] = None
            with suppress(UnreadableError):
                data = self._snapshot.read(path) if path in self._snapshot else None
                if data is not None:
                    self._configs[path] = tsconfig_of(TextFile(SourceFile(path, Role.SOURCE, data)))
        return self._configs[path]

    def config_named(self, referrer: str, name: str) -> str | None:
        """The file that `extends` or `references` means, if it is in the repository."""
        package, subpath = split_specifier(name)
        places = [beside(referrer, name)]
        if package in self.members:
            folder = self.members[package]
            exported = self.by_folder[folder].entries.get(f"./{subpath}", ())
            places += [beside(folder, relative) for relative in (*exported, subpath)]
        endings = ("", ".json", "/tsconfig.json")
        candidates = ((place + ending).lstrip("/") for place in places for ending in endings)
        return next((candidate for candidate in candidates if self.config(candidate)), None)

    def lineage(self, path: str) -> Iterator[tuple[str, TsConfig | None]]:
        """A tsconfig and all that it extends, the deciding one first.

        One that is not in the repository comes as it is written, with None.
        """
        return self._lineage(path, set())

    def _lineage(self, path: str, seen: set[str]) -> Iterator[tuple[str, TsConfig | None]]:
        config = self.config(path)
        if path not in seen:
            seen.add(path)
            yield path, config
            for name in reversed(config.extends) if config else ():
                base = self.config_named(path, name)
                yield from self._lineage(base, seen) if base else [(name, None)]


def split_specifier(specifier: str) -> tuple[str, str]:
    """A package's name, and the path within it."""
    parts = specifier.split("/")
    size = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:size]), "/".join(parts[size:])
