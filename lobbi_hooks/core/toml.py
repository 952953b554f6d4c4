"""Parsing TOML that may be hostile."""

import re
import tomllib
from typing import Any

_MOST_PARTS = 1000
_LONG_KEY = rf"""(?m)^[\[ \t]*+(?:(?:[\w \t-]++|"[^"\n]*+"|'[^'\n]*+')++\.){{{_MOST_PARTS}}}"""


def parse_toml(text: str) -> dict[str, Any]:
    """Whatever is wrong with it, the error is a `ValueError`."""
    try:
        if text.count(".") > _MOST_PARTS and re.search(_LONG_KEY, text):
            raise RecursionError  # the parser's memory grows with the square of a key's parts
        return tomllib.loads(text)
    except RecursionError as error:
        raise ValueError("it nests too deeply") from error
