"""SQLAlchemy's sessions and DB-API connections: where statements and SQL are run."""

from msgspec.structs import replace

from lobbi_hooks.analysis.libraries import DATABASE
from lobbi_hooks.analysis.orm import alchemy_expressions, identity_map, raw_sql, rows
from lobbi_hooks.analysis.orm.alchemy_options import loading_of
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import item_of, with_rows
from lobbi_hooks.analysis.orm_interpreter.values import (
    Collection,
    Column,
    Dictionary,
    LibraryObject,
    Literal,
    ModelClass,
    Query,
    Row,
    Sequence,
    SqlText,
    Value,
    text_in,
)
from lobbi_hooks.analysis.schema.model import DJANGO
from lobbi_hooks.languages import ir

_KEEPS_ROWS = Literal("keeps rows")
"""The `inner` of a session, or its maker, with `expire_on_commit=False`."""
_MADE_HERE = Literal("made here")

_GIVE_ONE = {"scalar", "first_or_404", "one_or_404", "fetchrow", "fetchval"}
_GIVE_ONE |= {"fetch_one", "fetch_val"}
_GIVE_ALL = {"fetch", "fetch_all", "execute_fetchall"}
_EXECUTE = {"execute", "exec", "scalars", "stream", "stream_scalars", "paginate"}
_EXECUTE |= {"executemany", "exec_driver_sql", *_GIVE_ONE, *_GIVE_ALL}
_GET = {"get", "get_one", "get_or_404"}
_SESSIONS = ("session", "session maker", "async session", "async session maker")
_CONNECTIONS = ("connection", "async connection", "unknown connection")
_SESSION_NAMES = ("session", "db", "dbsession", "db_session", "sess")


def configured(thing: LibraryObject, arguments: Arguments) -> LibraryObject:
    if thing.kind not in _SESSIONS:
        return thing
    made_from = arguments.get(0)
    if isinstance(made_from, LibraryObject) and made_from.kind == "session maker":
        return made_from
    names = (getattr(value, "kind", getattr(value, "name", "")) for value in arguments.everything())
    becomes_async = "async" not in thing.kind and any("async" in name.lower() for name in names)
    unless_given = None if arguments.is_partial else Literal(True)
    keeps_rows = arguments.keywords.get("expire_on_commit", unless_given) != Literal(True)
    return LibraryObject(
        f"async {thing.kind}" if becomes_async else thing.kind,
        _KEEPS_ROWS if keeps_rows else _MADE_HERE,
    )


def overridden(made: Value, arguments: Arguments) -> Value:
    """The options of a call to a session maker outrank the maker's own."""
    is_given = "expire_on_commit" in arguments.keywords
    return configured(made, arguments) if is_given and isinstance(made, LibraryObject) else made


def untyped(frame: Frame, callee: ir.Attribute, arguments: Arguments) -> Value:
    """A method of an unknown object, which its arguments or its name show to be a session's."""
    first = arguments.get(0)
    is_named = (
        callee.name in ("commit", "flush") and ir.last_name(callee.owner).lower() in _SESSION_NAMES
    )
    if is_named or (first and (type(first) is SqlText or _is_mapped(first))):
        return _work(frame, None, callee.name, arguments)
    return None


def _is_mapped(value: Value) -> bool:
    if isinstance(value, LibraryObject):
        return _is_mapped(value.inner)
    subject = value.row if isinstance(value, Query) else value
    return isinstance(subject, ModelClass | Column | Row) and subject.model.orm != DJANGO


def method(frame: Frame, thing: LibraryObject, name: str, arguments: Arguments) -> Value:
    if thing.kind == "flask database":
        thing = LibraryObject("session")
    if name == "fetchall" and isinstance(thing.inner, Query):
        return Collection(None, thing.inner)
    is_database = thing.kind in _SESSIONS or thing.kind in _CONNECTIONS
    return _work(frame, thing, name, arguments) if is_database else None


def _work(frame: Frame, session: LibraryObject | None, name: str, arguments: Arguments) -> Value:
    """`session` is None if its kind is unknown."""
    first = arguments.get(0)
    if name in _EXECUTE:
        if isinstance(first, Query):
            return _execute(frame, replace(first, session=session), name, arguments)
        is_sql = session or isinstance(first, SqlText)
        return _execute_text(frame, session, name, arguments) if is_sql else None
    match name, first:
        case _, ModelClass() if name in _GET:
            return _get(frame, session, first, arguments)
        case "refresh" | "merge", _ if session or isinstance(first, Row):
            _refresh(frame, session, name, arguments)
        case "add" | "delete", Row() | None:
            frame.unflushed = len(frame.sources), frame.guards
        case "commit" | "flush", _ if session is None or "session" in session.kind:
            _flush(frame, session, name, arguments)
        case "query", _:
            made = alchemy_expressions.statement(arguments, "lazy")
            # Only a synchronous session has `query`.
            return made and replace(made, session=session or LibraryObject("session"))
        case _ if name not in ("delete", "update", "insert") or isinstance(first, ModelClass):
            return alchemy_expressions.function(frame, name, arguments)  # `db.select()`
    return None


