"""What a guard proves of a value: for which kinds of sink it is safe from there on.

A check counts by what it does. A function of the project's is read, whatever it is called.
"""

from collections.abc import Iterable
from functools import partial, reduce

from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow import terms, values
from lobbi_hooks.analysis.dataflow.call_graph import CallGraph, Edge
from lobbi_hooks.analysis.dataflow.evaluator import Evaluator
from lobbi_hooks.analysis.dataflow.library import Library
from lobbi_hooks.analysis.dataflow.sources import Sources
from lobbi_hooks.analysis.dataflow.terms import ITEM, Function, Guard, Parameter, Site, Term, Test
from lobbi_hooks.analysis.dataflow.values import (
    EVERY_KIND,
    NO_KIND,
    OF_A_HOST,
    Atom,
    Kind,
    Kinds,
    Value,
)
from lobbi_hooks.core.regex import regex
from lobbi_hooks.models.schema import Check, each

DOUBT = "doubt"
"""Among the kinds: something that cannot be read may have checked it."""
_TESTED = {
    f"{kind} if {outcome}": kind for kind in (*OF_A_HOST, DOUBT) for outcome in (True, False)
}
"""Among the kinds: a test whose sense is not known protects, unless both outcomes lead on."""
_ALL: Kinds = EVERY_KIND | {DOUBT, *_TESTED}
_KEYS_ONLY: Kinds = frozenset({"mapping"})
_HOST_KEYS = ("hostname", "host", "netloc", "origin")
_OF_A_READ_HOST: Kinds = frozenset({"redirect", DOUBT})
"""A check that reads the host keeps a redirect at home, but may only ask that there is one."""
_SEPARATOR_KINDS: Kinds = frozenset({"path", "sql", "redirect"})
_SOUNDS_LIKE_A_LOOK_UP = regex(r"get|find|filter|exists|count")
_SOUNDS_LIKE_A_CHECK = regex(
    r"(?i)^_*(verify|ensure|assert|require)|valid(?!ate_?(token|session))|safe|allow|permit"
    r"|legal|check(?!_?password)|within|^is(?!_?(array|empty|nil|null|undefined|object|plain|string"
    r"|defined|instance|dir|file))"
)


