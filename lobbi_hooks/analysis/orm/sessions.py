"""SQLAlchemy's sessions and DB-API connections: where statements and SQL are run."""

from msgspec.structs import replace

from lobbi_hooks.analysis.flow.frame import Arguments, Frame
from lobbi_hooks.analysis.flow.joining import item_of, with_rows
from lobbi_hooks.analysis.flow.values import (
    ANY_CONDITION,
    UNSURE,
    Collection,
    Column,
    Condition,
    Literal,
    ModelClass,
    Option,
    Query,
    Row,
    Sequence,
    SqlText,
    Table,
    Thing,
    Value,
)
from lobbi_hooks.analysis.libraries import DATABASE
from lobbi_hooks.analysis.orm import alchemy_expressions, rows
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import DJANGO, Field
from lobbi_hooks.languages import code, sql

_KEEPS_ROWS = Literal("keeps rows")
"""The `inner` of a session, or its maker, with `expire_on_commit=False`."""
_MADE_HERE = Literal("made here")

_EXECUTE = {"execute", "exec", "scalars", "scalar", "stream", "stream_scalars", "paginate"}
_EXECUTE |= {"first_or_404", "one_or_404"}
_RAW = {"execute", "exec", "scalar", "scalars", "exec_driver_sql", "fetch", "fetchrow", "fetchval"}
_RAW |= {"fetch_all", "fetch_one", "fetch_val", "executemany"}
_GET = {"get", "get_one", "get_or_404"}
_SESSION_NAMES = ("session", "db", "dbsession", "db_session", "sess")


def configured(thing: Thing, arguments: Arguments) -> Thing:
    if "session" not in thing.kind:
        return thing
    made_from = arguments.get(0)
    if isinstance(made_from, Thing) and made_from.kind == "session maker":
        return made_from
    is_async = any(
        "async" in getattr(one, "kind", getattr(one, "name", "")).lower()
        for one in arguments.everything()
    )
    kind = f"async {thing.kind}" if is_async and "async" not in thing.kind else thing.kind
    return Thing(
        kind,
        _KEEPS_ROWS
        if "expire_on_commit" in arguments.keywords or arguments.is_partial
        else _MADE_HERE,
    )


def untyped(frame: Frame, callee: code.Attribute, arguments: Arguments) -> Value:
    """A method of an unknown object, which its arguments or its name show to be a session's."""
    first = arguments.get(0)
    subject = (
        first.inner
        if isinstance(first, Thing)
        else first.row
        if isinstance(first, Query)
        else first
    )
    is_mapped = isinstance(subject, ModelClass | Column | Row) and subject.model.orm != DJANGO
    is_commit = callee.name == "commit" and code.last_name(callee.owner).lower() in _SESSION_NAMES
    if is_mapped or is_commit or isinstance(first, SqlText):
        return _work(frame, None, callee.name, arguments)
    return None


def method(frame: Frame, thing: Thing, name: str, arguments: Arguments) -> Value:
    if thing.kind == "flask database":
        thing = Thing("session")
    return (
        _work(frame, thing, name, arguments)
        if "session" in thing.kind or "connection" in thing.kind
        else None
    )


def _work(frame: Frame, session: Thing | None, name: str, arguments: Arguments) -> Value:
    first, site = arguments.get(0), arguments.site
    blocks = (
        DATABASE if session and "async" not in session.kind and not arguments.is_awaited else ""
    )
    if isinstance(first, Query) and name in _EXECUTE:
        return _execute(frame, replace(first, session=session), name, arguments)
    if name in _RAW and (session or isinstance(first, SqlText)):
        return _raw(frame, name, arguments, blocks) or (
            session if session and "connection" in session.kind else None
        )
    if isinstance(first, ModelClass) and name in _GET:
        query = Query(Row(first.model, origin=site), limit=1, session=session)
        for one in getattr(arguments.keywords.get("options"), "items", ()):
            query = rows.with_loading(
                frame, query, one.loading if isinstance(one, Option) else UNSURE
            )
        rows.run(frame, query, site, "read", name, awaited=arguments.is_awaited)
        return query.row
    if name in ("refresh", "merge") and (session or isinstance(first, Row)):
        frame.emit("read", site, f"session.{name}()", blocks=blocks)
    elif name == "commit":
        _commit(frame, session, site)
    elif name == "query":
        made = alchemy_expressions.statement(arguments, "lazy")
        # Only a synchronous session has `query`.
        return made and replace(made, session=session or Thing("session"))
    elif name not in ("delete", "update", "insert") or isinstance(first, ModelClass):
        return alchemy_expressions.function(frame, name, arguments)
    return None


def _execute(frame: Frame, statement: Query, name: str, arguments: Arguments) -> Value:
    kind = (
        "read"
        if not statement.writes
        else "bulk"
        if len(arguments.values) > 1 and not isinstance(arguments.get(1), Table)
        else "write"
    )
    is_single = name in ("scalar", "first_or_404", "one_or_404")
    statement = replace(
        statement, limit=1 if is_single else 0 if name == "paginate" else statement.limit
    )
    rows.run(frame, statement, arguments.site, kind, name, awaited=arguments.is_awaited)
    in_tuples = name in ("execute", "stream") or (name == "exec" and statement.in_tuples)
    result = replace(statement, state="loaded", in_tuples=in_tuples, is_held=False)
    if name == "paginate":
        return Collection(item_of(result), result)
    return rows.one_of(result) if is_single else result


def _commit(frame: Frame, session: Thing | None, site: Site) -> None:
    if session is None or session.inner is None:
        keeps = any(unit.keeps_rows_on_commit for unit in frame.machine.program.units.values())
    else:
        keeps = session.inner == _KEEPS_ROWS
    if keeps or (session and "session" not in session.kind):
        return

    def expired(row: Row) -> Row:
        return (
            row
            if row.model.orm == DJANGO
            else replace(row, loading=replace(row.loading, is_expired=True))
        )

    for name, value in frame.variables.items():
        if isinstance(value, Collection | Sequence):
            frame.variables[name] = with_rows(value, expired)


def _raw(frame: Frame, name: str, arguments: Arguments, blocks: str) -> Value:
    text = arguments.get(0)
    statements = text.statements if isinstance(text, SqlText) else ()
    first = statements[0] if statements else None
    is_bulk = name == "executemany" or (first and first.kind not in ("read", "write"))
    if first is None or is_bulk:
        # Unknown SQL that a loop varies is as likely a script as one query per item.
        kind = "read" if first is None and len(arguments.values) > 1 and not is_bulk else "bulk"
    else:
        hows = {one.how for one in first.searches}
        kind = "bulk" if hows == {"among"} else first.kind
    frame.emit(kind, arguments.site, f"{name}() of SQL", blocks=blocks)
    for one in statements:
        conditions = tuple(
            _condition(frame, one, search, arguments.site) for search in one.searches
        )
        frame.machine.seen.searches[conditions] = None
    return None


def _condition(frame: Frame, statement: sql.Statement, search: sql.Search, site: Site) -> Condition:
    def column(table: str, name: str) -> Field | None:
        columns = frame.machine.schema.columns
        found = [
            columns[one][name]
            for one in ([table] if table else statement.tables)
            if name in columns.get(one, ())
        ]
        return found[0] if len(found) == 1 else None

    other = column(*search.other) if search.other else None
    if search.other and other is None:
        return ANY_CONDITION
    return Condition(column(search.table, search.column), search.how, site, other)
