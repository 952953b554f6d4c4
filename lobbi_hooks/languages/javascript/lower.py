"""From a JS/TS file to the IR: one routine, whose variables `exports.NAME` are what it exports."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import Any

import msgspec

from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import LITERAL, OPAQUE
from lobbi_hooks.languages.javascript.bindings import ASSIGNMENTS, NAMES, names_in
from lobbi_hooks.languages.javascript.lower_expressions import (
    NOTHING,
    OPERATORS,
    PROPS,
    Expressions,
    property_set,
)
from lobbi_hooks.languages.javascript.script import Script, header_span
from lobbi_hooks.languages.javascript.state import is_numeric, is_prototype, name_of
from lobbi_hooks.languages.javascript.tree import (
    CLASSES,
    FUNCTIONS,
    Node,
    called_name,
    callee_of,
    dotted,
    key_of,
    member_of,
    text_of,
)
from lobbi_hooks.languages.markup.elements import Content

EXPORTS = "exports."
SETTER = ir.Parameter("#new")
"""The parameter of a state's setter."""
Block = tuple[ir.Node, ...]

_RAW_ATTRIBUTES = {
    "dangerouslysetinnerhtml": "dangerouslySetInnerHTML",
    "v-html": "v-html",
    "innerhtml": "innerHTML",
}
_TEXT = r"[:\s|]*(string(\[\])?|any)(\s*\|\s*(null|undefined))*"
_HOISTED = ("function_declaration", "generator_function_declaration")
_TYPES = ("type_identifier", "nested_type_identifier")
_IGNORED = ("import_statement", "interface_declaration", "type_alias_declaration", "casts")


def lowered(script: Script) -> ir.Routine:
    body = _Downleveling(script).block(script.tree.root.children)
    return ir.Routine("", 1, (), msgspec.msgpack.encode(body))


