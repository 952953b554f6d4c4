"""The loops of a JS/TS file, written as statements or as callbacks of an array's methods."""

from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.javascript.bindings import Binding, names_in
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    awaited,
    call_taking,
    called_name,
    member_of,
    method_of,
    parameters_of,
)
from lobbi_hooks.models.loader import vocabulary

STATEMENTS = ("for_in_statement", "for_statement", "while_statement", "do_statement")
_SAME_SIZE = ("map", "filter", "entries", "keys", "values", "sort", "reverse", "toSorted")


class JsLoop(Struct, frozen=True, eq=False):
    node: Node
    """The statement, or the call that takes the callback."""
    body: Node
    """What runs each turn: a statement, or the callback."""
    source: Node | None
    """The collection, also of `for (let i = 0; i < rows.length; i++)`. None if there is none."""
    variables: tuple[Node, ...]
    """The names that each turn binds, the item first."""


def loops_around(node: Node) -> Iterator[JsLoop]:
    """The loops that run the node each turn, innermost first, within its own function."""
    inner = node
    for outer in node.ancestors():
        if outer.kind in STATEMENTS and inner.field in ("body", "condition", "increment"):
            yield loop_of_statement(outer)
        elif outer.kind in FUNCTIONS:
            if (loop := loop_of_callback(outer)) is None:
                return
            yield loop
        inner = outer


def loop_of_statement(statement: Node) -> JsLoop:
    body = statement.child("body") or statement
    if statement.kind == "for_in_statement":
        names = tuple(name for name, _ in names_in(statement.child("left")))
        return JsLoop(statement, body, statement.child("right"), names)
    start, test = statement.child("initializer"), statement.child("condition")
    declarators = start.of_kind("variable_declarator") if start else []
    sides = [*(test.children if test else ()), *(node.child("value") for node in declarators)]
    sides += [inner for side in sides if side for inner in side.of_kind("member_expression")]
    sized = (member[0] for side in sides if (member := member_of(side)) and member[1] == "length")
    counters = tuple(name for node in declarators for name, _ in names_in(node.child("name")))
    return JsLoop(statement, body, next(sized, None) if start else None, counters)


def loop_of_callback(callback: Node) -> JsLoop | None:
    """For `rows.map(callback)`, `_.map(rows, callback)` and `pMap(rows, callback)`."""
    call = call_taking(callback)
    if call is None or called_name(call) not in vocabulary().js_iterators:
        return None
    given, method = arguments_of(call), method_of(call)
    source = given[0] if callback in given[1:2] else method[0] if method else None
    if source is None or callback not in given[:2]:
        return None
    parameters = parameters_of(callback)
    if called_name(call).startswith("reduce"):
        parameters = parameters[1:] + parameters[:1]
    names = tuple(name for parameter in parameters for name, _ in names_in(parameter))
    return JsLoop(call, callback, source, names)


def written_size(script: Script, source: Node | None) -> int | None:
    """How many items a collection has at most, if the file spells them out."""
    seen = set()
    while source is not None and source not in seen:
        seen.add(source)
        binding = script.bindings.of(source)
        if binding and _grows(script, binding):
            return None
        source = awaited(script.bindings.value_of(source))
        if source.kind in ("array", "object"):
            return None if source.of_kind("spread_element") else len(source.children) or None
        method = method_of(source)
        bounds = (
            [arg.text for arg in arguments_of(source)] if method and method[1] == "slice" else []
        )
        if bounds[:1] == ["0"] and bounds[-1].isdecimal() and len(bounds[-1]) < 10:
            return int(bounds[-1]) or None
        if method is None or method[1] not in _SAME_SIZE:
            return None
        source = next(iter(arguments_of(source)), None) if method[0].text == "Object" else method[0]
    return None


def _grows(script: Script, binding: Binding) -> bool:
    members = (member_of(use.parent) for use in script.bindings.uses(binding))
    return any(
        member is not None and member[1] in ("push", "unshift", "splice") for member in members
    )


def varies_in(script: Script, loop: JsLoop, expression: Node) -> bool:
    """Whether it names the loop's variable, or one that the loop declares or assigns."""
    names = script.tree.within(expression, "identifier", "shorthand_property_identifier")
    scope = loop.body if loop.body.kind in FUNCTIONS else loop.node
    return any(
        scope.contains(place) and not expression.contains(place)
        for binding in filter(None, map(script.bindings.of, names))
        for place in (binding.node, *binding.writes)
    )
