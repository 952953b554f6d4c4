"""Each file's functions that must be awaited, and its calls that are not."""

import re

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.resources.blocking_requests import rejecting_in
from lobbi_hooks.analysis.resources.facts import reading_of
from lobbi_hooks.languages.awaits import Unawaited, Usage
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript import awaits as js
from lobbi_hooks.languages.javascript.call_sites import CallSite
from lobbi_hooks.languages.javascript.queries import readings_of
from lobbi_hooks.languages.javascript.tree import Node
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python import awaits as python
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor

ALWAYS = "*"
"""Stands for the name of a call that may be a library's."""


class Awaits(Struct, frozen=True, array_like=True):
    functions: dict[str, bool]
    """Those that give one. In Python, whether that is sure; in scripts, whether it may reject."""
    names: str
    """Those of `calls`, which are decoded only if one of these may be a coroutine's."""
    calls: bytes
    awaited: tuple[str, ...] = ()
    signatures: dict[str, bool] = {}
    relays: dict[str, Unawaited] = {}
    queries: dict[int, tuple[CallSite, bool]] = {}
    """By `at`, the calls that are written as queries, each with whether it is sent."""

    def among(self, names: set[str]) -> list[Unawaited]:
        if names.isdisjoint(self.names.split(" ")):
            return []
        calls = msgspec.msgpack.decode(self.calls, type=list[Unawaited])
        return [call for call in calls if call.name in names]


def _packed(functions: dict[str, bool], calls: list[Unawaited]) -> Awaits:
    names = " ".join(sorted({call.name for call in calls})) if calls else "-"
    return Awaits(functions, names, msgspec.msgpack.encode(calls))


def _in_module(module: PythonModule) -> Awaits:
    packed = _packed(
        python.coroutines_in(module), [unawaited for _, unawaited in python.unawaited_in(module)]
    )
    return replace(packed, awaited=tuple(sorted(python.awaited_names(module))))


def _in_script(script: Script) -> Awaits:
    queries: dict[int, tuple[CallSite, bool]] = {}

    def marked(node: Node, call: Unawaited) -> Unawaited:
        is_plain = not call.taker and not call.needs_native
        if is_plain and (query := _query(script, node, call)):
            queries[call.at] = query
        elif not is_of_library(script.names.called(node) or ""):
            return call
        return replace(call, name=ALWAYS)

    calls = [marked(*one) for one in js.unawaited_in(script)]
    calls = [call for call in calls if call.usage is not Usage.UNSENT or call.at in queries]
    if js.uses_the_dom(script):
        calls = [call for call in calls if not call.is_everyday_in_browsers]
    relays = {key: marked(node, call) for key, node, call in js.relays_in(script)}
    rejecting = set(rejecting_in(reading_of(script))) if "async" in script.text else set()
    functions = {key: key in rejecting for key in js.promising_in(script)}
    signatures = dict(js.signatures_in(script))
    return replace(_packed(functions, calls), signatures=signatures, relays=relays, queries=queries)


def _query(script: Script, node: Node, call: Unawaited) -> tuple[CallSite, bool] | None:
    """A builder that a variable holds may be run through that."""
    readings = list(readings_of(script, node, unsent=True))
    is_sent = any(reading.is_sent() for _, reading in readings)
    is_whole = any(reading.starts_in(node) for _, reading in readings)
    if not (call.usage is not Usage.UNSENT if is_sent else is_whole):
        return None
    requests = tuple(request for request, _ in readings)
    return CallSite(
        None, call.written, call.line, call.line, requests=requests, at=call.at
    ), is_sent


def is_of_library(reference: str) -> bool:
    patterns = vocabulary().promises, vocabulary().requests
    return any(re.fullmatch(pattern, reference) for pattern in patterns)


PYTHON_AWAITS = Extractor(name="python-awaits", language=PYTHON, extract=_in_module, returns=Awaits)
JS_AWAITS = Extractor(name="js-awaits", language=JAVASCRIPT, extract=_in_script, returns=Awaits)
