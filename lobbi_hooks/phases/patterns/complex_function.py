"""Functions with too many paths through them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import takewhile

from lobbi_hooks.core.finding import Evidence, Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import opening, with_reason
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.tree import FUNCTIONS, Node, is_statement
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.phases.patterns.metrics import (
    branches_by_statement,
    complexity,
    flat_branches,
    may_exceed,
)
from lobbi_hooks.project.extractor import FileCheck

_CLAUSES = ("if_statement", "switch_case")
_STATEMENTS = (*_CLAUSES, "for_statement", "for_in_statement", "while_statement", "do_statement")
_BRANCHES = (*_STATEMENTS, "ternary_expression", "catch_clause")
_SHORT_CIRCUITS = frozenset({"&&", "||", "??", "&&=", "||=", "??="})
_RUN_APART = (*FUNCTIONS, "public_field_definition", "class_static_block")

_Lines = tuple[int, int]


def find(module: PythonModule, settings: RuleSettings) -> Iterator[Hit]:
    for function in may_exceed(module.tree, settings.limit):
        if (figure := complexity(function)) > settings.limit:
            symbol = module.tree.symbol(function)
            parts = {span(s): n for s, n in branches_by_statement(module.tree, function).items()}
            remedy = _remedy(module.path, symbol, f"{symbol}()", figure, parts)
            place = partial(module.hit, function, remedy=remedy)
            yield _hit(place, f"{symbol}()", figure, flat_branches(module.tree, function), settings)


def find_in_js(script: Script, settings: RuleSettings) -> Iterator[Hit]:
    for function, branches in _branches_by_function(script).items():
        if (figure := 1 + len(branches)) > settings.limit:
            label, symbol = script.naming.label(function), script.naming.symbol(function)
            counts = Counter(part for node in branches for part in _parts_around(node, function))
            parts = {(part.line, part.end_line): number for part, number in counts.items()}
            remedy = _remedy(script.path, symbol, label, figure, parts)
            flat = sum(_is_flat(script, branch, function) for branch in branches)
            place = partial(script.hit, function, remedy=remedy)
            yield _hit(place, opening(label), figure, flat, settings)


def _branches_by_function(script: Script) -> dict[Node, list[Node]]:
    tree = script.tree
    operations = tree.nodes("binary_expression", "augmented_assignment_expression")
    logical = (node for node in operations if not _SHORT_CIRCUITS.isdisjoint(node.tokens))
    found = defaultdict(list)
    for branch in (*tree.nodes(*_BRANCHES), *logical):
        found[branch.enclosing(*_RUN_APART)].append(branch)
    return {function: found[function] for function in tree.nodes(*FUNCTIONS)}


def _parts_around(branch: Node, function: Node) -> Iterator[Node]:
    inside = takewhile(lambda node: node is not function, (branch, *branch.ancestors()))
    return (inner for inner in inside if is_statement(inner) or inner.kind == "jsx_element")


def _is_flat(script: Script, branch: Node, function: Node) -> bool:
    """It is part of a case, an `else if` or an outermost `if` with no other such statement."""
    clause = branch if branch.kind in _STATEMENTS else branch.enclosing(*_STATEMENTS, *FUNCTIONS)
    if clause is None or clause.kind not in _CLAUSES or clause.parent is None:
        return False
    inner = script.tree.within(clause.child("consequence") or clause, *_STATEMENTS)
    is_listed = clause.parent.kind in ("switch_body", "else_clause")
    return (is_listed or clause.parent.parent is function) and all(node is clause for node in inner)


def _hit(
    place: Callable[..., Hit], subject: str, figure: int, flat: int, settings: RuleSettings
) -> Hit:
    limit = settings.limit
    impact, at_most = (
        5 + (one > 1.5 * limit) + (one > 2 * limit) for one in (figure - flat, figure)
    )
    message = f"{subject} has a cyclomatic complexity of {figure}, over the limit of {limit:g}."
    reason = f"{flat} of its branches are flat cases or guard clauses" if impact < at_most else ""
    return place(with_reason(message, reason), impact=impact)


def _remedy(path: str, symbol: str, label: str, figure: int, parts: Mapping[_Lines, int]) -> Remedy:
    """The best part to move out holds about half of the branches."""
    action = f"Split {label} in {path} into simpler functions"
    lines = min(parts, key=lambda one: abs(2 * parts[one] - figure), default=None)
    if lines is None or not 1 < parts[lines] < figure - 1:
        return Remedy(action)
    where = f"line {lines[0]}" if lines[0] == lines[1] else f"lines {lines[0]} to {lines[1]}"
    step = f"Move {where} into a function: that takes {parts[lines]} off its {figure}."
    return Remedy(action, place=Evidence(path, *lines, "the part to move"), first_step=step)


RULE = DocumentedRule(
    id="complex-function",
    phase="patterns",
    category="architecture",
    summary="A function's cyclomatic complexity is over 20.",
    cure="Move groups of branches into functions of their own, or replace them with a table.",
    impact=5,
    effort=4,
    confidence=1.0,
    standards=("CWE-1121",),
    limit=20,
    aliases=(
        "eslint:complexity",
        "eslint:cyclomatic-complexity",
        "eslint:cognitive-complexity",
        "biome:complexity/noExcessiveCognitiveComplexity",
    ),
    innovation=4,
    tags=("complexity", "refactoring"),
    checks=(FileCheck(PYTHON, find), FileCheck(JAVASCRIPT, find_in_js)),
    module=__file__,
)
