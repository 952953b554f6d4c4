"""The components of a JS/TS file that show no wait, and what linking needs to judge them."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from lobbi_hooks.core.finding import Anchor, digest
from lobbi_hooks.languages.javascript.bindings import names_in
from lobbi_hooks.languages.javascript.loading.effects import Effects
from lobbi_hooks.languages.javascript.loading.requests import is_waited_for, requests_in
from lobbi_hooks.languages.javascript.loading.views import Shown, View
from lobbi_hooks.languages.javascript.naming import DEFINITIONS, own_name
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    called_name,
    function_of,
    properties_of,
)
from lobbi_hooks.languages.markup.elements import Content, Element
from lobbi_hooks.models.loader import vocabulary

Kind = Literal["effect", "hook", "server", "suspending", "await"]
_NO_FLAG = r".*([eE]rror|NextPage)|(refetch|mutate|set|reload|refresh|fetchMore)\w*"
_AHEAD_OF_TIME = (
    r"generateStaticParams|force-static|force-cache|revalidate\s*[=:]\s*[1-9]|use cache"
)
_FOR_EACH_REQUEST = (
    r"no-store|no-cache|force-dynamic|revalidate\s*[=:]\s*0|next/headers|[pP]arams\b|noStore"
)


class Wait(Struct, frozen=True, array_like=True):
    """Data that a component renders, with nothing in its place until it comes."""

    kind: Kind
    component: str
    """Its key; empty for a Vue or Svelte file."""
    data: str
    line: int
    end_line: int
    anchor: Anchor
    references: tuple[str, ...]
    """The calls that may fetch it."""
    is_sure: bool
    path: tuple[str, ...] = ()
    """Where the data lies in a hook's result."""


class Hook(Struct, frozen=True, array_like=True):
    """A hook of the project that returns what it fetches."""

    references: tuple[str, ...]
    is_sure: bool
    path: tuple[str, ...] | None = None
    """Where its data lies in its result; None if it returns another hook's result as it is."""
    inner_path: tuple[str, ...] | None = None
    """Where it takes the data from in another hook's result; None if it fetches in an effect."""


class Loading(Struct, frozen=True, array_like=True):
    waits: tuple[Wait, ...] = ()
    hooks: dict[str, Hook] = {}
    returned: dict[str, tuple[str, ...]] = {}
    """For each function, the calls that its result comes from."""
    renders: dict[str, tuple[str, ...]] = {}
    """For each component, those that it renders."""
    suspended: tuple[str, ...] = ()
    """The components that it renders under Suspense, and `children` if those are."""
    fills_cache: bool = False
    """Queries may have their data before they are first rendered, or share one indicator."""


def loading_of(script: Script) -> Loading:
    functions = [node for node in script.tree.nodes(*FUNCTIONS) if own_name(node)]
    key = script.naming.key
    hooks = {
        key(function): _hook(script, function)
        for function in functions
        if own_name(function).startswith("use")
    }
    returned = {
        key(function): tuple(
            r for value in script.tree.returned(function) for r in requests_in(script, value)
        )
        for function in functions
        if not own_name(function)[0].isupper() or "." in own_name(function)
    }
    return Loading(
        tuple(wait for view in _views(script) for wait in _waits(view)),
        {name: hook for name, hook in hooks.items() if hook},
        {name: references for name, references in returned.items() if references},
        _renders(script),
        tuple(dict.fromkeys(_suspended(script))),
        re.search(vocabulary().prefetching, script.text) is not None,
    )


def _views(script: Script) -> Iterator[View]:
    if not script.is_interface:
        return
    if script.component:
        yield from () if script.component.is_opaque else (View(script, script.tree.root),)
        return
    for node in script.tree.nodes(*DEFINITIONS):
        name = own_name(node)
        if (name[:1].isupper() or name == "default") and node.kind != "method_definition":
            yield View(script, node)


