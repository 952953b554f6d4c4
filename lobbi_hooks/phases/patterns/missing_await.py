"""Promises and coroutines that are used, or dropped, without an `await`."""

from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.await_facts import JS_AWAITS, PYTHON_AWAITS
from lobbi_hooks.analysis.awaitables import Found, Promises, coroutines
from lobbi_hooks.analysis.execution_context import is_in_browser
from lobbi_hooks.analysis.javascript.modules import JS_FACTS
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.core.finding import Evidence, Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.sketching import KEPT
from lobbi_hooks.languages.awaits import Unawaited, Usage
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript import awaits as js
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python import awaits as python
from lobbi_hooks.languages.source import Role
from lobbi_hooks.project.extractor import Extractor, ProjectCheck
from lobbi_hooks.project.project import Project

_FAILING, _DOUBTFUL = (Usage.TESTED, Usage.READ), 0.6
_MESSAGES = {
    Usage.TESTED: "The {kind} of {name} is tested in place of its result, and is always true.",
    Usage.READ: "The {kind} of {name} is used as if it were its result.",
    Usage.DROPPED: "The {kind} of {name} is dropped, so {harm}.",
    Usage.UNSENT: "The query {name} is built, and never run.",
    Usage.RETURNED: "An async function returns the {kind} of {name}, and not its result.",
}


def _in_module(module: PythonModule) -> list[tuple[int, int, Hit]]:
    return [
        (unawaited.line, unawaited.at, module.hit(node, ""))
        for node, unawaited in python.unawaited_in(module)
    ]


def _in_script(script: Script) -> list[tuple[int, int, Hit]]:
    return [
        (unawaited.line, unawaited.at, script.hit(node, ""))
        for node, unawaited in js.unawaited_in(script)
    ]


# Anchors are slow to make, so these are asked only of the files that have a finding.
_PYTHON_PLACES, _JS_PLACES = (
    Extractor(
        name=f"{language.name}-unawaited-places",
        language=language,
        extract=extract,
        returns=list[tuple[int, int, Hit]],
    )
    for language, extract in ((PYTHON, _in_module), (JAVASCRIPT, _in_script))
)


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    return _hits(project, coroutines(project), _PYTHON_PLACES)


def find_in_js(project: Project, _: RuleSettings) -> Iterator[Hit]:
    found = (
        (path, call, callee)
        for path, call, callee in Promises(project).found()
        if not (call.is_everyday_in_browsers and is_in_browser(project, path))
    )
    return _hits(project, found, _JS_PLACES)


def _hits(
    project: Project, found: Found, places: Extractor[list[tuple[int, int, Hit]]]
) -> Iterator[Hit]:
    own = [one for one in found if project.role(one[0]) is Role.SOURCE]
    files = project.facts_in(project.snapshot, places, {path for path, *_ in own})
    hits = {(path, line, at): hit for path, its in files.items() for line, at, hit in its}
    for path, call, callee in own:
        yield _rated(hits[path, call.line, call.at], call, _evidence(project, call, callee))


def _evidence(project: Project, call: Unawaited, callee: Symbol | None) -> tuple[Evidence, ...]:
    if callee is None or not callee.path or "@" in callee.name:
        return ()
    symbols = project.once(Symbols) if PYTHON.claims(callee.path) else project.once(JsSymbols)
    defined, note = symbols.definition(callee), f"{call.written}() must be awaited"
    return (Evidence(callee.path, defined.line, defined.line, note),) if defined else ()


def _rated(hit: Hit, call: Unawaited, evidence: tuple[Evidence, ...]) -> Hit:
    is_python = PYTHON.claims(hit.path or "")
    name = f"the callback of {call.taker}()" if call.taker else f"{call.written}()"
    message = _MESSAGES[call.usage].format(
        kind="coroutine" if is_python else "promise",
        name=name,
        harm="it never runs" if is_python else "nothing waits for it or learns that it failed",
    )
    never_runs = call.usage is Usage.UNSENT or (is_python and call.usage is Usage.DROPPED)
    called = f"{call.written}({KEPT})"
    remedy = Remedy(f"Await {name} in {hit.path}", swap=(called, f"await {called}"))
    if call.taker:
        step = "Use `for ... of`, or await `Promise.all()` of what `map()` gives."
        remedy = Remedy(remedy.action, first_step=step)
    elif call.usage is Usage.UNSENT:
        step = "Await it, after the call that sends it if the builder has one, such as execute()."
        remedy = Remedy(f"Run {name} in {hit.path}", first_step=step)
    return replace(
        hit,
        message=message,
        evidence=evidence,
        remedy=remedy,
        impact=8 if call.usage is Usage.TESTED else None,
        confidence=None if call.usage in _FAILING or never_runs else _DOUBTFUL,
    )


RULE = DocumentedRule(
    id="missing-await",
    phase="patterns",
    category="architecture",
    summary="A promise or coroutine is tested, used as a value or dropped without an await.",
    cure="Await it. Mark a promise that runs in the background with `void` or `.catch`.",
    impact=7,
    effort=9,
    standards=("CWE-252",),
    absorbs=("dangling-task",),
    aliases=(
        "eslint:no-floating-promises",
        "eslint:no-misused-promises",
        "biome:nursery/noFloatingPromises",
        "biome:nursery/noMisusedPromises",
    ),
    tags=("async", "correctness"),
    checks=(
        ProjectCheck(find, needs=(STRUCTURE, PYTHON_AWAITS)),
        ProjectCheck(find_in_js, needs=(*JS_FACTS, JS_AWAITS)),
    ),
    module=__file__,
)
