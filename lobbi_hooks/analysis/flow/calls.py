"""Calls: of the project's functions and classes, and the way to a library's."""

from msgspec.structs import replace

from lobbi_hooks.analysis.flow import containers, library_calls
from lobbi_hooks.analysis.flow.annotations import described
from lobbi_hooks.analysis.flow.effects import Step, Summary
from lobbi_hooks.analysis.flow.frame import Arguments, Frame
from lobbi_hooks.analysis.flow.joining import essence, held
from lobbi_hooks.analysis.flow.values import (
    Class,
    Closure,
    Collection,
    Column,
    Function,
    Instance,
    Library,
    Literal,
    Method,
    ModelClass,
    Offloaded,
    Option,
    Query,
    Row,
    Sequence,
    SqlText,
    Table,
    Thing,
    Value,
)
from lobbi_hooks.analysis.libraries import MEMOIZERS, TASKS, THREAD_WRAPPERS
from lobbi_hooks.analysis.orm import (
    alchemy_expressions,
    alchemy_queries,
    django_queries,
    models,
    rows,
)
from lobbi_hooks.analysis.schema.model import DJANGO
from lobbi_hooks.languages import code


def call(frame: Frame, callee: Value, arguments: Arguments) -> Value:
    match callee:
        case Function():
            return _function(frame, callee, arguments)
        case Method():
            return _method(frame, callee, arguments)
        case Library():
            return library_calls.function(frame, callee.name, arguments)
        case Class():
            return _construct(frame, callee, arguments)
        case ModelClass():
            return rows.unsaved(callee.model)
        case Closure():
            return _closure(frame, callee, arguments)
        case Offloaded():
            return library_calls.in_thread(frame, callee.function, arguments)
        case Thing():
            return library_calls.method(frame, callee, "", arguments)
        case Instance():
            return frame.call(frame.member(callee, "__call__", arguments.site), arguments)
    return None


def _method(frame: Frame, method: Method, arguments: Arguments) -> Value:
    owner, name = method.receiver, method.name
    match owner:
        case Query() if owner.row.model.orm == DJANGO:
            return django_queries.method(frame, method, owner, arguments)
        case Query():
            return alchemy_queries.method(frame, owner, name, arguments)
        case Row():
            return rows.method(frame, owner, name, arguments)
        case Thing():
            return library_calls.method(frame, owner, name, arguments)
        case Sequence() | Collection() | Table():
            return containers.method(frame, owner, name, arguments)
        case Column() | Option():
            return alchemy_expressions.method(frame, owner, name, arguments)
        case SqlText():
            return owner
        case Literal() if name == "format":
            containers.as_text(frame, Sequence(arguments.everything()), arguments.site)
        case Instance() | Class():
            return frame.machine.frameworks.method(frame, method, arguments)
    return None


def bind(routine: code.Routine, receiver: Value, arguments: Arguments) -> dict[str, Value]:
    values = [*([receiver] if receiver else []), *arguments.values]
    keywords = dict(arguments.keywords)
    bound: dict[str, Value] = {}
    for parameter in routine.parameters:
        name = parameter.name
        if name.startswith("**"):
            rest = tuple((key, essence(value)) for key, value in keywords.items())
            value: Value = Table(rest, is_whole=not arguments.is_partial) if rest else None
        elif name.startswith("*"):
            value, values = (
                Sequence(tuple(values)) if any(values) and not arguments.is_partial else None,
                [],
            )
        else:
            value = values.pop(0) if values else keywords.pop(name, None)
        if (kept := essence(value)) is not None:
            bound[name.lstrip("*")] = kept
    return bound


