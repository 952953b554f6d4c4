"""The limits on a file's tokens and nesting. They are counted, so they are the same everywhere."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import islice

from lobbi_hooks.core.errors import UnreadableError

MOST_PIECES = 1_000_000
"""Parsers hold some 500 bytes for each token."""
_MOST_PAIRS = 1_000_000
_MOST_STATEMENTS = 2000
TOO_MANY_PIECES = f"holds over {MOST_PIECES:,} pieces of syntax"
# What is a string or a comment in Python or in a script counts as one, so it errs on the low side.
_TOKEN = rb"""(?sx)("{3}|'{3}|`).*?(?:\1|\Z) | "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'?
    | (?:\#|//)[^\n]*+ | /\*.*?(?:\*/|\Z) | [\w\x80-\xff]++ | \S"""


def refuse_too_many_tokens(data: bytes) -> None:
    """Before a parser takes gigabytes over them."""
    if len(data) > MOST_PIECES and any(islice(re.finditer(_TOKEN, data), MOST_PIECES, None)):
        raise UnreadableError(TOO_MANY_PIECES)


def refuse_too_many_pairs(writes: Iterable[Hashable], reads: Iterable[Hashable]) -> None:
    """Data flow may take a step for each pair of a write and a read of one variable."""
    written = Counter(writes)
    if sum(written[variable] for variable in reads) > _MOST_PAIRS:
        cause = f"has over {_MOST_PAIRS:,} pairs of a write and a read of one variable"
        raise UnreadableError(cause)


def refuse_too_long_functions(owners: Iterable[Hashable | None]) -> None:
    """Given the function of each statement. Some rules compare each with all that follow it."""
    if max(Counter(filter(None, owners)).values(), default=0) > _MOST_STATEMENTS:
        raise UnreadableError(f"has a function of over {_MOST_STATEMENTS:,} statements")
