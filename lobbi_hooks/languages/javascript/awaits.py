"""A script's functions that give promises, and what it does with calls that it does not await."""

import re
from collections.abc import Iterator

from lobbi_hooks.languages.awaits import Unawaited, Usage
from lobbi_hooks.languages.javascript.chains import classes_of
from lobbi_hooks.languages.javascript.names import parts_of
from lobbi_hooks.languages.javascript.script import Script, header_span
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    call_taking,
    called_name,
    callee_of,
    dotted,
    function_of,
    member_of,
    method_of,
)

_OF_PROMISES = ("then", "catch", "finally")
_PREDICATES = ("filter", "find", "findIndex", "findLast", "some", "every")
_SERIALIZES = r"JSON\.stringify|(res|reply|c|(Next)?Response)(\.status\(\))?\.json"
_DOM = re.compile(r"document|window|navigator|HTML\w*Element")
_CALLBACK = r"(?i)cb|callback|done|next"
_EQUALITY = frozenset({"==", "===", "!=", "!==", "instanceof", "in"})
_LITERALS = ("true", "false", "null", "undefined", "number", "string")
_READERS = ("spread_element", "template_substitution", "subscript_expression")


def promising_in(script: Script) -> Iterator[str]:
    """The keys of the functions that are async, or that say that they give a promise."""
    for node in script.tree.nodes(*FUNCTIONS):
        is_async = "async" in node.tokens and "*" not in node.tokens
        if (is_async or _is_promise(node.child("return_type"))) and "get" not in node.tokens:
            yield script.naming.key(node)


def signatures_in(script: Script) -> Iterator[tuple[str, bool]]:
    """The methods of interfaces and abstract classes, each with whether it gives a promise."""
    kinds = ("method_signature", "abstract_method_signature", "property_signature")
    for node in script.tree.nodes(*kinds):
        owner = node.parent and node.parent.parent and node.parent.parent.child("name")
        written = node.child("type")
        function = next(iter(written.of_kind("function_type")), None) if written else node
        if owner and function:
            name = f"{owner.text}.{dotted(node.child('name'))}"
            yield name, _is_promise(function.child("return_type"))


def _is_promise(written: Node | None) -> bool:
    if written is not None and written.kind == "type_annotation":
        written = next(iter(written.children), None)
    return bool(written and written.kind == "generic_type" and written.text.startswith("Promise<"))


def relays_in(script: Script) -> Iterator[tuple[str, Node, Unawaited]]:
    """The named functions that only hand on the result of one call."""
    for function in script.tree.nodes(*FUNCTIONS):
        key = script.naming.key(function)
        if "@" in key or not {"async", "*", "get"}.isdisjoint(function.tokens):
            continue
        results = script.tree.returned(function)
        exits = script.tree.within(function, "return_statement")
        is_only = len(results) == 1 and all(node.children for node in exits)
        if is_only and results[0].kind == "call_expression":
            yield key, results[0], _record(script, results[0], callee_of(results[0]))


def unawaited_in(script: Script) -> Iterator[tuple[Node, Unawaited]]:
    for call in script.tree.nodes("call_expression"):
        given, name = arguments_of(call), called_name(call)
        if given and method_of(call) and (usage := _of_callback(call, name)):
            yield from _handed(script, call, given[0], usage)
        if (found := _usage(script, call)) and name not in _OF_PROMISES:
            usage, place = found
            if usage is not Usage.DROPPED or not _runs_apart(call):
                is_method = place.parent is not None and place.parent.field == "function"
                yield call, _record(script, call, callee_of(call), usage, native=is_method)


def _runs_apart(call: Node) -> bool:
    """It is written to run in the background, or its callback may learn how it ends."""
    callee, last = callee_of(call), arguments_of(call)[-1:]
    has_callback = any(
        node.kind in FUNCTIONS or re.fullmatch(_CALLBACK, dotted(node)) for node in last
    )
    return has_callback or bool(callee and callee.kind in FUNCTIONS)


def uses_the_dom(script: Script) -> bool:
    names = script.tree.nodes("identifier", "type_identifier") if _DOM.search(script.text) else ()
    return any(_DOM.fullmatch(name.text) and not script.bindings.of(name) for name in names)


def _record(
    script: Script,
    call: Node,
    callee: Node | None,
    usage: Usage = Usage.RETURNED,
    *,
    native: bool = False,
) -> Unawaited:
    reference, member = script.references.of(callee), member_of(callee)
    members = parts_of(reference)[1] if reference else [member[1] if member else "?"]
    types = classes_of(script, member[0]) if member else ()
    declared = (f"{node.text}.{members[-1]}" for node in types if _is_whole_type(node) and members)
    function = function_of(call)
    return Unawaited(
        usage,
        members[-1] if members else "",
        dotted(callee) or called_name(call) or "function",
        header_span(call)[1],
        call.index,
        reference,
        bool(function and "async" in function.tokens),
        tuple(declared),
        "" if callee is callee_of(call) else called_name(call),
        native,
    )


