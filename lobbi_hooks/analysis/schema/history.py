"""A project's migrations in the order in which they run, and the tables that they leave."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.schema.indexes import by_number, in_order
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.python.operations import operations_of
from lobbi_hooks.languages.source import Role
from lobbi_hooks.languages.sql import SQL
from lobbi_hooks.languages.sql.operations import Operation, Operations, operations_in
from lobbi_hooks.languages.text import TextFile
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

SQL_MIGRATION = re.compile(r"(?i)migrat|(^|/)(drizzle/|V[\d._]+__)")
_OWN_FOLDER = r"(/[^/]+(?=/(migration|up)\.sql$))?/?[^/]+$"


def _of_script(file: TextFile) -> Operations:
    steps = tuple(operations_in(file.text)) if SQL_MIGRATION.search(file.path) else ()
    return Operations("prisma" if file.path.endswith("/migration.sql") else "sql", steps)


PYTHON_OPERATIONS = Extractor(
    name="python-operations",
    language=PYTHON,
    extract=operations_of,
    returns=Operations,
    roles=frozenset({Role.MIGRATION}),
    reads_excluded=True,
)
SQL_OPERATIONS = Extractor(
    name="sql-operations",
    language=SQL,
    extract=_of_script,
    returns=Operations,
    roles=frozenset({Role.SOURCE, Role.MIGRATION, Role.GENERATED}),
    reads_excluded=True,
)


def versions(project: Project, paths: Iterable[str]) -> list[str]:
    """What a result that depends on these files is cached by."""
    return [f"{path} {project.snapshot.content_id(path)}" for path in paths]


def histories(
    project: Project, paths: Iterable[str]
) -> Iterator[tuple[str, dict[str, Operations]]]:
    """Each folder with its migrations by path, as they run on a new database."""
    folders: dict[str, dict[str, Operations]] = defaultdict(dict)
    for path in sorted(paths, key=by_number):
        found = project.facts_of(PYTHON_OPERATIONS if PYTHON.claims(path) else SQL_OPERATIONS, path)
        if found and found.framework:
            folders[re.sub(_OWN_FOLDER, "", path, count=1)][path] = found
    for folder, every in folders.items():
        squashes = {
            name: operations.revision
            for operations in every.values()
            for name in operations.replaces
        }
        kept = {
            path: replace(
                operations, follows=tuple(squashes.get(name, name) for name in operations.follows)
            )
            for path, operations in every.items()
            if squashes.get(operations.revision, operations.revision) == operations.revision
        }
        yield folder, {path: kept[path] for path in in_order(kept)}


class MigratedTable(Struct):
    origin: Operation
    """What made it, or else first named it."""
    columns: dict[str, Operation] = {}
    """What last defined each."""


def apply(tables: dict[str, MigratedTable], step: Operation) -> None:
    if step.kind == "create":
        tables[step.table] = MigratedTable(step)
    elif step.kind == "drop" and not step.column:
        tables.pop(step.table, None)
    elif step.kind == "rename" and not step.column:
        tables[step.name] = tables.pop(step.table, MigratedTable(replace(step, name="")))
    elif step.column:
        columns = tables.setdefault(step.table, MigratedTable(Operation("", step.table))).columns
        before = columns.pop(step.column, step)
        if step.kind == "rename":
            columns[step.name] = before
        elif step.kind != "drop":
            columns[step.column] = step if step.type else before
