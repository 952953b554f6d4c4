"""Reading the declaration of a SQLAlchemy column, and the indexes among a table's arguments."""

import re
from collections.abc import Iterable, Iterator

from lobbi_hooks.analysis.program import Declaration, Program
from lobbi_hooks.analysis.schema.django import names_in
from lobbi_hooks.analysis.schema.model import Field, Model, Strategy
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import Node
from lobbi_hooks.languages.sql import Key

COLUMNS = ("Column", "mapped_column", "deferred", "column_property", "Field")

_KEYS = ("Index", "UniqueConstraint", "PrimaryKeyConstraint")
_HEAVY = {"Text", "TEXT", "UnicodeText", "LargeBinary", "BLOB", "JSON", "JSONB", "PickleType"}
_HEAVY |= {"bytes"}
_COARSE = {"Boolean", "BOOLEAN", "bool", "Enum", "ENUM", "Literal"}
_OFF = ir.Constant(False)


class DeclaredColumn:
    def __init__(self, program: Program, name: str, declaration: Declaration) -> None:
        self._program = program
        self._name = name
        self._declaration = declaration
        self._annotation = parts_of(declaration.variable.annotation)
        calls = list(self._calls())
        self._options = {key: value for call in calls for key, value in call.keywords.items()}
        self._given = [a for call in calls if ir.last_name(call) != "Field" for a in call.arguments]
        first = self._given[0] if self._given else self._options.get("name")
        self._column = (ir.text(first) or name).lower()

    @property
    def foreign_key(self) -> Node | None:
        """The column that it refers to, as it is written."""
        for node in self._given:
            if isinstance(node, ir.Call) and ir.last_name(node) == "ForeignKey":
                return ir.argument(node, 0, "column")
        return self._options.get("foreign_key")

    def field(self, table: str, references: str) -> Field:
        words = set(map(ir.last_name, [*self._annotation, *self._given]))
        is_deferred = self._flag("deferred") or self._maker == "deferred"
        return Field(
            name=self._name,
            site=self._declaration.site,
            strategy=Strategy.LAZY if is_deferred else Strategy.EAGER,
            table=table,
            column=self._column,
            references=references,
            is_primary=self._flag("primary_key"),
            is_coarse=not words.isdisjoint(_COARSE) or self._is_enum(),
            is_heavy=not words.isdisjoint(_HEAVY),
        )

    def keys(self, table: str) -> Iterator[Key]:
        is_unknown = ir.SPREAD in self._options or self._maker == "column_property"
        if self._flag("index") or self._flag("unique") or is_unknown:
            yield Key(table, (self._column,), is_unique=self._flag("unique"))
        elif self.foreign_key:
            yield Key(table, (self._column,), is_foreign=True)

    @property
    def _maker(self) -> str:
        return ir.last_name(self._declaration.value)

    def _flag(self, option: str) -> bool:
        return self._options.get(option, _OFF) != _OFF

    def _is_enum(self) -> bool:
        types = (self._program.symbol_of(self._declaration.path, node) for node in self._annotation)
        return any(self._program.derives_from(symbol, "enum.") for symbol in types if symbol)

    def _calls(self) -> Iterator[ir.Call]:
        """The calls that describe it: its value, those inside that, and `Annotated` aliases."""
        path = self._declaration.path
        aliases = (self._program.follow(path, one)[1] for one in self._annotation)
        waiting = [
            *(part for alias in aliases for part in parts_of(alias)),
            self._declaration.value,
        ]
        for node in waiting:
            if isinstance(node, ir.Call) and ir.last_name(node) in COLUMNS:
                waiting += [*node.arguments[:1], *filter(None, [node.keywords.get("sa_column")])]
                yield node


def keys_among(model: Model, arguments: Iterable[Node]) -> Iterator[Key]:
    for call in arguments:
        kind = ir.last_name(call)
        if isinstance(call, ir.Call) and kind in _KEYS:
            parts = [_undirected(argument) for argument in call.arguments[kind == "Index" :]]
            names = [name for part in parts for name in names_in(part)]
            columns = tuple(getattr(model.fields.get(name), "column", name) for name in names)
            is_read = len(columns) >= len(parts)
            yield Key(model.table, columns if is_read else (), is_unique=kind != "Index")


def _undirected(node: Node) -> Node:
    """`Book.title` for `Book.title.desc()`."""
    if isinstance(node, ir.Call) and isinstance(node.callee, ir.Attribute):
        return node if node.arguments else _undirected(node.callee.owner)
    return node


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def parts_of(node: Node | None) -> list[Node]:
    """The pieces of an expression: `Mapped`, `list` and `Step` in `Mapped[list[Step]]`."""
    inner: Iterable[Node | None]
    if isinstance(node, ir.Operation):
        inner = node.operands
    elif isinstance(node, ir.Items):
        inner = node.items
    elif isinstance(node, ir.Call) and ir.last_name(node) not in COLUMNS:
        inner = (getattr(node.callee, "owner", None), *node.arguments)
    else:
        return [node] if node else []
    return [part for one in inner for part in parts_of(one)]
