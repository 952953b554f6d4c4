"""Server-side request forgery: the sender chooses the host that the server calls."""

from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.phases.security.bandit_catalogue import noqa_aliases
from lobbi_hooks.phases.security.injections import check_of, weaknesses_of

_KINDS = ("url",)

RULE = DocumentedRule(
    id="ssrf",
    phase="security",
    category="security",
    summary="Request data chooses the host that the server calls.",
    cure="Fix the host, take it from an allow-list, or resolve it and refuse private addresses.",
    impact=8,
    effort=6,
    innovation=4,
    tags=("injection", "network"),
    standards=weaknesses_of(_KINDS),
    absorbs=("B310",),
    aliases=("nosec:B310", *noqa_aliases("B310")),
    checks=(check_of(_KINDS),),
    module=__file__,
)
