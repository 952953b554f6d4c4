"""The words by which a module can be found: what it calls, hands on, imports and defines."""

import ast
from collections.abc import Iterator

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.ir import RETURN
from lobbi_hooks.languages.python.module import PythonModule
from lobbi_hooks.languages.python.tree import FUNCTIONS

SERVES = "<serves>"
"""The word of a module that may be given a web request."""
_FRAMEWORKS = regex(
    r"django(\.(http|shortcuts|views|urls).*)?|(flask|quart|werkzeug|fastapi|starlette|rest_framework"
    r"|ninja|aiohttp|tornado|graphene|strawberry|ariadne).*"
)
_ONLY_ON_REQUESTS = ("POST", "GET", "COOKIES", "FILES")
_ROUTES = ("get", "post", "put", "patch", "delete", "route", "api_route")


def words_of(module: PythonModule) -> str:
    return " ".join(sorted(set(filter(None, _words(module)))))


def _words(module: PythonModule) -> Iterator[str]:
    tree = module.tree
    for call in tree.nodes(ast.Call):
        yield from map(_name, (call.func, *call.args, *(one.value for one in call.keywords)))
        yield from (one.arg or "**" for one in call.keywords if one.arg in (None, "defaults"))
    yield from (SERVES, RETURN) * _may_serve(module)
    yield from (alias.name for alias in tree.nodes(ast.alias))
    for made in tree.nodes(ast.ClassDef):
        for base in (
            getattr(one, "value", one) if isinstance(one, ast.Subscript) else one
            for one in made.bases
        ):
            qualified = module.names.qualified(base) or _name(base)
            yield f"base:{qualified.rpartition('.')[2]}"
        for member in made.body:
            targets = getattr(member, "targets", None) or [getattr(member, "target", None)]
            names = [member.name] if isinstance(member, FUNCTIONS) else map(_name, targets)
            yield from (f"def:{name}" for name in names if name)


def _may_serve(module: PythonModule) -> bool:
    tree = module.tree
    imported = (getattr(one, "module", "") or _name(one) for one in tree.nodes(ast.ImportFrom))
    if any(map(_FRAMEWORKS.fullmatch, (*imported, *(one.name for one in tree.nodes(ast.alias))))):
        return True
    decorators = (one for function in tree.functions() for one in function.decorator_list)
    return (
        "views" in module.path.removesuffix(".py").split("/")
        or any(one.attr in _ONLY_ON_REQUESTS for one in tree.nodes(ast.Attribute))
        or any(getattr(getattr(one, "func", one), "attr", "") in _ROUTES for one in decorators)
    )


def _name(node: ast.AST | None) -> str:
    return getattr(node, "attr", "") or getattr(node, "id", "")
