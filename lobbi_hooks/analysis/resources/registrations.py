"""The listeners, timers and subscriptions that a JS/TS file starts and does not end."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.javascript.naming import own_name
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    call_taking,
    called_name,
    member_of,
)
from lobbi_hooks.languages.syntax_view import UNKNOWN, Call, Part, SyntaxView
from lobbi_hooks.languages.variable_values import last_name, variable_values_of
from lobbi_hooks.models.loader import vocabulary

TIMER, SUBSCRIPTION = "timer", "subscription"


_WINDOWS = r"^(window|globalThis)\.(?=matchMedia)"
_RENDERS = r"use[A-Z]\w*|[A-Z][a-z]\w*"


class Registration(Struct, frozen=True):
    call: Call
    kind: str
    start: str
    end: str
    """With `start`, the form of the pair of calls."""
    is_process_wide: bool
    """On a server too, it would outlast its function."""
    is_mismatched: bool = False
    """It is removed with a function that is not the one that was added."""


def registrations_in(code: SyntaxView) -> Iterator[Registration]:
    for call in code.calls.values():
        kind = vocabulary().registers.get(call.method)
        if call.name in vocabulary().watchers and _is_left_open(code, call):
            start, end = f"const watcher = new {call.name}(...);", vocabulary().watchers[call.name]
            yield Registration(call, SUBSCRIPTION, start, f"watcher.{end}();", False)
        elif call.name in vocabulary().timers and not _is_handed_on(code, call):
            start = "const timer = setInterval(...);"
            yield Registration(call, TIMER, start, "clearInterval(timer);", True)
        elif kind and _outlives(code, call) and not _ends_itself(code, call):
            yield from () if _is_handed_on(code, call) else _unless_removed(code, call, kind)


def _unless_removed(code: SyntaxView, call: Call, kind: str) -> Iterator[Registration]:
    called, removals = code.written(call.node).removesuffix("()"), _removals(code, call)
    is_wide = _is_process_wide(code, call.receiver)
    if kind == SUBSCRIPTION:
        ends = (code.written(one.receiver) for one in code.calls_of(["unsubscribe"]))
        if code.written(call.receiver) not in ends:
            start = f"const subscription = {called}(...);"
            yield Registration(
                call, kind, start, "subscription.unsubscribe(); // or call it", False
            )
    elif not any(_may_match(code, call, removal) for removal in removals):
        remover = re.sub("add|prepend", "remove", call.method).replace("on", "off")
        end = f"{called.removesuffix(call.method)}{remover}(event, listener);"
        yield Registration(call, kind, f"{called}(event, listener);", end, is_wide, bool(removals))


def _is_left_open(code: SyntaxView, call: Call) -> bool:
    """Its variable is only used to listen. An observer of an element goes with that element."""
    uses = {use for store in code.stores_of.get(call.node, ()) for use in code.uses(store.target)}
    members = [member_of(use.parent) for use in uses]
    if not members or any(member is None or member[1] in vocabulary().enders for member in members):
        return False
    observed = (code.argument(c, 0) for c in code.calls_of(["observe"]) if c.receiver in uses)
    is_of_page = any(
        code.written(one) in ("document", *vocabulary().page_parts) for one in observed
    )
    is_local = all(code.origin(store.target) for store in code.stores_of[call.node])
    return is_local and (is_of_page or not call.name.endswith("Observer"))


def _is_handed_on(code: SyntaxView, call: Call) -> bool:
    """What it returns, by which it can be ended, is used."""
    holder = call.node.parent
    target = next((store.target for store in code.stores_of.get(call.node, ())), None)
    if target is None:
        # A timer's number is no clean-up, even if an effect returns it.
        is_body = holder.kind == "arrow_function" and _is_setup(holder)
        is_useless = is_body and call.method in ("setInterval", "addEventListener")
        return holder.kind != "expression_statement" and not is_useless
    assigned = {store.target for store in code.stores}
    if binding := code.parsed.bindings.of(target):
        return any(use not in assigned for use in code.parsed.bindings.uses(binding))
    if not code.written(target).startswith("this."):
        return True
    name, members = code.written(target), code.parsed.tree.nodes("member_expression")
    return any(member not in assigned and code.written(member) == name for member in members)


def _outlives(code: SyntaxView, call: Call) -> bool:
    """What it listens to is there before the function that listens, and after."""
    if call.receiver is None:
        return call.name == "addEventListener" or "firebase/" in call.name
    chain = re.sub(_WINDOWS, "", code.written(code.value_of(call.receiver)))
    if chain.removesuffix("()") in vocabulary().page_wide or chain in vocabulary().page_parts:
        return True
    if any(one.name in vocabulary().endless_streams for one in code.calls_in(call.receiver)):
        return True
    if "(" in code.written(call.receiver) or _is_ended(code, call.receiver):
        return False
    return _is_shared(code, call)


def _is_shared(code: SyntaxView, call: Call) -> bool:
    """The receiver is a module's, or is given to the component under a name such as `socket`."""
    origin = code.root_origin(call.receiver)
    if origin is None or origin.kind == "parameter":
        is_given = origin is not None and origin.owner is not code.function_of(call.node)
        name = last_name(code, call.receiver)
        return is_given and bool(re.search(vocabulary().shared_names, name))
    if origin.kind == "local" or (
        code.path.endswith((".vue", ".svelte")) and origin.kind == "global"
    ):
        # A hook hands a component what others share.
        makers = (code.calls[value].method for value in origin.values if value in code.calls)
        is_hooked = any(
            maker.startswith(("use", "inject", "getContext")) and maker != "useRef"
            for maker in makers
        )
        return is_hooked and bool(
            re.search(vocabulary().shared_names, last_name(code, call.receiver))
        )
    return True


