"""Reading the declaration of a Django model's field."""

from functools import cached_property

from msgspec import Struct

from lobbi_hooks.analysis.program import Declaration, Program
from lobbi_hooks.analysis.schema.model import Field, Model, Shape, Strategy
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.models.loader import vocabulary

_HEAVY = ("TextField", "JSONField", "BinaryField", "StreamField", "ArrayField")
_INDEXING = ("primary_key", "unique", "db_index")


class DeclaredField(Struct, frozen=True, dict=True):
    declaration: Declaration
    call: ir.Call
    kind: str
    """`column`, or a value of the vocabulary's `relation_fields`."""
    base: str
    """The last name of the library's field class."""
    may_index: bool
    """Its class is not Django's own, and may make an index by itself."""

    def flag(self, name: str, *, default: bool = False) -> bool:
        given = self.call.keywords.get(name)
        return bool(given.value) if isinstance(given, ir.Constant) else default or given is not None

    @property
    def shape(self) -> Shape:
        if self.kind == "column":
            return Shape.COLUMN
        return Shape.MANY if "many" in self.kind else Shape.ONE

    def reverse(self, model: Model, name: str, accessor: str) -> tuple[Field, str]:
        """The relation on the other side, and its name in queries."""
        field = Field(
            name=accessor,
            site=self.declaration.site,
            shape=Shape.ONE if self.kind == "one" else Shape.MANY,
            strategy=Strategy.LAZY,
            target=model,
            back="" if self.kind == "many" else name,
            is_joinable=self.kind == "one",
        )
        default = accessor if "related_name" in self.call.keywords else model.name.lower()
        return field, ir.text(self.call.keywords.get("related_query_name")) or default

    @cached_property
    def is_indexed(self) -> bool:
        by_default = self.kind in ("key", "one") or self.base == "SlugField"
        is_asked = any(self.flag(name) for name in _INDEXING) or ir.SPREAD in self.call.keywords
        return is_asked or self.may_index or self.flag("db_index", default=by_default)

    @property
    def is_coarse(self) -> bool:
        return "Boolean" in self.base or "choices" in self.call.keywords

    @property
    def is_heavy(self) -> bool:
        return self.base.endswith(_HEAVY)


def declared_field(program: Program, declaration: Declaration) -> DeclaredField | None:
    call = declaration.value
    symbol = program.symbol_of(declaration.path, call.callee) if isinstance(call, ir.Call) else None
    if symbol is None or not isinstance(call, ir.Call):
        return None
    for base in program.symbols.library_bases(symbol):
        name = base.rpartition(".")[2]
        if name in vocabulary().relation_fields or (
            name.endswith("Field") and ".forms." not in base
        ):
            sets_index = constructor_mentions(program, symbol, *_INDEXING)
            may_index = sets_index or not base.startswith("django.")
            return DeclaredField(
                declaration, call, vocabulary().relation_fields.get(name, "column"), name, may_index
            )
    return None


def is_django_field(program: Program, declaration: Declaration) -> bool:
    call = declaration.value
    symbol = program.symbol_of(declaration.path, call.callee) if isinstance(call, ir.Call) else None
    return (
        symbol is not None
        and program.derives_from(symbol, "django.db.models.")
        and declared_field(program, declaration) is not None
    )


def constructor_mentions(program: Program, symbol: Symbol, *words: str) -> bool:
    """Whether a class's `__init__` has one of the words in a name or string."""
    routines = (program.routine(member) for member in program.members(symbol, "__init__"))
    return any(word.encode() in routine.body for routine in routines if routine for word in words)
