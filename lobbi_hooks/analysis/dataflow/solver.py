"""The summary solver: what a call returns, and what it adds to the values that it is given.

A function's summary is the value of its returns and of its stores, in terms of its parameters.
Each is computed when first needed, and a recursive group is iterated until it is stable.
"""

from collections.abc import Iterator
from functools import partial

from lobbi_hooks.analysis.dataflow import terms, values
from lobbi_hooks.analysis.dataflow.call_graph import CallGraph, Edge, positional
from lobbi_hooks.analysis.dataflow.checks import Checks
from lobbi_hooks.analysis.dataflow.evaluator import Evaluator
from lobbi_hooks.analysis.dataflow.library import LibraryModels
from lobbi_hooks.analysis.dataflow.origins import SOUNDS_LIKE_AN_ESCAPER
from lobbi_hooks.analysis.dataflow.program import FlowProgram
from lobbi_hooks.analysis.dataflow.sources import Sources
from lobbi_hooks.analysis.dataflow.terms import (
    ENTRY,
    ITEM,
    NOTHING,
    Change,
    Class,
    Function,
    Guard,
    Parameter,
    Site,
    Term,
)
from lobbi_hooks.analysis.dataflow.values import EMPTY, NOWHERE, Atom, Kind, Trace, Value, merged
from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.models.schema import Callback, CallRow, Flow, each

_STORED_UNDER = {"same": (), "list": (ITEM,), "entry": (ENTRY,)}


class Solver(Evaluator):
    """It heeds no guards, which only take away and are slow to judge."""

    def __init__(self, program: FlowProgram, plain: "Solver | None" = None) -> None:
        super().__init__(program, plain.memo if plain else None)
        self.graph: CallGraph = CallGraph(self, plain.graph if plain else None)
        self.library: LibraryModels = LibraryModels(
            self, self.graph, plain.library if plain else None
        )
        self.sources: Sources = plain.sources if plain else Sources(self)
        self._callbacks: dict[tuple[Site, Term], Site] = plain._callbacks if plain else {}

    def checked(self, value: Value, guard: Guard | None, since: Guard | None = None) -> Value:
        return value

    def placed(self, text: terms.Text) -> Value:
        return self.library.placed(text)

    def result(self, site: Site) -> Value:
        for row in self.library.rows(site):
            if row.source or row.sanitizes or row.passes or row.gives:
                return self._modelled(site, row)
        targets = self.graph.targets(site)
        if targets.classes:
            return merged(self._instance(site, made, targets.edges) for made in targets.classes)
        found = [self._returned(edge) for edge in targets.edges]
        return merged([*found, *(self._unfollowed(site, path) for path in targets.paths[:2])])

    def _unfollowed(self, site: Site, path: str) -> Value:
        label = next(iter(terms.spellings_of(site)), "").lstrip("@.")
        name = path if path != "?" else f"?.{site.name}"
        return {Atom(Kind.RESULT, site, name): Trace(label, site.function.path, site.lines[0])}

    def _modelled(self, site: Site, row: CallRow) -> Value:
        kinds = values.kinds_of(row.sanitizes)
        if row.source and not row.passes:
            return self._own(site)
        flows = row.passes or ((Flow(of=("args", "kwargs"), shape="same"),) if kinds else ())
        found = EMPTY
        if kinds != values.EVERY_KIND:
            found = values.cleared(merged(self._flowed(site, flow) for flow in flows), kinds)
        found = values.changed(found, doubted=True) if row.doubts else found
        return found | {Atom(Kind.TYPE, name=row.gives): NOWHERE} if row.gives else found

    def _own(self, site: Site) -> Value:
        """The result that a library makes by itself."""
        found = self._unfollowed(site, next(iter(self.graph.targets(site).paths), "?"))
        row = next((candidate for candidate in self.library.rows(site) if candidate.source), None)
        source = Atom(Kind.SOURCE, row, f"{site.lines[1]}:{site.at}")
        return dict.fromkeys([source], *found.values()) if row else found

    def _flowed(self, site: Site, flow: Flow) -> Value:
        parts = []
        for selector in each(flow.of):
            if selector == "result":
                parts.append(self._own(site))
            elif not selector.endswith("()"):
                parts.append(self.library.select(site, selector))
            else:
                is_either = selector[:-2] in each(flow.of)
                for term in self.library.terms(site, selector[:-2]):
                    called = self._callback(site, term)
                    is_function = self.graph.targets(called).edges or not is_either
                    parts += [self.value(called)] if is_function and self.value(term) else []
        return values.nested(self.library.shaped(site, flow, parts), *filter(None, [flow.under]))

    def callbacks(self, site: Site) -> list[Site]:
        return [self._callback(site, term) for _, term in self._called_back(site)]

    def _called_back(self, site: Site) -> Iterator[tuple[Callback, Term]]:
        for callback in (row.callback for row in self.library.rows(site) if row.callback):
            yield from ((callback, term) for term in self.library.terms(site, callback.at))

    def _callback(self, site: Site, function: Term) -> Site:
        if (site, function) not in self._callbacks:
            arguments: list[Term] = []
            if callback := next(
                (candidate for candidate, term in self._called_back(site) if term is function), None
            ):
                given = terms.Computed(lambda solver: solver._flowed(site, callback.given))
                arguments = [*[NOTHING] * callback.parameter, given]
            called = Site(site.function, function, arguments, site.guard, site.lines, site.at)
            self._callbacks[site, function] = called
        return self._callbacks[site, function]

    def _returned(self, edge: Edge) -> Value:
        function, site = edge.function, edge.site
        summary = self.value(function.flow.returns)
        for decoration in function.decorations:
            for row in (
                self.library.rows(decoration)
                if decoration.name in self.models.calls.by_name
                else ()
            ):
                summary = values.cleared(summary, values.kinds_of(row.sanitizes))
        if SOUNDS_LIKE_AN_ESCAPER.search(function.name) and self._may_clean(function):
            summary = values.changed(summary, doubted=True)
        if any(atom.kind is Kind.RESULT and not atom.under for atom in summary):
            summary = merged(map(_unless_cleaner, summary.items()))
        step = Evidence(
            site.function.path, *site.lines, f"{function.name or 'A function'}() returns it."
        )
        return self.substituted(summary, function, partial(self.graph.argument, edge), (step,))

    def _may_clean(self, function: Function) -> bool:
        """A name lowers the confidence only where the body does what is not understood."""
        sites = (site for inner in function.within() for site in inner.flow.sites)
        return any(
            site.name.startswith(("replace", "sub")) or not self.library.rows(site)
            for site in sites
        )

    def _instance(self, site: Site, made: Class, edges: tuple[Edge, ...]) -> Value:
        found = [{Atom(Kind.INSTANCE, made): NOWHERE}]
        constructor = self.graph.constructor_of(made)
        for edge in (one for one in edges if one.function is constructor):
            found.append(self._written(edge, edge.function.receiver))
        if constructor is None:
            classes = [base for base in reversed(self.lineage(made)) if isinstance(base, Class)]
            fields = dict.fromkeys(name for cls in classes for name in cls.fields)
            for position, name in enumerate(fields):
                given = self.library.select(site, f"{name}=") or positional(self, site, position)
                found.append(values.nested(given, name))
        return merged(found)

    def _written(self, edge: Edge, name: str) -> Value:
        """What a call stores into the value that it is given for a parameter."""
        function = edge.function

        def stores() -> Value:
            return merged(self.added(change) for change in function.flow.changes.get(name, ()))

        summary = self.memo.ask((self, function, name), stores, EMPTY)
        return self.substituted(summary, function, partial(self.graph.argument, edge))

    def added(self, change: Change) -> Value:
        if change.stored or change.site is None:
            return values.nested(self.value(change.stored or NOTHING), *change.keys)
        site, found = change.site, []
        for store in (row.stores for row in self.library.rows(site) if row.stores):
            if store.into == change.selector:
                given = merged(self.library.select(site, one) for one in each(store.of))
                if store.into != "receiver":
                    step = Evidence(site.function.path, *site.lines, "It is copied here.")
                    given = {atom: trace.then(step) for atom, trace in given.items()}
                found.append(values.nested(given, *_STORED_UNDER[store.shape]))
        for edge in self.graph.targets(site).edges:
            if parameter := _parameter_at(edge, change.selector):
                found.append(self._written(edge, parameter.name))
        return values.nested(self.checked(merged(found), site.guard), *change.keys)


