"""Why an eager load might break a query, or change what the code around it sees."""

import re
from collections.abc import Iterator, Sequence

import msgspec

from lobbi_hooks.analysis.behaviour import Behaviour
from lobbi_hooks.analysis.flow.effects import Repeat, Use
from lobbi_hooks.analysis.flow.uses import COMBINING
from lobbi_hooks.analysis.orm.rows import EVERY_KEY
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.schema.model import Field
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages import code
from lobbi_hooks.project.project import Project

_Paths = Sequence[tuple[Field, ...]]

_FAILING = ("only", "defer", "select_for_update", "union", "iterator")
"""After an eager load, these may raise an error."""
_AT_ODDS = {*_FAILING, *COMBINING, "values", "values_list", "aiterator", "raw", "with_for_update"}
_AT_ODDS |= {"with_entities", "with_only_columns", "from_statement", "yield_per"}
_WRITING = {"save", "delete", "create", "publish", "get_or_create", "update_or_create", "commit"}
_WRITING_WORDS = regex("|".join(sorted(_WRITING)).encode())


def obstacles(
    origin: Site, paths: _Paths, repeats: Sequence[Repeat], project: Project
) -> Iterator[str]:
    behaviour = project.once(Behaviour)
    for use in behaviour.seen.uses.get(origin, ()):
        at = f"{use.name}() at {use.site.path}:{use.site.line}"
        if use.name in _AT_ODDS:
            yield f"the query also goes through {at}"
        if EVERY_KEY in use.loads or (is_rival(use, paths) and use.site.path != origin.path):
            yield f"{at} loads the same relation in a way of its own"
    for row in (one.effect.row for one in repeats):
        if row and (row.is_guessed or not row.loading.is_known):
            yield "what the query loads already is not fully known"
        if row and (row.loading.only or row.loading.lazy):
            yield "the query leaves columns or relations out on purpose"
    yield from _loop_writes(paths, {one.loop for one in repeats}, behaviour)
    yield from _helper_writes(repeats, project.once(Program))
    if at := project.once(_failing_callers).get(origin.symbol.rpartition(".")[2], ""):
        yield f"the query may also go through {at}"


def is_rival(use: Use, paths: _Paths) -> bool:
    """It says how one of the relations is loaded, so the new load has to come after it."""
    relations = {one.partition("__")[0] for one in use.loads}
    return use.has_options and any(path[0].name in relations for path in paths)


def _loop_writes(paths: _Paths, loops: set[Site], behaviour: Behaviour) -> Iterator[str]:
    """Rows that are loaded ahead do not show what earlier turns of the loop wrote."""
    loaded = tuple(f" {one.target.name}" for path in paths for one in path if one.target)
    writes = (one for one in behaviour.seen.repeats if one.effect.kind in ("write", "bulk"))
    for repeat in writes:
        effect = repeat.effect
        is_related = effect.what.endswith(loaded) or " on " not in effect.what
        if is_related and any(_overlap(repeat.loop, one) for one in loops):
            at = f"{effect.site.path}:{effect.site.line}"
            yield f"the loop writes ({effect.what} at {at}), so rows loaded ahead may be stale"


def _overlap(one: Site, other: Site) -> bool:
    return one.path == other.path and one.line <= other.end_line and other.line <= one.end_line


def _helper_writes(repeats: Sequence[Repeat], program: Program) -> Iterator[str]:
    """By name alone: a summary keeps few of a helper's writes, and none on an unknown object."""
    effects = (one.effect for one in repeats if one.effect.chain)
    sites = (site for one in effects for site in (*(s.site for s in one.chain[1:]), one.site))
    for symbol in dict.fromkeys(Symbol(site.path, site.symbol) for site in sites):
        routine = program.routine(symbol)
        body = routine.body if routine and _WRITING_WORDS.search(routine.body) else None
        if body and _WRITING.intersection(code.names_in(program.nodes(body))):
            yield f"{symbol.name}() writes in each turn, so rows loaded ahead may be stale"


def _failing_callers(project: Project) -> dict[str, str]:
    """For `x.name.only()` and its like, where `x` may be unknown: the name, and the call."""
    program = project.once(Program)
    found: dict[str, str] = {}
    routines = (
        (path, one) for path, unit in program.units.items() for one in unit.functions.values()
    )
    # Encoded as in a body, so that `readonly` is not taken for `only`.
    words = re.compile(b"|".join(re.escape(msgspec.msgpack.encode(one)) for one in _FAILING))
    for path, routine in routines:
        for call in (
            code.calls_in(program.nodes(routine.body)) if words.search(routine.body) else ()
        ):
            if (method := code.last_name(call)) in _FAILING:
                at = f"{method}() at {path}:{call.line}"
                found |= dict.fromkeys(_chained_names(call.callee), at)
    # Every view has these, and the analysis follows them.
    return {name: at for name, at in found.items() if name not in ("", "queryset", "get_queryset")}


def _chained_names(node: code.Node) -> Iterator[str]:
    while isinstance(node, code.Attribute | code.Call):
        node = node.owner if isinstance(node, code.Attribute) else node.callee
        if not isinstance(node, code.Local):
            yield code.last_name(node)
