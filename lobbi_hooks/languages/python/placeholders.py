"""The names that stand for newer syntax in lowered code, and the nodes that they become again."""

import ast
from collections.abc import Callable, Sequence

STRING_CALL = "__lobbi_string__"
FIELD_CALL = "__lobbi_field__"
TEMPLATE_CALL = "__lobbi_template__"
STAR_CALL = "__lobbi_star__"
LAZY = "__lobbi_lazy__"
"""The first name of an import that was lazy."""


def _node_class(name: str, *fields: str) -> Callable[..., ast.expr]:
    """A node of Python 3.14, or a likeness of it for older versions."""
    return getattr(ast, name, None) or type(name, (ast.expr,), {"_fields": fields})


_TEMPLATE = _node_class("TemplateStr", "values")
_INTERPOLATION = _node_class("Interpolation", "value", "str", "conversion", "format_spec")


def restore(tree: ast.Module) -> ast.Module:
    """The tree that rules get for newer syntax, which is the same on every Python."""
    return ast.fix_missing_locations(_Restoring().visit(tree))  # type: ignore[no-any-return]


class _Restoring(ast.NodeTransformer):
    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.stmt:
        if node.names[0].name == LAZY:
            vars(node).update(names=node.names[1:], is_lazy=1)
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        return self.visit_Import(node)

    def visit_DictComp(self, node: ast.DictComp) -> ast.AST:
        """Python 3.15 gives `{**a for a in b}` no value. Rules get `{None: *a for a in b}`."""
        if not node.value:
            node.value = ast.copy_location(ast.Starred(node.key, ast.Load()), node.key)
            node.key = ast.copy_location(ast.Constant(None), node.key)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        name = node.func.id if isinstance(node.func, ast.Name) else ""
        if name == STRING_CALL:
            return _joined(node.args, node)
        if name == STAR_CALL:
            return ast.copy_location(ast.Starred(node.args[0], ast.Load()), node)
        if name == TEMPLATE_CALL:
            values = [_interpolated(expr) for expr in _joined(node.args, node).values]
            return ast.copy_location(_TEMPLATE(values), node)
        if name == FIELD_CALL:
            value, conversion, *spec = node.args
            letter = ast.literal_eval(conversion)
            format_spec = _joined(spec, node) if spec else None
            field = ast.FormattedValue(value, ord(letter) if letter else -1, format_spec)
            return ast.copy_location(field, node)
        return node


def _joined(parts: Sequence[ast.expr], place: ast.expr) -> ast.JoinedStr:
    values: list[ast.expr] = []
    for part in parts:
        last = values[-1] if values else None
        if isinstance(part, ast.Constant) and isinstance(last, ast.Constant):
            last.value = f"{last.value!s}{part.value!s}"
        else:
            values.append(part)
    filled = [node for node in values if not isinstance(node, ast.Constant) or node.value]
    return ast.copy_location(ast.JoinedStr(filled), place)


def _interpolated(part: ast.expr) -> ast.expr:
    if not isinstance(part, ast.FormattedValue):
        return part
    field = _INTERPOLATION(part.value, "", part.conversion, part.format_spec)
    return ast.copy_location(field, part)
