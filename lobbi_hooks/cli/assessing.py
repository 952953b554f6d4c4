"""`lobbi assess`."""

import argparse
from pathlib import Path

from msgspec.structs import replace

from lobbi_hooks.advice.fingerprint import FINGERPRINT_FACTS, fingerprint
from lobbi_hooks.advice.not_analysed import with_gaps
from lobbi_hooks.assessment.escalation import scan_deep_enough
from lobbi_hooks.assessment.files import REPORT, refuse_to_overwrite, write_assessment
from lobbi_hooks.assessment.observed import read_run
from lobbi_hooks.assessment.state import AUDIT_FILE, STATE_FILE, State, load_state
from lobbi_hooks.assessment.subject import Assessment
from lobbi_hooks.cli.output import progress_bar, say, shown_path
from lobbi_hooks.cli.scanning import scan_options
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.project.revisions import for_check
from lobbi_hooks.project.settings import project_root
from lobbi_hooks.reports.plain import not_analysed_lines
from lobbi_hooks.scan import Scanned, run
from lobbi_hooks.survey.routes import routes
from lobbi_hooks.survey.subject import Subject

_PHASE = "performance"


def assess(options: argparse.Namespace) -> int:
    root = project_root(options.path)
    report = _destination(options.output, root)
    before = load_state(report.parent)
    refuse_to_overwrite(report, before)
    observed = read_run(options.observed) if options.observed else None
    revisions = for_check(root)
    with progress_bar() as progress:
        wanted = replace(scan_options(options, progress), phases=(_PHASE,), use_baseline=False)

        def scan_at(level: int) -> Scanned:
            return run(revisions, replace(wanted, level=level))

        scanned, depth = scan_deep_enough(scan_at, options.level)
        if not scanned.report.judgement.phases:
            raise LobbiError(f"the {_PHASE} phase is turned off; enable it under [phases.{_PHASE}]")
        scanned.project.prepare(FINGERPRINT_FACTS)
        found = with_gaps(scanned.report, scanned.project)
        subject = Subject(scanned.project, findings=lambda: found.findings, debug=options.debug)
        stack = fingerprint(scanned.project)
        assessment = Assessment(found, depth, stack, observed, routes(subject))
    state = write_assessment(assessment, root, report)
    say(*not_analysed_lines(found), *_summary(state, before, report))
    if subject.crash:
        raise LobbiError(f"the assessment names no routes: {subject.crash}; rerun with --debug")
    if failed := [name for name, holds in state.checks.items() if not holds]:
        cure = "turn those rules on, or rerun with --debug if one crashed"
        raise LobbiError(f"the assessment is incomplete: {listing(failed)} did not hold; {cure}")
    return 0


def _destination(given: str | None, root: Path) -> Path:
    if given is None:
        return root / REPORT
    file = Path(given).absolute()
    if file.name in (STATE_FILE, AUDIT_FILE):
        raise LobbiError(f"{file.name} is written beside the report; give another --output")
    return file / REPORT.name if file.is_dir() or not file.suffix else file


def _summary(state: State, before: State | None, report: Path) -> list[str]:
    counts = state.counts
    bands = f"{counts.high} high, {counts.medium} medium, {counts.low} low"
    earlier = f"; {before.counts.total} last time" if before and before.depth == state.depth else ""
    return [
        *state.reasons,
        *(f"Decision to take: {path}" for path in state.decisions),
        f"Assessment {state.status} at level {state.depth}: "
        f"{count(counts.total, 'finding')} ({bands}{earlier}) in {shown_path(report)}",
    ]
