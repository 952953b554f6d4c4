"""Whether an expression in a loop is evaluated in every turn."""

import ast
from collections.abc import Container, Sequence

from lobbi_hooks.languages.python.tree import COMPREHENSIONS, Comprehension, Tree, called_name


def runs_each_turn(
    tree: Tree, node: ast.AST, parts: Sequence[ast.AST], over_rows: Container[ast.AST]
) -> bool:
    """Within these parts of the code. A loop is a condition too, unless it is `over_rows`."""
    for outer in tree.ancestors(node):
        if not any(tree.contains(part, outer) for part in parts):
            break
        if not any(tree.contains(one, node) for one in _certain(tree, outer, over_rows)):
            return False
    return True


def _certain(tree: Tree, outer: ast.AST, over_rows: Container[ast.AST]) -> list[ast.AST]:
    """The parts of a node that run whenever it does."""
    if isinstance(outer, ast.If | ast.IfExp):
        return [outer.test]
    if isinstance(outer, ast.BoolOp):
        return [outer.values[0]]
    if isinstance(outer, ast.Compare):
        return [outer.left, outer.comparators[0]]
    if isinstance(outer, ast.For) and outer.iter not in over_rows:
        return [outer.iter]
    return (
        _certain_clauses(tree, outer, over_rows) if isinstance(outer, COMPREHENSIONS) else [outer]
    )


def _certain_clauses(
    tree: Tree, outer: Comprehension, over_rows: Container[ast.AST]
) -> list[ast.AST]:
    found: list[ast.AST] = []
    for clause in outer.generators:
        found.append(clause.iter)
        if clause.iter not in over_rows or consumer_of(tree, outer) in ("any", "all"):
            return found
        if clause.ifs:
            return [*found, clause.ifs[0]]
    return [outer]


def consumer_of(tree: Tree, node: ast.AST) -> str:
    """The function whose only argument it is."""
    call = tree.parents[node]
    is_only = isinstance(call, ast.Call) and call.args == [node] and not call.keywords
    return called_name(call) if isinstance(call, ast.Call) and is_only else ""
