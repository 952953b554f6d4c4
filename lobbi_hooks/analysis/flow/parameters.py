"""What a function's parameters hold: by its arguments, or else by its own signature."""

from lobbi_hooks.analysis.flow.annotations import described
from lobbi_hooks.analysis.flow.frame import Arguments, Frame
from lobbi_hooks.analysis.flow.joining import essence
from lobbi_hooks.analysis.flow.values import Instance, Sequence, Table, Thing, Value
from lobbi_hooks.languages import code


def bind(routine: code.Routine, receiver: Value, arguments: Arguments) -> dict[str, Value]:
    values = [*([receiver] if receiver else []), *arguments.values]
    keywords = dict(arguments.keywords)
    bound: dict[str, Value] = {}
    for parameter in routine.parameters:
        name, value = parameter.name, None
        if not name.startswith("*"):
            value = values.pop(0) if values else keywords.pop(name, None)
        elif not name.startswith("**"):
            value = Sequence(tuple(values)) if any(values) and not arguments.is_partial else None
            values = []
        elif keywords:
            rest = tuple((key, essence(one)) for key, one in keywords.items())
            value = Table(rest, is_whole=not arguments.is_partial)
        if (kept := essence(value)) is not None:
            bound[name.lstrip("*")] = kept
    return bound


def unbound(frame: Frame, parameter: code.Parameter) -> Value:
    """What the annotation describes or, failing that, the object that the default gives."""
    value = described(frame.evaluate(parameter.annotation)) if parameter.annotation else None
    if value is None and isinstance(parameter.default, code.Call | code.Global | code.Attribute):
        default = Frame(frame.machine, frame.path, frame.symbol).evaluate(parameter.default)
        return default if isinstance(default, Thing | Instance) else None
    return value
