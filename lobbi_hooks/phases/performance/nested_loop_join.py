"""Two collections that are matched by comparing every pair."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import opening
from lobbi_hooks.languages.iteration import Iteration
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.loops import STATEMENTS, loop_of_callback
from lobbi_hooks.languages.javascript.tree import (
    Node,
    call_taking,
    called_name,
    function_of,
)
from lobbi_hooks.languages.members import is_minor_search
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.iteration import PythonIteration
from lobbi_hooks.languages.sizes import SizedLoop
from lobbi_hooks.languages.syntax_view import Part
from lobbi_hooks.phases.performance.hot_paths import unless_cold
from lobbi_hooks.phases.performance.loop_checks import (
    gathered,
    in_scripts_at_scale,
    iteration_of,
    iteration_of_js,
    layer_of,
)
from lobbi_hooks.phases.performance.remedies.hoisting import hoisted, variable_for, where

_SEARCHES = ("find", "findIndex", "findLast", "findLastIndex", "filter", "some")
_PLAIN_STATEMENTS = ("lexical_declaration", "variable_declaration")


def find(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    turns, tree = iteration_of(module), module.tree
    tests = (
        node for node in tree.nodes(ast.Compare) if isinstance(node.ops[0], ast.Eq | ast.NotEq)
    )
    guards = (
        test
        for test in tests
        if len(test.ops) == 1 and tree.enclosing_loops(test) and _guards(turns, test)
    )
    return gathered(_hits(turns, ((guard, guard.left, guard.comparators[0]) for guard in guards)))


def _guards(turns: PythonIteration, test: ast.Compare) -> bool:
    """Its loop does nothing with a pair that fails it."""
    parents, is_equal = turns.tree.parents, isinstance(test.ops[0], ast.Eq)
    whole: ast.AST = test
    while (
        isinstance(outer := parents[whole], ast.BoolOp)
        and isinstance(outer.op, ast.And) == is_equal
    ):
        whole = outer
    match outer:
        case ast.comprehension():
            return is_equal
        case ast.GeneratorExp() | ast.ListComp():
            return is_equal and turns.module.names.callee(parents[outer]) in (
                "builtins.any",
                "builtins.sum",
            )
        case ast.If(body=body, orelse=[]) if isinstance(loop := parents[outer], ast.For):
            rest = [
                statement
                for statement in loop.body
                if not isinstance(statement, ast.Assign) and not _skips(statement)
            ]
            return rest == [outer] if is_equal else len(body) == 1 and _skips(outer)
    return False


def _skips(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and isinstance(statement.body[0], ast.Continue)


def find_in_js(script: Script, _: RuleSettings) -> Iterator[Hit]:
    operations = script.tree.nodes("binary_expression")
    tests = (node for node in operations if node.tokens in (("===",), ("==",), ("!==",), ("!=",)))
    guards = ((test, test.children[0], test.children[-1]) for test in tests if _guards_in_js(test))
    return gathered(_hits(iteration_of_js(script), guards))


def _guards_in_js(test: Node) -> bool:
    is_equal, whole = test.tokens[0].startswith("="), test
    while whole.parent is not None and whole.parent.tokens == (("&&",) if is_equal else ("||",)):
        whole = whole.parent
    outer, callback = whole.parent, function_of(whole)
    if outer is None:
        return False
    if outer is callback or outer.kind == "return_statement":
        call = call_taking(callback) if callback else None
        return call is not None and called_name(call) in (_SEARCHES if is_equal else ("every",))
    return outer.kind == "if_statement" and _guards_loop(outer, is_equal=is_equal)


def _guards_loop(outer: Node, *, is_equal: bool) -> bool:
    """The `if` holds all that its loop does, or skips the rest of the turn."""
    if outer.child("alternative") or outer.parent is None:
        return False
    block = outer.parent if outer.parent.kind == "statement_block" else outer
    holder = block.parent
    if holder is None or not (holder.kind in STATEMENTS or loop_of_callback(holder)):
        return False
    statements = block.children if block is not outer else [outer]
    rest = [
        statement
        for statement in statements
        if statement.kind not in _PLAIN_STATEMENTS and not _goes_on(statement)
    ]
    return rest == [outer] if is_equal else _goes_on(outer)


def _goes_on(statement: Node) -> bool:
    body = statement.child("consequence")
    first = body.children[0] if body and body.kind == "statement_block" and body.children else body
    return (
        first is not None
        and first.kind in ("continue_statement", "return_statement")
        and not first.children
    )


def _hits(turns: Iteration, tests: Iterable[tuple[Part, Part, Part]]) -> Iterator[Hit]:
    seen = set()
    for test, left, right in tests:
        loops = list(turns.loops(test))
        if len(loops) < 2 or not (loops[0].source and turns.is_long(loops[0])):
            continue
        inner, *outers = loops
        key, sought = (left, right) if turns.depends_on(inner, left) else (right, left)
        if not turns.depends_on(inner, key) or turns.depends_on(inner, sought):
            continue
        outer, name = _outer_loop(turns, inner, outers, sought), turns.name_of(inner.source)
        if outer and (outer, name) not in seen and not turns.is_counter(key):
            seen.add((outer, name))
            yield _hit(turns, test, key, inner, outer)


def _outer_loop(
    turns: Iteration, inner: SizedLoop, outers: Sequence[SizedLoop], sought: Part
) -> SizedLoop | None:
    """The one that brings what is sought, while the collection searched stays the same."""
    for outer in outers:
        if turns.depends_on(outer, inner.source):
            return None
        if turns.depends_on(outer, sought) and outer.source is not None:
            # Beside a wait for the network or a database, the search takes no time.
            matters = turns.is_long(outer) and not turns.waits(outer)
            matters = matters and not is_minor_search(turns, outer, inner.source)
            return outer if matters and turns.holds(inner.source) != "text" else None
    return None


def _hit(turns: Iteration, test: Part, key: Part, inner: SizedLoop, outer: SizedLoop) -> Hit:
    code, name = turns.code, turns.name_of(inner.source)
    field = code.written(key).rpartition(".")[2]
    by = field if field.isidentifier() and "." in code.written(key) else ""
    index = variable_for(code, name, f"by_{by or 'key'}")
    step = (
        f"Replace the inner search with a look-up in {index}; keep a list for a key that repeats."
    )
    hit = code.hit(
        test,
        f"{opening(where(code, test))} goes through {name} {turns.each_turn(outer)}"
        f", to match them{f' on {by}' if by else ''}.",
        hoisted(turns, outer, f"Index {name} by {by or 'its key'}", step),
        impact=6,
    )
    first = code.evidence(inner.node, "").line
    return replace(
        hit,
        layer=layer_of(code, test),
        line=min(first, hit.line or first),
        bound=turns.bound(outer.source, inner.source),
    )


RULE = DocumentedRule(
    id="nested-loop-join",
    phase="performance",
    category="performance",
    level=3,
    layer="backend",
    summary="Two collections are matched by equality in nested loops.",
    cure="Index one collection by the key above the loop, and look each item up.",
    impact=5,
    effort=7,
    confidence=0.7,
    standards=("CWE-407",),
    innovation=5,
    tags=("algorithm", "cpu"),
    concern="algorithms",
    checks=(unless_cold(PYTHON, find), in_scripts_at_scale(find_in_js)),
    module=__file__,
)
