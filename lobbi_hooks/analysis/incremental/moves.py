"""What an edit did to a module: which definitions it changed, and where the rest now stands."""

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
    """The last names of what was added, removed or altered, and `variables_of` their classes."""
    lines: dict[int, int]
    """Today's number for each earlier line of all the rest."""
    bodies: bytes
    """The encoded code of the changed definitions, before and after."""

    def touches(self, names: frozenset[str], words: frozenset[str]) -> bool:
        is_named = not self.changed.isdisjoint(names)
        return is_named or any(word.encode() in self.bodies for word in words)


def move_between(old: Unit, new: Unit, *, of_declarations: bool = False) -> Move | None:
    """None if lines were joined, split or reordered, or if more than functions changed.

    With `of_declarations`, classes and variables may change too.
    """
    lines = {(0, 0), (1, 1)}  # which stand for no line, and for the module
    (rest, before), (new_rest, after) = (_taken_apart(unit, of_declarations) for unit in (old, new))
    if not is_alike(rest, new_rest, lines):
        return None
    changed, bodies = set[str](), b""
    for key in before.keys() | after.keys():
        own: _Lines = set()
        if is_alike(before.get(key), after.get(key), own):
            lines |= own
        else:
            changed.update(key[1:])
            bodies += msgspec.msgpack.encode([before.get(key), after.get(key)])
    keeps_order = all(a < c and b < d for (a, b), (c, d) in pairwise(sorted(lines)))
    return Move(frozenset(changed), dict(lines), bodies) if keeps_order else None


def variables_of(owner: str) -> str:
    """The name that stands for all the variables of a class, in their order."""
    return f"{_last(owner)}.*"


def _taken_apart(unit: Unit, declarations: bool) -> tuple[Unit, dict[tuple[str, ...], object]]:
    """What must stay alike, and the definitions. A key is an identity, then the names to report."""
    parts: dict[tuple[str, ...], object] = {
        (f"def {symbol}", _last(symbol)): routine for symbol, routine in unit.functions.items()
    }
    if not declarations:
        return replace(unit, functions={}), parts
    parts |= {(name, name): variable for name, variable in unit.variables.items()}
    for owner, body in unit.classes.items():
        every = variables_of(owner)
        parts[f"class {owner}", _last(owner)] = replace(body, variables={}, setters={})
        parts[f"order {owner}", every] = tuple(body.variables)
        parts |= {(owner, name, every): variable for name, variable in body.variables.items()}
        parts |= {(f"self {owner}", name): methods for name, methods in body.setters.items()}
    return replace(unit, functions={}, classes={}, variables={}), parts


def _last(symbol: str) -> str:
    return symbol.rpartition(".")[2]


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
