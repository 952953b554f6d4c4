"""Taking a blocking call off the event loop, and what ties one to its thread."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from lobbi_hooks.analysis import libraries
from lobbi_hooks.analysis.libraries.affinity import is_thread_bound
from lobbi_hooks.analysis.libraries.blocking import built_in_libraries
from lobbi_hooks.analysis.orm_interpreter.effects import Effect
from lobbi_hooks.analysis.program import Program
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.schema.model import DJANGO
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Hit, Reasoning, Remedy, Thought
from lobbi_hooks.core.sketching import (
    KEPT,
    call_swaps,
)
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.phases.performance.evidence import chain_of
from lobbi_hooks.phases.performance.remedies import js_cures
from lobbi_hooks.phases.performance.remedies.naming import query_of
from lobbi_hooks.project.project import Project

_SLEEP = "time.sleep"
_TWINS = ("get", "first", "last", "count", "exists", "create", "get_or_create", "update", "delete")
"""The methods of a Django queryset that have an async form, named with an `a`."""
_CHECKS = ("The call is not handed to a thread or an executor on any step of the chain.",)


def with_remedy(hit: Hit, effects: Sequence[Effect], project: Project) -> Hit:
    """`effects` are all that block on the hit's line, its own first."""
    effect = effects[0]
    if JAVASCRIPT.claims(effect.site.path):
        return replace(hit, remedy=js_cures.unblocking(effect), reasoning=_reasoning(effect))
    obstacles = (reason for one in effects for reason in _obstacles(one, project))
    calls = dict.fromkeys(f"call:{_called(one)}" for one in effects)
    on_disk = (one for one in effects if one.blocks in (libraries.FILE, libraries.STAT))
    calls |= {f"disk:{_called(one).rpartition('.')[2]}": None for one in on_disk if not one.chain}
    row = effect.row or (effect.query.row if effect.query else None)
    is_database = effect.blocks == libraries.DATABASE
    return replace(
        hit,
        remedy=replace(_remedy(effect), operands=tuple(calls), obstacle=next(obstacles, "")),
        layer="database" if is_database else None,
        tables=(row.model.table,) if row else (),
        reasoning=_reasoning(effect),
    )


def _called(effect: Effect) -> str:
    """What the coroutine itself calls."""
    return (effect.chain[0].callee if effect.chain else effect.what).removesuffix("()")


def _remedy(effect: Effect) -> Remedy:
    called, coroutine = _called(effect), f"{effect.first_site.symbol}()"
    row = effect.row or (effect.query.row if effect.query else None)
    if called == _SLEEP:
        return Remedy(f"Await asyncio.sleep() instead of time.sleep() in {coroutine}")
    if effect.blocks != libraries.DATABASE:
        step = f"Check that {called}() shares no state with other tasks, then hand it over."
        return Remedy(f"Run {called}() in a thread in {coroutine}", first_step=step)
    action = f"Move the database work of {coroutine} off the event loop"
    if (row and row.model.orm == DJANGO) or effect.what.startswith(("save", "delete", "django")):
        step = f"Use the ORM's async methods in {coroutine}, or wrap its queries in sync_to_async."
        if effect.chain:
            swaps = call_swaps(called, f"await sync_to_async({{call}})({KEPT})")
        else:
            rows = query_of(row.model) + KEPT if row else ""
            swaps = tuple(
                (f"{rows}.{twin}({KEPT})", f"await {rows}.a{twin}({KEPT})")
                for twin in _TWINS
                if rows
            )
        return Remedy(action, first_step=step, swaps=swaps)
    step = f"Use an async driver in {coroutine}, or a function that opens its own connection."
    return Remedy(action, first_step=step)


def _obstacles(effect: Effect, project: Project) -> Iterator[str]:
    called = _called(effect)
    if effect.blocks == libraries.DATABASE:
        yield "a database session or connection belongs to its thread"
    if effect.is_lazy or called.rpartition(".")[2] in built_in_libraries().lazy_names:
        yield f"{called}() does its work as its result is read, which would still be on the loop"
    if effect.certainty < 1:
        yield f"{called}() has several implementations, and not all of them block"
    if effect.chain:
        yield from _ties_of_helper(effect, project.once(ProgramEffects), project.once(Program))


def _ties_of_helper(
    effect: Effect, program_effects: ProgramEffects, program: Program
) -> Iterator[str]:
    called, site = _called(effect), effect.first_site
    home = effect.chain[1].site if effect.chain[1:] else effect.site
    callees = program_effects.seen.calls.get((site.path, site.symbol), ())
    starts = {(home.path, home.symbol), *(callee for callee in callees if callee[1] == called)}
    for path, name in sorted(program_effects.reached(starts)):
        if (path, name) in program_effects.seen.querying:
            yield f"{name}() uses the database, whose session or connection belongs to its thread"
        routine = program.routine(Symbol(path, name))
        names = ir.names_in(program.nodes(routine.body)) if routine else ()
        if bound := next(filter(is_thread_bound, names), None):
            yield f"{name}() uses {bound}, which may belong to the loop's thread"
        if routine and name == called and ir.is_generator(program.nodes(routine.body)):
            yield f"{called}() is a generator, so its work would still be done on the loop"


def _reasoning(effect: Effect) -> Reasoning:
    site = effect.first_site
    opening = f"{site.symbol}() is async, so this line runs on the event loop"
    if JAVASCRIPT.claims(site.path):
        opening = f"{js_cures.script_at(site)} shares the event loop with all other work"
    end = effect.site.evidence(f"The thread waits in {effect.what} ({effect.blocks})")
    row = [f"The model {effect.model_row} says that {effect.what} blocks."] * bool(effect.model_row)
    thoughts = map(Thought, (site.evidence(opening), *chain_of(effect), end))
    return Reasoning(tuple(thoughts), (*_CHECKS, *row))
