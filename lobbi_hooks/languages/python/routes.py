"""The routes that one file declares for a web framework, with the guards written beside them."""

import ast
import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.languages.python.hooks import (
    Hook,
    guards_given,
    hooks_in,
    variable_name,
    wrappers_of,
)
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
    "starlette.applications.Starlette": "fastapi",
    "ninja.NinjaAPI": "django",
    "ninja.Router": "django",
    "aiohttp.web.Application": "aiohttp",
    "aiohttp.web.RouteTableDef": "aiohttp",
}
_APPS = (".Flask", ".Quart", ".FastAPI", ".Starlette", ".Application")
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
_LISTED = (
    r"(?:aiohttp\.web\.(?:get|post|put|patch|delete|view)|starlette\.routing\.Route"
    r"|tornado\.web\.(?:url|URLSpec))"
)
"""Calls that make a route of a URL and a handler, for a list of routes."""
_MOUNTING = {
    "register_blueprint": (0, "blueprint", None, "url_prefix", True),
    "add_namespace": (0, "ns", 1, "path", True),
    "include_router": (0, "router", None, "prefix", False),
    "add_router": (1, "router", 0, "prefix", False),
    "mount": (1, "app", 0, "path", False),
}
"""Position and keyword of the child, then of the prefix, and whether that replaces the child's."""
# A webhook's URL may hold its token, and routes are cached, which half a surrogate pair cannot be.
_TOKEN = r"[^/]*(?:[A-Za-z0-9]{20}|\d[A-Za-z]+\d+[A-Za-z]|\d{6}|[\ud800-\udfff])[^/]*"
_PARAMETER = r"<[^<>]*>|\{[^{}]*\}"
_PERCENT_FIELD = r"%(\(\w+\))?\d*[sdr]"
_DEEPEST_TEMPLATE = 8
_OPTIONAL_SEGMENT = r"(?<=/)\(\?:[^/]{1,200}/\)\?"
_REGEX_PART = r"(\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\]|\\[dwS]|\.(?=[*+]))([*+?]|\{[\d,]+\})?"


class Router(Struct, frozen=True, array_like=True):
    framework: str
    prefix: str
    is_app: bool = False
    """It serves from the root unless it is mounted."""
    namespace: str = ""
    guards: tuple[str, ...] = ()
    """Qualified names, as in all these records."""
    line: int = 0


class Route(Struct, frozen=True, array_like=True):
    """`owner` is the qualified name of a router, or `LOCAL` for a Django URL module."""

    owner: str
    url: str
    target: str
    """The qualified name of a function or class."""
    name: str = ""
    framework: str = ""
    """Empty where the owner must tell."""
    tentative: bool = False
    """A route only if its owner turns out to be a router: `@mock.patch(NAME)` looks the same."""
    line: int = 0
    methods: tuple[str, ...] = ()
    """In lower case, if it says which."""
    guards: tuple[str, ...] = ()
    above: int = 0
    """How many decorators stand above it, which wrap a function that is already registered."""


class Mount(Struct, frozen=True, array_like=True):
    owner: str
    prefix: str | None
    child: str
    replaces_prefix: bool = False
    """Flask's `url_prefix` takes the place of the blueprint's own."""
    namespace: str = ""
    guards: tuple[str, ...] = ()
    line: int = 0


class Routing(Struct, frozen=True, array_like=True):
    routers: dict[str, Router]
    routes: tuple[Route, ...]
    mounts: tuple[Mount, ...]
    namespace: str = ""
    """Django's `app_name`."""
    hooks: tuple[Hook, ...] = ()

    def guards(self) -> list[str]:
        groups = (self.routes, self.mounts, self.hooks, tuple(self.routers.values()))
        return [name for group in groups for one in group for name in one.guards]


