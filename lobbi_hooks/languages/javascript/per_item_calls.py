"""Whether a call is made once for each item of a collection, and under how many conditions."""

import re
from itertools import takewhile

from lobbi_hooks.languages.javascript.loops import (
    JsLoop,
    loop_of_callback,
    loops_around,
    written_size,
)
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    call_taking,
    called_name,
    dotted,
    member_of,
    method_of,
    statement_of,
)

_FEW = 5
_RARE = 2
_NOT_ITEMS = re.compile(
    r"batch|chunk|retr[yi]|attempt|^tries|^page(No|Num\w*|Index)?$|offset", re.I
)
# They run their callback before the caller goes on, or as part of what it awaits.
_RUN_AT_ONCE = ("$transaction", "transaction", "then", "Promise", "limit")
_CACHE = re.compile(r"cache|memo(?!r)", re.I)
_CONDITIONS = ("if_statement", "ternary_expression", "switch_case")
_EMPTY = ("null", "undefined")
_EXITS = ("return_statement", "break_statement", "throw_statement")


def runs_inline(function: Node) -> bool:
    """It is a callback that belongs to the work of the function around it."""
    call = call_taking(function)
    return call is not None and (
        called_name(call) in _RUN_AT_ONCE or bool(loop_of_callback(function))
    )


def worker_of(node: Node) -> Node | None:
    """The function whose work a node is part of."""
    around = (ancestor for ancestor in node.ancestors() if ancestor.kind in FUNCTIONS)
    return next((outer for outer in around if not runs_inline(outer)), None)


def item_loop(script: Script, node: Node) -> JsLoop | None:
    """The innermost loop that runs the node for each of any number of items."""
    inner: Node | None = node
    while inner is not None:
        loops = list(loops_around(inner))
        if found := next((loop for loop in loops if _repeats(script, loop, node)), None):
            return found
        outer = (loops[-1].node if loops else inner).enclosing(*FUNCTIONS)
        inner = outer if outer and runs_inline(outer) else None
    return None


def _repeats(script: Script, loop: JsLoop, node: Node) -> bool:
    return is_over_items(script, loop) and not _ends_loop(loop, node)


def is_over_items(script: Script, loop: JsLoop) -> bool:
    """It is no batching, paging or retry loop, and not one over a handful of things."""
    # Blog pages are items; what `for await` gives by that name is not.
    is_counted = loop.node.kind == "for_statement" or "await" in loop.node.tokens
    names = [dotted(loop.source).rpartition(".")[2], *(var.text for var in loop.variables[:1])]
    if any(_NOT_ITEMS.search(name) and (is_counted or "page" not in name) for name in names):
        return False
    if loop.node.kind == "for_statement":
        return _counts_items(script, loop)
    if loop.node.kind == "while_statement":
        return _empties_a_list(script, loop)
    return loop.source is not None and (written_size(script, loop.source) or _FEW + 1) > _FEW


def _empties_a_list(script: Script, loop: JsLoop) -> bool:
    """As `while (left.length) left.pop()` does."""
    test = loop.node.child("condition")
    sizes = map(dotted, script.tree.within(test, "member_expression")) if test else ()
    lists = [size.removesuffix(".length") for size in sizes if size.endswith(".length")]
    calls = {dotted(node) for node in script.tree.within(loop.body, "call_expression")}
    taken = (one for one in lists if calls & {f"{one}.pop()", f"{one}.shift()"})
    return any(not _NOT_ITEMS.search(one) for one in taken)


def _counts_items(script: Script, loop: JsLoop) -> bool:
    step, test = loop.node.child("increment"), loop.node.child("condition")
    if step is None or test is None or test.kind != "binary_expression":
        return False
    if step.kind != "update_expression" and not step.text.endswith("= 1"):
        return False
    if loop.source is not None:
        return (written_size(script, loop.source) or _FEW + 1) > _FEW
    bound = test.children[-1]
    size = script.bindings.value_of(bound).text
    is_few = size.isdecimal() and len(size) < 10 and int(size) <= _FEW
    return not is_few and not _NOT_ITEMS.search(dotted(bound).rpartition(".")[2])


