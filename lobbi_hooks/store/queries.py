"""The dependency store: a result stays valid while every input that it read has the same digest."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache as memoised
from typing import Any, Generic, Protocol, TypeVar

import msgspec
from msgspec import Struct

from lobbi_hooks.project.cache import Cache

Result = TypeVar("Result")
_SEPARATOR = "\0\uffff"
"""No path holds it, and no name."""
_SOUGHT = msgspec.msgpack.Decoder(tuple[frozenset[str], dict[str, frozenset[str]]])


class Edit(Protocol):
    """What happened to a file between two of its versions."""

    def touches(self, names: frozenset[str], words: frozenset[str]) -> bool:
        """Whether it altered a definition that goes by the names or holds one of the words."""

    def line(self, earlier: int) -> int:
        """Today's number for a line of what it left alone."""

    def at(self, earlier: int) -> int:
        """Likewise for the number that tells a call from the others."""


Moved = Callable[[str, Result, str, Edit], Result]
"""Renumbers the result of a query, after an edit of a file that left it valid."""


class Files(Protocol):
    def version(self, path: str) -> str: ...

    def edit(self, path: str, earlier: str) -> Edit | None:
        """From an earlier version to today's. None if anything may have changed."""

    def are_current(self, sources: list[str]) -> bool:
        """Of those of a `Settled` input."""


class Settled(Struct, frozen=True):
    """The value of an input that need not be asked for again while its sources are current."""

    value: Any
    sources: list[str]


class Reads(Struct, eq=False):
    """What a query looked at."""

    inputs: set[str] = set()
    """Each is the name of an input and its arguments, joined."""
    paths: set[str] = set()
    """The files of which it needed only some definitions, and those without their lines."""
    names: set[str] = set()
    words: dict[str, set[str]] = {}
    """What it searched each file for."""
    shared: "set[Reads]" = set()
    """Those of the memoised work that it used."""

    def whole(self) -> "Reads":
        parts, whole = [self], Reads()
        for part in parts:
            parts += part.shared - whole.shared
            whole.shared |= part.shared
            whole.inputs |= part.inputs
            whole.paths |= part.paths
            whole.names |= part.names
            for path, words in part.words.items():
                whole.words.setdefault(path, set()).update(words)
        return whole


class _Input(Struct, array_like=True, gc=False):
    version: str
    sources: list[str]
    readers: list[int]
    """The numbers of the entries that depend on it."""


class _Entry(Struct, Generic[Result], array_like=True):
    number: int
    version: str
    sought: bytes
    """The key of its names and words, which matter only once one of its files is edited."""
    result: Result


class _Table(Struct, Generic[Result], array_like=True):
    """One row of the cache for all the queries of a kind, with the reverse index."""

    entries: dict[str, _Entry[Result]] = {}
    inputs: dict[str, _Input] = {}
    files: dict[str, _Input] = {}
    numbered: int = 0


