"""A text or a list that is copied whole in order to add to it, on every turn."""

import ast
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.sketching import (
    KEPT,
)
from lobbi_hooks.core.wording import opening
from lobbi_hooks.languages.iteration import Iteration
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.iteration import JsIteration
from lobbi_hooks.languages.javascript.tree import (
    Node,
    arguments_of,
    call_taking,
    called_name,
    function_of,
    method_of,
    parameters_of,
)
from lobbi_hooks.languages.members import may_be_long
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.iteration import PythonIteration
from lobbi_hooks.languages.sizes import SizedLoop
from lobbi_hooks.languages.syntax_view import Part
from lobbi_hooks.phases.performance.hot_paths import unless_cold
from lobbi_hooks.phases.performance.loop_checks import (
    gathered,
    in_loops,
    in_scripts_at_scale,
    iteration_of,
    iteration_of_js,
)
from lobbi_hooks.phases.performance.remedies.hoisting import variable_for, where

_MOST_STEPS = 2
_CHAINED = "list(itertools.chain.from_iterable({}))"


def find(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    turns = iteration_of(module)
    yield from gathered(_growing(turns))
    for call in module.tree.nodes(ast.Call) if "sum(" in module.text else ():
        match call:
            case ast.Call(
                func=ast.Name(id="sum"), args=[parts, ast.List(elts=[]) | ast.Tuple(elts=[])]
            ):
                yield from () if turns.is_few(parts) else [_summed(turns, call)]


def _growing(turns: PythonIteration) -> Iterator[Hit]:
    seen = set()
    for node, target, added in _sums(turns):
        loop, name = _loop_growing(turns, node, target), turns.code.written(target)
        holds = (turns.holds(target) or turns.holds(added)) if loop else None
        if loop is None or (loop, name) in seen:
            continue
        if holds == "text" and _would_be_joined(turns, node, loop):
            seen.add((loop, name))
            yield _joined(turns, node, loop, name)
        elif holds == "tuple" or (holds == "list" and not isinstance(node, ast.AugAssign)):
            seen.add((loop, name))
            yield _copied(turns, node, loop, name)


def _would_be_joined(turns: PythonIteration, statement: ast.stmt, loop: SizedLoop) -> bool:
    """CPython extends a local in place, so a `+=` of one counts only if it is the loop's job."""
    if where(turns.code, statement).endswith("__repr__()"):
        return False
    calls = (call for part in loop.parts for call in turns.code.calls_in(part))
    if loop.source is None:
        # A `while` that reads nothing spells out a word or a label.
        return any(call.method.startswith(("read", "recv")) for call in calls)
    is_local = isinstance(statement, ast.AugAssign) and isinstance(statement.target, ast.Name)
    steps = sum(len(turns.tree.within(part, ast.stmt)) for part in loop.parts)
    return not is_local or steps <= _MOST_STEPS


def _sums(turns: PythonIteration) -> Iterator[tuple[ast.stmt, ast.expr, ast.expr]]:
    """Each statement that adds to a variable, with that variable and the sum or what is added."""
    written = turns.code.written
    for node in in_loops(turns.module, ast.AugAssign, ast.Assign):
        match node:
            case ast.AugAssign(target=target, op=ast.Add(), value=value):
                yield node, target, value
            case ast.Assign(targets=[ast.Name() | ast.Attribute() as target], value=value):
                own = (term for term in _terms(value) if written(term) == written(target))
                yield from [(node, expr, value) for expr in own if expr is not value][:1]


def _terms(value: ast.expr) -> list[ast.expr]:
    match value:
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return [*_terms(left), right]
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [item.value for item in items if isinstance(item, ast.Starred)]
        case ast.JoinedStr(values=parts):
            return [part.value for part in parts if isinstance(part, ast.FormattedValue)]
    return [value]


def find_in_js(script: Script, _: RuleSettings) -> Iterator[Hit]:
    return gathered(_growing_in_js(iteration_of_js(script)))


def _growing_in_js(turns: JsIteration) -> Iterator[Hit]:
    script, seen = turns.script, set()
    concats = (one for one in script.tree.nodes("call_expression") if called_name(one) == "concat")
    for node in (*script.tree.nodes("array"), *concats):
        for part in _copied_into(node):
            loop = _reducing(turns, node, part) or _assigning(turns, node, part)
            name = turns.code.written(part)
            if loop is not None and (loop, name) not in seen:
                seen.add((loop, name))
                yield _copied(turns, node, loop, name)


def _copied_into(node: Node) -> list[Node]:
    if method := method_of(node):
        return [method[0], *arguments_of(node)]
    return [inner for one in node.of_kind("spread_element") for inner in one.children]


def _assigning(turns: JsIteration, node: Node, part: Node) -> SizedLoop | None:
    """For `all = [...all, one]`."""
    name = turns.code.written(part)
    is_assigned = node.parent is not None and node.parent.kind == "assignment_expression"
    if (
        not is_assigned
        or not name
        or turns.code.written(node.parent and node.parent.child("left")) != name
    ):
        return None
    is_array = node.kind == "array" or turns.holds(part) == "list"
    return _loop_growing(turns, node, part) if is_array else None


def _reducing(turns: JsIteration, node: Node, part: Node) -> SizedLoop | None:
    """For `rows.reduce((all, row) => [...all, row], [])`."""
    binding, callback = turns.script.bindings.of(part), function_of(node)
    call = call_taking(callback) if callback else None
    if not binding or not callback or not call or not called_name(call).startswith("reduce"):
        return None
    results = [
        inner for result in turns.tree.returned(callback) for inner in (result, *result.children)
    ]
    is_array = node.kind == "array" or turns.holds(arguments_of(call)[-1]) == "list"
    is_total = [binding.node] == parameters_of(callback)[:1]
    own = (
        loop for loop in turns.long_loops(node) if loop.node is call and may_be_long(turns, loop)
    )
    return next(own, None) if is_array and is_total and node in results else None


def _loop_growing(turns: Iteration, node: Part, target: Part) -> SizedLoop | None:
    """The innermost long loop, unless it starts the variable afresh or gives each turn its own."""
    code, name = turns.code, turns.code.written(target)
    loop = next(turns.long_loops(node), None)
    if loop is None or not name or "[" in name or turns.is_conditional(loop, node):
        return None
    if turns.waits(loop) or (loop.source is not None and not may_be_long(turns, loop)):
        return None
    own = (store for store in code.stores if code.written(store.target) == name)
    grown = [store for store in own if turns.is_in(loop, store.node)]
    is_reset = any(name not in map(code.written, code.subtree(store.value)) for store in grown)
    is_items = turns.is_item_of(loop, target)
    # A loop that tests the text itself pads it, or tries names until one is free.
    is_tested = loop.test is not None and name in map(code.written, code.subtree(loop.test))
    return None if is_reset or is_items or is_tested else loop


def _copied(turns: Iteration, node: Part, loop: SizedLoop, name: str) -> Hit:
    code, function = turns.code, where(turns.code, node)
    adding = f"{name}.extend()" if code.is_python else f"{name}.push()"
    step = f"Add to a list of your own with {adding}, which copies nothing."
    hit = code.hit(
        node,
        f"{opening(function)} copies all of {name} in order to add to it, {turns.each_turn(loop)}.",
        Remedy(f"Add to {name} in place in {function}", first_step=step),
        impact=5,
    )
    return replace(hit, bound=turns.bound(loop.source))


def _joined(turns: Iteration, node: Part, loop: SizedLoop, name: str) -> Hit:
    function, parts = where(turns.code, node), variable_for(turns.code, name, "parts")
    hit = turns.code.hit(
        node,
        f"{opening(function)} rebuilds the text {name} by concatenation {turns.each_turn(loop)}.",
        Remedy(
            f"Gather the parts of {name} and join them once in {function}",
            first_step=f"Append to a list, {parts}, and join it after the loop.",
        ),
        impact=4,
    )
    return replace(hit, bound=turns.bound(loop.source))


def _summed(turns: Iteration, call: ast.Call) -> Hit:
    function = where(turns.code, call)
    return turns.code.hit(
        call,
        f"{opening(function)} flattens lists with sum(), which copies the result for each one.",
        Remedy(f"Chain the lists in {function}", swap=(f"sum({KEPT}, [])", _CHAINED.format(KEPT))),
        impact=5,
    )


RULE = DocumentedRule(
    id="string-concat-in-loop",
    phase="performance",
    category="performance",
    level=3,
    layer="backend",
    summary="A string or list is rebuilt by concatenation on each turn of a loop.",
    cure="Append to one list, and join it after the loop if a string is wanted.",
    impact=5,
    effort=8,
    confidence=0.8,
    standards=("CWE-1046",),
    aliases=("biome:performance/noAccumulatingSpread", "eslint:no-accumulating-spread"),
    innovation=3,
    tags=("memory", "algorithm"),
    concern="concurrency",
    checks=(unless_cold(PYTHON, find), in_scripts_at_scale(find_in_js)),
    module=__file__,
)
