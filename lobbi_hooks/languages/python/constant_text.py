"""How text is built: from parts at all, and from nothing but the file's literals and numbers."""

import ast
from collections.abc import Collection

from lobbi_hooks.languages.python.bindings import Kind
from lobbi_hooks.languages.syntax_view import Part, SyntaxView

_NUMBERS = ("builtins.int", "builtins.float", "builtins.len", "builtins.range")
TEXT_METHODS = ("join", "format", "replace", "strip", "rstrip", "upper", "lower", "str", "dedent")
_FORMATTERS = ("join", "format", "format_map", "replace", "sub", "substitute", "safe_substitute")
_JOINERS = (
    *(ast.JoinedStr, ast.FormattedValue, ast.BinOp, ast.BoolOp, ast.Starred),
    *(ast.Tuple, ast.List, ast.Set, ast.Dict),
)
_ASSIGNED = (Kind.VALUE, Kind.AUGMENTED, Kind.ELEMENT)


def is_constant_text(view: SyntaxView, node: Part, quoters: Collection[str] = ()) -> bool:
    """`quoters` are the functions of `shlex` whose results count as constant."""
    harmless = (*_NUMBERS, *(f"shlex.{name}" for name in quoters))
    waiting = [node]
    for part in waiting:
        if view.name_of(part).removesuffix("()") not in harmless:
            if (inputs := _inputs(view, part)) is None:
                return False
            waiting += [one for one in inputs if one not in waiting]
    return True


def is_formatted(view: SyntaxView, node: Part) -> bool:
    """It is put together in sight, and not handed over whole."""
    waiting = [node]
    for part in waiting:
        bindings = view.parsed.names.bindings_of(part) if isinstance(part, ast.Name) else ()
        is_formatter = part in view.calls and view.calls[part].method in _FORMATTERS
        is_extended = any(binding.kind is Kind.AUGMENTED for binding in bindings)
        if is_formatter or is_extended or isinstance(part, ast.JoinedStr | ast.BinOp):
            return True
        inner = [part.value] if isinstance(part, ast.Subscript) else ast.iter_child_nodes(part)
        values = (binding.value for binding in bindings if binding.kind in _ASSIGNED)
        waiting += [one for one in (*inner, *values) if one not in waiting]
    return False


def _inputs(view: SyntaxView, node: Part) -> list[Part] | None:
    """What its text is made of; None if that is not in sight."""
    match node:
        case ast.Constant():
            return []
        case ast.IfExp(body=body, orelse=orelse):
            return [body, orelse]
        case ast.ListComp(elt=item) | ast.GeneratorExp(elt=item) | ast.Subscript(value=item):
            return [item]
        case ast.Call() if (call := view.calls[node]).method in TEXT_METHODS:
            return [*filter(None, [call.receiver]), *view.arguments(call)]
        case ast.Name() if not view.is_changed(node):
            bindings = view.parsed.names.bindings_of(node)
            is_assigned = bindings and all(binding.kind in _ASSIGNED for binding in bindings)
            return [binding.value for binding in bindings] if is_assigned else None
    parts = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
    return parts if isinstance(node, _JOINERS) else None
