"""The pipeline behind every door: discover, extract, link, judge, compare, score and gate."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from pathlib import Path
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.changes.accepted_findings import longer_baseline, new_suppressions
from lobbi_hooks.analysis.enclosing import TodaysCode, exists
from lobbi_hooks.core.comparison import Comparison
from lobbi_hooks.core.config import Config, check_names
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.gate import gate, gate_on_thresholds
from lobbi_hooks.core.history import Past
from lobbi_hooks.core.judgement import Judgement, joined
from lobbi_hooks.core.packages import check_packages, with_packages
from lobbi_hooks.core.report import Loosening, Report
from lobbi_hooks.core.rule import Check, Phase, Rule
from lobbi_hooks.core.wording import listing
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project.added_models import added_models
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.coverage import Measured
from lobbi_hooks.project.excerpts import Excerpts
from lobbi_hooks.project.extractor import CoverageCheck, LooseningCheck, OnlineCheck
from lobbi_hooks.project.facts import FactStore, Memory, Progress
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.revisions import Revisions, for_check
from lobbi_hooks.project.rule_index import checks_of
from lobbi_hooks.project.settings import (
    BASELINE_FILE,
    OWN_FILE,
    PYPROJECT,
    Settings,
    load_settings,
    project_root,
    setting_file,
)
from lobbi_hooks.project.snapshot import Snapshot
from lobbi_hooks.rule_runner import RuleRunner, unscored_findings

_Kind = TypeVar("_Kind", bound=Check)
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
    remedies: bool = True
    """False where no cure in the project's own names will be shown."""
    online: bool = False
    """Also run the rules that ask package registries."""
    measured: Measured | None = None
    """Coverage of a test run in this process, which then stands for the `coverage` file's."""
    scratch: dict[bytes, bytes] | None = None
    """Takes the cache's new entries, for a tree that is not worth a place on the disk."""
    memory: Memory | None = None
    """The facts that earlier scans in this process have read."""


class Scanned(Struct, frozen=True):
    """A report, with what it was made from."""

    report: Report
    project: Project
    judge: Callable[[Snapshot, str], Judgement]
    """Runs one phase on another tree, under the same settings but without remedies."""
    bases: tuple[Snapshot, ...] = ()
    left_out: tuple[str, ...] = ()
    """The phases that a quick scan did not reach."""


def scan(revisions: Revisions, options: Options, registry: Registry | None = None) -> Report:
    return run(revisions, options, registry).report


def run(revisions: Revisions, options: Options, registry: Registry | None = None) -> Scanned:
    registry = registry or Registry(options.phases)
    cache = registry.open_cache(revisions.head.root) if options.use_cache else Cache()
    cache.scratch = options.scratch
    with cache.held_open():
        return _run(revisions, options, registry, cache)


def _run(revisions: Revisions, options: Options, registry: Registry, cache: Cache) -> Scanned:
    head = revisions.head
    settings = load_settings(head, cache)
    _check_names(settings, registry, cache)
    judged_under = partial(_judged_under, revisions, options, registry, settings, cache)
    scanned, comparison = judged_under(settings.config)
    check_packages(settings.config, settings.source, comparison.head)
    report = scanned.report
    if any(base.paths for base in scanned.bases):
        asked = [phase for name, phase in registry.phases.items() if _is_asked(name, options)]
        found = _loosened(scanned, comparison, settings, asked, lambda old: judged_under(old)[0])
        report = replace(report, loosened=tuple(found))
    report = _with_diff_coverage(replace(scanned, report=report), options)
    if options.online:
        report = _with_online(report, scanned.project)
    if options.quick:
        report = _as_quick(report, scanned.left_out)
    return replace(scanned, report=report)


def _judged_under(
    revisions: Revisions,
    options: Options,
    registry: Registry,
    settings: Settings,
    cache: Cache,
    config: Config,
) -> tuple[Scanned, Comparison]:
    head = revisions.head
    config = dataclasses.replace(config, level=options.level) if options.level else config
    baseline = _baseline(head, cache) if options.use_baseline else None

    store = FactStore(
        head,
        config,
        cache,
        models=added_models(head, settings, registry.model_files, cache),
        jobs=options.jobs,
        progress=options.progress,
        debug=options.debug,
        remedies=options.remedies,
        memory=options.memory,
    )
    phases = [
        phase
        for name, phase in registry.phases.items()
        if _is_asked(name, options) and config.phase(name).enabled
    ]
    stages = [[phase] for phase in phases] if options.quick else [phases]
    judges = (RuleRunner(stage, registry.rules.values(), store) for stage in stages)
    judgement, *bases = _judged([head, *revisions.bases.values()], judges)

    project = Project(head, store, judgement.own)
    in_force = baseline and _in_force(baseline, revisions)
    code = TodaysCode(project)

    def compare(today: Judgement, before: Sequence[Judgement]) -> Comparison:
        return Comparison(today, partial(exists, project), before, in_force, code)

    comparison = compare(judgement, bases)
    asked = options.phases or registry.phases
    decide = gate_on_thresholds if options.thresholds_only else gate
    verdict = decide(comparison, config, options.fail_under)
    report = Report(
        findings=comparison.findings,
        scores=comparison.scores,
        verdict=with_packages(verdict, [judgement, *bases], config, compare),
        judgement=judgement,
        rules={rule.id: rule for rule in registry.rules.values() if rule.phase in asked},
        compared_with=(*revisions.bases, *([BASELINE_FILE] if baseline else [])),
        notes=settings.notes + judgement.notes,
        prefix=head.prefix,
        only_phases=options.phases,
        lines_of=Excerpts(head),
        base_scores=next(iter(comparison.base_scores), None),
    )
    left_out = tuple(phase.name for phase in phases[len(judgement.phases) :])

    def judge(tree: Snapshot, phase: str) -> Judgement:
        plain = copy(store)  # with the same facts
        plain.remedies = False
        return RuleRunner([registry.phases[phase]], registry.rules.values(), plain).judge(tree)

    return Scanned(report, project, judge, tuple(revisions.bases.values()), left_out), comparison


