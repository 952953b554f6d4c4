"""Entry points that lack the check which their siblings on the same resource make."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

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
from lobbi_hooks.core.regex import regex
from lobbi_hooks.core.wording import count
from lobbi_hooks.phases.security.access_gaps import (
    CHECKS,
    at,
    gap,
    guards_of,
    is_marked_public,
    is_public_by_name,
    relies_on_middleware,
    shown,
    title,
    words_of,
)

_NO_RESOURCE = regex(r"api|v\d+|rest|ajax|\{\}|")
_FEWEST, _MOST_SHOWN = 2, 4
_CHANGING = {"put", "patch", "delete"}


def _resource(entry: EntryPoint) -> str:
    segments = () if entry.framework == "trpc" else entry.route.split("/")
    return next((one.removesuffix("s") for one in segments if not _NO_RESOURCE.fullmatch(one)), "")


def _area(entry: EntryPoint) -> tuple[str, ...]:
    """A repository may hold several applications."""
    return entry.framework, _resource(entry), *entry.path.split("/")[:-1][:2]


def _is_harmful(entry: EntryPoint) -> bool:
    """It changes a row that is there already."""
    is_chosen = _is_by_id(entry) or "{}" in entry.route[2:] or not entry.route
    return not _CHANGING.isdisjoint(entry.methods) or (entry.behaviour.writes and is_chosen)


def _is_unread(entry: EntryPoint, guarded: list[EntryPoint]) -> bool:
    """It has something in place of their guards that cannot be read."""
    return any(_names(entry, UNKNOWN) - _names(one, UNKNOWN) for one in guarded)


def _models(entry: EntryPoint) -> set[str]:
    return {one.model for one in entry.behaviour.lookups if one.model}


def _changes(entry: EntryPoint) -> bool:
    if entry.methods == ("get",):
        return entry.behaviour.writes and is_named("changing_route", words_of(entry), anywhere=True)
    return entry.behaviour.writes or (bool(entry.methods) and "get" not in entry.methods)


def _is_by_id(entry: EntryPoint) -> bool:
    return any(one.is_by_id for one in entry.behaviour.lookups)


def _sure(entry: EntryPoint, *kinds: str) -> list[Guard]:
    return [one for one in guards_of(entry, *kinds) if one.is_sure]


def _names(entry: EntryPoint, *kinds: str) -> set[str]:
    return {one.name for one in entry.guards if one.kind in kinds}


class Siblings:
    def __init__(self, entry_points: Sequence[EntryPoint]) -> None:
        # A view without a route may be a base class, or be wrapped where that cannot be seen.
        routed = [one for one in entry_points if one.route or one.framework == "next"]
        closed = [one for one in routed if not (is_marked_public(one) or is_public_by_name(one))]
        # A handler that has several routes counts once, by the one with the fewest guards.
        ordered = sorted(closed, key=lambda one: -len(guards_of(one, LOGIN, PERMISSION)))
        self._entries = list({(one.path, one.line, one.handler): one for one in ordered}.values())
        self._relies_on_middleware = relies_on_middleware(self._entries)
        self._by_file: dict[str, list[EntryPoint]] = defaultdict(list)
        self._by_resource: dict[tuple[str, ...], list[EntryPoint]] = defaultdict(list)
        self._by_model: dict[str, list[tuple[EntryPoint, Lookup]]] = defaultdict(list)
        for entry in self._entries:
            self._by_file[entry.path].append(entry)
            self._by_resource[_area(entry)].append(entry)
            for lookup in (one for one in entry.behaviour.lookups if one.is_by_id):
                self._by_model[lookup.model or f"{entry.path} {_resource(entry)}"].append(
                    (entry, lookup)
                )

    def hits(self) -> Iterator[Hit]:
        for entry in self._entries:
            if not entry.framework.endswith("page"):
                yield from filter(
                    None, [self._login(entry) or self._owner(entry) or self._permission(entry)]
                )

    def _of(self, entry: EntryPoint) -> list[EntryPoint]:
        """In its file, those under the same URL or on the same model; else those under its URL."""
        resource, models = _resource(entry), _models(entry)
        others = [one for one in self._by_file[entry.path] if not _is_same_view(one, entry)]
        found = [one for one in others if _resource(one) == resource or models & _models(one)]
        if len(found) < _FEWEST and resource:
            near = self._by_resource[_area(entry)]
            found += (one for one in near if one.path != entry.path)
        return found

    def _login(self, entry: EntryPoint) -> Hit | None:
        is_covered = self._relies_on_middleware and _names(entry, LOGIN, PERMISSION)
        if guards_of(entry, LOGIN, PERMISSION, OWNER) or is_covered:
            return None
        siblings, changes = self._of(entry), _changes(entry)
        guarded = [one for one in siblings if _sure(one, LOGIN, PERMISSION)]
        alike = [one for one in siblings if _changes(one) == changes]
        unguarded = sum(not guards_of(one, LOGIN, PERMISSION, OWNER) for one in alike)
        if len(guarded) < max(_FEWEST, 2 * unguarded) or _is_unread(entry, guarded):
            return None
        is_blind = not entry.behaviour.reads_user and not _names(entry, UNKNOWN)
        # Many a resource is open to read and closed to change.
        if not changes and (unguarded or not is_blind or len(alike) + _is_by_id(entry) < _FEWEST):
            return None
        is_alone = all(guards_of(one, LOGIN, PERMISSION, OWNER) for one in siblings)
        is_harmful = _is_harmful(entry) or (entry.behaviour.writes and changes and is_alone)
        is_sure = is_harmful and is_blind and len(guarded) >= 3 * unguarded
        return _hit(
            entry, LOGIN, [(one, _sure(one, LOGIN, PERMISSION)[0]) for one in guarded], is_sure
        )

    def _permission(self, entry: EntryPoint) -> Hit | None:
        is_blind = not (
            _names(entry, OWNER) or guards_of(entry, PERMISSION) or entry.behaviour.reads_user
        )
        if (
            not is_blind
            or not _changes(entry)
            or not (entry.behaviour.writes or _is_harmful(entry))
        ):
            return None
        if not guards_of(entry, LOGIN) or (
            self._relies_on_middleware and _names(entry, PERMISSION)
        ):
            return None
        siblings = [one for one in self._of(entry) if _changes(one)]
        guarded = [one for one in siblings if _sure(one, PERMISSION)]
        if len(guarded) < max(_FEWEST, 3 * (len(siblings) - len(guarded))) or _is_unread(
            entry, guarded
        ):
            return None
        is_sure = (
            _is_harmful(entry) and len(guarded) == len(siblings) and not _names(entry, UNKNOWN)
        )
        return _hit(
            entry, PERMISSION, [(one, _sure(one, PERMISSION)[0]) for one in guarded], is_sure
        )

    def _owner(self, entry: EntryPoint) -> Hit | None:
        for lookup in entry.behaviour.lookups:
            if not lookup.is_by_id or lookup.is_owned:
                continue
            key = lookup.model or f"{entry.path} {_resource(entry)}"
            others = [pair for pair in self._by_model[key] if pair[0].handler != entry.handler]
            # One who needs a permission that it does not need may see every row, and the reverse.
            own = _names(entry, PERMISSION, OWNER, UNKNOWN)
            peers = [pair for pair in others if own <= _names(pair[0], PERMISSION, OWNER, UNKNOWN)]
            found = [(one, guard) for one, its in peers if (guard := _ownership(one, its))]
            if any(one.is_inline for one in guards_of(entry, PERMISSION, OWNER)):
                continue
            found = [(one, g) for one, g in found if not (g.name and g.name in own)]
            is_alike = _changes(entry) or any(not _changes(one) for one, _ in found)
            if is_alike and len(found) >= max(_FEWEST, 2 * (len(peers) - len(found))):
                is_sure = (
                    _changes(entry)
                    and not entry.behaviour.reads_user
                    and len(found) == len(peers)
                    and not own
                )
                return _hit(entry, OWNER, found, is_sure, lookup)
        return None


def _is_same_view(one: EntryPoint, other: EntryPoint) -> bool:
    return (one.line, one.handler) == (other.line, other.handler)


def _ownership(entry: EntryPoint, lookup: Lookup) -> Guard | None:
    if lookup.is_owned:
        return Guard(OWNER, "", entry.handler.path, lookup.line or entry.line)
    return next(iter(_sure(entry, OWNER)), None)


def _hit(
    entry: EntryPoint,
    kind: str,
    guarded: list[tuple[EntryPoint, Guard]],
    is_sure: bool,
    lookup: Lookup | None = None,
) -> Hit:
    usual = Counter(guard.name for _, guard in guarded).most_common(1)[0][0]
    guard = next(one for _, one in guarded if one.name == usual)
    nearest = sorted(guarded, key=lambda pair: (pair[0].path != entry.path, pair[1].name != usual))
    evidence = [
        at(its.path, its.line or one.line, f"{title(one)} has {shown(its)}.")
        for one, its in nearest[:_MOST_SHOWN]
    ]
    lacking = f"lacks the {CHECKS[kind]}"
    if lookup:
        lacking = f"fetches {lookup.model or 'a row'} by id without the {CHECKS[kind]}"
        evidence.insert(
            0, at(entry.handler.path, lookup.line or entry.line, "The sender chooses the row.")
        )
    message = f"{title(entry)} {lacking} that {count(len(guarded), 'sibling')} make."
    return gap(
        entry,
        Guard(kind, guard.name, is_inline=guard.is_inline),
        message,
        evidence,
        is_sure=is_sure,
    )
