"""The project as one interpreter sees it: services that note each dependency key.

A key is a kind and its arguments, joined by NUL. Its digest is a string that changes whenever the
interpreter could tell a difference.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from lobbi_hooks.analysis.interpreter_roots import Entrances
from lobbi_hooks.analysis.orm_interpreter.templates import Templates
from lobbi_hooks.analysis.program import Declaration, Program
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.core.finding import digest
from lobbi_hooks.languages.ir import Routine
from lobbi_hooks.languages.python.structure import Defined
from lobbi_hooks.languages.python.unit import ClassBody
from lobbi_hooks.project.project import Project

Facts = TypeVar("Facts")

PARTS = "parts"
"""Asks for a module's classes and variables, and for those of its functions that a run names."""


class Digests:
    def __init__(self, project: Project) -> None:
        self._snapshot = project.snapshot
        self._program = program = project.once(Program)
        self._templates = templates = project.once(Templates)
        symbols = program.symbols
        self._given: dict[str, str] = {}
        self._kinds: dict[str, Callable[..., object]] = {
            "file": self._file,
            PARTS: self._file,
            "listing": lambda: digest(*program.units, *templates.files),
            "resolve": symbols.resolve,
            "lineage": lambda *symbol: symbols.lineage(Symbol(*symbol)),
            "subclasses": lambda *symbol: program.subclasses(Symbol(*symbol)),
            "template": templates.find,
            "helper": templates.helper_named,
            "entrances": project.once(Entrances).of_file,
        }

    def __call__(self, key: str) -> str:
        if key not in self._given:
            kind, *arguments = key.split("\0")
            self._given[key] = str(self._kinds[kind](*arguments))
        return self._given[key]

    def _file(self, path: str) -> str:
        """Its content id, marked if its code could not be read."""
        is_read = path in self._program.units or path in self._templates.files
        content = self._snapshot.content_id(path) if path in self._snapshot else ""
        return content if is_read else f"unread {content}"


class Reads:
    def __init__(self) -> None:
        self.files: set[str] = set()
        self.parts: set[str] = set()
        self.names: set[str] = set()
        self.others: set[tuple[str, ...]] = set()

    def dependencies(self) -> list[str]:
        files = [("file", path) for path in self.files]
        parts = [(PARTS, path) for path in self.parts - self.files]
        return sorted(map("\0".join, (*self.others, *files, *parts)))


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
        # The name may come from a declaration that the schema holds, and so from an unread file.
        self._reads.parts.add(path)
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

    def routine(self, symbol: Symbol) -> Routine | None:
        self._reads.parts.add(symbol.path)
        self._reads.names.add(symbol.name.rpartition(".")[2])
        return self._shared.routine(symbol)

    def class_body(self, symbol: Symbol) -> ClassBody | None:
        self._reads.parts.add(symbol.path)
        return self._shared.class_body(symbol)

    def declaration(self, symbol: Symbol | None) -> Declaration | None:
        self._reads.parts.add(symbol.path if symbol else "")
        return self._shared.declaration(symbol)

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
