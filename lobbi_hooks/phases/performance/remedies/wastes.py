"""Asking the database for no more than is used."""

from msgspec.structs import replace

from lobbi_hooks.analysis.orm_interpreter.effects import Waste
from lobbi_hooks.analysis.program import Program
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.schema.model import DJANGO, PRISMA, SQL, SQLALCHEMY
from lobbi_hooks.core.finding import Hit, Reasoning, Remedy
from lobbi_hooks.core.sketching import (
    Swap,
)
from lobbi_hooks.core.wording import listing
from lobbi_hooks.phases.performance.remedies.js_cures import adding_option, cure_for
from lobbi_hooks.phases.performance.remedies.naming import adding_to_query, code_at
from lobbi_hooks.phases.performance.remedies.pages import bound_of
from lobbi_hooks.phases.performance.remedies.plain_models import described
from lobbi_hooks.project.project import Project

_ACTIONS = {
    "count": "Count the {model} rows in the database",
    "test": "Ask the database whether a {model} row exists",
    "first": "Fetch only the first {model} row",
    "few": "Limit the query to the {model} rows that are used",
    "columns": "Select only {names} of {model}",
    "prefetch": "Stop loading {names} with each {model}",
    "sizes": "Count {names} of each {model} in the database",
}
_ENDINGS = {
    DJANGO: {"count": ".count()", "test": ".exists()", "first": ".first()", "few": "[:size]"},
    SQLALCHEMY: {
        "count": "func.count()",
        "test": "exists()",
        "first": ".limit(1)",
        "few": ".limit(size)",
    },
    SQL: {"count": "COUNT(*)", "test": "LIMIT 1", "first": "LIMIT 1", "few": "LIMIT"},
}
_LOCKING = ("select_for_update", "with_for_update")


def with_remedy(hit: Hit, waste: Waste, project: Project) -> Hit:
    program, model, origin = project.once(Program), waste.query.row.model, waste.query.row.origin
    words = {"model": model.name, "names": listing(waste.names)}
    is_about_the_query = waste.need in ("columns", "prefetch", "sizes")
    site = origin if origin and is_about_the_query else waste.site
    remedy = Remedy(
        f"{_ACTIONS[waste.need].format_map(words)}, in {code_at(site, program)}",
        swaps=_swaps(waste),
        place=None if site == waste.site else site.evidence("the query is built here"),
        first_step=_comment(waste),
    )
    is_rewritable = waste.need in ("count", "test") and model.orm in (DJANGO, SQLALCHEMY)
    if is_rewritable and project.wants_remedies:
        remedy = _rewritable(remedy, waste, project)
    checks = ["Nothing else in the function uses these rows."]
    if waste.query.owner:
        checks.append("The query of their parent is in sight, and does not prefetch them.")
    return replace(
        hit,
        remedy=remedy,
        tables=(model.table,),
        bound=bound_of(waste.query, program),
        reasoning=Reasoning(checks=tuple(checks)),
    )


def _comment(waste: Waste) -> str:
    model, names = waste.query.row.model, listing(waste.names)
    ending = _ENDINGS.get(model.orm, {}).get(waste.need)
    if waste.need in _ENDINGS[SQL] and (ending := ending or cure_for(model, waste.need)):
        return f"Keep the conditions of the {model.name} query, and ask with {ending}."
    if waste.need == "sizes" and model.orm == PRISMA:
        return f"In place of {names}, include _count: {{ select: {{ {_selected(waste)} }} }}."
    verb = "Select only" if waste.need == "columns" else "Stop loading"
    return f"{verb} {names} in the {model.name} query."


def _selected(waste: Waste) -> str:
    return ", ".join(f"{name}: true" for name in waste.names)


def _swaps(waste: Waste) -> tuple[Swap, ...]:
    model, names = waste.query.row.model, waste.names
    if model.orm == PRISMA:
        if waste.need == "columns":
            return adding_option(f"select: {{ {_selected(waste)} }}")
        return adding_option("take: 1") if waste.need in ("test", "first") else ()
    if model.orm not in (DJANGO, SQLALCHEMY) or waste.need not in ("columns", "prefetch"):
        return ()
    if model.orm == DJANGO:
        quoted = ", ".join(f'"{name}"' for name in names)
        if waste.need == "columns":
            return adding_to_query(model, f"only({quoted})")
        forms = (quoted, quoted.replace('"', "'"))
        return tuple((f".prefetch_related({form})", "") for form in forms)
    dotted = ", ".join(f"{model.name}.{name}" for name in names)
    if waste.need == "columns":
        return adding_to_query(model, f"options(load_only({dotted}))")
    return tuple((f".options({one}({dotted}))", "") for one in ("selectinload", "subqueryload"))


def _rewritable(remedy: Remedy, waste: Waste, project: Project) -> Remedy:
    query, model = waste.query, waste.query.row.model
    uses = project.once(ProgramEffects).seen.uses.get(query.row.origin or waste.site, {})
    methods = sorted({f"method:{use.name}" for use in uses if use.gives_query})
    obstacle = ""
    if any(use.name in _LOCKING for use in uses):
        obstacle = "loading the rows is what locks them"
    elif query.writes:
        obstacle = "the statement writes"
    elif query.joined:
        obstacle = "the query has a join, so the database may count a row twice"
    operands = [f"orm:{model.orm}", f"model:{model.name}", *methods]
    operands += (f"manager:{name}" for name in model.managers or ["objects"])
    operands += described([model], (), project)
    return replace(remedy, operands=tuple(operands), obstacle=obstacle)
