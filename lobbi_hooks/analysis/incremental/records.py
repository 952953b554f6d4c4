"""The runs of the tree that was judged last, and which of them still stand."""

from collections.abc import Iterable, Mapping

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.incremental.moves import Move, move_between
from lobbi_hooks.analysis.incremental.packing import with_lines_moved
from lobbi_hooks.analysis.incremental.watching import PARTS, Answers
from lobbi_hooks.analysis.program import UNITS
from lobbi_hooks.project.project import Project


class Run(Struct, frozen=True, array_like=True):
    questions: list[int]
    """Their places in the list of all."""
    names: str
    """Of the functions that it looked for, between spaces."""
    seen: bytes
    cost: int


class _Stored(Struct, frozen=True, array_like=True):
    setting: str = ""
    answers: list[tuple[str, str] | None] = []
    """Each question with its answer. None keeps the place of one that no run asks any more."""
    runs: dict[str, Run] = {}


class Records:
    def __init__(self, project: Project, setting: str) -> None:
        """`setting` spells out what every run depends on."""
        self._project, self._setting = project, setting
        self._answer = Answers(project)
        self._key = project.cache.key("runs", str(project.snapshot.root))
        data = project.cache.get([self._key]).get(self._key)
        stored = msgspec.msgpack.decode(data, type=_Stored) if data else _Stored()
        if stored.setting != setting:
            stored = _Stored()
        self._questions = [one[0] if one else "" for one in stored.answers]
        self._places = {question: at for at, question in enumerate(self._questions)}
        self._changes = {
            at: self._move(*one)
            for at, one in enumerate(stored.answers)
            if one and self._answer(one[0]) != one[1]
        }
        runs = {name: self._brought_forward(run) for name, run in stored.runs.items()}
        self.standing = {name: run for name, run in runs.items() if run}

    def _move(self, question: str, earlier: str) -> tuple[str, Move] | None:
        """The module and its edit, if a changed answer may leave some runs standing."""
        kind, _, path = question.partition("\0")
        if kind != PARTS:
            return None
        old = self._project.earlier_facts(UNITS, path, earlier)
        new = self._project.facts(UNITS).get(path)
        move = move_between(old, new) if old and new else None
        return (path, move) if move else None

    def _brought_forward(self, run: Run) -> Run | None:
        changes = [self._changes[at] for at in self._changes.keys() & run.questions]
        if not changes:
            return run
        moves = dict(filter(None, changes))
        names = run.names.split()
        if None in changes or not all(one.changed.isdisjoint(names) for one in moves.values()):
            return None
        seen = with_lines_moved(run.seen, {path: one.lines for path, one in moves.items()})
        return replace(run, seen=seen) if seen else None

    def places_of(self, questions: Iterable[str]) -> list[int]:
        places = []
        for question in questions:
            if question not in self._places:
                self._places[question] = len(self._questions)
                self._questions.append(question)
            places.append(self._places[question])
        return places

    def save(self, runs: Mapping[str, Run]) -> None:
        if self._project.cache.keeps and (self._changes or runs.keys() - self.standing.keys()):
            asked = set[int]().union(*(run.questions for run in runs.values()))
            answers = [
                (question, self._answer(question)) if at in asked else None
                for at, question in enumerate(self._questions)
            ]
            stored = _Stored(self._setting, answers, dict(runs))
            self._project.cache.put({self._key: msgspec.msgpack.encode(stored)})
