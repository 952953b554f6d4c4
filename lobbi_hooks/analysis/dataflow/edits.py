"""What an edit changes of a module as the solver sees it, in either language."""

import re
from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from lobbi_hooks.analysis.dataflow.terms import Function
from lobbi_hooks.languages import ir

ANY_CLASS = "<class>"
"""As a word that a file is searched for: the names and bases of all its classes."""
ANYWHERE = "~"
"""Starts such a word if it may be a part of a longer name."""
SIZE_STEP = 500
"""Of a function's size in bytes, which varies with its place, only the multiple of this counts."""

_BODY = msgspec.msgpack.Decoder(tuple[ir.Node, ...])
_LINES = ("line", "end_line", "first_line")
_NUMBERED = r"(?<=[#@])\d+"


class ModuleEdit(Struct, frozen=True):
    changed: set[frozenset[str]] = set()
    """A query is touched if it has noted all the names in one of these."""
    words: set[str] = set()
    """Those in the changed code, before and after."""
    numbers: dict[tuple[str, int], int] = {}
    """Today's `line` and `at` for each earlier one."""
    has_offsets: bool = False
    """As in a script, calls and some names are numbered from the start of the file."""

    def touches(self, names: frozenset[str], words: frozenset[str]) -> bool:
        parts = [word.removeprefix(ANYWHERE) for word in words if word.startswith(ANYWHERE)]
        return (
            any(map(names.issuperset, self.changed))
            or not self.words.isdisjoint(words)
            or any(part in word for part in parts for word in self.words)
        )

    def line(self, earlier: int) -> int:
        return self.numbers.get(("line", earlier), earlier)

    def at(self, earlier: int) -> int:
        return self.numbers.get(("at", earlier), earlier)

    def keeps(self, old: object, new: object) -> bool:
        """Whether some code has at most moved, with no line split or joined. If so, it is noted."""
        pairs: set[tuple[str, Any, Any]] = set()
        waiting = [] if old == new else [("", old, new)]
        for field, before, after in waiting:
            if field in _LINES:
                pairs.add(("line", before, after))
            elif self.has_offsets and (field == "at" or _is_renumbered(before, after)):
                pairs.add(("at", before, after))
            elif (parts := _paired(before, after)) is not None:
                waiting += parts
            elif before != after or type(before) is not type(after):
                return False
        numbers = {(kind, before): after for kind, before, after in pairs}
        if not len(pairs) == len(numbers) == len({(kind, after) for kind, _, after in pairs}):
            return False
        self.numbers.update(numbers)
        return True

    def add(self, owner: str, name: str, node: ir.Node, function: Function | None = None) -> None:
        """A definition has changed: one of the module's own, or a member of a class."""
        self.words.update(_words(msgspec.to_builtins(node, builtin_types=[bytes])))
        if not owner:
            self.changed.add(frozenset([name]))
            return
        names = [name]
        if function:
            stores = function.built.changes.get(function.receiver, ())
            names += (key for change in stores for key in change.keys[:1])
            names += (f"@{mark}" for mark in function.marks)
        self.changed.update(frozenset([owner, member]) for member in names)
        self.changed.add(frozenset([f"{owner}.*"]))
        self.words.add(f"def:{name}")


def _is_renumbered(old: object, new: object) -> bool:
    """As the name of a script's local or anonymous function may be."""
    if not (isinstance(old, str) and isinstance(new, str)):
        return False
    return old == new or re.sub(_NUMBERED, "", old) == re.sub(_NUMBERED, "", new)


def _paired(old: Any, new: Any) -> Iterable[tuple[str, Any, Any]] | None:
    """Their parts, each with the name of its field. None unless they have the same shape."""
    kind = type(old)
    if kind is not type(new):
        return None
    if kind is bytes and (len(old) - 1) // SIZE_STEP == (len(new) - 1) // SIZE_STEP:
        return [("", _BODY.decode(old), _BODY.decode(new))]
    if kind is dict:
        return [("", tuple(old.items()), tuple(new.items()))]
    if kind is tuple and len(old) == len(new):
        return zip(repeat(""), old, new)
    if isinstance(old, Struct):
        return zip(old.__struct_fields__, astuple(old), astuple(new), strict=True)
    return None


def _words(code: object) -> Iterator[str]:
    """The parts of every name and short text in it."""
    waiting = [code]
    for part in waiting:
        if isinstance(part, str):
            yield from re.split("[./#]", "_".join(part.split()))
        elif isinstance(part, bytes):
            waiting.append(msgspec.msgpack.decode(part))
        elif isinstance(part, list | tuple | dict):
            waiting += [*part, *(part.values() if isinstance(part, dict) else ())]
