"""Reading the call that runs some SQL: its texts and values, and where they are written."""

import ast
import json
import re
from collections.abc import Iterator
from string import Formatter

from msgspec import Struct

from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    callee_of,
    function_of,
    properties_of,
    text_of,
)
from lobbi_hooks.languages.source import Role, SourceFile

_JS_RUNNERS = (".execute", ".query", ".all", ".get", ".run")
_TEXT = re.compile(r"(\w+\.)?text")
_PERCENT = re.compile(r"%(?:\((\w+)\))?[sd]")


class Value(Struct, frozen=True):
    code: str


_Pieces = list[str | Value]


class SqlCall(Struct, frozen=True, kw_only=True):
    file: bytes
    callee: str
    pieces: _Pieces
    span: tuple[int, int]
    """Of the expression that builds the SQL, in bytes."""
    end: int
    """Where the values go: after the call's first argument, or at the start of its options."""
    is_python: bool = False
    is_wrapped: bool = False
    """In SQLAlchemy's `text()`."""
    has_options: bool = False

    def rewritten(self, sql: str, values: str) -> str:
        start, stop = self.span
        literal = json.dumps(sql, ensure_ascii=False)
        if "\n" in sql and not re.search(r"[\\`]|\$\{|\"\"\"|\"$", sql):
            literal = f'"""{sql}"""' if self.is_python else f"`{sql}`"
        elif self.file.count(b"'") > self.file.count(b'"') and "'" not in sql:
            literal = f"'{literal[1:-1]}'"
        if values.startswith("replacements"):
            given = f" {values}," if self.has_options else f", {{ {values} }}"
        else:
            given = f", {values}"
        parts = self.file[:start], self.file[stop : self.end], self.file[self.end :]
        return "{}{literal}{}{given}{}".format(
            *(part.decode() for part in parts), literal=literal, given=given
        )


def in_python(text: str, place: Evidence) -> Iterator[SqlCall]:
    module, file = ast.parse(text), text.encode()
    starts = [0, *(match.end() for match in re.finditer(b"\n", file))]

    def span(node: ast.expr) -> tuple[int, int]:
        end = starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)
        return starts[node.lineno - 1] + node.col_offset, end

    for call in (node for node in ast.walk(module) if isinstance(node, ast.Call)):
        if (
            len(call.args) == 1
            and not call.keywords
            and call.lineno <= place.line <= (call.end_lineno or 0)
        ):
            callee, first = ast.unparse(call.func), call.args[0]
            is_text = isinstance(first, ast.Call) and _TEXT.fullmatch(ast.unparse(first.func))
            inner = (
                first.args[0] if isinstance(first, ast.Call) and is_text and first.args else first
            )
            if callee.endswith((".execute", ".raw")):
                built = _assigned(inner, module)
                yield SqlCall(
                    file=file,
                    callee=callee,
                    pieces=_python_pieces(built, text),
                    span=span(built),
                    end=span(first)[1],
                    is_python=True,
                    is_wrapped=inner is not first,
                )


def _assigned(node: ast.expr, module: ast.Module) -> ast.expr:
    """What a name holds, if it is set once, used once, and nothing that it reads changes."""
    functions = [
        list(ast.walk(other))
        for other in ast.walk(module)
        if isinstance(other, ast.FunctionDef | ast.AsyncFunctionDef)
        and other.lineno <= node.lineno <= (other.end_lineno or 0)
    ]
    nodes = functions[-1] if functions and isinstance(node, ast.Name) else []
    names = [one for one in nodes if isinstance(one, ast.Name)]
    uses = [name for name in names if name.id == getattr(node, "id", "")]
    for one in nodes if len(uses) == 2 else ():
        if isinstance(one, ast.Assign) and one.targets[0] in uses and one.lineno < node.lineno:
            read = {getattr(part, "id", "") for part in ast.walk(one.value)}
            later = (name for name in names if one.lineno < name.lineno <= node.lineno)
            if not any(name.id in read and isinstance(name.ctx, ast.Store) for name in later):
                return one.value
    return node


