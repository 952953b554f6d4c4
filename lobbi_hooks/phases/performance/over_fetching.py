"""Rows, columns or relations that are loaded and not needed."""

from collections.abc import Iterator

from lobbi_hooks.analysis.orm_interpreter.effects import Waste
from lobbi_hooks.analysis.program_effects import EFFECT_FACTS, ProgramEffects
from lobbi_hooks.analysis.schema.model import DJANGO
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import listing
from lobbi_hooks.fixes import count_in_database
from lobbi_hooks.phases.performance.evidence import hit_at
from lobbi_hooks.phases.performance.remedies.js_cures import cure_for
from lobbi_hooks.phases.performance.remedies.wastes import with_remedy
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_PURPOSES = {
    "count": ("count them", "count()", "count(), or func.count()"),
    "test": ("see whether there is one", "exists()", "exists(), or first()"),
    "few": ("take a few", "a slice of the queryset", "limit()"),
    "first": ("take the first", "first()", "first(), or limit(1)"),
}
"""With Django's cure and SQLAlchemy's."""
_SELECTING = ("values_list() or only()", "a select of those columns, or load_only()")


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    reported = set()
    for waste in project.once(ProgramEffects).seen.wastes:
        origin = waste.query.row.origin
        # However often one variable is measured, it was loaded once.
        key = waste.site.path, waste.site.symbol, origin, waste.need in _PURPOSES
        if origin and key not in reported and (waste.site, waste.need) not in reported:
            reported |= {key, (waste.site, waste.need)}
            hit = hit_at(
                waste.site,
                _message(waste),
                identity=[waste.query.row.model.name, waste.need],
                evidence=[origin.evidence("the query is built here")]
                if origin.line != waste.site.line
                else [],
                impact=None if waste.need in _PURPOSES else 3,
            )
            yield with_remedy(hit, waste, project)


def _message(waste: Waste) -> str:
    model, names = waste.query.row.model, listing(waste.names)
    dialect, own = int(model.orm != DJANGO), cure_for(model, waste.need)
    if waste.need == "prefetch":
        return f"{names} of each {model.name} is loaded eagerly and never read; leave it out."
    if waste.need == "sizes":
        cure = own or "count it in the database"
        return f"{names} of each {model.name} is loaded only to be counted; {cure}."
    if waste.need == "columns":
        cure = own or _SELECTING[dialect]
        return f"Whole rows of {model.name} are loaded to read only {names}; use {cure}."
    purpose, *cures = _PURPOSES[waste.need]
    cure = own or cures[dialect]
    return f"Every row of {model.name} is loaded only to {purpose}; use {cure}."


RULE = DocumentedRule(
    id="over-fetching",
    phase="performance",
    category="performance",
    summary="Whole rows are loaded where a count, a test, one row or a few columns would do.",
    cure="Ask the database for the count, the test, the row or the columns.",
    impact=4,
    effort=9,
    confidence=0.85,
    innovation=4,
    tags=("database", "orm", "memory"),
    layer="database",
    fix=count_in_database,
    concern="database",
    checks=(ProjectCheck(find, EFFECT_FACTS),),
    module=__file__,
)
