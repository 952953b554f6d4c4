"""The value that an annotation describes."""

from lobbi_hooks.analysis.flow.values import (
    NOTHING,
    UNSURE,
    Class,
    Collection,
    Instance,
    Library,
    ModelClass,
    Query,
    Row,
    Sequence,
    Table,
    Thing,
    Typed,
    Value,
)
from lobbi_hooks.analysis.libraries import MAKERS

_WRAPPERS = {"Optional", "Annotated", "Final", "ClassVar", "Union", "Awaitable", "Mapped"}
_COLLECTIONS = {
    "list",
    "set",
    "frozenset",
    "deque",
    "Sequence",
    "Iterable",
    "Iterator",
    "Collection",
}
_COLLECTIONS |= {"List", "Set", "Generator", "AsyncIterator", "AsyncGenerator", "AsyncIterable"}
_MAPPINGS = {"dict", "Dict", "Mapping", "MutableMapping", "defaultdict"}


def described(annotation: Value) -> Value:
    match annotation:
        case Class(symbol):
            return Instance(symbol)
        case ModelClass(model):
            return Row(model, UNSURE)
        case Library(name) if name in MAKERS:
            return Thing(MAKERS[name])
        case Typed(value):
            return value
    return None


def either(*alternatives: Value) -> Typed:
    """`A | None` describes an A; any other union is unknown."""
    meant = [one for one in alternatives if one != NOTHING]
    return Typed(described(meant[0]) if len(meant) == 1 else None)


def subscripted(generic: Library, key: Value) -> Typed:
    name = generic.name.rpartition(".")[2]
    parameters = (key.items if isinstance(key, Sequence) else (key,)) or (None,)
    first = described(parameters[0])
    if name in _WRAPPERS:
        return either(*parameters) if name == "Union" else Typed(first)
    if name in _COLLECTIONS:
        return Typed(Collection(first))
    if name in _MAPPINGS:
        return Typed(Table((), first, described(parameters[-1]), is_whole=False))
    if name in ("type", "Type") and isinstance(parameters[0], Class | ModelClass):
        return Typed(parameters[0])
    if name == "QuerySet" and isinstance(first, Row):
        return Typed(Query.unseen(first.model))
    return Typed(described(generic))
