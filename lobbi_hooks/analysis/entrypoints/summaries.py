"""Function summaries for authorization: what a function checks, queries and changes."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow import terms
from lobbi_hooks.analysis.dataflow.call_graph import is_super
from lobbi_hooks.analysis.dataflow.edits import SIZE_STEP
from lobbi_hooks.analysis.dataflow.program import FlowProgram
from lobbi_hooks.analysis.dataflow.terms import Function, Parameter, Site
from lobbi_hooks.analysis.entrypoints import labels, queries
from lobbi_hooks.analysis.entrypoints.callees import Callees
from lobbi_hooks.analysis.entrypoints.gates import Gates, passes_on, refusal
from lobbi_hooks.analysis.entrypoints.labels import (
    CHOSEN,
    CREDENTIAL,
    HOLDER,
    MINE,
    OF_USER,
    ROW,
    USER,
    Labels,
    given_to,
)
from lobbi_hooks.analysis.entrypoints.records import (
    LOGIN,
    OWNER,
    UNKNOWN,
    AccessSummary,
    Guard,
    Lookup,
    is_named,
)

_Term = TypeVar("_Term")
_Answer = TypeVar("_Answer")
_LARGEST = tuple(steps * SIZE_STEP for steps in (40, 10, 5, 3))
"""By the caller's depth, the most bytes of IR in a function that is entered. Checks are short."""
_VERDICTS = USER | labels.RIGHT | labels.OWNS | labels.SIGNED


class Summary(Struct, frozen=True):
    behaviour: AccessSummary
    returns: int
    """The labels of its result."""


class Summaries:
    """Each function is summarised once for each way in which its arguments are labelled."""

    def __init__(self, program: FlowProgram) -> None:
        self._program = program
        self._callees: dict[str, Callees] = defaultdict(partial(Callees, program))
        self._known: dict[tuple[Function, tuple[int, ...]], Summary] = {}

    def of(self, function: Function, given: dict[Parameter, int], depth: int) -> Summary:
        key, store = (function, (depth, *given.values())), self._program.store
        with store.sharing(key):
            if key not in self._known:
                frame = _Frame(self, self._callees[function.path], function, given, depth)
                self._known[key] = Summary(frame.behaviour(), frame.returns())
        return self._known[key]


