"""Where a function reads a web request, in Django, DRF, Flask and FastAPI."""

import ast
from functools import cached_property

from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.routes import route_decorator
from lobbi_hooks.languages.python.tree import FUNCTIONS, Function, called_name, text_of
from lobbi_hooks.phases.security.flow.calls import RECEIVERS, parameter_of
from lobbi_hooks.phases.security.flow.forms import Form, Step

READS = {
    **dict.fromkeys(("json", "get_json", "data"), Step.READ_JSON),
    **dict.fromkeys(("POST", "GET", "form", "args", "values", "query_params"), Step.READ_FIELDS),
    **dict.fromkeys(("COOKIES", "cookies"), Step.READ_FIELDS),
    **dict.fromkeys(("body", "get_data", "query_string"), Step.READ_TEXT),
    **dict.fromkeys(("files", "FILES"), Step.READ_UPLOAD),
}
"""By attribute of the request."""

_GLOBALS = {"flask.request", "flask.globals.request", "quart.request"}
_ONLY_ON_REQUESTS = {"POST", "GET", "FILES", "COOKIES"}
_FRAMEWORKS = ("django.", "rest_framework.", "fastapi.", "starlette.", "flask.", "werkzeug.")
_VIEW_IMPORTS = ("django.http", "django.shortcuts", "django.views", "rest_framework", "starlette")
_VIEW_METHODS = {"get", "post", "put", "patch", "delete", "create", "update", "partial_update"}
_BODY_TYPES = {"dict", "Dict", "Mapping", "Any"}
_WRAPPING_TYPES = {"Annotated", "Optional", "list", "List"}


class Requests:
    def __init__(self, module: PythonModule) -> None:
        self._module, self._tree, self._names = module, module.tree, module.names

    def form_of(self, node: ast.AST) -> Form | None:
        """What a name, attribute or parameter holds, if the framework fills it from the request."""
        match node:
            case ast.arg():
                return Form.REQUEST if self._is_request(node) else self._injected(node)
            case ast.Attribute(value=ast.Name(id="self"), attr="request"):
                return Form.REQUEST if self._has_views or self._is_read_as_one(node) else None
            case ast.Name(id="request" | "req") | ast.Attribute(attr="request"):
                if self._is_read_as_one(node):
                    return Form.REQUEST
            case ast.Name() if self._is_read_as_one(node) and parameter_of(self._module, node):
                return Form.REQUEST
        is_global = self._has_globals and self._names.qualified(node) in _GLOBALS
        return Form.REQUEST if is_global else None

    def _is_read_as_one(self, node: ast.AST) -> bool:
        return getattr(self._tree.parents[node], "attr", None) in _ONLY_ON_REQUESTS

    @cached_property
    def _has_globals(self) -> bool:
        return self._imports(("flask", "quart"))

    @cached_property
    def _has_views(self) -> bool:
        in_views = "views" in self._module.path.removesuffix(".py").split("/")
        return in_views or self._imports(_VIEW_IMPORTS)

    @cached_property
    def _has_fastapi(self) -> bool:
        return self._imports(("fastapi",))

    def _imports(self, starts: tuple[str, ...]) -> bool:
        statements = self._tree.nodes(ast.ImportFrom, ast.alias)
        sources = (one.name if isinstance(one, ast.alias) else one.module for one in statements)
        return any(source and source.startswith(starts) for source in sources)

    def _function(self, parameter: ast.arg) -> Function | None:
        function = self._tree.parents[self._tree.parents[parameter]]
        return function if isinstance(function, FUNCTIONS) else None

    def _is_request(self, parameter: ast.arg) -> bool:
        if annotation := parameter.annotation:
            kind = self._names.qualified(annotation) or text_of(annotation) or ""
            is_web = kind.startswith(_FRAMEWORKS) and kind.endswith("Request")
            return is_web or kind.endswith("HttpRequest")
        function = self._function(parameter) if parameter.arg in ("request", "req") else None
        if function is None:
            return False
        names = [one.arg for one in function.args.args]
        is_method = bool(names) and names[0] in RECEIVERS
        is_verb = is_method and function.name in _VIEW_METHODS and self._imports(_FRAMEWORKS)
        return names[is_method:][:1] == [parameter.arg] and (self._has_views or is_verb)

    def _injected(self, parameter: ast.arg) -> Form | None:
        """FastAPI hands a route its body and query by parameter; only a model checks them."""
        function = self._function(parameter)
        if function is None or not function.decorator_list:
            return None
        routes = [one for one in function.decorator_list if route_decorator(self._module, one)]
        if not routes or not (self._has_fastapi or routes == function.decorator_list):
            return None
        markers = self._markers(parameter, function)
        if markers & {"Depends", "Security", "pattern", "regex", "AfterValidator"}:
            return None
        kind = _type_name(parameter.annotation)
        if kind in _BODY_TYPES or (not kind and "Body" in markers):
            return Form.JSON
        if kind == "UploadFile":
            return Form.UPLOAD
        urls = (text_of(one) or "" for route in routes for one in getattr(route, "args", ()))
        is_segment = any(f"{{{parameter.arg}}}" in url for url in urls)
        return Form.TEXT if kind == "str" and self._has_fastapi and not is_segment else None

    def _markers(self, parameter: ast.arg, function: Function) -> set[str | None]:
        """The functions called, and keywords given, in a parameter's annotation and default."""
        given = function.args
        defaults = [
            *zip(reversed(given.args), reversed(given.defaults), strict=False),
            *zip(given.kwonlyargs, given.kw_defaults, strict=True),
        ]
        parts = [parameter, *(value for one, value in defaults if one is parameter and value)]
        calls = [call for part in parts for call in self._tree.within(part, ast.Call)]
        return {*map(called_name, calls), *(one.arg for call in calls for one in call.keywords)}


def _type_name(annotation: ast.expr | None) -> str:
    match annotation:
        case ast.Subscript(value=outer, slice=inner):
            return _type_name(inner if _type_name(outer) in _WRAPPING_TYPES else outer)
        case ast.BinOp(left=first) | ast.Tuple(elts=[first, *_]):
            return _type_name(first)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return "" if annotation is None else "unknown"
