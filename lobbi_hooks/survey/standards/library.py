"""The editions fetched so far, in the user's cache folder. Nothing in it is changed or removed."""

import hashlib
import json
import os
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct
from platformdirs import user_cache_path

from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.project.writing import rewrite
from lobbi_hooks.survey.standards.catalogue import Catalogue

INDEX = "INDEX.json"
_SCHEMA_VERSION = 1
_PATIENCE_SECONDS = 30


class IndexEntry(Struct, frozen=True):
    standard: str
    version: str
    fetched: datetime
    path: str
    sha256: str


class _Index(Struct):
    entries: list[IndexEntry]


class EditionLibrary:
    def __init__(self, folder: Path | None = None) -> None:
        given = folder or os.environ.get("LOBBI_LIBRARY_DIR")
        self.folder = Path(given) if given else user_cache_path("lobbi", False) / "standards"
        self.notes: list[str] = []
        """What could not be read, and was passed over."""

    def editions(self) -> list[Catalogue]:
        try:
            entries = msgspec.convert(self._index(), _Index).entries
        except LobbiError as error:
            self.notes.append(str(error))
            return []
        return [edition for entry in entries if (edition := self._edition(entry))]

    def _edition(self, entry: IndexEntry) -> Catalogue | None:
        file = self.folder / entry.path
        try:
            content = (
                file.read_bytes() if file.resolve().is_relative_to(self.folder.resolve()) else b""
            )
            if hashlib.sha256(content).hexdigest() == entry.sha256:
                return msgspec.json.decode(content, type=Catalogue)
        except (OSError, ValueError, msgspec.MsgspecError):
            pass
        self.notes.append(f"{entry.path} in the library is missing or damaged, and was passed over")
        return None

    def _index(self) -> dict[str, Any]:
        """As it is stored, so that writing it back keeps what a later release added."""
        file = self.folder / INDEX
        try:
            index: dict[str, Any] = msgspec.json.decode(file.read_bytes(), type=dict)
            if index.get("schema_version") != _SCHEMA_VERSION:
                raise LobbiError(
                    f"{file} has a schema that this release cannot read; upgrade Lobbi"
                )
            msgspec.convert(index, _Index)
        except FileNotFoundError:
            return {"schema_version": _SCHEMA_VERSION, "entries": []}
        except (OSError, ValueError, msgspec.MsgspecError) as error:
            raise LobbiError(f"{file} cannot be read; move it away to start afresh") from error
        return index

    def add(self, edition: Catalogue, now: datetime) -> None:
        """The file comes before its entry, so a killed run leaves at worst a file to spare."""
        content = msgspec.json.encode(edition)  # one line, so the same bytes on every system
        digest = hashlib.sha256(content).hexdigest()
        path = f"{edition.id}/{edition.version}-{edition.fetched}-{digest[:12]}.json"
        entry = IndexEntry(edition.id, edition.version, now.replace(microsecond=0), path, digest)
        try:
            (self.folder / edition.id).mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / ".lock", timeout=_PATIENCE_SECONDS):
                index = self._index()
                rewrite(self.folder / path, content.decode())
                if all(known["path"] != path for known in index["entries"]):
                    index["entries"].append(msgspec.to_builtins(entry))
                    rewrite(self.folder / INDEX, json.dumps(index, indent=2) + "\n")
        except Timeout as error:
            raise LobbiError(f"another run holds {self.folder}; try again") from error
        except OSError as error:
            cure = "set LOBBI_LIBRARY_DIR to another folder"
            raise LobbiError(f"cannot write {self.folder}: {error.strerror}; {cure}") from error
