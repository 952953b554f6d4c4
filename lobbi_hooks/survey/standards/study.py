"""A project mapped to its standards: the data from which the summary is written."""

from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import Struct

from lobbi_hooks.advice.fingerprint import FINGERPRINT_FACTS, fingerprint
from lobbi_hooks.core.advice import Fingerprint
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.models.vocabulary import Surface
from lobbi_hooks.scan import Scanned
from lobbi_hooks.survey.standards.catalogue import Catalogue
from lobbi_hooks.survey.standards.changes import Changes, latest_changes
from lobbi_hooks.survey.standards.choice import Unlisted, choose
from lobbi_hooks.survey.standards.coverage import Coverage, CoverageRow
from lobbi_hooks.survey.standards.surfaces import SURFACE_FACTS, surfaces_of
from lobbi_hooks.survey.subject import Subject

_READ_LANGUAGES = ("Python", "TypeScript", "JavaScript", "Vue", "Svelte", "HTML", "SQL")


class MappedStandard(Struct, frozen=True):
    catalogue: Catalogue
    reason: str
    rows: list[CoverageRow]
    changes: Changes | None


class Study(Struct, frozen=True, kw_only=True):
    name: str
    day: date
    report: Report
    surfaces: dict[Surface, str]
    standards: tuple[MappedStandard, ...]
    unlisted: tuple[Unlisted, ...]
    blind_spots: tuple[str, ...]
    """What the scan did not read."""


def study(
    scanned: Scanned,
    editions: Sequence[Catalogue],
    users: Sequence[Catalogue],
    named: Sequence[str],
    day: date,
    *,
    debug: bool = False,
) -> Study:
    scanned.project.prepare((*FINGERPRINT_FACTS, *SURFACE_FACTS))
    subject = Subject(scanned.project, debug=debug)
    kind, surfaces = fingerprint(scanned.project), surfaces_of(subject)
    choice, coverage = choose(editions, users, surfaces, named), Coverage(scanned, subject.crash)
    return Study(
        name=kind.name,
        day=day,
        report=coverage.report,
        surfaces=surfaces,
        standards=tuple(
            MappedStandard(
                chosen.catalogue,
                chosen.reason,
                coverage.rows(chosen.catalogue),
                latest_changes(chosen.catalogue, (*editions, *users)),
            )
            for chosen in choice.chosen
        ),
        unlisted=choice.unlisted,
        blind_spots=tuple(_blind_spots(scanned, coverage.report, kind)),
    )


def _blind_spots(scanned: Scanned, report: Report, kind: Fingerprint) -> Iterator[str]:
    judgement = report.judgement
    yield from (f"{gap.what}: {gap.why}." for gap in report.not_analysed if gap.is_library)
    for language, lines in kind.languages.items():
        if language not in _READ_LANGUAGES:
            yield f"{count(lines, 'line')} of {language}, which the rules do not analyse."
    if skipped := [f"`{skip.path}`" for skip in judgement.skipped]:
        yield f"{count(len(skipped), 'file')} that could not be read: {listing(skipped)}."
    if excluded := [f"`{pattern}`" for pattern in scanned.project.config.exclude]:
        yield f"What the configuration excludes: {listing(excluded)}."
    yield from (f"{crash}." for crash in judgement.crashes)
