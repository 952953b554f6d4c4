"""Finding the calls that may be of `time.sleep`, which raises no audit event before Python 3.13.

It is written in C, so nothing can wrap it and still be it. Its callers get a probe instead.
"""

import ast
from collections.abc import Iterator

_Binding = tuple[ast.AST | str | None, ast.AST | str | None]


def possible_sleeps(tree: ast.Module) -> list[ast.Call]:
    """Calls of any name that this file binds to a `sleep`, whose result is dropped or returned."""
    nodes = list(ast.walk(tree))
    bindings = [(_names(to), _names(value)) for node in nodes for to, value in _bindings(node)]
    names = {"sleep"}
    while more := {name for to, value in bindings if value & names for name in to} - names:
        names |= more
    values = (
        node.body if isinstance(node, ast.Lambda) else node.value
        for node in nodes
        if isinstance(node, ast.Expr | ast.Return | ast.Lambda)
    )
    calls = (value for value in values if isinstance(value, ast.Call) and len(value.args) == 1)
    return [call for call in calls if _names(call.func) & names]


def _bindings(node: ast.AST) -> Iterator[_Binding]:
    match node:
        case ast.alias():
            yield node.asname, node.name
        case ast.Assign():
            yield from ((target, node.value) for target in node.targets)
        case ast.AnnAssign():
            yield node.target, node.value
        case ast.keyword():
            yield node.arg, node.value
        case ast.arguments():
            positional = reversed([*node.posonlyargs, *node.args])
            yield from zip((arg.arg for arg in positional), reversed(node.defaults), strict=False)
            yield from zip((arg.arg for arg in node.kwonlyargs), node.kw_defaults, strict=True)


def _names(node: ast.AST | str | None) -> set[str]:
    """Those whose value an expression may have. Of `a.b` that is only `b`."""
    match node:
        case str(name) | ast.Name(id=name) | ast.Attribute(attr=name):
            return {name}
        case ast.Call():  # such as `staticmethod(sleep)` or `field(default=sleep)`
            return {name for part in (*node.args, *node.keywords) for name in _names(part)}
        case ast.BoolOp() | ast.IfExp() | ast.keyword():
            return {name for part in ast.iter_child_nodes(node) for name in _names(part)}
    return set()
