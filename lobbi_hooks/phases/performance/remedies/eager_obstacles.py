"""Why an eager load might break a query, so that it is not even advised."""

from collections.abc import Iterator, Sequence

from lobbi_hooks.analysis.orm.rows import EVERY_KEY
from lobbi_hooks.analysis.orm_interpreter.effects import Repeat, Use
from lobbi_hooks.analysis.orm_interpreter.uses import COMBINING
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.schema.model import Field
from lobbi_hooks.project.project import Project

_Paths = Sequence[tuple[Field, ...]]

_AT_ODDS = {"only", "defer", "select_for_update", "iterator", "aiterator", "raw", *COMBINING}
_AT_ODDS |= {"values", "values_list", "with_for_update", "with_entities", "with_only_columns"}
_AT_ODDS |= {"from_statement", "yield_per"}


def obstacles(
    origin: Site, paths: _Paths, repeats: Sequence[Repeat], project: Project
) -> Iterator[str]:
    program_effects = project.once(ProgramEffects)
    for use in program_effects.seen.uses.get(origin, ()):
        at = f"{use.name}() at {use.site.path}:{use.site.line}"
        if use.name in _AT_ODDS:
            yield f"the query also goes through {at}"
        if EVERY_KEY in use.loads or (is_rival(use, paths) and use.site.path != origin.path):
            yield f"{at} loads the same relation in a way of its own"
    for row in (repeat.effect.row for repeat in repeats):
        if row and (row.is_guessed or not row.loading.is_known):
            yield "what the query loads already is not fully known"
        if row and (row.loading.only or row.loading.lazy):
            yield "the query leaves columns or relations out on purpose"


def is_rival(use: Use, paths: _Paths) -> bool:
    """It says how one of the relations is loaded, so the new load has to come after it."""
    relations = {load.partition("__")[0] for load in use.loads}
    return use.has_options and any(path[0].name in relations for path in paths)
