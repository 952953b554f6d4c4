"""Repeated queries that no rule predicted, as hits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from lobbi_hooks.analysis.program import Site
from lobbi_hooks.core.finding import Evidence, Hit, Remedy
from lobbi_hooks.core.wording import listing
from lobbi_pytest.watch.joining.matching import Observation
from lobbi_pytest.watch.joining.sightings import hit_of, name_of
from lobbi_pytest.watch.joining.sources import SourceLoop, Sources
from lobbi_pytest.watch.records import Event, FrameKind, Relation

_LEAST_WITHOUT_LOOP = 3
"""Where no loop is in sight, twice may be a pair, as the admin's two counts are."""
_WRITE_IMPACT, _READ_IMPACT = 6, 7


def repeat_hits(
    unpredicted: Iterable[Observation], sources: Sources
) -> Iterator[tuple[Hit, Observation]]:
    """One for each line of a loop's body, whatever that line leads to."""
    groups: dict[tuple[Site, Site], list[Observation]] = defaultdict(list)
    for seen in unpredicted:
        is_repeat = seen.trace.sighting.event == Event.REPEAT
        if is_repeat and (found := _loop_and_line(seen, sources)):
            groups[found].append(seen)
    return ((_hit(loop, group, sources), group[0]) for (loop, _), group in groups.items())


def _loop_and_line(seen: Observation, sources: Sources) -> tuple[Site, Site] | None:
    """None if each loop that repeated the query is of a kind that the rule leaves alone."""
    sighting, sites = seen.trace.sighting, seen.trace.sites
    for at in sighting.loops:
        site, kind = sites[at], sighting.stack[at].kind
        written = [] if sighting.stack[at].name else sources.loops_around(site.path, site.line)
        # With none, the loop is in a template or a library, or is a recursion.
        is_in_sight = kind in (FrameKind.TEMPLATE_LOOP, FrameKind.LISTING)
        if not written and (is_in_sight or seen.peak.number >= _LEAST_WITHOUT_LOOP):
            return site, sites[max(at - 1, 0)]
        for loop in written:
            if _is_at_fault(loop, seen, sources, is_outermost=at == len(sites) - 1):
                return loop.header, site
    return None


def _is_at_fault(
    loop: SourceLoop, seen: Observation, sources: Sources, *, is_outermost: bool
) -> bool:
    iterations = seen.peak.number
    if seen.trace.sighting.relation is None:
        return loop.is_per_item(iterations) and not sources.is_over_a_handful(loop, iterations)
    # Rows that the test passed in say nothing of those that the project's own callers load.
    if is_outermost and sources.is_fed_by_callers(loop):
        return False
    return not sources.is_over_a_handful(loop, iterations)


def _hit(loop: Site, group: Sequence[Observation], sources: Sources) -> Hit:
    first = group[0]
    sighting, site = first.trace.sighting, first.trace.sites[0]
    relation = sighting.relation
    what = f"{relation.model}.{relation.field}" if relation else sighting.what
    # The others of its own test, so that the message is of one run of the loop.
    others = {seen.trace.sighting.what for seen in group if seen.peak.test == first.peak.test}
    also = sorted(others - {sighting.what})
    message = f"{what} costs a query for each item"
    message += f", beside {listing(also, most=3)}." if also else "."
    return hit_of(
        first,
        site,
        message,
        home=loop,
        identity=name_of(site),
        sources=sources,
        more_evidence=(Evidence(loop.path, loop.line, loop.line, "repeated from here"),),
        impact=_READ_IMPACT if sighting.what.startswith("SELECT") else _WRITE_IMPACT,
        remedy=_eager_remedy(relation, loop) if relation else _bulk_remedy(sighting.what, loop),
        tables=(relation.model,) if relation else tuple(sighting.what.split(" on ")[1:]),
    )


def _eager_remedy(relation: Relation, loop: Site) -> Remedy:
    model, field, loader = relation
    return Remedy(
        f"Load {field} with the {model} rows of {name_of(loop)}",
        first_step=f"Add {loader}() to the query behind the loop at {loop.path}:{loop.line}.",
    )


def _bulk_remedy(what: str, loop: Site) -> Remedy:
    verb, _, table = what.partition(" on ")
    action = "Read" if verb == "SELECT" else "Write"
    return Remedy(f"{action} {table or 'the table'} once for all items in {name_of(loop)}")
