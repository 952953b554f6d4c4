"""Attributes: of modules, classes, objects, rows and queries."""

from msgspec.structs import replace

from lobbi_hooks.analysis.orm import models, rows
from lobbi_hooks.analysis.orm_interpreter import dispatch, library_objects
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame, Machine
from lobbi_hooks.analysis.orm_interpreter.joining import held, object_in, with_rows
from lobbi_hooks.analysis.orm_interpreter.values import (
    NOTHING,
    AbstractValue,
    AnyOf,
    Class,
    Collection,
    Dictionary,
    Function,
    Instance,
    LibraryName,
    LibraryObject,
    Method,
    ModelClass,
    Module,
    Query,
    Row,
    Sequence,
    Super,
    Value,
)
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.python.names import LOCAL

_SETTINGS = "django.conf.settings."
_VAGUE = (None, NOTHING, Sequence(()), Dictionary())


def library(machine: Machine, name: str) -> Value:
    if row := machine.libraries.of_attribute(name):
        return library_objects.given_by(row)
    if name.startswith(_SETTINGS):
        declaration = machine.program.setting(name.removeprefix(_SETTINGS))
        return machine.declared(declaration) if declaration else None
    model = machine.schema.of_library(name)
    return ModelClass(model) if model else LibraryName(name, machine.libraries.made_by(name))


def member(frame: Frame, owner: AbstractValue, name: str, site: Site) -> Value:
    machine = frame.machine
    match owner:
        case Instance():
            return _of_instance(frame, owner, name, site)
        case Row():
            return rows.member(frame, owner, name, site) or _inherited(frame, owner, name, site)
        case Method() if type(owner.receiver) is not LibraryObject:
            return None
        case LibraryName():
            return library(machine, f"{owner.name}.{name}")
        case Query() if name == "model":
            return ModelClass(owner.row.model)
        case Query() | Class():
            return _inherited(frame, owner, name, site)
        case ModelClass():
            return models.member(frame, owner.model, name, site) or _inherited(
                frame, owner, name, site
            )
        case Module():
            return machine.named(owner.path, f"{LOCAL}.{name}")
        case Super():
            found = _inherited(frame, owner.receiver, name, site, after=owner.after)
            return _as_library(frame, found) if isinstance(found, Method) else found
        case AnyOf():
            return dispatch.member_of_any(frame, owner, name, site)
        case LibraryObject(models.RELATION):
            return owner.inner if name == "through" else None
        case LibraryObject():
            return library_objects.member(frame, owner, name)
    return _of_data(owner, name)


def _of_data(owner: AbstractValue, name: str) -> Value:
    match owner:
        case Collection() if name in ("object_list", "items") and owner.source:
            return owner  # a page
        case Sequence() if name[:1].isupper():
            return _entity(owner, name)
        case Method(LibraryObject("flask database")):
            return Method(owner.receiver, name)
        case Method():
            return None
    return Method(owner, name)


def _entity(result: Sequence, name: str) -> Value:
    """`result.Book`, in one of SQLAlchemy's rows of results."""
    return next((r for r in result.items if isinstance(r, Row) and r.model.name == name), None)


def _classes(owner: AbstractValue) -> tuple[Symbol, ...]:
    if type(owner) is Instance or type(owner) is Class:
        return (owner.symbol,)
    if type(owner) is Row or type(owner) is ModelClass:
        return (owner.model.symbol,) if owner.model.symbol else ()
    return getattr(owner, "classes", ())


def _inherited(
    frame: Frame, owner: AbstractValue, name: str, site: Site, after: Symbol | None = None
) -> Value:
    """What the owner's classes define or, failing that, a method of a library's base class."""
    program = frame.machine.program
    for symbol in _classes(owner):
        found = program.members(symbol, name)
        if after:
            lineage = program.symbols.lineage(symbol)
            later = lineage[lineage.index(after) + 1 :] if after in lineage else []
            found = [one for one in found if Symbol(one.path, one.name.rpartition(".")[0]) in later]
        if found:
            return _bound(frame, found[0], owner, site)
    if isinstance(owner, Row) and not rows.is_model_method(name):
        return None
    return Method(owner, name, is_super=after is not None)


