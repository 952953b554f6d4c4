"""What a call asks of a database: through Prisma's client, or as the text of SQL."""

from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    Node,
    arguments_of,
    call_taking,
    member_of,
    method_of,
    properties_of,
)
from lobbi_hooks.languages.sql import Search, Statement, looks_like_sql, statements_in

ONLY_PRISMAS = frozenset(
    {"findMany", "findFirst", "findUnique", "findFirstOrThrow", "findUniqueOrThrow"}
)
_READS = ONLY_PRISMAS | {"count", "aggregate", "groupBy"}
_WRITES = frozenset(
    {"create", "update", "upsert", "delete", "updateMany", "deleteMany"}
    | {"createMany", "createManyAndReturn", "updateManyAndReturn"}
)
_TAKE_SQL = regex(r"\$(query|execute)Raw(Unsafe)?|query|execute|raw")
_OPERATORS = {"equals": "equal", "in": "among", "startsWith": "prefix"}
_OPERATORS |= dict.fromkeys(("lt", "lte", "gt", "gte"), "range")
_SCANS = ("not", "notIn", "contains", "endsWith", "has", "hasSome", "hasEvery", "isEmpty", "mode")
_UNKNOWN = Search("", "", "equal")


class Request(Struct, frozen=True, array_like=True):
    method: str
    accessor: str
    """The model, as the client spells it; empty for SQL."""
    client: str | None
    """A reference to the client, if there is one."""
    statement: Statement
    """Of Prisma, the kind and the searches, whose columns are the names of fields."""
    limit: int | None = None
    """0 for a limit whose size is unknown."""
    is_whole: bool = False
    """It is seen to select every column."""
    includes: tuple[str, ...] = ()


def request_of(script: Script, call: Node) -> Request | None:
    """By its form alone: linking tells whether the client is a database's."""
    method = method_of(call)
    if method is None:
        return None
    (owner, name), given = method, arguments_of(call)
    first = script.bindings.value_of(given[0]) if given else None
    if _TAKE_SQL.fullmatch(name):
        return _sql(script, name, owner, first)
    model = member_of(script.bindings.value_of(owner))
    if model is None or not model[1].isidentifier() or name not in _READS | _WRITES:
        return None
    options, is_known = properties_of(first), _is_plain(first)
    searches = [*_where(script, options.get("where")), *_order(script, options.get("orderBy"))]
    include = options.get("include")
    return Request(
        method=name,
        accessor=model[1],
        client=script.references.of(model[0]),
        statement=Statement(
            "read" if name in _READS else "write",
            searches=tuple(searches if is_known else [_UNKNOWN]),
        ),
        limit=_limit(script, options.get("take")) if is_known and name == "findMany" else 0,
        is_whole=is_known and "select" not in options and "omit" not in options,
        includes=tuple(n for n, one in properties_of(include).items() if _is_included(n, one)),
    )


def _sql(script: Script, method: str, client: Node, text: Node | None) -> Request | None:
    text = properties_of(text).get("text") or properties_of(text).get("sql") or text
    if text is None or text.kind not in ("string", "template_string"):
        return None
    parts = (" ? " if one.kind == "template_substitution" else one.text for one in text.children)
    sql = "".join(parts)
    statements = statements_in(sql) if looks_like_sql(sql) else ()
    if len(statements) != 1 or statements[0].kind not in ("read", "write"):
        return None
    limit = 0 if statements[0].is_bounded else None
    return Request(method, "", script.references.of(client), statements[0], limit)


def _is_included(name: str, value: Node) -> bool:
    return name.isidentifier() and value.kind in ("true", "object")


def _is_plain(node: Node | None) -> bool:
    """It is absent, or an object whose keys can all be seen."""
    if node is None:
        return True
    return node.kind == "object" and len(properties_of(node)) == len(node.children)


def _limit(script: Script, take: Node | None) -> int | None:
    size = script.bindings.value_of(take).text if take else ""
    return None if take is None else int(size) if size.isdecimal() and len(size) < 10 else 0


def _where(script: Script, written: Node | None) -> Iterator[Search]:
    where = script.bindings.value_of(written) if written else None
    if written and where and where.kind == "array":
        yield from (found for one in where.children for found in _where(script, one))
        return
    if not _is_plain(where) or _is_added_to(script, written):
        yield _UNKNOWN
        return
    for name, value in properties_of(where).items():
        if name == "AND":
            yield from _where(script, value)
        elif name == "OR" and value.kind == "array":
            sides = tuple(tuple(_where(script, one)) for one in value.children)
            yield Search("", "", "equal", alternatives=sides)
        elif name == "NOT":
            yield Search("", "", "scan")
        else:
            yield from _on_field(script, name, value) if name.isidentifier() else [_UNKNOWN]


def _on_field(script: Script, name: str, written: Node) -> Iterator[Search]:
    """A search in a related row has the relation's name for its table."""
    value = script.bindings.value_of(written)
    if how := _how(value):
        yield Search("", name, how)
        return
    inner = list(_where(script, properties_of(value).get("is", written)))
    for one in inner or [_UNKNOWN]:
        yield Search(name, one.column, one.how) if one.column and not one.table else _UNKNOWN


def _is_added_to(script: Script, name: Node | None) -> bool:
    """As by `where.city = city`, or by a function that it is given to."""
    binding = script.bindings.of(name)
    uses = script.bindings.uses(binding) if binding else ()
    return any(use.field == "object" or call_taking(use) for use in uses)


def _how(value: Node) -> str | None:
    if value.kind != "object":
        return "scan" if value.kind in ("null", "undefined") else "equal"
    operators = properties_of(value)
    if any(name in _SCANS for name in operators):
        return "scan"
    return next((_OPERATORS[name] for name in operators if name in _OPERATORS), None)


def _order(script: Script, written: Node | None) -> Iterator[Search]:
    """Only the first column can use an index."""
    order = script.bindings.value_of(written) if written else None
    first = order.children[0] if order and order.kind == "array" and order.children else order
    for name, direction in list(properties_of(first).items())[:1]:
        if direction.kind != "object" and name.isidentifier():
            yield Search("", name, "order")