class _Downleveling(Expressions):
    def __init__(self, script: Script) -> None:
        super().__init__(script)
        self._raw = dict(_raw_html(script))

    def node(self, node: Node | None) -> ir.Node:
        value = super().node(node)
        return property_set(self._raw[node], node, value) if node in self._raw else value

    def block(self, statements: Iterable[Node | None]) -> Block:
        kept = [stmt for stmt in statements if stmt and stmt.kind not in _IGNORED]
        return self.nodes(sorted(kept, key=lambda node: node.kind not in _HOISTED))

    def other(self, node: Node) -> ir.Node:
        if lower := _LOWERINGS.get(node.kind):
            return lower(self, node)
        if len(node.children) == 1 and node.kind in ("expression_statement", "else_clause"):
            return self.node(node.children[0])
        # Blocks, declarations and markup: what counts is what is inside.
        parts = (
            child for child in node.children if child.children or child.tokens or child in self._raw
        )
        inner = self.block(parts)
        return _sequence((*(one for one in inner if one != NOTHING), NOTHING))

    def _bind(self, pattern: Node | None, value: ir.Node) -> ir.Node:
        """Assign a value to a name, a member or a pattern."""
        if pattern is None:
            return value
        if pattern.kind in NAMES:
            return ir.Assign(self.variable(pattern), value)
        if pattern.child("object"):
            return ir.Assign(self.member(pattern, is_target=True), value)
        if pattern.kind.endswith("assignment_pattern"):
            either = ir.Operation("or", (value, self.node(pattern.child("right"))), pattern.line)
            return self._bind(pattern.child("left"), either)
        whole = ir.Local(self.fresh())
        parts = (self._part(pattern, part, whole) for part in pattern.children)
        return _sequence((ir.Assign(whole, value), *parts, whole))

    def _part(self, pattern: Node, part: Node, whole: ir.Node) -> ir.Node:
        if part.kind == "rest_pattern":
            return self._bind(part.children[0], whole)
        if pattern.kind == "array_pattern":
            position = ir.Constant(pattern.source.data.count(b",", pattern.start, part.start))
            return self._bind(part, ir.Operation("index", (whole, position), part.line))
        key, target = self.key(part.child("left") or part), part.child("value") or part
        name = ir.text(key)
        if name is None:
            return self._bind(target, ir.Operation("index", (whole, key), part.line))
        taken: ir.Node = ir.Attribute(whole, name, part.line)
        if name in self.state.numbers:
            taken = ir.Operation("number", (taken,), part.line)
        return self._bind(target, taken)

    def _declared(self, node: Node) -> ir.Node:
        pattern, written = node.child("name"), node.child("value")
        value = self.node(written) if written else NOTHING
        if pattern and written and called_name(written) == "useState":
            return self._state(pattern, value)
        export = node.parent and node.parent.parent
        is_prop = (
            self.script.path.endswith(".svelte") and node.parent and "let" in node.parent.tokens
        )
        if pattern and is_prop and export and export.kind == "export_statement":
            value = ir.Attribute(PROPS, pattern.text, node.line)
        bound = self._bind(pattern, value)
        if isinstance(bound, ir.Assign):
            return ir.Assign(bound.target, bound.value, self._type(node.child("type")))
        return bound

    def _state(self, pattern: Node, call: ir.Node) -> ir.Node:
        """In `[value, setValue] = useState(first)`, the setter is a function that assigns it."""
        names = [self.variable(node) for node in pattern.of_kind("identifier")]
        if not names or not isinstance(names[0], ir.Local) or not isinstance(call, ir.Call):
            return self._bind(pattern, call)
        first, line = call.arguments[0] if call.arguments else NOTHING, pattern.line
        if isinstance(first, ir.Routine):
            first = ir.Call(first, (), {}, line, line)
        store = ir.Assign(ir.Local(names[0].name, is_shared=True), ir.Local(SETTER.name))
        name, body = pattern.children[-1].text, msgspec.msgpack.encode([store])
        setter = ir.Routine(f"{name}@{pattern.start}", line, (SETTER,), body)
        return _sequence(tuple(map(ir.Assign, names, (first, setter))))

    def _assigned(self, node: Node) -> ir.Node:
        target, value = node.child("left"), self.node(node.child("right"))
        exported = dotted(target).removeprefix("module.")
        if exported == "exports" or (exported.startswith(EXPORTS) and exported.count(".") == 1):
            return _export(exported.partition(".")[2] or "default", value)
        if (member := member_of(target)) and is_prototype(member[0]):
            return ir.Assign(ir.Local(f"this.{member[1]}", is_shared=True), value)
        if node.kind == "augmented_assignment_expression" and node.tokens:
            operator = OPERATORS.get(node.tokens[0][:-1], "other")
            # What a property held before has been judged where it was set.
            before = LITERAL if member and member[1].endswith("HTML") else self.node(target)
            value = ir.Operation(operator, (before, value), node.line, node.end_line)
        return self._bind(target, value)

    def _exported(self, node: Node) -> ir.Node:
        declared, source = node.child("declaration"), text_of(node.child("source"))
        if "default" in node.tokens or "=" in node.tokens:
            return _export("default", self.node(node.children[-1]))
        if source:
            return NOTHING  # the module's structure has it
        if declared is None:
            listed = self.script.tree.within(node, "export_specifier")
            pairs = [(one.child("alias") or one.children[0], one.children[0]) for one in listed]
        else:
            holders = declared.of_kind("variable_declarator") or [declared]
            patterns = filter(None, (holder.child("name") for holder in holders))
            names = (
                n for pattern in patterns for n in [n for n, _ in names_in(pattern)] or [pattern]
            )
            pairs = [(name, name) for name in names]
        exports = (
            _export(key_of(alias) or "", self._later(self.variable(name), name.line))
            for alias, name in pairs
            if "identifier" in alias.kind
        )
        return _sequence((*self.block([declared]), *exports))

    @staticmethod
    def _later(variable: ir.Node, line: int) -> ir.Node:
        """An export is live: it shows whatever the variable holds at any time."""
        return ir.Operation("live", (variable,), line)

    def _type(self, annotation: Node | None) -> ir.Node | None:
        if annotation is None:
            return None
        if is_numeric(annotation):
            return ir.Global("number")
        while annotation.kind in ("type_annotation", "union_type", "generic_type"):
            annotation = annotation.children[0]
        if annotation.kind == "nested_type_identifier":
            module, name = annotation.children[0], annotation.children[-1]
            return ir.Attribute(self.node(module), name.text, annotation.line)
        is_declared = annotation.kind in _TYPES and self.script.bindings.of(annotation)
        return self.variable(annotation) if is_declared else None

    def _function(self, node: Node, member: Node | None = None) -> ir.Node:
        listed, lone = node.child("parameters"), node.child("parameter")
        parameters = [ir.Parameter("this")] if member else []
        prologue: list[ir.Node] = []
        for declared in listed.children if listed else filter(None, [lone]):
            self._parameter(declared, parameters, prologue)
        holder = node if node.kind == "method_definition" else node.parent
        if parameters and not member and holder and holder.kind in ("pair", "method_definition"):
            is_answer = name_of(holder) == "success"
            answer = ir.Call(ir.Global("$.ajax"), (), {}, node.line, node.line)
            prologue[:0] = [ir.Assign(ir.Local(parameters[0].name), answer)] * is_answer
        body = node.child("body")
        if body is None or body.kind == "statement_block":
            statements = self.block(body.children if body else ())
        else:
            statements = (ir.Leave("return", self.node(body), body.line),)
        marks = {"get": "property", "static": "classmethod"}
        routine = ir.Routine(
            self.script.naming.key(node),
            node.line,
            tuple(parameters),
            msgspec.msgpack.encode([*prologue, *statements]),
            (
                *(ir.Global(marks[token]) for token in (member or node).tokens if token in marks),
                *(self._called_decorators(member) if member else ()),
            ),
            self._type(node.child("return_type")),
            "async" in node.tokens,
        )
        return self._named(node, routine)

    def _named(self, node: Node, value: ir.Node) -> ir.Node:
        name = node.child("name")
        if name is None or not node.kind.endswith("_declaration"):
            return value
        variable = self.variable(name)
        own = ir.Local(variable.name) if isinstance(variable, ir.Local) else variable
        return ir.Assign(own, value)

    def _parameter(
        self, declared: Node, parameters: list[ir.Parameter], prologue: list[ir.Node]
    ) -> None:
        pattern = declared.child("pattern") or declared
        is_rest = pattern.kind == "rest_pattern"
        pattern = pattern.children[0] if is_rest and pattern.children else pattern
        if pattern.kind == "this":
            return
        variable = self.variable(pattern) if pattern.kind == "identifier" else None
        if not isinstance(variable, ir.Local):
            variable = ir.Local(self.fresh())
            prologue.append(self._bind(pattern, variable))
        annotation = self._type(declared.child("type"))
        decorator = next(iter(self._decorators(declared)), None)
        parameters.append(ir.Parameter("*" * is_rest + variable.name, annotation, decorator))
        if declared.of_kind("accessibility_modifier") or "readonly" in declared.tokens:
            field = ir.Attribute(ir.Local("this"), pattern.text, declared.line)
            prologue.append(ir.Assign(field, variable))

    def _decorators(self, node: Node) -> Block:
        return self.nodes(one.children[0] for one in node.of_kind("decorator") if one.children)

    def _called_decorators(self, member: Node) -> Block:
        """A method's stand before it in its class. Their arguments hold no data."""
        before = (
            member.parent.children[: member.parent.children.index(member)] if member.parent else []
        )
        own = takewhile(lambda node: node.kind == "decorator", reversed(before))
        callees = self.nodes(
            callee_of(call) for node in own for call in node.of_kind("call_expression")
        )
        return tuple(ir.Call(callee, (), {}, member.line, member.line) for callee in callees)

    def _class(self, node: Node) -> ir.Node:
        heritage = node.of_kind("class_heritage")
        clauses = [clause for base in heritage for clause in base.of_kind("extends_clause")]
        body = node.child("body")
        members = {
            name: self._class_member(member)
            for member in (body.children if body else ())
            if (name := ir.text(self.key(member))) and "set" not in member.tokens
            if member.kind in ("method_definition", "public_field_definition")
        }
        for field in body.of_kind("public_field_definition") if body else ():
            kind = field.child("type")
            if kind and re.fullmatch(_TEXT, kind.text):
                declared = (ir.Global("string"), *self._decorators(field))
                members[f"@{name_of(field)}"] = ir.Operation("|", declared, field.line)
        bases = self.nodes(clause.child("value") for clause in clauses[:1])
        return self._named(node, ir.Class(self.script.naming.key(node), bases, members))

    def _class_member(self, member: Node) -> ir.Node:
        value = member if member.kind == "method_definition" else member.child("value")
        if value is not None and value.kind in FUNCTIONS:
            return self._function(value, member)
        first, kind = self.node(value) if value else NOTHING, self._type(member.child("type"))
        return ir.Operation("field", (first, kind), member.line) if kind else first

    def _if(self, node: Node) -> ir.Node:
        then, otherwise = (self.block([node.child(one)]) for one in ("consequence", "alternative"))
        return ir.Branch(self.node(node.child("condition")), then, otherwise, node.line)

    def _switch(self, node: Node) -> ir.Node:
        """A loop that runs once, which gives `break` its meaning."""
        subject, body = ir.Local(self.fresh()), node.child("body")
        cases = body.children if body else []
        listed = ir.Operation("listed", (subject,), node.line)
        steps: list[ir.Node] = []
        for case in cases:
            statements = self.block(child for child in case.children if child.field != "value")
            if statements and case.kind == "switch_case":
                steps.append(ir.Branch(listed, statements, (), case.line))
            else:
                steps += statements
        loop = ir.Loop(None, ir.Constant(True), (*steps, ir.Leave("break", NOTHING, 0)), 0, 0)
        return _sequence((ir.Assign(subject, self.node(node.child("value"))), loop))

    def _loop(self, node: Node) -> ir.Node:
        test = node.child("condition")
        body = self.block([node.child("body"), node.child("increment")])
        loop = ir.Loop(None, self.node(test), body, *header_span(node))
        return _sequence((*self.block([node.child("initializer")]), loop))

    def _each(self, node: Node) -> ir.Node:
        source, item = self.node(node.child("right")), ir.Local(self.fresh())
        if "in" in node.tokens:
            source = ir.Call(ir.Global("Object.keys"), (source,), {}, node.line, node.line)
        body = (self._bind(node.child("left"), item), self.node(node.child("body")))
        return ir.Loop(item, source, body, *header_span(node))

    def _try(self, node: Node) -> ir.Node:
        handler = node.child("handler")
        handlers: tuple[Block, ...] = ()
        if handler is not None:
            caught = self._bind(handler.child("parameter"), OPAQUE)
            handlers = ((caught, self.node(handler.child("body"))),)
        attempt = ir.Attempt(self.block([node.child("body")]), handlers)
        return _sequence((attempt, *self.block([node.child("finalizer")])))

    def _leave(self, node: Node) -> ir.Node:
        how = node.kind.removesuffix("_statement").replace("throw", "raise")
        has_value = node.children and how in ("return", "raise")
        return ir.Leave(how, self.node(node.children[0]) if has_value else NOTHING, node.line)

    def _enum(self, node: Node) -> ir.Node:
        return ir.Assign(ir.Local(dotted(node.child("name")), is_shared=True), LITERAL)


