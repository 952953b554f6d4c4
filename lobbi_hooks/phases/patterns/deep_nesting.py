"""Control flow that nests too deeply."""

import ast
from collections.abc import Iterator

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.tree import FUNCTIONS, Function
from lobbi_hooks.project.extractor import FileCheck

_NESTING = (ast.If, ast.For, ast.AsyncFor, ast.While, ast.Match)


def find(module: PythonModule, settings: RuleSettings) -> Iterator[Hit]:
    first: dict[Function, ast.stmt] = {}
    deepest: dict[Function, int] = {}
    for statement in module.tree.nodes(*_NESTING):
        depth, function = _depth(module, statement)
        if function and depth >= settings.limit:
            first.setdefault(function, statement)
            deepest[function] = max(depth, deepest.get(function, 0))
    for function, statement in first.items():
        message = (
            f"Control flow nests {deepest[function]} deep in {module.tree.symbol(function)}()."
        )
        yield module.hit(statement, message, anchor=module.anchors.of_definition(function))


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


RULE = Rule(
    id="deep-nesting",
    phase="patterns",
    category="architecture",
    summary="Control flow nests 4 deep or more in one function.",
    explanation="""
        Each level is a condition that the reader must keep in mind. `if`, loops and `match` add a
        level; `elif`, `with` and `try` do not, and an inner function starts afresh. A function is
        reported once, at the first statement that reaches the limit.
    """,
    cure="Return or continue early, or move the inner block into a function of its own.",
    impact=5,
    effort=6,
    confidence=1.0,
    limit=4,
    checks=(FileCheck(PYTHON, find),),
    example=Example(
        bad={
            "orders.py": """
                def late(orders):
                    for order in orders:
                        if order.open:
                            for line in order.lines:
                                if line.late:
                                    yield line
            """
        },
        good={
            "orders.py": """
                def late(orders):
                    for order in orders:
                        if order.open:
                            yield from (line for line in order.lines if line.late)
            """
        },
    ),
)
