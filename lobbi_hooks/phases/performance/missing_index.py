"""A query that searches on columns which no index serves."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from lobbi_hooks.analysis.orm_interpreter.values import ANY_CONDITION, Condition
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.program_effects import EFFECT_FACTS, ProgramEffects
from lobbi_hooks.analysis.schema.indexes import Indexes
from lobbi_hooks.analysis.schema.model import Field
from lobbi_hooks.analysis.workspace import MANIFESTS
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.phases.performance.evidence import hit_at
from lobbi_hooks.phases.performance.remedies.indexes import with_remedy
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_NARROWING = ("equal", "among", "range", "owner", "prefix")
_CONFIDENCE = {"equal": 0.85, "among": 0.8, "owner": 0.85, "range": 0.75, "join": 0.75}
_CONFIDENCE |= {"order": 0.55}
_SOMETIMES = 0.6
"""For a query that an index narrows only under a condition."""
_VERBS = {"join": "joins on", "order": "orders by"}
_SEEDS = r"(?i)(?<![a-z])(seed(s|ers?|ing)?|fixtures?|populate|demo)(?![a-z])"
"""Other commands may run every minute."""
_MYSQL = ("pymysql", "mysql", "aiomysql", "asyncmy", "mariadb")
_POSTGRES = ("psycopg", "asyncpg", "pg", "postgres")


class _Gap(Struct, frozen=True):
    """Where a query needs an index, on which column, and how it uses the column."""

    site: Site
    field: Field
    how: str
    confidence: float


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    program_effects = project.once(ProgramEffects)
    planner = _Planner(program_effects.schema.indexes, on_mysql=_runs_on_mysql(project))
    by_column: dict[str, list[_Gap]] = defaultdict(list)
    for gap in _lasting_gaps(program_effects.seen.searches, planner):
        if not (re.search(_SEEDS, gap.site.path) and program_effects.is_command(gap.site)):
            by_column[f"{gap.field.table}.{gap.field.column}"].append(gap)
    for column, gaps in by_column.items():
        gaps.sort(key=lambda one: (-one.confidence, -_impact(one, program_effects), one.site))
        main, *others = gaps
        name = main.field.site.symbol if main.field.orm else column
        hit = hit_at(
            main.site,
            f"This query {_VERBS.get(main.how, 'filters on')} {name}, which no index serves; "
            f"add an index that starts with {main.field.name}.",
            identity=[column],
            home=main.field.site,
            evidence=[
                main.field.site.evidence(f"{name} is declared here"),
                *(other.site.evidence("also searched here") for other in others),
            ],
            impact=_impact(main, program_effects),
            confidence=main.confidence,
        )
        yield with_remedy(hit, main.site, main.field, program_effects.schema)


def _impact(gap: _Gap, program_effects: ProgramEffects) -> int:
    return 6 if program_effects.serves_requests(gap.site) and gap.how != "order" else 5


def _runs_on_mysql(project: Project) -> bool:
    manifests = project.facts(MANIFESTS).values()
    names = {dep.key for manifest in manifests for dep in manifest.dependencies if dep.runtime}
    return any(name.startswith(_MYSQL) for name in names) and not any(
        name.startswith(_POSTGRES) for name in names
    )


def _lasting_gaps(stages: Iterable[Sequence[Condition]], planner: "_Planner") -> list[_Gap]:
    """A query is built in stages, and is reported only if no stage after it gains an index."""
    gaps: dict[Site, _Gap] = {}
    served: set[Site] = set()
    for conditions in stages:
        is_narrowed, found = planner.plan(conditions)
        if is_narrowed:
            served |= {condition.site for condition in conditions} - {one.site for one in found}
        for gap in found:
            gaps.setdefault(gap.site, gap)
    return [gap for site, gap in gaps.items() if site not in served]


class _Planner:
    def __init__(self, indexes: Indexes, *, on_mysql: bool) -> None:
        self._indexes = indexes
        self._on_mysql = on_mysql

    def plan(self, written: Sequence[Condition]) -> tuple[bool, list[_Gap]]:
        """Whether an index may narrow the query, and the indexes that it lacks."""
        conditions = [
            self._decisive(condition) if condition.alternatives else condition
            for condition in written
        ]
        if any(_is_filter(condition) and condition.field is None for condition in conditions):
            return True, []
        narrowing = self._narrowing(conditions)
        tables = {
            condition.field.table
            for condition in narrowing
            if condition.field and not condition.is_optional
        }
        if tables:
            return True, list(self._unserved_joins(conditions, tables))
        wanted = self._wanted([condition for condition in conditions if condition not in narrowing])
        if wanted is None or wanted.field is None or self._serves(wanted.field, conditions):
            return False, []
        confidence = min(_CONFIDENCE[wanted.how], _SOMETIMES if narrowing else 1.0)
        return False, [_Gap(wanted.site, wanted.field, wanted.how, confidence)]

    def _serves(self, field: Field, conditions: Sequence[Condition]) -> bool:
        fixed = {
            condition.field.column
            for condition in conditions
            if condition.field and condition.field.table == field.table and condition.how != "order"
        }
        return not field.table or self._indexes.serves(
            field.table, field.column, fixed, on_mysql=self._on_mysql
        )

    def _narrowing(self, conditions: Sequence[Condition]) -> list[Condition]:
        filters = filter(_is_filter, conditions)
        return [
            condition
            for condition in filters
            if condition.field and self._serves(condition.field, conditions)
        ]

    def _wanted(self, conditions: Sequence[Condition]) -> Condition | None:
        """The condition that an index would help most."""
        filters = [condition for condition in conditions if condition.how != "order"]
        useful = (
            condition
            for condition in filters or conditions
            if condition.field
            and not condition.field.is_coarse
            and not condition.other
            and condition.how in _CONFIDENCE
        )
        return max(useful, key=lambda condition: _CONFIDENCE[condition.how], default=None)

    def _decisive(self, either: Condition) -> Condition:
        """The condition that stands for an OR, which is as slow as its slowest side."""
        sides = either.alternatives
        if any(one.field is None and one.how != "scan" for side in sides for one in side):
            return ANY_CONDITION
        slow = [self._wanted(side) for side in sides if not self._narrowing(side)]
        if None in slow:
            return Condition(None, "scan", either.site)
        return slow[0] if slow and slow[0] else ANY_CONDITION

    def _unserved_joins(self, conditions: Sequence[Condition], tables: set[str]) -> Iterator[_Gap]:
        """From the rows of one table that an index finds, a join must find the other table's."""
        joins = [
            (condition.site, near, far)
            for condition in conditions
            if condition.field and condition.other
            for near, far in (
                (condition.field, condition.other),
                (condition.other, condition.field),
            )
        ]
        reached = set(tables)
        for site, near, far in joins * len(joins):
            if near.table in reached and far.table not in reached:
                reached.add(far.table)
                if not self._serves(far, conditions):
                    yield _Gap(site, far, "join", _CONFIDENCE["join"])


def _is_filter(condition: Condition) -> bool:
    return condition.how in _NARROWING and condition.other is None


RULE = DocumentedRule(
    id="missing-index",
    phase="performance",
    category="performance",
    summary="A query filters, joins or orders on a column that no index serves.",
    cure="Add an index that starts with the column, with a migration.",
    impact=6,
    effort=7,
    standards=("CWE-1067",),
    innovation=6,
    tags=("database", "index"),
    layer="database",
    concern="database",
    checks=(ProjectCheck(find, (*EFFECT_FACTS, MANIFESTS)),),
    module=__file__,
)
