"""What an edit did to a module: which functions it changed, and where the rest now stands."""

from itertools import pairwise
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.languages.ir import Node
from lobbi_hooks.languages.python.unit import Unit

_BODY = msgspec.msgpack.Decoder(tuple[Node, ...])
_LINE_FIELDS = ("line", "end_line", "first_line")
_Lines = set[tuple[int, int]]


class Move(Struct, frozen=True):
    changed: frozenset[str]
    """The last names of the functions that were added, removed or altered."""
    lines: dict[int, int]
    """Today's number for each earlier line of all the rest."""
    bodies: bytes
    """The encoded code of the changed functions, before and after."""

    def touches(self, names: frozenset[str], words: frozenset[str]) -> bool:
        is_named = not self.changed.isdisjoint(names)
        return is_named or any(word.encode() in self.bodies for word in words)


def move_between(old: Unit, new: Unit) -> Move | None:
    """None if more than functions changed, or if lines were joined, split or reordered."""
    lines = {(0, 0), (1, 1)}  # which stand for no line, and for the module
    if not is_alike(replace(old, functions={}), replace(new, functions={}), lines):
        return None
    changed, bodies = set(), b""
    for symbol in old.functions.keys() | new.functions.keys():
        own: _Lines = set()
        if is_alike(old.functions.get(symbol), new.functions.get(symbol), own):
            lines |= own
        else:
            changed.add(symbol.rpartition(".")[2])
            bodies += msgspec.msgpack.encode([unit.functions.get(symbol) for unit in (old, new)])
    keeps_order = all(a < c and b < d for (a, b), (c, d) in pairwise(sorted(lines)))
    return Move(frozenset(changed), dict(lines), bodies) if keeps_order else None


def is_alike(old: Any, new: Any, lines: _Lines) -> bool:
    """Equal but for their lines, which are noted in pairs."""
    waiting = [(old, new)]
    for old, new in waiting:
        kind = type(old)
        if kind is not type(new):
            return False
        if kind is bytes:
            waiting.append((_BODY.decode(old), _BODY.decode(new)))
        elif kind is dict:
            waiting.append((tuple(old.items()), tuple(new.items())))
        elif kind is tuple and len(old) == len(new):
            waiting += zip(old, new, strict=True)
        elif isinstance(old, Struct):
            for name in old.__struct_fields__:
                pair = getattr(old, name), getattr(new, name)
                (lines.add if name in _LINE_FIELDS else waiting.append)(pair)
        elif old != new:
            return False
    return True
