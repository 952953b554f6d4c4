"""The performance phase."""

from lobbi_hooks.core.rule import Phase, Rule
from lobbi_hooks.hookspecs import hookimpl, rules_in

PHASE = Phase(
    name="performance",
    weight=25,
    order=60,
    summary="Queries, blocking calls and other work that grows with the data.",
)


@hookimpl
def lobbi_phases() -> list[Phase]:
    return [PHASE]


@hookimpl
def lobbi_rules() -> list[Rule]:
    return rules_in(__name__)
