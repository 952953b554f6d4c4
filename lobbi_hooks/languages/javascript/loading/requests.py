"""The calls from whose results a value comes."""

import re
from collections.abc import Iterator

from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    call_taking,
    called_name,
    callee_of,
    dotted,
    key_of,
    method_of,
    properties_of,
    text_of,
)
from lobbi_hooks.models.loader import vocabulary

_NAMES = ("identifier", "shorthand_property_identifier")
_WRITING = r"(?i)post|put|patch|delete|mutate|mutateAsync"


def sources_of(script: Script, value: Node, seen: set[Node] | None = None) -> Iterator[Node]:
    """The calls in a value, and in the variables and the promises that it is made from."""
    seen = set() if seen is None else seen
    if value in seen or len(seen) > 30:
        return
    seen.add(value)
    for node in script.tree.within(value, "call_expression", *_NAMES):
        binding = script.bindings.of(node)
        if node.kind == "call_expression":
            yield node
        elif binding and binding.kind == "parameter" and (promise := settled_by(binding.scope)):
            yield from sources_of(script, promise, seen)
        elif binding and binding.kind == "variable" and not binding.is_global and binding.value:
            is_data = binding.value.kind not in FUNCTIONS and not _is_hook(binding.value)
            yield from sources_of(script, binding.value, seen) if is_data else ()


def _is_hook(value: Node) -> bool:
    return value.kind == "call_expression" and called_name(value).startswith("use")


def settled_by(callback: Node) -> Node | None:
    """The promise to whose `then` it is given."""
    method = method_of(call_taking(callback))
    return method[0] if method and method[1] == "then" else None


def is_waited_for(call: Node) -> bool:
    """Unlike a call that only gives the request a header or a URL."""
    parent = call.parent
    return parent is not None and (
        parent.kind == "await_expression" or key_of(parent.child("property")) == "then"
    )


def requests_in(script: Script, value: Node) -> dict[str, Node]:
    """By reference, its sources that read from a network or may lead to one. None is a write."""
    found: dict[str, Node] = {}
    for call in sources_of(script, value):
        if _writes(call):
            return {}
        is_plugin = re.fullmatch(vocabulary().vue_clients, dotted(callee_of(call)))
        reference = "axios:get" if is_plugin else script.references.called(call) or ""
        if ":" in reference or re.fullmatch(vocabulary().network_reads, reference):
            found.setdefault(reference, call)
    return found


def _writes(call: Node) -> bool:
    given = arguments_of(call)
    methods = [text_of(properties_of(node).get("method")) for node in given]
    words = (called_name(call), *methods, *map(text_of, given[:1]))
    return any(re.fullmatch(_WRITING, word or "") for word in words)
