"""Walking a graph of calls or imports."""

from collections.abc import Callable, Iterable, Iterator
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
    reached = {one: one for one in starts}
    waiting = list(reached)
    for node in waiting:
        new = {one: reached[node] for one in following(node) if one not in reached}
        reached |= new
        waiting += new
    return reached
