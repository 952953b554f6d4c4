"""Reading a row's fields, and fetching a query's rows: the moments at which queries run."""

from msgspec.structs import replace

from lobbi_hooks.analysis.libraries import DATABASE
from lobbi_hooks.analysis.orm import identity_map
from lobbi_hooks.analysis.orm_interpreter.effects import Effect, Repeat
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import item_of
from lobbi_hooks.analysis.orm_interpreter.values import (
    UNSURE,
    Collection,
    Condition,
    LibraryObject,
    Literal,
    Loading,
    ModelClass,
    Query,
    Row,
    Sequence,
    Value,
)
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import DJANGO, Field, Model, Shape, Strategy

EVERY_KEY = "*"
"""In `Loading.eager`: every foreign key that cannot be null, as a bare `select_related()` joins;
in SQLAlchemy, every relation."""
JOINED = "+"
"""In `Loading.eager`: `select_related` was called."""
PEERS = "~"
"""In `Loading.eager`: Django's fetch mode loads a key or column for all of a query's rows at once,
or refuses to load it. It changes nothing for a related manager."""

ANNOTATION = LibraryObject("annotation")
"""An attribute that the query gave its rows."""

ALL_ROWS = "a query of "
"""Starts the name of an effect that fetches a query's rows."""

GUESSED = 0.8
_NULLABLE = 0.9
"""A key that is null loads nothing."""
_MAY_BE_THAT_BRANCH = 0.6
"""A condition may be the one under which the relation was loaded."""
_LONGEST_TRAIL = 4
_METHODS = {"save": "write", "delete": "write", "refresh_from_db": "read"}


def member(frame: Frame, row: Row, name: str, site: Site) -> Value:
    """A field's value; None for a column, and for what is no field."""
    field = row.model.fields.get(name)
    if field is None and (given := _given(row, name, site)):
        return given
    if name in row.model.proxies:
        member(frame, row, row.model.proxies[name], site)
    if field and field.shape is not Shape.COLUMN:
        return _relation(frame, row, field, site)
    column = field or (row.model.lookups.get(name) if name.endswith("_id") else None)
    if column and (is_deferred(row, column) or row.loading.is_expired):
        _load(frame, row, column, site, what=f"{row.model.name}.{name}")
    return None


def _given(row: Row, name: str, site: Site) -> Value:
    """An attribute that is no field, and that the query gave the row."""
    loading = row.loading
    relation = dict(loading.aliases).get(name) if loading.aliases else None
    if relation and (aliased := row.model.fields.get(relation)):
        child = _child(row, aliased, name, site)
        return Collection(child) if aliased.shape is Shape.MANY else child
    if name in loading.eager:
        return ANNOTATION
    if name == "awaitable_attrs":
        return row
    if name == "_prefetched_objects_cache" and (loading.eager or not loading.is_known):
        # Code that asks so expects a prefetch, which a query out of sight is taken to make.
        names = loading.eager if loading.is_known else row.model.fields
        return Sequence(tuple(map(Literal, sorted(names))))
    return ModelClass(row.model) if name == "__class__" else None


def _relation(frame: Frame, row: Row, field: Field, site: Site) -> Value:
    if field.name == row.parent and field.target:
        return Row(field.target, UNSURE)
    child, is_many = _child(row, field, field.name, site), field.shape is Shape.MANY
    if is_many and (row.model.orm == DJANGO or field.strategy is Strategy.DYNAMIC):
        return child and _related(row, field, child, site)
    is_by_key = row.model.orm != DJANGO and field.column
    if not is_loaded(row, field) and not (is_by_key and identity_map.holds(frame, field.target)):
        _load(frame, row, field, site)
    return Collection(child) if is_many else child


def is_loaded(row: Row, field: Field) -> bool:
    loading = row.loading
    if field.name in loading.eager:
        return not loading.is_expired
    is_required = field.column and not field.is_nullable
    if EVERY_KEY in loading.eager and (is_required or row.model.orm != DJANGO):
        return True
    return field.strategy is not Strategy.LAZY and field.name not in loading.lazy


def is_deferred(row: Row, column: Field) -> bool:
    loading = row.loading
    is_key = column.is_primary or column.name in row.model.composite_key
    if is_key or (column.name in loading.eager and column.shape is Shape.COLUMN):
        return False
    if any("__" not in path for path in loading.only):
        return column.name not in loading.only
    return column.shape is Shape.COLUMN and (
        column.name in loading.lazy or column.strategy is Strategy.LAZY
    )


