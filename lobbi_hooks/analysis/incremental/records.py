"""The runs of the tree that was judged last, and which of them stay valid."""

from collections.abc import Mapping, Sequence
from uuid import uuid4

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.incremental.answers import Answer, Answers
from lobbi_hooks.analysis.incremental.dependencies import PARTS
from lobbi_hooks.analysis.incremental.moves import Move, move_between
from lobbi_hooks.analysis.incremental.packing import Packed, with_lines_moved
from lobbi_hooks.analysis.program import UNITS
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.snapshot import EditedSnapshot

_MOST_PATCHED = 0.3
"""The share of the runs past which the whole record is written afresh."""


class Run(Struct, frozen=True, array_like=True):
    dependencies: list[int]
    """The numbers of their answers."""
    names: str
    """Of the definitions that it looked for, between spaces."""
    seen: Packed
    cost: int


class _Record(Struct, frozen=True, array_like=True):
    """The whole, or a patch to it: a commit writes only what differs from the whole."""

    stamp: str = ""
    versions: dict[str, str] = {}
    answers: dict[int, Answer] = {}
    runs: dict[str, Run | None] = {}
    """None where a patch withdraws one."""


class Records:
    def __init__(self, project: Project, setting: str) -> None:
        """`setting` spells out what every run depends on."""
        self._project, self._today = project, Answers(project)
        self._key = project.cache.key("runs", str(project.snapshot.root), setting)
        self._whole = self._read(self._key)
        patch = self._read(self._key + self._whole.stamp.encode())
        self._answers = self._whole.answers | patch.answers
        self._numbers = {answer.key: number for number, answer in self._answers.items()}
        self._new_keys: list[str] = []
        self._versions = patch.versions or self._whole.versions
        self._changes = self._ask_again()
        kept = self._whole.runs | patch.runs
        runs = {name: self._brought_forward(run) for name, run in kept.items() if run}
        self.valid = {name: run for name, run in runs.items() if run}

    def _read(self, key: bytes) -> _Record:
        data = self._project.cache.get([key]).get(key)
        return msgspec.msgpack.decode(data, type=_Record) if data else _Record()

    def _ask_again(self) -> dict[int, tuple[str, Move] | None]:
        """The answers that have changed, each with the edit if it may leave some runs valid."""
        altered = {source for source, _ in self._versions.items() ^ self._today.versions.items()}
        changes = {}
        for number, earlier in self._answers.items():
            if not earlier.sources or not altered.isdisjoint(earlier.sources):
                today = self._answers[number] = self._today.of(earlier.key)
                if today.text != earlier.text:
                    changes[number] = self._move(earlier)
        return changes

    def _move(self, earlier: Answer) -> tuple[str, Move] | None:
        kind, _, path = earlier.key.partition("\0")
        if kind != PARTS:
            return None
        old = self._project.earlier_facts(UNITS, path, earlier.text)
        new = self._project.facts(UNITS).get(path)
        move = move_between(old, new) if old and new else None
        return (path, move) if move else None

    def _brought_forward(self, run: Run) -> Run | None:
        changes = [self._changes[at] for at in self._changes.keys() & run.dependencies]
        if not changes:
            return run
        moves = dict(filter(None, changes))
        names = run.names.split()
        if None in changes or not all(move.changed.isdisjoint(names) for move in moves.values()):
            return None
        seen = with_lines_moved(run.seen, {path: move.lines for path, move in moves.items()})
        return None if seen is None else replace(run, seen=seen)

    def numbers_of(self, dependencies: Sequence[str]) -> list[int]:
        numbers = self._numbers
        for key in dependencies:
            if key not in numbers:
                numbers[key] = len(numbers)
                self._new_keys.append(key)
        return [numbers[key] for key in dependencies]

    def save(self, runs: Mapping[str, Run]) -> None:
        cache, whole, versions = self._project.cache, self._whole, self._today.versions
        # An edit that advice only tries must not displace what the next commit starts from.
        is_trial = isinstance(self._project.snapshot, EditedSnapshot) and cache.scratch is None
        is_same = (
            not self._changes and versions == self._versions and runs.keys() <= self.valid.keys()
        )
        if not cache.keeps or is_trial or is_same:
            return
        answers = self._answers | {self._numbers[k]: self._today.of(k) for k in self._new_keys}
        names = whole.runs.keys() | runs.keys()
        patched = {name: runs.get(name) for name in names if runs.get(name) != whole.runs.get(name)}
        if len(patched) > _MOST_PATCHED * len(runs):
            cache.put({self._key: msgspec.msgpack.encode(_afresh(versions, answers, runs))})
        else:
            differing = {
                n: answer for n, answer in answers.items() if answer != whole.answers.get(n)
            }
            patch = _Record("", versions, differing, patched)
            cache.put({self._key + whole.stamp.encode(): msgspec.msgpack.encode(patch)})


def _afresh(
    versions: dict[str, str], answers: Mapping[int, Answer], runs: Mapping[str, Run]
) -> _Record:
    """Without the answers that no run needs any more."""
    needed = set[int]().union(*(run.dependencies for run in runs.values()))
    numbers = {old: new for new, old in enumerate(sorted(needed))}
    renumbered: dict[str, Run | None] = {
        name: replace(run, dependencies=[*map(numbers.__getitem__, run.dependencies)])
        for name, run in runs.items()
    }
    return _Record(uuid4().hex, versions, {numbers[n]: answers[n] for n in numbers}, renumbered)
