"""A scan as the command line asks for it."""

import argparse

from lobbi_hooks.cli.output import progress_bar
from lobbi_hooks.core.report import Report
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project.revisions import Revisions
from lobbi_hooks.scan import Options, scan


def run_scan(
    revisions: Revisions,
    options: argparse.Namespace,
    registry: Registry | None = None,
    *,
    use_baseline: bool = True,
) -> Report:
    with progress_bar() as progress:
        wanted = Options(
            phases=tuple(getattr(options, "phase", ())),
            level=options.level,
            fail_under=getattr(options, "fail_under", None),
            use_baseline=use_baseline,
            use_cache=not options.no_cache,
            jobs=options.jobs,
            progress=progress,
            debug=options.debug,
        )
        return scan(revisions, wanted, registry)
