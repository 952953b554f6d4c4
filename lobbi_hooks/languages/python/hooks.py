"""What a file puts before its routes, by name: wrappers, dependencies, middleware and defaults."""

import ast
import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.python.bindings import Kind
from lobbi_hooks.languages.python.module import PythonModule
from lobbi_hooks.languages.python.names import LOCAL
from lobbi_hooks.languages.python.tree import DEFINITIONS, called_name, text_of
from lobbi_hooks.languages.secrets import may_be_secret

DJANGO, DRF, EVERY_APP = "<django>", "<drf>", "<every app>"
"""The owners of hooks that no variable stands for."""
NO_AUTH = "ninja.auth.None"
"""Stands for `auth=None`."""
_OPTIONS = ("dependencies", "auth", "decorators", "permission_classes")
_HOOKS = (
    "before_request",
    "middleware",
    "add_middleware",
    "before_app_request",
    "url_value_preprocessor",
)
_SETTINGS = {"MIDDLEWARE": DJANGO, "MIDDLEWARE_CLASSES": DJANGO, "DEFAULT_PERMISSION_CLASSES": DRF}
_DOTTED = r"[a-z_]\w*(\.\w+)+"


class Hook(Struct, frozen=True, array_like=True):
    """It runs before every route of its owner."""

    owner: str
    guards: tuple[str, ...]
    line: int


def variable_name(module: PythonModule, node: ast.expr) -> str:
    """Its qualified name, though it may be local to an app factory."""
    if qualified := module.names.qualified(node):
        return qualified
    bindings = module.names.bindings_of(node) if isinstance(node, ast.Name) else []
    if not bindings or bindings[0].kind is not Kind.VALUE:
        return ""
    return f"{LOCAL}.{module.tree.symbol(bindings[0].node)}.{bindings[0].name}"


def _names(module: PythonModule, node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name | ast.Attribute) and (name := variable_name(module, node)):
        yield name
    else:
        yield from (one for part in ast.iter_child_nodes(node) for one in _names(module, part))


def guards_given(module: PythonModule, call: ast.Call) -> tuple[str, ...]:
    """The names in a call's `dependencies=` and the like."""
    given = [keyword.value for keyword in call.keywords if keyword.arg in _OPTIONS]
    is_open = any(isinstance(node, ast.Constant) and node.value is None for node in given)
    return (*(name for node in given for name in _names(module, node)), *[NO_AUTH] * is_open)


def wrappers_of(module: PythonModule, view: ast.expr) -> tuple[str, ...]:
    """`login_required` in `login_required(View.as_view())`."""
    found: list[str] = []
    view = module.names.value_of(view)
    while isinstance(view, ast.Call) and view.args and called_name(view) != "as_view":
        found += [*_names(module, view.func)] or [f"?.{called_name(view)}"]
        view = view.args[0]
    return (*found, *(guards_given(module, view) if isinstance(view, ast.Call) else ()))


def hooks_in(module: PythonModule) -> Iterator[Hook]:
    text, tree = module.text, module.tree
    if "middleware" in text or "_request" in text:
        yield from (
            hook for attribute in tree.nodes(ast.Attribute) for hook in _hooked(module, attribute)
        )
        listed = (
            keyword
            for keyword in tree.nodes(ast.keyword)
            if keyword.arg in ("middleware", "middlewares")
        )
        yield from (
            Hook(EVERY_APP, (*_names(module, keyword),), keyword.lineno) for keyword in listed
        )
    yield from _around_patterns(module) if "urlpatterns" in text else ()
    if any(name in text for name in _SETTINGS):
        for node in (*tree.nodes(ast.Name), *tree.nodes(ast.Constant)):
            if owner := _SETTINGS.get(getattr(node, "id", "") or text_of(node) or ""):
                yield from _configured(module, node, owner)


def _around_patterns(module: PythonModule) -> Iterator[Hook]:
    """As in `urlpatterns = decorated(urlpatterns, login_required)`."""
    for target, call in module.tree.assignments():
        if getattr(target, "id", "") == "urlpatterns" and isinstance(call, ast.Call):
            named = (variable_name(module, arg) for arg in call.args)
            guards = tuple(one for one in named if one and "urlpatterns" not in one)
            yield Hook(LOCAL, guards, call.lineno)


def _hooked(module: PythonModule, method: ast.Attribute) -> Iterator[Hook]:
    if method.attr not in _HOOKS:
        return
    owner = variable_name(module, method.value) if method.attr != "before_app_request" else ""
    parent = module.tree.parents[method]
    definition = module.tree.parents[parent] if isinstance(parent, ast.Call) else parent
    names = [*_names(module, parent)] if isinstance(parent, ast.Call) else []
    if isinstance(definition, DEFINITIONS):
        names = [f"{LOCAL}.{module.tree.symbol(definition)}"]
    if not owner.startswith("aiohttp."):
        own = tuple(name for name in names if not name.endswith(f".{method.attr}"))
        yield Hook(owner or EVERY_APP, own, method.lineno)


def _configured(module: PythonModule, setting: ast.expr, owner: str) -> Iterator[Hook]:
    """The dotted names that a statement puts into a setting."""
    parent = module.tree.parents[setting]
    value: ast.AST | None = module.tree.statement(setting)
    if isinstance(parent, ast.Dict) and setting in parent.keys:
        value = module.names.value_of(parent.values[parent.keys.index(setting)])
    elif getattr(parent, "attr", "") == "remove":
        return
    for part in module.tree.within(value, ast.Constant) if value else ():
        if re.fullmatch(_DOTTED, name := text_of(part) or "") and not may_be_secret(name):
            yield Hook(owner, (name,), part.lineno)
