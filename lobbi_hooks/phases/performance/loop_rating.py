"""What a query in each turn of a loop costs its users: an impact, and why if it is low."""

from collections.abc import Sequence
from typing import NamedTuple

from lobbi_hooks.analysis.audience import audience_of
from lobbi_hooks.analysis.orm.write_hooks import hook_of
from lobbi_hooks.analysis.orm_interpreter.effects import Repeat
from lobbi_hooks.analysis.orm_interpreter.values import Condition
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.request_kinds import RequestKind, RequestKinds
from lobbi_hooks.analysis.schema.model import Shape
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.js_loop_rating import why_rare_in_js
from lobbi_hooks.project.project import Project

_FEW_ROWS, _FEW_CONSTANTS = 10, 25
_MANY_CONDITIONS = 2
_FAR = 2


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
    source = found.source if (found := _loop_at(loop, program)) else None
    match source:
        case ir.Call(ir.Attribute(owner, "items" | "keys" | "values"), ()):
            source = owner
    name = ir.last_name(source)
    is_constant = name.isupper() and name not in ("GET", "POST", "FILES")
    return is_constant or name in vocabulary().field_lists


def _why_rare(repeat: Repeat, in_loop: Sequence[Repeat], project: Project) -> str:
    kinds, origin = project.once(RequestKinds), repeat.effect.origin
    kind = min(kinds.of(one) for one in (repeat.loop, origin) if one)
    if kind is RequestKind.ADMIN_SITE:
        return "only staff wait for it, in the admin"
    if hook := hook_of(repeat.effect, project):
        return f"a bulk write would skip {hook}"
    writing = project.once(ProgramEffects).seen.writing
    helpers = (one.effect.site for one in in_loop if one.effect.chain)
    writes = any(one.effect.kind == "write" for one in in_loop) or any(
        (one.path, one.symbol) in writing for one in helpers
    )
    is_in_writer = (repeat.loop.path, repeat.loop.symbol) in writing and not _is_over_rows(repeat)
    if kind is RequestKind.PAGE and not writes and not is_in_writer:
        return _why_minor_page(repeat)
    if kind is RequestKind.STAFF_ACTION or kinds.is_for_staff(repeat.loop):
        return "it is part of a staff action"
    return _why_bounded_action(repeat, project.once(Program))


def _why_minor_page(repeat: Repeat) -> str:
    if not _is_over_rows(repeat) and repeat.effect.distance >= _FAR:
        return "nothing shows that the list grows with the data"
    folders = repeat.loop.path.split("/")[1:-1]
    is_of_one = repeat.source and any(map(_picks_a_parent, repeat.source.conditions))
    is_restricted = is_of_one and audience_of(folders) != "anyone"
    return "it is a back-office page, over the rows of one parent" if is_restricted else ""


def _why_bounded_action(repeat: Repeat, program: Program) -> str:
    """An action is rarer than a page, so it counts only if it goes through much of a table."""
    conditions = repeat.source.conditions if repeat.source else ()
    if repeat.source is None or any(one.how == "among" for one in conditions):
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
        isinstance(one, ir.Assign)
        and isinstance(one.target, ir.Attribute)
        and ir.last_name(one.target) not in ("pk", "id")
        and loop.target.name not in {local.name for local in ir.parts_in((one.value,), ir.Local)}
        for one in changes
    )


def _loop_at(site: Site, program: Program) -> ir.Loop | None:
    routine = program.routine(Symbol(site.path, site.symbol))
    loops = ir.parts_in(program.nodes(routine.body), ir.Loop) if routine else ()
    return next((one for one in loops if one.line == site.line), None)


def _is_over_rows(repeat: Repeat) -> bool:
    row = repeat.effect.row
    return bool(repeat.source or (row and row.turn and not row.is_guessed))
