"""The routes that one file declares for Django, DRF, Flask and FastAPI."""

import ast
import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.python.bindings import Kind
from lobbi_hooks.languages.python.module import PythonModule
from lobbi_hooks.languages.python.names import LOCAL
from lobbi_hooks.languages.python.tree import DEFINITIONS, argument, called_name, text_of

ANY = "{}"
"""In a URL pattern: a parameter, or a part that the source does not show."""

_ROUTERS = {
    "flask.Flask": "flask",
    "flask.Blueprint": "flask",
    "flask_restx.Namespace": "flask",
    "flask_smorest.Blueprint": "flask",
    "quart.Quart": "flask",
    "quart.Blueprint": "flask",
    "fastapi.FastAPI": "fastapi",
    "fastapi.APIRouter": "fastapi",
    "fastapi.routing.APIRouter": "fastapi",
    "ninja.NinjaAPI": "django",
    "ninja.Router": "django",
}
_DJANGO_PATHS = {
    "django.urls.path": False,
    "django.urls.conf.path": False,
    "django.urls.re_path": True,
    "django.conf.urls.url": True,
    "django.conf.urls.re_path": True,
}
"""Whether each takes a regular expression."""
_VERBS = {"get", "post", "put", "patch", "delete", "head", "options"}
_ROUTING_DECORATORS = _VERBS | {"route", "api_route", "websocket"}
_MOUNTING = {
    "register_blueprint": "url_prefix",
    "include_router": "prefix",
    "add_namespace": "path",
}
_PARAMETER = re.compile(r"<[^<>]*>|\{[^{}]*\}")
_REGEX_PART = re.compile(
    r"(\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\]|\\[dwS]|\.(?=[*+]))([*+?]|\{[\d,]+\})?"
)


class Router(Struct, frozen=True, array_like=True):
    framework: str
    prefix: str


class Route(Struct, frozen=True, array_like=True):
    """`owner` is the qualified name of a router, or `LOCAL` for a Django URL module."""

    owner: str
    url: str
    target: str
    """The qualified name of a function or class."""
    name: str = ""
    framework: str = ""
    """Empty where the owner must tell."""


class Mount(Struct, frozen=True, array_like=True):
    owner: str
    prefix: str | None
    child: str
    replaces_prefix: bool = False
    """Flask's `url_prefix` takes the place of the blueprint's own."""


class Routing(Struct, frozen=True, array_like=True):
    routers: dict[str, Router]
    routes: tuple[Route, ...]
    mounts: tuple[Mount, ...]


def routing_of(module: PythonModule) -> Routing:
    found = [one for call in module.tree.nodes(ast.Call) for one in _declared(module, call)]
    return Routing(
        routers=dict(_routers(module)),
        routes=tuple(one for one in found if isinstance(one, Route)),
        mounts=tuple(one for one in found if isinstance(one, Mount)),
    )


def route_decorator(module: PythonModule, decorator: ast.expr) -> ast.Call | None:
    """The decorator, if it has the form of `@app.get("/path")`."""
    if not isinstance(decorator, ast.Call) or not isinstance(decorator.func, ast.Attribute):
        return None
    if decorator.func.attr not in _ROUTING_DECORATORS:
        return None
    url = _url(module, argument(decorator, 0, "path", "rule"))
    receiver = module.names.value_of(decorator.func.value)
    is_router = module.names.callee(receiver) in _ROUTERS
    return decorator if is_router or url == "" or url.startswith("/") else None


def _routers(module: PythonModule) -> Iterator[tuple[str, Router]]:
    for target, call in module.tree.assignments():
        if isinstance(target, ast.Name) and isinstance(call, ast.Call):
            framework = _ROUTERS.get(module.names.callee(call) or "")
            if framework:
                prefix = argument(call, None, "url_prefix", "prefix")
                symbol = ".".join(filter(None, [module.tree.symbol(target), target.id]))
                yield symbol, Router(framework, _url(module, prefix) if prefix else "")


def _variable(module: PythonModule, node: ast.expr) -> str:
    """The qualified name of a router, which may be a local variable of an app factory."""
    if qualified := module.names.qualified(node):
        return qualified
    bindings = module.names.bindings_of(node) if isinstance(node, ast.Name) else []
    if not bindings or bindings[0].kind is not Kind.VALUE:
        return ""
    return f"{LOCAL}.{module.tree.symbol(bindings[0].node)}.{bindings[0].name}"


