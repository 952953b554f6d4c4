"""The project's code, looked up by symbol."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

import msgspec
from msgspec import Struct

from lobbi_hooks.analysis.file_queries import FileQueries
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import Node, Routine
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.python.bindings import join
from lobbi_hooks.languages.python.unit import ClassBody, Unit, Variable, unit_of
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

UNITS = Extractor(
    name="python-code", language=PYTHON, extract=unit_of, returns=Unit, reads_excluded=True
)

_DECODER = msgspec.msgpack.Decoder(tuple[Node, ...])
_SETTINGS = "django.conf.settings."
_LONGEST_ALIAS_CHAIN = 6


class Site(Struct, frozen=True, cache_hash=True, order=True):
    path: str
    line: int
    end_line: int
    symbol: str = ""

    def evidence(self, note: str) -> Evidence:
        return Evidence(self.path, self.line, self.end_line, note)


class Declaration(Struct, frozen=True):
    """A variable of a module or class, with where it stands."""

    symbol: Symbol
    variable: Variable

    @property
    def path(self) -> str:
        return self.symbol.path

    @property
    def value(self) -> Node:
        return self.variable.value

    @property
    def site(self) -> Site:
        return Site(self.path, self.variable.line, self.variable.end_line, self.symbol.name)


class Traits(Struct, frozen=True):
    """What holds of a program as a whole."""

    has_coroutines: bool
    keeps_rows_on_commit: bool
    renders_with_django: bool
    """It uses Django, and shows no sign of Jinja."""
    settings: tuple[str, ...]
    """The files that may hold Django's."""


