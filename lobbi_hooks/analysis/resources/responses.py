"""A handler's responses, and their caching headers."""

import re

from lobbi_hooks.analysis.resources.memoization import words_around
from lobbi_hooks.core.wording import words
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView, root_of
from lobbi_hooks.models.loader import vocabulary

CACHE_HEADERS = re.compile(
    r"cache|etag|expires|max[-_]?age|last[-_]?modified|\bcondition\b", re.IGNORECASE
)
_HEADER = r"(?i)cache[-_]?control|patch_response_headers|\bmax_age\b"
_MIDDLEWARE = r"(?i)middleware|after_(app_)?request|call_next|get_response"
_CACHING_MIDDLEWARE = r"(UpdateCache|ConditionalGet|CacheControl)Middleware"
_MOUNTING = frozenset({"use", "register", "addHook", "useGlobalInterceptors"})
_PASSING_ON = words("decode encode str dict append push stringify dumps")
_ROUTING = r"(?i)\b(get|post|put|patch|delete|route|api_route|api_view|action)\b"


def is_sender(code: SyntaxView, call: Call) -> bool:
    """It makes or writes a response."""
    if call.method in vocabulary().senders or call.name in (
        "@sveltejs/kit:json",
        "@remix-run/node:json",
    ):
        return True
    is_response = root_of(code.written(call.receiver)) in vocabulary().response_names
    return (
        call.method in vocabulary().sending_methods and is_response and bool(code.positional(call))
    )


def answers(code: SyntaxView, function: Part) -> list[Part]:
    """What it returns, or assigns to Koa's `ctx.body`."""
    parts = code.subtree(function) if "ctx.body" in code.text else ()
    stores = (store for part in parts for store in code.stores_of.get(part, ()))
    return code.returned(function) + [
        s.value for s in stores if code.written(s.target) == "ctx.body"
    ]


def is_sent(code: SyntaxView, node: Part, depth: int = 0) -> bool:
    """Its value goes into a response as it is, and not into a page, a log or another request."""
    function = code.function_of(node)
    if function is None:
        return False
    models = {call.method for call in code.calls_in(function) if call.method[:1].isupper()}
    through = _PASSING_ON | vocabulary().senders | vocabulary().sending_methods | models
    parts = list(code.onward(node, whole=True, through=through))
    if any(is_sender(code, code.calls[part]) for part in parts if part in code.calls):
        return True
    if set(parts).isdisjoint(answers(code, function)):
        return False
    callers = code.callers(function) if depth < 2 else []
    is_route = re.search(_ROUTING, words_around(code, function))
    return bool(is_route) or any(is_sent(code, caller.node, depth + 1) for caller in callers)


def sets_cache_headers(code: SyntaxView) -> bool:
    """The file gives every response cache headers, by middleware or by a setting."""
    if code.is_python:
        return _in_python(code)
    if ".config." in code.path or re.search(r"(^|/)(middleware|hooks\.server)\.", code.path):
        return bool(re.search(_HEADER, code.words(code.root)))
    mounts = (code.positional(call) for call in code.calls_of(_MOUNTING))
    given = (part for parts in mounts if not _is_for_one_path(code, parts) for part in parts)
    return any(_is_caching_middleware(code, part) for part in given)


def _is_for_one_path(code: SyntaxView, given: list[Part]) -> bool:
    return len(given) == 2 and bool(re.search("static|[rR]oute", code.written(given[1])))


def _is_caching_middleware(code: SyntaxView, part: Part) -> bool:
    name = code.written(part)
    if "static" in name.lower():
        return False
    return bool(CACHE_HEADERS.search(name) or re.search(_HEADER, code.words(code.value_of(part))))


def _in_python(code: SyntaxView) -> bool:
    if code.settings("SEND_FILE_MAX_AGE_DEFAULT"):
        return True
    if "Middleware" in code.text and re.search(_CACHING_MIDDLEWARE, code.words(code.root)):
        return True
    lowered = code.text.lower()
    may_set_one = any(word in lowered for word in ("control", "_headers", "max_age"))
    functions = code.functions if may_set_one and re.search(_HEADER, code.text) else ()
    described = (f"{code.key(function)} {code.words(function)}" for function in functions)
    return any(re.search(_HEADER, said) and re.search(_MIDDLEWARE, said) for said in described)
