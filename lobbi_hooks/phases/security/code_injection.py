"""Request data that is run, rendered as a template or deserialized."""

from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.phases.security.bandit_catalogue import nosec_aliases
from lobbi_hooks.phases.security.injections import check_of, weaknesses_of

_KINDS = ("code", "template", "deserializer", "xml")
_BANDIT = ("B102", "B301", "B302", "B307", "B506", "B701", "B702")

RULE = DocumentedRule(
    id="code-injection",
    phase="security",
    category="security",
    summary="Request data is run, becomes a template's source, or reaches an unsafe parser.",
    cure="Read the data as JSON, and give it to a fixed template as a variable.",
    impact=9,
    effort=6,
    innovation=4,
    tags=("injection",),
    standards=weaknesses_of(_KINDS),
    absorbs=_BANDIT,
    aliases=nosec_aliases(*_BANDIT),
    checks=(check_of(_KINDS),),
    module=__file__,
)
