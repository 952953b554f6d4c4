"""Pairs of suggestions that one piece of work serves: both rewrite the same query."""

from collections.abc import Iterable, Iterator, Sequence

from lobbi_hooks.advice.proposals import Proposal

MULTIPLIER = 1.30
_QUERY_RULES = frozenset({"n-plus-one", "unbounded-query", "over-fetching"})


def pairings(
    chosen: Iterable[Proposal], every: Sequence[Proposal]
) -> Iterator[tuple[Proposal, Proposal]]:
    """Each chosen proposal with its partner, if it has one. None is in two pairs."""
    used: set[str] = set()
    for one in chosen:
        for other in every:
            if _share_a_query(one, other) and used.isdisjoint(ids := {one.lead.id, other.lead.id}):
                used |= ids
                yield one, other


def _share_a_query(one: Proposal, other: Proposal) -> bool:
    ours, theirs = one.lead.cure_place, other.lead.cure_place
    return bool(
        len({one.rule.id, other.rule.id} & _QUERY_RULES) == 2
        and ours
        and theirs
        and ours.path == theirs.path
        and max(ours.line, theirs.line) <= min(ours.end_line, theirs.end_line)
        and set(one.lead.tables) & set(other.lead.tables)
    )
