"""A request handler that sends every row."""

from collections.abc import Iterator

from lobbi_hooks.analysis.orm_interpreter.effects import Sent
from lobbi_hooks.analysis.orm_interpreter.values import Condition, Query
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.program_effects import EFFECT_FACTS, ProgramEffects
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.phases.performance.evidence import hit_at
from lobbi_hooks.phases.performance.remedies.pages import with_remedy
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_WHOLE_TABLE = 0.85
_OFTEN_SHORT = 0.6
"""For a filtered list, and for a table that a page lists whole, which is often one of choices."""


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    program_effects = project.once(ProgramEffects)
    reported = set()
    for sent in program_effects.seen.sent:
        origin = sent.query.row.origin
        key = _owner(sent.handler), origin
        if origin and key not in reported and _is_unbounded(sent, program_effects.schema):
            reported.add(key)
            yield with_remedy(_hit(sent, origin), sent, project)


def _owner(site: Site) -> tuple[str, str]:
    """The function, or the class of the method."""
    return site.path, site.symbol.partition(".")[0]


def _filters(query: Query) -> list[Condition]:
    """The conditions that always apply and may leave few rows."""
    return [
        condition
        for condition in query.conditions
        if not _leaves_many(condition)
        and not (condition.is_optional and (condition.field or condition.alternatives))
    ]


def _leaves_many(condition: Condition) -> bool:
    if condition.alternatives:
        return any(all(map(_leaves_many, side)) for side in condition.alternatives)
    is_coarse = condition.field is not None and condition.field.is_coarse
    return is_coarse or condition.other is not None or condition.how in ("order", "scan")


def _is_unbounded(sent: Sent, schema: Schema) -> bool:
    query, filters = sent.query, _filters(sent.query)
    if query.limit is not None or query.state == "statement" or query.picks_one(schema):
        return False
    is_picked = any(
        condition.how in ("among", "owner") or condition.field is None or condition.field.is_primary
        for condition in filters
    )
    return not is_picked and not (filters and sent.listing)


def _hit(sent: Sent, origin: Site) -> Hit:
    model, is_filtered = sent.query.row.model.name, bool(_filters(sent.query))
    # A helper may have callers that need every row, so the fault is the handler's.
    if _owner(origin) == _owner(sent.handler):
        site, evidence = origin, [sent.handler.evidence("the request is answered here")]
    else:
        site, evidence = sent.handler, [origin.evidence("the query is built here")]
    if sent.listing:
        evidence.append(sent.listing.evidence("listed here"))
    rows = "matching row" if is_filtered else "row"
    is_sometimes_filtered = any(
        condition.is_optional and condition.how != "order" for condition in sent.query.conditions
    )
    fault = f"sends every {rows} of {model}, with no limit"
    if sent.walk:
        site, fault = sent.walk, f"loads every {rows} of {model} before it paginates"
    return hit_at(
        site,
        f"{sent.handler.symbol} {fault}; {sent.advice}.",
        impact=7 if sent.walk else None,
        identity=[model],
        home=sent.handler,
        evidence=evidence,
        confidence=_OFTEN_SHORT
        if is_filtered or is_sometimes_filtered or sent.listing
        else _WHOLE_TABLE,
    )


RULE = DocumentedRule(
    id="unbounded-query",
    phase="performance",
    category="performance",
    summary="A request handler sends a whole table, with no limit or pagination.",
    cure="Paginate the list, or limit the query.",
    impact=6,
    effort=6,
    standards=("CWE-770",),
    innovation=5,
    tags=("database", "pagination"),
    layer="database",
    concern="database",
    checks=(ProjectCheck(find, EFFECT_FACTS),),
    module=__file__,
)
