"""Where a script answers requests: routes on a router, and the conventions of frameworks."""

from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    FUNCTIONS,
    Node,
    arguments_of,
    called_name,
    callee_of,
    dotted,
    function_of,
    method_of,
    parameters_of,
    properties_of,
    text_of,
)
from lobbi_hooks.languages.secrets import may_be_secret

ANY = "{}"
"""In a URL, a part that varies or is unknown."""
METHODS = ("get", "post", "put", "patch", "delete", "options", "head", "all")
_VARYING = regex(r":\w+(\([^)]*\))?\??|\*\w*|\{[^}]*\}|\[+[^\]]*\]+")
_REQUESTS = frozenset({"req", "request", "_req", "_request", "_"})
_RESPONSES = frozenset({"res", "response", "reply", "_res", "resp"})
_NEST = "@nestjs/common:"


class Route(Struct, frozen=True, array_like=True):
    router: str
    """A reference to the application or router; empty if it is not known."""
    method: str
    """In lower case; `use` for middleware."""
    url: str
    handlers: tuple[str, ...]
    """References to the functions. For `use`, a router may be among them."""
    line: int
    is_evident: bool = False
    """Its function takes a request and a response, so it is a route whatever the router is."""


class Routing(Struct, frozen=True, array_like=True):
    routes: tuple[Route, ...] = ()
    evident: tuple[str, ...] = ()
    """The keys of the functions that take a request and a response."""
    directives: tuple[str, ...] = ()
    """`use client` or `use server`, at the top of the file."""
    actions: tuple[str, ...] = ()
    """The keys of the functions that open with `use server`."""


def routing_of(script: Script) -> Routing:
    calls = script.tree.nodes("call_expression")
    routes = [route for call in calls if (route := _route(script, call))]
    if _NEST[:-1] in script.text:
        routes += _controlled(script)
    functions = filter(takes_request, script.tree.nodes(*FUNCTIONS))
    opening = script.tree.root.of_kind("expression_statement")[:2]
    said = [text_of(child) for statement in opening for child in statement.children]
    return Routing(
        tuple(routes),
        tuple(map(script.naming.key, functions)),
        tuple(one for one in ("use client", "use server") if one in said),
        tuple(map(script.naming.key, _actions(script))) if "use server" in script.text else (),
    )


def _actions(script: Script) -> Iterator[Node]:
    for text in script.tree.nodes("string"):
        is_directive = text.parent is not None and text.parent.kind == "expression_statement"
        if is_directive and text_of(text) == "use server" and (function := function_of(text)):
            yield function


def takes_request(function: Node) -> bool:
    """Its parameters are those of Express and its like: `(req, res)` or `(req, res, next)`."""
    names = [dotted(one) for one in parameters_of(function)]
    return len(names) in (2, 3) and names[0] in _REQUESTS and names[1] in _RESPONSES


def url_pattern(text: str) -> str:
    """`/orders/{}` for `/orders/:id` and `/orders/[id]`."""
    parts = (ANY if may_be_secret(one) else one for one in _VARYING.sub(ANY, text).split("/"))
    return "/" + "/".join(filter(None, parts))


def _route(script: Script, call: Node) -> Route | None:
    method = method_of(call)
    if method is None or method[1] not in (*METHODS, "use", "route", "register"):
        return None
    (router, name), given = method, arguments_of(call)
    # `router.route("/x").get(a).post(b)` and `app.use(a).get("/x", b)`
    shared = None
    while (inner := method_of(router)) and inner[1] in (*METHODS, "use", "route"):
        shared = shared or (_url(script, arguments_of(router)) if inner[1] == "route" else None)
        router = inner[0]
    own = _url(script, given)
    is_mount = name not in METHODS
    if not (own or shared or is_mount):
        return None
    handlers = [one for argument in given[bool(own) :] for one in _functions(script, argument)]
    references = tuple(filter(None, map(script.references.of, handlers)))
    if not references:
        return None
    is_evident = any(one.kind in FUNCTIONS and takes_request(one) for one in handlers)
    url = own or shared or _url(script, _options(given, "prefix")) or "/"
    owner = script.references.of(router) or ""
    return Route(owner, "use" if is_mount else name, url, references, call.line, is_evident)


def _options(given: list[Node], name: str) -> list[Node]:
    return [value for one in given if (value := properties_of(one).get(name))]


def _url(script: Script, given: list[Node]) -> str | None:
    first = script.bindings.value_of(given[0]) if given else None
    if first is not None and first.kind == "array":
        return _url(script, first.children)
    if first is None or first.kind not in ("string", "template_string"):
        return None
    parts = (ANY if p.kind == "template_substitution" else p.text for p in first.children)
    text = "".join(parts)
    return url_pattern(text) if text.startswith(("/", "*", ANY)) or not text else None


def _functions(script: Script, argument: Node) -> Iterator[Node]:
    """Through lists, and through wrappers such as `guarded(handler)`."""
    value = script.bindings.value_of(argument)
    if value.kind == "array":
        yield from (one for item in value.children for one in _functions(script, item))
        return
    wrapped = [one for one in arguments_of(value) if one.kind in FUNCTIONS]
    yield from wrapped or [value if value.kind in FUNCTIONS else argument]
    if argument.kind in CALLS and not wrapped:
        yield from (one for one in arguments_of(argument) if dotted(one))


def _controlled(script: Script) -> Iterator[Route]:
    """NestJS's `@Get(":id")` in a class under `@Controller("orders")`."""
    prefix = ""
    for decorator in script.tree.nodes("decorator"):
        call = decorator.children[0]
        if not (script.names.of(callee_of(call)) or "").startswith(_NEST):
            continue
        name = called_name(call).lower()
        own = next(filter(None, map(text_of, arguments_of(call))), "")
        if name == "controller":
            prefix = own
        elif name in METHODS and decorator.parent and not function_of(decorator):
            methods = decorator.parent.of_kind("method_definition")
            method = next((one for one in methods if one.start > decorator.start), None)
            handler = f":{script.naming.key(method)}"
            yield Route(_NEST, name, url_pattern(f"{prefix}/{own}"), (handler,), call.line)
