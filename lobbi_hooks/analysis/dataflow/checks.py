"""What a guard proves of a value: for which kinds of sink it is safe from there on.

A check counts by what it does. A function of the project's is read, whatever it is called.
"""

import re
from functools import partial

from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow import terms, values
from lobbi_hooks.analysis.dataflow.call_graph import CallGraph, Edge
from lobbi_hooks.analysis.dataflow.evaluator import Evaluator
from lobbi_hooks.analysis.dataflow.library import LibraryModels
from lobbi_hooks.analysis.dataflow.proofs import (
    ALL,
    DOUBT,
    HOST_DOUBT,
    HOST_KEYS,
    KEYS_ONLY,
    OF_A_PLACE,
    TESTED,
    common,
    is_host_of,
    is_key_of,
    is_related,
    tested,
    within,
)
from lobbi_hooks.analysis.dataflow.sources import Sources
from lobbi_hooks.analysis.dataflow.terms import Function, Guard, Parameter, Site, Term, Test
from lobbi_hooks.analysis.dataflow.values import (
    EVERY_KIND,
    NO_KIND,
    OF_A_HOST,
    Atom,
    Kind,
    Kinds,
    Value,
)
from lobbi_hooks.models.schema import Check, each

_SEPARATOR_KINDS: Kinds = frozenset({"path", "sql", "redirect"})
_SOUNDS_LIKE_A_LOOK_UP = r"get|find|filter|exists|count"
_SOUNDS_LIKE_A_CHECK = (
    r"(?i)^_*(verify|ensure|assert|require)|valid(?!ate_?(token|session))|safe|allow|permit"
    r"|legal|check(?!_?password)|within|^is(?!_?(array|empty|nil|null|undefined|object|plain|string"
    r"|defined|instance|dir|file))"
)


