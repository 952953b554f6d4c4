"""The coroutines that run as a program starts or stops, or on a loop of their own."""

import re

from lobbi_hooks.analysis.execution_context import ExecutionContext
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.project import Project

_APP_FACTORY = r"(create|make|init|build|get)_app(lication)?|app_factory"
_MOST_CALLERS_DEEP = 3


class Lifecycle:
    """Use as `project.once(Lifecycle)`, with `EFFECT_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._program = project.once(Program)
        self._program_effects = project.once(ProgramEffects)
        self._heat = project.once(ExecutionContext)

    def keeps_nobody_waiting(self, site: Site) -> bool:
        function = Symbol(site.path, site.symbol)
        if self._program_effects.serves_requests(site):
            return self._is_hook(function)
        return self._is_in_command(function) or self._is_passing(function, _MOST_CALLERS_DEEP)

    def _is_hook(self, function: Symbol) -> bool:
        routine = self._program.routine(function)
        names = {_own_name(function).lstrip("_")}
        for decorator in routine.decorators if routine else ():
            events = decorator.arguments if isinstance(decorator, ir.Call) else ()
            names |= {ir.last_name(decorator), *filter(None, map(ir.text, events))}
        return not vocabulary().lifecycle.isdisjoint(names) or any(
            name.endswith("lifespan") for name in names
        )

    def _is_passing(self, function: Symbol, depth: int) -> bool:
        """It sets something up, or only such code waits for it. A task that it starts lives on."""
        routine, name = self._program.routine(function), _own_name(function)
        first = routine.parameters[0].name if routine and routine.parameters else ""
        is_factory = re.fullmatch(_APP_FACTORY, function.name)
        if self._is_hook(function) or is_factory or (name, first) in vocabulary().extension_hooks:
            return True
        callers = [
            caller
            for caller in (self._heat.callers_of(function) if depth else ())
            if caller != function
            and not self._program_effects.is_command(Site(caller.path, 0, 0, caller.name))
        ]
        return bool(callers) and all(
            self._awaits(caller, name) and self._is_passing(caller, depth - 1) for caller in callers
        )

    def _awaits(self, caller: Symbol, name: str) -> bool:
        routine = self._program.routine(caller)
        calls = ir.calls_in(self._program.nodes(routine.body)) if routine else ()
        return {call.awaited for call in calls if ir.last_name(call) == name} == {True}

    def _is_in_command(self, function: Symbol) -> bool:
        """A synchronous command or task defines it, and so runs it on a loop of its own."""
        outer = self._program.routine(Symbol(function.path, function.name.rpartition(".")[0]))
        decorators = outer.decorators if outer and not outer.is_async else ()
        return any(ir.last_name(node) in vocabulary().command_decorators for node in decorators)


def _own_name(function: Symbol) -> str:
    return function.name.rpartition(".")[2]
