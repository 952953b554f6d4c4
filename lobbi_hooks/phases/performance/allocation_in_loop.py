"""A collection that every turn of a loop builds anew, only to look into it."""

import ast
import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

from msgspec.structs import replace

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import opening
from lobbi_hooks.languages.iteration import Iteration
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.iteration import JsIteration
from lobbi_hooks.languages.javascript.loops import loops_around
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    Node,
)
from lobbi_hooks.languages.members import may_be_long
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.iteration import PythonIteration
from lobbi_hooks.languages.sizes import HANDFUL
from lobbi_hooks.languages.syntax_view import Part, SyntaxView
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.hot_paths import unless_cold
from lobbi_hooks.phases.performance.loop_checks import in_loops, iteration_of, iteration_of_js
from lobbi_hooks.phases.performance.remedies.hoisting import hoisted, where

_DEEP_COPIES = frozenset({"copy.deepcopy", "structuredClone", "lodash:cloneDeep"})
_ARRAYS = frozenset(f"numpy.{name}" for name in ("zeros", "ones", "full", "eye", "arange"))
_ARRAY_METHODS = ("map", "filter", "flatMap")
_DISPLAYS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.List, ast.Set, ast.Dict, ast.BinOp)
_SET_READERS = {"issubset", "issuperset", "isdisjoint", "intersection", "difference", "union"}
# The first three take the whole of it. The others are given a handful of prefixes or classes.
_NO_LOOK_UPS = {"getattr", "dumps", "sorted", "startswith", "endswith", "isinstance"}


def find(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    turns, tree = iteration_of(module), module.tree
    for node in in_loops(module, ast.Call, *_DISPLAYS):
        if tree.enclosing_loops(node) and _builds(turns, node):
            yield from _hits(turns, node, partial(_is_read_in_module, turns))


def find_in_js(script: Script, _: RuleSettings) -> Iterator[Hit]:
    turns = iteration_of_js(script)
    for node in script.tree.nodes(*CALLS, "array", "object"):
        if any(loops_around(node)) and _builds(turns, node):
            yield from _hits(turns, node, partial(_is_read_in_js, turns))


def _builds(turns: Iteration, node: Part) -> bool:
    """It makes a collection from another that may be large, or spells out a large one."""
    if call := turns.code.calls.get(node):
        if call.name in _DEEP_COPIES:
            # However few its keys, what lies beneath them is copied too.
            return turns.size(node) is None or not turns.is_few(node)
        if call.name in _ARRAYS:
            shape = turns.code.argument(call, 0, "shape")
            sides = turns.code.items(shape) or [shape] if shape else []
            return math.prod(turns.code.number(side) or 0 for side in sides) > HANDFUL
        methods = ("copy",) if isinstance(node, ast.AST) else _ARRAY_METHODS
        if call.name not in vocabulary().collection_builders and not (
            call.method in methods and call.receiver
        ):
            return False
    is_made_from_another = len(list(turns.lineage(node))) > 1
    # The compiler keeps a literal that is only tested for membership.
    is_folded = isinstance(node, ast.List | ast.Set) and not turns.code.stores_of.get(node)
    is_large = (turns.size(node) or 0) > HANDFUL and not is_folded
    return (is_made_from_another or is_large) and not turns.is_few(node)


def _hits(turns: Iteration, node: Part, is_read: Callable[[Part], bool]) -> Iterator[Hit]:
    code, loop = turns.code, turns.loop_repeating(node)
    if loop is None or turns.draws(loop) or not _is_only_read(code, node, is_read):
        return
    if not may_be_long(turns, loop):
        return
    # Of `set(map(...))`, the outermost that is the same on each turn speaks for the whole.
    around = takewhile(lambda ancestor: turns.is_in(loop, ancestor), code.ancestors(node))
    if any(
        outer in code.calls and _builds(turns, outer) and turns.loop_repeating(outer)
        for outer in around
    ):
        return
    source = turns.name_of(node, "")
    name = next((code.written(store.target) for store in code.stores_of.get(node, ())), "")
    subject = name or (f"a collection from {source}" if source else "a collection")
    action = f"Build {name or 'the look-up'} once, above the loop"
    step = f"Move the line that builds {subject} above the loop: nothing in the loop changes it."
    hit = code.hit(
        node,
        f"{opening(where(code, node))} builds {subject} again {turns.each_turn(loop)}.",
        hoisted(turns, loop, action, step),
        impact=5 if source else 4,
    )
    yield replace(hit, bound=turns.bound(loop.source, node))


def _is_only_read(code: SyntaxView, node: Part, is_read: Callable[[Part], bool]) -> bool:
    """A copy that is changed, kept or handed on may have to be a fresh one."""
    targets = [store.target for store in code.stores_of.get(node, ())]
    uses = [use for target in targets for use in code.uses(target)] if targets else [node]
    is_local = all(code.written(target).isidentifier() for target in targets)
    return is_local and bool(uses) and all(map(is_read, uses))


def _is_read_in_module(turns: PythonIteration, use: ast.AST) -> bool:
    parent = turns.tree.parents[use]
    match parent:
        case ast.Subscript(value=owner) | ast.Attribute(value=owner) if owner is use:
            outer = turns.tree.parents[parent]
            if isinstance(outer, ast.Call) and outer.func is parent:
                return getattr(parent, "attr", "") in _readers() and not _is_altered(turns, outer)
            return not _is_altered(turns, parent)
        case ast.Call():
            return turns.code.calls[parent].method in _readers() - _NO_LOOK_UPS
    return isinstance(parent, ast.Compare) or (
        isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.BitAnd | ast.Sub | ast.MatMult)
    )


def _is_read_in_js(turns: JsIteration, use: Node) -> bool:
    parent = use.parent
    if parent is not None and use.field == "object":
        method = turns.code.calls.get(parent.parent) if parent.field == "function" else None
        if method is None:
            return not _is_altered(turns, parent)
        # To go through it costs as much as to build it.
        return method.method in _readers() - {"map", "flatMap", "toSorted"} and not _is_altered(
            turns, method.node
        )
    return parent is not None and "in" in parent.tokens and parent.kind == "binary_expression"


def _readers() -> frozenset[str]:
    return vocabulary().pure_calls | _SET_READERS


def _is_altered(turns: Iteration, part: Part) -> bool:
    """What was taken from the collection is stored to, or has a changing method called."""
    code, start = turns.code, turns.code.written(part)
    onward = takewhile(
        lambda ancestor: start and code.written(ancestor).startswith(start), code.ancestors(part)
    )
    return any(
        turns.is_written_to(one) or (one in code.calls and code.calls[one].method not in _readers())
        for one in (part, *onward)
    )


RULE = DocumentedRule(
    id="allocation-in-loop",
    phase="performance",
    category="performance",
    level=3,
    layer="backend",
    summary="The same large collection is rebuilt or copied on each turn of a loop.",
    cure="Build it once, above the loop.",
    impact=5,
    effort=9,
    confidence=0.8,
    standards=("CWE-1050",),
    innovation=4,
    tags=("memory", "algorithm"),
    concern="concurrency",
    checks=(unless_cold(PYTHON, find), unless_cold(JAVASCRIPT, find_in_js)),
    module=__file__,
)