def _ends_loop(loop: JsLoop, node: Node) -> bool:
    """The block that it stands in goes on to leave the loop."""
    statement = statement_of(node)
    if loop.body.kind in FUNCTIONS or not loop.body.contains(statement) or not statement.parent:
        return False
    is_block = statement.parent.kind == "statement_block"
    return (statement.parent.children[-1] if is_block else statement).kind in _EXITS


def guards_of(script: Script, node: Node, outer: Node | None) -> int:
    """How many conditions stand between a node and the loop or function around it.

    An error, and a miss in what is already at hand, are rare and count for more."""
    guards = 0
    for above in node.ancestors():
        if above is outer:
            break
        is_lazy = node.field == "right" and not {"&&", "||", "??"}.isdisjoint(above.tokens)
        guards += is_lazy or (above.kind in _CONDITIONS and node.field != "condition")
        earlier = (one for one in above.of_kind("if_statement") if one.end <= node.start)
        is_rare = above.kind == "catch_clause" or any(map(_returns_hit, earlier))
        guards += _RARE * (is_rare or (node.field == "consequence" and _is_miss(script, above)))
        node = above
    return guards


def _returns_hit(branch: Node) -> bool:
    """As `if (cached) return cached` and `if (seen.has(id)) return seen.get(id)` do."""
    then, test = branch.child("consequence"), branch.child("condition")
    last = then.children[-1] if then and then.kind == "statement_block" and then.children else then
    if not (last and test and last.kind == "return_statement" and last.children):
        return False
    is_defined = "!==" in test.tokens or "!=" in test.tokens
    held = dotted(test.children[0] if is_defined else test).removesuffix(".has()")
    return bool(held) and dotted(last.children[0]) in (held, f"{held}.get()")


def _is_miss(script: Script, branch: Node) -> bool:
    """It fills the place that it found empty: a variable, or a key of a map."""
    test = branch.child("condition")
    if test is None or "!" not in test.tokens or not (held := test.children[0]):
        return False
    writes = script.tree.within(branch, "assignment_expression")
    filled = {write.children[0].text for write in writes}
    return held.text in filled or dotted(held).endswith(".has()")


def is_done_once(script: Script, node: Node, function: Node | None) -> bool:
    """It runs only while a cache, or a variable that outlives the call, is still empty."""
    if function is None:
        return False
    if (taker := call_taking(function)) and _CACHE.search(dotted(taker)):
        return True
    around = list(takewhile(lambda ancestor: ancestor is not function, node.ancestors()))
    if any(not {"??=", "||="}.isdisjoint(outer.tokens) for outer in around):
        return True
    if any(_is_fallback(outer, node) for outer in around):
        return True
    earlier = (one for block in around for one in block.of_kind("if_statement"))
    return any(
        _remembers(script, other.child("condition"), function)
        for other in earlier
        if other.start < node.start and (other in around or _leaves(other))
    )


def _is_fallback(either: Node, call: Node) -> bool:
    """As in `post.author ?? await post.$get("author")`, for a row that came without it."""
    left = either.child("left") if {"??", "||"}.intersection(either.tokens) else None
    row, method = member_of(left), method_of(call)
    return bool(row and method and not row[0].contains(call) and row[0].text == method[0].text)


def _leaves(branch: Node) -> bool:
    then = branch.child("consequence")
    return then is not None and any(node.kind in _EXITS for node in (then, *then.children))


def _remembers(script: Script, test: Node | None, function: Node) -> bool:
    is_null_test = test and test.kind == "binary_expression" and test.children[-1].text in _EMPTY
    tested = test.children[0] if test and ("!" in test.tokens or is_null_test) else test
    if tested is None or not dotted(tested):
        return False
    if binding := script.bindings.of(tested):
        return bool(binding.writes) and binding.is_global
    writes = script.tree.within(function, "assignment_expression")
    # A name with a capital is a class, which keeps its static members.
    is_kept = dotted(tested).startswith(("this.", "global")) or dotted(tested)[0].isupper()
    return is_kept and any(dotted(write.child("left")) == dotted(tested) for write in writes)
