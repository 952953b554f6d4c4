"""A query that searches on columns which no index serves."""

from collections.abc import Iterator, Sequence

from lobbi_hooks.analysis.behaviour import BEHAVIOUR_FACTS, Behaviour
from lobbi_hooks.analysis.flow.values import Condition
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.indexes import Indexes
from lobbi_hooks.analysis.schema.model import Field
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.phases.performance.evidence import hit_at
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_NARROWING = ("equal", "among", "range", "owner")
_CONFIDENCE = {
    "equal": 0.85,
    "among": 0.85,
    "owner": 0.85,
    "range": 0.75,
    "join": 0.75,
    "order": 0.55,
}
_VERBS = {"join": "joins on", "order": "orders by"}

_Gap = tuple[Site, Field, str]
"""Where a query needs an index, on which column, and how it uses the column."""


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    behaviour = project.once(Behaviour)
    indexes = behaviour.schema.indexes
    # A query is built in stages, and is reported only if no stage after it gains an index.
    gaps: dict[Site, _Gap] = {}
    served: set[Site] = set()
    for conditions in behaviour.seen.searches:
        found = list(_gaps(conditions, indexes))
        if _narrowed(conditions, indexes) is not None:
            served |= {one.site for one in conditions} - {site for site, _, _ in found}
        gaps |= {gap[0]: gap for gap in found if gap[0] not in gaps}
    for site, field, how in gaps.values():
        if site not in served:
            column = f"{field.table}.{field.column}"
            yield hit_at(
                site,
                f"This query {_VERBS.get(how, 'filters on')} {column}, which no index serves; "
                f"add an index that starts with {field.name}.",
                identity=[column],
                evidence=[field.site.evidence(f"{column} is declared here")],
                impact=6 if behaviour.serves_requests(site) and how != "order" else 5,
                confidence=_CONFIDENCE[how],
            )


def _serves(field: Field, conditions: Sequence[Condition], indexes: Indexes) -> bool:
    fixed = {
        c.field.column
        for c in conditions
        if c.field and c.field.table == field.table and c.how != "order"
    }
    return not field.table or indexes.serves(field.table, field.column, fixed)


def _narrowed(conditions: Sequence[Condition], indexes: Indexes) -> set[str] | None:
    """The tables that an index narrows; empty if that cannot be told, and None if none is."""
    filters = [one for one in conditions if one.how in _NARROWING and one.other is None]
    if any(one.field is None for one in filters):
        return set()
    usable = (
        one.field
        for one in conditions
        if one.field and one.other is None and one.how != "order" and one.how in _NARROWING
    )
    return {field.table for field in usable if _serves(field, conditions, indexes)} or None


def _gaps(conditions: Sequence[Condition], indexes: Indexes) -> Iterator[_Gap]:
    narrowed = _narrowed(conditions, indexes)
    if narrowed is not None:
        yield from _unserved_joins(conditions, narrowed, indexes)
        return
    useful = [
        one
        for one in conditions
        if one.field and not one.other and one.how != "scan" and not one.field.is_coarse
    ]
    is_filtered = any(one.how != "order" for one in conditions)
    wanted = [one for one in useful if (one.how != "order") == is_filtered]
    for one in sorted(wanted, key=lambda one: -_CONFIDENCE[one.how])[:1]:
        if one.field and not _serves(one.field, conditions, indexes):
            yield one.site, one.field, one.how


def _unserved_joins(
    conditions: Sequence[Condition], narrowed: set[str], indexes: Indexes
) -> Iterator[_Gap]:
    """From the rows of one table that an index finds, a join must find the other table's."""
    joins = [
        (one, a, b)
        for one in conditions
        if one.field and one.other
        for a, b in ((one.field, one.other), (one.other, one.field))
    ]
    reached = set(narrowed)
    for one, near, far in joins * len(joins):
        if near.table in reached and far.table not in reached:
            reached.add(far.table)
            if not _serves(far, conditions, indexes):
                yield one.site, far, "join"


RULE = Rule(
    id="missing-index",
    phase="performance",
    category="performance",
    summary="A query filters, joins or orders on a column that no index serves.",
    explanation="""
        The database reads the whole table, which is quick in development and slower with every
        row. Indexes are read from models, migrations and SQL files. Left alone: a query that
        another condition narrows by index, or whose conditions are not all understood; booleans
        and columns with a few choices; and searches such as `contains` that an ordinary index
        would not serve. Lobbi cannot know that a table will stay small: suppress the finding there.
    """,
    cure="Add an index that starts with the column, with a migration.",
    impact=6,
    effort=7,
    standards=("CWE-1067",),
    checks=(ProjectCheck(find, BEHAVIOUR_FACTS),),
    example=Example(
        bad={
            "post/models.py": """
                from django.db import models

                class Parcel(models.Model):
                    barcode = models.CharField(max_length=30)

                def scanned(barcode):
                    return Parcel.objects.get(barcode=barcode)
            """
        },
        good={
            "post/models.py": """
                from django.db import models

                class Parcel(models.Model):
                    barcode = models.CharField(max_length=30, db_index=True)

                def scanned(barcode):
                    return Parcel.objects.get(barcode=barcode)
            """
        },
    ),
)
