"""The markers that git leaves in a file where it could not merge."""

import re
from collections.abc import Container, Iterable, Iterator
from typing import TYPE_CHECKING

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.offsets import Span, Text, blanked

if TYPE_CHECKING:
    from tree_sitter import Node as Parsed

_MARKER = re.compile(rb"(?m)^(?:<{7,}|>{7,}|\|{7,}|={7,})(?= |$)")
_TEXT = ("comment", "string_fragment", "template_string", "template_literal_type", "jsx_text")
_CSS_COMMENT = re.compile(rb"(?s)/\*.*?(?:\*/|\Z)")


def quoted_markers(source: Text, span: Span, parsed: "Parsed", shift: int) -> Iterator[int]:
    """Where markers stand in the strings and comments of this code. Any other is refused."""
    for marker in _MARKER.finditer(source.data, *span):
        holder = parsed.descendant_for_byte_range(marker.start() - shift, marker.end() - shift)
        if holder is None or holder.type not in _TEXT:
            raise _conflict(source, marker.start())
        yield marker.start()


def refuse_markers_in_markup(
    source: Text, quoted: Container[int], comments: Iterable[Span], styles: Iterable[Span]
) -> None:
    """Of a Vue or Svelte file. A line of `=` alone may be its text."""
    if b"<<<<<<<" not in source.data and b">>>>>>>" not in source.data:
        return
    in_styles = (
        found.span() for span in styles for found in _CSS_COMMENT.finditer(source.data, *span)
    )
    for marker in _MARKER.finditer(blanked(source.data, (*comments, *in_styles))):
        if marker[0].startswith((b"<", b">")) and marker.start() not in quoted:
            raise _conflict(source, marker.start())


def _conflict(source: Text, offset: int) -> UnreadableError:
    return UnreadableError(f"holds a merge conflict on line {source.line_at(offset)}")
