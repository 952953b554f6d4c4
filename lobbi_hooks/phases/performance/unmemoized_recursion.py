"""Recursion that solves the same smaller problems again and again."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import opening
from lobbi_hooks.languages.iteration import Iteration, is_pure_call
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.iteration import JsIteration
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    call_taking,
    called_name,
    method_of,
)
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.iteration import PythonIteration
from lobbi_hooks.languages.python.tree import Function
from lobbi_hooks.languages.python.tree import called_name as called_name_of
from lobbi_hooks.languages.syntax_view import UNKNOWN, Call, Part, SyntaxView
from lobbi_hooks.phases.performance.hot_paths import unless_cold
from lobbi_hooks.phases.performance.loop_checks import iteration_of, iteration_of_js

_EFFECTS = (ast.Yield, ast.YieldFrom, ast.Await, ast.Global, ast.Nonlocal)
_PLAIN = ("staticmethod", "classmethod")
_ARITHMETIC = ("Math.", "math.", "BigInt")


def find(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    tree = module.tree
    names = {func.name for func in tree.functions()}
    own: dict[Function, list[ast.Call]] = defaultdict(list)
    for call in (node for node in tree.nodes(ast.Call) if called_name_of(node) in names):
        function = tree.enclosing_function(call)
        if function and function.name == called_name_of(call):
            own[function].append(call)
    for function, calls in own.items():
        if len(calls) == 1 and not tree.enclosing_loops(calls[0]):
            continue
        has_effects = any(isinstance(node, _EFFECTS) for node in tree.subtree(function))
        is_dropped = any(isinstance(tree.parents[node], ast.Expr) for node in calls)
        is_wrapped = any(getattr(node, "id", "") not in _PLAIN for node in function.decorator_list)
        if not (has_effects or is_dropped or is_wrapped):
            turns = iteration_of(module)
            yield from _hits(turns, function, partial(_step, turns), partial(_excludes, turns))


def _step(turns: PythonIteration, given: ast.expr) -> Part | None:
    """The variable of which it is a little less or more, or a tail."""
    match given:
        case ast.BinOp(left=start, op=ast.Sub()):
            return _step(turns, start) or start
        case ast.BinOp(left=start, op=ast.Add() | ast.FloorDiv(), right=ast.Constant(value=int())):
            return start
        case ast.Subscript(value=start, slice=ast.Slice(lower=lower, upper=upper, step=None)):
            is_fixed = not any(turns.tree.within(node, ast.Name) for node in (lower, upper) if node)
            return start if is_fixed or (upper is None and any(turns.loops(given))) else None
    return None


def _excludes(turns: PythonIteration, first: ast.AST, second: ast.AST) -> bool:
    """Once the first has run, the second will not."""
    tree, inner = turns.tree, first
    for outer in tree.ancestors(first):
        if tree.contains(outer, second):
            if not isinstance(outer, ast.If | ast.IfExp):
                return isinstance(outer, ast.Match)
            branch = outer.body if isinstance(outer.body, list) else [outer.body]
            return inner in branch and not any(tree.contains(node, second) for node in branch)
        if turns.exit_after(inner, outer):
            return True
        inner = outer
    return False


def find_in_js(script: Script, _: RuleSettings) -> Iterator[Hit]:
    tree, turns = script.tree, iteration_of_js(script)
    own: dict[Node, list[Node]] = defaultdict(list)
    names = {node: script.naming.symbol(node).rpartition(".")[2] for node in tree.nodes(*FUNCTIONS)}
    known = set(names.values())
    for call in (node for node in tree.nodes("call_expression") if called_name(node) in known):
        function = turns.code.function_of(call)
        if function and names[function] == called_name(call):
            own[function].append(call)
    for function, calls in own.items():
        has_effects = tree.within(function, "await_expression", "yield_expression") or call_taking(
            function
        )
        is_dropped = any(
            node.parent and node.parent.kind == "expression_statement" for node in calls
        )
        bindings = filter(None, map(script.bindings.of, tree.within(function, "identifier")))
        is_shared = any(
            binding.writes and not function.contains(binding.node) for binding in bindings
        )
        if not (has_effects or is_dropped or is_shared or turns.code.wrappers(function)):
            yield from _hits(turns, function, partial(_step_in_js, turns), _excludes_in_js)


def _step_in_js(turns: JsIteration, given: Node) -> Part | None:
    if given.tokens == ("-",) and given.kind == "binary_expression":
        return _step_in_js(turns, given.children[0]) or given.children[0]
    if given.tokens == ("+",) and given.children[-1].kind == "number":
        return given.children[0]
    method = method_of(given)
    if method is None or method[1] not in ("slice", "substring"):
        return None
    limits = arguments_of(given)
    is_fixed = not any(turns.tree.within(limit, "identifier") for limit in limits)
    return method[0] if is_fixed or (len(limits) == 1 and any(turns.loops(given))) else None


def _excludes_in_js(first: Node, second: Node) -> bool:
    inner = first
    for outer in first.ancestors():
        if outer.contains(second):
            return inner.field == "consequence" or outer.kind == "switch_body"
        ends = outer.children[-1] if outer.kind == "statement_block" else outer
        if ends.kind == "return_statement":
            return True
        inner = outer
    return False


def _hits(
    turns: Iteration,
    function: Part,
    step: Callable[[Part], Part | None],
    excludes: Callable[[Part, Part], bool],
) -> Iterator[Hit]:
    code = turns.code
    calls = code.calls_in(function)
    own = dict.fromkeys(call for call in calls if _calls_itself(code, call, function))
    if not own or not all(_shrinks(code, function, call, step) for call in own):
        return
    others = (call for call in calls if call not in own)
    if not all(is_pure_call(other) or other.name.startswith(_ARITHMETIC) for other in others):
        return
    if any(map(turns.is_written_to, code.subtree(function))):
        return
    pairs = combinations((call.node for call in own), 2)
    if any(not excludes(*pair) for pair in pairs) or any(any(turns.loops(one.node)) for one in own):
        label = code.label(function)
        yield code.hit(
            function,
            f"{opening(label)} calls itself on overlapping arguments, and keeps no result.",
            Remedy(f"Keep the results of {label}"),
            evidence=tuple(code.evidence(call.node, "calls itself") for call in own),
            impact=6,
        )


def _calls_itself(code: SyntaxView, call: Call, function: Part) -> bool:
    return (
        code.callee(call) is function
        or code.value_of(next(iter(code.subtree(call.node)[1:]))) is function
    )


def _shrinks(
    code: SyntaxView, function: Part, call: Call, step: Callable[[Part], Part | None]
) -> bool:
    """Each argument is a parameter or a step from one, so that different ways meet."""
    given = code.arguments(call)
    starts = [step(one) or one for one in given]
    origins = [code.origin(start) for start in starts if code.literal(start) is UNKNOWN]
    is_own = all(
        origin and origin.kind == "parameter" and origin.owner is function for origin in origins
    )
    return is_own and starts != given


RULE = DocumentedRule(
    id="unmemoized-recursion",
    phase="performance",
    category="performance",
    level=3,
    layer="backend",
    summary="A pure function calls itself more than once on overlapping arguments.",
    cure="Cache its results, or fill a table from the smallest case upward.",
    impact=6,
    effort=8,
    standards=("CWE-407",),
    innovation=5,
    tags=("algorithm", "caching"),
    concern="algorithms",
    checks=(unless_cold(PYTHON, find), unless_cold(JAVASCRIPT, find_in_js)),
    module=__file__,
)