def _declared(module: PythonModule, call: ast.Call) -> Iterator[Route | Mount]:
    name = called_name(call)
    if isinstance(call.func, ast.Attribute):
        parent = module.tree.parents[call]
        if isinstance(parent, DEFINITIONS) and route_decorator(module, call):
            url = _url(module, argument(call, 0, "path", "rule"))
            endpoint = text_of(argument(call, None, "endpoint", "name")) or parent.name
            target = f"{LOCAL}.{module.tree.symbol(parent)}"
            yield Route(_variable(module, call.func.value), url, target, endpoint)
        elif name in _MOUNTING and call.args:
            prefix = argument(call, None, _MOUNTING[name])
            owner, child = _variable(module, call.func.value), _variable(module, call.args[0])
            yield Mount(
                owner, _url(module, prefix) if prefix else None, child, name != "include_router"
            )
        else:
            yield from _registered(module, call, call.func.value)
    if len(call.args) > 1 and (callee := module.names.callee(call)) in _DJANGO_PATHS:
        yield from _django(module, call, str(callee))


def _registered(module: PythonModule, call: ast.Call, receiver: ast.expr) -> Iterator[Route]:
    """Routes added by a method call and not by a decorator."""
    url, view, name, framework = argument(call, 0), argument(call, 1), None, ""
    match called_name(call):
        case "add_url_rule":
            view, name = argument(call, 2, "view_func"), argument(call, 1, "endpoint")
        case "add_api_route":
            view = argument(call, 1, "endpoint")
        case "add_resource":
            url, view = view, url
        case "register" if "outer" in (module.names.callee(module.names.value_of(receiver)) or ""):
            view, name = argument(call, 1, "viewset"), argument(call, 2, "basename", "base_name")
            framework = "drf"
        case _:
            return
    if view is not None and (target := _view(module, view)):
        owner = _variable(module, receiver)
        yield Route(owner, _url(module, url), target, text_of(name) or "", framework)


def _django(module: PythonModule, call: ast.Call, callee: str) -> Iterator[Route | Mount]:
    owner, url = _django_place(module, call)
    url += _url(module, call.args[0], is_regex=_DJANGO_PATHS[callee])
    view = call.args[1]
    if isinstance(view, ast.Call) and called_name(view) == "include" and view.args:
        included = view.args[0]
        included = (
            included.elts[0] if isinstance(included, ast.Tuple) and included.elts else included
        )
        child = text_of(included) or module.names.qualified(included) or ""
        is_router = isinstance(included, ast.Attribute) and included.attr == "urls"
        if child:
            yield Mount(owner, url, child)
        if child and is_router:
            yield Mount(owner, url, child.removesuffix(".urls"))
    elif target := _view(module, view):
        yield Route(owner, url, target, text_of(argument(call, 3, "name")) or "", "django")


def _django_place(module: PythonModule, call: ast.Call) -> tuple[str, str]:
    """The list that holds a `path()`, and the prefix of the `include([...])` around it."""
    prefix = ""
    for outer in module.tree.ancestors(call):
        if isinstance(outer, ast.Call) and (callee := module.names.callee(outer)) in _DJANGO_PATHS:
            prefix = _url(module, argument(outer, 0), is_regex=_DJANGO_PATHS[str(callee)]) + prefix
    statement = module.tree.statement(call)
    target = statement.targets[0] if isinstance(statement, ast.Assign) else None
    is_named_list = isinstance(target, ast.Name) and target.id != "urlpatterns"
    return f"{LOCAL}.{getattr(target, 'id', '')}" if is_named_list else LOCAL, prefix


def _view(module: PythonModule, node: ast.expr) -> str | None:
    """What handles a route, inside `as_view()` and wrapping decorators."""
    node = module.names.value_of(node)
    while isinstance(node, ast.Call):
        if isinstance(node.func, ast.Attribute) and node.func.attr == "as_view":
            node = node.func.value
        elif node.args:
            node = node.args[0]
        else:
            return None
    return module.names.qualified(node)


def _url(module: PythonModule, node: ast.expr | None, *, is_regex: bool = False) -> str:
    node = node and module.names.value_of(node)
    if isinstance(node, ast.JoinedStr):
        text = "".join(text_of(part) or ANY for part in node.values)
    elif (literal := text_of(node)) is not None:
        text = literal
    else:
        return ANY
    if is_regex:
        text = _REGEX_PART.sub(ANY, text).strip("^$").replace("\\", "").replace("/?", "/")
    return _PARAMETER.sub(ANY, text)
