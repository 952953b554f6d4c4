"""The project's text as reports may quote it."""

from collections.abc import Sequence
from contextlib import suppress
from string import ascii_letters, digits
from typing import overload

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.any_text import CODE
from lobbi_hooks.languages.encodings import decoded
from lobbi_hooks.languages.secrets.masking import MASK, masked, masked_across_lines
from lobbi_hooks.languages.signing_keys import without_signing_keys
from lobbi_hooks.project.snapshot import Snapshot

_LONGEST_LINE = 240
_LONGEST_EXAMINED = 10_000
_LINES_ABOVE = 3
_IN_WORDS = ascii_letters + digits + "+/_-"


class MaskedLines(Sequence[str]):
    """Masks each line as it is asked for, since reports quote only a few."""

    def __init__(self, path: str, data: bytes, longest: int | None = _LONGEST_LINE) -> None:
        self._longest = longest
        self._lines: list[str] = []
        with suppress(UnreadableError):
            is_code = any(language.claims(path) for language in CODE)
            hidden = masked_across_lines(
                without_signing_keys(path, data, decoded(path, data)), is_code=is_code
            )
            self._lines = hidden.removesuffix("\n").split("\n")

    def __len__(self) -> int:
        return len(self._lines)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        positions = range(len(self))
        if isinstance(index, slice):
            return [self[at] for at in positions[index]]
        at = positions[index]
        above = " ".join(self._lines[max(0, at - _LINES_ABOVE) : at])
        line = self._lines[at]
        if len(line) > _LONGEST_EXAMINED:
            # Half of a secret could not be told for one, and masking may bring it into view.
            line = line[:_LONGEST_EXAMINED].rstrip(_IN_WORDS) + MASK
        line = masked(line, above)
        return line if line == line[: self._longest] else f"{line[: self._longest]}..."


class Excerpts:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._files: dict[str, Sequence[str]] = {}

    def __eq__(self, other: object) -> bool:
        """So that two reports on the same files are equal."""
        return isinstance(other, Excerpts) and self._snapshot.paths == other._snapshot.paths

    def __call__(self, path: str) -> Sequence[str]:
        """Empty for a file that is not there or cannot be read."""
        if path not in self._files:
            (content,) = self._snapshot.read_many([path]) if path in self._snapshot else (None,)
            self._files[path] = MaskedLines(path, content) if isinstance(content, bytes) else ()
        return self._files[path]
