"""The terms in which libraries are described."""

from msgspec import Struct

# What a thread waits for.
NETWORK = "network"
FILE = "file"
STAT = "stat"
"""One quick look at the file system."""
PROCESS = "process"
SLEEP = "sleep"
DATABASE = "database"


class Kind(Struct, frozen=True):
    """A kind of object."""

    blocking: dict[str, str] = {}
    """Methods, with what each waits for."""
    gives: dict[str, str] = {}
    """Methods, with the kind that each returns; `*` before the kind for many of them."""
    properties: dict[str, str] = {}
    """Attributes, with their kinds."""
    is_fluent: bool = False
    """Any other attribute, item or call leads on to more of it, as in `client.chat.completions`."""
    client: str = ""
    """For an SDK's client: what each of its other methods waits for."""
    free: frozenset[str] = frozenset()
    """A client's methods and attributes that do no I/O and lead to none."""
    lazy: frozenset[str] = frozenset()
    """Methods whose work is done as their result is iterated."""
    settles: frozenset[str] = frozenset()
    """Methods after which it may be known to be ready, as a future that is `done()`."""


def words(names: str) -> frozenset[str]:
    return frozenset(names.split())


def each(names: str, value: str, prefix: str = "") -> dict[str, str]:
    return {prefix + name: value for name in names.split()}
