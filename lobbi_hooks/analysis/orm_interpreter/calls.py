"""Calls: of the project's functions and classes, and the way to a library's."""

from msgspec.structs import replace

from lobbi_hooks.analysis.orm import (
    alchemy_expressions,
    alchemy_queries,
    django_queries,
    models,
    rows,
    sessions,
)
from lobbi_hooks.analysis.orm_interpreter import (
    containers,
    dispatch,
    library_calls,
    library_objects,
    parameters,
    threads,
    uses,
)
from lobbi_hooks.analysis.orm_interpreter.annotations import described
from lobbi_hooks.analysis.orm_interpreter.decorators import as_decorated
from lobbi_hooks.analysis.orm_interpreter.effects import Step, Summary
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import context_key, held
from lobbi_hooks.analysis.orm_interpreter.values import (
    AnyOf,
    Certain,
    Class,
    Closure,
    Collection,
    Column,
    Dictionary,
    Function,
    Instance,
    LibraryName,
    LibraryObject,
    Literal,
    Method,
    ModelClass,
    Offloaded,
    Option,
    Partial,
    Query,
    Row,
    Sequence,
    SqlText,
    Value,
)
from lobbi_hooks.analysis.schema.model import DJANGO
from lobbi_hooks.languages import ir


def call(frame: Frame, callee: Value, arguments: Arguments) -> Value:
    """A model of the project's own function outranks its body on whether it blocks."""
    if type(callee) is LibraryName:
        return library_calls.function(frame, callee.name, arguments)
    if type(callee) is not Function and type(callee) is not Class:
        return _call(frame, callee, arguments)
    if not (modelled := frame.machine.libraries.of_own(callee.symbol)):
        return _call(frame, callee, arguments)
    start, (effect, result) = len(frame.effects), library_objects.holding(modelled, arguments)
    value = _call(frame, callee, arguments)
    if effect:
        frame.effects[start:] = [e.unblocking() for e in frame.effects[start:] if e.kind != "block"]
        if library_objects.waited_for(effect):
            library_objects.block(frame, arguments, callee.symbol.name, effect)
    return library_objects.given_by(result) if result else value


def _call(frame: Frame, callee: Value, arguments: Arguments) -> Value:
    match callee:
        case Function():
            return uses.noted(frame, callee, arguments, _function(frame, callee, arguments))
        case Method():
            return uses.noted(frame, callee, arguments, _method(frame, callee, arguments))
        case Class():
            return _construct(frame, callee, arguments)
        case ModelClass():
            return rows.unsaved(callee.model)
        case Closure():
            return _closure(frame, callee, arguments)
        case Offloaded():
            return threads.in_thread(frame, callee.function, arguments)
        case Partial(function, values, keywords):
            given = replace(
                arguments,
                values=values + arguments.values,
                keywords=dict(keywords) | arguments.keywords,
            )
            return call(frame, function, given)
        case AnyOf():
            return dispatch.call_any(frame, callee.options, arguments)
        case LibraryObject():
            return sessions.overridden(library_objects.call(frame, callee, arguments), arguments)
        case Instance():
            own = frame.member(callee, "__call__", arguments.site)
            return None if isinstance(own, Instance) else frame.call(own, arguments)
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
        case LibraryObject():
            return library_objects.method(frame, owner, name, arguments)
        case Sequence() | Collection() | Dictionary():
            return containers.method(frame, owner, name, arguments)
        case Column() | Option():
            return alchemy_expressions.method(frame, owner, name, arguments)
        case ModelClass() if owner.model.orm != DJANGO:
            return alchemy_expressions.table_method(frame, owner, name, arguments)
        case SqlText():
            return owner
        case Literal() if name == "format":
            containers.as_text(frame, Sequence(arguments.everything()), arguments.site)
        case Instance() | Class():
            if isinstance(owner, Instance) and not method.is_super:
                dispatch.call_overrides(frame, owner, name, arguments)
            return frame.machine.frameworks.method(frame, method, arguments)
    return None


