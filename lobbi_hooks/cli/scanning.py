"""A scan as the command line asks for it."""

import argparse
from pathlib import Path

from msgspec.structs import replace

from lobbi_hooks.analysis.provenance import load_project
from lobbi_hooks.cli.destinations import deliver, scan_destinations
from lobbi_hooks.cli.output import progress_bar
from lobbi_hooks.core.report import Report
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project.added_models import added_models
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.facts import FactStore, Progress
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.revisions import Revisions, for_check
from lobbi_hooks.project.settings import load_settings, project_root
from lobbi_hooks.scan import Options, run, scan

_WITHOUT_CARDS = ("github", "gitlab", "junit", "sarif")


def report(options: argparse.Namespace) -> int:
    scan_and_show(_asked_for(options), options, Registry(options.phase), gate=False)
    return 0


def check(options: argparse.Namespace) -> int:
    shown = scan_and_show(_asked_for(options), options, Registry(options.phase), gate=True)
    return shown.verdict.exit_status


def _asked_for(options: argparse.Namespace) -> Revisions:
    return for_check(project_root(options.path), base=options.base, staged=options.staged)


def scan_and_show(
    revisions: Revisions, options: argparse.Namespace, registry: Registry, *, gate: bool
) -> Report:
    wanted = scan_destinations(options, registry.formats, gate=gate)
    if gate and all(destination.format == "terminal" for destination in wanted):
        report = run_scan(revisions, options, registry, remedies=False)
    else:
        without_cards = {*_WITHOUT_CARDS, *["terminal"] * (gate or options.all)}
        in_full = any(destination.format not in without_cards for destination in wanted)
        report = run_with_advice(revisions, options, registry, gate=gate, in_full=in_full)
    if revisions.push:
        from lobbi_hooks.cli.pushed_secrets import with_pushed_secrets

        report = with_pushed_secrets(report, revisions, registry)
    deliver(report, wanted, options, registry, gate=gate)
    return report


def run_scan(
    revisions: Revisions,
    options: argparse.Namespace,
    registry: Registry | None = None,
    *,
    use_baseline: bool = True,
    remedies: bool = True,
) -> Report:
    with progress_bar() as progress:
        wanted = replace(
            scan_options(options, progress), use_baseline=use_baseline, remedies=remedies
        )
        return scan(revisions, wanted, registry)


def run_with_advice(
    revisions: Revisions,
    options: argparse.Namespace,
    registry: Registry,
    *,
    gate: bool,
    in_full: bool,
) -> Report:
    from lobbi_hooks.advice import Wish, advised

    # A gate runs every phase in either mode: not checked is not passed.
    quick = options.mode == "quick" and not gate
    with progress_bar() as progress:
        scanned = run(revisions, replace(scan_options(options, progress), quick=quick), registry)
        wish = Wish(mode=options.mode, count=options.count, focus=options.focus, in_full=in_full)
        return advised(scanned, wish)


def open_project(root: Path, options: argparse.Namespace, progress: Progress | None) -> Project:
    """The files on disk and their facts, with no rule run."""
    disk = for_check(root).head
    registry = Registry(["health"])
    cache = Cache() if options.no_cache else registry.open_cache(root)
    settings = load_settings(disk)
    models = added_models(disk, settings, registry.model_files, cache)
    store = FactStore(
        disk,
        settings.config,
        cache,
        models=models,
        jobs=options.jobs,
        progress=progress,
        debug=options.debug,
    )
    return load_project(disk, store)


def scan_options(options: argparse.Namespace, progress: Progress | None) -> Options:
    return Options(
        phases=tuple(getattr(options, "phase", ())),
        level=options.level,
        fail_under=getattr(options, "fail_under", None),
        use_cache=not options.no_cache,
        jobs=options.jobs,
        progress=progress,
        debug=options.debug,
        online=getattr(options, "online", False),
    )
