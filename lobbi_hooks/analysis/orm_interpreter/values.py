"""What the interpreter knows of a value. `None` is a value of which it knows nothing."""

from typing import Protocol, TypeAlias

from msgspec import Struct

from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import Field, Model
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.ir import Routine
from lobbi_hooks.languages.sql import Statement


class AbstractValue(Struct, frozen=True, cache_hash=True):
    pass


Value: TypeAlias = AbstractValue | None


class Literal(AbstractValue, frozen=True):
    value: str | int | bool | None


class Certain(AbstractValue, frozen=True):
    """The outcome of a test, such as a comparison of constant strings. Constants themselves
    decide no branch, since a subclass or a setting may change them."""

    value: bool


class Absent(Certain, frozen=True):
    """A parameter that this very call leaves None."""


class SqlText(AbstractValue, frozen=True, eq=False):
    statements: tuple[Statement, ...]


class Module(AbstractValue, frozen=True):
    path: str


class LibraryName(AbstractValue, frozen=True):
    """A module, class or function from outside the project, by its dotted name."""

    name: str
    makes: str = ""
    """The kind of object that it makes or, as an annotation, means."""


class LibraryObject(AbstractValue, frozen=True):
    """An object of a library's, such as a path or a session, by its kind in the models."""

    kind: str
    inner: Value = None


class Class(AbstractValue, frozen=True):
    symbol: Symbol


class ModelClass(AbstractValue, frozen=True):
    model: Model


class Instance(AbstractValue, frozen=True):
    symbol: Symbol
    attributes: tuple[tuple[str, Value], ...] = ()
    """Those known of this very object; others come from its class."""

    def get(self, name: str) -> Value:
        return dict(self.attributes).get(name) if self.attributes else None

    def having(self, **attributes: Value) -> "Instance":
        return Instance(self.symbol, tuple((dict(self.attributes) | attributes).items()))


class Function(AbstractValue, frozen=True):
    symbol: Symbol
    receiver: Value = None


class Scope(Protocol):
    """The activation in which an inner function is defined."""

    path: str
    symbol: str
    variables: dict[str, Value]


class Closure(AbstractValue, frozen=True, eq=False):
    routine: Routine
    scope: Scope


class Method(AbstractValue, frozen=True):
    """A method that a library provides, on an object of any kind."""

    receiver: AbstractValue
    name: str
    is_super: bool = False


class Super(AbstractValue, frozen=True):
    receiver: AbstractValue
    after: Symbol


class Offloaded(AbstractValue, frozen=True):
    """A function wrapped so that it runs in a thread."""

    function: Value


class Partial(AbstractValue, frozen=True):
    """A function with some of its arguments."""

    function: AbstractValue
    values: tuple[Value, ...]
    keywords: tuple[tuple[str, Value], ...]


class AnyOf(AbstractValue, frozen=True):
    """One of a few of the project's objects, classes or functions, as a factory gives."""

    options: tuple[AbstractValue, ...]


class Typed(AbstractValue, frozen=True):
    """An annotation such as `list[Order]`, with the value that it describes."""

    value: Value


class Loading(Struct, frozen=True, cache_hash=True):
    """What was loaded with a row. Paths start at the row and are joined by `__`."""

    eager: frozenset[str] = frozenset()
    lazy: frozenset[str] = frozenset()
    """Relations and columns that were left out on purpose."""
    only: frozenset[str] = frozenset()
    aliases: frozenset[tuple[str, str]] = frozenset()
    """Of `Prefetch(to_attr=)`: the attribute's path, and the relation."""
    is_known: bool = True
    is_expired: bool = False
    via: str = ""
    """If it is not known: the relation through which a query would have had to load more."""
    partly: frozenset[str] = frozenset()
    """Paths that the query of one branch loads, and that of another, for other rows, does not."""


UNSURE = Loading(is_known=False)


