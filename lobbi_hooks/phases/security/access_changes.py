"""Changes that take the last guard of its kind off a route."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain, islice

from lobbi_hooks.analysis.entrypoints.records import (
    LOGIN,
    OWNER,
    PERMISSION,
    SIGNATURE,
    UNKNOWN,
    EntryPoint,
    Guard,
)
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.wording import count
from lobbi_hooks.phases.security.access_gaps import (
    CHECKS,
    at,
    gap,
    is_public_by_name,
    relies_on_middleware,
    shown,
    title,
)

# From the surest likeness to the loosest.
_LIKENESSES: tuple[Callable[[EntryPoint], Hashable], ...] = (
    lambda entry: (entry.path, entry.name, entry.route, entry.methods),
    lambda entry: (
        entry.route and (entry.framework, entry.route, entry.methods, entry.name.rpartition(".")[2])
    ),
    lambda entry: entry.route and (entry.framework, entry.route, entry.methods),
    lambda entry: entry.name and (entry.handler, entry.methods),
    lambda entry: entry.name and (entry.framework, entry.name),
    lambda entry: entry.route and (entry.path, entry.route.rpartition("/")[2], entry.methods),
)
_STANDS_IN = {LOGIN: (LOGIN, PERMISSION)}
_STRONG = (UNKNOWN, SIGNATURE, PERMISSION)
_REPLACEMENTS = {
    LOGIN: (*_STRONG, LOGIN),
    PERMISSION: (*_STRONG, OWNER),
    OWNER: (*_STRONG, OWNER),
    SIGNATURE: (*_STRONG, LOGIN),
}
_MOST_SHOWN = 4


def _pairs(
    before: Sequence[EntryPoint], after: Sequence[EntryPoint]
) -> Iterator[tuple[EntryPoint, EntryPoint]]:
    """Each entry point of the base with what it has become."""
    for likeness in _LIKENESSES:
        olds, news = _grouped(before, likeness), _grouped(after, likeness)
        keys = [key for key in olds if key and len(olds[key]) == len(news.get(key, ()))]
        # Several alike are told apart by their order, but only in their old place.
        keys = [key for key in keys if len(olds[key]) == 1 or likeness is _LIKENESSES[0]]
        for key in keys:
            yield from zip(olds.pop(key), news.pop(key), strict=True)
        before, after = (
            [entry for group in left.values() for entry in group] for left in (olds, news)
        )


def _grouped(
    entries: Sequence[EntryPoint], key: Callable[[EntryPoint], Hashable]
) -> dict[Hashable, list[EntryPoint]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return groups


def _guards(entry: EntryPoint, other: EntryPoint) -> list[Guard]:
    """With its filters by the user. That of a list counts if the other ignores the user."""
    models = {lookup.model for lookup in other.behaviour.lookups if not other.behaviour.reads_user}
    owned = (lookup for lookup in entry.behaviour.lookups if lookup.is_owned)
    filters = (lookup for lookup in owned if lookup.is_by_id or lookup.model in models)
    return [*entry.guards, *(Guard(OWNER, "", is_inline=True) for _ in filters)]


def _identity(guard: Guard) -> Hashable:
    return guard.kind, guard.name, guard.is_sure, guard.is_partial, guard.is_conditional


def _has_row(entry: EntryPoint) -> bool:
    return any(lookup.is_by_id for lookup in entry.behaviour.lookups)


def _lost(old: EntryPoint, new: EntryPoint) -> Iterator[tuple[Guard, list[Guard]]]:
    """Each guard that is gone with nothing in its place, with those that may still stand in."""
    before, after = _guards(old, new), _guards(new, old)
    known = set(map(_identity, before))
    gained = {one.kind for one in after if _identity(one) not in known}
    for guard in (one for one in before if one.is_sure and one.kind in _REPLACEMENTS):
        left = [other for other in after if other.kind in _STANDS_IN.get(guard.kind, (guard.kind,))]
        is_kept = any(_stands_in(one, guard) for one in left)
        if (
            not is_kept
            and gained.isdisjoint(_REPLACEMENTS[guard.kind])
            and _is_needed(guard, old, new)
        ):
            yield guard, [other for other in left if _may_stand_in(other, guard)]


def _doubtfully_lost(old: EntryPoint, new: EntryPoint) -> Iterator[tuple[Guard, list[Guard]]]:
    """What could not be read was all that stood before it. Each is its own reason for doubt."""
    if all(guard.is_inline and not guard.is_sure for guard in new.guards):
        declared = (guard for guard in old.guards if not guard.is_inline and guard.kind in CHECKS)
        yield from (
            (guard, [guard]) for guard in declared if not (guard.is_sure or guard.is_partial)
        )


def _stands_in(other: Guard, guard: Guard) -> bool:
    is_whole = not (other.is_partial or other.is_conditional)
    takes_user_for_granted = other.is_inline and other.kind != guard.kind and not guard.is_inline
    return other.is_sure and not takes_user_for_granted and (is_whole or other.name == guard.name)


def _may_stand_in(other: Guard, guard: Guard) -> bool:
    return not other.is_inline or (other.is_sure and guard.is_conditional >= other.is_conditional)


def _is_needed(guard: Guard, old: EntryPoint, new: EntryPoint) -> bool:
    """A check in the handler may go with the row or the change that it was for."""
    lost_row = guard.kind == OWNER and _has_row(old) and not _has_row(new)
    lost_change = old.behaviour.writes and not new.behaviour.writes
    return not (guard.is_inline and (lost_row or lost_change))


def removals(before: Sequence[EntryPoint], after: Sequence[EntryPoint]) -> Iterator[Hit]:
    """A guard that several routes shared is reported once."""
    found: dict[Hashable, list[tuple[EntryPoint, Guard, bool]]] = defaultdict(list)
    is_covered = relies_on_middleware(before)
    for old, new in _pairs(before, after):
        for guard, left in islice(chain(_lost(old, new), _doubtfully_lost(old, new)), 1):
            may_be_covered = any(is_covered or not one.is_partial for one in left)
            is_sure = not may_be_covered and bool(new.route or not old.route)
            key = guard if guard.is_shared else (new.path, new.class_line or new.line, guard.kind)
            if not (guard.is_shared and is_public_by_name(new)):
                found[key].append((new, guard, is_sure))
    return map(_hit, found.values())


def _hit(losses: list[tuple[EntryPoint, Guard, bool]]) -> Hit:
    entry, guard, is_sure = max(losses, key=lambda loss: loss[2])
    places = {(route.path, route.line): route for route, *_ in losses}
    others = [route for place, route in places.items() if place != (entry.path, entry.line)]
    evidence = [at(other.path, other.line, f"{title(other)} loses it too.") for other in others]
    more = f" and {count(len(others), 'more route')}" if others else ""
    check = CHECKS[guard.kind]
    what = f"{shown(guard)}, its last {check}," if guard.name else f"the last {check}"
    message = f"This change takes {what} off {title(entry)}{more}."
    return gap(entry, guard, message, evidence[:_MOST_SHOWN], is_sure=is_sure)
