"""One query for a whole loop."""

from lobbi_hooks.analysis.orm_interpreter.effects import Effect
from lobbi_hooks.analysis.schema.model import DJANGO, Model
from lobbi_hooks.core.finding import Remedy

_EFFECT = "a query for each item becomes one for all"


def queried(effect: Effect) -> Model | None:
    if effect.field and effect.row:
        return effect.row.model if effect.is_column else effect.field.target
    return effect.query.row.model if effect.query else None


def batching(effect: Effect, loop: str) -> Remedy:
    model = queried(effect)
    written = effect.what.partition("() on ")[2]
    name = model.name if model else written
    # It means reshaping the loop, and any helper through which that queries.
    effort = 5 if effect.chain else 6
    if effect.kind == "write":
        step = f"Collect the rows in the loop of {loop}, and write them after it."
        step += " Bulk writes skip save() and its signals." if model and model.orm == DJANGO else ""
        what = f"the {name} rows" if name else f"what {effect.what} saves"
        return Remedy(
            f"Write {what} in bulk in {loop}", first_step=step, effort=effort, effect=_EFFECT
        )
    helper = effect.chain[0].callee if effect.chain else loop
    through = f" through {helper}" if helper != loop else ""
    step = f"Collect the keys that {loop} looks up{through}, and fetch them before the loop."
    what = f"the {name} rows" if name else f"what {effect.what} reads"
    action = f"Fetch {what} for all items at once in {loop}"
    return Remedy(action, first_step=step, effort=effort, effect=_EFFECT)
