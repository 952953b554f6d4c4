"""Telling a loop over what one object holds from a loop over a table or over what a caller gave."""

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.iteration import Iteration, is_pure_call
from lobbi_hooks.languages.sizes import Loop
from lobbi_hooks.languages.syntax_view import Part

_LOADS = regex(r"\b(objects|query|execute|scalars|fetch\w*|find\w*|read\w*|split\w*|json)\b")
_RELATED_ROWS = regex(r"\w+(\.\w+)+\.(all|filter|exclude|order_by)\(\)")


def is_minor_search(turns: Iteration, loop: Loop, items: Part, search: Part) -> bool:
    """Nothing shows either side to be large, and the rest of the turn outweighs the search."""
    if loop.source is None or _is_open_ended(turns, items) or _is_open_ended(turns, loop.source):
        return False
    return _is_over_related_rows(turns, loop.source) or _asks_first(turns, loop, search)


def _is_open_ended(turns: Iteration, node: Part) -> bool:
    """It comes from a caller, a module, a function, a query or a file."""
    code = turns.code
    last = list(turns.lineage(node))[-1]
    origin, call = code.origin(last), code.calls.get(last)
    if origin is not None:
        return origin.kind != "local"
    return bool(call and call.receiver is None) or bool(_LOADS.search(code.written(last)))


def _is_over_related_rows(turns: Iteration, source: Part) -> bool:
    """Such as `order.lines.all()`: those of one row, each of which an ORM has to build."""
    names = map(turns.code.written, turns.lineage(source))
    return turns.code.is_python and any(map(_RELATED_ROWS.fullmatch, names))


def _asks_first(turns: Iteration, loop: Loop, search: Part) -> bool:
    """A method of the program's own looks at the item before the search is reached."""
    code, variables = turns.code, {turns.code.written(one) for one in loop.variables}
    tests = (
        test for part in loop.parts for one in code.subtree(part) for test in code.conditions(one)
    )
    asked = (call for test in set(tests) if turns.is_in(loop, test) for call in code.calls_in(test))
    line = code.evidence(search, "").line
    return any(
        code.written(call.receiver) in {"self", "this", *variables}
        and bool(code.arguments(call))
        and not is_pure_call(call)
        and search not in code.subtree(call.node)
        and code.evidence(call.node, "").line <= line
        for call in asked
    )
