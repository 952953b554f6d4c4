"""The entry points that cost most: their queries, their waits and what tests measured."""

from collections.abc import Iterator, Sequence

from lobbi_hooks.assessment.measuring import outcome
from lobbi_hooks.assessment.subject import Assessment
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.wording import listing
from lobbi_hooks.reports.markdown_text import code, prose, table
from lobbi_hooks.survey.facts import EntryFact

TITLE = "Costliest Entry Points"
_HEADS = ("Entry point", "Queries, for N rows", "Waits", "Under test", "Other findings")
_MOST = 10
_GROWS = "n-plus-one"
_WAITS = {
    "blocking-in-async": "blocks the event loop",
    "sync-over-async": "blocks on a coroutine",
    "sequential-await": "waits for each item in turn",
    "connection-per-call": "opens a connection each time",
}
_READS = {"unbounded-query": "reads with no limit", "missing-index": "searches with no index"}


def costliest(subject: Assessment) -> Iterator[str]:
    """What a test confirmed comes first. Routes with the same findings share a row."""
    if not subject.routes:
        yield "Not checked: no entry point was recognised."
        return
    alike: dict[frozenset[tuple[str, str]], list[EntryFact]] = {}
    for route in subject.routes:
        if route.work.findings:
            alike.setdefault(frozenset(route.work.findings), []).append(route)
    rows = [
        (
            routes,
            [finding for finding in subject.findings if (finding.rule, finding.location) in places],
        )
        for places, routes in alike.items()
    ]
    rows.sort(key=lambda row: _cost(subject, row[1]), reverse=True)
    affected = sum(map(len, alike.values()))
    yield f"Entry points that reach a finding: {affected:,} of {len(subject.routes):,}."
    if rows:
        yield table(_HEADS, (_row(subject, *row) for row in rows[:_MOST]))


def _cost(subject: Assessment, found: Sequence[Finding]) -> tuple[int, bool, float]:
    seen = filter(None, map(subject.seen, found))
    measured = sum(finding.confirmed.count for finding in seen if finding.confirmed)
    return (
        measured,
        any(finding.rule == _GROWS for finding in found),
        sum(finding.weight for finding in found),
    )


def _row(subject: Assessment, routes: Sequence[EntryFact], found: Sequence[Finding]) -> list[str]:
    first, told = routes[0], {_GROWS, *_READS, *_WAITS}
    others = {finding.rule: code(finding.rule) for finding in found if finding.rule not in told}
    calls = [f"calls {listing(list(map(code, first.work.calls)), 3)}"] * bool(first.work.calls)
    return [
        f"{listing([code(at.name) for at in routes], 2)} at {code(first.fact.evidence.place)}",
        "; ".join([*_growth(subject, found), *_told(subject, found, _READS)]) or "no growth seen",
        "; ".join([*_told(subject, found, _WAITS), *calls]) or "none seen",
        "".join(outcome(subject.seen(finding)) for finding in found).strip() or "not measured",
        "; ".join(_told(subject, found, others)),
    ]


def _growth(subject: Assessment, found: Sequence[Finding]) -> Iterator[str]:
    """Describe the N+1 queries. Their counts are not added, as loops differ in their rows."""
    if not subject.was_checked(_GROWS):
        yield "growth not checked"
    elif repeats := [finding for finding in found if finding.rule == _GROWS]:
        bounds = dict.fromkeys(repeat.bound for repeat in repeats)
        limit = f", with {prose(' and '.join(bounds))}" * all(bounds)
        places = f" in each of {len(repeats)} places" * bool(repeats[1:])
        yield f"**N more{places}**{_tables(repeats)}{limit} ({subject.numbers(repeats)})"


def _told(subject: Assessment, found: Sequence[Finding], words: dict[str, str]) -> Iterator[str]:
    for rule, said in words.items():
        if own := [finding for finding in found if finding.rule == rule]:
            yield f"{said}{_tables(own)} ({subject.numbers(own)})"


def _tables(found: Sequence[Finding]) -> str:
    names = list(dict.fromkeys(code(name) for finding in found for name in finding.tables))
    return f" on {listing(names, 3)}" if names else ""
