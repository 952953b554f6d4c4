"""A response that never changes, sent with nothing to say that it may be kept."""

import re
from collections.abc import Iterator

from lobbi_hooks.analysis.execution_context import ExecutionContext
from lobbi_hooks.analysis.handlers import Handlers
from lobbi_hooks.analysis.javascript.handlers import JsHandlers
from lobbi_hooks.analysis.resources.constants import constant_response
from lobbi_hooks.analysis.resources.facts import DEPLOYMENTS, servings
from lobbi_hooks.analysis.resources.memoization import words_around
from lobbi_hooks.analysis.resources.responses import CACHE_HEADERS
from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.syntax_view import Call, SyntaxView
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.requests_served import in_both_languages
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import is_aside

_FOR_A_FOLDER = 0.6
"""The confidence for static middleware, which does at least send an ETag."""
_MUST_BE_FRESH = r"""(?ix)
    health|\bping|\bstatus\b|\bready|\blive|error|auth(?!ors?\b)|login|permission|admin|Depends
    |Guards|maintenance|migrat|\b(post|put|patch|delete|websocket)\b|require_POST"""
_CHANGING_FILES = r"(?i)upload|screenshot|te?mp(?!late)|export|report"


def find(code: SyntaxView) -> Iterator[Hit]:
    yield from _static_folders(code)
    if not code.is_python and code.settings("revalidate", "dynamic", "prerender"):
        return
    for function in code.functions:
        if (sent := constant_response(code, function)) is None:
            continue
        around = f"{code.key(function)} {words_around(code, function)}"
        inside = code.words(*code.sources(function, shared=True))
        if not re.search(_MUST_BE_FRESH, around) and not CACHE_HEADERS.search(f"{around} {inside}"):
            where = code.label(function)
            message = f"The response of {where} never changes, and has no Cache-Control header."
            action = f"Send Cache-Control with the constant responses of {code.path}"
            yield code.hit(sent, message, Remedy(action))


def _static_folders(code: SyntaxView) -> Iterator[Hit]:
    for call in code.calls.values():
        given = code.positional(call) if call.method == "register" else []
        option = vocabulary().static_servers.get(code.name_of(given[0]) if given else call.name)
        if option and not code.conditions(call.node) and _says_nothing(code, call):
            message = (
                f"Static files are served with no {option}, so each visit asks for them again."
            )
            remedy = Remedy(
                f"Give the static files of {code.path} a {option}",
                first_step=f"Add {option} to the options of this call.",
            )
            yield code.hit(call.node, message, remedy, confidence=_FOR_A_FOLDER)


def _says_nothing(code: SyntaxView, call: Call) -> bool:
    options = code.options(call)
    is_in_sight = all(map(code.entries, code.positional(call)[1:])) and "*" not in options
    if re.search(_CHANGING_FILES, code.words(call.node)):
        return False
    return is_in_sight and options.keys().isdisjoint({"maxAge", "maxage", "setHeaders"})


def _review(project: Project, hit: Hit) -> Hit | None:
    path = hit.path or ""
    if is_aside(path) or JAVASCRIPT.claims(path) in project.once(_covered):
        return None
    if hit.confidence == _FOR_A_FOLDER:
        return hit
    function = project.once(ExecutionContext).function_at(path, hit.line or 0)
    if JAVASCRIPT.claims(path):
        handler = project.once(JsHandlers).by_symbol.get(function)
        return hit if handler and handler.method == "get" else None
    served = project.once(Handlers).serving(function)
    is_get = served and (served.symbol == function or function.name.endswith((".get", ".list")))
    return hit if is_get else None


def _covered(project: Project) -> set[bool]:
    """Whether it is JavaScript, for each language all of whose responses may get such headers."""
    if any(deployment.sets_cache_headers for deployment in project.facts(DEPLOYMENTS).values()):
        return {True, False}
    return {
        JAVASCRIPT.claims(p)
        for p, resources in project.once(servings).items()
        if resources.sets_cache_headers
    }


RULE = DocumentedRule(
    id="missing-cache-headers",
    phase="performance",
    category="performance",
    summary="A static or constant response has no cache headers.",
    cure="Send Cache-Control with a max-age.",
    impact=3,
    effort=9,
    confidence=0.75,
    level=2,
    tags=("caching", "http"),
    layer="network",
    concern="caching",
    checks=in_both_languages(find, _review),
    module=__file__,
)
