"""The locks, pools and collections that a file keeps beyond one call."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from lobbi_hooks.languages.syntax_view import Call, Part, Store, SyntaxView
from lobbi_hooks.languages.variable_values import OWN, last_name, variable_values_of
from lobbi_hooks.models.loader import vocabulary

LOCK, POOL = "lock", "pool"
COLLECTION = "collection"
"""Of the module or of a class. It starts empty, and its own file never takes from it."""
OWN_COLLECTION = "own collection"
"""Likewise, of each instance of a class."""

_CONSTRUCTORS = ("__init__", "constructor")
_MADE_ONCE = ("Injectable", "Controller", "WebSocketGateway")


@lru_cache(maxsize=1)
def long_lived_in(code: SyntaxView) -> dict[str, str]:
    """Their kinds, by names such as `guard` or `Table.rows`."""
    shared = vocabulary().thread_locks | vocabulary().worker_pools
    signs = {name.rpartition(".")[2].rstrip(":") for name in shared}
    if not any(word in code.text for word in signs) and not _starts_one_empty(code):
        return {}
    holdings, found = variable_values_of(code), {}
    for reference, stores in holdings.stores.items():
        makers = {name for store in stores for name in holdings.makers(store.value)}
        if not makers.isdisjoint(vocabulary().thread_locks):
            found[reference] = LOCK
        elif not makers.isdisjoint(vocabulary().worker_pools):
            found[reference] = POOL
        elif len(stores) == 1 and (kind := _collection(code, stores[0])):
            found[reference] = kind
    return {name.removeprefix(OWN): kind for name, kind in found.items()}


def _starts_one_empty(code: SyntaxView) -> bool:
    """Outside a function or in a constructor. It spares most files a look at every variable."""
    functions = {
        code.function_of(store.node) for store in code.stores if _is_empty(code, store.value)
    }
    return any(func is None or code.key(func).endswith(_CONSTRUCTORS) for func in functions)


def _collection(code: SyntaxView, store: Store) -> str:
    function = code.function_of(store.node)
    if not _is_empty(code, store.value) or last_name(code, store.target) in emptied_in(code):
        return ""
    if function is not None:
        return OWN_COLLECTION if code.key(function).endswith(_CONSTRUCTORS) else ""
    owner = variable_values_of(code).class_of(store.node)
    if owner is None:
        return COLLECTION
    if code.is_python:
        # The fields of a model or a dataclass are copied for each instance.
        is_field = isinstance(store.node, ast.AnnAssign) and (owner.bases or owner.decorator_list)
        return "" if is_field else COLLECTION
    return COLLECTION if "static" in store.node.tokens else OWN_COLLECTION


def _is_empty(code: SyntaxView, value: Part) -> bool:
    if call := code.calls.get(value):
        is_given_none = call.method == "defaultdict" or call.name == "Object.create"
        return call.name in vocabulary().collections and (is_given_none or not code.arguments(call))
    if code.is_python:
        return isinstance(value, ast.List | ast.Dict) and not code.items(value)
    return value.kind in ("array", "object") and not value.children


@lru_cache(maxsize=1)
def emptied_in(code: SyntaxView) -> set[str]:
    """The last names of what the file takes from, replaces, or hands to code that might."""
    parts = list(code.deleted)
    for call in code.calls.values():
        if re.fullmatch(vocabulary().cache_drops, call.method):
            parts.append(call.receiver)
        elif not _only_reads(call):
            parts += (arg for arg in code.arguments(call) if "[" not in code.written(arg))
    names = {last_name(code, part) for part in parts}
    for store in code.stores:
        target, value = code.written(store.target), code.written(store.value)
        names.add("" if "[" in value else last_name(code, store.value))
        is_sliced = isinstance(getattr(store.target, "slice", None), ast.Slice)
        if is_sliced or target.endswith(".length") or _replaces(code, store):
            names.add(target.removesuffix(".length").removesuffix("[]").rpartition(".")[2])
    return names


def _only_reads(call: Call) -> bool:
    """A function of the project may have any name, `trim` too."""
    is_library = call.receiver is not None or call.name.startswith("builtins.")
    return call.method in vocabulary().readers or (
        is_library and call.method in vocabulary().pure_calls
    )


def _replaces(code: SyntaxView, store: Store) -> bool:
    function, origin = code.function_of(store.node), code.origin(store.target)
    if function is None or (origin and origin.kind != "global"):
        return False
    return "[" not in code.written(store.target) and not code.key(function).endswith(_CONSTRUCTORS)


def singletons_in(code: SyntaxView) -> Iterator[str]:
    """References to the classes of which one instance lasts as long as the process."""
    for call in code.calls.values():
        if call.method[:1].isupper() and code.function_of(call.node) is None:
            yield from _made_by(code, call.node, is_decorator=call.method in _MADE_ONCE)


def _made_by(code: SyntaxView, node: Part, *, is_decorator: bool) -> Iterator[str]:
    holdings = variable_values_of(code)
    if code.is_python:
        if node in code.stores_of and holdings.class_of(node) is None:
            yield holdings.reference(node.func)
    elif not is_decorator:
        yield holdings.reference(node.child("constructor"))
    # Angular's services live in a page, and Nest's may be made for each request.
    elif code.calls[node].name.startswith("@nestjs/") and "REQUEST" not in code.words(node):
        owner = holdings.class_of(node) or node.parent.parent.child("declaration")
        yield OWN + code.key(owner) if owner else ""