class GuardedSolver(Solver):
    """It leaves out what checks have made safe.

    What a call runs and what a test is about, it leaves to the plain solver.
    """

    def __init__(self, plain: Solver) -> None:
        super().__init__(plain.program, plain)
        self._checks = Checks(plain, plain.graph, plain.library, plain.sources)

    def value(self, term: Term) -> Value:
        if type(term) is terms.Literal or type(term) is terms.Test:
            return EMPTY
        return self.memo.ask((self, term), partial(self.evaluated, term), EMPTY)

    def checked(self, value: Value, guard: Guard | None, since: Guard | None = None) -> Value:
        return self._checks.applied(value, guard, since)


def _parameter_at(edge: Edge, selector: str) -> Parameter | None:
    function = edge.function
    parameters, is_bound = function.flow.parameters, bool(edge.is_bound and function.receiver)
    if selector == "receiver":
        is_called_on = is_bound and function.name == edge.site.name
        return parameters[function.receiver] if is_called_on else None
    if selector.endswith("="):
        return parameters.get(selector[:-1])
    return next(iter(list(parameters.values())[int(selector[3:]) + is_bound :]), None)


def _unless_cleaner(item: tuple[Atom, Trace]) -> Value:
    """Beside an unknown result, a bare parameter may be the text that needed no cleaning."""
    atom, trace = item
    is_bare = atom.kind is Kind.PARAMETER and not (atom.keys or atom.under or atom.formatted)
    return values.cleared({atom: trace}, frozenset({"html"} if is_bare else ()))
