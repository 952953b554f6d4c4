"""Which parts of a piece of HTML are not known to be escaped."""

import ast
from collections.abc import Iterator, Sequence

from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.bindings import Kind
from lobbi_hooks.languages.python.tree import FUNCTIONS, Function, called_name

_MARKUP = {"markupsafe.Markup", "flask.Markup", "jinja2.Markup", "jinja2.utils.Markup"}
SINKS = _MARKUP | {
    f"django.utils.{module}.{name}"
    for module in ("safestring", "html")
    for name in ("mark_safe", "SafeString", "SafeText")
}
_ESCAPING = _MARKUP | {"markupsafe.escape", "flask.escape"}
_SAFE = {
    *("escape", "conditional_escape", "force_escape", "escapejs", "format_html_join", "flatatt"),
    *("format_html", "render_to_string", "render_template", "json_script", "urlencode", "quote"),
    *("int", "float", "len", "round", "range", "bool", "slugify", "reverse", "url_for", "static"),
}
_SANITISERS = {"bleach.clean", "nh3.clean", "nh3.clean_text"}
_PASSING = {"str", "list", "sorted", "dumps", "markdown", "gettext", "gettext_lazy", "pgettext"}
_TEXT_METHODS = {"format", "join", "replace", "strip", "lower", "upper", "title", "split"}


class Unescaped:
    """The search from one sink. It visits each node once, so it ends on loops and recursion."""

    def __init__(self, module: PythonModule) -> None:
        self._tree, self._names = module.tree, module.names
        self._seen: set[ast.AST] = set()

    def parts(self, nodes: Sequence[ast.AST | None]) -> Iterator[ast.AST]:
        for node in nodes:
            if node is not None and node not in self._seen:
                self._seen.add(node)
                inner = self._made_of(node)
                yield from [node] if inner is None else self.parts(inner)

    def _made_of(self, node: ast.AST) -> Sequence[ast.AST | None] | None:
        """None for a value that cannot be taken apart."""
        match node:
            case ast.Constant() | ast.Compare() | ast.Attribute(attr="pk" | "id"):
                return []
            case ast.JoinedStr(values=parts) | ast.BoolOp(values=parts) | ast.Dict(values=parts):
                return parts
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                return parts
            case ast.FormattedValue(value=one) | ast.Subscript(value=one) | ast.Starred(value=one):
                return [one]
            case ast.ListComp(elt=one) | ast.GeneratorExp(elt=one):
                return [one]
            case ast.IfExp():
                return [node.body, node.orelse]
            case ast.BinOp(op=ast.Add() | ast.Mod()):
                return [] if self._escapes(node.left) else [node.left, node.right]
            case ast.Name():
                return self._values(node)
            case ast.Call():
                return self._result(node)
        return None

    def _escapes(self, node: ast.expr) -> bool:
        """markupsafe's strings escape whatever is formatted into them."""
        return self._names.callee(self._names.value_of(node)) in _ESCAPING

    def _values(self, name: ast.Name) -> list[ast.AST | None] | None:
        bindings = self._names.bindings_of(name)
        values = [one.node if one.kind is Kind.PARAMETER else one.value for one in bindings]
        if not values or None in values:
            return None
        scope = self._tree.owner(bindings[0].node) or self._tree.root
        for use in self._tree.within(scope, ast.Name):
            if use.id == name.id:
                values += self._added(self._tree.parents[use])
        return values

    def _added(self, access: ast.AST) -> list[ast.expr]:
        match access, self._tree.parent(access):
            case ast.Attribute(attr="append" | "extend" | "insert" | "update"), ast.Call() as call:
                return [*call.args[-1:], *(one.value for one in call.keywords)]
            case ast.Subscript(ctx=ast.Store()), ast.Assign(value=value):
                return [value]
        return []

    def _result(self, call: ast.Call) -> Sequence[ast.AST | None] | None:
        callee = self._names.callee(call) or ""
        name = callee.rpartition(".")[2] or called_name(call)
        given = [*call.args, *(one.value for one in call.keywords)]
        if helper := self._helper(call):
            returns = self._tree.within(helper, ast.Return)
            return [one.value for one in returns if self._tree.owner(one) is helper] or None
        if callee in SINKS or callee in _SANITISERS or name in _SAFE:
            return []
        if isinstance(call.func, ast.Attribute) and name == "render":
            return []
        if isinstance(call.func, ast.Attribute) and name in _TEXT_METHODS:
            return [] if self._escapes(call.func.value) else [call.func.value, *given]
        return call.args if name in _PASSING else None

    def _helper(self, call: ast.Call) -> Function | None:
        bindings = self._names.bindings_of(call.func) if isinstance(call.func, ast.Name) else []
        return next((one.node for one in bindings if isinstance(one.node, FUNCTIONS)), None)
