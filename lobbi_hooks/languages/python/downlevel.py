"""Rewrites syntax newer than the running Python into older syntax, keeping every line in place."""

import re
from collections.abc import Iterator, Sequence

import libcst as cst

from lobbi_hooks.languages.python.placeholders import (
    FIELD_CALL,
    LAZY,
    STAR_CALL,
    STRING_CALL,
    TEMPLATE_CALL,
)

# libcst's parser recurses on the C stack, and a hostile file could overflow it.
_MOST_BRACKETS = 100
_MOST_OPERATORS = 1000
_MOST_ATTEMPTS = 25
_NEEDS_PARENTHESES = r"expression cannot be used here at byte range (\d+)\.\.(\d+)"
_COMMENT_OR_STRING = (
    r"#.*|(?P<has_fields>\b(?i:r?[ft]r?))?"
    r"(?:(?P<long>\"{3}|'{3})[\s\S]*?(?P=long)|(?P<short>[\"'])(?:\\.|[^\\\n])*?(?P=short))"
)


def downleveled(text: str) -> str:
    """Raises `SyntaxError` if the text is no Python of any supported version."""
    _refuse_extremes(text)
    try:
        module = _parse(text)
        return module.visit(_Downleveling(module)).code
    except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError) as error:
        message = getattr(error, "message", str(error))
        refusal = SyntaxError(message)
        # Its tokenizer puts every error on the first line.
        if isinstance(error, cst.ParserSyntaxError) and message.startswith("parser error"):
            refusal.lineno = error.raw_line
        raise refusal from error


def _parse(text: str, attempts: int = _MOST_ATTEMPTS) -> cst.Module:
    try:
        return cst.parse_module(text)
    except cst.CSTLogicError:
        return cst.parse_module(_with_templates_added(text))
    except cst.ParserSyntaxError as error:
        if attempts and (clearer := _with_unpacked_parenthesized(text, error.message)):
            return _parse(clearer, attempts - 1)
        raise


def _with_unpacked_parenthesized(text: str, message: str) -> str | None:
    """libcst wants parentheses in `{**a or b for a in c}`, which Python does not."""
    if (refused := re.search(_NEEDS_PARENTHESES, message)) is None:
        return None
    data, start, end = text.encode(), int(refused[1]), int(refused[2])
    is_element = re.match(rb"(?:\s|#.*)*+(?:async|for)\b", data[end:])
    return (
        (b"%s(%s)%s" % (data[:start], data[start:end], data[end:])).decode() if is_element else None
    )


def _with_templates_added(text: str) -> str:
    """libcst fails on adjacent t-strings, so they are joined by `+`, which means the same."""
    pieces, done, follows_one = [], 0, False
    for match in re.finditer(_COMMENT_OR_STRING, text):
        between = text[done : match.start()]
        is_template = "t" in (match["has_fields"] or "").lower()
        follows_one = follows_one and not between.strip(" \t\n\\")
        pieces += [between, "+" * (is_template and follows_one), match[0]]
        follows_one = is_template or (follows_one and match[0].startswith("#"))
        done = match.end()
    return "".join([*pieces, text[done:]])


def _refuse_extremes(text: str) -> None:
    text = re.sub(_COMMENT_OR_STRING, lambda match: match[0] if match["has_fields"] else "", text)
    depth = 0
    for bracket in re.findall(r"[][(){}]", text):
        depth = depth + 1 if bracket in "[({" else max(0, depth - 1)
        if depth > _MOST_BRACKETS:
            raise RecursionError
    if any(len(re.findall(r"[-+*/|&~.%]", line)) > _MOST_OPERATORS for line in text.split("\n")):
        raise RecursionError


