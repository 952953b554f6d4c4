"""Modules that import each other while they load."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from lobbi_hooks.analysis.imports import Edge, ImportGraph, strongly_connected
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.core.finding import Anchor, Evidence, Hit, digest
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.languages.source import Role
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_Graph = Mapping[str, Mapping[str, Edge]]
"""By importing file and then by imported file, the first import between them."""


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    graph = {
        path: {edge.target: edge for edge in reversed(edges) if edge.at_load}
        for path, edges in project.once(ImportGraph).edges.items()
    }
    for group in strongly_connected({path: list(targets) for path, targets in graph.items()}):
        own = [p for p in group if not project.is_excluded(p) and project.role(p) is Role.SOURCE]
        if own:
            yield _hit(project, group, _shortest_cycle(graph, group, own))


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


def _hit(project: Project, group: Sequence[str], cycle: Sequence[Edge]) -> Hit:
    first = cycle[0]
    ring = " -> ".join([first.source, *(edge.target for edge in cycle)])
    tangle = f", one of the cycles among {len(group)} modules" if len(group) > len(cycle) else ""
    structures = project.facts(STRUCTURE)
    identities = sorted(structures[path].identity for path in group)
    return Hit(
        f"Modules import each other as they load: {ring}{tangle}.",
        first.source,
        first.line,
        first.end_line,
        Anchor(digest(*identities), "cycle", scope=identities[0]),
        tuple(Evidence(e.source, e.line, e.end_line, f"imports {e.target}") for e in cycle),
    )


RULE = Rule(
    id="import-cycle",
    phase="patterns",
    category="architecture",
    summary="Modules import each other at load time.",
    explanation="""
        One module of a cycle always runs while another is half loaded, so the program works only
        if they are imported in the right order. Imports inside functions or under `TYPE_CHECKING`
        do not count, and importing a submodule is no edge to its package. Modules that all reach
        each other are one finding, which shows a shortest cycle among them.
    """,
    cure="Move what both need into a third module, or import it where it is used.",
    impact=6,
    effort=4,
    standards=("CWE-1047",),
    checks=(ProjectCheck(find, needs=(STRUCTURE,)),),
    example=Example(
        bad={
            "orders.py": "from invoices import Invoice\n\nclass Order: ...\n",
            "invoices.py": "from orders import Order\n\nclass Invoice: ...\n",
        },
        good={
            "orders.py": "from invoices import Invoice\n\nclass Order: ...\n",
            "invoices.py": """
                from typing import TYPE_CHECKING

                if TYPE_CHECKING:
                    from orders import Order

                class Invoice: ...
            """,
        },
    ),
)
