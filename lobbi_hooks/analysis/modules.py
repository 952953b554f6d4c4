"""Which file a module name means, in flat and `src/` layouts and in monorepos."""

import sys
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from functools import cached_property

from lobbi_hooks.core.finding import digest
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.python.structure import Structure, structure_of
from lobbi_hooks.languages.source import EVERY_ROLE
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

STRUCTURE = Extractor(
    name="python-structure",
    language=PYTHON,
    extract=structure_of,
    returns=Structure,
    roles=EVERY_ROLE,
    reads_excluded=True,
)

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py")
_LAYOUT_FOLDERS = ("src", "lib")


class Modules:
    """Use as `project.once(Modules)`. A folder is written with a final slash; the root is ``."""

    def __init__(self, project: Project) -> None:
        self.structures: Mapping[str, Structure] = project.facts(STRUCTURE)
        # Skipped files have no structure, but they are still there to be imported.
        self.files = {path for path in project.paths if path.endswith(".py")}
        homes = set(map(_folder, self.files))
        self._folders = {folder for home in homes for folder in folders_above(home + "_")}
        self._root_name = project.snapshot.root.name if "__init__.py" in self.files else None
        self.imported: set[str] = set()
        """The first part of every name that a module imports."""
        self._relative: set[str] = set()
        for path, structure in self.structures.items():
            modules = [imported.module.partition(".")[0] for imported in structure.imports]
            self.imported.update(modules)
            if "" in modules:
                self._relative.add(_folder(path))
        self._declared = {
            _folder(path)
            for path in project.paths
            if path.endswith(_MANIFESTS) and path.rpartition("/")[2] in _MANIFESTS
        }
        self._names = {name for home in homes for name in home.split("/") if name}
        self._names.update(map(_stem, self.files))
        self.sought: set[str] = set()
        """The names under which a file has been looked for."""
        self._roots: dict[str, tuple[str, ...]] = {}
        self._outlooks: dict[str, tuple[str, ...]] = {}
        self._found: dict[tuple[object, str], str | None] = {}

    def layout(self, names: Container[str]) -> str:
        """A digest of all that decides what is found, if only these names are sought."""
        files = [path for path, stem in self._stems if stem in names]
        return digest(self._packages, *files)

    @cached_property
    def _stems(self) -> list[tuple[str, str]]:
        return [(path, _stem(path)) for path in sorted(self.files)]

    @cached_property
    def _packages(self) -> str:
        folders = [
            (folder, self._can_be_root(folder), f"{folder}__init__.py" in self.files)
            for folder in sorted(self._folders)
        ]
        return digest(repr((self._root_name, folders, sorted(self._declared))))

    def find(self, importer: str, name: str) -> str | None:
        """The file of a module as `importer` names it, or the folder of a namespace package.

        None for what is not the project's.
        """
        key = self.outlook(importer, name), name
        if key not in self._found:
            self._found[key] = self._find(_folder(importer), name)
        found = self._found[key]
        # `from celery import Celery` in celery.py means the library.
        return None if found == importer and "." not in name and name != self._root_name else found

    def outlook(self, importer: str, name: str) -> object:
        """All that matters of an importer for finding a name. Most files share theirs."""
        if name.startswith("."):
            return _folder(importer)
        if importer not in self._outlooks:
            self._outlooks[importer] = self._roots_of(_folder(importer))
        return self._outlooks[importer]

    def may_hold(self, top: str) -> bool:
        """False if no module that starts with this name can be the project's."""
        self.sought.add(top)
        return top in self._names or top == self._root_name

    def _find(self, folder: str, name: str) -> str | None:
        parts = [part for part in name.split(".") if part]
        if name.startswith("."):
            level = len(name) - len(name.lstrip("."))
            folders = list(folders_above(folder + "_"))
            return self._at(folders[level - 1], parts) if level <= len(folders) else None
        if not parts or parts[0] in sys.stdlib_module_names or not self.may_hold(parts[0]):
            return None
        if parts[0] == self._root_name and not self._at("", parts[:1]):
            return self._at("", parts[1:])
        if found := _best(self._at(root, parts) for root in self._roots_of(folder)):
            return found
        elsewhere = {self._at(home, parts) for home in self._homes.get(parts[0], ())} - {None}
        return elsewhere.pop() if len(elsewhere) == 1 else None

    def below(self, package: str, name: str) -> str | None:
        """A submodule of a package that `find` returned."""
        is_package = package.endswith("/") or package.rpartition("/")[2] == "__init__.py"
        return self._at(_folder(package), [name]) if is_package else None

    def _at(self, root: str, parts: list[str]) -> str | None:
        folder = root + "/".join([*parts, ""])
        self.sought.update(parts[-1:])
        if f"{folder}__init__.py" in self.files:
            return f"{folder}__init__.py"
        if parts and f"{folder[:-1]}.py" in self.files:
            return f"{folder[:-1]}.py"
        return folder if folder in self._folders else None

    def _roots_of(self, folder: str) -> tuple[str, ...]:
        """The folders that can be on `sys.path` for a file in this one, nearest first."""
        if folder not in self._roots:
            self._roots[folder] = tuple(
                root
                for above in folders_above(folder + "_")
                if self._can_be_root(above)
                for root in (above, *(f"{above}{name}/" for name in _LAYOUT_FOLDERS))
                if root in self._folders
            )
        return self._roots[folder]

    def _can_be_root(self, folder: str) -> bool:
        name = folder[:-1].rpartition("/")[2]
        if not folder:
            return self._root_name not in self.imported
        if folder in self._declared or name in _LAYOUT_FOLDERS:
            return True
        is_package = f"{folder}__init__.py" in self.files or folder in self._relative
        return not is_package and name not in self.imported

    @cached_property
    def _homes(self) -> dict[str, list[str]]:
        """For each top-level name, the folders from which the rest of a monorepo may import it."""
        declared = {f"{one}{name}/" for one in self._declared for name in _LAYOUT_FOLDERS}
        homes: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self.files | self._folders - {""}):
            home, name = _folder(path[:-1]), path.rstrip("/").rpartition("/")[2]
            is_top = f"{path}__init__.py" in self.files and self._can_be_root(home)
            if is_top or home in declared or home in self._declared:
                homes[name.removesuffix(".py")].append(home)
        return homes


def _best(candidates: Iterator[str | None]) -> str | None:
    """The first file; as in Python, a bare folder counts only if there is none."""
    found = [candidate for candidate in candidates if candidate]
    return next((one for one in found if one.endswith(".py")), found[0] if found else None)


def _stem(path: str) -> str:
    return path[path.rfind("/") + 1 : -3]


def _folder(path: str) -> str:
    return path[: path.rfind("/") + 1]


def folders_above(path: str) -> Iterator[str]:
    """Those that hold a file, innermost first, each with a final slash; the root is empty."""
    while path:
        path = _folder(path[:-1])
        yield path
