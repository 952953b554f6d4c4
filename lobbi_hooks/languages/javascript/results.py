"""How a call's result is used: whether it is sent or returned, and how much of it is read."""

from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.javascript.bindings import Binding, names_in
from lobbi_hooks.languages.javascript.loops import JsLoop, loop_of_callback, loop_of_statement
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    Node,
    arguments_of,
    call_taking,
    called_name,
    callee_of,
    dotted,
    member_of,
    parameters_of,
)

SENT, LISTED, RETURNED = "sent", "listed", "returned"

_RESPONDERS = ("res", "response", "reply", "Response", "NextResponse", "c", "ctx", "context")
_SENDING = ("json", "send", "jsonp", "end", "Response", "NextResponse")
_CARRIERS = frozenset(
    {"await_expression", "object", "pair", "array", "spread_element", "ternary_expression"}
)
_KEEPING = ("map", "flatMap", "sort", "toSorted", "reverse", "filter")
_WRAPPING = ("rows", "data")
_COMPARED_WITH_NOTHING = ("> 0", "=== 0", "== 0", "!== 0", "!= 0", ">= 1", "< 1")
_MOST_HOLDERS = 200


class Need(Struct, frozen=True, array_like=True):
    """How little of some rows would do."""

    what: str
    """`count`, `test`, `first`, `few`; or `fields`, if only these are read of each."""
    line: int
    fields: tuple[str, ...] = ()
    counted: tuple[str, ...] = ()
    """Those of the fields of which only the length is read."""


def holders_of(script: Script, value: Node, under: str = "") -> list[Node]:
    """The expressions that stand for a value: the uses of its variable, or else itself.

    With `under`, for that key of the value, if it is given a variable at once.
    """
    while value.parent and value.parent.kind == "await_expression":
        value = value.parent
    binding = _variable_for(script, value, under)
    if binding is None and under:
        return []
    if binding is None:
        then = member_of(value.parent)
        call = value.parent.parent if then and then[1] == "then" and value.parent else None
        names = [p for arg in arguments_of(call)[:1] for p in parameters_of(arg)] if call else []
        binding = script.bindings.of(names[0]) if names else None
    is_exported = binding and binding.node.enclosing("export_statement") and binding.is_global
    return script.bindings.uses(binding) if binding and not is_exported else [value]


def _variable_for(script: Script, value: Node, under: str) -> Binding | None:
    """Also in `const [rows, total] = await Promise.all([value, other])`."""
    parent = value.parent
    path: tuple[str, ...] = (under,) if under else ()
    call = call_taking(parent) if parent and parent.kind == "array" else None
    if parent and call and call.parent and called_name(call) in ("all", "$transaction"):
        path = (str(parent.children.index(value)), *path)
        parent = call.parent.parent
    if parent is None or parent.kind != "variable_declarator":
        return None
    names = (name for name, way in names_in(parent.child("name")) if way == path)
    return script.bindings.of(next(names, None))


def fate_of(script: Script, value: Node) -> str:
    """`SENT` in a response, `LISTED` in a page, `RETURNED`; or empty, if not as a whole."""
    return _fate(script, value, set())


def _fate(script: Script, value: Node, seen: set[Node]) -> str:
    fates = {_fate_from(script, holder, seen) for holder in holders_of(script, value)}
    return next((one for one in (SENT, LISTED, RETURNED) if one in fates), "")


def _fate_from(script: Script, holder: Node, seen: set[Node]) -> str:
    parent = holder.parent
    if parent is None or holder.field == "condition" or holder in seen or len(seen) > _MOST_HOLDERS:
        return ""
    seen.add(holder)
    if parent.kind == "return_statement" or (parent.kind, holder.field) == (
        "arrow_function",
        "body",
    ):
        return RETURNED
    if parent.kind == "jsx_expression":
        return LISTED
    if parent.kind in _CARRIERS:
        return _fate(script, parent, seen)
    if parent.kind == "assignment_expression":
        return SENT if dotted(parent.child("left")) == "ctx.body" else ""
    if parent.kind in ("member_expression", "variable_declarator"):
        return _fate_of_part(script, parent, seen)
    call = call_taking(holder)
    return _fate_in(script, call, seen) if call else ""


def _fate_of_part(script: Script, taker: Node, seen: set[Node]) -> str:
    """As many rows go on through `map()` and its like, and as a result's `rows` or `data`."""
    if member := member_of(taker):
        whole = taker if member[1] in _WRAPPING else taker.parent
        return _fate(script, whole, seen) if whole and member[1] in (*_KEEPING, *_WRAPPING) else ""
    rows = (name for name, way in names_in(taker.child("name")) if "".join(way) in _WRAPPING)
    binding = script.bindings.of(next(rows, None))
    uses = script.bindings.uses(binding) if binding else []
    return next(filter(None, (_fate_from(script, use, seen) for use in uses)), "")


