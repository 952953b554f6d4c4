"""`lobbi survey`."""

import argparse
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from lobbi_hooks.cli.output import progress_bar, say, shown_path
from lobbi_hooks.cli.scanning import open_project
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.own_output import SURVEY, evidence_folder, new_run
from lobbi_hooks.project.revisions import for_check
from lobbi_hooks.project.settings import project_root
from lobbi_hooks.project.writing import rewrite
from lobbi_hooks.reports.survey_pages import survey_files, totals
from lobbi_hooks.scan import Options, scan
from lobbi_hooks.survey.run import SurveyRequest, SurveyRun, run_survey

_SURE = 0.7


def survey(options: argparse.Namespace) -> int:
    root = project_root(options.path)
    request = SurveyRequest(
        evidence=evidence_folder(root, options.output),
        versions=Registry(["health"]).versions(Cache()),
        now=datetime.now(UTC),
        findings=partial(_findings, root, options),
        use_cache=not options.no_cache,
        online=options.online,
        execute=options.execute,
        debug=options.debug,
    )
    with progress_bar() as progress:
        run = run_survey(open_project(root, options, progress), request)
    files = survey_files(run)
    folder = new_run(request.evidence, SURVEY, request.now)
    for name, text in files.items():
        rewrite(folder / name, text)
    say(*_summary(run, folder))
    return 0


def _findings(root: Path, options: argparse.Namespace) -> Sequence[Finding]:
    """The sure findings on security and performance, not merged by cause: routes differ."""
    wanted = Options(
        without=("health", "patterns", "tests", "ux"),
        use_cache=not options.no_cache,
        use_baseline=False,
        jobs=options.jobs,
        debug=options.debug,
    )
    found = scan(for_check(root), wanted, Registry()).judgement.findings
    return [finding for finding in found if finding.path and finding.confidence >= _SURE]


def _summary(run: SurveyRun, folder: Path) -> Iterator[str]:
    yield run.plan.message
    for command in run.stored.survey.commands:
        absent = "null: the witnesses all differ" if command.is_disputed else "null"
        yield f"  {command.key:<14}{command.value or absent}"
    yield from totals(run)
    yield from (f"Skipped {path}: {why}" for path, why in run.stored.survey.skipped.items())
    yield f"Start at {shown_path(folder / 'README.md')}"
