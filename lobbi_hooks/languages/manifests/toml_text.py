"""TOML in which any value may be of the wrong type, and the lines on which its keys stand."""

import re
from bisect import bisect_right
from itertools import accumulate
from typing import Any

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.toml import parse_toml
from lobbi_hooks.languages.manifests.commands import without_comments

_HEADER = r"""\s*\[([\w\s.\"'-]+|target\..+)\]\s*"""


def load(text: str) -> dict[str, Any]:
    try:
        return parse_toml(text)
    except ValueError as error:
        raise UnreadableError(
            f"not valid TOML{''.join(re.findall(r' .at .*', str(error)))}"
        ) from error


class KeyLines:
    """Where things are written, which `tomllib` does not tell."""

    def __init__(self, text: str) -> None:
        lines = [without_comments(line) for line in text.split("\n")]
        self._text = "\n".join(lines)
        self._starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
        self._keys: dict[str, int] = {}
        table = ""
        for number, line in enumerate(lines, 1):
            if header := re.fullmatch(_HEADER, line):
                table = header[1] + "."
            key = header[1] if header else table + line.partition("=")[0]
            self._keys.setdefault(_bare(key), number)
            if not header and "." in line.partition("=")[0]:  # as in `serde.version = "1"`
                self._keys.setdefault(_bare(key).rpartition(".")[0], number)

    def of_key(self, *path: str) -> int:
        """The line of a key or, if it is written inline, of the nearest one around it."""
        keys = (_bare(".".join(path[:end])) for end in range(len(path), 0, -1))
        return next((self._keys[key] for key in keys if key in self._keys), 1)

    def of_item(self, item: str, *path: str) -> int:
        first = self.of_key(*path)
        start = re.split(r"[\"']", item)[0]
        end = "[\"']" if start == item else ""
        written = re.compile(f"[\"']{re.escape(start)}{end}")
        found = written.search(self._text, self._starts[first - 1])
        return bisect_right(self._starts, found.start()) if found else first


def _bare(key: str) -> str:
    return re.sub(r"[\s\"'\\]", "", key)


def value_at(data: object, *path: str) -> object:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def table_at(data: object, *path: str) -> dict[str, Any]:
    found = value_at(data, *path)
    return found if isinstance(found, dict) else {}


def strings_at(data: object, *path: str) -> list[str]:
    found = value_at(data, *path)
    return [one for one in (found if isinstance(found, list) else [found]) if isinstance(one, str)]
