"""What an edit changes of a script, if that is only which functions it has and what they do."""

from collections.abc import Container
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from lobbi_hooks.analysis.dataflow.building import Vocabulary, module_function
from lobbi_hooks.analysis.dataflow.edits import ModuleEdit
from lobbi_hooks.analysis.dataflow.terms import Function
from lobbi_hooks.languages import ir

_BODY = msgspec.msgpack.Decoder(tuple[ir.Node, ...])
_EMPTY = msgspec.msgpack.encode([])


def outermost(module: Function) -> dict[str, Function]:
    """Its functions, by names that stay the same when code moves."""
    found: dict[str, Function] = {}
    for function in module.built.inner:
        symbol, _, offset = function.routine.symbol.partition("@")
        found[f"{module.path}:{symbol}{f'@{len(found)}' if offset else ''}"] = function
    return found


def any_edit_of(path: str) -> str:
    """As a name that a query depends on. Any edit may move the offsets in a script."""
    return f"{path}@"


def edit_between(
    path: str, old: ir.Routine, new: ir.Routine, words: Vocabulary
) -> ModuleEdit | None:
    before, after = module_function(path, old, words), module_function(path, new, words)
    edit = ModuleEdit({frozenset([any_edit_of(path)])}, has_offsets=True)
    if not edit.keeps(_skeleton(before, after, edit), _skeleton(after, before, edit)):
        return None
    functions = outermost(before), outermost(after)
    for key in functions[0] | functions[1]:
        both = [version[key] for version in functions if key in version]
        if len(both) == 2 and edit.keeps(both[0].routine, both[1].routine):
            continue
        edit.changed.add(frozenset([key]))
        if not all(_add(edit, function) for function in both):
            return None
    return edit


def _add(edit: ModuleEdit, function: Function) -> bool:
    """False if the rest of its module can tell without calling it."""
    shared = function.outer.built.shared if function.outer else []
    earlier, inner = len(shared), list(function.within())
    owner = function.owner.name if function.owner else ""
    edit.add(owner, function.name, function.routine, function)
    edit.words.update(name for part in inner for site in part.flow.sites for name in site.mentions)
    return len(shared) == earlier and not any(part.flow.classes for part in inner)


def _skeleton(module: Function, other: Function, edit: ModuleEdit) -> object:
    """Its own level, without the bodies of functions, and without those that the other lacks."""
    kept = []
    for statement in _BODY.decode(module.routine.body):
        names = _defined_by(statement)
        if names and other.built.variables.keys().isdisjoint(names):
            edit.changed.update(frozenset([name]) for name in names)
        else:
            kept.append(statement)
    shared = {function.routine.symbol for function in other.built.inner}
    return _hollowed(tuple(kept), shared)


def _defined_by(statement: ir.Node) -> list[str] | None:
    """None unless it only names functions and exports them."""
    match statement:
        case ir.Assign(ir.Local(name), ir.Routine() | ir.Operation("live")):
            return [name]
        case ir.Operation("sequence", parts):
            names = list(map(_defined_by, parts))
            return None if None in names else [name for its in names for name in its or ()]
    return [] if isinstance(statement, ir.Constant) else None


def _hollowed(part: Any, shared: Container[str]) -> Any:
    if isinstance(part, ir.Routine):
        return replace(part, body=_EMPTY)
    if isinstance(part, ir.Class):
        members = {
            name: member
            for name, member in part.members.items()
            if not isinstance(member, ir.Routine) or member.symbol in shared or "@" in member.symbol
        }
        part = replace(part, members=members)
    if isinstance(part, Struct):
        return type(part)(*_hollowed(astuple(part), shared))
    if isinstance(part, dict):
        return {key: _hollowed(value, shared) for key, value in part.items()}
    return tuple(_hollowed(item, shared) for item in part) if type(part) is tuple else part
