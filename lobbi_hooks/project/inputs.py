"""Results that are kept in the cache with the files that they were made from."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import msgspec
from msgspec import Struct

from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.snapshot import Snapshot

Value = TypeVar("Value")


class Inputs(Struct, frozen=True, array_like=True):
    """All that has been asked of a tree, other than its paths and its facts."""

    consulted: dict[str, str]
    """The content id of each file that was read."""
    measured: dict[str, int | None]
    """The size of each file that was weighed."""

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Inputs":
        paths = [path for path in snapshot.consulted if path in snapshot]
        return cls(dict(zip(paths, snapshot.content_ids(paths), strict=True)), snapshot.measured)

    def hold_for(self, snapshot: Snapshot) -> bool:
        """The tree must have the same paths."""
        is_same = snapshot.content_ids(self.consulted) == list(self.consulted.values())
        return is_same and snapshot.sizes(list(self.measured)) == self.measured


def derived(
    cache: Cache, snapshot: Snapshot, kind: Any, make: Callable[[], Value], *names: str
) -> Value:
    """What `make` gave for a tree with these paths, if the files that it read are the same."""
    key = cache.key(snapshot.listing, *names)
    if stored := cache.get([key]).get(key):
        inputs, value = msgspec.msgpack.decode(stored, type=tuple[Inputs, kind])
        if inputs.hold_for(snapshot):
            snapshot.consulted.update(inputs.consulted)
            return cast("Value", value)
    made = make()
    if cache.keeps:
        cache.put({key: msgspec.msgpack.encode((Inputs.of(snapshot), made))})
    return made
