"""Control flow that nests too deeply."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import takewhile
from typing import TypeVar

from lobbi_hooks.core.finding import Evidence, Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.loops import STATEMENTS
from lobbi_hooks.languages.javascript.tree import Node, function_of
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.python.tree import FUNCTIONS, Function
from lobbi_hooks.project.extractor import FileCheck

_NESTING = (ast.If, ast.For, ast.AsyncFor, ast.While, ast.Match)
_JS_NESTING = (*STATEMENTS, "if_statement", "switch_statement")

_Statement = TypeVar("_Statement")
_Owner = TypeVar("_Owner")


def find(module: PythonModule, settings: RuleSettings) -> Iterator[Hit]:
    statements = module.tree.nodes(*_NESTING)
    for function, first, depth in _too_deep(statements, partial(_depth, module), settings.limit):
        symbol = module.tree.symbol(function)
        remedy = _remedy(module.path, symbol, f"{symbol}()", span(first))
        anchor = module.anchors.of_definition(function)
        yield module.hit(first, _message(depth, f"{symbol}()"), anchor=anchor, remedy=remedy)


def find_in_js(script: Script, settings: RuleSettings) -> Iterator[Hit]:
    statements = script.tree.nodes(*_JS_NESTING)
    for function, first, depth in _too_deep(statements, _depth_in_js, settings.limit):
        symbol, label = script.naming.symbol(function), script.naming.label(function)
        remedy = _remedy(script.path, symbol, label, (first.line, first.end_line))
        anchor = script.anchors.of_definition(function)
        yield script.hit(first, _message(depth, label), anchor=anchor, remedy=remedy)


def _too_deep(
    statements: Iterable[_Statement],
    depth_of: Callable[[_Statement], tuple[int, _Owner | None]],
    limit: float,
) -> Iterator[tuple[_Owner, _Statement, int]]:
    """Each function, with its first statement at the limit and its greatest depth."""
    first: dict[_Owner, _Statement] = {}
    deepest: dict[_Owner, int] = {}
    for statement in statements:
        depth, function = depth_of(statement)
        if function and depth >= limit:
            first.setdefault(function, statement)
            deepest[function] = max(depth, deepest.get(function, 0))
    return ((function, statement, deepest[function]) for function, statement in first.items())


def _message(depth: int, label: str) -> str:
    return f"Control flow nests {depth} deep in {label}."


def _remedy(path: str, symbol: str, label: str, lines: tuple[int, int]) -> Remedy:
    place = Evidence(path, *lines, "the innermost block")
    step = f"Turn a condition above line {lines[0]} into an early exit, or move this block out."
    action = f"Flatten {label} in {path}"
    return Remedy(action, place=place, first_step=step)


def _depth_in_js(statement: Node) -> tuple[int, Node | None]:
    function = function_of(statement)
    inside = takewhile(lambda node: node is not function, (statement, *statement.ancestors()))
    return sum(inner.kind in _JS_NESTING and not _is_else_if(inner) for inner in inside), function


def _is_else_if(node: Node) -> bool:
    return (
        node.kind == "if_statement"
        and node.parent is not None
        and node.parent.kind == "else_clause"
    )


def _depth(module: PythonModule, statement: ast.AST) -> tuple[int, Function | None]:
    depth, node = 1, statement
    for parent in module.tree.ancestors(statement):
        if isinstance(parent, FUNCTIONS):
            return depth, parent
        # `else:` holding only an `if` is the same tree as `elif`, and counts as one.
        is_elif = (
            isinstance(parent, ast.If) and isinstance(node, ast.If) and parent.orelse == [node]
        )
        depth += isinstance(parent, _NESTING) and not is_elif
        node = parent
    return depth, None


RULE = DocumentedRule(
    id="deep-nesting",
    phase="patterns",
    category="architecture",
    summary="Control flow nests 4 deep or more in one function.",
    cure="Return or continue early, or move the inner block into a function of its own.",
    impact=5,
    effort=6,
    confidence=1.0,
    limit=4,
    aliases=("eslint:max-depth", "eslint:nested-control-flow"),
    innovation=3,
    tags=("complexity", "readability"),
    checks=(FileCheck(PYTHON, find), FileCheck(JAVASCRIPT, find_in_js)),
    module=__file__,
)
