"""The dependency store: a result stays valid while every input that it read has the same digest."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache as memoised
from typing import Any, Protocol, TypeVar

import msgspec
from msgspec import Struct

from lobbi_hooks.project.cache import Cache

Result = TypeVar("Result")
_SEPARATOR = "\0\uffff"
"""No path holds it, and no name."""


class Edit(Protocol):
    """What happened to a file between two of its versions."""

    def touches(self, names: frozenset[str], words: frozenset[str]) -> bool:
        """Whether it altered a definition that goes by the names or holds one of the words."""

    def line(self, earlier: int) -> int:
        """Today's number for a line of what it left alone."""


class Reads(Struct, array_like=True):
    """What a query looked at."""

    inputs: set[str] = set()
    """Each is the name of an input and its arguments, joined."""
    paths: set[str] = set()
    """The files of which it needed only some definitions, and those without their lines."""
    names: set[str] = set()
    words: dict[str, set[str]] = {}
    """What it searched each file for."""


class _Entry(Struct, frozen=True, array_like=True):
    inputs: list[str]
    digests: bytes
    versions: dict[str, str]
    sought: msgspec.Raw
    """The names and the words, which matter only once one of its files is edited."""
    result: msgspec.Raw


_ENTRY = msgspec.msgpack.Decoder(_Entry)
_SOUGHT = msgspec.msgpack.Decoder(tuple[frozenset[str], dict[str, frozenset[str]]])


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
        self._value, self._digest = memoised(self._input), memoised(self._digest_of)
        self.reads = Reads()
        self._shared: dict[str, Reads] = {}
        self.computed: list[str] = []
        """The queries that the cache could not answer."""

    def read(self, *parts: str) -> Any:
        key = _SEPARATOR.join(parts)
        self.reads.inputs.add(key)
        return self._value(key)

    def search(self, path: str, words: Iterable[str]) -> None:
        """The query depends on whatever in the file holds one of the words."""
        self.reads.words.setdefault(path, set()).update(words)

    def _input(self, key: str) -> Any:
        name, *arguments = key.split(_SEPARATOR)
        return self._inputs[name](*arguments)

    def _digest_of(self, key: str) -> bytes:
        return hashlib.blake2b(msgspec.msgpack.encode(self._value(key)), digest_size=8).digest()

    @contextmanager
    def sharing(self, name: str) -> Iterator[None]:
        """For work that is memoised between queries: each depends on all that it has ever read."""
        outer = self.reads
        shared = self.reads = self._shared.setdefault(name, Reads())
        try:
            yield
        finally:
            self.reads = outer
            if outer is not shared:
                outer.inputs |= shared.inputs
                outer.paths |= shared.paths
                outer.names |= shared.names
                for path, words in shared.words.items():
                    self.search(path, words)

    def _edits_since(self, entry: _Entry) -> dict[str, Edit] | None:
        """Those of the files that it read. None if it no longer holds."""
        edits = {}
        for path in [path for path, old in entry.versions.items() if self._version(path) != old]:
            edit = self._edit(path, entry.versions[path])
            names, words = _SOUGHT.decode(entry.sought)
            if edit is None or edit.touches(names, words.get(path, frozenset())):
                return None
            edits[path] = edit
        return edits if b"".join(map(self._digest, entry.inputs)) == entry.digests else None

    def results(
        self,
        queries: Mapping[str, str],
        compute: Callable[[str], Result],
        kind: type[Result],
        moved: Callable[[Result, Edit], Result] | None = None,
    ) -> dict[str, Result]:
        """Each query comes with a version, such as a content id, so branches keep their own.

        `moved` renumbers a result after an edit of the file that its query is named for.
        """
        keys = {name: self._cache.key(self._scope, name, one) for name, one in queries.items()}
        rows, decoder = self._cache.get(list(keys.values())), msgspec.msgpack.Decoder(kind)
        fresh: dict[bytes, bytes] = {}
        results: dict[str, Result] = {}
        for name, key in keys.items():
            entry = _ENTRY.decode(rows[key]) if key in rows else None
            edits = self._edits_since(entry) if entry else None
            if entry is None or edits is None:
                self.reads = Reads()
                results[name] = compute(name)
                self.computed.append(name)
                fresh |= {key: self._row(results[name])} if self._cache.keeps else {}
                continue
            result = results[name] = decoder.decode(entry.result)
            if edits:
                results[name] = moved(result, edits[name]) if moved and name in edits else result
                versions = entry.versions | {path: self._version(path) for path in edits}
                row = entry.inputs, entry.digests, versions, entry.sought, results[name]
                fresh[key] = msgspec.msgpack.encode(row)
        self._cache.put(fresh)
        return results

    def _row(self, result: object) -> bytes:
        reads = self.reads
        inputs, versions = list(reads.inputs), {path: self._version(path) for path in reads.paths}
        digests = b"".join(map(self._digest, inputs))
        return msgspec.msgpack.encode(
            (inputs, digests, versions, (reads.names, reads.words), result)
        )
