"""The methods of SQLAlchemy's queries, statements and results."""

from collections.abc import Callable

from msgspec.structs import replace

from lobbi_hooks.analysis.orm import rows
from lobbi_hooks.analysis.orm.alchemy_expressions import UNNAMED, conditions_in, searched
from lobbi_hooks.analysis.orm.alchemy_options import loading_of
from lobbi_hooks.analysis.orm.django_queries import searching
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import item_of, size_of
from lobbi_hooks.analysis.orm_interpreter.values import (
    ANY_CONDITION,
    NOTHING,
    Collection,
    Column,
    Condition,
    Conditions,
    Dictionary,
    ModelClass,
    Query,
    Row,
    Value,
    text_in,
)
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import Model, Shape

_GIVE_A_ROW = {"first", "one", "one_or_none", "get", "fetchone"}
_GIVE_A_ROW |= {"first_or_404", "one_or_404", "get_or_404"}
_GIVE_A_VALUE = {"scalar", "scalar_one", "scalar_one_or_none"}
_GIVE_ALL = {"all", "fetchall"}
_GIVE_SOME = {"paginate", "fetchmany", "partitions"}
_RUN = {*_GIVE_A_ROW, *_GIVE_A_VALUE, *_GIVE_ALL, *_GIVE_SOME, "count", "update", "delete"}
_KEEP = {"offset", "unique", "with_for_update", "populate_existing", "execution_options"}
_KEEP |= {"yield_per", "returning", "having", "params", "tuples", "autoflush"}
_KEEP |= {"on_conflict_do_update", "on_conflict_do_nothing", "on_duplicate_key_update"}
_KEEP_UNSEEN = {"from_statement", "with_parent", "union", "union_all", "intersect", "except_"}
"""They give rows of the same model, chosen in a way that is not followed."""


def method(frame: Frame, query: Query, name: str, arguments: Arguments) -> Value:
    if name in _RUN:
        return _run(frame, query, name, arguments)
    if name == "scalars":
        return replace(query, in_tuples=False)
    query = replace(query, is_held=False)
    if name in _KEEP:
        return query
    if refine := _REFINEMENTS.get(name):
        return refine(frame, query, arguments)
    # A subquery, say, which its outer query narrows.
    unseen = searching(frame, query, (ANY_CONDITION,))
    return unseen if name in _KEEP_UNSEEN else None


def _run(frame: Frame, query: Query, name: str, arguments: Arguments) -> Value:
    if query.state == "lazy":
        limited = replace(query, limit=1) if name in _GIVE_A_ROW else query
        kind = "write" if name in ("update", "delete") else "read"
        rows.run(frame, limited, arguments.site, kind, name, awaited=arguments.is_awaited)
    if name in _GIVE_SOME:
        page = Collection(item_of(query), replace(query, limit=0))
        return Collection(page) if name == "partitions" else page
    if name in _GIVE_ALL and query.state != "statement":
        return Collection(item_of(query), replace(query, is_held=False), size_of(query))
    if name in _GIVE_A_VALUE:
        return rows.one_of(replace(query, in_tuples=False))
    return rows.one_of(query) if name in _GIVE_A_ROW else None


def _where(frame: Frame, query: Query, arguments: Arguments) -> Query:
    parts = [part for value in arguments.values for part in conditions_in(value)]
    # Such a summary is a correlated subquery, which runs for the outer query's rows.
    is_correlated = query.is_plain and query.limit == 0 and any(part.other for part in parts)
    return _filtered(frame, query, parts, is_partial=arguments.is_partial or is_correlated)


def _filter_by(frame: Frame, query: Query, arguments: Arguments) -> Query:
    model = query.joined[-1] if query.joined else query.row.model
    fields = (searched(frame, model.fields.get(name)) for name in arguments.keywords)
    parts = [Condition(field, "equal", arguments.site) for field in fields]
    return _filtered(frame, query, parts, is_partial=arguments.is_partial)


