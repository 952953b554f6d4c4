"""Pairs of suggestions that are worth more together."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from lobbi_hooks.advice.proposals import Proposal
from lobbi_hooks.advice.ranking import rank

AMPLIFY, PREREQUISITE, SAME_MODULE, UNRELATED = 1.30, 1.20, 1.10, 1.00

_AMPLIFYING = {
    frozenset({"n-plus-one", "missing-index"}): "{table} is queried per item and lacks an index",
    frozenset({"n-plus-one", "unbounded-query"}): "{table} has a query per item and no limit",
    frozenset({"unbounded-query", "over-fetching"}): "{table} is over-fetched and has no limit",
}
_ADD_TESTS = ("untested-critical", "low-test-ratio", "low-coverage")


class Pairing(Struct, frozen=True):
    parts: tuple[Proposal, Proposal]
    """In the order in which to do them."""
    multiplier: float
    reason: str = ""

    @property
    def impact(self) -> float:
        return round(sum(one.impact for one in self.parts) * self.multiplier, 2)


def pairings(chosen: Iterable[Proposal], every: Sequence[Proposal]) -> list[Pairing]:
    """Each chosen proposal with its best partner, if it has one. None is in two pairs."""
    related = [
        pair
        for one in chosen
        for other in every
        if other.lead not in one.findings and (pair := paired(one, other)).multiplier > UNRELATED
    ]
    related.sort(key=_order)
    used: set[str] = set()
    kept = []
    for pair in related:
        ids = {finding.id for part in pair.parts for finding in part.findings}
        if used.isdisjoint(ids):
            used |= ids
            kept.append(pair)
    return kept


def _order(pair: Pairing) -> tuple[float, bool, float]:
    one, other = pair.parts
    are_apart = one.paths.isdisjoint(other.paths)
    return -pair.multiplier, are_apart, -rank(one, "council") - rank(other, "council")


def paired(one: Proposal, other: Proposal) -> Pairing:
    reason = _AMPLIFYING.get(frozenset({one.rule.id, other.rule.id}))
    if reason and (tables := _tables(one) & _tables(other)):
        return Pairing((one, other), AMPLIFY, reason.format(table=min(tables)))
    for first, second in ((one, other), (other, one)):
        if second.rule.category == "architecture" and (paths := _to_test(first) & second.paths):
            reason = f"tests make it safe to restructure {min(paths)}"
            return Pairing((first, second), PREREQUISITE, reason)
    if paths := one.paths & other.paths:
        return Pairing((one, other), SAME_MODULE, f"both are in {min(paths)}")
    return Pairing((one, other), UNRELATED)


def _tables(proposal: Proposal) -> set[str]:
    return {table for one in proposal.findings for table in one.tables}


def _to_test(proposal: Proposal) -> set[str]:
    if proposal.rule.id not in _ADD_TESTS:
        return set()
    return proposal.paths | {place.path for one in proposal.findings for place in one.evidence}
