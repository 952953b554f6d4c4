"""What is kept of a manifest. Names stay readable; any other word is only a digest."""

import re
import zlib
from collections.abc import Iterable

from msgspec import Struct

_SEPARATORS = r"[-_.]+"
_WORD = r"[A-Za-z][\w-]+"


class Dependency(Struct, frozen=True, array_like=True):
    name: str
    """As it is written."""
    line: int
    runtime: bool = True
    """It is neither an extra nor in a development group."""
    specifier: str = ""
    """The versions allowed, in the manifest's own notation."""
    indirect: bool = False
    """A comment says that it is listed for the sake of another package, or to hold a version."""
    from_registry: bool = True
    """False for one from a path, a repository or a registry that the entry names."""

    @property
    def key(self) -> str:
        """The name in the form in which package indexes compare it."""
        return re.sub(_SEPARATORS, "-", self.name).lower()


class Task(Struct, frozen=True, array_like=True):
    """Commands that run together. Their text may hold a secret, so it stays in the file."""

    name: str
    """What a person types to start it; empty for a CI step or a hook."""
    line: int
    tools: tuple[str, ...]
    """The keys of `known_tools()` that it runs."""


class Manifest(Struct, frozen=True, array_like=True, kw_only=True):
    is_package: bool = False
    name: str = ""
    dependencies: tuple[Dependency, ...] = ()
    includes: tuple[str, ...] = ()
    """Files that hold more of its dependencies, as paths from its own folder."""
    compiled: bool = False
    """A tool wrote it, so it lists the dependencies of dependencies too."""
    configures: tuple[str, ...] = ()
    """Keys of `known_tools()`."""
    tasks: tuple[Task, ...] = ()
    words: tuple[int, ...] = ()
    """The `word_digest` of each word in its settings and commands."""
    unread: bool = False
    """It may declare anything."""
    disables: tuple[str, ...] = ()
    """The keys of `known_tools()` that it switches off."""


def squashed(name: str) -> str:
    """A name without case or separators, which distributions and modules spell differently."""
    return name.lower().replace("-", "").replace("_", "").replace(".", "")


def word_digest(word: str) -> int:
    """Too short to give a secret back, and quick enough for every string of a project."""
    return zlib.crc32(squashed(word).encode(errors="replace"))


def words_in(texts: Iterable[str]) -> tuple[int, ...]:
    words = set(re.findall(_WORD, "\n".join(texts)))
    return tuple(sorted({word_digest(word) for word in words}))
