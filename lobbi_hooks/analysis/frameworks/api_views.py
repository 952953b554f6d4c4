"""DRF's generic views and viewsets."""

import re

from lobbi_hooks.analysis.frameworks import views
from lobbi_hooks.analysis.orm import rows
from lobbi_hooks.analysis.orm_interpreter.effects import Sent
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import each_of, source_of, unsure
from lobbi_hooks.analysis.orm_interpreter.values import (
    NOTHING,
    Class,
    Dictionary,
    Instance,
    LibraryName,
    Literal,
    Query,
    Value,
    text_in,
)
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.symbols import Symbol

_PAGE_SIZES = ("page_size", "default_limit", "get_page_size", "get_limit", "paginate_queryset")
_LOADING_MIXIN = "(?i)prefetch|optimiz"
_GET = Instance(Symbol("", "rest_framework.request.Request"), (("method", Literal("GET")),))


def is_api_view(program: Program, symbol: Symbol) -> bool:
    return program.derives_from(
        symbol, "rest_framework.generics.", "rest_framework.viewsets.", "rest_framework.mixins."
    )


def _provides(program: Program, view: Instance, word: str) -> bool:
    """Whether its bases have the action `List` or `Retrieve`."""
    bases = program.symbols.library_bases(view.symbol)
    return any(
        word in base or base.endswith("ModelViewSet")
        for base in bases
        if base.startswith("rest_framework.")
    )


def method(frame: Frame, view: Instance, name: str, arguments: Arguments) -> Value:
    site, first = arguments.site, arguments.get(0)
    match name:
        case "get_serializer_class":
            return views.setting(frame, view, "serializer_class")
        case "get_serializer":
            return frame.call(frame.send(view, "get_serializer_class", site), arguments)
        case "filter_queryset":
            return _filtered(frame, view, first, site)
        case "paginate_queryset":
            return rows.sliced(first, None)
        case "list" | "retrieve":
            return _show(frame, view, site, many=name == "list")
    return (
        views.method(frame, view, name, arguments)
        if name in ("get_queryset", "get_object")
        else None
    )


def _filtered(frame: Frame, view: Instance, queryset: Value, site: Site) -> Value:
    program = frame.machine.program
    for backend in each_of(views.setting(frame, view, "filter_backends")):
        if isinstance(backend, Class) and program.members(backend.symbol, "filter_queryset"):
            given = frame.send(Instance(backend.symbol), "filter_queryset", site, None, queryset)
            queryset = given if isinstance(given, Query) else unsure(queryset)
    # A library's mixin may add the joins that the serializer needs.
    bases = program.symbols.library_bases(view.symbol)
    return unsure(queryset) if any(re.search(_LOADING_MIXIN, text) for text in bases) else queryset


def _show(frame: Frame, view: Instance, site: Site, *, many: bool) -> Value:
    if many:
        is_paged = _pages(frame, view)
        everything = views.listed_by(frame, view, site, is_paged=is_paged)
        shown = frame.send(view, "filter_queryset", site, everything)
        if (listed := source_of(shown)) and not is_paged:
            frame.machine.seen.sent.append(
                Sent(site, listed, "give the view a pagination class with a page size")
            )
        if frame.machine.program.members(view.symbol, "paginate_queryset"):
            page = frame.send(view, "paginate_queryset", site, shown)
            shown = page if source_of(page) else unsure(shown)
    else:
        shown = frame.send(view, "get_object", site)
    getter = frame.member(view, "get_serializer", site)
    serializer = frame.call(getter, Arguments(site, (shown,), {"many": Literal(many)}))
    frame.member(serializer, "data", site)
    return None


def _pages(frame: Frame, view: Instance) -> bool:
    """True unless it is certain that the list is sent whole."""
    machine, program = frame.machine, frame.machine.program
    overrides = any(
        program.members(view.symbol, name) for name in ("paginate_queryset", "paginator")
    )
    declaration = program.setting("REST_FRAMEWORK")
    options = machine.declared(declaration) if declaration else Dictionary()
    if (
        overrides
        or not isinstance(options, Dictionary)
        or not options.is_whole
        or not program.is_resolved(view.symbol)
    ):
        return True
    defaults = dict(options.entries)
    has_size = defaults.get("PAGE_SIZE", NOTHING) != NOTHING
    if program.attribute(view.symbol, "pagination_class"):
        paginator = views.setting(frame, view, "pagination_class")
    elif "DEFAULT_PAGINATION_CLASS" in defaults:
        dotted = text_in(defaults["DEFAULT_PAGINATION_CLASS"])
        paginator = (
            machine.named(view.symbol.path, dotted)
            if dotted
            else defaults["DEFAULT_PAGINATION_CLASS"]
        )
    else:
        # A reusable app leaves pagination to the settings of the project that installs it.
        return declaration is None and not program.setting("INSTALLED_APPS")
    if isinstance(paginator, Class):
        return has_size or any(program.members(paginator.symbol, name) for name in _PAGE_SIZES)
    if isinstance(paginator, LibraryName) and paginator.name.startswith("rest_framework."):
        return has_size
    return paginator != NOTHING


def serve(frame: Frame, view: Instance, site: Site) -> None:
    program = frame.machine.program
    for action, word in (("list", "List"), ("retrieve", "Retrieve")):
        if _provides(program, view, word):
            frame.send(view.having(action=Literal(action), request=_GET), action, site, None)
