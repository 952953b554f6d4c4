"""The schema as one interpreter sees it: each model, field and table that it asks for is noted."""

from collections.abc import Callable, ItemsView, Iterator, Mapping, Set, ValuesView
from contextlib import contextmanager
from typing import Any, cast

from lobbi_hooks.analysis.incremental.schema_parts import SchemaParts
from lobbi_hooks.analysis.schema.model import Field, Model
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.analysis.symbols import Symbol

_FIELD_TABLES = ("fields", "lookups", "relations")


class WatchedSchema(Schema):
    def __init__(self, parts: SchemaParts) -> None:
        self._parts, self._shared = parts, parts.schema
        self._raw = self._shared._raw
        self.has_models = self._shared.has_models
        self.asked: set[tuple[str, ...]] = set()
        """Takes the dependency keys. Each run gives its own."""
        self.answers: dict[str, Callable[..., object]] = {
            "model": lambda *symbol: self._shared.model(Symbol(*symbol)),
            "named": self._shared.named_after,
            "holder": self._shared.holder_of,
            "looked-up": self._shared.looked_up,
            "library-model": self._shared.of_library,
            "table": self._shared.table,
            "column": self._shared.column,
            "keys": self._shared.indexes.unique_keys,
            "field": lambda table, model, name: self._fields(table, model).get(name),
            "fields": lambda table, model: [*map(list, self._fields(table, model).items())],
        }
        """By the kind of key."""

    def _fields(self, table: str, model: str) -> Mapping[str, Field]:
        return getattr(self._parts.by_name.get(model), table, {})

    def _ask(self, *key: str) -> Any:
        self.asked.add(key)
        return self.answers[key[0]](*key[1:])

    def model(self, symbol: Symbol) -> Model | None:
        self.asked.add(("model", symbol.path, symbol.name))
        return self._shared.model(symbol)

    def named_after(self, variable: str) -> list[Model]:
        return cast("list[Model]", self._ask("named", variable))

    def holder_of(self, collection: str) -> Model | None:
        return cast("Model | None", self._ask("holder", collection))

    def looked_up(self, function: str, *words: str) -> Model | None:
        return cast("Model | None", self._ask("looked-up", function, *words))

    def of_library(self, dotted: str) -> Model | None:
        model = self._shared.of_library(dotted)
        if model:  # or else no schema has one of that name
            self.asked.add(("library-model", dotted))
        return model

    def table(self, name: str) -> Model | None:
        return cast("Model | None", self._ask("table", name))

    def column(self, table: str, name: str) -> Field | None:
        return cast("Field | None", self._ask("column", table, name))

    def identifies(self, table: str, fixed: Set[str]) -> bool:
        self.asked.add(("keys", table))
        return self._shared.identifies(table, fixed)

    @contextmanager
    def watching_fields(self) -> Iterator[None]:
        """Values hold the models themselves, so these are given tables that note each look-up."""
        tables = [
            (part, table, getattr(part, table))
            for part in self._parts.names
            if isinstance(part, Model)
            for table in _FIELD_TABLES
        ]
        for model, table, fields in tables:
            setattr(model, table, _Fields(self, table, self._parts.names[model], fields))
        try:
            yield
        finally:
            for model, table, fields in tables:
                setattr(model, table, fields)


class _Fields(Mapping[str, Field]):
    def __init__(
        self, schema: WatchedSchema, table: str, model: str, fields: Mapping[str, Field]
    ) -> None:
        self._schema, self._table, self._model, self._fields = schema, table, model, fields

    def get(self, name: str, default: Any = None) -> Any:
        self._schema.asked.add(("field", self._table, self._model, name))
        return self._fields.get(name, default)

    def __getitem__(self, name: str) -> Field:
        return cast("Field", self.get(name)) or self._fields[name]

    def _whole(self) -> Mapping[str, Field]:
        self._schema.asked.add(("fields", self._table, self._model))
        return self._fields

    def __iter__(self) -> Iterator[str]:
        return iter(self._whole())

    def __len__(self) -> int:
        return len(self._whole())

    def items(self) -> ItemsView[str, Field]:
        return self._whole().items()

    def values(self) -> ValuesView[Field]:
        return self._whole().values()
