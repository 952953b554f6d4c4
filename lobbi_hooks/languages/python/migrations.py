"""The indexes that Django's and Alembic's migrations, and SQL in other code, make and drop."""

import ast
from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.languages.python.module import PythonModule
from lobbi_hooks.languages.python.tree import argument, called_name, text_of
from lobbi_hooks.languages.sql import Key, Statement, looks_like_sql, statements_in

MODEL = "model:"
"""Starts the table of a key that a Django operation gives by its model, with fields as columns."""
ANY_TABLE = "?"
"""The table of a key that is made for a table whose name is worked out at run time."""

_UNDOING = ("downgrade", "backward", "reverse")
_CREATING = ("CREATE ", "create table", "create index", "create unique")


class Migration(Struct, frozen=True, array_like=True):
    revision: str
    follows: tuple[str, ...]
    """Alembic's `down_revision`. Django's migrations run in the order of their names."""
    changes: tuple[Statement, ...]


def migration_of(module: PythonModule) -> Migration:
    marks = {
        target.id: strings_in(module, value)
        for target, value in module.tree.assignments()
        if isinstance(target, ast.Name) and target.id in ("revision", "down_revision")
    }
    changes = (
        change
        for call in module.tree.nodes(ast.Call)
        if (read := _OPERATIONS.get(called_name(call))) and not undoes(module, call)
        for change in read(module, call)
    )
    revision, follows = "".join(marks.get("revision", ())), marks.get("down_revision", ())
    return Migration(revision, tuple(follows), tuple(changes))


def definitions_in(module: PythonModule) -> tuple[Statement, ...]:
    """The tables and indexes that the strings of an ordinary module create."""
    if not any(word in module.text for word in _CREATING):
        return ()
    return tuple(
        replace(statement, line=node.lineno + statement.line - 1)
        for node in module.tree.nodes(ast.Constant)
        if isinstance(node.value, str) and looks_like_sql(node.value)
        for statement in statements_in(node.value, queries=False)
        if statement.kind == "key"
    )


def undoes(module: PythonModule, call: ast.expr) -> bool:
    return any(word in module.tree.symbol(call).lower() for word in _UNDOING)


def strings_in(module: PythonModule, node: ast.expr | None) -> list[str]:
    inner = module.tree.subtree(module.names.value_of(node)) if node else []
    return [text for one in inner if (text := text_of(one))]


def name_at(module: PythonModule, call: ast.Call, position: int | None, *keywords: str) -> str:
    return "".join(strings_in(module, argument(call, position, *keywords))[:1]).lower()


def _made(*keys: Key) -> list[Statement]:
    return [Statement("key", keys=keys)]


def _sql(module: PythonModule, call: ast.Call) -> list[Statement]:
    texts = strings_in(module, argument(call, 0, "sql", "sqltext"))
    return [stmt for text in texts for stmt in statements_in(text, queries=False) if stmt.keys]


def _dropping(position: int) -> "_Operation":
    def dropped(module: PythonModule, call: ast.Call) -> list[Statement]:
        name = name_at(module, call, position, "name", "index_name", "constraint_name")
        return [Statement("drop", keys=(Key("", (), name),))] if name else []

    return dropped


def _django_index(module: PythonModule, call: ast.Call) -> list[Statement]:
    model, index = name_at(module, call, 0, "model_name"), argument(call, 1, "index", "constraint")
    if not model or not isinstance(index, ast.Call):
        return []
    fields = [argument(index, None, "fields"), *index.args]
    columns = tuple(name.lstrip("-") for field in fields for name in strings_in(module, field))
    return (
        _made(Key(MODEL + model, columns, name_at(module, index, None, "name"))) if columns else []
    )


def _django_rename(module: PythonModule, call: ast.Call) -> list[Statement]:
    old, new = name_at(module, call, 2, "old_name"), name_at(module, call, 1, "new_name")
    return [Statement("rename", keys=(Key("", (), old), Key("", (), new)))] if old else []


def table_of(module: PythonModule, call: ast.Call, position: int) -> tuple[str, int]:
    """The table of an Alembic operation, and the position of the argument that follows it."""
    withs = (ancestor for ancestor in module.tree.ancestors(call) if isinstance(ancestor, ast.With))
    for opened in (item.context_expr for node in withs for item in node.items):
        if isinstance(opened, ast.Call) and called_name(opened) == "batch_alter_table":
            return name_at(module, opened, 0, "table_name") or ANY_TABLE, position
    return name_at(module, call, position, "table_name") or ANY_TABLE, position + 1


def _alembic_index(module: PythonModule, call: ast.Call) -> list[Statement]:
    table, position = table_of(module, call, 1)
    columns = tuple(map(str.lower, strings_in(module, argument(call, position, "columns"))))
    # An expression such as `lower(name)` leaves it unknown what the index covers.
    plain = columns if all(map(str.isidentifier, columns)) else ()
    name = name_at(module, call, 0, "index_name", "constraint_name")
    return _made(Key(table, plain, name)) if plain or table != ANY_TABLE else []


def _alembic_table(module: PythonModule, call: ast.Call) -> list[Statement]:
    table, _ = table_of(module, call, 0)
    parts = (arg for arg in call.args if isinstance(arg, ast.Call))
    keys = (key for part in parts for key in _keys_in(module, table, part))
    return _made(*(key for key in keys if key.columns or table != ANY_TABLE))


def _keys_in(module: PythonModule, table: str, part: ast.Call) -> Iterator[Key]:
    """Those of one argument of `create_table` or `add_column`."""
    kind = called_name(part)
    names = tuple(text.lower() for arg in part.args if (text := text_of(arg)))
    flags = (argument(part, None, flag) for flag in ("index", "unique"))
    if kind == "Column" and any(getattr(flag, "value", False) for flag in flags):
        yield Key(table, names[:1])
    elif kind == "Index":
        yield Key(table, names[1:], "".join(names[:1]))
    elif kind in ("UniqueConstraint", "PrimaryKeyConstraint"):
        yield Key(table, names, name_at(module, part, None, "name"))


def _alembic_table_rename(module: PythonModule, call: ast.Call) -> list[Statement]:
    old, new = (
        name_at(module, call, 0, "old_table_name"),
        name_at(module, call, 1, "new_table_name"),
    )
    return [Statement("rename", keys=(Key(old, ()), Key(new, ())))]


def _alembic_column_rename(module: PythonModule, call: ast.Call) -> list[Statement]:
    new = name_at(module, call, None, "new_column_name")
    if not new:
        return []
    table, position = table_of(module, call, 0)
    old = name_at(module, call, position, "column_name")
    return [Statement("rename", keys=(Key(table, (old,)), Key(table, (new,))))]


_Operation = Callable[[PythonModule, ast.Call], list[Statement]]
_OPERATIONS: dict[str, _Operation] = {
    **dict.fromkeys(("RunSQL", "execute"), _sql),
    **dict.fromkeys(("AddIndex", "AddIndexConcurrently", "AddConstraint"), _django_index),
    **dict.fromkeys(("RemoveIndex", "RemoveIndexConcurrently", "RemoveConstraint"), _dropping(1)),
    **dict.fromkeys(("create_index", "create_unique_constraint"), _alembic_index),
    **dict.fromkeys(("create_table", "add_column"), _alembic_table),
    **dict.fromkeys(("drop_index", "drop_constraint"), _dropping(0)),
    "create_primary_key": _alembic_index,
    "RenameIndex": _django_rename,
    "rename_table": _alembic_table_rename,
    "alter_column": _alembic_column_rename,
}
