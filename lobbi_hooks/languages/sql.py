"""SQL, reduced to tables, indexes and the columns that a query searches. No value is kept."""

import logging
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from lobbi_hooks.languages.text import text_language

if TYPE_CHECKING:
    from sqlglot import exp

_STATEMENT = re.compile(
    r"""\s*(?:
        (?P<read>select\s[\s\S]*?\bfrom\s|with\s+(recursive\s+)?\w+\s+as\s*\()
      | (?P<write>(insert|replace)\s+(or\s+\w+\s+|ignore\s+)?into\s
          |update\s+\S+\s+set\s|delete\s+from\s)
      | (?P<schema>(create\s+(unique\s+|temp\w*\s+)?|drop\s+|alter\s+)(table|index)\s)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_NOISE = re.compile(r"--[^\n]*|/\*.*?\*/|'(?:[^']|'')*'|\$\$.*?\$\$", re.DOTALL)
_PLACEHOLDER = re.compile(r"%\(\w+\)s|%s|\$\d+|(?<!:):\w+|\{\w*\}")
_UNDO = re.compile(
    r"^--\s*(\+goose down|migrate:down|\+migrate down)", re.IGNORECASE | re.MULTILINE
)
_LONGEST = 20_000
_DIALECTS = ("postgres", "mysql", "sqlite")


class Key(Struct, frozen=True, array_like=True):
    """An index, or a constraint that makes one. No columns: what it covers is not understood."""

    table: str
    columns: tuple[str, ...]
    name: str = ""


class Search(Struct, frozen=True, array_like=True):
    """One of the conditions that a query joins with AND."""

    table: str
    """Empty if it may be any of the query's tables."""
    column: str
    """Empty for a condition that is not understood."""
    how: str
    """`equal`, `among`, `range`, `order`, or `scan` for what no index would serve."""
    other: tuple[str, str] | None = None
    """The table and column on the other side of a join."""


class Statement(Struct, frozen=True, array_like=True):
    kind: str
    """`read`, `write`, `schema`, or a change that is understood: `table`, `key`, `drop`."""
    line: int = 1
    table: str = ""
    columns: dict[str, bool] = {}
    """Of a table, each with whether it is a boolean."""
    keys: tuple[Key, ...] = ()
    searches: tuple[Search, ...] = ()
    tables: tuple[str, ...] = ()
    is_bounded: bool = True


def looks_like_sql(text: str) -> bool:
    return _STATEMENT.match(text[:2000]) is not None


def statements_in(text: str, *, queries: bool = True) -> tuple[Statement, ...]:
    applied = _UNDO.split(text, maxsplit=1)[0]
    bare = _NOISE.sub(
        lambda m: ("''" if m[0][0] in "'$" else " ") + "\n" * m[0].count("\n"), applied
    )
    found, line = [], 1
    for piece in bare.split(";"):
        if (start := _STATEMENT.match(piece[:2000])) and (queries or start["schema"]):
            kind = next(name for name in ("read", "write", "schema") if start[name])
            first = line + piece[: len(piece) - len(piece.lstrip())].count("\n")
            found.append(_statement(kind, _PLACEHOLDER.sub("?", piece), first))
        line += piece.count("\n")
    return tuple(found)


def _statement(kind: str, text: str, line: int) -> Statement:
    is_insert = kind == "write" and not re.search(r"\bwhere\b", text, re.IGNORECASE)
    tree = None if is_insert or len(text) > _LONGEST else _parsed(text)
    if kind != "schema":
        return _query(kind, tree, line) if tree else Statement(kind, line)
    if tree and (understood := _change(tree, line)):
        return understood
    # It may have made an index, so nothing more can be said of that table.
    table = re.search(r"\b(?:on|table)\s+(?:(?:only|if(?: not)? exists)\s+)*([^\s(]+)", text, re.I)
    is_key = re.search(r"\b(index|unique|key|rename)\b", text, re.IGNORECASE)
    name = table[1].rpartition(".")[2].strip('"`[]').lower() if table and is_key else ""
    return Statement("key", line, keys=(Key(name, ()),)) if name else Statement(kind, line)


def _parsed(text: str) -> "exp.Expr | None":
    import sqlglot

    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    for dialect in _DIALECTS:
        try:
            tree = sqlglot.parse_one(text, dialect=dialect)
        except (sqlglot.errors.SqlglotError, RecursionError):
            continue
        if isinstance(tree, sqlglot.exp.Expr) and not isinstance(tree, sqlglot.exp.Command):
            return tree
    return None


def _change(tree: "exp.Expr", line: int) -> Statement | None:
    from sqlglot import exp

    table = tree.find(exp.Table)
    name = table.name.lower() if table else ""
    if isinstance(tree, exp.Drop):
        dropped = Key("", (), name) if tree.args.get("kind") == "INDEX" else Key(name, ())
        return Statement("drop", line, keys=(dropped,))
    if index := tree.this if isinstance(tree.this, exp.Index) else None:
        parts = index.args["params"].args.get("columns") or []
        return Statement("key", line, keys=(Key(name, _names(parts), index.name.lower()),))
    if isinstance(tree, exp.Create) or tree.find(exp.ColumnDef, exp.AddConstraint):
        columns = {
            one.name.lower(): bool(one.kind and one.kind.is_type("boolean"))
            for one in tree.find_all(exp.ColumnDef)
        }
        kind = "table" if isinstance(tree, exp.Create) else "key"
        return Statement(kind, line, name, columns, tuple(_keys(tree, name)))
    return None


def _keys(tree: "exp.Expr", table: str) -> Iterator[Key]:
    from sqlglot import exp

    kinds = (exp.PrimaryKeyColumnConstraint, exp.UniqueColumnConstraint, exp.IndexColumnConstraint)
    for key in tree.find_all(exp.PrimaryKey, *kinds):
        column = key.find_ancestor(exp.ColumnDef)
        parts = (
            key.expressions or getattr(key.this, "expressions", None) or [column and column.this]
        )
        yield Key(table, _names(parts))
    # SQLite's `KEY name (a, b)` does not exist, but another dialect may read MySQL's as a column.
    if any(
        one.name.lower() in ("key", "index") and one.kind and one.kind.is_type("user-defined")
        for one in tree.find_all(exp.ColumnDef)
    ):
        yield Key(table, ())


def _names(parts: "list[exp.Expr]") -> tuple[str, ...]:
    from sqlglot import exp

    found = (part and part.find(exp.Identifier) for part in parts)
    return tuple(one.name.lower() for one in found if one)


def _query(kind: str, tree: "exp.Expr", line: int) -> Statement:
    from sqlglot import exp

    if not isinstance(tree, exp.Select | exp.Update | exp.Delete) or tree.find(
        exp.Subquery, exp.CTE
    ):
        return Statement(kind, line)
    aliases = {one.alias_or_name.lower(): one.name.lower() for one in tree.find_all(exp.Table)}
    where, order = tree.args.get("where"), tree.args.get("order")
    tests = [where.this] if where else []
    tests += [join.args["on"] for join in tree.args.get("joins") or () if join.args.get("on")]
    searches = [_search(part, aliases) for test in tests for part in _conjuncts(test)]
    if order and isinstance(column := order.expressions[0].this, exp.Column):
        searches.append(Search(*_place(column, aliases), "order"))
    is_bounded = kind != "read" or bool(tree.args.get("limit") or tree.find(exp.AggFunc))
    tables = tuple(dict.fromkeys(aliases.values()))
    return Statement(kind, line, searches=tuple(searches), tables=tables, is_bounded=is_bounded)


def _conjuncts(test: "exp.Expr") -> list["exp.Expr"]:
    from sqlglot import exp

    bare = test.unnest()
    return (
        [one for part in bare.flatten() for one in _conjuncts(part)]
        if isinstance(bare, exp.And)
        else [bare]
    )


def _search(test: "exp.Expr", aliases: dict[str, str]) -> Search:
    from sqlglot import exp

    ranges = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
    how: dict[type, str] = {exp.EQ: "equal", exp.In: "among", **dict.fromkeys(ranges, "range")}
    sides = [one for one in (test.this, test.expression) if isinstance(one, exp.Column)]
    if type(test) not in how or not sides:
        is_scan = isinstance(test, exp.Like | exp.ILike | exp.NEQ | exp.Not | exp.Is | exp.Column)
        return Search("", "", "scan" if is_scan else "equal")
    other = _place(sides[1], aliases) if len(sides) == 2 else None
    return Search(*_place(sides[0], aliases), how[type(test)], other)


def _place(column: "exp.Column", aliases: dict[str, str]) -> tuple[str, str]:
    return aliases.get(column.table.lower(), ""), column.name.lower()


def _claims(path: str) -> bool:
    return path.endswith(".sql") and not re.search(r"\b(down|undo|rollback|revert)\b|_down\.", path)


SQL = text_language("sql", _claims)
