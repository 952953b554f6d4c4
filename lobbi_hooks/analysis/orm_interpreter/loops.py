"""Loops, written or implied: where the queries of a body become one query per item."""

from collections.abc import Callable

from msgspec.structs import replace

from lobbi_hooks.analysis.orm.rows import fetch
from lobbi_hooks.analysis.orm_interpreter.effects import Effect, Repeat
from lobbi_hooks.analysis.orm_interpreter.frame import Frame
from lobbi_hooks.analysis.orm_interpreter.joining import item_of, size_of, source_of, with_rows
from lobbi_hooks.analysis.orm_interpreter.values import Collection, Query, Row, Value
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
        item = with_rows(item, lambda row: replace(row, turn=site))
    start, outer = len(frame.effects), (frame.turn, frame.fresh)
    frame.turn, frame.fresh = site if per_item else frame.turn, set()
    frame.sources.append(source_of(source))
    guards = frame.guards
    result = body(item)
    frame.guards = guards
    frame.sources.pop()
    frame.turn, frame.fresh = outer[0], outer[1] | frame.fresh
    if per_item and frame.leaving in ("", "continue"):
        for position, effect in enumerate(frame.effects[start:], start):
            if _repeats(effect, site) or _is_bulk_per_row(effect, item, guards):
                relative = replace(effect, guards=effect.guards - frame.guards)
                frame.machine.seen.repeats.append(Repeat(site, note, source_of(source), relative))
                frame.effects[position] = replace(effect, is_repeatable=False)
    return with_rows(result, lambda row: replace(row, turn=None) if row.turn == site else row)


def _repeats(effect: Effect, loop: Site) -> bool:
    if not effect.is_repeatable or effect.once_in == loop:
        return False
    if effect.kind == "lazy" and effect.row:
        return effect.row.turn == loop or (effect.row.turn is None and not effect.is_cached)
    return effect.kind in ("read", "write")


def _is_bulk_per_row(effect: Effect, item: Value, guards: int) -> bool:
    """A query for many rows is no batching if every single row of another query makes it."""
    is_sure = effect.is_repeatable and effect.guards == guards
    return effect.kind == "bulk" and is_sure and isinstance(item, Row)


def settle(frame: Frame, start: int) -> None:
    """The effects from this position on happen once, whatever loop is around them."""
    frame.effects[start:] = [replace(one, is_repeatable=False) for one in frame.effects[start:]]
