"""The tags, comments and raw texts of HTML, by their offsets.

Python's own parser gives no offsets of attributes, and tree-sitter's takes minutes over deep or
unclosed markup. Here whatever opens a token is one, so nothing is scanned twice.
"""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from lobbi_hooks.languages.offsets import Span

_TOKEN = re.compile(
    rb"""<(?: (?P<comment>!--.*?(?:-->|\Z)) | ![^<>]*+>?
    | (?P<slash>/)?(?P<name>[A-Za-z][A-Za-z0-9:-]*+)
        (?P<inside>(?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+)(?P<closed>>)? )""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(
    rb"""([^\s"'/=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'=]++)))? | (?!/\Z)\S""",
    re.VERBOSE,
)
_RAW_ENDS = {name: re.compile(rb"</%s|\Z" % name, re.IGNORECASE) for name in (b"script", b"style")}


class Token(Struct, frozen=True):
    kind: Literal["start", "empty", "end", "comment", "raw", "declaration"]
    """An empty tag closes itself. Raw text is that of a script or a style."""
    start: int
    end: int
    name: Span = (0, 0)
    attributes: tuple[tuple[Span, Span], ...] = ()
    """The name and the value of each, without quotes."""
    is_malformed: bool = False


def tokens_in(data: bytes, *, is_component: bool) -> Iterator[Token]:
    position = 0
    while match := _TOKEN.search(data, position):
        token = _token(match)
        yield token
        position = token.end
        if token.kind == "start":
            # A component called `Script` is not the element of that name.
            name = match["name"] if is_component else match["name"].lower()
            if name in _RAW_ENDS and (end := _RAW_ENDS[name].search(data, position)):
                yield Token("raw", position, position := end.start())


def _token(match: re.Match[bytes]) -> Token:
    if not match["name"]:
        return Token("comment" if match["comment"] else "declaration", *match.span())
    if match["slash"]:
        return Token("end", *match.span(), match.span("name"))
    parts = list(_ATTRIBUTE.finditer(match.string, *match.span("inside")))
    attributes = tuple((part.span(1), _value(part)) for part in parts if part[1])
    is_empty = match["inside"].endswith(b"/")
    is_malformed = len(attributes) < len(parts) or not match["closed"]
    kind: Literal["empty", "start"] = "empty" if is_empty else "start"
    return Token(kind, *match.span(), match.span("name"), attributes, is_malformed)


def _value(attribute: re.Match[bytes]) -> Span:
    last = attribute.lastindex or 1
    return attribute.span(last) if last > 1 else (attribute.end(), attribute.end())
