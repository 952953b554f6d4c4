"""Which operands of `%` formatting can put text of their own into the result."""

import ast

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.tree import text_of

_FIELD = regex(r"%(?:%|(?:\(\w+\))?[-+#\d.]*([a-zA-Z]))")


def text_operands(module: PythonModule, node: ast.BinOp) -> list[ast.expr]:
    template = text_of(module.names.value_of(node.left)) or ""
    kinds = [kind for kind in _FIELD.findall(template) if kind]
    given = node.right.elts if isinstance(node.right, ast.Tuple) else [node.right]
    if len(kinds) != len(given):
        return [node.left, node.right]
    return [one for one, kind in zip(given, kinds, strict=True) if kind in "sra"]
