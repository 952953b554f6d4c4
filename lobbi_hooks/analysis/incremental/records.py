"""The runs of the tree that was judged last, and which of them stay valid."""

from collections.abc import Iterable, Mapping

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.incremental.dependencies import PARTS, Digests
from lobbi_hooks.analysis.incremental.moves import Move, move_between
from lobbi_hooks.analysis.incremental.packing import with_lines_moved
from lobbi_hooks.analysis.program import UNITS
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.snapshot import EditedSnapshot


class Run(Struct, frozen=True, array_like=True):
    dependencies: list[int]
    """Their places in the list of all."""
    names: str
    """Of the functions that it looked for, between spaces."""
    seen: bytes
    cost: int


class _Stored(Struct, frozen=True, array_like=True):
    setting: str = ""
    digests: list[tuple[str, str] | None] = []
    """Each key with its answer. None keeps the place of one that no run asks any more."""
    runs: dict[str, Run] = {}


class Records:
    def __init__(self, project: Project, setting: str) -> None:
        """`setting` spells out what every run depends on."""
        self._project, self._setting = project, setting
        self._answer = Digests(project)
        self._key = project.cache.key("runs", str(project.snapshot.root))
        data = project.cache.get([self._key]).get(self._key)
        stored = msgspec.msgpack.decode(data, type=_Stored) if data else _Stored()
        if stored.setting != setting:
            stored = _Stored()
        self._dependencies = [one[0] if one else "" for one in stored.digests]
        self._places = {key: at for at, key in enumerate(self._dependencies)}
        self._changes = {
            at: self._move(*one)
            for at, one in enumerate(stored.digests)
            if one and self._answer(one[0]) != one[1]
        }
        runs = {name: self._brought_forward(run) for name, run in stored.runs.items()}
        self.valid = {name: run for name, run in runs.items() if run}

    def _move(self, key: str, earlier: str) -> tuple[str, Move] | None:
        """The module and its edit, if a changed answer may leave some runs valid."""
        kind, _, path = key.partition("\0")
        if kind != PARTS:
            return None
        old = self._project.earlier_facts(UNITS, path, earlier)
        new = self._project.facts(UNITS).get(path)
        move = move_between(old, new) if old and new else None
        return (path, move) if move else None

    def _brought_forward(self, run: Run) -> Run | None:
        changes = [self._changes[at] for at in self._changes.keys() & run.dependencies]
        if not changes:
            return run
        moves = dict(filter(None, changes))
        names = run.names.split()
        if None in changes or not all(one.changed.isdisjoint(names) for one in moves.values()):
            return None
        seen = with_lines_moved(run.seen, {path: one.lines for path, one in moves.items()})
        return replace(run, seen=seen) if seen else None

    def places_of(self, dependencies: Iterable[str]) -> list[int]:
        places = []
        for key in dependencies:
            if key not in self._places:
                self._places[key] = len(self._dependencies)
                self._dependencies.append(key)
            places.append(self._places[key])
        return places

    def save(self, runs: Mapping[str, Run]) -> None:
        cache = self._project.cache
        # An edit that advice only tries must not displace what the next commit starts from.
        is_trial = isinstance(self._project.snapshot, EditedSnapshot) and cache.scratch is None
        if cache.keeps and not is_trial and (self._changes or runs.keys() - self.valid.keys()):
            reads = set[int]().union(*(run.dependencies for run in runs.values()))
            digests = [
                (key, self._answer(key)) if at in reads else None
                for at, key in enumerate(self._dependencies)
            ]
            stored = _Stored(self._setting, digests, dict(runs))
            cache.put({self._key: msgspec.msgpack.encode(stored)})
