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


def move_between(old: Unit, new: Unit) -> Move | None:
    """None if lines were joined, split or reordered, or if more than definitions changed."""
    lines = {(0, 0), (1, 1)}  # which stand for no line, and for the module
    (rest, before), (new_rest, after) = map(_taken_apart, (old, new))
    if not _is_alike(rest, new_rest, lines):
        return None
    changed: set[str] = set()
    for key in before.keys() | after.keys():
        own: _Lines = set()
        if _is_alike(before.get(key), after.get(key), own):
            lines |= own
        else:
            changed.update(key[1:])
    keeps_order = all(a < c and b < d for (a, b), (c, d) in pairwise(sorted(lines)))
    return Move(frozenset(changed), dict(lines)) if keeps_order else None


def variables_of(owner: str) -> str:
    """The name that stands for all the variables of a class, in their order."""
    return f"{_last(owner)}.*"


def _taken_apart(unit: Unit) -> tuple[Unit, dict[tuple[str, ...], object]]:
    """What must stay alike, and the definitions. A key is an identity, then the names to report."""
    parts: dict[tuple[str, ...], object] = {
        (f"def {symbol}", _last(symbol)): routine for symbol, routine in unit.functions.items()
    }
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


def _is_alike(old: Any, new: Any, lines: _Lines) -> bool:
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
