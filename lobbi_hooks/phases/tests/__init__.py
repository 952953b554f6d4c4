"""The tests phase."""

from lobbi_hooks.core.rule import Phase, Rule
from lobbi_hooks.hookspecs import hookimpl, rules_in

PHASE = Phase(
    name="tests",
    weight=15,
    order=30,
    summary="Whether tests exist, reach what matters, and can fail.",
    counts_tests=True,
)


@hookimpl
def lobbi_phases() -> list[Phase]:
    return [PHASE]


@hookimpl
def lobbi_rules() -> list[Rule]:
    return rules_in(__name__)