class Checks:
    def __init__(
        self,
        evaluator: Evaluator,
        graph: CallGraph,
        library: Library,
        sources: Sources,
    ) -> None:
        self._evaluator = evaluator
        self._graph = graph
        self._library = library
        self._sources = sources

    def applied(self, value: Value, guard: Guard | None, since: Guard | None) -> Value:
        if guard is since:
            return value
        found = []
        for atom, trace in value.items():
            # Not every unknown value is the same one.
            is_known = atom.is_data and (atom.root or atom.name)
            bare = Atom(atom.kind, atom.root, atom.name, atom.keys)
            kinds = self.proved(guard, since, bare) if is_known else NO_KIND
            kinds = frozenset(_TESTED.get(kind, kind) for kind in kinds)
            marked = replace(atom, doubted=True) if DOUBT in kinds else atom
            found.append(values.cleared({marked: trace}, kinds & EVERY_KIND))
        return values.merged(found)

    def proved(self, guard: Guard | None, since: Guard | None, atom: Atom) -> Kinds:
        kinds = NO_KIND
        while guard is not since and guard is not None and not kinds >= EVERY_KIND:
            kinds |= self._evaluator.memo.ask(
                (guard, atom), partial(self._own, guard, atom), NO_KIND
            )
            guard = guard.before
        return kinds

    def _own(self, guard: Guard, atom: Atom) -> Kinds:
        if guard.test is not None:
            return self._shown(guard.test, guard.outcome, atom)
        kinds = _common(self.proved(way, guard.before, atom) for way in guard.ways)
        return kinds & _KEYS_ONLY if guard.is_of_loop else kinds

    def _shown(self, test: Term, outcome: bool | None, atom: Atom) -> Kinds:
        """What it shows of an atom that a test came out so."""
        written, test = test, terms.definition_of(test)
        if isinstance(test, terms.Choice):
            test = test.test
        if isinstance(test, terms.Literal) and outcome is not None and test.traits:
            return _ALL if ("false" if outcome else "true") in test.traits else NO_KIND
        if isinstance(test, Test) and outcome is not None:
            return self._of_operator(test, outcome, atom)
        kinds = self._of_call(test, outcome, atom) if isinstance(test, Site) else NO_KIND
        kinds |= {DOUBT} if outcome and self._is_looked_up(test, atom) else NO_KIND
        is_empty = outcome is False and isinstance(written, terms.Variable | terms.Get)
        return kinds | (self._on([written], atom, _ALL) if is_empty else NO_KIND)

    def _of_operator(self, test: Test, outcome: bool, atom: Atom) -> Kinds:
        operator, operands = test.operator, test.operands
        if operator == "not":
            return self._shown(operands[0], not outcome, atom)
        if operator in ("and", "or"):
            shown = (self._shown(one, outcome, atom) for one in operands)
            return NO_KIND.union(*shown) if (operator == "and") == outcome else _common(shown)
        if operator in ("in", "not in"):
            return self._membership(operands[0], operands[-1], outcome == (operator == "in"), atom)
        if operator in ("==", "!=", ">", ">=", "<"):
            return self._comparison(test, outcome, atom)
        if operator == "listed" and outcome:
            return self._on(operands, atom, _ALL)
        is_within = (operator, outcome) in (("delete", True), ("minus", False))
        return self._on(operands[:1], atom, _KEYS_ONLY) if is_within else NO_KIND

    def _membership(self, item: Term, collection: Term, is_in: bool, atom: Atom) -> Kinds:
        if "separator" in self._library.traits(item):
            return NO_KIND if is_in else self._on([collection], atom, _SEPARATOR_KINDS)
        if is_in and isinstance(collection, terms.Get) and collection.key == "parents":
            return self._on([collection.owner], atom, _ALL)
        kinds = self._on([item], atom, _ALL) if is_in else NO_KIND
        return kinds if kinds and self._is_allow_list(collection, atom) else NO_KIND

    def _comparison(self, test: Test, outcome: bool, atom: Atom) -> Kinds:
        left, right = test.operands[0], test.operands[-1]
        is_equal = test.operator in ("==", "!=") and outcome == (test.operator == "==")
        if isinstance(left, Site) and left.name == "indexOf" and left.receiver and left.arguments:
            is_found = outcome == (test.operator in ("!=", ">", ">="))
            return self._membership(left.arguments[0], left.receiver, is_found, atom)
        if test.operator == "<":
            return self._on([left], atom, _KEYS_ONLY) if outcome else NO_KIND
        if isinstance(right, terms.Literal) and "false" in right.traits and not right.value:
            return (
                self._shown(left, not is_equal, atom) if test.operator in ("==", "!=") else NO_KIND
            )
        kinds = NO_KIND
        for one, other in ((left, right), (right, left)) if is_equal else ():
            subject = one.owner if isinstance(one, terms.Get) and one.key == "parent" else one
            shown = self._on([subject], atom, _ALL)
            if shown and (shown != _ALL or self._is_fixed(other, atom)):
                kinds |= shown
        return kinds

    def _is_allow_list(self, collection: Term, atom: Atom) -> bool:
        """The sender's own data is none."""
        held = (one for one in self._evaluator.value(collection) if one.is_data and not one.safe)
        return not any(self._sources.of(one) or one.covers(atom) for one in held)

    def _is_fixed(self, term: Term, atom: Atom) -> bool:
        """Being equal to more of the sender's data, as a repeated password is, proves nothing."""
        roots = (one.root for one in self._evaluator.value(term) if not one.safe)
        is_given = any(
            isinstance(root, Parameter)
            and root.name != root.function.receiver
            and not root.function.taken_by
            for root in roots
        )
        return not is_given and self._is_allow_list(term, atom)

    def _on(self, subjects: list[Term], atom: Atom, kinds: Kinds) -> Kinds:
        return _within(self._evaluator.all_of(subjects), atom, kinds)

    def _of_call(self, site: Site, outcome: bool | None, atom: Atom) -> Kinds:
        is_modelled = site.name in self._evaluator.models.calls.by_name
        if outcome is None and not (is_modelled or site.is_last or self._is_given(site, atom)):
            return NO_KIND
        rows, targets = self._library.rows(site), self._graph.targets(site)
        if any(row.raises for row in rows):
            return _ALL
        if checks := [row.check for row in rows if row.check]:
            return NO_KIND.union(*(self._of_row(site, one, outcome, atom) for one in checks))
        is_asked = not rows and (outcome is not None or targets.edges)
        if is_asked and any(_is_host_of(one, atom) for one in self._given(site)):
            return _tested(outcome)
        if targets.edges and not rows:
            return _common(self._of_function(edge, outcome, atom) for edge in targets.edges)
        if rows or not _SOUNDS_LIKE_A_CHECK.search(site.name):
            return NO_KIND
        # A check of the request itself is about who sent it, not about what it holds.
        held = self._evaluator.all_of(site.arguments).items()
        subject = {one: its for one, its in held if not self._sources.is_request(one)}
        return _within(subject, atom, frozenset({DOUBT}))

    def _is_given(self, site: Site, atom: Atom) -> bool:
        return any(_is_related(one, atom) for one in self._given(site))

    def _given(self, site: Site) -> Value:
        given = [*site.arguments, *site.keywords.values(), *filter(None, [site.receiver])]
        plain = [one for one in given if not isinstance(one, Site | Function | terms.Literal)]
        return self._evaluator.all_of(plain)

    def _of_row(self, site: Site, check: Check, outcome: bool | None, atom: Atom) -> Kinds:
        if check.when != "called" and outcome is not (check.when == "true"):
            return NO_KIND
        if check.each and outcome is not None:
            return self._of_each(site, outcome, atom)
        subject = values.merged(self._library.select(site, one) for one in each(check.at))
        kinds = values.kinds_of(check.kinds)
        # A schema may say more of a value than that it has no further keys.
        if check.when == "called" and kinds == _KEYS_ONLY and site.name != "pop":
            is_read = any(one.covers(atom) for one in self._evaluator.value(site))
            kinds |= NO_KIND if is_read else {DOUBT}
        kinds = _within(subject, atom, kinds)
        lists = self._library.terms(site, check.among) if kinds and check.among else ()
        return kinds if all(self._is_allow_list(one, atom) for one in lists) else NO_KIND

    def _of_each(self, site: Site, outcome: bool, atom: Atom) -> Kinds:
        """`all(test for ...)`, or `items.every(test)`."""
        tests = self._library.terms(site, "arg0.*")
        edges = [
            edge
            for one in self._evaluator.callbacks(site)
            for edge in self._graph.targets(one).edges
        ]
        shown = [self._shown(one, outcome, atom) for one in tests]
        return NO_KIND.union(*shown, *(self._of_function(edge, outcome, atom) for edge in edges))

    def _of_function(self, edge: Edge, outcome: bool | None, atom: Atom) -> Kinds:
        """The atom has a name inside the function for each argument that holds it."""
        kinds = self._summary(edge.function, outcome, atom)
        for parameter in edge.function.flow.parameters.values():
            for given in self._graph.argument(edge, parameter):
                if given.covers(atom):
                    keys = (*given.under, *atom.keys[len(given.keys) :])
                    kinds |= self._summary(
                        edge.function, outcome, Atom(Kind.PARAMETER, parameter, keys=keys)
                    )
                elif _is_key_of(given, atom):
                    kinds |= (
                        self._summary(edge.function, outcome, Atom(Kind.PARAMETER, parameter))
                        & _KEYS_ONLY
                    )
        return kinds

    def _summary(self, function: Function, outcome: bool | None, atom: Atom) -> Kinds:
        """What holds on every way out of a function that can give this outcome."""

        def on_exit(way: terms.Guarded) -> Kinds:
            shown = NO_KIND if outcome is None else self._shown(way.term, outcome, atom)
            return shown | self.proved(way.guard, None, atom)

        def summary() -> Kinds:
            exits = function.flow.exits
            # A method that only raises is there to be overridden.
            kinds = NO_KIND if function.owner and not exits else _common(map(on_exit, exits))
            if self._vets_host(function, atom):
                return kinds | _tested(outcome)
            is_whole = atom.root in function.flow.parameters.values() and not atom.keys
            is_read = is_whole and self._reads_host(function)
            return kinds | _tested(outcome, _OF_A_READ_HOST if is_read else NO_KIND)

        return self._evaluator.memo.ask((function, outcome, atom), summary, NO_KIND)

    def _vets_host(self, function: Function, atom: Atom) -> bool:
        """Such a helper has ways out for names and for addresses, and one for a setting."""
        checking = self._evaluator.program.vocabulary.checking
        sites = (site for site in function.flow.sites if site.name in checking)
        return any(self._of_call(site, None, atom) & EVERY_KIND == {"url"} for site in sites)

    def _reads_host(self, function: Function, depth: int = 1) -> bool:
        if not function.flow.keys.isdisjoint(_HOST_KEYS):
            return True
        sites = (site for site in function.flow.sites if site.arguments and depth)
        edges = (edge for site in sites for edge in self._graph.targets(site).edges)
        return any(self._reads_host(edge.function, depth - 1) for edge in edges)

    def _is_looked_up(self, site: Term | None, atom: Atom) -> bool:
        """As in `Client.objects.filter(address=value).exists()`."""
        if not isinstance(site, Site):
            return False
        packs = (one for one in site.arguments if isinstance(one, terms.Pack))
        given = [*site.keywords.values(), *packs] if _SOUNDS_LIKE_A_LOOK_UP.match(site.name) else []
        is_given = any(one.covers(atom) for one in self._evaluator.all_of(given))
        return is_given or self._is_looked_up(site.receiver, atom)