def _python_pieces(node: ast.expr, text: str) -> _Pieces:
    def value(part: ast.expr) -> Value:
        return Value(ast.get_source_segment(text, part) or ast.unparse(part))

    match node:
        case ast.Constant(str(literal)):
            return [literal]
        case ast.BinOp(left, ast.Add(), right):
            return _python_pieces(left, text) + _python_pieces(right, text)
        case ast.JoinedStr(parts):
            return [piece for part in parts for piece in _python_pieces(part, text)]
        case ast.FormattedValue(inner, -1, None):
            return [Value(ast.unparse(inner))]
        case ast.FormattedValue():
            raise SyntaxError
        case ast.BinOp(ast.Constant(str(form)), ast.Mod(), given):
            items = given.elts if isinstance(given, ast.Tuple) else [given]
            keys = map(ast.literal_eval, filter(None, getattr(given, "keys", ())))
            named = dict(zip(keys, getattr(given, "values", ()), strict=False))
            texts = _PERCENT.split(form)
            *leads, tail = (one.replace("%%", "%") for one in texts[::2])
            fields = list(zip(leads, texts[1::2], strict=True))
        case ast.Call(ast.Attribute(ast.Constant(str(form)), "format"), items, keywords):
            named, parsed = (
                {keyword.arg: keyword.value for keyword in keywords},
                list(Formatter().parse(form)),
            )
            fields = [(lead, name) for lead, name, _, _ in parsed if name is not None]
            tail = "".join(lead for lead, name, _, _ in parsed if name is None)
            if "{{" in form or any(spec or conversion for _, _, spec, conversion in parsed):
                raise SyntaxError
        case _:
            return [value(node)]
    named |= {str(number): item for number, item in enumerate(items)}
    found = [named.get(name or str(number)) for number, (_, name) in enumerate(fields)]
    if not all(found) or any(isinstance(item, ast.Starred) for item in items):
        raise SyntaxError
    pairs = zip(fields, filter(None, found), strict=True)
    return [*(piece for (lead, _), part in pairs for piece in (lead, value(part))), tail]


def in_javascript(text: str, place: Evidence) -> Iterator[SqlCall]:
    script = Script(SourceFile(place.path, Role.SOURCE, text.encode()))
    for call in script.tree.nodes("call_expression"):
        callee, given = callee_of(call), arguments_of(call)
        is_here = call.line <= place.line <= call.end_line
        if not (is_here and callee and given and callee.text.endswith(_JS_RUNNERS)):
            continue
        # A driver takes the values before its callback, and Sequelize among its options.
        is_sequelize = "sequelize" in callee.text.lower()
        options = next(
            (node for node in given[1:2] if is_sequelize and node.kind == "object"), None
        )
        is_bound = properties_of(options).keys() & {"replacements", "bind"}
        if not is_bound and all(node is options or node.kind in FUNCTIONS for node in given[1:]):
            built = _declared(given[0], script)
            yield SqlCall(
                file=text.encode(),
                callee=callee.text,
                pieces=_js_pieces(built),
                span=(built.start, built.end),
                end=options.start + 1 if options else given[0].end,
                has_options=bool(options),
            )


def _declared(node: Node, script: Script) -> Node:
    """What a name holds, if it is used only here and is declared just above."""
    scope = function_of(node)
    names = script.tree.within(scope, "identifier") if scope and node.kind == "identifier" else []
    uses = [other for other in names if other.text == node.text]
    holder = uses[0].parent if len(uses) == 2 and uses[1] is node else None
    if holder and holder.kind == "variable_declarator" and node.line - holder.end_line <= 3:
        return holder.child("value") or node
    return node


def _js_pieces(node: Node) -> _Pieces:
    if (literal := text_of(node)) is not None:
        return [literal]
    if node.kind == "binary_expression" and "+" in node.tokens:
        left, right = map(_js_pieces, node.children)
        return left + right if any(isinstance(one, str) for one in left) else [Value(node.text)]
    if node.kind != "template_string" or "\\" in node.text:
        return [Value(node.text)]
    return [
        Value(child.children[0].text) if child.kind == "template_substitution" else child.text
        for child in node.children
    ]
