"""The dependency store: a result stays valid while every input that it read has the same digest."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from lobbi_hooks.project.cache import Cache

Result = TypeVar("Result")
_Key = tuple[str, ...]
"""The name of an input, and its arguments."""


class _Entry(Struct, frozen=True, array_like=True):
    dependencies: list[tuple[_Key, bytes]]
    result: msgspec.Raw


class QueryStore:
    """A query must see the project only through `read`. A look-up that fails is an input too."""

    def __init__(self, cache: Cache, scope: str, inputs: Mapping[str, Callable[..., Any]]) -> None:
        """`scope` names the queries, with every setting that they depend on."""
        self._cache = cache
        self._scope = scope
        self._inputs = inputs
        self._values: dict[_Key, Any] = {}
        self._digests: dict[_Key, bytes] = {}
        self._dependencies: dict[_Key, None] = {}
        self.computed: list[str] = []
        """The queries that the cache could not answer."""

    def read(self, *key: str) -> Any:
        self._dependencies[key] = None
        if key not in self._values:
            self._values[key] = self._inputs[key[0]](*key[1:])
        return self._values[key]

    def _digest(self, key: _Key) -> bytes:
        if key not in self._digests:
            encoded = msgspec.msgpack.encode(self.read(*key))
            self._digests[key] = hashlib.blake2b(encoded, digest_size=8).digest()
        return self._digests[key]

    def results(
        self, queries: Mapping[str, str], compute: Callable[[str], Result], kind: type[Result]
    ) -> dict[str, Result]:
        """Each query comes with a version, such as a content id, so branches keep their own."""
        keys = {name: self._cache.key(self._scope, name, one) for name, one in queries.items()}
        rows, fresh = self._cache.get(list(keys.values())), {}
        results: dict[str, Result] = {}
        for name, key in keys.items():
            entry = msgspec.msgpack.decode(rows[key], type=_Entry) if key in rows else None
            if entry and all(self._digest(one) == digest for one, digest in entry.dependencies):
                results[name] = msgspec.msgpack.decode(entry.result, type=kind)
                continue
            self._dependencies = {}
            results[name] = compute(name)
            self.computed.append(name)
            if self._cache.keeps:
                digests = [(one, self._digest(one)) for one in list(self._dependencies)]
                fresh[key] = msgspec.msgpack.encode((digests, results[name]))
        self._cache.put(fresh)
        return results
