"""The graph of which file imports which."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from lobbi_hooks.analysis.modules import Modules
from lobbi_hooks.languages.python.bindings import join
from lobbi_hooks.languages.python.structure import Import
from lobbi_hooks.project.project import Project


class Edge(Struct, frozen=True):
    source: str
    target: str
    line: int
    end_line: int
    at_load: bool


class ImportGraph:
    """Use as `project.once(ImportGraph)`, with `STRUCTURE` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._modules = project.once(Modules)
        self.edges: Mapping[str, Sequence[Edge]] = {
            path: [
                Edge(path, target, one.line, one.end_line, one.at_load)
                for one in structure.imports
                if (target := self.target_of(path, one)) and target != path
            ]
            for path, structure in self._modules.structures.items()
        }
        """By importing file. Importing a submodule is no edge to its package."""

    def target_of(self, importer: str, statement: Import) -> str | None:
        """The project's file that an import reads; None for a library."""
        find = self._modules.find
        found = statement.name and find(importer, join(statement.module, statement.name))
        found = found or find(importer, statement.module)
        return found if found and found.endswith(".py") else None


def strongly_connected(graph: Mapping[str, Sequence[str]]) -> Iterator[list[str]]:
    """The groups of two or more nodes that all reach each other: Kosaraju's, without recursion."""
    reverse: dict[str, list[str]] = {}
    for node, targets in graph.items():
        for target in targets:
            reverse.setdefault(target, []).append(node)
    visited: set[str] = set()
    finished = [node for start in graph for node in _postorder(graph, start, visited)]
    grouped: set[str] = set()
    for start in reversed(finished):
        group = sorted(_postorder(reverse, start, grouped))
        if len(group) > 1:
            yield group


def _postorder(graph: Mapping[str, Sequence[str]], start: str, seen: set[str]) -> Iterator[str]:
    """What `start` reaches that is not yet in `seen`, each node after those below it."""
    stack = [] if start in seen else [(start, iter(graph.get(start, ())))]
    seen.add(start)
    while stack:
        target = next((one for one in stack[-1][1] if one not in seen), None)
        if target is None:
            yield stack.pop()[0]
        else:
            seen.add(target)
            stack.append((target, iter(graph.get(target, ()))))
