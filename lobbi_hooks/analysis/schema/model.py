"""Models and their fields, whichever ORM declares them."""

from enum import Enum, auto
from functools import cached_property

from msgspec import Struct

from lobbi_hooks.analysis.program import Declaration, Site
from lobbi_hooks.analysis.symbols import Symbol

DJANGO, SQLALCHEMY, PRISMA, SQL = "django", "sqlalchemy", "Prisma", "sql"


class Shape(Enum):
    COLUMN = auto()
    ONE = auto()
    MANY = auto()


class Strategy(Enum):
    """How a relation or column is loaded when the query does not say."""

    LAZY = auto()
    EAGER = auto()
    DYNAMIC = auto()
    """The attribute is a query."""
    IMMEDIATE = auto()
    """One query for each row as it is loaded."""


class Field(Struct, frozen=True, eq=False, kw_only=True):
    name: str
    site: Site
    owner: str = ""
    """The name of its model, where a cure must spell it."""
    orm: str = ""
    """Of a script's model."""
    shape: Shape = Shape.COLUMN
    strategy: Strategy = Strategy.EAGER
    target: "Model | None" = None
    back: str = ""
    """The target's relation that leads back here."""
    table: str = ""
    column: str = ""
    """Empty for a relation whose key is on the other side."""
    references: str = ""
    """The table that the column is a foreign key to."""
    is_joinable: bool = True
    is_generic: bool = False
    is_primary: bool = False
    is_nullable: bool = False
    is_coarse: bool = False
    """It has so few values, as a boolean has, that an index would not pay."""
    is_heavy: bool = False
    """Long text, JSON or a blob."""

    @property
    def is_many_to_many(self) -> bool:
        """On the Django model that declares it."""
        return self.shape is Shape.MANY and bool(self.table) and not self.is_generic


class Model(Struct, eq=False, kw_only=True, dict=True):
    """Filled in while the schema is built, since relations run both ways; never changed after."""

    name: str
    orm: str
    """In a script, the name of its `Dialect`."""
    table: str
    symbol: Symbol | None = None
    """None for a model of a library, whose columns are unknown."""
    is_abstract: bool = False
    is_ordered: bool = False
    fields: dict[str, Field] = {}
    lookups: dict[str, Field] = {}
    """Django's other names for fields in queries: `pk`, `customer_id`, `line` for `line_set`."""
    proxies: dict[str, str] = {}
    """SQLAlchemy's association proxies, each with the relation that it reads."""
    composite_key: tuple[str, ...] = ()
    """The fields of Django's `CompositePrimaryKey`."""
    managers: dict[str, Declaration] = {}

    @cached_property
    def relations(self) -> dict[str, Field]:
        """For use once the schema is built. Code that lists only these outlasts a new column."""
        return {
            name: field for name, field in self.fields.items() if field.shape is not Shape.COLUMN
        }

    def lookup(self, name: str) -> Field | None:
        return self.fields.get(name) or self.lookups.get(name)

    def __repr__(self) -> str:
        return self.name
