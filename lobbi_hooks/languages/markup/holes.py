"""The interpolations and tags by which a template or a component computes its markup."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct


class Hole(Struct, frozen=True):
    kind: Literal["output", "control", "comment"]
    start: int
    end: int


_TEMPLATE = re.compile(
    rb"""(?=[{<])(?: (?P<comment>\{\#(?:(?!\{\#).){0,10000}?\#\}
        | \{%-?\s*comment\b.*?(\{%-?\s*endcomment\s*-?%\}|\Z))
    | (?P<control>\{%[-+]?\s*(end\w*|if\w*|el\w+|for|empty|with|set|load|extends|macro|import|from
        |spaceless|autoescape|raw|verbatim)\b.{0,2000}?%\})
    | (?P<output>\{%-?\s*filter\s+(force_?)?escape\b.{0,10000}?endfilter\s*-?%\}
        | \{%.{0,2000}?%\} | \{\{.{0,2000}?\}\} | <%.{0,2000}?%> | <\?.{0,2000}?\?>) )""",
    re.DOTALL | re.VERBOSE,
)
_RAW = rb"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)"
_VUE = re.compile(_RAW + rb"|(?P<output>\{\{.{0,2000}?\}\})", re.DOTALL)
_SVELTE = re.compile(_RAW + rb"|(?P<brace>\{)", re.DOTALL)
_IN_BRACES = re.compile(
    rb"""[{}] | "(\\.|[^"\\\n])*+" | '(\\.|[^'\\\n])*+' | `(\\.|[^`\\])*+`
    | (?<![:\\])//[^\n]*+ | /\*.{0,10000}?\*/ | \\.""",
    re.DOTALL | re.VERBOSE,
)
_SVELTE_CONTROL = (b"{#", b"{:", b"{/", b"{@const", b"{@debug")


def in_template(data: bytes, *, is_django: bool) -> Iterator[Hole]:
    """Django's and Jinja's. Only Jinja's `{# #}` may span lines."""
    position = 0
    while match := _TEMPLATE.search(data, position):
        if is_django and match[0].startswith(b"{#") and b"\n" in match[0]:
            position = match.start() + 1
            continue
        position = match.end()
        is_output = match["output"] is not None
        yield Hole(
            "output" if is_output else "control" if match["control"] else "comment", *match.span()
        )


def in_vue(data: bytes) -> Iterator[Hole]:
    return (Hole("output", *match.span()) for match in _VUE.finditer(data) if match["output"])


def in_svelte(data: bytes) -> Iterator[Hole]:
    position = 0
    while match := _SVELTE.search(data, position):
        position = _closing(data, match.start()) if match["brace"] else match.end()
        if match["brace"]:
            is_control = data.startswith(_SVELTE_CONTROL, match.start())
            yield Hole("control" if is_control else "output", match.start(), position)


def _closing(data: bytes, start: int) -> int:
    depth = 0
    for token in _IN_BRACES.finditer(data, start):
        depth += (token[0] == b"{") - (token[0] == b"}")
        if not depth:
            return token.end()
    return len(data)
