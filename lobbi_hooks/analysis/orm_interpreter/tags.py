"""The template tags and filters that a project registers."""

from collections.abc import Iterator

from lobbi_hooks.analysis.program import Program
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.python.unit import MODULE_BODY
from lobbi_hooks.languages.templates.expressions import FILTER
from lobbi_hooks.languages.templates.structure import TAG

_MARKS = dict.fromkeys(("filter", "template_filter", "app_template_filter"), FILTER)
_MARKS |= dict.fromkeys(("simple_tag", "inclusion_tag"), TAG)


def registered(program: Program) -> dict[str, tuple[Symbol, ir.Routine]]:
    """Each function, by the global name that it has in a template."""
    found = {}
    for registration, symbol in (*_by_decorators(program), *_by_calls(program)):
        mark, routine = _MARKS[ir.last_name(registration)], program.routine(symbol)
        name = None
        if isinstance(registration, ir.Call):
            name = ir.text(ir.argument(registration, 0 if mark == FILTER else None, "name"))
        if routine:
            found[mark + (name or symbol.name)] = symbol, routine
    return found


def _by_decorators(program: Program) -> Iterator[tuple[ir.Node, Symbol]]:
    for path, unit in program.units.items():
        for name, routine in unit.functions.items():
            marks = (node for node in routine.decorators if ir.last_name(node) in _MARKS)
            yield from ((mark, Symbol(path, name)) for mark in marks)


def _by_calls(program: Program) -> Iterator[tuple[ir.Node, Symbol]]:
    """`register.filter("name", function)`."""
    for path, unit in program.units.items():
        body = unit.functions.get(MODULE_BODY) if "templatetags/" in path else None
        for call in program.nodes(body.body) if body else ():
            if isinstance(call, ir.Call) and call.arguments and ir.last_name(call) in _MARKS:
                symbol = program.symbol_of(path, call.arguments[-1])
                yield from [(call, symbol)] if symbol else []
