"""Loops, written or implied: where the queries of a body become one query per item."""

from collections.abc import Callable

from msgspec.structs import replace

from lobbi_hooks.analysis.orm.rows import fetch
from lobbi_hooks.analysis.orm_interpreter.effects import Effect, Repeat
from lobbi_hooks.analysis.orm_interpreter.frame import Frame
from lobbi_hooks.analysis.orm_interpreter.joining import item_of, size_of, source_of, with_rows
from lobbi_hooks.analysis.orm_interpreter.values import (
    Collection,
    Dictionary,
    Query,
    Row,
    Sequence,
    Value,
)
from lobbi_hooks.analysis.program import Site

HANDFUL = 5
"""A loop over no more items than this is not worth a finding."""


def loaded(frame: Frame, value: Value, site: Site, *, awaited: bool = False) -> Value:
    """A query's rows as a list; any other value as it is."""
    if not isinstance(value, Query):
        return value
    fetch(frame, value, site, awaited=awaited)
    return Collection(item_of(value), value, size_of(value))


def for_each(
    frame: Frame,
    site: Site,
    source: Value,
    body: Callable[[Value], Value],
    *,
    note: str = "looped over here",
    per_item: bool = True,
) -> Value:
    """Run `body` on an item of `source`, and record each query that every turn would make."""
    item, size = item_of(loaded(frame, source, site)), size_of(source)
    if size is not None and size <= HANDFUL:
        per_item = False
        frame.machine.seen.handfuls.add((site.path, site.line))
    if per_item:
        item = _carried(with_rows(item, lambda row: replace(row, turn=site)), site)
    start, outer = len(frame.effects), (frame.turn, frame.fresh)
    frame.turn, frame.fresh = site if per_item else frame.turn, set()
    frame.sources.append(source_of(source))
    guards = frame.guards
    result = body(item)
    frame.guards = guards
    frame.sources.pop()
    frame.turn, frame.fresh = outer[0], outer[1] | frame.fresh
    if per_item and frame.leaving in ("", "continue"):
        fetched: set[Site | None] = set()
        for position, met in enumerate(frame.effects[start:], start):
            effect = _on_fetched_row(met, fetched, site)
            if _repeats(effect, site) or _is_bulk_per_row(effect, item, guards):
                relative = replace(effect, guards=effect.guards - frame.guards)
                repeat = Repeat(site, note, source_of(source), relative, size)
                frame.machine.seen.repeats.append(repeat)
                frame.effects[position] = replace(effect, is_repeatable=False)
                if effect.kind == "read" and effect.query:
                    fetched.add(effect.query.row.origin)
    return with_rows(result, lambda row: replace(row, turn=None) if row.turn == site else row)


def _carried(item: Value, loop: Site) -> Value:
    """What an earlier loop put into each dictionary or tuple varies in this loop too."""
    match item:
        case Dictionary() if item.entries:
            entries = tuple((name, _carried(value, loop)) for name, value in item.entries)
            return replace(item, entries=entries)
        case Sequence():
            return Sequence(tuple(_carried(value, loop) for value in item.items))
        case Query(owner=Row(turn=Site()) as owner) if not item.is_held:
            return replace(item, owner=replace(owner, turn=loop))
        case Row(turn=Site()):
            return replace(item, turn=loop)
    return item


def _on_fetched_row(effect: Effect, fetched: set[Site | None], loop: Site) -> Effect:
    """A row that each turn fetches is another row in each turn."""
    row = effect.row
    is_fresh = row and row.origin and row.origin in fetched and not row.turn and effect.is_cached
    return replace(effect, row=replace(row, turn=loop)) if row and is_fresh else effect


def _repeats(effect: Effect, loop: Site) -> bool:
    if not effect.is_repeatable or effect.once_in == loop:
        return False
    if effect.kind == "lazy" and effect.row:
        if effect.guards and effect.field and effect.field.name in effect.row.loading.partly:
            return False  # the condition may be the one under which it was loaded
        return effect.row.turn == loop or (effect.row.turn is None and not effect.is_cached)
    return effect.kind in ("read", "write")


def _is_bulk_per_row(effect: Effect, item: Value, guards: int) -> bool:
    """A query for many rows is no batching if every single row of another query makes it."""
    is_sure = effect.is_repeatable and effect.guards == guards
    return effect.kind == "bulk" and is_sure and isinstance(item, Row)


def settle(frame: Frame, start: int) -> None:
    """The effects from this position on happen once, whatever loop is around them."""
    frame.effects[start:] = [
        replace(effect, is_repeatable=False) for effect in frame.effects[start:]
    ]
