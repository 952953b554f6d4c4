"""The execution context of code in either language: for each request, by hand, or only once."""

import re
from collections import defaultdict
from collections.abc import Mapping
from enum import Enum, auto
from functools import cached_property

from lobbi_hooks.analysis.enclosing import function_at
from lobbi_hooks.analysis.javascript.calls import JsCalls
from lobbi_hooks.analysis.javascript.modules import JS_STRUCTURE
from lobbi_hooks.analysis.orm_interpreter.effects import Place
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.program_effects import EFFECT_FACTS, ProgramEffects
from lobbi_hooks.analysis.routines import Routines
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Layer
from lobbi_hooks.languages.ir import last_name
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript.naming import symbol_of
from lobbi_hooks.project.project import Project

HEAT_FACTS = EFFECT_FACTS

_STARTS_UP = r"""(?xi)
    _*(main | ready | bootstrap | \w*lifespan | (on_?)?(start_?up|shut_?down) | autodiscover
    | (create|make|init|build|get)_?(app|application|server) | includeme | onModuleInit
    | __init_subclass__ | contribute_to_class | get_urls)_*"""
_IN_BROWSER = (
    r"\.(jsx|tsx|vue|svelte)$|(^|/)(static|public|assets|frontend|client|components|hooks)/"
)
_BROWSER_LIBRARIES = ("react", "vue", "svelte", "@angular/", "lit", "jquery", "preact", "solid-js")


def is_in_browser(project: Project, path: str) -> bool:
    """By a script's place and its imports."""
    script = project.facts(JS_STRUCTURE).get(path)
    renders = script and any(one.module.startswith(_BROWSER_LIBRARIES) for one in script.imports)
    return bool(renders or (script and re.search(_IN_BROWSER, path)))


class Frequency(Enum):
    REQUEST = auto()
    """It is seen to run in answer to a request."""
    UNKNOWN = auto()
    """A library's function, a job or the code of an interface, for instance."""
    SCRIPT = auto()
    START_UP = auto()

    @property
    def is_cold(self) -> bool:
        """Nobody waits for it again and again."""
        return self in (Frequency.SCRIPT, Frequency.START_UP)


class ExecutionContext:
    """Use as `project.once(ExecutionContext)`, with `HEAT_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def at(self, path: str, line: int) -> Frequency:
        function = self.function_at(path, line)
        if not function.name:
            return Frequency.START_UP
        if JAVASCRIPT.claims(path):
            calls = self._project.once(JsCalls)
            serves, is_command = bool(calls.handler_reaching(function)), calls.is_command(function)
        else:
            program_effects, site = (
                self._project.once(ProgramEffects),
                Site(path, line, line, function.name),
            )
            serves, is_command = (
                program_effects.serves_requests(site),
                program_effects.is_command(site),
            )
        if serves or is_command:
            return Frequency.REQUEST if serves else Frequency.SCRIPT
        return Frequency.START_UP if self._runs_once(function, ()) else Frequency.UNKNOWN

    def function_at(self, path: str, line: int) -> Symbol:
        return function_at(self._project, path, line)

    def layer_at(self, path: str, line: int) -> Layer:
        """Whether the code runs in a browser or on a server."""
        may_be = is_in_browser(self._project, path)
        return "frontend" if may_be and self.at(path, line) is not Frequency.REQUEST else "backend"

    def is_worked_out_once(self, path: str, line: int) -> bool:
        """It is in a memoised Python function that takes no arguments."""
        function = self.function_at(path, line)
        routine = None if JAVASCRIPT.claims(path) else self._project.once(Routines).of(function)
        if routine is None or routine.parameters:
            return False
        return any(last_name(node) in ("cache", "lru_cache") for node in routine.decorators)

    def callers_of(self, function: Symbol) -> list[Symbol]:
        """The Python functions that are seen to call it, or to hand it to a thread."""
        return [Symbol(*caller) for caller in self.callers.get((function.path, function.name), ())]

    def _runs_once(self, function: Symbol, seen: tuple[Symbol, ...]) -> bool:
        """It sets the program up, or only such functions call it."""
        name = symbol_of(function.name).rpartition(".")[2]
        if "@" not in function.name and re.fullmatch(_STARTS_UP, name):
            return True
        callers = self.callers_of(function)
        if len(seen) > 2 or not callers:
            return False
        return all(self._runs_once(caller, (*seen, function)) for caller in callers)

    @cached_property
    def callers(self) -> Mapping[Place, list[Place]]:
        """Of each Python function and template."""
        callers = defaultdict(list)
        for caller, callees in self._project.once(ProgramEffects).seen.calls.items():
            for callee in callees:
                callers[callee].append(caller)
        return callers
