"""Requests that a loop awaits one by one, though none needs the answer to another."""

import ast
import re
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.execution_context import Frequency
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.resources.blocking_requests import request_in
from lobbi_hooks.analysis.resources.facts import servings
from lobbi_hooks.analysis.resources.links import Links
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Evidence, Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.languages.iteration import Iteration
from lobbi_hooks.languages.javascript.tree import FUNCTIONS
from lobbi_hooks.languages.sizes import SizedLoop
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView, root_of
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.candidates import candidate, opened, warmth_of
from lobbi_hooks.phases.performance.loop_checks import iteration_of, iteration_of_js
from lobbi_hooks.phases.performance.requests_served import in_both_languages
from lobbi_hooks.project.project import Project

_IN_STEPS = r"(?i)batch|chunk|attempt|retr(y|ies)|offset|step|migration"
_PAGING = r"(?i)page|offset|attempt"
_ORDERED = (ast.Break, ast.Return, ast.Yield, ast.YieldFrom)
_ORDERED_KINDS = ("break_statement", "return_statement", "yield_expression")
_ADDS = ("append", "extend", "add", "push", "update", "unshift")
_DEEPEST = 2
_MOST_AWAITS = 50


def find(code: SyntaxView) -> Iterator[Hit]:
    if "await " not in code.text and "async with" not in code.text:
        return
    turns = (iteration_of if code.is_python else iteration_of_js)(code.parsed)
    by_loop: dict[SizedLoop, list[Call]] = {}
    for call in code.calls.values():
        if loop := _is_awaited(code, call.node) and next(turns.long_loops(call.node), None):
            by_loop.setdefault(loop, []).append(call)
    for loop, calls in by_loop.items():
        if _is_free(turns, loop):
            free = [one for one in calls[:_MOST_AWAITS] if _is_independent(turns, loop, one)]
            yield from _candidates(turns, loop, free)


def _is_awaited(code: SyntaxView, node: Part) -> bool:
    """Also as the start of a chain, or under a timeout."""
    if not code.is_python:
        while node.field in ("object", "function"):
            node = node.parent
        return bool(node.parent.kind == "await_expression")
    parents = code.parsed.tree.parents
    holder = parents[node]
    if holder in code.calls and code.calls[holder].method == "wait_for":
        holder = parents[holder]
    return isinstance(holder, ast.Await) or (
        isinstance(parents.get(holder), ast.AsyncWith) and (isinstance(holder, ast.withitem))
    )


def _inside(code: SyntaxView, loop: SizedLoop) -> list[Part]:
    return [part for one in loop.parts for part in code.subtree(one)]


def _is_free(turns: Iteration, loop: SizedLoop) -> bool:
    """It goes through a whole collection, and shows no reason to keep to an order or a pace."""
    code = turns.code
    if loop.source is None or _is_stream(code, loop):
        return False
    inside, function = _inside(code, loop), code.function_of(loop.node)
    own = (inner for inner in inside if code.function_of(inner) is function)
    if any(isinstance(one, _ORDERED) or getattr(one, "kind", "") in _ORDERED_KINDS for one in own):
        return False
    maker = code.calls.get(loop.source)
    names = [*map(code.written, loop.variables), maker.method if maker else ""]
    if any(re.search(_IN_STEPS, text) for text in names) or _strides(code, loop):
        return False
    if any(re.search(_PAGING, code.word(inner)) and turns.is_counter(inner) for inner in inside):
        return False
    called = (code.written(inner) for inner in inside if inner in code.calls)
    held = (code.written(inner.context_expr) for inner in inside if isinstance(inner, ast.withitem))
    return not any(re.search(vocabulary().pacing, one) for one in (*called, *held))


def _strides(code: SyntaxView, loop: SizedLoop) -> bool:
    """It counts in steps, taking a batch each turn."""
    if code.is_python:
        maker = code.calls.get(loop.source)
        return maker is not None and maker.method == "range" and len(code.positional(maker)) == 3
    increment = loop.node.child("increment")
    step = increment.child("right") if increment else None
    return step is not None and code.number(step) != 1


def _is_stream(code: SyntaxView, loop: SizedLoop) -> bool:
    """Its items come one by one, or each turn is a callback that no other waits for."""
    if code.is_python:
        holder = code.parsed.tree.parents[loop.source]
        return isinstance(holder, ast.AsyncFor) or bool(getattr(holder, "is_async", False))
    return "await" in loop.node.tokens or any(part.kind in FUNCTIONS for part in loop.parts)


