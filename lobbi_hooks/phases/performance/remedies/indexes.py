"""The index that a query lacks, and those that were found and do not serve it."""

from msgspec.structs import replace

from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import DJANGO, PRISMA, Field, Model
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.core.finding import SAME_CODE, Hit, Reasoning, Remedy, Thought
from lobbi_hooks.core.sketching import KEPT, Swap
from lobbi_hooks.core.wording import count
from lobbi_hooks.languages.sql import Key
from lobbi_hooks.phases.performance.remedies.js_cures import cure_for


def with_remedy(hit: Hit, query: Site, field: Field, schema: Schema) -> Hit:
    reasoning = _reasoning(hit, query, field, schema.indexes.keys_of(field.table))
    return replace(hit, remedy=_remedy(field, schema), tables=(field.table,), reasoning=reasoning)


def _remedy(field: Field, schema: Schema) -> Remedy:
    table, column = field.table, field.column
    owners = (one for one in schema.models if one.table == table and field.name in one.fields)
    model = next(owners, None)
    swaps: tuple[Swap, ...] = ()
    name = f"{model.name}.{field.name}" if model else f"{table}.{column}"
    sketch = ""
    if field.orm:
        model, name = Model(name=field.owner, orm=field.orm, table=table), field.site.symbol
        index = cure_for(model, "index", key=field.name)
        step = f"Add `{index}` for {field.owner}, then {cure_for(model, 'migrate')}."
        sketch = f"{SAME_CODE}\n{index}" if model.orm == PRISMA else ""
    elif model is None:
        step = f"Write a migration that creates the index on {table} ({column})."
    elif model.orm == DJANGO:
        swaps = _setting("db_index", "Field")
        step = f"Add the index to {model.name}, then run `manage.py makemigrations`."
    else:
        swaps = _setting("index", "mapped_column", "Column", "Field")
        step = f"Add the index to {model.name}, then write the migration that creates it."
    place = field.site.evidence(f"{name} is declared here") if field.site.path else None
    return Remedy(f"Add an index on {name}", sketch, place=place, first_step=step, swaps=swaps)


def _setting(option: str, *calls: str) -> tuple[Swap, ...]:
    added = ((f"{call}({KEPT})", f"{call}({KEPT}, {option}=True)") for call in calls)
    return (f"{option}=False", f"{option}=True"), *added


def _reasoning(hit: Hit, query: Site, field: Field, keys: list[Key]) -> Reasoning:
    column = f"{field.table}.{field.column}"
    declared = field.site if field.site.path else query
    thoughts = [Thought(query.evidence(f"The query needs to find rows by {column}"))]
    holding = dict.fromkeys((k.columns, k.is_foreign) for k in keys if field.column in k.columns)
    for columns, is_foreign in holding:
        if is_foreign:
            found = f"{column} is a foreign key, so it may have an index"
            flaw = "Only MySQL indexes a foreign key by itself, and no such driver is the only one"
        else:
            found = f"An index on ({', '.join(columns)}) holds {field.column}, so it may serve"
            before = ", ".join(columns[: columns.index(field.column)])
            flaw = f"That index leads with {before}, which the query leaves open, so it does not"
        thoughts.append(Thought(declared.evidence(found)))
        thoughts.append(Thought(query.evidence(flaw), revises=len(thoughts)))
    if not holding:
        thoughts.append(Thought(declared.evidence(f"{column} is declared, and is in no index")))
    thoughts += map(Thought, hit.evidence[1:])
    checks = (
        f"Read {count(len(keys), 'key')} of {field.table} from models, migrations and SQL files: "
        f"none leads with {field.column} or with columns that the query fixes.",
        "No later stage of the query gains a condition that an index serves.",
    )
    return Reasoning(tuple(thoughts), checks)
