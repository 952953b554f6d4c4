"""The rows that a SQLAlchemy session holds already, and gives by key without a query."""

from lobbi_hooks.analysis.orm_interpreter.frame import Frame
from lobbi_hooks.analysis.orm_interpreter.values import Collection, Dictionary, Query
from lobbi_hooks.analysis.schema.model import Model


def holds(frame: Frame, model: Model | None) -> bool:
    """Whether the function has loaded a model's whole table, or a batch of it by key."""
    kept = (
        one.source for one in frame.variables.values() if isinstance(one, Collection | Dictionary)
    )
    return any(_loads_all(one, model) for one in (*kept, *frame.sources) if one)


def _loads_all(query: Query, model: Model | None) -> bool:
    if query.row.model is not model or query.is_plain or query.limit is not None:
        return False
    return all(
        one.how == "order" or (one.how == "among" and one.field and one.field.is_primary)
        for one in query.conditions
    )