def _fate_in(script: Script, call: Node, seen: set[Node]) -> str:
    name, callee = called_name(call), dotted(callee_of(call))
    if callee == "JSON.stringify":
        return _fate(script, call, seen)
    if callee.partition(".")[0] not in (*_RESPONDERS, "json"):
        return ""
    return SENT if name in _SENDING else LISTED if name == "render" else ""


def need_of(script: Script, call: Node, *, is_list: bool, under: str) -> Need | None:
    """None if all of the result may be needed."""
    holders = holders_of(script, call, under)
    if not is_list:
        return _need_of_row(holders, call.line)
    needs = [_need_at(script, holder) for holder in holders]
    known = [need for need in needs if need]
    if not known or len(known) < len(needs):
        return None
    kinds = {need.what for need in known}
    if "fields" in kinds and kinds <= {"fields", "count", "test"}:
        return _all_fields(known, call.line)
    # Rows that are tested and then used need only what the use does.
    deciding = kinds - {"test"} or kinds
    return next(need for need in known if need.what in deciding) if len(deciding) == 1 else None


def _all_fields(needs: list[Need], line: int) -> Need:
    read = tuple(dict.fromkeys(name for need in needs for name in need.fields))
    whole = {name for need in needs for name in need.fields if name not in need.counted}
    return Need("fields", line, read, tuple(name for name in read if name not in whole))


def _need_at(script: Script, holder: Node) -> Need | None:
    parent = holder.parent
    if parent is None:
        return None
    if parent.kind == "for_in_statement" and holder.field == "right":
        return _need_of_loop(script, loop_of_statement(parent))
    if parent.kind == "variable_declarator":
        ways = {way[:1] for _, way in names_in(parent.child("name"))}
        what = "first" if ways == {("0",)} else "count" if ways == {("length",)} else None
        return Need(what, holder.line) if what else None
    if parent.kind == "subscript_expression" and parent.children[-1].text == "0":
        return Need("first", holder.line)
    member = member_of(parent)
    if member is None or parent.parent is None:
        return None
    if member[1] == "length":
        return Need("test" if _is_tested(parent) else "count", holder.line)
    return _need_of_method(script, parent.parent, member[1])


def _need_of_method(script: Script, call: Node, name: str) -> Need | None:
    given = arguments_of(call)
    if name == "at" and [node.text for node in given] == ["0"]:
        return Need("first", call.line)
    if name == "slice" and len(given) == 2:
        return Need("few", call.line)
    loop = loop_of_callback(given[0]) if given and name not in ("filter", "find") else None
    if loop is not None and name not in ("some", "every"):
        return _need_of_loop(script, loop)
    # A condition that calls nothing is one that the database could apply.
    if not given or given[0].kind != "arrow_function" or script.tree.within(given[0], *CALLS):
        return None
    if name == "filter":
        after = _need_at(script, call)
        return after if after and after.what != "fields" else None
    what = {"some": "test", "every": "test", "find": "first"}.get(name)
    return Need(what, call.line) if what else None


def _is_tested(length: Node) -> bool:
    parent = length.parent
    if parent is None or length.field == "condition" or "!" in parent.tokens:
        return True
    return parent.kind == "binary_expression" and parent.text.endswith(_COMPARED_WITH_NOTHING)


def _need_of_loop(script: Script, loop: JsLoop) -> Need | None:
    first = script.bindings.of(loop.variables[0]) if loop.variables else None
    if first is None:
        return None
    if not first.path:
        return _need_of_row(script.bindings.uses(first), loop.node.line)
    bound = filter(None, map(script.bindings.of, loop.variables))
    read = tuple(binding.path[0] for binding in bound if binding.path)
    is_known = read and all(name.isidentifier() for name in read)
    return Need("fields", loop.node.line, read) if is_known else None


def _need_of_row(holders: list[Node], line: int) -> Need | None:
    """None if anything else is done with the row than reading its fields and testing it."""
    read = tuple(dict.fromkeys(name for holder in holders for name in _read_at(holder)))
    if not read or not all(name.isidentifier() for name in read):
        return None
    whole = {name for holder in holders if not _is_measured(holder) for name in _read_at(holder)}
    return Need("fields", line, read, tuple(name for name in read if name not in whole))


def _is_measured(holder: Node) -> bool:
    """As `row` in `row.items.length`."""
    outer = member_of(holder.parent.parent) if holder.parent else None
    return outer is not None and outer[1] == "length"


def _read_at(holder: Node) -> Iterator[str]:
    parent = holder.parent
    if member := member_of(parent):
        yield member[1] if holder.field == "object" else ""
    elif parent and parent.kind == "variable_declarator":
        yield from ("".join(way[:1]) for _, way in names_in(parent.child("name")))
    elif parent is None or not (holder.field == "condition" or "!" in parent.tokens):
        yield ""
