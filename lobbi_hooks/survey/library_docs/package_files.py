"""The files of a package that describe it, from a folder or an archive. Nothing is unpacked."""

import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.source import MAX_BYTES
from lobbi_hooks.languages.text import decode_any
from lobbi_hooks.project.snapshot import read_file

Files = Mapping[str, str]
"""Texts by name, from the top of a package."""

_WANTED = re.compile(
    r"((un)?licen[cs]e|mit-license|copying)([.-][\w.-]*)?"
    r"|package\.json|cargo\.toml|go\.mod|metadata|pkg-info",
    re.IGNORECASE,
)
_BROKEN = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zlib.error,
    tarfile.TarError,
    zipfile.BadZipFile,
)


def text_of(file: Path) -> str:
    """Empty if there is no such file."""
    content = read_file(file) if file.is_file() else b""
    return decode_any(content) if isinstance(content, bytes) else ""


def in_folder(folder: Path) -> Files:
    # A package's licence may be a link to any file of the user's.
    files = (path for path in sorted(folder.glob("*")) if _WANTED.fullmatch(path.name))
    return {file.name: text_of(file) for file in files if file.is_file() and not file.is_symlink()}


def in_archive(content: bytes, top: str) -> Files:
    """`top` is a pattern for the folder in a zip or tar file, with its final slash."""
    return {
        name.rpartition("/")[2]: decode_any(data)
        for name, data in members(content, rf"(\./)?{top}(?i:{_WANTED.pattern})").items()
    }


def members(content: bytes, pattern: str, most: int = MAX_BYTES) -> dict[str, bytes]:
    """Those whose whole names match, of at most so many bytes each."""
    wanted = re.compile(pattern).fullmatch
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as zipped:
                small = (member for member in zipped.infolist() if member.file_size <= most)
                return {
                    member.filename: zipped.read(member)
                    for member in small
                    if wanted(member.filename)
                }
        with tarfile.open(fileobj=io.BytesIO(content)) as tarred:
            return {
                member.name: file.read()
                for member in tarred
                if member.isfile() and member.size <= most and wanted(member.name)
                if (file := tarred.extractfile(member))
            }
    except _BROKEN as error:
        raise UnreadableError("its archive cannot be read") from error


def first_named(files: Files, pattern: str) -> str:
    """The shortest name is the one without a language, as `LICENSE` is beside `LICENSE.de`."""
    names = [
        name for name in files if re.match(pattern, name, re.IGNORECASE) and files[name].strip()
    ]
    return min(names, key=lambda name: (len(name), name), default="")
