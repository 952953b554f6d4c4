"""What a query in each turn of a loop costs its users: an impact, and why if it is low."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lobbi_hooks.analysis.audience import audience_of
from lobbi_hooks.analysis.orm.write_hooks import hook_of
from lobbi_hooks.analysis.orm_interpreter.effects import Effect, Repeat
from lobbi_hooks.analysis.orm_interpreter.values import Condition
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.query_caches import QueryCaches
from lobbi_hooks.analysis.request_kinds import RequestKind, RequestKinds
from lobbi_hooks.analysis.schema.model import Model, Shape
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.js_loop_rating import why_rare_in_js
from lobbi_hooks.project.project import Project

_FEW_ROWS, _FEW_CONSTANTS = 10, 25
_MANY_CONDITIONS = 2
_FAR = 2
_DETAIL = r"(?i)detail[^/]*$"


class Rating(NamedTuple):
    impact: int
    reason: str = ""


def rating(repeat: Repeat, in_loop: Sequence[Repeat], project: Project) -> Rating:
    """`in_loop` is all that its loop repeats."""
    program_effects = project.once(ProgramEffects)
    if not program_effects.serves_requests(repeat.loop):
        if program_effects.is_command(repeat.loop):
            return Rating(5, "it is in a command that is run by hand")
        return Rating(6, "no request is seen to wait for it")
    why_rare = why_rare_in_js if JAVASCRIPT.claims(repeat.loop.path) else _why_rare
    reason = _why_short(repeat, project.once(Program)) or why_rare(repeat, in_loop, project)
    if reason := reason or _why_cached(repeat, in_loop, project):
        return Rating(6, reason)
    return Rating(7 if repeat.effect.kind == "write" else 8)


def _why_cached(repeat: Repeat, in_loop: Sequence[Repeat], project: Project) -> str:
    """Look-ups of rows that many items share hit a cache. A query of each item's own may not."""
    path = repeat.effect.path
    through = (one for one in in_loop if path and one.effect.path[: len(path)] == path)
    models = [_looked_up(one.effect) for one in (repeat, *through)]
    caches = [project.once(QueryCaches).of(model) if model else "" for model in models]
    return f"{caches[0]} usually has the row in its cache" if all(caches) else ""


def _looked_up(effect: Effect) -> Model | None:
    field = effect.field
    if effect.kind != "lazy" or field is None:
        return effect.query.row.model if effect.query and effect.what.startswith("get()") else None
    back = field.target.fields.get(field.back) if field.target else None
    is_shared = field.shape is Shape.ONE and not (back and back.shape is Shape.ONE)
    return field.target if is_shared and not effect.is_column else None


def _why_short(repeat: Repeat, program: Program) -> str:
    if repeat.size and repeat.size <= (_FEW_ROWS if repeat.source else _FEW_CONSTANTS):
        return f"the loop has at most {repeat.size} turns"
    if not _is_over_rows(repeat) and (repeat.is_fixed or _is_fixed(repeat.loop, program)):
        return "the code fixes the length of the loop"
    return "only some items make the query" if repeat.effect.guards >= _MANY_CONDITIONS else ""


def _is_fixed(loop: Site, program: Program) -> bool:
    """It runs over a constant, a setting, or the fields of a form or model."""
    source = found.source if (found := _loop_at(loop, program)) else None
    match source:
        case ir.Call(ir.Attribute(owner, "items" | "keys" | "values"), ()):
            source = owner
    name = ir.last_name(source)
    is_constant = name.isupper() and name not in ("GET", "POST", "FILES")
    return is_constant or name in vocabulary().field_lists


def _why_rare(repeat: Repeat, in_loop: Sequence[Repeat], project: Project) -> str:
    kinds, origin = project.once(RequestKinds), repeat.effect.origin
    kind = min(kinds.of(site) for site in (repeat.loop, origin) if site)
    if kind is RequestKind.ADMIN_SITE:
        return "only staff wait for it, in the admin"
    if hook := hook_of(repeat.effect, project):
        return f"a bulk write would skip {hook}"
    writing = project.once(ProgramEffects).seen.writing
    helpers = (one.effect.site for one in in_loop if one.effect.chain)
    writes = any(one.effect.kind == "write" for one in in_loop) or any(
        (helper.path, helper.symbol) in writing for helper in helpers
    )
    is_in_writer = (repeat.loop.path, repeat.loop.symbol) in writing and not _is_over_rows(repeat)
    if kind is RequestKind.PAGE and not writes and not is_in_writer:
        return _why_minor_page(repeat, kinds)
    if kind is RequestKind.STAFF_ACTION or kinds.is_for_staff(repeat.loop):
        return "it is part of a staff action"
    return _why_bounded_action(repeat, project.once(Program))


def _why_minor_page(repeat: Repeat, kinds: RequestKinds) -> str:
    loop, source = repeat.loop, repeat.source
    if not _is_over_rows(repeat) and repeat.effect.distance >= _FAR:
        return "nothing shows that the list grows with the data"
    is_export = kinds.is_export(loop)
    if is_export and (kinds.is_for_staff(loop) or (source is None and kinds.is_guarded(loop))):
        return "it is an export that only some may ask for"
    if not (source and any(map(_picks_a_parent, source.conditions))):
        return ""
    if is_export or kinds.is_mail(loop):
        return f"it runs once for an {'export' if is_export else 'e-mail'}, over one parent's rows"
    if audience_of(loop.path.split("/")[1:-1]) != "anyone":
        return "it is a back-office page, over the rows of one parent"
    # Rows that are paged are expected to be many.
    is_detail = source.limit is None and re.search(_DETAIL, f"{loop.path} {loop.symbol}")
    is_minor = is_detail and kinds.is_guarded(loop)
    return "it is a detail page behind a login, over the rows of one parent" if is_minor else ""


def _why_bounded_action(repeat: Repeat, program: Program) -> str:
    """An action is rarer than a page, so it counts only if it goes through much of a table."""
    conditions = repeat.source.conditions if repeat.source else ()
    if repeat.source is None or any(condition.how == "among" for condition in conditions):
        return "it runs once for a change, over the items that were given"
    if any(map(_picks_a_parent, conditions)) and not _is_one_update(repeat, program):
        return "it runs once for a change, over the rows of one parent"
    return ""


def _picks_a_parent(condition: Condition) -> bool:
    field = condition.field
    is_key = field is None or field.shape is Shape.ONE or bool(field.references)
    return condition.how == "owner" or (condition.how == "equal" and is_key)


def _is_one_update(repeat: Repeat, program: Program) -> bool:
    """The loop does nothing but give each of its own rows the same values, and save it."""
    loop = _loop_at(repeat.loop, program)
    if loop is None or not isinstance(loop.target, ir.Local) or "save(" not in repeat.effect.what:
        return False
    *changes, last = loop.body
    return isinstance(last, ir.Call) and all(
        isinstance(change, ir.Assign)
        and isinstance(change.target, ir.Attribute)
        and ir.last_name(change.target) not in ("pk", "id")
        and loop.target.name not in {local.name for local in ir.parts_in((change.value,), ir.Local)}
        for change in changes
    )


def _loop_at(site: Site, program: Program) -> ir.Loop | None:
    routine = program.routine(Symbol(site.path, site.symbol))
    loops = ir.parts_in(program.nodes(routine.body), ir.Loop) if routine else ()
    return next((loop for loop in loops if loop.line == site.line), None)


def _is_over_rows(repeat: Repeat) -> bool:
    row = repeat.effect.row
    return bool(repeat.source or (row and row.turn and not row.is_guessed))
