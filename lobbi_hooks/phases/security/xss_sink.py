"""Unescaped values that are marked as safe HTML."""

from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow.evaluator import BUILT
from lobbi_hooks.analysis.dataflow.taint import HTML, Origin
from lobbi_hooks.core.finding import Evidence, Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.phases.security.flows import FLOW_FACTS, Flow, flows
from lobbi_hooks.phases.security.html_risks import Risk, risk_in_js, risk_in_python
from lobbi_hooks.phases.security.remedies import for_html
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_BANDIT = ("B308", "B703", "B704")
_DOUBTFUL = 0.5
_LINTERS = (
    *("eslint:no-danger", "eslint:no-v-html", "eslint:no-at-html-tags", "eslint:no-inner-html"),
    *("eslint:property", "eslint:method"),  # of the no-unsanitized plugin
    *("eslint:no-dangerously-set-innerhtml", "eslint:dom-no-dangerously-set-innerhtml"),
    *("biome:security/noDangerouslySetInnerHtml", "biome:*/noSvelteAtHtmlTags"),
)


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    for flow in project.once(flows):
        if flow.kind != HTML:
            continue
        place = flow.place
        rate = risk_in_python if PYTHON.claims(place.hit.path or "") else risk_in_js
        rated = [(rate(one, place), one) for one in flow.origins if not place.is_inert]
        risk, origin = max(rated, key=lambda pair: pair[0], default=(Risk.NONE, None))
        if origin is None or risk is Risk.NONE:
            yield replace(place.hit, harmless=True)
        # What is probably a number is no finding, but no proof against bandit's either.
        elif risk is not Risk.NUMBER:
            yield _judged(
                flow, origin, Risk.UNKNOWN if risk is Risk.FIELD and place.is_meant else risk
            )


def _judged(flow: Flow, origin: Origin, risk: Risk) -> Hit:
    hit, trace = flow.place.hit, origin.trace
    value = f"`{trace.label}`" if trace.label else "a value"
    message = f"{value[0].upper()}{value[1:]} reaches {hit.message} without being escaped."
    if risk is Risk.UNKNOWN:
        message = f"{hit.message} gets {value}, which is not known to be escaped."
    start = Evidence(
        trace.path, trace.line, trace.line, f"{value.replace('a value', 'It')} comes from here."
    )
    steps = (step for step in trace.steps if step.note != BUILT)
    is_sure = risk is Risk.OUTSIDE or PYTHON.claims(hit.path or "")
    return replace(
        hit,
        message=message,
        evidence=(start, *steps) if trace.line else (),
        confidence=_DOUBTFUL if risk is Risk.UNKNOWN else 0.9 if is_sure else 0.8,
        remedy=for_html(hit, hit.message, trace.label),
        reasoning=flow.reasoning(origin),
    )


_BADGE = "from django.utils.html import format_html, mark_safe\ndef badge(user):\n    return {}\n"

RULE = Rule(
    id="xss-sink",
    phase="security",
    category="security",
    summary="A non-constant, unsanitized value is used as HTML.",
    explanation="""
        Nothing escapes what is given to `mark_safe`, `Markup`, `innerHTML`, `outerHTML`,
        `insertAdjacentHTML`, `document.write`, `dangerouslySetInnerHTML`, `v-html` or `{@html}`,
        so whoever controls a part of it can run script in the page. Constants, numbers,
        translations, escaped values and rendered templates are left alone, through the project's
        own functions too. Outside data, a raw prop or a record's field fails the gate. A value
        that cannot be followed, markup that a server sent, or a field such as `description`
        that is used whole, and so is meant as HTML, only annotates.
    """,
    cure="Show the value as text, or pass it through format_html(), Markup.format() or DOMPurify.",
    impact=8,
    effort=8,
    innovation=3,
    tags=("xss", "injection"),
    standards=("CWE-79",),
    absorbs=_BANDIT,
    aliases=("nosec", *(f"nosec:{one}" for one in _BANDIT), *_LINTERS),
    checks=(ProjectCheck(find, needs=FLOW_FACTS),),
    example=Example(
        bad={"tags.py": _BADGE.format('mark_safe(f"<b>{user.name}</b>")')},
        good={"tags.py": _BADGE.format('format_html("<b>{}</b>", user.name)')},
    ),
)
