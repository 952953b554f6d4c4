"""Walking a graph of calls or imports."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TypeVar

Node = TypeVar("Node")


def reachable(
    starts: Iterable[Node], following: Callable[[Node], Iterable[Node]]
) -> Iterator[Node]:
    """The starts and all that they lead to, breadth first. It walks only as far as it is read."""
    waiting, seen = list(starts), set()
    for node in waiting:
        if node not in seen:
            seen.add(node)
            yield node
            waiting += following(node)


def reached_from(
    starts: Iterable[Node], following: Callable[[Node], Iterable[Node]]
) -> dict[Node, Node]:
    """The starts and all that they lead to, the nearest first, each with its nearest start."""
    reached = {start: start for start in starts}
    waiting = list(reached)
    for node in waiting:
        new = {one: reached[node] for one in following(node) if one not in reached}
        reached |= new
        waiting += new
    return reached


def strongly_connected(graph: Mapping[str, Collection[str]]) -> Iterator[list[str]]:
    """The groups of two or more nodes that all reach each other: Kosaraju's, without recursion."""
    reverse: dict[str, list[str]] = defaultdict(list)
    for node, targets in graph.items():
        for target in targets:
            reverse[target].append(node)
    visited: set[str] = set()
    finished = [node for start in graph for node in _postorder(graph, start, visited)]
    grouped: set[str] = set()
    for start in reversed(finished):
        if len(group := _postorder(reverse, start, grouped)) > 1:
            yield sorted(group)


def _postorder(graph: Mapping[str, Collection[str]], start: str, seen: set[str]) -> list[str]:
    """What `start` reaches that is not yet in `seen`, each node after those below it."""
    stack = [] if start in seen else [(start, iter(graph.get(start, ())))]
    seen.add(start)
    finished = []
    while stack:
        for target in stack[-1][1]:
            if target not in seen:
                seen.add(target)
                stack.append((target, iter(graph.get(target, ()))))
                break
        else:
            finished.append(stack.pop()[0])
    return finished