def scan_folder(folder: str | Path, options: Options | None = None) -> Report:
    """Scan the files on disk, as `lobbi report FOLDER` does."""
    return run_on_folder(folder, options or Options()).report


def run_on_folder(folder: str | Path, options: Options) -> Scanned:
    return run(for_check(project_root(folder)), options)


def _judged(trees: Sequence[Snapshot], judges: Iterable[RuleRunner]) -> list[Judgement]:
    """Each tree's judgement. No further judge is asked once enough rules fire on the first."""
    parts: list[list[Judgement]] = [[] for _ in trees]
    for judge in judges:
        bases = [judge.judge(base) for base in trees[1:]]
        head = judge.judge(trees[0], trees[1:])
        judged = (judge.compared(trees[0], head, bases), *bases)
        for judgement, its_parts in zip(judged, parts, strict=True):
            its_parts.append(judgement)
        if len({finding.rule for part in parts[0] for finding in part.findings}) >= _ENOUGH_RULES:
            break
    return [part[0] if len(part) == 1 else joined(part) for part in parts]


def _checks(report: Report, config: Config, kind: type[_Kind]) -> list[tuple[Rule, _Kind]]:
    """Those of the rules that are turned on, in the phases that ran."""
    rules = (rule for rule in report.rules.values() if rule.phase in report.scores.phases)
    return checks_of(filter(config.runs, rules), kind)


def _loosened(
    scanned: Scanned,
    comparison: Comparison,
    settings: Settings,
    phases: Sequence[Phase],
    judged_under: Callable[[Config], Scanned],
) -> Iterator[Loosening]:
    """Nothing is read or judged again unless the change touches what steers the gate."""
    report, project, bases = scanned.report, scanned.project, scanned.bases
    if any(project.snapshot.differs(name, bases) for name in (OWN_FILE, PYPROJECT)):
        from lobbi_hooks.analysis.changes.loosened_settings import loosened_settings

        yield from loosened_settings(
            report, project, settings, bases[0], phases, lambda old: judged_under(old).report
        )
    if comparison.baseline and project.snapshot.differs(BASELINE_FILE, bases):
        with suppress(LobbiError):  # the change repairs it
            yield from longer_baseline(project, comparison, _baseline(bases[0], project.cache))
    yield from new_suppressions(project, comparison, bases)
    head, *before = comparison.by_place
    if all(head is not base for base in before):  # or else no fact differs
        for _, check in _checks(report, project.config, LooseningCheck):
            yield from check.find(project, bases)


def _with_diff_coverage(scanned: Scanned, options: Options) -> Report:
    report, project, least = scanned.report, scanned.project, scanned.project.config.diff_coverage
    can_measure = scanned.bases and (options.measured or project.config.coverage)
    if least is None and not can_measure:
        return report
    from lobbi_hooks.analysis.changes.diff_coverage import gated_on_coverage

    for rule, check in _checks(report, project.config, CoverageCheck):
        report = gated_on_coverage(report, project, scanned.bases, rule.id, options.measured)
        hits = list(check.find(project, report.diff_coverage)) if report.diff_coverage else []
        found = unscored_findings(project, [(rule, hits)])
        report = replace(report, findings=(*report.findings, *found))
    return report


def _with_online(report: Report, project: Project) -> Report:
    config = project.config
    checks = _checks(report, config, OnlineCheck)
    hits = [(rule, list(check.find(project, config.settings_of(rule)))) for rule, check in checks]
    # A release elsewhere is not something that the change brought.
    found = [
        replace(finding, new=not report.compared_with)
        for finding in unscored_findings(project, hits)
    ]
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


def _check_names(settings: Settings, registry: Registry, cache: Cache) -> None:
    config = settings.config

    def check() -> None:
        # Only the other phases can tell their rules from mistakes.
        if not config.rules.keys() <= registry.rules.keys():
            registry.load_all()
        check_names(config, settings.source, registry.phase_names, registry.rules)

    cache.remembered(None, check, "names-checked", repr(config))


def _is_asked(phase: str, options: Options) -> bool:
    return (not options.phases or phase in options.phases) and phase not in options.without
