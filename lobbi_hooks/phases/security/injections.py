"""Judging the flows of outside data into the sinks that one rule is about."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import RuleSettings
from lobbi_hooks.phases.security.flows import FLOW_FACTS, Flow, flows, trace_of
from lobbi_hooks.phases.security.remedies import for_input
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_MOST_TRACES, _DOUBTFUL = 6, 0.5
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
    return ProjectCheck(partial(_find, kinds), needs=FLOW_FACTS)


def _find(kinds: tuple[str, ...], project: Project, _: RuleSettings) -> Iterator[Hit]:
    hits: dict[Hit, Hit] = {}
    for flow in project.once(flows):
        if flow.kind in kinds and flow.origins:
            hits.setdefault(flow.place.hit, _judged(flow))
    return iter(hits.values())


def _judged(flow: Flow) -> Hit:
    hit, (outcome, weakness, impact) = flow.place.hit, _KINDS[flow.kind]
    # An id in a file's name has, as a rule, found its row before the file is touched.
    sure = [
        one for one in flow.origins if not one.doubted and not (one.numeric and flow.kind == "path")
    ]
    origins = (sure or flow.origins)[:_MOST_TRACES]
    first = origins[0]
    data = "data from the page's address" if first.source == "browser" else "request data"
    return replace(
        hit,
        message=f"Unvalidated {data} {outcome} in {hit.message}.",
        evidence=tuple(dict.fromkeys(step for one in origins for step in trace_of(one))),
        impact=impact,
        confidence=None if sure else _DOUBTFUL,
        remedy=for_input(hit, flow.kind, flow.row, first.trace.label),
        reasoning=flow.reasoning(first),
        standards=(_UNVALIDATED, weakness),
    )
