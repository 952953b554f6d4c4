"""Chains of calls on a query, such as `Order.objects.filter(...).order_by(...)`."""

import ast

from lobbi_hooks.fixes.draft import Draft
from lobbi_hooks.models.loader import vocabulary

MANAGERS = ("objects", "_default_manager", "_base_manager")


def is_django(draft: Draft) -> bool:
    return draft.given("orm") == ["django"]


def refining(draft: Draft) -> frozenset[str]:
    """The names of the methods that return a query, the ORM's and the project's own."""
    return vocabulary().refining_methods[draft.given("orm")[0]] | set(draft.given("method"))


def next_call(draft: Draft, node: ast.AST) -> ast.Call | None:
    """The call of a method on the node."""
    method = draft.tree.parents[node]
    call = draft.tree.parents[method] if isinstance(method, ast.Attribute) else None
    return call if isinstance(call, ast.Call) and call.func is method else None


def owner_of(node: ast.expr) -> ast.expr | None:
    """What a method is called on."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return node.func.value
    return None
