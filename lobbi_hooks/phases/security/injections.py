"""Judging the flows of outside data into the sinks that one rule is about."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow.origins import Origin
from lobbi_hooks.analysis.enclosing import function_at
from lobbi_hooks.analysis.entrypoints.records import is_for_administrators
from lobbi_hooks.analysis.entrypoints.service import ENTRY_POINT_FACTS, entry_points
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Evidence, Hit
from lobbi_hooks.core.rule import RuleSettings
from lobbi_hooks.phases.security.flows import (
    FLOW_FACTS,
    TaintFlow,
    anchor_of,
    flows,
    trace_of,
    writers_in,
)
from lobbi_hooks.phases.security.html_risks import is_message
from lobbi_hooks.phases.security.remedies import for_input
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_MOST_TRACES, _DOUBTFUL = 6, 0.5
_NAMES_AN_ID = r"(\b[iI]|[a-z]I|_i)d$|ID$|[uU]uid$"
_UP_TO_ADMINISTRATORS = ("url", "path", "mapping", "attribute", "template")
"""Choosing these is often what their pages are for."""
_UNVALIDATED = "CWE-20"
# For each kind of sink: what happens to the data, the weakness, and the impact.
_KINDS = {
    "sql": ("becomes SQL text", "CWE-89", 9),
    "command": ("becomes a command", "CWE-78", 9),
    "path": ("becomes a file path", "CWE-22", 8),
    "mapping": ("is passed as a whole mapping", "CWE-915", 8),
    "attribute": ("chooses which attributes are set", "CWE-915", 8),
    "code": ("is run as code", "CWE-95", 9),
    "template": ("becomes a template's source", "CWE-1336", 9),
    "deserializer": ("reaches a deserializer that can run code", "CWE-502", 9),
    "xml": ("reaches an XML parser that reads external entities", "CWE-611", 9),
    "url": ("chooses the host that the server calls", "CWE-918", 8),
    "redirect": ("chooses the host of a redirect", "CWE-601", 7),
}


def weaknesses_of(kinds: tuple[str, ...]) -> tuple[str, ...]:
    return _UNVALIDATED, *dict.fromkeys(_KINDS[kind][1] for kind in kinds)


def check_of(kinds: tuple[str, ...]) -> ProjectCheck:
    return ProjectCheck(partial(_find, kinds), needs=(*FLOW_FACTS, *ENTRY_POINT_FACTS))


def _find(kinds: tuple[str, ...], project: Project, _: RuleSettings) -> Iterator[Hit]:
    hits: dict[Hit, Hit] = {}
    reaching = [flow for flow in project.once(flows) if flow.kind in kinds]
    writers = writers_in(project, reaching)
    for flow in reaching:
        sent = tuple(one for one in flow.origins if one.source)
        if sent and not (flow.place.checks_origin and all(map(is_message, sent))):
            hits.setdefault(flow.place.hit, _judged(project, replace(flow, origins=sent)))
    for flow, origin in ((one, its) for one in reaching for its in one.origins):
        if origin.column and (written := writers[origin.column].public):
            hits.setdefault(flow.place.hit, _of_stored(project, flow, origin, written))
    return iter(hits.values())


def _of_stored(
    project: Project, flow: TaintFlow, origin: Origin, written: tuple[Evidence, ...]
) -> Hit:
    """It only annotates, as a check on the way into the database is easily missed."""
    hit = _judged(project, replace(flow, origins=(origin,)))
    message = f"`{origin.trace.label}`, which a user can write, {_KINDS[flow.kind][0]}"
    evidence = (*written, *origin.trace.steps)
    return replace(hit, message=f"{message} in {flow.place.hit.message}.", evidence=evidence)


def _is_sure(project: Project, kind: str, origin: Origin) -> bool:
    """An id in a file's name has, as a rule, found its row before the file is touched."""
    is_id = origin.numeric or re.search(_NAMES_AN_ID, origin.trace.label)
    if origin.doubted or (is_id and kind == "path"):
        return False
    return kind not in _UP_TO_ADMINISTRATORS or not _is_of_administrators(project, origin)


def _is_of_administrators(project: Project, origin: Origin) -> bool:
    """By the first handler that the data passes."""
    handlers = project.once(_administered)
    passed = (function_at(project, step.path, step.line) for step in trace_of(origin))
    return next((handlers[symbol] for symbol in passed if symbol in handlers), False)


def _administered(project: Project) -> dict[Symbol, bool]:
    found: dict[Symbol, bool] = {}
    for entry in project.once(entry_points):
        found[entry.handler] = found.get(entry.handler, True) and is_for_administrators(entry)
    return found


def _judged(project: Project, flow: TaintFlow) -> Hit:
    hit, (outcome, weakness, impact) = flow.place.hit, _KINDS[flow.kind]
    sure = [origin for origin in flow.origins if _is_sure(project, flow.kind, origin)]
    origins = (sure or flow.origins)[:_MOST_TRACES]
    first = origins[0]
    data = "data from outside the page" if first.source == "browser" else "request data"
    return replace(
        hit,
        message=f"Unvalidated {data} {outcome} in {hit.message}.",
        evidence=tuple(dict.fromkeys(step for origin in origins for step in trace_of(origin))),
        anchor=anchor_of(project, flow, sure),
        impact=impact,
        confidence=None if sure else _DOUBTFUL,
        remedy=for_input(hit, flow.kind, flow.row),
        reasoning=flow.reasoning(first),
        standards=(_UNVALIDATED, weakness),
    )