def _function(frame: Frame, function: Function, arguments: Arguments) -> Value:
    machine, symbol, receiver = frame.machine, function.symbol, function.receiver
    routine = machine.program.routine(symbol) or machine.templates.routine(symbol)
    if routine is None:
        return None
    name = symbol.name.rpartition(".")[2]
    if found := models.looked_up(frame, name, arguments):
        return found
    if type(receiver) is Row and receiver.model.orm == DJANGO and rows.is_write(name):
        return rows.method(frame, receiver, name, arguments)  # whatever else an override does
    summary = _summary(frame, symbol.path, routine, receiver, arguments)
    if summary is None:
        return described(Frame(machine, *_place(function)).evaluate(routine.returns or ir.OPAQUE))
    if summary.stores and isinstance(receiver, Instance) and frame.receiver == receiver:
        frame.variables[frame.receiver_name] = receiver.having(**dict(summary.stores))
    machine.seen.calls[frame.place].add(_place(function))
    if summary.fills and arguments.node:
        containers.fill(frame, routine, arguments.node, dict(summary.fills))
    if routine.decorators:
        summary = as_decorated(
            Frame(machine, *_place(function)), routine, summary, receiver, arguments
        )
    result = frame.absorb(summary, Step(arguments.site, f"{symbol.name}()"))
    if (
        type(receiver) is Instance
        and not routine.is_async
        and dispatch.is_abstract(machine.program, routine)
    ):
        dispatch.call_overrides(frame, receiver, name, arguments)
    return machine.templates.through_tag(frame, routine, result, arguments.site)


def _place(function: Function) -> tuple[str, str]:
    return function.symbol.path, function.symbol.name


def _summary(
    frame: Frame, path: str, routine: ir.Routine, receiver: Value, arguments: Arguments
) -> Summary | None:
    """What a call does. No row or coroutine is blamed for a branch that constants rule out."""
    bound = parameters.bind(routine, receiver, arguments)
    if Row in map(type, bound.values()):
        bound |= parameters.flags(routine, receiver, arguments)
    summary = frame.machine.summary(path, routine, bound)
    if summary is None or not summary.effects:
        return summary
    if not any(effect.blocks and effect.guards for effect in summary.effects):
        return summary
    if not frame.is_async and not any(isinstance(one, Certain) for one in arguments.everything()):
        return summary
    switches = parameters.switches(routine, receiver, arguments)
    exact = frame.machine.summary(path, routine, bound | switches) if switches else None
    if exact is None:
        return summary
    others = (effect for effect in summary.effects if not effect.blocks)
    return replace(
        summary, effects=(*others, *(effect for effect in exact.effects if effect.blocks))
    )


def _closure(frame: Frame, closure: Closure, arguments: Arguments) -> Value:
    machine, routine, home = frame.machine, closure.routine, closure.scope
    outer = {name: held(value) for name, value in home.variables.items()}
    own = dict.fromkeys(parameter.name.lstrip("*") for parameter in routine.parameters)
    bound = outer | own | parameters.bind(routine, None, arguments)
    summary = machine.uncached(
        (home.path, routine.symbol, routine.line, id(routine)),
        lambda: machine.run(home.path, routine, bound)[1],
    )
    if summary is None:
        return None
    machine.seen.calls[frame.place].add((home.path, routine.symbol))
    if routine.decorators:
        place = Frame(machine, home.path, home.symbol)
        summary = as_decorated(place, routine, summary, None, arguments)
    if routine.symbol == home.symbol:  # a lambda is no step of its own
        frame.effects += [
            replace(effect, guards=effect.guards + frame.guards) for effect in summary.effects
        ]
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
        return instance if provided else _with_fields(frame, instance, arguments)
    summary = _summary(frame, constructor.path, routine, instance, arguments)
    if summary is None:
        return instance
    machine.seen.calls[frame.place].add((constructor.path, constructor.name))
    frame.absorb(summary, Step(arguments.site, f"{symbol.name}()"))
    return instance.having(**dict(summary.stores))


def _with_fields(frame: Frame, instance: Instance, arguments: Arguments) -> Instance:
    """A dataclass, or the like of one, keeps its arguments."""
    program = frame.machine.program
    body = program.class_body(instance.symbol)
    fields = (
        program.variables(instance.symbol) if arguments.values and body and body.decorators else {}
    )
    names = (name for name, field in fields.items() if field.variable.annotation)
    given = dict(zip(names, arguments.values, strict=False)) | arguments.keywords
    kept = {name: context_key(held(value)) for name, value in given.items()}
    instance = instance.having(**{name: value for name, value in kept.items() if value})
    if program.members(instance.symbol, "__post_init__"):
        frame.send(instance, "__post_init__", arguments.site)
    return instance
