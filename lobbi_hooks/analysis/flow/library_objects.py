"""The attributes and methods of a library's objects, as `libraries` describes each kind."""

from lobbi_hooks.analysis.flow import filters, threads
from lobbi_hooks.analysis.flow.frame import Arguments, Frame
from lobbi_hooks.analysis.flow.joining import item_of
from lobbi_hooks.analysis.flow.values import (
    Collection,
    Literal,
    Method,
    Sequence,
    Thing,
    Value,
    text_in,
)
from lobbi_hooks.analysis.libraries import FILE, KINDS, STAT
from lobbi_hooks.analysis.libraries.kinds import Kind
from lobbi_hooks.analysis.orm import django_functions, sessions
from lobbi_hooks.languages import code

_NO_WAIT = (Literal(False), Literal(0))


def member(thing: Thing, name: str) -> Value:
    """A fluent object's attribute is more of that object, which holds the attribute's name."""
    kind = KINDS.get(thing.kind)
    if kind is None:
        return Method(thing, name)
    if name in kind.properties:
        return _of_kind(kind.properties[name])
    if kind.is_fluent:
        return None if name in kind.free else Thing(thing.kind, Literal(name))
    return Method(thing, name)


def call(frame: Frame, thing: Thing, arguments: Arguments) -> Value:
    if thing.kind == "getter" and isinstance(thing.inner, Sequence):
        for path in thing.inner.items:
            filters.attribute_at(frame, arguments.get(0), text_in(path), arguments.site)
        return None
    is_fluent = thing.kind in KINDS and KINDS[thing.kind].is_fluent
    return method(frame, thing, (text_in(thing.inner) or "") if is_fluent else "", arguments)


def method(frame: Frame, thing: Thing, name: str, arguments: Arguments) -> Value:
    kind = KINDS.get(thing.kind)
    if kind is None:
        return django_functions.method(frame, thing, name, arguments)
    if thing.kind == "loop":
        return threads.loop_method(frame, name, arguments)
    if thing.kind == "exit stack" and name == "enter_context":
        return item_of(arguments.get(0)) or arguments.get(0)
    waits = kind.blocking.get(name) or ("" if _builds(kind, name) else kind.client)
    if waits and not arguments.is_awaited and not _is_excused(frame, thing, arguments):
        what, is_lazy = f"{_written(arguments, name)}()", name in kind.lazy
        frame.emit(
            "block", arguments.site, what, blocks=graded(waits, name, arguments), is_lazy=is_lazy
        )
    if name in kind.settles:
        threads.note_ready(frame, _owner(arguments))
    if given := kind.gives.get(name):
        return _of_kind(given, None if kind.is_fluent else thing.inner)
    if not kind.is_fluent:
        known = sessions.method(frame, thing, name, arguments)
        return known or (Thing("query") if (thing.kind, name) == ("session", "query") else None)
    if name in kind.lazy:
        return Collection(None)
    return None if waits else Thing(thing.kind)


def graded(waits: str, name: str, arguments: Arguments) -> str:
    """Making sure of a folder is one look at it, each time but the first."""
    is_sure = name.endswith(("mkdir", "makedirs")) and "exist_ok" in arguments.keywords
    return STAT if is_sure else waits


def _of_kind(kind: str, inner: Value = None) -> Value:
    return Collection(Thing(kind[1:])) if kind.startswith("*") else Thing(kind, inner)


def _builds(kind: Kind, name: str) -> bool:
    """A client's method gives a handle such as `s3.Bucket(...)`, or something to await."""
    return name in kind.gives or name[:1].isupper() or name.endswith("_async")


def _is_excused(frame: Frame, thing: Thing, arguments: Arguments) -> bool:
    if thing.kind == "file":  # its opening stands for all that the same function does with it
        return any(one.blocks == FILE for one in frame.effects)
    if thing.kind in ("queue", "thread", "future") and any(
        one in _NO_WAIT for one in arguments.everything()
    ):
        return True
    return threads.may_be_ready(frame, _owner(arguments))


def _owner(arguments: Arguments) -> code.Node | None:
    callee = arguments.node.callee if arguments.node else None
    return callee.owner if isinstance(callee, code.Attribute) else None


def _written(arguments: Arguments, name: str) -> str:
    """`session.get` for `self.session.get(...)`."""
    return ".".join(filter(None, [code.last_name(_owner(arguments)), name])) or "a script"
