"""A connection, pool or client that is made for each request or each item."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.resources.memoization import is_stored, keepers, words_around
from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.languages.syntax_view import Call, ForLoop, Part, SyntaxView
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.candidates import warmth_of
from lobbi_hooks.phases.performance.requests_served import if_repeated, in_both_languages
from lobbi_hooks.project.project import Project

DATABASE, ENGINE, FILE = "database connection", "connection pool", "SQLite connection"
HTTP, SERVICE = "HTTP client", "client"
"""The kinds of `connectors`, as messages name them."""
_FEW = 5
_TRIES_CONNECTING = (
    r"(?i)health|\bping|readiness|probe|(test|check|validate|verify)_?(valid_?)?(conn|db|database)"
)


def find(code: SyntaxView) -> Iterator[Hit]:
    for call in code.calls.values():
        kind = vocabulary().connectors.get(call.name) or (
            ENGINE if call.method == "PrismaClient" else ""
        )
        function = code.function_of(call.node) if kind else None
        if function is None or not _is_throwaway(code, call, function):
            continue
        given = _destination(code, call, kind)
        if loop := _loop_sharing(code, call.node, given):
            yield _per_item(code, call, kind, loop)
        elif all(map(code.is_constant, given)):
            callers = (_loop_sharing(code, caller.node, []) for caller in code.callers(function))
            outer = next(filter(None, callers), None)
            if outer and function not in keepers(code):
                yield _per_item(code, call, kind, outer)
            elif kind != FILE:
                yield _per_request(code, call, kind)


def _is_throwaway(code: SyntaxView, call: Call, function: Part) -> bool:
    given = (
        option
        for name, option in code.options(call).items()
        if name in vocabulary().sharing_options
    )
    made = (code.value_of(one) for one in given)
    if not all(one in code.calls and code.function_of(one) is function for one in made):
        return False
    said = f"{code.key(function)} {words_around(code, function)}"
    return not is_stored(code, call.node) and not re.search(_TRIES_CONNECTING, said)


def _destination(code: SyntaxView, call: Call, kind: str) -> list[Part]:
    """The arguments for which it could not be shared, if they varied."""
    if kind == HTTP and code.is_python:
        # What the object knows, a client that the object keeps could know too.
        given = (
            option
            for name, option in code.options(call).items()
            if name not in vocabulary().per_request_options
        )
        return [one for one in given if not code.written(one).startswith("self.")]
    return code.arguments(call)


def _loop_sharing(code: SyntaxView, node: Part, given: list[Part]) -> ForLoop | None:
    """A loop over many items, each turn of which connects to the same place."""
    for loop in code.loops(node):
        if any(code.varies_in(loop.node, one) for one in given):
            return None
        if loop.size is None or loop.size > _FEW:
            return loop
    return None


def _per_item(code: SyntaxView, call: Call, kind: str, loop: ForLoop) -> Hit:
    name, where = f"{call.method}()", code.label(code.function_of(loop.node))
    message = f"{name} makes a new {kind} in each turn of the loop in {where}."
    remedy = Remedy(
        f"Make one {kind} before the loop in {where}, and reuse it",
        first_step="Move this above the loop.",
    )
    evidence = (code.evidence(loop.node, "the loop"),)
    return _rated(code.hit(call.node, message, remedy, evidence=evidence), kind)


def _per_request(code: SyntaxView, call: Call, kind: str) -> Hit:
    name, where = f"{call.method}()", code.label(code.function_of(call.node))
    message = f"{name} in {where} makes a new {kind} for each request, so no connection is reused."
    if kind == DATABASE:
        remedy = Remedy(
            f"Take the connection in {where} from a pool that is made at start-up",
            first_step=f"Borrow from a pool here, in place of {name}.",
        )
    else:
        remedy = Remedy(
            f"Share one {call.method} among the requests that {code.path} serves",
            first_step="Move this to start-up, and share what it makes.",
        )
    return _rated(
        code.hit(call.node, message, remedy, confidence=0.7 if kind in (HTTP, SERVICE) else None),
        kind,
    )


def _rated(hit: Hit, kind: str) -> Hit:
    if kind in (HTTP, SERVICE):
        return replace(hit, impact=5, layer="network")
    return replace(hit, impact=4) if kind == FILE else hit


def _review(project: Project, hit: Hit) -> Hit | None:
    """A hit that shows a loop needs no request to be repeated."""
    if not hit.evidence:
        return if_repeated(project, hit)
    return None if warmth_of(project, hit).is_cold else hit


RULE = DocumentedRule(
    id="connection-per-call",
    phase="performance",
    category="performance",
    summary="A database connection, pool or HTTP client is made for each request or each item.",
    cure="Make it once, and share it.",
    impact=6,
    effort=7,
    confidence=0.85,
    level=2,
    innovation=4,
    tags=("connections", "io"),
    layer="database",
    concern="caching",
    checks=in_both_languages(find, _review),
    module=__file__,
)
