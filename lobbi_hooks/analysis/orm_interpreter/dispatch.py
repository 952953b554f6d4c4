"""Calls that may reach any of several functions. Only whether they block is taken from them."""

from collections.abc import Iterable

from msgspec.structs import replace

from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import join_all, object_in
from lobbi_hooks.analysis.orm_interpreter.values import AnyOf, Function, Instance, Value
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir

_SOME = 0.8
"""The certainty that a call blocks, when only some of the functions that it may reach do."""


def call_any(frame: Frame, callees: Iterable[Value], arguments: Arguments) -> Value:
    if not frame.machine.program.has_coroutines:
        return None
    results, stalls = [], []
    for callee in callees:
        trial = frame.aside()
        results.append(object_in(trial.call(callee, arguments)))
        stalls.append(next((effect for effect in trial.effects if effect.blocks), None))
    if stall := next(filter(None, stalls), None):
        certainty = stall.certainty * (1 if all(stalls) else _SOME)
        frame.effects.append(replace(stall.only_blocking(), certainty=certainty))
    return join_all(results)


def member_of_any(frame: Frame, owner: AnyOf, name: str, site: Site) -> Value:
    if not frame.machine.program.has_coroutines:
        return None
    return join_all(object_in(frame.aside().member(option, name, site)) for option in owner.options)


def call_overrides(frame: Frame, receiver: Instance, name: str, arguments: Arguments) -> None:
    """A method that a class leaves to its subclasses."""
    program = frame.machine.program
    overrides = (
        Function(symbol, Instance(subclass, receiver.attributes))
        for subclass in (program.subclasses(receiver.symbol) if program.has_coroutines else ())
        for symbol in [Symbol(subclass.path, f"{subclass.name}.{name}")]
        if (routine := program.routine(symbol)) and not is_abstract(program, routine)
    )
    call_any(frame, overrides, arguments)


def is_abstract(program: Program, routine: ir.Routine) -> bool:
    """Its body is empty, or only raises."""
    body = program.nodes(routine.body)
    return all(isinstance(statement, ir.Leave) and statement.how == "raise" for statement in body)
