"""Django's generic views: their querysets, contexts and templates."""

from collections.abc import Iterator

from lobbi_hooks.analysis.orm import models, rows
from lobbi_hooks.analysis.orm.django_functions import page_of
from lobbi_hooks.analysis.orm_interpreter.effects import Sent
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import source_of
from lobbi_hooks.analysis.orm_interpreter.values import (
    NOTHING,
    Dictionary,
    Instance,
    Literal,
    ModelClass,
    Query,
    Row,
    Sequence,
    Value,
    text_in,
)
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.schema.django import app_of
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.models.loader import vocabulary

_LISTS = (
    "ListView",
    "FilterView",
    "SingleTableView",
    "ArchiveView",
    "IndexView",
    "MultipleObjectMixin",
)
_DETAILS = ("DetailView", "UpdateView", "DeleteView", "SingleObjectMixin")
_SUFFIXES = (
    (_LISTS, "_list"),
    (("UpdateView",), "_form"),
    (("DeleteView",), "_confirm_delete"),
    (_DETAILS, "_detail"),
)
_PLAIN_BASES = ("django.", "builtins.", "typing.", "abc.")


def is_page(program: Program, symbol: Symbol) -> bool:
    return program.derives_from(symbol, *vocabulary().page_views) or bool(
        program.attribute(symbol, "template_name") and program.members(symbol, "get_context_data")
    )


def _is(program: Program, view: Instance, kinds: tuple[str, ...]) -> bool:
    return any(base.endswith(kinds) for base in program.symbols.library_bases(view.symbol))


def setting(frame: Frame, owner: Instance, name: str) -> Value:
    """A class attribute that steers the framework; None where the project leaves the default."""
    declaration = frame.machine.program.attribute(owner.symbol, name)
    return owner.get(name) or (frame.machine.declared(declaration) if declaration else None)


def default_queryset(frame: Frame, owner: Instance, site: Site) -> Value:
    queryset, model = setting(frame, owner, "queryset"), setting(frame, owner, "model")
    if isinstance(queryset, Query):
        return frame.send(queryset, "all", site)
    program = frame.machine.program
    if not isinstance(model, ModelClass) or program.attribute(owner.symbol, "queryset"):
        return None
    declared = program.attribute(owner.symbol, "model")
    origin = declared.site if declared and not frame.symbol.endswith(".get_queryset") else site
    return frame.send(models.manager(program, model.model, "_default_manager", origin), "all", site)


def method(frame: Frame, view: Instance, name: str, arguments: Arguments) -> Value:
    site = arguments.site
    match name:
        case "get_queryset":
            return default_queryset(frame, view, site)
        case "get_object":
            queryset = arguments.get(0, "queryset") or frame.send(view, "get_queryset", site)
            return rows.one_of(queryset) if isinstance(queryset, Query) else None
        case "get_context_data":
            return _context(frame, view, arguments)
        case "get_template_names":
            named = setting(frame, view, "template_name")
            return Sequence((named or _default_template(frame, view, site),))
        case "get_list_display":
            return setting(frame, view, "list_display")
        case "paginate_queryset":
            page = rows.sliced(arguments.get(0, "queryset"), None)
            is_generic = _is(frame.machine.program, view, _LISTS)
            return Sequence((None, page, page, None)) if is_generic else page
        case "page" | "get_page" if view.get("object_list"):
            return page_of(frame, view.get("object_list"), site)
        case "__new__" if _is(frame.machine.program, view, (".Paginator",)):
            return view.having(object_list=rows.sliced(arguments.get(0, "object_list"), None))
        case "__new__" if _is(frame.machine.program, view, (".FilterSet",)):
            return view.having(qs=arguments.get(1, "queryset"))
        case "render_to_response":
            _render(frame, view, arguments.get(0, "context"), site)
        case "get" if is_page(frame.machine.program, view.symbol):
            _render(frame, view, frame.send(view, "get_context_data", site), site)
    return None


def attribute(frame: Frame, view: Instance, name: str, site: Site) -> Value:
    """What `get()` sets before it asks for the context."""
    if name == "object" and _is(frame.machine.program, view, _DETAILS):
        return frame.send(view, "get_object", site)
    if name == "object_list" and _is(frame.machine.program, view, _LISTS):
        return frame.send(view, "get_queryset", site)
    return None


