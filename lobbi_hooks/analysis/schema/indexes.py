"""The indexes of each table once every migration and SQL file has run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from graphlib import CycleError, TopologicalSorter

from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.django import DjangoModels
from lobbi_hooks.analysis.schema.model import Field
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.python.migrations import MODEL, Migration, migration_of
from lobbi_hooks.languages.source import Role
from lobbi_hooks.languages.sql import SQL, Key, Statement, statements_in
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
        """Of the tables that SQL files create."""
        self._django = django
        made: list[Key] = []
        for path, change in _changes(project):
            if change.kind == "drop":
                (gone,) = change.keys
                made = [
                    one
                    for one in made
                    if (one.name != gone.name if gone.name else one.table != gone.table)
                ]
            else:
                made += (self._on_table(path, key) for key in change.keys)
            site = Site(path, change.line, change.line)
            for name, is_boolean in change.columns.items():
                column = Field(
                    name=name, site=site, table=change.table, column=name, is_coarse=is_boolean
                )
                self.columns[change.table][name] = column
        self._keys: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for key in (*declared, *made):
            self._keys[key.table].append(key.columns)

    def _on_table(self, path: str, key: Key) -> Key:
        if not key.table.startswith(MODEL):
            return key
        model = self._django.labelled(key.table.removeprefix(MODEL), path)
        columns = tuple(getattr(model.lookup(name), "column", name) for name in key.columns)
        return Key(model.table, columns, key.name)

    def serves(self, table: str, column: str, fixed: Set[str] = frozenset()) -> bool:
        """Whether an index leads with the column, or with columns that the query has `fixed`.

        True also if the table has an index that could not be read.
        """
        return any(
            not key or (column in key and fixed >= set(key[: key.index(column)]))
            for key in self._keys.get(table, ())
        )


def _changes(project: Project) -> Iterator[tuple[str, Statement]]:
    for path, statements in project.facts(SQL_FILES).items():
        yield from ((path, one) for one in statements)
    migrations = project.facts(MIGRATIONS)
    for path in _in_order(migrations):
        yield from ((path, one) for one in migrations[path].changes)


def _in_order(migrations: Mapping[str, Migration]) -> list[str]:
    paths = {one.revision: path for path, one in migrations.items() if one.revision}
    earlier = {p: [paths[r] for r in one.follows if r in paths] for p, one in migrations.items()}
    try:
        return list(TopologicalSorter(earlier).static_order())
    except CycleError:
        return list(migrations)
