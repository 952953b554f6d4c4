"""JSON settings, in which any value may be of the wrong type."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.text import without_surrogates

_COMMENT = r"//[^\n]*+|/\*.*?\*/"
_COMMENT_OR_LAST_COMMA = (
    rf"""(?s)("(?:[^"\\\n]++|\\.)*+"?|/\*(?!.*?\*/).*)|{_COMMENT}|,(?=(?>\s|{_COMMENT})*+[\]}}])"""
)


def plain_table(text: str) -> dict[str, Any]:
    try:
        return table_of(json.loads(without_surrogates(text)))
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"not valid JSON on line {getattr(error, 'lineno', 1)}") from error


def commented_table(text: str) -> dict[str, Any]:
    """Comments and trailing commas are allowed."""
    try:
        return plain_table(re.sub(_COMMENT_OR_LAST_COMMA, r"\1", text))
    except UnreadableError:
        import json5  # it takes a second for ten kilobytes
    try:
        # In a list, since a file of nothing but comments is valid.
        return table_of(next(iter(json5.loads(f"[{without_surrogates(text)}\n]")), None))
    except (ValueError, RecursionError) as error:
        line = re.search(r":(\d+) ", str(error))
        raise UnreadableError(f"not valid JSON{f' on line {line[1]}' if line else ''}") from error


def table_of(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def strings_in(value: object) -> Iterator[str]:
    """At any depth of lists and tables."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings_in(inner)
