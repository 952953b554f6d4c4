"""Memoising queries that may depend on themselves, or on chains too long for the stack."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

Answer = TypeVar("Answer")

_DEEPEST, _MOST_ROUNDS, _BUDGETS = 120, 4, 6


class _TooDeepError(Exception):
    """Its arguments are a query that must be answered first, and how."""


class Fixpoint:
    """A query that meets itself gets its answer of the round before, until none changes."""

    def __init__(self, budget: int) -> None:
        """Each `solve` may take `budget` steps, and all together a few times as many."""
        self.is_whole = True
        """No query has had to make do with its first guess for want of steps."""
        self._budget = self._steps_left = budget
        self._reserve = budget * _BUDGETS
        self.final: dict[Hashable, Any] = {}
        self._provisional: dict[Hashable, Any] = {}
        self._earlier: dict[Hashable, Any] = {}
        self._active: dict[Hashable, None] = {}
        self._guesses: dict[Hashable, Any] = {}
        self._doubts = 0
        """How often an answer was used that may yet change."""
        self._depth = 0

    def ask(self, key: Hashable, compute: Callable[[], Answer], first_guess: Answer) -> Answer:
        if key in self.final:
            return cast("Answer", self.final[key])
        if key in self._provisional:
            self._doubts += 1
            return cast("Answer", self._provisional[key])
        if key in self._active:
            self._doubts += 1
            return cast(
                "Answer", self._guesses.setdefault(key, self._earlier.get(key, first_guess))
            )
        if self._steps_left <= 0:
            self._doubts += 1
            return first_guess
        if self._depth >= _DEEPEST:
            raise _TooDeepError(key, compute, first_guess)
        doubts = self._doubts
        self._steps_left -= 1
        self._active[key] = None
        self._depth += 1
        try:
            answer = compute()
        finally:
            self._depth -= 1
            del self._active[key]
        (self.final if doubts == self._doubts else self._provisional)[key] = answer
        return answer

    @property
    def is_spent(self) -> bool:
        """The last `solve` ran out of steps."""
        return self._steps_left <= 0

    def spend(self, steps: int) -> bool:
        """For work that is no query. False if the budget does not cover it."""
        self._steps_left -= steps
        self._doubts += self._steps_left <= 0
        return self._steps_left > 0

    def solve(self, compute: Callable[[], Answer]) -> Answer:
        granted = self._steps_left = min(self._budget, self._reserve)
        for _ in range(_MOST_ROUNDS):
            self._earlier |= self._provisional
            self._provisional, self._guesses = {}, {}
            answer = self._unstacked(compute)
            if self._steps_left <= 0 or all(
                _is_same(self._provisional.get(key, guess), guess)
                for key, guess in self._guesses.items()
            ):
                break
        self._reserve -= granted - self._steps_left
        if self._steps_left > 0:
            self.final |= self._provisional
        else:
            self.is_whole = False
        self._provisional = {}
        return answer

    def _unstacked(self, compute: Callable[[], Answer]) -> Answer:
        """Answer the deepest query first, and then try again those that waited for it."""
        waiting: list[tuple[Any, ...]] = []
        while True:
            self._active = dict.fromkeys(query[0] for query in waiting[:-1])
            try:
                if not waiting:
                    return compute()
                self.ask(*waiting[-1])
                waiting.pop()
            except _TooDeepError as deeper:
                waiting.append(deeper.args)


def _is_same(answer: Any, guess: Any) -> bool:
    """Of a dictionary only the keys count: its values explain, and may grow for ever."""
    return bool(answer.keys() == guess.keys() if isinstance(answer, dict) else answer == guess)