class Checks:
    def __init__(
        self,
        evaluator: Evaluator,
        graph: CallGraph,
        library: LibraryModels,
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
            kinds = frozenset(TESTED.get(kind, kind) for kind in kinds)
            marked = replace(atom, doubted=True) if DOUBT in kinds else atom
            marked = replace(marked, host_doubted=True) if HOST_DOUBT in kinds else marked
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
        kinds = common(self.proved(way, guard.before, atom) for way in guard.ways)
        return kinds & KEYS_ONLY if guard.is_of_loop else kinds

    def _shown(self, test: Term, outcome: bool | None, atom: Atom) -> Kinds:
        """What it shows of an atom that a test came out so."""
        written, test = test, terms.definition_of(test)
        if isinstance(test, terms.Choice):
            test = test.test
        if isinstance(test, terms.Literal) and outcome is not None and test.traits:
            return ALL if ("false" if outcome else "true") in test.traits else NO_KIND
        if isinstance(test, Test) and outcome is not None:
            # A variable may be made of itself, as in `var done = done || ok`.
            shown = partial(self._of_operator, test, outcome, atom)
            ask = self._evaluator.memo.ask
            return shown() if written is test else ask((test, outcome, atom), shown, NO_KIND)
        kinds = self._of_call(test, outcome, atom) if isinstance(test, Site) else NO_KIND
        kinds |= {DOUBT} if outcome and self._is_looked_up(test, atom) else NO_KIND
        is_empty = outcome is False and isinstance(written, terms.Variable | terms.Get)
        return kinds | (self._on([written], atom, ALL) if is_empty else NO_KIND)

    def _of_operator(self, test: Test, outcome: bool, atom: Atom) -> Kinds:
        operator, operands = test.operator, test.operands
        if operator == "not":
            return self._shown(operands[0], not outcome, atom)
        if operator in ("and", "or"):
            shown = (self._shown(operand, outcome, atom) for operand in operands)
            return NO_KIND.union(*shown) if (operator == "and") == outcome else common(shown)
        if operator in ("in", "not in"):
            return self._membership(operands[0], operands[-1], outcome == (operator == "in"), atom)
        if operator in ("==", "!=", ">", ">=", "<"):
            return self._comparison(test, outcome, atom)
        if operator == "listed" and outcome:
            return self._on(operands, atom, ALL)
        is_within = (operator, outcome) in (("delete", True), ("minus", False))
        return self._on(operands[:1], atom, KEYS_ONLY) if is_within else NO_KIND

    def _membership(self, item: Term, collection: Term, is_in: bool, atom: Atom) -> Kinds:
        if "separator" in self._library.traits(item):
            split = terms.definition_of(collection)
            whole = split.receiver if isinstance(split, Site) and split.name == "split" else None
            # No segment is `..`, though the path may still be absolute.
            doubt = self._on([whole], atom, frozenset({DOUBT})) if whole else NO_KIND
            return NO_KIND if is_in else doubt or self._on([collection], atom, _SEPARATOR_KINDS)
        if not is_in and self._is_each_of_signs(item):
            return self._on([collection], atom, frozenset({"path"}))
        listed = [self._library.traits(one) for _, one in getattr(collection, "entries", ())]
        if listed and not is_in and all("separator" in one for one in listed):
            # As in `address[1:2] not in ("/", "\\")`.
            is_part = any(other.root is atom.root for other in self._evaluator.value(item))
            return frozenset({HOST_DOUBT}) if is_part else NO_KIND
        if is_in and isinstance(collection, terms.Get) and collection.key == "parents":
            return self._on([collection.owner], atom, ALL)
        kinds = self._on([item], atom, ALL) if is_in else NO_KIND
        return kinds if kinds and self._is_allow_list(collection, atom) else NO_KIND

    def _is_each_of_signs(self, item: Term) -> bool:
        """As in `any(sign in name for sign in "/:*")`, or with a list that has a separator."""
        taken = terms.definition_of(item)
        if not isinstance(taken, terms.Get) or taken.key != terms.ITEM:
            return False
        signs = terms.definition_of(taken.owner)
        listed = (self._library.traits(one) for _, one in getattr(signs, "entries", ()))
        is_listed = any("separator" in one for one in listed)
        return is_listed or "slash-among-signs" in self._library.traits(signs)

    def _comparison(self, test: Test, outcome: bool, atom: Atom) -> Kinds:
        left, right = test.operands[0], test.operands[-1]
        is_equal = test.operator in ("==", "!=") and outcome == (test.operator == "==")
        if isinstance(left, Site) and left.name == "indexOf" and left.receiver and left.arguments:
            is_found = outcome == (test.operator in ("!=", ">", ">="))
            return self._membership(left.arguments[0], left.receiver, is_found, atom)
        if test.operator in ("==", "!=") and None not in (known := _constants(left, right)):
            return NO_KIND if is_equal == (known[0] == known[1]) else ALL
        if test.operator == "<":
            return self._on([left], atom, KEYS_ONLY) if outcome else NO_KIND
        if isinstance(right, terms.Literal) and "false" in right.traits and not right.value:
            return (
                self._shown(left, not is_equal, atom) if test.operator in ("==", "!=") else NO_KIND
            )
        kinds = NO_KIND
        for one, other in ((left, right), (right, left)) if is_equal else ():
            subject = one.owner if isinstance(one, terms.Get) and one.key == "parent" else one
            shown = self._on([subject], atom, ALL)
            if shown and (shown != ALL or self._is_fixed(other, atom)):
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
        return within(self._evaluator.all_of(subjects), atom, kinds)

    def _of_call(self, site: Site, outcome: bool | None, atom: Atom) -> Kinds:
        if outcome is None and self._is_assertion(site):
            return self._shown(site.arguments[0], True, atom)
        is_modelled = site.name in self._evaluator.models.calls.by_name
        if outcome is None and not (is_modelled or site.is_last or self._is_given(site, atom)):
            return NO_KIND
        rows, targets = self._library.rows(site), self._graph.targets(site)
        if any(row.raises for row in rows):
            return ALL
        if checks := [row.check for row in rows if row.check]:
            return NO_KIND.union(*(self._of_row(site, check, outcome, atom) for check in checks))
        is_asked = not rows and (outcome is not None or targets.edges)
        if is_asked and any(is_host_of(one, atom) for one in self._given(site)):
            return tested(OF_A_HOST, outcome)
        if targets.edges and not rows:
            return common(self._of_function(edge, outcome, atom) for edge in targets.edges)
        if rows or not re.search(_SOUNDS_LIKE_A_CHECK, site.name):
            return NO_KIND
        # A check of the request itself is about who sent it, not about what it holds.
        held = self._evaluator.all_of(site.arguments).items()
        subject = {one: its for one, its in held if not self._sources.is_request(one)}
        return within(subject, atom, frozenset({DOUBT}))

    def _is_assertion(self, site: Site) -> bool:
        """It returns only if the test that it is given holds."""
        test = next(iter(site.arguments), None)
        if not isinstance(test, Test | terms.Choice | Site) or site.receiver is not None:
            return False
        edges = self._graph.targets(site).edges
        asserts = any(row.asserts for row in self._library.rows(site))
        return asserts or (bool(edges) and all(_demands(edge.function) for edge in edges))

    def _is_given(self, site: Site, atom: Atom) -> bool:
        return any(is_related(one, atom) for one in self._given(site))

    def _given(self, site: Site) -> Value:
        given = [*site.arguments, *site.keywords.values(), *filter(None, [site.receiver])]
        plain = [term for term in given if not isinstance(term, Site | Function | terms.Literal)]
        return self._evaluator.all_of(plain)

    def _of_row(self, site: Site, check: Check, outcome: bool | None, atom: Atom) -> Kinds:
        if check.when != "called" and outcome is not (check.when == "true"):
            return NO_KIND
        if check.each and outcome is not None:
            return self._of_each(site, outcome, atom)
        subject = values.merged(self._library.select(site, one) for one in each(check.at))
        kinds = values.kinds_of(check.kinds)
        # A schema may say more of a value than that it has no further keys.
        if check.when == "called" and kinds == KEYS_ONLY and site.name != "pop":
            is_read = any(one.covers(atom) for one in self._evaluator.value(site))
            kinds |= NO_KIND if is_read else {DOUBT}
        kinds = within(subject, atom, kinds)
        lists = self._library.terms(site, check.among) if kinds and check.among else ()
        return kinds if all(self._is_allow_list(term, atom) for term in lists) else NO_KIND

    def _of_each(self, site: Site, outcome: bool, atom: Atom) -> Kinds:
        """`all(test for ...)`, or `items.every(test)`."""
        tests = self._library.terms(site, "arg0.*")
        edges = [
            edge
            for callback in self._evaluator.callbacks(site)
            for edge in self._graph.targets(callback).edges
        ]
        shown = [self._shown(test, outcome, atom) for test in tests]
        return NO_KIND.union(*shown, *(self._of_function(edge, outcome, atom) for edge in edges))

    def _of_function(self, edge: Edge, outcome: bool | None, atom: Atom) -> Kinds:
        """The atom has a name inside the function for each argument that holds it."""
        function = edge.function
        summary = partial(self._summary, function, outcome)
        # Otherwise the function cannot see it, though it may be one that only raises.
        is_in_sight = atom.is_in_scope(function)
        kinds = summary(atom) if is_in_sight or (edge.site.is_last and not outcome) else NO_KIND
        for parameter in function.flow.parameters.values():
            for given in self._graph.argument(edge, parameter):
                rest = atom.keys[len(given.keys) :]
                if given.covers(atom) and (
                    parameter.name != function.receiver or _reads(function, rest)
                ):
                    kinds |= summary(Atom(Kind.PARAMETER, parameter, keys=(*given.under, *rest)))
                elif is_key_of(given, atom):
                    kinds |= summary(Atom(Kind.PARAMETER, parameter)) & KEYS_ONLY
        return kinds

    def _summary(self, function: Function, outcome: bool | None, atom: Atom) -> Kinds:
        """What holds on every way out of a function that can give this outcome."""

        def on_exit(way: terms.Guarded) -> Kinds:
            shown = NO_KIND if outcome is None else self._shown(way.term, outcome, atom)
            return shown | self.proved(way.guard, None, atom)

        def summary() -> Kinds:
            exits = function.flow.exits
            # A method that only raises is there to be overridden.
            kinds = NO_KIND if function.owner and not exits else common(map(on_exit, exits))
            is_own = atom.root in function.flow.parameters.values()
            is_whole = is_own and all(map(values.is_index, atom.keys))
            return kinds | tested(self._aim(function), outcome) if is_whole else kinds

        return self._evaluator.memo.ask((function, outcome, atom), summary, NO_KIND)

    def _aim(self, function: Function, depth: int = 1) -> Kinds:
        """What a helper sets out to check, of paths and hosts.

        Real ones have too many ways out for a proof. One that merely reads the host keeps a
        redirect at home, but may only ask that there is one.
        """
        kinds = set() if function.flow.keys.isdisjoint(HOST_KEYS) else {"redirect", HOST_DOUBT}
        for site in function.flow.sites:
            checks = (row.check for row in self._library.rows(site) if row.check)
            kinds.update(*(check.kinds for check in checks if OF_A_PLACE.issuperset(check.kinds)))
            edges = self._graph.targets(site).edges if depth and site.arguments else ()
            kinds.update(*(self._aim(edge.function, depth - 1) for edge in edges))
        return frozenset(kinds)

    def _is_looked_up(self, site: Term | None, atom: Atom) -> bool:
        """As in `Client.objects.filter(address=value).exists()`."""
        if not isinstance(site, Site):
            return False
        packs = (argument for argument in site.arguments if isinstance(argument, terms.Pack))
        given = (
            [*site.keywords.values(), *packs] if re.match(_SOUNDS_LIKE_A_LOOK_UP, site.name) else []
        )
        is_given = any(one.covers(atom) for one in self._evaluator.all_of(given))
        return is_given or self._is_looked_up(site.receiver, atom)


def _demands(function: Function) -> bool:
    """Whether its first parameter is true on every way out."""
    first, exits = next(iter(function.flow.parameters.values()), None), function.flow.exits

    def holds(guard: Guard | None) -> bool:
        if guard is None:
            return False
        test, outcome = guard.test, guard.outcome
        if isinstance(test, Test) and test.operator == "not" and outcome is not None:
            test, outcome = test.operands[0], not outcome
        return bool(test and outcome and terms.definition_of(test) is first) or holds(guard.before)

    return bool(exits) and all(holds(way.guard) for way in exits)


def _constants(*written: Term) -> list[object]:
    held = map(terms.definition_of, written)
    return [term.value if isinstance(term, terms.Literal) else None for term in held]


def _reads(function: Function, keys: terms.Keys) -> bool:
    """A method that takes none of the last keys is not about this part of its instance."""
    return not keys or not function.flow.keys.isdisjoint(keys[-2:])
