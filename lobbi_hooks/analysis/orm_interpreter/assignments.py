"""Binding values: to variables, attributes and entries."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from lobbi_hooks.analysis.orm_interpreter.annotations import described
from lobbi_hooks.analysis.orm_interpreter.frame import Frame
from lobbi_hooks.analysis.orm_interpreter.joining import (
    context_key,
    held,
    item_of,
)
from lobbi_hooks.analysis.orm_interpreter.values import (
    NOTHING,
    AnyOf,
    Closure,
    Collection,
    Dictionary,
    Instance,
    Row,
    Sequence,
    Value,
    text_in,
)
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import Node

_EMPTY = (NOTHING, Sequence(()), Dictionary(), Collection(None))


def annotated(frame: Frame, value: Value, annotation: Node | None) -> Value:
    """The value or, where it says little, what its annotation describes."""
    is_vague = annotation and (value is None or type(value) is AnyOf or value in _EMPTY)
    return (described(frame.evaluate(annotation)) or value) if annotation and is_vague else value


def _assign(frame: Frame, node: ir.Assign) -> Value:
    value = annotated(frame, frame.evaluate(node.value), node.annotation)
    frame.fills_cache |= _is_cache_entry(frame, node.target)
    store(frame, node.target, value)
    return value


def _is_cache_entry(frame: Frame, target: Node) -> bool:
    """`cache[key]`, as `cache.set()` writes it: not in a loop, a row's own or a local dict."""
    holder = target
    while isinstance(holder, ir.Operation) and holder.operator == "index":
        holder = holder.operands[0]
    name = ir.last_name(holder)
    if holder is target or "cache" not in name.lower() or frame.sources:
        return False
    if isinstance(holder, ir.Attribute):
        return not isinstance(frame.receiver, Row)
    return not isinstance(frame.variables.get(name), Dictionary)


def store(frame: Frame, target: Node, value: Value) -> None:
    match target:
        case ir.Local():
            frame.variables[target.name] = value
            frame.fresh.add(target.name)
        case ir.Items(items):
            is_aligned = isinstance(value, Sequence) and len(value.items) >= len(items)
            for position, item in enumerate(items):
                part = value.items[position] if isinstance(value, Sequence) and is_aligned else None
                store(frame, item, item_of(value) if isinstance(value, Collection) else part)
        case ir.Attribute(ir.Local(owner), name):
            if isinstance(row := frame.variables.get(owner), Row) and row.turn:
                frame.machine.seen.primed.add((row.model.name, name))
            frame.variables[owner] = _with_attribute(frame.variables.get(owner), name, value)
        case ir.Operation("index", (ir.Local(owner), key)):
            frame.variables[owner] = with_entry(
                frame.variables.get(owner), frame.evaluate(key), value
            )


def _with_attribute(owner: Value, name: str, value: Value) -> Value:
    if isinstance(owner, Instance):
        kept = context_key(held(value))
        return owner.having(**{name: kept}) if kept or owner.get(name) else owner
    if isinstance(owner, Row) and name in owner.model.fields:
        return replace(owner, loading=replace(owner.loading, eager=owner.loading.eager | {name}))
    return owner


def with_entry(table: Value, key: Value, value: Value) -> Value:
    name = text_in(key)
    if table is None and name and value is not None:
        table = Dictionary(is_whole=False)
    if not isinstance(table, Dictionary):
        return table
    if name:
        return table.merged(Dictionary(((name, value),)))
    return Dictionary(table.entries, key or table.key, value or table.value, is_whole=False)


def _closure(frame: Frame, node: ir.Routine) -> Value:
    frame.closures.append(closure := Closure(node, frame))
    return closure


EVALUATORS: dict[type, Callable[[Frame, Any], Value]] = {
    ir.Assign: _assign,
    ir.Routine: _closure,
}
