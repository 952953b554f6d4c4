"""The rows that a SQLAlchemy session holds already, and gives by key without a query."""

from lobbi_hooks.analysis.orm_interpreter.frame import Frame
from lobbi_hooks.analysis.orm_interpreter.values import Collection, Dictionary, Query
from lobbi_hooks.analysis.schema.model import Model


def holds(frame: Frame, model: Model | None) -> bool:
    """Whether the function has loaded a model's whole table, or a batch of it by key."""
    kept = (
        var.source for var in frame.variables.values() if isinstance(var, Collection | Dictionary)
    )
    return any(_loads_all(query, model) for query in (*kept, *frame.sources) if query)


def _loads_all(query: Query, model: Model | None) -> bool:
    if query.row.model is not model or query.is_plain or query.limit is not None:
        return False
    return all(
        condition.how == "order"
        or (condition.how == "among" and condition.field and condition.field.is_primary)
        for condition in query.conditions
    )
