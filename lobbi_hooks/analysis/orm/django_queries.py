"""The methods of Django's managers and querysets."""

from msgspec.structs import replace

from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.orm import django_lookups, models, rows
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.values import (
    ANY_CONDITION,
    NOTHING,
    UNSURE,
    Collection,
    Condition,
    Dictionary,
    Function,
    LibraryName,
    Literal,
    Loading,
    Method,
    Option,
    Query,
    Row,
    Sequence,
    Value,
    text_in,
)
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import Field, Model, Shape

_SEARCHES = {"get": "read", "get_or_create": "write", "update_or_create": "write"}
_RUNS = {
    **_SEARCHES,
    **dict.fromkeys(
        ("first", "last", "earliest", "latest", "count", "exists", "contains", "aggregate"), "read"
    ),
    **dict.fromkeys(
        ("create", "create_user", "update", "delete", "add", "remove", "set", "clear"), "write"
    ),
    **dict.fromkeys(("bulk_create", "bulk_update", "in_bulk"), "bulk"),
}
_GIVE_A_ROW = {"get", "first", "last", "earliest", "latest"}
_KEEP_ROWS = {"all", "get_queryset"}
_REFINE = {"annotate", "alias", "distinct", "reverse", "using", "db_manager", "select_for_update"}
_CHOOSE_CLASSES = {"select_subclasses", "non_polymorphic", "specific"}
"""Libraries' methods that change the class of the rows, and not which rows there are."""
_COMBINE = {"union", "intersection", "difference", "extra", "raw", "complex_filter"}
_FLATTEN = {"values", "values_list", "dates", "datetimes"}


def method(frame: Frame, called: Method, query: Query, arguments: Arguments) -> Value:
    name = called.name
    if query.state == "manager":
        query = _started(
            frame, query, arguments.site, inherited=called.is_super and name == "get_queryset"
        )
        if not called.is_super and isinstance(
            own := frame.member(query, name, arguments.site), Function
        ):
            return frame.call(own, arguments)
    plain = name[1:] if name[1:] in _RUNS and name.startswith("a") else name
    if plain in _RUNS:
        return _run(frame, query, plain, arguments, awaited=plain != name)
    if name in _KEEP_ROWS:
        return replace(query, state="lazy", is_held=False)
    return _refined(frame, _detached(query, arguments.site), name, arguments)


def _started(frame: Frame, manager: Query, site: Site, *, inherited: bool) -> Query:
    """The queryset from which a manager's methods start."""
    program, row = frame.machine.program, manager.row
    default = (
        models.manager(program, row.model, "_default_manager", site)
        if manager.relation
        else manager
    )
    own = None if inherited else frame.member(default, "get_queryset", site)
    if not isinstance(own, Function):
        return replace(manager, state="lazy", classes=default.classes)
    built = frame.call(own, Arguments(site))
    if not isinstance(built, Query):
        built = Query.unseen(row.model, default.classes)
    started = replace(
        manager,
        state="lazy",
        classes=built.classes,
        conditions=built.conditions + manager.conditions,
    )
    if manager.owner and manager.relation and not rows.is_loaded(manager.owner, manager.relation):
        # A related manager takes its fetch mode from its owner.
        built = replace(built, row=rows.with_fetch_mode(built.row, in_batches=False))
    return rows.with_loading(frame, started, built.row.loading)


def _detached(query: Query, site: Site) -> Query:
    """A query derived from another is a new one, which no prefetch supplies."""
    row = query.row
    if query.relation:
        row = replace(
            row, origin=site, trail=(), turn=None, loading=replace(row.loading, is_known=True)
        )
        if query.owner and rows.PEERS in query.owner.loading.eager:
            row = rows.with_fetch_mode(row, in_batches=True)
    return replace(query, row=row, state="lazy", relation=None, is_held=False)