def _context(frame: Frame, view: Instance, arguments: Arguments) -> Dictionary:
    program, site = frame.machine.program, arguments.site
    entries: dict[str, Value] = {"view": view}
    name = text_in(setting(frame, view, "context_object_name"))
    if _is(program, view, _LISTS):
        listed = arguments.keywords.get("object_list") or frame.member(view, "object_list", site)
        source = source_of(listed)
        if _pages(frame, view):
            listed = rows.sliced(listed, None)
        default = f"{source.row.model.name.lower()}_list" if source else ""
        if _is(program, view, ("FilterView",)):
            entries["filter"] = Dictionary((("qs", source),), is_whole=False)
        entries |= dict.fromkeys(("object_list", "page_obj", name or default), listed)
    elif _is(program, view, _DETAILS):
        shown = frame.member(view, "object", site)
        default = shown.model.name.lower() if isinstance(shown, Row) else ""
        entries |= dict.fromkeys(("object", name or default), shown)
    context = Dictionary(tuple(entries.items()), is_whole=False).merged(
        setting(frame, view, "extra_context")
    )
    return context.merged(
        Dictionary(tuple((k, v) for k, v in arguments.keywords.items() if k != "object_list"))
    )


def _pages(frame: Frame, view: Instance) -> bool:
    program = frame.machine.program
    is_plain = all(
        base.startswith(_PLAIN_BASES) for base in program.symbols.library_bases(view.symbol)
    )
    is_set = (
        "paginate_by" in dict(view.attributes) or program.attribute(view.symbol, "paginate_by")
    ) and setting(frame, view, "paginate_by") != NOTHING
    return bool(
        is_set
        or program.members(view.symbol, "get_paginate_by")
        or not is_plain
        or not program.is_resolved(view.symbol)
    )


def _default_template(frame: Frame, view: Instance, site: Site) -> Value:
    program = frame.machine.program
    suffix = next((end for kinds, end in _SUFFIXES if _is(program, view, kinds)), None)
    suffix = text_in(setting(frame, view, "template_name_suffix")) or suffix
    start = len(frame.effects)
    listed = source_of(frame.send(view, "get_queryset", site)) if suffix else None
    del frame.effects[start:]
    if listed is None or (model := listed.row.model).symbol is None:
        return None
    return Literal(f"{app_of(model.symbol.path)}/{model.name.lower()}{suffix}.html")


def _render(frame: Frame, view: Instance, context: Value, site: Site) -> None:
    names = frame.send(view, "get_template_names", site)
    fallback = setting(frame, view, "template_name")
    for name in names.items if isinstance(names, Sequence) else (names, fallback):
        frame.machine.templates.render(frame, text_in(name), context, site)


def serve(frame: Frame, view: Instance, site: Site) -> None:
    """A GET request, answered by a generic view."""
    frame.send(view, "get", site, None)
    if table := setting(frame, view, "table_class"):
        getter = "get_table_data"
        is_own = frame.machine.program.members(view.symbol, getter)
        data = frame.send(view, getter if is_own else "get_queryset", site)
        frame.call(table, Arguments(site, (setting(frame, view, "table_data") or data,)))
    if _is(frame.machine.program, view, ("ListView",)):
        is_paged = _pages(frame, view)
        listed = source_of(listed_by(frame, view, site, is_paged=is_paged))
        if listed and not is_paged and not frame.machine.program.members(view.symbol, "get"):
            frame.machine.seen.sent.append(Sent(site, listed, "set paginate_by"))


def listed_by(frame: Frame, view: Instance, site: Site, *, is_paged: bool) -> Value:
    """What `get_queryset()` gives. If that loads those rows itself, pagination saves nothing."""
    start = len(frame.effects)
    listed = frame.send(view, "get_queryset", site)
    source = source_of(listed) if is_paged else None
    for effect in frame.effects[start:] if source else ():
        query = effect.query if effect.what.startswith(rows.ALL_ROWS) else None
        if source and query and query.row.model is source.row.model and not query.is_plain:
            advice = "do that work in the query, or for the rows of one page"
            frame.machine.seen.sent.append(Sent(site, query, advice, walk=effect.site))
    return listed


def set_up_in_urls(frame: Frame) -> Iterator[tuple[Instance, Site]]:
    """Each generic view to which the frame's file gives settings through `as_view()`."""
    program = frame.machine.program
    patterns = program.declaration(Symbol(frame.path, "urlpatterns"))
    routes = program.items(frame.path, patterns.value) if patterns else ()
    for call in (ir.argument(route, 1, "view") for route in routes if isinstance(route, ir.Call)):
        match call:
            case ir.Call(ir.Attribute(owner, "as_view"), (), settings) if settings:
                symbol = program.symbol_of(frame.path, owner)
                given = {name: frame.evaluate(node) for name, node in settings.items()}
                if symbol and is_page(program, symbol):
                    yield Instance(symbol).having(**given), frame.site(call.line, call.end_line)
