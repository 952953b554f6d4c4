"""Getting facts: from memory, else from the cache, else by extracting them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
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
_ROW = msgspec.msgpack.Decoder(dict[str, bytes])

Progress = Callable[[int, int], None]
"""Told how many files are done, and how many there are."""


class Extracted(Struct, frozen=True):
    """What one extractor made of one tree."""

    facts: dict[str, Any]
    unreadable: dict[str, str]
    crashes: list[Crash]


class Request(Struct, frozen=True):
    extractor: Extractor[Any]
    files: Mapping[str, Role]


def claimed_by(language: Language[Any], snapshot: Snapshot, cache: Cache) -> list[str]:
    """The paths that a language reads. Most commits add or remove none."""
    paths = snapshot.paths + (snapshot.surroundings if language.surroundings else ())
    claims = language.claims
    # A plugin may give its language the name of another.
    maker = [str(getattr(claims, name, "")) for name in ("__module__", "__qualname__")]
    return cache.remembered(
        list[str], lambda: list(filter(claims, paths)), "claims", language.name, *maker, *paths
    )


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
    ) -> None:
        self.config = config
        self.remedies = remedies
        self.models = models
        """Those that the user and plugins add. They hold for the bases too."""
        self.debug = debug
        self._head = head
        self.cache = cache
        self._jobs = jobs
        self._progress = progress
        self._tasks: dict[str, Task] = {}
        self._signatures: dict[str, str] = {}
        self._key_of = lru_cache(maxsize=None)(cache.key)
        self._files: dict[bytes, dict[str, bytes]] = {}
        """Each file's entries, by their extractor's signature. The cache has one row for a file."""
        self._unfit: dict[tuple[bytes, str], tuple[Crash, ...]] = {}
        """The entries that may be wrong by the next run, and so are not kept."""
        self._decoded: dict[object, dict[bytes, object]] = {}

    @property
    def forks(self) -> int:
        """How many processes may share work that needs what is in memory."""
        return (self._jobs or available()) if can_fork() and not self.debug else 1

    def load(self, snapshot: Snapshot, requests: Sequence[Request]) -> list[Extracted]:
        """As `fetch`, with every fact decoded at once."""
        return [
            Extracted(one.facts, one.unreadable, one.crashes)
            for one in self.fetch(snapshot, requests)
        ]

    def fetch(self, snapshot: Snapshot, requests: Sequence[Request]) -> list["Fetched"]:
        built_in_models(self.cache)  # so that extractors and rules find them without parsing TOML
        makers = [self.signature(request.extractor) for request in requests]
        roles = {path: role for request in requests for path, role in request.files.items()}
        keys = {
            path: self._key_of(path, role, snapshot.content_id(path))
            for path, role in roles.items()
        }
        unknown = [key for key in keys.values() if key not in self._files]
        rows = self.cache.get(unknown)
        self._files |= {key: _ROW.decode(rows[key]) if key in rows else {} for key in unknown}
        entries = {path: self._files[key] for path, key in keys.items()}

        missing: dict[str, list[int]] = defaultdict(list)
        for position, (request, maker) in enumerate(zip(requests, makers, strict=True)):
            for path in [path for path in request.files if maker not in entries[path]]:
                missing[path].append(position)
        tasks = [self._task(request.extractor) for request in requests]
        for path, results in self._extract(snapshot, tasks, missing, roles):
            for position, (result, is_fit) in zip(missing[path], results, strict=True):
                entries[path][makers[position]] = result.entry
                if not is_fit:
                    self._unfit[keys[path], makers[position]] = result.crashes
        self.cache.put({keys[path]: self._row(keys[path]) for path in missing})
        return [self._fetched(one, keys) for one in requests]

    def kept(
        self, extractor: Extractor[Facts], path: str, role: Role, content: str
    ) -> Facts | None:
        key = self._key_of(path, role, content)
        row = self.cache.get([key]).get(key)
        entry = _ROW.decode(row).get(self.signature(extractor), b"") if row else b""
        is_read = entry.startswith(FACTS)
        return msgspec.msgpack.decode(entry[1:], type=extractor.returns) if is_read else None

    def _task(self, extractor: Extractor[Any]) -> Task:
        # A base is read under today's settings, so that changing them makes no finding new.
        if extractor.name not in self._tasks:
            settings = extractor.settings
            arguments = (settings(self._head, self.config),) if settings else ()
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
        limit = max((one.extractor.language.max_bytes for one in tasks), default=0)
        contents = snapshot.read_many(list(missing), limit) if missing else ()
        for (path, positions), content in zip(missing.items(), contents, strict=True):
            if isinstance(content, UnreadableError):
                yield path, [(Result(unreadable(content)), False)] * len(positions)
            else:
                jobs.append(Job(SourceFile(path, roles[path], content), tuple(positions)))
        outcomes = run_jobs(jobs, tasks, most_workers=self._jobs, debug=self.debug)
        for done, (job, results) in enumerate(zip(jobs, outcomes, strict=True), 1):
            yield job.file.path, [(one, not one.crashes) for one in results]
            if self._progress and not is_worker():
                self._progress(done, len(jobs))

    def _row(self, key: bytes) -> bytes:
        entries = self._files[key].items()
        return msgspec.msgpack.encode({m: one for m, one in entries if (key, m) not in self._unfit})

    def _fetched(self, request: Request, keys: Mapping[str, bytes]) -> "Fetched":
        maker, files = self.signature(request.extractor), request.files
        entries = {path: self._files[keys[path]][maker] for path in files}
        unfit = (self._unfit.get((keys[path], maker), ()) for path in files) if self._unfit else ()
        return Fetched(request.extractor.returns, entries, list(chain(*unfit)), self._decoded)


class Fetched:
    """What one extractor made of one tree. The facts are decoded by whoever first needs them."""

    def __init__(
        self, kind: type, entries: dict[str, bytes], crashes: list[Crash], decoded: dict[Any, Any]
    ) -> None:
        self._kind = kind
        self._entries = entries
        self._decoded: dict[bytes, object] = decoded.setdefault(kind, {})
        self.crashes = crashes
        self.unreadable = {
            path: entry[1:].decode() for path, entry in entries.items() if entry[:1] == UNREADABLE
        }

    def of(self, path: str) -> Any:
        """One file's facts, without decoding the others'; None if it has none."""
        entry = self._entries.get(path, b"")
        if entry[:1] != FACTS:
            return None
        return self._decoded.get(entry) or msgspec.msgpack.decode(entry[1:], type=self._kind)

    @cached_property
    def facts(self) -> dict[str, Any]:
        entries = {path: entry for path, entry in self._entries.items() if entry[:1] == FACTS}
        decoder: msgspec.msgpack.Decoder[object] = msgspec.msgpack.Decoder(self._kind)
        if not getattr(getattr(self._kind, "__struct_config__", None), "frozen", False):
            return {path: decoder.decode(entry[1:]) for path, entry in entries.items()}
        # Equal records are shared: by the trees of a run, and by files with nothing to say.
        for entry in entries.values():
            if entry not in self._decoded:
                self._decoded[entry] = decoder.decode(entry[1:])
        return {path: self._decoded[entry] for path, entry in entries.items()}