def _is_ended(code: SyntaxView, receiver: Node) -> bool:
    name = code.written(receiver)
    return any(code.written(call.receiver) == name for call in code.calls_of(vocabulary().enders))


def _is_process_wide(code: SyntaxView, receiver: Node | None) -> bool:
    origin = code.origin(receiver)
    if origin is None or origin.kind not in ("global", "import"):
        return False
    return code.written(receiver) == "process" or code.parsed.bindings.of(receiver) is not None


def _ends_itself(code: SyntaxView, call: Call) -> bool:
    options = code.options(call)
    operators = (one.method for one in code.calls_in(call.node) if one.receiver is None)
    return (
        not vocabulary().self_ending.isdisjoint(options)
        or "*" in options
        or not vocabulary().completing.isdisjoint(operators)
        or code.literal(code.argument(call, 0)) in vocabulary().fired_once
    )


def _removals(code: SyntaxView, call: Call) -> list[Call]:
    """The file's calls that may remove a listener of this event."""
    event = code.literal(code.argument(call, 0))
    return [
        one
        for one in code.calls_of(vocabulary().removers)
        if UNKNOWN in (event, other := code.literal(code.argument(one, 0))) or event == other
        if may_undo(code, one, call)
    ]


def may_undo(code: SyntaxView, removal: Call, call: Call) -> bool:
    """Another component or handler that makes the same call cleans up after itself alone."""
    theirs = _outermost(code, removal)
    if theirs is None or theirs is _outermost(code, call):
        return True
    return all(other.method != call.method for other in code.calls_in(theirs))


def _outermost(code: SyntaxView, call: Call) -> Part | None:
    functions = set(code.functions)
    around = [ancestor for ancestor in code.ancestors(call.node) if ancestor in functions]
    return variable_values_of(code).class_of(call.node) or (around[-1] if around else None)


def _may_match(code: SyntaxView, call: Call, removal: Call) -> bool:
    """A function that is written or bound in place is a new one each time."""
    added, removed = code.argument(call, 1), code.argument(removal, 1)
    return added is None or removed is None or not (_is_new(added) or _is_new(removed))


def _is_new(listener: Node) -> bool:
    is_anonymous = listener.kind in FUNCTIONS and listener.child("name") is None
    return is_anonymous or (listener.kind == "call_expression" and called_name(listener) == "bind")


def setup_around(code: SyntaxView, node: Node) -> str:
    """What runs it each time that a component appears, such as `useEffect()`; else empty."""
    function, file = code.function_of(node), code.path.rpartition("/")[2].partition(".")[0]
    component = code.parsed.naming.shown(node).partition(".")[0] or file
    is_component_file = code.path.endswith((".vue", ".svelte"))
    if function is None:
        is_setup = code.path.endswith(".svelte") or "<script setup" in code.text
        is_own = is_component_file and is_setup and file not in vocabulary().root_components
        return "its script" if is_own and not _is_module_level(code) else ""
    if _is_setup(function):
        call = call_taking(function)
        name = called_name(call) if call else own_name(function).rpartition(".")[2]
        is_root = (file if is_component_file else component) in vocabulary().root_components
        # React may run an effect again even in the root. A mixin may be the root's.
        lasts = (is_root or "mixin" in code.path) and not name.endswith("Effect")
        return "" if lasts else f"{name}()"
    if _renders(code, function):
        return "each render"
    return ""


def _is_module_level(code: SyntaxView) -> bool:
    """A script of the component's module, which runs once, may be the one that holds it."""
    return code.text.count("<script") > 1


def _is_setup(function: Node) -> bool:
    if call := call_taking(function):
        return called_name(call) in vocabulary().setup_calls
    name, holder = own_name(function).rpartition(".")[2], function.parent
    is_member = function.kind == "method_definition" or (
        holder is not None and holder.kind == "pair"
    )
    return is_member and name in vocabulary().setup_methods


def is_per_connection(code: SyntaxView, node: Node) -> bool:
    """It is in the callback that a socket server runs for each client."""
    function = code.function_of(node)
    call = code.calls.get(call_taking(function)) if function else None
    return call is not None and code.literal(code.argument(call, 0)) == "connection"


def _renders(code: SyntaxView, function: Node) -> bool:
    is_react = code.path.endswith("x") and not re.search(r"solid-js|['\"]vue['\"]", code.text)
    return is_react and re.fullmatch(_RENDERS, own_name(function)) is not None
