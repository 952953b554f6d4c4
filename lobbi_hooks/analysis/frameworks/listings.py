"""Other classes that go through rows by themselves: forms, feeds, sitemaps and tables."""

from lobbi_hooks.analysis.orm_interpreter.containers import as_text
from lobbi_hooks.analysis.orm_interpreter.filters import attribute_at
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.loops import for_each
from lobbi_hooks.analysis.orm_interpreter.values import Function, Instance, Row, Value
from lobbi_hooks.analysis.program import Declaration, Program, Site
from lobbi_hooks.analysis.schema.django_fields import constructor_mentions
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir

_FORMS = "django.forms."
_FEEDS = "django.contrib.syndication."
_SITEMAPS = "django.contrib.sitemaps."
_TABLES = "django_tables2."
_CHOICE_FIELDS = ("ModelChoiceField", "ModelMultipleChoiceField")
_CHOICE_WIDGETS = ("Select", "SelectMultiple", "RadioSelect", "CheckboxSelectMultiple")
_FEED_PARTS = ("author_name", "author_email", "author_link", "pubdate", "categories", "guid")

# The methods that are given each item, with what is read from the item where there is none.
_PER_FEED_ITEM = {
    "item_title": "__str__",
    "item_description": "__str__",
    "item_link": "get_absolute_url",
    **{f"item_{name}": "" for name in _FEED_PARTS},
}
_PER_SITEMAP_ITEM = {"location": "get_absolute_url", "lastmod": "", "priority": ""}


def is_listing(program: Program, symbol: Symbol) -> bool:
    return program.derives_from(symbol, _FORMS, _FEEDS, _SITEMAPS)


def is_table(program: Program, symbol: Symbol) -> bool:
    bases = program.symbols.library_bases(symbol)
    return any(base.startswith(_TABLES) and base.endswith(".Table") for base in bases)


def serve(frame: Frame, owner: Instance, site: Site) -> None:
    program = frame.machine.program
    if program.derives_from(owner.symbol, _FORMS):
        for name, declared in program.variables(owner.symbol).items():
            _choices(frame, owner, name, declared)
    else:
        is_feed = program.derives_from(owner.symbol, _FEEDS)
        _items(frame, owner, _PER_FEED_ITEM if is_feed else _PER_SITEMAP_ITEM, site)


def _items(frame: Frame, owner: Instance, methods: dict[str, str], site: Site) -> None:
    def show(item: Value) -> None:
        for name, default in methods.items():
            if frame.machine.program.members(owner.symbol, name):
                frame.send(owner, name, site, item)
            else:
                attribute_at(frame, item, default, site)

    for_each(frame, site, frame.send(owner, "items", site), show, note="lists each of its items")


def _choices(frame: Frame, form: Instance, name: str, declared: Declaration) -> None:
    program, call, site = frame.machine.program, declared.value, declared.site
    field = program.symbol_of(declared.path, call.callee) if isinstance(call, ir.Call) else None
    if field is None or not isinstance(call, ir.Call) or not _lists_rows(program, field, call):
        return
    if constructor_mentions(program, form.symbol, name):
        return  # it is given another queryset

    def label(row: Value) -> None:
        if program.members(field, "label_from_instance"):
            row = frame.send(Instance(field), "label_from_instance", site, row)
        as_text(frame, row, site)

    given = ir.argument(call, 0, "queryset") or ir.OPAQUE
    queryset = Frame(frame.machine, declared.path, declared.symbol.name).evaluate(given)
    for_each(frame, site, frame.send(queryset, "all", site), label, note="labels each choice")


def _lists_rows(program: Program, field: Symbol, call: ir.Call) -> bool:
    widget = call.keywords.get("widget")
    return (
        any(base.endswith(_CHOICE_FIELDS) for base in program.symbols.library_bases(field))
        and (widget is None or ir.last_name(widget) in _CHOICE_WIDGETS)
        and not any(program.members(field, name) for name in ("widget", "iterator", "__init__"))
    )


def show_table(frame: Frame, table: Instance, arguments: Arguments) -> None:
    """A table of django-tables2, taken to be shown where it is made."""
    program = frame.machine.program
    if constructor_mentions(program, table.symbol, "_related", "prefetch"):
        return

    def show(record: Value) -> None:
        if isinstance(record, Row):
            for name, (path, site) in _columns(program, table.symbol).items():
                _cell(frame, table, name, record, attribute_at(frame, record, path, site), site)

    for_each(frame, arguments.site, arguments.get(0, "data"), show, note="the table shows each row")


def _columns(program: Program, table: Symbol) -> dict[str, tuple[str, Site]]:
    """The dotted path that each column reads, and its place."""
    listed, excluded = program.meta(table, "fields"), program.meta(table, "exclude")
    columns = {}
    if listed:
        columns = {name: (name, listed.site) for name in program.strings(listed.path, listed.value)}
    for name, declared in program.variables(table).items():
        call = declared.value
        if isinstance(call, ir.Call) and ir.last_name(call).endswith("Column"):
            accessor = call.keywords.get("accessor", ir.Constant(name))
            columns[name] = ir.text(accessor) or "", declared.site
    hidden = program.strings(excluded.path, excluded.value) if excluded else []
    return {
        name: (path.replace("__", "."), site)
        for name, (path, site) in columns.items()
        if name not in hidden
    }


def _cell(frame: Frame, table: Instance, name: str, record: Row, value: Value, site: Site) -> None:
    render = frame.member(table, f"render_{name}", site)
    if isinstance(render, Function):
        value = frame.call(render, Arguments(site, keywords={"record": record, "value": value}))
    as_text(frame, value, site)