def _waits(view: View) -> Iterator[Wait]:
    found = [*_from_effects(view), *_from_hooks(view)]
    yield from () if found and view.speaks_of_waiting else found
    yield from _from_await_blocks(view)
    yield from _from_server(view)


def _wait(
    view: View,
    kind: Kind,
    data: str,
    requests: dict[str, Node],
    *,
    is_sure: bool,
    path: tuple[str, ...] = (),
) -> Wait:
    call = min(requests.values(), key=lambda node: (not is_waited_for(node), node.start))
    script = view.script
    component = "" if script.component else script.naming.key(view.scope)
    symbol = script.naming.symbol(view.scope)
    code = digest(symbol) if symbol else script.anchors.of(call).code
    scope = script.anchors.shape(view.scope) if symbol else ""
    anchor = Anchor(code, "wait", symbol, scope, kind="wait")
    lines = call.line, min(call.end_line, call.line + 9)
    return Wait(kind, component, data, *lines, anchor, tuple(requests), is_sure, path)


def _is_bare(shown: Shown) -> bool:
    return Shown.NEVER < shown < Shown.WITH_FALLBACK


def _from_effects(view: View) -> Iterator[Wait]:
    for fill in Effects(view).fills():
        if _is_bare(shown := view.shown(fill.name)):
            is_sure = shown is Shown.PLAINLY and not fill.is_conditional
            yield _wait(view, "effect", fill.name, fill.requests, is_sure=is_sure)


def _from_hooks(view: View) -> Iterator[Wait]:
    for call, reference in _hook_calls(view):
        name = called_name(call)
        if re.fullmatch(vocabulary().suspending_hooks, name):
            yield _wait(view, "suspending", "data", {reference: call}, is_sure=False)
        elif arguments_of(call) or not re.fullmatch(vocabulary().ambient_hooks, name):
            yield from _from_query(view, call, reference)


def _from_query(view: View, call: Node, reference: str) -> Iterator[Wait]:
    waits = _surely_waits(view.script, call)
    for name, path in _taken_without_flag(view, call) if waits is not None else ():
        if _is_bare(shown := view.shown(name)):
            is_sure = bool(waits) and shown is Shown.PLAINLY
            yield _wait(view, "hook", name, {reference: call}, is_sure=is_sure, path=path)


def _hook_calls(view: View) -> Iterator[tuple[Node, str]]:
    for call in view.script.tree.within(view.scope, "call_expression"):
        is_own = function_of(call) is view.scope or view.script.component
        if is_own and re.fullmatch(vocabulary().hook_names, called_name(call)):
            reference = view.script.references.called(call)
            yield from (
                [(call, reference)] if reference and not reference.startswith("react:") else ()
            )


def _surely_waits(script: Script, call: Node) -> bool | None:
    """By the options of a query. None if it starts with data."""
    given = [script.bindings.value_of(argument) for argument in arguments_of(call)]
    options = {name for node in given for name in properties_of(node)}
    if options & vocabulary().initial_data_options:
        return None
    is_unseen = any(
        node.of_kind("spread_element") or node.kind == "ternary_expression" for node in given
    ) or any(called_name(node).endswith("Options") for node in given)
    return not is_unseen and not options & vocabulary().waitless_options


def _taken_without_flag(view: View, call: Node) -> Iterator[tuple[str, tuple[str, ...]]]:
    """What is taken from a hook's result, if nothing else of it that is read may be a flag."""
    holder = call.parent
    if holder is None or holder.kind != "variable_declarator":
        return
    taken = [(name.text, path) for name, path in names_in(holder.child("name"))]
    if len(taken) == 1 and not taken[0][1]:
        yield taken[0]
        whole = taken[0][0]
        members = (
            node.parent.child("property") if node.parent else None for node in view.reads(whole)
        )
        keys = dict.fromkeys(member.text if member else "..." for member in members)
        taken = [(f"{whole}.{key}", (key,)) for key in keys]
    read = [(name, path) for name, path in taken if view.reads(name) or path == ("...",)]
    kept = [
        (name, path) for name, path in read if not re.fullmatch(_NO_FLAG, name.rpartition(".")[2])
    ]
    yield from kept if len(kept) == 1 and not _has_default(holder) else ()