def _bound(frame: Frame, symbol: Symbol, owner: AbstractValue, site: Site) -> Value:
    routine = frame.machine.program.routine(symbol)
    if routine is None:
        return frame.machine.value_of(symbol)
    is_class = type(owner) is Class or type(owner) is ModelClass
    if not routine.decorators:
        return Function(symbol, None if is_class else owner)
    decorators = [*map(ir.last_name, routine.decorators)]
    if "staticmethod" in decorators:
        return Function(symbol)
    if "classmethod" in decorators:
        return Function(symbol, owner if is_class else class_of(owner))
    if is_class:
        return None if is_property(routine) else Function(symbol)
    function = Function(symbol, owner)
    if not is_property(routine):
        return function
    start = len(frame.effects)
    value = frame.call(function, Arguments(site))
    if isinstance(owner, Row) and "cached_property" in decorators:
        memo = owner.model.name, symbol.name.rpartition(".")[2]
        frame.effects[start:] = [replace(e, memos=(*e.memos, memo)) for e in frame.effects[start:]]
    return value


def is_property(routine: ir.Routine) -> bool:
    return any(ir.last_name(node).endswith(("property", "reify")) for node in routine.decorators)


def class_of(value: Value) -> Value:
    if isinstance(value, Row):
        return ModelClass(value.model)
    return Class(value.symbol) if isinstance(value, Instance) else None


def _of_instance(frame: Frame, owner: Instance, name: str, site: Site) -> Value:
    if (own := owner.get(name)) is not None:
        return own
    if name == "__class__":
        return class_of(owner)
    found = _inherited(frame, owner, name, site)
    if isinstance(found, Method) and found.receiver is owner:
        return (
            _stored(frame, owner, name)
            or frame.machine.frameworks.attribute(frame, owner, name, site)
            or _stored_below(frame, owner, name)
            or _as_library(frame, found)
        )
    is_variable = frame.machine.program.attribute(owner.symbol, name) is not None
    return (_stored(frame, owner, name) or found) if is_variable and found in _VAGUE else found


def _as_library(frame: Frame, method: Method) -> Value:
    """A subclass of a library's client has the client's methods."""
    if not isinstance(method.receiver, Instance) or method.name.startswith("_"):
        return method
    bases = frame.machine.program.symbols.library_bases(method.receiver.symbol)
    kind = next(filter(None, map(frame.machine.libraries.made_by, bases)), None)
    return library_objects.member(frame, LibraryObject(kind), method.name) if kind else method


def _stored(frame: Frame, owner: Instance, name: str) -> Value:
    """What `__init__`, or another method, puts in an attribute."""
    program = frame.machine.program
    setters = [
        Symbol(base.path, f"{base.name}.{setter}")
        for base in program.symbols.lineage(owner.symbol)
        for setter in program.setters(base, name)
    ]
    for setter in setters:
        if (value := _set_by(frame, setter, name)) not in _VAGUE:
            return with_rows(held(value), lambda row: replace(row, turn=None))
    # A subclass may give it to the `__init__` of its base.
    constructors = program.members(owner.symbol, "__init__") if setters else []
    return object_in(_set_by(frame, constructors[0], name)) if len(constructors) > 1 else None


def _set_by(frame: Frame, method: Symbol, name: str) -> Value:
    routine = frame.machine.program.routine(method)
    receiver = Instance(Symbol(method.path, method.name.rpartition(".")[0]))
    summary = routine and frame.machine.summary(method.path, routine, {"self": receiver})
    return dict(summary.stores).get(name) if summary else None


def _stored_below(frame: Frame, owner: Instance, name: str) -> Value:
    """A mixin uses the client that all of its subclasses provide."""
    program = frame.machine.program
    subclasses = program.subclasses(owner.symbol) if program.has_coroutines else []
    found = {
        _stored(frame, Instance(subclass), name)
        for subclass in subclasses
        if program.setters(subclass, name)
    }
    only = found.pop() if len(found) == 1 else None
    return only if isinstance(only, LibraryObject) else None
