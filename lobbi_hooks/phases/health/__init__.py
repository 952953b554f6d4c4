"""The health phase."""

from lobbi_hooks.core.rule import Phase, Rule
from lobbi_hooks.hookspecs import hookimpl
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.rule_index import indexed_rules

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
def lobbi_rules(cache: Cache) -> list[Rule]:
    return indexed_rules(__name__, cache)
