"""Observations as plain data for the cache, with models and fields by their names."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, cast, get_type_hints

from msgspec import Struct, msgpack
from msgspec.structs import astuple

from lobbi_hooks.analysis.incremental.schema_parts import SchemaParts
from lobbi_hooks.analysis.orm_interpreter import effects, values
from lobbi_hooks.analysis.orm_interpreter.effects import Observations
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import Field, Model
from lobbi_hooks.analysis.symbols import Symbol

_RECORDS: tuple[type[Struct], ...] = (
    *(Site, Symbol, values.Loading, values.Row, values.Query, values.Condition),
    *(effects.Step, effects.Effect, effects.Repeat, effects.Waste, effects.Sent, effects.Use),
)
_KINDS: tuple[type, ...] = (tuple, list, set, frozenset, dict, Field, Model, *_RECORDS)
_TAGS = {kind: tag for tag, kind in enumerate(_KINDS)}
_PLAIN = frozenset({str, int, float, bool, type(None)})
_CHANGEABLE = frozenset({list, set, dict})
_WITH_RECORDS = ("repeats", "stalls", "searches", "wastes", "sent", "prefetched", "uses")
_Row = tuple[int, list[int], list[Any]]
"""A value's kind, the places of its items that are the numbers of earlier rows, and its items."""
_ROWS = msgpack.Decoder(list[_Row])
_PLAIN_PARTS: dict[str, msgpack.Decoder[Any]] = {
    name: msgpack.Decoder(kind)
    for name, kind in get_type_hints(Observations).items()
    if name not in _WITH_RECORDS
}

Packed = dict[str, bytes]
"""Each attribute of `Observations` that is not empty."""


class KeptObservations(Observations):
    """Those of many runs. An attribute is unpacked on first use: a gate needs only some."""

    def __init__(self, packer: "Packer", runs: Sequence[Packed]) -> None:
        self._packer, self._runs = packer, runs

    def __getattr__(self, name: str) -> Any:
        total = {name: getattr(Observations(), name)}
        for seen in self._runs:
            if name in seen:
                _merge(total, {name: self._packer.unpack(name, seen[name])})
        return vars(self).setdefault(name, total[name])


class Packer:
    def __init__(self, parts: SchemaParts) -> None:
        self._parts = parts
        self._stand_ins: dict[tuple[str, ...], Model] = {}
        self._makers: list[Callable[[list[Any]], object]] = [
            *(tuple, list, set, frozenset, dict, self._part, self._part),
            *map(_maker, _RECORDS),
        ]

    def pack(self, seen: Observations) -> Packed:
        return {
            name: msgpack.encode(value if name in _PLAIN_PARTS else self._rows(value))
            for name, value in vars(seen).items()
            if value
        }

    def unpack(self, name: str, data: bytes) -> Any:
        if name in _PLAIN_PARTS:
            return _PLAIN_PARTS[name].decode(data)
        made: list[Any] = []
        for tag, places, items in _ROWS.decode(data):
            for at in places:
                items[at] = made[items[at]]
            made.append(self._makers[tag](items))
        return made[-1]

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
            for at, item in enumerate(items):
                if type(item) in _TAGS or type(item) is defaultdict:
                    items[at] = number(item)
                    places.append(at)
                elif type(item) not in _PLAIN:
                    items[at] = None  # such as a query's session, which matters only during a run
            rows.append((_TAGS[kind], places, items))
            if is_shared:
                shared[value] = len(rows) - 1
            return len(rows) - 1

        number(whole)
        return rows

    def _items(self, value: Any) -> Iterable[object]:
        kind = type(value)
        if kind is Field or kind is Model:
            if kind is Model and value not in self._parts.names:
                return value.name, value.orm, value.table
            return [self._parts.names[value]]
        if isinstance(value, Struct):
            return astuple(value)
        return map(list, value.items()) if isinstance(value, dict) else cast("list[object]", value)

    def _part(self, items: list[Any]) -> Model | Field:
        """By its name; or a model that stands for a library's or a bare table, by its traits."""
        if len(items) == 1:
            return self._parts.by_name[items[0]]
        name, orm, table = items
        return self._stand_ins.setdefault(tuple(items), Model(name=name, orm=orm, table=table))


def with_lines_moved(seen: Packed, moves: Mapping[str, Mapping[int, int]]) -> Packed | None:
    """With new numbers for the lines of some files. None if a line has none."""
    paths = [path.encode() for path in moves]
    names = (*_WITH_RECORDS, "handfuls")
    holding = (name for name in names if any(path in seen.get(name, b"") for path in paths))
    try:
        return seen | {name: msgpack.encode(_moved(name, seen[name], moves)) for name in holding}
    except KeyError:
        return None


def _moved(name: str, data: bytes, moves: Mapping[str, Mapping[int, int]]) -> object:
    if name == "handfuls":
        loops = msgpack.decode(data)
        return [(path, moves[path][line] if path in moves else line) for path, line in loops]
    rows = _ROWS.decode(data)
    for tag, _, items in rows:
        if tag == _TAGS[Site] and (lines := moves.get(items[0])):
            items[1:3] = lines[items[1]], lines[items[2]]
    return rows


def _maker(kind: type[Struct]) -> Callable[[list[Any]], object]:
    names = kind.__struct_fields__
    if kind.__match_args__ == names:
        return lambda items: kind(*items)
    return lambda items: kind(**dict(zip(names, items, strict=True)))


def _merge(total: dict[Any, Any], part: dict[Any, Any]) -> None:
    for key, value in part.items():
        if key not in total or value is None:
            total[key] = value
        elif type(value) is set:
            total[key] |= value
        elif type(value) is list:
            total[key] += value
        elif value:
            _merge(total[key], value)
