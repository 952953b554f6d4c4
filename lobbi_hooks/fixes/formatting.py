"""Keeping an edit as black, ruff and isort would write it, in the layouts that they agree on."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import pairwise

from lobbi_hooks.fixes import Advised
from lobbi_hooks.fixes.draft import UnsureError, read
from lobbi_hooks.fixes.layout import import_key
from lobbi_hooks.fixes.style import Style
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.bindings import import_source
from lobbi_hooks.languages.python.module import header_span
from lobbi_hooks.languages.python.tree import COMPREHENSIONS

_STEP = "    "
_ISORT_WIDTH = 79
_SOURCE = r"(for [\w, ]+? in )(.+)"
_OPENING_OR_MEMBER = r" +([\w =.]+\(|[\w.\"']+,)"
_LAYOUT = "a formatter might lay the new code out differently"
_ORDER = "an import sorter might want the new import elsewhere"


def formatted(path: str, before: bytes, after: bytes, style: Style) -> bytes | Advised:
    old, new = read(path, before), read(path, after)
    lines = after.splitlines(keepends=True)
    edits = SequenceMatcher(None, old.lines, new.lines, autojunk=False).get_opcodes()
    for kind, first, last, start, end in reversed(edits):
        gone = "\n".join(old.lines[first:last])
        for at in range(start, end) if kind != "equal" else ():
            try:
                wrapped = _laid_out(new, at + 1, gone, style)
            except UnsureError as error:
                if style.has_sorter if str(error) == _ORDER else style.has_formatter:
                    return Advised(str(error), after)
                continue
            if len(wrapped) > 1:
                ending = b"\r\n" if b"\r\n" in after else b"\n"
                rest = lines[at][len(lines[at].rstrip(b"\r\n")) :]
                lines[at] = ending.join(map(str.encode, wrapped)) + rest
    return b"".join(lines)


def _laid_out(module: PythonModule, number: int, gone: str, style: Style) -> list[str]:
    """The lines for a changed line. `gone` is the code that it and its neighbours replace."""
    line, width = module.lines[number - 1], min(style.widths)
    statement = _statement_at(module, number)
    if statement is None or not line.strip():
        return [line]
    first, last = header_span(statement)
    if isinstance(statement, ast.ImportFrom):
        _check_import(module, statement, style, is_new=not gone)
        width = min(width, _ISORT_WIDTH)
    elif isinstance(statement, ast.Import) and style.has_own_import_order:
        raise UnsureError(_ORDER)
    elif first != last and not (first < number < last and _has_only_grown(line, gone)):
        # After a trailing comma, each member keeps a line of its own.
        is_spread = module.lines[last - 2].endswith(",")
        if not (is_spread and re.fullmatch(_OPENING_OR_MEMBER, line)):
            raise UnsureError(_LAYOUT)
    if style.has_single_quotes and line.count('"') > gone.count('"'):
        raise UnsureError(_LAYOUT)
    if _width(line) <= width:
        return [line]
    return _fitted(module, statement, number, width, style)


def _fitted(
    module: PythonModule, statement: ast.stmt, number: int, width: int, style: Style
) -> list[str]:
    line, (first, last) = module.lines[number - 1], header_span(statement)
    if any(token.type == tokenize.COMMENT for _, token in _tokens(line)):
        raise UnsureError("the line would need wrapping, which would move its comment")
    is_known = len(style.widths) == 1 and line.isascii() and _indents_by_four(module)
    layouts = _clauses_within(module, number) if first != last else _wrapped(statement, line)
    fitting = is_known and next(
        (layout for layout in layouts if max(map(len, layout)) <= width), None
    )
    if not fitting:
        raise UnsureError(f"the line would pass {width} columns, and {_LAYOUT}")
    return fitting


def _statement_at(module: PythonModule, number: int) -> ast.stmt | None:
    """The innermost, unless the line is only in its body."""
    nodes = reversed(module.tree.subtree(module.tree.root))
    above = (node for node in nodes if isinstance(node, ast.stmt) and node.lineno <= number)
    return next((statement for statement in above if number <= header_span(statement)[1]), None)


def _has_only_grown(line: str, gone: str) -> bool:
    """Whether the edit only added code, so that the brackets around it break as before."""
    is_longer = "\n" not in gone and len(line) > len(gone)
    is_crowded = gone.lstrip().startswith(".") and line.count(").") > gone.count(").")
    return is_longer and not is_crowded and _is_balanced(line)


def _width(line: str) -> int:
    """An upper bound on a line's columns: a character beyond ASCII may take two."""
    return len(line.expandtabs(8)) + sum(not char.isascii() for char in line)


def _indents_by_four(module: PythonModule) -> bool:
    bodies = (function.body[0] for function in module.tree.functions() if not function.col_offset)
    return "\t" not in module.text and all(body.col_offset == len(_STEP) for body in bodies)


def _tokens(code: str) -> Iterator[tuple[int, tokenize.TokenInfo]]:
    """Each token with its depth in brackets. A bracket has the depth outside it."""
    depth = 0
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            bracket = token.string if token.type == tokenize.OP else ""
            depth -= bracket in (")", "]", "}")
            yield depth, token
            depth += bracket in ("(", "[", "{")


