"""Each file's observations, from the cache if they stay valid and else from the interpreter."""

from contextlib import closing
from functools import partial
from itertools import accumulate
from typing import Any

from lobbi_hooks.analysis.frameworks import WebFrameworks
from lobbi_hooks.analysis.incremental.dependencies import (
    Reads,
    WatchedProgram,
    WatchedTemplates,
)
from lobbi_hooks.analysis.incremental.packing import Packer
from lobbi_hooks.analysis.incremental.records import Records, Run
from lobbi_hooks.analysis.interpreter_roots import Entrances, InterpreterRoots
from lobbi_hooks.analysis.libraries.blocking import python_libraries
from lobbi_hooks.analysis.orm_interpreter.effects import Observations
from lobbi_hooks.analysis.orm_interpreter.interpreter import Interpreter
from lobbi_hooks.analysis.orm_interpreter.templates import Templates
from lobbi_hooks.analysis.program import Program
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.project.extraction import deep_recursion
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.workers import spread

_LEAST_BUDGET, _PER_FUNCTION, _PER_FUNCTION_SO_FAR = 3000, 7, 20
"""How many calls separate runs may follow. Django applications need 2 to 6 for each function."""
_FUNCTIONS_PER_WORKER = 250


_Made = tuple[list[str], str, bytes, int]
"""A `Run` as a worker returns it, with its dependencies spelled out."""


class Runs:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._program, self._templates = project.once(Program), project.once(Templates)
        self._schema, self._entrances = project.once(Schema), project.once(Entrances)
        self._packer = Packer(self._schema)
        setting = f"{self._packer.schema_digest()} {self._program.traits} {self._templates.exist}"
        self._records = Records(project, f"{setting} {project.once(python_libraries).digest()}")
        self._runs: dict[str, Run] = {}
        self._spent = 0

    def observations(self) -> Observations:
        total = Observations()
        with deep_recursion():
            self._add_modules(total)
            # What is left are the templates that nothing renders.
            templates = self._templates.files if self._schema.models else ()
            for path in templates:
                if path not in total.rendered:
                    self._add(total, path)
        self._records.save(self._runs)
        return total

    def _add_modules(self, total: Observations) -> None:
        """Views first, as they know their rows best."""
        sizes = {path: len(unit.functions) for path, unit in self._program.units.items()}
        paths = sorted(sizes, key=lambda path: not self._entrances.of_file(path).views)
        # Files that shared a run which stay valid are likely to share it again.
        covered = {path for name in self._records.valid for path in name.split("\0")}
        stale = [path for path in paths if path not in covered]
        worth = sum(map(sizes.__getitem__, stale)) // _FUNCTIONS_PER_WORKER
        budgets = _budgets([sizes[path] for path in paths])
        with closing(spread(self._run, stale, min(self._project.forks, worth))) as fresh:
            for path, budget in zip(paths, budgets, strict=True):
                if self._spent > budget:
                    break
                self._add(total, path, None if path in covered else next(fresh))
        # Where every file reaches most of the code, one run for the rest keeps the cost linear.
        if rest := "\0".join(paths[len(self._runs) :]):
            self._add(total, rest)

    def _add(self, total: Observations, name: str, made: _Made | None = None) -> None:
        if not (run := self._records.valid.get(name)):
            dependencies, names, seen, cost = made or self._run(name)
            run = Run(self._records.places_of(dependencies), names, seen, cost)
        self._runs[name] = run
        self._spent += run.cost
        # Fresh ones take the same way as kept ones, so that a warm scan equals a cold one.
        _merge(vars(total), vars(self._packer.unpack(run.seen)))

    def _run(self, name: str) -> _Made:
        """The name is a path, or several joined by NUL."""
        reads = Reads()
        program = WatchedProgram(self._program, reads)
        templates = WatchedTemplates(self._templates, program, reads)
        machine = Interpreter(self._project, WebFrameworks(), program, templates)
        for path in name.split("\0"):
            reads.others.add(("entrances", path))
            starts = InterpreterRoots(machine, self._entrances.of_file(path))
            machine.to_any_depth(partial(starts.run, path))
        seen = self._packer.pack(machine.seen)
        return reads.dependencies(), " ".join(sorted(reads.names)), seen, machine.calls_followed


def _budgets(sizes: list[int]) -> list[int]:
    """What may be spent before each file, by the number of functions in each."""
    most = _PER_FUNCTION * sum(sizes)
    return [_LEAST_BUDGET + min(most, _PER_FUNCTION_SO_FAR * n) for n in accumulate(sizes)]


def _merge(total: dict[Any, Any], part: dict[Any, Any]) -> None:
    for key, value in part.items():
        if key not in total or value is None:
            total[key] = value
        elif type(value) is set:
            total[key] |= value
        elif type(value) is list:
            total[key] += value
        elif value:
            _merge(total[key], value)
