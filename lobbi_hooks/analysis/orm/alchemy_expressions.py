"""SQLAlchemy's expression language: statements, conditions and loader options."""

from lobbi_hooks.analysis.flow.frame import Arguments, Frame
from lobbi_hooks.analysis.flow.values import (
    ANY_CONDITION,
    NOTHING,
    UNSURE,
    Column,
    Condition,
    Conditions,
    Literal,
    Loading,
    ModelClass,
    Option,
    Query,
    Row,
    Sequence,
    Thing,
    Value,
    text_in,
)
from lobbi_hooks.analysis.orm import rows
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import Field

AGGREGATE = "aggregate"
WRITING = ("update", "delete", "insert")

_EAGER = {
    "joinedload",
    "selectinload",
    "subqueryload",
    "contains_eager",
    "noload",
    "raiseload",
    "undefer",
}
_LAZY = {"lazyload", "defer", "immediateload"}
_OPTIONS = _EAGER | _LAZY | {"load_only", "defaultload", "options"}
_HOWS = {"==": "equal", "<": "range", "in_": "among", "between": "range"}
_AGGREGATES = {"count", "sum", "max", "min", "avg"}
_ANYTHING = Conditions((ANY_CONDITION,))


def function(frame: Frame, name: str, arguments: Arguments) -> Value:
    last, first = name.rpartition(".")[2], arguments.get(0)
    if last in ("select", "query", *WRITING):
        return statement(
            arguments, "statement" if last != "query" else "lazy", writes=last in WRITING
        )
    if last in _OPTIONS:
        return _option(Option(Loading()), last, arguments)
    if last in _AGGREGATES:
        return Thing(AGGREGATE, first)
    if last in ("desc", "asc", "col", "text", "aliased", "distinct", "nulls_last", "nullslast"):
        return first
    if last == "Load":
        return Option(Loading())
    if last == "and_" and not arguments.is_partial:
        return Conditions(tuple(part for one in arguments.values for part in conditions_in(one)))
    return None


def statement(arguments: Arguments, state: str, *, writes: bool = False) -> Query | None:
    selected = [
        p for one in arguments.values for p in (one.items if isinstance(one, Sequence) else (one,))
    ]
    bare = [one.inner if isinstance(one, Thing) else one for one in selected]
    subject = next((one for one in bare if isinstance(one, ModelClass | Column)), None)
    if subject is None:
        return None
    is_summary = any(isinstance(one, Thing) for one in selected)
    return Query(
        Row(subject.model, origin=arguments.site),
        state,
        limit=0 if is_summary or writes else None,
        is_plain=not isinstance(selected[0], ModelClass) or writes,
        in_tuples=len(selected) > 1,
        writes=writes,
    )


def conditions_in(value: Value) -> tuple[Condition, ...]:
    if isinstance(value, Column):  # a boolean on its own
        return (Condition(None, "scan", ANY_CONDITION.site),)
    return value.parts if isinstance(value, Conditions) else (ANY_CONDITION,)


def searched(frame: Frame, field: Field | None) -> Field | None:
    """The column that a condition on a field searches: for a relation, its key."""
    return (
        frame.machine.schema.columns[field.table].get(field.column)
        if field and field.column
        else None
    )


def operation(frame: Frame, operator: str, values: list[Value], site: Site) -> Value:
    if operator == "&":
        return Conditions(tuple(part for one in values for part in conditions_in(one)))
    if operator in ("~", "not", "!="):
        return Conditions((Condition(None, "scan", site),))
    columns = [searched(frame, one.field) for one in values if isinstance(one, Column)]
    if operator not in _HOWS or not columns:
        return _ANYTHING if operator == "|" else None
    is_flag = any(
        one == NOTHING or (isinstance(one, Literal) and isinstance(one.value, bool))
        for one in values
    )
    other = columns[1] if len(columns) > 1 else None
    return Conditions((Condition(columns[0], "scan" if is_flag else _HOWS[operator], site, other),))


def method(frame: Frame, owner: Column | Option, name: str, arguments: Arguments) -> Value:
    if isinstance(owner, Option):
        return _option(owner, name, arguments)
    if name in ("desc", "asc", "label", "nulls_last", "nullslast", "distinct", "of_type"):
        return owner
    if name in ("any", "has", "contains") and owner.field.target:
        return _ANYTHING
    is_listed = name == "in_" and isinstance(arguments.get(0), Sequence)
    how = "equal" if is_listed else _HOWS.get(name, "scan")
    return Conditions((Condition(searched(frame, owner.field), how, arguments.site),))


def _option(so_far: Option, name: str, arguments: Arguments) -> Option:
    start = f"{so_far.path}__" if so_far.path else ""
    names = [
        one.field.name if isinstance(one, Column) else (text_in(one) or "").replace(".", "__")
        for one in arguments.values
    ]
    loading = so_far.loading
    if name == "options" and all(isinstance(one, Option) for one in arguments.values):
        inner = [
            rows.under(so_far.path, one.loading)
            for one in arguments.values
            if isinstance(one, Option)
        ]
        return Option(_added(loading, *inner), so_far.path)
    if name not in _OPTIONS or not names or not all(names) or "*" in names or arguments.is_partial:
        return Option(_added(loading, UNSURE), so_far.path)
    if name == "load_only":
        return Option(
            _added(loading, Loading(only=frozenset(start + one for one in names))), so_far.path
        )
    path = start + "__".join(names)
    more = (
        Loading(rows.prefixes(path) if not start else frozenset({path}))
        if name in _EAGER
        else Loading(lazy=frozenset({path} if name in _LAZY else ()))
    )
    return Option(_added(loading, more), so_far.path if name in ("defer", "undefer") else path)


def _added(loading: Loading, *more: Loading) -> Loading:
    for one in more:
        loading = Loading(
            loading.eager | one.eager,
            loading.lazy | one.lazy,
            loading.only | one.only,
            is_known=loading.is_known and one.is_known,
        )
    return loading
