"""Each file's observations, from the cache if they still stand and else from the interpreter."""

from contextlib import closing
from itertools import accumulate
from typing import Any

import msgspec
from msgspec import Struct

from lobbi_hooks.analysis.flow.effects import Observations
from lobbi_hooks.analysis.flow.interpreter import Interpreter
from lobbi_hooks.analysis.flow.templates import Templates
from lobbi_hooks.analysis.frameworks import WebFrameworks
from lobbi_hooks.analysis.incremental.packing import Packer
from lobbi_hooks.analysis.incremental.watching import (
    Answers,
    Asked,
    WatchedProgram,
    WatchedTemplates,
)
from lobbi_hooks.analysis.program import Program
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.analysis.starts import Entrances, Starts
from lobbi_hooks.project.extraction import deep_recursion
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.workers import spread

_LEAST_BUDGET, _PER_FUNCTION, _PER_FUNCTION_SO_FAR = 3000, 7, 20
"""How many calls separate runs may follow. Django applications need 2 to 6 for each function."""
_FUNCTIONS_PER_WORKER = 250


class _Run(Struct, frozen=True, array_like=True):
    questions: list[int]
    """Their places in the list of all."""
    seen: bytes
    cost: int


class _Stored(Struct, frozen=True, array_like=True):
    """The runs of the tree that was judged last."""

    setting: str = ""
    """What every run depends on."""
    answers: list[tuple[str, str] | None] = []
    """Each question with its answer. None keeps the place of one that no run asks any more."""
    runs: dict[str, _Run] = {}


_Made = tuple[list[str], bytes, int]
"""A run as a worker returns it, with its questions spelled out."""


class Runs:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._program, self._templates = project.once(Program), project.once(Templates)
        self._schema, self._entrances = project.once(Schema), project.once(Entrances)
        self._packer = Packer(self._schema)
        self._answer = Answers(project)
        self._key = project.cache.key("runs", str(project.snapshot.root))
        self._setting = (
            f"{self._packer.schema_digest()} {self._program.traits} {self._templates.exist}"
        )
        self._questions: list[str] = []
        self._places: dict[str, int] = {}
        self._standing = self._load()
        self._runs: dict[str, _Run] = {}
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
        self._save()
        return total

    def _add_modules(self, total: Observations) -> None:
        """Views first, as they know their rows best."""
        sizes = {path: len(unit.functions) for path, unit in self._program.units.items()}
        paths = sorted(sizes, key=lambda path: not self._entrances.of_file(path).views)
        # Files that shared a run which still stands are likely to share it again.
        covered = {path for name in self._standing for path in name.split("\0")}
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
        if not (run := self._standing.get(name)):
            questions, seen, cost = made or self._run(name)
            run = _Run(list(map(self._place, questions)), seen, cost)
        self._runs[name] = run
        self._spent += run.cost
        # Fresh ones take the same way as kept ones, so that a warm scan equals a cold one.
        _merge(vars(total), vars(self._packer.unpack(run.seen)))

    def _place(self, question: str) -> int:
        if question not in self._places:
            self._places[question] = len(self._questions)
            self._questions.append(question)
        return self._places[question]

    def _run(self, name: str) -> _Made:
        """The name is a path, or several joined by NUL."""
        asked = Asked()
        program = WatchedProgram(self._program, asked)
        templates = WatchedTemplates(self._templates, program, asked)
        machine = Interpreter(self._project, WebFrameworks(), program, templates)
        for path in name.split("\0"):
            asked.others.add(("entrances", path))
            Starts(machine, self._entrances.of_file(path)).run(path)
        return asked.questions(), self._packer.pack(machine.seen), machine.calls_followed

    def _load(self) -> dict[str, _Run]:
        data = self._project.cache.get([self._key]).get(self._key)
        stored = msgspec.msgpack.decode(data, type=_Stored) if data else _Stored()
        if stored.setting != self._setting:
            return {}
        self._questions = [one[0] if one else "" for one in stored.answers]
        self._places = {question: at for at, question in enumerate(self._questions)}
        answers = enumerate(stored.answers)
        changed = {at for at, one in answers if one and self._answer(one[0]) != one[1]}
        return {path: run for path, run in stored.runs.items() if changed.isdisjoint(run.questions)}

    def _save(self) -> None:
        if self._project.cache.keeps and self._runs.keys() - self._standing.keys():
            asked = set[int]().union(*(run.questions for run in self._runs.values()))
            answers = [
                (question, self._answer(question)) if at in asked else None
                for at, question in enumerate(self._questions)
            ]
            stored = _Stored(self._setting, answers, self._runs)
            self._project.cache.put({self._key: msgspec.msgpack.encode(stored)})


def _budgets(sizes: list[int]) -> list[int]:
    """What may be spent before each file, by the number of functions in each."""
    most = _PER_FUNCTION * sum(sizes)
    return [_LEAST_BUDGET + min(most, _PER_FUNCTION_SO_FAR * n) for n in accumulate(sizes)]


def _merge(total: dict[Any, Any], part: dict[Any, Any]) -> None:
    for key, value in part.items():
        if key not in total or value is None:
            total[key] = value
        elif isinstance(value, dict):
            _merge(total[key], value)
        elif isinstance(value, set):
            total[key] |= value
        else:
            total[key] += value
