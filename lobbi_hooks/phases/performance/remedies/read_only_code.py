"""Proof that views, admin classes and templates only read, whatever they call.

Types are not followed: an attribute stands for each of the project's methods of that name.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.orm_interpreter.templates import Templates
from lobbi_hooks.analysis.program import Program
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.project import Project

_NOT_DATA = ("django.views.", "django.contrib.admin.", "django.forms.", "rest_framework.")
_Step = Symbol | str
"""Code that may run, or else the reason for a doubt."""


class ReadOnlyCode:
    """Use as `project.once(ReadOnlyCode)`. A template is a symbol with no name."""

    def __init__(self, project: Project) -> None:
        self._program = program = project.once(Program)
        self._templates, self._snapshot = project.once(Templates), project.snapshot
        self._following = cache(lambda step: list(self._steps(step)))
        self.named: dict[str, list[Symbol]] = defaultdict(list)
        """The methods that reading an attribute, and printing it, may run."""
        for path, unit in program.units.items():
            for owner, _, name in (one.rpartition(".") for one in unit.functions):
                if owner and not program.derives_from(Symbol(path, owner), *_NOT_DATA):
                    self.named[name].append(Symbol(path, f"{owner}.{name}"))
        for model in project.once(ProgramEffects).schema.models:
            for name, field in model.fields.items():
                if field.target and field.target.symbol:
                    self.named[name] += program.members(field.target.symbol, "__str__")

    def doubt(self, starts: Iterable[Symbol]) -> str:
        steps: Iterator[_Step] = reachable(starts, self._following)
        return next((step for step in steps if isinstance(step, str)), "")

    def _steps(self, symbol: Symbol) -> Iterator[_Step]:
        bodies: list[bytes] = []
        nodes: tuple[ir.Node, ...] = ()
        if template := self._templates.files.get(symbol.path):
            for name in template.includes:
                path = self._templates.find(name, symbol.path)
                yield Symbol(path, "") if path else f"part of {symbol.path} is out of sight"
            if (
                template.macros
                or template.imports
                or b"endcache" in self._snapshot.read(symbol.path)
            ):
                yield f"part of {symbol.path} is out of sight"
            bodies = [template.body, *template.blocks.values(), *template.partials.values()]
        elif routine := self._program.routine(symbol):
            bodies, nodes = [routine.body], routine.decorators
        elif declared := self._program.declaration(symbol):
            nodes = (declared.value,)
        for body in bodies:
            nodes += self._program.nodes(body)
            bodies += (part.body for part in ir.parts_in(self._program.nodes(body), ir.Routine))
        for node in ir.parts_in(nodes, object):
            if what := self._hazard(symbol.path, node):
                yield f"{what} in {symbol.name or symbol.path} may write, or take only some rows"
            elif isinstance(node, ir.Attribute):
                yield from self.named.get(node.name, ())
            elif isinstance(node, ir.Global) and not template:
                found = self._program.symbol_of(symbol.path, node)
                yield from [found] if found and self._program.routine(found) else []

    def _hazard(self, path: str, node: object) -> str:
        match node:
            case ir.Attribute(_, name) if re.fullmatch(vocabulary().writing_methods, name):
                return f".{name}"
            case ir.Assign(ir.Attribute(_, name)):
                return f"assigning .{name}"
            case ir.Operation("index" | "slice", (ir.Attribute(_, "all"), *_)):
                return "an index"
            case ir.Call(callee) if not self._is_known(path, callee):
                return f"{ir.last_name(callee).lstrip('%|')}()"
        return ""

    def _is_known(self, path: str, callee: ir.Node) -> bool:
        if path in self._templates.files and isinstance(callee, ir.Global):
            return callee.name in vocabulary().read_only_tags and not self._templates.helper_named(
                callee.name
            )
        if path in self._templates.files and callee == ir.Local("url_for"):
            return True
        symbol = self._program.symbol_of(path, callee)
        if symbol and not symbol.path:
            return bool(re.fullmatch(vocabulary().read_only_libraries, symbol.name))
        if not isinstance(callee, ir.Attribute):
            return bool(symbol and self._program.routine(symbol))
        is_inherited = ir.last_name(callee.owner) == "super"
        is_reading = callee.name in vocabulary().reading_methods or hasattr(str, callee.name)
        return is_reading or (callee.name in self.named and not is_inherited)
