"""The pipeline behind every door: discover, extract, link, judge, compare, score and gate."""

import dataclasses
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.enclosing import exists
from lobbi_hooks.core.comparison import Comparison
from lobbi_hooks.core.config import Config, check_names
from lobbi_hooks.core.gate import gate, gate_on_thresholds
from lobbi_hooks.core.history import Past
from lobbi_hooks.core.judgement import Judgement, joined
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.wording import listing
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project.added_models import added_models
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.excerpts import Excerpts
from lobbi_hooks.project.facts import FactStore, Progress
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.revisions import Revisions, for_check
from lobbi_hooks.project.settings import (
    BASELINE_FILE,
    Settings,
    load_settings,
    project_root,
    setting_file,
)
from lobbi_hooks.project.snapshot import Snapshot
from lobbi_hooks.rule_runner import RuleRunner

_ENOUGH_RULES = 6


class Options(Struct, frozen=True, kw_only=True):
    phases: tuple[str, ...] = ()
    """With none named, all that the configuration enables."""
    without: tuple[str, ...] = ()
    """Phases to leave out."""
    level: int | None = None
    fail_under: float | None = None
    thresholds_only: bool = False
    """Gate as pytest does."""
    use_baseline: bool = True
    use_cache: bool = True
    jobs: int | None = None
    progress: Progress | None = None
    debug: bool = False
    """Let a crashing rule raise."""
    quick: bool = False
    """Stop after the phase in which a sixth rule has fired, and give no overall score."""
    online: bool = False
    """Also run the rules that ask package registries."""


class Scanned(Struct, frozen=True):
    """A report, with what it was made from."""

    report: Report
    project: Project
    bases: tuple[Snapshot, ...] = ()
    left_out: tuple[str, ...] = ()
    """The phases that a quick scan did not reach."""


def scan(revisions: Revisions, options: Options, registry: Registry | None = None) -> Report:
    return run(revisions, options, registry).report


def run(revisions: Revisions, options: Options, registry: Registry | None = None) -> Scanned:
    registry = registry or Registry(options.phases)
    head = revisions.head
    cache = Cache.of_project(head.root, registry.versions()) if options.use_cache else Cache()
    settings = load_settings(head, cache)
    config = _checked(settings, options, registry, cache)
    baseline = _baseline(head, cache) if options.use_baseline else None

    store = FactStore(
        head,
        config,
        cache,
        models=added_models(head, settings, registry.model_files, cache),
        jobs=options.jobs,
        progress=options.progress,
        debug=options.debug,
    )
    phases = [phase for name, phase in registry.phases.items() if _runs(name, options, config)]
    stages = [[phase] for phase in phases] if options.quick else [phases]
    judges = (RuleRunner(stage, registry.rules.values(), store) for stage in stages)
    judgement, *bases = _judged([head, *revisions.bases.values()], judges)

    project = Project(head, store, judgement.own)
    in_force = baseline and _in_force(baseline, revisions)
    comparison = Comparison(judgement, partial(exists, project), bases, in_force)
    points = comparison.scores.points
    asked = options.phases or registry.phases
    decide = gate_on_thresholds if options.thresholds_only else gate
    report = Report(
        findings=tuple(
            replace(one, points=points.get(one.id, 0.0), new=comparison.is_new(one))
            for one in judgement.findings
        ),
        scores=comparison.scores,
        verdict=decide(comparison, config, options.fail_under),
        judgement=judgement,
        rules={one.id: one for one in registry.rules.values() if one.phase in asked},
        compared_with=(*revisions.bases, *([BASELINE_FILE] if baseline else [])),
        notes=settings.notes + judgement.notes,
        prefix=head.prefix,
        only_phases=options.phases,
        lines_of=Excerpts(head),
        base_scores=next(iter(comparison.base_scores), None),
    )
    left_out = tuple(phase.name for phase in phases[len(judgement.phases) :])
    if options.online:
        report = _with_online(report, RuleRunner(phases, registry.rules.values(), store), project)
    if options.quick:
        report = _as_quick(report, left_out)
    return Scanned(report, project, tuple(revisions.bases.values()), left_out)


def scan_folder(folder: str | Path, options: Options | None = None) -> Report:
    """Scan the files on disk, as `lobbi report FOLDER` does."""
    return run_on_folder(folder, options or Options()).report


def run_on_folder(folder: str | Path, options: Options) -> Scanned:
    return run(for_check(project_root(folder)), options)


def _judged(trees: Sequence[Snapshot], judges: Iterable[RuleRunner]) -> list[Judgement]:
    """Each tree's judgement. No further judge is asked once enough rules fire on the first."""
    parts: list[list[Judgement]] = [[] for _ in trees]
    for judge in judges:
        head, *bases = map(judge.judge, trees)
        judged = (judge.compared(trees[0], head, bases), *bases)
        for judgement, its_parts in zip(judged, parts, strict=True):
            its_parts.append(judgement)
        if len({one.rule for part in parts[0] for one in part.findings}) >= _ENOUGH_RULES:
            break
    return [one[0] if len(one) == 1 else joined(one) for one in parts]


def _with_online(report: Report, judge: RuleRunner, project: Project) -> Report:
    # A release elsewhere is not something that the change brought.
    found = [replace(one, new=not report.compared_with) for one in judge.online(project)]
    return replace(
        report, findings=(*report.findings, *found), notes=(*report.notes, *project.notes)
    )


def _as_quick(report: Report, left_out: Sequence[str]) -> Report:
    verdict = report.verdict
    if left_out:
        # Not checked is not passed, and thresholds mean nothing for a part of the score.
        reason = f"quick mode did not run {listing(left_out, most=len(left_out))}"
        of_findings = verdict.reasons[:1] if verdict.failing else ()
        verdict = replace(verdict, reasons=(*of_findings, reason), warnings=())
    return replace(
        report,
        verdict=verdict,
        scores=replace(report.scores, overall=None),
        base_scores=report.base_scores and replace(report.base_scores, overall=None),
    )


def _baseline(head: Snapshot, cache: Cache) -> Past | None:
    def load() -> Past | None:
        from lobbi_hooks.project.baseline import load_baseline  # which imports pydantic

        return load_baseline(head)

    text = setting_file(head, BASELINE_FILE)
    return None if text is None else cache.remembered(Past | None, load, "baseline", text)


def _in_force(baseline: Past, revisions: Revisions) -> Past:
    """Of a baseline that the change leaves alone, the base shows what is not yet mended."""
    trees = (revisions.head, *revisions.bases.values())
    ids = {tree.content_id(BASELINE_FILE) if BASELINE_FILE in tree else None for tree in trees}
    return replace(baseline, findings=()) if revisions.bases and len(ids) == 1 else baseline


def _checked(settings: Settings, options: Options, registry: Registry, cache: Cache) -> Config:
    config = settings.config

    def check() -> None:
        # Only the other phases can tell their rules from mistakes.
        if not config.rules.keys() <= registry.rules.keys():
            registry.load_all()
        check_names(config, settings.source, registry.phase_names, registry.rules)

    cache.remembered(None, check, "names-checked", repr(config))
    return dataclasses.replace(config, level=options.level) if options.level else config


def _runs(phase: str, options: Options, config: Config) -> bool:
    asked = not options.phases or phase in options.phases
    return asked and phase not in options.without and config.phase(phase).enabled