def _load(
    frame: Frame, row: Row, field: Field, site: Site, *, what: str = "", query: Query | None = None
) -> None:
    """With a `query`, through a related manager, which keeps no rows."""
    is_cached = query is None
    # A row of unknown past may well have its key's row already.
    is_sure = row.loading.is_known or not is_cached
    certainty = (GUESSED if row.is_guessed else 1.0) * (_NULLABLE if field.is_nullable else 1.0)
    if field.name in row.loading.partly and frame.guards:
        certainty *= _MAY_BE_THAT_BRANCH
    frame.emit(
        "lazy",
        site,
        what or f"{row.model.name}.{field.name}",
        blocks=DATABASE if is_sure and row.model.orm == DJANGO else "",
        row=row,
        field=field,
        query=query,
        is_column=bool(what),
        is_cached=is_cached,
        is_repeatable=not (is_cached and PEERS in row.loading.eager),
        certainty=certainty,
    )


def below(loading: Loading, name: str) -> Loading:
    """What was loaded with the rows at the end of a relation."""
    start = f"{name}__"

    def inner(paths: frozenset[str]) -> frozenset[str]:
        return frozenset(path[len(start) :] for path in paths if path.startswith(start))

    aliases = frozenset(
        (path[len(start) :], to) for path, to in loading.aliases if path.startswith(start)
    )
    eager = inner(loading.eager) | (loading.eager & {EVERY_KEY})
    return Loading(
        eager,
        inner(loading.lazy),
        inner(loading.only),
        aliases,
        loading.is_known,
        via="" if loading.is_known else name,
        partly=inner(loading.partly),
    )


def under(name: str, loading: Loading) -> Loading:
    """The inverse of `below`, with the relation itself loaded."""

    def outer(paths: frozenset[str]) -> frozenset[str]:
        return frozenset(f"{name}__{path}" for path in paths)

    aliases = frozenset((f"{name}__{path}", to) for path, to in loading.aliases)
    eager = outer(loading.eager) | prefixes(name)
    return Loading(eager, outer(loading.lazy), outer(loading.only), aliases, loading.is_known)


def prefixes(path: str) -> frozenset[str]:
    parts = path.split("__")
    return frozenset("__".join(parts[:length]) for length in range(1, len(parts) + 1))


def with_loading(frame: Frame, query: Query, more: Loading) -> Query:
    for path in more.eager:
        names = path.split("__")
        frame.machine.seen.eager.update((names[-1], "__".join(names[-2:])))
    return replace(query, row=loaded_with(query.row, more))


def loaded_with(row: Row, more: Loading) -> Row:
    now = row.loading
    loading = Loading(
        (now.eager | more.eager) - more.lazy,
        (now.lazy | more.lazy) - more.eager,
        now.only | more.only,
        now.aliases | more.aliases,
        now.is_known and more.is_known,
        partly=now.partly,
    )
    return replace(row, loading=loading)


def related_rows(frame: Frame, row: Row, name: str, site: Site) -> None:
    """Read all of a row's rows under a related manager."""
    found = frame.send(frame.member(row, name, site), "all", site)
    if isinstance(found, Query):
        fetch(frame, found, site)


def _child(row: Row, field: Field, name: str, site: Site) -> Row | None:
    if field.target is None:
        return None
    if len(row.trail) >= _LONGEST_TRAIL:
        return Row(field.target, UNSURE, turn=row.turn, is_guessed=row.is_guessed)
    back = field.target.fields.get(field.back)
    # The rows of one parent are a query of their own, unless the parent's query loads them.
    starts_anew = field.shape is Shape.MANY and not (
        row.origin and (row.turn or name in row.loading.eager)
    )
    child = Row(
        field.target,
        below(row.loading, name),
        site if starts_anew else row.origin,
        () if starts_anew else (*row.trail, field),
        row.turn,
        back.name if back and back.shape is Shape.ONE else "",
        row.is_guessed,
    )
    is_prefetched = field.shape is Shape.MANY and name in row.loading.eager
    inherits_mode = PEERS in row.loading.eager and not is_prefetched
    return with_fetch_mode(child, in_batches=True) if inherits_mode else child


