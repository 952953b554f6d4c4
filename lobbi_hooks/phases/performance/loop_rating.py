"""What a query in each turn of a loop costs its users: an impact, and why if it is low."""

from collections.abc import Sequence
from typing import NamedTuple

from lobbi_hooks.analysis.audiences import Audience, Audiences
from lobbi_hooks.analysis.orm.write_hooks import hook_of
from lobbi_hooks.analysis.orm_interpreter.effects import Repeat
from lobbi_hooks.analysis.orm_interpreter.values import Condition
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.schema.model import Shape
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.js_loop_rating import why_rare_in_js
from lobbi_hooks.project.project import Project

_FEW_ROWS, _FEW_CONSTANTS = 10, 25
_MANY_CONDITIONS = 2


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
    if reason:
        return Rating(6, reason)
    return Rating(7 if repeat.effect.kind == "write" else 8)


def _why_short(repeat: Repeat, program: Program) -> str:
    if repeat.size and repeat.size <= (_FEW_ROWS if repeat.source else _FEW_CONSTANTS):
        return f"the loop has at most {repeat.size} turns"
    if not _is_over_rows(repeat) and (repeat.is_fixed or _is_fixed(repeat.loop, program)):
        return "the code fixes the length of the loop"
    return "only some items make the query" if repeat.effect.guards >= _MANY_CONDITIONS else ""


def _is_fixed(loop: Site, program: Program) -> bool:
    """It runs over a constant, a setting, or the fields of a form or model."""
    routine = program.routine(Symbol(loop.path, loop.symbol))
    loops = ir.parts_in(program.nodes(routine.body), ir.Loop) if routine else ()
    source = next((one.source for one in loops if one.line == loop.line), None)
    match source:
        case ir.Call(ir.Attribute(owner, "items" | "keys" | "values"), ()):
            source = owner
    name = ir.last_name(source)
    is_constant = name.isupper() and name not in ("GET", "POST", "FILES")
    return is_constant or name in vocabulary().field_lists


def _why_rare(repeat: Repeat, in_loop: Sequence[Repeat], project: Project) -> str:
    audiences, origin = project.once(Audiences), repeat.effect.origin
    audience = min(audiences.of(one) for one in (repeat.loop, origin) if one)
    if audience is Audience.ADMIN_SITE:
        return "only staff wait for it, in the admin"
    if hook := hook_of(repeat.effect, project):
        return f"a bulk write would skip {hook}"
    writing = project.once(ProgramEffects).seen.writing
    helpers = (one.effect.site for one in in_loop if one.effect.chain)
    writes = any(one.effect.kind == "write" for one in in_loop) or any(
        (one.path, one.symbol) in writing for one in helpers
    )
    is_in_writer = (repeat.loop.path, repeat.loop.symbol) in writing and not _is_over_rows(repeat)
    if audience is Audience.PAGE and not writes and not is_in_writer:
        return ""
    if audience is Audience.STAFF_ACTION or audiences.is_for_staff(repeat.loop):
        return "it is part of a staff action"
    return _why_bounded_action(repeat, in_loop)


def _why_bounded_action(repeat: Repeat, in_loop: Sequence[Repeat]) -> str:
    """An action is rarer than a page, so it counts only if it goes through much of a table."""
    conditions = repeat.source.conditions if repeat.source else ()
    if repeat.source is None or any(one.how == "among" for one in conditions):
        return "it runs once for a change, over the items that were given"
    if any(map(_picks_a_parent, conditions)) and not _is_one_update(repeat, in_loop):
        return "it runs once for a change, over the rows of one parent"
    return ""


def _picks_a_parent(condition: Condition) -> bool:
    field = condition.field
    is_key = field is None or field.shape is Shape.ONE or bool(field.references)
    return condition.how == "owner" or (condition.how == "equal" and is_key)


def _is_one_update(repeat: Repeat, in_loop: Sequence[Repeat]) -> bool:
    """The loop does nothing but save each of its own rows."""
    effect = repeat.effect
    saves_item = effect.query is not None and effect.query.row.turn == repeat.loop
    is_alone = all(one.effect.site == effect.site for one in in_loop)
    return (
        saves_item and "save(" in effect.what and is_alone and not (effect.chain or effect.guards)
    )


def _is_over_rows(repeat: Repeat) -> bool:
    row = repeat.effect.row
    return bool(repeat.source or (row and row.turn and not row.is_guessed))