def _sequence(nodes: Block) -> ir.Node:
    """Its value is that of the last."""
    return nodes[0] if len(nodes) == 1 else ir.Operation("sequence", nodes, 0)


def _export(name: str, value: ir.Node) -> ir.Node:
    return ir.Assign(ir.Local(EXPORTS + name, is_shared=True), value)


def _raw_html(script: Script) -> Iterator[tuple[Node, str]]:
    """The expressions that markup shows as HTML, each with the property that it sets."""
    if "dangerouslySet" not in script.text and not script.component:
        return
    for element in script.elements:
        for attribute in element.attributes.values():
            if attribute.expression and attribute.name in _RAW_ATTRIBUTES:
                yield attribute.expression, _RAW_ATTRIBUTES[attribute.name]
    for part in script.markup.descendants() if script.component else ():
        if isinstance(part, Content) and part.expression and part.text.startswith("{@html"):
            yield part.expression, "@html"


_L = _Downleveling
_LOWERINGS: dict[str, Callable[[_Downleveling, Any], ir.Node]] = {
    **dict.fromkeys(FUNCTIONS, _L._function),
    **dict.fromkeys(CLASSES, _L._class),
    **dict.fromkeys(ASSIGNMENTS, _L._assigned),
    **dict.fromkeys(("for_statement", "while_statement", "do_statement"), _L._loop),
    **{f"{how}_statement": _L._leave for how in ("return", "throw", "break", "continue")},
    "variable_declarator": _L._declared,
    "export_statement": _L._exported,
    "if_statement": _L._if,
    "switch_statement": _L._switch,
    "for_in_statement": _L._each,
    "try_statement": _L._try,
    "enum_declaration": _L._enum,
}