def _is_independent(turns: Iteration, loop: SizedLoop, call: Call) -> bool:
    """It is about the turn's item, and reads nothing that an earlier turn left."""
    code = turns.code
    if not turns.depends_on(loop, call.node):
        return False
    inside, line = set(_inside(code, loop)), code.evidence(call.node, "").line
    grown = _grown(code, inside)
    sources = [source for source in code.sources(call.node) if source in inside]
    for name in (part for one in (*sources, loop.source) for part in code.subtree(one)):
        origin = None if turns.is_counter(name) else code.origin(name)
        values = [value for value in origin.values if value in inside] if origin else []
        if origin and not values and code.word(name) in grown:
            return False
        if any(_is_later(code, value, line) and not turns.is_iterated(value) for value in values):
            return False
    return True


def _grown(code: SyntaxView, parts: set[Part]) -> set[str]:
    adds = (call for call in code.calls_of(_ADDS) if call.node in parts)
    return {root_of(code.written(add.receiver)) for add in adds} - {"self", "this"}


def _is_later(code: SyntaxView, value: Part, line: int) -> bool:
    return code.evidence(value, "").end_line >= line


def _candidates(turns: Iteration, loop: SizedLoop, calls: list[Call]) -> Iterator[Hit]:
    """Each carries the calls before it, so that a loop is reported once."""
    code = turns.code
    for call in calls:
        if request := request_in(code, call):
            yield candidate(code, call.node, _hit(turns, loop, call, writes=request.writes))
            return
    names: list[str] = []
    for call in calls:
        name = call.method if code.is_python else code.parsed.references.called(call.node)
        if name:
            names.insert(0, name)
            yield candidate(code, call.node, _hit(turns, loop, call, writes=False), *names)


def _hit(turns: Iteration, loop: SizedLoop, call: Call, *, writes: bool) -> Hit:
    code, items = turns.code, turns.name_of(loop.source, "items")
    label, called = code.label(code.function_of(call.node)), code.written(call.node)
    hit = code.hit(
        call.node,
        f"{label} awaits {called} {turns.each_turn(loop)}, one request after another.",
        Remedy(
            f"Send the requests for {items} together in {label}",
            place=code.evidence(turns.statement_of(loop.node), "the loop"),
            first_step="Move the loop's body into a function, and limit how many run at once.",
        ),
        evidence=(code.evidence(loop.node, "the loop"),),
        confidence=0.65 if writes else 0.8,
    )
    return replace(hit, bound=turns.bound(loop.source))


def review(project: Project, found: Hit) -> Hit | None:
    hit, function, names = opened(found)
    if names:
        own, *earlier = (_through(project, function, hit, name) for name in names)
        if own is None or any(earlier):
            return None
        hit = own
    warmth = warmth_of(project, hit)
    if warmth.is_cold:
        return None
    return replace(hit, impact=6 if warmth is Frequency.REQUEST else 5)


def _through(project: Project, caller: Symbol, hit: Hit, name: str) -> Hit | None:
    """The hit, if what it awaits comes to a request."""
    links, files = project.once(Links), project.once(servings)
    if ":" in name and re.fullmatch(
        vocabulary().requests, project.once(JsSymbols).outside(caller.path, name)
    ):
        return hit
    helper = links.called(caller, name)
    for function, depth in links.reached(helper, _DEEPEST) if helper else ():
        request = (
            files[function.path].requests.get(function.name) if function.path in files else None
        )
        if request:
            note = f"the request: {request.written}"
            place = Evidence(function.path, request.line, request.end_line, note)
            confidence = round((0.6 if request.writes else 0.75) * 0.85**depth, 2)
            return replace(hit, evidence=(*hit.evidence, place), confidence=confidence)
    return None


RULE = DocumentedRule(
    id="sequential-await",
    phase="performance",
    category="performance",
    level=3,
    layer="network",
    concern="io",
    summary="Independent network awaits run one after another in a loop.",
    cure="Start the requests together with `asyncio.gather` or `Promise.all`, up to a limit.",
    impact=5,
    effort=7,
    confidence=0.8,
    aliases=("eslint:no-await-in-loop", "biome:performance/noAwaitInLoops"),
    innovation=4,
    tags=("async", "network"),
    checks=in_both_languages(find, review),
    module=__file__,
)
