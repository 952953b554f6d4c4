"""Replacing a file in one step, so that an interrupted run leaves it whole."""

import codecs
import os
import shutil
from pathlib import Path

from lobbi_hooks.core.errors import LobbiError


def rewrite(file: Path, text: str) -> None:
    """Write text as UTF-8, keeping an existing file's BOM, line endings, mode and link."""
    target = file.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        before = target.read_bytes() if target.exists() else b""
        encoding = "utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8"
        draft.write_text(text, encoding, newline="\r\n" if b"\r\n" in before else "\n")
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
