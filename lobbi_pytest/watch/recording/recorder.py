"""Counting queries and blocking calls during each test, and keeping the peak of each."""

import itertools
from types import FrameType

from lobbi_pytest.watch.recording.marks import Marks
from lobbi_pytest.watch.recording.stacks import Stack, Stacks
from lobbi_pytest.watch.recording.statements import Statements
from lobbi_pytest.watch.records import Event, Line, Log, Peak, Place, Relation, Sighting

_MOST_STATEMENTS = 2000
"""In one call. Only SQL with made-up names has more."""


class _Tally:
    """One statement, from one stack, in one request or call."""

    def __init__(self, stack: Stack) -> None:
        self.numbers = itertools.count(2)  # threads may share it, and `next` is atomic
        self.calls = tuple(stack.calls.values())
        self.operation = stack.operation
        self.loops: tuple[int, ...] = ()
        self.relation: Relation | None = None
        self.is_set_up: bool | None = None

    def follow(self, stack: Stack) -> None:
        """Note the innermost call that has lasted since the last time: the loop is in it."""
        before, self.calls = self.calls, tuple(stack.calls.values())
        self.operation = stack.operation
        lasting = (at for at, number in enumerate(before) if number == self.calls[at])
        loop = next(lasting, len(before) - 1)
        if loop not in self.loops:
            self.loops = tuple(sorted((*self.loops, loop)))


class Recorder:
    def __init__(self, log: Log, stacks: Stacks, marks: Marks) -> None:
        self.stacks = stacks
        self.is_on = False
        self._log = log
        self._marks = marks
        self._statements = Statements()
        self._numbers: dict[Sighting, int] = {}
        self._first_operations: dict[Sighting, str] = {}
        self._origins: set[Line] = set()
        self._sees_queries = False

    def start(self) -> None:
        self.is_on = True

    def stop(self, test: str) -> None:
        self.is_on = False
        numbers, self._numbers = self._numbers, {}
        self._first_operations = {}
        origins, self._origins = tuple(sorted(self._origins)), set()
        self._marks.release()
        for sighting, number in list(numbers.items()):
            # Where the database is a mock, no query repeats and nothing follows from it.
            if sighting.event != Event.ITERATIONS or self._sees_queries:
                self._log.add(sighting._replace(origins=origins), Peak(number, test))
        self._sees_queries = False

    def query(self, sql: object, *, is_batch: bool = False) -> None:
        if not self.is_on:
            return
        self._sees_queries = True
        stack = self.stacks.nearest()
        if not stack.calls or not stack.outermost or not (statement := self._statements.of(sql)):
            return
        places, tallies = tuple(stack.calls), stack.outermost.notes
        if len(tallies) >= _MOST_STATEMENTS and (places, statement.key) not in tallies:
            return
        first = _Tally(stack)
        tally: _Tally = tallies.setdefault((places, statement.key), first)
        # One flush, cascade or bulk operation is one request, however the ORM cuts it up.
        if tally is first or (stack.operation is not None and stack.operation == tally.operation):
            return
        if tally.is_set_up is None:
            tally.is_set_up = self.stacks.is_in_set_up()
        if tally.is_set_up:
            return
        number = next(tally.numbers)
        tally.follow(stack)
        if number == 2:
            tally.relation = self.stacks.relation()
        sighting = Sighting(
            Event.REPEAT,
            places,
            statement.what,
            loops=tally.loops,
            relation=tally.relation,
            is_doubtful=is_batch or statement.is_batch,
        )
        self._numbers[sighting] = max(number, self._numbers.get(sighting, 0))

    def iteration(self, frame: FrameType, loop: Place) -> None:
        """An iteration of a finding's loop begins in this frame."""
        notes = self._marks.of(frame).notes
        notes[loop] = iterations = notes.get(loop, 0) + 1
        if iterations == 2:
            self.iterated(loop)

    def iterated(self, loop: Place) -> None:
        if self.is_on and not (stack := self.stacks.here()).is_set_up:
            self._numbers[Sighting(Event.ITERATIONS, (loop, *stack.calls))] = 2

    def passed(self, origin: Line) -> None:
        self._origins.add(origin)

    def stall(self, sighting: Sighting, operation: str) -> None:
        """One call may block in many operations, so only those like its first are counted."""
        if self.stacks.is_in_set_up():
            return
        if self._first_operations.setdefault(sighting, operation) == operation:
            self._numbers[sighting] = self._numbers.get(sighting, 0) + 1
