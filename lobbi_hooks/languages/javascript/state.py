"""Where components and plain objects keep their state, and which of it a user types."""

import re
from collections import defaultdict
from functools import cached_property

from lobbi_hooks.languages.javascript.bindings import ASSIGNMENTS
from lobbi_hooks.languages.javascript.components import loops_in
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    called_name,
    dotted,
    function_of,
    key_of,
    member_of,
    method_of,
    text_of,
)
from lobbi_hooks.languages.offsets import Span

_REFS = ("ref", "shallowRef", "computed", "useRef")
"""They keep their value under `value` or `current`."""
_OWN_THIS = tuple(kind for kind in FUNCTIONS if kind != "arrow_function")
_NUMERIC = r"[:\s|]*(number|boolean|bigint)(\s*\|\s*(null|undefined))*"
_TEXT_CONTROL = (
    r"(?i)input|text|box|search|query(?!Selector)|name|title|comment|message|email|\bq\b"
)
_SURE_CONTROL = r"(?i)input|textarea|box"
_CHOICE = r"(?i)select\b|select_|checkbox|radio|hidden|range|option"

Item = tuple[Node, str]
"""A list, and the key that is taken from each of its items, if any."""


def is_numeric(annotation: Node | None) -> bool:
    return annotation is not None and re.fullmatch(_NUMERIC, annotation.text) is not None


def name_of(entry: Node | None) -> str:
    """Of an entry in an object."""
    return (entry and key_of(entry.child("key") or entry.child("name") or entry)) or ""


def is_computed(entry: Node) -> bool:
    """A getter, or one of the `computed` of Vue's options: reading it calls it."""
    return "get" in entry.tokens or name_of(entry.parent and entry.parent.parent) == "computed"


class State:
    def __init__(self, script: Script) -> None:
        self._script = script

    def is_loose_this(self, node: Node) -> bool:
        """`this` outside a class. All such objects of a file are taken for one."""
        this = self._script.bindings.value_of(node) if self._has_this else node
        member = this.enclosing(*_OWN_THIS, "class_body") if this.kind == "this" else None
        kinds = [member.kind, member.parent and member.parent.kind] if member else []
        return this.kind == "this" and "class_body" not in kinds

    @cached_property
    def _has_this(self) -> bool:
        return bool(self._script.tree.nodes("this"))

    def is_field(self, entry: Node) -> bool:
        """Whether `this` reaches an entry: a method, or what Vue's `data` or `setup` returns."""
        if not (self._has_this or self._script.component):
            return False
        if (entry.child("value") or entry).kind in FUNCTIONS:
            return True
        maker = function_of(entry) if self._script.component else None
        holder = maker and (maker if maker.kind == "method_definition" else maker.parent)
        is_state = maker and name_of(holder) in ("data", "setup")
        return bool(maker and is_state and entry.parent in self._script.tree.returned(maker))

    @cached_property
    def assigned(self) -> set[str]:
        """The undeclared variables that get a value, and as `this.name` such fields."""
        tree, found = self._script.tree, set()
        for write in tree.nodes(*ASSIGNMENTS):
            target = write.child("left")
            member = member_of(target)
            if member and (self.is_loose_this(member[0]) or is_prototype(member[0])):
                found.add(f"this.{member[1]}")
            elif target and target.kind == "identifier" and not self._script.bindings.of(target):
                found.add(target.text)
        found |= {dotted(node.child("name")) for node in tree.nodes("enum_declaration")}
        entries = (entry for node in tree.nodes("object") for entry in node.children)
        return found | {f"this.{name_of(entry)}" for entry in entries if self.is_field(entry)}

    def is_ref(self, node: Node) -> bool:
        return called_name(self._script.bindings.value_of(node)) in _REFS

    @cached_property
    def numbers(self) -> set[str]:
        """The properties that the file's types declare only as numbers."""
        declared = self._script.tree.nodes("property_signature")
        kinds = [(name_of(node), is_numeric(node.child("type"))) for node in declared]
        return {name for name, yes in kinds if yes} - {name for name, yes in kinds if not yes}

    def item(self, name: Node) -> Item | None:
        """What a template's loop binds to the name, where it stands."""
        loops = reversed(self._items.get(name.text, ()))
        around = (item for (start, end), item in loops if start <= name.start < end)
        return next((item for item in around if not item[0].contains(name)), None)

    @cached_property
    def _items(self) -> dict[str, list[tuple[Span, Item]]]:
        found: dict[str, list[tuple[Span, Item]]] = defaultdict(list)
        loops = loops_in(self._script.markup) if self._script.component else ()
        for aliases, listed, span in loops:
            is_pattern = "{" in aliases
            for name in re.findall(r"[\w$]+", aliases)[: None if is_pattern else 1]:
                found[name].append((span, (listed, name if is_pattern else "")))
        return found

    def is_typed_in(self, node: Node) -> bool:
        """Whether it is the text of a control, and not the choice of a list or a checkbox."""
        is_call = node.kind == "call_expression"
        control, name = (method_of(node) if is_call else member_of(node)) or (node, "")
        if name == ("val" if is_call else "value") and not self.is_ref(control):
            given = arguments_of(self._script.bindings.value_of(control))
            names = [dotted(control).rpartition(".")[2], *filter(None, map(text_of, given))]
            said = " ".join(names)
            if re.search(_TEXT_CONTROL, said) and not re.search(_CHOICE, said):
                return given != [] or re.search(_SURE_CONTROL, said) is not None
        return bool(self._bound) and dotted(node) in self._bound and not self.item(node)

    @cached_property
    def _bound(self) -> set[str]:
        """What a template binds to a text control."""
        controls = self._script.elements if self._script.component else ()
        binds = bool(controls) and "bind:value" in self._script.text
        return {
            dotted(attribute.expression)
            for control in controls
            if control.tag in ("input", "textarea")
            for attribute in control.attributes.values()
            if attribute.name.startswith("v-model") or (attribute.name == "value" and binds)
        } - {""}


def is_prototype(node: Node) -> bool:
    member = member_of(node)
    return member is not None and member[1] == "prototype"
