"""The cure of each query that a loop repeats."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from lobbi_hooks.analysis.orm.write_hooks import hook_of
from lobbi_hooks.analysis.orm_interpreter.effects import Repeat
from lobbi_hooks.analysis.program import Program
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.schema.model import DJANGO
from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import Rule
from lobbi_hooks.core.sketching import (
    KEPT,
)
from lobbi_hooks.core.triage import is_silenced
from lobbi_hooks.core.wording import listing
from lobbi_hooks.phases.performance.remedies import eager_loads, repeat_reasoning
from lobbi_hooks.phases.performance.remedies.batches import (
    batching,
    queried,
)
from lobbi_hooks.phases.performance.remedies.naming import adding_to_query, code_at
from lobbi_hooks.phases.performance.remedies.pages import bound_of
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import matcher

Found = tuple[Hit, Sequence[Repeat]]
"""A hit with its repeats, the surest first."""


def with_remedies(found: Sequence[Found], project: Project, rule: Rule) -> Iterator[Hit]:
    program_effects, program = project.once(ProgramEffects), project.once(Program)
    left_alone = matcher(project.config.rule(rule.id).exclude)
    starts = [eager_loads.start_of(repeats[0], program_effects, program) for _, repeats in found]
    wanted: dict[eager_loads.Start, list[Repeat]] = defaultdict(list)
    for (hit, repeats), start in zip(found, starts, strict=True):
        is_excluded = hit.path and (project.is_excluded(hit.path) or left_alone(hit.path))
        if start and not is_excluded and not is_silenced(rule, hit, project.suppressions_in):
            wanted[start] += repeats
    shared = {start: eager_loads.remedy(start, value, project) for start, value in wanted.items()}
    for (hit, repeats), start in zip(found, starts, strict=True):
        yield replace(
            hit,
            remedy=(shared.get(start) if start else None) or _remedy(repeats, project),
            tables=_tables(repeats),
            bound=bound_of(repeats[0].source, program),
            reasoning=repeat_reasoning.reasoning(repeats, program_effects),
        )


def _tables(repeats: Sequence[Repeat]) -> tuple[str, ...]:
    source = repeats[0].source
    models = [*(queried(repeat.effect) for repeat in repeats), source.row.model if source else None]
    return tuple(dict.fromkeys(model.table for model in models if model and model.table))


def _remedy(repeats: Sequence[Repeat], project: Project) -> Remedy:
    """Where no eager load at a known query is the cure."""
    effect, loop = repeats[0].effect, code_at(repeats[0].loop, project.once(Program))
    if hook := hook_of(effect, project):
        step = f"Keep {effect.what} for each row, since a bulk write would skip {hook}."
        return Remedy(f"Write in one transaction in {loop}", first_step=step)
    if effect.row is None or effect.field is None or effect.kind != "lazy":
        return batching(effect, loop)
    model = effect.row.model
    if effect.row.turn is None:
        return Remedy(f"Fetch {effect.what} once, before the loop in {loop}")
    if effect.row.loading.is_expired:
        action = f"Keep the {model.name} rows loaded across commit() in {loop}"
        step = f"Read {effect.what} before the commit, or pass expire_on_commit=False."
        return Remedy(action, first_step=step)
    if effect.is_column:
        names = list(dict.fromkeys(repeat.effect.path[-1].name for repeat in repeats))
        quoted = ", ".join(f'"{name}"' for name in names)
        django = ((f".only({KEPT})", f".only({KEPT}, {quoted})"),)
        alchemy = f"options({', '.join(f'undefer({model.name}.{name})' for name in names)})"
        return Remedy(
            f"Select {listing(names)} with the {model.name} rows for {loop}",
            swaps=django if model.orm == DJANGO else adding_to_query(model, alchemy),
            place=effect.origin.evidence("the query is built here") if effect.origin else None,
            first_step=f"Stop leaving {listing(names)} out of the query.",
        )
    return eager_loads.unplaced_remedy(repeats, loop)
