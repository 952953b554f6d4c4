"""Where a JS/TS file answers requests: routes on a router, and the conventions of frameworks."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.finding import digest
from lobbi_hooks.languages.javascript.bindings import names_in
from lobbi_hooks.languages.javascript.names import imported_by
from lobbi_hooks.languages.javascript.resolvers import ROOTS, resolvers_in
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    FUNCTIONS,
    Node,
    arguments_of,
    call_taking,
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
_VARYING = r":\w+(\([^)]*\))?\??|\*\w*|\{[^}]*\}|\[+[^\]]*\]+"
_RPC_NAME = r"[a-z][\w.:/-]*"
_REQUESTS = frozenset({"req", "request", "_req", "_request", "_"})
_RESPONSES = frozenset({"res", "response", "reply", "_res", "resp"})
_ROUTER_NAME = re.compile(r"(?i)(app|router|server|fastify|instance|^api|^r)$")
_MAKES_ROUTER = r"(Router|Hono|express)\(\)$"
_STEP_OPTIONS = ("onRequest", "preValidation", "preHandler", "handler")
_COMPOUND = (*CALLS, "array", "spread_element", "object")
_DEEPEST_STEP = 6
_PROCEDURES = {"query": "get", "mutation": "post", "subscription": "get"}
_RESOLVES = (
    r"(?:@nestjs/graphql|type-graphql):"
    r"(Query|Mutation|Subscription|Resolve(?:Field|Property|Reference)|FieldResolver)"
)
_STATIC = r"dynamic=.(force-static|error).|prerender=true"
_REVALIDATED = r"revalidate=(false|[1-9][\d_]*)"
_FOR_EVERY_CONTROLLER = ("useGlobalGuards", "forRoutes")


class Route(Struct, frozen=True, array_like=True):
    router: str
    """A reference to the application or router; empty if it is not known."""
    method: str
    """In lower case; `use` for middleware, or one of the kinds below."""
    url: str
    handlers: tuple[str, ...]
    """References to the functions. For `use`, a router may be among them."""
    line: int
    is_evident: bool = False
    """Its function takes a request and a response, so it is a route whatever the router is."""
    chain: tuple[str, ...] = ()
    """References to all that it is given, wrappers too. One that is unknown starts with `?`."""
    scope: str = ""
    """Names a router that is local to a function. For a parameter, it is the function's key."""
    function: str = ""
    """The key of the function that declares it."""
    order: int = 0


HOOK, HANDOVER, DECORATION = "hook", "handover", "decoration"
"""Middleware whose place among the routes is of no account; a call that hands the router to a
function; and Fastify's `decorate`, whose `url` is the name that it gives."""
FIELD, PREFIX = "field", "prefix"
"""A resolver that runs for each item of its parent's; and what Nest puts before every URL, whose
`chain` holds the URLs that are left out."""
NEST, TRPC, GRAPHQL = "@nestjs/common:", "@trpc/server:", "graphql:"


class Routing(Struct, frozen=True, array_like=True):
    routes: tuple[Route, ...] = ()
    evident: tuple[str, ...] = ()
    """The keys of the functions that take a request and a response."""
    directives: tuple[str, ...] = ()
    """`use client` or `use server`, at the top of the file."""
    actions: tuple[str, ...] = ()
    """The keys of the functions that open with `use server`."""
    matched: tuple[str, ...] = ()
    """The `matcher` of Next's middleware."""
    is_static: bool = False
    """Its page or route is rendered in the build, and not for each request."""


def routing_of(script: Script) -> Routing:
    calls = script.tree.nodes("call_expression")
    routes = [route for call in calls if (route := _route(script, call))]
    routes += (route for call in calls for route in _beside_routes(script, call))
    if "@nestjs/" in script.text or "type-graphql" in script.text:
        routes += (*_controlled(script), *_provided(script))
    routes += (_resolver(script, *resolver) for resolver in resolvers_in(script))
    functions = filter(takes_request, script.tree.nodes(*FUNCTIONS))
    opening = script.tree.root.of_kind("expression_statement")[:2]
    said = [text_of(child) for statement in opening for child in statement.children]
    return Routing(
        tuple(routes),
        tuple(map(script.naming.key, functions)),
        tuple(one for one in ("use client", "use server") if one in said),
        tuple(script.naming.key(node) for node in opening_with(script, "use server") if node),
        tuple(_matched(script)) if "matcher" in script.text else (),
        _is_static(script),
    )


