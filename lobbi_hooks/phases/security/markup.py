"""Taking a piece of HTML apart, within one file, into the parts not known to be escaped."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum, auto

from msgspec import Struct

from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.bindings import Kind
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.python.tree import argument, called_name, text_of
from lobbi_hooks.phases.security import markup_knowledge as known
from lobbi_hooks.phases.security.flow.additions import Additions
from lobbi_hooks.phases.security.flow.calls import RECEIVERS, CallTable, reference
from lobbi_hooks.phases.security.flow.forms import Form
from lobbi_hooks.phases.security.flow.guards import Guards
from lobbi_hooks.phases.security.flow.percent import text_operands
from lobbi_hooks.phases.security.flow.requests import READS, Requests


class Source(IntEnum):
    NUMBER = auto()
    """Probably one, or as harmless: a date, or a field with fixed choices."""
    UNKNOWN = auto()
    REQUEST = auto()
    ATTRIBUTE = auto()
    PARAMETER = auto()
    CONSTANT = auto()
    """Of a module or class, perhaps in another file."""
    RESULT = auto()


class Part(Struct, frozen=True, array_like=True):
    source: Source
    name: str = ""
    line: int = 0
    formatted: bool = False
    """It is put into other text, and so is not meant to be the whole of the HTML."""
    call: int = 0
    picked: bool = False
    """Only one of its entries is used."""


_Key = str | int | None
_Leaf = tuple[Source, str]
_UNKNOWN: _Leaf = Source.UNKNOWN, ""


class Markup:
    def __init__(self, module: PythonModule) -> None:
        self._module, self._tree, self._names = module, module.tree, module.names
        self._additions, self._requests = Additions(module), Requests(module)
        self._guards = Guards(module, trusting=False)
        self.calls: CallTable[Part] = CallTable()
        self.returns: dict[ast.AST | None, list[ast.expr | None]] = defaultdict(list)
        for node in self._tree.nodes(ast.Return, ast.Yield):
            self.returns[self._tree.owner(node)].append(node.value)

    def parts(self, *values: ast.AST | None) -> tuple[Part, ...]:
        found: dict[Part, None] = {}
        pending: list[tuple[ast.AST, bool, _Key]] = [(one, False, None) for one in values if one]
        seen = set(pending)
        for node, formatted, key in pending:
            if key == 0 and self._names.callee(node) == "builtins.enumerate":
                continue
            entry = [] if key is None else _entry(node, key, self._tree.parent(node))
            inner = entry or self._made_of(node)
            if isinstance(inner, tuple):
                found[self._part(node, *inner, formatted=formatted, key=key)] = None
                continue
            for one in (one for one in inner if one and not isinstance(one, ast.Constant)):
                is_formatted = self._formats(node, one)
                wanted = self._key(node, one, None if entry or is_formatted else key)
                if (each := (one, formatted or is_formatted, wanted)) not in seen:
                    seen.add(each)
                    pending.append(each)
        return tuple(found)

    def _key(self, node: ast.AST, part: ast.AST, key: _Key) -> _Key:
        """Which entry of the part is wanted, if only one is."""
        match node:
            case ast.Subscript(slice=ast.Constant(str() | int() as literal)):
                return literal
            case ast.Call(ast.Attribute(holder, "get"), [ast.Constant(str(name)), *_]):
                return name if part is holder else key
            case ast.Name():
                for binding in self._names.bindings_of(node):
                    names = getattr(self._tree.parents[binding.node], "elts", None)
                    if names and binding.kind is Kind.ELEMENT and binding.value is part:
                        return int(names.index(binding.node))
        return key

    def _formats(self, node: ast.AST, part: ast.AST) -> bool:
        if isinstance(node, ast.Call):
            return called_name(node) in ("format", "format_map", "replace")
        is_appended = isinstance(self._tree.parents[part], ast.AugAssign)
        return is_appended or isinstance(node, ast.JoinedStr | ast.BinOp)

    def _part(
        self, node: ast.AST, source: Source, name: str, *, formatted: bool, key: _Key
    ) -> Part:
        if source in (Source.UNKNOWN, Source.NUMBER):
            return Part(source)
        if source is Source.PARAMETER and isinstance(key, str):
            if known.NUMBER.search(key):
                return Part(Source.NUMBER)
            if known.MADE_BY_CODE.search(key):
                return Part(Source.UNKNOWN)
        call = self.calls.number(node, name) if isinstance(node, ast.Call) else 0
        return Part(source, name, span(node)[0], formatted, call, key is not None)

    def _made_of(self, node: ast.AST) -> list[ast.AST | None] | _Leaf:
        match node:
            case ast.Constant() | ast.Compare() | ast.UnaryOp():
                return []
            case ast.FormattedValue(format_spec=ast.JoinedStr([spec])) if _is_numeric(spec):
                return []
            case ast.JoinedStr(parts) | ast.BoolOp(ast.Or(), parts) | ast.Set(parts):
                return [*parts]
            case ast.List(parts) | ast.Tuple(parts):
                return [*parts]
            case ast.BoolOp(ast.And(), [*_, one]) | ast.Await(one) | ast.NamedExpr(value=one):
                return [one]
            case ast.FormattedValue(one) | ast.Subscript(one) | ast.Starred(one):
                return [one]
            case ast.ListComp(one) | ast.GeneratorExp(one) | ast.SetComp(one):
                return [one]
            case ast.Dict(keys, values):
                return [*keys, *values]
            case ast.IfExp(_, first, second) | ast.DictComp(first, second):
                return [first, second]
            case ast.BinOp():
                return self._operands(node)
            case ast.Name():
                return self._values(node)
            case ast.arg():
                return self._parameter(node)
            case ast.Attribute():
                return self._attribute(node)
            case ast.Call():
                return self._result(node)
        return _UNKNOWN

    def _operands(self, node: ast.BinOp) -> list[ast.AST | None] | _Leaf:
        if isinstance(node.op, ast.Mult):
            repeated = [one for one in (node.left, node.right) if text_of(one) is not None]
            return [] if repeated else (Source.NUMBER, "")
        if not isinstance(node.op, ast.Add | ast.Mod | ast.BitOr):
            return []
        is_sum = isinstance(node.op, ast.Add)
        if self._escapes(node.left) or (is_sum and self._escapes(node.right)):
            return []
        if isinstance(node.op, ast.Mod):
            return [*text_operands(self._module, node)]
        return [node.left, node.right]

    def _escapes(self, node: ast.expr) -> bool:
        """Whether it is one of markupsafe's strings, or made from one by `+`."""
        node = self._names.value_of(node)
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            node = node.left
        return self._names.callee(node) in known.ESCAPING

    def _values(self, name: ast.Name) -> list[ast.AST | None] | _Leaf:
        if self._guards.cover(name):
            return []
        if self._requests.form_of(name):
            return _UNKNOWN
        bindings = self._names.bindings_of(name)
        if bindings and all(one.kind is Kind.IMPORT for one in bindings):
            return Source.CONSTANT, bindings[0].target
        values = [one.node if one.kind is Kind.PARAMETER else one.value for one in bindings]
        if not values or None in values:
            return _UNKNOWN
        return [*values, *self.added_to(name)]

    def added_to(self, name: ast.Name) -> list[ast.expr]:
        return [one.value for one in self._additions.to(name)]

    def _parameter(self, node: ast.arg) -> list[ast.AST | None] | _Leaf:
        if self._names.qualified(node.annotation) in known.SAFE_TYPES:
            return []
        if self._requests.form_of(node) in (Form.TEXT, Form.JSON):
            return Source.REQUEST, node.arg
        is_lambda = isinstance(self._tree.parents[self._tree.parents[node]], ast.Lambda)
        return _UNKNOWN if is_lambda or node.arg in RECEIVERS else (Source.PARAMETER, node.arg)

    def _attribute(self, node: ast.Attribute) -> list[ast.AST | None] | _Leaf:
        if node.attr in READS and self._requests.form_of(node.value) is Form.REQUEST:
            return Source.REQUEST, f"request.{node.attr}"
        if (self._names.qualified(node) or "").startswith(known.SETTINGS):
            return []
        if self._guards.cover(node):
            return []
        owner = node.value
        is_typed = self._names.qualified(node) is None and getattr(owner, "id", "") not in RECEIVERS
        if not is_typed and (name := reference(self._module, node)):
            return Source.CONSTANT, name
        if known.NUMBER.search(node.attr):
            return Source.NUMBER, ""
        is_code = getattr(owner, "attr", "") in ("_meta", "__class__") or not is_typed
        name = _dotted(node)
        is_nameless = "." not in name and not known.WRITTEN_BY_USER.search(name)
        return _UNKNOWN if is_code or is_nameless else (Source.ATTRIBUTE, name)

    def _result(self, call: ast.Call) -> list[ast.AST | None] | _Leaf:
        callee = self._names.callee(call) or ""
        if callee in known.SAFE:
            return []
        if callee in known.MARKDOWN and _may_escape(call):
            return _UNKNOWN
        if callee in known.TEMPLATE_ARGUMENTS:
            return [*call.args[: known.TEMPLATE_ARGUMENTS[callee]]]
        if callee == "builtins.map" and call.args:
            return [] if self._names.qualified(call.args[0]) in known.SAFE else _UNKNOWN
        # A substitution that writes tags is no attempt at cleaning.
        if callee == "re.sub" and "<" in (text_of(argument(call, 1, "repl")) or ""):
            return [argument(call, 2, "string")]
        if callee in known.PASSING:
            return _given(call)
        inner = self._method(call, call.func) if isinstance(call.func, ast.Attribute) else None
        if inner is not None:
            return inner
        target = reference(self._module, call.func)
        return (Source.RESULT, target) if target else _UNKNOWN

    def _method(self, call: ast.Call, method: ast.Attribute) -> list[ast.AST | None] | _Leaf | None:
        receiver, name = method.value, method.attr
        if getattr(receiver, "id", "") in RECEIVERS:
            return None
        if self._names.callee(self._names.value_of(receiver)) in known.SAFE_METHODS.get(name, ()):
            return []
        if name in known.PLAIN_METHODS:
            return Source.NUMBER, ""
        if name in known.TEXT_METHODS:
            return [receiver]
        if name in known.FORMATTING_METHODS:
            if name == "replace" and text_of(next(iter(call.args), None)) == "<":
                return _UNKNOWN  # escaping by hand
            return [] if self._escapes(receiver) else [receiver, *_given(call)[name == "replace" :]]
        if name in ("get", "getlist", "pop"):
            is_converted = any(one.arg == "type" for one in call.keywords)
            return [] if is_converted else [receiver, *call.args[1:]]
        return [method] if name in READS else None