class _Frame(Labels):
    def __init__(
        self,
        summaries: Summaries,
        resolver: Callees,
        function: Function,
        given: dict[Parameter, int],
        depth: int,
    ) -> None:
        super().__init__(given)
        self._summaries, self._resolver = summaries, resolver
        self._function = function
        self._depth = depth
        self._gates = {inner: Gates(inner, self) for inner in function.within()}
        self._sites = [site for inner in function.within() for site in inner.flow.sites]
        self._kind = cache(partial(self._resolved, resolver.kind))
        self._model = cache(partial(queries.model_of, labelled=self))
        self._callees = cache(self._enter)

    def _resolved(self, ask: Callable[[_Term], _Answer], term: _Term) -> _Answer:
        """All the functions of a file share a resolver, which remembers."""
        with self._resolver.program.store.sharing(self._function.path):
            return ask(term)

    def _enter(self, site: Site) -> list[Summary]:
        if not self._is_worth_entering(site):
            return []
        functions = self._resolved(self._resolver.functions, site.callee)
        if self._asks_row(site):
            functions = functions or self._resolver.methods_named(site.name)
        small = (function for function in functions[:3] if function.size <= _LARGEST[self._depth])
        return [
            self._summaries.of(function, self._passed(site, function), self._depth + 1)
            for function in small
        ]

    def _asks_row(self, site: Site) -> bool:
        """As `order.check_editable_by(user)` does."""
        is_on_row = site.receiver and self.of(site.receiver) & ROW and self._model(site) is None
        is_told = is_on_row and self.of_all(site.arguments) & (USER | HOLDER)
        return bool(is_told) and not is_named("write", site.name)

    def _is_worth_entering(self, site: Site) -> bool:
        if self._depth >= len(_LARGEST) or site.is_store or self._kind(site) or self._model(site):
            return False
        given = self.of_all([*given_to(site), *filter(None, [site.receiver])])
        is_bare = all(isinstance(term, terms.Literal) for term in given_to(site))
        wanted = HOLDER | OF_USER | CREDENTIAL | (CHOSEN if self._depth < 2 else 0)
        return bool(given & wanted) or (is_bare and not site.receiver) or not self._depth

    def _passed(self, site: Site, function: Function) -> dict[Parameter, int]:
        parameters = function.flow.parameters
        bound = [site.receiver or terms.NOTHING] * bool(function.receiver)
        passed = dict(zip(parameters, [*bound, *site.arguments], strict=False)) | site.keywords
        given = {
            parameter: self.of(passed.get(name, terms.NOTHING))
            for name, parameter in parameters.items()
        }
        if bound and is_super(bound[0]):
            given[parameters[function.receiver]] = labels.REQUEST
        return given

    def _of_call(self, site: Site) -> int | None:
        if self._kind(site) in ("identity", LOGIN) or is_named("identity", site.name):
            return USER
        if (model := self._model(site)) is not None:
            given = self._given_to_query(site)
            if given & CHOSEN:
                return ROW | MINE * bool(given & OF_USER)
            if given & (OF_USER | CREDENTIAL):
                return USER if is_named("user_model", model) else MINE
        found = 0
        for callee in self._callees(site):
            found |= callee.returns
        return found or None

    def returns(self) -> int:
        """A function that returns true or false returns what it tested."""
        exits = self._function.flow.exits
        label = self.of_all(exits)
        if any(isinstance(one.term, terms.Literal) and one.term.value is not None for one in exits):
            for *_, tested in self._gates[self._function].conditions:
                label |= tested & _VERDICTS
        return label

    def _given_to_query(self, site: Site) -> int:
        """Along a chain such as `user.orders.filter(id=id).first()`."""
        owner = self.of(site.receiver) & (OF_USER | ROW) if site.receiver else 0
        return self.of_all(given_to(site)) & ~HOLDER | owner

    def _lookups(self, site: Site) -> Iterator[Lookup]:
        if (model := self._model(site)) is not None:
            is_chosen = bool(self.of_all(given_to(site)) & labels.INPUT)
            is_by_id = is_chosen and (not model or queries.names_id(site, self))
            is_owned = bool(self._given_to_query(site) & OF_USER)
            if is_owned:
                before = site.receiver and terms.definition_of(site.receiver)
                earlier = self._lookups(before) if isinstance(before, Site) else ()
                is_narrowed = any(lookup.is_by_id for lookup in earlier)
                is_by_id = is_by_id or is_narrowed or queries.names_reference(site, self)
            if is_owned or site.next_member not in ("exists", "count"):
                yield Lookup(model, site.lines[0], is_by_id, is_owned)
        inner = (lookup for callee in self._callees(site) for lookup in callee.behaviour.lookups)
        yield from (replace(lookup, line=site.lines[0]) for lookup in inner if lookup.is_by_id)

    def _guards(self) -> Iterator[Guard]:
        for function, gates in self._gates.items():
            yield from gates.guards(is_handler=not self._depth)
            for site, guard in (
                (one, its) for one in function.flow.sites for its in self._made_by(one)
            ):
                is_conditional = guard.is_conditional or gates.is_conditional(site.guard)
                yield replace(
                    guard, name=site.name, line=site.lines[0], is_conditional=is_conditional
                )

    def _made_by(self, site: Site) -> list[Guard]:
        if self._kind(site) not in ("", "identity", "none"):
            return [Guard(self._kind(site), "")]
        called = [callee.behaviour for callee in self._callees(site)]
        # What a function checks before a change of its own need not guard its caller's work.
        if inner := [
            replace(g, is_conditional=g.is_conditional or summary.writes)
            for summary in called
            for g in summary.guards
        ]:
            return inner
        if is_named("checking", site.name) and self._asks_row(site):
            return [Guard(OWNER, "", is_sure=False)]
        # As `View.as_view()(request)`, which has guards of its own.
        is_handed_on = isinstance(site.callee, Site) and self.of_all(site.arguments) & labels.OPEN
        return [Guard(UNKNOWN, "", is_sure=False)] * bool(is_handed_on and not self._depth)

    def _reads_user(self, tested: int) -> bool:
        stores = [store for function in self._gates for store in function.flow.stores]
        given = (term for site in (*self._sites, *stores) for term in given_to(site))
        seen = tested | self.of_all(self._sites) | self.of_all(given) | self.returns()
        return bool(seen & (OF_USER | labels.SIGNED))

    def behaviour(self) -> AccessSummary:
        sites = self._sites
        inner = [callee.behaviour for site in sites for callee in self._callees(site)]
        tested = self.of_all(term for its in self._gates.values() for _, term, *_ in its.conditions)
        reads_user = self._reads_user(tested) or any(summary.reads_user for summary in inner)
        guards = list(self._guards()) or (self._caught() if reads_user else [])
        written = [site for site in sites if queries.writes(site, self)]
        answers = (*sites, *self._function.flow.exits) * (self._depth < 2)
        return AccessSummary(
            self._function.routine.line,
            _inline(guards, looks_at_url=bool(tested & labels.PATH)),
            merged([lookup for site in sites for lookup in self._lookups(site)]),
            bool(written) or any(summary.writes for summary in inner),
            reads_user or any(map(refusal, answers)),
            any(site.name == "next" and passes_on(site) for site in sites),
            any(map(self._edits, written)) or any(summary.edits for summary in inner),
        )

    def _edits(self, write: Site) -> bool:
        """As `row.save()`, `session.delete(row)` and `rows.update({ where: { id } })`."""
        subject = self.of_all([*filter(None, [write.receiver]), *write.arguments[:1]])
        is_chained = write.next_member == "where"
        is_by_id = is_chained or any(lookup.is_by_id for lookup in self._lookups(write))
        return is_named("editing", write.name) and (bool(subject & ROW) or is_by_id)

    def _caught(self) -> list[Guard]:
        """A refusal that follows no test, as where a token is verified in a `try`."""
        is_sure = any(self._kind(site) == "identity" for site in self._sites)
        first = next(filter(refusal, self._sites), None)
        return [Guard(LOGIN, "", "", first.lines[0], is_sure)] if first else []


def _inline(guards: list[Guard], *, looks_at_url: bool) -> tuple[Guard, ...]:
    marked = (replace(g, is_inline=True, is_partial=g.is_partial or looks_at_url) for g in guards)
    return tuple(dict.fromkeys(marked))


def merged(lookups: list[Lookup]) -> tuple[Lookup, ...]:
    """One for each model, at its first query by id."""
    found: dict[str, Lookup] = {}
    for lookup in sorted(lookups, key=lambda lookup: not lookup.is_by_id):
        first = found.setdefault(lookup.model, lookup)
        found[lookup.model] = replace(
            first,
            is_owned=first.is_owned or (lookup.is_owned and lookup.is_by_id == first.is_by_id),
        )
    return tuple(found.values())
