"""Calls whose results are used without an `await`, in either language."""

from enum import Enum

from msgspec import Struct


class Usage(Enum):
    TESTED = "tested"
    READ = "read"
    """As if it were its result: taken apart, compared, looped over or put in a text."""
    DROPPED = "dropped"
    UNSENT = "unsent"
    """It is a lazy query, and nothing runs it."""
    RETURNED = "returned"


class Unawaited(Struct, frozen=True, array_like=True):
    """It is a fault only if linking finds that the call gives a promise or a coroutine."""

    usage: Usage
    name: str
    """Of what is called, whatever it is imported as."""
    written: str
    line: int
    at: int
    """With `line`, where it ends in the IR."""
    reference: str | None = None
    in_async: bool = False
    declared: tuple[str, ...] = ()
    """The method as the receiver's type would declare it, such as `Store.save`."""
    taker: str = ""
    """The method that makes the call for each item, such as `forEach`."""
    needs_native: bool = False
    """A method is called on it, which a library's promise or query may well have."""

    @property
    def is_everyday_in_browsers(self) -> bool:
        """There a dropped promise is the usual style, and its failure ends no process."""
        return self.usage is Usage.DROPPED and not (self.taker and self.in_async)
