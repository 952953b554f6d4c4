"""Detecting handlers whose response never changes."""

import re
from functools import cache

from lobbi_hooks.analysis.resources.memoization import words_around
from lobbi_hooks.analysis.resources.responses import answers, is_sender
from lobbi_hooks.core.wording import words
from lobbi_hooks.languages.syntax_view import UNKNOWN, Call, Part, SyntaxView
from lobbi_hooks.models.loader import vocabulary

_LEAST_VALUES = 3
_LEAST_TEXT = 200
_DEEPEST = 6
_COPYING = words("list dict sorted dumps stringify")
_SHAPING = words("status type code set header setHeader contentType open join resolve")
_REPLY_KEYS = words("status message ok success detail error")
_ASSET = r"\.(ico|png|jpe?g|svg|gif|webp|css|woff2?|pdf)\b|robots"
_STATIC_FOLDER = r"\b(static|assets)\b"
_WELL_KNOWN = r"robots|\.well-known|manifest|security\.txt|humans\.txt"
_DATA_MODULE = r"(?i)const|data|choices|enums"


def constant_response(code: SyntaxView, function: Part) -> Part | None:
    """Where it sends fixed content, if it does nothing else."""
    wrappers = code.wrappers(function) if code.is_python else ()
    decorators = {node for wrapper in wrappers for node in code.subtree(wrapper)}
    calls = []
    for call in filter(None, map(code.calls.get, code.subtree(function))):
        if call.node not in decorators:
            if call.method not in _harmless():
                return None
            calls.append(call)
    senders = [
        one for one in calls if one.method in vocabulary().file_senders or is_sender(code, one)
    ]
    sent = [sender.node for sender in senders] or answers(code, function)
    if len(sent) != 1 or code.conditions(sent[0]):
        return None
    is_fixed = (
        _sends(code, senders[0], function) if senders else _is_content(code, sent[0], function)
    )
    return sent[0] if is_fixed else None


def _sends(code: SyntaxView, call: Call, function: Part) -> bool:
    given = code.arguments(call)
    if not given:
        return False
    if call.method in vocabulary().file_senders:
        opened = code.calls.get(given[0])
        files = code.arguments(opened) if opened and opened.method == "open" else given
        said = " ".join(map(code.texts, files))
        is_fixed = re.search(_ASSET, said) and all(map(code.is_constant, files))
        return bool(is_fixed or (re.search(_STATIC_FOLDER, said) and ".htm" not in said))
    statuses = map(code.number, set(code.subtree(call.node)).difference(code.subtree(given[0])))
    return all(status < 300 for status in statuses if status) and _is_content(
        code, given[0], function
    )


def _is_content(code: SyntaxView, node: Part, function: Part) -> bool:
    """Fixed, and more than an acknowledgement."""
    if (copy := code.calls.get(node)) and copy.method in _COPYING and code.positional(copy):
        node = code.positional(copy)[0]
    if isinstance(text := code.literal(node), str):
        said = f"{code.key(function)} {words_around(code, function)} {code.path}"
        return len(text) >= _LEAST_TEXT or bool(re.search(_WELL_KNOWN, said))
    return (
        _REPLY_KEYS.isdisjoint(code.entries(node))
        and (_values(code, node, {}, 0) or 0) >= _LEAST_VALUES
    )


def _values(
    code: SyntaxView, node: Part, counted: dict[Part, int | None], depth: int
) -> int | None:
    """How many it holds, a named table counting as enough. None unless all are fixed."""
    origin = code.origin(node)
    if depth > _DEEPEST or (origin and code.is_changed(node)):
        return None
    if origin and origin.kind == "import":
        name = code.name_of(node)
        is_table = ".json:" in name or (code.word(node).isupper() and re.search(_DATA_MODULE, name))
        return _LEAST_VALUES if is_table else None
    value = code.value_of(node)
    for item in (item for item in code.items(value) if item not in counted):
        counted[item] = _values(code, item, counted, depth + 1)
    counts = [counted[item] for item in code.items(value)]
    if not counts:
        return None if code.literal(value) is UNKNOWN else 1
    least = _LEAST_VALUES if origin and origin.kind == "global" else 0
    return None if None in counts else max(sum(filter(None, counts)), least)


@cache
def _harmless() -> frozenset[str]:
    known = vocabulary()
    return _COPYING | _SHAPING | known.senders | known.sending_methods | known.file_senders
