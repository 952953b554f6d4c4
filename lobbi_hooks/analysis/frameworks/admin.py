"""The admin's loops: the columns of a change list, its actions, and inlines."""

from collections.abc import Iterable, Iterator

from lobbi_hooks.analysis.frameworks import views
from lobbi_hooks.analysis.orm import rows
from lobbi_hooks.analysis.orm_interpreter.containers import as_text
from lobbi_hooks.analysis.orm_interpreter.filters import attribute_at
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import each_of, parts_of
from lobbi_hooks.analysis.orm_interpreter.loops import for_each
from lobbi_hooks.analysis.orm_interpreter.values import (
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
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import DJANGO, Model, Shape
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.python.unit import MODULE_BODY

_DEFAULT_ADMIN = Symbol("", "django.contrib.admin.ModelAdmin")
_TEXT = Literal("__str__")


def registrations(frame: Frame) -> Iterator[tuple[Model, Symbol, Site]]:
    """Each model that the frame's file registers, with its admin class."""
    for call, decorated in _register_calls(frame):
        values = [frame.evaluate(node) for node in (*call.arguments, *call.keywords.values())]
        given = next((value.symbol for value in values if isinstance(value, Class)), _DEFAULT_ADMIN)
        admin = Symbol(frame.path, decorated) if decorated else given
        is_site = ir.last_name(getattr(call.callee, "owner", None)) == "site"
        if (is_site or admin.path) and _admin_bases(frame, admin):
            site = Site(frame.path, call.line, call.end_line, admin.name)
            yield from ((model, admin, site) for model in _models_in(values))


def _register_calls(frame: Frame) -> Iterator[tuple[ir.Call, str]]:
    """With the class that each decorates, if it does."""
    program = frame.machine.program
    unit = program.units[frame.path]
    body = unit.functions.get(MODULE_BODY)
    calls = [(node, "") for node in (program.nodes(body.body) if body else ())]
    calls += [
        (decorator, name)
        for name, declared in unit.classes.items()
        for decorator in declared.decorators
    ]
    for call, decorated in calls:
        if isinstance(call, ir.Call) and ir.last_name(call) == "register":
            yield call, decorated


def _models_in(values: list[Value]) -> list[Model]:
    classes = (one for value in values for one in each_of(value))
    return [cls.model for cls in classes if isinstance(cls, ModelClass) and cls.model.orm == DJANGO]


def _admin_bases(frame: Frame, symbol: Symbol) -> list[str]:
    return [base for base in frame.machine.program.symbols.library_bases(symbol) if "Admin" in base]


def change_list(frame: Frame, model: Model, symbol: Symbol, site: Site) -> None:
    """The list, the actions on its rows, and the inlines of each row's page."""
    admin = Instance(symbol, (("model", ModelClass(model)),))
    columns = _columns(frame, admin, site)
    queryset = frame.send(admin, "get_queryset", site, None)
    if isinstance(queryset, Query) and columns:
        page = rows.sliced(_joined(frame, admin, queryset, columns), None)
        declared = frame.machine.program.attribute(symbol, "list_display")
        _show(frame, admin, page, columns.items, declared.site if declared else site)
        for action in each_of(views.setting(frame, admin, "actions")):
            _act(frame, admin, action, page, site)
    for inline in each_of(views.setting(frame, admin, "inlines")):
        if isinstance(inline, Class):
            _inline(frame, Instance(inline.symbol))


def _columns(frame: Frame, admin: Instance, site: Site) -> Sequence | None:
    program = frame.machine.program
    for listed in (
        frame.send(admin, "get_list_display", site, None),
        views.setting(frame, admin, "list_display"),
    ):
        if isinstance(listed, Sequence):
            return listed
    is_own = any(program.members(admin.symbol, one) for one in ("list_display", "get_list_display"))
    bases = _admin_bases(frame, admin.symbol)
    is_plain = all(base.startswith("django.contrib.admin.") for base in bases)
    return Sequence((_TEXT,)) if is_plain and not is_own else None


def _show(
    frame: Frame, admin: Instance, queryset: Value, columns: Iterable[Value], site: Site
) -> None:
    def show(row: Value) -> None:
        if isinstance(row, Row):
            for column in columns:
                _column(frame, admin, row, column, site)

    for_each(frame, site, queryset, show, note="the admin shows these for each row")


def _act(frame: Frame, admin: Instance, action: Value, queryset: Value, site: Site) -> None:
    if name := text_in(action):
        frame.send(admin, name, site, None, queryset)
    elif isinstance(action, Function):
        frame.call(action, Arguments(site, (admin, None, queryset)))


def _inline(frame: Frame, inline: Instance) -> None:
    """Its read-only fields. The others are inputs, and what they cost depends on their widgets."""
    program = frame.machine.program
    declared = program.attribute(inline.symbol, "readonly_fields")
    if declared is None or program.members(inline.symbol, "formset"):
        return
    columns = each_of(views.setting(frame, inline, "readonly_fields"))
    if program.members(inline.symbol, "fields"):
        shown = list(parts_of(views.setting(frame, inline, "fields")))
        columns = tuple(column for column in columns if column in shown)
    queryset = frame.send(inline, "get_queryset", declared.site, None)
    _show(frame, inline, rows.sliced(queryset, None), columns, declared.site)


def _joined(frame: Frame, admin: Instance, queryset: Query, columns: Sequence) -> Query:
    if rows.JOINED in queryset.row.loading.eager:
        return queryset  # a `select_related` of its own turns the admin's off
    program = frame.machine.program
    asked = views.setting(frame, admin, "list_select_related")
    is_given = program.attribute(admin.symbol, "list_select_related") is not None
    if program.members(admin.symbol, "get_list_select_related") or (is_given and asked is None):
        return rows.with_loading(frame, queryset, UNSURE)
    if isinstance(asked, Sequence):
        paths = frozenset(
            prefix for item in asked.items for prefix in rows.prefixes(text_in(item) or "")
        )
        return rows.with_loading(frame, queryset, Loading(paths))
    fields = (queryset.row.model.fields.get(text_in(item) or "") for item in columns.items)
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
        path = name if name.startswith("_") else name.replace("__", ".")
        as_text(frame, attribute_at(frame, row, path, site), site)
