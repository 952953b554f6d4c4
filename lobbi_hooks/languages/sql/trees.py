"""Parsing one statement with sqlglot. Import this module lazily, as sqlglot is slow to load."""

from __future__ import annotations  # `exp.Expr` is new in sqlglot 30

import logging
from collections.abc import Iterable, Iterator

import sqlglot
from sqlglot import exp

from lobbi_hooks.languages.sql.facts import Key, Search, Statement

_DIALECTS = ("postgres", "mysql", "sqlite")
_UNIQUE = (exp.PrimaryKey, exp.PrimaryKeyColumnConstraint, exp.UniqueColumnConstraint)
_HOWS: dict[type, str] = {exp.EQ: "equal", exp.In: "among", exp.Like: "prefix"}
_HOWS |= dict.fromkeys((exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between), "range")
_SCANS = (exp.Like, exp.ILike, exp.NEQ, exp.Not, exp.Is, exp.Column)

_Aliases = dict[str, str]


def _parsed(text: str) -> exp.Expr | None:
    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    for dialect in _DIALECTS:
        try:
            tree = sqlglot.parse_one(text, dialect=dialect)
        except (sqlglot.errors.SqlglotError, RecursionError):
            continue
        if not isinstance(tree, exp.Command):
            return tree
    return None


def change(text: str, line: int) -> Statement | None:
    """A CREATE, ALTER or DROP; None if it is not understood."""
    tree = _parsed(text)
    if tree is None or tree.args.get("kind") == "VIEW":
        return None
    table = tree.find(exp.Table)
    name = table.name.lower() if table else ""
    if isinstance(tree, exp.Drop):
        dropped = Key("", (), name) if tree.args.get("kind") == "INDEX" else Key(name, ())
        return Statement("drop", line, keys=(dropped,))
    if isinstance(tree.this, exp.Index):
        columns = _names(tree.this.args["params"].args.get("columns") or [])
        key = Key(name, columns, tree.this.name.lower(), bool(tree.args.get("unique")))
        return Statement("key", line, keys=(key,))
    if renamed := _renamed(tree, name):
        return Statement("rename", line, keys=renamed)
    if isinstance(tree, exp.Create) or tree.find(exp.ColumnDef, exp.AddConstraint):
        defined = {
            column.name.lower(): _is_coarse(column) for column in tree.find_all(exp.ColumnDef)
        }
        return Statement("key", line, name, defined, tuple(_keys(tree, name)))
    return None


def _renamed(tree: exp.Expr, name: str) -> tuple[Key, Key] | None:
    if column := tree.find(exp.RenameColumn):
        before, after = _names([column.this]), _names([column.args["to"]])
        return (Key(name, before), Key(name, after)) if before and after else None
    whole = tree.find(exp.AlterRename)
    if whole is None:
        return None
    new = whole.this.name.lower()
    if tree.args.get("kind") == "INDEX":
        return Key("", (), name), Key("", (), new)
    return Key(name, ()), Key(new, ())


def _is_coarse(column: exp.ColumnDef) -> bool:
    is_flag = column.name.lower().startswith(("is_", "has_"))  # SQLite's booleans are integers
    return is_flag or bool(column.kind and column.kind.is_type("boolean", "enum", "tinyint"))


def _keys(tree: exp.Expr, table: str) -> Iterator[Key]:
    is_mysql = tree.find(exp.EngineProperty) is not None
    for key in tree.find_all(*_UNIQUE, exp.IndexColumnConstraint, exp.ForeignKey):
        column = key.find_ancestor(exp.ColumnDef)
        parts = key.expressions or getattr(key.this, "expressions", None)
        names = _names(parts or ([column.this] if column else []))
        is_foreign = isinstance(key, exp.ForeignKey) and not is_mysql
        yield Key(table, names, "", isinstance(key, _UNIQUE), is_foreign)
    # Another dialect may read MySQL's `KEY name (a, b)` as a column.
    if tree.find(exp.LikeProperty, exp.InheritsProperty) or any(
        one.name.lower() in ("key", "index") and one.kind and one.kind.is_type("user-defined")
        for one in tree.find_all(exp.ColumnDef)
    ):
        yield Key(table, ())


def _names(parts: Iterable[exp.Expr]) -> tuple[str, ...]:
    found = (part.find(exp.Identifier) for part in parts)
    return tuple(identifier.name.lower() for identifier in found if identifier)


def query(kind: str, text: str, line: int) -> Statement | None:
    """A SELECT, UPDATE or DELETE; None if it is not understood."""
    tree = _parsed(text)
    if not isinstance(tree, exp.Select | exp.Update | exp.Delete):
        return None
    if tree.find(exp.Subquery, exp.CTE, exp.Exists):
        return None
    if any(alias.find(exp.Placeholder) for alias in tree.find_all(exp.TableAlias)):
        return None  # it is no alias, but clauses that the code puts in
    aliases = {
        table.alias_or_name.lower(): table.name.lower() for table in tree.find_all(exp.Table)
    }
    where, order = tree.args.get("where"), tree.args.get("order")
    searches = _searches(where.this, aliases) if where else []
    for join in tree.args.get("joins") or ():
        if on := join.args.get("on"):
            searches += _searches(on, aliases)
    if order and isinstance(column := order.expressions[0].this, exp.Column):
        searches.append(Search(*_place(column, aliases), "order"))
    is_cut = any(tree.args.get(clause) for clause in ("limit", "group", "distinct"))
    return Statement(
        kind,
        line,
        searches=tuple(searches),
        tables=tuple(dict.fromkeys(aliases.values())),
        is_bounded=kind != "read" or is_cut or tree.find(exp.AggFunc) is not None,
    )


def _searches(test: exp.Expr, aliases: _Aliases) -> list[Search]:
    bare = test.unnest()
    if isinstance(bare, exp.And):
        return [search for part in bare.flatten() for search in _searches(part, aliases)]
    if isinstance(bare, exp.Or):
        sides = tuple(tuple(_searches(part, aliases)) for part in bare.flatten())
        return [Search("", "", "equal", alternatives=sides)]
    columns = [one for one in (bare.this, bare.expression) if isinstance(one, exp.Column)]
    if type(bare) not in _HOWS or not columns:
        return [Search("", "", "scan" if isinstance(bare, _SCANS) else "equal")]
    how = "scan" if isinstance(bare.expression, exp.Boolean) else _HOWS[type(bare)]
    other = _place(columns[1], aliases) if len(columns) == 2 else None
    return [Search(*_place(columns[0], aliases), how, other)]


def _place(column: exp.Column, aliases: _Aliases) -> tuple[str, str]:
    return aliases.get(column.table.lower(), ""), column.name.lower()
