"""Chains of method calls, followed back through the variables and fields that hold their starts."""

from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.javascript.results import holders_of
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    CLASSES,
    Node,
    arguments_of,
    call_taking,
    called_name,
    callee_of,
    dotted,
    member_of,
    method_of,
)

_OF_PROMISES = ("then", "catch", "finally")
_HANDING_ON = ("array", "ternary_expression", "binary_expression", "spread_element")
_LONGEST = 60


class Chain(Struct, frozen=True):
    calls: tuple[Node, ...]
    shared: tuple[Node, ...]
    """Those whose result is in a variable with other uses, which may add to it."""

    @property
    def written(self) -> str:
        """As if it were one expression."""
        return dotted(self.calls[0]) + "".join(f".{called_name(c)}()" for c in self.calls[1:])


def next_call(call: Node) -> Node | None:
    """The call of a method of its result, unless that is a promise's."""
    outer = call.parent.parent if call.parent and call.field == "object" else None
    method = method_of(outer)
    return outer if method and method[0] is call and method[1] not in _OF_PROMISES else None


def chain_to(script: Script, last: Node) -> Chain:
    calls, shared = [last], []
    while len(calls) < _LONGEST and (method := method_of(calls[-1])):
        start = script.bindings.value_of(method[0])
        start = _assigned_field(script, start) or _first_value(script, start) or start
        if start.kind != "call_expression" or start in calls:
            break
        if (binding := script.bindings.of(method[0])) and len(script.bindings.uses(binding)) > 1:
            shared.append(start)
        calls.append(start)
    return Chain(tuple(reversed(calls)), tuple(shared))


def _first_value(script: Script, name: Node) -> Node | None:
    """Of a builder that is only ever replaced by its own result: `query = query.where(...)`."""
    binding = script.bindings.of(name)
    later = [dotted(write.child("right")) for write in binding.writes] if binding else []
    is_refined = later and all(one.startswith(f"{name.text}.") for one in later)
    return binding.value if binding and is_refined else None


def is_awaited(script: Script, value: Node) -> bool:
    """Or handed to code that will await it: returned, or put in a list of promises."""
    waiting, seen = [value], set()
    for node in waiting:
        if node in seen or node.parent is None:
            continue
        seen.add(node)
        if node.parent.kind == "variable_declarator":
            waiting += holders_of(script, node)
        elif node.parent.kind in _HANDING_ON:
            waiting.append(node.parent)
        elif _takes_promise(node.parent, node):
            return True
    return False


def _takes_promise(parent: Node, value: Node) -> bool:
    if call := call_taking(value):
        return called_name(call) in ("push", "all", "allSettled", "resolve")
    if member := member_of(parent):
        return member[1] in _OF_PROMISES
    return parent.kind in ("await_expression", "return_statement") or value.field == "body"


def classes_of(script: Script, receiver: Node) -> Iterator[Node]:
    """The names that say what a receiver holds, as `Boat` in `boats: Repository<Boat>`."""
    binding, owner = script.bindings.of(receiver), receiver.enclosing(*CLASSES)
    if dotted(receiver) in ("this", "this.constructor") and owner:
        declarations = owner.of_kind("class_heritage")
        yield from filter(None, [owner.child("name")])
    elif binding and binding.kind != "import":
        declarations = [binding.node.parent] if binding.annotation and binding.node.parent else []
    else:
        declarations = _declarations(script, receiver)
    for declaration in declarations:
        for holder in script.tree.within(declaration, "type_arguments", "type_query", "decorator"):
            given = (
                holder.children if holder.kind != "decorator" else arguments_of(holder.children[0])
            )
            names = (
                script.tree.within(node, "identifier", "type_identifier") for node in given[:1]
            )
            yield from (found[0] for found in names if found)
        annotation = declaration.child("type")
        yield from annotation.of_kind("type_identifier") if annotation else ()


def _declarations(script: Script, receiver: Node) -> list[Node]:
    member, owner = member_of(receiver), receiver.enclosing("class_body")
    if member is None or owner is None or member[0].kind != "this":
        return []
    constructors = (node for node in owner.children if dotted(node.child("name")) == "constructor")
    parameters = (constructor.child("parameters") for constructor in constructors)
    fields = [*owner.of_kind("public_field_definition")]
    fields += (child for listed in parameters if listed for child in listed.children)
    return [
        field
        for field in fields
        if dotted(field.child("name") or field.child("pattern")) == member[1]
    ]


def _assigned_field(script: Script, node: Node) -> Node | None:
    """What `this.boats` starts as, if that is written beside it or in the constructor."""
    member, owner = member_of(node), node.enclosing("class_body")
    if member is None or owner is None or member[0].kind != "this":
        return None
    values = [declaration.child("value") for declaration in _declarations(script, node)]
    for constructor in (o for o in owner.children if dotted(o.child("name")) == "constructor"):
        writes = script.tree.within(constructor, "assignment_expression")
        values += (
            write.child("right") for write in writes if dotted(write.child("left")) == node.text
        )
    return next((value for value in values if value and callee_of(value)), None)
