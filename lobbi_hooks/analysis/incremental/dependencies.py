"""The project as one interpreter sees it: services that note each dependency key."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from msgspec.structs import replace

from lobbi_hooks.analysis.incremental.moves import variables_of
from lobbi_hooks.analysis.orm_interpreter.templates import Templates
from lobbi_hooks.analysis.program import Declaration, Program
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.languages.ir import Routine
from lobbi_hooks.languages.python.structure import Defined
from lobbi_hooks.languages.python.unit import ClassBody

Facts = TypeVar("Facts")

PARTS = "parts"
"""Asks for those of a module's functions, classes and variables that a run names."""


class Reads:
    def __init__(self) -> None:
        self.files: set[str] = set()
        self.parts: set[str] = set()
        self.names: set[str] = set()
        self.others: set[tuple[str, ...]] = set()

    def dependencies(self) -> list[str]:
        """Each is a kind and its arguments, joined by NUL."""
        files = [("file", path) for path in self.files]
        parts = [(PARTS, path) for path in self.parts - self.files]
        keys = (*self.others, *files, *parts)
        # A name that holds one is found in no project.
        return sorted(text for key in keys if (text := "\0".join(key)).count("\0") < len(key))


class _Files(Mapping[str, Facts]):
    def __init__(self, facts: Mapping[str, Facts], reads: Reads) -> None:
        self._facts = facts
        self._reads = reads

    def __getitem__(self, path: str) -> Facts:
        self._reads.files.add(path)
        return self._facts[path]

    def get(self, path: str, default: Any = None) -> Any:
        self._reads.files.add(path)
        return self._facts.get(path, default)

    def __contains__(self, path: object) -> bool:
        self._reads.parts.add(str(path))
        return path in self._facts

    def __iter__(self) -> Iterator[str]:
        self._reads.others.add(("listing",))
        return iter(self._facts)

    def __len__(self) -> int:
        self._reads.others.add(("listing",))
        return len(self._facts)


class _WatchedSymbols(Symbols):
    def __init__(self, shared: Symbols, reads: Reads) -> None:
        self._shared = shared
        self._reads = reads

    def resolve(self, path: str, qualified: str) -> Symbol | None:
        self._reads.others.add(("resolve", path, qualified))
        return self._shared.resolve(path, qualified)

    def lineage(self, symbol: Symbol) -> list[Symbol]:
        self._reads.others.add(("lineage", symbol.path, symbol.name))
        return self._shared.lineage(symbol)

    def definition(self, symbol: Symbol | None) -> Defined | None:
        self._reads.files.add(symbol.path if symbol else "")
        return self._shared.definition(symbol)


class WatchedProgram(Program):
    def __init__(self, shared: Program, reads: Reads) -> None:
        self._shared = shared
        self._reads = reads
        self.units = _Files(shared.units, reads)
        self.symbols = _WatchedSymbols(shared.symbols, reads)
        self.traits = shared.traits
        self._bodies = shared._bodies
        self._owners: set[Symbol] = set()

    def _note(self, path: str, name: str) -> None:
        self._reads.parts.add(path)
        self._reads.names.add(name.rpartition(".")[2])

    def routine(self, symbol: Symbol) -> Routine | None:
        self._note(symbol.path, symbol.name)
        return self._shared.routine(symbol)

    def class_body(self, symbol: Symbol) -> ClassBody | None:
        """Without its variables and setters, which are asked for by name."""
        self._note(symbol.path, symbol.name)
        body = self._shared.class_body(symbol)
        return body and replace(body, variables=None, setters=None)

    def setters(self, owner: Symbol, attribute: str) -> tuple[str, ...]:
        self._note(owner.path, attribute)
        return self._shared.setters(owner, attribute)

    def declaration(self, symbol: Symbol | None) -> Declaration | None:
        if symbol:
            self._note(symbol.path, symbol.name)
        return self._shared.declaration(symbol)

    def variables(self, owner: Symbol) -> dict[str, Declaration]:
        for base in self.symbols.lineage(owner):
            self._reads.parts.add(base.path)
            self._reads.names.add(variables_of(base.name))
        return self._shared.variables(owner)

    def members(self, owner: Symbol, name: str) -> list[Symbol]:
        self._reads.names.add(name)
        if owner not in self._owners:
            self._owners.add(owner)
            self._reads.parts.update(base.path for base in self.symbols.lineage(owner))
        return self._shared.members(owner, name)

    def subclasses(self, symbol: Symbol) -> list[Symbol]:
        self._reads.others.add(("subclasses", symbol.path, symbol.name))
        return self._shared.subclasses(symbol)


class WatchedTemplates(Templates):
    def __init__(self, shared: Templates, program: Program, reads: Reads) -> None:
        self._shared = shared
        self._reads = reads
        self._program = program
        self.files = _Files(shared.files, reads)
        self.exist = shared.exist
        self._needs = {}

    def find(self, name: str | None, near: str) -> str | None:
        if name is None or "\0" in name:
            return None
        self._reads.others.add(("template", name, near))
        return self._shared.find(name, near)

    def helper_named(self, name: str) -> Symbol | None:
        self._reads.others.add(("helper", name))
        return self._shared.helper_named(name)
