"""Proof that the database counts the same rows that loading them would give."""

import ast

from lobbi_hooks.fixes.chains import is_django, owner_of
from lobbi_hooks.fixes.draft import Draft, UnsureError
from lobbi_hooks.fixes.plain_queries import (
    check_call,
    check_models,
    check_start,
    is_column,
    ordering,
    sole_read,
)
from lobbi_hooks.languages.python.tree import called_name

_COUNTABLE = {"all", "filter", "exclude", "order_by", "filter_by", "where"}
_COMPARING = {"in_", "not_in", "is_", "is_not", "like", "ilike", "between", "asc", "desc"}
_SCALARS = {f"builtins.{name}" for name in ("int", "str", "bool", "float", "bytes")}
_SCALARS |= {"datetime.date", "datetime.datetime", "decimal.Decimal", "uuid.UUID"}


def check_count(draft: Draft, query: ast.expr) -> None:
    check_models(draft)
    calls = _calls(draft, query)
    for call in calls:
        check_call(draft, call)
        if called_name(call) not in _COUNTABLE:
            raise UnsureError(f"with {called_name(call)}(), a count may find other rows")
    if is_django(draft):
        if not all(is_column(draft, key) for key in ordering(draft, calls)):
            raise UnsureError("its ordering may join a table, which a count leaves out")
        return
    given = (node for call in calls for node in (*call.args, *(k.value for k in call.keywords)))
    if not all(_stays_in_table(draft, node) for node in given):
        raise UnsureError("a condition may join another table, so a count may repeat rows")


def _calls(draft: Draft, node: ast.expr) -> list[ast.Call]:
    """The methods of a query, from its start and through variables."""
    if isinstance(node, ast.Name):
        values = [binding.value for binding in draft.names.bindings_of(node)]
        if not values or values[0] is None or sole_read(draft, values[0]) is not node:
            raise UnsureError(f"the query in {node.id} is out of sight")
        return _calls(draft, values[0])
    owner = owner_of(node)
    if owner and isinstance(node, ast.Call) and called_name(node) not in ("query", "select"):
        return [*_calls(draft, owner), node]
    check_start(draft, node)
    return []


def _stays_in_table(draft: Draft, node: ast.expr) -> bool:
    """A SQLAlchemy expression of the model's own columns and of values that are no columns."""
    match node:
        case ast.Attribute(owner, name):
            (model,) = draft.given("model")
            is_own = (draft.names.qualified(owner) or "").endswith(f".{model}")
            return is_own and is_column(draft, name)
        case ast.Call(ast.Attribute(owner, name), given, []) if name in _COMPARING:
            return all(_stays_in_table(draft, expr) for expr in (owner, *given))
        case ast.Name():
            bindings = draft.names.bindings_of(node)
            types = [getattr(binding.node, "annotation", None) for binding in bindings]
            return bool(types) and _SCALARS.issuperset(map(draft.names.qualified, types))
        case (
            ast.Constant() | ast.Compare() | ast.BinOp() | ast.UnaryOp() | ast.List() | ast.Tuple()
        ):
            parts = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
            return all(_stays_in_table(draft, part) for part in parts)
    return False
