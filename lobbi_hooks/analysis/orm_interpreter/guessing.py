"""Inferring the model of an untyped object from the schema and from how it is used."""

from lobbi_hooks.analysis.orm import models, rows, sessions
from lobbi_hooks.analysis.orm_interpreter.containers import as_text
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.values import UNSURE, Row, Value
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import Model
from lobbi_hooks.languages import ir

# What only a related manager has, of all the things that a name such as `items` may stand for.
_MANAGER_METHODS = {"all", "filter", "exclude", "exists", "select_related", "prefetch_related"}
_MANAGER_METHODS |= {"order_by", "values_list", "aggregate", "annotate", "first", "get_or_create"}
_LOGGING = {"debug", "info", "warning", "error", "exception", "critical"}


def guessed_member(frame: Frame, node: ir.Attribute, site: Site) -> Value:
    """`order.lines` is taken for a relation if a model named Order has one of that name."""
    schema, owner = frame.machine.schema, node.owner
    if type(owner) is not ir.Local and type(owner) is not ir.Attribute:
        return None
    if schema.named_after(owner.name):
        turn = frame.unknown_items.get(owner.name) if type(owner) is ir.Local else None
        model = schema.likely_owner(owner.name, node.name)
        if model := model or (_definer(frame, owner.name, node.name) if turn else None):
            return frame.member(Row(model, UNSURE, turn=turn, is_guessed=True), node.name, site)
    is_manager = node.name in _MANAGER_METHODS or owner.name.endswith("_set")
    if is_manager and type(owner) is ir.Attribute and (model := schema.holder_of(owner.name)):
        manager = frame.member(Row(model, UNSURE, is_guessed=True), owner.name, site)
        return frame.member(manager, node.name, site)
    return None


def _definer(frame: Frame, variable: str, method: str) -> Model | None:
    """The one model that a variable is named after, if it has a method of so particular a name."""
    program, named = frame.machine.program, frame.machine.schema.named_after(variable)
    if len(named) != 1 or named[0].symbol is None or "_" not in method.strip("_"):
        return None
    return named[0] if any(map(program.routine, program.members(named[0].symbol, method))) else None


def guessed_call(frame: Frame, node: ir.Call, arguments: Arguments) -> Value:
    """A method of an unknown object that is given a model, a query or SQL is a session's."""
    if not isinstance(node.callee, ir.Attribute):
        return frame.machine.templates.rendered_by(frame, arguments)
    name = node.callee.name
    if name == "format":
        for value in arguments.everything():
            as_text(frame, value, arguments.site)
    elif name == "get_model":
        return models.looked_up(frame, name, arguments)
    elif name == "paginate_queryset":
        return rows.sliced(arguments.get(0, "queryset"), None)
    elif name not in _LOGGING:
        rendered = frame.machine.templates.rendered_by(frame, arguments)
        return rendered or sessions.untyped(frame, node.callee, arguments)
    return None
