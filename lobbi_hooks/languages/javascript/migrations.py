"""The tables and indexes that a JS/TS file's migrations make, with SQL or with a schema builder.

What a migration drops is taken to be still there, since the order of the files is not known.
"""

import re
from collections.abc import Iterator

from lobbi_hooks.languages.javascript.chains import next_call
from lobbi_hooks.languages.javascript.queries import sql_in
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tables import columns_in, links_of, name_in
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    called_name,
    dotted,
    method_of,
    parameters_of,
    properties_of,
)
from lobbi_hooks.languages.python.migrations import ANY_TABLE
from lobbi_hooks.languages.sql import Key, Statement, statements_in

_CHANGES = r"(?i)(create|alter|add|change|rename)_?\s?(unique\s?)?(table|index|col|constraint)"
_KEYED = r"(?i)\b(index|unique|primary key)\b"
_DEFINING = r"(?i)\s*(create|alter)\s"
_UNDOING = r"(^|\.)down(\.|$)"
_OF_A_TABLE = ("createTable", "createTableIfNotExists", "alterTable", "table")
_OF_A_COLUMN = ("addColumn", "changeColumn")
_OF_A_KEY = (
    "addIndex",
    "addConstraint",
    "createIndex",
    "createUniqueConstraint",
    "createPrimaryKey",
)
_KEYS = ("index", "unique", "primary", "addUniqueConstraint", "addPrimaryKeyConstraint")
_UNIQUE = frozenset({"unique", "primary", "primaryKey", "isPrimary", "isUnique"})
_UNIQUE |= {"increments", "bigIncrements"}
_COARSE = frozenset({"boolean", "bool", "BOOLEAN", "enum", "enu", "ENUM"})


def schema_changes_of(script: Script) -> tuple[Statement, ...]:
    if not re.search(_CHANGES, script.text) and ".schema.table(" not in script.text:
        return ()
    nodes = script.tree.nodes("call_expression", "string", "template_string")
    applied = (node for node in nodes if not re.search(_UNDOING, script.naming.symbol(node)))
    return tuple(change for node in applied for change in _changes(script, node))


def _changes(script: Script, node: Node) -> Iterator[Statement]:
    if node.kind != "call_expression":
        if re.match(_DEFINING, sql := sql_in(node)) and re.search(_KEYED, sql):
            found = statements_in(sql, queries=False)
            for statement in (statement for statement in found if statement.kind == "key"):
                yield Statement(
                    "key", node.line, statement.table, statement.columns, statement.keys
                )
        return
    name, given = called_name(node), arguments_of(node)
    if not given or not method_of(node):
        return
    if name.startswith("rename") and name.endswith(("Table", "Column")):
        table = name_in(script, given[-1] if name == "renameTable" else given[0]).lower()
        yield Statement("key", node.line, keys=(Key(table, ()),))
    elif name in _OF_A_KEY:
        yield Statement("key", node.line, keys=(_key(script, node),))
    elif name in _OF_A_TABLE and (name != "table" or "schema" in dotted(node)):
        yield from _of_table(script, node)
    elif name in _OF_A_COLUMN and given[2:] and method_of(node) and len(links_of(node)) == 1:
        column = name_in(script, given[1])
        yield _column(script, name_in(script, given[0]).lower(), column, given[2])


def _key(script: Script, call: Node) -> Key:
    """Also `createIndex("name").on("t").column("a")` and `collection("t").createIndex(...)`."""
    given, later = arguments_of(call), {called_name(o): arguments_of(o) for o in _later(call)}
    table, listed = given[0], given[1:2]
    if later.get("on"):
        table, listed = later["on"][0], later.get("columns") or later.get("column") or []
    elif given[0].kind == "object":
        table, listed = next(iter(arguments_of(links_of(call)[-1])), call), given[:1]
    listed = [inner for node in listed for inner in arguments_of(node) or [node]]
    words = {node.text.lower() for node in script.tree.subtree(call) if not node.children}
    return Key(
        name_in(script, table).lower() or ANY_TABLE,
        tuple(column.lower() for column in columns_in(script, listed)),
        is_foreign="foreign key" in words,
    )


def _of_table(script: Script, call: Node) -> Iterator[Statement]:
    given = arguments_of(call)
    options = properties_of(next(iter(arguments_of(given[0])), None))
    table = name_in(script, options.get("name") or given[0]).lower()
    if options:  # TypeORM's `new Table({ name, columns, indices })`
        for node in script.tree.within(given[0], "object")[1:]:
            its = properties_of(node)
            if "columnNames" in its:
                yield _listed(script, table, node, is_foreign="referencedTableName" in its)
            elif "name" in its:
                yield _column(script, table, name_in(script, its["name"]), node)
    for column, value in properties_of(next(iter(given[1:]), None)).items():
        yield _column(script, table, column * column.isidentifier(), value)
    builders = [p for node in given[1:] if node.kind in FUNCTIONS for p in parameters_of(node)[:1]]
    bindings = filter(None, map(script.bindings.of, builders))
    uses = [use for binding in bindings for use in script.bindings.uses(binding)]
    calls = [use.parent.parent for use in uses if use.parent and use.parent.parent]
    for node in (*calls, *(node for node in _later(call) if not calls)):
        yield from _of_builder(script, table, node, is_chained=not calls)


def _of_builder(script: Script, table: str, call: Node, *, is_chained: bool) -> Iterator[Statement]:
    """As Knex's `table.string("a").unique()` and Kysely's `addColumn("a", "text", ...)`."""
    name, given = called_name(call), arguments_of(call)
    if name in _KEYS and given:
        yield _listed(script, table, given[-1] if is_chained else given[0])
    elif not method_of(call) or name.startswith("rename"):
        yield Statement("key", call.line, keys=(Key(table, ()),))
    elif name == "foreign" and given:
        yield _listed(script, table, given[0], is_foreign=True)
    elif name == "addColumn" if is_chained else not name.startswith("drop"):
        column = name_in(script, next(iter(given), None)) or "id" * name.endswith("ncrements")
        parts = given[1:] if is_chained else [call, *_later(call)][-1:]
        yield _column(script, table, column, *parts)


def _listed(script: Script, table: str, node: Node, *, is_foreign: bool = False) -> Statement:
    columns = tuple(column.lower() for column in columns_in(script, [node]))
    return Statement("key", node.line, keys=(Key(table, columns, is_foreign=is_foreign),))


def _column(script: Script, table: str, name: str, *parts: Node) -> Statement:
    leaves = (node for part in parts for node in script.tree.subtree(part) if not node.children)
    words, column = {leaf.text for leaf in leaves}, name.lower()
    is_unique, is_keyed = bool(words & _UNIQUE), bool(words & _UNIQUE or "index" in words)
    key = Key(table, (column,) if column else (), is_unique=is_unique, is_foreign=not is_keyed)
    return Statement(
        "key",
        parts[0].line if parts else 1,
        table,
        {column: bool(words & _COARSE)} if column and table else {},
        (key,) if is_keyed or "references" in words else (),
    )


def _later(call: Node) -> Iterator[Node]:
    while following := next_call(call):
        yield (call := following)
