"""Eager loading for a generic view or an admin class whose query Django builds by itself."""

import ast
from functools import partial
from textwrap import indent
from typing import Any

import libcst as cst

from lobbi_hooks.fixes.draft import Draft, UnsureError
from lobbi_hooks.fixes.layout import extended
from lobbi_hooks.languages.python.tree import text_of

_JOINS = "list_select_related"
_STEP = "    "
_ROOM = 44
"""For arguments on the line of their call."""


def rewrite(draft: Draft, loads: dict[str, list[str]]) -> None:
    kind, name = draft.given("implied")[0].split()
    owners = [cls for cls in draft.tree.nodes(ast.ClassDef) if draft.tree.symbol(cls) == name]
    if len(owners) != 1 or owners[0].body[0].lineno == owners[0].lineno:
        raise UnsureError(f"{name} is not one class with an indented body")
    (owner,) = owners
    if kind == "admin" and "select_related" in loads:
        _join_in_list(draft, owner, loads.pop("select_related"))
    if loads:
        request = "" if kind == "view" else "request"
        calls = "".join(f".{method}({_listed(values)})" for method, values in loads.items())
        head = f"def get_queryset({', '.join(filter(None, ['self', request]))}):\n"
        body = indent(f"return super().get_queryset({request}){calls}", _STEP)
        draft.edit(owner, partial(_ending_with, head + body))


def _listed(values: list[str]) -> str:
    line = ", ".join(values)
    return line if len(line) <= _ROOM else "\n" + "".join(f"{_STEP}{value},\n" for value in values)


def _join_in_list(draft: Draft, admin: ast.ClassDef, values: list[str]) -> None:
    bindings = draft.names.bound_in(admin, _JOINS)
    if not bindings:
        draft.edit(admin, partial(_with_setting, f"{_JOINS} = [{_listed(values)}]"))
    elif len(bindings) == 1 and isinstance(listed := bindings[0].value, ast.List | ast.Tuple):
        written = {draft.quoted(text_of(element) or "") for element in listed.elts}
        draft.edit(
            listed, partial(extended, values=[value for value in values if value not in written])
        )
    else:
        raise UnsureError(f"{_JOINS} is not a plain list")


def check_admin_joins(draft: Draft, start: ast.expr) -> None:
    owners = (outer for outer in draft.tree.ancestors(start) if isinstance(outer, ast.ClassDef))
    if any(draft.names.bound_in(owner, _JOINS) for owner in owners):
        raise UnsureError(f"a select_related() here would turn {_JOINS} off")


def _ending_with(code: str, owner: Any) -> Any:
    method: Any = cst.parse_statement(code)
    method = method.with_changes(
        leading_lines=[cst.EmptyLine(indent=False)], body=method.body.with_changes(indent=None)
    )
    return owner.with_changes(body=owner.body.with_changes(body=[*owner.body.body, method]))


def _with_setting(code: str, owner: Any) -> Any:
    """After the settings with which the class opens."""
    body = list(owner.body.body)
    at = next(
        (n for n, statement in enumerate(body) if isinstance(statement, cst.FunctionDef)), len(body)
    )
    body.insert(at, cst.parse_statement(code))
    return owner.with_changes(body=owner.body.with_changes(body=body))
