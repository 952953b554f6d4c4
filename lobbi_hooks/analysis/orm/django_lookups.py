"""Django's lookups and `Q` objects, as conditions on columns."""

from msgspec.structs import replace

from lobbi_hooks.analysis.orm_interpreter.frame import Arguments
from lobbi_hooks.analysis.orm_interpreter.joining import join
from lobbi_hooks.analysis.orm_interpreter.values import (
    ANY_CONDITION,
    NOTHING,
    Condition,
    Dictionary,
    LibraryObject,
    Literal,
    Query,
    Sequence,
    Value,
)
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import Model, Shape

Q = "Q"
"""The kind of a `Q` object. Its `inner` is the lookups that it joins with AND."""

_EITHER = "|"
"""Starts the key under which a `Q` keeps the sides of an OR."""
_HOWS = {"": "equal", "exact": "equal", "in": "among", "startswith": "prefix"}
_HOWS |= dict.fromkeys(("gt", "gte", "lt", "lte", "range", "year"), "range")


def q(arguments: Arguments) -> LibraryObject:
    own = LibraryObject(
        Q, Dictionary(tuple(arguments.keywords.items()), is_whole=not arguments.is_partial)
    )
    return combined("&", [own, *arguments.values])


def combined(operator: str, parts: list[Value]) -> LibraryObject:
    if operator == "~":
        return LibraryObject(Q, Dictionary())
    sides = [part.inner if isinstance(part, LibraryObject) else None for part in parts]
    if operator == "|":
        names = (name for side in sides if isinstance(side, Dictionary) for name, _ in side.entries)
        return LibraryObject(Q, Dictionary(((_EITHER + ",".join(names), Sequence(tuple(sides))),)))
    lookups = Dictionary()
    for side in sides:
        lookups = lookups.merged(side)
    return LibraryObject(Q, lookups)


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
    return _conditions(model, q(arguments).inner, arguments.site, without)


def _conditions(
    model: Model, lookups: Value, site: Site, without: tuple[str, ...] = ()
) -> tuple[Condition, ...]:
    if not isinstance(lookups, Dictionary):
        return (ANY_CONDITION,)
    found = [
        _either(model, value, site)
        if key.startswith(_EITHER)
        else _condition(model, key, value, site)
        for key, value in lookups.entries
        if key not in without
    ]
    return (*found, *([] if lookups.is_whole else [ANY_CONDITION]))


def _either(model: Model, sides: Value, site: Site) -> Condition:
    found = [_conditions(model, side, site) for side in getattr(sides, "items", ())]
    # `a | b | c` nests, and an empty `Q()` adds no side.
    flat = (
        side[0].alternatives or (side,) if len(side) == 1 else (side,) for side in found if side
    )
    return Condition(None, "equal", site, alternatives=tuple(one for part in flat for one in part))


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
        return Condition(None, _unknown_how(names, value), site)
    if how == "among" and isinstance(value, Sequence):
        how = "equal"
    return Condition(field, "scan" if value == NOTHING else how, site)


def _unknown_how(names: list[str], value: Value) -> str:
    """A column that is out of sight is a boolean if it is compared with one."""
    if isinstance(value, Literal) and isinstance(value.value, bool) and names != ["isnull"]:
        return "scan"
    return "among" if names[-1:] == ["in"] else "equal"


def ordering(model: Model, arguments: Arguments) -> tuple[Condition, ...]:
    names = arguments.texts()
    field = model.lookup(names[0].lstrip("-")) if names else None
    return (Condition(field, "order", arguments.site),) if field and field.column else ()
