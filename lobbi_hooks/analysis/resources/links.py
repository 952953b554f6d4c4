"""Following references and calls from one file's record to another's, in either language."""

from collections.abc import Iterator
from functools import cached_property

from lobbi_hooks.analysis.javascript.calls import JsCalls
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.resources.facts import servings
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.variable_values import OWN
from lobbi_hooks.project.project import Project


class Links:
    """Use as `project.once(Links)`, with `HEAT_FACTS` and `RESOURCE_FACTS` as needs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._files = project.once(servings)

    def resolve(self, path: str, reference: str) -> Symbol | None:
        """The project's function or variable that a `VariableValues.reference` stands for."""
        if reference.startswith(OWN):
            return Symbol(path, reference.removeprefix(OWN))
        if JAVASCRIPT.claims(path):
            found = self._project.once(JsSymbols).declared(path, reference)
        else:
            found = self._project.once(Symbols).resolve(path, reference)
        return found if found and found.path else None

    def lasting(self, path: str, reference: str) -> tuple[Symbol | None, str]:
        """Where a lock, pool or collection is made, by a base class if need be, and its kind."""
        found = self.resolve(path, reference)
        if found is None:
            return None, ""
        owner, _, name = found.name.rpartition(".")
        places = [found]
        if owner and not JAVASCRIPT.claims(path):
            bases = self._project.once(Symbols).lineage(Symbol(found.path, owner))
            places = [Symbol(base.path, f"{base.name}.{name}") for base in bases]
        for place in places:
            if place.path in self._files and place.name in self._files[place.path].lasting:
                return place, self._files[place.path].lasting[place.name]
        return found, ""

    @cached_property
    def singletons(self) -> set[Symbol | None]:
        files = self._files.items()
        return {
            self.resolve(path, name) for path, resources in files for name in resources.singletons
        }

    def callees(self, function: Symbol) -> list[Symbol]:
        if JAVASCRIPT.claims(function.path):
            return self._project.once(JsCalls).callees(function)
        calls = self._project.once(ProgramEffects).seen.calls
        return [Symbol(*one) for one in sorted(calls.get((function.path, function.name), ()))]

    def called(self, caller: Symbol, reference: str) -> Symbol | None:
        """What a call runs: by its reference in a script, and by its last name in Python."""
        if JAVASCRIPT.claims(caller.path):
            return self._project.once(JsSymbols).function(caller.path, reference)
        named = [
            callee for callee in self.callees(caller) if callee.name.rpartition(".")[2] == reference
        ]
        return named[0] if len(named) == 1 else None

    def reached(self, start: Symbol, deepest: int) -> Iterator[tuple[Symbol, int]]:
        """It and what it calls, the nearest first, each with the number of calls on the way."""
        waiting, seen = [(start, 0)], {start}
        for function, depth in waiting:
            yield function, depth
            new = [
                callee
                for callee in self.callees(function)
                if callee not in seen and depth < deepest
            ]
            seen.update(new)
            waiting += ((symbol, depth + 1) for symbol in new)
