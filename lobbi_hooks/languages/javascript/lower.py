"""From a script to the IR: one routine, whose variables `exports.NAME` are what it exports."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec

from lobbi_hooks.languages import code
from lobbi_hooks.languages.code import LITERAL, OPAQUE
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
    dotted,
    key_of,
    member_of,
    text_of,
)
from lobbi_hooks.languages.markup.elements import Content

EXPORTS = "exports."
SETTER = code.Parameter("#new")
"""The parameter of a state's setter."""
Block = tuple[code.Node, ...]

_RAW_ATTRIBUTES = {
    "dangerouslysetinnerhtml": "dangerouslySetInnerHTML",
    "v-html": "v-html",
    "innerhtml": "innerHTML",
}
_HOISTED = ("function_declaration", "generator_function_declaration")
_TYPES = ("type_identifier", "nested_type_identifier")
_IGNORED = ("import_statement", "interface_declaration", "type_alias_declaration", "casts")


def lowered(script: Script) -> code.Routine:
    body = _Lowering(script).block(script.tree.root.children)
    return code.Routine("", 1, (), msgspec.msgpack.encode(body))


class _Lowering(Expressions):
    def __init__(self, script: Script) -> None:
        super().__init__(script)
        self._raw = dict(_raw_html(script))

    def node(self, node: Node | None) -> code.Node:
        value = super().node(node)
        return property_set(self._raw[node], node, value) if node in self._raw else value

    def block(self, statements: Iterable[Node | None]) -> Block:
        kept = [one for one in statements if one and one.kind not in _IGNORED]
        return self.nodes(sorted(kept, key=lambda one: one.kind not in _HOISTED))

    def other(self, node: Node) -> code.Node:
        if lower := _LOWERINGS.get(node.kind):
            return lower(self, node)
        if len(node.children) == 1 and node.kind in ("expression_statement", "else_clause"):
            return self.node(node.children[0])
        # Blocks, declarations and markup: what counts is what is inside.
        parts = (one for one in node.children if one.children or one.tokens or one in self._raw)
        inner = self.block(parts)
        return _sequence((*(one for one in inner if one != NOTHING), NOTHING))

    def _bind(self, pattern: Node | None, value: code.Node) -> code.Node:
        """Assign a value to a name, a member or a pattern."""
        if pattern is None:
            return value
        if pattern.kind in NAMES:
            return code.Assign(self.variable(pattern), value)
        if pattern.child("object"):
            return code.Assign(self.member(pattern, is_target=True), value)
        if pattern.kind.endswith("assignment_pattern"):
            either = code.Operation("or", (value, self.node(pattern.child("right"))), pattern.line)
            return self._bind(pattern.child("left"), either)
        whole = code.Local(self.fresh())
        parts = (self._part(pattern, part, whole) for part in pattern.children)
        return _sequence((code.Assign(whole, value), *parts, whole))

    def _part(self, pattern: Node, part: Node, whole: code.Node) -> code.Node:
        if part.kind == "rest_pattern":
            return self._bind(part.children[0], whole)
        if pattern.kind == "array_pattern":
            position = code.Constant(pattern.source.data.count(b",", pattern.start, part.start))
            return self._bind(part, code.Operation("index", (whole, position), part.line))
        key, target = self.key(part.child("left") or part), part.child("value") or part
        name = code.text(key)
        if name is None:
            return self._bind(target, code.Operation("index", (whole, key), part.line))
        taken: code.Node = code.Attribute(whole, name, part.line)
        if name in self.state.numbers:
            taken = code.Operation("number", (taken,), part.line)
        return self._bind(target, taken)

    def _declared(self, node: Node) -> code.Node:
        pattern, written = node.child("name"), node.child("value")
        value = self.node(written) if written else NOTHING
        if pattern and written and called_name(written) == "useState":
            return self._state(pattern, value)
        export = node.parent and node.parent.parent
        is_prop = (
            self.script.path.endswith(".svelte") and node.parent and "let" in node.parent.tokens
        )
        if pattern and is_prop and export and export.kind == "export_statement":
            value = code.Attribute(PROPS, pattern.text, node.line)
        bound = self._bind(pattern, value)
        if isinstance(bound, code.Assign):
            return code.Assign(bound.target, bound.value, self._type(node.child("type")))
        return bound

    def _state(self, pattern: Node, call: code.Node) -> code.Node:
        """In `[value, setValue] = useState(first)`, the setter is a function that assigns it."""
        names = [self.variable(one) for one in pattern.of_kind("identifier")]
        if not names or not isinstance(names[0], code.Local) or not isinstance(call, code.Call):
            return self._bind(pattern, call)
        first, line = call.arguments[0] if call.arguments else NOTHING, pattern.line
        if isinstance(first, code.Routine):
            first = code.Call(first, (), {}, line, line)
        store = code.Assign(code.Local(names[0].name, is_shared=True), code.Local(SETTER.name))
        name, body = pattern.children[-1].text, msgspec.msgpack.encode([store])
        setter = code.Routine(f"{name}@{pattern.start}", line, (SETTER,), body)
        return _sequence(tuple(map(code.Assign, names, (first, setter))))

    def _assigned(self, node: Node) -> code.Node:
        target, value = node.child("left"), self.node(node.child("right"))
        exported = dotted(target).removeprefix("module.")
        if exported == "exports" or (exported.startswith(EXPORTS) and exported.count(".") == 1):
            return _export(exported.partition(".")[2] or "default", value)
        if (member := member_of(target)) and is_prototype(member[0]):
            return code.Assign(code.Local(f"this.{member[1]}", is_shared=True), value)
        if node.kind == "augmented_assignment_expression" and node.tokens:
            operator = OPERATORS.get(node.tokens[0][:-1], "other")
            # What a property held before has been judged where it was set.
            before = LITERAL if member and member[1].endswith("HTML") else self.node(target)
            value = code.Operation(operator, (before, value), node.line, node.end_line)
        return self._bind(target, value)

    def _exported(self, node: Node) -> code.Node:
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
            names = (n for one in patterns for n in [n for n, _ in names_in(one)] or [one])
            pairs = [(name, name) for name in names]
        exports = (
            _export(key_of(alias) or "", self._later(self.variable(name), name.line))
            for alias, name in pairs
            if "identifier" in alias.kind
        )
        return _sequence((*self.block([declared]), *exports))

    @staticmethod
    def _later(variable: code.Node, line: int) -> code.Node:
        """An export is live: it shows whatever the variable holds at any time."""
        return code.Operation("live", (variable,), line)

    def _type(self, annotation: Node | None) -> code.Node | None:
        if annotation is None:
            return None
        if is_numeric(annotation):
            return code.Global("number")
        while annotation.kind in ("type_annotation", "union_type", "generic_type"):
            annotation = annotation.children[0]
        if annotation.kind == "nested_type_identifier":
            module, name = annotation.children[0], annotation.children[-1]
            return code.Attribute(self.node(module), name.text, annotation.line)
        is_declared = annotation.kind in _TYPES and self.script.bindings.of(annotation)
        return self.variable(annotation) if is_declared else None

    def _function(self, node: Node, member: Node | None = None) -> code.Node:
        listed, lone = node.child("parameters"), node.child("parameter")
        parameters = [code.Parameter("this")] if member else []
        prologue: list[code.Node] = []
        for declared in listed.children if listed else filter(None, [lone]):
            self._parameter(declared, parameters, prologue)
        holder = node if node.kind == "method_definition" else node.parent
        if parameters and not member and holder and holder.kind in ("pair", "method_definition"):
            is_answer = name_of(holder) == "success"
            answer = code.Call(code.Global("$.ajax"), (), {}, node.line, node.line)
            prologue[:0] = [code.Assign(code.Local(parameters[0].name), answer)] * is_answer
        body = node.child("body")
        if body is None or body.kind == "statement_block":
            statements = self.block(body.children if body else ())
        else:
            statements = (code.Leave("return", self.node(body), body.line),)
        marks = {"get": "property", "static": "classmethod"}
        routine = code.Routine(
            self.script.naming.key(node),
            node.line,
            tuple(parameters),
            msgspec.msgpack.encode([*prologue, *statements]),
            tuple(code.Global(marks[one]) for one in (member or node).tokens if one in marks),
            self._type(node.child("return_type")),
            "async" in node.tokens,
        )
        return self._named(node, routine)

    def _named(self, node: Node, value: code.Node) -> code.Node:
        name = node.child("name")
        if name is None or not node.kind.endswith("_declaration"):
            return value
        variable = self.variable(name)
        own = code.Local(variable.name) if isinstance(variable, code.Local) else variable
        return code.Assign(own, value)

    def _parameter(
        self, declared: Node, parameters: list[code.Parameter], prologue: list[code.Node]
    ) -> None:
        pattern = declared.child("pattern") or declared
        is_rest = pattern.kind == "rest_pattern"
        pattern = pattern.children[0] if is_rest and pattern.children else pattern
        if pattern.kind == "this":
            return
        variable = self.variable(pattern) if pattern.kind == "identifier" else None
        if not isinstance(variable, code.Local):
            variable = code.Local(self.fresh())
            prologue.append(self._bind(pattern, variable))
        annotation = self._type(declared.child("type"))
        parameters.append(code.Parameter("*" * is_rest + variable.name, annotation))
        if declared.of_kind("accessibility_modifier") or "readonly" in declared.tokens:
            field = code.Attribute(code.Local("this"), pattern.text, declared.line)
            prologue.append(code.Assign(field, variable))

    def _class(self, node: Node) -> code.Node:
        heritage = node.of_kind("class_heritage")
        clauses = [clause for one in heritage for clause in one.of_kind("extends_clause")]
        body = node.child("body")
        members = {
            name: self._class_member(member)
            for member in (body.children if body else ())
            if (name := code.text(self.key(member))) and "set" not in member.tokens
            if member.kind in ("method_definition", "public_field_definition")
        }
        bases = self.nodes(clause.child("value") for clause in clauses[:1])
        return self._named(node, code.Class(self.script.naming.key(node), bases, members))

    def _class_member(self, member: Node) -> code.Node:
        value = member if member.kind == "method_definition" else member.child("value")
        if value is not None and value.kind in FUNCTIONS:
            return self._function(value, member)
        first, kind = self.node(value) if value else NOTHING, self._type(member.child("type"))
        return code.Operation("field", (first, kind), member.line) if kind else first

    def _if(self, node: Node) -> code.Node:
        then, otherwise = (self.block([node.child(one)]) for one in ("consequence", "alternative"))
        return code.Branch(self.node(node.child("condition")), then, otherwise, node.line)

    def _switch(self, node: Node) -> code.Node:
        """A loop that runs once, which gives `break` its meaning."""
        subject, body = code.Local(self.fresh()), node.child("body")
        cases = body.children if body else []
        listed = code.Operation("listed", (subject,), node.line)
        steps: list[code.Node] = []
        for case in cases:
            statements = self.block(one for one in case.children if one.field != "value")
            if statements and case.kind == "switch_case":
                steps.append(code.Branch(listed, statements, (), case.line))
            else:
                steps += statements
        loop = code.Loop(None, code.Constant(True), (*steps, code.Leave("break", NOTHING, 0)), 0, 0)
        return _sequence((code.Assign(subject, self.node(node.child("value"))), loop))

    def _loop(self, node: Node) -> code.Node:
        test = node.child("condition")
        body = self.block([node.child("body"), node.child("increment")])
        loop = code.Loop(None, self.node(test), body, *header_span(node))
        return _sequence((*self.block([node.child("initializer")]), loop))

    def _each(self, node: Node) -> code.Node:
        source, item = self.node(node.child("right")), code.Local(self.fresh())
        if "in" in node.tokens:
            source = code.Call(code.Global("Object.keys"), (source,), {}, node.line, node.line)
        body = (self._bind(node.child("left"), item), self.node(node.child("body")))
        return code.Loop(item, source, body, *header_span(node))

    def _try(self, node: Node) -> code.Node:
        handler = node.child("handler")
        handlers: tuple[Block, ...] = ()
        if handler is not None:
            caught = self._bind(handler.child("parameter"), OPAQUE)
            handlers = ((caught, self.node(handler.child("body"))),)
        attempt = code.Attempt(self.block([node.child("body")]), handlers)
        return _sequence((attempt, *self.block([node.child("finalizer")])))

    def _leave(self, node: Node) -> code.Node:
        how = node.kind.removesuffix("_statement").replace("throw", "raise")
        has_value = node.children and how in ("return", "raise")
        return code.Leave(how, self.node(node.children[0]) if has_value else NOTHING, node.line)

    def _enum(self, node: Node) -> code.Node:
        return code.Assign(code.Local(dotted(node.child("name")), is_shared=True), LITERAL)


def _sequence(nodes: Block) -> code.Node:
    """Its value is that of the last."""
    return nodes[0] if len(nodes) == 1 else code.Operation("sequence", nodes, 0)


def _export(name: str, value: code.Node) -> code.Node:
    return code.Assign(code.Local(EXPORTS + name, is_shared=True), value)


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


_L = _Lowering
_LOWERINGS: dict[str, Callable[[_Lowering, Any], code.Node]] = {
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
