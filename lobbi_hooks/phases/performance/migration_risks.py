"""The operations in a project's migrations that would do harm to a table that has rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import Struct

from lobbi_hooks.analysis.schema.history import MigratedTable, apply, histories
from lobbi_hooks.languages.sql.operations import Operation, Operations
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.project import Project

_RECENT = 3
"""So many of a folder's last migrations may be yet to run, for all that one tree shows."""
_FILLED = {"default", "stored default", "computed"}
_INDEXED = {"index", "unique"}
_RESIZABLE = (None, "text", "numeric", "timestamp")
_ON_DATABASES = {
    **dict.fromkeys(("index", "rewrite"), frozenset({"postgresql"})),
    # MySQL fills old rows with a zero or an empty string.
    **dict.fromkeys(("required", "unfilled"), frozenset({"postgresql", "sqlite"})),
}
_COMMENT = r"(?m)(^|\s)(#|//).*"


class Risk(Struct, frozen=True, array_like=True):
    kind: str
    path: str
    framework: str
    step: Operation
    origin: str
    """The name under which its table was made."""
    is_recent: bool
    is_sure: bool
    is_squashed: bool

    @property
    def identity(self) -> tuple[str, ...]:
        step = self.step
        return self.kind, step.table, step.column, step.name if self.kind == "live" else ""


class Risks(Struct, frozen=True):
    found: list[Risk]
    made: dict[str, int]
    """How often each table is made or emptied."""


def risks_in(project: Project, paths: Iterable[str], settings: Iterable[str]) -> Risks:
    """`settings` are the files that may name the database."""
    texts = {
        setting: project.snapshot.read_any_size(setting).decode(errors="replace")
        for setting in settings
    }
    named = {path: _databases(re.sub(_COMMENT, "", text)) for path, text in texts.items()}
    found: list[Risk] = []
    made: Counter[str] = Counter()
    for folder, history in histories(project, paths):
        beside = (value for path, value in named.items() if path.startswith(f"{folder}/"))
        databases = _databases(folder) or set().union(*beside) or set().union(*named.values())
        tables: dict[str, MigratedTable] = {}
        own: list[Risk] = []
        for age, (path, migration) in enumerate(history.items(), -len(history)):
            own += _of_migration(path, migration, tables, made, is_recent=age >= -_RECENT)
        found += (
            risk
            for risk in own
            if not databases or databases & _ON_DATABASES.get(risk.kind, databases)
            if risk.kind not in ("drop", "rename") or _stays_gone(risk.step, tables)
        )
    return Risks(found, dict(made))


def _databases(text: str) -> set[str]:
    return {
        name for name, words in vocabulary().database_marks.items() if re.search(words, text, re.I)
    }


def _stays_gone(step: Operation, tables: dict[str, MigratedTable]) -> bool:
    """A column that goes with its table is not told apart."""
    table = tables.get(step.table)
    return bool(table and step.column not in table.columns) if step.column else table is None


def _of_migration(
    path: str,
    migration: Operations,
    tables: dict[str, MigratedTable],
    made: Counter[str],
    *,
    is_recent: bool,
) -> Iterator[Risk]:
    real = [operation for operation in migration.steps if "state" not in operation.flags]
    new = {
        name
        for operation in real
        if operation.kind == "create"
        for name in (operation.table, operation.name)
        if name
    }
    made.update(new)
    writes = any(operation.kind == "write" for operation in real)
    unfilled, seen = set(), set()
    for step in migration.steps:
        table = tables.get(step.table) or MigratedTable(Operation("", step.table))
        origin, place = table.origin, (step.table, step.column)
        if step.kind == "empty":
            new.add(origin.table)
            made[origin.table] += 1
        elif step.kind == "add" and not writes and _FILLED.isdisjoint(step.flags):
            unfilled.add(place)
        is_idle = origin.table in new or "unmanaged" in origin.flags or "state" in step.flags
        kind = "" if is_idle else _harm(step, table, is_unfilled=place in unfilled)
        if kind and (kind, place) not in seen:
            seen |= set() if kind == "live" else {(kind, place)}
            # The code before it may have deleted the rows.
            is_late = any(
                operation.kind == "write" for operation in real if operation.line < step.line
            )
            is_sure = kind == "live" or not (is_late or "conditional" in step.flags)
            framework, is_squashed = migration.framework, bool(migration.replaces)
            yield Risk(kind, path, framework, step, origin.table, is_recent, is_sure, is_squashed)
        apply(tables, step)


def _harm(step: Operation, table: MigratedTable, *, is_unfilled: bool) -> str:
    flags, before = set(step.flags), table.columns.get(step.column)
    lacks_value = "required" in flags and not flags & _FILLED
    if step.kind == "add":
        is_repeated = flags >= {"unique", "default"} and "computed" not in flags
        harms = {"required": lacks_value, "repeated": is_repeated, "rewrite": "computed" in flags}
        harms["index"] = bool(flags & _INDEXED) and step.type not in ("foreignkey", "onetoonefield")
    elif step.kind == "alter":
        harms = {"unfilled": lacks_value and is_unfilled, "rewrite": _rewrites(before, step)}
        harms["index"] = bool(before and flags & _INDEXED and _INDEXED.isdisjoint(before.flags))
    else:
        # Django keeps a name that `db_column` or `db_table` gives.
        pinned = before if step.column else table.origin
        is_idle = step.kind == "rename" and pinned and pinned.kind != "rename" and pinned.name
        harms = {step.kind: step.kind in ("index", "drop", "rename", "live") and not is_idle}
    return next((kind for kind, holds in harms.items() if holds), "")


def _rewrites(before: Operation | None, after: Operation) -> bool:
    types = vocabulary().column_types
    old, new = types.get(before.type if before else ""), types.get(after.type)
    if before is None:
        return new not in _RESIZABLE
    if old == new == "text":
        is_unlimited = before.type in ("text", "textfield", "unicodetext")
        return (
            bool(after.size)
            and "text" not in after.type
            and (is_unlimited or after.size < before.size)
        )
    return bool(old and new and old != new)
