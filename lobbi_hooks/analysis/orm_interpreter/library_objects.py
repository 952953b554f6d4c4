"""The attributes and methods of a library's objects, as the models describe each kind."""

from collections.abc import Iterable

from lobbi_hooks.analysis.libraries import FILE
from lobbi_hooks.analysis.orm import django_functions, sessions
from lobbi_hooks.analysis.orm_interpreter import filters, threads
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import item_of
from lobbi_hooks.analysis.orm_interpreter.values import (
    Collection,
    LibraryName,
    LibraryObject,
    Literal,
    Method,
    Sequence,
    Value,
    text_in,
)
from lobbi_hooks.languages import ir
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.models.schema import AttributeRow, CallRow, Names, ObjectRow, each


def member(frame: Frame, thing: LibraryObject, name: str) -> Value:
    """A chained object's attribute is more of that object, which holds the attribute's name."""
    libraries, path = frame.machine.libraries, f"{thing.kind}.{name}"
    kind = libraries.kind(thing.kind)
    if kind is None:
        return Method(thing, name)
    if row := libraries.of_attribute(path):
        return given_by(row)
    if kind.chained:
        is_local = name in kind.local or (kind.waits_for and name in vocabulary().inert_members)
        is_local = is_local and not libraries.of_method(thing.kind, name)
        return None if is_local else LibraryObject(thing.kind, Literal(name))
    return LibraryObject(path) if libraries.kind(path) else Method(thing, name)


def call(frame: Frame, thing: LibraryObject, arguments: Arguments) -> Value:
    if thing.kind == "getter" and isinstance(thing.inner, Sequence):
        for path in thing.inner.items:
            filters.attribute_at(frame, arguments.get(0), text_in(path), arguments.site)
        return None
    if "." in thing.kind:  # an access path, in which a call leaves no trace
        owner, _, name = thing.kind.rpartition(".")
        return method(frame, LibraryObject(owner), name, arguments) or thing
    kind = frame.machine.libraries.kind(thing.kind)
    last = text_in(thing.inner) if kind and kind.chained else None
    return method(frame, thing, last or "", arguments)


def method(frame: Frame, thing: LibraryObject, name: str, arguments: Arguments) -> Value:
    kind = frame.machine.libraries.kind(thing.kind)
    if kind is None:
        return django_functions.method(frame, thing, name, arguments)
    if thing.kind == "loop":
        return threads.loop_method(frame, name, arguments)
    if thing.kind == "exit stack" and name == "enter_context":
        return item_of(arguments.get(0)) or arguments.get(0)
    effect, result = holding(frame.machine.libraries.of_method(thing.kind, name), arguments)
    waits = waited_for(effect) if effect or result or _builds(name) else kind.waits_for
    if waits and not _is_excused(frame, thing, arguments):
        block(frame, arguments, _written(arguments, name), effect or kind)
    if name in kind.ready:
        threads.note_ready(frame, _owner(arguments))
    if result:
        return given_by(result, None if kind.chained else thing.inner)
    if not kind.chained:
        return _of_database(frame, thing, name, arguments)
    if effect and effect.lazy:
        return Collection(None)
    return None if waits or effect else LibraryObject(thing.kind)


def _of_database(frame: Frame, thing: LibraryObject, name: str, arguments: Arguments) -> Value:
    known = sessions.method(frame, thing, name, arguments)
    return known or (LibraryObject("query") if (thing.kind, name) == ("session", "query") else None)


def block(frame: Frame, arguments: Arguments, name: str, row: CallRow | ObjectRow) -> None:
    details: dict[str, object] = {"blocks": row.waits_for, "model_row": row.origin}
    if isinstance(row, CallRow):
        details |= {"is_lazy": row.lazy, "is_brief": row.brief}
    frame.emit("block", arguments.site, f"{name}()", **details)


def holding(rows: Iterable[CallRow], arguments: Arguments) -> tuple[CallRow | None, CallRow | None]:
    """Of the rows whose conditions hold, the first with an effect and the first that gives."""
    effect = result = None
    for row in rows:
        is_met = all(_has(arguments, *condition) for condition in row.when.items())
        if is_met and not any(_has(arguments, *condition) for condition in row.unless.items()):
            effect = effect or (row if row.effect else None)
            result = result or (row if row.gives else None)
    return effect, result


def waited_for(row: CallRow | None) -> str:
    return row.waits_for if row and row.effect == "blocking" else ""


def given_by(row: CallRow | AttributeRow, inner: Value = None) -> Value:
    return Collection(LibraryObject(row.gives)) if row.many else LibraryObject(row.gives, inner)


def _has(arguments: Arguments, selector: str, traits: Names) -> bool:
    values: dict[str, Iterable[Value]] = {
        **{
            f"{name}{end}": [value]
            for name, value in arguments.keywords.items()
            for end in ("", "=")
        },
        **{f"arg{position}": [value] for position, value in enumerate(arguments.values)},
        "args": arguments.values,
        "kwargs": arguments.keywords.values(),
        "**": [None] * arguments.is_partial,
    }
    return any(not _traits(value).isdisjoint(each(traits)) for value in values.get(selector, ()))


def _traits(value: Value) -> set[str]:
    match value:
        case Literal(int(number)):
            return {"any", f"={number}", "true" if number else "false"}
        case Literal(text) | LibraryName(text):
            return {"any", f"={text}"}
    return {"any"}


def _builds(name: str) -> bool:
    """A client's method gives a handle such as `s3.Bucket(...)`, or something to await."""
    return name[:1].isupper() or name.endswith("_async")


def _is_excused(frame: Frame, thing: LibraryObject, arguments: Arguments) -> bool:
    if arguments.is_awaited:
        return True
    if thing.kind == "file":  # its opening stands for all that the same function does with it
        return any(effect.blocks == FILE for effect in frame.effects)
    return threads.may_be_ready(frame, _owner(arguments))


def _owner(arguments: Arguments) -> ir.Node | None:
    callee = arguments.node.callee if arguments.node else None
    return callee.owner if isinstance(callee, ir.Attribute) else None


def _written(arguments: Arguments, name: str) -> str:
    """`session.get` for `self.session.get(...)`."""
    return ".".join(filter(None, [ir.last_name(_owner(arguments)), name])) or "a script"
