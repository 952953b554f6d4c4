"""The store of extracted facts. Whatever goes wrong with it is a miss, never a result."""

import hashlib
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

Value = TypeVar("Value")

FOLDER = ".lobbi_cache"
_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"
_SCHEMA = """CREATE TABLE IF NOT EXISTS entry
    (key BLOB PRIMARY KEY, value BLOB, checksum INTEGER, day INTEGER)"""
_KEPT_DAYS = 30
_KEYS_PER_QUERY = 900
_WAIT_SECONDS = 2


class Cache:
    def __init__(self, file: Path | None = None, salt: str = "") -> None:
        """With no file, nothing is kept."""
        self._file = file
        self.keeps = file is not None
        self._hasher = hashlib.blake2b(salt.encode(), digest_size=20)
        self._today = int(time.time() // 86400)
        self._aging: list[bytes] = []
        self._open: dict[int, sqlite3.Connection] | None = None
        """By process, since a forked worker must not use its parent's."""
        self._remembered: dict[tuple[str, ...], object] = {}
        self.scratch: dict[bytes, bytes] | None = None
        """If set, new entries go here and not to the disk."""

    @classmethod
    def of_project(cls, root: Path, versions: str) -> "Cache":
        """`versions` names all the code that makes entries, so that no other code reads them."""
        chosen = os.environ.get("LOBBI_CACHE_DIR")
        folder = Path(chosen) if chosen else root / FOLDER
        try:
            if not chosen and _holds_links(folder):
                return cls()
            marker = _prepare(folder, is_own=not chosen).stat()
        except OSError:
            return cls()
        # A clone or an archive cannot choose a file's inode or change time, so a cache that
        # arrives inside a repository matches no key. One that the user points at is trusted.
        origin = "" if chosen else f"{marker.st_ino} {marker.st_ctime_ns}"
        return cls(folder / "facts.sqlite", f"{versions} {origin}")

    def key(self, *parts: str) -> bytes:
        hasher = self._hasher.copy()
        hasher.update("\0".join(parts).encode(errors="surrogatepass"))
        return hasher.digest()

    def remembered(self, kind: Any, make: Callable[[], Value], *inputs: str) -> Value:
        """What `make` gave when it last had these inputs."""
        if inputs not in self._remembered:
            key = self.key(*inputs)
            if (stored := self.get([key]).get(key)) is not None:
                self._remembered[inputs] = msgspec.msgpack.decode(stored, type=kind)
            else:
                self._remembered[inputs] = make()
                self.put({key: msgspec.msgpack.encode(self._remembered[inputs])})
        return cast("Value", self._remembered[inputs])

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        scratch = self.scratch or {}
        found = {key: scratch[key] for key in keys if key in scratch}
        with self._guarded():
            for key, value, checksum, day in self._rows([one for one in keys if one not in found]):
                if isinstance(value, bytes) and checksum == _checksum(key, value):
                    found[key] = value
                    if day != self._today:
                        self._aging.append(key)
        return found

    def _rows(self, keys: Sequence[bytes]) -> Iterator[tuple[bytes, object, object, object]]:
        if not keys or self._file is None or not self._file.exists():
            return
        with self._connected(self._file) as database:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                batch = keys[start : start + _KEYS_PER_QUERY]
                marks = ",".join("?" * len(batch))
                query = f"SELECT * FROM entry WHERE key IN ({marks})"  # nosec B608: only marks
                yield from database.execute(query, batch).fetchall()

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        if self.scratch is not None:
            self.scratch |= entries
            return
        if self._file is None or not (entries or self._aging):
            return
        rows = [(key, value, _checksum(key, value), self._today) for key, value in entries.items()]
        aging, self._aging = [(self._today, key) for key in self._aging], []
        with self._guarded(), self._connected(self._file) as database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("PRAGMA page_size = 16384")  # of a new file: most rows outgrow 4 kB
            with database:
                database.execute(_SCHEMA)
                database.executemany("INSERT OR REPLACE INTO entry VALUES (?, ?, ?, ?)", rows)
                if aging:
                    database.executemany("UPDATE entry SET day = ? WHERE key = ?", aging)
                    # lobbi: ignore[missing-index, n-plus-one] it runs about once a day
                    database.execute("DELETE FROM entry WHERE day < ?", (self._today - _KEPT_DAYS,))

    @contextmanager
    def held_open(self) -> Iterator[None]:
        """A scan asks some ninety times, and connecting takes longer than most answers."""
        self._open = {}
        try:
            yield
        finally:
            self._close()
            self._open = None

    def _connected(self, file: Path) -> AbstractContextManager[sqlite3.Connection]:
        if self._open is None:
            return closing(_connect(file))
        if os.getpid() not in self._open:
            self._open[os.getpid()] = _connect(file)
        return nullcontext(self._open[os.getpid()])

    def _close(self) -> None:
        if self._open and os.getpid() in self._open:
            self._open.pop(os.getpid()).close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, ValueError, TypeError, MemoryError) as error:
            is_busy = "locked" in str(error)
            self._close()
            if self._file and not is_busy:
                with suppress(OSError):
                    self._file.unlink()


def _connect(file: Path) -> sqlite3.Connection:
    database = sqlite3.connect(file, timeout=_WAIT_SECONDS)
    database.set_authorizer(_only_our_statements)
    return database


def _only_our_statements(*access: object) -> int:
    """A file that came with the repository may hold triggers or views that alter entries."""
    trigger_or_view = access[-1]
    return sqlite3.SQLITE_DENY if trigger_or_view else sqlite3.SQLITE_OK


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


def _holds_links(folder: Path) -> bool:
    """Writing through a link that came with the repository could damage a file elsewhere,
    and opening a pipe would wait for ever."""
    return folder.is_symlink() or (
        folder.is_dir() and any(f.is_symlink() or f.is_fifo() for f in folder.iterdir())
    )


def _prepare(folder: Path, *, is_own: bool) -> Path:
    marker = folder / "CACHEDIR.TAG"
    if marker.exists():
        return marker
    folder.mkdir(parents=True, exist_ok=True)
    if not is_own and any(folder.iterdir()):
        return folder  # it holds someone else's files, which git and backups must still see
    (folder / ".gitignore").write_text("*\n")
    marker.write_text(_TAG)
    return marker
