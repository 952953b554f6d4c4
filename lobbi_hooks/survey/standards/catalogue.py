"""One edition of a standard as numbers and short names: those that ship, and a user's."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.models.vocabulary import Surface

# These become parts of files' names.
_Word = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,39}\Z")]
_WORD_IN_WORDS = "a letter or digit, then up to 39 letters, digits, dots, hyphens or underscores"
_Text = Annotated[str, Meta(min_length=1, max_length=500)]


class Criterion(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    id: _Text
    name: _Text
    level: str = ""
    cwes: tuple[int, ...] = ()
    """The weaknesses that fall under it. A rule for one of them covers a part of it."""
    rules: tuple[str, ...] = ()
    """Further rules that bear on it."""


class Catalogue(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    id: _Word
    title: _Text
    version: _Word
    level: str = ""
    """The highest that its criteria reach, where it is only a part of the standard."""
    published: str = ""
    source: _Text
    read_from: str = ""
    fetched: date
    """The date of the copy of the source from which the list was made."""
    licence: str = ""
    note: str = ""
    surfaces: tuple[Surface, ...] = ("all",)
    """With none, it is used only when it is named."""
    aliases: tuple[str, ...] = ()
    prefix: str = ""
    """What stands before a criterion's id in a rule's `standards`."""
    evidence: str = "review by a person"
    """How a criterion is checked where no rule can."""
    criteria: Annotated[tuple[Criterion, ...], Meta(min_length=1)]

    def __post_init__(self) -> None:
        for number, times in Counter(criterion.id for criterion in self.criteria).items():
            if times > 1:
                raise ValueError(f"the criterion '{number}' is listed {times} times")

    @property
    def label(self) -> str:
        return f"{self.title} {self.version} {self.level}".rstrip()

    @property
    def recency(self) -> tuple[tuple[int, ...], date]:
        return tuple(map(int, re.findall(r"\d+", self.version))), self.fetched

    def by_name(self) -> dict[str, list[Criterion]]:
        """Several criteria may share a name, as the requirements of one section do."""
        found: dict[str, list[Criterion]] = {}
        for criterion in self.criteria:
            found.setdefault(criterion.name, []).append(criterion)
        return found


@cache
def shipped() -> tuple[Catalogue, ...]:
    files = sorted((Path(__file__).parent / "lists").glob("*.json"))
    return tuple(msgspec.json.decode(file.read_bytes(), type=Catalogue) for file in files)


def newest(editions: Iterable[Catalogue]) -> dict[str, Catalogue]:
    """Each standard's latest edition, by id."""
    return {
        edition.id: edition for edition in sorted(editions, key=lambda edition: edition.recency)
    }


def load_catalogue(file: Path) -> Catalogue:
    """A user's file, in TOML or JSON."""
    decode = msgspec.json.decode if file.suffix.lower() == ".json" else msgspec.toml.decode
    try:
        return decode(file.read_text("utf-8-sig"), type=Catalogue)
    except OSError as error:
        raise LobbiError(f"cannot read {file}: {error.strerror}; name a catalogue file") from error
    except UnicodeDecodeError as error:
        raise LobbiError(f"{file} is not UTF-8; save it as UTF-8") from error
    except (msgspec.MsgspecError, RecursionError) as error:
        cause = re.sub("`str` matching regex '.*'", _WORD_IN_WORDS, str(error))
        raise LobbiError(f"{file} is no catalogue: {cause}; correct it") from error
