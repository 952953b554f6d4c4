"""Blocking calls that no rule predicted, as hits."""

from collections.abc import Iterable, Iterator

from lobbi_hooks.analysis.program import Site
from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_pytest.watch.joining.matching import Observation
from lobbi_pytest.watch.joining.sightings import hit_of, name_of
from lobbi_pytest.watch.joining.sources import Sources
from lobbi_pytest.watch.records import Event

_WAITS = {
    "network": "on the network",
    "database": "on the database",
    "process": "on another process",
    "file": "on the disk",
    "sleep": "while it waits",
}
_IMPACT = 7


def stall_hits(
    unpredicted: Iterable[Observation], sources: Sources
) -> Iterator[tuple[Hit, Observation]]:
    """One for each line of a coroutine, as the rule has it."""
    by_line: dict[Site, Observation] = {}
    for seen in unpredicted:
        if seen.trace.sighting.event == Event.STALL:
            by_line.setdefault(seen.trace.sites[-1], seen)
    return ((_hit(site, seen, sources), seen) for site, seen in by_line.items())


def _hit(site: Site, seen: Observation, sources: Sources) -> Hit:
    sighting, sites = seen.trace.sighting, seen.trace.sites
    operation = sighting.what if " " in sighting.what else f"{sighting.what}()"
    called, waits = operation, _WAITS[sighting.waits_for]
    if len(sites) > 1:
        called, waits = name_of(sites[-2]), f"{waits}, through {operation}"
    return hit_of(
        seen,
        site,
        f"In async {name_of(site)}, {called} blocks the event loop {waits}.",
        home=site,
        identity=called,
        sources=sources,
        impact=_IMPACT,
        remedy=Remedy(f"Move {called} off the event loop in {name_of(site)}"),
    )
