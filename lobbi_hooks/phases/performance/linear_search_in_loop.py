"""A list that is searched from its start for each item of another collection."""

import ast
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import opening
from lobbi_hooks.languages.iteration import Iteration
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.tree import (
    arguments_of,
    method_of,
)
from lobbi_hooks.languages.members import is_minor_search
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.sizes import SizedLoop
from lobbi_hooks.languages.syntax_view import Part
from lobbi_hooks.phases.performance.hot_paths import unless_cold
from lobbi_hooks.phases.performance.loop_checks import (
    calls_on,
    gathered,
    in_loops,
    in_scripts_at_scale,
    iteration_of,
    iteration_of_js,
    layer_of,
)
from lobbi_hooks.phases.performance.remedies.hoisting import hoisted, variable_for, where

_ADDS = ("append", "extend", "push")
_REORDERS = ("remove", "pop", "insert", "sort", "reverse", "splice", "shift", "unshift")


def find(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    return gathered(_hits(iteration_of(module), _searches(module)))


def _searches(module: PythonModule) -> Iterator[tuple[Part, Part, Part, str]]:
    """Each with the collection, what is sought in it, and what a better structure would be."""
    for node in in_loops(module, ast.Compare, ast.Call):
        match node:
            case ast.Compare(left=sought, ops=[ast.In() | ast.NotIn()], comparators=[items]):
                yield node, items, sought, "set"
            case ast.Call(
                func=ast.Attribute(value=items, attr="index" | "count" as how), args=[sought]
            ):
                yield node, items, sought, how


def find_in_js(script: Script, _: RuleSettings) -> Iterator[Hit]:
    return gathered(_hits(iteration_of_js(script), _searches_in_js(script)))


def _searches_in_js(script: Script) -> Iterator[tuple[Part, Part, Part, str]]:
    for call in script.tree.nodes("call_expression"):
        method, given = method_of(call), arguments_of(call)
        if method and method[1] in ("includes", "indexOf", "lastIndexOf") and len(given) == 1:
            others = (
                call.parent.children
                if call.parent and call.parent.kind == "binary_expression"
                else []
            )
            is_test = method[1] == "includes" or any(other.text in ("-1", "0") for other in others)
            yield call, method[0], given[0], "Set" if is_test else "indexOf"


_BETTER = {
    "set": ("set", "set"),
    "index": ("dictionary", "positions"),
    "count": ("Counter", "counts"),
    "Set": ("Set", "set"),
    "indexOf": ("Map", "positions"),
}
"""For each kind of search: the structure, and an ending for its name."""


def _hits(turns: Iteration, searches: Iterable[tuple[Part, Part, Part, str]]) -> Iterator[Hit]:
    code, seen = turns.code, set()
    for node, items, sought, kind in searches:
        loop = _loop_searching(turns, node, items, sought)
        name = turns.name_of(items, "a list") if loop else ""
        if loop is None or (loop, name) in seen:
            continue
        seen.add((loop, name))
        structure, ending = _BETTER[kind]
        made = variable_for(code, name, ending)
        step = f"Ask {made} instead of {name}"
        step += ", and add to both as the loop goes." if turns.is_changed_in(loop, items) else "."
        action = f"Look {name} up in a {structure}"
        hit = code.hit(
            node,
            f"{opening(where(code, node))} searches {name} from its start {turns.each_turn(loop)}.",
            hoisted(turns, loop, action, step),
            impact=5,
        )
        yield replace(hit, layer=layer_of(code, node), bound=turns.bound(loop.source, items))


def _loop_searching(turns: Iteration, node: Part, items: Part, sought: Part) -> SizedLoop | None:
    if not any(turns.loops(node)) or turns.holds(items) not in ("list", "tuple"):
        return None
    if turns.is_few(items) or turns.holds(sought) in ("list", "hashed"):
        return None
    origin = turns.code.origin(items)
    # Data comes in lists. A tuple that a caller gives is one that it spells out.
    if origin and origin.kind == "parameter" and turns.holds(items) == "tuple":
        return None
    loop = next((one for one in turns.long_loops(node) if turns.depends_on(one, sought)), None)
    if loop is None or turns.depends_on(loop, items) or turns.waits(loop) or turns.draws(loop):
        return None
    if is_minor_search(turns, loop, items):
        return None
    return None if _is_a_queue(turns, loop, node, items) else loop


def _is_a_queue(turns: Iteration, loop: SizedLoop, search: Part, items: Part) -> bool:
    """It is a list for the sake of its order: reordered, or added to while a loop walks it."""
    written = turns.code.written
    walks = (one for one in turns.loops(search) if written(one.source) == written(items))
    return calls_on(turns, loop, items, _REORDERS) or any(
        turns.depends_on(walk, items) or calls_on(turns, walk, items, _ADDS) for walk in walks
    )


RULE = DocumentedRule(
    id="linear-search-in-loop",
    phase="performance",
    category="performance",
    level=3,
    layer="backend",
    summary="A loop searches a list on each turn, where a set or a map would do.",
    cure="Make a set or a map of the list above the loop, and look things up in that.",
    impact=5,
    effort=8,
    confidence=0.7,
    standards=("CWE-407",),
    absorbs=("allocation-in-loop",),
    aliases=("eslint:prefer-set-has",),
    innovation=4,
    tags=("algorithm", "cpu"),
    concern="algorithms",
    checks=(unless_cold(PYTHON, find), in_scripts_at_scale(find_in_js)),
    module=__file__,
)
