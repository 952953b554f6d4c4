"""How large a collection is and how long a loop, as far as one file shows."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import takewhile
from typing import Literal

from msgspec import Struct

from lobbi_hooks.languages.short_names import is_fixed, is_picked_by_hand
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView
from lobbi_hooks.models.loader import vocabulary

Holds = Literal["list", "tuple", "text", "hashed"]
HANDFUL = 20
_NAMESPACES = ("", "Object", "Array", "copy", "dict", "_")
_ADD_ONE = ("append", "push", "add", "unshift", "insert")
_GROW = (*_ADD_ONE, "extend", "update", "set", "splice")
# They part the few pieces of an option, a name or a path.
_SEPARATORS = ("+", ".", "/", ":", ";", "|")
_DEEPEST = 6


class SizedLoop(Struct, frozen=True):
    node: Part
    """Where it is written."""
    parts: frozenset[Part]
    """What each turn binds and runs."""
    source: Part | None
    """What it goes through; None where only a condition ends it."""
    is_retry: bool = False
    """It counts attempts, and may end at any of them."""
    variables: tuple[Part, ...] = ()
    """The names that it binds for each turn."""
    test: Part | None = None
    """The condition of a `while`."""


class Sizes(ABC):
    def __init__(self, code: SyntaxView) -> None:
        self.code = code
        # Many ways lead to one collection, so each of these is worked out once.
        self.is_few = cache(self._is_few)
        self.growers = cache(self._growers)
        self.many: dict[tuple[Part, int], bool] = {}
        """What `may_be_many` has said, by the node and the depth."""

    @abstractmethod
    def loops(self, node: Part) -> Iterator[SizedLoop]:
        """Those that may run it more than once, innermost first, within its own function."""

    @abstractmethod
    def holds(self, node: Part) -> Holds | None:
        """None where the file does not show it."""

    @abstractmethod
    def _binders(self, name: Part) -> Iterable[Part]:
        """The places that may give a variable its value."""

    @abstractmethod
    def _made_from(self, node: Part) -> Part | None:
        """The collection that syntax other than a call copies, filters or maps."""

    @abstractmethod
    def _pieces(self, node: Part) -> list[Part]:
        """The collections that it joins, or that it is one of."""

    @abstractmethod
    def _spelled_size(self, node: Part) -> int | None:
        """Of a literal, a range or a slice."""

    def is_long(self, loop: SizedLoop) -> bool:
        return not self._is_short(loop, 0)

    def long_loops(self, node: Part) -> Iterator[SizedLoop]:
        """Those that may take more than a handful of turns."""
        return filter(self.is_long, self.loops(node))

    def _is_short(self, loop: SizedLoop, depth: int) -> bool:
        if loop.is_retry or loop.source is None:
            return loop.is_retry
        return self.is_few(loop.source, depth) or is_picked_by_hand(self.name_of(loop.source))

    def lineage(self, node: Part) -> Iterator[Part]:
        """It, and in turn each collection that it is made from and is no larger than."""
        part: Part | None = node
        for _ in range(2 * _DEEPEST):
            if part is None:
                return
            yield part
            call, origin = self.code.calls.get(part), self.code.origin(part)
            if origin is not None:
                part = origin.values[0] if origin.is_plain and origin.values else None
            else:
                part = self._source_of(call) if call else self._made_from(part)

    def _source_of(self, call: Call) -> Part | None:
        if call.method not in vocabulary().size_keeping_calls:
            return None
        is_function = self.code.written(call.receiver) in _NAMESPACES
        given = self.code.positional(call)
        if call.receiver is not None and (not is_function or not given):
            return call.receiver
        return (
            given[-1 if call.method in ("map", "filter") and not call.receiver else 0]
            if given
            else None
        )

    def size(self, node: Part) -> int | None:
        """How many items it has at most, where the file says so."""
        for part in self.lineage(node):
            if self.growers(part):
                return None
            # One that starts empty is there to be filled.
            if size := self._spelled_size(part):
                return size
        return None

    def _is_few(self, node: Part, depth: int = 0) -> bool:
        """It has a handful of items, or as many as the program or its settings list."""
        if (size := self.size(node)) is not None:
            return size <= HANDFUL
        for part in self.lineage(node):
            if self._is_fixed(part):
                return True
            if growers := self.growers(part):
                return depth < 2 and self._stays_few(part, growers, depth + 1)
            if depth < 2 and (pieces := self._pieces(part) or self._field_values(part)):
                return all(self.is_few(piece, depth + 1) for piece in pieces)
        return False

    def _field_values(self, part: Part) -> list[Part]:
        """All that an attribute of `self` or `this` is given, if nothing adds to it."""
        code, written = self.code, self.code.written(part)
        owner, _, name = written.partition(".")
        if owner not in ("self", "cls", "this"):
            return []
        method = code.function_of(part)
        outside = code.function_of(method) if method else None
        adders = code.calls_of(_GROW)
        is_grown = any(code.written(call.receiver) == written for call in adders)
        return [
            store.value
            for store in (() if is_grown else code.stores)
            if code.written(store.target)
            == (name if code.function_of(store.node) is outside else written)
        ]

    def _is_fixed(self, part: Part) -> bool:
        code, written = self.code, self.code.written(part)
        origin = code.origin(part)
        if is_fixed(written, is_parameter=origin is not None and origin.kind == "parameter"):
            return True
        if call := code.calls.get(part):
            # A dictionary that another module hands out by name is a table of the program's.
            if call.method == "items" and (table := code.origin(call.receiver)):
                return table.kind == "import"
            is_spelled = isinstance(code.literal(call.receiver), str)
            is_option = code.literal(code.argument(call, 0)) in _SEPARATORS
            return call.method == "split" and (is_spelled or is_option)
        # Where the file shows how the list is made, that tells more than its capitals do.
        return written.rpartition(".")[2][:1].isupper() and self.holds(part) != "list"

    def _growers(self, part: Part) -> list[Call]:
        """The calls that add to a variable."""
        code, name = self.code, self.code.written(part)
        if code.origin(part) is None or not code.is_changed(part):
            return []
        binders = set(self._binders(part))
        calls = code.calls_of(_GROW)
        own = (call for call in calls if code.written(call.receiver) == name)
        return [call for call in own if not binders.isdisjoint(self._binders(call.receiver))]

    def _stays_few(self, name: Part, growers: list[Call], depth: int) -> bool:
        origin = self.code.origin(name)
        if origin is None or origin.kind != "local" or not origin.values:
            return False
        starts = all(
            self._spelled_size(value) is not None or self.is_few(value, depth)
            for value in origin.values
        )
        return starts and all(
            call.method in _ADD_ONE
            and self.code.function_of(call.node) is origin.owner
            and self._is_seldom_run(call.node, depth)
            for call in growers
        )

    def _is_seldom_run(self, node: Part, depth: int) -> bool:
        """Only short loops are around it, or it takes note of a failure."""
        around = takewhile(
            lambda ancestor: ancestor is not self.code.function_of(node), self.code.ancestors(node)
        )
        is_handling = any(
            isinstance(outer, ast.ExceptHandler) or getattr(outer, "kind", "") == "catch_clause"
            for outer in around
        )
        return is_handling or all(self._is_short(loop, depth) for loop in self.loops(node))

    def name_of(self, node: Part | None, otherwise: str = "the collection") -> str:
        """What the code calls a collection, or the one that it is made from."""
        names = (self.code.written(part) for part in self.lineage(node)) if node else ()
        return next(
            (name for name in names if name and "(" not in name and name[-1] != "]"), otherwise
        )

    def each_turn(self, loop: SizedLoop) -> str:
        """For a message: `for each of orders`."""
        name = self.name_of(loop.source, "") or self.code.written(loop.source)
        is_telling = name not in ("", "range()") and "[" not in name
        return f"for each of {name}" if is_telling else "on each turn of a loop"

    def bound(self, *collections: Part | None) -> str:
        """What is known to limit them, such as `at most 50 items in rows`."""
        sizes = (
            (self.size(collection), self.name_of(collection, "the loop"))
            for collection in collections
            if collection
        )
        return ", ".join(f"at most {size:,} items in {name}" for size, name in sizes if size)
