"""Whether an expression is an array, a text or a hashed collection, as far as its file shows."""

from functools import cached_property

from lobbi_hooks.languages.javascript.bindings import Binding
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    CLASSES,
    FUNCTIONS,
    Node,
    awaited,
    called_name,
    callee_of,
    dotted,
    key_of,
    member_of,
    method_of,
)
from lobbi_hooks.languages.sizes import Holds

_LITERALS: dict[str, Holds] = {
    "array": "list",
    "array_type": "list",
    "string": "text",
    "template_string": "text",
}
_ARRAY_METHODS = ("map", "filter", "flatMap", "flat", "sort", "toSorted", "reverse")
_MAKE_ARRAYS = (*_ARRAY_METHODS, "split", "findMany", "Array", "ReadonlyArray", "getAll")
_MAKERS: dict[str, Holds] = {
    **dict.fromkeys(_MAKE_ARRAYS, "list"),
    **dict.fromkeys(("Array.from", "Object.keys", "Object.values", "Object.entries"), "list"),
    **dict.fromkeys(("join", "trim", "toLowerCase", "toUpperCase", "String", "string"), "text"),
    **dict.fromkeys(("Set", "Map"), "hashed"),
}
_DEEPEST = 6


class Contents:
    def __init__(self, script: Script) -> None:
        self._script = script

    def of(self, node: Node | None, depth: int = 0) -> Holds | None:
        if node is None or depth > _DEEPEST:
            return None
        node = awaited(node)
        if node.kind in CALLS:
            return self._result(node, depth)
        if node.kind == "ternary_expression" or node.tokens in (("??",), ("||",)):
            return self.of(node.children[-1], depth + 1) or self.of(node.children[-2], depth + 1)
        if binding := self._script.bindings.of(node):
            return self._variable(binding, depth)
        if member := member_of(node):
            return self._member(node, *member, depth)
        return _LITERALS.get(node.kind)

    def _result(self, call: Node, depth: int) -> Holds | None:
        method = method_of(call)
        if method is not None and method[1] in ("slice", "concat"):
            return self.of(method[0], depth + 1)
        callee = callee_of(call)
        defined = self._script.bindings.value_of(callee) if callee else None
        if defined is not None and defined.kind in FUNCTIONS:
            return self._typed(defined.child("return_type"))
        return _MAKERS.get(dotted(callee)) or _MAKERS.get(called_name(call))

    def _variable(self, binding: Binding, depth: int) -> Holds | None:
        methods = (member_of(use.parent) for use in self._script.bindings.uses(binding))
        if any(method and method[1] in (*_ARRAY_METHODS, "push") for method in methods):
            return "list"
        holder = binding.node.parent
        default = holder and (holder.child("right") or holder.child("value"))
        if binding.path:
            parameter = binding.node.enclosing("required_parameter", "variable_declarator")
            whole = parameter.child("type") if parameter and len(binding.path) == 1 else None
            has_default = holder is not None and holder.kind.endswith("assignment_pattern")
            declared = self._typed(self._property(whole, binding.path[0]))
            return declared or (self.of(default, depth + 1) if has_default else None)
        is_item = binding.kind == "item"
        return self._typed(binding.annotation) or (None if is_item else self.of(default, depth + 1))

    def _member(self, node: Node, owner: Node, name: str, depth: int) -> Holds | None:
        if binding := self._script.bindings.of(owner):
            return self._typed(self._property(binding.annotation, name))
        definition = node.enclosing(*CLASSES) if owner.kind == "this" else None
        if definition is None:
            return None
        for inner in self._script.tree.within(
            definition, "public_field_definition", "assignment_expression"
        ):
            if dotted(inner.child("name")) == name or dotted(inner.child("left")) == f"this.{name}":
                value = inner.child("value") or inner.child("right")
                return self._typed(inner.child("type")) or self.of(value, depth + 2)
        return None

    def _property(self, annotation: Node | None, name: str) -> Node | None:
        """The type of a property, where the annotation is spelled out in this file."""
        written = annotation.children[0] if annotation and annotation.children else None
        body = written and (self._types.get(written.text) or written)
        signatures = body.of_kind("property_signature") if body else ()
        return next(
            (node.child("type") for node in signatures if key_of(node.child("name")) == name), None
        )

    @cached_property
    def _types(self) -> dict[str, Node | None]:
        declared = self._script.tree.nodes("interface_declaration", "type_alias_declaration")
        return {
            dotted(node.child("name")): node.child("body") or node.child("value")
            for node in declared
        }

    def _typed(self, node: Node | None) -> Holds | None:
        if node is None:
            return None
        if node.kind in ("type_annotation", "readonly_type", "union_type"):
            present = (child for child in node.children if child.text not in ("null", "undefined"))
            kinds = set(map(self._typed, present))
            return kinds.pop() if len(kinds) == 1 else None
        name = node.child("name") if node.kind == "generic_type" else node
        return _LITERALS.get(node.kind) or _MAKERS.get(name.text if name else "")
