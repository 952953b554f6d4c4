"""Files that hold too much."""

import ast
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.finding import Anchor, Evidence, Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.script import header_span as script_header
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.module import header_span
from lobbi_hooks.languages.python.tree import DEFINITIONS, FUNCTIONS, is_docstring
from lobbi_hooks.phases.patterns.js_parts import describe, lines_of_data, parts_of
from lobbi_hooks.project.extractor import FileCheck

_MOST_PARTS = 3
_DATA_SHARE = 0.8
_TABLES = (ast.List, ast.Tuple, ast.Set, ast.Dict)


class _Part(Struct, frozen=True):
    name: str
    size: int
    header: tuple[int, int]

    @property
    def note(self) -> str:
        return f"{self.name} ({count(self.size, 'line')})"


def find(module: PythonModule, settings: RuleSettings) -> Iterator[Hit]:
    lines, limit = len(module.code_lines), settings.limit
    if lines > limit:
        parts = (
            _Part(_name(module, node), module.lines_of_code_in(node), header_span(node))
            for node in _parts(module, limit)
        )
        hit = _hit(module.path, module.anchors.of_file(), lines, limit, parts)
        tables = (node for _, node in module.tree.assignments() if isinstance(node, _TABLES))
        data = (table for table in tables if not module.tree.within(table, ast.Call))
        largest = max(map(module.lines_of_code_in, data), default=0)
        # To move the one table of a file out would only move the finding.
        yield replace(hit, confidence=0.5) if lines - largest < (1 - _DATA_SHARE) * limit else hit


def find_in_js(script: Script, settings: RuleSettings) -> Iterator[Hit]:
    lines, limit = len(script.code_lines), settings.limit
    if lines <= limit or script.is_declarations:
        return
    data = lines_of_data(script)
    if data < _DATA_SHARE * lines or lines - data > limit:
        parts = _parts_of_js(script, limit)
        hit = _hit(script.path, script.anchors.of_file(), lines, limit, parts)
        yield replace(hit, impact=5) if 2 * data > lines else hit


def _parts_of_js(script: Script, limit: float) -> Iterator[_Part]:
    in_code: set[int] = set()
    for statement in (child for child in script.tree.root.children if child.end):
        in_code.update(range(statement.line, statement.end_line + 1))
    # To move out nearly all of a file would change nothing.
    largest = min(limit, 0.75 * len(script.code_lines))
    for part in parts_of(script, script.tree.root, largest):
        yield _Part(describe(script, part), script.lines_of_code_in(part), script_header(part))
    elements = [element for element in script.elements if element.node is None]
    if elements:
        size = len(set(script.code_lines) - in_code)
        yield _Part("sections of the template", size, (elements[0].line, elements[0].end_line))


def _hit(path: str, anchor: Anchor, lines: int, limit: float, parts: Iterable[_Part]) -> Hit:
    chosen = _to_move(parts, excess=lines - limit)
    notes = listing([part.note for part in chosen])
    advice = f"; split off {notes}" if chosen else ""
    return Hit(
        f"{count(lines, 'line')} of code, over the limit of {limit:g}{advice}.",
        path,
        anchor=anchor,
        evidence=tuple(Evidence(path, *part.header, part.note) for part in chosen),
        impact=5 + (lines > 2 * limit) + (lines > 4 * limit),
        remedy=Remedy(
            f"Move {listing([part.name for part in chosen]) or 'some code'} out of {path}",
            first_step=f"Move {chosen[0].note} into a file of its own." if chosen else "",
        ),
    )


def _to_move(parts: Iterable[_Part], excess: float) -> list[_Part]:
    """The largest parts, as few as bring the file within the limit."""
    chosen: list[_Part] = []
    for part in sorted(parts, key=lambda one: -one.size):
        if excess <= 0 or len(chosen) == _MOST_PARTS:
            break
        chosen.append(part)
        excess -= part.size
    return chosen


def _parts(module: PythonModule, limit: float) -> Iterator[ast.stmt]:
    """A class that would be too large for a file of its own is taken method by method."""
    for statement in module.tree.root.body:
        if isinstance(statement, ast.ClassDef) and module.lines_of_code_in(statement) > limit:
            yield from (node for node in statement.body if not is_docstring(node))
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


RULE = DocumentedRule(
    id="large-file",
    phase="patterns",
    category="architecture",
    summary="A file has over 300 lines of code.",
    cure="Move the parts named into modules of their own.",
    impact=5,
    effort=4,
    confidence=1.0,
    limit=300,
    aliases=("eslint:max-lines", "biome:*/noExcessiveLinesPerFile"),
    innovation=3,
    tags=("structure", "refactoring"),
    checks=(FileCheck(PYTHON, find), FileCheck(JAVASCRIPT, find_in_js)),
    module=__file__,
)
