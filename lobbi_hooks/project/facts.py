"""Getting facts: from memory, else from the cache, else by extracting them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct

from lobbi_hooks.core.config import Config
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.judgement import Crash
from lobbi_hooks.languages.source import Role, SourceFile
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.extraction import FACTS, UNREADABLE, Job, Task, unreadable
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.snapshot import Snapshot
from lobbi_hooks.project.workers import available, can_fork, run_jobs

_MAKER_BYTES = 12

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


class FactStore:
    """Shared by the tree being judged and its bases, so that an unchanged file is decoded once."""

    def __init__(
        self,
        head: Snapshot,
        config: Config,
        cache: Cache,
        *,
        jobs: int | None = None,
        progress: Progress | None = None,
        debug: bool = False,
    ) -> None:
        self.config = config
        self.debug = debug
        self._head = head
        self.cache = cache
        self._jobs = jobs
        self._progress = progress
        self._file_key = lru_cache(maxsize=None)(cache.key)
        self._tasks: dict[str, Task] = {}
        self._entries: dict[bytes, bytes] = {}
        self._decoded: dict[object, dict[bytes, object]] = {}
        self._crashes: dict[bytes, tuple[Crash, ...]] = {}

    @property
    def forks(self) -> int:
        """How many processes may share work that needs what is in memory."""
        return (self._jobs or available()) if can_fork() and not self.debug else 1

    def load(self, snapshot: Snapshot, requests: Sequence[Request]) -> list[Extracted]:
        return [
            Extracted(one.facts, one.unreadable, one.crashes)
            for one in self.fetch(snapshot, requests)
        ]

    def fetch(self, snapshot: Snapshot, requests: Sequence[Request]) -> list["Fetched"]:
        tasks = [self._task(request.extractor) for request in requests]
        keys = [self._keys(snapshot, request) for request in requests]
        unknown = [key for by_path in keys for key in by_path.values() if key not in self._entries]
        self._entries |= self.cache.get(unknown)

        missing: dict[tuple[str, Role], dict[int, bytes]] = defaultdict(dict)
        for position, (request, by_path) in enumerate(zip(requests, keys, strict=True)):
            for path, key in by_path.items():
                if key not in self._entries:
                    missing[path, request.files[path]][position] = key
        # lobbi: ignore[n-plus-one] `Project.prepare` asks once for each extractor
        self.cache.put(self._extract(snapshot, tasks, missing) if missing else {})
        return [self._collect(task, by_path) for task, by_path in zip(tasks, keys, strict=True)]

    def _task(self, extractor: Extractor[Any]) -> Task:
        # A base is read under today's settings, so that changing them makes no finding new.
        if extractor.name not in self._tasks:
            settings = extractor.settings
            arguments = (settings(self._head, self.config),) if settings else ()
            self._tasks[extractor.name] = Task(extractor, arguments)
        return self._tasks[extractor.name]

    def signature(self, extractor: Extractor[Any]) -> str:
        """Names an extractor with its settings."""
        settings = msgspec.json.encode(self._task(extractor).arguments, order="deterministic")
        return self.cache.key(extractor.name, settings.decode()).hex()

    def _keys(self, snapshot: Snapshot, request: Request) -> dict[str, bytes]:
        """A file's keys start alike, so that its entries lie together in the cache."""
        maker = bytes.fromhex(self.signature(request.extractor))[:_MAKER_BYTES]
        key_of, content_id = self._file_key, snapshot.content_id
        return {
            path: key_of(path, role, content_id(path)) + maker
            for path, role in request.files.items()
        }

    def _extract(
        self,
        snapshot: Snapshot,
        tasks: Sequence[Task],
        missing: Mapping[tuple[str, Role], Mapping[int, bytes]],
    ) -> dict[bytes, bytes]:
        """Fill in the missing entries, and return those that are fit to keep."""
        jobs, fresh = [], {}
        contents = snapshot.read_many([path for path, _ in missing])
        for ((path, role), keys), content in zip(missing.items(), contents, strict=True):
            if isinstance(content, UnreadableError):
                self._entries |= dict.fromkeys(keys.values(), unreadable(content))
            else:
                jobs.append(Job(SourceFile(path, role, content), tuple(keys)))
        outcomes = run_jobs(jobs, tasks, most_workers=self._jobs, debug=self.debug)
        for done, (job, results) in enumerate(zip(jobs, outcomes, strict=True), 1):
            keys = missing[job.file.path, job.file.role]
            for key, result in zip(keys.values(), results, strict=True):
                self._entries[key] = result.entry
                if result.crashes:
                    self._crashes[key] = result.crashes
                else:
                    fresh[key] = result.entry
            if self._progress:
                self._progress(done, len(jobs))
        return fresh

    def _collect(self, task: Task, keys: Mapping[str, bytes]) -> "Fetched":
        entries = {path: self._entries[key] for path, key in keys.items()}
        crashed = filter(None, map(self._crashes.get, keys.values()))
        return Fetched(task.extractor.returns, entries, list(chain(*crashed)), self._decoded)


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

    @cached_property
    def facts(self) -> dict[str, Any]:
        """Files with equal facts, as most that have none, share one record."""
        entries = {path: entry for path, entry in self._entries.items() if entry[:1] == FACTS}
        decoder: msgspec.msgpack.Decoder[object] = msgspec.msgpack.Decoder(self._kind)
        for entry in entries.values():
            if entry not in self._decoded:
                self._decoded[entry] = decoder.decode(entry[1:])
        return {path: self._decoded[entry] for path, entry in entries.items()}
