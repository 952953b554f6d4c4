"""What a call runs and what a decorator is, by the solver, but without following any data."""

from functools import partial

from lobbi_hooks.analysis.dataflow import terms, values
from lobbi_hooks.analysis.dataflow.call_graph import is_super, method_around
from lobbi_hooks.analysis.dataflow.program import FlowProgram
from lobbi_hooks.analysis.dataflow.solver import Solver
from lobbi_hooks.analysis.dataflow.terms import Function, Site, Term
from lobbi_hooks.analysis.dataflow.values import EMPTY, NOWHERE, Atom, Kind, Value
from lobbi_hooks.models.index import without_calls
from lobbi_hooks.models.schema import CallRow

_MOST_FILES = 8


class Callees(Solver):
    def __init__(self, program: FlowProgram) -> None:
        super().__init__(program)
        self._atoms: dict[Term, list[Atom]] = {}

    def result(self, site: Site) -> Value:
        """Inside a function, a call gives only what its class or its annotation says."""
        if site.function.outer is None:
            return super().result(site)
        if is_super(site):
            made = method_around(site.function).owner
            return {Atom(Kind.ANY_INSTANCE, made, "super"): NOWHERE} if made else EMPTY
        called = self._objects(site.callee)
        typed = (atom.root for atom in called if isinstance(atom.root, Function))
        returns = (
            part
            for function in typed
            if function.routine.returns
            for part in function.flow.returns.parts
        )
        kinds: list[Term] = [term for term in returns if isinstance(term, terms.Typed)]
        return values.merged([self.instances(called), self.all_of(kinds)])

    def added(self, change: terms.Change) -> Value:
        return super().added(change) if change.stored else EMPTY

    def _objects(self, term: Term) -> Value:
        if isinstance(term, terms.Get):
            value = self.get(self._objects(term.owner), term.key)
        else:
            value = self.value(term)
        return self.graph.objects(value, searches=False)

    def atoms(self, term: Term) -> list[Atom]:
        if term not in self._atoms:
            found = self.memo.solve(partial(self._objects, term))
            self._atoms[term] = [atom for atom in found if not atom.under]
        return self._atoms[term]

    def functions(self, term: Term) -> list[Function]:
        return [atom.root for atom in self.atoms(term) if isinstance(atom.root, Function)]

    def methods_named(self, name: str) -> list[Function]:
        """For the method of a row, whose class the ORM hides."""
        paths = self.program.files_with([f"def:{name}"])
        classes = [
            cls for path in paths[:_MOST_FILES] for cls in self.program.classes_in(path, name)
        ]
        methods = (cls.members.get(name) for cls in classes if len(paths) <= _MOST_FILES)
        return [method for method in methods if isinstance(method, Function)]

    def own_kind(self, function: Function) -> str:
        """What the user's models say that a function of the project's demands."""
        rows = self.program.own_rows
        paths = self.program.access_paths(function) if rows.by_name else []
        return next((row.guard for path in paths for row in rows[path] if row.guard), "")

    def rows(self, term: Term) -> list[CallRow]:
        """Those that speak of it as a guard."""
        paths = (without_calls(values.access_path(atom)) for atom in self.atoms(term))
        return [row for path in paths for row in self.models.guards[path]]

    def kind(self, site: Site) -> str:
        """What the models say that a call demands."""
        own = map(
            self.own_kind, self.functions(site.callee) if self.program.own_rows.by_name else ()
        )
        rows = self.rows(site.callee) if site.name in self.models.guards.by_name else ()
        kinds = (row.guard for row in rows if self.library.is_written_so(row, site))
        return next(filter(None, (*own, *kinds)), "")
