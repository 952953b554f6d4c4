"""A redirect to wherever the request says."""

from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.phases.security.injections import check_of, weaknesses_of

_KINDS = ("redirect",)

RULE = DocumentedRule(
    id="open-redirect",
    phase="security",
    category="security",
    summary="Request data chooses the host of a redirect.",
    cure="Redirect only to your own host, and to a fixed page otherwise.",
    impact=7,
    effort=8,
    innovation=4,
    tags=("injection",),
    standards=weaknesses_of(_KINDS),
    checks=(check_of(_KINDS),),
    module=__file__,
)
