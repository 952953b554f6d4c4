"""Plain text, for configuration and other files that are read line by line."""

import io
import json
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from functools import cached_property

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.source import Language, Outline, Role, SourceFile
from lobbi_hooks.languages.suppressions import has_marker, suppressions_in, trailing_comments

HEAD_BYTES = 8000
"""As much of a file as tells whether it is binary."""
_STRAY_SHARE = 0.05
_SURROGATE = r"(\\\\)|\\u[dD][89a-fA-F][0-9a-fA-F]{2}"


def refuse_binary(data: bytes) -> None:
    if b"\0" in data:
        raise UnreadableError("holds NUL bytes, so it is binary or UTF-16; save it as UTF-8")


def decode(data: bytes) -> str:
    """UTF-8 with or without a BOM, with every kind of line ending as a newline.

    A script's string may hold a NUL, at which parsers stop, so a stray one is read as SUB.
    """
    if is_binary(data) or data.count(b"\0") > len(data) * _STRAY_SHARE:
        refuse_binary(data)
    plain = io.BytesIO(data.replace(b"\0", b"\x1a"))
    return io.TextIOWrapper(plain, "utf-8-sig", errors="replace").read()


def decode_any(data: bytes) -> str:
    """As `decode`, but of UTF-16 and UTF-32 too, and it refuses nothing."""
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors="replace").read()


def is_binary(data: bytes) -> bool:
    """By its start, as git decides; but UTF-16 is text, and so is text with a stray NUL."""
    if data.find(b"\0", 0, HEAD_BYTES) < 0 or data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return False
    head = decode_any(data[:HEAD_BYTES])
    plain = head.encode("ascii", "ignore").replace(b"\0", b"")
    return len(plain) < len(head) * 0.9


def without_surrogates(text: str) -> str:
    """JSON and YAML can escape half of a character, which could be neither stored nor shown."""
    return re.sub(_SURROGATE, lambda found: found[1] or r"\ufffd", text)


class TextFile:
    def __init__(self, file: SourceFile) -> None:
        self.path = file.path
        self.role = file.role
        self.text = decode(file.data)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def outline(self) -> Outline:
        return plain_outline(self.role, self.text)


def plain_outline(role: Role, text: str) -> Outline:
    """Of a file that is not parsed, where a comment can still accept a finding."""
    lines = text.split("\n") if has_marker(text) else []
    return Outline(role, 0, suppressions_in(trailing_comments(lines), lines))


def text_language(
    name: str, claims: Callable[[str], bool], *, surroundings: bool = False
) -> Language[TextFile]:
    """A language for the text files whose paths `claims` accepts."""
    return Language(
        name=name,
        claims=claims,
        parse=TextFile,
        outline=TextFile.outline,
        surroundings=surroundings,
    )
