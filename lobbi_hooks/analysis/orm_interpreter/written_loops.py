"""`for`, `while` and comprehensions, and which of them iterate once for each item."""

import re
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from lobbi_hooks.analysis.orm_interpreter import waste
from lobbi_hooks.analysis.orm_interpreter.assignments import store
from lobbi_hooks.analysis.orm_interpreter.effects import Effect
from lobbi_hooks.analysis.orm_interpreter.frame import Frame
from lobbi_hooks.analysis.orm_interpreter.joining import (
    held,
    item_of,
    join,
    join_all,
    size_of,
    source_of,
    with_rows,
)
from lobbi_hooks.analysis.orm_interpreter.loops import HANDFUL, for_each
from lobbi_hooks.analysis.orm_interpreter.values import (
    Class,
    Collection,
    Dictionary,
    LibraryObject,
    Method,
    Query,
    Row,
    Sequence,
    Value,
)
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import Node

BATCHING = re.compile(r"chunk|batch|grouper|partition|paginat|(^|_)pages?(_|$)|retr(y|ies)|attempt")
_AMOUNTS = ("quantity", "amount", "count", "days", "months")


def _loop(frame: Frame, node: ir.Loop) -> Value:
    """Its value is what it ran over."""
    target, site = node.target, frame.site(node.line, node.end_line)
    source = _members_of(frame, frame.evaluate(node.source))
    waste.looped(frame, node, source, site)
    name = target.name if isinstance(target, ir.Local) else ""
    start, before = len(frame.effects), frame.variables.copy()

    def body(item: Value) -> Value:
        store(frame, target or ir.OPAQUE, item)
        if item is None and frame.turn is site:
            frame.unknown_items[name] = site
        if isinstance(source, Sequence | Dictionary) and source not in (Sequence(()), Dictionary()):
            frame.distinct[name] = site
        frame.run(node.body)
        frame.unknown_items.pop(name, None)
        frame.distinct.pop(name, None)
        return frame.variables.get(name)

    is_per_item = target is not None and not _is_batching(node, source)
    last = for_each(frame, site, source if target else None, body, per_item=is_per_item)
    frame.leaving = ""
    for key, value in before.items():
        if key != name and frame.variables.get(key) is not value:
            frame.variables[key] = join(frame.variables.get(key), value)
    if isinstance(last, Row) and isinstance(node.source, ir.Local):
        _remember_loaded(frame, node.source.name, last, frame.effects[start:])
    frame.variables[name] = last
    return source


def _is_batching(node: ir.Loop, source: Value) -> bool:
    if isinstance(source, LibraryObject) and source.kind == "counter":
        stops = node.source.arguments if isinstance(node.source, ir.Call) else ()
        counts_items = source.inner or (len(stops) == 1 and _is_amount(stops[0]))
        names = map(ir.last_name, (node.target, *stops))
        return not counts_items or node.exits or any(map(BATCHING.search, names))
    if source_of(source) or isinstance(item_of(source), Row):
        return False
    called = ir.last_name(node.source) if isinstance(node.source, ir.Call) else ""
    is_group = isinstance(item_of(source), Collection | Query) and not isinstance(
        source, Dictionary
    )
    return is_group or bool(
        BATCHING.search(called) or BATCHING.search(ir.last_name(node.target).replace("page", ""))
    )


def _is_amount(stop: Node) -> bool:
    if isinstance(stop, ir.Constant):
        return isinstance(stop.value, int) and stop.value > HANDFUL
    return ir.last_name(stop).endswith(_AMOUNTS)


def _members_of(frame: Frame, source: Value) -> Value:
    """An enumeration, or its `choices`, has as many items as it has variables."""
    owner = source.receiver if isinstance(source, Method) else source
    if not isinstance(owner, Class):
        return source
    return Collection(None, size=len(frame.machine.program.variables(owner.symbol)) or None)


def _remember_loaded(frame: Frame, name: str, last: Row, effects: list[Effect]) -> None:
    """What one loop loaded into a list's rows, or set on them, the next loop finds there."""
    trails = (
        (*e.row.trail, e.field)
        for e in effects
        if e.is_cached and e.row and e.field and e.row.origin == last.origin
    )
    paths = {"__".join(field.name for field in trail[len(last.trail) :]) for trail in trails}

    def learn(row: Row) -> Row:
        eager = row.loading.eager | last.loading.eager | paths
        return (
            replace(row, loading=replace(row.loading, eager=eager))
            if row.model is last.model
            else row
        )

    if name in frame.variables:
        frame.variables[name] = held(with_rows(frame.variables[name], learn))


def _collect(frame: Frame, node: ir.Collect) -> Value:
    outer, frame.yielded = frame.yielded, []
    hidden = {name: frame.variables.get(name) for name in _targets(node.loop.target)}
    source = _loop(frame, node.loop)
    frame.variables.update(hidden)
    item, frame.yielded = join_all(frame.yielded), outer
    item = with_rows(item, lambda row: replace(row, turn=frame.turn if row.turn else None))
    is_nested = isinstance(node.loop.body[0], ir.Loop)
    kept = source_of(source) if isinstance(node.loop.body[0], ir.Operation) else None
    if node.pairs and isinstance(item, Sequence):
        return Dictionary((), item.items[0], item.items[1], is_whole=False, source=kept)
    return Collection(item, kept, None if is_nested else size_of(source))


def _targets(target: Node | None) -> list[str]:
    if isinstance(target, ir.Items):
        return [name for item in target.items for name in _targets(item)]
    return [target.name] if isinstance(target, ir.Local) else []


EVALUATORS: dict[type, Callable[[Frame, Any], Value]] = {ir.Loop: _loop, ir.Collect: _collect}
