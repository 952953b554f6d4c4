"""Django's lookups and `Q` objects, as conditions on columns."""

from msgspec.structs import replace

from lobbi_hooks.analysis.flow.frame import Arguments
from lobbi_hooks.analysis.flow.joining import join
from lobbi_hooks.analysis.flow.values import (
    ANY_CONDITION,
    NOTHING,
    Condition,
    Query,
    Sequence,
    Table,
    Thing,
    Value,
)
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import Model, Shape

Q = "Q"
"""The kind of a `Q` object. Its `inner` is the lookups that it joins with AND."""

_HOWS = {"": "equal", "exact": "equal", "in": "among"}
_HOWS |= dict.fromkeys(("gt", "gte", "lt", "lte", "range", "year"), "range")


def q(arguments: Arguments) -> Thing:
    own = Thing(Q, Table(tuple(arguments.keywords.items()), is_whole=not arguments.is_partial))
    return combined("&", [own, *arguments.values])


def combined(operator: str, parts: list[Value]) -> Thing:
    if operator == "~":
        return Thing(Q, Table())
    lookups = Table()
    for part in parts:
        lookups = lookups.merged(
            part.inner if isinstance(part, Thing) and operator == "&" else None
        )
    return Thing(Q, lookups)


def united(left: Query, right: Value) -> Value:
    both = join(left, right)
    return (
        replace(both, conditions=(ANY_CONDITION,), is_held=False)
        if isinstance(both, Query)
        else None
    )


def conditions(
    model: Model, arguments: Arguments, *, without: tuple[str, ...] = ()
) -> tuple[Condition, ...]:
    lookups = q(arguments).inner
    assert isinstance(lookups, Table)
    found = [
        _condition(model, key, value, arguments.site)
        for key, value in lookups.entries
        if key not in without
    ]
    return (*found, *([] if lookups.is_whole else [ANY_CONDITION]))


def _condition(model: Model, key: str, value: Value, site: Site) -> Condition:
    names, field = key.split("__"), None
    owner: Model | None = model
    while names and owner and (found := owner.lookup(names[0])):
        is_own_key = field is not None and field.column and found.is_primary
        field, owner, names = field if is_own_key else found, found.target, names[1:]
    how = _HOWS.get("__".join(names), "scan")
    if (
        field is None
        or not field.column
        or (field.shape is not Shape.COLUMN and how == "scan" and names != ["isnull"])
    ):
        return Condition(None, "among" if names[-1:] == ["in"] else "equal", site)
    if how == "among" and isinstance(value, Sequence):
        how = "equal"
    return Condition(field, "scan" if value == NOTHING else how, site)


def ordering(model: Model, arguments: Arguments) -> tuple[Condition, ...]:
    names = arguments.texts()
    field = model.lookup(names[0].lstrip("-")) if names else None
    return (Condition(field, "order", arguments.site),) if field and field.column else ()
