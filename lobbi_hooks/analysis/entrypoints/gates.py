"""Detecting the conditions under which a function rejects a request."""

from collections.abc import Iterator
from functools import cache, cached_property, reduce
from operator import or_

from lobbi_hooks.analysis.dataflow import terms
from lobbi_hooks.analysis.dataflow.terms import Function, Parameter, Site, Term
from lobbi_hooks.analysis.entrypoints import labels
from lobbi_hooks.analysis.entrypoints.labels import CHOSEN, MINE, USER, Labels
from lobbi_hooks.analysis.entrypoints.records import (
    LOGIN,
    OWNER,
    PERMISSION,
    SIGNATURE,
    Guard,
    is_named,
    meaning,
)

_Outcome = tuple[Term, bool]
_Side = list[Site | terms.Guarded]
"""The calls and returns of a branch."""
_KINDS = ((labels.SIGNED, SIGNATURE), (labels.OWNS, OWNER), (labels.RIGHT, PERMISSION))
_NEGATIVE = ("anonymous", "cannot")
_SHORT, _BARE = 14, 2
"""The most calls in a branch that only refuses, and in one that only returns."""


def kinds_of(label: int) -> list[str]:
    """What a test of such a value demands."""
    found = [kind for bit, kind in _KINDS if label & bit]
    return found or [LOGIN] * bool(label & USER and not label & CHOSEN)


def _words(term: Term) -> Iterator[str]:
    """The names, short literals and traits that are written in it."""
    for part in labels.written_in(term):
        if isinstance(part, terms.Literal):
            yield from (str(part.value), *part.traits)
        elif isinstance(part, terms.Get | terms.Name):
            yield from terms.names_of(part)


def refusal(term: Term) -> str:
    """`PERMISSION` if it makes or sends a 403, `LOGIN` for a 401, or else empty."""
    found = {meaning("refusals", word) for word in _words(term)}
    return next((one for one in (PERMISSION, LOGIN) if one in found), "")


def passes_on(site: Site) -> bool:
    """It calls `next()` or the wrapped view."""
    called = terms.definition_of(site.callee)
    if isinstance(called, Parameter) and called.name.partition("#")[0] not in ("next", "done"):
        return True
    is_error = site.arguments and not isinstance(site.arguments[0], terms.Pack)
    is_next = site.name in ("next", "done") and not is_error
    return is_next or site.name in ("get_response", "resolve", "dispatch")