class Row(AbstractValue, frozen=True):
    model: Model
    loading: Loading = Loading()
    origin: Site | None = None
    """The query from whose rows it was reached."""
    trail: tuple[Field, ...] = ()
    """The relations followed from those rows to this one."""
    turn: Site | None = None
    """The loop in each of whose turns it is another row."""
    parent: str = ""
    """The relation that leads back to a row which is loaded already."""
    is_guessed: bool = False
    """Its model was inferred from the names of a variable and a relation."""


class Condition(AbstractValue, frozen=True):
    """One of the conditions that a query joins with AND."""

    field: Field | None
    """None for one that is not understood, and so may narrow the query by any index."""
    how: str
    """As in `sql.Search`; or `owner`, for the rows of one parent."""
    site: Site
    other: Field | None = None
    alternatives: "tuple[tuple[Condition, ...], ...]" = ()
    """The sides of an OR."""
    is_optional: bool = False
    """The code adds it only in some cases."""


ANY_CONDITION = Condition(None, "equal", Site("", 0, 0))


class Conditions(AbstractValue, frozen=True):
    parts: tuple[Condition, ...]


class Query(AbstractValue, frozen=True):
    row: Row
    state: str = "lazy"
    """`manager`; `lazy`, which runs when it is read; `statement`, which a session must run;
    or `loaded`."""
    classes: tuple[Symbol, ...] = ()
    """The project's manager and queryset classes that give it methods."""
    conditions: tuple[Condition, ...] = ()
    limit: int | None = None
    """0 for a limit whose size is unknown."""
    owner: Row | None = None
    relation: Field | None = None
    """With `owner`: it is all of that row's related rows, which a prefetch would supply."""
    is_plain: bool = False
    """It yields columns and not models."""
    in_tuples: bool = False
    is_held: bool = False
    """It outlives the turn of the loop that reads it, so its rows are fetched once."""
    writes: bool = False
    session: Value = None
    beside: tuple[Row | None, ...] = ()
    """What follows the row in each tuple."""
    joined: tuple[Model, ...] = ()

    def picks_one(self, schema: Schema) -> bool:
        """Whether it asks for a row by a unique key."""
        table = self.row.model.table
        equal = (c for c in self.conditions if c.how == "equal" and not (c.other or c.is_optional))
        fixed = {
            condition.field.column
            for condition in equal
            if condition.field and condition.field.table == table
        }
        return schema.identifies(table, fixed)

    @classmethod
    def unseen(cls, model: Model, classes: tuple[Symbol, ...] = ()) -> "Query":
        """A query that was built out of sight."""
        return cls(Row(model, UNSURE), "lazy", classes, (ANY_CONDITION,), limit=0, is_held=True)


class Column(AbstractValue, frozen=True):
    """`Model.attribute` in a SQLAlchemy expression."""

    model: Model
    field: Field


class Option(AbstractValue, frozen=True):
    """A `Prefetch`, or one of SQLAlchemy's loader options."""

    loading: Loading
    path: str = ""
    inner: Query | None = None


class Sequence(AbstractValue, frozen=True):
    """A list or tuple whose members are each known."""

    items: tuple[Value, ...]


class Collection(AbstractValue, frozen=True):
    item: Value
    source: Query | None = None
    """The query with one row for each of its items."""
    size: int | None = None


class Dictionary(AbstractValue, frozen=True):
    """A dictionary: its entries under constant keys, and what any other key and value are."""

    entries: tuple[tuple[str, Value], ...] = ()
    key: Value = None
    value: Value = None
    is_whole: bool = True
    """It has no entries but those listed."""
    source: Query | None = None
    """The query with one row for each of its entries."""

    def get(self, name: str) -> Value:
        return dict(self.entries).get(name)

    def merged(self, other: Value) -> "Dictionary":
        if not isinstance(other, Dictionary):
            return Dictionary(self.entries, self.key, self.value, is_whole=False)
        entries = tuple(dict(self.entries + other.entries).items())
        is_whole = self.is_whole and other.is_whole
        return Dictionary(entries, other.key or self.key, other.value or self.value, is_whole)


NOTHING = Literal(None)


def text_in(value: Value) -> str | None:
    return value.value if type(value) is Literal and type(value.value) is str else None
