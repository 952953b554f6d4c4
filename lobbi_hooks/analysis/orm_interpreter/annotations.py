"""The value that an annotation describes."""

from lobbi_hooks.analysis.orm_interpreter.values import (
    NOTHING,
    UNSURE,
    Class,
    Collection,
    Dictionary,
    Instance,
    LibraryName,
    LibraryObject,
    ModelClass,
    Query,
    Row,
    Sequence,
    Typed,
    Value,
)
from lobbi_hooks.core.wording import words
from lobbi_hooks.models.loader import vocabulary

_WRAPPERS = words("Optional Final ClassVar Awaitable Mapped InitVar")
_MAPPINGS = words("dict Dict Mapping MutableMapping defaultdict")


def described(annotation: Value) -> Value:
    match annotation:
        case Class(symbol):
            return Instance(symbol)
        case ModelClass(model):
            return Row(model, UNSURE)
        case LibraryName() if annotation.makes:
            return LibraryObject(annotation.makes)
        case Typed(value):
            return value
    return None


def either(*alternatives: Value) -> Typed:
    """`A | None` describes an A; any other union is unknown."""
    meant = [alternative for alternative in alternatives if alternative != NOTHING]
    return Typed(described(meant[0]) if len(meant) == 1 else None)


def subscripted(generic: LibraryName, key: Value) -> Typed:
    name = generic.name.rpartition(".")[2]
    parameters = (key.items if isinstance(key, Sequence) else (key,)) or (None,)
    first = described(parameters[0])
    if name in _WRAPPERS:
        return Typed(first)
    if name == "Union":
        return either(*parameters)
    if name == "Annotated":  # a FastAPI dependency tells what its annotation may not
        provided = (
            parameter
            for parameter in parameters[1:]
            if isinstance(parameter, LibraryObject | Instance)
        )
        return Typed(first or next(provided, None))
    if name in ("tuple", "Tuple"):
        is_open = parameters[-1] is None and len(parameters) == 2
        return Typed(Collection(first) if is_open else Sequence(tuple(map(described, parameters))))
    if name in vocabulary().collection_types:
        return Typed(Collection(first))
    if name in _MAPPINGS:
        return Typed(Dictionary((), first, described(parameters[-1]), is_whole=False))
    if name in ("type", "Type") and isinstance(parameters[0], Class | ModelClass):
        return Typed(parameters[0])
    if name == "QuerySet" and isinstance(first, Row):
        return Typed(Query.unseen(first.model))
    return Typed(described(generic))
