"""How a component shows a value, and so what it shows while the value is missing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property

from lobbi_hooks.languages.javascript.bindings import NAMES, Binding, names_in
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    Node,
    call_taking,
    called_name,
    dotted,
    function_of,
    key_of,
    text_of,
)
from lobbi_hooks.languages.markup.elements import Attribute, Content, Element
from lobbi_hooks.models.loader import vocabulary

_WAIT = (
    r"(?i)(?<!up)(?<!down)load(ing|ed|er(?!ror))|pending|fetch(ing|ed)|spinner|skeleton|progress|busy"
    r"|(?<!al)ready|shimmer|waiting|processing"
)
_SAYS_WAIT = r"(?i)\bloading\b|\bfetching\b|please wait|spinner|skeleton"
_CARRIES = ("member_expression", "subscript_expression", "call_expression", "await_expression")
_LIST = r"\.(map|flatMap)\(|^\{#each"
_ELEMENTS_FOR_A_TEXT, _ELEMENTS_FOR_A_LIST = 10, 40
_CHOICES = ("select", "datalist")


class Shown(IntEnum):
    """The greatest of a value's uses decides."""

    NEVER = 0
    ASIDE = 1
    """As a detail: in a list of choices, as the source of an image, or through a function."""
    PLAINLY = 2
    AS_A_LIST = 3
    ONCE_THERE = 4
    """Under a condition that has no other branch."""
    WITH_FALLBACK = 5
    """Something else is shown without it, or it is handed to code that may see to that."""


