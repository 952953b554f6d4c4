"""What a function's decorators change about calling it."""

from msgspec.structs import replace

from lobbi_hooks.analysis.orm_interpreter.effects import Summary
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import held
from lobbi_hooks.analysis.orm_interpreter.values import Closure, Function, LibraryName, Row, Value
from lobbi_hooks.languages import ir
from lobbi_hooks.models.loader import vocabulary

_PROBE = LibraryName("time.sleep")
"""Given to a decorator, to see whether calling what it returns still blocks."""


def as_decorated(
    home: Frame, routine: ir.Routine, summary: Summary, receiver: Value, arguments: Arguments
) -> Summary:
    """`home` is a frame of the file that defines the function."""
    names = {ir.last_name(decorator) for decorator in routine.decorators}
    if not names.isdisjoint(vocabulary().task_decorators):
        return Summary()
    is_per_row = isinstance(receiver, Row) and receiver.turn is not None
    if not names.isdisjoint(vocabulary().memoizing_decorators) and not is_per_row:
        listings = tuple(effect for effect in summary.effects if effect.kind == "listing")
        return Summary(held(summary.result), listings)
    if not any(one.blocks for one in summary.effects) or not home.machine.program.has_coroutines:
        return summary
    answers = {_runs_elsewhere(home, decorator) for decorator in routine.decorators}
    # To be awaited, a plain function must have been wrapped: presumably so as not to block.
    if True in answers or (arguments.is_awaited and None in answers):
        return replace(summary, effects=tuple(effect.unblocking() for effect in summary.effects))
    return summary


def _runs_elsewhere(home: Frame, decorator: ir.Node) -> bool | None:
    """Whether a decorator keeps its function off the caller's thread. None if that is unknown."""
    if ir.last_name(decorator) in vocabulary().thread_wrappers:
        return True
    decorate, known = home.aside().evaluate(decorator), home.machine.offloading
    if not isinstance(decorate, Function | Closure):
        return None
    if decorate not in known:
        known[decorate] = _probe(home.aside(), decorate)
    return known[decorate]


def _probe(frame: Frame, decorate: Function | Closure) -> bool | None:
    site, stalls = frame.site(1), frame.machine.seen.stalls
    wrapper = frame.call(decorate, Arguments(site, (_PROBE,)))
    if not isinstance(wrapper, Closure):
        return None
    start = len(stalls)
    frame.call(wrapper, Arguments(site))
    blocks = any(effect.blocks for effect in (*frame.effects, *stalls[start:]))
    del stalls[start:]
    return not blocks
