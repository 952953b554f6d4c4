"""A suggestion's effect in its fault's own units, such as queries saved and routes reached."""

from contextlib import suppress

from lobbi_hooks.advice.proposals import Proposal
from lobbi_hooks.analysis.enclosing import function_at
from lobbi_hooks.analysis.entrypoints.records import LOGIN, PUBLIC, EntryPoint
from lobbi_hooks.analysis.entrypoints.service import ENTRY_POINT_FACTS, entry_points
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.wording import count
from lobbi_hooks.project.project import Project

_ON_REQUESTS = frozenset({"injection", "authorization", "database", "async"})


def effect_of(proposal: Proposal, project: Project) -> str:
    """Such as `1 + N queries becomes 2, on 3 routes`. Empty where nothing was counted."""
    rule, routes, entries = proposal.rule, [], []
    if not _ON_REQUESTS.isdisjoint(rule.tags):
        project.prepare(ENTRY_POINT_FACTS)
        with suppress(Exception):  # it must not cost the report; `missing-auth` names the crash
            entries = project.once(entry_points)
        # A card that carries other cures speaks of its first.
        own = [finding for finding in proposal.findings if finding.remedy == proposal.lead.remedy]
        passed = {function for finding in own for function in _functions(finding, project)}
        routes = [entry for entry in entries if entry.handler in passed]
    if routes and rule.id == "blocking-in-async":
        return f"blocks {count(len({route.handler for route in routes}), 'handler')}"
    # Where no login check was recognised at all, a missing one shows nothing.
    has_login = any(guard.kind == LOGIN for entry in entries for guard in entry.guards)
    is_open = rule.category == "security" and has_login and any(map(_is_open, routes))
    number = len({entry.route for entry in routes if entry.route})
    gain = proposal.remedy.effect or "reached without login" * is_open
    if not number:
        return gain
    return (
        f"{gain}, on {count(number, 'route')}" if gain else f"reached from {count(number, 'route')}"
    )


def _functions(finding: Finding, project: Project) -> set[Symbol]:
    """Those that its evidence and its trace pass through."""
    trace = finding.reasoning.trace if finding.reasoning else ()
    places = filter(None, (finding.cure_place, *finding.evidence, *trace))
    found = {function_at(project, place.path, place.line) for place in places}
    found.add(function_at(project, finding.path or "", finding.line or 0))
    return {symbol for symbol in found if symbol.name}


def _is_open(entry: EntryPoint) -> bool:
    return not entry.behaviour.reads_user and all(guard.kind == PUBLIC for guard in entry.guards)
