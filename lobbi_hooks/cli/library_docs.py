"""`lobbi docs`."""

import argparse
from collections import Counter
from datetime import UTC, datetime

from lobbi_hooks.cli.output import progress_bar, say, shown_path
from lobbi_hooks.cli.scanning import open_project
from lobbi_hooks.core.wording import count
from lobbi_hooks.project.own_output import LIBRARY_DOCS, evidence_folder, new_run
from lobbi_hooks.project.settings import project_root
from lobbi_hooks.reports.library_copies import earlier_copies
from lobbi_hooks.reports.library_pages import tally, write_run
from lobbi_hooks.survey.library_docs.gathering import gather


def docs(options: argparse.Namespace) -> int:
    root, now = project_root(options.path), datetime.now(UTC).replace(microsecond=0)
    evidence = evidence_folder(root, options.output)
    earlier = () if options.no_cache else earlier_copies(evidence)
    with progress_bar() as progress:
        project = open_project(root, options, progress)
        libraries = gather(project, earlier, now, online=options.online)
    folder = new_run(evidence, LIBRARY_DOCS, now)
    write_run(folder, libraries, project.skipped(), now)
    reasons = Counter(library.why_not for library in libraries if library.why_not)
    called = [api.declaration.is_deprecated for library in libraries for api in library.api]
    say(
        f"Called: {count(len(called), 'declaration')}, {sum(called)} deprecated",
        f"Direct dependencies: {tally(libraries)}",
        *(f"  {number} with {reason}" for reason, number in reasons.most_common()),
        *(f"Skipped {skipped.path}: {skipped.reason}" for skipped in project.skipped()),
        *project.notes,
        f"Wrote {shown_path(folder / 'SUMMARY.md')}",
    )
    return 0
