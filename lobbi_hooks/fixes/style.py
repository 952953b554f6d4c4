"""What a project has told its formatter and its import sorter."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.text import decode
from lobbi_hooks.project.snapshot import Snapshot

_DEFAULT_WIDTH = 88
_HOOKS = ".pre-commit-config.yaml"
_FILES = ("pyproject.toml", "ruff.toml", ".ruff.toml", "setup.cfg", "tox.ini", ".isort.cfg")
_FILES_TOO = (".editorconfig", ".flake8", "Makefile", "requirements-dev.txt", _HOOKS)
_WIDTH_FLAG = r"(?:--line-length|[\s\"'\[]-l)\W{1,12}(\d+)"
_SINGLE_QUOTES = r"quote-style\W+single"
_FORMATTER = r"\b(black|ruff|yapf|flake8|pycodestyle)\b"
_SORTER = r"\b(isort|ruff|reorder.python.imports)\b"
_OWN_ORDER = (
    r"(?i)force.(single|sort|alphabetical|to.top|grid.wrap\W+[1-9])|order.by.type|case.sensitive"
    r"|length.sort|from.first|sort.order|reverse.sort|reorder.python.imports"
    r"|profile\W+(google|open_stack|pycharm|plone|attrs|hug|wemake|appnexus)"
)


class Style(Struct, frozen=True):
    widths: frozenset[int] = frozenset({_DEFAULT_WIDTH})
    """Each line length that may apply."""
    has_single_quotes: bool = False
    has_own_import_order: bool = False
    has_formatter: bool = False
    has_sorter: bool = False


def style_of(path: str, snapshot: Snapshot) -> Style:
    """From the settings in the file's folder and in those above it."""
    above = [PurePosixPath(surrounding).parent for surrounding in snapshot.surroundings]
    folders = dict.fromkeys([*PurePosixPath(path).parents, *above])
    files = (str(folder / name) for folder in folders for name in _FILES + _FILES_TOO)
    texts = {}
    for file in filter(snapshot.__contains__, files):
        with suppress(UnreadableError):
            texts[file] = decode(snapshot.read(file))
    widths = {width for file, text in texts.items() for width in _widths(file, text)}
    return Style(
        frozenset(widths or {_DEFAULT_WIDTH}),
        any(re.search(_SINGLE_QUOTES, text) for text in texts.values()),
        any(re.search(_OWN_ORDER, text) for text in texts.values()),
        any(re.search(_FORMATTER, text) for text in [*texts, *texts.values()]),
        any(re.search(_SORTER, text) for text in [*texts, *texts.values()]),
    )


def _widths(file: str, text: str) -> Iterator[int]:
    if file.endswith(_HOOKS):
        yield from map(int, re.findall(_WIDTH_FLAG, text))
    tables: list[Any] = []
    with suppress(tomllib.TOMLDecodeError, AttributeError):
        settings = tomllib.loads(text) if file.endswith(".toml") else {}
        tools = {"ruff": settings} if file.endswith("ruff.toml") else settings.get("tool", {})
        tables = [tools.get("ruff"), tools.get("black")]
    for table in (table for table in tables if isinstance(table, dict)):
        width = table.get("line-length", table.get("line_length", _DEFAULT_WIDTH))
        yield int(str(width)) if str(width).isdecimal() else _DEFAULT_WIDTH
