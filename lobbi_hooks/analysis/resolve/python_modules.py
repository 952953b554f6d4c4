"""A Python module as the solver sees it, and what an edit changes of that."""

import msgspec
from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow.building import module_function
from lobbi_hooks.analysis.dataflow.edits import ANY_CLASS, ModuleEdit
from lobbi_hooks.analysis.dataflow.program import FlowProgram
from lobbi_hooks.analysis.dataflow.terms import Class, Function
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.python.unit import Unit, Variable

_Key = tuple[str, ...]
"""The classes around a definition, and its name."""


def module_body(unit: Unit) -> list[ir.Node]:
    """A module as the assignments of its definitions."""
    body: list[ir.Node] = []
    for name, node in _members(unit, "", unit.variables).items():
        is_typed = isinstance(node, ir.Operation) and node.operator == "field"
        body.append(
            ir.Assign(ir.Local(name), *getattr(node, "operands", ()) if is_typed else [node])
        )
    return [*body, *unit.unnamed]


def _members(unit: Unit, owner: str, variables: dict[str, Variable]) -> dict[str, ir.Node]:
    members: dict[str, ir.Node] = {
        name: ir.Operation("field", (variable.value, variable.annotation), variable.line)
        if variable.annotation
        else variable.value
        for name, variable in variables.items()
    }
    for symbol, routine in unit.functions.items():
        if symbol.rpartition(".")[0] == owner:
            members[symbol.rpartition(".")[2]] = routine
    for symbol, body in unit.classes.items():
        if symbol.rpartition(".")[0] == owner:
            inner = _members(unit, symbol, body.variables)
            inner |= (
                {"<table>": ir.LITERAL} if body.keywords.get("table") == ir.Constant(True) else {}
            )
            members[symbol.rpartition(".")[2]] = ir.Class(
                symbol, body.bases, inner, body.line, body.decorators
            )
    return members


def edit_between(old: Unit, new: Unit, program: FlowProgram) -> ModuleEdit | None:
    """None if definitions were reordered."""
    before, after = _definitions(old), _definitions(new)
    if [key for key in before if key in after] != [key for key in after if key in before]:
        return None
    edit = ModuleEdit()
    changed = {key for key in before | after if not edit.keeps(before.get(key), after.get(key))}
    owners = {key[:-1] for key in changed if key[:-1] in before and key[:-1] in after}
    changed |= {key for key in owners if _kind(before, key, program) != _kind(after, key, program)}
    # With a class, all that is in it has changed.
    for key, node in (*before.items(), *after.items()):
        if any(key[: depth + 1] in changed for depth in range(len(key))):
            _add(edit, key, node, program)
    return edit


def _definitions(unit: Unit) -> dict[_Key, ir.Node]:
    """Each class stands apart from its members."""
    found: dict[_Key, ir.Node] = {}
    waiting: list[tuple[_Key, dict[str, ir.Node]]] = [((), _members(unit, "", unit.variables))]
    for owner, members in waiting:
        for name, node in members.items():
            found[*owner, name] = node
            if isinstance(node, ir.Class):
                found[*owner, name] = replace(node, members={})
                waiting.append(((*owner, name), node.members))
    for routine in unit.unnamed:
        key = tuple(routine.symbol.split("."))
        while key in found:
            key = ("", *key)
        found[key] = routine
    return found


def _built(members: dict[str, ir.Node], program: FlowProgram) -> Class:
    body = msgspec.msgpack.encode([ir.Class("", (), members)])
    return module_function("", ir.Routine("", 1, (), body), program.vocabulary).flow.classes[0]


def _kind(definitions: dict[_Key, ir.Node], owner: _Key, program: FlowProgram) -> object:
    """What the members of a class say of it as a whole."""
    members = {key[-1]: node for key, node in definitions.items() if key[:-1] == owner}
    made = _built(members, program)
    return made.fields, program.library_bases(made)


def _add(edit: ModuleEdit, key: _Key, node: ir.Node, program: FlowProgram) -> None:
    owner, name = ("", *key)[-2:]
    member = _built({name: node}, program).members[name] if isinstance(node, ir.Routine) else None
    function = member if isinstance(member, Function) else None
    edit.add(owner, name, node, function)
    if isinstance(node, ir.Class):
        edit.changed.add(frozenset([name]))
        edit.words.add(ANY_CLASS)
    # What a view returns may be a sink.
    inner = function.within() if function else ()
    if name in program.vocabulary.responding or any(view.responds_to for view in inner):
        edit.words.add(ir.RETURN)
