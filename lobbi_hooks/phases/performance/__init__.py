"""The performance phase."""

from lobbi_hooks.core.rule import Phase, Rule
from lobbi_hooks.hookspecs import hookimpl
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.rule_index import indexed_rules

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
def lobbi_rules(cache: Cache) -> list[Rule]:
    return indexed_rules(__name__, cache)
