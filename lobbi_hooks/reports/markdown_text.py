"""A user's text as Markdown that renders to the same text, and does nothing else.

A backslash does not stop GitHub or GitLab from acting on `@name`, `#12`, `:smile:` or an address.
They leave only code alone, so whatever is not a plain word is set as code.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from lobbi_hooks.reports.plain import inert

_PLAIN_WORD = re.compile(r"\(?(?:[^\W_]+(?:['-][^\W_]+)*|\d[\d.,]*%?)[.,;:?)]*")
_UNSAFE_IN_SPAN = re.compile(r"[`|<]|^ | $")
_PUNCTUATION = re.compile(r"[^\w /.]|_|(?<=www)\.", re.IGNORECASE)
MARKED_AS_CODE = re.compile(r"(?<![^ (])`([^`]+)`(?![^ .,;:)])")
_WORD = re.compile(r"`[^`]+`\S*|\S+")


def code(text: str) -> str:
    """The text as inline code, which is safe in a table's cell too."""
    text = inert(text)
    if _UNSAFE_IN_SPAN.search(text):
        return f"<code>{_PUNCTUATION.sub(lambda mark: f'&#{ord(mark[0])};', text)}</code>"
    return f"`{text}`" if text else ""


def prose(text: str) -> str:
    """A sentence, in which a phrase between backticks is code."""
    parts = []
    for is_plain, words in groupby(_WORD.findall(inert(text)), key=_is_plain):
        run = " ".join(words)
        body = run.rstrip(".,;:") or run
        parts.append(run if is_plain else code(MARKED_AS_CODE.sub(r"\1", body)) + run[len(body) :])
    return " ".join(parts)


def _is_plain(word: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(word))


def fenced(lines: Iterable[str], language: str) -> str:
    body = "\n".join(inert(line.expandtabs(4)) for line in lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}\n{fence}"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]], *, empty: str | None = None) -> str:
    """The cells must be Markdown already. `empty` stands in for a table without rows."""
    lines = [f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows)]
    return "\n".join(lines) if lines[2:] or empty is None else empty


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def document(blocks: Iterable[str]) -> str:
    """Without the blocks that are empty."""
    return "\n\n".join(filter(None, blocks)) + "\n"
