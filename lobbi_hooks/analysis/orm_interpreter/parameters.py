"""What a function's parameters hold: by its arguments, or else by its own signature."""

from itertools import takewhile

from lobbi_hooks.analysis.orm_interpreter.annotations import described
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import context_key
from lobbi_hooks.analysis.orm_interpreter.values import (
    NOTHING,
    Absent,
    Certain,
    Dictionary,
    Instance,
    LibraryObject,
    Literal,
    Sequence,
    Value,
    text_in,
)
from lobbi_hooks.languages import ir


def bind(routine: ir.Routine, receiver: Value, arguments: Arguments) -> dict[str, Value]:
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
            rest = tuple((key, context_key(one)) for key, one in keywords.items())
            value = Dictionary(rest, is_whole=not arguments.is_partial)
        if (kept := context_key(value)) is not None:
            bound[name.lstrip("*")] = kept
    return bound


def switches(routine: ir.Routine, receiver: Value, arguments: Arguments) -> dict[str, Value]:
    """The parameters that a call sets to constants, or leaves at them, as certain values."""
    # A decorator may supply arguments of its own.
    is_wrapped = any(not ir.last_name(node).endswith("method") for node in routine.decorators)
    if arguments.is_partial or is_wrapped:
        return {}
    names = [parameter.name for parameter in routine.parameters]
    positional = takewhile(lambda name: not name.startswith("*"), names[bool(receiver) :])
    given: dict[str, Value] = {
        parameter.name: Literal(parameter.default.value)
        for parameter in routine.parameters
        if isinstance(parameter.default, ir.Constant)
    }
    given |= dict(zip(positional, arguments.values, strict=False)) | arguments.keywords
    return {name: found for name in names if (found := _switch(given.get(name)))}


def flags(routine: ir.Routine, receiver: Value, arguments: Arguments) -> dict[str, Value]:
    """Of the switches, those that are true or false."""
    found = switches(routine, receiver, arguments).items()
    return {name: value for name, value in found if type(value) is Certain}


def _switch(value: Value) -> Value:
    if value == NOTHING:
        return Absent(False)
    if isinstance(value, Literal) and isinstance(value.value, bool):
        return Certain(value.value)
    return value if isinstance(value, Certain) or text_in(value) else None


def unbound(frame: Frame, parameter: ir.Parameter) -> Value:
    """What the annotation describes or, failing that, the object that the default gives."""
    value = described(frame.evaluate(parameter.annotation)) if parameter.annotation else None
    if value is None and isinstance(parameter.default, ir.Call | ir.Global | ir.Attribute):
        default = frame.aside().evaluate(parameter.default)
        return default if isinstance(default, LibraryObject | Instance) else None
    return value
