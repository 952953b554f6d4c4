"""What the functions and classes behind routes do. It is cached for each file that has some."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow.program import FlowProgram
from lobbi_hooks.analysis.entrypoints.records import Definition, Guard, of_library
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import digest
from lobbi_hooks.store.queries import Edit


def _moved(
    home: str, definitions: dict[str, Definition], path: str, edit: Edit
) -> dict[str, Definition]:
    """They hold lines of their own file only."""
    if path != home:
        return definitions
    return {
        name: Definition(
            definition.guards,
            definition.behaviour.moved(edit.line),
            tuple(
                replace(operation, behaviour=operation.behaviour.moved(edit.line))
                for operation in definition.operations
            ),
        )
        for name, definition in definitions.items()
    }


class Definitions:
    def __init__(self, program: FlowProgram, symbols: Iterable[Symbol | None]) -> None:
        self._program = program
        self._names: dict[str, set[str]] = defaultdict(set)
        for symbol in symbols:
            if symbol and symbol.path:
                self._names[symbol.path].add(symbol.name)
        versions = {path: digest(*sorted(names)) for path, names in self._names.items()}
        kind = dict[str, Definition]
        self._found = program.store.results("entry points", versions, self._in_file, kind, _moved)

    def __getitem__(self, symbol: Symbol | None) -> Definition:
        if symbol is None:
            return Definition()
        if not symbol.path:
            return Definition(tuple(of_library(self._program.models, symbol.name)))
        return self._found[symbol.path][symbol.name]

    def applied(self, symbols: Iterable[Symbol | None], path: str, line: int) -> tuple[Guard, ...]:
        found = (guard for symbol in symbols for guard in self[symbol].guards)
        return tuple(replace(guard, path=path, line=line) for guard in found)

    @cached_property
    def _define(self) -> Callable[[str, set[str]], dict[str, Definition]]:
        from lobbi_hooks.analysis.entrypoints.defining import Definer

        return Definer(self._program).in_file

    def _in_file(self, path: str) -> dict[str, Definition]:
        return self._define(path, self._names[path])
