"""Work that is handed to a thread, or to the event loop."""

from msgspec.structs import replace

from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.values import Collection, Value
from lobbi_hooks.languages import ir
from lobbi_hooks.models.loader import vocabulary


def in_thread(frame: Frame, callee: Value, arguments: Arguments) -> Value:
    start = len(frame.effects)
    result = frame.call(callee, replace(arguments, node=None))
    frame.effects[start:] = [effect.unblocking() for effect in frame.effects[start:]]
    return result


def offload(frame: Frame, arguments: Arguments, position: int) -> Value:
    """Call the argument at this position in a thread, with those after it."""
    rest = replace(arguments, values=arguments.values[position + 1 :])
    return in_thread(frame, arguments.get(position), rest)


def loop_method(frame: Frame, name: str, arguments: Arguments) -> Value:
    if name == "run_in_executor":
        result = offload(frame, arguments, 1)
        return result if arguments.is_awaited else None
    if (position := vocabulary().loop_callbacks.get(name)) is not None:
        rest = Arguments(arguments.site, arguments.values[position + 1 :])
        frame.call(arguments.get(position), rest)
    return None


def hand_over(frame: Frame, node: ir.Call, arguments: Arguments) -> None:
    """The iterator made last does not block this thread, if this call takes it to another."""
    name = ir.last_name(node).lower()
    if not any(part in name for part in vocabulary().iterates_in_thread):
        return
    if any(isinstance(value, Collection) for value in arguments.everything()):
        frame.effects[-1] = frame.effects[-1].unblocking()


def note_ready(frame: Frame, holder: ir.Node | None) -> None:
    """From here on, the future, queue or process in a variable or attribute may be ready."""
    frame.variables[f"ready {ir.last_name(holder)}"] = None


def may_be_ready(frame: Frame, holder: ir.Node | None) -> bool:
    return f"ready {ir.last_name(holder)}" in frame.variables