class View:
    """A function or class that renders JSX, or the whole of a Vue or Svelte file."""

    def __init__(self, script: Script, scope: Node) -> None:
        self.script = script
        self.scope = scope

    @cached_property
    def setup(self) -> Node:
        """Where its state is declared: in Vue's `setup()`, if it has one."""
        methods = self.script.tree.nodes("method_definition") if self.script.component else ()
        return next((node for node in methods if key_of(node.child("name")) == "setup"), self.scope)

    @cached_property
    def declared(self) -> list[Binding]:
        return self.script.bindings.declared_in(self.setup.child("body") or self.setup)

    @cached_property
    def _reads(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for node in self.script.tree.within(self.scope, *NAMES[:2], "member_expression"):
            if not _is_target(node):
                found[state_name(node)].append(node)
        return found

    @cached_property
    def _holders(self) -> dict[Node, tuple[Element, Attribute | Content]]:
        """For each expression of a template, where it stands."""
        found: dict[Node, tuple[Element, Attribute | Content]] = {}
        for element in (self.script.markup, *self.script.elements):
            contents = (child for child in element.children if isinstance(child, Content))
            holders: list[Attribute | Content] = [*element.attributes.values(), *contents]
            found |= {part.expression: (element, part) for part in holders if part.expression}
        return found

    def reads(self, name: str) -> list[Node]:
        return self._reads.get(name, [])

    @cached_property
    def speaks_of_waiting(self) -> bool:
        """It reads a flag, or renders a component or a text, whose name is about the wait."""
        flags = (reads[0] for name, reads in self._reads.items() if re.search(_WAIT, name))
        return any(map(self._may_be_flag, flags)) or any(map(_tells_of_wait, self._elements()))

    def _may_be_flag(self, read: Node) -> bool:
        """Neither the setter of its own state, nor a variable inside one of its functions."""
        binding = self.script.bindings.of(read)
        if binding is None or binding.is_global:
            return True
        is_setter = binding.path == ("1",) and binding.name.startswith("set")
        return not is_setter and function_of(binding.node) in (self.scope, self.setup)

    def _elements(self) -> Iterator[Element]:
        every = self.script.elements
        return (
            element
            for element in every
            if element.node is None or self.scope.contains(element.node)
        )

    def shown(self, name: str) -> Shown:
        """A value that only turns a part on or off is not shown."""
        uses = list(self._uses(name))
        if set(uses) <= {Shown.NEVER, Shown.ONCE_THERE}:
            return Shown.NEVER
        # A word in a long form is not what users are waiting for.
        reach = uses.count(Shown.PLAINLY) * _ELEMENTS_FOR_A_TEXT
        reach += uses.count(Shown.AS_A_LIST) * _ELEMENTS_FOR_A_LIST
        if max(uses) in (Shown.PLAINLY, Shown.AS_A_LIST):
            return Shown.PLAINLY if len(list(self._elements())) <= reach else Shown.ASIDE
        return max(uses)

    def _uses(self, name: str) -> Iterator[Shown]:
        """Of the value, and of the names that are made from it."""
        is_transformed = {name: False}
        waiting = [name]
        for one in waiting:
            for read in self.reads(one):
                use, is_lost = self._use(read), is_transformed[one] or _is_transformed(read)
                if isinstance(use, Shown):
                    yield Shown.ASIDE if is_lost and Shown.ASIDE < use < Shown.ONCE_THERE else use
                else:
                    new = [derived for derived in use if derived not in is_transformed]
                    is_transformed |= dict.fromkeys(new, is_lost)
                    waiting += new

    def _use(self, read: Node) -> Shown | list[str]:
        """How this reading shows it, or the names that are made from it."""
        node, is_whole, is_negated = read, True, False
        while (parent := node.parent) is not None and node is not self.scope:
            if node in self._holders:
                return self._in_markup(node, is_whole=is_whole, is_negated=is_negated)
            if (verdict := _tested(node, parent, is_negated=is_negated)) is not None:
                return verdict
            if derived := _derived_names(node, parent):
                return Shown.WITH_FALLBACK if is_negated else derived
            if is_whole and parent.kind == "arguments" and _is_hook(parent.parent):
                return Shown.WITH_FALLBACK
            is_negated ^= _negates(parent)
            is_whole &= parent.kind not in _CARRIES or _keeps_whole(parent)
            node = parent
        return Shown.NEVER

    def _in_markup(self, expression: Node, *, is_whole: bool, is_negated: bool) -> Shown:
        element, holder = self._holders[expression]
        if isinstance(holder, Attribute) and holder.name in ("v-if", "v-else-if", "v-show"):
            return Shown.WITH_FALLBACK if is_negated or _has_else(element) else Shown.ONCE_THERE
        if isinstance(holder, Attribute) and holder.name not in ("v-for", "v-text", "v-html"):
            if element.is_component and is_whole and not holder.name.startswith("on"):
                return Shown.WITH_FALLBACK
            return Shown.ASIDE if holder.name == "src" else Shown.NEVER
        if isinstance(holder, Content) and holder.text.startswith(("{#", "{:")):
            if is_negated or _block_has_else(element, holder):
                return Shown.WITH_FALLBACK
            if not holder.text.startswith("{#each"):
                return Shown.ONCE_THERE
        around = (element, *element.ancestors())
        is_choice = any(outer.tag.lower().endswith(_CHOICES) for outer in around)
        is_list = (
            holder.name == "v-for"
            if isinstance(holder, Attribute)
            else re.search(_LIST, holder.text)
        )
        return Shown.ASIDE if is_choice else Shown.AS_A_LIST if is_list else Shown.PLAINLY


def state_name(node: Node | None) -> str:
    """The same for `rows`, `this.rows`, `this.state.rows`, `rows.value` and `$rows`."""
    name = dotted(node).removeprefix("this.state.").removeprefix("this.")
    return name.removesuffix(".value").removeprefix("$")


def _is_target(node: Node) -> bool:
    kind = node.parent.kind if node.parent else ""
    is_declared = kind in ("variable_declarator", "function_declaration") and node.field == "name"
    is_assigned = kind == "assignment_expression" and node.field == "left"
    is_unwrapped = node.field == "object" and state_name(node.parent) == state_name(node)
    return is_declared or is_assigned or is_unwrapped or kind.endswith(("_pattern", "_specifier"))


def _tells_of_wait(element: Element) -> bool:
    texts = (child.text for child in element.children if isinstance(child, Content))
    words = " ".join((*texts, element.written("class")))
    is_indicator = re.search(_WAIT, element.tag) or "aria-busy" in element.attributes
    return bool(is_indicator or re.search(_SAYS_WAIT, words))


def _tested(node: Node, parent: Node, *, is_negated: bool) -> Shown | None:
    """What follows if the node is a condition in the rendering; None if it is none."""
    if node.field == "condition" and parent.kind in ("ternary_expression", "if_statement"):
        without = parent.child("consequence" if is_negated else "alternative")
        if parent.kind == "if_statement" and not _returns(parent):
            return Shown.WITH_FALLBACK if "<" in parent.text else Shown.NEVER
        if without is None:
            return Shown.WITH_FALLBACK
        return Shown.ONCE_THERE if _is_blank(without) else Shown.WITH_FALLBACK
    right = parent.child("right")
    if node.field != "left" or right is None:
        return None
    if "&&" in parent.tokens and right.kind.startswith("jsx_"):
        return Shown.WITH_FALLBACK if is_negated else Shown.ONCE_THERE
    is_default = not {"||", "??"}.isdisjoint(parent.tokens)
    is_visible = right.kind.startswith("jsx_") or bool(text_of(right)) or right.kind in CALLS
    return Shown.WITH_FALLBACK if is_default and is_visible else None


def _returns(statement: Node) -> bool:
    """Whether an `if` returns a value, as it does in rendering and not in an effect."""
    return re.search(r"\breturn[ \t]*[^\s;}]", statement.text) is not None


def _is_blank(branch: Node) -> bool:
    words = re.sub(r"\breturn\b|\belse\b|[\s;{}()]", "", branch.text)
    return words in ("null", "undefined", "false", "<></>", '""', "''", "[]", "0")


def _negates(parent: Node) -> bool:
    """`!rows`, `rows === undefined`, `rows.length < 1` and `isEmpty(rows)`."""
    if parent.kind in CALLS:
        return called_name(parent) in ("isEmpty", "isNil")
    is_operation = parent.kind in ("unary_expression", "binary_expression")
    return is_operation and not {"!", "==", "===", "<", "<="}.isdisjoint(parent.tokens)


def _keeps_whole(step: Node) -> bool:
    """Anything but a list turned into markup."""
    return step.kind not in CALLS or "<" not in step.text


def _is_transformed(read: Node) -> bool:
    """It is searched, or given to a function, so that little of it may be left to see."""
    node = read
    while node.parent and node.field in ("object", "function"):
        node = node.parent
        if node.kind in CALLS and called_name(node) in ("find", "some", "includes"):
            return True
    call = call_taking(node)
    return call is not None and called_name(call) not in vocabulary().data_keeping_calls


def _is_hook(call: Node | None) -> bool:
    name = called_name(call) if call else ""
    return name.startswith("use") and name not in ("useEffect", "useMemo", "useCallback")


def _derived_names(node: Node, parent: Node) -> list[str]:
    """The names that are given a value made from the node."""
    if parent.kind == "variable_declarator" and node.field == "value":
        return [name.text for name, _ in names_in(parent.child("name"))]
    if parent.kind == "assignment_expression" and parent.enclosing("labeled_statement"):
        return [state_name(parent.child("left"))]
    is_named = parent.kind in ("method_definition", "function_declaration")
    return [key_of(parent.child("name")) or ""] if is_named else []


def _has_else(element: Element) -> bool:
    siblings = element.parent.children if element.parent else []
    others = [sibling for sibling in siblings if isinstance(sibling, Element)]
    following = others[others.index(element) + 1 :][:1] if element in others else []
    is_chained = any({"v-else", "v-else-if"} & set(one.attributes) for one in following)
    return is_chained or "v-else-if" in element.attributes


def _block_has_else(element: Element, opening: Content) -> bool:
    depth = 0
    for part in element.children[element.children.index(opening) + 1 :]:
        text = part.text if isinstance(part, Content) else ""
        depth += text.startswith("{#") - text.startswith("{/")
        if depth < 0 or (depth == 0 and text.startswith("{:else")):
            return depth == 0
    return False
