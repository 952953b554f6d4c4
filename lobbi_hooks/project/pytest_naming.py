"""The names by which a project tells pytest what its tests are."""

import configparser
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.toml import parse_toml
from lobbi_hooks.languages.text import decode
from lobbi_hooks.project.snapshot import Snapshot

_KEYS = ("python_files", "python_classes", "python_functions")
_SECTIONS = {
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "pytest.toml": "pytest",
    ".pytest.toml": "pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
    "pyproject.toml": "pytest",
}


class PytestNaming(Struct, frozen=True):
    """Patterns from every pytest configuration in the project; empty where none is set."""

    files: tuple[str, ...]
    classes: tuple[str, ...]
    functions: tuple[str, ...]


def naming_of(snapshot: Snapshot) -> PytestNaming:
    paths = [path for path in snapshot.paths if path.rpartition("/")[2] in _SECTIONS]
    contents = zip(paths, snapshot.read_many(paths), strict=True) if paths else ()
    tables = [
        _options(path.rpartition("/")[2], data)
        for path, data in contents
        if isinstance(data, bytes) and any(key.encode() in data for key in _KEYS)
    ]
    return PytestNaming(
        *(tuple(p for table in tables for p in _patterns(table.get(key))) for key in _KEYS)
    )


def _options(name: str, data: bytes) -> Mapping[str, Any]:
    try:
        if name.endswith(".toml"):
            document = parse_toml(decode(data))
            table = document.get("tool", document)[_SECTIONS[name]]
            return dict(table.get("ini_options", table))
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(decode(data))
        return parser[_SECTIONS[name]]
    except (
        UnreadableError,
        configparser.Error,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
    ):
        return {}  # pytest refuses such a file itself, with a better message


def _patterns(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [
        pattern.strip("\"'") for text in values if isinstance(text, str) for pattern in text.split()
    ]
