"""Following a qualified name to the file that defines it, through re-exports and aliases."""

from msgspec import Struct

from lobbi_hooks.analysis.modules import Modules
from lobbi_hooks.languages.python.bindings import join
from lobbi_hooks.languages.python.names import LOCAL
from lobbi_hooks.languages.python.structure import Defined, Import, Structure
from lobbi_hooks.project.project import Project

# A name that is defined by a longer form of itself would grow for ever.
_LONGEST_NAME = 24
_MOST_BASES = 100


class Symbol(Struct, frozen=True, cache_hash=True):
    path: str
    """The defining file; empty for something that is not the project's."""
    name: str
    """Dotted within that file, and empty for the module itself. Outside: the full dotted name."""


class Symbols:
    """Use as `project.once(Symbols)`, with `STRUCTURE` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._modules = project.once(Modules)
        self._structures = self._modules.structures
        self._resolved: dict[tuple[object, str], tuple[Symbol | None, tuple[str, ...]]] = {}
        self._on_the_way: dict[tuple[str, str], Symbol | None] = {}
        self._bound: dict[str, dict[str, Import]] = {}
        self._lineages: dict[Symbol, tuple[list[Symbol], set[str]]] = {}
        self.consulted: set[str] = set()
        """The files whose interface the answers so far depend on."""

    def resolve(self, path: str, qualified: str) -> Symbol | None:
        """What a name from `Names.qualified` in the file `path` stands for. None if unknown."""
        top = qualified.partition(".")[0]
        # A name means the same to every file that sees the same modules and is not called so.
        is_own = top in (LOCAL, "") or path.endswith((f"{top}.py", f"{top}/__init__.py"))
        key = path if is_own else self._modules.outlook(path, top), qualified
        if known := self._resolved.get(key):
            self.consulted.update(known[1])
            return known[0]
        if self._on_the_way or not qualified:
            return self._step(path, qualified) if qualified else None
        outer, self.consulted = self.consulted, set()
        try:
            found = self._step(path, qualified)
            self._resolved[key] = found, tuple(self.consulted)
        finally:
            self._on_the_way.clear()
            outer |= self.consulted
            self.consulted = outer
        return found

    def _structure(self, path: str) -> Structure | None:
        self.consulted.add(path)
        return self._structures.get(path)

    def _step(self, path: str, qualified: str) -> Symbol | None:
        """Modules may re-export each other in a ring, so its answer holds for one search only."""
        key = path, qualified
        if key not in self._on_the_way:
            self._on_the_way[key] = None
            self._on_the_way[key] = self._resolve(path, qualified)
        return self._on_the_way[key]

    def _resolve(self, path: str, qualified: str) -> Symbol | None:
        dots = "." * (len(qualified) - len(qualified.lstrip(".")))
        parts = [part for part in qualified.split(".") if part]
        if len(parts) > _LONGEST_NAME:
            return None
        if parts[:1] == [LOCAL]:
            return self._within(path, parts[1:])
        if parts and not dots and not self._modules.may_hold(parts[0]):
            return Symbol("", qualified)
        for length in range(len(parts), -1 if dots else 0, -1):
            if module := self._modules.find(path, dots + ".".join(parts[:length])):
                return self._shadowing(path, dots, parts, length) or self._within(
                    module, parts[length:]
                )
        return None if dots else Symbol("", qualified)

    def _shadowing(self, path: str, dots: str, parts: list[str], length: int) -> Symbol | None:
        """`from .login import login` in a package hides the submodule behind the function."""
        package = self._modules.find(path, dots + ".".join(parts[: length - 1])) if length else None
        imported = self._imports_of(package).get(parts[length - 1]) if package else None
        if package is None or imported is None or not imported.module.endswith(f".{imported.name}"):
            return None
        module = self._modules.find(package, imported.module)
        is_attribute = module and parts[length:] and self._binds(module, parts[length])
        return self._within(module, parts[length - 1 :]) if module and not is_attribute else None

    def _binds(self, path: str, name: str) -> bool:
        structure = self._structure(path)
        return structure is not None and (
            name in structure.definitions or name in structure.variables
        )

    def _within(self, path: str, parts: list[str]) -> Symbol | None:
        if not parts:
            return Symbol(path, "")
        structure = self._structure(path)
        first, rest = parts[0], parts[1:]
        imported = self._imports_of(path).get(first)
        if structure and self._binds(path, first):
            alias = structure.variables.get(first, "")
            if alias and not f"{alias}.".startswith(f"{LOCAL}.{first}."):
                return self.resolve(path, ".".join([alias, *rest])) or Symbol(path, ".".join(parts))
            # `except ImportError: name = None` leaves the name meaning the import.
            if first in structure.definitions or not imported:
                return Symbol(path, ".".join(parts))
        if imported:
            source = join(imported.module, imported.name) if imported.name else imported.module
            return self.resolve(path, ".".join([source, *rest]))
        if submodule := self._modules.below(path, first):
            return self._within(submodule, rest)
        # A module that is not there would be looked for in this package again, without end.
        stars = (
            one.module
            for one in reversed(structure.imports if structure else ())
            if one.name == "*" and self._modules.find(path, one.module)
        )
        starred = (self.resolve(path, join(module, ".".join(parts))) for module in stars)
        return next((symbol for symbol in starred if symbol and symbol.path), None)

    def _imports_of(self, path: str) -> dict[str, Import]:
        structure = self._structure(path)
        if path not in self._bound:
            imports = structure.imports if structure else ()
            self._bound[path] = {one.bound: one for one in reversed(imports) if one.bound}
        return self._bound[path]

    def definition(self, symbol: Symbol | None) -> Defined | None:
        structure = self._structure(symbol.path) if symbol else None
        return structure.definitions.get(symbol.name) if symbol and structure else None

    def lineage(self, symbol: Symbol) -> list[Symbol]:
        """A class and all its bases, in the order in which attributes are looked up."""
        if symbol not in self._lineages:
            outer, self.consulted = self.consulted, set()
            # Broken code may inherit in a ring.
            found, _ = self._lineages[symbol] = [symbol], self.consulted
            try:
                found += self._ancestors(symbol)
            finally:
                self.consulted = outer
        lineage, consulted = self._lineages[symbol]
        self.consulted |= consulted
        return lineage

    def _ancestors(self, symbol: Symbol) -> list[Symbol]:
        defined = self.definition(symbol)
        bases = (self.resolve(symbol.path, base) for base in (defined.bases if defined else ()))
        inherited = [ancestor for base in bases if base for ancestor in self.lineage(base)]
        # A base that several parents share comes after all of them.
        last_places = dict.fromkeys(reversed(inherited))
        return [other for other in reversed(last_places) if other != symbol][:_MOST_BASES]

    def library_bases(self, symbol: Symbol) -> list[str]:
        """The dotted names of the library classes that a class derives from, or is."""
        return [base.name for base in self.lineage(symbol) if not base.path]

    def members(self, owner: Symbol, name: str) -> list[Symbol]:
        """Each method or inner class of this name along a class's lineage, within the project."""
        members = (Symbol(base.path, f"{base.name}.{name}") for base in self.lineage(owner))
        return list(filter(self.definition, members))

    def member(self, owner: Symbol, name: str) -> Symbol | None:
        """The class's own, or the one that it inherits."""
        return next(iter(self.members(owner, name)), None)
