"""The project's files at one moment: on disk, in the index, or in a commit."""

import hashlib
import os
import posixpath
import re
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct

from lobbi_hooks.core.errors import LobbiError, UnreadableError
from lobbi_hooks.languages.source import MAX_BYTES, MAX_TEXT_BYTES, too_large
from lobbi_hooks.languages.text import HEAD_BYTES, is_binary
from lobbi_hooks.project.git import Repository
from lobbi_hooks.project.own_output import is_in_run, own_output
from lobbi_hooks.project.walk import is_installed, is_regular, walk

NOT_FETCHED = "missing from this clone; fetch it"
REGULAR_MODES = ("100644", "100755")
_LINK_MODE = "120000"
_PARENTS = ("HEAD", "MERGE_HEAD")
_LFS_POINTER = rb"version https://git-lfs\S+\s+oid sha256:([0-9a-f]{64})\s+size (\d+)\s*"
_POINTER_SIZES = range(126, 141)

_CLOCK_TICK_SECONDS = 2

Content = bytes | UnreadableError


class _Read(Struct, frozen=True):
    id: str
    content: Content
    stamp: tuple[int, ...] | None


class Snapshot(ABC):
    """Paths start at the project, with forward slashes. Links and submodules are left out,
    and so is Lobbi's own output."""

    revision: str | None = None
    """What names it to `git diff`: a commit, or `--cached`."""
    _repository: Repository | None = None

    def __init__(self, root: Path, addresses: Mapping[str, str], prefix: str = "") -> None:
        self.root = root
        self.prefix = prefix
        """The project's folder in its repository, with a final slash; empty if it is the top."""
        self.consulted: set[str] = set()
        """The files whose content or content id was asked for, other than to extract facts."""
        self.measured: dict[str, int | None] = {}
        """The sizes that have been asked for."""
        self.own_output: frozenset[str] = frozenset()
        """The files that were left out because Lobbi wrote them."""
        # A name that is not UTF-8 must still be printable.
        self._addresses = {
            path if path.isascii() else os.fsencode(path).decode("utf-8", "backslashreplace"): where
            for path, where in addresses.items()
        }

    def _leave_out_own_output(self) -> None:
        def read(path: str) -> bytes:
            (content,) = self._read_many([path])
            return content if isinstance(content, bytes) else b""

        self.own_output = frozenset(own_output(self._addresses, read))
        for path in self.own_output:
            del self._addresses[path]

    def __contains__(self, path: object) -> bool:
        return path in self._addresses

    def is_on_disk(self, path: str) -> bool:
        """The disk has this moment's state of the file, even if git ignores it."""
        return False

    @cached_property
    def paths(self) -> tuple[str, ...]:
        return tuple(sorted(path for path in self._addresses if not path.startswith("../")))

    @cached_property
    def surroundings(self) -> tuple[str, ...]:
        """For a project in a subfolder, the files and dot-folders of the folders above it."""
        return tuple(sorted(path for path in self._addresses if path.startswith("../")))

    @cached_property
    def listing(self) -> str:
        """A digest of the paths and surroundings. Most commits add or remove none."""
        paths = "\0".join((*self.paths, *self.surroundings))
        return hashlib.blake2b(paths.encode(errors="surrogatepass")).hexdigest()

    @cached_property
    def filters(self) -> dict[str, str]:
        """By path, the filter through which git stores a file, such as `git-crypt`."""
        names = (self.prefix + path for path in self._addresses if not path.startswith("../"))
        found = self._repository.filters(names) if self._repository else {}
        return {name.removeprefix(self.prefix): value for name, value in found.items()}

    @abstractmethod
    def _content_id(self, path: str) -> str: ...

    @abstractmethod
    def _read_many(self, paths: Sequence[str], limit: int = MAX_BYTES) -> Iterator[Content]: ...

    @abstractmethod
    def _sizes(self, paths: Sequence[str]) -> Iterable[int | None]: ...

    def sizes(self, paths: Sequence[str]) -> dict[str, int | None]:
        """In bytes, however large the files and without reading them. None where it is unknown.

        A Git LFS pointer has the size of the file that it stands for, as in a checkout.
        """
        if new := [path for path in paths if path not in self.measured]:
            self.measured |= zip(new, self._sizes(new), strict=True)
            small = [path for path in new if self.measured[path] in _POINTER_SIZES]
            for path, content in zip(small, self._read_many(small) if small else (), strict=True):
                if isinstance(content, bytes) and (pointer := re.fullmatch(_LFS_POINTER, content)):
                    self.measured[path] = int(pointer[2])
        return {path: self.measured[path] for path in paths}

    def content_id(self, path: str) -> str:
        """Git's blob id, so that the disk, the index and a commit share cache entries."""
        self.consulted.add(path)
        return self._content_id(path)

    def content_ids(self, paths: Iterable[str]) -> list[str]:
        """For the keys of the cache. The files do not count as consulted."""
        return list(map(self._content_id, paths))

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        """The files that are read meanwhile do not count as consulted."""
        consulted, self.consulted = self.consulted, set()
        try:
            yield
        finally:
            self.consulted = consulted

    def differs(self, path: str, others: Iterable["Snapshot"]) -> bool:
        """The file is added, deleted or edited against each of them."""
        ours, *theirs = (
            snapshot._content_id(path) if path in snapshot else None for snapshot in (self, *others)
        )
        return ours not in theirs

    def differing(self, others: Sequence["Snapshot"]) -> list[str]:
        """All the files that differ."""
        unlike = {path for path, _ in self._ids().items() ^ others[0]._ids().items()}
        return sorted(path for path in unlike if self.differs(path, others))

    def _ids(self) -> Mapping[str, str]:
        return {path: self._content_id(path) for path in self._addresses}

    def read_many(self, paths: Sequence[str], limit: int = MAX_BYTES) -> Iterator[Content]:
        """Of a binary file, whatever its size, only the start."""
        self.consulted.update(paths)
        return self._read_many(paths, limit)

    def read(self, path: str, limit: int = MAX_BYTES) -> bytes:
        (content,) = self.read_many([path], limit)
        if isinstance(content, UnreadableError):
            raise content
        return content

    def read_any_size(self, path: str) -> bytes:
        """For a file that cannot be skipped, such as the baseline of a large project."""
        return self.read(path, sys.maxsize)


