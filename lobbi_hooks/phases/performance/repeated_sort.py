"""Sorting that a loop repeats, or that only serves to find the least or the greatest."""

import ast
from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.sketching import (
    KEPT,
)
from lobbi_hooks.core.wording import opening
from lobbi_hooks.languages.iteration import Iteration
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    Node,
    arguments_of,
    method_of,
)
from lobbi_hooks.languages.members import may_be_many
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.sizes import SizedLoop
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView
from lobbi_hooks.phases.performance.hot_paths import unless_cold
from lobbi_hooks.phases.performance.loop_checks import calls_on, iteration_of, iteration_of_js
from lobbi_hooks.phases.performance.remedies.hoisting import hoisted, variable_for, where

_FUNCTIONS = ("builtins.sorted", "lodash:sortBy", "lodash:orderBy", "_.sortBy", "_.orderBy")
_METHODS = ("sort", "toSorted")


def find(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    if "sort" in module.text:
        yield from _hits(iteration_of(module), partial(_takes_an_end, module))


def _takes_an_end(module: PythonModule, use: ast.AST) -> bool:
    if isinstance(module.tree.statement(use), ast.Raise):
        return False  # it only picks an example for the error's message
    parent = module.tree.parents[use]
    match parent:
        case ast.Subscript(
            slice=ast.Constant(value=0) | ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=1)),
            ctx=ast.Load(),
        ):
            return True
        case ast.Attribute(attr="pop"):
            return isinstance(use, ast.Call)
    return False


def find_in_js(script: Script, _: RuleSettings) -> Iterator[Hit]:
    if "sort" in script.text.lower() or "orderBy" in script.text:
        yield from _hits(iteration_of_js(script), _takes_an_end_in_js)


def _takes_an_end_in_js(use: Node) -> bool:
    parent = use.parent
    if parent is None:
        return False
    if (index := parent.child("index")) and use.field == "object":
        return "".join(index.text.split()) in ("0", f"{use.text}.length-1")
    if (pattern := parent.child("name")) and pattern.kind == "array_pattern":
        return len(pattern.children) == 1 and "," not in pattern.text and "..." not in pattern.text
    method = method_of(parent.parent) if parent.field == "function" else None
    if method is None or parent.parent is None:
        return False
    if method[1] == "reverse":
        return _takes_an_end_in_js(parent.parent)
    given = [argument.text for argument in arguments_of(parent.parent)]
    is_removal = method[1] in ("pop", "shift") and use.kind in CALLS
    return is_removal or (method[1] == "at" and given in (["0"], ["-1"]))


def _hits(turns: Iteration, takes_an_end: Callable[[Part], bool]) -> Iterator[Hit]:
    code = turns.code
    for call in (*code.calls_to(_FUNCTIONS), *code.calls_of(_METHODS)):
        data = call.receiver if call.method in _METHODS else code.argument(call, 0)
        if data is None or not may_be_many(turns, data) or _is_query(code, call):
            continue
        if loop := turns.loop_repeating(call.node):
            yield _again(turns, call, data, loop)
        elif loop := _loop_resorting(turns, call, data):
            yield _kept_in_order(turns, call, data, loop)
        elif _is_for_one_end(turns, call, data, takes_an_end) or _is_queue(turns, call, data):
            yield _for_one_end(turns, call, data)


def _is_query(code: SyntaxView, call: Call) -> bool:
    """A database's `sort` is given the names of fields."""
    given = code.positional(call) if call.method == "sort" else []
    return any(
        code.is_python or code.entries(one) or isinstance(code.literal(one), str) for one in given
    )


def _loop_resorting(turns: Iteration, call: Call, data: Part) -> SizedLoop | None:
    """It adds to one list, and sorts all of it each time."""
    loop = next(turns.long_loops(call.node), None)
    if loop is None or turns.depends_on(loop, call.node) or turns.is_conditional(loop, call.node):
        return None
    return loop if calls_on(turns, loop, data, ("append", "push")) else None


def _is_queue(turns: Iteration, call: Call, data: Part) -> bool:
    """Each turn sorts it in place, and takes one item off."""
    loop = next(turns.long_loops(call.node), None)
    if loop is None or call.method != "sort" or turns.depends_on(loop, data):
        return False
    is_taken_from = calls_on(turns, loop, data, ("pop", "shift"))
    return is_taken_from and not turns.is_conditional(loop, call.node)


def _is_for_one_end(
    turns: Iteration, call: Call, data: Part, takes_an_end: Callable[[Part], bool]
) -> bool:
    if takes_an_end(call.node):
        return True
    code = turns.code
    targets = [store.target for store in code.stores_of.get(call.node, ())]
    origin = code.origin(data)
    if not targets and call.method == "sort" and origin and origin.kind == "local":
        targets = (
            [data] if turns.statement_of(call.node) is next(iter(code.ancestors(call.node))) else []
        )
    names = [target for target in targets if code.written(target).isidentifier()]
    uses = [use for name in names for use in code.uses(name) if use is not data]
    ends = {use for use in uses if takes_an_end(use)}
    return len(ends) == 1 and all(use in ends or turns.is_measured(use) for use in uses)


def _again(turns: Iteration, call: Call, data: Part, loop: SizedLoop) -> Hit:
    code, name = turns.code, turns.name_of(data)
    ordered = variable_for(code, name, "in_order")
    step = f"Sort {name} above the loop, and use {ordered} in it."
    hit = code.hit(
        call.node,
        f"{opening(where(code, call.node))} sorts {name} again {turns.each_turn(loop)}.",
        hoisted(turns, loop, f"Sort {name} once", step),
        impact=6,
    )
    return replace(hit, bound=turns.bound(loop.source, data))


def _kept_in_order(turns: Iteration, call: Call, data: Part, loop: SizedLoop) -> Hit:
    code, name, function = turns.code, turns.name_of(data), where(turns.code, call.node)
    step = "If each turn needs the order, keep a heap or insert each item in its place."
    hit = code.hit(
        call.node,
        f"{opening(function)} adds to {name} and sorts all of it {turns.each_turn(loop)}.",
        Remedy(f"Sort {name} after the loop in {function}", first_step=step),
        impact=5,
    )
    return replace(hit, bound=turns.bound(loop.source))


def _for_one_end(turns: Iteration, call: Call, data: Part) -> Hit:
    code, name = turns.code, turns.name_of(data, "a collection")
    function = where(code, call.node)
    is_plain = code.is_python and code.argument(call, None, "reverse") is None
    ends = (("0", "min"), ("-1", "max")) if is_plain else ()
    swaps = tuple((f"sorted({KEPT})[{index}]", f"{end}({KEPT})") for index, end in ends)
    step = "Take the least or the greatest in one pass, and mind the case of no items."
    hit = code.hit(
        call.node,
        f"{opening(function)} sorts all of {name} to take one end.",
        Remedy(
            f"Find the end of {name} without sorting in {function}", first_step=step, swaps=swaps
        ),
        impact=4,
    )
    return replace(hit, bound=turns.bound(data))


RULE = DocumentedRule(
    id="repeated-sort",
    phase="performance",
    category="performance",
    level=3,
    layer="backend",
    summary="The same data is sorted on each turn of a loop, or sorted to take one end.",
    cure="Sort once outside the loop, or take the minimum or maximum.",
    impact=5,
    effort=9,
    confidence=0.8,
    standards=("CWE-407",),
    innovation=3,
    tags=("algorithm", "cpu"),
    concern="algorithms",
    checks=(unless_cold(PYTHON, find), unless_cold(JAVASCRIPT, find_in_js)),
    module=__file__,
)
