"""Modules that import each other while they load."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from lobbi_hooks.analysis.graphs import strongly_connected
from lobbi_hooks.analysis.imports import Edge, ImportGraph
from lobbi_hooks.analysis.javascript.modules import JS_FACTS, JsModules
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.core.finding import Anchor, Evidence, Hit, Remedy, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.languages.javascript.structure import Structure
from lobbi_hooks.languages.source import Role
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_Graph = Mapping[str, Mapping[str, Edge]]
"""By importing file and then by imported file, the first import between them."""


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    structures = project.facts(STRUCTURE)
    for group, cycle in _cycles(project, project.once(ImportGraph).edges):
        yield _hit([structures[path].identity for path in group], cycle, _third_module(cycle))


def find_in_js(project: Project, _: RuleSettings) -> Iterator[Hit]:
    modules = project.once(JsModules)
    structures = modules.structures
    for group, cycle in _cycles(project, modules.edges()):
        # A barrel is right to pass a module on. The fault is with the module that imports it back.
        into_barrel = (
            at
            for at, edge in enumerate(cycle)
            if _is_barrel(structures[edge.target])
            and not _is_barrel(structures[edge.source])
            and _is_own(project, edge.source)
        )
        start = next(into_barrel, None)
        turned = cycle[start:] + cycle[: start or 0]
        remedy = _third_module(turned) if start is None else _past_barrel(turned[0])
        yield _hit([structures[path].identity for path in group], turned, remedy)


def _is_barrel(structure: Structure) -> bool:
    """It only passes on what other modules export."""
    is_empty = not structure.definitions and not structure.variables
    return is_empty and bool(structure.exports or structure.stars)


def _is_own(project: Project, path: str) -> bool:
    return not project.is_excluded(path) and project.role(path) is Role.SOURCE


def _cycles(
    project: Project, imports: Mapping[str, Sequence[Edge]]
) -> Iterator[tuple[list[str], list[Edge]]]:
    """Each group of modules that all reach each other, with a shortest cycle among them."""
    graph = {
        path: {edge.target: edge for edge in reversed(edges) if edge.at_load}
        for path, edges in imports.items()
    }
    for group in strongly_connected(graph):
        if own := [path for path in group if _is_own(project, path)]:
            yield group, _shortest_cycle(graph, group, own)


def _shortest_cycle(graph: _Graph, group: Sequence[str], starts: Sequence[str]) -> list[Edge]:
    members = set(group)
    inner = {path: {t: e for t, e in graph[path].items() if t in members} for path in group}
    shortest: list[Edge] = []
    for start in starts:
        shortest = _way_back(inner, start, shorter_than=len(shortest) or len(group) + 1) or shortest
    return shortest


def _way_back(graph: _Graph, start: str, shorter_than: int) -> list[Edge]:
    ways: dict[str, list[Edge]] = {start: []}
    queue = deque([start])
    while queue and len(ways[queue[0]]) + 1 < shorter_than:
        path = queue.popleft()
        if start in graph[path]:
            return [*ways[path], graph[path][start]]
        for target in sorted(graph[path].keys() - ways.keys()):
            ways[target] = [*ways[path], graph[path][target]]
            queue.append(target)
    return []


def _hit(identities: Sequence[str], cycle: Sequence[Edge], remedy: Remedy) -> Hit:
    first, size = cycle[0], len(identities)
    ring = " -> ".join([first.source, *(edge.target for edge in cycle)])
    tangle = f", one of the cycles among {size} modules" if size > len(cycle) else ""
    return Hit(
        f"Modules import each other as they load: {ring}{tangle}.",
        first.source,
        first.line,
        first.end_line,
        Anchor(digest(*sorted(identities)), "cycle", scope=min(identities)),
        tuple(Evidence(e.source, e.line, e.end_line, f"imports {e.target}") for e in cycle),
        remedy=remedy,
    )


def _third_module(cycle: Sequence[Edge]) -> Remedy:
    source, target = cycle[0].source, cycle[0].target
    return Remedy(
        f"Break the import cycle between {source} and {target}",
        first_step=f"Move what {source} takes from {target} into a module that both import.",
    )


def _past_barrel(edge: Edge) -> Remedy:
    return Remedy(
        f"Import past the barrel {edge.target} in {edge.source}",
        first_step=f"{edge.target} only passes names on: import each from its own file.",
    )


RULE = DocumentedRule(
    id="import-cycle",
    phase="patterns",
    category="architecture",
    summary="Modules import each other at load time.",
    cure="Move what both need into a third module, or import it where it is used.",
    impact=6,
    effort=4,
    standards=("CWE-1047",),
    aliases=("eslint:no-cycle", "biome:suspicious/noImportCycles", "biome:nursery/noImportCycles"),
    innovation=5,
    tags=("imports", "structure"),
    checks=(
        ProjectCheck(find, needs=(STRUCTURE,)),
        ProjectCheck(find_in_js, needs=JS_FACTS),
    ),
    module=__file__,
)
