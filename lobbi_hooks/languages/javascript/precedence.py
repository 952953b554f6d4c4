"""Operators that the grammar binds too tightly.

It reads `await get<Row>(url)` as `(await get)<Row>(url)`, and `a + b!.c()` as `(a + b)!.c()`.
"""

from collections.abc import Iterable, Iterator

from lobbi_hooks.languages.javascript.tree import Node

_OPERATORS = frozenset(f"{kind}_expression" for kind in ("await", "unary", "update", "binary"))
_HEADS = ("object", "function")


def regroup(nodes: Iterable[Node]) -> dict[Node, list[Node]]:
    """Move each operator that was taken for the head of a chain to above the chain.

    Returns the children that the changed nodes had, since fingerprints are made of those.
    """
    before: dict[Node, list[Node]] = {}
    for operator in (node for node in nodes if node.kind in _OPERATORS):
        chain = list(_chain_from(operator))
        if not chain or not operator.children or (parent := chain[-1].parent) is None:
            continue
        first, whole, head = chain[0], chain[-1], operator.children[-1]
        for node in (parent, operator, first):
            before.setdefault(node, list(node.children))
        parent.children[parent.children.index(whole)] = operator
        operator.children[-1], first.children[0] = whole, head
        operator.parent, whole.parent, head.parent = parent, operator, first
        operator.field, whole.field, head.field = whole.field, head.field, operator.field
        operator.end = whole.end
        start = _with_parentheses(head, operator)
        for link in chain:
            link.start = start
    return before


def _with_parentheses(operand: Node, operator: Node) -> int:
    """Where the operand starts as it is written."""
    before = operand.source.data[operator.start : operand.start]
    return operand.start - len(before[len(before.rstrip(b"( \t\n")) :].lstrip())


def _chain_from(link: Node) -> Iterator[Node]:
    """`a()` and `a().b` from `a`. A chain starts before a head that is in parentheses."""
    while link.field in _HEADS and link.parent and link.parent.start == link.start:
        yield (link := link.parent)
