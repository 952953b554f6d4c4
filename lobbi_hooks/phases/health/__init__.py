"""The health phase."""

from lobbi_hooks.core.rule import Phase, Rule
from lobbi_hooks.hookspecs import hookimpl, rules_in

PHASE = Phase(
    name="health",
    weight=10,
    order=10,
    summary="Whether the project is set up to be tested, linted and built.",
    counts_tests=True,
)


@hookimpl
def lobbi_phases() -> list[Phase]:
    return [PHASE]


@hookimpl
def lobbi_rules() -> list[Rule]:
    return rules_in(__name__)
