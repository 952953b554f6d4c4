"""Files, the parts they play, and the languages that read them."""

from collections.abc import Callable
from enum import StrEnum
from typing import Generic, TypeVar, cast

from msgspec import Struct

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.triage import Suppression

Parsed = TypeVar("Parsed")


class Role(StrEnum):
    SOURCE = "source"
    TEST = "test"
    MIGRATION = "migration"
    GENERATED = "generated"
    VENDORED = "vendored"


SOURCE_ONLY = frozenset({Role.SOURCE})
OWN_CODE = frozenset({Role.SOURCE, Role.TEST})
FOREIGN = frozenset({Role.GENERATED, Role.VENDORED})
EVERY_ROLE = frozenset(Role)

MAX_BYTES = 5_000_000
"""Of a file that is parsed."""
MAX_TEXT_BYTES = 100_000_000
"""Of a file that is only searched."""


def too_large(limit: int) -> UnreadableError:
    return UnreadableError(f"larger than {limit // 1_000_000} MB")


class SourceFile(Struct, frozen=True, dict=True):
    path: str
    role: Role
    """As far as its path tells; the content may correct it."""
    data: bytes

    def parsed(self, language: "Language[Parsed]") -> Parsed:
        """Each language parses it once. May raise `UnreadableError`."""
        forms = self.__dict__
        if language.name not in forms:
            try:
                if len(self.data) > language.max_bytes:
                    raise too_large(language.max_bytes)
                forms[language.name] = language.parse(self)
            except UnreadableError as error:
                forms[language.name] = error
        if isinstance(form := forms[language.name], UnreadableError):
            raise form
        return cast("Parsed", form)


class Outline(Struct, frozen=True, array_like=True):
    """What the pipeline needs to know of any file."""

    role: Role
    lines_of_code: int = 0
    suppressions: tuple[Suppression, ...] = ()
    has_markup: bool = False
    unread_line: int | None = None
    """Where the first part starts that the parser did not understand."""


class Language(Struct, Generic[Parsed], frozen=True, kw_only=True):
    name: str
    claims: Callable[[str], bool]
    """Whether it reads the file at this path. Several languages may read one file."""
    parse: Callable[[SourceFile], Parsed]
    """May raise `UnreadableError`."""
    outline: Callable[[Parsed], Outline]
    required: frozenset[Role] = frozenset()
    """A new file in one of these roles fails the gate if it cannot be read."""
    max_bytes: int = MAX_BYTES
    surroundings: bool = False
    """For a project in a subfolder, it also reads the tooling above, as `../name`."""
