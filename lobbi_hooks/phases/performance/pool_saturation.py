"""A pool's task that waits for another task of the same pool."""

from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.resources.blocking_requests import ANY_POOL, Submission, pool_of
from lobbi_hooks.analysis.resources.facts import servings
from lobbi_hooks.analysis.resources.links import Links
from lobbi_hooks.analysis.resources.long_lived import POOL
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Evidence, Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.languages.syntax_view import Call, SyntaxView
from lobbi_hooks.languages.variable_values import variable_values_of
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.candidates import candidate, opened
from lobbi_hooks.phases.performance.requests_served import in_both_languages
from lobbi_hooks.project.project import Project

_DEEPEST = 4


def find(code: SyntaxView) -> Iterator[Hit]:
    for call in code.calls.values():
        pool = (pool_of(code, call) or [None])[0]
        function = pool and code.function_of(call.node)
        if (
            not function
            or not variable_values_of(code).reference(pool)
            or not _is_waited_for(code, call)
        ):
            continue
        origin, name, label = code.origin(pool), code.written(pool), code.label(function)
        if origin and origin.kind == "local" and origin.owner is function:
            continue
        hit = code.hit(
            call.node,
            f"{label} runs on {name} and waits for more work on it; once every worker does so, "
            "none is left to do that work.",
            Remedy(
                f"Give the inner work of {label} a pool other than {name}, or call it directly",
                first_step=f"Call the inner function in {label} without {name}.",
            ),
        )
        hit = replace(hit, evidence=_later_wait(code, call))
        is_given = origin and origin.kind == "parameter" and origin.owner is function
        references = [variable_values_of(code).reference(pool), *([ANY_POOL] if is_given else [])]
        yield candidate(code, call.node, hit, *references)


def _is_waited_for(code: SyntaxView, call: Call) -> bool:
    function = code.function_of(call.node)
    uses = set(code.onward(call.node))
    if not code.is_python:
        is_awaited = any(use.kind == "await_expression" for use in uses)
        return is_awaited or any(result in uses for result in code.returned(function))
    if call.method in vocabulary().submits_and_waits:
        return not code.is_discarded(call.node) or call.method in ("apply", "starmap")
    return any(_waiters(code, call))


def _waiters(code: SyntaxView, call: Call) -> Iterator[Call]:
    """The calls that wait for a Python future."""
    function, uses = code.function_of(call.node), set(code.onward(call.node))
    waits = vocabulary().future_waits | ({"get"} if call.method.endswith("_async") else set())
    waiters = (one for one in code.calls_in(function) if one.method in waits)
    return (
        waiter
        for waiter in waiters
        if any(not uses.isdisjoint(code.subtree(source)) for source in code.sources(waiter.node))
    )


def _later_wait(code: SyntaxView, call: Call) -> tuple[Evidence, ...]:
    apart = (
        waiter for waiter in _waiters(code, call) if call.node not in code.subtree(waiter.node)
    )
    return tuple(code.evidence(one.node, "it waits here") for one in apart)[:1]


def review(project: Project, found: Hit) -> Hit | None:
    hit, function, references = opened(found)
    links = project.once(Links)
    pool = links.lasting(function.path, references[0])[0]
    for path, made, one in project.once(_submissions):
        task = links.resolve(path, one.task)
        if task is None or not (made == pool or (one.shares_pool and ANY_POOL in references)):
            continue
        depth = dict(links.reached(task, _DEEPEST)).get(function)
        if depth is not None:
            place = Evidence(path, one.line, one.line, "the outer task is given to the pool")
            return replace(
                hit, evidence=(*hit.evidence, place), confidence=round(0.9 * 0.9**depth, 2)
            )
    return None


def _submissions(project: Project) -> list[tuple[str, Symbol | None, Submission]]:
    """Those to what is known to be a pool, each after its file and that pool."""
    links, found = project.once(Links), []
    for path, serving in project.once(servings).items():
        for submission in serving.submissions:
            pool, kind = links.lasting(path, submission.pool)
            found += [(path, pool, submission)] if submission.is_known or kind == POOL else []
    return found


RULE = DocumentedRule(
    id="pool-saturation",
    phase="performance",
    category="performance",
    level=3,
    layer="backend",
    concern="concurrency",
    summary="A task on a fixed pool waits for the same pool.",
    cure="Run the inner work directly, or on a pool of its own.",
    impact=6,
    effort=7,
    standards=("CWE-833", "CWE-410"),
    innovation=6,
    tags=("concurrency", "threads"),
    checks=in_both_languages(find, review),
    module=__file__,
)
