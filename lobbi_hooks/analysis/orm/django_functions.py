"""Django's functions and helper classes that build or run queries."""

from msgspec.structs import replace

from lobbi_hooks.analysis.flow.frame import Arguments, Frame
from lobbi_hooks.analysis.flow.joining import item_of, unsure, with_rows
from lobbi_hooks.analysis.flow.loops import loaded
from lobbi_hooks.analysis.flow.values import (
    ModelClass,
    Query,
    Row,
    Sequence,
    Table,
    Thing,
    Value,
    text_in,
)
from lobbi_hooks.analysis.libraries import DATABASE
from lobbi_hooks.analysis.orm import django_lookups, django_queries, models, rows
from lobbi_hooks.languages import code

_SHORTCUTS = {"get_object_or_404": "get", "aget_object_or_404": "aget", "get_list_or_404": "filter"}


def function(frame: Frame, name: str, arguments: Arguments) -> Value:
    last = name.rpartition(".")[2]
    if last in _SHORTCUTS:
        source = queryset_of(frame, arguments.get(0), arguments)
        rest = replace(arguments, values=arguments.values[1:])
        found = frame.call(frame.member(source, _SHORTCUTS[last], arguments.site), rest)
        return loaded(frame, found, arguments.site)
    if not name.startswith("django."):
        return models.looked_up(frame, last, arguments)
    match last:
        case "Q":
            return django_lookups.q(arguments)
        case "Prefetch" | "GenericPrefetch":
            return django_queries.prefetch(arguments)
        case "Paginator":
            return Thing(
                "paginator",
                rows.sliced(arguments.get(0, "object_list"), arguments.get(1, "per_page")),
            )
        case "prefetch_related_objects" | "aprefetch_related_objects":
            _prefetch_in_place(frame, arguments)
        case "Context" | "RequestContext":
            return next((one for one in arguments.values if isinstance(one, Table)), None)
    return models.looked_up(frame, last, arguments)


def queryset_of(frame: Frame, value: Value, arguments: Arguments) -> Value:
    if isinstance(value, ModelClass):
        return models.manager(
            frame.machine.program, value.model, "_default_manager", arguments.site
        )
    return value


def method(frame: Frame, thing: Thing, name: str, arguments: Arguments) -> Value:
    if thing.kind == "paginator" and name in ("page", "get_page"):
        return loaded(frame, thing.inner, arguments.site)
    if thing.kind == "template" and name == "render":
        context = Table(tuple(arguments.keywords.items())).merged(arguments.get(0))
        frame.machine.templates.render(frame, text_in(thing.inner), context, arguments.site)
    return None


def _prefetch_in_place(frame: Frame, arguments: Arguments) -> None:
    objects, item = arguments.get(0), item_of(arguments.get(0))
    lookups = replace(arguments, values=arguments.values[1:])
    frame.machine.seen.eager.update(
        name
        for one in lookups.values
        for name in (text_in(one) or getattr(one, "path", "")).split("__")
    )
    is_single = isinstance(objects, Sequence) and len(objects.items) == 1
    blocks = "" if arguments.is_awaited else DATABASE
    frame.emit(
        "read" if is_single else "bulk", arguments.site, "prefetch_related_objects()", blocks=blocks
    )
    given = arguments.node.arguments[0] if arguments.node and arguments.node.arguments else None
    holders = given.items if isinstance(given, code.Items) else (given,)
    if isinstance(item, Row) and all(isinstance(one, code.Local) for one in holders):

        def prefetched(row: Row) -> Row:
            return django_queries.prefetching(frame, Query(row), lookups).row

        for name in map(code.last_name, holders):
            frame.variables[name] = with_rows(frame.variables.get(name), prefetched)
    else:
        # The objects were reached in some other way, so any row here may be among them.
        frame.variables.update({name: unsure(value) for name, value in frame.variables.items()})
