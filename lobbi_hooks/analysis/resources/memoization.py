"""Detect memoised functions."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from lobbi_hooks.languages.javascript.routes import opening_with
from lobbi_hooks.languages.syntax_view import Call, Part, Store, SyntaxView, root_of
from lobbi_hooks.languages.variable_values import SELVES, last_name
from lobbi_hooks.models.loader import vocabulary

_KEEPS = r"(?i)(?<!never_)(?<!no_)(?<!no)(cache|memo(?!ry))|\bonce\b|lazy|singleton|reify"
_CACHE = r"(?i)cache|redis|valkey|\bkv\b|lru"
_SHORT_LIVED = frozenset({"g", "request", "session"})
_SHARED_STATE = r"\bapp\.(state|locals|extensions|config)\b"


def words_around(code: SyntaxView, function: Part) -> str:
    """Those of its decorators, or of the call that it is given to."""
    own = set(code.subtree(function)) if not code.is_python else set()
    parts = (part for wrapper in code.wrappers(function) for part in code.subtree(wrapper))
    return " ".join(code.word(part) for part in parts if part not in own)


def is_cache(code: SyntaxView, call: Call) -> bool:
    """The call is a method of a cache or of a key-value store."""
    return call.receiver is not None and bool(
        re.search(_CACHE, code.written(call.receiver))
        or re.search(_CACHE, call.name.rpartition(".")[0])
    )


def outlives_call(code: SyntaxView, target: Part, function: Part | None) -> bool:
    """What is stored there is still there when the function is next called."""
    chain = code.written(target)
    root = root_of(chain)
    if not chain or root in _SHORT_LIVED:
        return bool(re.search(_SHARED_STATE, chain))
    origin = None if root in SELVES else code.root_origin(target)
    if origin is None or re.search(_SHARED_STATE, chain):
        return True
    return origin.kind != "parameter" and origin.owner is not function


@lru_cache(maxsize=1)
def stores_in_functions(code: SyntaxView) -> list[Store]:
    """Those that may reach past the function's own variables."""
    stores = code.stores
    if code.is_python and not code.parsed.tree.nodes(ast.Global, ast.Nonlocal):
        stores = [store for store in stores if not isinstance(store.target, ast.Name | ast.Tuple)]
    elif not code.is_python:
        stores = [store for store in stores if store.node.kind != "variable_declarator"]
    return [store for store in stores if code.function_of(store.node)]


@lru_cache(maxsize=1)
def keepers(code: SyntaxView) -> set[Part]:
    """The functions that remember what they work out: memoised, or filling a cache once."""
    found = {func for func in code.functions if code.wrappers(func) and _is_memoised(code, func)}
    found |= {
        code.function_of(call.node)
        for call in code.calls_of(vocabulary().cache_puts)
        if _puts(code, call)
    }
    found |= {*_filling(code), *_handed_to_memoisers(code)}
    cached = set() if code.is_python else set(opening_with(code.parsed, "use cache"))
    return (found | set(code.functions if None in cached else cached)) - {None}


def _is_memoised(code: SyntaxView, function: Part) -> bool:
    return bool(re.search(_KEEPS, words_around(code, function)))


def _puts(code: SyntaxView, call: Call) -> bool:
    origin = code.origin(call.receiver)
    return is_cache(code, call) or (
        call.method == "set" and origin is not None and origin.kind == "global"
    )


def _filling(code: SyntaxView) -> Iterator[Part]:
    """It looks at something that lasts, and then assigns it."""
    for store in stores_in_functions(code):
        function = code.function_of(store.node)
        if not outlives_call(code, store.target, function):
            continue
        name = last_name(code, store.target)
        if code.fills(store) or code.is_named_before(name, store.node):
            yield function


def _handed_to_memoisers(code: SyntaxView) -> Iterator[Part]:
    calls = (call for call in code.calls.values() if _keeps(call.method or code.written(call.node)))
    given = {code.written(part) for call in calls for part in code.positional(call)}
    named = {code.key(function): function for function in code.functions} if given else {}
    return map(named.get, given)


@lru_cache(maxsize=4096)
def _keeps(name: str) -> bool:
    return re.search(_KEEPS, name) is not None


def is_stored(code: SyntaxView, node: Part, *, or_derived: bool = False) -> bool:
    """Its value, or if asked anything made from it, goes where it outlives the call."""
    for part in code.onward(node, whole=not or_derived):
        call = code.calls.get(part)
        if call and part is not node and _keeps(call.method):
            return True
        # A call's callbacks get the value too.
        holders = code.subtree(part) if call and or_derived else [part]
        stores = (store for holder in holders for store in code.stores_of.get(holder, ()))
        if any(outlives_call(code, store.target, code.function_of(store.node)) for store in stores):
            return True
    return False
