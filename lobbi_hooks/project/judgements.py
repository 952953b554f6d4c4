"""Whole judgements in the cache, so that one commit costs nothing as the base of the next."""

import hashlib
import zlib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct

from lobbi_hooks.core.judgement import Judgement
from lobbi_hooks.project.extraction import Extractor
from lobbi_hooks.project.facts import FactStore, claimed_by
from lobbi_hooks.project.inputs import Inputs, derived
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.snapshot import NOT_FETCHED, Snapshot

Extractors = Callable[[Collection[str] | None], Iterable[Extractor[Any]]]
"""Gives those of the named languages, or of all. It imports the rules that need them."""


class _Entry(Struct, frozen=True):
    judgement: Judgement
    has_remedies: bool
    inputs: Inputs


class Judgements:
    """A judgement depends on a tree's paths, on its facts, and on what rules read beside them."""

    def __init__(self, store: FactStore, setup: str, extractors: Extractors) -> None:
        """`setup` spells out the phases, the rules and their settings."""
        self._store, self._cache = store, store.cache
        self._extractors = extractors

        def signatures() -> str:
            return " ".join(map(store.signature, extractors(None)))

        self._setup = setup + derived(self._cache, store.head, str, signatures, "signatures", setup)
        self._entries: dict[Snapshot, _Entry] = {}

    def of(
        self,
        snapshot: Snapshot,
        judge: Callable[[Snapshot], Judgement],
        bases: Iterable[Snapshot] = (),
    ) -> Judgement:
        """It is the very judgement of one of the bases, judged before, if no input differs."""
        key = self._key(snapshot)
        shared = next((base for base in bases if self._has_same_inputs(snapshot, base)), None)
        entry = self._entries[shared] if shared else self._stored(key, snapshot)
        is_stored = entry is not None and shared is None
        if entry is None:
            entry = _Entry(judge(snapshot), self._store.remedies, Inputs.of(snapshot))
        if _lasts(entry.judgement):
            self._entries[snapshot] = entry
            # With nothing new, it notes that the entry is still in use.
            self._cache.put({} if is_stored or not self._cache.keeps else {key: _packed(entry)})
        return entry.judgement

    def _stored(self, key: bytes, snapshot: Snapshot) -> _Entry | None:
        if stored := self._cache.get([key]).get(key):
            entry = msgspec.msgpack.decode(zlib.decompress(stored), type=_Entry)
            if entry.has_remedies >= self._store.remedies and entry.inputs.hold_for(snapshot):
                return entry
        return None

    def _has_same_inputs(self, snapshot: Snapshot, base: Snapshot) -> bool:
        """The early cutoff: only the edited files are extracted, by their own languages' rules."""
        entry = self._entries.get(base)
        if not entry or snapshot.listing != base.listing or not entry.inputs.hold_for(snapshot):
            return False
        edited = set(snapshot.differing([base]))
        if any(file.path in edited for file in entry.judgement.skipped):
            return False
        claims = self._claims(snapshot).items()
        extractors = self._extractors(
            [name for name, paths in claims if edited.intersection(paths)]
        )
        project = Project(snapshot, self._store, entry.judgement.own)
        return project.has_same_facts(base, extractors, edited)

    def _claims(self, snapshot: Snapshot) -> dict[str, list[str]]:
        """The paths that each language reads, by its name."""

        def claims() -> dict[str, list[str]]:
            found: dict[str, list[str]] = {}
            for language in dict.fromkeys(each.language for each in self._extractors(None)):
                paths = claimed_by(language, snapshot, self._cache)
                found.setdefault(language.name, []).extend(paths)
            return found

        kind = dict[str, list[str]]
        return self._cache.remembered(kind, claims, "languages", self._setup, snapshot.listing)

    def _key(self, snapshot: Snapshot) -> bytes:
        ids = snapshot.content_ids(chain.from_iterable(self._claims(snapshot).values()))
        # Git usually ignores the coverage file, so it is an input beside the tree.
        coverage, beside = self._store.config.coverage, ""
        with suppress(OSError):
            if coverage and (file := snapshot.root / coverage).is_file():  # a pipe would never end
                beside = hashlib.blake2b(file.read_bytes()).hexdigest()
        tree = snapshot.root.name, snapshot.listing, *ids
        return self._cache.key("judgement", self._setup, beside, *tree)


def _lasts(judgement: Judgement) -> bool:
    """A crash, or a blob that a partial clone lacks, may be gone by the next run."""
    return not judgement.crashes and all(file.reason != NOT_FETCHED for file in judgement.skipped)


def _packed(entry: _Entry) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(entry), 1)
