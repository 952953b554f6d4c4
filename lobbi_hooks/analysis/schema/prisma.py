"""The models and indexes that Prisma schemas declare."""

from collections import defaultdict
from collections.abc import Iterator

from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.javascript import nearest
from lobbi_hooks.analysis.schema.model import PRISMA, Field, Model, Shape
from lobbi_hooks.languages import prisma
from lobbi_hooks.languages.prisma import PrismaField, PrismaModel, PrismaSchema
from lobbi_hooks.languages.sql import Key
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

PRISMA_SCHEMAS = Extractor(
    name="prisma-schema",
    language=prisma.PRISMA,
    extract=prisma.schema_of,
    returns=PrismaSchema,
    reads_excluded=True,
)


class PrismaModels:
    """Use as `project.once(PrismaModels)`."""

    def __init__(self, project: Project) -> None:
        schemas = project.facts(PRISMA_SCHEMAS)
        self._coarse = {"Boolean", *(name for one in schemas.values() for name in one.enums)}
        self._names = {model.name for one in schemas.values() for model in one.models}
        # Whatever the schema says, MySQL indexes the foreign keys that it enforces.
        self._on_mysql = any(
            one.settings.get("provider") == "mysql" and one.settings.get("relationMode") != "prisma"
            for one in schemas.values()
        )
        self._by_accessor: dict[str, list[tuple[str, Model]]] = defaultdict(list)
        self._parents: dict[tuple[str, str], str] = {}
        self.keys: list[Key] = []
        for path, schema in schemas.items():
            for declared in schema.models:
                model = Model(name=declared.name, orm=PRISMA, table=declared.table.lower())
                model.fields = {f.name: self._field(path, declared, f) for f in declared.fields}
                self._by_accessor[accessor_of(model)].append((path, model))
                self.keys += self._keys(declared, model)
                self._parents |= {
                    (model.name, f.name): f.kind for f in declared.fields if f.keyed_by
                }

    def model(self, path: str, accessor: str) -> Model | None:
        """What `prisma.<accessor>` means in a script: of several, the nearest schema's."""
        return nearest(path, self._by_accessor.get(accessor, ()))

    def parent(self, path: str, model: Model, relation: str) -> Model | None:
        """The model that a relation leads to, if this side holds the foreign key."""
        name = self._parents.get((model.name, relation), "")
        return self.model(path, name[:1].lower() + name[1:])

    def _field(self, path: str, model: PrismaModel, field: PrismaField) -> Field:
        is_relation = field.kind in self._names
        shape = Shape.MANY if field.is_list else Shape.ONE
        return Field(
            name=field.name,
            site=Site(path, field.line, field.line, f"{model.name}.{field.name}"),
            owner=model.name,
            orm=PRISMA,
            shape=shape if is_relation else Shape.COLUMN,
            table=model.table.lower(),
            column="" if is_relation else field.column.lower(),
            references=next((one.kind for one in model.fields if field.name in one.keyed_by), ""),
            is_primary=any(key.kind == "id" and key.fields == (field.name,) for key in model.keys),
            is_coarse=field.kind in self._coarse or field.is_list,
            is_heavy=field.is_long or field.kind in ("Json", "Bytes"),
        )

    def _keys(self, declared: PrismaModel, model: Model) -> Iterator[Key]:
        def columns(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(
                model.fields[name].column if name in model.fields else name for name in names
            )

        if declared.is_view:
            yield Key(model.table, ())
        for key in (one for one in declared.keys if one.kind != "fulltext"):
            yield Key(model.table, columns(key.fields), is_unique=key.kind != "index")
        for field in (one for one in declared.fields if one.keyed_by and self._on_mysql):
            yield Key(model.table, columns(field.keyed_by))


def accessor_of(model: Model) -> str:
    return model.name[:1].lower() + model.name[1:]
