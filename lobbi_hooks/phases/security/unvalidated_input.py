"""Request data that reaches a query, a command or a path unchecked."""

from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.phases.security.bandit_catalogue import nosec_aliases
from lobbi_hooks.phases.security.injections import check_of, weaknesses_of

_KINDS = ("sql", "command", "path", "mapping", "attribute")
_BANDIT = tuple(f"B{number}" for number in range(602, 612))

RULE = DocumentedRule(
    id="unvalidated-input",
    phase="security",
    category="security",
    summary="Request data reaches a query as a whole mapping, or becomes SQL, a command or a path.",
    cure="Pass the data through a form or schema, bind SQL values, and give commands as lists.",
    impact=8,
    effort=6,
    innovation=4,
    tags=("injection", "validation"),
    standards=weaknesses_of(_KINDS),
    absorbs=_BANDIT,
    aliases=nosec_aliases(*_BANDIT),
    checks=(check_of(_KINDS),),
    module=__file__,
)
