"""Proof that a blocking call does the same in any thread, and that its coroutine may pause."""

import ast
import re

from lobbi_hooks.fixes.draft import Draft, UnsureError
from lobbi_hooks.languages.python.bindings import Kind
from lobbi_hooks.languages.python.tree import called_name, position
from lobbi_hooks.models.loader import vocabulary

_LAZY = (ast.Lambda, ast.GeneratorExp)
_HARMLESS = ("builtins.open", "contextlib.suppress", "tempfile.")


def check_awaiting(draft: Draft, call: ast.Call) -> None:
    tree, names, name = draft.tree, draft.names, called_name(call)
    is_path_method = name in draft.given("disk") and re.fullmatch(vocabulary().path_methods, name)
    _check_arguments(draft, call)
    if not is_path_method and not _runs_anywhere(draft, call.func, set()):
        raise UnsureError(f"{called_name(call)}() may use its thread's state, and would lose it")
    for outer in tree.ancestors(call):
        held = (item.context_expr for item in outer.items) if isinstance(outer, ast.With) else ()
        if not all((names.callee(context) or "").startswith(_HARMLESS) for context in held):
            line = position(outer)[0]
            raise UnsureError(f"other tasks would run inside the `with` of line {line}")
    _check_races(draft, call)


def _check_races(draft: Draft, call: ast.Call) -> None:
    tree = draft.tree
    coroutine = tree.owner(call) or tree.root
    uses = [
        (node, ast.unparse(node.value if isinstance(node, ast.Subscript) else node))
        for node in tree.within(coroutine, ast.Name, ast.Attribute, ast.Subscript)
        if _is_shared(draft, node, coroutine)
    ]
    stored = {name for node, name in uses if not isinstance(vars(node)["ctx"], ast.Load)}
    read = {name for node, name in uses if position(node) < position(tree.statement(call) or call)}
    read |= {name for node, name in uses if isinstance(tree.parents[node], ast.AugAssign)}
    if raced := stored & read:
        raise UnsureError(f"other tasks would run at the new await, and may change {min(raced)}")


def _is_shared(draft: Draft, node: ast.expr, function: ast.AST) -> bool:
    """A global, or a part of a global or of an argument."""
    root = node
    while isinstance(root, ast.Attribute | ast.Subscript):
        root = root.value
    if not isinstance(root, ast.Name) or draft.names.holder_of(root) is not function:
        return True
    kinds = {binding.kind for binding in draft.names.bindings_of(root)}
    return root is not node and Kind.PARAMETER in kinds


def _check_arguments(draft: Draft, call: ast.Call) -> None:
    """They are evaluated on the loop, but code that they carry would run in the thread."""
    values = map(draft.names.value_of, (*call.args, *(keyword.value for keyword in call.keywords)))
    keywords = {keyword.arg for keyword in call.keywords}
    if not keywords.isdisjoint((None, *vocabulary().callback_options)) or any(
        isinstance(value, _LAZY) or _definition(draft, getattr(value, "func", value), ast.Yield)
        for value in values
    ):
        raise UnsureError("an argument may carry code, which would lose its thread's state")


def _definition(draft: Draft, node: ast.AST | None, *holding: type[ast.AST]) -> ast.AST | None:
    """The undecorated function of this file that a name stands for."""
    bindings = draft.names.bindings_of(node) if isinstance(node, ast.Name) else []
    match [binding.node for binding in bindings]:
        case [ast.FunctionDef(decorator_list=[]) as function]:
            return function if not holding or draft.tree.within(function, *holding) else None
    return None


def _runs_anywhere(draft: Draft, node: ast.expr, seen: set[ast.AST]) -> bool:
    """A listed function of a library, or a helper that uses only those, its data and constants."""
    function = _definition(draft, node)
    if function is None:
        return bool(re.fullmatch(vocabulary().thread_safe_calls, draft.names.qualified(node) or ""))
    if function in seen:
        return True
    seen.add(function)
    body = (inner for part in getattr(function, "body", ()) for inner in ast.walk(part))
    return all(_is_plain(draft, inner, function, seen) for inner in body)


def _is_plain(draft: Draft, node: ast.AST, function: ast.AST, seen: set[ast.AST]) -> bool:
    match node:
        case ast.Call(callee):
            _check_arguments(draft, node)
            return isinstance(callee, ast.Attribute) or _runs_anywhere(draft, callee, seen)
        case ast.Attribute(owner, name, ast.Load()) if not _runs_anywhere(draft, node, seen):
            # The owner is checked in its turn, and must not be an argument.
            bindings = draft.names.bindings_of(owner) if isinstance(owner, ast.Name) else []
            is_made = isinstance(draft.names.value_of(owner), ast.Call | ast.Attribute)
            is_made |= {binding.kind for binding in bindings} == {Kind.CONTEXT}
            known = vocabulary()
            is_known = name in known.result_members or re.fullmatch(known.path_methods, name)
            return bool(is_made and is_known) or draft.names.qualified(node) == "os.path"
        case ast.Name() if draft.names.holder_of(node) is not function:
            is_owner = isinstance(draft.tree.parents[node], ast.Attribute)
            kinds = {binding.kind for binding in draft.names.bindings_of(node)}
            is_module = is_owner and kinds == {Kind.IMPORT}
            is_constant = isinstance(draft.names.value_of(node), ast.Constant)
            return is_module or is_constant or _runs_anywhere(draft, node, seen)
        case ast.withitem(opened):
            return draft.names.callee(opened) == "builtins.open"
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            return False
    return not isinstance(node, ast.Global | ast.Nonlocal | ast.Delete | ast.Yield | ast.YieldFrom)
