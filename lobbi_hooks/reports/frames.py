"""Code frames: the lines around a finding, numbered, with secrets masked."""

from textwrap import dedent

from msgspec import Struct

from lobbi_hooks.core.report import Report

_MOST_MARKED = 6


class FrameLine(Struct, frozen=True):
    number: int
    text: str
    is_marked: bool


def frame(
    report: Report, path: str | None, line: int | None, end_line: int | None, around: int
) -> list[FrameLine]:
    """Empty for a finding without a line. A long one shows only its start."""
    if path is None or line is None:
        return []
    last = min(max(line, end_line or line), line + _MOST_MARKED - 1)
    first = max(1, line - around)
    lines = report.lines_of(path)[first - 1 : last + around]
    texts = dedent("\n".join(line.expandtabs(4) for line in lines)).split("\n") if lines else []
    return [FrameLine(at, text, line <= at <= last) for at, text in enumerate(texts, first)]
