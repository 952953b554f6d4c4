"""Which parameters Python's web frameworks fill from a request, without a type to say so."""

from collections.abc import Iterable

from lobbi_hooks.analysis.dataflow.terms import Parameter
from lobbi_hooks.languages import ir

_FRAMEWORKS = ("django", "rest_framework", "fastapi", "starlette", "flask", "werkzeug")
_VIEW_IMPORTS = ("django.http", "django.shortcuts", "django.views", "rest_framework", "starlette")
_VERBS = ("get", "post", "put", "patch", "delete")
_VIEW_METHODS = (*_VERBS, "create", "update", "partial_update")
_ROUTES = (*_VERBS, "route", "api_route", "websocket", "head", "options")
_NOT_SENT = {"Depends", "Security", "pattern", "regex", "AfterValidator"}
_BY_TYPE = {
    **dict.fromkeys(("dict", "Dict", "Mapping", "Any"), "request.json"),
    "UploadFile": "request.files",
}
_WRAPPING_TYPES = ("Annotated", "Optional", "list", "List")


def web_modules(imports: Iterable[str]) -> list[str]:
    """All that `filled_with` needs of a file's imports."""
    known = (*_FRAMEWORKS, *_VIEW_IMPORTS)
    return sorted({name for module in imports for name in known if module.startswith(name)})


def filled_with(parameter: Parameter, imports: list[str]) -> str:
    """An access path, or nothing. `view` is an instance that holds a request."""
    function = parameter.function
    in_views = "views" in function.path.removesuffix(".py").split("/")
    has_views = in_views or any(one.startswith(_VIEW_IMPORTS) for one in imports)
    if parameter.name == function.receiver:
        return "view" if has_views else ""
    if parameter.name in ("request", "req") and parameter.declared.annotation is None:
        names = [one.name for one in function.routine.parameters if one.name not in ("self", "cls")]
        is_verb = function.name in _VIEW_METHODS and any(
            one.startswith(_FRAMEWORKS) for one in imports
        )
        return "request" if names[0] == parameter.name and (has_views or is_verb) else ""
    has_fastapi = any(one.startswith("fastapi") for one in imports)
    return _injected(parameter.declared, function.routine, has_fastapi=has_fastapi)


def _injected(parameter: ir.Parameter, function: ir.Routine, *, has_fastapi: bool) -> str:
    """FastAPI hands a route its body and query by parameter; only a model checks them."""
    calls = (one for one in function.decorators if isinstance(one, ir.Call))
    routes = [
        one for one in calls if isinstance(one.callee, ir.Attribute) and one.callee.name in _ROUTES
    ]
    if not routes or not (has_fastapi or len(routes) == len(function.decorators)):
        return ""
    written = tuple(filter(None, (parameter.annotation, parameter.default)))
    markers = {
        name for call in ir.calls_in(written) for name in (ir.last_name(call), *call.keywords)
    }
    if markers & _NOT_SENT:
        return ""
    kind = _type_name(parameter.annotation) if parameter.annotation else "Any" * ("Body" in markers)
    urls = (url for route in routes for url in route.arguments)
    is_segment = any(f"{{{parameter.name}}}" in getattr(url, "traits", ()) for url in urls)
    return (
        "request.body"
        if kind == "str" and has_fastapi and not is_segment
        else _BY_TYPE.get(kind, "")
    )


def _type_name(annotation: ir.Node) -> str:
    match annotation:
        case ir.Operation("index", (outer, ir.Items((inner, *_)))):
            return _type_name(inner if ir.last_name(outer) in _WRAPPING_TYPES else outer)
        case ir.Operation(operands=(first, *_)):
            return _type_name(first)
    return ir.last_name(annotation)
