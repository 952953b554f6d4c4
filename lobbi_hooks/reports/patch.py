"""A change to a file as a unified diff that `git apply` takes, and that shows no secret."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from io import BytesIO

from lobbi_hooks.languages.secrets.masking import MASK
from lobbi_hooks.project.excerpts import MaskedLines
from lobbi_hooks.reports.plain import inert

_CONTEXT = 3
_NO_NEWLINE = b"\n\\ No newline at end of file\n"
_Edit = tuple[str, int, int, int, int]
"""As difflib gives it: the kind, the old lines and the new."""


class _Side:
    def __init__(self, path: str, data: bytes) -> None:
        self.lines = BytesIO(data).readlines()
        self._masked = MaskedLines(path, data, longest=None)

    def is_showable(self, at: int) -> bool:
        """Whether the line can be printed byte for byte."""
        if len(self._masked) != len(self.lines):
            return False
        text = "".join(" " if char.isspace() else char for char in self._masked[at])
        return text.count(MASK) == self.lines[at].count(MASK.encode()) and inert(text) == text

    def shown(self, at: int) -> str:
        return inert(self._masked[at].expandtabs(4)) if at < len(self._masked) else ""


def patch(path: str, before: bytes, after: bytes) -> tuple[bytes, bool]:
    """The diff, and whether it is real: one that needs a masked line is only a comment."""
    old, new = _Side(path, before), _Side(path, after)
    hunks = [_trimmed(hunk, old) for hunk in _hunks(old, new, _CONTEXT)]
    lines = [line for hunk in hunks for line in _lines(hunk, old, new)]
    if all(side.is_showable(at) for _, side, at in lines):
        head = f"--- {_name('a', path)}\n+++ {_name('b', path)}\n".encode()
        return head + b"".join(part for hunk in hunks for part in _hunk(hunk, old, new)), True
    changed = (f"# {mark}{side.shown(at)}\n" for mark, side, at in lines if mark != " ")
    title = f"# {inert(path)}: only --write can apply this, since its lines are masked\n"
    return "".join((title, *changed)).encode(), False


def advice(path: str, before: bytes, after: bytes) -> Iterator[str]:
    """The diff of a declined change. It is indented, so that `git apply` never takes it."""
    old, new = _Side(path, before), _Side(path, after)
    for hunk in _hunks(old, new, 1):
        yield f"    @@ {path}:{hunk[0][1] + 1} (advice, not applied)"
        yield from (
            f"    {mark}{side.shown(at)}".rstrip() for mark, side, at in _lines(hunk, old, new)
        )


def _hunks(old: _Side, new: _Side, context: int) -> list[list[_Edit]]:
    matcher = SequenceMatcher(None, old.lines, new.lines, autojunk=False)
    return [list(opcode) for opcode in matcher.get_grouped_opcodes(context)]


def _trimmed(hunk: list[_Edit], old: _Side) -> list[_Edit]:
    """With less context where that hides a line. Git needs one line of it below a change."""
    kind, first, last, start, end = hunk[0]
    if kind == "equal":
        cut = max(
            (at + 1 - first for at in range(first, last) if not old.is_showable(at)), default=0
        )
        hunk[0] = kind, first + cut, last, start + cut, end
    kind, first, last, start, end = hunk[-1]
    if kind == "equal":
        cut = max(
            (last - at for at in range(first + 1, last) if not old.is_showable(at)), default=0
        )
        hunk[-1] = kind, first, last - cut, start, end - cut
    return hunk


def _lines(hunk: Sequence[_Edit], old: _Side, new: _Side) -> Iterator[tuple[str, _Side, int]]:
    for kind, first, last, start, end in hunk:
        yield from ((" " if kind == "equal" else "-", old, at) for at in range(first, last))
        yield from (("+", new, at) for at in range(start, end) if kind != "equal")


def _hunk(hunk: Sequence[_Edit], old: _Side, new: _Side) -> Iterator[bytes]:
    yield f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@\n".encode()
    for mark, side, at in _lines(hunk, old, new):
        line = side.lines[at]
        yield mark.encode() + line + (b"" if line.endswith(b"\n") else _NO_NEWLINE)


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _name(side: str, path: str) -> str:
    name = f"{side}/{path}"
    if inert(name) != name or '"' in name or "\\" in name:
        return '"' + "".join(f"\\{byte:03o}" for byte in name.encode()) + '"'
    return f"{name}\t" if " " in name else name
