"""SQLAlchemy's expression language: tables, statements and conditions."""

from msgspec.structs import replace

from lobbi_hooks.analysis.orm import alchemy_options
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.values import (
    ANY_CONDITION,
    NOTHING,
    Column,
    Condition,
    Conditions,
    LibraryObject,
    Literal,
    Loading,
    ModelClass,
    Option,
    Query,
    Row,
    Sequence,
    Value,
    text_in,
)
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import SQLALCHEMY, Field, Model, Shape

UNNAMED = Model(name="a table", orm=SQLALCHEMY, table="")
"""What `select(func.count())` and `exists()` are about until a later clause names it."""

_AGGREGATE = "aggregate"
_WRITING = ("update", "delete", "insert")
_HOWS = {"==": "equal", "<": "range", "in_": "among", "between": "range", "startswith": "prefix"}
_AGGREGATES = {"count", "sum", "max", "min", "avg"}
_SAME_COLUMN = {"desc", "asc", "distinct", "nulls_last", "nullslast", "nulls_first", "nullsfirst"}
_SAME_ARGUMENT = {*_SAME_COLUMN, "col", "text", "aliased"}
_SAME_OWNER = {*_SAME_COLUMN, "label", "of_type"}


def function(frame: Frame, name: str, arguments: Arguments) -> Value:
    last, first = name.rpartition(".")[2], arguments.get(0)
    if last in ("select", *_WRITING):
        return statement(arguments, "statement", writes=last in _WRITING)
    if last in alchemy_options.NAMES:
        return alchemy_options.extended(Option(Loading()), last, arguments)
    if last in _AGGREGATES:
        return LibraryObject(_AGGREGATE, first)
    if last in _SAME_ARGUMENT:
        return first
    match last:
        case "exists":
            return statement(
                replace(arguments, values=(LibraryObject(_AGGREGATE, first),)), "statement"
            )
        case "Table":
            table = frame.machine.schema.table((text_in(first) or "").lower())
            return ModelClass(table) if table else None
        case "Load":
            return Option(Loading())
        case "and_" | "or_" if not arguments.is_partial:
            operator = "&" if last == "and_" else "|"
            return operation(frame, operator, list(arguments.values), arguments.site)
    return None


def table_method(frame: Frame, table: ModelClass, name: str, arguments: Arguments) -> Value:
    """`table.select()` and its like."""
    if name not in ("select", *_WRITING) or arguments.values:
        return table if name == "alias" else None
    return function(frame, name, replace(arguments, values=(table,)))


def statement(arguments: Arguments, state: str, *, writes: bool = False) -> Query | None:
    first = arguments.get(0)
    selected = first.items if isinstance(first, Sequence) else arguments.values
    if isinstance(first, Query):  # an EXISTS
        return replace(first, state=state) if first.limit == 0 else None
    is_summary = any(
        isinstance(value, LibraryObject) and value.kind == _AGGREGATE for value in selected
    )
    bare = (value.inner if isinstance(value, LibraryObject) else value for value in selected)
    models = [value.model for value in bare if isinstance(value, ModelClass | Column)]
    if not models and not is_summary:
        return None
    row, *beside = _selected_rows(selected, arguments.site)
    return Query(
        row or Row(models[0] if models else UNNAMED, origin=arguments.site),
        state,
        limit=0 if is_summary or writes else None,
        is_plain=writes or row is None or row.model.symbol is None,
        in_tuples=bool(beside),
        beside=tuple(beside),
        writes=writes,
    )


def _selected_rows(selected: tuple[Value, ...], site: Site) -> list[Row | None]:
    entities = [value.model for value in selected if isinstance(value, ModelClass)]
    return [
        _selected_row(value.model, entities, site) if isinstance(value, ModelClass) else None
        for value in selected
    ]


def _selected_row(model: Model, entities: list[Model], site: Site) -> Row:
    """A parent that is selected beside its child is found in the session."""
    parents = (
        name
        for name, field in (model.fields.items() if len(entities) > 1 else ())
        if field.shape is Shape.ONE and field.target in entities
    )
    return Row(model, Loading(frozenset(parents)), site)


def conditions_in(value: Value) -> tuple[Condition, ...]:
    if isinstance(value, Column):  # a boolean on its own
        return (Condition(value.field, "scan", ANY_CONDITION.site),)
    return value.parts if isinstance(value, Conditions) else (ANY_CONDITION,)


def searched(frame: Frame, field: Field | None) -> Field | None:
    """The column that a condition on a field searches: for a relation, its key."""
    if field is None or field.shape is Shape.COLUMN:
        return field
    return frame.machine.schema.column(field.table, field.column)


def operation(frame: Frame, operator: str, values: list[Value], site: Site) -> Value:
    if operator == "&":
        return Conditions(tuple(part for value in values for part in conditions_in(value)))
    if operator == "|":
        sides = map(conditions_in, values)
        flat = (side[0].alternatives or (side,) if len(side) == 1 else (side,) for side in sides)
        alternatives = tuple(one for part in flat for one in part)
        return Conditions((Condition(None, "equal", site, alternatives=alternatives),))
    if operator in ("~", "not", "!="):
        return Conditions((Condition(None, "scan", site),))
    columns = [searched(frame, value.field) for value in values if isinstance(value, Column)]
    if operator not in _HOWS or not columns:
        return None
    how = "scan" if any(map(_is_flag, values)) else _HOWS[operator]
    other = columns[1] if len(columns) > 1 else None
    return Conditions((Condition(columns[0], how, site, other),))


def _is_flag(value: Value) -> bool:
    return value == NOTHING or (isinstance(value, Literal) and isinstance(value.value, bool))


def method(frame: Frame, owner: Column | Option, name: str, arguments: Arguments) -> Value:
    if isinstance(owner, Option):
        return alchemy_options.extended(owner, name, arguments)
    if name in _SAME_OWNER:
        return owner
    if owner.field.target:  # `any()`, `has()` or `contains()`
        return Conditions((ANY_CONDITION,))
    is_listed = name == "in_" and isinstance(arguments.get(0), Sequence)
    how = "equal" if is_listed else _HOWS.get(name, "scan")
    return Conditions((Condition(owner.field, how, arguments.site),))
