"""Changes that take the last guard of its kind off a route."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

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
    lambda one: (one.path, one.name, one.route, one.methods),
    lambda one: one.route and (one.framework, one.route, one.methods, one.name.rpartition(".")[2]),
    lambda one: one.route and (one.framework, one.route, one.methods),
    lambda one: one.name and (one.handler, one.methods),
    lambda one: one.name and (one.framework, one.name),
    lambda one: one.route and (one.path, one.route.rpartition("/")[2], one.methods),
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
        before, after = ([one for group in left.values() for one in group] for left in (olds, news))


def _grouped(
    entries: Sequence[EntryPoint], key: Callable[[EntryPoint], Hashable]
) -> dict[Hashable, list[EntryPoint]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return groups


def _guards(entry: EntryPoint, other: EntryPoint) -> list[Guard]:
    """With its filters by the user. That of a list counts if the other ignores the user."""
    models = {one.model for one in other.behaviour.lookups if not other.behaviour.reads_user}
    owned = (one for one in entry.behaviour.lookups if one.is_owned)
    filters = (one for one in owned if one.is_by_id or one.model in models)
    return [*entry.guards, *(Guard(OWNER, "", is_inline=True) for _ in filters)]


def _lost(old: EntryPoint, new: EntryPoint) -> Iterator[Guard]:
    """The last guard of each kind that is gone with nothing in its place."""
    before, after = _guards(old, new), _guards(new, old)
    known = {(one.kind, one.name, one.is_partial) for one in before}
    gained = {one.kind for one in after if (one.kind, one.name, one.is_partial) not in known}
    has_row = any(one.is_by_id for one in new.behaviour.lookups)
    is_rowless = not has_row and any(one.is_by_id for one in old.behaviour.lookups)
    for kind, replacements in _REPLACEMENTS.items():
        left = [one for one in after if one.kind in _STANDS_IN.get(kind, (kind,))]
        if gained.isdisjoint(replacements) and all(one.is_partial for one in left):
            had = (one for one in before if one.kind == kind and one.is_sure)
            gone = (one for one in had if one.name not in {its.name for its in left})
            yield from (one for one in gone if not (kind == OWNER and one.is_inline and is_rowless))


def removals(before: Sequence[EntryPoint], after: Sequence[EntryPoint]) -> Iterator[Hit]:
    """A guard that several routes shared is reported once."""
    found: dict[Hashable, list[tuple[EntryPoint, Guard, bool]]] = defaultdict(list)
    is_covered = relies_on_middleware(before)
    for old, new in _pairs(before, after):
        guard = next(_lost(old, new), None)
        if guard and not (guard.is_shared and is_public_by_name(new)):
            may_be_covered = is_covered and any(one.kind == guard.kind for one in new.guards)
            is_sure = not may_be_covered and bool(new.route or not old.route)
            key = guard if guard.is_shared else (new.path, new.class_line or new.line, guard.kind)
            found[key].append((new, guard, is_sure))
    for losses in found.values():
        entry, guard, is_sure = max(losses, key=lambda loss: loss[2])
        places = {(one.path, one.line): one for one, *_ in losses}
        others = [one for place, one in places.items() if place != (entry.path, entry.line)]
        evidence = [at(one.path, one.line, f"{title(one)} loses it too.") for one in others]
        more = f" and {count(len(others), 'more route')}" if others else ""
        what = (
            f"{shown(guard)}, its last {CHECKS[guard.kind]},"
            if guard.name
            else f"the last {CHECKS[guard.kind]}"
        )
        message = f"This change takes {what} off {title(entry)}{more}."
        yield gap(entry, guard, message, evidence[:_MOST_SHOWN], is_sure=is_sure)
