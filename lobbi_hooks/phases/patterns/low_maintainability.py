"""Files that are both long and dense."""

import math
from collections.abc import Iterator

from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import listing
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.tree import Function
from lobbi_hooks.phases.patterns.metrics import complexity, least_maintainability, maintainability
from lobbi_hooks.project.extractor import FileCheck

_MOST_NAMED = 3


def find(module: PythonModule, settings: RuleSettings) -> Iterator[Hit]:
    limit = settings.limit
    if least_maintainability(module, limit) >= limit or (index := maintainability(module)) >= limit:
        return
    worst = sorted(module.tree.functions(), key=complexity, reverse=True)[:_MOST_NAMED]
    names = listing([f"{module.tree.symbol(function)}()" for function in worst])
    # Rounded down, so that the figure shown is never the limit itself.
    message = f"The maintainability index is {math.floor(index * 10) / 10}, under {limit:g}"
    yield Hit(
        f"{message}; start with {names}." if names else f"{message}.",
        module.path,
        anchor=module.anchors.of_file(),
        remedy=_remedy(module, worst[0] if worst else None),
    )


def _remedy(module: PythonModule, worst: Function | None) -> Remedy:
    if worst is None:
        return Remedy(f"Gather the statements of {module.path} into functions")
    symbol = module.tree.symbol(worst)
    return Remedy(
        f"Split {module.path}, starting with {symbol}()",
        place=module.evidence(worst, "its most complex function"),
    )


RULE = DocumentedRule(
    id="low-maintainability",
    phase="patterns",
    category="architecture",
    summary="A Python file's maintainability index is under 10.",
    cure="Split the file, and simplify its most complex functions.",
    impact=5,
    effort=3,
    confidence=1.0,
    limit=10,
    limit_is_least=True,
    innovation=3,
    tags=("complexity", "refactoring"),
    checks=(FileCheck(PYTHON, find),),
    module=__file__,
)
