"""Counting or testing the rows of a SQLAlchemy `select()` in the database."""

import ast
from typing import Any

import libcst as cst

from lobbi_hooks.fixes.chains import owner_of
from lobbi_hooks.fixes.draft import Draft, Edit
from lobbi_hooks.fixes.layout import called
from lobbi_hooks.fixes.plain_queries import EXECUTING
from lobbi_hooks.fixes.spelling import imported_as, spelled
from lobbi_hooks.languages.python.tree import called_name

_READING = ("all", "fetchall")


def execution_in(rows: ast.expr) -> ast.expr | None:
    """The `session.execute(statement)`, with its `await`, whose rows are all read here."""
    if not isinstance(rows, ast.Call) or called_name(rows) not in _READING:
        return None
    result = owner_of(rows)
    if isinstance(result, ast.Call) and called_name(result) == "scalars" and not result.args:
        result = owner_of(result)
    match result.value if isinstance(result, ast.Await) else result:
        case ast.Call(ast.Attribute(_, name), [ast.Call() | ast.Name()], []) if name in EXECUTING:
            return result
    return None


def statement_in(execution: ast.expr) -> ast.expr:
    call = execution.value if isinstance(execution, ast.Await) else execution
    assert isinstance(call, ast.Call)
    return call.args[0]


def asking(draft: Draft, execution: ast.expr, need: str) -> Edit:
    """Turns the execution into one that gives the count, or whether there is any row or none."""
    select = _named(draft, execution, "select")
    count = f"{select}({_named(draft, execution, 'func')}.count())" if need == "count" else ""

    def ask(node: Any) -> Any:
        call: Any = node.expression if isinstance(node, cst.Await) else node
        (given,) = call.args
        if count:
            outer = called(cst.parse_expression(count), "select_from")
            outer = outer.with_changes(args=[cst.Arg(called(given.value, "subquery"))])
        else:
            outer = cst.Call(cst.parse_expression(select), [cst.Arg(called(given.value, "exists"))])
        new = call.with_changes(
            func=call.func.with_changes(attr=cst.Name("scalar")),
            args=[given.with_changes(value=outer)],
        )
        new = cst.Await(new) if isinstance(node, cst.Await) else new
        return cst.UnaryOperation(cst.Not(), new) if need == "none" else new

    return ask


def _named(draft: Draft, at: ast.expr, name: str) -> str:
    """How this file names a function of SQLAlchemy's, which SQLModel exports too."""
    if (imported_as(draft, at, name) or "").startswith(("sqlalchemy.", "sqlmodel.")):
        return name
    return spelled(draft, at, "sqlalchemy", name)