class _Downleveling(cst.CSTTransformer):
    def __init__(self, module: cst.Module) -> None:
        self._code = module.code_for_node
        self._is_in_pattern = False

    def _gap(self, *nodes: cst.CSTNode | None) -> cst.SimpleWhitespace:
        """Whitespace with as many line breaks as the nodes have."""
        breaks = sum(self._code(node).count("\n") for node in nodes if node)
        return cst.SimpleWhitespace(" \\\n" * breaks)

    def leave_FunctionDef(self, _: cst.FunctionDef, node: cst.FunctionDef) -> cst.FunctionDef:  # noqa: N802
        gap = self._gap(node.whitespace_after_name, node.type_parameters)
        return node.with_changes(type_parameters=None, whitespace_after_name=gap)

    def leave_ClassDef(self, _: cst.ClassDef, node: cst.ClassDef) -> cst.ClassDef:  # noqa: N802
        gap = self._gap(node.whitespace_after_name, node.type_parameters)
        return node.with_changes(type_parameters=None, whitespace_after_name=gap)

    def leave_TypeAlias(self, _: cst.TypeAlias, node: cst.TypeAlias) -> cst.Assign:  # noqa: N802
        breaks = self._code(node).count("\n") - self._code(node.value).count("\n")
        gap = cst.SimpleWhitespace(" \\\n" * breaks)
        target = cst.AssignTarget(node.name, whitespace_before_equal=gap)
        return cst.Assign([target], node.value, semicolon=node.semicolon)

    def leave_ExceptHandler(self, _: cst.CSTNode, node: cst.ExceptHandler) -> cst.ExceptHandler:  # noqa: N802
        return node.with_changes(type=_parenthesized(node.type))

    def leave_ExceptStarHandler(  # noqa: N802
        self, _: cst.CSTNode, node: cst.ExceptStarHandler
    ) -> cst.ExceptStarHandler:
        return node.with_changes(type=_parenthesized(node.type))

    def leave_LazyImport(self, _: cst.CSTNode, node: cst.LazyImport) -> cst.Import:  # noqa: N802
        gap = self._gap(node.whitespace_after_lazy, node.whitespace_after_import)
        names = [cst.ImportAlias(cst.Name(LAZY)), *node.names]
        return cst.Import(names, node.semicolon, cst.SimpleWhitespace(f" {gap.value}"))

    def leave_LazyImportFrom(  # noqa: N802
        self, _: cst.CSTNode, node: cst.LazyImportFrom
    ) -> cst.BaseSmallStatement:
        if isinstance(node.names, cst.ImportStar):
            return node  # no Python takes it
        gap = self._gap(node.whitespace_after_lazy, node.whitespace_after_from)
        return cst.ImportFrom(
            node.module,
            [cst.ImportAlias(cst.Name(LAZY)), *node.names],
            node.relative,
            node.lpar,
            node.rpar,
            node.semicolon,
            cst.SimpleWhitespace(f" {gap.value}"),
            node.whitespace_before_import,
            node.whitespace_after_import,
        )

    def leave_StarredDictComp(self, _: cst.CSTNode, node: cst.StarredDictComp) -> cst.DictComp:  # noqa: N802
        brackets = {name: getattr(node, name) for name in ("lbrace", "rbrace", "lpar", "rpar")}
        return cst.DictComp(cst.Name("None"), _starred(node), node.for_in, **brackets)

    def visit_MatchCase_pattern(self, _: cst.MatchCase) -> None:  # noqa: N802
        self._is_in_pattern = True

    def leave_MatchCase_pattern(self, _: cst.MatchCase) -> None:  # noqa: N802
        self._is_in_pattern = False

    def leave_UnaryOperation(self, _: cst.CSTNode, node: cst.UnaryOperation) -> cst.BaseExpression:  # noqa: N802
        """`case +1` is `case 1`."""
        is_needless = self._is_in_pattern and isinstance(node.operator, cst.Plus)
        return node.expression.with_changes(lpar=node.lpar, rpar=node.rpar) if is_needless else node

    def visit_ConcatenatedString(self, _: cst.ConcatenatedString) -> bool:  # noqa: N802
        return False

    def visit_FormattedString(self, _: cst.FormattedString) -> bool:  # noqa: N802
        return False

    def visit_TemplatedString(self, _: cst.TemplatedString) -> bool:  # noqa: N802
        return False

    def on_leave(self, original_node: cst.CSTNodeT, updated_node: cst.CSTNodeT) -> cst.CSTNodeT:
        node = super().on_leave(original_node, updated_node)
        if isinstance(node, cst.ConcatenatedString | cst.FormattedString | cst.TemplatedString):
            return self._as_call(node)  # type: ignore[return-value]
        if isinstance(node, cst.BaseSimpleComp) and isinstance(node.elt, cst.StarredElement):
            return node.with_changes(elt=_starred(node.elt))
        return node  # type: ignore[return-value]

    def _as_call(self, node: cst.BaseString) -> cst.BaseExpression:
        """A string with fields as a call that holds its text and its expressions."""
        pieces = list(_pieces(node))
        strings = [piece for piece in pieces if isinstance(piece, cst.BaseString)]
        if all(isinstance(string, cst.SimpleString) for string in strings):
            return node
        is_template = any(isinstance(string, cst.TemplatedString) for string in strings)
        arguments = "".join(self._arguments(piece) for piece in pieces)
        call = cst.parse_expression(f"{TEMPLATE_CALL if is_template else STRING_CALL}({arguments})")
        # A keyword may touch a string, as in `not"a"`, but not a name.
        return _parenthesized(call.with_changes(lpar=node.lpar, rpar=node.rpar)) or call

    def _arguments(self, piece: cst.CSTNode) -> str:
        if isinstance(piece, cst.FormattedString | cst.TemplatedString):
            return self._parts(piece.parts, raw="r" in piece.prefix)
        return self._code(piece) + ("," if isinstance(piece, cst.SimpleString) else "")

    def _parts(self, parts: Sequence[cst.CSTNode], *, raw: bool) -> str:
        return "".join(
            self._field(part, raw=raw)
            if isinstance(part, cst.FormattedStringExpression | cst.TemplatedStringExpression)
            else _literal(self._code(part), raw=raw) + ","
            for part in parts
        )

    def _field(
        self, field: cst.FormattedStringExpression | cst.TemplatedStringExpression, *, raw: bool
    ) -> str:
        before = self._code(field.whitespace_before_expression)
        after = self._code(field.whitespace_after_expression)
        label, conversion = "", field.conversion
        if field.equal:
            equal = self._code(field.equal)
            label = f"{before + self._code(field.expression) + equal + after!r},"
            conversion = conversion or ("r" if field.format_spec is None else None)
            after = equal.replace("=", "", 1) + after
        value = field.expression.visit(self)
        assert isinstance(value, cst.CSTNode)
        code = self._code(value)
        spec = "" if field.format_spec is None else "'',"
        spec += self._parts(field.format_spec or (), raw=raw)
        return f"{label}{FIELD_CALL}(({before}{code}{after}),{conversion!r},{spec}),"


def _starred(node: cst.StarredElement | cst.StarredDictComp) -> cst.Call:
    space = node.whitespace_before_value
    return cst.Call(cst.Name(STAR_CALL), [cst.Arg(node.value)], whitespace_before_args=space)


def _parenthesized(node: cst.BaseExpression | None) -> cst.BaseExpression | None:
    if node is None or node.lpar:
        return node
    return node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


def _pieces(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The strings of an implicit concatenation, and the whitespace and comments between them."""
    while isinstance(node, cst.ConcatenatedString):
        yield node.left
        yield node.whitespace_between
        node = node.right
    yield node


def _literal(text: str, *, raw: bool) -> str:
    """The literal part of an f-string as a plain string on as many lines."""
    text = text.replace("{{", "{").replace("}}", "}")
    if raw:
        text = text.replace("\\", "\\\\")
    escaped = re.sub(
        r'\\.|["\\]', lambda m: m[0] if len(m[0]) == 2 else "\\" + m[0], text, flags=re.S
    )
    return f'"""{escaped}"""'