def _tested(outcome: bool | None, kinds: Kinds = OF_A_HOST) -> Kinds:
    return kinds if outcome is None else frozenset(f"{kind} if {outcome}" for kind in kinds)


def _common(alternatives: Iterable[Kinds]) -> Kinds:
    return reduce(frozenset.intersection, alternatives, _ALL)


def _is_key_of(key: Atom, mapping: Atom) -> bool:
    return key.keys == (*mapping.keys, ITEM) and mapping.covers(key)


def _is_related(one: Atom, other: Atom) -> bool:
    return one.covers(other) or _is_key_of(one, other) or _is_host_of(one, other)


def _is_host_of(host: Atom, address: Atom) -> bool:
    """As `urlparse(address).hostname` is, or `new URL(address).origin`."""
    at = next((at for at, key in enumerate(host.keys) if key in _HOST_KEYS), None)
    if at is None:
        return False
    whole, given = _whole(host, at), _whole(address, len(address.keys))
    return whole.covers(given) and given.keys[len(whole.keys) :] in ((), ("href",))


def _whole(part: Atom, keys: int) -> Atom:
    """With only its first keys, as it was before it was taken apart."""
    return replace(part, keys=tuple(key for key in part.keys[:keys] if key != values.PARTS))


def _within(subject: Value, atom: Atom, kinds: Kinds) -> Kinds:
    """A check of each key of a mapping protects against unwanted keys only."""
    if any(one.covers(atom) or _whole(one, len(one.keys)).covers(atom) for one in subject):
        return kinds
    if any(_is_host_of(one, atom) for one in subject):
        return kinds - (EVERY_KIND - OF_A_HOST)
    return kinds & _KEYS_ONLY if any(_is_key_of(one, atom) for one in subject) else NO_KIND
