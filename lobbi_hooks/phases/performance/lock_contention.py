"""I/O, or an `await`, while a thread lock is held."""

import ast
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis import libraries
from lobbi_hooks.analysis.execution_context import Frequency
from lobbi_hooks.analysis.orm_interpreter.effects import Effect
from lobbi_hooks.analysis.resources.facts import reading_of
from lobbi_hooks.analysis.resources.links import Links
from lobbi_hooks.analysis.resources.long_lived import LOCK
from lobbi_hooks.analysis.routines import Routines
from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.syntax_view import Part, SyntaxView
from lobbi_hooks.languages.variable_values import variable_values_of
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.candidates import candidate, opened, warmth_of
from lobbi_hooks.phases.performance.evidence import chain_of
from lobbi_hooks.phases.performance.requests_served import NEEDS
from lobbi_hooks.project.extractor import FileCheck
from lobbi_hooks.project.project import Project

_AWAITS = "await"
_WAITS = {
    libraries.NETWORK: ("waits on the network", 0.85),
    libraries.PROCESS: ("waits on another process", 0.7),
    libraries.SLEEP: ("waits", 0.7),
    libraries.DATABASE: ("waits on the database", 0.7),
    libraries.OTHER: ("waits", 0.7),
    libraries.FILE: ("waits on the disk", 0.55),
}
"""The slowest first, each with the confidence that the lock need not cover it."""


def _names_a_lock(text: str) -> bool:
    return any(map(text.lower().__contains__, ("lock", "mutex", "guard")))


