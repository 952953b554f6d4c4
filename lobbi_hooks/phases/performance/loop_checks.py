"""What the rules on loops share: one view of each file, and one finding for a habit."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache, partial

from msgspec.structs import replace

from lobbi_hooks.analysis.resources.facts import reading_of
from lobbi_hooks.core.finding import Evidence, Hit, Layer
from lobbi_hooks.core.rule import RuleSettings
from lobbi_hooks.languages.iteration import Iteration
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.iteration import JsIteration
from lobbi_hooks.languages.javascript.naming import own_name
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.iteration import PythonIteration
from lobbi_hooks.languages.python.tree import COMPREHENSIONS
from lobbi_hooks.languages.sizes import SizedLoop
from lobbi_hooks.languages.syntax_view import Part, SyntaxView
from lobbi_hooks.phases.performance.hot_paths import unless_cold
from lobbi_hooks.project.extractor import FileCheck
from lobbi_hooks.project.project import Project

_HOOK = r"use[A-Z]"


@lru_cache(maxsize=1)
def iteration_of(module: PythonModule) -> PythonIteration:
    return PythonIteration(reading_of(module))


@lru_cache(maxsize=1)
def iteration_of_js(script: Script) -> JsIteration:
    return JsIteration(reading_of(script))


def in_scripts_at_scale(find: Callable[[Script, RuleSettings], Iterable[Hit]]) -> FileCheck:
    """A browser's lists are short, so there only what a component does on each render counts.

    `find` marks those hits with the `frontend` layer.
    """
    check = unless_cold(JAVASCRIPT, find)
    return replace(check, review=partial(_unless_on_demand, check))


def _unless_on_demand(check: FileCheck, project: Project, hit: Hit) -> Hit | None:
    rated = check.review(project, hit) if check.review else hit
    return None if rated and rated.layer == "frontend" and hit.layer is None else rated


def layer_of(code: SyntaxView, node: Part) -> Layer | None:
    """`frontend` in the body of a component or a hook; elsewhere the file alone does not tell."""
    function = code.function_of(node)
    if function is None or not isinstance(code.parsed, Script):
        return None
    name = own_name(function)
    is_component = any(inner.kind.startswith("jsx_") for inner in code.subtree(function))
    is_component = is_component and (name[:1].isupper() or name == "default")
    return "frontend" if is_component or re.match(_HOOK, name) else None


def in_loops(module: PythonModule, *kinds: type[ast.AST]) -> list[Part]:
    """The nodes of these types that stand anywhere in a loop, in the order of the file."""
    loops = module.tree.nodes(ast.For, ast.AsyncFor, ast.While, *COMPREHENSIONS)
    return list(dict.fromkeys(node for loop in loops for node in module.tree.within(loop, *kinds)))


def calls_on(turns: Iteration, loop: SizedLoop, items: Part, methods: Collection[str]) -> bool:
    """The loop calls one of these methods of the collection."""
    code = turns.code
    calls = (call for call in code.calls_of(methods) if turns.is_in(loop, call.node))
    return any(code.written(call.receiver) == code.written(items) for call in calls)


def gathered(hits: Iterable[Hit]) -> Iterator[Hit]:
    """More than two hits in one function or class are one habit: the first tells of the others."""
    by_symbol: dict[str, list[Hit]] = defaultdict(list)
    for hit in hits:
        by_symbol[hit.anchor.symbol.partition(".")[0] if hit.anchor else ""].append(hit)
    for symbol, (first, *others) in by_symbol.items():
        if len(others) < 2 or not symbol:
            yield from (first, *others)
        else:
            places = (
                Evidence(o.path or "", o.line or 1, o.end_line or 1, o.message) for o in others
            )
            message = f"{first.message} The like is done in {len(others)} more places."
            yield replace(first, message=message, evidence=tuple(places))
