"""The security phase."""

from lobbi_hooks.core.rule import Phase, Rule
from lobbi_hooks.hookspecs import hookimpl, rules_in

PHASE = Phase(
    name="security",
    weight=25,
    order=40,
    summary="Secrets, injection, raw HTML, missing guards, and bandit's checks.",
)


@hookimpl
def lobbi_phases() -> list[Phase]:
    return [PHASE]


@hookimpl
def lobbi_rules() -> list[Rule]:
    return rules_in(__name__)
