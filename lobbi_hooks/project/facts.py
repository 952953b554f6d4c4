"""Getting facts: from memory, else from the cache, else by extracting them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct

from lobbi_hooks.core.config import Config
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.judgement import Crash
from lobbi_hooks.languages.source import Language, Role, SourceFile
from lobbi_hooks.models.loader import BuiltIn, load
from lobbi_hooks.models.schema import Model
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.extraction import (
    FACTS,
    UNREADABLE,
    Extractor,
    Facts,
    Job,
    Result,
    Task,
    unreadable,
)
from lobbi_hooks.project.snapshot import Snapshot
from lobbi_hooks.project.workers import available, can_fork, is_worker, run_jobs

_SIGNATURE_DIGITS = 20

_File = tuple[str, Role, str]
"""A path, its role and its content id."""

ExtractedRows = dict[_File, bytes]

Progress = Callable[[int, int], None]
"""Told how many files are done, and how many there are."""


class _Row(Struct, array_like=True):
    """What the cache holds of one file, by the signature of each extractor."""

    entries: dict[str, bytes] = {}
    unreadable: dict[str, str] = {}
    """The cause, where the entry says so."""


_ROW = msgspec.msgpack.Decoder(_Row)


class Memory(Struct, frozen=True):
    """The facts that are at hand. A server keeps them from one scan to the next."""

    rows: dict[_File, _Row] = {}
    unfit: dict[tuple[_File, str], tuple[Crash, ...]] = {}
    """The entries that may be wrong by the next run, and so are not kept in the cache."""
    decoded: dict[object, dict[bytes, object]] = {}


class Request(Struct, frozen=True):
    extractor: Extractor[Any]
    files: Mapping[str, Role]


def claimed_by(language: Language[Any], snapshot: Snapshot, cache: Cache) -> list[str]:
    """The paths that a language reads."""
    paths = snapshot.paths + (snapshot.surroundings if language.surroundings else ())
    claims = language.claims
    # A plugin may give its language the name of another.
    maker = [str(getattr(claims, name, "")) for name in ("__module__", "__qualname__")]
    names = "claims", language.name, *maker, snapshot.listing
    return cache.remembered(list[str], lambda: list(filter(claims, paths)), *names)


def built_in_models(cache: Cache) -> list[Model]:
    return load(lambda parse: cache.remembered(BuiltIn, parse, "built-in-models")).models


class FactStore:
    """Shared by the tree being judged and its bases, so that an unchanged file is decoded once."""

    def __init__(
        self,
        head: Snapshot,
        config: Config,
        cache: Cache,
        *,
        models: tuple[Model, ...] = (),
        jobs: int | None = None,
        progress: Progress | None = None,
        debug: bool = False,
        remedies: bool = True,
        memory: Memory | None = None,
    ) -> None:
        self.config = config
        self.remedies = remedies
        self.models = models
        """Those that the user and plugins add. They hold for the bases too."""
        self.debug = debug
        self.head = head
        self.cache = cache
        self._jobs = jobs
        self._progress = progress
        self._tasks: dict[str, Task] = {}
        self._signatures: dict[str, str] = {}
        memory = memory or Memory()
        self._rows, self._unfit, self._decoded = memory.rows, memory.unfit, memory.decoded
        self.extracted: list[_File] = []
        """The files that gained entries, in turn."""

    @property
    def forks(self) -> int:
        """How many processes may share work that needs what is in memory."""
        return (self._jobs or available()) if can_fork() and not self.debug else 1

    def fetch(self, snapshot: Snapshot, requests: Sequence[Request]) -> list["Fetched"]:
        """Requests for the same files should share one mapping of them."""
        built_in_models(self.cache)  # so that extractors and rules find them without parsing TOML
        makers = [self.signature(request.extractor) for request in requests]
        groups: dict[int, list[int]] = defaultdict(list)
        roles: dict[str, Role] = {}
        for position, request in enumerate(requests):
            if id(request.files) not in groups:
                roles |= request.files
            groups[id(request.files)].append(position)
        versions = zip(roles, roles.values(), snapshot.content_ids(roles), strict=True)
        files = dict(zip(roles, versions, strict=True))
        rows = dict(zip(files, self._rows_of(list(files.values())), strict=True))

        missing: dict[str, list[int]] = defaultdict(list)
        for positions in groups.values():
            wanted = {makers[position] for position in positions}
            for path in requests[positions[0]].files:
                if not (entries := rows[path].entries).keys() >= wanted:
                    missing[path] += (at for at in positions if makers[at] not in entries)
        tasks = [self._task(request.extractor) for request in requests]
        with snapshot.unrecorded():
            for path, results in self._extract(snapshot, tasks, missing, roles):
                for position, (result, is_fit) in zip(missing[path], results, strict=True):
                    self._add(files[path], makers[position], result, is_fit=is_fit)
        self._keep([files[path] for path in missing])
        troubled = {path: row for path, row in rows.items() if row.unreadable}
        return [self._fetched(request, files, rows, troubled) for request in requests]

    def kept(
        self, extractor: Extractor[Facts], path: str, role: Role, content: str
    ) -> Facts | None:
        (row,) = self._rows_of([(path, role, content)])
        entry = row.entries.get(self.signature(extractor), b"")
        is_read = entry.startswith(FACTS)
        return msgspec.msgpack.decode(entry[1:], type=extractor.returns) if is_read else None

    def rows_since(self, count: int) -> ExtractedRows:
        """For a worker to hand over: those of the files after the first so many of `extracted`."""
        return {file: self._packed(file) for file in self.extracted[count:]} if is_worker() else {}

    def adopt(self, rows: ExtractedRows) -> None:
        """A file has one row, so what two processes made of it is joined."""
        for ours, theirs in zip(
            self._rows_of([*rows]), map(_ROW.decode, rows.values()), strict=True
        ):
            ours.entries |= theirs.entries
            ours.unreadable |= theirs.unreadable
        self._keep([*rows])

    def _keep(self, files: Sequence[_File]) -> None:
        self.extracted += files
        self.cache.put({self.cache.key(*file): self._packed(file) for file in files})

    def _rows_of(self, files: Sequence[_File]) -> list[_Row]:
        keys = {self.cache.key(*file): file for file in files if file not in self._rows}
        stored = self.cache.get(list(keys))
        for key, file in keys.items():
            self._rows[file] = _ROW.decode(stored[key]) if key in stored else _Row()
        return [self._rows[file] for file in files]

    def _add(self, file: _File, maker: str, result: Result, *, is_fit: bool) -> None:
        row = self._rows[file]
        row.entries[maker] = result.entry
        if result.entry.startswith(UNREADABLE):
            row.unreadable[maker] = result.entry[1:].decode()
        if not is_fit:
            self._unfit[file, maker] = result.crashes

    def _task(self, extractor: Extractor[Any]) -> Task:
        # A base is read under today's settings, so that changing them makes no finding new.
        if extractor.name not in self._tasks:
            settings = extractor.settings
            arguments = (settings(self.head, self.config),) if settings else ()
            self._tasks[extractor.name] = Task(extractor, arguments)
        return self._tasks[extractor.name]

    def signature(self, extractor: Extractor[Any]) -> str:
        """Names an extractor with its settings."""
        if extractor.name not in self._signatures:
            settings = msgspec.json.encode(self._task(extractor).arguments, order="deterministic")
            key = self.cache.key(extractor.name, settings.decode())
            self._signatures[extractor.name] = key.hex()[:_SIGNATURE_DIGITS]
        return self._signatures[extractor.name]

    def _extract(
        self,
        snapshot: Snapshot,
        tasks: Sequence[Task],
        missing: Mapping[str, Sequence[int]],
        roles: Mapping[str, Role],
    ) -> Iterator[tuple[str, list[tuple[Result, bool]]]]:
        """The missing entries of each file, each with whether it is fit to keep."""
        jobs = []
        limit = max((task.extractor.language.max_bytes for task in tasks), default=0)
        contents = snapshot.read_many(list(missing), limit) if missing else ()
        for (path, positions), content in zip(missing.items(), contents, strict=True):
            if isinstance(content, UnreadableError):
                yield path, [(Result(unreadable(content)), False)] * len(positions)
            else:
                jobs.append(Job(SourceFile(path, roles[path], content), tuple(positions)))
        outcomes = run_jobs(jobs, tasks, most_workers=self._jobs, debug=self.debug)
        for done, (job, results) in enumerate(zip(jobs, outcomes, strict=True), 1):
            yield job.file.path, [(result, not result.crashes) for result in results]
            if self._progress and not is_worker():
                self._progress(done, len(jobs))

    def _packed(self, file: _File) -> bytes:
        row = self._rows[file]
        fit = (
            {maker: value for maker, value in part.items() if (file, maker) not in self._unfit}
            for part in (row.entries, row.unreadable)
        )
        return msgspec.msgpack.encode(tuple(fit) if self._unfit else row)

    def _fetched(
        self,
        request: Request,
        files: Mapping[str, _File],
        rows: Mapping[str, _Row],
        troubled: Mapping[str, _Row],
    ) -> "Fetched":
        maker, kind = self.signature(request.extractor), request.extractor.returns
        unfit = (self._unfit.get((files[path], maker), ()) for path in request.files)
        causes = {
            path: row.unreadable[maker]
            for path, row in troubled.items()
            if maker in row.unreadable and path in request.files
        }
        return Fetched(
            kind,
            request.files,
            lambda path: rows[path].entries[maker],
            self._decoded.setdefault(kind, {}),
            causes,
            list(chain.from_iterable(unfit)) if self._unfit else [],
        )


class Fetched(Struct, dict=True):
    """What one extractor made of one tree. The facts are decoded by whoever first needs them."""

    kind: type
    paths: Collection[str]
    entry: Callable[[str], bytes]
    decoded: dict[bytes, object]
    """Equal records are shared: by the trees of a run, and by files with nothing to say."""
    unreadable: dict[str, str]
    crashes: list[Crash]

    def of(self, path: str) -> Any:
        """One file's facts, without decoding the others'; None if it has none."""
        entry = self.entry(path) if path in self.paths else b""
        return self._decode(entry) if entry.startswith(FACTS) else None

    @cached_property
    def facts(self) -> dict[str, Any]:
        entries = zip(self.paths, map(self.entry, self.paths), strict=True)
        return {path: self._decode(entry) for path, entry in entries if entry.startswith(FACTS)}

    @cached_property
    def _decode(self) -> Callable[[bytes], Any]:
        decode: Callable[[bytes], Any] = msgspec.msgpack.Decoder(self.kind).decode
        decoded = self.decoded
        if not getattr(getattr(self.kind, "__struct_config__", None), "frozen", False):
            return lambda entry: decode(entry[1:])
        return lambda entry: decoded.get(entry) or decoded.setdefault(entry, decode(entry[1:]))
