"""Labelling values that identify the request's user, by a backward slice of the def-use graph."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_

from lobbi_hooks.analysis.dataflow import terms
from lobbi_hooks.analysis.dataflow.terms import Function, Parameter, Site, Term
from lobbi_hooks.analysis.entrypoints.records import is_named, meaning

REQUEST, CARRIER, CREDENTIAL, INPUT, PATH, ROW, USER, MINE, RIGHT, OWNS, SIGNED, OPEN = (
    1 << bit for bit in range(12)
)
"""A `CARRIER` is the session, the cookies or the headers, and a `CREDENTIAL` anything in one.
`MINE` is derived from the `USER`, a `RIGHT` is a role of theirs, and `OWNS` compares them with a
`ROW` that the sender's `INPUT` chose. Middleware may put anything on an `OPEN` request."""
HOLDER, CHOSEN, OF_USER = REQUEST | CARRIER | OPEN, INPUT | ROW, USER | MINE | RIGHT | OWNS
_BY_NAME = {
    "REQUEST": REQUEST, "CARRIER": CARRIER, "INPUT": INPUT, "PATH": PATH, "ROW": ROW,
    "USER": USER, "RIGHT": RIGHT, "SIGNED": SIGNED, "OPEN": REQUEST | OPEN, "PLAIN": 0, "": 0,
}  # fmt: skip
_COMPARISONS = ("==", "!=", "in", "not in")


def named(name: str) -> int:
    return _BY_NAME[meaning("names", name)]


class Labels(ABC):
    """Of the terms of one function and of those within it."""

    def __init__(self, given: dict[Parameter, int]) -> None:
        self._known: dict[Term, int] = dict(given.items())

    @abstractmethod
    def _of_call(self, site: Site) -> int | None:
        """None if nothing is known of what it calls."""

    def of(self, term: Term) -> int:
        if term not in self._known:
            self._known[term] = 0
            self._known[term] = self._of(term)
        return self._known[term]

    def of_all(self, parts: Iterable[Term]) -> int:
        return reduce(or_, map(self.of, parts), 0)

    def _of(self, term: Term) -> int:
        match term:
            case Parameter(function=Function(taken_by=call)):
                is_callback = call and call.receiver and not self.of(call.receiver) & HOLDER
                chained = self.of(call.receiver) if call and call.receiver and is_callback else 0
                return named(term.name) & HOLDER or chained
            case terms.Name():
                return named(next(iter(terms.names_of(term)), "") or "?") & ~ROW
            case terms.Get(owner=owner, key=key):
                return taken(self.of(owner), key)
            case Site():
                return self._result(term)
            case Function(taken_by=Site(receiver=terms.Term())):
                return self.of_all(term.flow.exits) & OWNS
            case terms.Test(operator=operator, operands=[left, right]) if operator in _COMPARISONS:
                return self._compared(left, right, operator)
        return self.of_all(parts_of(term))

    def _compared(self, left: Term, right: Term, operator: str) -> int:
        one, other = self.of(left), self.of(right)
        if other & HOLDER and "in" in operator and (key := text_of(left)):
            return taken(other, key)
        is_pair = any(a & (USER | MINE) and b & CHOSEN for a, b in ((one, other), (other, one)))
        return OWNS if is_pair and not (one | other) & RIGHT else one | other

    def _result(self, site: Site) -> int:
        if (known := self._of_call(site)) is not None:
            return known
        owner = self.of(site.receiver) if site.receiver else 0
        given = self.of_all(given_to(site))
        holder, key = (owner | given) & HOLDER, next(filter(None, map(text_of, site.arguments)), "")
        if is_named("taking", site.name) and (holder or owner & USER):
            return taken(CARRIER if holder else owner, key or "?")
        if is_named("fetching", site.name):
            return ROW
        if (owner | given) & OF_USER and meaning("keys", site.name) == "RIGHT":
            return RIGHT
        whole = self.of(site.callee) & ~(MINE if owner & OPEN else 0) | given & ~HOLDER
        return whole & ~USER | MINE if whole & USER and whole & CHOSEN else whole


def taken(label: int, key: str) -> int:
    """Of what lies under a key."""
    meant = _BY_NAME[meaning("keys", key)]
    if label & USER:
        is_same = meant in (USER, CARRIER) or is_named("presence", key)
        if label & (CHOSEN | HOLDER) and meant == INPUT:
            return INPUT
        return RIGHT if meant == RIGHT else USER if is_same else label & CHOSEN | MINE
    if label & CARRIER:
        return meant if meant & (USER | RIGHT | SIGNED | CARRIER) else CREDENTIAL
    if label & REQUEST:
        return MINE if label & OPEN and not meaning("keys", key) else meant
    return RIGHT if label & MINE and meant == RIGHT else label


def text_of(term: Term) -> str:
    term = terms.definition_of(term)
    return term.value if isinstance(term, terms.Literal) and isinstance(term.value, str) else ""


def given_to(site: Site) -> list[Term]:
    return [*site.arguments, *site.keywords.values()]


def parts_of(term: Term) -> list[Term]:
    """What it is made of, unless it is a call or a member."""
    match term:
        case terms.Variable(definition=inner, shared=shared):
            return [inner, *shared.parts]
        case terms.Guarded(term=inner) | terms.Number(term=inner):
            return [inner]
        case terms.Change(before=before, stored=stored):
            # `where.owner = user` narrows a filter, but `row.editor = user` leaves a row as it was.
            is_filter = isinstance(terms.definition_of(before), terms.Pack)
            return [before, *filter(None, [stored] * is_filter)]
        case terms.Join(parts=parts) | terms.Text(parts=parts) | terms.Test(operands=parts):
            return parts
        case terms.Choice(test=test, value=value):
            return [test, value] if test.operator != "in" else [value]
        case terms.Pack(entries=entries):
            return [one for _, one in entries]
    return []


def written_in(term: Term, depth: int = 3) -> Iterator[Term]:
    """The term, and those that are written within it."""
    yield term
    inner = [term.callee, *given_to(term)] if isinstance(term, Site) else parts_of(term)
    for part in inner if depth else ():
        yield from written_in(part, depth - 1)
