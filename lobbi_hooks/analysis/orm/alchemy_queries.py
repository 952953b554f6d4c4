"""The methods of SQLAlchemy's queries, statements and results."""

from msgspec.structs import replace

from lobbi_hooks.analysis.flow.frame import Arguments, Frame
from lobbi_hooks.analysis.flow.joining import item_of, size_of
from lobbi_hooks.analysis.flow.values import (
    ANY_CONDITION,
    UNSURE,
    Collection,
    Column,
    Condition,
    Conditions,
    ModelClass,
    Option,
    Query,
    Value,
)
from lobbi_hooks.analysis.orm import rows
from lobbi_hooks.analysis.orm.alchemy_expressions import conditions_in, searched
from lobbi_hooks.analysis.orm.django_queries import searching
from lobbi_hooks.analysis.schema.model import Model

_GIVE_A_ROW = {
    "first",
    "one",
    "one_or_none",
    "get",
    "first_or_404",
    "one_or_404",
    "get_or_404",
    "fetchone",
}
_GIVE_A_VALUE = {"scalar", "scalar_one", "scalar_one_or_none"}
_GIVE_ALL = {"all", "fetchall"}
_KEEP = {
    "distinct",
    "offset",
    "unique",
    "with_for_update",
    "populate_existing",
    "execution_options",
}
_KEEP |= {"yield_per", "values", "returning", "having", "select_from", "params", "tuples"}


def method(frame: Frame, query: Query, name: str, arguments: Arguments) -> Value:
    if name in _GIVE_A_ROW | _GIVE_A_VALUE | _GIVE_ALL | {"count", "update", "delete", "paginate"}:
        return _run(frame, query, name, arguments)
    if name == "scalars":
        return replace(query, in_tuples=False)
    return _refined(frame, replace(query, is_held=False), name, arguments)


def _run(frame: Frame, query: Query, name: str, arguments: Arguments) -> Value:
    if query.state == "lazy":
        limited = replace(query, limit=1) if name in _GIVE_A_ROW else query
        kind = "write" if name in ("update", "delete") else "read"
        rows.run(frame, limited, arguments.site, kind, name, awaited=arguments.is_awaited)
    if name in _GIVE_ALL | {"paginate"} and query.state != "statement":
        query = replace(query, limit=0) if name == "paginate" else replace(query, is_held=False)
        return Collection(item_of(query), query, size_of(query))
    if name in _GIVE_A_VALUE:
        return rows.one_of(replace(query, in_tuples=False))
    return rows.one_of(query) if name in _GIVE_A_ROW else None


def _refined(frame: Frame, query: Query, name: str, arguments: Arguments) -> Value:
    site, first = arguments.site, arguments.get(0)
    unseen = (ANY_CONDITION,) if arguments.is_partial else ()
    match name:
        case "filter" | "where":
            parts = (part for one in arguments.values for part in conditions_in(one))
            return searching(frame, query, (*parts, *unseen))
        case "filter_by":
            is_joined = any(one.other for one in query.conditions)
            fields = (
                None if is_joined else query.row.model.fields.get(key) for key in arguments.keywords
            )
            return searching(
                frame,
                query,
                (*(Condition(searched(frame, f), "equal", site) for f in fields), *unseen),
            )
        case "order_by" if isinstance(first, Column):
            return searching(frame, query, (Condition(first.field, "order", site),))
        case "join" | "outerjoin":
            return searching(frame, query, _joined(query.row.model, arguments))
        case "options":
            for one in arguments.values:
                query = rows.with_loading(
                    frame, query, one.loading if isinstance(one, Option) else UNSURE
                )
            return rows.with_loading(frame, query, UNSURE) if unseen else query
        case "limit" | "slice" | "fetch":
            return rows.sliced(query, first if name != "slice" else None)
        case "group_by":
            return replace(query, limit=0)
        case "with_entities" | "with_only_columns" | "mappings":
            return replace(query, is_plain=True)
        case "add_columns" | "add_entity":
            return replace(query, in_tuples=True)
    if name in _KEEP or name == "order_by":
        return query
    searching(frame, query, (ANY_CONDITION,))  # a subquery, say, which its outer query narrows
    return None


def _joined(model: Model, arguments: Arguments) -> tuple[Condition, ...]:
    first, on = arguments.get(0), arguments.get(1, "onclause")
    if isinstance(on, Conditions):
        return on.parts
    if isinstance(first, Column):
        model, other = first.model, first.field.target
    else:
        other = first.model if isinstance(first, ModelClass) else None
    pairs = [
        Condition(key, "equal", arguments.site, primary)
        for child, parent in ((model, other), (other, model))
        if child and parent
        for key in child.fields.values()
        if key.references == parent.table
        for primary in parent.fields.values()
        if primary.is_primary
    ]
    return tuple(pairs) if len(pairs) == 1 else (ANY_CONDITION,)