def _function(frame: Frame, function: Function, arguments: Arguments) -> Value:
    machine, symbol, receiver = frame.machine, function.symbol, function.receiver
    routine = machine.program.routine(symbol) or machine.templates.routine(symbol)
    if routine is None:
        return None
    name = symbol.name.rpartition(".")[2]
    if found := models.looked_up(frame, name, arguments):
        return found
    if isinstance(receiver, Row) and receiver.model.orm == DJANGO and rows.is_write(name):
        return rows.method(frame, receiver, name, arguments)  # whatever else an override does
    summary = machine.summary(symbol.path, routine, bind(routine, receiver, arguments))
    if summary is None:
        return described(Frame(machine, *_place(function)).evaluate(routine.returns or code.OPAQUE))
    if summary.stores and isinstance(receiver, Instance) and frame.receiver == receiver:
        frame.variables[frame.receiver_name] = receiver.having(**dict(summary.stores))
    machine.seen.calls[frame.place].add(_place(function))
    result = frame.absorb(
        _as_decorated(summary, routine, receiver, arguments),
        Step(arguments.site, f"{symbol.name}()"),
    )
    return machine.templates.through_tag(frame, routine, result, arguments.site)


def _place(function: Function) -> tuple[str, str]:
    return function.symbol.path, function.symbol.name


def _as_decorated(
    summary: Summary, routine: code.Routine, receiver: Value, arguments: Arguments
) -> Summary:
    if not routine.decorators:
        return summary
    names = {code.last_name(one) for one in routine.decorators}
    if not names.isdisjoint(TASKS):
        return Summary()
    is_per_row = isinstance(receiver, Row) and receiver.turn is not None
    if not names.isdisjoint((*MEMOIZERS, "reify")) and not is_per_row:
        return Summary(
            held(summary.result), tuple(one for one in summary.effects if one.kind == "listing")
        )
    # To be awaited, a plain function must have been wrapped into something that does not block.
    if arguments.is_awaited or not names.isdisjoint(THREAD_WRAPPERS):
        return replace(summary, effects=tuple(one.unblocking() for one in summary.effects))
    return summary


def _closure(frame: Frame, closure: Closure, arguments: Arguments) -> Value:
    machine, routine, home = frame.machine, closure.routine, closure.frame
    outer = {name: held(value) for name, value in home.variables.items()}
    own = dict.fromkeys(one.name.lstrip("*") for one in routine.parameters)
    bound = outer | own | bind(routine, None, arguments)
    summary = machine.uncached(
        (home.path, routine.symbol, routine.line, id(routine)),
        lambda: machine.run(home.path, routine, bound)[1],
    )
    if summary is None:
        return None
    machine.seen.calls[frame.place].add((home.path, routine.symbol))
    summary = _as_decorated(summary, routine, None, arguments)
    if routine.symbol == home.symbol:  # a lambda is no step of its own
        frame.effects += [replace(one, guards=one.guards + frame.guards) for one in summary.effects]
        return summary.result
    return frame.absorb(summary, Step(arguments.site, f"{routine.symbol.rpartition('.')[2]}()"))


def _construct(frame: Frame, made: Class, arguments: Arguments) -> Value:
    machine, symbol = frame.machine, made.symbol
    first = arguments.get(0, "model")
    if isinstance(first, ModelClass) and models.is_queryset_class(machine.program, symbol):
        return Query(Row(first.model, origin=arguments.site), classes=(symbol,))
    instance = Instance(symbol)
    provided = machine.frameworks.method(frame, Method(instance, "__new__"), arguments)
    instance = provided if isinstance(provided, Instance) else instance
    constructor = next(iter(machine.program.members(symbol, "__init__")), None)
    routine = machine.program.routine(constructor) if constructor else None
    if constructor is None or routine is None:
        # A dataclass, or the like of one.
        kept = {name: essence(held(value)) for name, value in arguments.keywords.items()}
        return (
            instance.having(**{name: value for name, value in kept.items() if value})
            if not provided
            else instance
        )
    summary = machine.summary(constructor.path, routine, bind(routine, instance, arguments))
    if summary is None:
        return instance
    machine.seen.calls[frame.place].add((constructor.path, constructor.name))
    frame.absorb(summary, Step(arguments.site, f"{symbol.name}()"))
    return instance.having(**dict(summary.stores))