class DiskSnapshot(Snapshot):
    def __init__(
        self, root: Path, paths: Iterable[str], repository: Repository | None = None
    ) -> None:
        addresses = {path: f"{root}{os.sep}{path}" for path in paths}
        there = {path: at for path, at in addresses.items() if self._is_there(path, at)}
        super().__init__(root, there, repository.prefix if repository else "")
        self._repository = repository
        self._seen: dict[str, _Read] = {}
        self._earlier: dict[str, _Read] = {}
        self._leave_out_own_output()

    def is_on_disk(self, path: str) -> bool:
        return True

    def _is_there(self, path: str, file: str) -> bool:
        return is_regular(file)

    def take_over(self, earlier: "DiskSnapshot") -> None:
        """The files that it has read, and that are untouched since, will not be read again."""
        self._earlier = earlier._seen

    def _look(self, path: str) -> "_Read":
        # Read once: an edit during the run must not put new facts under an old id.
        if path not in self._seen:
            stamp, read = _stamp(self._addresses[path]), self._earlier.get(path)
            if read is None or stamp is None or read.stamp != stamp:
                content = read_file(self._addresses[path], MAX_TEXT_BYTES)
                data = content if isinstance(content, bytes) else b"\0" + str(content).encode()
                read = _Read(_blob_id(data), content, stamp)
            self._seen[path] = read
        return self._seen[path]

    def _content_id(self, path: str) -> str:
        return self._look(path).id

    def _read_many(self, paths: Sequence[str], limit: int = MAX_BYTES) -> Iterator[Content]:
        return (_within(self._look(path).content, limit) for path in paths)

    def _sizes(self, paths: Sequence[str]) -> Iterator[int | None]:
        for path in paths:
            try:
                yield Path(self._addresses[path]).stat().st_size
            except OSError:
                yield None


class SparseSnapshot(DiskSnapshot):
    """A sparse checkout, in which the index stands for the files that are not on disk."""

    def __init__(self, paths: Iterable[str], repository: Repository, rest: Snapshot) -> None:
        self._rest = rest
        super().__init__(rest.root, {*paths, *rest.paths, *rest.surroundings}, repository)

    def _is_there(self, path: str, file: str) -> bool:
        return path in self._rest or is_regular(file)

    def _content_id(self, path: str) -> str:
        return self._rest.content_id(path) if path in self._rest else super()._content_id(path)

    def _read_many(self, paths: Sequence[str], limit: int = MAX_BYTES) -> Iterator[Content]:
        rest = self._rest.read_many([path for path in paths if path in self._rest], limit)
        return (
            next(rest) if p in self._rest else _within(self._look(p).content, limit) for p in paths
        )

    def _sizes(self, paths: Sequence[str]) -> Iterator[int | None]:
        rest = self._rest.sizes([path for path in paths if path in self._rest])
        return map(rest.get, paths, super()._sizes(paths))


