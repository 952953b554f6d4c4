"""Which parameters Python's web frameworks fill from a request, without a type to say so."""

import re
from collections.abc import Iterable

from lobbi_hooks.analysis.dataflow.terms import Function, Keys, Parameter, names_of
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.python.segments import Segments

_INJECTING = ("fastapi", "ninja")
_GRAPHQL = ("graphene", "strawberry", "ariadne")
_FRAMEWORKS = ("django", "rest_framework", "fastapi", "starlette", "flask", "werkzeug")
_VIEW_IMPORTS = (
    "django.http", "django.shortcuts", "django.views", "rest_framework", "starlette", "ninja",
    "aiohttp", "tornado",
)  # fmt: skip
_VERBS = ("get", "post", "put", "patch", "delete")
_VIEW_METHODS = (*_VERBS, "create", "update", "partial_update")
_ROUTES = (*_VERBS, "route", "api_route", "api_operation", "websocket", "head", "options")
_NOT_SENT = {"Depends", "Security", "pattern", "regex", "AfterValidator"}
_BY_MARKER = {
    **dict.fromkeys(("Query", "Form", "Body"), "request.body"),
    "Header": "request.headers.one",
    "Cookie": "request.cookies.one",
}
_BY_TYPE = {
    **dict.fromkeys(("dict", "Dict", "Mapping", "Any"), "request.json"),
    **dict.fromkeys(("UploadFile", "UploadedFile"), "request.files"),
}
_TEXT_TYPES = ("str", "bytes", "HttpUrl", "AnyUrl", "AnyHttpUrl")
_WRAPPING_TYPES = ("Annotated", "Optional", "list", "List")
_RESOLVER = r"resolve_\w+|mutate\w*|\w+_resolver"


def web_modules(imports: Iterable[str]) -> list[str]:
    """All that `filled_with` needs of a file's imports."""
    known = (*_FRAMEWORKS, *_VIEW_IMPORTS, *_GRAPHQL)
    modules = {module for module in imports if module.startswith(known)}
    return sorted({name for module in modules for name in known if module.startswith(name)})


def filled_with(parameter: Parameter, keys: Keys, imports: list[str], segments: Segments) -> str:
    """An access path, or nothing. `view` is an instance that holds a request."""
    function, name = parameter.function, parameter.name
    in_views = "views" in function.path.removesuffix(".py").split("/")
    has_views = in_views or any(imported in _VIEW_IMPORTS for imported in imports)
    if "rest_framework" in imports and _is_in_viewset(function):
        segments = segments or {"pk": "segment"}
    if kind := _segment(parameter, keys, segments):
        return f"request.{kind}"
    if name == function.receiver:
        return "view" if has_views else ""
    if name in ("request", "req") and parameter.declared.annotation is None:
        is_verb = function.name in _VIEW_METHODS and any(one in _FRAMEWORKS for one in imports)
        return "request" if _names(function)[:1] == [name] and (has_views or is_verb) else ""
    if name == "validated_data" and function.name in _VIEW_METHODS:
        return "?.validated_data"
    if _is_resolved(parameter, imports):
        return _by_type(parameter.declared) if parameter.declared.annotation else "request.body"
    injects = any(imported in _INJECTING for imported in imports)
    return _injected(parameter.declared, function.routine, injects=injects)


def _is_in_viewset(function: Function) -> bool:
    bases = function.owner.bases if function.owner else ()
    return any(name.endswith("ViewSet") for base in bases for name in names_of(base))


def _names(function: Function) -> list[str]:
    return [
        parameter.name
        for parameter in function.routine.parameters
        if parameter.name not in ("self", "cls")
    ]


def _segment(parameter: Parameter, keys: Keys, segments: Segments) -> str:
    function, declared = parameter.function, parameter.declared
    if parameter.name == function.receiver:
        return segments.get("".join(keys[1:2]), "") if keys[:1] == ("kwargs",) else ""
    names = _names(function)
    is_routed = function.marks or function.name in _VERBS or names[:1] == ["request"]
    if not segments or (function.owner and not is_routed):
        return ""
    if declared.name.startswith("**"):
        return segments.get("".join(keys[:1]), "")
    if declared.annotation and _type_name(declared.annotation) != "str":
        return ""
    others = [name for name in names if name != "request"]
    position = str(others.index(declared.name)) if declared.name in others else ""
    is_narrowed = not _NOT_SENT.isdisjoint(_markers(declared))
    return "" if is_narrowed else segments.get(declared.name) or segments.get(position, "")


def _is_resolved(parameter: Parameter, imports: list[str]) -> bool:
    """A GraphQL resolver gets its arguments after the parent and `info`."""
    function = parameter.function
    names = [param.name for param in function.routine.parameters]
    if not any(one in _GRAPHQL for one in imports) or parameter.name in ("info", "root", "parent"):
        return False
    is_marked = not function.marks.isdisjoint(("field", "mutation", "subscription"))
    is_later = "info" not in names or names.index(parameter.declared.name) > names.index("info")
    return is_later and bool(
        is_marked or ("info" in names and re.fullmatch(_RESOLVER, function.name))
    )


def _markers(parameter: ir.Parameter) -> set[str]:
    calls = ir.calls_in(tuple(filter(None, (parameter.annotation, parameter.default))))
    return {name for call in calls for name in (ir.last_name(call), *call.keywords)}


def _injected(parameter: ir.Parameter, function: ir.Routine, *, injects: bool) -> str:
    """FastAPI and Ninja hand a route its body and query by parameter."""
    calls = (decorator for decorator in function.decorators if isinstance(decorator, ir.Call))
    routes = [
        call
        for call in calls
        if isinstance(call.callee, ir.Attribute) and call.callee.name in _ROUTES
    ]
    is_route = routes and (injects or len(routes) == len(function.decorators))
    markers = _markers(parameter) if is_route or injects else set()
    marked = next((path for marker, path in _BY_MARKER.items() if marker in markers), "")
    if not (is_route or marked) or markers & _NOT_SENT:
        return ""
    if parameter.annotation is None:
        return "request.json" if "Body" in markers else marked
    found = _by_type(parameter)
    if not injects:
        return found if found in _BY_TYPE.values() else ""
    return marked or found if found == "request.body" else found


def _by_type(parameter: ir.Parameter) -> str:
    kind = _type_name(parameter.annotation or ir.OPAQUE)
    return "request.body" if kind in _TEXT_TYPES else _BY_TYPE.get(kind, "request.model")


def _type_name(annotation: ir.Node) -> str:
    match annotation:
        case ir.Operation("index", (outer, ir.Items((inner, *_)))):
            return _type_name(inner if ir.last_name(outer) in _WRAPPING_TYPES else outer)
        case ir.Operation(operands=(first, *_)):
            return _type_name(first)
    return ir.last_name(annotation)
