"""A lasting name for each model and field, and a description of it that holds no lines."""

import re
from operator import attrgetter

from msgspec import msgpack

from lobbi_hooks.analysis.schema.model import Field, Model
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.core.finding import digest
from lobbi_hooks.project.project import Project

Part = Model | Field

_LINKS = {"site", "target", "shape", "strategy", "fields", "lookups", "managers"}
_OF_FIELD, _OF_MODEL = (
    attrgetter(*(name for name in kind.__struct_fields__ if name not in _LINKS))
    for kind in (Field, Model)
)


class SchemaParts:
    """Use as `project.once(SchemaParts)`."""

    def __init__(self, project: Project) -> None:
        self.schema = schema = project.once(Schema)
        self.names: dict[Part, str] = {}
        waiting: list[tuple[str, Part | None]] = [("user", schema.django.user)]
        waiting[:0] = ((f"{at.path}:{at.name}", model) for at, model in schema.by_symbol.items())
        waiting += ((f"label {label}", model) for label, model in schema.django.labels.items())
        waiting += ((f"table {table}", model) for table, model in schema.tables.items())
        for table, columns in schema.columns.items():
            waiting += ((f"column {table} {column}", field) for column, field in columns.items())
        for name, part in waiting:
            if part is not None and part not in self.names:
                self.names[part] = name
                waiting += _linked(name, part)
        self.by_name = {name: part for part, name in self.names.items()}
        self._described: dict[Part, object] = {}

    def described(self, value: object) -> object:
        """What the interpreter can learn of an answer of the schema, short of asking for fields."""
        if isinstance(value, list):
            return list(map(self.described, value))
        if not isinstance(value, Field | Model):
            return value
        if value not in self._described:
            self._described[value] = self.names.get(value), self._traits(value)
        return self._described[value]

    def _traits(self, part: Part) -> object:
        if isinstance(part, Field):
            kind = part.shape.name, part.strategy.name
            return _OF_FIELD(part), kind, part.site.path, self.described(part.target)
        managers = [
            (name, declared.symbol, re.sub(r"line=\d+", "", repr(declared.value)))
            for name, declared in part.managers.items()
        ]
        return digest(repr((_OF_MODEL(part), managers)))

    def digest(self) -> str:
        """Of the whole schema."""
        schema, name_of = self.schema, self.names.get
        tables = [
            [(name, name_of(field)) for name, field in table.items()]
            for part in self.names
            if isinstance(part, Model)
            for table in (part.fields, part.lookups)
        ]
        tables += (
            [(f"{table} {column}", name_of(field)) for column, field in columns.items()]
            for table, columns in schema.columns.items()
        )
        models = [*map(schema.model, schema.by_symbol), *schema.django.labels.values()]
        keys = [(table, schema.indexes.unique_keys(table)) for table in schema.indexes.tables]
        parts = self.described([*self.names, *models, schema.django.user])
        return digest(msgpack.encode([parts, tables, keys, list(schema.django.labels)]).hex())


def _linked(name: str, part: Part) -> list[tuple[str, Part | None]]:
    if isinstance(part, Field):
        return [(f"{name}>", part.target)]
    fields = ((f"{name}.{key}", field) for key, field in part.fields.items())
    return [*fields, *((f"{name} {key}", field) for key, field in part.lookups.items())]
