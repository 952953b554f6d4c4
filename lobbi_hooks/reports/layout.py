"""Fitting the dashboard's text to a terminal."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from rich.text import Text

from lobbi_hooks.core.report import Display
from lobbi_hooks.reports.plain import inert

_NARROWEST, _WIDEST = 40, 110
_PART_OF_CODE = re.compile(r".+?(?: +|\((?!\))|(?<=\))(?=\.)|$)")


class Page:
    def __init__(self, display: Display) -> None:
        self.width = min(max(display.width, _NARROWEST), _WIDEST)
        self.unicode = display.unicode
        self.dot = " · " if display.unicode else " | "

    def wrapped(self, text: str, style: str = "", *, lead: Text | str = "") -> Iterator[Text]:
        """Wrap text with a hanging indent. No word is broken, so an editor can open a path."""
        room = self.width - len(lead)
        lines = textwrap.wrap(inert(text), room, break_long_words=False, break_on_hyphens=False)
        for number, line in enumerate(lines):
            yield Text.assemble(" " * len(lead) if number else lead, (inert(line), style))

    def flowed(self, parts: Iterable[Text], gap: str, margin: str = "") -> Iterator[Text]:
        """Side by side, as many to a line as fit."""
        rows: list[Text] = []
        for part in parts:
            if rows and rows[-1].cell_len + len(gap) + part.cell_len <= self.width:
                rows[-1].append(gap, "dim").append_text(part)
            else:
                rows.append(Text.assemble(margin, part))
        return iter(rows)

    def folded(self, line: Text, margin: str) -> Iterator[Text]:
        """Code is broken at a space, a bracket or a dot, and within a word only if it must be."""
        rows = [""]
        for part in _PART_OF_CODE.findall(line.plain):
            if rows[-1].strip(" +") and len(rows[-1] + part.rstrip()) > self.width:
                rows.append(margin)
            rows[-1] += part
            while len(rows[-1].rstrip()) > self.width:
                rows[-1:] = rows[-1][: self.width], margin + rows[-1][self.width :]
        return (Text(row.rstrip(), line.style) for row in rows)

    def clipped(self, line: Text) -> Text:
        if line.cell_len > self.width:
            line.truncate(self.width - len("..."))
            line.append("...", "dim")
        return line