class Program:
    """Use as `project.once(Program)`, with `UNITS` and `STRUCTURE` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.units: Mapping[str, Unit] = project.facts(UNITS)
        self.symbols = project.once(Symbols)
        self._bodies: dict[bytes, tuple[Node, ...]] = {}
        self._members: dict[Symbol, dict[str, list[Symbol]]] = {}
        self._own: dict[str, dict[str, dict[str, Symbol]]] = {}
        units = self.units.values()
        self.traits = Traits(
            has_coroutines=any(func.is_async for unit in units for func in unit.functions.values()),
            keeps_rows_on_commit=any(unit.keeps_rows_on_commit for unit in units),
            renders_with_django=any(unit.imports_django for unit in units)
            and not any(unit.may_use_jinja for unit in units),
            settings=tuple(path for path in self.units if "settings" in path or "config" in path),
        )

    @property
    def has_coroutines(self) -> bool:
        return self.traits.has_coroutines

    @cached_property
    def _subclasses(self) -> dict[Symbol, list[Symbol]]:
        queries, kind = self._project.once(FileQueries), dict[str, list[Symbol]]
        found: dict[Symbol, list[Symbol]] = {}
        for path, classes in queries.results("lineages", self.units, self._bases_in, kind).items():
            for name, bases in classes.items():
                for base in bases:
                    found.setdefault(base, []).append(Symbol(path, name))
        return found

    def _bases_in(self, path: str) -> dict[str, list[Symbol]]:
        """For each class of a file, all that it inherits from within the project."""
        lineages = (self.symbols.lineage(Symbol(path, name)) for name in self.units[path].classes)
        return {own.name: [base for base in bases if base.path] for own, *bases in lineages}

    def subclasses(self, symbol: Symbol) -> list[Symbol]:
        return self._subclasses.get(symbol, [])

    def nodes(self, body: bytes) -> tuple[Node, ...]:
        if body not in self._bodies:
            self._bodies[body] = _DECODER.decode(body)
        return self._bodies[body]

    def routine(self, symbol: Symbol) -> Routine | None:
        unit = self.units.get(symbol.path)
        return unit.functions.get(symbol.name) if unit else None

    def class_body(self, symbol: Symbol) -> ClassBody | None:
        unit = self.units.get(symbol.path)
        return unit.classes.get(symbol.name) if unit else None

    def setters(self, owner: Symbol, attribute: str) -> tuple[str, ...]:
        """The class's own methods that set an attribute on `self`."""
        body = self.class_body(owner)
        return body.setters.get(attribute, ()) if body else ()

    def classes(self) -> Iterator[tuple[Symbol, ClassBody]]:
        for path, unit in self.units.items():
            yield from ((Symbol(path, name), body) for name, body in unit.classes.items())

    def declaration(self, symbol: Symbol | None) -> Declaration | None:
        unit = self.units.get(symbol.path) if symbol else None
        if symbol is None or unit is None:
            return None
        owner, _, name = symbol.name.rpartition(".")
        holder = unit.classes.get(owner) if owner else unit
        variable = holder.variables.get(name) if holder else None
        return Declaration(symbol, variable) if variable else None

    def members(self, owner: Symbol, name: str) -> list[Symbol]:
        """Each method, variable or inner class of this name along a class's lineage."""
        if owner not in self._members:
            table = self._members[owner] = defaultdict(list)
            for base in self.symbols.lineage(owner):
                for own, symbol in self._own_members(base.path).get(base.name, {}).items():
                    table[own].append(symbol)
        return self._members[owner].get(name, [])

    def _own_members(self, path: str) -> dict[str, dict[str, Symbol]]:
        """For each class of a file, what its body defines."""
        if path not in self._own and (unit := self.units.get(path)):
            self._own[path] = {name: {} for name in unit.classes}
            variables = (f"{c}.{v}" for c, body in unit.classes.items() for v in body.variables)
            for dotted in (*unit.functions, *unit.classes, *variables):
                owner, _, name = dotted.rpartition(".")
                self._own[path].get(owner, {})[name] = Symbol(path, dotted)
        return self._own.get(path, {})

    def attribute(self, owner: Symbol, name: str) -> Declaration | None:
        """A class variable, the class's own or inherited."""
        return self.declaration(next(iter(self.members(owner, name)), None))

    def variables(self, owner: Symbol) -> dict[str, Declaration]:
        """All of a class's variables, the inherited ones first."""
        return {
            name: Declaration(Symbol(base.path, f"{base.name}.{name}"), variable)
            for base in reversed(self.symbols.lineage(owner))
            if (body := self.class_body(base))
            for name, variable in body.variables.items()
        }

    def meta(self, owner: Symbol, option: str) -> Declaration | None:
        """An option of the inner class `Meta`, as Django and DRF have it."""
        found = (self.attribute(meta, option) for meta in self.members(owner, "Meta"))
        return next(filter(None, found), None)

    def setting(self, name: str) -> Declaration | None:
        found = (self.declaration(Symbol(path, name)) for path in self.traits.settings)
        return next(filter(None, found), None)

    def symbol_of(self, path: str, node: Node | None) -> Symbol | None:
        """What a name or a chain of attributes stands for."""
        dotted = dotted_name(node)
        return self.symbols.resolve(path, dotted) if dotted else None

    def follow(self, path: str, node: Node | None) -> tuple[str, Node | None]:
        """The expression behind a variable or a Django setting, and its file."""
        for _ in range(_LONGEST_ALIAS_CHAIN):
            symbol = self.symbol_of(path, node)
            if symbol and symbol.name.startswith(_SETTINGS):
                declared = self.setting(symbol.name.removeprefix(_SETTINGS))
            else:
                declared = self.declaration(symbol)
            if declared is None:
                break
            path, node = declared.path, declared.value
        return path, node

    def constant(self, path: str, node: Node | None) -> object:
        found = self.follow(path, node)[1]
        return found.value if isinstance(found, ir.Constant) else None

    def items(self, path: str, node: Node | None, depth: int = 0) -> list[Node]:
        """The members of a list that is written out, or added together from such lists."""
        path, found = self.follow(path, node)
        if depth > _LONGEST_ALIAS_CHAIN or found is None:
            return []
        if isinstance(found, ir.Operation) and found.operator in ("+", "star"):
            return [item for part in found.operands for item in self.items(path, part, depth + 1)]
        if not isinstance(found, ir.Items):
            return []
        return [
            one
            for item in found.items
            for one in (self.items(path, item, depth + 1) if _is_star(item) else [item])
        ]

    def strings(self, path: str, node: Node | None) -> list[str]:
        return [text for item in self.items(path, node) if (text := ir.text(item))]

    def is_resolved(self, symbol: Symbol) -> bool:
        """Whether all that a class inherits from is known."""
        bodies = ((base.path, self.class_body(base)) for base in self.symbols.lineage(symbol))
        bases = (
            self.symbol_of(path, _bare(base))
            for path, body in bodies
            if body
            for base in body.bases
        )
        return all(base and (not base.path or self.class_body(base)) for base in bases)

    def derives_from(self, symbol: Symbol, *starts: str) -> bool:
        """Whether a class has a library base whose dotted name starts so."""
        return any(base.startswith(starts) for base in self.symbols.library_bases(symbol))


def _bare(base: Node) -> Node:
    """`Base` for `Base[T]`."""
    return base.operands[0] if isinstance(base, ir.Operation) else base


def _is_star(node: Node) -> bool:
    return isinstance(node, ir.Operation) and node.operator == "star"


def dotted_name(node: Node | None) -> str:
    if isinstance(node, ir.Attribute):
        owner = dotted_name(node.owner)
        return owner and join(owner, node.name)
    return node.name if isinstance(node, ir.Global) else ""
