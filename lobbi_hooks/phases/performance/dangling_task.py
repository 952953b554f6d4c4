"""Tasks and promises that are started and then forgotten."""

import ast
import re
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.execution_context import ExecutionContext, Frequency
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.resources.blocking_requests import is_async, request_in
from lobbi_hooks.analysis.resources.facts import reading_of, servings
from lobbi_hooks.core.finding import SAME_CODE, Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.sketching import (
    KEPT,
)
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.tree import FUNCTIONS
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView
from lobbi_hooks.languages.variable_values import last_name, variable_values_of
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.candidates import candidate, opened, warmth_of
from lobbi_hooks.phases.performance.loop_checks import gathered
from lobbi_hooks.phases.performance.requests_served import NEEDS
from lobbi_hooks.project.extractor import FileCheck
from lobbi_hooks.project.project import Project

_ALLOWED = r"#\s*noqa:[\w\s,]*\bRUF006\b"
_IN_ASYNC = "async"
"""Stands for a reference where a function that could have awaited the callbacks does not."""
_HOLDERS = (ast.ListComp, ast.SetComp, ast.List, ast.Tuple, ast.IfExp)


def find(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    if "create_task" in module.text or "ensure_future" in module.text:
        hits = list(_dropped_tasks(module))
        yield from gathered(hit for hit in hits if not hit.silenced)
        yield from (hit for hit in hits if hit.silenced)


def _dropped_tasks(module: PythonModule) -> Iterator[Hit]:
    code = reading_of(module)
    for call in code.calls.values():
        if not _starts_task(code, call) or not _is_dropped(module, code, call.node):
            continue
        # It finds its tasks again through the loop, or is the loop's whole work.
        scope = code.function_of(call.node) or code.root
        if any(one.method in ("all_tasks", "run_forever") for one in code.calls_in(scope)):
            continue
        work, label = (
            code.written(code.argument(call, 0, "coro")),
            code.label(code.function_of(call.node)),
        )
        hit = code.hit(
            call.node,
            f"{label} starts {work or 'a coroutine'} as a task, and keeps no reference to it.",
            Remedy(f"Keep or await the tasks that {label} starts"),
        )
        lines = module.lines[call.node.lineno - 1 : call.node.end_lineno]
        yield replace(hit, silenced=any(re.search(_ALLOWED, text) for text in lines))


def _starts_task(code: SyntaxView, call: Call) -> bool:
    if call.name in vocabulary().starts_task:
        # `ensure_future` gives back a task that it is given.
        origin = code.origin(code.argument(call, 0))
        return call.method == "create_task" or not origin or origin.kind != "parameter"
    if call.method != "create_task" or call.receiver is None:
        return False
    is_loop = (
        not variable_values_of(code).makers(call.receiver).isdisjoint(vocabulary().event_loops)
    )
    return is_loop or last_name(code, call.receiver).endswith("loop")


def _is_dropped(module: PythonModule, code: SyntaxView, task: Part) -> bool:
    holder = module.tree.parents[task]
    if isinstance(holder, _HOLDERS):
        return _is_dropped(module, code, holder)
    targets = [store.target for store in code.stores_of.get(task, ())]
    if isinstance(holder, ast.Assign | ast.AnnAssign):
        return all(_is_never_read(module, code, target) for target in targets)
    adding = code.calls.get(holder)
    if adding and adding.method in ("append", "add") and adding.receiver:
        origin = code.origin(adding.receiver)
        is_new = (
            origin and origin.values and all(code.root_origin(v) is None for v in origin.values)
        )
        return bool(is_new) and _is_never_read(module, code, adding.receiver)
    return isinstance(holder, ast.Expr)


def _is_never_read(module: PythonModule, code: SyntaxView, name: Part) -> bool:
    function, origin = code.function_of(name), code.origin(name)
    if origin is None or origin.kind != "local" or origin.owner is not function:
        return False
    named = (node for node in module.tree.within(function or name, ast.Name) if node.id == name.id)
    return name.id == "_" or all(other is name or type(other.ctx) is ast.Store for other in named)


def review(project: Project, hit: Hit) -> Hit:
    return hit if warmth_of(project, hit) is not Frequency.SCRIPT else replace(hit, impact=3)


def find_in_js(script: Script, _: RuleSettings) -> Iterator[Hit]:
    code = reading_of(script)
    for call in code.calls.values():
        function = code.function_of(call.node)
        if function is None or call.node.parent.kind != "expression_statement":
            continue
        if call.method == "forEach":
            yield from _for_each(code, call, function)
        elif any(argument.kind in FUNCTIONS for argument in code.positional(call)):
            continue  # the callback learns how it ends
        elif request_in(code, call):
            yield candidate(code, call.node, _floating(code, call, function), "")
        elif _may_be_async(code, call) and (reference := script.references.called(call.node)):
            yield candidate(code, call.node, _floating(code, call, function), reference)


def _may_be_async(code: SyntaxView, call: Call) -> bool:
    """Most of a file's calls need not be kept for the review."""
    if callee := code.callee(call):
        return is_async(code, callee)
    is_component = code.path.endswith(("x", ".vue", ".svelte"))
    return ":" in call.name and not is_component


def _floating(code: SyntaxView, call: Call, function: Part) -> Hit:
    name, label = code.written(call.node), code.label(function)
    return code.hit(
        call.node,
        f"{label} starts {name}, and neither awaits it nor handles its failure.",
        Remedy(f"Await {name} in {label}, or catch its failure", f"await {SAME_CODE}"),
        confidence=0.75,
    )


def _for_each(code: SyntaxView, call: Call, function: Part) -> Iterator[Hit]:
    callback = next((arg for arg in code.positional(call) if arg.kind in FUNCTIONS), None)
    if not is_async(code, callback) or not code.parsed.tree.within(callback, "await_expression"):
        return
    items, label = code.written(call.receiver) or "items", code.label(function)
    hit = code.hit(
        call.node,
        f"{label} starts an async callback for each of {items}, and forEach() waits for none.",
        Remedy(
            f"Await the work on {items} in {label}",
            swap=(f"{items}.forEach({KEPT})", f"await Promise.all({items}.map({KEPT}))"),
        ),
        confidence=0.8,
    )
    yield candidate(code, call.node, hit, _IN_ASYNC if is_async(code, function) else "")


def review_in_js(project: Project, found: Hit) -> Hit | None:
    """In a browser a forgotten promise is everyday style, and its failure ends no process."""
    hit, function, (reference,) = opened(found)
    if reference == _IN_ASYNC:
        layer = project.once(ExecutionContext).layer_at(function.path, hit.line or 0)
        return None if warmth_of(project, hit).is_cold else replace(hit, layer=layer)
    if reference:
        symbols = project.once(JsSymbols)
        callee = symbols.function(function.path, reference)
        defined = symbols.definition(callee)
        if callee is None or defined is None or not defined.is_async:
            return None
        if callee.name not in project.once(servings)[callee.path].may_reject:
            return None
    return hit if warmth_of(project, hit) is Frequency.REQUEST else None


RULE = DocumentedRule(
    id="dangling-task",
    phase="performance",
    category="performance",
    level=3,
    layer="backend",
    concern="concurrency",
    summary="A task is created and never kept, awaited or cancelled.",
    cure="Await the task, or keep it until it is done and handle its failure.",
    impact=5,
    effort=8,
    confidence=0.85,
    aliases=(
        "eslint:no-floating-promises",
        "eslint:no-misused-promises",
        "biome:nursery/noFloatingPromises",
    ),
    innovation=3,
    tags=("concurrency", "async"),
    checks=(
        FileCheck(PYTHON, find, review=review, needs=NEEDS),
        FileCheck(JAVASCRIPT, find_in_js, review=review_in_js, needs=NEEDS),
    ),
    module=__file__,
)
