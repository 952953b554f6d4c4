"""The patterns phase."""

from lobbi_hooks.core.rule import Phase, Rule
from lobbi_hooks.hookspecs import hookimpl, rules_in

PHASE = Phase(
    name="patterns",
    weight=15,
    order=20,
    summary="Size, complexity, leftovers and tangles in the source.",
)


@hookimpl
def lobbi_phases() -> list[Phase]:
    return [PHASE]


@hookimpl
def lobbi_rules() -> list[Rule]:
    return rules_in(__name__)
