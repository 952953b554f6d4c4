"""Plain text, for configuration and other files that are read line by line."""

import io
import re
import tomllib
from collections.abc import Callable
from functools import cached_property
from typing import Any

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.source import Language, Outline, SourceFile
from lobbi_hooks.languages.suppressions import has_marker, suppressions_in, trailing_comments

_SURROGATE = regex(r"(\\\\)|\\u[dD][89a-fA-F][0-9a-fA-F]{2}")
_MOST_PARTS = 1000
_LONG_KEY = regex(
    rf"""^[\[ \t]*+(?:(?:[\w \t-]++|"[^"\n]*+"|'[^'\n]*+')++\.){{{_MOST_PARTS}}}""", re.MULTILINE
)


def refuse_binary(data: bytes) -> None:
    if b"\0" in data:
        raise UnreadableError("holds NUL bytes, so it is binary or UTF-16; save it as UTF-8")


def decode(data: bytes) -> str:
    """UTF-8 with or without a BOM, with every kind of line ending as a newline."""
    refuse_binary(data)
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace").read()


def without_surrogates(text: str) -> str:
    """JSON and YAML can escape half of a character, which could be neither stored nor shown."""
    return _SURROGATE.sub(lambda found: found[1] or r"\ufffd", text)


def parse_toml(text: str) -> dict[str, Any]:
    """Whatever is wrong with it, the error is a `ValueError`."""
    try:
        if text.count(".") > _MOST_PARTS and _LONG_KEY.search(text):
            raise RecursionError  # the parser's memory grows with the square of a key's parts
        return tomllib.loads(text)
    except RecursionError as error:
        raise ValueError("it nests too deeply") from error


class TextFile:
    def __init__(self, file: SourceFile) -> None:
        self.path = file.path
        self.role = file.role
        self.text = decode(file.data)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def outline(self) -> Outline:
        if not has_marker(self.text):
            return Outline(self.role)
        return Outline(self.role, 0, suppressions_in(trailing_comments(self.lines), self.lines))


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
