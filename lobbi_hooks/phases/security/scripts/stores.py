"""What a script puts in its variables and fields."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.bindings import ASSIGNMENTS, Binding
from lobbi_hooks.languages.javascript.components import loops_in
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
    properties_of,
    text_of,
)
from lobbi_hooks.languages.offsets import Span
from lobbi_hooks.languages.secrets import may_be_secret
from lobbi_hooks.phases.security.scripts.parts import EACH

REFS = ("ref", "shallowRef", "computed", "useRef")
"""They keep their value under `value` or `current`."""
_LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
_ADDING = ("push", "unshift", "add", "set")
_NUMERIC = regex(r"[:\s|]*(number|boolean|bigint)(\s*\|\s*(null|undefined))*")
_TEXT_CONTROL = regex(
    r"input|text|box|search|query(?!Selector)|name|title|comment|message|email|\bq\b", re.IGNORECASE
)
_SURE_CONTROL = regex(r"input|textarea|box", re.IGNORECASE)
_CHOICE = regex(r"select\b|select_|checkbox|radio|hidden|range|option", re.IGNORECASE)

Stored = tuple[Node, tuple[str, ...]]
"""A value, and the keys under which it goes."""


def plain_key(node: Node | None) -> str:
    """A key that may be cached. One in quotes may be any text."""
    key = key_of(node)
    is_name = node is not None and "identifier" in node.kind
    return key if key and (is_name or not may_be_secret(key)) else EACH


def key_taken(access: Node) -> str:
    if access.kind == "member_expression":
        return plain_key(access.child("property"))
    index = access.child("index")
    return plain_key(index) if index and index.kind == "string" else EACH


def is_numeric(annotation: Node | None) -> bool:
    return annotation is not None and _NUMERIC.fullmatch(annotation.text) is not None


def reaching(binding: Binding, use: Node) -> tuple[bool, list[Node]]:
    """Whether a variable may still have its first value at a use, and the writes that count."""
    function = function_of(use)
    own = [one for one in binding.writes if function_of(one) is function]
    last = next((one for one in reversed(own) if _replaces(one, use)), None)
    loop = use.enclosing(*_LOOPS)
    is_carried = loop is not None and last is None and not loop.contains(binding.node)
    runs_once = function is function_of(binding.node) and not is_carried
    return last is None, [
        one
        for one in binding.writes
        if (last is None or one.start >= last.start)
        and (one.end <= use.start or not runs_once or one not in own)
    ]


def _replaces(write: Node, use: Node) -> bool:
    """It is a plain assignment that always runs before the use."""
    statement = write.parent
    if write.kind != "assignment_expression" or statement is None or write.end > use.start:
        return False
    block = statement.parent if statement.kind == "expression_statement" else None
    return (
        block is not None and block.kind in ("statement_block", "program") and block.contains(use)
    )


class Stores:
    def __init__(self, script: Script) -> None:
        self._script = script
        self.added: dict[Binding, list[Stored]] = defaultdict(list)
        """What is pushed onto a variable, or assigned to its properties."""
        self.fields: dict[str, list[Stored]] = defaultdict(list)
        """Of `this`, by name, with the variables that are assigned and never declared."""
        for write in script.tree.nodes(*ASSIGNMENTS):
            target, value = write.child("left"), write.child("right")
            if target and value:
                self._store(target, value, ())
        for call in script.tree.nodes("call_expression"):
            if (method := method_of(call)) and method[1] in _ADDING:
                for value in arguments_of(call)[method[1] == "set" :]:
                    self._store(method[0], value, (EACH,))
        for field in script.tree.nodes("public_field_definition"):
            if first := field.child("value"):
                self.fields[plain_key(field.child("name"))].append((first, ()))
        for name, value in self._options():
            self.fields[name].append((value, ()))

    def is_this(self, node: Node) -> bool:
        return self._script.bindings.value_of(node).kind == "this"

    def is_ref(self, node: Node) -> bool:
        return called_name(self._script.bindings.value_of(node)) in REFS

    def _store(self, target: Node, value: Node, keys: tuple[str, ...]) -> None:
        while owner := target.child("object"):
            if self.is_this(owner):
                self.fields[key_taken(target)].append((value, keys))
                return
            if self.is_ref(owner) and (binding := self._script.bindings.of(owner)):
                self.added[binding].append((value, keys))
                return
            target, keys = owner, (key_taken(target), *keys)
        if binding := self._script.bindings.of(target):
            self.added[binding] += [(value, keys)] if keys else []
        elif target.kind == "identifier":
            self.fields[target.text].append((value, keys))

    def _options(self) -> Iterator[tuple[str, Node]]:
        """Getters, and the `data`, `setup` and `computed` of Vue's options."""
        tree = self._script.tree
        for method in tree.nodes("method_definition"):
            if "get" in method.tokens:
                name = plain_key(method.child("name"))
                yield from ((name, one) for one in tree.returned(method))
        for options in map(properties_of, tree.nodes("object") if self._script.component else ()):
            for name, function in properties_of(options.get("computed")).items():
                yield from ((name, one) for one in tree.returned(function))
            for maker in filter(None, map(options.get, ("data", "setup"))):
                for state in tree.returned(maker):
                    yield from properties_of(state).items()

    @cached_property
    def methods(self) -> dict[str, Node]:
        """The functions that `this.name()` may mean, where the file has but one of the name."""
        found = defaultdict(list)
        for function in self._script.tree.nodes(*FUNCTIONS):
            found[self._script.naming.key(function).rpartition(".")[2]].append(function)
        return {name: same[0] for name, same in found.items() if len(same) == 1}

    @cached_property
    def numbers(self) -> set[str]:
        """The properties that the file's types declare only as numbers."""
        declared = self._script.tree.nodes("property_signature")
        kinds = [(plain_key(one.child("name")), is_numeric(one.child("type"))) for one in declared]
        return {name for name, yes in kinds if yes} - {name for name, yes in kinds if not yes}

    def listed(self, name: Node) -> Stored | None:
        """If a template's loop binds the name where it stands, the list and the way from it."""
        around = (
            one for (start, end), one in self._items.get(name.text, ()) if start <= name.start < end
        )
        return next((one for one in reversed(list(around)) if not one[0].contains(name)), None)

    @cached_property
    def _items(self) -> dict[str, list[tuple[Span, Stored]]]:
        found: dict[str, list[tuple[Span, Stored]]] = defaultdict(list)
        for aliases, listed, span in (
            loops_in(self._script.markup) if self._script.component else ()
        ):
            is_pattern = "{" in aliases
            for name in re.findall(r"[\w$]+", aliases)[: None if is_pattern else 1]:
                found[name].append((span, (listed, (EACH, name) if is_pattern else (EACH,))))
        return found

    def is_typed_in(self, node: Node) -> bool:
        """Whether it is the text of a control, and not the choice of a list or a checkbox."""
        is_call = node.kind == "call_expression"
        control, name = (method_of(node) if is_call else member_of(node)) or (node, "")
        if name == ("val" if is_call else "value") and not self.is_ref(control):
            given = arguments_of(self._script.bindings.value_of(control))
            said = " ".join(
                [dotted(control).rpartition(".")[2], *filter(None, map(text_of, given))]
            )
            if _TEXT_CONTROL.search(said) and not _CHOICE.search(said):
                return given != [] or _SURE_CONTROL.search(said) is not None
        return bool(self._bound) and dotted(node) in self._bound and not self.listed(node)

    @cached_property
    def _bound(self) -> set[str]:
        """What a template binds to a text control."""
        controls = self._script.elements if self._script.component else ()
        return {
            dotted(attribute.expression)
            for control in controls
            if control.tag in ("input", "textarea")
            for attribute in control.attributes.values()
            if attribute.name.startswith("v-model") or (attribute.name == "value" and self._binds)
        } - {""}

    @property
    def _binds(self) -> bool:
        return "bind:value" in self._script.text


def setter_of(script: Script, state: Binding) -> Binding | None:
    """The second name of `const [value, setValue] = useState()`."""
    pattern = state.node.parent
    is_pair = pattern is not None and pattern.kind == "array_pattern" and len(pattern.children) == 2
    return script.bindings.of(pattern.children[1]) if pattern and is_pair else None


def owner_named(access: Node | None) -> str:
    """`b` for `a.b.c` and `b.c`."""
    member = member_of(access)
    return dotted(member[0]).rpartition(".")[2] if member else ""
