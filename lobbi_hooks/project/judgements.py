"""Whole judgements in the cache, so that one commit costs nothing as the base of the next."""

import hashlib
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from lobbi_hooks.core.judgement import Judgement
from lobbi_hooks.languages.source import Language
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.facts import claimed_by
from lobbi_hooks.project.snapshot import NOT_FETCHED, Snapshot


class _Entry(Struct, frozen=True):
    judgement: Judgement
    has_remedies: bool
    consulted: dict[str, str]
    """The content id of each file that a rule read and that the key does not cover."""
    measured: dict[str, int | None] = {}
    """The size of each file that a rule weighed."""

    def holds_for(self, snapshot: Snapshot) -> bool:
        is_same = all(snapshot.content_id(path) == one for path, one in self.consulted.items())
        return is_same and snapshot.sizes(list(self.measured)) == self.measured


class Judgements:
    def __init__(
        self,
        cache: Cache,
        languages: Iterable[Language[Any]],
        setup: str,
        coverage: str | None,
        remedies: bool,
    ) -> None:
        """`setup` spells out the phases, the rules and all their settings."""
        self._cache = cache
        self._languages = list(languages)
        self._setup = setup
        self._coverage = coverage
        self._remedies = remedies

    def of(self, snapshot: Snapshot, judge: Callable[[Snapshot], Judgement]) -> Judgement:
        """The judgement, reused only if every input is the same."""
        claimed = {
            path for one in self._languages for path in claimed_by(one, snapshot, self._cache)
        }
        key = self._key(snapshot, claimed)
        if stored := self._cache.get([key]).get(key):
            entry = msgspec.msgpack.decode(zlib.decompress(stored), type=_Entry)
            if entry.has_remedies >= self._remedies and entry.holds_for(snapshot):
                self._cache.put({})  # notes that the entry is still in use
                return entry.judgement
        judgement = judge(snapshot)
        # A crash, or a blob that a partial clone lacks, may be gone by the next run.
        if not judgement.crashes and all(one.reason != NOT_FETCHED for one in judgement.skipped):
            others = sorted(snapshot.consulted - claimed)
            consulted = {path: snapshot.content_id(path) for path in others}
            entry = _Entry(judgement, self._remedies, consulted, snapshot.measured)
            self._cache.put({key: zlib.compress(msgspec.msgpack.encode(entry), 1)})
        return judgement

    def _key(self, snapshot: Snapshot, claimed: set[str]) -> bytes:
        files = (
            f"{path} {snapshot.content_id(path)}" if path in claimed else path
            for path in (*snapshot.paths, *snapshot.surroundings)
        )
        # Git usually ignores the coverage file, so it is an input beside the tree.
        coverage = snapshot.root / self._coverage if self._coverage else None
        beside = ""
        with suppress(OSError):
            if coverage and coverage.is_file():  # a pipe would never end
                beside = hashlib.blake2b(coverage.read_bytes()).hexdigest()
        return self._cache.key("judgement", self._setup, snapshot.root.name, beside, *files)
