"""Listeners, timers and subscriptions that outlive the component or the request that made them."""

from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.resources.facts import reading_of
from lobbi_hooks.analysis.resources.registrations import (
    Registration,
    is_per_connection,
    may_undo,
    registrations_in,
    setup_around,
)
from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView, root_of
from lobbi_hooks.languages.variable_values import variable_values_of
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.requests_served import NEEDS, if_repeated
from lobbi_hooks.project.extractor import FileCheck
from lobbi_hooks.project.project import Project

_PER_REQUEST = ("request", "g", "session", "websocket")


def find(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    code = reading_of(module)
    for call in code.calls.values():
        undo = vocabulary().python_registers.get(call.name) or vocabulary().python_methods.get(
            call.method
        )
        function = undo and code.function_of(call.node)
        if not undo or not function or not _adds_another(code, call):
            continue
        removals = code.calls_of([undo.rpartition(".")[2]])
        if any(may_undo(code, one, call) for one in removals) or _is_guarded(code, call, function):
            continue
        label, called = code.label(function), code.written(call.node)
        yield code.hit(
            call.node,
            f"{label} adds a listener with {called} on every request, and never removes it.",
            Remedy(f"Register the listener of {label} once, or remove it with {undo}()"),
        )


def _adds_another(code: SyntaxView, call: Call) -> bool:
    """It gives a shared object a listener that the object holds, and did not have."""
    given, options = code.positional(call), code.options(call)
    if not given or "once" in options or "dispatch_uid" in options:
        return False
    if call.name in vocabulary().python_registers:
        return call.method == "register" or _is_shared(code, given[0])
    if call.method == "connect" and code.literal(options.get("weak")) is not False:
        return False
    origin = code.origin(given[-1])
    is_new = origin.kind == "local" if origin else "." not in code.written(given[-1])
    if not call.method.startswith("add"):
        is_new = is_new and _is_function(code, given[-1])
    return (is_new or given[-1] in code.calls) and _is_shared(code, call.receiver)


def _is_function(code: SyntaxView, node: Part) -> bool:
    names = {code.key(function) for function in code.functions}
    return hasattr(code.value_of(node), "body") or code.name_of(node).removeprefix("@.") in names


def _is_shared(code: SyntaxView, node: Part | None) -> bool:
    if node is None or "logging.getLogger" in variable_values_of(code).makers(node):
        return node is not None
    chain, origin = code.written(node), code.root_origin(node)
    is_global = origin is not None and origin.kind in ("global", "import")
    return is_global and "(" not in chain and root_of(chain) not in _PER_REQUEST


def _is_guarded(code: SyntaxView, call: Call, function: Part) -> bool:
    """It may run only the first time, or after the earlier listeners are cleared."""
    words = code.words(function).split()
    return bool(code.conditions(call.node)) or not {"handlers", "hasHandlers"}.isdisjoint(words)


def find_in_js(script: Script, _: RuleSettings) -> Iterator[Hit]:
    code = reading_of(script)
    for registration in registrations_in(code):
        if setup := setup_around(code, registration.call.node):
            yield _in_component(code, registration, setup)
        elif not code.conditions(registration.call.node) and registration.is_process_wide:
            yield _on_request(code, registration)


def _in_component(code: SyntaxView, made: Registration, setup: str) -> Hit:
    component = code.parsed.naming.shown(made.call.node).partition(".")[0]
    if not component[:1].isupper() and not component.startswith("use"):
        component = code.path.rpartition("/")[2]
    message = f"{component} starts a {made.kind} with {code.written(made.call.node)} in {setup}"
    if made.is_mismatched:
        message += ", and its clean-up removes a different function."
    else:
        message += ", and nothing ends it when the component goes."
    remedy = Remedy(
        f"End the {made.kind} of {component} when it unmounts",
        first_step=f"Call {made.end} in the clean-up, for {made.start}.",
    )
    return replace(code.hit(made.call.node, message, remedy), layer="frontend")


def _on_request(code: SyntaxView, made: Registration) -> Hit:
    label, called = code.label(code.function_of(made.call.node)), code.written(made.call.node)
    hit = code.hit(
        made.call.node,
        f"{label} starts a {made.kind} with {called} on every request, and never ends it.",
        Remedy(
            f"End the {made.kind} of {label} when the request closes",
            first_step=f"Call {made.end} on close, for {made.start}.",
        ),
    )
    return replace(hit, layer="backend" if is_per_connection(code, made.call.node) else None)


def review(project: Project, hit: Hit) -> Hit | None:
    """A hit has its layer already if its own file shows that it is repeated."""
    if hit.layer:
        return hit
    served = if_repeated(project, hit)
    return served and replace(served, impact=6, layer="backend")


RULE = DocumentedRule(
    id="listener-leak",
    phase="performance",
    category="performance",
    level=3,
    layer="frontend",
    concern="concurrency",
    summary="A listener, timer or subscription has no clean-up.",
    cure="Remove the same listener, or clear the timer, when its owner goes.",
    impact=5,
    effort=8,
    confidence=0.8,
    standards=("CWE-401", "CWE-772"),
    aliases=("eslint:no-leaked-event-listener", "eslint:no-leaked-interval"),
    innovation=3,
    tags=("memory",),
    checks=(
        FileCheck(PYTHON, find, review=review, needs=NEEDS),
        FileCheck(JAVASCRIPT, find_in_js, review=review, needs=NEEDS),
    ),
    module=__file__,
)
