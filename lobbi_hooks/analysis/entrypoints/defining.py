"""Working out what the functions and classes behind routes do."""

from collections.abc import Iterable, Iterator
from functools import partial

from lobbi_hooks.analysis.dataflow import terms
from lobbi_hooks.analysis.dataflow.program import FlowProgram
from lobbi_hooks.analysis.dataflow.terms import Class, Function, Term
from lobbi_hooks.analysis.entrypoints.callees import Callees
from lobbi_hooks.analysis.entrypoints.guards import Guards
from lobbi_hooks.analysis.entrypoints.records import AccessSummary, Definition
from lobbi_hooks.analysis.entrypoints.summaries import Summaries
from lobbi_hooks.analysis.entrypoints.views import operations_of
from lobbi_hooks.languages.javascript.lower import EXPORTS
from lobbi_hooks.languages.javascript.words import stem_of
from lobbi_hooks.languages.python.names import LOCAL


class Definer:
    def __init__(self, program: FlowProgram) -> None:
        self._program = program
        self._summaries = Summaries(program)

    def in_file(self, path: str, names: Iterable[str]) -> dict[str, Definition]:
        guards = Guards(Callees(self._program), self._summaries)
        define = partial(self._defined, guards, path)
        return {name: define(name) for name in sorted(names)}

    def _defined(self, guards: Guards, path: str, name: str) -> Definition:
        term = terms.definition_of(next(self._terms(path, name), terms.UNKNOWN))
        functions = guards.solver.functions(term) if isinstance(term, Function | terms.Get) else []
        views = [term] if path.endswith(".py") and isinstance(term, Function | Class) else []
        behaviour = guards.summary(functions[0]).behaviour if functions else AccessSummary()
        own = name.rpartition(".")[2] * ("@" not in name)
        is_here = all(function.path == path for function in functions[:1])
        return Definition(
            tuple(guards.named(term, stem_of(path) if name == "default" else own)),
            behaviour if is_here else behaviour.at(0),
            tuple(operation for view in views for operation in operations_of(guards, view)),
        )

    def _terms(self, path: str, name: str) -> Iterator[Term]:
        """A definition by its symbol, or else a variable and its members."""
        program, (first, *keys) = self._program, name.replace("()", "").split(".")
        program.note(first, *keys, EXPORTS + first)
        variables = program.module(path).flow.variables
        whole: Term | None = variables.get(first) or variables.get(EXPORTS + first)
        if path.endswith(".py") and whole:
            whole = program.resolve(path, f"{LOCAL}.{first}")
            outer = terms.definition_of(whole)
            functions = outer.within() if keys and isinstance(outer, Function) else iter(())
        else:
            functions = program.functions_with(path, ())
        for function in functions:
            if function.routine.symbol == name:
                yield function
            yield from (cls for cls in function.built.classes if cls.symbol == name)
            if name.rpartition(".")[0] == function.routine.symbol and keys:
                yield from filter(None, [function.flow.variables.get(keys[-1])])
        for key in keys if whole else ():
            made = terms.definition_of(whole or terms.UNKNOWN)
            member = made.members.get(key) if isinstance(made, Class) else None
            whole = member or terms.Get(made, key)
        yield from filter(None, [whole])
