"""A survey from start to end: plan, five surveyors at once, look-ups and cross-validation."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from lobbi_hooks.analysis.direct_dependencies import (
    DEPENDENCY_FACTS,
    DirectDependency,
    direct_dependencies,
)
from lobbi_hooks.analysis.handlers import HANDLER_FACTS
from lobbi_hooks.analysis.javascript.dependency_use import JS_USE_FACTS
from lobbi_hooks.analysis.javascript.handlers import JS_HANDLER_FACTS
from lobbi_hooks.analysis.outdated import Standing, standings
from lobbi_hooks.analysis.workspace import WORKSPACE
from lobbi_hooks.core.finding import digest
from lobbi_hooks.project.project import Project
from lobbi_hooks.survey.cross_validation import Validation, validate
from lobbi_hooks.survey.dependencies import dependencies, outdated
from lobbi_hooks.survey.entry_points import MAINS, entry_points
from lobbi_hooks.survey.facts import Fact, Survey
from lobbi_hooks.survey.inventory import inventory
from lobbi_hooks.survey.module_map import module_map
from lobbi_hooks.survey.proving import proving_commands
from lobbi_hooks.survey.reuse import Plan, Stored, plan
from lobbi_hooks.survey.subject import Subject

_FACTS = (*WORKSPACE, *DEPENDENCY_FACTS, *HANDLER_FACTS, *JS_HANDLER_FACTS, *JS_USE_FACTS)
_SURVEYORS = 5


class Request(Struct, frozen=True, kw_only=True):
    evidence: Path
    """The folder of all runs."""
    versions: str
    """Of all the code that takes part."""
    now: datetime
    use_cache: bool = True
    online: bool = False
    execute: bool = False


class Run(Struct, frozen=True):
    plan: Plan
    stored: Stored
    validation: Validation
    standings: dict[DirectDependency, Standing] | None = None
    """None without `--online`. They are never stored."""
    outdated: tuple[Fact, ...] = ()


def run_survey(project: Project, request: Request) -> Run:
    disk = project.snapshot
    made_by = digest(request.versions, repr(project.config), str(disk.root))
    chosen = plan(disk, request.evidence, made_by, request.now, use_cache=request.use_cache)
    # Parsing is done here, in worker processes, so that the surveyors' threads only read.
    project.prepare((*_FACTS, MAINS))
    project.once(direct_dependencies)
    subject = Subject(project, chosen.earlier, chosen.touched or frozenset())
    survey = chosen.earlier if chosen.earlier and chosen.touched is None else _surveyed(subject)
    found = standings(survey.dependencies.declared, disk) if request.online else None
    validation = validate(subject, survey, execute=request.execute)
    behind = tuple(outdated(subject, found or {}))
    return Run(chosen, Stored(made_by, survey), validation, found, behind)


def _surveyed(subject: Subject) -> Survey:
    with ThreadPoolExecutor(_SURVEYORS) as pool:
        files = pool.submit(inventory, subject)
        declared = pool.submit(dependencies, subject)
        entries = pool.submit(entry_points, subject)
        commands = pool.submit(proving_commands, subject)
        folders = pool.submit(module_map, subject)
    skipped = {one.path: one.reason for one in subject.project.skipped()} | subject.unreadable
    skipped |= {one.path: str(one) for one in subject.project.crashes() if one.path}
    return Survey(
        files.result(),
        declared.result(),
        entries.result(),
        commands.result(),
        folders.result(),
        dict(sorted(skipped.items())),
    )
