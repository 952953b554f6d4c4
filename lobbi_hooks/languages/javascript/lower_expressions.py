"""From the expressions of a JS/TS file to the IR.

Each binding gets a name of its own. An import is `Global("module:name")`, what a component is
given is `$props`, and what a user types into a control is `$control`.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import LITERAL, OPAQUE, SPREAD
from lobbi_hooks.languages.javascript.bindings import NAMES, Binding
from lobbi_hooks.languages.javascript.names import imported_by
from lobbi_hooks.languages.javascript.script import Script, header_span
from lobbi_hooks.languages.javascript.state import State, is_computed, name_of
from lobbi_hooks.languages.javascript.structure import bare_specifier
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    FUNCTIONS,
    Node,
    arguments_of,
    call_taking,
    called_name,
    callee_of,
    dotted,
    function_of,
    key_of,
    member_of,
    text_of,
)
from lobbi_hooks.languages.javascript.words import template_named
from lobbi_hooks.languages.literals import traits_of, traits_of_pattern
from lobbi_hooks.languages.secrets import may_be_secret

PROPS, CONTROL = ir.Global("$props"), ir.Global("$control")
NOTHING = ir.Constant(None)
OPERATORS = {
    "&&": "and",
    "||": "or",
    "??": "or",
    "===": "==",
    "==": "==",
    "!==": "!=",
    "!=": "!=",
    "in": "in",
    "<": "<",
    ">": ">",
    ">=": ">=",
    "+": "+",
}
_GIVE_PROPS = ("defineProps", "withDefaults", "$props")
# Their later arguments hold the properties of an element.
_SET_PROPERTIES = ("assign", "createElement", "h")
_TAKE_KEYS = ("get", "getAll", "param", "addEventListener", "header", "getHeader", "getCookie")
_STATUSES = ("401", "403", "404")
_DEEPEST = 150


class Expressions(ABC):
    def __init__(self, script: Script) -> None:
        self.script = script
        self.state = State(script)
        self._names: dict[Binding, str] = {}
        self._taken: Counter[str] = Counter()
        self._depth = 0

    @abstractmethod
    def other(self, node: Node) -> ir.Node:
        """A statement, a definition or an assignment."""

    def node(self, node: Node | None) -> ir.Node:
        if node is None or self._depth > _DEEPEST:
            return OPAQUE
        self._depth += 1
        lower = _LOWERINGS.get(node.kind)
        lowered = lower(self, node) if lower else self.other(node)
        self._depth -= 1
        return lowered

    def nodes(self, nodes: Iterable[Node | None]) -> tuple[ir.Node, ...]:
        return tuple(map(self.node, nodes))

    def operation(self, operator: str, node: Node, operands: Iterable[Node | None]) -> ir.Node:
        return ir.Operation(operator, self.nodes(operands), node.line, node.end_line)

    def fresh(self, name: str = "") -> str:
        self._taken[name] += 1
        return name if name and self._taken[name] == 1 else f"{name}#{self._taken[name]}"

    def variable(self, node: Node) -> ir.Node:
        """What a name means, whether it is read or assigned."""
        binding = self.script.bindings.of(node)
        if binding is None:
            is_assigned = node.text in self.state.assigned
            return ir.Local(node.text, is_shared=True) if is_assigned else ir.Global(node.text)
        if binding.kind == "import":
            return _imported(binding.module, *binding.path)
        if binding not in self._names:
            self._names[binding] = self.fresh(binding.name)
        home = binding.scope if binding.scope.kind in FUNCTIONS else function_of(binding.scope)
        return ir.Local(self._names[binding], is_shared=home is not function_of(node))

    def _name(self, node: Node) -> ir.Node:
        if node.text == "undefined":
            return NOTHING
        if self.script.component is None:
            return self.variable(node)
        if self.state.is_typed_in(node):
            return ir.Attribute(CONTROL, node.text, node.line)
        if item := self.state.item(node):
            each = self.operation("item", node, item[:1])
            return ir.Attribute(each, item[1], node.line) if item[1] else each
        variable = self.variable(node)
        is_free = variable == ir.Global(node.text) and node.enclosing("markup")
        is_builtin = node.field == "function" or not node.text[0].islower()
        if is_free and (f"this.{node.text}" in self.state.assigned or not is_builtin):
            return self._field(node, node.text)
        return variable

    def _field(self, node: Node, name: str) -> ir.Node:
        if f"this.{name}" in self.state.assigned:
            return ir.Local(f"this.{name}", is_shared=True)
        return ir.Attribute(PROPS if self.script.component else OPAQUE, name, node.line)

    def member(self, node: Node, *, is_target: bool = False) -> ir.Node:
        owner, index = node.child("object"), node.child("index")
        name = key_of(node.child("property")) or text_of(index) or ""
        if index is not None and not (is_target and name.endswith("erHTML") and name.isalpha()):
            return self.operation("index", node, (owner, index))
        if owner is None or (owner.kind == "this" and name == "props"):
            return PROPS
        if name in ("value", "current") and self.state.is_ref(owner):
            return self.node(owner)
        if not is_target and self.state.is_typed_in(node):
            return ir.Attribute(CONTROL, name, node.line)
        if self.state.is_loose_this(owner):
            return self._field(node, name)
        at = node.parent.index if is_target and node.parent else 0
        read = ir.Attribute(self.node(owner), name, node.line, at=at)
        is_number = not is_target and name in self.state.numbers
        return ir.Operation("number", (read,), node.line) if is_number else read

    def _call(self, node: Node) -> ir.Node:
        if module := imported_by(node):
            return _imported(module)
        name, callee, given = called_name(node), callee_of(node), arguments_of(node)
        if name in _GIVE_PROPS:
            return PROPS
        if name == "val" and self.state.is_typed_in(node):
            return ir.Attribute(CONTROL, "value", node.line)
        if name == "bind" and (method := member_of(callee)):
            return self.node(method[0])
        arguments = self.nodes(given)
        if given and given[0].field == "arguments" and dotted(callee) != "String.raw":
            # A tag gets the values apart from the text, and so can bind or escape them.
            arguments = (LITERAL, *self.nodes(given[0].of_kind("template_substitution")))
        called = self.node(callee)
        if callee is not None and callee.kind == "super":
            called = ir.Attribute(called, "constructor", node.line)
        first, last = header_span(node)
        return ir.Call(called, arguments, {}, first, last, False, first, node.index)

    def _string(self, node: Node) -> ir.Node:
        """Only a key, or a short word such as a flag, is kept."""
        text = text_of(node) or ""
        call = call_taking(node)
        is_key = node.field in ("index", "key") or (call and called_name(call) in _TAKE_KEYS)
        if template_named(node):
            return ir.Constant(text)
        is_word = len(text) <= 40 and text.replace("-", "_").replace("$", "_").isidentifier()
        if is_word and (len(text) <= 2 or (is_key and not may_be_secret(text))):
            return ir.Constant(text)
        return ir.Opaque(traits_of(text))

    def _template(self, node: Node) -> ir.Node:
        fields = node.of_kind("template_substitution")
        if not fields:
            return self._string(node)
        written = "".join("{}" if child in fields else child.text for child in node.children[:40])
        if len(node.children) == 1:
            return self.node(fields[0])
        lines = node.line, node.end_line
        return ir.Operation("text", self.nodes(fields), *lines, traits_of(written))

    def _pattern(self, node: Node) -> ir.Node:
        pattern, _, flags = node.text[1:].rpartition("/")
        replaces_all = (call := call_taking(node)) and called_name(call) == "replaceAll"
        return ir.Opaque(traits_of_pattern(pattern, is_global="g" in flags or bool(replaces_all)))

    def _binary(self, node: Node) -> ir.Node:
        token = node.tokens[0] if node.tokens else ""
        operands, first = [], node
        while first.kind == node.kind and first.tokens[:1] == (token,) and first.children:
            operands.append(first.children[-1])
            first = first.children[0]
            if token not in ("+", "&&", "||"):
                break
        return self.operation(OPERATORS.get(token, "other"), node, (first, *reversed(operands)))

    def _unary(self, node: Node) -> ir.Node:
        operand = node.children[0] if node.children else None
        if "delete" in node.tokens and operand is not None:
            return self.operation("delete", node, filter(None, [operand.child("index")]))
        if node.text == "-1":
            return ir.Constant(-1)
        return self.operation("not" if "!" in node.tokens else "other", node, [operand])

    def _object(self, node: Node) -> ir.Node:
        keys = tuple(map(self.key, node.children))
        return ir.Pairs(keys, tuple(map(self._entry, node.children)))

    def key(self, entry: Node) -> ir.Node:
        key = entry.child("key") or entry.child("name") or entry
        if entry.kind == "spread_element":
            return ir.Constant(SPREAD)
        if "identifier" in key.kind:
            return ir.Constant(key.text)
        return self.node(key.children[0] if key.kind == "computed_property_name" else key)

    def _entry(self, entry: Node) -> ir.Node:
        written = entry.children[0] if entry.kind == "spread_element" else entry.child("value")
        value, name = self.node(written or entry), ir.text(self.key(entry)) or ""
        if isinstance(value, ir.Routine) and is_computed(entry):
            value = ir.Call(value, (), {}, entry.line, entry.line)
        if name and self.state.is_field(entry):
            return ir.Assign(ir.Local(f"this.{name}", is_shared=True), value)
        call = entry.parent and call_taking(entry.parent)
        if call and called_name(call) in _SET_PROPERTIES and name_of(entry).endswith("HTML"):
            return property_set(name, written or entry, value)
        return value

    def _ternary(self, node: Node) -> ir.Node:
        test, then, otherwise = map(node.child, ("condition", "consequence", "alternative"))
        return ir.Branch(self.node(test), self.nodes([then]), self.nodes([otherwise]), node.line)

    def _number(self, node: Node) -> ir.Node:
        is_kept = len(node.text) == 1 or node.text in _STATUSES
        return ir.Constant(int(node.text)) if is_kept else LITERAL

    def _last(self, node: Node) -> ir.Node:
        return self.node(node.children[-1]) if node.children else NOTHING


def property_set(name: str, place: Node, value: ir.Node) -> ir.Node:
    """Markup, or an object of properties, sets one on an element."""
    return ir.Assign(ir.Attribute(OPAQUE, name, place.line, at=place.index), value)


def _imported(module: str, *names: str) -> ir.Node:
    name = ".".join(name for name in names if name != "default")
    return ir.Global(f"{bare_specifier(module).removeprefix('node:')}:{name}")


_E = Expressions
_LOWERINGS: dict[str, Callable[[Expressions, Any], ir.Node]] = {
    **dict.fromkeys(NAMES, _E._name),
    **dict.fromkeys(CALLS, _E._call),
    **dict.fromkeys(("member_expression", "subscript_expression"), _E.member),
    **dict.fromkeys(("await_expression", "template_substitution", "jsx_expression"), _E._last),
    **dict.fromkeys(("null", "undefined"), lambda e, n: NOTHING),
    **dict.fromkeys(("true", "false"), lambda e, n: ir.Constant(n.kind == "true")),
    "string": _E._string,
    "template_string": _E._template,
    "regex": _E._pattern,
    "number": _E._number,
    "binary_expression": _E._binary,
    "unary_expression": _E._unary,
    "ternary_expression": _E._ternary,
    "object": _E._object,
    "array": lambda e, n: ir.Items(e.nodes(n.children)),
    "spread_element": lambda e, n: e.operation("star", n, n.children),
    "sequence_expression": lambda e, n: e.operation("sequence", n, n.children),
    "yield_expression": lambda e, n: e.operation("yield", n, n.children or [None]),
    "update_expression": lambda e, n: LITERAL,
    "meta_property": lambda e, n: ir.Global(n.text),
    "this": lambda e, n: OPAQUE if e.state.is_loose_this(n) else ir.Local("this"),
    "super": lambda e, n: ir.Call(ir.Global("builtins.super"), (), {}, n.line, n.line),
}
