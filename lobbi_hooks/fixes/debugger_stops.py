"""Dropping `breakpoint()` and `set_trace()`."""

import ast
from itertools import pairwise

from lobbi_hooks.fixes.draft import Draft, UnsureError
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.python.tree import DEFINITIONS, called_name, is_docstring

_IMPORTS = (ast.Import, ast.ImportFrom)
_STOPS = ("breakpoint", "breakpointhook", "set_trace")


def rewrite(draft: Draft) -> None:
    stops = [
        call
        for call in draft.tree.nodes(ast.Call)
        if call.lineno == draft.place.line
        and (draft.names.callee(call) or called_name(call)).rpartition(".")[2] in _STOPS
    ]
    if len({ast.dump(call.func) for call in stops}) > 1:
        draft.doubt = "the line has several such calls, and one may be no debugger's"
    statements = [draft.tree.parents[call] for call in stops]
    if not stops or not all(isinstance(stmt, ast.Expr) for stmt in statements):
        raise UnsureError("the stop is part of a larger expression")
    stop = stops[0]
    if any(draft.tree.within(node, ast.Call) for node in (*stop.args, *stop.keywords)):
        raise UnsureError("the stop's arguments call other code")
    dropped = [*_own_imports(draft, stop), statements[0]]
    for statement in dropped:
        assert isinstance(statement, ast.stmt)
        draft.drop(statement)
    with draft.proof():
        _check_neighbours(draft, dropped)


def _check_neighbours(draft: Draft, dropped: list[ast.AST]) -> None:
    blocks = (value for _, value in ast.iter_fields(draft.tree.parents[dropped[-1]]))
    block = next(body for body in blocks if isinstance(body, list) and dropped[-1] in body)
    at = block.index(dropped[-1])
    gone = set(dropped)
    before, after = [stmt for stmt in block[:at] if stmt not in gone][-1:], block[at + 1 : at + 2]
    if not before and any(map(is_docstring, after)):
        raise UnsureError("the string below the stop would become a docstring")
    if not after:
        return
    is_definition = isinstance(after[0], DEFINITIONS)
    if not before and is_definition:
        raise UnsureError("a formatter might want another gap above the definition below the stop")
    if before and isinstance(before[0], _IMPORTS) and not is_definition:
        between = draft.module.lines[span(before[0])[1] : after[0].lineno - 1]
        if isinstance(after[0], _IMPORTS) or ("", "") in pairwise(between):
            raise UnsureError("an import sorter might then rearrange the imports above the stop")


def _own_imports(draft: Draft, stop: ast.Call) -> list[ast.AST]:
    """The `import pdb` just before the stop, if nothing else needs it."""
    tree, found = draft.tree, []
    for use in tree.within(stop.func, ast.Name):
        for binding in draft.names.bindings_of(use):
            statement = tree.parents[binding.node]
            users = (name for name in tree.nodes(ast.Name) if name.id == use.id and name is not use)
            if (
                isinstance(statement, ast.Import | ast.ImportFrom)
                and len(statement.names) == 1
                and stop.lineno - statement.lineno in (0, 1, 2)
                and tree.parents[statement] is tree.parents[tree.parents[stop]]
                and not any(binding in draft.names.bindings_of(user) for user in users)
            ):
                found.append(statement)
    return list(found)