def find(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    if not module.tree.nodes(ast.With) and ".acquire" not in module.text:
        return
    if not _names_a_lock(module.text):
        return
    code = reading_of(module)
    holdings = variable_values_of(code)
    for lock, body in _regions(module, code):
        is_known = not holdings.makers(lock).isdisjoint(vocabulary().thread_locks)
        reference = "" if is_known else holdings.reference(lock)
        function = code.function_of(lock)
        if function is None or not (is_known or (reference and _names_a_lock(reference))):
            continue
        parts = [p for node in body for p in code.subtree(node) if module.tree.owner(p) is function]
        if waiting := next(filter(_is_awaiting, parts), None):
            yield candidate(code, lock, _awaiting(code, lock, waiting), reference, _AWAITS)
        elif not _sets_up_once(code, parts):
            lines = {span(part)[0] for part in parts if part in code.calls}
            lines |= {span(part)[0] for part in parts if isinstance(part, ast.Attribute)}
            yield candidate(code, lock, _blocking(code, lock), reference, *map(str, sorted(lines)))


def _regions(module: PythonModule, code: SyntaxView) -> Iterator[tuple[ast.expr, list[ast.stmt]]]:
    """Each thing that may be a lock, with the statements that run while it is held."""
    for statement in module.tree.nodes(ast.With):
        held = (
            item.context_expr for item in statement.items if item.context_expr not in code.calls
        )
        yield from ((node, statement.body) for node in held)
    for call in code.calls_of(["acquire"]):
        start = module.tree.statement(call.node)
        if start is None or call.receiver is None:
            continue
        scope, name = code.function_of(start) or start, f"{code.written(call.receiver)}.release()"
        ends = [span(one.node)[0] for one in code.calls_in(scope) if code.written(one.node) == name]
        end = min((line for line in ends if line > start.lineno), default=0)
        inside = module.tree.within(scope, ast.stmt)
        yield call.receiver, [inner for inner in inside if _lies_between(inner, start.lineno, end)]


def _lies_between(statement: ast.stmt, first: int, last: int) -> bool:
    return first < statement.lineno and span(statement)[1] < last


def _is_awaiting(part: Part) -> bool:
    return isinstance(part, ast.Await | ast.AsyncWith | ast.AsyncFor)


def _sets_up_once(code: SyntaxView, parts: list[Part]) -> bool:
    """It assigns a variable that it has found empty: the other threads need that value anyway."""
    held = set(parts)
    lasting = (store for stores in variable_values_of(code).stores.values() for store in stores)
    assigned = {code.written(store.target) for store in lasting if store.node in held}
    tests = (part.test for part in parts if isinstance(part, ast.If))
    return any(code.written(_subject_of(test)) in assigned for test in tests)


def _subject_of(test: ast.expr) -> ast.expr:
    match test:
        case ast.UnaryOp(operand=subject):
            return subject
        case ast.Compare(left=subject, comparators=[ast.Constant(value=None)]):
            return subject
    return test


def _awaiting(code: SyntaxView, lock: Part, waiting: Part) -> Hit:
    name, function = code.written(lock), code.label(code.function_of(lock))
    return code.hit(
        waiting,
        f"{function} awaits while it holds the thread lock {name}; another task that wants the "
        "lock then stops the whole event loop.",
        Remedy(
            f"Await outside {name} in {function}, or make it an asyncio.Lock",
            first_step=f"Move this out of the block, or make {name} an asyncio.Lock.",
        ),
        evidence=(code.evidence(lock, f"takes {name}"),),
        confidence=0.9,
    )


def _blocking(code: SyntaxView, lock: Part) -> Hit:
    """The review ends the message, and moves the hit to the call that waits."""
    name, function = code.written(lock), code.label(code.function_of(lock))
    return code.hit(
        lock,
        f"{function} holds {name} while",
        Remedy(
            f"Move the I/O out from under {name} in {function}",
            first_step=f"Make this call before taking {name}, and only store its result here.",
        ),
        evidence=(code.evidence(lock, f"takes {name}"),),
    )


def review(project: Project, found: Hit) -> Hit | None:
    hit, function, (reference, *lines) = opened(found)
    if reference and project.once(Links).lasting(function.path, reference)[1] != LOCK:
        return None
    if lines == [_AWAITS]:
        return hit
    warmth = warmth_of(project, hit)
    if warmth.is_cold:
        return None
    waits = project.once(Routines).waits(function)
    held = [wait for wait in waits if str(wait.first_site.line) in lines and wait.blocks in _WAITS]
    held = [one for one in held if not _uses_a_handle(one)]
    effect = min(held, key=lambda one: (-_WAITS[one.blocks][1], len(one.chain)), default=None)
    if effect is None:
        return None
    (waiting, confidence), site = _WAITS[effect.blocks], effect.first_site
    called, evidence = effect.what, list(hit.evidence)
    if effect.chain:
        called, waiting = effect.chain[0].callee, f"{waiting}, through {effect.what}"
        evidence += [*chain_of(effect), effect.site.evidence(f"waits here: {effect.what}")][1:]
    return replace(
        hit,
        message=f"{hit.message} {called} {waiting}.",
        line=site.line,
        end_line=site.end_line,
        evidence=tuple(evidence),
        impact=6 if warmth is Frequency.REQUEST and effect.blocks != libraries.FILE else 5,
        confidence=round(confidence * 0.95 ** (effect.distance + effect.inner_guards), 2),
    )


def _uses_a_handle(effect: Effect) -> bool:
    """The lock is there to give one thread at a time a file, a socket or a connection."""
    return effect.what.partition("(")[0].rpartition(".")[2] in vocabulary().handle_methods


RULE = DocumentedRule(
    id="lock-contention",
    phase="performance",
    category="performance",
    level=3,
    layer="backend",
    concern="concurrency",
    summary="I/O or an `await` runs under a thread lock.",
    cure="Do the slow work first, and hold the lock only to store its result.",
    impact=6,
    effort=6,
    confidence=0.8,
    standards=("CWE-667",),
    innovation=5,
    tags=("concurrency", "threads"),
    checks=(FileCheck(PYTHON, find, review=review, needs=NEEDS),),
    module=__file__,
)