class QueryStore:
    """A query must see the project only through `read`, or else note its `reads`.

    A look-up that fails is an input too.
    """

    def __init__(
        self, cache: Cache, scope: str, inputs: Mapping[str, Callable[..., Any]], files: Files
    ) -> None:
        """`scope` names the queries, with every setting that they depend on."""
        self._cache = cache
        self._scope = scope
        self._inputs = inputs
        self._files = files
        self._version, self._edit = memoised(files.version), memoised(files.edit)
        self._answer = memoised(self._asked)
        self.reads = Reads()
        self._shared: dict[Hashable, Reads] = defaultdict(Reads)
        self.computed: list[str] = []
        """The queries that the cache could not answer."""

    def read(self, *parts: str) -> Any:
        key = _SEPARATOR.join(parts)
        self.reads.inputs.add(key)
        return self._answer(key).value

    def search(self, path: str, words: Iterable[str]) -> None:
        """The query depends on whatever in the file holds one of the words."""
        self.reads.words.setdefault(path, set()).update(words)

    def _asked(self, key: str) -> Settled:
        name, *arguments = key.split(_SEPARATOR)
        answer = self._inputs[name](*arguments)
        return answer if type(answer) is Settled else Settled(answer, [])

    def _input(self, key: str, readers: list[int]) -> _Input:
        answer = self._answer(key)
        digest = hashlib.blake2b(msgspec.msgpack.encode(answer.value), digest_size=8)
        return _Input(digest.hexdigest(), answer.sources, readers)

    @contextmanager
    def sharing(self, name: Hashable) -> Iterator[None]:
        """For work that is memoised between queries: each depends on all that it has ever read."""
        outer = self.reads
        self.reads = self._shared[name]
        outer.shared.add(self.reads)
        try:
            yield
        finally:
            self.reads = outer

    def results(
        self,
        title: str,
        queries: Mapping[str, str],
        compute: Callable[[str], Result],
        kind: type[Result],
        moved: Moved[Result] | None = None,
    ) -> dict[str, Result]:
        """Each query comes with a version. Only the last queries under each `title` are kept."""
        key = self._cache.key(self._scope, title)
        row = self._cache.get([key]).get(key) if queries else None
        table: _Table[Result] = _Table()
        if row:
            table = msgspec.msgpack.decode(row, type=_Table[kind])  # type: ignore[valid-type]
        kept = table.entries.items()
        table.entries = {name: entry for name, entry in kept if queries.get(name) == entry.version}
        self._drop_stale(table, moved)
        rows: dict[bytes, bytes] = {}
        for name in [name for name in queries if name not in table.entries]:
            self.reads = Reads()
            table.numbered += 1
            table.entries[name] = _Entry(table.numbered, queries[name], b"", compute(name))
            self.computed.append(name)
            rows |= self._note_reads(table, table.entries[name]) if self._cache.keeps else {}
        if rows:
            _prune(table)
        if queries and self._cache.keeps and (packed := msgspec.msgpack.encode(table)) != row:
            self._cache.put(rows | {key: packed})
        return {name: table.entries[name].result for name in queries}

    def _drop_stale(self, table: _Table[Result], moved: Moved[Result] | None) -> None:
        """The entries that are left, and all the inputs, are brought up to date."""
        stale: set[int] = set()
        for key, old in table.inputs.items():
            if not (old.sources and self._files.are_current(old.sources)):
                new = table.inputs[key] = self._input(key, old.readers)
                stale.update(old.readers if new.version != old.version else ())
        edited = [path for path, file in table.files.items() if self._version(path) != file.version]
        for path in edited:
            file = table.files[path]
            numbers = set(file.readers) - stale
            readers = [entry for entry in table.entries.values() if entry.number in numbers]
            edit = self._edit(path, file.version) if readers else None
            stale |= numbers - self._untouched(readers, path, edit)
            file.version = self._version(path)
            for name, entry in table.entries.items():
                if moved and edit and entry.number in numbers:
                    entry.result = moved(name, entry.result, path, edit)
        entries = table.entries.items()
        table.entries = {name: entry for name, entry in entries if entry.number not in stale}

    def _untouched(self, readers: list[_Entry[Result]], path: str, edit: Edit | None) -> set[int]:
        rows = self._cache.get([entry.sought for entry in readers] if edit else [])
        sought = (
            (entry, _SOUGHT.decode(rows[entry.sought])) for entry in readers if entry.sought in rows
        )
        return {
            entry.number
            for entry, (names, words) in sought
            if edit and not edit.touches(names, words.get(path, frozenset()))
        }

    def _note_reads(self, table: _Table[Result], entry: _Entry[Result]) -> dict[bytes, bytes]:
        """Gives the row of what it sought."""
        reads = self.reads.whole()
        for key in reads.inputs:
            if key not in table.inputs:
                table.inputs[key] = self._input(key, [])
            table.inputs[key].readers.append(entry.number)
        for path in reads.paths:
            file = table.files.setdefault(path, _Input(self._version(path), [], []))
            file.readers.append(entry.number)
        sought = msgspec.msgpack.encode((reads.names, reads.words), order="deterministic")
        entry.sought = self._cache.key("sought", hashlib.blake2b(sought).hexdigest())
        return {entry.sought: sought}


def _prune(table: _Table[Any]) -> None:
    """Forget the entries that are gone, and the inputs that only they read."""
    live = {entry.number for entry in table.entries.values()}
    for index in (table.inputs, table.files):
        for key in [key for key, read in index.items() if not live.issuperset(read.readers)]:
            index[key].readers = [number for number in index[key].readers if number in live]
            if not index[key].readers:
                del index[key]
