"""One file under repair. Its `ast` tree says what to change, and libcst changes only that."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from lobbi_hooks.core.finding import Evidence, Finding
from lobbi_hooks.fixes.layout import with_import
from lobbi_hooks.languages.python import PythonModule, parsing
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.python.tree import DEFINITIONS
from lobbi_hooks.languages.source import Role, SourceFile

_Span = tuple[bool, int, int, int, int]
"""Whether it is a statement, then its first and last line, each with the column."""
Edit = Callable[[Any], Any]
_DROPPED = cst.Pass()


class UnsureError(Exception):
    """The rewrite might change what the code does. The message says why, as a clause."""


@lru_cache(maxsize=2)
def read(path: str, data: bytes) -> PythonModule:
    """Parse a file, or reuse the last parse: consecutive cures are mostly in one file."""
    return PythonModule(SourceFile(path, Role.SOURCE, data))


@lru_cache(maxsize=1)
def _concrete(data: bytes) -> cst.Module:
    file = cst.parse_module(data)
    if file.bytes != data:
        raise UnsureError("libcst would alter other bytes of this file")
    return file


class Draft:
    def __init__(self, finding: Finding, place: Evidence, data: bytes) -> None:
        self.place = place
        self.module = read(place.path, data)
        self.tree = self.module.tree
        self.names = self.module.names
        self.imports: dict[tuple[str, str], None] = {}
        """To be added: each a module, and a name from it or an empty one."""
        self.doubt = ""
        """Why the rewrite is only advice, as a clause."""
        self._operands = finding.remedy.operands if finding.remedy else ()
        self._edits: dict[_Span, list[Edit]] = defaultdict(list)

    def given(self, kind: str) -> list[str]:
        """The remedy's operands that are written `kind:value`."""
        pairs = (operand.partition(":") for operand in self._operands)
        return [value for key, _, value in pairs if key == kind]

    @contextmanager
    def proof(self) -> Iterator[None]:
        """A block of safety checks. If one fails, the rewrite is still made, but only as advice."""
        try:
            yield
        except UnsureError as error:
            self.doubt = self.doubt or str(error)

    def quoted(self, name: str) -> str:
        """In the quotation marks that the file mostly uses."""
        strings = [node for node in self.tree.nodes(ast.Constant) if isinstance(node.value, str)]
        plain = (string for string in strings if not {"'", '"'} & set(str(string.value)))
        lines = self.module.lines
        starts = [lines[node.lineno - 1].encode()[node.col_offset :][:3] for node in plain]
        marks = [start[:1] for start in starts if start != b'"""']
        return f"'{name}'" if marks.count(b"'") > marks.count(b'"') else f'"{name}"'

    def edit(self, node: ast.expr | ast.stmt, change: Edit) -> None:
        """`change` takes the libcst node. Parentheses around it stay around the result."""
        first, last = node.lineno, node.end_lineno or node.lineno
        start, end = self._column(first, node.col_offset), self._column(last, node.end_col_offset)
        self._edits[isinstance(node, ast.stmt), first, start, last, end].append(change)

    def drop(self, statement: ast.stmt) -> None:
        self.edit(statement, lambda _: _DROPPED)

    def _column(self, line: int, offset: int | None) -> int:
        """`ast` counts bytes, and libcst characters."""
        return len(self.module.lines[line - 1].encode()[:offset].decode(errors="ignore"))

    def result(self) -> bytes:
        try:
            before = _concrete(self.module.data)
            editor = _Editor(self._edits)
            after = self._edited(before, editor)
            for module, name in self.imports:
                after = with_import(after, module, name)
            data = after.bytes
        except (cst.ParserSyntaxError, RecursionError, UnicodeError) as error:
            raise UnsureError("libcst cannot read or write this file") from error
        if editor.waiting:
            raise UnsureError("libcst does not find the code where Python does")
        parsing.parse(parsing.decode(data))
        return data

    def _edited(self, file: cst.Module, editor: "_Editor") -> cst.Module:
        """Positions are slow to work out, so a definition that holds every edit is taken alone."""
        written = [stmt for stmt in self.tree.root.body if isinstance(stmt, DEFINITIONS)]
        parsed = [
            statement
            for statement in file.body
            if isinstance(statement, cst.FunctionDef | cst.ClassDef)
        ]
        for node, own in zip(written, parsed, strict=False):
            if all(node.lineno <= line <= span(node)[1] for _, line, *_ in self._edits):
                above = "".join(map(file.code_for_node, (*own.leading_lines, *own.decorators)))
                lines = (
                    node.lineno
                    - 1
                    - len(above.encode().splitlines())
                    - len(own.lines_after_decorators)
                )
                part = file.with_changes(header=[cst.EmptyLine()] * lines, body=[own], footer=())
                (new,) = MetadataWrapper(part, unsafe_skip_copy=True).visit(editor).body
                return file.with_changes(
                    body=[new if statement is own else statement for statement in file.body]
                )
        return MetadataWrapper(file, unsafe_skip_copy=True).visit(editor)


