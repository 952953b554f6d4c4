"""Detecting expensive reads that have constant arguments and are not cached."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from lobbi_hooks.analysis.resources.memoization import is_stored, keepers, words_around
from lobbi_hooks.analysis.resources.rows import model_read
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView
from lobbi_hooks.models.loader import vocabulary

DOWNLOAD, MODEL, TABLE, TEXT, COMMAND = "download", "model", "table", "text", "command"
SECRET, TOTAL = "secret", "total"

_WANTS_IT_FRESH = r"""(?ix)
    health|\bping|(?<![\w-])(get_?)?status\b|\bready|readiness|live(ness|z)|probe|reload|refresh|\bsync|random
    |metrics|available_?updates?|check\w*update|updates?_?check
    |\blogs?\b|/proc/|/sys/|/dev/|/tmp/|no-store|revalidate|force-cache"""
_STEADY_OUTPUT = r"--version|rev-parse|\bdescribe\b"
_CLIENT = r"(?i)client|session|http"
_CLOCK = r"\b(now|utcnow|today|localdate|Date|dayjs|moment)\b"
_PASSING_ON = frozenset({"read", "decode", "toString"})
_NOT_A_PLAIN_GET = frozenset({"data", "body", "stream", "cache", "next", "*"})


class Read(Struct, frozen=True):
    call: Call
    """The library's or, where a helper is given the constants, the helper's."""
    kind: str


def constant_reads(code: SyntaxView) -> Iterator[Read]:
    for call in code.calls.values():
        kind = _kind(code, call)
        if not kind or not _is_reusable(code, call, kind):
            continue
        function, given = code.function_of(call.node), _inputs(code, call, kind)
        if kind == TEXT and not vocabulary().parsers.isdisjoint(_takers(code, call)):
            kind = TABLE
        if all(map(code.is_constant, given)):
            yield Read(call, kind)
        elif all(code.is_constant(one, but_for=function) for one in given):
            yield from _through(code, function, kind)


def _through(code: SyntaxView, helper: Part, kind: str) -> Iterator[Read]:
    for caller in code.callers(helper) if helper not in keepers(code) else ():
        passed = code.arguments(caller)
        if passed and all(map(code.is_constant, passed)) and _is_reusable(code, caller, kind):
            yield Read(caller, kind)


def _kind(code: SyntaxView, call: Call) -> str:
    kind = vocabulary().reads.get(call.name) or vocabulary().read_methods.get(call.method, "")
    if kind == DOWNLOAD or (not kind and _is_get_of_a_client(code, call)):
        return DOWNLOAD if _only_gets(code, call) else ""
    if kind == COMMAND:
        return kind if re.search(_STEADY_OUTPUT, code.words(call.node)) else ""
    if kind == SECRET:  # a store is told which secret; Pydantic's `SecretStr` holds its own
        return kind if code.arguments(call) else ""
    if kind == TOTAL:
        return (
            kind if model_read(code, call) and not re.search(_CLOCK, code.words(call.node)) else ""
        )
    if call.method == "open" and call.name not in vocabulary().reads:
        sources = code.sources(call.receiver, shared=True) if call.receiver else ()
        kind = kind if "Path" in code.words(*sources).split() else ""
    return "" if _opens_to_write(code, call) else kind


def _is_get_of_a_client(code: SyntaxView, call: Call) -> bool:
    if call.method != "get" or not re.search(_CLIENT, code.written(call.receiver)):
        return False
    url = code.argument(call, 0)
    return url is not None and code.texts(url).startswith(("http:", "https:"))


def _only_gets(code: SyntaxView, call: Call) -> bool:
    options, url = code.options(call), code.argument(call, 0, "url")
    if url is None or not _NOT_A_PLAIN_GET.isdisjoint(options):
        return False
    # A script's request to its own site carries the visitor's cookies.
    is_own = not code.is_python and str(code.literal(url)).startswith("/")
    posts = call.method == "urlopen" and "data" in code.words(*code.sources(call.node)).split()
    method = code.literal(options["method"]) if "method" in options else "GET"
    return str(method).upper() == "GET" and not is_own and not posts


def _opens_to_write(code: SyntaxView, call: Call) -> bool:
    if call.method != "open":
        return False
    mode = code.argument(call, 1 if call.name in vocabulary().reads else 0, "mode")
    return mode is not None and not re.fullmatch("r?[bt]?", str(code.literal(mode)))


def _inputs(code: SyntaxView, call: Call, kind: str) -> list[Part]:
    """What decides its result: its arguments, and the path or the client that it is called on."""
    if kind == TOTAL:
        return [node for node in code.subtree(call.node) if code.origin(node)]
    given = [argument for argument in code.arguments(call) if argument not in code.functions]
    if call.receiver is None:
        return given
    made = code.calls.get(code.value_of(call.receiver))
    if made and (call.name in vocabulary().reads or kind == SECRET):
        return given + code.arguments(made)
    return given if kind in (DOWNLOAD, SECRET) else [*given, call.receiver]


def _takers(code: SyntaxView, call: Call) -> set[str]:
    """The functions that are given what it reads."""
    through = _PASSING_ON | vocabulary().parsers | vocabulary().file_senders
    parts = code.onward(call.node, whole=True, through=through)
    return {code.calls[part].method for part in parts if part in code.calls}


def _is_reusable(code: SyntaxView, call: Call, kind: str) -> bool:
    """Its result is used, is not kept, and is not of a thing that is meant to change."""
    function = code.function_of(call.node)
    if function is None or is_stored(code, call.node, or_derived=True):
        return False
    said = f"{code.key(function)} {words_around(code, function)} {code.texts(call.node)}"
    is_written = kind in (TEXT, TABLE) and not _written_files(code).isdisjoint(_files(code, call))
    if is_written or re.search(_WANTS_IT_FRESH, said):
        return False
    # ConfigParser keeps what it reads.
    is_dropped = call.method != "read" and code.is_discarded(call.node)
    return vocabulary().file_senders.isdisjoint(_takers(code, call)) and not is_dropped


@lru_cache(maxsize=1)
def _written_files(code: SyntaxView) -> set[str]:
    calls = code.calls.values()
    writers = (
        call
        for call in calls
        if call.method in vocabulary().file_writers or _opens_to_write(code, call)
    )
    return {file for writer in writers for file in _files(code, writer)}


def _files(code: SyntaxView, call: Call) -> set[str]:
    """A path's method is called on its file. A function takes it first or, to dump, second."""
    is_method = call.method in ("open", "read_text", "read_bytes", "write_text", "write_bytes")
    given = code.positional(call)[: 2 if call.method in ("dump", "save") else 1]
    parts = (
        [call.receiver]
        if is_method and call.receiver and call.name not in vocabulary().reads
        else given
    )
    return {code.words(code.value_of(part)) for part in parts}