def _refined(frame: Frame, query: Query, name: str, arguments: Arguments) -> Value:
    model = query.row.model
    match name:
        case "filter":
            query = _with_null_keys(query, arguments, isnull=True)
            return searching(frame, query, django_lookups.conditions(model, arguments))
        case "exclude":
            if len(arguments.everything()) == 1:
                query = _with_null_keys(query, arguments, isnull=False)
            return searching(frame, query, (Condition(None, "scan", arguments.site),))
        case "order_by":
            unordered = tuple(
                condition for condition in query.conditions if condition.how != "order"
            )
            return searching(
                frame,
                replace(query, conditions=unordered),
                django_lookups.ordering(model, arguments),
            )
        case "select_related" | "prefetch_related" | "only" | "defer":
            return _loading(frame, query, name, arguments)
        case "fetch_mode":
            return _in_fetch_mode(frame, query, arguments.get(0, "fetch_mode"))
        case "iterator" | "aiterator":  # it keeps no peers alive
            return replace(query, row=rows.with_fetch_mode(query.row, in_batches=False))
        case "none":
            return replace(query, state="loaded", limit=1)
    if name in _FLATTEN:
        return replace(query, is_plain=True)
    if name in _REFINE:
        query = rows.with_loading(frame, query, Loading(frozenset(arguments.keywords)))
        # Grouping or `distinct` on columns leaves few rows.
        return (
            replace(query, limit=0)
            if query.is_plain and name in ("annotate", "distinct")
            else query
        )
    if name in _CHOOSE_CLASSES:
        return rows.with_loading(frame, query, UNSURE)
    unseen = searching(frame, replace(query, limit=0), (ANY_CONDITION,))
    if name in _COMBINE:
        return unseen
    # A library's method, which most likely gives a queryset.
    return replace(rows.with_loading(frame, unseen, UNSURE), is_held=True)


def _with_null_keys(query: Query, arguments: Arguments, *, isnull: bool) -> Query:
    """A key that is null in every row is as good as loaded."""
    names = (
        key.removesuffix("__isnull")
        for key, value in arguments.keywords.items()
        if value == (Literal(isnull) if key.endswith("__isnull") else isnull and NOTHING)
    )
    keys = frozenset(
        field.name
        for field in map(query.row.model.lookup, names)
        if field and field.shape is Shape.ONE
    )
    return replace(query, row=rows.loaded_with(query.row, Loading(keys))) if keys else query


def _in_fetch_mode(frame: Frame, query: Query, mode: Value) -> Query:
    def keys(model: Model | None) -> list[Field]:
        return (
            [field for field in model.relations.values() if field.shape is Shape.ONE]
            if model
            else []
        )

    in_batches = not (isinstance(mode, LibraryName) and mode.name.endswith(".FETCH_ONE"))
    if in_batches:  # for the rows whose query is out of sight, which may be this one
        for key in reachable(keys(query.row.model), lambda field: keys(field.target)):
            paths = (f"{key.name}__{after.name}" for after in keys(key.target))
            frame.machine.seen.eager.update((key.name, *paths))
    return replace(query, row=rows.with_fetch_mode(query.row, in_batches=in_batches))


def searching(frame: Frame, query: Query, more: tuple[Condition, ...]) -> Query:
    conditions = tuple(dict.fromkeys(query.conditions + more))[-12:]
    frame.machine.seen.searches[conditions] = None
    return replace(query, conditions=conditions)


def _loading(frame: Frame, query: Query, name: str, arguments: Arguments) -> Query:
    if arguments.values == (NOTHING,):
        return replace(query, row=replace(query.row, loading=_cleared(query.row, name)))
    if name == "prefetch_related":
        return prefetching(frame, query, arguments)
    paths = arguments.texts()
    if paths is None:
        return replace(
            query, row=replace(query.row, loading=replace(UNSURE, eager=query.row.loading.eager))
        )
    if name == "select_related":
        query = _without_bare_join(query)
        joined = {prefix for path in paths for prefix in rows.prefixes(path)} or {rows.EVERY_KEY}
        return rows.with_loading(frame, query, Loading(frozenset({*joined, rows.JOINED})))
    named = frozenset(_by_field_names(query.row.model, path) for path in paths)
    if name == "defer":
        return rows.with_loading(frame, query, Loading(lazy=named))
    only = frozenset(prefix for path in named for prefix in rows.prefixes(path))
    return replace(query, row=replace(query.row, loading=replace(query.row.loading, only=only)))


def _without_bare_join(query: Query) -> Query:
    """Naming a key undoes an earlier `select_related()` that named none."""
    loading = query.row.loading
    if rows.EVERY_KEY not in loading.eager:
        return query
    loading = replace(loading, eager=loading.eager - {rows.EVERY_KEY})
    return replace(query, row=replace(query.row, loading=loading))


