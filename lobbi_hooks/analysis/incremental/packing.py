"""Observations as plain data for the cache, with models and fields by their number."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, cast, get_type_hints

from msgspec import Struct, msgpack
from msgspec.structs import astuple

from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.orm_interpreter import effects, values
from lobbi_hooks.analysis.orm_interpreter.effects import Observations
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import Field, Model
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import digest

_RECORDS: tuple[type[Struct], ...] = (
    *(Site, Symbol, values.Loading, values.Row, values.Query, values.Condition),
    *(effects.Step, effects.Effect, effects.Repeat, effects.Waste, effects.Sent, effects.Use),
)
_KINDS: tuple[type, ...] = (tuple, list, set, frozenset, dict, Field, Model, *_RECORDS)
_TAGS = {kind: tag for tag, kind in enumerate(_KINDS)}
_PLAIN = frozenset({str, int, float, bool, type(None)})
_CHANGEABLE = frozenset({list, set, dict})
_WITH_RECORDS = ("repeats", "stalls", "searches", "wastes", "sent", "prefetched", "uses")
_PLAIN_PARTS = {
    n: kind for n, kind in get_type_hints(Observations).items() if n not in _WITH_RECORDS
}
_Row = tuple[int, list[int], list[Any]]
"""A value's kind, the places of its items that are the numbers of earlier rows, and its items."""
_DECODER = msgpack.Decoder(tuple[(list[_Row], *_PLAIN_PARTS.values())])  # type: ignore[misc]


class Packer:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._parts = list(_parts_of(schema))
        self._numbers = {part: number for number, part in enumerate(self._parts)}
        self._stand_ins: dict[tuple[str, ...], Model] = {}
        self._makers: list[Callable[[list[Any]], object]] = [
            *(tuple, list, set, frozenset, dict, self._part, self._part),
            *map(_maker, _RECORDS),
        ]

    def schema_digest(self) -> str:
        """Of all that the interpreter can learn from the schema. It has no use for lines."""
        schema = self._schema
        facts = [
            [[*(vars(part) | _stable(part)).values()] for part in self._parts],
            {symbol: schema.model(symbol) for symbol in schema.symbols},
            [schema.django.user, schema.django.labels, schema.tables, dict(schema.columns)],
        ]
        keys = [schema.indexes.keys_of(table) for table in schema.indexes.tables]
        return digest(msgpack.encode([self._rows(facts), keys]).hex())

    def pack(self, seen: Observations) -> bytes:
        rows = self._rows([getattr(seen, name) for name in _WITH_RECORDS])
        return msgpack.encode([rows, *(getattr(seen, name) for name in _PLAIN_PARTS)])

    def unpack(self, data: bytes) -> Observations:
        rows, *plain = _DECODER.decode(data)
        made: list[Any] = []
        for tag, places, items in rows:
            for at in places:
                items[at] = made[items[at]]
            made.append(self._makers[tag](items))
        names = (*_WITH_RECORDS, *_PLAIN_PARTS)
        return Observations(**dict(zip(names, (*made[-1], *plain), strict=True)))

    def _rows(self, whole: object) -> list[_Row]:
        """One for each value within it, and last for itself. Equal values share a row."""
        rows: list[_Row] = []
        shared: dict[object, int] = {}

        def number(value: Any) -> int:
            kind = dict if type(value) is defaultdict else type(value)
            is_shared = kind not in _CHANGEABLE
            if is_shared and (known := shared.get(value)) is not None:
                return known
            items, places = list(self._items(value)), []
            for at, one in enumerate(items):
                if type(one) in _TAGS or type(one) is defaultdict:
                    items[at] = number(one)
                    places.append(at)
                elif type(one) not in _PLAIN:
                    items[at] = None  # such as a query's session, which matters only during a run
            rows.append((_TAGS[kind], places, items))
            if is_shared:
                shared[value] = len(rows) - 1
            return len(rows) - 1

        number(whole)
        return rows

    def _items(self, value: Any) -> Iterable[object]:
        kind = type(value)
        if isinstance(value, Struct):
            return astuple(value)
        if kind is Field or kind is Model:
            if kind is Model and value not in self._numbers:
                return value.name, value.orm, value.table
            return [self._numbers[value]]
        return map(list, value.items()) if isinstance(value, dict) else cast("list[object]", value)

    def _part(self, items: list[Any]) -> Model | Field:
        """By number; or a model that stands for a library's or for a bare table, by its names."""
        if len(items) == 1:
            number: int = items[0]
            return self._parts[number]
        name, orm, table = items
        return self._stand_ins.setdefault(tuple(items), Model(name=name, orm=orm, table=table))


def with_lines_moved(data: bytes, moves: Mapping[str, Mapping[int, int]]) -> bytes | None:
    """Packed observations with new numbers for the lines of some files. None if one has none."""
    rows, *rest = _DECODER.decode(data)
    plain = dict(zip(_PLAIN_PARTS, rest, strict=True))
    try:
        for tag, _, items in rows:
            if tag == _TAGS[Site] and (lines := moves.get(items[0])):
                items[1:3] = lines[items[1]], lines[items[2]]
        plain["handfuls"] = [
            (path, moves[path][line] if path in moves else line) for path, line in plain["handfuls"]
        ]
    except KeyError:
        return None
    return msgpack.encode([rows, *plain.values()])


def _maker(kind: type[Struct]) -> Callable[[list[Any]], object]:
    names = kind.__struct_fields__
    if kind.__match_args__ == names:
        return lambda items: kind(*items)
    return lambda items: kind(**dict(zip(names, items, strict=True)))


def _stable(part: Model | Field) -> dict[str, object]:
    if isinstance(part, Field):
        return {"site": part.site.path, "shape": part.shape.name, "strategy": part.strategy.name}
    return {"managers": {name: one.symbol for name, one in part.managers.items()}}


def _parts_of(schema: Schema) -> Iterator[Model | Field]:
    """Every model and field that can be reached, in an order that the schema alone decides."""
    waiting: list[Model | Field | None] = [*map(schema.model, schema.symbols), *schema.models]
    waiting += [schema.django.user, *schema.django.labels.values(), *schema.tables.values()]
    waiting += (field for columns in schema.columns.values() for field in columns.values())
    return filter(None, reachable(waiting, _linked))


def _linked(part: Model | Field | None) -> Iterable[Model | Field | None]:
    if isinstance(part, Field):
        return [part.target]
    return (*part.fields.values(), *part.lookups.values()) if part else ()
