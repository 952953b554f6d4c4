"""Every model and index of a project."""

from collections import defaultdict
from collections.abc import Set

from lobbi_hooks.analysis.program import Program
from lobbi_hooks.analysis.schema.alchemy_columns import snake_case
from lobbi_hooks.analysis.schema.django import DjangoModels
from lobbi_hooks.analysis.schema.indexes import Indexes
from lobbi_hooks.analysis.schema.javascript import JsModels
from lobbi_hooks.analysis.schema.model import DJANGO, SQL, Field, Model, Shape
from lobbi_hooks.analysis.schema.model_classes import model_classes
from lobbi_hooks.analysis.schema.prisma import PrismaModels
from lobbi_hooks.analysis.schema.sqlalchemy import AlchemyModels
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.project.project import Project


class Schema:
    """Use as `project.once(Schema)`."""

    def __init__(self, project: Project) -> None:
        program = project.once(Program)
        classes = model_classes(project).items()
        self.django = DjangoModels(program, (symbol for symbol, orm in classes if orm == DJANGO))
        alchemy = AlchemyModels(program, (symbol for symbol, orm in classes if orm != DJANGO))
        declared = [*self.django.keys, *alchemy.keys, *project.once(PrismaModels).keys]
        declared += project.once(JsModels).keys
        self.indexes = Indexes(project, declared, self.django)
        self.by_symbol = self.django.by_symbol | alchemy.by_symbol
        self.models = [one for one in self.by_symbol.values() if not one.is_abstract]
        self.has_models = bool(self.models)
        self.columns: dict[str, dict[str, Field]] = defaultdict(dict, self.indexes.columns)
        """By table and column."""
        self.tables = alchemy.tables
        for table in self.tables.values():
            self.columns[table.table].update(
                (field.column, field) for field in table.fields.values()
            )
        self._raw: dict[str, Model] = {}
        self._named: dict[str, list[Model]] = defaultdict(list)
        self._collections: dict[str, list[Model]] = defaultdict(list)
        self._heirs: dict[Symbol, list[Model]] = defaultdict(list)
        user = [self.django.user] if self.django.by_symbol else []
        for model in dict.fromkeys([*self.models, *user]):
            self._add(model, program)
        self._named["user"] = user or self._named["user"]

    def _add(self, model: Model, program: Program) -> None:
        snake = snake_case(model.name)
        for name in {snake, model.name.lower(), snake.removesuffix("s")}:
            self._named[name].append(model)
        for base in program.symbols.lineage(model.symbol)[1:] if model.symbol else ():
            self._heirs[base].append(model)
        for field in model.fields.values():
            if field.column and (field.shape is Shape.COLUMN or model.orm == DJANGO):
                self.columns[field.table].setdefault(field.column, field)
            elif field.shape is Shape.MANY and model.orm == DJANGO:
                self._collections[field.name].append(model)

    def model(self, symbol: Symbol) -> Model | None:
        """The model of a class; for an abstract one with a single heir, that heir."""
        found, heirs = self.by_symbol.get(symbol), self._heirs.get(symbol, [])
        return heirs[0] if found and found.is_abstract and len(heirs) == 1 else found

    def looked_up(self, function: str, *words: str) -> Model | None:
        """What Django's `get_model()` or `get_user_model()` gives."""
        return self.django.looked_up(function, [*words])

    def of_library(self, dotted: str) -> Model | None:
        return self.django.of_library(dotted)

    def table(self, name: str) -> Model | None:
        """One that SQLAlchemy's `Table` declares."""
        return self.tables.get(name)

    def column(self, table: str, name: str) -> Field | None:
        return self.columns.get(table, {}).get(name)

    def identifies(self, table: str, fixed: Set[str]) -> bool:
        """Whether at most one row has any given values in these columns."""
        return any(fixed >= set(columns) for columns in self.indexes.unique_keys(table))

    def raw_table(self, name: str) -> Model:
        """A stand-in for a table that SQL names, whose rows are plain values."""
        return self._raw.setdefault(name, Model(name=name, orm=SQL, table=name))

    def through(self, model: Model, field: Field) -> Model:
        """A stand-in for the model that joins the two sides of a many-to-many relation."""
        name = f"{model.name}.{field.name}.through"
        return self._raw.setdefault(name, Model(name=name, orm=DJANGO, table=field.table))

    def likely_owner(self, variable: str, attribute: str) -> Model | None:
        """The one model that a variable is named after and that has this relation."""
        owners = [
            m
            for m in self.named_after(variable)
            if getattr(m.fields.get(attribute), "shape", Shape.COLUMN) is not Shape.COLUMN
        ]
        return owners[0] if len(owners) == 1 else None

    def named_after(self, variable: str) -> list[Model]:
        return self._named.get(variable.lstrip("_"), [])

    def holder_of(self, collection: str) -> Model | None:
        """A Django model with this related manager, if all of that name hold the same rows."""
        holders = self._collections.get(collection, [])
        targets = {holder.fields[collection].target for holder in holders}
        return holders[0] if len(targets) == 1 else None
