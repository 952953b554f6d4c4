"""A survey from start to end: plan, surveyors, look-ups and cross-validation."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from lobbi_hooks.analysis.direct_dependencies import (
    DEPENDENCY_FACTS,
    DirectDependency,
)
from lobbi_hooks.analysis.entrypoints.service import ENTRY_POINT_FACTS
from lobbi_hooks.analysis.javascript.dependency_use import JS_USE_FACTS
from lobbi_hooks.analysis.outdated import Standing, standings
from lobbi_hooks.analysis.program_effects import EFFECT_FACTS
from lobbi_hooks.analysis.testing.js_mentions import JS_MENTIONS
from lobbi_hooks.analysis.testing.mentions import MENTIONS
from lobbi_hooks.analysis.workspace import WORKSPACE
from lobbi_hooks.core.finding import Finding, digest
from lobbi_hooks.project.project import Project
from lobbi_hooks.survey.cross_validation import Validation, validate
from lobbi_hooks.survey.dependencies import dependencies, outdated
from lobbi_hooks.survey.entry_points import MAINS, entry_points
from lobbi_hooks.survey.facts import Fact, Survey
from lobbi_hooks.survey.folder_purposes import folder_purposes
from lobbi_hooks.survey.inventory import inventory
from lobbi_hooks.survey.modules import modules
from lobbi_hooks.survey.proving import proving_commands
from lobbi_hooks.survey.reuse import ReusePlan, Stored, plan
from lobbi_hooks.survey.subject import Subject

_FACTS = (
    *WORKSPACE, *DEPENDENCY_FACTS, *JS_USE_FACTS, *ENTRY_POINT_FACTS, *EFFECT_FACTS,
    MAINS, MENTIONS, JS_MENTIONS,
)  # fmt: skip


class SurveyRequest(Struct, frozen=True, kw_only=True):
    evidence: Path
    """The folder of all runs."""
    versions: str
    """Of all the code that takes part."""
    now: datetime
    findings: Callable[[], Sequence[Finding]] = tuple
    """Scans for those on security and performance."""
    use_cache: bool = True
    online: bool = False
    execute: bool = False
    debug: bool = False


class SurveyRun(Struct, frozen=True):
    plan: ReusePlan
    stored: Stored
    validation: Validation
    standings: dict[DirectDependency, Standing] | None = None
    """None without `--online`. They are never stored."""
    outdated: tuple[Fact, ...] = ()


def run_survey(project: Project, request: SurveyRequest) -> SurveyRun:
    disk = project.snapshot
    made_by = digest(request.versions, repr(project.config), str(disk.root))
    chosen = plan(disk, request.evidence, made_by, request.now, use_cache=request.use_cache)
    project.prepare(_FACTS)
    touched = chosen.touched or frozenset()
    subject = Subject(project, chosen.earlier, touched, request.findings, debug=request.debug)
    survey = chosen.earlier if chosen.earlier and chosen.touched is None else _surveyed(subject)
    found = standings(survey.dependencies.declared, disk) if request.online else None
    validation = validate(subject, survey, execute=request.execute)
    behind = tuple(outdated(subject, found or {}))
    return SurveyRun(chosen, Stored(made_by, survey), validation, found, behind)


def _surveyed(subject: Subject) -> Survey:
    entries = entry_points(subject)
    parts = inventory(subject), dependencies(subject), entries, proving_commands(subject)
    folders = folder_purposes(subject), modules(subject, entries)
    skipped = {skip.path: skip.reason for skip in subject.project.skipped()} | subject.unreadable
    skipped |= {crash.path: str(crash) for crash in subject.project.crashes() if crash.path}
    return Survey(*parts, *folders, dict(sorted(skipped.items())), subject.crash)
