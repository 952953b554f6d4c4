"""Constant folding: the outcome of a comparison of numbers that a function itself fixes."""

import ast
import operator
from collections.abc import Callable

from lobbi_hooks.languages import ir
from lobbi_hooks.languages.python.names import Names

_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_DEEPEST = 6


def outcome_of(names: Names, function: ast.AST, test: ast.Compare) -> ir.Constant | None:
    def number(node: ast.expr, depth: int) -> int | None:
        is_own = isinstance(node, ast.Name) and names.bound_in(function, node.id)
        match names.value_of(node) if is_own else node:
            case ast.Constant(value=int(value)):
                return value
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if depth:
                apply = _OPERATORS.get(type(op))
                first = number(left, depth - 1) if apply else None
                second = None if first is None else number(right, depth - 1)
                if apply and first is not None and second is not None:
                    return apply(first, second)
        return None

    outcome = number(test, _DEEPEST)
    return None if outcome is None else ir.Constant(outcome)
