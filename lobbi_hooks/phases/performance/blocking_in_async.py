"""Blocking work on the event loop."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import filterfalse

from msgspec.structs import replace

from lobbi_hooks.analysis import libraries
from lobbi_hooks.analysis.execution_context import ExecutionContext, Frequency
from lobbi_hooks.analysis.javascript.calls import JsCalls
from lobbi_hooks.analysis.lazy_initialization import fills_memo
from lobbi_hooks.analysis.lifecycle import Lifecycle
from lobbi_hooks.analysis.orm_interpreter.effects import Effect
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.program_effects import BEHAVIOUR_FACTS, ProgramEffects
from lobbi_hooks.core.finding import Hit, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.fixes import unblock
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.phases.performance.evidence import chain_of, hit_at
from lobbi_hooks.phases.performance.remedies.js_cures import script_at
from lobbi_hooks.phases.performance.remedies.stalls import with_remedy
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_THREAD = "run it with `await asyncio.to_thread(...)`"
_ADVICE = {
    libraries.NETWORK: ("on the network", f"use an async client, or {_THREAD}"),
    libraries.DATABASE: ("on the database", f"use its async form, or {_THREAD}"),
    libraries.PROCESS: ("on another process", f"use asyncio.create_subprocess_exec, or {_THREAD}"),
    libraries.SLEEP: ("while it waits", "await asyncio's counterpart instead"),
    libraries.FILE: ("on the disk", _THREAD),
    libraries.STAT: ("on the disk", _THREAD),
    libraries.COMPUTATION: ("while it computes", _THREAD),
    libraries.OTHER: ("until it returns", _THREAD),
}
_REMEMBERED = 0.55
_PER_CALL = 0.97
_PER_CONDITION = 0.92


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    program_effects = project.once(ProgramEffects)
    by_line: dict[tuple[str, int], list[Effect]] = defaultdict(list)
    for effect in filterfalse(program_effects.seen.may_be_loaded, program_effects.seen.stalls):
        effects = by_line[effect.first_site.path, effect.first_site.line]
        effects.insert(0 if effects and effect.outranks(effects[0]) else len(effects), effect)
    kept = (one for place, one in by_line.items() if not _is_js_command(project, *place))
    return (with_remedy(_hit(one[0], project), one, project) for one in kept)


def _is_js_command(project: Project, path: str, line: int) -> bool:
    """Synchronous calls are the usual style of a script or a build, whose loop serves nobody."""
    if not JAVASCRIPT.claims(path):
        return False
    return project.once(JsCalls).is_command(project.once(ExecutionContext).function_at(path, line))


def _hit(effect: Effect, project: Project) -> Hit:
    site, (waits, cure) = effect.first_site, _ADVICE[effect.blocks]
    called, evidence = effect.what, []
    if effect.chain:
        called, waits, cure = effect.chain[0].callee, f"{waits}, through {effect.what}", _THREAD
        evidence = [*chain_of(effect), effect.site.evidence(f"blocks here: {effect.what}")][1:]
    doubt = _PER_CALL**effect.distance * _PER_CONDITION ** min(effect.inner_guards, 4)
    caller, impact = f"async {site.symbol}()", _impact(effect, site, project)
    if JAVASCRIPT.claims(site.path):
        caller, cure = script_at(site), "await its asynchronous form"
        impact, doubt = _in_js(site, impact, doubt, project)
    elif _is_remembered(effect, project.once(Program)):
        doubt *= _REMEMBERED
    hit = hit_at(
        site,
        f"In {caller}, {called} blocks the event loop {waits}; {cure}.",
        identity=[called],
        evidence=[*evidence, *(one.evidence("this blocks too") for one in effect.alike)],
        impact=impact,
        confidence=0.95 * effect.certainty * doubt,
    )
    # By the call that blocks in the end, it outlasts the renaming of a helper.
    return replace(hit, anchor=hit.anchor and replace(hit.anchor, shape=digest(effect.what)))


def _impact(effect: Effect, site: Site, project: Project) -> int:
    program_effects = project.once(ProgramEffects)
    if program_effects.is_command(site) or project.once(Lifecycle).keeps_nobody_waiting(site):
        return 5
    if effect.blocks == libraries.STAT:
        return 6
    return 8 if program_effects.serves_requests(site) else 7


def _is_remembered(effect: Effect, program: Program) -> bool:
    """It blocks only until a cache is filled. Files are few, but addresses and rows are not."""
    by_key = effect.blocks in (libraries.FILE, libraries.STAT)
    sites = (*(step.site for step in effect.chain), effect.site)
    return any(fills_memo(program, site, by_key=by_key) for site in sites)


def _in_js(site: Site, impact: int, doubt: float, project: Project) -> tuple[int, float]:
    """Any JavaScript may be async, so that alone is no sign that a server is kept waiting."""
    warmth = project.once(ExecutionContext).at(site.path, site.line)
    if warmth is Frequency.REQUEST:
        return impact, doubt
    return (min(impact, 6), doubt * 0.8) if warmth is Frequency.UNKNOWN else (5, doubt * 0.5)


RULE = DocumentedRule(
    id="blocking-in-async",
    phase="performance",
    category="performance",
    summary="Network, file, process, sleep or database work blocks the event loop.",
    cure="Await an async counterpart, or hand the call to a thread.",
    impact=8,
    effort=7,
    standards=("CWE-1322",),
    innovation=6,
    tags=("async", "latency"),
    layer="backend",
    fix=unblock,
    aliases=("eslint:no-sync",),
    concern="io",
    checks=(ProjectCheck(find, BEHAVIOUR_FACTS),),
    module=__file__,
)
