"""The indexes that a Django or Alembic migration makes and drops."""

import ast
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.python.module import PythonModule
from lobbi_hooks.languages.python.tree import argument, called_name, text_of
from lobbi_hooks.languages.sql import Key, Statement, looks_like_sql, statements_in

MODEL = "model:"
"""Starts the table of a key that a Django operation gives by its model, with fields as columns."""

_ADDING = {"AddIndex", "AddIndexConcurrently", "AddConstraint"}
_DROPPING = {"RemoveIndex": 1, "RemoveIndexConcurrently": 1, "RemoveConstraint": 1}
_DROPPING |= {"drop_index": 0, "drop_constraint": 0}
"""With the position of the index's name."""
_ALEMBIC_ADDING = {"create_index", "create_unique_constraint", "create_primary_key"}
_UNDOING = ("downgrade", "backward", "reverse")


class Migration(Struct, frozen=True, array_like=True):
    revision: str
    follows: tuple[str, ...]
    """Alembic's `down_revision`. Django's migrations run in the order of their names."""
    changes: tuple[Statement, ...]


def migration_of(module: PythonModule) -> Migration:
    marks = {
        target.id: [text for one in module.tree.subtree(value) if (text := text_of(one))]
        for target, value in module.tree.assignments()
        if isinstance(target, ast.Name) and target.id in ("revision", "down_revision")
    }
    calls = (c for c in module.tree.nodes(ast.Call) if _may_change(c) and not _undoes(module, c))
    changes = tuple(change for call in calls for change in _changes(module, call))
    return Migration(
        "".join(marks.get("revision", ())), tuple(marks.get("down_revision", ())), changes
    )


def _may_change(call: ast.Call) -> bool:
    name = called_name(call)
    return (
        name in _ADDING
        or name in _DROPPING
        or name in _ALEMBIC_ADDING
        or name in ("RunSQL", "execute", "create_table", "add_column")
    )


def _undoes(module: PythonModule, call: ast.Call) -> bool:
    return any(word in module.tree.symbol(call).lower() for word in _UNDOING)


def _strings(module: PythonModule, node: ast.expr | None) -> list[str]:
    inner = module.tree.subtree(module.names.value_of(node)) if node else []
    return [text for one in inner if (text := text_of(one))]


def _changes(module: PythonModule, call: ast.Call) -> Iterator[Statement]:
    name = called_name(call)
    if name in ("RunSQL", "execute"):
        for text in _strings(module, argument(call, 0, "sql", "sqltext")):
            if "index" in text.lower() or looks_like_sql(text):
                yield from (one for one in statements_in(text) if one.keys)
    elif name in _DROPPING:
        dropped = _strings(
            module, argument(call, _DROPPING[name], "name", "index_name", "constraint_name")
        )
        yield from (Statement("drop", keys=(Key("", (), one.lower()),)) for one in dropped[:1])
    elif name in _ADDING:
        yield Statement("key", keys=tuple(_django_key(module, call)))
    elif name in _ALEMBIC_ADDING:
        yield Statement("key", keys=tuple(_alembic_key(module, call)))
    else:
        yield Statement("key", keys=tuple(_table_keys(module, call)))


def _django_key(module: PythonModule, call: ast.Call) -> Iterator[Key]:
    model, index = (
        text_of(argument(call, 0, "model_name")),
        argument(call, 1, "index", "constraint"),
    )
    if model and isinstance(index, ast.Call) and (fields := argument(index, None, "fields")):
        columns = tuple(one.lstrip("-") for one in _strings(module, fields))
        yield Key(MODEL + model, columns, (text_of(argument(index, None, "name")) or "").lower())


def _alembic_key(module: PythonModule, call: ast.Call) -> Iterator[Key]:
    batch = _batch_table(module, call)
    table = batch or text_of(argument(call, 1, "table_name"))
    columns = _strings(module, argument(call, 1 if batch else 2, "columns"))
    names = _strings(module, argument(call, 0, "index_name", "constraint_name"))
    # An expression such as `lower(name)` leaves it unknown what the index covers.
    plain = tuple(one.lower() for one in columns) if all(map(str.isidentifier, columns)) else ()
    if table:
        yield Key(table.lower(), plain, "".join(names[:1]).lower())


def _batch_table(module: PythonModule, call: ast.Call) -> str | None:
    withs = (one for one in module.tree.ancestors(call) if isinstance(one, ast.With))
    opened = (item.context_expr for one in withs for item in one.items)
    batches = (
        c for c in opened if isinstance(c, ast.Call) and called_name(c) == "batch_alter_table"
    )
    return next((text_of(argument(one, 0, "table_name")) for one in batches), None)


def _table_keys(module: PythonModule, call: ast.Call) -> Iterator[Key]:
    """Those declared within Alembic's `create_table` or `add_column`."""
    table = (_batch_table(module, call) or text_of(argument(call, 0, "table_name")) or "").lower()
    for part in (one for one in call.args if isinstance(one, ast.Call)):
        names = tuple(text.lower() for one in part.args if (text := text_of(one)))
        is_indexed = argument(part, None, "index", "unique")
        if called_name(part) == "Column" and getattr(is_indexed, "value", False):
            yield Key(table, names[:1])
        elif called_name(part) in ("UniqueConstraint", "PrimaryKeyConstraint", "Index"):
            name = text_of(argument(part, None, "name")) or ""
            yield Key(table, names[called_name(part) == "Index" :], name.lower())
