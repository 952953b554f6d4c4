"""A migration that fails on a table with rows, locks it, or breaks the code that is running."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.program_effects import EFFECT_FACTS
from lobbi_hooks.analysis.schema.django import app_of
from lobbi_hooks.analysis.schema.history import (
    PYTHON_OPERATIONS,
    SQL_MIGRATION,
    SQL_OPERATIONS,
    versions,
)
from lobbi_hooks.analysis.schema.indexes import MIGRATIONS, SQL_FILES
from lobbi_hooks.analysis.schema.model import DJANGO
from lobbi_hooks.analysis.schema.prisma import PRISMA_SCHEMAS
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.core.finding import Anchor, Evidence, Hit, Remedy, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.migration_risks import Risk, Risks, risks_in
from lobbi_hooks.project.extractor import ChangeCheck
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import is_aside

_SETTINGS = re.compile(
    r"(?:settings[^/]*(?:/\w+)?|config|database|db)\.py$|requirements[^/]*(?:/\w+)?\.txt$|\.prisma$"
    r"|(?:pyproject|migration_lock|wrangler)\.toml$|(?:package|_journal)\.json$|(?:alembic\.ini|Pipfile)$"
)
_FAILING = ("required", "unfilled", "repeated", "live")
_MESSAGES = {
    "required": "{what} is added as NOT NULL with no default, which fails if the table has rows.",
    "unfilled": "{what} is made NOT NULL before anything fills it, which fails if it has rows.",
    "repeated": "{what} is unique and every row gets one default, which fails on a second row.",
    "live": "This migration queries {what} as the application defines it today, so it fails on a "
    "new database once that model gains a column.",
    "index": "On PostgreSQL, building this index on {what} blocks writes until it is done.",
    "rewrite": "On PostgreSQL, this rewrites the table for {what}, and blocks reads and writes "
    "until it is done.",
    "drop": "{what} is dropped while the running code still reads it.",
    "rename": "{what} is renamed while the running code still reads it by that name.",
}
_UNKNOWN_AGE = 0.6
"""The confidence where no base shows that a migration is yet to run."""


class _State(Struct, frozen=True):
    risks: Risks
    read: list[str]
    """The tables and `table.column` that models declare."""


def _state(project: Project) -> _State:
    paths = [*project.facts(MIGRATIONS), *filter(SQL_MIGRATION.search, project.facts(SQL_FILES))]
    if not paths:
        return _State(Risks([], {}), [])
    settings = project.cache.remembered(
        list[str], partial(_settings, project), "database-settings", *project.paths
    )
    inputs = versions(project, [*paths, *settings])
    find_risks = partial(risks_in, project, paths, settings)
    risks = project.cache.remembered(Risks, find_risks, "migration-risks", *inputs)
    return _State(risks, sorted(set(_declared(project))))


def _settings(project: Project) -> list[str]:
    found = (path for path in filter(_SETTINGS.search, project.paths) if not is_aside(path))
    return [path for path in found if "test" not in path.rpartition("/")[2]]


def _declared(project: Project) -> Iterator[str]:
    for model in project.once(Schema).models:
        fields = [field for field in model.fields.values() if field.column]
        yield from (model.table, *(f"{model.table}.{field.column}" for field in fields))
        if model.orm == DJANGO and model.symbol:
            table = f"{app_of(model.symbol.path)}_{model.name}".lower()
            yield from (table, *(f"{table}.{field.name.lower()}" for field in fields))
    for schema in project.facts(PRISMA_SCHEMAS).values():
        for one in schema.models:
            yield one.table.lower()
            yield from (f"{one.table}.{field.column}".lower() for field in one.fields)


def _subject(risk: Risk, *, renamed: bool = False) -> str:
    step = risk.step
    if step.column:
        return f"{step.table}.{step.name if renamed else step.column}"
    return step.name if renamed or risk.kind == "live" else step.table


def _is_harmful(risk: Risk, read: set[str]) -> bool:
    return not risk.is_squashed and (risk.kind not in ("drop", "rename") or _subject(risk) in read)


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    state = project.once(_state)
    read = set(state.read)
    # The release before read by its old name whatever is now read by the new.
    renames = (one for one in state.risks.found if one.kind == "rename")
    read |= {_subject(rename) for rename in renames if _subject(rename, renamed=True) in read}
    for risk in state.risks.found:
        if (risk.is_recent or risk.kind == "live") and _is_harmful(risk, read):
            yield _hit(risk, _UNKNOWN_AGE)


def _compare(before: bytes, after: bytes) -> Iterator[Hit]:
    base, head = (msgspec.msgpack.decode(one, type=_State) for one in (before, after))
    old = {(one.path, one.identity) for one in base.risks.found}
    gained = Counter(one.identity for one in head.risks.found)
    gained.subtract(one.identity for one in base.risks.found)
    read = {*base.read, *head.read}
    for risk in head.risks.found:
        if (risk.path, risk.identity) not in old and gained[risk.identity] > 0:
            is_empty = head.risks.made.get(risk.origin, 0) > base.risks.made.get(risk.origin, 0)
            hit = _hit(risk, None if risk.is_sure else _UNKNOWN_AGE)
            yield replace(hit, harmless=is_empty or not _is_harmful(risk, read))


def _hit(risk: Risk, confidence: float | None) -> Hit:
    step, cures = risk.step, vocabulary().migration_cures[risk.kind]
    cure = cures.get(risk.framework) or cures["sql"]
    return Hit(
        f"{_MESSAGES[risk.kind].format(what=_subject(risk))} {cure}.",
        risk.path,
        step.line,
        step.end_line,
        Anchor(digest(*risk.identity)),
        (Evidence(risk.path, step.use, step.use, "It is queried here."),) if step.use else (),
        impact=7 if risk.kind in _FAILING else 6,
        confidence=confidence,
        remedy=Remedy(f"{cure}, for {_subject(risk)}", first_step=f"{cure}."),
        tables=(step.table,) if step.table else (),
    )


RULE = DocumentedRule(
    id="unsafe-migration",
    phase="performance",
    category="performance",
    summary="A migration fails on a table that has rows, locks it, or breaks the running code.",
    cure="Change the schema in steps that the rows and the running code survive.",
    impact=7,
    effort=7,
    innovation=6,
    tags=("database", "migration"),
    layer="database",
    concern="database",
    checks=(
        ChangeCheck(
            find,
            (*EFFECT_FACTS, PYTHON_OPERATIONS, SQL_OPERATIONS),
            state=lambda project: msgspec.msgpack.encode(project.once(_state)),
            compare=_compare,
        ),
    ),
    module=__file__,
)
