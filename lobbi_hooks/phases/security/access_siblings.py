"""Entry points that lack the check which their siblings on the same resource make."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.entrypoints.records import (
    LOGIN,
    OWNER,
    PERMISSION,
    UNKNOWN,
    EntryPoint,
    Guard,
    Lookup,
    is_named,
)
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.phases.security import access_gaps as gaps
from lobbi_hooks.phases.security.access_gaps import CHECKS, at, guards_of, shown, title

_NO_RESOURCE = r"api|v\d+|rest|ajax|add|create|edit|update|delete|remove|\{\}|"
_FEWEST, _MANY, _MOST_SHOWN = 2, 5, 4
_Guarded = list[tuple[EntryPoint, Guard]]


class _Gap(Struct, frozen=True):
    entry: EntryPoint
    kind: str
    siblings: _Guarded
    is_sure: bool = False
    lookup: Lookup | None = None


def _resource(entry: EntryPoint) -> str:
    segments = () if entry.framework in gaps.BY_NAME else entry.route.split("/")
    return next(
        (
            segment.removesuffix("s")
            for segment in segments
            if not re.fullmatch(_NO_RESOURCE, segment)
        ),
        "",
    )


def _application(entry: EntryPoint) -> tuple[str, ...]:
    """A repository may hold several."""
    return entry.framework, *entry.path.split("/")[:-1][:2]


def _models(entry: EntryPoint) -> set[str]:
    return {lookup.model for lookup in entry.behaviour.lookups if lookup.model}


def _owned(entry: EntryPoint) -> set[str]:
    return {
        lookup.model for lookup in entry.behaviour.lookups if lookup.is_owned and lookup.is_by_id
    }


def _table(entry: EntryPoint, lookup: Lookup) -> str:
    return lookup.model or f"{entry.path} {_resource(entry)}"


def _changes(entry: EntryPoint) -> bool:
    """A page that fills a cache or counts its readers changes nothing."""
    if entry.methods and "get" not in entry.methods:
        return True
    words = gaps.words_of(entry)
    is_for_reading = entry.methods == ("get",) or is_named("reading_route", words, anywhere=True)
    is_told = not is_for_reading or is_named("removing_route", words, anywhere=True)
    return entry.behaviour.writes and is_told


def _is_by_id(entry: EntryPoint) -> bool:
    return any(lookup.is_by_id for lookup in entry.behaviour.lookups) or "{}" in entry.route[2:]


def _is_harmful(entry: EntryPoint) -> bool:
    """It changes a row that is there already."""
    is_told = is_named("changing_route", gaps.words_of(entry), anywhere=True) and _is_by_id(entry)
    is_edit = _changes(entry) and (entry.behaviour.edits or is_told)
    return is_edit or not {"put", "patch", "delete"}.isdisjoint(entry.methods)


def _names(entry: EntryPoint, *kinds: str) -> set[str]:
    return {guard.name for guard in entry.guards if guard.kind in kinds}


def _is_blind(entry: EntryPoint) -> bool:
    """Nothing about it may turn out to be a check."""
    return not entry.behaviour.reads_user and not _names(entry, UNKNOWN)


def _guarded(entry: EntryPoint, siblings: list[EntryPoint], *kinds: str) -> _Guarded:
    """None, if the entry point has something in place of their guards that cannot be read."""
    sure = ((route, [its for its in guards_of(route, *kinds) if its.is_sure]) for route in siblings)
    found = [(route, _telling(guards, kinds[0])) for route, guards in sure if guards]
    return (
        [] if any(_names(entry, UNKNOWN) - _names(route, UNKNOWN) for route, _ in found) else found
    )


def _telling(guards: list[Guard], kind: str) -> Guard:
    """The one to name: of that kind, declared, and nearest to the handler."""
    return min(reversed(guards), key=lambda guard: (guard.kind != kind, guard.is_inline))


def _is_open(entry: EntryPoint) -> bool:
    return not guards_of(entry, LOGIN, PERMISSION, OWNER)


class Siblings:
    def __init__(self, entry_points: Sequence[EntryPoint]) -> None:
        # A view without a route may be a base class, or be wrapped where that cannot be seen.
        routed = [route for route in entry_points if route.route or route.framework == "next"]
        # A handler that has several routes counts once, by the one with the fewest guards.
        closed = sorted(filter(gaps.is_private, routed), key=_is_open)
        self._entries = list(
            {(route.path, route.line, route.handler): route for route in closed}.values()
        )
        self._relies_on_middleware = gaps.relies_on_middleware(self._entries)
        self._groups: dict[object, list[EntryPoint]] = defaultdict(list)
        self._by_table: dict[str, list[tuple[EntryPoint, Lookup]]] = defaultdict(list)
        for entry in self._entries:
            for key in (entry.path, _application(entry), (_application(entry), _resource(entry))):
                self._groups[key].append(entry)
            for lookup in entry.behaviour.lookups:
                self._by_table[_table(entry, lookup)].append((entry, lookup))

    def hits(self) -> Iterator[Hit]:
        """A class in which every method lacks the guard is one finding."""
        found: dict[tuple[str, int], list[_Gap]] = defaultdict(list)
        for entry in (route for route in self._entries if not route.framework.endswith("page")):
            if gap := self._login(entry) or self._permission(entry) or self._owner(entry):
                place = entry.class_line if gap.kind == LOGIN and self._is_all_open(entry) else 0
                found[entry.path, place or entry.line].append(gap)
        for group in found.values():
            yield _hit(
                max(group, key=lambda one: (one.is_sure, _changes(one.entry))),
                [one.entry for one in group],
            )
        paths = {path for path, _ in found}
        yield from (
            _hit(router, []) for router in self._open_routers() if router.entry.path not in paths
        )

    def _is_all_open(self, entry: EntryPoint) -> bool:
        methods = (
            route for route in self._groups[entry.path] if route.class_line == entry.class_line
        )
        return all(map(_is_open, methods))

    def _of(self, entry: EntryPoint) -> list[EntryPoint]:
        """In its file, those under the same URL or on the same model; else those under its URL."""
        resource, models = _resource(entry), _models(entry)
        # The methods of a class share its guards.
        others = [
            other
            for other in self._groups[entry.path]
            if other is not entry and not (_in_one_class(other, entry) and _is_open(other))
        ]
        found = [
            route for route in others if _resource(route) == resource or models & _models(route)
        ]
        near = self._groups[_application(entry), resource] * (
            len(found) < _FEWEST and bool(resource)
        )
        return found + [other for other in near if other.path != entry.path]

    def _may_be_covered(self, entry: EntryPoint, *kinds: str) -> bool:
        return self._relies_on_middleware and bool(_names(entry, UNKNOWN, *kinds))

    def _login(self, entry: EntryPoint) -> _Gap | None:
        if not _is_open(entry) or self._may_be_covered(entry, LOGIN, PERMISSION):
            return None
        siblings = self._of(entry)
        guarded = _guarded(entry, siblings, LOGIN, PERMISSION)
        alike = [sibling for sibling in siblings if _changes(sibling) == _changes(entry)]
        unguarded = sum(map(_is_open, alike))
        if len(guarded) < max(_FEWEST, 2 * unguarded):
            return None
        if not _changes(entry):
            # Many a resource is open to read and closed to change.
            is_rare = _MANY * unguarded <= len(alike) and len(alike) + _is_by_id(entry) >= _FEWEST
            is_odd = _is_blind(entry) and is_rare
            return _Gap(entry, LOGIN, guarded) if is_odd else None
        is_sure = _is_harmful(entry) and _is_blind(entry) and len(guarded) >= 3 * unguarded
        return _Gap(entry, LOGIN, guarded, is_sure)

    def _permission(self, entry: EntryPoint) -> _Gap | None:
        is_checked = guards_of(entry, PERMISSION, OWNER) or _is_open(entry)
        if is_checked or self._may_be_covered(entry, PERMISSION):
            return None
        is_change = _is_harmful(entry) or (entry.methods == ("post",) and entry.behaviour.writes)
        if not is_change or entry.behaviour.reads_user:
            return self._undeclared(entry)
        siblings = list(filter(_changes, self._of(entry)))
        guarded = _guarded(entry, siblings, PERMISSION)
        if len(guarded) < max(_FEWEST, 3 * (len(siblings) - len(guarded))):
            return None
        is_sure = _is_harmful(entry) and len(guarded) == len(siblings) and _is_blind(entry)
        return _Gap(entry, PERMISSION, guarded, is_sure)

    def _undeclared(self, entry: EntryPoint) -> _Gap | None:
        """It may only read, or see to the user itself, so it must be alone among many."""
        siblings = [route for route in self._of(entry) if _changes(route) <= _changes(entry)]
        guarded = [one for one in _guarded(entry, siblings, PERMISSION) if not one[1].is_inline]
        is_own = any(lookup.is_owned for lookup in entry.behaviour.lookups) or (
            entry.behaviour.reads_user and not _is_by_id(entry)
        )
        is_alone = len(guarded) == len(siblings) > _FEWEST
        return _Gap(entry, PERMISSION, guarded) if is_alone and not is_own else None

    def _open_routers(self) -> Iterator[_Gap]:
        """A file whose routes demand no permission, where nearly all others do."""
        harmful = [
            route
            for route in self._entries
            if _is_harmful(route) and _is_blind(route) and _names(route, LOGIN)
        ]
        for entry in {route.path: route for route in reversed(harmful)}.values():
            if any(guards_of(route, PERMISSION, OWNER) for route in self._groups[entry.path]):
                continue
            others = [
                route for route in self._groups[_application(entry)] if route.path != entry.path
            ]
            others = [other for other in others if _is_harmful(other)]
            guarded = [
                pair for pair in _guarded(entry, others, PERMISSION) if not pair[1].is_inline
            ]
            files = {route.path for route, _ in guarded}
            if len(files) >= _MANY and len(guarded) >= 2 * (len(others) - len(guarded)):
                yield _Gap(entry, PERMISSION, guarded)

    def _owner(self, entry: EntryPoint) -> _Gap | None:
        if any(one.is_inline or one.kind == OWNER for one in guards_of(entry, PERMISSION, OWNER)):
            return None
        chosen = (
            lookup for lookup in entry.behaviour.lookups if lookup.is_by_id and not lookup.is_owned
        )
        return next(filter(None, (self._unowned(entry, lookup) for lookup in chosen)), None)

    def _unowned(self, entry: EntryPoint, lookup: Lookup) -> _Gap | None:
        # Whoever has a permission that the siblings do not demand may see every row.
        own = _names(entry, PERMISSION, OWNER, UNKNOWN)
        queries = self._by_table[_table(entry, lookup)]
        peers = [
            (route, its)
            for route, its in queries
            if route is not entry
            and its.is_by_id
            and own <= _names(route, PERMISSION, OWNER, UNKNOWN)
        ]
        found = [(route, guard) for route, its in peers for guard in _ownership(route, its)[:1]]
        # It may check the user's right to the row on another table.
        found = [pair for pair in found if _owned(entry) <= _owned(pair[0])]
        unowned = len(peers) - len(found)
        if len(found) < max(_FEWEST, 2 * unowned) or not _is_alike(entry, found, queries):
            return None
        # A permission of the same name may be given other arguments, except by one class.
        is_plain = not own or any(_in_one_class(entry, route) for route, _ in found)
        is_sure = _is_harmful(entry) and _is_blind(entry) and len(found) >= 4 * unowned and is_plain
        return _Gap(entry, OWNER, found, is_sure, lookup)


def _in_one_class(one: EntryPoint, other: EntryPoint) -> bool:
    return bool(one.class_line) and (one.path, one.class_line) == (other.path, other.class_line)


def _is_alike(
    entry: EntryPoint, siblings: _Guarded, queries: list[tuple[EntryPoint, Lookup]]
) -> bool:
    """What only its owner may change, others may well read; and an open route has no user."""
    if _is_open(entry) and any(guards_of(route, LOGIN, PERMISSION) for route, _ in siblings):
        return False
    lists = {its.is_owned for route, its in queries if not its.is_by_id and not _changes(route)}
    is_private = lists == {True} or not all(_changes(route) for route, _ in siblings)
    return _changes(entry) or is_private or len(siblings) >= _MANY


def _ownership(entry: EntryPoint, lookup: Lookup) -> list[Guard]:
    if lookup.is_owned:
        return [Guard(OWNER, "", entry.handler.path, lookup.line or entry.line, is_inline=True)]
    return [guard for guard in guards_of(entry, OWNER) if guard.is_sure]


def _hit(gap: _Gap, entries: list[EntryPoint]) -> Hit:
    entry, lookup = gap.entry, gap.lookup
    usual = Counter(guard.name for _, guard in gap.siblings).most_common(1)[0][0]
    nearest = sorted(
        gap.siblings, key=lambda sibling: (sibling[1].name != usual, sibling[0].path != entry.path)
    )
    evidence = [
        at(its.path, its.line or route.line, f"{title(route)} has {shown(its)}.")
        for route, its in nearest[:_MOST_SHOWN]
    ]
    lacking = f"lacks the {CHECKS[gap.kind]}"
    if lookup:
        lacking = f"fetches {lookup.model or 'a row'} by id without the {CHECKS[gap.kind]}"
        place = (entry.handler.path, lookup.line) if lookup.line else (entry.path, entry.line)
        evidence.insert(0, at(*place, "The sender chooses the row."))
    if entry.class_line:
        evidence += (
            at(route.path, route.line, f"{title(route)} is open.")
            for route in entries
            if route is not entry
        )
        evidence.append(
            at(entry.path, entry.class_line, "Its class does not make the check either.")
        )
    message = f"{title(entry)} {lacking} that {len(gap.siblings)} siblings make."
    guard = replace(nearest[0][1], kind=gap.kind)
    return gaps.gap(entry, guard, message, evidence, is_sure=gap.is_sure)
