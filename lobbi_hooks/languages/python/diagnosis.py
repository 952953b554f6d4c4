"""Finding the true syntax error in a file that may also use syntax newer than this Python."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice

from lobbi_hooks.languages.python.downlevel import downleveled

_MOST_ATTEMPTS = 25
_TRY = r"\s*try\s*:"


def with_sound_start_lowered(text: str, suspect: int, refusal: SyntaxError) -> str:
    """The text, lowered as far as it is valid, so that Python's own parser gets to the fault.

    `suspect` is the line at which that parser stopped, and `refusal` what `lower` raised. libcst's
    own position is only near the fault, and its message may quote the code.
    """
    lines = text.split("\n")
    last = min(refusal.lineno or _first_refused(lines, refusal), len(lines))
    ends = (end for end in range(last, suspect - 1, -1) if lines[end - 1].strip())
    for end in islice(ends, _MOST_ATTEMPTS):
        try:
            lowered = downleveled("\n".join([*lines[:end], *_closing(lines[:end]), ""]))
        except SyntaxError:
            continue
        return "\n".join(lowered.split("\n")[:end] + lines[end:])
    return text


def _first_refused(lines: Sequence[str], refusal: SyntaxError) -> int:
    """The line from which on libcst gives this refusal, for one that has no position."""

    def is_refused(end: int) -> bool:
        try:
            downleveled("\n".join([*lines[:end], ""]))
        except SyntaxError as error:
            return error.msg == refusal.msg
        return False

    return bisect_left(range(len(lines) + 1), True, key=is_refused)


def _closing(lines: Sequence[str]) -> Iterator[str]:
    """The lines that complete the blocks which are open at the end of these."""
    code = [line for line in lines if line.strip()[:1] not in ("", "#")]
    if code and code[-1].partition("#")[0].rstrip().endswith(":"):
        yield f"{_indent(code[-1])}    pass"
    width = None
    for line in reversed(code):
        if width is None or len(_indent(line)) < width:
            width = len(_indent(line))
            if re.match(_TRY, line):
                yield f"{_indent(line)}finally: pass"


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
