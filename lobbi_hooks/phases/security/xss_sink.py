"""Unescaped values that are marked as safe HTML."""

from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow.origins import BUILT, HTML, Column, Origin, Writers
from lobbi_hooks.core.finding import Evidence, Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.phases.security.flows import FLOW_FACTS, TaintFlow, anchor_of, flows, writers_in
from lobbi_hooks.phases.security.html_risks import (
    Risk,
    risk_in_js,
    risk_in_python,
    risk_in_template,
    risk_of_stored,
)
from lobbi_hooks.phases.security.remedies import for_html, for_misplaced
from lobbi_hooks.phases.security.sink_places import ESCAPED_PLACES
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_BANDIT = ("B308", "B703", "B704")
_DOUBTFUL = 0.5
_MISPLACED = " as code or as an address, which HTML escaping does not make safe"
_LINTERS = (
    *("eslint:no-danger", "eslint:no-v-html", "eslint:no-at-html-tags", "eslint:no-inner-html"),
    *("eslint:property", "eslint:method"),  # of the no-unsanitized plugin
    *("eslint:no-dangerously-set-innerhtml", "eslint:dom-no-dangerously-set-innerhtml"),
    *("biome:security/noDangerouslySetInnerHtml", "biome:*/noSvelteAtHtmlTags"),
)


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    # Several rows may describe one response.
    found = (flow for flow in project.once(flows) if flow.kind == HTML)
    in_html = list({flow.place if flow.is_response else flow: flow for flow in found}.values())
    writers = writers_in(project, in_html)
    for flow in in_html:
        rated = () if flow.place.is_inert else list(_rated(flow, writers))
        risk, origin = max(rated, key=lambda pair: pair[0], default=(Risk.NONE, None))
        if origin is None or risk is Risk.NONE:
            yield replace(flow.place.hit, harmless=True)
        # What is probably a number is no finding, but no proof against bandit's either.
        elif risk is not Risk.NUMBER:
            column = origin.column if risk is Risk.STORED else None
            hit = _judged(flow, origin, risk, writers[column].public if column else ())
            sure = (one for its_risk, one in rated if its_risk >= Risk.STORED)
            yield replace(hit, anchor=anchor_of(project, flow, sure))


def _rated(flow: TaintFlow, writers: dict[Column, Writers]) -> Iterator[tuple[Risk, Origin]]:
    place, in_code = flow.place, risk_in_js if flow.is_js else risk_in_python
    rate = risk_in_template if place.is_template else in_code
    # A filter that marks its argument is at fault only through what a template gives it.
    marked = {one for one in flow.origins if place.is_filter and one.is_followed}
    passed_on = max((rate(one, place) for one in marked), default=Risk.NONE)
    for origin in (one for one in flow.origins if one not in marked):
        risk = rate(origin, place)
        if not (origin.is_local or origin.numeric):
            risk = max(risk, min(passed_on, Risk.UNKNOWN) if origin.doubted else passed_on)
        if origin.column and flow.is_response:
            risk = Risk.UNKNOWN if origin.formatted else Risk.NONE
        if origin.column:
            risk = risk_of_stored(risk, origin, writers[origin.column])
        is_excused = (place.is_meant or place.is_prose) and Risk.UNKNOWN < risk < Risk.OUTSIDE
        yield Risk.UNKNOWN if is_excused else risk, origin


def _judged(flow: TaintFlow, origin: Origin, risk: Risk, written: tuple[Evidence, ...]) -> Hit:
    hit, trace = flow.place.hit, origin.trace
    value = f"`{trace.label}`" if trace.label else "a value"
    message = f"{value[0].upper()}{value[1:]} reaches {hit.message} without being escaped."
    is_misplaced = origin.is_misplaced or hit.message in ESCAPED_PLACES.values()
    if is_misplaced:
        message = message.replace(" without being escaped", _MISPLACED)
    elif risk is Risk.UNKNOWN:
        sink = hit.message.replace("the ", "The ", hit.message.startswith("the "))
        shown = f"`{flow.place.shown}`" if flow.place.shown else value
        message = f"{sink} gets {shown}, which is not known to be escaped."
    elif risk is Risk.STORED:
        message = message.replace(" reaches ", ", which a user can write, reaches ")
    start = Evidence(
        trace.path, trace.line, trace.line, f"{value.replace('a value', 'It')} comes from here."
    )
    steps = (step for step in trace.steps if step.note != BUILT)
    # Python's raw fields are as often written by staff, or validated, as by a user.
    by_risk = {Risk.UNKNOWN: _DOUBTFUL, Risk.FIELD: 0.8 if flow.is_js else 0.6}
    return replace(
        hit,
        message=message,
        evidence=(*written, start, *steps) if trace.line else (),
        confidence=by_risk.get(risk, 0.9),
        remedy=for_misplaced(hit, value)
        if is_misplaced
        else for_html(hit, flow, flow.place.shown or trace.label),
        reasoning=flow.reasoning(origin),
    )


RULE = DocumentedRule(
    id="xss-sink",
    phase="security",
    category="security",
    summary="Request data or stored user text reaches HTML unescaped.",
    cure="Show the value as text, or pass it through format_html(), Markup.format() or DOMPurify.",
    impact=8,
    effort=8,
    innovation=3,
    tags=("xss", "injection"),
    standards=("CWE-79",),
    absorbs=_BANDIT,
    aliases=("nosec", *(f"nosec:{one}" for one in _BANDIT), *_LINTERS),
    checks=(ProjectCheck(find, needs=FLOW_FACTS),),
    module=__file__,
)
