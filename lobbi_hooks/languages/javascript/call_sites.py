"""The calls of a JS/TS file that may query, block or lead to either, with the loops around them."""

import re
from collections import defaultdict

from msgspec import Struct

from lobbi_hooks.languages.javascript.loops import JsLoop, varies_in, written_size
from lobbi_hooks.languages.javascript.per_item_calls import (
    guards_of,
    is_done_once,
    is_over_items,
    item_loop,
    worker_of,
)
from lobbi_hooks.languages.javascript.queries import (
    QueryReader,
    Request,
    lazy_request_of,
    readings_of,
    sql_request_of,
)
from lobbi_hooks.languages.javascript.results import fate_of, holders_of
from lobbi_hooks.languages.javascript.script import Script, header_span
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    Node,
    arguments_of,
    call_taking,
    called_name,
    callee_of,
    dotted,
    function_of,
    method_of,
)
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.models.schema import each

_TAKES_LIST = r"Many|^bulk"


class Iteration(Struct, frozen=True, array_like=True):
    """A loop over items, as one call in it sees it."""

    line: int
    end_line: int
    source: str
    """The collection, as it is written."""
    guards: int
    origin: int = 0
    """The line of the call that gives the collection."""
    size: int | None = None
    reference: str | None = None
    """To the collection, or to the object whose keys or values it is."""
    is_bare: bool = False
    """A turn waits for nothing else, and catches no error of its own."""


class CallSite(Struct, frozen=True, array_like=True):
    reference: str | None
    written: str
    """The callee, such as `this.prisma.user.count`."""
    line: int
    end_line: int
    guards: int = 0
    in_async: bool = False
    is_done_once: bool = False
    turn: Iteration | None = None
    fate: str = ""
    requests: tuple[Request, ...] = ()
    """The query that it may be, as each client that could be meant would read it."""
    at: int = 0
    """As in the IR."""


Work = dict[str, tuple[CallSite, ...]]
"""By the key of the function, whose loops' and transactions' callbacks count as part of it."""


def call_sites_of(script: Script) -> Work:
    found: dict[str, list[CallSite]] = defaultdict(list)
    for node in script.tree.nodes(*CALLS):
        if call := _call(script, node):
            found[script.naming.key(worker_of(node))].append(call)
    for node in script.tree.nodes("jsx_opening_element", "jsx_self_closing_element"):
        if call := _rendered(script, node):
            found[script.naming.key(worker_of(node))].append(call)
    for node in script.tree.nodes("await_expression"):
        if call := _awaited_member(script, node.children[0]):
            found[script.naming.key(worker_of(node))].append(call)
    return {key: tuple(calls) for key, calls in found.items()}


def _call(script: Script, node: Node) -> CallSite | None:
    readings = list(readings_of(script, node))
    requests = [request for request, _ in readings]
    mapped = None if requests else _mapped(script, node)
    if sql := sql_request_of(script, node):
        requests = [sql]
    callee = mapped.body if mapped else callee_of(node)
    reference = script.references.of(callee)
    if not requests and not (
        reference and (":" in reference or reference.endswith(("Sync", "fetch")))
    ):
        return None
    worker, inner = worker_of(node), function_of(node)
    loop = mapped or item_loop(script, node)
    is_batched = loop and any(_is_batched(script, loop, node, reader) for _, reader in readings)
    if sql and {search.how for search in sql.statement.searches} == {"among"}:
        loop = None
    return CallSite(
        reference,
        dotted(callee),
        *header_span(node),
        guards=guards_of(script, node, worker),
        in_async=any(one and "async" in one.tokens for one in (worker, inner)),
        is_done_once=is_done_once(script, node, worker),
        turn=_turn(script, loop, node) if loop and not is_batched else None,
        fate=fate_of(script, node),
        requests=tuple(requests),
        at=node.index,
    )


def _awaited_member(script: Script, node: Node) -> CallSite | None:
    if (request := lazy_request_of(node)) is None:
        return None
    loop = item_loop(script, node)
    return CallSite(
        None,
        dotted(node),
        *header_span(node),
        guards=guards_of(script, node, worker_of(node)),
        turn=_turn(script, loop, node) if loop else None,
        requests=(request,),
        at=node.index,
    )


def _rendered(script: Script, tag: Node) -> CallSite | None:
    """A component that is shown for each item. On the server, it may query."""
    name = tag.child("name")
    if name is None or not name.text[:1].isupper() or not (loop := item_loop(script, tag)):
        return None
    reference, turn = script.references.of(name), _turn(script, loop, tag)
    return (
        CallSite(reference, name.text, *header_span(tag), turn=turn, at=tag.index)
        if reference
        else None
    )


def _mapped(script: Script, call: Node) -> JsLoop | None:
    """`rows.map(helper)`, as a loop whose body is the helper."""
    method, given = method_of(call), arguments_of(call)
    if (
        method is None
        or method[1] not in vocabulary().js_iterators
        or not given
        or not dotted(given[0])
    ):
        return None
    loop = JsLoop(call, given[0], method[0], ())
    return loop if is_over_items(script, loop) else None


def _turn(script: Script, loop: JsLoop, call: Node) -> Iteration:
    first, last = header_span(loop.node)
    value = script.bindings.value_of(loop.source) if loop.source else None
    origins = script.tree.within(value, *CALLS) if value else []
    return Iteration(
        first,
        last if loop.node.kind.endswith("statement") else first,
        dotted(loop.source),
        0 if loop.node is call else guards_of(script, call, loop.node),
        origins[0].line if origins else 0,
        written_size(script, loop.source),
        script.references.of(_collection(script, loop.source)),
        all(node.contains(call) for node in script.tree.within(loop.body, "await_expression"))
        and not script.tree.within(loop.body, "try_statement"),
    )


def _collection(script: Script, source: Node | None) -> Node | None:
    value = script.bindings.value_of(source) if source else None
    is_of_object = value and dotted(value).startswith("Object.")
    return next(iter(arguments_of(value)), None) if value and is_of_object else source


def _is_batched(script: Script, loop: JsLoop, call: Node, reading: QueryReader) -> bool:
    """The turn's query takes many items, or the client sends all the turns' queries together."""
    if loop.node.kind == "call_expression":
        takers = filter(None, map(call_taking, holders_of(script, loop.node)))
        if any(called_name(taker) in each(reading.dialect.orm.batches) for taker in takers):
            return True
        if any(step.joined for _, step in reading.steps) and _starts_together(script, loop, call):
            return True
    takes_list = any(re.search(_TAKES_LIST, called_name(node)) for node, _ in reading.steps)
    own = () if takes_list else [variable.text for variable in loop.variables]
    rows = (row for row in reading.rows if row.text not in own)
    return any(_is_part(script, loop, node) for node in (*reading.filters.lists, *rows))


def _starts_together(script: Script, loop: JsLoop, call: Node) -> bool:
    """It is made before anything is awaited."""
    waits = script.tree.within(loop.body, "await_expression")
    return not any(wait.end <= call.start for wait in waits)


def _is_part(script: Script, loop: JsLoop, items: Node) -> bool:
    """They are the turn's own share of a longer list, or those that the last turns gathered."""
    value, binding = script.bindings.value_of(items), script.bindings.of(items)
    if binding and not loop.node.contains(binding.node):
        uses = (use.parent for use in script.bindings.uses(binding) if loop.body.contains(use))
        if any(dotted(use).endswith(".push") for use in uses):
            return True
    is_turns = dotted(value).partition(".map(")[0] in (variable.text for variable in loop.variables)
    return is_turns or (".slice(" in dotted(value) and varies_in(script, loop, value))
