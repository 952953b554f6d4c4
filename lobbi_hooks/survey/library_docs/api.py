"""What a project calls in a library, as the library's installed files declare it."""

from pathlib import Path

from msgspec import Struct

from lobbi_hooks.languages.secrets.masking import masked
from lobbi_hooks.survey.facts import Citation

_LONGEST = 400


class Passage(Struct, frozen=True):
    """Some of a library's words, on one line, with the lines that they come from."""

    text: str
    first: int
    last: int


def passage(text: str, first: int, last: int) -> Passage | None:
    line = masked(" ".join(text.replace("`", "").split())[: 10 * _LONGEST])
    shown = line if len(line) <= _LONGEST else f"{line[:_LONGEST]}..."
    return Passage(shown, first, max(first, last)) if line else None


class ApiDeclaration(Struct, frozen=True):
    name: str
    file: Path
    signature: Passage | None
    summary: Passage | None
    advice: Passage | None
    """What the library says of its deprecation."""
    is_deprecated: bool
    """With advice and without this, only some ways of calling it are."""


Calls = dict[ApiDeclaration, list[tuple[str, int]]]
"""Each with the path and line of its calls."""


class Api(Struct, frozen=True):
    declaration: ApiDeclaration
    places: tuple[str, ...]
    citations: tuple[tuple[str, Citation], ...]
    """Each after what it shows. The declaration's is the first."""