def _entry(node: ast.AST, key: _Key, parent: ast.AST | None) -> list[ast.AST | None]:
    """The wanted entry of a literal, if it has it."""
    if isinstance(node, ast.Dict) and isinstance(key, str):
        return [v for k, v in zip(node.keys, node.values, strict=True) if text_of(k) == key]
    if isinstance(node, ast.Tuple) and isinstance(key, int):
        # Of a tuple that is looped over, the key is meant for each item.
        is_looped = isinstance(parent, ast.For | ast.comprehension)
        is_plain = not any(isinstance(one, ast.Starred | ast.Tuple | ast.List) for one in node.elts)
        return [*node.elts[key : key + 1]] if is_plain and not is_looped else []
    return []


def _given(call: ast.Call) -> list[ast.AST | None]:
    return [*call.args, *(one.value for one in call.keywords)]


def _may_escape(markdown: ast.Call) -> bool:
    """Markdown passes HTML through, unless a mode or an extension of the project's stops it."""
    extensions = getattr(argument(markdown, None, "extensions"), "elts", ())
    is_extended = any(text_of(one) is None for one in extensions)
    return is_extended or argument(markdown, None, "safe_mode") is not None


def _is_numeric(spec: ast.expr) -> bool:
    """`{price:.2f}` fails on text."""
    return (text_of(spec) or "").endswith((*"dfeEgGxXn%,",))


def _dotted(node: ast.expr) -> str:
    """The names of an attribute chain, without the literals that may stand in it."""
    names: list[str] = []
    while isinstance(node, ast.Attribute):
        names.append(node.attr)
        node = node.value
    root: Iterable[str] = [node.id] if isinstance(node, ast.Name) else []
    return ".".join([*root, *reversed(names)])
