"""radon's figures for a tree that is already parsed, and cheap bounds that spare most files."""

import ast
import re
import tokenize
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile
from math import log
from tokenize import TokenInfo

from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.python.tree import Function, Tree, is_docstring

_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_DECISIONS = (
    *_LOOPS,
    *(ast.If, ast.IfExp, ast.BoolOp, ast.Assert, ast.Try, ast.match_case, ast.comprehension),
)
_STATEMENTS = (*ast.stmt.__subclasses__(), ast.ExceptHandler, ast.match_case)
_WITH_COLON = (ast.Dict, ast.DictComp, ast.Slice, ast.Lambda, ast.AnnAssign)
_LAYOUT = {tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER}
_PLAIN_DOCSTRING = r'(?s)r?"""((?!""").)*"""'
# The index takes the sine of the share of comments: it falls below zero past the first of these
# percentages, and is lowest at the second.
_HARMLESS_SHARE, _WORST_SHARE = 229, 517.2


def complexity(function: Function) -> int:
    """What `radon cc` gives a function; inner functions and classes are not part of it."""
    from radon.complexity import cc_visit_ast

    return int(cc_visit_ast(function)[0].complexity)


def may_exceed(tree: Tree, limit: float) -> list[Function]:
    """At least the functions whose complexity is over the limit."""
    paths: Counter[Function | None] = Counter()
    for node in tree.nodes(*_DECISIONS):
        paths[tree.enclosing_function(node)] += _branches(node)
    return [function for function in tree.functions() if 1 + paths[function] > limit]


def branches_by_statement(tree: Tree, function: Function) -> Counter[ast.stmt]:
    """What each statement of a function, at any depth, adds to its complexity."""
    counts: Counter[ast.stmt] = Counter()
    for node in tree.within(function, *_DECISIONS):
        if tree.enclosing_function(node) is function:
            inside = takewhile(lambda one: one is not function, (node, *tree.ancestors(node)))
            counts.update(
                {inner: _branches(node) for inner in inside if isinstance(inner, ast.stmt)}
            )
    return counts


def flat_branches(tree: Tree, function: Function) -> int:
    """Those of each case, `elif` and outermost `if` that holds no other such statement or loop."""
    ifs = tree.within(function, ast.If)
    listed = [*function.body, *(test.orelse[0] for test in ifs if len(test.orelse) == 1)]
    listed_ifs = (statement for statement in listed if isinstance(statement, ast.If))
    clauses: list[ast.If | ast.match_case] = [*listed_ifs, *tree.within(function, ast.match_case)]
    total = 0
    for clause in (node for node in clauses if tree.enclosing_function(node) is function):
        parts = [clause.test, *clause.body] if isinstance(clause, ast.If) else clause.body
        inner = [node for part in parts for node in ast.walk(part) if isinstance(node, _DECISIONS)]
        if not any(isinstance(node, ast.stmt) for node in inner):
            total += 1 + sum(map(_branches, inner))
    return total


def _branches(node: ast.AST) -> int:
    if isinstance(node, ast.BoolOp):
        return len(node.values) - 1
    if isinstance(node, ast.comprehension):
        return len(node.ifs) + 1
    if isinstance(node, ast.Try):
        return len(node.handlers) + bool(node.orelse)
    return 1 + (isinstance(node, _LOOPS) and bool(node.orelse))


def maintainability(module: PythonModule) -> float:
    """What `radon mi` gives the file."""
    from radon.metrics import h_visit_ast, mi_compute
    from radon.visitors import ComplexityVisitor

    root = module.tree.root
    logical, share = _raw_counts(module)
    total = ComplexityVisitor.from_ast(root).total_complexity
    return float(mi_compute(h_visit_ast(root).total.volume, total, logical, share))


