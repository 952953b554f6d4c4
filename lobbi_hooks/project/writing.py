"""Replacing a file in one step, so that an interrupted run leaves it whole."""

import codecs
import glob
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.project.own_output import DRAFT


def rewrite(file: Path, text: str) -> None:
    """Write text as UTF-8, keeping an existing file's BOM, line endings, mode and link."""
    with _replacing(file) as draft:
        before = file.read_bytes() if file.exists() else b""
        encoding = "utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8"
        draft.write_text(text, encoding, newline="\r\n" if b"\r\n" in before else "\n")


def replace_unchanged(file: Path, before: bytes, after: bytes) -> None:
    """Write these very bytes, if the file still holds what was read from it."""
    with _replacing(file) as draft:
        draft.touch(0o600)  # the file may be private
        draft.write_bytes(after)
        if not file.exists() or file.read_bytes() != before:
            raise LobbiError(f"{file} changed while it was being fixed, and is left; run again")
        if not file.stat().st_mode & stat.S_IWUSR:
            raise LobbiError(f"{file} is read-only, and is left; make it writable")


@contextmanager
def _replacing(file: Path) -> Iterator[Path]:
    """A draft to fill, which then takes the file's place."""
    target = file.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}{DRAFT}")
    try:
        for left in target.parent.glob(f".{glob.escape(target.name)}.*{DRAFT}"):
            left.unlink(missing_ok=True)  # a run that was killed could not
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise LobbiError(f"cannot write {file}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def editable_text(file: Path) -> str:
    """The text of a file that will be rewritten, and so must be read without loss."""
    try:
        return file.read_text("utf-8-sig") if file.exists() else ""
    except UnicodeDecodeError as error:
        raise LobbiError(f"{file.name} is not UTF-8; save it as UTF-8") from error