def _blocks(session: LibraryObject | None, arguments: Arguments) -> str:
    is_synchronous = session is not None and not session.kind.startswith(("async", "unknown"))
    return DATABASE if is_synchronous and not arguments.is_awaited else ""


def _execute(frame: Frame, statement: Query, name: str, arguments: Arguments) -> Value:
    kind = "write" if statement.writes else "read"
    if (
        statement.writes
        and len(arguments.values) > 1
        and not isinstance(arguments.get(1), Dictionary)
    ):
        kind = "bulk"
    if name in _GIVE_ONE or name == "paginate":
        statement = replace(statement, limit=0 if name == "paginate" else 1)
    rows.run(frame, statement, arguments.site, kind, name, awaited=arguments.is_awaited)
    in_tuples = name in ("execute", "stream") or (name == "exec" and statement.in_tuples)
    result = replace(statement, state="loaded", in_tuples=in_tuples, is_held=False)
    if name == "paginate" or name in _GIVE_ALL:
        return Collection(item_of(result), result)
    return rows.one_of(result) if name in _GIVE_ONE else result


def _execute_text(
    frame: Frame, session: LibraryObject | None, name: str, arguments: Arguments
) -> Value:
    selected = raw_sql.run(frame, name, arguments, _blocks(session, arguments))
    if name in _GIVE_ONE | _GIVE_ALL:
        return Collection(None, selected) if selected and name in _GIVE_ALL else None
    if session and "connection" not in session.kind:
        return selected
    # A cursor keeps the rows of its last statement.
    cursor = LibraryObject(session.kind if session else "unknown connection", selected)
    owner = getattr(arguments.node and arguments.node.callee, "owner", None)
    if isinstance(owner, ir.Local) and (session or "cur" in owner.name or owner.name == "c"):
        frame.variables[owner.name] = cursor
    return selected or (cursor if session else None)


def _get(
    frame: Frame, session: LibraryObject | None, wanted: ModelClass, arguments: Arguments
) -> Row:
    query = Query(Row(wanted.model, origin=arguments.site), limit=1, session=session)
    if "options" in arguments.keywords:
        options = getattr(arguments.keywords["options"], "items", (None,))
        query = rows.with_loading(frame, query, loading_of(options))
    if not identity_map.holds(frame, wanted.model):
        rows.run(frame, query, arguments.site, "read", "get", awaited=arguments.is_awaited)
    return query.row


def _refresh(frame: Frame, session: LibraryObject | None, name: str, arguments: Arguments) -> None:
    frame.emit("read", arguments.site, f"session.{name}()", blocks=_blocks(session, arguments))
    row, names = arguments.get(0), arguments.get(1, "attribute_names")
    given = ir.argument(arguments.node, 0) if arguments.node else None
    if isinstance(row, Row) and isinstance(names, Sequence) and isinstance(given, ir.Local):
        eager = row.loading.eager.union(filter(None, map(text_in, names.items)))
        frame.variables[given.name] = replace(row, loading=replace(row.loading, eager=eager))


def _flush(frame: Frame, session: LibraryObject | None, name: str, arguments: Arguments) -> None:
    if _writes_one_row(frame):
        frame.emit("write", arguments.site, f"session.{name}()")
    frame.unflushed = None
    if name == "commit" and not _keeps_rows(frame, session):
        for variable, value in frame.variables.items():
            if isinstance(value, Collection | Sequence):
                frame.variables[variable] = with_rows(value, _expired)


def _writes_one_row(frame: Frame) -> bool:
    """A flush follows each `add()`, or ends each turn of a loop over rows; not every hundredth."""
    if frame.unflushed:
        depth, guards = frame.unflushed
        return depth == len(frame.sources) and guards >= frame.guards
    looped = frame.sources[-1] if frame.sources else None
    is_reported = any(
        effect.kind == "write" and effect.is_repeatable for effect in frame.effects[-2:]
    )
    return bool(looped and not looped.is_plain) and not frame.guards and not is_reported


def _keeps_rows(frame: Frame, session: LibraryObject | None) -> bool:
    if session is None or session.inner is None:
        return frame.machine.program.traits.keeps_rows_on_commit
    return session.inner == _KEEPS_ROWS


def _expired(row: Row) -> Row:
    if row.model.orm == DJANGO:
        return row
    return replace(row, loading=replace(row.loading, is_expired=True))
