"""What a reference means, through imports, re-exports, variables, results and base classes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.javascript.modules import JsModules
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.javascript.names import RESULT, joined, parts_of
from lobbi_hooks.languages.javascript.structure import Defined
from lobbi_hooks.languages.source import Role
from lobbi_hooks.project.project import Project

_MOST_STEPS = 40


class JsSymbols:
    """Use as `project.once(JsSymbols)`, with `JS_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._modules = project.once(JsModules)
        self._roles = project.roles
        self._structures = self._modules.structures
        self._known: dict[tuple[str, str, bool], Symbol | None] = {}
        self._parts = cache(parts_of)
        self._exporters: dict[str, dict[str, str]] = {}

    def resolve(self, path: str, reference: str | None) -> Symbol | None:
        """A function, class or variable of the project, by file and key; None if it is unknown.

        What is a library's or global has an empty path, and its reference as the name.
        """
        return self._resolved(path, reference, follows=True)

    def declared(self, path: str, reference: str | None) -> Symbol | None:
        """As `resolve`, but it stops at the variable for which an object is made."""
        return self._resolved(path, reference, follows=False)

    def outside(self, path: str, reference: str | None) -> str:
        """The reference into a library or to a global that it comes to; else empty."""
        found = self.resolve(path, reference)
        return found.name if found and not found.path else ""

    def function(self, path: str, reference: str | None) -> Symbol | None:
        """The project's function that a call runs; for a class, its constructor."""
        found = self.resolve(path, reference)
        defined = self.definition(found)
        if found and defined and defined.is_class:
            return self.function(found.path, f":{found.name}.constructor")
        return found if defined else None

    def definition(self, symbol: Symbol | None) -> Defined | None:
        structure = self._structures.get(symbol.path) if symbol else None
        return structure.definitions.get(symbol.name) if symbol and structure else None

    def _resolved(self, path: str, reference: str | None, *, follows: bool) -> Symbol | None:
        if not reference:
            return None
        key = path, reference, follows
        if key not in self._known:
            self._known[key] = self._walk(path, reference, follows)
        return self._known[key]

    def _walk(self, path: str, reference: str, follows: bool) -> Symbol | None:
        for _ in range(_MOST_STEPS):
            module, members = self._parts(reference)
            if members[1:2] == [RESULT] and (
                made := self._implementation(path, module, members[0])
            ):
                path, module, members = made.path, "", [made.name, *members[1:]]
            if module and (library := self._modules.generated_library(path, module)):
                return Symbol("", library + reference[len(module) :])
            file = self._modules.find(path, module) if module else path
            if module is None or file is None:
                return None if module and module.startswith(".") else Symbol("", reference)
            if file not in self._structures:
                return None
            step = self._exported(file, members) if module else self._own(file, members, follows)
            if not isinstance(step, tuple):
                return step
            path, reference = step
        return None

    def _implementation(self, path: str, module: str | None, interface: str) -> Symbol | None:
        """The one class behind an interface of the project's."""
        classes = self._implementers.get(interface, [])
        is_own = len(classes) == 1 and (not module or self._modules.find(path, module))
        return classes[0] if is_own else None

    @cached_property
    def _implementers(self) -> dict[str, list[Symbol]]:
        found, classes = defaultdict(list), set()
        for path, structure in self._structures.items():
            for key, defined in structure.definitions.items():
                classes.update([key] * defined.is_class)
                for name in defined.implements if self._roles.of(path) is not Role.TEST else ():
                    found[name].append(Symbol(path, key))
        return {name: its for name, its in found.items() if name not in classes}

    def _exported(self, file: str, members: Sequence[str]) -> tuple[str, str] | Symbol | None:
        exporters = self.exporters_of(file)
        if members and members[0] in exporters:
            home = exporters[members[0]]
            return _on(home, self._structures[home].exports[members[0]], members[1:])
        structure = self._structures[file]
        if "default" in structure.exports:
            return _on(file, structure.exports["default"], members)
        # The name may come from a library whose exports the file passes on.
        stars = (self._modules.generated_library(file, star) or star for star in structure.stars)
        libraries = list({star: None for star in stars if not star.startswith(".")})
        return _on(file, f"{libraries[0]}:", members) if len(libraries) == 1 else None

    def exporters_of(self, file: str) -> dict[str, str]:
        """For each name that a file exports, the file that lists it."""
        if file not in self._exporters:
            found: dict[str, str] = {}
            for one in reachable([file], self._starred_by):
                found |= {name: one for name in self._structures[one].exports if name not in found}
            self._exporters[file] = found
        return self._exporters[file]

    def _starred_by(self, file: str) -> Iterator[str]:
        for module in self._structures[file].stars:
            is_own = not self._modules.generated_library(file, module)
            if is_own and (found := self._modules.find(file, module) or "") in self._structures:
                yield found

    def _own(
        self, file: str, members: Sequence[str], follows: bool
    ) -> tuple[str, str] | Symbol | None:
        structure = self._structures[file]
        for size in range(len(members), 0, -1):
            name, rest = ".".join(members[:size]), members[size:]
            if defined := structure.definitions.get(name):
                return self._beyond(file, name, defined, rest) if rest else Symbol(file, name)
            if name in structure.variables:
                held = structure.variables[name]
                if held and held != f":{name}" and (follows or RESULT not in held):
                    return _on(file, held, rest)
                return Symbol(file, joined(name, *rest) or name)
        return None

    def _beyond(
        self, file: str, name: str, defined: Defined, rest: Sequence[str]
    ) -> tuple[str, str] | None:
        """A member of a class or of its instance, or of what a function returns."""
        if not defined.is_class:
            return _on(file, defined.result, rest[1:]) if rest[0] == RESULT else None
        structure = self._structures[file]
        members = rest[1:] if rest[0] == RESULT else rest
        member = f"{name}.{members[0]}" if members else ""
        if member in structure.definitions or member in structure.variables:
            return _on(file, f":{name}", members)
        return _on(file, defined.result, rest)


def _on(file: str, reference: str | None, members: Sequence[str]) -> tuple[str, str] | None:
    whole = joined(reference or None, *members)
    return (file, whole) if whole else None
