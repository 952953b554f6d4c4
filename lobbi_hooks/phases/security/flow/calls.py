"""Calls that may lead to the project's own functions, and the pairing of their arguments."""

import ast
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from msgspec import Struct

from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.python.names import LOCAL
from lobbi_hooks.languages.python.tree import Function

Source = TypeVar("Source")

RECEIVERS = ("self", "cls")
SPREAD, STARRED = "**", "*"
_LIBRARIES = sys.stdlib_module_names | {
    "django",
    "rest_framework",
    "flask",
    "fastapi",
    "sqlalchemy",
}


class Call(Struct, Generic[Source], frozen=True, array_like=True):
    target: str
    lines: tuple[int, int]
    arguments: dict[str, tuple[Source, ...]]
    """By position or keyword. Those that come from nowhere of interest are left out."""


class Signature(Struct, frozen=True, array_like=True):
    positional: tuple[str, ...]
    """Without `self` or `cls`."""
    rest: str
    keywords: str

    def parameter(self, argument: str) -> str:
        """The parameter that takes one of a call's arguments."""
        if not argument.isdigit():
            return self.keywords if argument == SPREAD else argument
        return self.positional[int(argument)] if int(argument) < len(self.positional) else self.rest

    def takes(self, argument: str, parameter: str) -> bool:
        """Whether the argument may end up in the parameter."""
        is_extra = parameter == self.keywords and not argument.isdigit()
        return argument in (SPREAD, STARRED) or is_extra or self.parameter(argument) == parameter


def signature_of(function: Function) -> Signature:
    given = function.args
    names = [one.arg for one in (*given.posonlyargs, *given.args) if one.arg not in RECEIVERS]
    return Signature(
        tuple(names), getattr(given.vararg, "arg", ""), getattr(given.kwarg, "arg", "")
    )


class CallTable(Generic[Source]):
    """Numbers calls, so that a fact can refer to a result without holding its arguments."""

    def __init__(self) -> None:
        self._numbers: dict[ast.Call, int] = {}
        self._calls: list[tuple[ast.Call, str]] = []

    def number(self, call: ast.Call, target: str) -> int:
        if call not in self._numbers:
            self._numbers[call] = len(self._calls)
            self._calls.append((call, target))
        return self._numbers[call]

    def close(self, trace: Callable[[ast.expr], tuple[Source, ...]]) -> tuple[Call[Source], ...]:
        closed = []
        for call, target in self._calls:  # tracing an argument may add calls
            arguments: dict[str, tuple[Source, ...]] = {}
            for name, value in _arguments(call):
                if sources := trace(value):
                    arguments[name] = arguments.get(name, ()) + sources
            closed.append(Call(target, span(call), arguments))
        return tuple(closed)


def _arguments(call: ast.Call) -> Iterator[tuple[str, ast.expr]]:
    for index, value in enumerate(call.args):
        yield STARRED if isinstance(value, ast.Starred) else str(index), value
    yield from ((one.arg or SPREAD, one.value) for one in call.keywords)


def reference(module: PythonModule, node: ast.expr) -> str | None:
    """The qualified name of something that may be the project's. `self.x` is named by its class."""
    name = _class_of(module, node.value) if isinstance(node, ast.Attribute) else None
    name = f"{name}.{getattr(node, 'attr', '')}" if name else module.names.qualified(node)
    return None if name is None or name.partition(".")[0] in _LIBRARIES else name


def _class_of(module: PythonModule, node: ast.expr) -> str | None:
    if parameter := parameter_of(module, node):
        if parameter.arg not in RECEIVERS:
            return module.names.qualified(parameter.annotation)
        owner = next((n for n in module.tree.ancestors(node) if isinstance(n, ast.ClassDef)), None)
        return f"{LOCAL}.{module.tree.symbol(owner)}" if owner else None
    maker = module.names.callee(module.names.value_of(node)) or ""
    return maker if maker.rpartition(".")[2][:1].isupper() else None


def parameter_of(module: PythonModule, node: ast.AST) -> ast.arg | None:
    """The parameter that a name stands for, if it has not been rebound."""
    bindings = module.names.bindings_of(node) if isinstance(node, ast.Name) else []
    first = bindings[0].node if len(bindings) == 1 else None
    return first if isinstance(first, ast.arg) else None


def look_up(
    symbols: Symbols, path: str, name: str, known: Callable[[str], Mapping[str, object]]
) -> Symbol | None:
    """What a reference stands for among the names known in each file, inherited ones included."""
    symbol = symbols.resolve(path, name)
    if symbol is None or not symbol.path:
        return None
    if symbol.name in known(symbol.path) or symbols.definition(symbol):
        return symbol if symbol.name in known(symbol.path) else None
    owner, _, member = symbol.name.rpartition(".")
    bases: Sequence[Symbol] = symbols.lineage(Symbol(symbol.path, owner)) if owner else ()
    for inherited in (Symbol(base.path, f"{base.name}.{member}") for base in bases):
        if inherited.name in known(inherited.path):
            return inherited
        if symbols.definition(inherited):
            break
    return None
