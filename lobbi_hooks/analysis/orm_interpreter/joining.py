"""Operations on values that need no interpreter: joining alternatives, and reaching into them."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce

from msgspec.structs import replace

from lobbi_hooks.analysis.orm_interpreter.values import (
    NOTHING,
    Absent,
    AbstractValue,
    AnyOf,
    Certain,
    Class,
    Closure,
    Collection,
    Condition,
    Dictionary,
    Function,
    Instance,
    LibraryObject,
    Literal,
    Loading,
    Method,
    Query,
    Row,
    Sequence,
    Value,
    text_in,
)
from lobbi_hooks.languages.templates import is_template_name

_DEEPEST = 4
MOST_ENTRIES = 60
_MOST_OPTIONS = 12
_HOLDERS = frozenset({Sequence, Collection, Dictionary, Instance, LibraryObject})
_PASSING = frozenset({Method, Certain, Absent})
_CHOICES = (Instance, Class, Function, AnyOf)


def join(one: Value, other: Value) -> Value:
    """A value that may be either. What either loaded counts as loaded: doubt is no finding."""
    if one is other or one == other:
        return one
    if isinstance(one, Certain) or isinstance(other, Certain):
        is_default = isinstance(one, Absent) or isinstance(other, Absent)
        return (object_in(one) or object_in(other)) if is_default else None
    if NOTHING in (one, other):
        return one if other == NOTHING else other
    if one is None or other is None:
        return _beside_unknown(one or other)
    return _joined_alike(one, other) or _joined_unlike(one, other)


def _joined_alike(one: AbstractValue, other: AbstractValue) -> Value:
    match one, other:
        case Row(), Row() if one.model is other.model:
            is_apart = one.origin and other.origin and one.origin != other.origin
            is_apart = is_apart and not (one.trail or other.trail or one.turn or other.turn)
            loading = (_apart if is_apart else _together)(one, other).loading
            return replace(one, loading=loading, turn=one.turn or other.turn)
        case Query(), Query() if one.row.model is other.row.model:
            return _joined_queries(one, other)
        case Dictionary(), Dictionary():
            mine, theirs = dict(one.entries), dict(other.entries)
            shared = {name: join(mine[name], theirs[name]) for name in mine if name in theirs}
            return replace(one.merged(other), entries=tuple((mine | theirs | shared).items()))
        case Sequence(), Sequence() if len(one.items) == len(other.items):
            return Sequence(tuple(map(join, one.items, other.items)))
    return None


def _joined_unlike(one: AbstractValue, other: AbstractValue) -> Value:
    if Sequence(()) in (one, other):
        return other if one == Sequence(()) else one
    many = (Collection, Sequence, Query)
    if isinstance(one, many) and isinstance(other, many):
        return Collection(join(item_of(one), item_of(other)))
    if isinstance(one, Instance) and isinstance(other, Instance) and one.symbol == other.symbol:
        return _joined_instances(one, other)
    if isinstance(one, _CHOICES) and isinstance(other, _CHOICES):
        options = (o for v in (one, other) for o in (v.options if isinstance(v, AnyOf) else (v,)))
        return AnyOf(tuple(dict.fromkeys(map(_bare, options)))[:_MOST_OPTIONS])
    if isinstance(one, Literal) and isinstance(other, Literal):
        return one if is_template_name(str(one.value)) else None
    return None


def _joined_instances(one: Instance, other: Instance) -> Instance:
    """It keeps the objects that either holds, as a client made under a condition."""
    mine, theirs = dict(one.attributes), dict(other.attributes)
    joined = ((name, join(mine.get(name), theirs.get(name))) for name in mine | theirs)
    return Instance(one.symbol, tuple(pair for pair in joined if object_in(pair[1])))


def _bare(option: AbstractValue) -> AbstractValue:
    return Instance(option.symbol) if isinstance(option, Instance) else option


def object_in(value: Value) -> Value:
    """The value if it is an object or a function, and not data such as rows."""
    return value if isinstance(value, (LibraryObject, *_CHOICES)) else None


def _beside_unknown(value: Value) -> Value:
    if isinstance(value, Literal):
        return value if is_template_name(str(value.value)) else None
    if isinstance(value, Sequence):
        return Collection(item_of(value)) if value.items else None
    if isinstance(value, Dictionary):
        return value.merged(None)
    return unsure(value)


def _joined_queries(one: Query, other: Query) -> Query:
    row = _either_row(one, other)
    is_same_relation = one.relation is other.relation
    return replace(
        one,
        row=row,
        state="loaded" if "loaded" in (one.state, other.state) else one.state,
        conditions=_joined_conditions(one.conditions, other.conditions),
        limit=other.limit if one.limit is None else one.limit,
        owner=one.owner if is_same_relation else None,
        relation=one.relation if is_same_relation else None,
        is_plain=one.is_plain or other.is_plain,
        is_held=one.is_held or other.is_held,
    )


def _either_row(one: Query, other: Query) -> Row:
    """Branches that ask for the same rows differ in what is shown, so what either loads counts.

    Of branches that ask for different rows, each must load for itself.
    """
    mine, theirs = ({(c.field, c.how) for c in query.conditions} for query in (one, other))
    is_refined = one.row.origin == other.row.origin and (mine <= theirs or theirs <= mine)
    is_opaque = any(q.state == "loaded" or q.is_plain or q.relation for q in (one, other))
    return (_together if mine == theirs or is_refined or is_opaque else _apart)(one.row, other.row)


def _together(one: Row, other: Row) -> Row:
    return replace(one, loading=together(one.loading, other.loading))


def _apart(one: Row, other: Row) -> Row:
    """The row that lacks relations which the other has."""
    loading = together(one.loading, other.loading)
    fewer, more = sorted((one, other), key=lambda row: len(row.loading.eager))
    extra = more.loading.eager - fewer.loading.eager
    partly = {path for path in extra if path.partition("__")[0] in fewer.model.fields}
    loading = replace(loading, eager=loading.eager - partly, partly=loading.partly | partly)
    return replace(fewer if partly else one, loading=loading)


def _joined_conditions(
    one: tuple[Condition, ...], other: tuple[Condition, ...]
) -> tuple[Condition, ...]:
    fewer, more = sorted((one, other), key=len)
    if more[: len(fewer)] == fewer:
        more = tuple(replace(added, is_optional=True) for added in more[len(fewer) :])
    return tuple(dict.fromkeys(fewer + more))


def join_all(values: Iterable[Value]) -> Value:
    found = list(values)
    return reduce(join, found) if found else None


def together(one: Loading, other: Loading) -> Loading:
    return Loading(
        one.eager | other.eager,
        one.lazy & other.lazy,
        one.only | other.only if one.only and other.only else frozenset(),
        one.aliases | other.aliases,
        one.is_known and other.is_known,
        one.is_expired and other.is_expired,
        partly=one.partly | other.partly,
    )


def item_of(value: Value) -> Value:
    """What iterating gives, without the effect of doing so."""
    if isinstance(value, Query):
        row = None if value.is_plain else value.row
        return Sequence((row, *(value.beside or (None,)))) if value.in_tuples and row else row
    if isinstance(value, Collection):
        return value.item
    if isinstance(value, Sequence):
        return join_all(item for item in value.items if item is not None)
    return value.key if isinstance(value, Dictionary) else None


def each_of(value: Value) -> tuple[Value, ...]:
    """For an argument that may be one thing or a list of them."""
    return value.items if isinstance(value, Sequence) else (value,)


def source_of(value: Value) -> Query | None:
    return value if isinstance(value, Query) else getattr(value, "source", None)


def size_of(value: Value) -> int | None:
    """The most items that it can hold, if that is known."""
    if isinstance(value, Query):
        return value.limit or None
    if isinstance(value, Dictionary):
        return len(value.entries) if value.is_whole and value.entries else None
    if isinstance(value, Sequence):
        return len(value.items) or None
    return value.size if isinstance(value, Collection) else None


def with_rows(value: Value, change: Callable[[Row], Row]) -> Value:
    """The value with each row that it is or holds changed."""
    if isinstance(value, Row):
        return change(value)
    if isinstance(value, Query):
        return replace(value, row=change(value.row))
    if isinstance(value, Collection):
        return replace(value, item=with_rows(value.item, change))
    if isinstance(value, Sequence):
        return Sequence(tuple(with_rows(item, change) for item in value.items))
    if isinstance(value, Dictionary) and (value.key or value.value):
        return replace(
            value, key=with_rows(value.key, change), value=with_rows(value.value, change)
        )
    return value


def held(value: Value) -> Value:
    """The value as something keeps it: reading a query again then finds its rows loaded."""
    if type(value) is Query and not value.is_held and value.state != "manager":
        return replace(value, is_held=True)
    if type(value) is Collection and value.source and not value.source.is_held:
        return replace(value, source=replace(value.source, is_held=True))
    if type(value) is Dictionary and any(held(one) is not one for _, one in value.entries):
        return replace(value, entries=tuple((key, held(one)) for key, one in value.entries))
    return value


def unsure(value: Value) -> Value:
    """The value after something that may have loaded more into its rows."""
    return with_rows(
        value, lambda row: replace(row, loading=replace(row.loading, is_known=False, via=""))
    )


def parts_of(value: Value) -> Iterator[AbstractValue]:
    """The value and all that it holds."""
    waiting = [value]
    for one in waiting:
        if isinstance(one, Sequence):
            waiting += one.items
        elif isinstance(one, Dictionary):
            waiting += [one.source, one.value, *(entry for _, entry in one.entries)]
        elif isinstance(one, Collection):
            waiting += [one.item, one.source]
        if one is not None:
            yield one


def context_key(value: Value) -> Value:
    """As much of a value as can matter to a function that is given it.

    Calls that differ only in the rest share one summary.
    """
    if value is None or not _matters(value):
        return None
    if type(value) is Row and value.origin and not value.turn and not value.loading.eager:
        return replace(value, origin=None, trail=())
    return bounded(value)


def _matters(value: Value) -> bool:
    if type(value) is Literal:
        return isinstance(value.value, str) and is_template_name(value.value)
    if type(value) is Sequence:
        # Names of fields, as `select_related(*names)` takes them.
        return any(text_in(item) or _matters(item) for item in value.items)
    if type(value) is Dictionary:
        return any(map(_matters, (value.key, value.value, *(one for _, one in value.entries))))
    if type(value) is Collection:
        return value.source is not None or value.size is not None or _matters(value.item)
    return value is not None and type(value) not in _PASSING


def bounded(value: Value, depth: int = 0) -> Value:
    """The value cut to a depth and a length, so that values cannot grow without end."""
    if type(value) not in _HOLDERS:
        return None if type(value) in _PASSING or (depth and type(value) is Closure) else value
    if depth > _DEEPEST:
        return None
    depth += 1
    if type(value) is Sequence:
        return Sequence(tuple([bounded(item, depth) for item in value.items[:MOST_ENTRIES]]))
    if type(value) is Collection:
        return replace(value, item=bounded(value.item, depth))
    if type(value) is LibraryObject:
        return LibraryObject(value.kind, bounded(value.inner, depth)) if value.inner else value
    if type(value) is Instance:
        kept = [(name, bounded(one, depth + 1)) for name, one in value.attributes]
        return Instance(value.symbol, tuple([pair for pair in kept if pair[1]])) if kept else value
    return _bounded_table(value, depth) if type(value) is Dictionary else value


def _bounded_table(value: Dictionary, depth: int) -> Dictionary:
    entries = tuple([(name, bounded(one, depth)) for name, one in value.entries[:MOST_ENTRIES]])
    is_whole = value.is_whole and len(entries) == len(value.entries)
    key, any_value = bounded(value.key, depth), bounded(value.value, depth)
    return Dictionary(entries, key, any_value, is_whole, value.source)
