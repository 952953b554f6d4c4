"""Questions about single Python functions, asked only of the few that a rule has singled out."""

from collections.abc import Iterator
from contextlib import suppress

from lobbi_hooks.analysis.frameworks import WebFrameworks
from lobbi_hooks.analysis.orm_interpreter.effects import Effect
from lobbi_hooks.analysis.orm_interpreter.interpreter import Interpreter
from lobbi_hooks.analysis.orm_interpreter.values import Class, Instance, Value
from lobbi_hooks.analysis.program import Program
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.project.extraction import deep_recursion
from lobbi_hooks.project.project import Project


class Routines:
    """Use as `project.once(Routines)`, with `EFFECT_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._program = project.once(Program)

    def of(self, function: Symbol) -> ir.Routine | None:
        """An inner function is found too."""
        if routine := self._program.routine(function):
            return routine
        outer = Symbol(function.path, function.name.rpartition(".")[0])
        inner = ir.parts_in(self._body(outer), ir.Routine) if outer.name else ()
        return next((node for node in inner if node.symbol == function.name), None)

    def _body(self, function: Symbol) -> tuple[ir.Node, ...]:
        routine = self.of(function)
        return self._program.nodes(routine.body) if routine else ()

    def calls(self, caller: Symbol, name: str) -> Iterator[tuple[ir.Call, ir.Loop | None]]:
        """Where it calls a function of this last name itself, each with the loop around it."""
        body = self._body(caller)
        loops = list(ir.parts_in(body, ir.Loop))
        for call in ir.calls_in(body):
            if ir.last_name(call) == name:
                around = (loop for loop in reversed(loops) if call in ir.calls_in(loop.body))
                yield call, next(around, None)

    def waits(self, function: Symbol) -> list[Effect]:
        """All that blocks its thread, in it and in what it calls."""
        routine = self.of(function)
        if routine is None:
            return []
        owner, bound = Symbol(function.path, function.name.rpartition(".")[0]), dict[str, Value]()
        if self._program.class_body(owner):
            bound = {"self": Instance(owner), "cls": Class(owner)}
        machine = Interpreter(self._project, WebFrameworks())
        with deep_recursion(), suppress(RecursionError):
            frame, _ = machine.to_any_depth(lambda: machine.run(function.path, routine, bound))
            return [effect for effect in frame.effects if effect.blocks]
        return []