def with_fetch_mode(row: Row, *, in_batches: bool) -> Row:
    eager = row.loading.eager | {PEERS} if in_batches else row.loading.eager - {PEERS}
    return replace(row, loading=replace(row.loading, eager=eager))


def _related(owner: Row, field: Field, child: Row, site: Site) -> Query:
    key = child.model.fields.get(field.back)
    condition = Condition(key if key and key.shape is Shape.ONE else None, "owner", site)
    if owner.model.orm != DJANGO:
        return Query(Row(child.model, origin=site, parent=child.parent), conditions=(condition,))
    return Query(child, "manager", conditions=(condition,), owner=owner, relation=field)


def fetch(frame: Frame, query: Query, site: Site, *, awaited: bool = False) -> None:
    """Read the rows, unless a prefetch or an earlier reading has them."""
    if query.is_held or query.state in ("loaded", "statement"):
        return
    if query.owner and query.relation:
        if not is_loaded(query.owner, query.relation):
            _load(frame, query.owner, query.relation, site, query=query)
            frame.effects[-1:] = [
                effect.unblocking() if awaited else effect for effect in frame.effects[-1:]
            ]
    else:
        run(frame, query, site, "read", "", awaited=awaited)


def run(
    frame: Frame, query: Query, site: Site, kind: str, method: str, *, awaited: bool = False
) -> None:
    """The query goes to the database."""
    model = query.row.model
    hows = {condition.how for condition in query.conditions}
    is_batch = "among" in hows and hows.isdisjoint({"equal", "owner"})
    blocks = model.orm == DJANGO or (
        isinstance(query.session, LibraryObject) and "async" not in query.session.kind
    )
    frame.emit(
        "bulk" if is_batch else kind,
        site,
        f"{method}() on {model.name}" if method else f"{ALL_ROWS}{model.name}",
        blocks=DATABASE if blocks and not awaited else "",
        query=query,
        certainty=GUESSED if query.row.is_guessed else 1.0,
    )
    for field in (
        model.fields.values()
        if model.orm != DJANGO and not query.is_plain and query.limit != 1
        else ()
    ):
        if (
            field.strategy is Strategy.IMMEDIATE
            and field.name not in query.row.loading.eager | query.row.loading.lazy
        ):
            per_row(frame, query, field, site, f'{model.name}.{field.name} has lazy="immediate"')


def per_row(
    frame: Frame, query: Query, field: Field, site: Site, note: str, *, is_column: bool = False
) -> None:
    """The ORM itself loads a field for each row of a query."""
    what = f"{query.row.model.name}.{field.name}"
    effect = Effect(
        kind="lazy",
        site=site,
        what=what,
        row=replace(query.row, turn=site),
        field=field,
        is_column=is_column,
    )
    frame.machine.seen.repeats.append(Repeat(site, note, query, effect))


def one_of(query: Query) -> Value:
    """The single row that `get()` or `first()` gives."""
    return item_of(replace(query, row=replace(query.row, turn=None)))


def sliced(value: Value, stop: Value) -> Value:
    size = stop.value if isinstance(stop, Literal) and isinstance(stop.value, int) else 0
    if isinstance(value, Query):
        return replace(value, limit=size, is_held=value.is_held and value.state == "loaded")
    if isinstance(value, Collection | Sequence):
        source = value.source if isinstance(value, Collection) else None
        return Collection(item_of(value), source and replace(source, limit=size), size or None)
    return Collection(None, size=size) if size else None


def unsaved(model: Model) -> Row:
    """A row made in memory has whatever it was given."""
    return Row(
        model,
        Loading(
            frozenset(name for name, field in model.relations.items() if field.shape is Shape.ONE),
            is_known=False,
        ),
    )


def is_write(name: str) -> bool:
    return _METHODS.get(name.removeprefix("a")) == "write"


def is_model_method(name: str) -> bool:
    return name.removeprefix("a") in _METHODS


def method(frame: Frame, row: Row, name: str, arguments: Arguments) -> Value:
    if row.model.orm == DJANGO:
        blocks = "" if name.startswith("a") else DATABASE
        kind = _METHODS[name.removeprefix("a")]
        certainty = GUESSED if row.is_guessed else 1.0
        frame.emit(
            kind,
            arguments.site,
            f"{name}() on {row.model.name}",
            blocks=blocks,
            query=Query(row),
            certainty=certainty,
        )
    return None