def least_maintainability(module: PythonModule, enough: float = 100) -> float:
    """A figure that the index cannot be under, from counts alone; the first that is `enough`."""
    tree = module.tree
    terms = 3 * len(tree.nodes(ast.BinOp, ast.UnaryOp, ast.AugAssign))
    terms += sum(1 + len(node.values) for node in tree.nodes(ast.BoolOp))
    terms += sum(1 + 2 * len(node.ops) for node in tree.nodes(ast.Compare))
    total = 1 + len(tree.functions()) + sum(map(_branches, tree.nodes(*_DECISIONS)))
    volume, logical = terms * terms.bit_length(), _most_logical_lines(tree)
    # The index's formula, with the term for comments at its worst: most files need no radon.
    worst = 171 - 5.2 * log(volume or 1) - 0.23 * total - 16.2 * log(logical or 1) - 50
    if (least := worst * 100 / 171) >= enough:
        return least
    from radon.metrics import mi_compute

    shares = _share_bounds(module)
    shares += [_WORST_SHARE] if shares[-1] > _HARMLESS_SHARE else []
    return float(min(mi_compute(volume, total, logical, share) for share in shares))


def _share_bounds(module: PythonModule) -> list[float]:
    """The least and the most that comments can be, as a percentage of source lines."""
    bare = (node.value for node in module.tree.nodes(ast.Expr) if not is_docstring(node))
    if any(
        isinstance(node, ast.JoinedStr | ast.Constant) and len(set(span(node))) > 1 for node in bare
    ):
        return [0, _WORST_SHARE]  # radon takes a bare f-string, or bytes, for a comment
    lines = [line.strip() for line in module.lines]
    code, filled = set(module.code_lines), sum(map(bool, lines))
    counted = {n for n, line in enumerate(lines, 1) if line.startswith("#")} - code
    for first, last in map(span, filter(is_docstring, module.tree.nodes(ast.Expr))):
        counted -= set(range(first, last + 1))
        if re.fullmatch(_PLAIN_DOCSTRING, "\n".join(lines[first - 1 : last])) and first < last:
            counted |= {n for n in range(first, last + 1) if lines[n - 1]}
    most = filled - len(code) + sum("#" in line for line in lines)
    return [100 * len(counted) / (filled or 1), 100 * most / len(code) if code else _WORST_SHARE]


def _most_logical_lines(tree: Tree) -> int:
    statements: list[ast.AST] = tree.nodes(*_STATEMENTS)
    clauses = sum(
        bool(getattr(statement, "orelse", ())) + bool(getattr(statement, "finalbody", ()))
        for statement in statements
    )
    decorators = sum(len(definition.decorator_list) for definition in tree.definitions())
    return len(statements) + clauses + decorators + len(tree.nodes(*_WITH_COLON))


def _raw_counts(module: PythonModule) -> tuple[int, float]:
    """Logical lines, and comments as a percentage of source lines.

    `radon.raw` gives the same, but tokenizes a statement again for each of its lines.
    """
    logical = source = 0
    comments = sum(token.type == tokenize.COMMENT for token in module.tokens)
    for tokens in _statements(module.tokens):
        lines = module.lines[tokens[0].start[0] - 1 : tokens[-1].end[0]]
        filled = sum(bool(line.strip()) for line in lines)
        if len(tokens) > 1 or tokens[0].type != tokenize.STRING:
            source += filled
        elif len(lines) > 1:
            comments += filled
        logical += _logical_lines([token.string for token in tokens if token.type not in _LAYOUT])
    return logical, 100 * comments / source if source else 0


def _statements(tokens: Iterable[TokenInfo]) -> Iterator[list[TokenInfo]]:
    pending: list[TokenInfo] = []
    for token in _with_whole_strings(tokens):
        if token.type == tokenize.NEWLINE and pending:
            yield pending
            pending = []
        elif pending or token.type not in (tokenize.NEWLINE, *_LAYOUT):
            pending.append(token)


def _with_whole_strings(tokens: Iterable[TokenInfo]) -> Iterator[TokenInfo]:
    """From Python 3.12 an f-string is many tokens, which would make the score depend on it."""
    opened: list[TokenInfo] = []
    for token in tokens:
        kind = tokenize.tok_name[token.type]
        if kind.endswith("STRING_START"):
            opened.append(token)
        elif kind.endswith("STRING_END"):
            token = opened.pop()._replace(type=tokenize.STRING, end=token.end)
        if not opened:
            yield token


def _logical_lines(words: list[str]) -> int:
    """radon counts two for a statement with a colon, unless the colon is its last token but one."""
    parts = groupby([*words, "<end>"], lambda word: word == ";")
    statements = [list(part) for is_separator, part in parts if not is_separator]
    return sum(1 + (":" in stmt and stmt[-2] != ":") for stmt in statements if stmt != ["<end>"])
