"""Tracing a value back, within its function, to the request, a parameter or a call's result."""

import ast
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec import Struct

from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.bindings import Kind
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.python.tree import argument, called_name, position, text_of
from lobbi_hooks.phases.security.flow.additions import Additions
from lobbi_hooks.phases.security.flow.calls import RECEIVERS, CallTable, reference
from lobbi_hooks.phases.security.flow.forms import Form, Step, after
from lobbi_hooks.phases.security.flow.guards import Guards
from lobbi_hooks.phases.security.flow.percent import text_operands
from lobbi_hooks.phases.security.flow.requests import READS, Requests

Lines = tuple[int, int]
_Part = tuple[ast.AST, Step | None]

_MOST_STEPS = 8
_FUNCTIONS: dict[str, Step | None] = {
    **{f"builtins.{name}": None for name in ("dict", "list", "tuple", "sorted", "set")},
    **dict.fromkeys(("copy.copy", "copy.deepcopy")),
    **dict.fromkeys(("json.loads", "orjson.loads", "ujson.loads", "flask.json.loads"), Step.PARSE),
    **dict.fromkeys(("yaml.safe_load", "ast.literal_eval", "urllib.parse.parse_qs"), Step.PARSE),
    **dict.fromkeys(("builtins.str", "urllib.parse.unquote", "textwrap.dedent"), Step.EDIT),
    **{f"pathlib.{name}": Step.EDIT for name in ("Path", "PurePath", "PosixPath")},
    **{f"os.path.{name}": Step.EDIT for name in ("join", "abspath", "normpath", "realpath")},
}
"""What each does to its arguments. Any other library function stops the flow."""
_METHODS: dict[str, Step | None] = {
    **dict.fromkeys(("copy", "dict", "to_dict", "items", "keys", "values", "lists")),
    **dict.fromkeys(("get", "pop", "getlist"), Step.PICK),
    **dict.fromkeys(("strip", "lstrip", "rstrip", "lower", "upper", "title"), Step.EDIT),
    **dict.fromkeys(("decode", "encode", "split", "splitlines", "resolve", "absolute"), Step.EDIT),
    **dict.fromkeys(("format", "joinpath", "with_suffix", "removeprefix"), Step.EDIT),
}
"""What each does to its receiver."""


class Origin(Struct, frozen=True, array_like=True):
    """One of `form`, `parameter` and `call` is set."""

    steps: tuple[Step, ...]
    formatted: tuple[Lines, ...]
    """Where it is built into longer text on the way."""
    parameter: str = ""
    call: int | None = None
    form: Form | None = None
    line: int = 0


