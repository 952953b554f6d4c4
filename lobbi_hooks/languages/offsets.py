"""A file's text as UTF-8, in which parsers give places by offset."""

import re
from bisect import bisect_right
from collections.abc import Iterable

Span = tuple[int, int]
"""From one offset up to another."""

_REACH = 200
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class Text:
    def __init__(self, text: str) -> None:
        self.data = text.encode()
        self._line_starts = [0, *(match.end() for match in re.finditer(b"\n", self.data))]

    def between(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def before_on_line(self, offset: int) -> str:
        """What stands on a line up to the offset."""
        start = self._line_starts[self.line_at(offset) - 1]
        return self.between(max(start, offset - _REACH), offset)

    def after_on_line(self, offset: int) -> str:
        return self.between(offset, offset + _REACH).partition("\n")[0]

    def lines_outside(self, spans: Iterable[Span]) -> list[int]:
        """The numbers of the lines that hold something besides these spans and white space."""
        lines = blanked(self.data, spans).split(b"\n")
        return [number for number, line in enumerate(lines, 1) if line.strip()]


def blanked(data: bytes, spans: Iterable[Span]) -> bytes:
    """With spaces in these spans, so that offsets and lines stay as they are."""
    rest = bytearray(data)
    for start, end in spans:
        rest[start:end] = rest[start:end].translate(_BLANKS)
    return bytes(rest)