class _Editor(cst.CSTTransformer):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, edits: dict[_Span, list[Edit]]) -> None:
        self.waiting = dict(edits)

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        if isinstance(original_node, cst.IndentedBlock | cst.Module):
            return _without_dropped_lines(updated_node)
        if isinstance(original_node, cst.SimpleStatementLine | cst.SimpleStatementSuite):
            return _without_dropped(updated_node)
        is_statement = isinstance(original_node, cst.BaseSmallStatement | cst.ClassDef)
        if not is_statement and not isinstance(original_node, cst.BaseExpression):
            return updated_node
        at = self.get_metadata(PositionProvider, original_node)
        span = is_statement, at.start.line, at.start.column, at.end.line, at.end.column
        for change in self.waiting.pop(span, ()):
            updated_node = _changed(updated_node, change)
            if not is_statement and _comments(updated_node) < _comments(original_node):
                raise UnsureError("a comment would be lost")
        return updated_node


def _changed(node: Any, change: Edit) -> Any:
    if isinstance(node, cst.Tuple | cst.ClassDef) or not getattr(node, "lpar", ()):
        return change(node)
    return change(node.with_changes(lpar=(), rpar=())).with_changes(lpar=node.lpar, rpar=node.rpar)


def _comments(node: cst.CSTNode) -> int:
    return isinstance(node, cst.Comment) + sum(map(_comments, node.children))


def _without_dropped(line: Any) -> Any:
    """A line that loses all its statements is left with one `pass`."""
    kept = [statement for statement in line.body if statement is not _DROPPED]
    if kept and line.body[-1] is _DROPPED:
        kept[-1] = kept[-1].with_changes(semicolon=cst.MaybeSentinel.DEFAULT)
    return line.with_changes(body=kept or [_DROPPED])


def _without_dropped_lines(block: Any) -> Any:
    """The comments above a dropped line stay, and the wider of the gaps around it."""
    body: list[Any] = []
    above: list[cst.EmptyLine] | None = None
    for line in block.body:
        leading = list(line.leading_lines)
        if above is not None:
            is_first = (
                not body and _gap(above) == len(above) and not (_is_file(block) and block.header)
            )
            above = [] if is_first else above
            shared = len(leading) if is_first else _gap(above[::-1])
            leading = above + leading[min(shared, _gap(leading)) :]
        is_needed = line is block.body[-1] and not body and not _is_file(block)
        if isinstance(line, cst.SimpleStatementLine) and line.body[0] is _DROPPED and not is_needed:
            above = leading
        else:
            body.append(line.with_changes(leading_lines=leading))
            above = None
    above = above or []
    return block.with_changes(
        body=body, footer=[*above[: len(above) - _gap(above[::-1])], *block.footer]
    )


def _is_file(block: Any) -> bool:
    return isinstance(block, cst.Module)


def _gap(lines: list[cst.EmptyLine]) -> int:
    """How many blank lines they start with."""
    return next((at for at, line in enumerate(lines) if line.comment), len(lines))
