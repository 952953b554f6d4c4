"""`count()` and `exists()` where rows are loaded only to be measured."""

import ast
from collections.abc import Iterator
from functools import partial
from typing import Any

import libcst as cst
from msgspec import Struct

from lobbi_hooks.fixes.chains import MANAGERS, is_django, owner_of, refining
from lobbi_hooks.fixes.counting_statements import asking, execution_in, statement_in
from lobbi_hooks.fixes.draft import Draft, Edit, UnsureError
from lobbi_hooks.fixes.layout import called
from lobbi_hooks.fixes.plain_counts import check_count
from lobbi_hooks.fixes.plain_queries import reads_of
from lobbi_hooks.languages.python.bindings import Kind
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.python.tree import called_name

_HOLDERS = (ast.Return, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Call, ast.keyword, ast.While)
_COPIES = ("builtins.list", "builtins.tuple")
_INNER: dict[type, str] = {ast.Compare: "left", ast.UnaryOp: "expression", ast.Attribute: "value"}
_IS_ANY: dict[tuple[type, int], bool] = {
    **dict.fromkeys([(ast.Gt, 0), (ast.NotEq, 0), (ast.GtE, 1)], True),
    **dict.fromkeys([(ast.Eq, 0), (ast.Lt, 1)], False),
}


class _Measure(Struct, frozen=True):
    whole: ast.expr
    """What is replaced."""
    rows: ast.expr
    need: str
    """`count`, `any` or `none`."""


def rewrite(draft: Draft) -> None:
    found = [
        (measure, query)
        for measure in _measures(draft)
        if (query := _query_in(draft, measure.rows))
    ]
    if not found:
        raise UnsureError("it is not plain that what is measured is always an unread query")
    if len(found) > 1 and not all(_starts_at_manager(query) for _, query in found):
        raise UnsureError("several things are measured here")
    for measure, query in found:
        parent = draft.tree.parents[measure.whole]
        if isinstance(parent, ast.Expr):
            raise UnsureError("the result is unused, so loading the rows may be the point")
        if isinstance(query, ast.Name):
            _check_unshared(draft, query)
        is_bare = _is_tested(draft, measure.whole, negated=False) or isinstance(parent, _HOLDERS)
        if is_django(draft) or query is not execution_in(measure.rows):
            question: Edit = partial(_question, measure.need, is_django(draft))
            with draft.proof():
                check_count(draft, query)
        else:
            question = asking(draft, query, measure.need)
            with draft.proof():
                check_count(draft, statement_in(query))
        steps = _steps(draft, measure.whole, query)
        draft.edit(measure.whole, partial(_asked, steps, question, is_bare))


def _measures(draft: Draft) -> Iterator[_Measure]:
    tree, line = draft.tree, draft.place.line
    for node in tree.nodes(ast.Call, ast.Name):
        statement = tree.statement(node)
        if statement is None or not span(statement)[0] <= line <= span(statement)[1]:
            continue
        measured = _measure_of(draft, node)
        # The analysis puts a test on the line of its `if`, or of the operator around it.
        if measured and line in (node.lineno, getattr(tree.parents[node], "lineno", 0)):
            yield measured


def _measure_of(draft: Draft, node: ast.Call | ast.Name) -> _Measure | None:
    name, parent = draft.names.callee(node), draft.tree.parents[node]
    if not isinstance(node, ast.Call) or name not in ("builtins.len", "builtins.bool"):
        is_tested = _is_tested(draft, node)
        if is_tested and isinstance(parent, ast.UnaryOp) and not is_django(draft):
            return _Measure(parent, node, "none")
        return _Measure(node, node, "any") if is_tested else None
    if len(node.args) != 1:
        return None
    if name == "builtins.bool" or (is_django(draft) and _is_tested(draft, node)):
        return _Measure(node, node.args[0], "any")
    match parent:
        case ast.Compare(left, [operator], [ast.Constant(int(size))]) if left is node:
            if (is_any := _IS_ANY.get((type(operator), size))) is not None:
                return _Measure(parent, node.args[0], "any" if is_any else "none")
    return _Measure(node, node.args[0], "count")