class Tracer:
    def __init__(self, module: PythonModule) -> None:
        self._module, self._tree, self._names = module, module.tree, module.names
        self._requests, self._guards = Requests(module), Guards(module)
        self._additions = Additions(module)
        self.calls: CallTable[Origin] = CallTable()

    def origins(self, value: ast.expr) -> tuple[Origin, ...]:
        found: list[Origin] = []
        seen: set[tuple[ast.AST, tuple[Step, ...]]] = set()
        pending: list[tuple[ast.AST, tuple[Step, ...], tuple[Lines, ...], ast.AST]]
        pending = [(value, (), (), value)]
        while pending:
            node, steps, formatted, user = pending.pop()
            if (node, steps) in seen or self._is_clean(node, steps, value):
                continue
            seen.add((node, steps))
            if form := self._requests.form_of(node):
                line = span(user if isinstance(node, ast.arg) and form is Form.REQUEST else node)[0]
                if after(form, steps):
                    found.append(Origin(steps, formatted, form=form, line=line))
            elif isinstance(node, ast.arg):
                found += [Origin(steps, formatted, node.arg)] if self._is_own(node, value) else []
            elif parts := list(self._parts(node)):
                pending += (
                    (part, longer, _noted(formatted, node, step), node)
                    for part, step in reversed(parts)
                    if (longer := _before(step, steps)) is not None
                )
            elif isinstance(node, ast.Call) and (target := reference(self._module, node.func)):
                found.append(Origin(steps, formatted, call=self.calls.number(node, target)))
        return tuple(found)

    def _is_clean(self, node: ast.AST, steps: tuple[Step, ...], use: ast.AST) -> bool:
        # A check of the request itself is about who sent it, not about what it holds.
        is_request = bool(steps) and steps[0] in READS.values()
        return isinstance(node, ast.Constant) or (not is_request and self._guards.cover(node, use))

    def _is_own(self, parameter: ast.arg, use: ast.AST) -> bool:
        function = self._tree.parents[self._tree.parents[parameter]]
        return parameter.arg not in RECEIVERS and function is self._tree.enclosing_function(use)

    def _parts(self, node: ast.AST) -> Iterator[_Part]:
        match node:
            case ast.Name():
                yield from self._values(node)
            case ast.Call():
                yield from self._result(node)
            case ast.Attribute(value, "filename"):
                yield value, Step.FILENAME
            case ast.Attribute(value, name) if name in READS:
                yield value, READS[name]
            case ast.Subscript(value, key):
                yield from self._item(value, key)
            case ast.Await(value) | ast.NamedExpr(value=value) | ast.Starred(value):
                yield value, None
            case ast.FormattedValue(value, format_spec=None):
                yield value, None
            case ast.JoinedStr(values):
                yield from ((value, Step.FORMAT) for value in values)
            case ast.BinOp(op=ast.Mod()):
                yield from ((one, Step.FORMAT) for one in text_operands(self._module, node))
            case ast.BinOp(left, ast.Add() | ast.Div() | ast.BitOr() as operator, right):
                step = None if isinstance(operator, ast.BitOr) else Step.EDIT
                yield from ((left, step), (right, step))
            case ast.BoolOp(values=values):
                yield from ((value, None) for value in values)
            case ast.IfExp(_, body, orelse):
                yield from ((body, None), (orelse, None))
            case _:
                yield from self._contents(node)

    def _contents(self, node: ast.AST) -> Iterator[_Part]:
        match node:
            case ast.List(values) | ast.Tuple(values) | ast.Set(values):
                yield from ((value, Step.HOLD) for value in values)
            case ast.ListComp(value) | ast.GeneratorExp(value):
                yield value, Step.HOLD
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    yield from self._entry(key, value) if key else [(value, None)]
            case ast.DictComp(key, value):
                yield from self._entry(key, value)

    def _entry(self, key: ast.expr | None, value: ast.expr) -> Iterator[_Part]:
        yield value, Step.HOLD
        if key and self.is_loop_variable(key):
            yield key, Step.KEY

    def is_loop_variable(self, node: ast.expr) -> bool:
        bindings = self._names.bindings_of(node) if isinstance(node, ast.Name) else []
        is_element = any(one.kind is Kind.ELEMENT for one in bindings)
        return is_element and bool(self._tree.enclosing_loops(node))

    def _values(self, name: ast.Name) -> Iterator[_Part]:
        for binding in self._names.bindings_of(name):
            if binding.kind is Kind.PARAMETER:
                yield binding.node, None
            elif self._guards.clears(binding.node, name):
                continue
            elif binding.value and binding.kind is not Kind.CONTEXT:
                yield binding.value, Step.PICK if binding.kind is Kind.ELEMENT else None
        for added in self._additions.to(name):
            if position(added.holder) < position(name):
                yield from (
                    [(added.value, None)] if added.merges else self._entry(added.key, added.value)
                )

    def _item(self, holder: ast.expr, key: ast.expr | None) -> Sequence[_Part]:
        """An entry that the function wrote itself is taken in place of the whole mapping."""
        name, literal = text_of(key), self._names.value_of(holder)
        added = self._additions.to(holder) if isinstance(holder, ast.Name) else []
        entries = [(one.key, one.value) for one in added if _end(one.value) < position(holder)]
        if isinstance(literal, ast.Dict):
            entries = [*zip(literal.keys, literal.values, strict=True), *entries]
        own = [value for written, value in entries if name and text_of(written) == name]
        return [(own[-1], None)] if own else [(holder, Step.PICK)]

    def _result(self, call: ast.Call) -> Iterator[_Part]:
        callee, name = self._names.callee(call), called_name(call)
        if callee in _FUNCTIONS:
            yield from ((value, _FUNCTIONS[callee]) for value in call.args)
            yield from ((one.value, Step.HOLD if one.arg else None) for one in call.keywords)
        if callee in _FUNCTIONS or not isinstance(call.func, ast.Attribute):
            return
        receiver = call.func.value
        is_joining = name == "join" and text_of(self._names.value_of(receiver)) is not None
        if is_joining or name in ("format", "joinpath"):
            given = (*call.args, *(one.value for one in call.keywords))
            yield from ((value, Step.FORMAT) for value in given)
        if name in ("get", "pop", "getlist"):
            yield from () if _converts(call) else self._item(receiver, argument(call, 0))
        elif name in READS and name != "values":
            yield receiver, READS[name]
        elif name == "replace" and _is_cosmetic(call):
            yield receiver, Step.EDIT
        elif name in _METHODS:
            yield receiver, _METHODS[name]


def _is_cosmetic(replace: ast.Call) -> bool:
    """Replacing quotes, dots or slashes may be cleaning; replacing spaces is not."""
    return text_of(argument(replace, 0)) in (" ", "-", "_", ",", "\n")


def _converts(call: ast.Call) -> bool:
    """Werkzeug's `args.get("page", type=int)`."""
    kind = argument(call, 2, "type")
    return kind is not None and getattr(kind, "id", None) != "str"


def _end(node: ast.expr) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0


@cache
def _before(step: Step | None, steps: tuple[Step, ...]) -> tuple[Step, ...] | None:
    """The steps with an earlier one, or None if no data could pass through them all."""
    if step is None or (steps[:1] == (step,) and step in (Step.FORMAT, Step.EDIT, Step.PICK)):
        return steps
    longer = step, *steps
    is_open = len(longer) <= _MOST_STEPS and any(after(form, longer) for form in Form)
    return longer if is_open else None


def _noted(formatted: tuple[Lines, ...], node: ast.AST, step: Step | None) -> tuple[Lines, ...]:
    builds = step is Step.FORMAT or (step is Step.EDIT and isinstance(node, ast.BinOp))
    return (span(node), *formatted) if builds and span(node) not in formatted else formatted