class Gates:
    def __init__(self, function: Function, labelled: Labels) -> None:
        self._flow = function.flow
        self._labels = labelled
        self._tests: dict[Term, terms.Guard | None] = {}
        self._side = cache(self._places_after)
        self._known: dict[terms.Guard | None, frozenset[_Outcome]] = {None: frozenset()}
        self._places: _Side = [*self._flow.sites, *self._flow.exits]
        self._line = function.routine.line

    def _outcomes(self, guard: terms.Guard | None) -> frozenset[_Outcome]:
        """Those that hold on some way to a place."""
        known, waiting = self._known, [guard]
        while waiting:
            last = waiting.pop()
            if last is None or last in known:
                continue
            earlier = (last.before, *last.ways)
            if missing := [one for one in earlier if one not in known]:
                waiting += (last, *missing)
            elif last.test is not None and last.outcome is not None:
                self._tests[last.test] = last.before
                known[last] = known[last.before] | {(last.test, last.outcome)}
            else:
                known[last] = reduce(or_, map(known.__getitem__, earlier))
        return known[guard]

    @cached_property
    def _completed(self) -> frozenset[_Outcome]:
        """Those that hold on some way to a return."""
        return frozenset().union(*(self._outcomes(guarded.guard) for guarded in self._flow.exits))

    @cached_property
    def conditions(self) -> list[tuple[Term, Term, bool, int]]:
        """Each test, with a part of it, the outcome in which that part fails, and its label."""
        tests = list(self._tests) if self._completed else []
        parts = ((test, *part) for test in tests for part in _parts(test, True))
        return [(test, term, not holds, self._labels.of(term)) for test, term, holds in parts]

    def guards(self, *, is_handler: bool) -> Iterator[Guard]:
        """In a function that the handler calls, a bare return stops nothing."""
        for test, part, failing, label in self.conditions:
            if not label & (labels.OF_USER | labels.CREDENTIAL | labels.SIGNED):
                continue
            failed = self._side(test, failing)
            said = _said(failed) or _said(self._side(test, not failing))
            raises = (test, failing) not in self._completed
            is_sure = bool(said) or raises or _turns_away(failed, is_handler=is_handler)
            kinds = kinds_of(label) or _implied(label, said, failed)
            if is_sure or ((is_handler or OWNER in kinds) and self._may_stop(test, failing)):
                name, line = part.name if isinstance(part, Site) else "", self._line_of(part)
                is_conditional = self.is_conditional(self._tests[test])
                for kind in kinds:
                    yield Guard(kind, name, "", line, is_sure, is_conditional=is_conditional)

    def _may_stop(self, test: Term, failing: bool) -> bool:
        """Middleware that goes on whatever the outcome only looks at the user."""
        sites = (site for site in self._flow.sites if passes_on(site))
        return not any((test, failing) in self._outcomes(site.guard) for site in sites)

    def is_conditional(self, place: terms.Guard | None) -> bool:
        """Whether the function may go on with its work and never get there."""
        outcomes = self._outcomes(place)
        others = {(test, not outcome) for test, outcome in outcomes} & self._completed - outcomes
        return not all(self._is_early_exit(self._side(*other)) for other in others)

    def _is_early_exit(self, side: _Side) -> bool:
        given = (part for step in side if isinstance(step, Site) for part in step.arguments)
        is_short = len(side) <= _SHORT and any(isinstance(step, terms.Guarded) for step in side)
        return is_short and (bool(_said(side)) or not self._labels.of_all(given) & labels.OPEN)

    def _places_after(self, test: Term, outcome: bool) -> _Side:
        """What runs after this outcome, and never after the other."""
        places = ((place, self._outcomes(place.guard)) for place in self._places)
        return [
            step
            for step, its in places
            if (test, outcome) in its and (test, not outcome) not in its
        ]

    def _line_of(self, part: Term) -> int:
        for term in labels.written_in(part):
            if line := term.lines[0] if isinstance(term, Site) else getattr(term, "line", 0):
                return line
        return self._line


def _goes_on(side: _Side) -> bool:
    return any(isinstance(step, Site) and passes_on(step) for step in side)


def _said(side: _Side) -> str:
    """The refusal, if that is all that happens there."""
    is_short = len(side) <= _SHORT and not _goes_on(side)
    return next(filter(None, map(refusal, side if is_short else ())), "")


def _implied(label: int, said: str, failed: _Side) -> list[str]:
    """A test of any cookie, or of something of the user's, is known by how it refuses."""
    if label & MINE:
        return [OWNER if label & CHOSEN else said] * bool(said)
    words = (word for step in failed[:_SHORT] for word in _words(step))
    is_sent_to_login = len(failed) <= _SHORT and any(is_named("login_page", word) for word in words)
    return [LOGIN] * (label == labels.CREDENTIAL and (bool(_said(failed)) or is_sent_to_login))


def _turns_away(side: _Side, *, is_handler: bool) -> bool:
    names = [step.name for step in side if isinstance(step, Site)]
    if len(side) > _SHORT or _goes_on(side) or any(is_named("write", name) for name in names):
        return False
    if any(is_named("turning_away", name) for name in names):
        return True
    exits = (step.term for step in side if isinstance(step, terms.Guarded))
    answers = any(not isinstance(term, terms.Literal) or term.value is not None for term in exits)
    is_bare = len(names) <= _BARE and not any(is_named("rendering", name) for name in names)
    return is_handler and answers and is_bare


def _parts(test: Term, holds: bool) -> Iterator[tuple[Term, bool]]:
    """The simple conditions in a test, each with whether it holds when the test does."""
    term = terms.definition_of(test)
    if isinstance(term, terms.Choice) and term.test.operator != "in":
        yield from (part for operand in term.test.operands for part in _parts(operand, holds))
    elif isinstance(term, terms.Test) and term.operator == "not":
        yield from _parts(term.operands[0], not holds)
    elif isinstance(term, terms.Test):
        last = term.operands[-1] if term.operands else None
        is_absence = isinstance(last, terms.Literal) and last.traits == ("false",)
        yield term, holds ^ (term.operator in ("!=", "not in")) ^ is_absence
    else:
        names = terms.names_of(term.callee if isinstance(term, Site) else term)
        yield term, holds ^ any(word in name.lower() for name in names[:1] for word in _NEGATIVE)