def _cleared(row: Row, method: str) -> Loading:
    """What is left after `select_related(None)`, `prefetch_related(None)` or `defer(None)`."""
    if method in ("defer", "only"):
        return replace(row.loading, lazy=frozenset(), only=frozenset())

    def given_by(path: str) -> str:
        field = row.model.fields.get(path.partition("__")[0])
        if path in (rows.JOINED, rows.EVERY_KEY) or (field and field.is_joinable):
            return "select_related"
        return "prefetch_related" if field else "annotate"

    kept = frozenset(path for path in row.loading.eager if given_by(path) != method)
    return replace(row.loading, eager=kept)


def _by_field_names(model: Model | None, path: str) -> str:
    """`customer` for `customer_id`."""
    names = []
    for name in path.split("__"):
        field = model.lookup(name) if model else None
        names.append(field.name if field else name)
        model = field.target if field else None
    return "__".join(names)


def prefetching(frame: Frame, query: Query, arguments: Arguments) -> Query:
    for value in arguments.values:
        if isinstance(value, Option):
            _check_key(frame, query, value, arguments.site)
        query = rows.with_loading(frame, query, loading_by(value))
    return rows.with_loading(frame, query, UNSURE) if arguments.is_partial else query


def loading_by(lookup: Value) -> Loading:
    """What one argument of `prefetch_related` loads."""
    if isinstance(lookup, Option):
        return lookup.loading
    path = text_in(lookup)
    return Loading(rows.prefixes(path)) if path else UNSURE


def prefetch(arguments: Arguments) -> Value:
    """`Prefetch(lookup, queryset, to_attr)`."""
    path, inner = text_in(arguments.get(0, "lookup")), arguments.get(1, "queryset")
    has_inner = len(arguments.values) > 1 or "queryset" in arguments.keywords
    if path is None:
        return None
    inner = inner if isinstance(inner, Query) else None
    loading = inner.row.loading if inner else UNSURE if has_inner else Loading()
    if alias := text_in(arguments.get(2, "to_attr")):
        above, _, relation = path.rpartition("__")
        place = f"{above}__{alias}" if above else alias
        found = rows.under(place, loading)
        return Option(replace(found, aliases=found.aliases | {(place, relation)}), path, inner)
    return Option(rows.under(path, loading), path, inner)


def _check_key(frame: Frame, query: Query, option: Option, site: Site) -> None:
    """Django reads each prefetched row's key to its parent, and reloads it if it was left out."""
    model: Model | None = query.row.model
    field = None
    for name in option.path.split("__"):
        field = model.fields.get(name) if model else None
        model = field.target if field else None
    key = model.fields.get(field.back) if model and field and field.shape is Shape.MANY else None
    if key and option.inner and rows.is_deferred(option.inner.row, key):
        note = "Django reads the key of each prefetched row to find its parent"
        rows.per_row(frame, option.inner, key, site, note, is_column=True)


def _run(frame: Frame, query: Query, name: str, arguments: Arguments, *, awaited: bool) -> Value:
    model, site = query.row.model, arguments.site
    uses_loaded_rows = name in ("count", "exists", "contains") or (
        name == "first" and model.is_ordered
    )
    if uses_loaded_rows and query.relation:
        rows.fetch(frame, replace(query, is_held=False), site, awaited=awaited)
    elif query.state != "loaded":
        query = _detached(query, site)
        if name in _SEARCHES:
            lookups = django_lookups.conditions(
                model, arguments, without=("defaults", "create_defaults")
            )
            query = searching(frame, query, lookups)
        elif name in ("latest", "earliest"):
            query = searching(frame, query, django_lookups.ordering(model, arguments))
        rows.run(frame, query, site, _RUNS[name], name, awaited=awaited)
    if name in _GIVE_A_ROW:
        return rows.one_of(query)
    if name in ("create", "create_user"):
        return rows.unsaved(model)
    if name in _SEARCHES:
        return Sequence((Row(model, UNSURE), None))
    if name == "in_bulk":
        return Dictionary(value=query.row, is_whole=False)
    return Collection(rows.unsaved(model)) if name == "bulk_create" else None
