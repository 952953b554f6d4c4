"""How a check of one value carries over to the values derived from it, as a set of sink kinds."""

from collections.abc import Iterable
from functools import reduce

from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow.terms import ITEM
from lobbi_hooks.analysis.dataflow.values import (
    EVERY_KIND,
    NO_KIND,
    OF_A_HOST,
    PARTS,
    Atom,
    Kinds,
    Value,
)

DOUBT = "doubt"
"""Among the kinds: something that cannot be read may have checked it."""
OF_A_PLACE: Kinds = OF_A_HOST | {"path"}
HOST_DOUBT = "host doubt"
"""As `DOUBT`, for an address alone."""
TESTED = {f"{kind} if {way}": kind for kind in (*OF_A_PLACE, HOST_DOUBT) for way in (True, False)}
"""Among the kinds: a test whose sense is not known protects, unless both outcomes lead on."""
ALL: Kinds = EVERY_KIND | {DOUBT, HOST_DOUBT, *TESTED}
_OF_HOSTS = frozenset(one for one in ALL if one.startswith((*OF_A_HOST, HOST_DOUBT)))
KEYS_ONLY: Kinds = frozenset({"mapping"})
HOST_KEYS = ("hostname", "host", "netloc", "origin")


def tested(kinds: Kinds, outcome: bool | None) -> Kinds:
    return kinds if outcome is None else frozenset(f"{kind} if {outcome}" for kind in kinds)


def common(alternatives: Iterable[Kinds]) -> Kinds:
    return reduce(frozenset.intersection, alternatives, ALL)


def is_key_of(key: Atom, mapping: Atom) -> bool:
    return key.keys == (*mapping.keys, ITEM) and mapping.covers(key)


def is_related(one: Atom, other: Atom) -> bool:
    return one.covers(other) or is_key_of(one, other) or is_host_of(one, other)


def is_host_of(host: Atom, address: Atom) -> bool:
    """As `urlparse(address).hostname` is, or `new URL(address).origin`."""
    at = next((at for at, key in enumerate(host.keys) if key in HOST_KEYS), None)
    if at is None:
        return False
    whole, given = _whole(host, at), _whole(address, len(address.keys))
    return whole.covers(given) and given.keys[len(whole.keys) :] in ((), ("href",))


def _whole(part: Atom, keys: int) -> Atom:
    """With only its first keys, as it was before it was taken apart."""
    return replace(part, keys=tuple(key for key in part.keys[:keys] if key != PARTS))


def within(subject: Value, atom: Atom, kinds: Kinds) -> Kinds:
    """A check of each key of a mapping protects against unwanted keys only."""
    wholes = (_whole(one, len(one.keys)) for one in subject if PARTS in one.keys)
    if any(one.covers(atom) for one in (*subject, *wholes)):
        return kinds
    if any(is_host_of(one, atom) for one in subject):
        return kinds & _OF_HOSTS
    return kinds & KEYS_ONLY if any(is_key_of(one, atom) for one in subject) else NO_KIND
