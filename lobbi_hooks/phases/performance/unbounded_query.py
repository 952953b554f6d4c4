"""A request handler that sends every row."""

from collections.abc import Iterator

from lobbi_hooks.analysis.behaviour import BEHAVIOUR_FACTS, Behaviour
from lobbi_hooks.analysis.flow.effects import Sent
from lobbi_hooks.analysis.flow.values import Query
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.phases.performance.evidence import hit_at
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    reported = set()
    for sent in project.once(Behaviour).seen.sent:
        origin, model = sent.query.row.origin, sent.query.row.model.name
        confidence = _confidence(sent)
        key = sent.handler.path, sent.handler.symbol.partition(".")[0], origin
        if origin is None or confidence is None or key in reported:
            continue
        reported.add(key)
        # A helper may have callers that need every row, so the fault is the handler's.
        is_own = (origin.path, origin.symbol.partition(".")[0]) == key[:2]
        rows = "matching row" if _is_filtered(sent.query) else "row"
        related = [
            sent.handler.evidence("the request is answered here")
            if is_own
            else origin.evidence("the query is built here")
        ]
        yield hit_at(
            origin if is_own else sent.handler,
            f"{sent.handler.symbol} sends every {rows} of {model}, with no limit; {sent.advice}.",
            identity=[model],
            home=sent.handler,
            evidence=related + ([sent.listing.evidence("listed here")] if sent.listing else []),
            confidence=confidence,
        )


def _is_filtered(query: Query) -> bool:
    return any(
        one.how not in ("order", "scan") and not (one.field and one.field.is_coarse)
        for one in query.conditions
    )


def _confidence(sent: Sent) -> float | None:
    query = sent.query
    filters = [one for one in query.conditions if one.how not in ("order", "scan")]
    is_picked = any(
        one.how in ("among", "owner") or one.field is None or one.field.is_primary
        for one in filters
    )
    if query.limit is not None or query.state == "statement" or is_picked:
        return None
    if _is_filtered(query):
        return None if sent.listing else 0.6
    # A table that a page lists whole is often a short one, of choices.
    return 0.6 if sent.listing else 0.85


_MODELS = """
    from django.db import models

    class Event(models.Model):
        name = models.CharField(max_length=80)
"""

RULE = Rule(
    id="unbounded-query",
    phase="performance",
    category="performance",
    summary="A request handler sends a whole table, with no limit or pagination.",
    explanation="""
        The response, and the memory and time to make it, grow with the data. Slices, limits,
        paginators, `paginate_by` and DRF's pagination, project-wide too, bound a query. Left
        alone: the rows of one parent, rows picked by key, and queries with a condition that is
        not understood. A filtered list, or a table listed in a page, only annotates.
    """,
    cure="Paginate the list, or limit the query.",
    impact=6,
    effort=6,
    standards=("CWE-770",),
    checks=(ProjectCheck(find, BEHAVIOUR_FACTS),),
    example=Example(
        bad={
            "log/models.py": _MODELS,
            "log/views.py": """
                from django.http import JsonResponse
                from log.models import Event

                def events(request):
                    return JsonResponse({"events": list(Event.objects.values())})
            """,
        },
        good={
            "log/models.py": _MODELS,
            "log/views.py": """
                from django.http import JsonResponse
                from log.models import Event

                def events(request):
                    return JsonResponse({"events": list(Event.objects.values()[:100])})
            """,
        },
    ),
)
