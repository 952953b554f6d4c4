"""The state that a component fills by itself when it appears."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from lobbi_hooks.languages.javascript.loading.requests import requests_in, settled_by
from lobbi_hooks.languages.javascript.loading.views import View, state_name
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    call_taking,
    called_name,
    callee_of,
    function_of,
    key_of,
    properties_of,
)
from lobbi_hooks.models.loader import vocabulary

_HOLDERS = ("useState", "ref", "shallowRef", "reactive", "$state", "raw", "writable")
_EMPTY = r"""\[\s*\]|\{\s*\}|null|undefined|""|''|0"""
# Calls that keep a function for later.
_REGISTERS = ("on", "watch", "define", "provide", "use", "add", "set", "subscribe", "$", "after")
_DEFERS = ("addEventListener", "setTimeout", "setInterval", "subscribe", "debounce", "on")
_ABOUT_FAILURE = r"(?i)err|fail"


class Fill(Struct, frozen=True):
    """A state that starts empty and is given the result of a call."""

    name: str
    requests: dict[str, Node]
    is_conditional: bool


class Effects:
    def __init__(self, view: View) -> None:
        self._view = view
        self._script = view.script
        self._tree = view.script.tree

    def fills(self, *, despite_flags: bool = False) -> Iterator[Fill]:
        """None of an effect that also sets a flag which is read."""
        for start in self._starts():
            calls = self._run_by(start)
            writes = [write for body in calls for write in self._writes(body)]
            fetched = [(name, requests_in(self._script, value)) for name, value in writes]
            filled = {name for name, requests in fetched if requests}
            flags = (name for name, _ in writes if name not in filled and not despite_flags)
            if any(self._view.reads(one) and not re.search(_ABOUT_FAILURE, one) for one in flags):
                continue
            for name, requests in fetched:
                if requests and self._starts_empty(name):
                    steps = (*requests.values(), *filter(None, calls.values()))
                    yield Fill(name, requests, any(map(self._is_conditional, steps)))

    def _starts(self) -> Iterator[Node]:
        for call in self._tree.within(self._view.scope, "call_expression"):
            given = arguments_of(call)
            if called_name(call) in vocabulary().effect_hooks and given:
                yield self._functions.get(state_name(given[0]), given[0])
        yield from (
            func for name, func in self._functions.items() if name in vocabulary().mount_methods
        )
        if self._script.component:
            # With `await` at this level, the parent's Suspense or the router does the waiting.
            setup = self._view.setup
            statements = (setup.child("body") or setup).of_kind("expression_statement")
            called = (statement.children[0] for statement in statements if statement.children)
            plain = (node for node in called if node.kind == "call_expression")
            yield from (node for node in plain if not called_name(node).startswith(_REGISTERS))

    @cached_property
    def _functions(self) -> dict[str, Node]:
        found = self._tree.within(self._view.scope, *FUNCTIONS)
        named = ((self._script.naming.key(node), node) for node in found)
        return {key.rpartition(".")[2]: node for key, node in named if "@" not in key}

    def _run_by(self, start: Node) -> dict[Node, Node | None]:
        """It and the component's functions that it calls, each with that call."""
        found: dict[Node, Node | None] = {start: None}
        waiting = [start]
        for body in waiting:
            for call in self._tree.within(body, "call_expression"):
                function = self._functions.get(state_name(callee_of(call)))
                if function and function not in found and function is not self._view.scope:
                    found[function] = call
                    waiting.append(function)
        return found

    def _is_conditional(self, call: Node) -> bool:
        """It waits for something, as a search waits for its words."""
        function = function_of(call) or self._view.scope
        for node in call.ancestors():
            if node is self._view.scope:
                break
            if node.kind in ("if_statement", "ternary_expression") or _is_later(node):
                return True
        guards = self._tree.within(function, "if_statement")
        return any(guard.end <= call.start and "return" in guard.text for guard in guards)

    @cached_property
    def _setters(self) -> dict[str, str]:
        declared = self._view.declared
        states = {binding.value: binding.name for binding in declared if binding.path == ("0",)}
        return {
            binding.name: states.get(binding.value, "")
            for binding in declared
            if binding.path == ("1",)
        }

    def _writes(self, body: Node) -> Iterator[tuple[str, Node]]:
        """Each state that is set, with the value or the promise that it is set from."""
        for node in self._tree.within(
            body, "identifier", "assignment_expression", "call_expression"
        ):
            given = arguments_of(node) if node.kind == "call_expression" else []
            if node.kind == "identifier":
                if node.text in self._setters and (promise := settled_by(node)):
                    yield self._setters[node.text], promise
            elif node.kind == "assignment_expression":
                name = state_name(node.child("left"))
                yield from [(name, node.children[-1])] if name in self._initial else ()
            elif called_name(node) == "setState" and given:
                yield from properties_of(given[0]).items()
            elif called_name(node) in self._setters and given:
                yield self._setters[called_name(node)], given[0]

    @cached_property
    def _initial(self) -> dict[str, Node | None]:
        """What each state starts as."""
        found: dict[str, Node | None] = {}
        for binding in self._view.declared:
            value = binding.value
            if value and value.kind == "call_expression" and called_name(value) in _HOLDERS:
                first = found[binding.name] = next(iter(arguments_of(value)), None)
                found |= {f"{binding.name}.{k}": node for k, node in properties_of(first).items()}
            elif self._script.component and binding.kind == "variable" and not binding.path:
                is_prop = binding.node.enclosing("export_statement") is not None
                found |= {} if is_prop else {binding.name: value}
        for table in self._tree.within(self._view.scope, "object"):
            found |= properties_of(table) if _is_first_state(table) else {}
        return found

    def _starts_empty(self, name: str) -> bool:
        if name not in self._initial:
            return False
        value = self._initial[name]
        return value is None or re.fullmatch(_EMPTY, value.text) is not None


def _is_later(node: Node) -> bool:
    call = call_taking(node)
    return call is not None and called_name(call) in _DEFERS


def _is_first_state(table: Node) -> bool:
    """What Vue's `data()` returns, or a class's `state`."""
    parent = table.parent
    if parent and parent.kind in ("assignment_expression", "public_field_definition"):
        return state_name(parent.child("left") or parent.child("name")) == "state"
    function = function_of(table)
    if parent is None or function is None or function.parent is None:
        return False
    is_returned = parent is function or parent.kind == "return_statement"
    return is_returned and key_of(function.child("name") or function.parent.child("key")) == "data"
