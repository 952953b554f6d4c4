"""`SUMMARY.md`: what fails, then what nothing checked, then the rest."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.wording import listing
from lobbi_hooks.reports.markdown_text import bullets, code, prose, table
from lobbi_hooks.reports.standards import tables
from lobbi_hooks.reports.standards.tables import name
from lobbi_hooks.survey.standards.choice import USER_FOLDER
from lobbi_hooks.survey.standards.coverage import NO_ROUTE, OFF, CoverageRow
from lobbi_hooks.survey.standards.publishers import is_due
from lobbi_hooks.survey.standards.study import MappedStandard, Study

_MOST_GAPS = 6
_CAUTION = (
    "This is no audit and no statement of compliance: a rule tests a part of a criterion, and "
    "finding nothing does not show that the criterion is met."
)


def summary(study: Study, diffs: Collection[str], notes: Sequence[str]) -> list[str]:
    """The blocks of the page. `diffs` are the names of the files of changes beside it."""
    signs = [f"{surface}: {prose(sign)}" for surface, sign in study.surfaces.items()]
    steps = bullets(_steps(study))
    heads = ("Standard", "Why", "Fails", "Checked", "Not checked", "Every criterion, as of")
    return [
        f"# Standards for {name(study.name)}",
        f"Written on {study.day}. {_CAUTION}",
        "## What Fails",
        table(("Criteria", "Status", "Start at"), _failures(study), empty="No rule found a fault."),
        "## Coverage Gaps",
        bullets(_gaps(study)),
        "## Checked",
        table(("Criteria", "Status"), _checked(study), empty="No other criterion was checked."),
        "## Standards",
        table(heads, map(_overview, study.standards)),
        bullets([*map(prose, notes), *(f"[What changed]({diff})" for diff in diffs)]),
        "## Surfaces",
        bullets(signs) or "No web, API, command-line, mobile or desktop surface was recognised.",
        steps and f"## Next Steps\n\n{steps}",
    ]


def tally(mapped: MappedStandard) -> tuple[int, int, int]:
    """How many criteria fail, were checked, and were not."""
    failing = sum(bool(row.findings) for row in mapped.rows)
    unchecked = len(_unchecked(mapped))
    return failing, len(mapped.rows) - failing - unchecked, unchecked


def _unchecked(mapped: MappedStandard) -> list[CoverageRow]:
    return [row for row in mapped.rows if not (row.findings or row.was_checked)]


def _overview(mapped: MappedStandard) -> tuple[str, ...]:
    link = f"[{mapped.catalogue.fetched}]({tables.copy_name(mapped.catalogue)})"
    return name(mapped.catalogue.label), mapped.reason, *map(str, tally(mapped)), link


def _labelled(study: Study) -> Iterator[tuple[str, CoverageRow]]:
    for standard in study.standards:
        prefix = standard.catalogue.prefix.strip()
        for row in standard.rows:
            yield f"{name(prefix or standard.catalogue.title)} {tables.group([row.criterion])}", row


def _failures(study: Study) -> Iterator[tuple[str, ...]]:
    """Criteria that fail for the same findings share a row, and the gravest come first."""
    alike: dict[tuple[str, ...], list[tuple[str, CoverageRow]]] = defaultdict(list)
    for label, row in _labelled(study):
        if row.findings:
            alike[tuple(sorted(finding.id for finding in row.findings))].append((label, row))
    for rows in sorted(alike.values(), key=lambda rows: -rows[0][1].findings[0].weight):
        row = rows[0][1]
        yield "<br>".join(label for label, _ in rows), tables.status(row), _start(row.findings[0])


def _start(first: Finding) -> str:
    said = f"{code(first.location)} ({first.severity.value}): {prose(first.message)}"
    return f"{said} `lobbi explain {first.id}`"


def _checked(study: Study) -> Iterator[tuple[str, str]]:
    alike = defaultdict(list)
    for label, row in _labelled(study):
        if row.was_checked and not row.findings:
            alike[tables.status(row)].append(label)
    return (("<br>".join(labels), status) for status, labels in alike.items())


def _gaps(study: Study) -> Iterator[str]:
    """The standard with the most left unchecked comes first, and in it the largest sections."""
    idle = (its for _, row in _labelled(study) for its in row.idle.items())
    if routeless := sorted({code(rule) for rule, why in idle if why == NO_ROUTE}):
        yield f"No route was recognised, so these checked nothing: {', '.join(routeless)}."
    for standard in sorted(study.standards, key=lambda standard: -len(_unchecked(standard))):
        sections = defaultdict(list)
        for row in (unchecked := _unchecked(standard)):
            sections[row.criterion.name].append(row.criterion)
        names = [
            f"{name(title)} ({len(its)})" if its[1:] else tables.group(its)
            for title, its in sorted(sections.items(), key=lambda section: -len(section[1]))
        ]
        if unchecked:
            link = f"[{name(standard.catalogue.label)}]({tables.copy_name(standard.catalogue)})"
            rest = f"; and {len(names) - _MOST_GAPS} more" * (len(names) > _MOST_GAPS)
            yield (
                f"{link}: **{len(unchecked)} of {len(standard.rows)} not checked**, which needs "
                f"{prose(standard.catalogue.evidence)}. {'; '.join(names[:_MOST_GAPS])}{rest}."
            )
    for gap in study.unlisted:
        yield f"{name(gap.title)}, for a person to review: {gap.reason}. There is no catalogue."
    yield from (f"Not read: {prose(spot)}" for spot in study.blind_spots)


def _steps(study: Study) -> Iterator[str]:
    unchecked = [row for standard in study.standards for row in _unchecked(standard)]
    off = {rule: None for row in unchecked for rule, why in row.idle.items() if why == OFF}
    if off:
        yield f"Turn on {listing(list(map(code, off)))}, or the phase, to reach further criteria."
    if titles := [name(unlisted.title) for unlisted in study.unlisted]:
        yield f"Review {listing(titles, len(titles))}, or add a catalogue to `{USER_FOLDER}/`."
    if due := [
        name(standard.catalogue.title)
        for standard in study.standards
        if is_due(standard.catalogue, study.day)
    ]:
        yield f"Run `lobbi standards --online` to refresh {listing(due)}: 90 days old or more."
