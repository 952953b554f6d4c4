"""The dependency store: a result stays valid while every input that it read has the same digest."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache as memoised
from typing import Any, Protocol, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.project.cache import Cache

Result = TypeVar("Result")
_Key = tuple[str, ...]
"""The name of an input, and its arguments."""


class Edit(Protocol):
    """What happened to a file between two of its versions."""

    def touches(self, names: frozenset[str], words: frozenset[str]) -> bool:
        """Whether it altered a definition that has one of the names or holds one of the words."""


class Reads(Struct, array_like=True):
    """What a query looked at in files, where it needed neither all of one nor its line numbers."""

    versions: dict[str, str] = {}
    """The content id of each file."""
    names: set[str] = set()
    words: set[str] = set()


class _Entry(Struct, frozen=True, array_like=True):
    dependencies: list[tuple[_Key, bytes]]
    reads: Reads
    result: msgspec.Raw


class QueryStore:
    """A query must see the project only through `read`, or else note its `reads`.

    A look-up that fails is an input too.
    """

    def __init__(
        self,
        cache: Cache,
        scope: str,
        inputs: Mapping[str, Callable[..., Any]],
        version: Callable[[str], str],
        edit: Callable[[str, str], Edit | None],
    ) -> None:
        """`scope` names the queries, with every setting that they depend on. `edit` leads from
        an earlier `version` of a file to today's, and is None if anything may have changed."""
        self._cache = cache
        self._scope = scope
        self._inputs = inputs
        self._version, self._edit = memoised(version), memoised(edit)
        self._values: dict[_Key, Any] = {}
        self._digests: dict[_Key, bytes] = {}
        self._dependencies: dict[_Key, None] = {}
        self.reads = Reads()
        self._shared: dict[str, tuple[dict[_Key, None], Reads]] = {}
        self.computed: list[str] = []
        """The queries that the cache could not answer."""

    def read(self, *key: str) -> Any:
        self._dependencies[key] = None
        if key not in self._values:
            self._values[key] = self._inputs[key[0]](*key[1:])
        return self._values[key]

    def read_parts(self, path: str) -> None:
        self.reads.versions[path] = self._version(path)

    @contextmanager
    def sharing(self, name: str) -> Iterator[None]:
        """For work that is memoised between queries: each depends on all that it has ever read."""
        outer, reads = self._dependencies, self.reads
        self._dependencies, self.reads = shared = self._shared.setdefault(name, ({}, Reads()))
        try:
            yield
        finally:
            self._dependencies, self.reads = outer, reads
            outer |= shared[0]
            reads.versions |= shared[1].versions
            reads.names |= shared[1].names
            reads.words |= shared[1].words

    def _digest(self, key: _Key) -> bytes:
        if key not in self._digests:
            encoded = msgspec.msgpack.encode(self.read(*key))
            self._digests[key] = hashlib.blake2b(encoded, digest_size=8).digest()
        return self._digests[key]

    def _brought_forward(self, entry: _Entry) -> _Entry | None:
        """The entry for today's versions, if it is valid for them."""
        reads = entry.reads
        edited = {path: old for path, old in reads.versions.items() if self._version(path) != old}
        for path, old in edited.items():
            edit = self._edit(path, old)
            if edit is None or edit.touches(frozenset(reads.names), frozenset(reads.words)):
                return None
        if any(self._digest(key) != digest for key, digest in entry.dependencies):
            return None
        versions = reads.versions | {path: self._version(path) for path in edited}
        return replace(entry, reads=replace(reads, versions=versions)) if edited else entry

    def results(
        self, queries: Mapping[str, str], compute: Callable[[str], Result], kind: type[Result]
    ) -> dict[str, Result]:
        """Each query comes with a version, such as a content id, so branches keep their own."""
        keys = {name: self._cache.key(self._scope, name, one) for name, one in queries.items()}
        rows = self._cache.get(list(keys.values()))
        fresh: dict[bytes, bytes] = {}
        results: dict[str, Result] = {}
        for name, key in keys.items():
            stored = msgspec.msgpack.decode(rows[key], type=_Entry) if key in rows else None
            if stored and (entry := self._brought_forward(stored)):
                results[name] = msgspec.msgpack.decode(entry.result, type=kind)
                fresh |= {} if entry is stored else {key: msgspec.msgpack.encode(entry)}
                continue
            self._dependencies, self.reads = {}, Reads()
            results[name] = compute(name)
            self.computed.append(name)
            if self._cache.keeps:
                digests = [(one, self._digest(one)) for one in list(self._dependencies)]
                fresh[key] = msgspec.msgpack.encode((digests, self.reads, results[name]))
        self._cache.put(fresh)
        return results