def _is_tested(draft: Draft, node: ast.expr, *, negated: bool = True) -> bool:
    """Whether only its truth value is used."""
    parent = draft.tree.parents[node]
    if isinstance(parent, ast.BoolOp):
        return _is_tested(draft, parent)
    if isinstance(parent, ast.UnaryOp):
        return negated and isinstance(parent.op, ast.Not)
    # A `while` would ask the database anew each time, where the queryset keeps its rows.
    if isinstance(parent, ast.If | ast.IfExp | ast.Assert):
        return parent.test is node
    return isinstance(parent, ast.comprehension) and node in parent.ifs


def _query_in(draft: Draft, rows: ast.expr) -> ast.expr | None:
    """The query itself, or that inside `list(query)` or SQLAlchemy's `query.all()`."""
    query = rows if is_django(draft) else None
    if isinstance(rows, ast.Call) and draft.names.callee(rows) in _COPIES and len(rows.args) == 1:
        query = rows.args[0]
    elif isinstance(rows, ast.Call) and called_name(rows) == "all" and not is_django(draft):
        query = owner_of(rows)
    if query and _is_query(draft, query):
        return query
    return None if is_django(draft) else execution_in(rows)


def _is_query(draft: Draft, node: ast.expr, seen: tuple[ast.expr, ...] = ()) -> bool:
    """Whether it is spelt as a query. The analysis overlooks a branch that gives None or a list."""
    if isinstance(node, ast.Name):
        bindings = draft.names.bindings_of(node)
        values = [
            binding.value for binding in bindings if binding.kind is Kind.VALUE and binding.value
        ]
        fresh = (value for value in values if value not in seen)
        is_plain = bool(values) and len(values) == len(bindings)
        return is_plain and all(_is_query(draft, expr, (*seen, *values)) for expr in fresh)
    owner = owner_of(node)
    name = called_name(node) if isinstance(node, ast.Call) else getattr(node, "attr", "")
    if is_django(draft):
        return owner is not None and name in refining(draft)
    is_refined = owner is not None and name in refining(draft) and _is_query(draft, owner, seen)
    return name == "query" or is_refined


def _starts_at_manager(node: ast.expr) -> bool:
    while owner := owner_of(node):
        node = owner
    return isinstance(node, ast.Attribute) and node.attr in MANAGERS


def _check_unshared(draft: Draft, variable: ast.Name) -> None:
    """Decline if other code reads the loaded rows, as a count would then add a query."""
    targets = (binding.node for binding in draft.names.bindings_of(variable))
    for target in (node for node in targets if isinstance(node, ast.Name)):
        if others := [read for read in reads_of(draft, target) if read is not variable]:
            raise UnsureError(f"{variable.id} is used again on line {others[0].lineno}")


def _steps(draft: Draft, whole: ast.expr, query: ast.expr) -> list[type]:
    """The kinds of node that lie around the query, outermost first."""
    around = (node for node in draft.tree.ancestors(query) if draft.tree.contains(whole, node))
    return list(map(type, around))[::-1]


def _asked(steps: list[type], question: Edit, is_bare: bool, node: Any) -> Any:
    opening, closing = cst.LeftParen(), cst.RightParen()
    for step, inner in zip(steps, [*steps[1:], None], strict=False):
        if step is not ast.Call:
            node = getattr(node, _INNER[step])
        elif inner is ast.Attribute:
            node = node.func
        else:
            opening = cst.LeftParen(node.whitespace_before_args)
            closing = cst.RightParen(node.args[0].whitespace_after_arg)
            node = node.args[0].value
    result = question(node)
    is_bare |= isinstance(result, cst.Call)
    if is_bare and not (steps and _breaks_at_a_dot(node)):
        return result
    return result.with_changes(lpar=[opening], rpar=[closing])


def _breaks_at_a_dot(node: Any) -> bool:
    """Whether a line starts with a dot, so that the chain needs its parentheses."""
    while isinstance(node, cst.Call | cst.Attribute) and not node.lpar:
        if isinstance(node, cst.Attribute) and not node.dot.whitespace_before.empty:
            return True
        node = node.func if isinstance(node, cst.Call) else node.value
    return False


def _question(need: str, django: bool, query: Any) -> Any:
    if need == "count":
        return called(query, "count")
    if django:
        exists = called(query, "exists")
        return exists if need == "any" else cst.UnaryOperation(cst.Not(), exists)
    operator = cst.IsNot() if need == "any" else cst.Is()
    return cst.Comparison(
        called(query, "first"), [cst.ComparisonTarget(operator, cst.Name("None"))]
    )
