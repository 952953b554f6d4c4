"""An event loop that is started where one runs already, or once for each item."""

import ast
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.execution_context import ExecutionContext, Frequency
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.resources.facts import reading_of
from lobbi_hooks.analysis.routines import Routines
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Evidence, Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.sketching import (
    KEPT,
    call_swaps,
)
from lobbi_hooks.languages import ir as reduced
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.sizes import HANDFUL
from lobbi_hooks.languages.syntax_view import Call, SyntaxView
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.candidates import candidate, opened, warmth_of
from lobbi_hooks.phases.performance.loop_checks import iteration_of
from lobbi_hooks.phases.performance.requests_served import NEEDS
from lobbi_hooks.project.extractor import FileCheck
from lobbi_hooks.project.project import Project

_INSIDE, _PER_ITEM, _BY_CALLERS = "inside", "per item", "by callers"
# Scripts are where event loops are started, and each turn there waits for the network.
_IMPACT_PER_ITEM = {Frequency.REQUEST: 5, Frequency.UNKNOWN: 4, Frequency.SCRIPT: 3}
_DEEPEST = 3
_AWAITED = call_swaps("asyncio.run", f"await {KEPT}")[:1] + call_swaps(
    "run_until_complete", f"await {KEPT}"
)


def find(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    if not any(
        word in module.text for word in ("asyncio", "anyio", "uvloop", "_complete", "to_sync")
    ):
        return
    code = reading_of(module)
    for call in code.calls.values():
        starter, function = _starter(code, call), module.tree.owner(call.node)
        if not starter or not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        turns, label = iteration_of(module), code.label(function)
        loop = next((one for one in turns.long_loops(call.node) if one.source), None)
        if isinstance(function, ast.AsyncFunctionDef):
            message = f"{label} calls {starter} while its own event loop is running."
            remedy = Remedy(
                f"Await the coroutine in {label}",
                swaps=_AWAITED,
                first_step=f"Await it here, without {starter}.",
            )
            yield candidate(code, call.node, code.hit(call.node, message, remedy), _INSIDE)
        elif loop:
            message = f"{label} calls {starter} {turns.each_turn(loop)}, one item at a time."
            remedy = Remedy(f"Run all the items of {label} in one coroutine")
            evidence = (code.evidence(loop.node, "the loop"),)
            hit = code.hit(call.node, message, remedy, evidence=evidence)
            yield candidate(
                code, call.node, replace(hit, bound=turns.bound(loop.source)), _PER_ITEM
            )
        elif vocabulary().loop_probes.isdisjoint(one.method for one in code.calls_in(function)):
            remedy = Remedy(
                f"Make {label} a coroutine, and await it from its callers",
                first_step=f"Make {label} async, and await here without {starter}.",
            )
            hit = code.hit(call.node, f"{label} calls {starter}, and", remedy)
            yield candidate(code, call.node, hit, _BY_CALLERS)


def _starter(code: SyntaxView, call: Call) -> str:
    """How the call waits for a coroutine, if it does."""
    if call.name in vocabulary().runs_a_loop:
        return f"{call.name}()"
    if call.method == "run_until_complete":
        return "run_until_complete()"
    wrapper = code.calls.get(code.value_of(call.node.func))
    return "async_to_sync()" if wrapper and wrapper.name == "asgiref.sync.async_to_sync" else ""


def review(project: Project, found: Hit) -> Hit | None:
    hit, function, (where,) = opened(found)
    if where == _PER_ITEM:
        impact = _IMPACT_PER_ITEM.get(warmth_of(project, hit))
        return replace(hit, impact=impact, confidence=0.8) if impact else None
    # A patched loop can be entered again, though it still keeps the caller waiting.
    doubt = 0.6 if project.once(_is_patched) else 1
    if where == _INSIDE:
        return replace(hit, confidence=round(0.95 * doubt, 2))
    for caller, call, loop, chain in _callers(project, function, ()):
        routine = project.once(Routines).of(caller)
        if routine and routine.is_async:
            ending, impact, sure = f"async {caller.name}() calls it on a running loop", 6, doubt
        elif (
            _is_over_items(loop)
            and not project.once(ExecutionContext).at(caller.path, call.line).is_cold
        ):
            ending, impact, sure = f"{caller.name}() calls it for each item of a loop", 4, 0.85
        else:
            continue
        confidence = round(0.9 * sure * 0.9 ** (len(chain) - 1), 2)
        message = f"{hit.message} {ending}."
        return replace(hit, message=message, evidence=chain, impact=impact, confidence=confidence)
    return None


def _callers(
    project: Project, function: Symbol, chain: tuple[Evidence, ...]
) -> Iterator[tuple[Symbol, reduced.Call, reduced.Loop | None, tuple[Evidence, ...]]]:
    """The calls that lead to a function on the same thread, each with the way from there."""
    routines, name = project.once(Routines), function.name.rpartition(".")[2]
    routine = routines.of(function)
    if routine is None or routine.is_async or len(chain) >= _DEEPEST:
        return
    # A decorator may move it to a thread or a queue, or remember its result.
    if not all(reduced.last_name(decorator).endswith("method") for decorator in routine.decorators):
        return
    for caller in sorted(project.once(ExecutionContext).callers_of(function), key=repr):
        for call, loop in routines.calls(caller, name):
            way = Evidence(caller.path, call.line, call.end_line, f"calls {name}()"), *chain
            yield caller, call, loop, way
            yield from _callers(project, caller, way)


def _is_over_items(loop: reduced.Loop | None) -> bool:
    if loop is None or loop.target is None or loop.exits:
        return False
    if isinstance(loop.source, reduced.Items):
        return len(loop.source.items) > HANDFUL
    name = reduced.last_name(loop.source)
    return name != "range" and not name.isupper()


def _is_patched(project: Project) -> bool:
    modules = project.facts(STRUCTURE).values()
    return any(
        one.module in vocabulary().reentrant_loops for module in modules for one in module.imports
    )


RULE = DocumentedRule(
    id="sync-over-async",
    phase="performance",
    category="performance",
    level=3,
    layer="backend",
    concern="concurrency",
    summary="`asyncio.run` or `run_until_complete` is called on a running loop, or per item.",
    cure="Await the coroutine, or gather all the items under one `asyncio.run`.",
    impact=6,
    effort=7,
    innovation=4,
    tags=("concurrency", "async"),
    checks=(FileCheck(PYTHON, find, review=review, needs=NEEDS),),
    module=__file__,
)
