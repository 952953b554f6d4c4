"""What the project's files say of the places that were seen."""

import ast
from contextlib import suppress
from typing import NamedTuple, get_args

from lobbi_hooks.analysis.orm_interpreter.loops import HANDFUL
from lobbi_hooks.analysis.orm_interpreter.written_loops import BATCHING
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.module import header_span, span
from lobbi_hooks.languages.python.tree import FUNCTIONS, Definition, called_name
from lobbi_hooks.languages.source import Role, SourceFile
from lobbi_hooks.project.project import Project
from lobbi_pytest.watch.records import FrameKind, Place

_LoopNode = ast.For | ast.AsyncFor | ast.While | ast.comprehension


class SourceLoop(NamedTuple):
    """A `for`, a `while` or one clause of a comprehension."""

    header: Site
    node: _LoopNode

    def is_per_item(self, iterations: int) -> bool:
        """False for the batches, pages and retries that `n-plus-one` leaves alone."""
        if isinstance(self.node, ast.While):
            return False
        source = self.node.iter
        called = called_name(source) if isinstance(source, ast.Call) else ""
        if isinstance(source, ast.Call) and called == "range":
            names = " ".join(map(ast.unparse, (self.node.target, *source.args))).lower()
            return len(source.args) < 3 and iterations > HANDFUL and not BATCHING.search(names)
        return not BATCHING.search(f"{called} {ast.unparse(self.node.target).replace('page', '')}")


class Sources:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._modules: dict[str, PythonModule | None] = {}
        self._sites: dict[Place, Site] = {}
        self._loops: dict[str, list[tuple[range, SourceLoop]]] = {}

    def module(self, path: str) -> PythonModule | None:
        if path not in self._modules:
            self._modules[path] = None
            if PYTHON.claims(path) and path in self._project.snapshot:
                with suppress(UnreadableError):
                    data = self._project.snapshot.read(path)
                    self._modules[path] = PythonModule(SourceFile(path, Role.SOURCE, data))
        return self._modules[path]

    def site(self, place: Place) -> Site:
        """A view or a serializer is its whole class, and a member the line that declares it."""
        if place not in self._sites:
            self._sites[place] = self._declared(place) if place.name else self._of_line(place)
        return self._sites[place]

    def _of_line(self, place: Place) -> Site:
        module, definition = self.module(place.path), self.definition(place.path, place.line)
        symbol = module.tree.symbol(definition) if module and definition else ""
        return Site(place.path, place.line, place.line, symbol)

    def _declared(self, place: Place) -> Site:
        name = place.name.replace("<locals>.", "")
        if place.kind == FrameKind.MEMBER:
            name, _, member = name.rpartition(".")
            program, owner = self._project.once(Program), Symbol(place.path, name)
            declared = program.attribute(owner, member) or program.meta(owner, "fields")
            if declared := declared or program.meta(owner, "exclude"):
                site = declared.site
                return Site(site.path, site.line, site.end_line, name)
        module = self.module(place.path)
        classes = module.tree.nodes(ast.ClassDef) if module else []
        found = next((cls for cls in classes if module and module.tree.symbol(cls) == name), None)
        return Site(place.path, *(span(found) if found else (1, 1)), name)

    def definition(self, path: str, line: int) -> Definition | None:
        """The innermost around a line."""
        module = self.module(path)
        definitions = reversed(module.tree.definitions()) if module else ()
        return next((node for node in definitions if node.lineno <= line <= span(node)[1]), None)

    def is_in_function(self, path: str, line: int) -> bool:
        return isinstance(self.definition(path, line), FUNCTIONS)

    def loops_around(self, path: str, line: int) -> list[SourceLoop]:
        """The loops of its own function whose iterations run a line of Python, innermost first."""
        symbol = self.site(Place(FrameKind.FUNCTION, path, line)).symbol
        around = (loop for lines, loop in reversed(self._loops_in(path)) if line in lines)
        return [loop for loop in around if loop.header.symbol == symbol]

    def starts_loop(self, path: str, line: int) -> bool:
        return any(loop.header.line == line for _, loop in self._loops_in(path))

    def is_over_a_handful(self, loop: SourceLoop, iterations: int) -> bool:
        where = loop.header.path, loop.header.line
        return iterations <= HANDFUL and where in self._project.once(ProgramEffects).seen.handfuls

    def is_fed_by_callers(self, loop: SourceLoop) -> bool:
        """It runs over a parameter of a function that the project itself calls."""
        function = self.definition(loop.header.path, loop.header.line)
        source = getattr(loop.node, "iter", None)
        if not (isinstance(function, FUNCTIONS) and isinstance(source, ast.Name)):
            return False
        parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
        place = loop.header.path, loop.header.symbol
        return source.id in parameters and any(
            place in called for called in self._project.once(ProgramEffects).seen.calls.values()
        )

    def _loops_in(self, path: str) -> list[tuple[range, SourceLoop]]:
        if path not in self._loops:
            module = self.module(path)
            nodes = module.tree.nodes(*get_args(_LoopNode)) if module else []
            self._loops[path] = [_loop(module, node) for node in nodes if module]
        return self._loops[path]


def _loop(module: PythonModule, node: _LoopNode) -> tuple[range, SourceLoop]:
    """With the lines that it may run in each iteration."""
    if isinstance(node, ast.comprehension):
        header, (first, last) = span(node.iter), span(module.tree.parents[node])
    else:
        header, last = header_span(node), span(node.body[-1])[1]
        first = node.lineno if isinstance(node, ast.While) else node.body[0].lineno
    return range(first, last + 1), SourceLoop(
        Site(module.path, *header, module.tree.symbol(node)), node
    )
