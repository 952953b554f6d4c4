"""Scanning a project as the editor holds it."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.encodings import decoded, encoded
from lobbi_hooks.languages.python import PYTHON, parsing
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project.facts import Memory
from lobbi_hooks.project.git import Repository
from lobbi_hooks.project.revisions import Revisions
from lobbi_hooks.project.settings import BASELINE_FILE, OWN_FILE, PYPROJECT
from lobbi_hooks.project.snapshot import DiskSnapshot, EditedSnapshot, Snapshot, on_disk
from lobbi_hooks.scan import Options, Scanned, run

_READ_WHEN_SAVED = (OWN_FILE, PYPROJECT, BASELINE_FILE)
_MOST_SCRATCH_BYTES = 100_000_000
_MOST_OLD_VERSIONS = 200


class Buffers:
    """One project's open files. A half-typed one stands as it last was when it parsed."""

    def __init__(self, root: Path, registry: Registry) -> None:
        self.root = root
        self.half_typed: dict[str, str] = {}
        self._registry = registry
        self._whole: dict[str, str] = {}
        self._scratch: dict[bytes, bytes] = {}
        self._memory = Memory()
        self._disk: Snapshot | None = None

    def scan(self, texts: Mapping[str, str]) -> Scanned:
        """`texts` are the open files, by path. Only a tree that is saved is kept on the disk."""
        disk = on_disk(self.root, Repository.around(self.root))
        if isinstance(disk, DiskSnapshot) and isinstance(self._disk, DiskSnapshot):
            disk.take_over(self._disk)
        self._disk = disk
        wanted = {p: text for p, text in texts.items() if p in disk or not (self.root / p).exists()}
        self.half_typed = {
            p: source for p, source in wanted.items() if not _is_whole(disk, p, source)
        }
        unfinished = self.half_typed.keys() - _READ_WHEN_SAVED
        earlier = {path: value for path, value in self._whole.items() if path in unfinished}
        self._whole = {
            p: value for p, value in wanted.items() if p not in self.half_typed
        } | earlier
        files = {path: as_saved(path, source) for path, source in self._whole.items()}
        edited = {path: data for path, data in files.items() if _differs(disk, path, data)}
        is_full = sum(map(len, self._scratch.values())) > _MOST_SCRATCH_BYTES
        is_full |= len(self._memory.rows) > len(disk.paths) + _MOST_OLD_VERSIONS
        # Facts that only the scratch has seen are made again once saved, so that a hook finds them.
        if is_full or (self._scratch and not edited):
            self._scratch, self._memory = {}, Memory()
        tree, scratch = (EditedSnapshot(disk, edited), self._scratch) if edited else (disk, None)
        options = Options(remedies=False, scratch=scratch, memory=self._memory)
        return run(Revisions(tree), options, self._registry)

    def scan_of(self, tree: Snapshot, *phases: str) -> Scanned:
        """With remedies."""
        options = Options(phases=phases, scratch=self._scratch, memory=self._memory)
        return run(Revisions(tree), options, self._registry)


def as_saved(path: str, source: str) -> bytes:
    """An editor may hold what the file's encoding cannot."""
    return encoded(path, source, "replace")


def _differs(disk: Snapshot, path: str, data: bytes) -> bool:
    """An editor may hide a BOM and change the ends of lines."""
    try:
        return path not in disk or decoded(path, disk.read(path)) != decoded(path, data)
    except UnreadableError:
        return True


def _is_whole(disk: Snapshot, path: str, source: str) -> bool:
    """Of a script or a page, the reader leaves out only the part that is broken."""
    if path in _READ_WHEN_SAVED:
        return not _differs(disk, path, as_saved(path, source))
    return not PYTHON.claims(path) or _parses(path, source)


@lru_cache
def _parses(path: str, source: str) -> bool:
    try:
        parsing.parse(parsing.decode(as_saved(path, source)))
    except UnreadableError:
        return False
    return True