def _is_static(script: Script) -> bool:
    """`revalidate` makes a route static only if it reads nothing of the request."""
    named = filter(None, map(script.bindings.at_top, ("dynamic", "prerender", "revalidate")))
    settings = [f"{binding.name}={binding.value.text}" for binding in named if binding.value]
    if (
        any(re.fullmatch(_REVALIDATED, text) for text in settings)
        and "force-dynamic" not in script.text
    ):
        handler = script.bindings.at_top("GET")
        if handler and handler.value and handler.value.kind in FUNCTIONS:
            return not parameters_of(handler.value) and "next/headers" not in script.text
    return any(re.fullmatch(_STATIC, text) for text in settings)


def _matched(script: Script) -> Iterator[str]:
    for pair in script.tree.nodes("pair"):
        texts = script.tree.within(pair, "string") if dotted(pair.child("key")) == "matcher" else ()
        yield from (
            url_pattern((text_of(node) or "").partition("(")[0] + "*" * ("(" in node.text))
            for node in texts
        )


def opening_with(script: Script, directive: str) -> Iterator[Node | None]:
    """The functions that state the directive; None stands for the file."""
    for text in script.tree.nodes("string") if directive in script.text else ():
        is_directive = text.parent is not None and text.parent.kind == "expression_statement"
        if is_directive and (text_of(text) or "").partition(":")[0] == directive:
            yield function_of(text)


def takes_request(function: Node) -> bool:
    """Its parameters are those of Express and its like: `(req, res)` or `(req, res, next)`."""
    names = [dotted(parameter) for parameter in parameters_of(function)]
    return len(names) in (2, 3) and names[0] in _REQUESTS and names[1] in _RESPONSES


def url_pattern(text: str) -> str:
    """`/orders/{}` for `/orders/:id` and `/orders/[id]`."""
    parts = (
        ANY if may_be_secret(part) else part for part in re.sub(_VARYING, ANY, text).split("/")
    )
    return "/" + "/".join(filter(None, parts))


def _route(script: Script, call: Node) -> Route | None:
    method = method_of(call)
    if method is None or method[1] not in (*METHODS, "use", "route", "register"):
        return None
    given = arguments_of(call)
    router, name, shared = _chained(script, *method, given)
    own = _url(script, given)
    is_mount = name not in METHODS
    if not (own or shared or is_mount) or not given[bool(own) :]:
        return None
    last = _options(given, "handler") or given[bool(own) :]
    handlers = [function for argument in last for function in _functions(script, argument)]
    url = own or shared or _url(script, _options(given, "prefix")) or "/"
    return replace(
        _declared(script, call, router, "use" if is_mount else name, given[bool(own) :]),
        url=url,
        handlers=tuple(filter(None, map(script.references.of, handlers))),
        is_evident=any(node.kind in FUNCTIONS and takes_request(node) for node in handlers),
    )


def _chained(
    script: Script, router: Node, name: str, given: list[Node]
) -> tuple[Node, str, str | None]:
    """The router, method and URL of `app.route("/x").get(a)` or `app.route({ method, url })`."""
    shared = None
    while (inner := method_of(router)) and inner[1] in (*METHODS, "use", "route"):
        shared = shared or (_url(script, arguments_of(router)) if inner[1] == "route" else None)
        router = inner[0]
    if name == "route" and (whole := _url(script, _options(given, "url"))):
        verb = next(filter(None, map(text_of, _options(given, "method"))), "all").lower()
        return router, verb if verb in METHODS else "all", whole
    return router, name, shared


def _declared(script: Script, call: Node, router: Node, method: str, steps: list[Node]) -> Route:
    chain = tuple(one for step in steps for one in _chain(script, step))
    owner, function = script.references.of(router) or "", script.naming.key(function_of(call))
    scope = _scope(script, router)
    return Route(owner, method, "/", (), call.line, False, chain, scope, function, call.end)


def _scope(script: Script, router: Node) -> str:
    binding = script.bindings.of(router)
    function = binding and function_of(binding.node)
    if not binding or not function or binding.kind not in ("parameter", "variable"):
        return ""
    is_returned = any(result.text == binding.name for result in script.tree.returned(function))
    is_shown = binding.kind == "parameter" or is_returned
    return script.naming.key(function) + f"#{binding.name}" * (not is_shown)


