"""`lobbi standards`."""

import argparse
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from lobbi_hooks.cli.output import progress_bar, say, say_aside, shown_path
from lobbi_hooks.cli.scanning import scan_options
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.wording import listing
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project.revisions import for_check
from lobbi_hooks.project.settings import project_root
from lobbi_hooks.reports.standards.files import RESEARCH, check_topic, topic_of, write_study
from lobbi_hooks.reports.standards.summary import tally
from lobbi_hooks.scan import run
from lobbi_hooks.survey.standards.catalogue import newest, shipped
from lobbi_hooks.survey.standards.choice import names_in, users_catalogues
from lobbi_hooks.survey.standards.library import EditionLibrary
from lobbi_hooks.survey.standards.publishers import refresh
from lobbi_hooks.survey.standards.study import Study, study


def standards(options: argparse.Namespace) -> int:
    root, registry, now = project_root(options.path), Registry(), datetime.now(UTC)
    if options.topic is not None:
        check_topic(options.topic)
    named = names_in(options.standard)
    if not all(name.strip() for name in named):
        raise LobbiError("--standard is empty; give a standard's name or a catalogue file")
    users = users_catalogues(root, named, registry.rules)
    library = EditionLibrary()
    fetched, failures = library.editions(), []
    if options.online:
        failures = refresh(newest((*shipped(), *fetched)).values(), library, now)
        fetched = library.editions()
    with progress_bar() as progress:
        wanted = replace(scan_options(options, progress), use_baseline=False, online=False)
        scanned = run(for_check(root), wanted, registry)
        found = study(
            scanned, (*shipped(), *fetched), users, named, now.date(), debug=options.debug
        )
    output = Path(options.output).absolute() if options.output else None
    folder = (output or root / RESEARCH) / (options.topic or topic_of(found.name))
    titles = tuple(standard.catalogue.title for standard in found.standards)
    failures = [failure for failure in failures if failure.startswith(titles)]
    summary = write_study(found, output or root, folder, fetched, failures)
    for note in dict.fromkeys((*library.notes, *failures)):
        say_aside(f"lobbi: {note}")
    say(*_lines(found), f"Wrote {shown_path(summary)}")
    if crashes := found.report.judgement.crashes:
        raise LobbiError(f"the summary is incomplete: {crashes[0]}; rerun with --debug")
    return 0


def _lines(found: Study) -> Iterator[str]:
    yield f"Surfaces: {', '.join(found.surfaces) or 'none recognised'}"
    for mapped in found.standards:
        failing, checked, rest = tally(mapped)
        yield f"{mapped.catalogue.label}: {failing} fail, {checked} checked, {rest} not checked"
    if gaps := [unlisted.title + unlisted.hint for unlisted in found.unlisted]:
        yield f"No catalogue, so for a person to review: {listing(gaps, len(gaps))}"
