"""One parsed Python file: what rules ask instead of walking its tree."""

import ast
import io
import re
import tokenize
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

from lobbi_hooks.core.finding import Anchor
from lobbi_hooks.languages.generated import says_generated
from lobbi_hooks.languages.hits import HitsInCode
from lobbi_hooks.languages.python import parsing
from lobbi_hooks.languages.python.anchors import Anchors
from lobbi_hooks.languages.python.names import Names
from lobbi_hooks.languages.python.tree import DEFINITIONS, FUNCTIONS, Tree, is_docstring
from lobbi_hooks.languages.source import OWN_CODE, Outline, Role, SourceFile
from lobbi_hooks.languages.suppressions import MARKER, Comment, has_marker, suppressions_in
from lobbi_hooks.languages.tokens import (
    refuse_too_long_functions,
    refuse_too_many_pairs,
    refuse_too_many_tokens,
)

# After code whose strings, having no escapes or fields, are told without the tokenizer.
_PLAIN_COMMENT = r"""(?:[^#"']|"[^"\\{]*"|'[^'\\{]*')*+(#.*)"""
_NAMES_WORTH_COUNTING = 2000
_ALEMBIC = r"(?m)^down_revision\b"


class PythonModule(HitsInCode[ast.AST]):
    def __init__(self, file: SourceFile) -> None:
        self.path = file.path
        self.data = file.data
        self.text = parsing.decode(file.data)
        refuse_too_many_tokens(file.data)
        root, self._tokenizable = parsing.parse(self.text)
        self.tree = Tree(root)
        if len(self.tree.nodes(ast.Name)) > _NAMES_WORTH_COUNTING:
            refuse_too_many_pairs(self._variables(ast.Store), self._variables(ast.Load))
            owners = map(self.tree.owner, self.tree.nodes(*ast.stmt.__subclasses__()))
            refuse_too_long_functions(owner for owner in owners if isinstance(owner, FUNCTIONS))
        self.anchors = Anchors(self.tree, lambda: self.names)
        self.role = self._corrected(file.role)

    def _variables(self, context: type[ast.expr_context]) -> Iterator[tuple[ast.AST, str]]:
        names = (name for name in self.tree.nodes(ast.Name) if isinstance(name.ctx, context))
        return ((self.tree.scope(name), name.id) for name in names)

    def _corrected(self, role: Role) -> Role:
        if role not in OWN_CODE:
            return role
        if "down_revision" in self.text and re.search(_ALEMBIC, self.text):
            return Role.MIGRATION
        first = next((node for node in self.tree.root.body if not is_docstring(node)), None)
        header = "\n".join(self.lines[: min(15, first.lineno - 1 if first else 15)])[:2000]
        return Role.GENERATED if says_generated(header) else role

    @cached_property
    def names(self) -> Names:
        return Names(self.tree)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def tokens(self) -> list[tokenize.TokenInfo]:
        """Slow to make: look at `text` first to see whether they are needed."""
        return list(tokenize.generate_tokens(io.StringIO(self._tokenizable).readline))

    @cached_property
    def _comments(self) -> list[Comment]:
        return [
            Comment(token.start[0], token.string, alone=self._starts_with_hash(token.start[0]))
            for token in self.tokens
            if token.type == tokenize.COMMENT
        ]

    def _starts_with_hash(self, line: int) -> bool:
        return self.lines[line - 1].lstrip().startswith("#")

    def comments(self, pattern: re.Pattern[str]) -> list[Comment]:
        """The comments in which the pattern is found."""
        marked = {
            number: line
            for number, line in enumerate(self.lines, 1)
            if "#" in line and pattern.search(line[line.index("#") :])
        }
        plain = [
            Comment(number, found[1], alone=self._starts_with_hash(number))
            for number, line in marked.items()
            if (found := re.match(_PLAIN_COMMENT, line)) and number not in self._long_strings
        ]
        comments = plain if len(plain) == len(marked) else self._comments
        return [comment for comment in comments if pattern.search(comment.text)]

    @cached_property
    def code_lines(self) -> list[int]:
        """The numbers of the lines that are not blank, comment or docstring, in order."""
        starts = {n: text[0] for n, line in enumerate(self.lines, 1) if (text := line.strip())}
        comments = {number for number, start in starts.items() if start == "#"}
        docstrings = set(self._docstring_lines())
        if any(number in self._long_strings for number in comments - docstrings):
            comments &= {comment.line for comment in self._comments}
        return sorted(starts.keys() - comments - docstrings)

    def _docstring_lines(self) -> Iterator[int]:
        for statement in filter(is_docstring, self.tree.nodes(ast.Expr)):
            first, last = span(statement)
            shares_line = self.lines[first - 1][: statement.col_offset].strip()
            yield from range(first + bool(shares_line), last + 1)

    @cached_property
    def _long_strings(self) -> set[int]:
        """The lines of the strings that have several."""
        strings = (*self.tree.nodes(ast.Constant), *self.tree.nodes(ast.JoinedStr))
        spans = (span(text) for text in strings if text.lineno != text.end_lineno)
        return {number for first, last in spans for number in range(first, last + 1)}

    def lines_of_code_in(self, node: ast.AST) -> int:
        first, last = span(node)
        return bisect_right(self.code_lines, last) - bisect_left(self.code_lines, first)

    def outline(self) -> Outline:
        comments = self.comments(MARKER) if has_marker(self.text) else []
        return Outline(self.role, len(self.code_lines), suppressions_in(comments, self.lines))

    def _anchor_of(self, node: ast.AST) -> Anchor:
        anchors = self.anchors
        return anchors.of_definition(node) if isinstance(node, DEFINITIONS) else anchors.of(node)

    def _lines_of(self, node: ast.AST) -> tuple[int, int]:
        return header_span(node)


def span(node: ast.AST) -> tuple[int, int]:
    first: int = getattr(node, "lineno", 1)
    return first, getattr(node, "end_lineno", None) or first


def header_span(node: ast.AST) -> tuple[int, int]:
    """The lines of a node, less the body of a compound statement."""
    first, last = span(node)
    if isinstance(node, ast.Match):
        return first, span(node.subject)[1]
    body = getattr(node, "body", None)
    if not isinstance(body, list):
        return first, last
    parts = [
        n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.stmt | ast.excepthandler)
    ]
    ends = [span(n)[1] for part in parts for n in ast.walk(part) if hasattr(n, "lineno")]
    # A signature may close on a line of its own, below its last parameter.
    end = max([first, *ends])
    return first, end if end == first else min(end + 1, max(end, body[0].lineno - 1))
