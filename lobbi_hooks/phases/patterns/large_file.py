"""Files that hold too much."""

import ast
from collections.abc import Iterator

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.tree import DEFINITIONS, FUNCTIONS, is_docstring
from lobbi_hooks.project.extractor import FileCheck

_MOST_PARTS = 3


def find(module: PythonModule, settings: RuleSettings) -> Iterator[Hit]:
    lines, limit = len(module.code_lines), settings.limit
    if lines <= limit:
        return
    parts = _to_move(module, excess=lines - limit, limit=limit)
    notes = [
        f"{_name(module, one)} ({count(module.lines_of_code_in(one), 'line')})" for one in parts
    ]
    yield Hit(
        f"{count(lines, 'line')} of code, over the limit of {limit:g}; split off {listing(notes)}.",
        module.path,
        anchor=module.anchors.of_file(),
        evidence=tuple(module.evidence(*pair) for pair in zip(parts, notes, strict=True)),
        impact=5 + (lines > 2 * limit) + (lines > 4 * limit),
    )


def _to_move(module: PythonModule, excess: float, limit: float) -> list[ast.stmt]:
    """The largest parts, as few as bring the file within the limit."""
    chosen: list[ast.stmt] = []
    for part in sorted(_parts(module, limit), key=module.lines_of_code_in, reverse=True):
        if excess <= 0 or len(chosen) == _MOST_PARTS:
            break
        chosen.append(part)
        excess -= module.lines_of_code_in(part)
    return chosen


def _parts(module: PythonModule, limit: float) -> Iterator[ast.stmt]:
    """A class that would be too large for a file of its own is taken method by method."""
    for statement in module.tree.root.body:
        if isinstance(statement, ast.ClassDef) and module.lines_of_code_in(statement) > limit:
            yield from (one for one in statement.body if not is_docstring(one))
        else:
            yield statement


def _name(module: PythonModule, part: ast.stmt) -> str:
    if isinstance(part, DEFINITIONS):
        symbol = module.tree.symbol(part)
        return f"{symbol}()" if isinstance(part, FUNCTIONS) else f"class {symbol}"
    match part:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return f"the statement on line {part.lineno}"


RULE = Rule(
    id="large-file",
    phase="patterns",
    category="architecture",
    summary="A file has over 300 lines of code.",
    explanation="""
        A long file does several jobs, and every change to any of them meets the others in review
        and in merges. Blank lines, comments and docstrings do not count. The impact rises past
        twice and four times the limit, and the message names the largest parts to move out.
    """,
    cure="Move the parts named into modules of their own.",
    impact=5,
    effort=4,
    confidence=1.0,
    limit=300,
    checks=(FileCheck(PYTHON, find),),
    example=Example(
        bad={
            "shop.py": """
                def total(lines):
                    return sum(line.price for line in lines)

                def label(address):
                    return f"{address.street}, {address.city}"
            """
        },
        good={
            "prices.py": """
                def total(lines):
                    return sum(line.price for line in lines)
            """,
            "shipping.py": """
                def label(address):
                    return f"{address.street}, {address.city}"
            """,
        },
        limit=3,
    ),
)
