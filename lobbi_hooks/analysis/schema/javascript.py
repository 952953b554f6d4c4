"""The models and indexes that JS/TS files declare for their ORMs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import Field, Model, Shape
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript.migrations import schema_changes_of
from lobbi_hooks.languages.javascript.queries import TableClue
from lobbi_hooks.languages.javascript.tables import Column, Entity, entities_of
from lobbi_hooks.languages.source import Role
from lobbi_hooks.languages.sql import Key, Statement
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

ENTITIES = Extractor(
    name="javascript-entities",
    language=JAVASCRIPT,
    extract=entities_of,
    returns=tuple[Entity, ...],
    reads_excluded=True,
)
JS_MIGRATIONS = Extractor(
    name="javascript-migrations",
    language=JAVASCRIPT,
    extract=schema_changes_of,
    returns=tuple[Statement, ...],
    roles=frozenset({Role.SOURCE, Role.MIGRATION}),
    reads_excluded=True,
)

_SUFFIX = r"(?<=.)(repository|repo|model|entity|table|schema)$"
_PLURAL = r"(ies|y|(?<=[sxh])es|(?<=[sxh])e|(?<!s)s)$"
_DEEPEST = 10


def folded(name: str) -> str:
    """The same for `ownerId` and `owner_id`, between which a naming strategy may choose."""
    return name.lower().replace("_", "")


def _stem(name: str) -> str:
    """The same for `Category`, `categories` and `categoryRepository`."""
    return re.sub(_PLURAL, "", re.sub(_SUFFIX, "", folded(name)))


def nearest(path: str, candidates: Sequence[tuple[str, Model]]) -> Model | None:
    """Of several models with one name, that whose file shares most folders with the script."""

    def nearness(found: tuple[str, Model]) -> int:
        pairs = zip(found[0].split("/"), path.split("/"), strict=False)
        return next((depth for depth, (one, other) in enumerate(pairs) if one != other), 99)

    return max(candidates, key=nearness)[1] if candidates else None


class JsModels:
    """Use as `project.once(JsModels)`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        declared = [(path, one) for path, its in project.facts(ENTITIES).items() for one in its]
        self._entities = {Symbol(path, one.holder): one for path, one in declared}
        self._by_symbol: dict[Symbol, Model] = {}
        self._by_stem: dict[str, list[tuple[str, Model]]] = defaultdict(list)
        self.keys: list[Key] = []
        self.lazy: dict[str, Model] = {}
        """By the name of each relation that queries when it is awaited."""
        for path, entity in declared:
            if not entity.is_abstract:
                self._add(path, entity)

    def held_by(self, path: str, table: TableClue, orm: str) -> Model | None:
        """The model that an expression is seen to be, or to be an instance of."""
        reference = (table.reference or "").removesuffix("()")
        symbol = self._project.once(JsSymbols).declared(path, reference) if self._entities else None
        model = self._by_symbol.get(symbol) if symbol else None
        return model if model and model.orm == orm else None

    def named(self, path: str, name: str, orm: str) -> Model | None:
        alike = [one for one in self._by_stem.get(_stem(name), ()) if one[1].orm == orm]
        return nearest(path, [one for one in alike if one[1].name == name] or alike)

    def respelt(self, key: Key) -> Iterator[Key]:
        """A migration's key, in the names of each model that may map its table."""
        for _, model in self._by_stem.get(_stem(key.table), ()):
            if (own := _on(model, key)) != key:
                yield own

    def _add(self, path: str, entity: Entity) -> None:
        lineage = list(self._lineage(path, entity))
        table = (entity.table or entity.name).lower()
        model = Model(name=entity.name, orm=entity.orm, table=table)
        columns = [(home, column) for home, one in reversed(lineage) for column in one.columns]
        own = {folded(o.name): o for _, o in columns if not o.marks & {"one", "many"}}
        for home, column in columns:
            # A relation's key may also be declared as a column of its own.
            twin = own.get(folded(column.stored_as or f"{column.name}Id"))
            model.fields[column.name] = field = _field(home, model, column, twin)
            if "lazy" in column.marks and field.shape is not Shape.COLUMN:
                self.lazy[column.name] = model
            if column.marks & {"primary", "unique", "index", "foreign"} and field.column:
                is_unique = bool(column.marks & {"primary", "unique"})
                is_foreign = not is_unique and "index" not in column.marks
                self.keys.append(Key(table, (field.column,), "", is_unique, is_foreign))
        self.keys += (_on(model, key) for _, one in lineage for key in one.keys)
        self._by_symbol[Symbol(path, entity.holder)] = model
        for stem in {_stem(entity.name), _stem(table)}:
            self._by_stem[stem].append((path, model))

    def _lineage(self, path: str, entity: Entity) -> Iterator[tuple[str, Entity]]:
        symbols, base = self._project.once(JsSymbols), entity.base
        yield path, entity
        for _ in range(_DEEPEST):
            symbol = symbols.resolve(path, base)
            if symbol is None or (defined := symbols.definition(symbol)) is None:
                return
            path, base = symbol.path, defined.result
            yield from [(path, self._entities[symbol])] if symbol in self._entities else ()


def _field(path: str, model: Model, column: Column, twin: Column | None) -> Field:
    marks = column.marks
    shape = Shape.MANY if "many" in marks else Shape.ONE if "one" in marks else Shape.COLUMN
    stored = column.stored_as or column.name
    if shape is not Shape.COLUMN:
        key = (twin.stored_as or twin.name) if twin else column.stored_as or f"{column.name}Id"
        stored = key if shape is Shape.ONE and marks & {"foreign", "column"} else ""
    return Field(
        name=column.name,
        site=Site(path, column.line, column.line, f"{model.name}.{column.name}"),
        owner=model.name,
        orm=model.orm,
        shape=shape,
        table=model.table,
        column=stored.lower(),
        references="?" if "foreign" in marks else "",
        is_primary="primary" in marks,
        is_coarse="coarse" in marks,
        is_heavy="heavy" in marks,
    )


def _on(model: Model, key: Key) -> Key:
    fields = [field for field in model.fields.values() if field.column]
    names = {folded(name): field.column for field in fields for name in (field.column, field.name)}
    columns = tuple(names.get(folded(column), column.lower()) for column in key.columns)
    return replace(key, table=model.table, columns=columns)
