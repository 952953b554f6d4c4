"""One query for a whole loop, in the words of each ORM."""

from lobbi_hooks.analysis.orm_interpreter.effects import Effect
from lobbi_hooks.analysis.schema.model import DJANGO, SQL, SQLALCHEMY, Model
from lobbi_hooks.core.finding import Remedy
from lobbi_hooks.core.regex import regex
from lobbi_hooks.core.sketching import COMMENT, followed_by, under_comment
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.models.orms import dialects
from lobbi_hooks.phases.performance.remedies.js_cures import cure_for
from lobbi_hooks.phases.performance.remedies.naming import query_of

_CREATING = regex(r"create|insert|bulkCreate")
_DELETING = regex(r"(?i)del|destroy|remove")
_DJANGO_WRITES = {
    "create": "bulk_create(rows)",
    "save": "bulk_update(rows, fields)  # or bulk_create(rows)",
    "delete": "filter(pk__in=keys).delete()",
    "update": "filter(pk__in=keys).update(...)",
}


def queried(effect: Effect) -> Model | None:
    if effect.field and effect.row:
        return effect.row.model if effect.is_column else effect.field.target
    return effect.query.row.model if effect.query else None


def batching(effect: Effect, loop: str) -> Remedy:
    model = queried(effect)
    written = effect.what.partition("() on ")[2]
    name, orm = (model.name, model.orm) if model else (written, _orm_by_call(effect))
    # It means reshaping the loop, and any helper through which that queries.
    effort = 5 if effect.chain else 6
    if effect.kind == "write":
        step = f"Collect the rows in the loop of {loop}, and write them after it."
        step += " Bulk writes skip save() and its signals." if orm == DJANGO else ""
        what = f"the {name} rows" if name else f"what {effect.what} saves"
        sketch = written_after(_one_write(effect, model, orm, name))
        return Remedy(f"Write {what} in bulk in {loop}", sketch, first_step=step, effort=effort)
    helper = effect.chain[0].callee if effect.chain else loop
    through = f" through {helper}" if helper != loop else ""
    step = f"Collect the keys that {loop} looks up{through}, and fetch them before the loop."
    what = f"the {name} rows" if name else f"what {effect.what} reads"
    action = f"Fetch {what} for all items at once in {loop}"
    sketch = fetched_ahead(_one_read(effect, model, name))
    return Remedy(action, sketch, first_step=step, effort=effort)


def _orm_by_call(effect: Effect) -> str:
    method, _, written = effect.what.partition("() on ")
    if written and method in _DJANGO_WRITES:
        return DJANGO
    return SQLALCHEMY if "session" in effect.what else SQL


def _one_read(effect: Effect, model: Model | None, name: str) -> str:
    if model is None or model.orm == SQL:
        return f"{COMMENT}one query of {name or 'them all'}, with IN (...) for the keys"
    query, key = query_of(model), _key(effect)
    is_total = _method(effect) in ("count", "exists", "aggregate", "countDocuments")
    if model.orm in dialects():
        return cure_for(model, "totals", key=key) * is_total or cure_for(model, "read", key=key)
    if model.orm == DJANGO:
        rows = f"{query}.filter({key}__in=keys, ...)"
        totals = f'totals = {rows}.values("{key}").annotate(total=Count("pk"))'
        return totals if is_total else f"rows = {rows}"
    return f"rows = {query}.where({name}.{key}.in_(keys), ...)"


def _one_write(effect: Effect, model: Model | None, orm: str, name: str) -> str:
    method = _method(effect)
    if model and orm in dialects():
        kind = "create" if _CREATING.match(method) else "update"
        kind = "delete" if _DELETING.search(method) else kind
        return cure_for(model, kind, key=_key(effect), method=method)
    if orm == DJANGO and method in ("add", "remove"):
        return f"{COMMENT}one call of {method}(*rows)"
    if orm == DJANGO:
        return f"{name}.objects.{_DJANGO_WRITES.get(method, 'bulk_create(rows)')}"
    if JAVASCRIPT.claims(effect.site.path):
        return f"{COMMENT}one statement that writes all the rows of {name or 'the table'}"
    return "cursor.executemany(sql, rows)" if orm == SQL else "session.add_all(rows)"


def _method(effect: Effect) -> str:
    return effect.what.partition("(")[0]


def _key(effect: Effect) -> str:
    """The column by which each turn looks its rows up."""
    conditions = effect.query.conditions if effect.query else ()
    keys = (one.field.name for one in conditions if one.field and one.how in ("equal", "owner"))
    return next(keys, "id")


def fetched_ahead(query: str) -> str:
    in_loop = under_comment("In the loop, read from that result instead of querying here:")
    return f"{COMMENT}Once, before the loop:\n{query}\n{in_loop}"


def written_after(statement: str) -> str:
    after = followed_by(statement, "Once, after the loop")
    return f"{COMMENT}In the loop, collect the rows instead of writing here:\n{after}"
