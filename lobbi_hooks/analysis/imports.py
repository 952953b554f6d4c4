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
    """The groups of two or more nodes that all reach each other: Tarjan's, without recursion."""
    index: dict[str, int] = {}
    lowest: dict[str, int] = {}
    open_nodes: dict[str, None] = {}
    for start in graph:
        stack = [] if start in index else [(start, iter(graph[start]))]
        while stack:
            node, targets = stack[-1]
            if node not in index:
                index[node] = lowest[node] = len(index)
                open_nodes[node] = None
            for target in targets:
                if target not in index:
                    stack.append((target, iter(graph.get(target, ()))))
                    break
                if target in open_nodes:
                    lowest[node] = min(lowest[node], index[target])
            else:
                stack.pop()
                if stack:
                    lowest[stack[-1][0]] = min(lowest[stack[-1][0]], lowest[node])
                if lowest[node] == index[node]:
                    group = [open_nodes.popitem()[0]]
                    while group[-1] != node:
                        group.append(open_nodes.popitem()[0])
                    if len(group) > 1:
                        yield sorted(group)
