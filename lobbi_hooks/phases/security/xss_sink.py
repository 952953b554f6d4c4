"""Unescaped values that are marked as safe HTML."""

from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.core.finding import Evidence, Hit
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.phases.security import markup_knowledge as known
from lobbi_hooks.phases.security.markup import Source
from lobbi_hooks.phases.security.markup_facts import MARKINGS, Marking
from lobbi_hooks.phases.security.markup_links import Leaf, Leaves
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_BANDIT = ("B308", "B703", "B704")
_DOUBTFUL = 0.5


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    for path, markings in project.facts(MARKINGS).items():
        for sink in markings.sinks:
            leaves = project.once(Leaves).of(path, sink.parts)
            # What is probably a number is no finding, but no proof against bandit's either.
            if not leaves or any(one.source is not Source.NUMBER for one in leaves):
                yield _judged(sink, leaves)


def _judged(sink: Marking, leaves: list[Leaf]) -> Hit:
    hit, name = sink.hit, sink.hit.message
    if not leaves:
        return replace(hit, harmless=True)
    exposed = [one for one in leaves if _is_exposed(sink, one)]
    if not exposed:
        message = f"{name} gets a value that is not known to be escaped."
        return replace(hit, message=message, confidence=_DOUBTFUL)
    leaf = next((one for one in exposed if one.source is Source.REQUEST), exposed[0])
    is_meant = sink.is_reviewed and leaf.source is not Source.REQUEST
    return replace(
        hit,
        message=f"`{leaf.name}` reaches {name} without being escaped.",
        evidence=(Evidence(leaf.path, leaf.line, leaf.line, f"`{leaf.name}` comes from here."),),
        confidence=_DOUBTFUL if is_meant else None,
    )


def _is_exposed(sink: Marking, leaf: Leaf) -> bool:
    """Whether a user is likely to control it. A value marked whole is often HTML by contract."""
    name = leaf.name.rpartition(".")[2]
    if leaf.source is Source.REQUEST:
        return True
    if (
        known.MADE_BY_CODE.search(name)
        or known.NUMBER.search(name)
        or known.FORM_PART.match(leaf.name)
    ):
        return False
    if leaf.source is Source.PARAMETER:
        return name not in sink.fixed and (leaf.formatted or sink.is_filter)
    if leaf.source is Source.ATTRIBUTE:
        return leaf.formatted or bool(known.WRITTEN_BY_USER.search(name))
    return False


_BADGE = "from django.utils.html import format_html, mark_safe\ndef badge(user):\n    return {}\n"

RULE = Rule(
    id="xss-sink",
    phase="security",
    category="security",
    summary="A non-constant, unsanitized value is marked as safe HTML.",
    explanation="""
        Templates do not escape what `mark_safe`, `SafeString` or `Markup` wraps, so whoever
        controls a part of it can run script in the page. Constants, escaped values and rendered
        templates are left alone, through the project's own functions too.
        A value that cannot be followed only annotates.
    """,
    cure="Build the HTML with format_html() or Markup(...).format(), or escape each value.",
    impact=8,
    effort=8,
    standards=("CWE-79",),
    absorbs=_BANDIT,
    aliases=("nosec", *(f"nosec:{one}" for one in _BANDIT)),
    checks=(ProjectCheck(find, needs=(STRUCTURE, MARKINGS)),),
    example=Example(
        bad={"tags.py": _BADGE.format('mark_safe(f"<b>{user.name}</b>")')},
        good={"tags.py": _BADGE.format('format_html("<b>{}</b>", user.name)')},
    ),
)
