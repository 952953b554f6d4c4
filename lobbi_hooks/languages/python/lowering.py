"""Rewrites syntax newer than the running Python into older syntax, keeping every line in place."""

import ast
import re
from collections.abc import Iterator, Sequence

import libcst as cst

_STRING_CALL = "__lobbi_string__"
_FIELD_CALL = "__lobbi_field__"
_TEMPLATE_CALL = "__lobbi_template__"
# libcst's parser recurses on the C stack, and a hostile file could overflow it.
_MOST_BRACKETS = 100
_MOST_OPERATORS = 1000


def lower(text: str) -> str:
    """Raises `SyntaxError` if the text is no Python of any supported version."""
    _refuse_extremes(text)
    try:
        module = cst.parse_module(text)
        return module.visit(_Lowering(module)).code
    except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError) as error:
        raise SyntaxError from error


def restore_strings(tree: ast.Module) -> ast.Module:
    """Turn the calls that stand for f-strings back into `JoinedStr` nodes."""
    return ast.fix_missing_locations(_Restoring().visit(tree))  # type: ignore[no-any-return]


def _refuse_extremes(text: str) -> None:
    depth = 0
    for bracket in re.findall(r"[][(){}]", text):
        depth = depth + 1 if bracket in "[({" else max(0, depth - 1)
        if depth > _MOST_BRACKETS:
            raise RecursionError
    if any(len(re.findall(r"[-+*/|&~.%]", line)) > _MOST_OPERATORS for line in text.split("\n")):
        raise RecursionError


class _Lowering(cst.CSTTransformer):
    def __init__(self, module: cst.Module) -> None:
        self._code = module.code_for_node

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

    def leave_Tuple(self, _: cst.Tuple, node: cst.Tuple) -> cst.Tuple:  # noqa: N802
        """`except A, B:` needs parentheses, and no other tuple minds them."""
        if node.lpar:
            return node
        return node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])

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
        return node  # type: ignore[return-value]

    def _as_call(self, node: cst.BaseString) -> cst.BaseExpression:
        """A string with fields as a call that holds its text and its expressions."""
        pieces = list(_pieces(node))
        strings = [piece for piece in pieces if isinstance(piece, cst.BaseString)]
        if all(isinstance(string, cst.SimpleString) for string in strings):
            return node
        is_template = any(isinstance(string, cst.TemplatedString) for string in strings)
        arguments = "".join(self._arguments(piece) for piece in pieces)
        call = cst.parse_expression(
            f"{_TEMPLATE_CALL if is_template else _STRING_CALL}({arguments})"
        )
        return call.with_changes(lpar=node.lpar, rpar=node.rpar)

    def _arguments(self, piece: cst.CSTNode) -> str:
        if isinstance(piece, cst.FormattedString | cst.TemplatedString):
            return self._parts(piece.parts, raw="r" in piece.prefix)
        return self._code(piece) + ("," if isinstance(piece, cst.SimpleString) else "")

    def _parts(self, parts: Sequence[cst.CSTNode], *, raw: bool) -> str:
        written = []
        for part in parts:
            if isinstance(part, cst.FormattedStringExpression | cst.TemplatedStringExpression):
                before = self._code(part.whitespace_before_expression)
                after = self._code(part.whitespace_after_expression)
                value = part.expression.visit(self)
                assert isinstance(value, cst.CSTNode)
                spec = self._parts(part.format_spec or (), raw=raw)
                field = f"{_FIELD_CALL}(({before}{self._code(value)}{after}),"
                written.append(f"{field}{part.conversion!r},{spec}),")
            else:
                written.append(_literal(self._code(part), raw=raw) + ",")
        return "".join(written)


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


class _Restoring(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        name = node.func.id if isinstance(node.func, ast.Name) else ""
        if name == _STRING_CALL:
            return _joined(node.args, node)
        if name == _FIELD_CALL:
            value, conversion, *spec = node.args
            letter = ast.literal_eval(conversion)
            format_spec = _joined(spec, node) if spec else None
            field = ast.FormattedValue(value, ord(letter) if letter else -1, format_spec)
            return ast.copy_location(field, node)
        return node


def _joined(parts: Sequence[ast.expr], place: ast.expr) -> ast.JoinedStr:
    values: list[ast.expr] = []
    for part in parts:
        last = values[-1] if values else None
        if isinstance(part, ast.Constant) and isinstance(last, ast.Constant):
            last.value = f"{last.value!s}{part.value!s}"
        else:
            values.append(part)
    return ast.copy_location(ast.JoinedStr(values), place)
