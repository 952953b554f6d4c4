"""Rows that a file caches with no expiry, and the entries that it drops or replaces."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.analysis.resources.memoization import is_cache, stores_in_functions, words_around
from lobbi_hooks.analysis.resources.rows import model_read
from lobbi_hooks.core.finding import Hit, Remedy, digest
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView
from lobbi_hooks.models.loader import vocabulary

ANY_KEY = "*"
OWN = "."
"""Marks a dropped name that the file itself defines: another file may have one that is alike."""
_EXPIRES = r"(?i)expir|ttl|max_?age|stale|\b(time|now|monotonic|setTimeout|EX|PX|exat|pxat)\b"
_VERSIONED = r"(?i)version|updated|modified|revision|hash|digest|etag|stamp"
_REDIS = r"(?i)redis|valkey"


class Kept(Struct, frozen=True, array_like=True):
    model: str
    holder: str
    """The function or variable that holds the rows or, in a shared cache, `_key_of` their key."""
    hit: Hit


def _key_of(code: SyntaxView, key: Part | None) -> str:
    """`ANY_KEY` and a digest of the first word in a key's text, which its variants share."""
    first = re.search(r"[A-Za-z]+", code.texts(key)) if key else None
    return ANY_KEY + (digest(first[0]) if first else "")


def dropped(code: SyntaxView) -> Iterator[str]:
    """The holders of which the file drops or replaces an entry."""
    sets, drops = vocabulary().cache_sets, re.compile(vocabulary().cache_drops)
    for call in code.calls.values():
        if call.method in sets and _is_map(code, call.receiver):
            yield from [_dropped_name(code, call.receiver)] if _replaces(code, call.node) else []
        elif call.method in sets and is_cache(code, call) and _replaces(code, call.node):
            yield from {_key_of(code, code.argument(call, 0, "key"))} - {ANY_KEY}
        elif drops.fullmatch(call.method):
            yield from _dropped_by(code, call)
    yield from (_dropped_name(code, node) for node in code.deleted)
    for store in stores_in_functions(code):
        if _is_shared(code, store.target):
            is_filled = code.fills(store) or not _replaces(code, store.node)
            yield from [] if is_filled else [_dropped_name(code, store.target)]


def _dropped_by(code: SyntaxView, call: Call) -> Iterator[str]:
    key = code.argument(call, 0, "key")
    yield _dropped_name(code, call.receiver)
    if call.method == "delete_memoized":
        yield _last_name(code, key)
    elif is_cache(code, call) and not _is_map(code, call.receiver):
        yield _key_of(code, key)


def _dropped_name(code: SyntaxView, node: Part | None) -> str:
    origin = code.root_origin(node) if node else None
    is_own = origin is not None and origin.kind == "global"
    return OWN * is_own + _last_name(code, node)


def _last_name(code: SyntaxView, node: Part | None) -> str:
    """lodash keeps a memoised function's entries in its `cache`."""
    return code.written(node).partition("[")[0].removesuffix(".cache").rpartition(".")[2]


def _is_shared(code: SyntaxView, target: Part) -> bool:
    """It is a variable of the module, or an item of one."""
    is_simple = code.written(target).removesuffix("[]").isidentifier()
    origin = code.root_origin(target) if is_simple else None
    return origin is not None and origin.kind == "global"


def _is_map(code: SyntaxView, node: Part | None) -> bool:
    origin = code.origin(node)
    values = origin.values if origin and origin.kind == "global" else ()
    return any(
        code.calls[value].name in vocabulary().maps for value in values if value in code.calls
    )


def _replaces(code: SyntaxView, node: Part) -> bool:
    """It stores without having looked for the entry first, as after a change or on a timer."""
    function, call = code.function_of(node), code.calls.get(node)
    if function is None or (call and call.method.endswith("get_or_set")):
        return False
    name = next((code.word(inner) for inner in code.subtree(node) if code.origin(inner)), "")
    return not code.is_named_before(name, node)


def kept_for_ever(code: SyntaxView) -> Iterator[Kept]:
    yield from _memoised(code)
    for call in code.calls_of(vocabulary().cache_sets):
        # A hash's value comes after its key and its field.
        value = code.argument(
            call, 2 if call.method.lower() == "hset" else 1, "value", "default", "mapping"
        )
        key = code.argument(call, 0, "key", "name")
        if value is None or key is None or re.search(_VERSIONED, code.words(*code.sources(key))):
            continue
        if _is_map(code, call.receiver):
            yield from _in_variable(code, call.node, call.receiver, value)
        elif is_cache(code, call) and _never_expires(code, call):
            yield from _kept(
                code, call.node, value, _key_of(code, key), code.written(call.receiver)
            )
    for store in stores_in_functions(code):
        if _is_shared(code, store.target):
            yield from _in_variable(code, store.node, store.target, store.value)


def _never_expires(code: SyntaxView, call: Call) -> bool:
    if re.search(_REDIS, call.name + code.written(call.receiver)):
        function = code.function_of(call.node)
        is_plain = len(code.arguments(call)) == 2 or call.method.lower() == "hset"
        return is_plain and function is not None and not re.search(_EXPIRES, code.words(function))
    # Left out, a timeout is the cache's default. Zero is Flask's "never", and Django's "at once".
    timeout = code.argument(call, 2, "timeout")
    never = 0 if "flask" in code.text else None
    return code.is_python and timeout is not None and code.literal(timeout) == never


def _in_variable(code: SyntaxView, node: Part, holder: Part, value: Part) -> Iterator[Kept]:
    name, function = _last_name(code, holder), code.function_of(node)
    for kept in _kept(code, node, value, name, name) if function else ():
        if not re.search(_EXPIRES, code.words(function, *code.sources(holder, shared=True))):
            yield kept


def _memoised(code: SyntaxView) -> Iterator[Kept]:
    for function in code.functions:
        wrapper = next((one for one in code.wrappers(function) if _is_endless(code, one)), None)
        if wrapper is None or code.function_of(function) or not code.returned(function):
            continue
        said = " ".join([words_around(code, function), *code.parameters(function)])
        assigned = (code.written(store.target) for store in code.stores_of.get(wrapper, ()))
        name = next(assigned, code.key(function).rpartition(".")[2])
        if not re.search(_EXPIRES, said) and not re.search(_VERSIONED, said):
            yield from _kept(code, function, function, name, f"{name}()")


def _is_endless(code: SyntaxView, wrapper: Part) -> bool:
    call = code.calls.get(wrapper)
    if call and call.method in vocabulary().timed_memoisers and code.is_python:
        return code.number(code.argument(call, 0, "timeout")) == 0
    return code.name_of(wrapper).removesuffix("()") in vocabulary().endless_memoisers


def _kept(code: SyntaxView, node: Part, value: Part, holder: str, shown: str) -> Iterator[Kept]:
    calls = [call for source in code.sources(value) for call in code.calls_in(source)]
    helpers = filter(None, map(code.callee, calls))
    calls += [call for helper in helpers for call in code.calls_in(helper)]
    if model := next(filter(None, (model_read(code, call) for call in calls)), ""):
        message = f"{shown} keeps {model} data with no expiry, and nothing drops it on a change."
        action = f"Drop the {model} entries of {shown} where {model} changes, or let them expire"
        yield Kept(model, holder, code.hit(node, message, Remedy(action)))
