"""Noticing rows that are loaded for less than they hold."""

from lobbi_hooks.analysis.flow.effects import Waste
from lobbi_hooks.analysis.flow.frame import Frame
from lobbi_hooks.analysis.flow.joining import item_of, source_of
from lobbi_hooks.analysis.flow.values import Query, Row, Value
from lobbi_hooks.analysis.orm.rows import is_deferred
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import DJANGO, Shape
from lobbi_hooks.languages import code
from lobbi_hooks.languages.code import Node

_FEW_COLUMNS = 3
_WIDE = 10


def _own_query(frame: Frame, node: Node, value: Value) -> Query | None:
    """The query behind a value, if this expression is all that its rows are loaded for."""
    query = source_of(value)
    is_sole = isinstance(node, code.Call) or (isinstance(node, code.Local) and node.sole)
    if query is None or frame.is_template or not is_sole or query.is_held or query.relation:
        return None
    has_its_rows = value is query or isinstance(item_of(value), Row)
    return query if has_its_rows and query.state != "manager" and query.row.origin else None


def measured(frame: Frame, need: str, node: Node, value: Value, site: Site) -> None:
    """The value is only counted, tested, or asked for its first item."""
    query = _own_query(frame, node, value)
    if query is None or query.limit is not None:
        return
    # Django limits the query to the item asked for, and SQLAlchemy's queries have no length.
    is_unloaded = value is query and (need == "first" or query.row.model.orm != DJANGO)
    if not is_unloaded:
        frame.machine.seen.wastes.append(Waste(need, site, query))


def looped(frame: Frame, loop: code.Loop, source: Value, site: Site) -> None:
    if frame.is_template and (listed := source_of(source)) and listed.limit is None:
        frame.emit("listing", site, "", query=listed)
    query = _own_query(frame, loop.source, source)
    if query is None or query.is_plain or not loop.reads:
        return
    row = query.row
    fields = [row.model.lookup(name) for name in loop.reads]
    if not all(fields):
        return  # a method or property may read anything
    prefetched = {
        path
        for path in row.loading.eager
        if getattr(row.model.fields.get(path), "shape", None) is Shape.MANY
    }
    aliased = {relation for _, relation in row.loading.aliases}
    if unread := sorted(prefetched - set(loop.reads) - aliased):
        frame.machine.seen.wastes.append(Waste("prefetch", site, query, tuple(unread)))
    is_column = [
        one.shape is Shape.COLUMN or one.name != name
        for one, name in zip(filter(None, fields), loop.reads, strict=True)
    ]
    unneeded = [
        one
        for one in row.model.fields.values()
        if one.column and one not in fields and not is_deferred(row, one)
    ]
    is_wide = len(unneeded) >= _WIDE or any(one.is_heavy for one in unneeded)
    if (
        all(is_column)
        and len(fields) <= _FEW_COLUMNS
        and is_wide
        and query.limit is None
        and not row.loading.only
    ):
        frame.machine.seen.wastes.append(Waste("columns", site, query, loop.reads))
