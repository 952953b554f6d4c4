"""Telling a collection that grows with the data from what one record, page or setting holds."""

import re

from lobbi_hooks.languages.iteration import Iteration, is_pure_call
from lobbi_hooks.languages.sizes import SizedLoop
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView

_LOADS = r"\b(objects|query|execute|scalars|fetch\w*|find[AM]\w*|getMany|select\w*|read\w*|open)\b"
_DEEPEST = 3


def is_minor_search(turns: Iteration, loop: SizedLoop, items: Part) -> bool:
    """A search costs the product of two sizes, so both must be able to grow."""
    call = turns.code.calls.get(loop.node)
    # It asks one question of two lists, and stops at the first answer.
    is_question = call is not None and call.method in ("some", "every", "find")
    return is_question or not (may_be_many(turns, items) and may_be_long(turns, loop))


def may_be_long(turns: Iteration, loop: SizedLoop, depth: int = 0) -> bool:
    """By itself, or together with the loops around it."""
    loops = (loop, *turns.loops(loop.node))
    return any(one.source is not None and may_be_many(turns, one.source, depth) for one in loops)


def may_be_many(turns: Iteration, node: Part, depth: int = 0) -> bool:
    """It is handed over whole, is loaded, or is filled by a loop over such a collection."""
    if (node, depth) not in turns.many:
        turns.many[node, depth] = _may_be_many(turns, node, depth)
    return turns.many[node, depth]


def _may_be_many(turns: Iteration, node: Part, depth: int) -> bool:
    code, parts = turns.code, list(turns.lineage(node))
    last, written = parts[-1], [code.written(part) for part in parts]
    if depth > _DEEPEST or turns.is_few(node) or any(one.startswith("Object.") for one in written):
        return False
    fillers = (grower for part in parts for grower in turns.growers(part))
    if any(may_be_long(turns, its, depth + 1) for one in fillers for its in turns.loops(one.node)):
        return True
    if origin := code.origin(last):
        if origin.kind == "parameter":
            is_item = any(origin.owner in loop.parts for loop in turns.loops(last))
            return not is_item and _is_given_many(turns, origin.owner, written[-1], depth)
        sources = () if origin.kind == "import" else origin.values
        return not origin.is_plain and any(
            _is_whole(turns, last, source, depth) for source in sources
        )
    if call := code.calls.get(last):
        return _gives_many(turns, call, depth)
    return _is_gathered(turns.code, written[-1])


def _is_gathered(code: SyntaxView, field: str) -> bool:
    """The class starts the list and adds to it, as it does not with a row's related rows."""
    owner, _, name = field.partition(".")
    adders = (code.written(call.receiver) for call in code.calls_of(("push", "append")))
    starts = (code.written(store.target) in (field, name) for store in code.stores)
    return owner in ("self", "this") and field in adders and any(starts)


def _gives_many(turns: Iteration, call: Call, depth: int) -> bool:
    code = turns.code
    if call.method.startswith("split"):
        is_of_lines = code.literal(code.argument(call, 0)) == "\n" or not code.arguments(call)
        return is_of_lines and may_be_many(turns, call.receiver, depth + 1)
    is_own = code.written(call.receiver) in ("", "self", "this") and not is_pure_call(call)
    is_load = code.is_python or turns.awaiting(call.node) is not call.node
    return (is_own and is_load) or bool(re.search(_LOADS, code.written(call.node)))


def _is_given_many(turns: Iteration, function: Part, name: str, depth: int) -> bool:
    """Where the file calls the function, its arguments tell."""
    code = turns.code
    if name == "this":
        return True
    names = [param for param in code.parameters(function) if param not in ("self", "cls")]
    position = names.index(name) if name in names else None
    given = [code.argument(call, position, name) for call in code.callers(function)]
    return not given or any(may_be_many(turns, node, depth + 1) for node in given if node)


def _is_whole(turns: Iteration, name: Part, value: Part, depth: int) -> bool:
    """An item of a long list is not long."""
    stores = turns.code.stores_of.get(value, ())
    is_assigned = any(
        turns.code.written(store.target) == turns.code.written(name) for store in stores
    )
    return is_assigned and may_be_many(turns, value, depth + 1)