def _filtered(frame: Frame, query: Query, parts: list[Condition], *, is_partial: bool) -> Query:
    row = query.row
    fixed = {
        condition.field.column
        for condition in parts
        if condition.field
        and condition.how == "equal"
        and not condition.other
        and condition.field.table == row.model.table
    }
    # Rows with one foreign key share their parent, which the session loads once.
    for name, field in row.model.fields.items() if fixed else ():
        if field.shape is Shape.ONE and field.column in fixed:
            query = replace(query, row=replace(row, parent=name))
    return searching(frame, query, (*parts, ANY_CONDITION) if is_partial else tuple(parts))


def _order_by(frame: Frame, query: Query, arguments: Arguments) -> Query:
    first = arguments.get(0)
    named = query.row.model.fields.get(text_in(first) or "")
    field = first.field if isinstance(first, Column) else named
    return searching(frame, query, (Condition(field, "order", arguments.site),)) if field else query


def _join(frame: Frame, query: Query, arguments: Arguments) -> Query:
    first, on = arguments.get(0), arguments.get(1, "onclause")
    relation = next((value for value in (first, on) if isinstance(value, Column)), None)
    other = first.model if isinstance(first, ModelClass) else relation and relation.field.target
    if isinstance(on, Conditions):
        parts = on.parts
    elif other and (relation or len(arguments.values) == 1):
        near = (relation.model,) if relation else (query.row.model, *query.joined)
        parts = _by_foreign_key(near, other, arguments.site)
    else:
        parts = (ANY_CONDITION,)
    return searching(frame, replace(query, joined=(*query.joined[-5:], other or UNNAMED)), parts)


def _by_foreign_key(near: tuple[Model, ...], other: Model, site: Site) -> tuple[Condition, ...]:
    """The condition of a join that only one foreign key can make."""
    pairs = [
        Condition(key, "equal", site, primary)
        for model in near
        for child, parent in ((model, other), (other, model))
        for key in child.fields.values()
        if key.references == parent.table
        for primary in parent.fields.values()
        if primary.is_primary
    ]
    return tuple(pairs) if len(pairs) == 1 else (ANY_CONDITION,)


def _options(frame: Frame, query: Query, arguments: Arguments) -> Query:
    # An empty list of options comes from a base class, whose subclasses give their own.
    loading = loading_of(arguments.values, is_partial=arguments.is_partial or not arguments.values)
    # Which of several entities an option is for is not followed.
    return rows.with_loading(frame, replace(query, beside=()), loading)


def _select_from(frame: Frame, query: Query, arguments: Arguments) -> Query:
    source = arguments.get(0)
    if not isinstance(source, ModelClass):
        return searching(frame, query, (ANY_CONDITION,))
    if query.row.model is UNNAMED:
        return replace(query, row=Row(source.model, origin=query.row.origin))
    return query if source.model is query.row.model else replace(query, joined=(source.model,))


def _limit(_: Frame, query: Query, arguments: Arguments) -> Value:
    size = arguments.get(0)
    return replace(query, limit=None) if size == NOTHING else rows.sliced(query, size)


def _values(_: Frame, query: Query, arguments: Arguments) -> Query:
    """An INSERT that is given anything but a dictionary may be given a list of rows."""
    if not arguments.values or isinstance(arguments.get(0), Dictionary) or query.conditions:
        return query
    return replace(query, conditions=(Condition(None, "among", arguments.site),))


_Refinement = Callable[[Frame, Query, Arguments], Value]


def _setting(**changes: object) -> _Refinement:
    return lambda _, query, __: replace(query, **changes)


_REFINEMENTS: dict[str, _Refinement] = {
    **dict.fromkeys(("filter", "where"), _where),
    **dict.fromkeys(("join", "outerjoin"), _join),
    **dict.fromkeys(("limit", "fetch"), _limit),
    **dict.fromkeys(("slice", "group_by"), _setting(limit=0)),
    **dict.fromkeys(("with_entities", "with_only_columns", "mappings"), _setting(is_plain=True)),
    **dict.fromkeys(("add_columns", "add_entity"), _setting(in_tuples=True)),
    "exists": _setting(state="statement", limit=0, is_plain=True),
    "distinct": lambda _, query, __: replace(query, limit=0) if query.is_plain else query,
    "filter_by": _filter_by,
    "order_by": _order_by,
    "options": _options,
    "select_from": _select_from,
    "values": _values,
}