class EditedSnapshot(Snapshot):
    """Another snapshot as it would be with some files edited or added."""

    def __init__(self, original: Snapshot, files: Mapping[str, bytes]) -> None:
        paths = (*original.paths, *original.surroundings, *files)
        super().__init__(original.root, dict.fromkeys(paths, ""), original.prefix)
        self._original = original
        self._repository = original._repository
        self._files = dict(files)

    def is_on_disk(self, path: str) -> bool:
        return path not in self._files and self._original.is_on_disk(path)

    def _content_id(self, path: str) -> str:
        edited = self._files.get(path)
        return self._original.content_id(path) if edited is None else _blob_id(edited)

    def _read_many(self, paths: Sequence[str], limit: int = MAX_BYTES) -> Iterator[Content]:
        kept = self._original.read_many([path for path in paths if path not in self._files], limit)
        return (self._files[path] if path in self._files else next(kept) for path in paths)

    def _sizes(self, paths: Sequence[str]) -> Iterator[int | None]:
        kept = self._original.sizes([path for path in paths if path not in self._files])
        return (len(self._files[path]) if path in self._files else kept[path] for path in paths)


class GitSnapshot(Snapshot):
    """Each file is read as a checkout would write it."""

    _repository: Repository

    def __init__(
        self, root: Path, repository: Repository, blobs: Mapping[str, str], revision: str | None
    ) -> None:
        self.revision = revision
        if repository.prefix:
            blobs = {path: blobs[name] for name, path in _located(blobs, repository.prefix)}
        super().__init__(root, blobs, repository.prefix)
        self._repository = repository
        self._leave_out_own_output()

    def _content_id(self, path: str) -> str:
        # A clone without the filter reads the same blob otherwise.
        return self._addresses[path] + self.filters.get(path, "")

    def content_ids(self, paths: Iterable[str]) -> list[str]:
        return list(map(self._content_id if self.filters else self._addresses.__getitem__, paths))

    def _ids(self) -> Mapping[str, str]:
        return super()._ids() if self.filters else self._addresses

    @cached_property
    def _absent(self) -> set[str]:
        is_commit = self.revision not in (None, "--cached")
        return self._repository.absent([str(self.revision)] if is_commit else _PARENTS)

    def _sizes(self, paths: Sequence[str]) -> Iterable[int | None]:
        blobs = [self._addresses[path] for path in paths]
        here = [blob for blob in blobs if blob not in self._absent]
        sizes = dict(zip(here, self._repository.sizes(here) if here else (), strict=True))
        return [*map(sizes.get, blobs)]

    def _read_many(self, paths: Sequence[str], limit: int = MAX_BYTES) -> Iterator[Content]:
        files = [(p, self._addresses[p], n) for p, n in zip(paths, self._sizes(paths), strict=True)]
        contents = self._repository.contents(
            [b for _, b, n in files if n is not None and n <= limit]
        )
        for path, blob, size in files:
            if size is None:
                yield UnreadableError(NOT_FETCHED)
            elif size <= limit:
                yield self._checked_out(path, next(contents), limit)
            else:
                start = self._repository.start_of(blob, HEAD_BYTES)
                yield start if is_binary(start) else too_large(limit)

    def _checked_out(self, path: str, data: bytes, limit: int) -> Content:
        if path in self.filters:
            asked = "cat-file", "--filters", f"--path={self.prefix}{path}", self._addresses[path]
            data = self._repository.run(*asked)
        elif len(data) in _POINTER_SIZES and (pointer := re.fullmatch(_LFS_POINTER, data)):
            # Its own filter would download what this clone lacks.
            file = self._repository.lfs_file(pointer[1].decode())
            return read_file(file, limit) if file.is_file() else data
        return data[:HEAD_BYTES] if is_binary(data) else _within(data, limit)


