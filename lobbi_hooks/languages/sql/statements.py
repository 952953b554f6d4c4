"""Telling SQL from other text, and splitting a script into statements."""

import re
from collections.abc import Iterator

from lobbi_hooks.languages.sql.facts import Key, Statement

_STATEMENT = r"""(?ix)\s*(?:--[^\n]*\n\s*|/\*[^*]*\*/\s*|begin\s*;\s*|pragma\s[^;]*;\s*)*(?:
        (?P<read>select\s[\s\S]*?\bfrom\s|with\s+(recursive\s+)?\w+\s+as\s*\()
      | (?P<write>(insert|replace)\s+(or\s+\w+\s+|ignore\s+)?into\s
          |update\s+\S+\s+((as\s+)?\w+\s+)?set\s|delete\s+from\s)
      | (?P<schema>(create|drop|alter)\s+
          ((or\s+replace|unique|temp\w*|unlogged|materialized|virtual|\w*clustered)\s+)*
          (table|index|view)\s)
    )"""
_OPENINGS = (
    *("select", "with", "insert", "replace", "update", "delete", "create", "drop", "alter"),
    *("--", "/*", "begin", "pragma"),
)
_NOISE = (
    r"(?sim)--[^\n]*|^#[^\n]*|/\*.*?(?:\*/|\Z)|(?:'[^']*')+"
    r"|(?P<quote>\$[A-Za-z_]*\$).*?(?P=quote)|^go[ \t]*$"
)
_INDEX = r"(?i)create\s+(?:unique\s+)?index\s[^;']*"
_PLACEHOLDER = r"%\(\w+\)s|%[sd]|\$\d+|(?<!:):\w+|\{\w*\}"
_UNDO = re.compile(r"^--\s*(\+goose down|migrate:down|\+migrate down)", re.I | re.MULTILINE)
_SUBJECT = re.compile(r"\b(?:on|table|view)\s+(?:(?:only|if(?: not)? exists)\s+)*([^\s(]+)", re.I)
_MAY_INDEX = r"(?i)\b(index|unique|key|rename|view)\b"
_WHERE = r"(?i)\bwhere\b"
_ANY_TABLE = r"(?i)\bfrom\s+[\"`]?\?"
_LONGEST = 20_000
_START = 2_000


def looks_like_sql(text: str) -> bool:
    start = text[:_START]
    return start.lstrip().lower().startswith(_OPENINGS) and re.match(_STATEMENT, start) is not None


def split_script(text: str) -> Iterator[tuple[str, int]]:
    """The statements that apply, each with its first line, without comments or strings' text."""
    # A string in Python may hold half a character, which could not be stored.
    text = text.encode(errors="replace").decode()
    applied, line = _UNDO.split(text, maxsplit=1)[0], 1
    for piece in re.sub(_NOISE, _blanked, applied).split(";"):
        bare = piece.lstrip()
        line += piece.count("\n")
        yield bare, line - bare.count("\n")


def statements_in(text: str, *, queries: bool = True) -> tuple[Statement, ...]:
    found = []
    for bare, line in split_script(text):
        if (start := re.match(_STATEMENT, bare[:_START])) and (queries or start["schema"]):
            plain, kind = re.sub(_PLACEHOLDER, "?", bare), "read" if start["read"] else "write"
            found.append(_change(plain, line) if start["schema"] else _query(kind, plain, line))
    return tuple(found)


def _blanked(noise: re.Match[str]) -> str:
    """What stands for a comment, a string, a block or `GO`, over as many lines."""
    text = noise[0]
    left = {"'": "''", "$": "''", "g": ";"}.get(text[0].lower(), " ")
    if noise["quote"]:
        left += "".join(f";{' '.join(one.split())};" for one in re.findall(_INDEX, text))
    return left + "\n" * text.count("\n")


def _query(kind: str, text: str, line: int) -> Statement:
    if not re.search(_WHERE, text):
        if re.search(_ANY_TABLE, text):
            return Statement("other", line)  # a loop over tables is no loop over rows
        if kind == "write":
            return Statement(kind, line)
    from lobbi_hooks.languages.sql import trees

    return (len(text) <= _LONGEST and trees.query(kind, text, line)) or Statement(kind, line)


def _change(text: str, line: int) -> Statement:
    from lobbi_hooks.languages.sql import trees

    if len(text) <= _LONGEST and (understood := trees.change(text, line)):
        return understood
    # It may have made an index, or a view, so nothing more can be said of that table.
    subject = _SUBJECT.search(text) if re.search(_MAY_INDEX, text) else None
    if subject is None:
        return Statement("other", line)
    return Statement(
        "key", line, keys=(Key(subject[1].rpartition(".")[2].strip('"`[]').lower(), ()),)
    )
