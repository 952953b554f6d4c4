"""Django's functions and helper classes that build or run queries."""

from msgspec.structs import replace

from lobbi_hooks.analysis.libraries import DATABASE
from lobbi_hooks.analysis.orm import django_lookups, django_queries, models, rows
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import each_of, item_of, unsure, with_rows
from lobbi_hooks.analysis.orm_interpreter.loops import loaded, settle
from lobbi_hooks.analysis.orm_interpreter.values import (
    Dictionary,
    LibraryObject,
    ModelClass,
    Query,
    Row,
    Sequence,
    Value,
    text_in,
)
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.languages import ir
from lobbi_hooks.models.loader import vocabulary


def function(frame: Frame, name: str, arguments: Arguments) -> Value:
    last = name.rpartition(".")[2]
    if last in vocabulary().query_shortcuts:
        source = queryset_of(frame, arguments.get(0), arguments)
        rest = replace(arguments, values=arguments.values[1:])
        found = frame.call(
            frame.member(source, vocabulary().query_shortcuts[last], arguments.site), rest
        )
        return loaded(frame, found, arguments.site, awaited=last.startswith("a"))
    if not name.startswith("django."):
        return models.looked_up(frame, last, arguments)
    match last:
        case "Q":
            return django_lookups.q(arguments)
        case "Prefetch" | "GenericPrefetch":
            return django_queries.prefetch(arguments)
        case "Paginator":
            return LibraryObject(
                "paginator",
                rows.sliced(arguments.get(0, "object_list"), arguments.get(1, "per_page")),
            )
        case "prefetch_related_objects" | "aprefetch_related_objects":
            _prefetch_in_place(frame, arguments)
        case "model_to_dict":
            _as_dictionary(frame, arguments)
        case "import_string":
            return frame.machine.named(frame.path, text_in(arguments.get(0)) or "")
        case "Context" | "RequestContext":
            return next(
                (value for value in arguments.values if isinstance(value, Dictionary)), None
            )
    return models.looked_up(frame, last, arguments)


def queryset_of(frame: Frame, value: Value, arguments: Arguments) -> Value:
    if isinstance(value, ModelClass):
        return models.manager(
            frame.machine.program, value.model, "_default_manager", arguments.site
        )
    return value


def method(frame: Frame, thing: LibraryObject, name: str, arguments: Arguments) -> Value:
    if thing.kind == "paginator" and name in ("page", "get_page"):
        return page_of(frame, thing.inner, arguments.site)
    if thing.kind == "template" and name == "render":
        context = Dictionary(tuple(arguments.keywords.items())).merged(arguments.get(0))
        frame.machine.templates.render(frame, text_in(thing.inner), context, arguments.site)
    return None


def page_of(frame: Frame, listed: Value, site: Site) -> Value:
    start = len(frame.effects)
    page = loaded(frame, listed, site)
    if not (isinstance(listed, Query) and listed.owner):
        settle(frame, start)  # a loop over pages is no loop over items
    return page


def _as_dictionary(frame: Frame, arguments: Arguments) -> None:
    row = arguments.get(0, "instance")
    if not isinstance(row, Row) or len(arguments.everything()) > 2:
        return
    names = [name for name, field in row.model.relations.items() if field.is_many_to_many]
    if len(arguments.everything()) == 2:
        given = arguments.everything()[1]
        listed = {text_in(value) for value in each_of(given)}
        is_wanted = "exclude" not in arguments.keywords
        names = [name for name in names if None not in listed and (name in listed) == is_wanted]
    for name in names:
        rows.related_rows(frame, row, name, arguments.site)


def _prefetch_in_place(frame: Frame, arguments: Arguments) -> None:
    objects, item = arguments.get(0), item_of(arguments.get(0))
    lookups = replace(arguments, values=arguments.values[1:])
    is_single = isinstance(objects, Sequence) and len(objects.items) == 1
    blocks = "" if arguments.is_awaited else DATABASE
    frame.emit(
        "read" if is_single else "bulk", arguments.site, "prefetch_related_objects()", blocks=blocks
    )
    _note_prefetched(frame, item, lookups)
    given = arguments.node.arguments[0] if arguments.node and arguments.node.arguments else None
    holders = given.items if isinstance(given, ir.Items) else (given,)
    if isinstance(item, Row):

        def prefetched(row: Row) -> Row:
            return django_queries.prefetching(frame, Query(row), lookups).row

        for name in (holder.name for holder in holders if isinstance(holder, ir.Local)):
            frame.variables[name] = with_rows(frame.variables.get(name), prefetched)
    if not (isinstance(item, Row) and item.origin):
        # The objects were reached in some other way, so any row here may be among them.
        frame.variables.update({name: unsure(value) for name, value in frame.variables.items()})


def _note_prefetched(frame: Frame, item: Value, lookups: Arguments) -> None:
    """The rows may be held elsewhere too: by the caller, or by the rows that led to them."""
    paths = {path for value in lookups.values for path in django_queries.loading_by(value).eager}
    noted = frame.machine.seen.prefetched
    noted.update((None, path.rpartition("__")[2]) for path in paths)
    if isinstance(item, Row) and item.origin:
        above = "".join(f"{field.name}__" for field in item.trail)
        noted.update((item.origin, above + path) for path in paths)