def _chain(script: Script, step: Node, depth: int = 0) -> Iterator[str]:
    """Through lists, options and wrappers, in the order in which they run."""
    binding = script.bindings.of(step)
    value = step if not binding or binding.is_global else script.bindings.value_of(step)
    if depth > _DEEPEST_STEP:
        return
    if re.search(_MAKES_ROUTER, dotted(value)) and "#" in (scope := _scope(script, step)):
        yield f":{scope}"
    elif value.kind in _COMPOUND and not imported_by(value) and called_name(value) != "bind":
        callee, options = callee_of(value), properties_of(value)
        parts = [options[key] for key in _STEP_OPTIONS if key in options]
        if callee:
            parts = [callee, *arguments_of(value)]
        for part in value.children if value.kind in ("array", "spread_element") else parts:
            yield from _chain(script, part, depth + 1)
    elif reference := script.references.of(value):
        yield reference
    elif written := dotted(value):
        yield f"?.{written}"


def _beside_routes(script: Script, call: Node) -> Iterator[Route]:
    given, callee = arguments_of(call), callee_of(call)
    receiver, name = method_of(call) or (None, "")
    if receiver and given and (route := _added(script, call, receiver, name)):
        yield route
    elif callee and name not in (*METHODS, "use", "route", "register"):
        for router in (node for node in given[:2] if _ROUTER_NAME.search(dotted(node))):
            yield _declared(script, call, router, HANDOVER, [callee])


def _added(script: Script, call: Node, receiver: Node, name: str) -> Route | None:
    """By a method of Fastify's, Nest's or tRPC's."""
    given = arguments_of(call)
    if name == "addHook":
        return _declared(script, call, receiver, HOOK, given[1:])
    if name == "decorate":
        route = _declared(script, call, receiver, DECORATION, given[1:])
        return replace(route, url=digest(text_of(given[0]) or ""))
    if name in _FOR_EVERY_CONTROLLER:
        applied = (
            node for node in script.tree.within(call, *CALLS) if called_name(node) == "apply"
        )
        steps = (
            given if name != "forRoutes" else [a for node in applied for a in arguments_of(node)]
        )
        route = _declared(script, call, receiver, HOOK, steps)
        return replace(route, router=NEST, scope="", url=ANY if name == "forRoutes" else "/")
    if name == "setGlobalPrefix":
        return _prefix(script, call)
    is_procedure = name in _PROCEDURES and _builds_procedure(call, receiver)
    return _procedure(script, call, receiver, _PROCEDURES[name]) if is_procedure else None


def _prefix(script: Script, call: Node) -> Route:
    """It is unknown if it is computed, or if a version may stand between it and the route."""
    given = arguments_of(call)
    text = text_of(script.bindings.value_of(given[0]))
    url = ANY if text is None or "enableVersioning" in script.text else url_pattern(text)
    listed = (script.bindings.value_of(option) for option in _options(given, "exclude"))
    paths = (properties_of(child).get("path", child) for held in listed for child in held.children)
    excluded = map(url_pattern, filter(None, map(text_of, paths)))
    return Route(NEST, PREFIX, url, (), call.line, chain=tuple(excluded))


def _builds_procedure(call: Node, builder: Node) -> bool:
    """The builder is named so, or the resolver is written out in a router or takes tRPC's `ctx`."""
    resolver = arguments_of(call)[0]
    if resolver.kind not in FUNCTIONS or "procedure" in dotted(builder).lower():
        return "procedure" in dotted(builder).lower() or ".input()" in dotted(builder)
    taken = {path[0] for node in parameters_of(resolver)[:1] for _, path in names_in(node) if path}
    router = call.parent and call.parent.parent and call_taking(call.parent.parent)
    is_routed = router and called_name(router).lower().endswith("router")
    return bool(is_routed or taken & {"ctx", "input"})


def _procedure(script: Script, call: Node, builder: Node, method: str) -> Route:
    """tRPC's `remove: userProcedure.use(guard).input(schema).mutation(resolver)`."""
    steps = arguments_of(call)[:1]
    handlers = tuple(filter(None, map(script.references.of, _functions(script, steps[0]))))
    while inner := method_of(builder):
        steps[:0] = arguments_of(builder) if inner[1] == "use" else []
        builder = inner[0]
    holder = call.parent and (call.parent.child("key") or call.parent.child("name"))
    route = _declared(script, call, builder, method, [builder, *steps])
    return replace(route, router=TRPC, scope="", url=url_pattern(dotted(holder)), handlers=handlers)