def on_disk(root: Path, repository: Repository | None) -> Snapshot:
    """What git tracks or would add; outside git, what `.gitignore` leaves."""
    if repository is None:
        return DiskSnapshot(root, walk(root))
    tracked, elsewhere = [], {}
    for record in repository.records("ls-files", "-z", "--stage", "-t"):
        details, name = record.split("\t", 1)
        tag, mode, blob, _ = details.split()
        if tag == "S" and mode in REGULAR_MODES and not os.path.lexists(repository.top / name):
            elsewhere[name] = blob
        elif mode != _LINK_MODE or repository.has_links:
            tracked.append(name)
    others = repository.records("ls-files", "-z", "--others", "--exclude-standard")
    environments = tuple(name[: -len("pyvenv.cfg")] for name in others if _marks_environment(name))
    others = [n for n in others if not n.startswith(environments) and not is_installed(n)]
    located = _located(tracked + others, repository.prefix)
    paths = _not_through_links(root, (path for _, path in located))
    if elsewhere:
        return SparseSnapshot(paths, repository, GitSnapshot(root, repository, elsewhere, None))
    return DiskSnapshot(root, paths, repository)


def staged(root: Path, repository: Repository) -> Snapshot:
    blobs = {}
    for record in repository.records("ls-files", "-z", "--stage"):
        details, name = record.split("\t", 1)
        mode, blob, stage = details.split()
        if stage != "0":
            raise LobbiError(f"{name} has a merge conflict; resolve it and `git add` the file")
        if mode in REGULAR_MODES:
            blobs[name] = blob
    return GitSnapshot(root, repository, blobs, "--cached")


def committed(root: Path, repository: Repository, commit: str | None) -> Snapshot:
    """With no commit, the empty tree that precedes the first."""
    blobs = {}
    for record in repository.records("ls-tree", "-r", "-z", commit) if commit else ():
        details, name = record.split("\t", 1)
        mode, _, blob = details.split()
        if mode in REGULAR_MODES:
            blobs[name] = blob
    if commit and not any(name.startswith(repository.prefix) for name in blobs):
        moved = _moved_into_project(repository, commit)
        blobs = {moved.get(name, name): blob for name, blob in blobs.items()}
    return GitSnapshot(root, repository, blobs, commit)


def _moved_into_project(repository: Repository, commit: str) -> dict[str, str]:
    """Today's name for each file that `git mv` has brought to the project's folder."""
    renames = ("diff-index", "--cached", "-z", "-M", "--diff-filter=R", "--name-status", commit)
    fields = repository.records(*renames)
    pairs = zip(fields[1::3], fields[2::3], strict=True)
    return {old: new for old, new in pairs if new.startswith(repository.prefix)}


def dirty_files(disk: Snapshot, repository: Repository) -> list[str]:
    """The project's files that differ from HEAD, or that git would add."""
    records = repository.records("status", "--porcelain", "-z", "-uall", "--no-renames")
    untracked = {record[3:] for record in records if record.startswith("??")}
    return sorted(
        path
        for name, path in _located({record[3:] for record in records}, repository.prefix)
        if path not in disk.own_output and not is_in_run(path)
        if name not in untracked or path in disk
    )


def read_file(file: str | Path, limit: int = MAX_BYTES) -> Content:
    """Of a binary file, only the start."""
    try:
        with open(file, "rb") as stream:  # noqa: PTH123  pathlib doubles the time
            head = stream.read(HEAD_BYTES)
            if is_binary(head):
                return head
            is_small = os.fstat(stream.fileno()).st_size <= limit
            return head + stream.read() if is_small else too_large(limit)
    except OSError as error:
        return UnreadableError(f"cannot be read: {error.strerror}")


def _stamp(file: str) -> tuple[int, ...] | None:
    """It changes with the file. None for one so new that another edit could get the same times."""
    with suppress(OSError):
        status = os.lstat(file)
        if max(status.st_mtime, status.st_ctime) < time.time() - _CLOCK_TICK_SECONDS:
            return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


def _within(content: Content, limit: int) -> Content:
    return too_large(limit) if isinstance(content, bytes) and len(content) > limit else content


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def _not_through_links(root: Path, paths: Iterable[str]) -> Iterator[str]:
    """Git goes on listing the files of a folder that has been replaced by a link."""

    @cache
    def is_linked(folder: str) -> bool:
        return bool(folder) and (
            is_linked(posixpath.dirname(folder)) or (root / folder).is_symlink()
        )

    return (path for path in paths if not is_linked(path.rpartition("/")[0]))


def _marks_environment(name: str) -> bool:
    return name.endswith("/pyvenv.cfg")


def _located(names: Iterable[str], prefix: str) -> Iterator[tuple[str, str]]:
    """Each name below the top that concerns the project, with its path from the project."""
    for name in names:
        if name.startswith(prefix):
            yield name, name[len(prefix) :]
        else:
            path = posixpath.relpath(f"/{name}", f"/{prefix}")
            first, _, rest = path.rpartition("../")[2].partition("/")
            if not rest or first.startswith("."):
                yield name, path
