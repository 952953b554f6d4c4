"""The limit on a file's syntax, which parsers hold in some 500 bytes for each token."""

import re
from itertools import islice

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.regex import regex

MOST_PIECES = 1_000_000
TOO_MANY_PIECES = f"holds over {MOST_PIECES:,} pieces of syntax"
# What is a string or a comment in Python or in a script counts as one, so it errs on the low side.
_TOKEN = regex(
    rb"""("{3}|'{3}|`).*?(?:\1|\Z) | "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'?
    | (?:\#|//)[^\n]*+ | /\*.*?(?:\*/|\Z) | [\w\x80-\xff]++ | \S""",
    re.DOTALL | re.VERBOSE,
)


def refuse_too_many_tokens(data: bytes) -> None:
    """Before a parser takes gigabytes over them."""
    if len(data) > MOST_PIECES and any(islice(_TOKEN.finditer(data), MOST_PIECES, None)):
        raise UnreadableError(TOO_MANY_PIECES)