def _resolver(script: Script, parent: str, name: str, value: Node) -> Route:
    """Without a name, the value is an object of resolvers."""
    handlers = tuple(filter(None, map(script.references.of, _functions(script, value))))
    method, chain = ROOTS.get(parent, FIELD), tuple(_chain(script, value))
    return Route(GRAPHQL, method, name and url_pattern(name), handlers, value.line, chain=chain)


def _options(given: list[Node], name: str) -> list[Node]:
    return [value for node in given if (value := properties_of(node).get(name))]


def _url(script: Script, given: list[Node]) -> str | None:
    first = script.bindings.value_of(given[0]) if given else None
    if first is not None and first.kind == "array":
        return _url(script, first.children)
    if first is None or first.kind not in ("string", "template_string"):
        return None
    parts = (ANY if p.kind == "template_substitution" else p.text for p in first.children)
    text = "".join(parts)
    is_name = len(given) > 1 and given[-1].kind in FUNCTIONS and re.fullmatch(_RPC_NAME, text)
    return url_pattern(text) if text.startswith(("/", "*", ANY)) or not text or is_name else None


def _functions(script: Script, argument: Node) -> Iterator[Node]:
    """Through lists, and through wrappers such as `guarded(handler)`."""
    value = script.bindings.value_of(argument)
    if value.kind == "array":
        yield from (function for item in value.children for function in _functions(script, item))
        return
    wrapped = [arg for arg in arguments_of(value) if arg.kind in FUNCTIONS]
    yield from wrapped or [value if value.kind in FUNCTIONS else argument]
    if argument.kind in CALLS and not wrapped:
        yield from (arg for arg in arguments_of(argument) if dotted(arg))


def _controlled(script: Script) -> Iterator[Route]:
    """NestJS's `@Get(":id")` in a class under `@Controller("orders")`, and decorated resolvers."""
    for body in script.tree.nodes("class_body"):
        holders = [node for node in (body.parent, body.parent and body.parent.parent) if node]
        shared = [node.children[0] for holder in holders for node in holder.of_kind("decorator")]
        prefix = next((url for name, url, _ in _marks(script, shared) if name == "controller"), "")
        for method, own in _decorated(body):
            handler = f":{script.naming.key(method)}"
            for router, verb, url, call in _served(script, method, own, shared):
                steps = (one for step in (*shared, *own) for one in _chain(script, step))
                whole, chain = url_pattern(f"{prefix}/{url}"), (*steps, handler)
                yield Route(router, verb, whole, (handler,), call.line, chain=chain)


def _served(
    script: Script, method: Node, own: list[Node], shared: list[Node]
) -> Iterator[tuple[str, str, str, Node]]:
    """What a method's decorators make of it. `@Resolver("Query")` makes fields into roots."""
    yield from ((NEST, *mark) for mark in _marks(script, own) if mark[0] in METHODS)
    for call in own:
        if found := re.fullmatch(_RESOLVES, script.names.of(callee_of(call)) or ""):
            typed = (node for node in (*own, *shared) if called_name(node) == "Resolver")
            parents = [found[1], *(text_of(its) for node in typed for its in arguments_of(node))]
            verb = next((ROOTS[parent] for parent in parents if parent in ROOTS), FIELD)
            yield GRAPHQL, verb, dotted(method.child("name")), call


def _decorated(body: Node) -> Iterator[tuple[Node, list[Node]]]:
    """A method's decorators stand before it in the class."""
    decorators: list[Node] = []
    for member in body.children:
        if member.kind == "decorator":
            decorators += member.children[:1]
        elif member.kind == "method_definition":
            yield member, decorators
            decorators = []


def _marks(script: Script, decorators: list[Node]) -> Iterator[tuple[str, str, Node]]:
    """Those of NestJS, each with its name and its URL."""
    for call in decorators:
        if (script.names.of(callee_of(call)) or "").startswith(NEST):
            given = (*arguments_of(call), *_options(arguments_of(call), "path"))
            yield called_name(call).lower(), next(filter(None, map(text_of, given)), ""), call


def _provided(script: Script) -> Iterator[Route]:
    """`{ provide: APP_GUARD, useClass: Guard }`"""
    for provider in script.tree.nodes("object") if "APP_GUARD" in script.text else ():
        options = properties_of(provider)
        if dotted(options.pop("provide", None)) == "APP_GUARD":
            chain = tuple(one for step in options.values() for one in _chain(script, step))
            yield Route(NEST, HOOK, "/", (), provider.line, chain=chain)
