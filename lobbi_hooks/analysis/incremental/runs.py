"""Each file's observations, from the cache if they stay valid and else from the interpreter."""

from contextlib import closing
from functools import partial
from itertools import accumulate

from lobbi_hooks.analysis.frameworks import WebFrameworks
from lobbi_hooks.analysis.incremental.dependencies import (
    Reads,
    WatchedProgram,
    WatchedTemplates,
)
from lobbi_hooks.analysis.incremental.packing import KeptObservations, Packed, Packer
from lobbi_hooks.analysis.incremental.records import Records, Run
from lobbi_hooks.analysis.incremental.schema_parts import SchemaParts
from lobbi_hooks.analysis.incremental.watched_schema import WatchedSchema
from lobbi_hooks.analysis.interpreter_roots import Entrances, InterpreterRoots
from lobbi_hooks.analysis.libraries.blocking import python_libraries
from lobbi_hooks.analysis.orm_interpreter.effects import Observations
from lobbi_hooks.analysis.orm_interpreter.interpreter import Interpreter
from lobbi_hooks.analysis.orm_interpreter.templates import Templates
from lobbi_hooks.analysis.program import Program
from lobbi_hooks.project.extraction import deep_recursion
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.workers import spread

_LEAST_BUDGET, _PER_ROOT, _PER_ROOT_SO_FAR = 3000, 7, 20
"""How many calls separate runs may follow. A root is a function or a class that may be a view, and
Django applications need up to 7 for each."""
_ROOTS_PER_WORKER = 250


_Made = tuple[list[str], str, Packed, int]
"""A `Run` as a worker returns it, with its dependencies spelled out."""


class Runs:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._program, self._templates = project.once(Program), project.once(Templates)
        self._entrances, parts = project.once(Entrances), project.once(SchemaParts)
        self._schema, self._packer = WatchedSchema(parts), Packer(parts)
        libraries = project.once(python_libraries).digest()
        setting = self._program.traits, self._schema.has_models, self._templates.exist, libraries
        self._records = Records(project, repr(setting))
        self._runs: dict[str, Run] = {}
        self._rendered: set[str] = set()
        self._spent = 0

    def observations(self) -> Observations:
        with deep_recursion(), self._schema.watching_fields():
            self._add_modules()
            # What is left are the templates that nothing renders.
            for path in self._templates.files if self._schema.has_models else ():
                if path not in self._rendered:
                    self._add(path)
        self._records.save(self._runs)
        # Fresh ones take the same way as kept ones, so that a warm scan equals a cold one.
        return KeptObservations(self._packer, [run.seen for run in self._runs.values()])

    def _add_modules(self) -> None:
        """Views first, as they know their rows best."""
        units = self._program.units
        views = {path: len(self._entrances.of_file(path).views) for path in units}
        sizes = {path: len(unit.functions) + views[path] for path, unit in units.items()}
        paths = sorted(sizes, key=lambda path: not views[path])
        # Files that shared a run which stay valid are likely to share it again.
        covered = {path for name in self._records.valid for path in name.split("\0")}
        stale = [path for path in paths if path not in covered]
        worth = sum(map(sizes.__getitem__, stale)) // _ROOTS_PER_WORKER
        budgets = _budgets([sizes[path] for path in paths])
        with closing(spread(self._run, stale, min(self._project.forks, worth))) as fresh:
            for path, budget in zip(paths, budgets, strict=True):
                if self._spent > budget:
                    break
                self._add(path, None if path in covered else next(fresh))
        # Where every file reaches most of the code, one run for the rest keeps the cost linear.
        if rest := "\0".join(paths[len(self._runs) :]):
            self._add(rest)

    def _add(self, name: str, made: _Made | None = None) -> None:
        if not (run := self._records.valid.get(name)):
            dependencies, names, seen, cost = made or self._run(name)
            run = Run(self._records.numbers_of(dependencies), names, seen, cost)
        self._runs[name] = run
        self._spent += run.cost
        if rendered := run.seen.get("rendered"):
            self._rendered |= self._packer.unpack("rendered", rendered)

    def _run(self, name: str) -> _Made:
        """The name is a path, or several joined by NUL."""
        reads = Reads()
        program = WatchedProgram(self._program, reads)
        templates = WatchedTemplates(self._templates, program, reads)
        self._schema.asked = reads.others
        machine = Interpreter(self._project, WebFrameworks(), program, templates, self._schema)
        for path in name.split("\0"):
            reads.others.add(("entrances", path))
            starts = InterpreterRoots(machine, self._entrances.of_file(path))
            machine.to_any_depth(partial(starts.run, path))
        seen = self._packer.pack(machine.seen)
        return reads.dependencies(), " ".join(sorted(reads.names)), seen, machine.calls_followed


def _budgets(sizes: list[int]) -> list[int]:
    """What may be spent before each file, by the number of roots in each."""
    most = _PER_ROOT * sum(sizes)
    return [_LEAST_BUDGET + min(most, _PER_ROOT_SO_FAR * n) for n in accumulate(sizes)]