def _is_whole_type(name: Node) -> bool:
    return name.parent is not None and name.parent.kind == "type_annotation"


def _of_callback(call: Node, name: str) -> Usage | None:
    """What an array's method does with its callback's results."""
    holder = call.parent
    holder = holder.parent if holder and holder.kind == "await_expression" else holder
    is_dropped = holder is not None and holder.kind == "expression_statement"
    is_awaited = holder is not call.parent
    if name in _PREDICATES:
        return None if is_awaited else Usage.TESTED
    return Usage.DROPPED if name == "forEach" or (name == "map" and is_dropped) else None


def _handed(
    script: Script, call: Node, callback: Node, usage: Usage
) -> Iterator[tuple[Node, Unawaited]]:
    """Where a library's `map` or `filter` awaits its callback, it takes the items first."""
    is_async = callback.kind in FUNCTIONS and "async" in callback.tokens
    waits = is_async and script.tree.within(callback, "await_expression")
    if waits or (is_async and usage is Usage.TESTED) or dotted(callback):
        yield call, _record(script, call, callback, usage)


def _usage(script: Script, value: Node) -> tuple[Usage, Node] | None:
    """With the expression that is so used."""
    parent = value.parent
    if parent is None:
        return None
    if parent.kind == "expression_statement":
        return (Usage.DROPPED, value) if function_of(value) else None
    if value.field == "condition" or (parent.kind == "unary_expression" and "!" in parent.tokens):
        return Usage.TESTED, value
    if parent.kind in ("binary_expression", "ternary_expression"):
        return _as_operand(script, value, parent)
    if parent.kind == "variable_declarator":
        return _through(script, value, parent)
    if parent.kind == "return_statement" or value.field == "body":
        return _as_result(value)
    if parent.kind == "await_expression":
        is_all = parent.parent is not None and parent.parent.kind == "expression_statement"
        return (Usage.UNSENT, value) if is_all and value.kind == "call_expression" else None
    return (Usage.READ, value) if _is_read(value, parent) else None


def _as_result(value: Node) -> tuple[Usage, Node] | None:
    function = function_of(value)
    taker = call_taking(function) if function and "async" not in function.tokens else None
    usage = _of_callback(taker, called_name(taker)) if taker and method_of(taker) else None
    return (usage, value) if usage else None


def _as_operand(script: Script, value: Node, parent: Node) -> tuple[Usage, Node] | None:
    if parent.kind == "ternary_expression" or not {"&&", "||", "??"}.isdisjoint(parent.tokens):
        # `store?.load() ?? Promise.resolve()` asks whether there is a store.
        is_tested = value.field == "left" and "?." not in value.text
        return (Usage.TESTED, value) if is_tested else _usage(script, parent)
    if _EQUALITY.isdisjoint(parent.tokens):
        return Usage.READ, value
    return (Usage.TESTED, value) if parent.of_kind(*_LITERALS) else None


def _is_read(value: Node, parent: Node) -> bool:
    if member := member_of(parent):
        return member[1] not in _OF_PROMISES and parent.field != "left"
    is_looped_over = parent.kind == "for_in_statement" and value.field == "right"
    return parent.kind in _READERS or is_looped_over or _is_serialized(value)


def _is_serialized(value: Node) -> bool:
    while value.parent and value.parent.kind in ("pair", "object", "array"):
        value = value.parent
    taker = call_taking(value)
    return bool(taker and re.fullmatch(_SERIALIZES, dotted(callee_of(taker))))


def _through(script: Script, value: Node, declarator: Node) -> tuple[Usage, Node] | None:
    """What is done with a variable, unless it is taken for a promise somewhere."""
    name = declarator.child("name")
    if name is None or name.kind != "identifier":
        return (Usage.READ, value) if value is not name else None
    binding = script.bindings.of(name)
    if value.kind != "call_expression" or binding is None or binding.only_value is not value:
        return None
    reads = [use for use in script.bindings.uses(binding) if use is not name]
    if any(map(_is_waited_for, reads)):
        return None
    return next(filter(None, (_usage(script, read) for read in reads)), None)


def _is_waited_for(name: Node) -> bool:
    member = member_of(name.parent)
    is_awaited = name.parent is not None and name.parent.kind == "await_expression"
    return is_awaited or bool(member and member[1] in _OF_PROMISES)
