"""What is kept of a statement."""

from msgspec import Struct


class Key(Struct, frozen=True, array_like=True):
    """An index, or a constraint that makes one. No columns: what it covers is not understood."""

    table: str
    columns: tuple[str, ...]
    name: str = ""
    is_unique: bool = False
    is_foreign: bool = False
    """It is only a foreign key, for which MySQL alone makes an index."""


class Search(Struct, frozen=True, array_like=True):
    """One of the conditions that a query joins with AND."""

    table: str
    """Empty if it may be any of the query's tables."""
    column: str
    """Empty for a condition that is not understood."""
    how: str
    """`equal`, `among`, `range`, `order`; `prefix`, which some indexes serve; or `scan`."""
    other: tuple[str, str] | None = None
    """The table and column on the other side of a join."""
    alternatives: "tuple[tuple[Search, ...], ...]" = ()
    """The sides of an OR."""


class Statement(Struct, frozen=True, array_like=True):
    kind: str
    """`read`, `write`, `other`, or a change of the schema: `key`, `drop`, `rename`."""
    line: int = 1
    table: str = ""
    columns: dict[str, bool] = {}
    """Of a table, each with whether it has only a few values, as a boolean has."""
    keys: tuple[Key, ...] = ()
    """Those made or dropped; for `rename`, the old names and the new."""
    searches: tuple[Search, ...] = ()
    tables: tuple[str, ...] = ()
    is_bounded: bool = True