def routing_of(module: PythonModule) -> Routing:
    found = [route for call in module.tree.nodes(ast.Call) for route in _declared(module, call)]
    found += _tornado(module) if "tornado" in module.text else ()
    app_names = module.names.bound_in(module.tree.root, "app_name")
    return Routing(
        routers=dict(_routers(module)),
        routes=tuple(route for route in found if isinstance(route, Route)),
        mounts=tuple(route for route in found if isinstance(route, Mount)),
        namespace=next((_label(name.value) for name in app_names), ""),
        hooks=tuple(hooks_in(module)),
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
            callee = module.names.callee(call) or ""
            # A subclass may bring guards of its own.
            made = [callee] if callee.endswith("APIRouter") and callee not in _ROUTERS else []
            if framework := _ROUTERS.get(callee, "fastapi" * bool(made)):
                given = argument(call, None, "url_prefix", "prefix", "path")
                name = _label(argument(call, 0, "name"))
                usual = f"/{name or ANY}" if callee.endswith(".Namespace") else ""
                prefix = _url(module, given) if given else usual
                symbol = ".".join(filter(None, [module.tree.symbol(target), target.id]))
                guards, is_app = (*made, *guards_given(module, call)), callee.endswith(_APPS)
                yield symbol, Router(framework, prefix, is_app, name, guards, call.lineno)


def _declared(module: PythonModule, call: ast.Call) -> Iterator[Route | Mount]:
    for route in _bare(module, call):
        guards = (*route.guards, *guards_given(module, call))
        if isinstance(route, Route):
            route = replace(route, methods=_methods(module, call))
        yield replace(route, guards=guards, line=call.lineno)


def _methods(module: PythonModule, call: ast.Call) -> tuple[str, ...]:
    name, listed = called_name(call).removeprefix("add_"), argument(call, None, "methods")
    written = map(text_of, getattr(listed and module.names.value_of(listed), "elts", ()))
    usual = ("get",) if name in ("route", "Route") and not listed else ()
    found = (one.lower() for one in (name, *written) if one and one.lower() in _VERBS)
    return tuple(found) or usual


def _bare(module: PythonModule, call: ast.Call) -> Iterator[Route | Mount]:
    name = called_name(call)
    if isinstance(call.func, ast.Attribute):
        parent = module.tree.parents[call]
        if isinstance(parent, DEFINITIONS) and name in _ROUTING_DECORATORS:
            tentative = route_decorator(module, call) is None
            url = ANY if tentative else _url(module, argument(call, 0, "path", "rule"))
            endpoint = _label(argument(call, None, "endpoint", "name")) or parent.name
            target = f"{LOCAL}.{module.tree.symbol(parent)}"
            owner, listed = variable_name(module, call.func.value), parent.decorator_list
            above = listed.index(call) if call in listed else 0
            yield Route(owner, url, target, endpoint, "", tentative, above=above)
        elif name in _MOUNTING:
            yield from _mounted(module, call, call.func.value)
        elif name.startswith("add_") or name == "register":
            yield from _registered(module, call, call.func.value)
    view = argument(call, 1, "view")
    callee = (view and module.names.callee(call)) or ""
    if view and callee in _DJANGO_PATHS:
        wrappers = wrappers_of(module, view)
        yield from (
            replace(route, guards=wrappers) for route in _django(module, call, view, callee)
        )
    elif view and re.fullmatch(_LISTED, callee):
        framework = callee.partition(".")[0].replace("starlette", "fastapi")
        yield from _routed(module, "", call.args[0], view, "", framework)


def _tornado(module: PythonModule) -> Iterator[Route]:
    """A pattern and a class, in a list."""
    for pair in module.tree.nodes(ast.Tuple):
        is_listed = isinstance(module.tree.parents[pair], ast.List) and len(pair.elts) > 1
        if is_listed and (text_of(pair.elts[0]) or "").startswith("/"):
            routes = _routed(module, "", pair.elts[0], pair.elts[1], "", "tornado")
            yield from (replace(route, line=pair.lineno) for route in routes)


def _mounted(module: PythonModule, call: ast.Call, receiver: ast.expr) -> Iterator[Mount]:
    child_at, child_keyword, prefix_at, prefix_keyword, replaces = _MOUNTING[called_name(call)]
    given = argument(call, child_at, child_keyword)
    if given and (child := _module_name(given) or variable_name(module, given)):
        prefix = argument(call, prefix_at, prefix_keyword)
        url = _url(module, prefix) if prefix else None
        # A `requests` session mounts adapters, on addresses that may hold a password.
        if "://" not in (url or ""):
            yield Mount(variable_name(module, receiver), url, child, replaces)


def _registered(module: PythonModule, call: ast.Call, receiver: ast.expr) -> Iterator[Route]:
    """Routes added by a method call and not by a decorator."""
    url, view, name, framework = (
        argument(call, 0, "rule", "path", "prefix"),
        argument(call, 1),
        None,
        "",
    )
    match called_name(call):
        case "add_url_rule":
            view, name = argument(call, 2, "view_func"), argument(call, 1, "endpoint")
            if name is None and isinstance(view, ast.Call):
                name = argument(view, 0, "name")
        case "add_api_route" | "add_api_websocket_route":
            view, name = argument(call, 1, "endpoint"), argument(call, None, "name")
        case "add_get" | "add_post" | "add_put" | "add_patch" | "add_delete" | "add_view" if _url(
            module, url
        ).startswith("/"):
            framework = "aiohttp"
        case "add_resource":
            url, view = view, url
        case "register" if _is_drf_router(module, receiver):
            view, name = argument(call, 1, "viewset"), argument(call, 2, "basename", "base_name")
            framework = "drf"
        case _:
            return
    if view is not None:
        owner = variable_name(module, receiver)
        yield from _routed(module, owner, url, view, _label(name), framework)


def _routed(
    module: PythonModule, owner: str, url: ast.expr | None, view: ast.expr, name: str, make: str
) -> Iterator[Route]:
    if target := view_of(module, view):
        name = name or ("" if make else target.rpartition(".")[2])
        pattern = _url(module, url, is_regex=make == "tornado")
        yield Route(owner, pattern, target, name, make, guards=wrappers_of(module, view))


def _is_drf_router(module: PythonModule, node: ast.expr) -> bool:
    made_by = module.names.callee(module.names.value_of(node))
    return "router" in (made_by or module.names.qualified(node) or "").lower()


def _django(
    module: PythonModule, call: ast.Call, view: ast.expr, callee: str
) -> Iterator[Route | Mount]:
    owner, url = _django_place(module, call)
    url += _url(module, argument(call, 0, "route"), is_regex=_DJANGO_PATHS[callee])
    if isinstance(view, ast.Call) and called_name(view) == "include" and view.args:
        included, namespace = view.args[0], _label(argument(view, 1, "namespace"))
        if isinstance(included, ast.Tuple) and included.elts:
            namespace = namespace or _label(included.elts[-1])
            included = included.elts[0]
        child = _module_name(included) or module.names.qualified(included) or ""
        is_router = isinstance(included, ast.Attribute) and included.attr == "urls"
        if child:
            yield Mount(owner, url, child, namespace=namespace)
        if child and is_router:
            yield Mount(owner, url, child.removesuffix(".urls"), namespace=namespace)
    elif isinstance(view, ast.Attribute) and view.attr == "urls":
        yield Mount(owner, url, variable_name(module, view.value))
    elif target := view_of(module, view):
        yield Route(owner, url, target, _label(argument(call, 3, "name")), "django")


def _django_place(module: PythonModule, call: ast.Call) -> tuple[str, str]:
    """The list that holds a `path()`, and the prefix of the `include([...])` around it."""
    prefix = ""
    for outer in module.tree.ancestors(call):
        if isinstance(outer, ast.Call) and (callee := module.names.callee(outer)) in _DJANGO_PATHS:
            prefix = _url(module, argument(outer, 0), is_regex=_DJANGO_PATHS[str(callee)]) + prefix
    if module.tree.owner(call):
        return "", prefix  # whoever calls the function decides where it is mounted
    statement = module.tree.statement(call)
    target = getattr(statement, "targets", [getattr(statement, "target", None)])[0]
    is_named_list = isinstance(target, ast.Name) and target.id != "urlpatterns"
    return f"{LOCAL}.{getattr(target, 'id', '')}" if is_named_list else LOCAL, prefix


def view_of(module: PythonModule, node: ast.expr) -> str | None:
    """What handles a route, inside `as_view()` and wrapping decorators."""
    node = module.names.value_of(node)
    while isinstance(node, ast.Call):
        if isinstance(node.func, ast.Attribute) and node.func.attr == "as_view":
            node = node.func.value
        elif node.args:
            node = node.args[0]
        else:
            node = node.func
    return module.names.qualified(node)


def _module_name(node: ast.expr) -> str | None:
    text = text_of(node)
    return text if text and text.isprintable() else None


def _label(node: ast.expr | None) -> str:
    """The name of a route or of a namespace."""
    return re.sub(_TOKEN, "", text_of(node) or "")


def _url(module: PythonModule, node: ast.expr | None, *, is_regex: bool = False) -> str:
    text = template_of(module, node) if node else ANY
    if is_regex:
        text = (
            re.sub(_REGEX_PART, ANY, re.sub(_OPTIONAL_SEGMENT, "", text))
            .strip("^$")
            .replace("\\", "")
            .replace("/?", "/")
        )
    return re.sub(_TOKEN, ANY, re.sub(_PARAMETER, ANY, text))


def template_of(module: PythonModule, node: ast.expr, depth: int = 0) -> str:
    """The text of a string expression, with `ANY` for each part that the source does not show."""
    match module.names.value_of(node) if depth < _DEEPEST_TEMPLATE else None:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(template_of(module, part, depth + 1) for part in parts)
        case ast.FormattedValue(value=value):
            return template_of(module, value, depth + 1)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return template_of(module, left, depth + 1) + template_of(module, right, depth + 1)
        case ast.BinOp(left=left, op=ast.Mod()):
            return re.sub(_PERCENT_FIELD, ANY, template_of(module, left, depth + 1))
        case ast.Call(func=ast.Attribute(value=value, attr="format")):
            return re.sub(_PARAMETER, ANY, template_of(module, value, depth + 1))
    return ANY
