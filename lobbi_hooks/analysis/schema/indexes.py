"""The indexes of each table once every migration and SQL file has run."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from lobbi_hooks.analysis.program import UNITS, Site
from lobbi_hooks.analysis.schema.django import DjangoModels
from lobbi_hooks.analysis.schema.javascript import JS_MIGRATIONS, JsModels
from lobbi_hooks.analysis.schema.model import Field
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.python.migrations import ANY_TABLE, MODEL, Migration, migration_of
from lobbi_hooks.languages.source import Role
from lobbi_hooks.languages.sql import SQL, Key, Statement, statements_in
from lobbi_hooks.languages.sql.operations import Operations
from lobbi_hooks.languages.text import TextFile
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project


def _schema_statements(file: TextFile) -> tuple[Statement, ...]:
    return statements_in(file.text, queries=False)


MIGRATIONS = Extractor(
    name="python-migrations",
    language=PYTHON,
    extract=migration_of,
    returns=Migration,
    roles=frozenset({Role.MIGRATION}),
    reads_excluded=True,
)
SQL_FILES = Extractor(
    name="sql-schema",
    language=SQL,
    extract=_schema_statements,
    returns=tuple[Statement, ...],
    roles=frozenset({Role.SOURCE, Role.MIGRATION, Role.GENERATED}),
    reads_excluded=True,
)


class Indexes:
    def __init__(self, project: Project, declared: Iterable[Key], django: DjangoModels) -> None:
        self.columns: dict[str, dict[str, Field]] = defaultdict(dict)
        """Of the tables that SQL creates."""
        self._django = django
        made: list[Key] = []
        for path, change in _changes(project):
            made = _after(change, made, [self._on_table(path, key) for key in change.keys])
            self._add_columns(change, Site(path, change.line, change.line))
        self._keys: dict[str, list[Key]] = defaultdict(list)
        respelt = (one for key in made for one in project.once(JsModels).respelt(key))
        for key in (*declared, *made, *respelt):
            self._keys[key.table].append(key)

    def _on_table(self, path: str, key: Key) -> Key:
        if not key.table.startswith(MODEL):
            return key
        model = self._django.labelled(key.table.removeprefix(MODEL), path)
        columns = tuple(getattr(model.lookup(name), "column", name) for name in key.columns)
        return replace(key, table=model.table, columns=columns)

    def _add_columns(self, change: Statement, site: Site) -> None:
        for name, is_coarse in change.columns.items():
            self.columns[change.table][name] = Field(
                name=name, site=site, table=change.table, column=name, is_coarse=is_coarse
            )

    def serves(
        self, table: str, column: str, fixed: Set[str] = frozenset(), *, on_mysql: bool = False
    ) -> bool:
        """Whether an index leads with the column, or with columns that the query has `fixed`.

        True also if the table has an index that could not be read.
        """
        keys = (*self._keys.get(table, ()), *self._keys.get(ANY_TABLE, ()))
        return any(
            not names or (column in names and fixed >= set(names[: names.index(column)]))
            for names in (key.columns for key in keys if on_mysql or not key.is_foreign)
        )

    @property
    def tables(self) -> list[str]:
        return list(self._keys)

    def unique_keys(self, table: str) -> list[tuple[str, ...]]:
        """The columns of each."""
        return [key.columns for key in self.keys_of(table) if key.is_unique and key.columns]

    def keys_of(self, table: str) -> list[Key]:
        return self._keys.get(table, [])


def _after(change: Statement, keys: list[Key], named: list[Key]) -> list[Key]:
    if change.kind == "rename":
        return [_renamed(key, *named) for key in keys]
    if change.kind != "drop":
        keys += named
        return keys
    (gone,) = named
    if gone.name:
        return [key for key in keys if key.name != gone.name]
    return [key for key in keys if key.table != gone.table]


def _renamed(key: Key, old: Key, new: Key) -> Key:
    """`old` and `new` hold only what is renamed: an index's name, a table, or its one column."""
    if old.name:
        return replace(key, name=new.name) if key.name == old.name else key
    if key.table != old.table:
        return key
    names = dict(zip(old.columns, new.columns, strict=True))
    return replace(
        key, table=new.table, columns=tuple(names.get(column, column) for column in key.columns)
    )


def _changes(project: Project) -> Iterator[tuple[str, Statement]]:
    scripts = project.facts(SQL_FILES)
    for path in sorted(scripts, key=by_number):
        yield from ((path, statement) for statement in scripts[path])
    migrations = project.facts(MIGRATIONS)
    for path in in_order(migrations):
        yield from ((path, change) for change in migrations[path].changes)
    for path, changes in project.facts(JS_MIGRATIONS).items():
        yield from ((path, change) for change in changes)
    for path, unit in project.facts(UNITS).items():
        yield from ((path, definition) for definition in unit.definitions)


def by_number(path: str) -> str:
    """`V2` runs before `V10`."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path)


def in_order(migrations: Mapping[str, Migration | Operations]) -> list[str]:
    paths = {value.revision: path for path, value in migrations.items() if value.revision}
    earlier = {
        p: [paths[r] for r in value.follows if r in paths] for p, value in migrations.items()
    }
    try:
        return list(TopologicalSorter(earlier).static_order())
    except CycleError:
        return list(migrations)
