"""Blocking work on the event loop."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import filterfalse

from msgspec.structs import replace

from lobbi_hooks.analysis import libraries
from lobbi_hooks.analysis.execution_context import ExecutionContext, Frequency
from lobbi_hooks.analysis.javascript.calls import JsCalls
from lobbi_hooks.analysis.javascript.handlers import JsHandlers
from lobbi_hooks.analysis.lazy_initialization import fills_memo, is_behind_cache
from lobbi_hooks.analysis.lifecycle import Lifecycle
from lobbi_hooks.analysis.orm_interpreter.effects import Effect
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.program_effects import EFFECT_FACTS, ProgramEffects
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Hit, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import with_reason
from lobbi_hooks.fixes import unblock
from lobbi_hooks.languages import ir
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
_ON_DISK = (libraries.FILE, libraries.STAT)
_CACHED = (libraries.FILE, libraries.DATABASE)
_OPENS = r"\b(open|(read|write)(_text|(Text)?FileSync))\("
_UNSERVED = "no request is seen to wait for it"
_IN_JS = {Frequency.REQUEST: 1.0, Frequency.UNKNOWN: 0.8}
_REMEMBERED = 0.55
_PER_CALL = 0.97
_PER_CONDITION = 0.92


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    program_effects = project.once(ProgramEffects)
    by_line: dict[tuple[str, int], list[Effect]] = defaultdict(list)
    program = project.once(Program)
    for effect in filterfalse(program_effects.seen.may_be_loaded, program_effects.seen.stalls):
        if effect.chain and effect.is_brief and _fills_memo(effect, program, by_key=False):
            continue  # one small file, once in the life of the process
        effects = by_line[effect.first_site.path, effect.first_site.line]
        effects.insert(0 if effects and effect.outranks(effects[0]) else len(effects), effect)
    kept = (value for place, value in by_line.items() if not _is_js_command(project, *place))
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
    caller, (impact, reason) = f"async {site.symbol}()", _rating(effect, site, project)
    if JAVASCRIPT.claims(site.path):
        caller, cure = script_at(site), "await its asynchronous form"
        doubt *= _IN_JS.get(project.once(ExecutionContext).at(site.path, site.line), 0.5)
    elif _fills_memo(effect, project.once(Program), by_key=effect.blocks in _ON_DISK):
        # Files are few, but addresses and rows are not.
        doubt *= _REMEMBERED
    hit = hit_at(
        site,
        with_reason(f"In {caller}, {called} blocks the event loop {waits}; {cure}.", reason),
        identity=[called],
        kind=effect.blocks,
        operations=[effect.what],
        evidence=[*evidence, *(one.evidence("this blocks too") for one in effect.alike)],
        impact=impact,
        confidence=0.95 * effect.certainty * doubt,
    )
    # By the call that blocks in the end, it outlasts the renaming of a helper.
    anchor = hit.anchor and replace(hit.anchor, shape=digest(effect.what))
    return replace(hit, anchor=anchor, cause=_cause(effect))


def _cause(effect: Effect) -> str:
    """The helper that blocks, the query that lacks relations, or the function that queries."""
    if effect.chain:
        return digest(str(effect.site), effect.what)
    if effect.kind == "lazy" and effect.is_cached and effect.row and effect.row.origin:
        return digest(str(effect.row.origin), "relations")
    is_query = effect.blocks == libraries.DATABASE
    return digest(effect.site.path, effect.site.symbol) if is_query else ""


def _rating(effect: Effect, site: Site, project: Project) -> tuple[int, str]:
    """An impact, and why if it is low."""
    program_effects = project.once(ProgramEffects)
    is_served = program_effects.serves_requests(site)
    if program_effects.is_command(site) or project.once(Lifecycle).keeps_nobody_waiting(site):
        return 5, "it runs in a command, or as the program starts or stops"
    # Any JavaScript may be async, so that alone is no sign that a server is kept waiting.
    if JAVASCRIPT.claims(site.path):
        frequency = project.once(ExecutionContext).at(site.path, site.line)
        if frequency is not Frequency.REQUEST:
            return 5 if frequency.is_cold else 6, _UNSERVED
    if effect.blocks == libraries.STAT or (
        effect.is_brief and not _opens_any_file(effect, project)
    ):
        return 6, "it is one quick call of the file system, or a small file"
    if effect.blocks == libraries.FILE and not is_served:
        return 6, _UNSERVED
    program, sites = project.once(Program), _sites(effect)[1:]
    if effect.blocks in _CACHED and any(is_behind_cache(program, one) for one in sites):
        return 6, "a cache usually answers first"
    return 8 if is_served else 7, ""


def _opens_any_file(effect: Effect, project: Project) -> bool:
    """A handler itself opens a file of any size: in Python, one that the request names."""
    site, program = effect.site, project.once(Program)
    if JAVASCRIPT.claims(site.path):
        function = project.once(ExecutionContext).function_at(site.path, site.line)
        return (
            bool(re.search(_OPENS, effect.what)) and function in project.once(JsHandlers).by_symbol
        )
    routine = program.routine(Symbol(site.path, site.symbol))
    is_handler = (site.path, site.symbol) in project.once(ProgramEffects).seen.entries
    if not (routine and is_handler and re.search(_OPENS, effect.what)):
        return False
    body, given = (
        program.nodes(routine.body),
        {parameter.name for parameter in routine.parameters} - {"self"},
    )
    for assign in ir.parts_in(body, ir.Assign):
        if any(local.name in given for local in ir.parts_in((assign.value,), ir.Local)):
            given.add(ir.last_name(assign.target))
    calls = (call for call in ir.calls_in(body) if call.line == site.line)
    paths = tuple(c.arguments[:1] if type(c.callee) is ir.Global else (c.callee,) for c in calls)
    return any(local.name in given for path in paths for local in ir.parts_in(path, ir.Local))


def _sites(effect: Effect) -> tuple[Site, ...]:
    return (*(step.site for step in effect.chain), effect.site)


def _fills_memo(effect: Effect, program: Program, *, by_key: bool) -> bool:
    """It blocks only until a cache is filled."""
    return any(fills_memo(program, site, by_key=by_key) for site in _sites(effect))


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
    checks=(ProjectCheck(find, EFFECT_FACTS),),
    module=__file__,
)
