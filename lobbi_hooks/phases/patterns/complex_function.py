"""Functions with too many paths through them."""

from collections.abc import Iterator

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.phases.patterns.metrics import complexity, may_exceed
from lobbi_hooks.project.extractor import FileCheck


def find(module: PythonModule, settings: RuleSettings) -> Iterator[Hit]:
    limit = settings.limit
    for function in may_exceed(module.tree, limit):
        figure = complexity(function)
        if figure > limit:
            yield module.hit(
                function,
                f"{module.tree.symbol(function)}() has a cyclomatic complexity of {figure}, "
                f"over the limit of {limit:g}.",
                impact=5 + (figure > 1.5 * limit) + (figure > 2 * limit),
            )


RULE = Rule(
    id="complex-function",
    phase="patterns",
    category="architecture",
    summary="A function's cyclomatic complexity is over 20.",
    explanation="""
        Each branch, loop, handler, `and` and `or` is one more path to understand and to test. The
        figure is radon's, and an inner function has its own. The impact rises past one and a half
        times and twice the limit, where radon's ranks E and F begin.
    """,
    cure="Move groups of branches into functions of their own, or replace them with a table.",
    impact=5,
    effort=4,
    confidence=1.0,
    standards=("CWE-1121",),
    limit=20,
    checks=(FileCheck(PYTHON, find),),
    example=Example(
        bad={
            "postage.py": """
                def postage(zone):
                    if zone == "home":
                        return 3
                    if zone == "europe":
                        return 7
                    if zone == "america":
                        return 11
                    return 15
            """
        },
        good={
            "postage.py": """
                RATES = {"home": 3, "europe": 7, "america": 11}

                def postage(zone):
                    return RATES.get(zone, 15)
            """
        },
        limit=3,
    ),
)
