"""The admin's change list: one row after another, through each column of `list_display`."""

from collections.abc import Iterator

from lobbi_hooks.analysis.flow.containers import as_text
from lobbi_hooks.analysis.flow.frame import Arguments, Frame
from lobbi_hooks.analysis.flow.loops import for_each
from lobbi_hooks.analysis.flow.values import (
    UNSURE,
    Class,
    Function,
    Instance,
    Literal,
    Loading,
    ModelClass,
    Query,
    Row,
    Sequence,
    Value,
    text_in,
)
from lobbi_hooks.analysis.frameworks import views
from lobbi_hooks.analysis.orm import rows
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import DJANGO, Model, Shape
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import code
from lobbi_hooks.languages.python.unit import MODULE_BODY

_DEFAULT_ADMIN = Symbol("", "django.contrib.admin.ModelAdmin")


def registrations(frame: Frame) -> Iterator[tuple[Model, Symbol, Site]]:
    """Each model that the frame's file registers, with its admin class."""
    program = frame.machine.program
    unit = program.units[frame.path]
    body = unit.functions.get(MODULE_BODY)
    calls: list[tuple[code.Node, str]] = [
        (one, "") for one in (program.nodes(body.body) if body else ())
    ]
    calls += [(one, name) for name, declared in unit.classes.items() for one in declared.decorators]
    for call, decorated in calls:
        if not isinstance(call, code.Call) or code.last_name(call) != "register":
            continue
        values = [frame.evaluate(one) for one in (*call.arguments, *call.keywords.values())]
        given = next((one.symbol for one in values if isinstance(one, Class)), _DEFAULT_ADMIN)
        admin = Symbol(frame.path, decorated) if decorated else given
        is_admin = code.last_name(getattr(call.callee, "owner", None)) == "site" or admin.path
        if is_admin and any("Admin" in base for base in program.symbols.library_bases(admin)):
            listed = [
                item
                for one in values
                for item in (one.items if isinstance(one, Sequence) else (one,))
            ]
            found = (
                one.model
                for one in listed
                if isinstance(one, ModelClass) and one.model.orm == DJANGO
            )
            yield from (
                (model, admin, Site(frame.path, call.line, call.end_line, admin.name))
                for model in found
            )


def change_list(frame: Frame, model: Model, symbol: Symbol, site: Site) -> None:
    program = frame.machine.program
    admin = Instance(symbol, (("model", ModelClass(model)),))
    declared = program.attribute(symbol, "list_display")
    is_foreign = any(
        not base.startswith("django.contrib.admin.") and "Admin" in base
        for base in program.symbols.library_bases(symbol)
    )
    listed = (
        views.setting(frame, admin, "list_display") if declared else Sequence((Literal("__str__"),))
    )
    queryset = frame.send(admin, "get_queryset", site, None)
    if (
        not isinstance(listed, Sequence)
        or not isinstance(queryset, Query)
        or (is_foreign and not declared)
    ):
        return
    if declared is None and program.members(symbol, "get_list_display"):
        return
    site = declared.site if declared else site
    queryset = _joined(frame, admin, queryset, listed)

    def show(row: Value) -> Value:
        for column in listed.items if isinstance(row, Row) else ():
            assert isinstance(row, Row)
            _column(frame, admin, row, column, site)
        return None

    for_each(
        frame,
        site,
        rows.sliced(queryset, None),
        show,
        note="the change list shows these for each row",
    )


def _joined(frame: Frame, admin: Instance, queryset: Query, columns: Sequence) -> Query:
    if rows.JOINED in queryset.row.loading.eager:
        return queryset  # a `select_related` of its own turns the admin's off
    program = frame.machine.program
    asked = views.setting(frame, admin, "list_select_related")
    is_given = program.attribute(admin.symbol, "list_select_related") is not None
    if program.members(admin.symbol, "get_list_select_related") or (is_given and asked is None):
        return rows.with_loading(frame, queryset, UNSURE)
    if isinstance(asked, Sequence):
        paths = frozenset(one for item in asked.items for one in rows.prefixes(text_in(item) or ""))
        return rows.with_loading(frame, queryset, Loading(paths))
    fields = (queryset.row.model.fields.get(text_in(one) or "") for one in columns.items)
    has_key = any(field and field.shape is Shape.ONE and field.column for field in fields)
    joins = has_key or asked == Literal(True)
    return rows.with_loading(frame, queryset, Loading(frozenset({rows.EVERY_KEY} if joins else ())))


def _column(frame: Frame, admin: Instance, row: Row, column: Value, site: Site) -> None:
    name = text_in(column)
    if name and name not in row.model.fields and name != "__str__":
        column = frame.member(admin, name, site)
    if isinstance(column, Function):
        as_text(frame, frame.call(column, Arguments(site, (row,))), site)
    elif name:
        value: Value = row
        for part in [name] if name.startswith("_") else name.split("__"):
            value = frame.member(value, part, site)
        as_text(
            frame,
            frame.call(value, Arguments(site)) if isinstance(value, Function) else value,
            site,
        )
