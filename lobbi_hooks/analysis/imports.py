"""The graph of which file imports which."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from lobbi_hooks.analysis.file_queries import FileQueries
from lobbi_hooks.analysis.modules import Modules
from lobbi_hooks.languages.python.bindings import join
from lobbi_hooks.languages.python.structure import Import
from lobbi_hooks.project.project import Project


class Edge(Struct, frozen=True, array_like=True):
    source: str
    target: str
    line: int
    end_line: int
    at_load: bool


class ImportGraph:
    """Use as `project.once(ImportGraph)`, with `STRUCTURE` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._modules = project.once(Modules)
        self.edges: Mapping[str, Sequence[Edge]] = project.once(FileQueries).results(
            "imports", self._modules.structures, self._edges_from, list[Edge]
        )
        """By importing file. Importing a submodule is no edge to its package."""

    def _edges_from(self, path: str) -> list[Edge]:
        return [
            Edge(path, target, imported.line, imported.end_line, imported.at_load)
            for imported in self._modules.structures[path].imports
            if (target := self.target_of(path, imported)) and target != path
        ]

    def target_of(self, importer: str, statement: Import) -> str | None:
        """The project's file that an import reads; None for a library."""
        find = self._modules.find
        found = statement.name and find(importer, join(statement.module, statement.name))
        found = found or find(importer, statement.module)
        return found if found and found.endswith(".py") else None