def _is_balanced(line: str) -> bool:
    tokens = list(_tokens(line))
    return tokens[-1][1].type == tokenize.ENDMARKER and min(depth for depth, _ in tokens) == 0


def _pieces(code: str, starts: list[int], margin: str) -> list[str]:
    return [margin + code[start:end].strip() for start, end in pairwise([0, *starts, len(code)])]


def _clauses(code: str, margin: str) -> Iterator[list[str]]:
    """The inside of a comprehension, with each `for` and `if` on a line of its own."""
    words = [(token.string, token.start[1]) for depth, token in _tokens(code) if not depth]
    loops = [at for word, at in words if word == "for" and code[:at].strip()]
    if loops and not code.lstrip().startswith(("for ", "if ")):
        starts = [at for word, at in words if word in ("for", "if") and at >= loops[0]]
        clauses = _pieces(code, starts, margin)
        yield clauses
        if source := re.fullmatch(_SOURCE, clauses[1].strip()):
            links = _chain_layouts(source[1], source[2], margin)
            yield from ([clauses[0], *link, *clauses[2:]] for link in links)


def _chain_layouts(head: str, chain: str, margin: str) -> Iterator[list[str]]:
    """Within brackets: a call on each line or, if there are only two, the last one opened."""
    outer = [token for depth, token in _tokens(chain) if not depth and token.type == tokenize.OP]
    if not _is_chain(ast.parse(chain, mode="eval").body):
        return
    if len(dots := _dots(outer)) > 1:
        yield _pieces(head + chain, [len(head) + dot for dot in dots], margin)
    elif body := chain[outer[-2].end[1] : -1]:
        yield [margin + head + chain[: outer[-2].end[1]], margin + _STEP + body, f"{margin})"]


def _dots(operators: list[tokenize.TokenInfo]) -> list[int]:
    """Where a formatter may break a chain: before each dot that follows a call."""
    return [b.start[1] for a, b in pairwise(operators) if (a.string, b.string) == (")", ".")]


def _clauses_within(module: PythonModule, number: int) -> Iterator[list[str]]:
    above, line, below = module.lines[number - 2 : number + 1]
    if above.endswith(("(", "[", "{")) and below.lstrip().startswith((")", "]", "}")):
        yield from _clauses(line, line[: len(line) - len(line.lstrip())])


def _wrapped(statement: ast.stmt, line: str) -> Iterator[list[str]]:
    """The layouts of a statement that is too long, in the order in which formatters try them."""
    match statement:
        case (
            ast.Return(ast.expr() as value)
            | ast.Assign([ast.Name()], value)
            | ast.For(iter=value)
            | ast.Expr(ast.Await() as value)
        ):
            value = value.value if isinstance(value, ast.Await) else value
        case _:
            return
    margin, start, end = line[: statement.col_offset], value.col_offset, value.end_col_offset
    if margin.strip() or line[end:] not in ("", ":"):
        return
    code, inner = line[start:end], margin + _STEP
    outer = [token for depth, token in _tokens(code) if not depth and token.type == tokenize.OP]
    dots = _dots(outer)
    if isinstance(value, ast.Call) and len(dots) > 1 and _is_chain(value):
        head, tail = f"{line[:start]}(", f"{margin}){line[end:]}"
        yield [head, inner + code, tail]
        yield [head, *_pieces(code, dots, inner), tail]
    elif isinstance(value, COMPREHENSIONS) or (_is_chain(value) and len(dots) <= 1 and outer):
        opening = start + outer[-2].end[1]
        head, body, tail = (
            line[:opening],
            line[opening : start + len(code) - 1],
            code[-1] + line[end:],
        )
        if body:
            yield [head, inner + body, margin + tail]
            yield from ([head, *clause, margin + tail] for clause in _clauses(body, inner))


def _is_chain(node: ast.expr) -> bool:
    """Calls and attributes from a name or a string, which end in a call."""
    is_call = isinstance(node, ast.Call)
    while isinstance(node, ast.Call | ast.Attribute):
        node = node.func if isinstance(node, ast.Call) else node.value
    return is_call and isinstance(node, ast.Name | ast.Constant)


def _check_import(
    module: PythonModule, statement: ast.ImportFrom, style: Style, *, is_new: bool
) -> None:
    """It is in order among the imports from its package, which tell its section."""
    source = import_source(statement)
    names = [alias.name for alias in statement.names if not alias.asname]
    kin = [
        node
        for node in module.tree.root.body
        if isinstance(node, ast.ImportFrom)
        and import_source(node).partition(".")[0] == source.partition(".")[0]
    ]
    sources = list(map(import_source, kin))
    is_sorted = len(names) == len(statement.names) and names == sorted(names, key=import_key)
    is_placed = len(kin) > 1 and sources == sorted(sources)
    is_placed &= all((a.end_lineno or 0) + 1 == b.lineno for a, b in pairwise(kin))
    is_placed &= not module.lines[statement.lineno - 2].startswith("#")
    is_alone = sources.count(source) == 1
    if style.has_own_import_order or not (is_sorted and is_alone and (is_placed or not is_new)):
        raise UnsureError(_ORDER)