def _has_default(declarator: Node) -> bool:
    pattern = declarator.child("name")
    return (
        pattern is not None
        and re.search(r"""=\s*(\[\s*[^\s\]]|["'][^"']|[A-Za-z])""", pattern.text) is not None
    )


def _from_await_blocks(view: View) -> Iterator[Wait]:
    script = view.script
    for element in (script.markup, *script.elements) if "{#await" in script.text else ():
        for promise in _awaited_unseen(element):
            requests = requests_in(script, script.bindings.value_of(promise))
            if requests and not view.speaks_of_waiting:
                yield _wait(view, "await", "", requests, is_sure=True)


def _awaited_unseen(element: Element) -> Iterator[Node]:
    """The promise of each of Svelte's `{#await}` blocks that has nothing before its `then`."""
    for part, following in pairwise(element.children):
        if isinstance(part, Content) and part.expression and part.text.startswith("{#await"):
            is_empty = isinstance(following, Content) and following.text.startswith("{:then")
            if is_empty or re.search(r"\sthen\b", part.text):
                yield part.expression


def _from_server(view: View) -> Iterator[Wait]:
    script = view.script
    if "async" not in view.scope.tokens or re.search(_AHEAD_OF_TIME, script.text):
        return
    is_sure = re.search(_FOR_EACH_REQUEST, script.text) is not None
    for binding in view.declared:
        value = binding.value
        is_awaited = value is not None and bool(script.tree.within(value, "await_expression"))
        if (
            value
            and is_awaited
            and view.shown(binding.name)
            and (found := requests_in(script, value))
        ):
            yield _wait(view, "server", binding.name, found, is_sure=is_sure)


def _hook(script: Script, function: Node) -> Hook | None:
    results = [script.bindings.value_of(value) for value in script.tree.returned(function)]
    if len(results) != 1:
        return None
    view, (result,) = View(script, function), results
    places = _places_in(script.tree.returned(function)[0])
    for call, reference in _hook_calls(view):
        is_sure = _surely_waits(script, call)
        if is_sure is not None and call is result:
            return Hook((reference,), is_sure)
        taken = names_in(call.parent.child("name")) if call.parent else ()
        for name, path in taken if is_sure is not None else ():
            if name.text in places and path[-1:] == ("data",):
                return Hook((reference,), bool(is_sure), places[name.text], path)
    for fill in Effects(view).fills(despite_flags=True):
        if fill.name in places:
            return Hook(tuple(fill.requests), not fill.is_conditional, places[fill.name])
    return None


def _places_in(result: Node) -> dict[str, tuple[str, ...]]:
    """Where each name that is returned lies in the result."""
    if result.kind == "array":
        return {child.text: (str(index),) for index, child in enumerate(result.children)}
    listed = {
        node.text: (key,) for key, node in properties_of(result).items() if key.isidentifier()
    }
    return {result.text: (), **listed}


def _renders(script: Script) -> dict[str, tuple[str, ...]]:
    found: dict[str, dict[str, None]] = {}
    for element in script.elements:
        if element.origin and element.node:
            owner = script.naming.symbol(element.node).partition(".")[0]
            found.setdefault(owner, {})[element.origin] = None
    return {owner: tuple(origins) for owner, origins in found.items()}


def _suspended(script: Script) -> Iterator[str]:
    for element in (one for one in script.elements if "Suspense" in one.tag):
        for part in element.descendants():
            if not isinstance(part, Content):
                yield from ["children"] if part.tag == "Outlet" else filter(None, [part.origin])
            elif "children" in part.text:
                yield "children"
