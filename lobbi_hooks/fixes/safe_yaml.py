"""`yaml.safe_load()` for `yaml.load()`."""

import ast

import libcst as cst

from lobbi_hooks.fixes.draft import Draft, UnsureError
from lobbi_hooks.fixes.spelling import spelled
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.python.tree import argument, called_name

_STOCK_LOADERS = {f"{c}{kind}Loader" for c in ("", "C") for kind in ("", "Full", "Unsafe")}


def rewrite(draft: Draft) -> None:
    line = draft.place.line
    calls = [
        call
        for call in draft.tree.nodes(ast.Call)
        if span(call)[0] <= line <= span(call)[1] and draft.names.callee(call) == "yaml.load"
    ]
    unsafe = [call for call in calls if not _loader(draft, call).endswith("SafeLoader")]
    if not unsafe:
        raise UnsureError("this is not PyYAML's load()")
    _make_safe(draft, unsafe[0])


def _loader(draft: Draft, call: ast.Call) -> str:
    given = argument(call, 1, "Loader")
    return "yaml.Loader" if given is None else draft.names.qualified(given) or ""


def _make_safe(draft: Draft, call: ast.Call) -> None:
    loader = _loader(draft, call)
    if not loader.startswith("yaml.") or loader.rpartition(".")[2] not in _STOCK_LOADERS:
        raise UnsureError("its loader may read the document differently from safe_load()")
    stream = argument(call, 0, "stream")
    others = {keyword.arg for keyword in call.keywords} - {"stream", "Loader"}
    if stream is None or others or any(isinstance(arg, ast.Starred) for arg in call.args):
        raise UnsureError("its arguments are not all in sight")
    position = 0 if call.args else [keyword.arg for keyword in call.keywords].index("stream")
    is_dotted = isinstance(call.func, ast.Attribute) and called_name(call) == "load"
    name = "" if is_dotted else spelled(draft, call, "yaml", "safe_load")

    def change(node: cst.Call) -> cst.Call:
        last = node.args[-1]
        kept = node.args[position].with_changes(
            comma=last.comma, whitespace_after_arg=last.whitespace_after_arg
        )
        if is_dotted:
            func = node.func.with_changes(attr=cst.Name("safe_load"))
        else:
            func = cst.parse_expression(name)
        return node.with_changes(func=func, args=[kept])

    draft.edit(call, change)
