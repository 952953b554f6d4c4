"""Detecting over-fetching: rows that are loaded for less than they hold."""

from lobbi_hooks.analysis.orm.rows import is_deferred, is_loaded
from lobbi_hooks.analysis.orm_interpreter.effects import Waste
from lobbi_hooks.analysis.orm_interpreter.frame import Frame
from lobbi_hooks.analysis.orm_interpreter.joining import item_of, source_of
from lobbi_hooks.analysis.orm_interpreter.values import Dictionary, Query, Row, Value
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import DJANGO, Field, Shape
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import Node

_FEW_COLUMNS = 3
_WIDE = 10
_REARRANGING = ("set", "frozenset", "sorted", "reversed")
"""What they give is not the query's rows in the query's order."""


def _own_query(frame: Frame, node: Node, value: Value) -> Query | None:
    """The query behind a value, if this expression is all that its rows are loaded for."""
    query = source_of(value)
    if query is None or frame.is_template or query.is_held or not _is_sole(node):
        return None
    if query.state == "manager" or query.row.origin is None or _may_be_prefetched(query):
        return None
    is_result = not isinstance(node, ir.Collect) and (query.is_plain or query.in_tuples)
    has_its_rows = value is query or is_result or isinstance(item_of(value), Row)
    return query if has_its_rows and not isinstance(value, Dictionary) else None


def _is_sole(node: Node) -> bool:
    if isinstance(node, ir.Local):
        return node.sole
    return isinstance(node, ir.Call | ir.Collect) and ir.last_name(node) not in _REARRANGING


def _may_be_prefetched(query: Query) -> bool:
    owner, relation = query.owner, query.relation
    if owner is None or relation is None:
        return False
    is_seen = owner.loading.is_known and owner.origin and not owner.turn
    return not is_seen or is_loaded(owner, relation)


def measured(frame: Frame, need: str, node: Node, value: Value, site: Site) -> None:
    """The value is only counted, tested, or asked for its first item or a few."""
    query = _own_query(frame, node, value)
    if query is None or query.limit is not None or query.picks_one(frame.machine.schema):
        return
    # Django limits the query to the items asked for, and SQLAlchemy's queries have no length.
    is_unloaded = value is query and (need in ("first", "few") or query.row.model.orm != DJANGO)
    if not is_unloaded:
        frame.machine.seen.wastes.append(Waste(need, site, query))


def looped(frame: Frame, loop: ir.Loop, source: Value, site: Site) -> None:
    if frame.is_template and (listed := source_of(source)) and listed.limit is None:
        frame.emit("listing", site, "", query=listed)
    query = None if loop.reads is None else _own_query(frame, loop.source, source)
    if query is None or loop.reads is None or query.relation:
        return
    wastes = frame.machine.seen.wastes
    if not loop.reads and query.limit is None and _yields_a_constant(loop):
        wastes.append(Waste("count", site, query))
    fields = {name: field for name in loop.reads if (field := query.row.model.lookup(name))}
    if query.is_plain or query.in_tuples or not fields or len(fields) < len(loop.reads):
        return  # a method or property may read anything
    if unread := _unread_relations(query, loop.reads):
        wastes.append(Waste("prefetch", site, query, unread))
    if query.limit is None and _is_wider(query.row, fields):
        wastes.append(Waste("columns", site, query, loop.reads))


def _yields_a_constant(loop: ir.Loop) -> bool:
    """As in `sum(1 for _ in rows)`."""
    match loop.body:
        case (ir.Operation("yield", (ir.Constant(),)),):
            return True
    return False


def _unread_relations(query: Query, reads: tuple[str, ...]) -> tuple[str, ...]:
    row = query.row
    # A join costs little, so one that a manager makes for all its queries is left alone.
    shapes = (Shape.MANY,) if query.classes else (Shape.MANY, Shape.ONE)
    eager = (row.model.fields.get(path) for path in sorted(row.loading.eager))
    used = {*reads, *(relation for _, relation in row.loading.aliases)}
    return tuple(
        field.name for field in eager if field and field.shape in shapes and field.name not in used
    )


def _is_wider(row: Row, read: dict[str, Field]) -> bool:
    """Whether the row holds much more than the few columns that are read, by these names."""
    are_columns = all(
        field.shape is Shape.COLUMN or field.name != name for name, field in read.items()
    )
    if not are_columns or len(read) > _FEW_COLUMNS or row.loading.only:
        return False
    unneeded = [
        field
        for field in row.model.fields.values()
        if field.column and field not in read.values() and not is_deferred(row, field)
    ]
    return len(unneeded) >= _WIDE or any(field.is_heavy for field in unneeded)
