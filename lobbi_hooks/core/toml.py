"""Parsing TOML that may be hostile."""

import re
import tomllib
from typing import Any

from lobbi_hooks.core.regex import regex

_MOST_PARTS = 1000
_LONG_KEY = regex(
    rf"""^[\[ \t]*+(?:(?:[\w \t-]++|"[^"\n]*+"|'[^'\n]*+')++\.){{{_MOST_PARTS}}}""", re.MULTILINE
)


def parse_toml(text: str) -> dict[str, Any]:
    """Whatever is wrong with it, the error is a `ValueError`."""
    try:
        if text.count(".") > _MOST_PARTS and _LONG_KEY.search(text):
            raise RecursionError  # the parser's memory grows with the square of a key's parts
        return tomllib.loads(text)
    except RecursionError as error:
        raise ValueError("it nests too deeply") from error
