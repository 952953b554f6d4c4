"""DRF's serializers: which fields of a row each one reads."""

from collections.abc import Callable

from msgspec.structs import replace

from lobbi_hooks.analysis.orm_interpreter.containers import as_text
from lobbi_hooks.analysis.orm_interpreter.effects import Summary, condensed
from lobbi_hooks.analysis.orm_interpreter.filters import attribute_at
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import context_key, unsure
from lobbi_hooks.analysis.orm_interpreter.loops import for_each
from lobbi_hooks.analysis.orm_interpreter.values import (
    Dictionary,
    Instance,
    Literal,
    Query,
    Row,
    Value,
    text_in,
)
from lobbi_hooks.analysis.program import Declaration, Program, Site
from lobbi_hooks.analysis.schema.django_fields import constructor_mentions
from lobbi_hooks.analysis.schema.model import Shape
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir

_TRUE = ir.Constant(True)
_KEY_ONLY = ("PrimaryKeyRelatedField", "HyperlinkedRelatedField")
_READ_NOTHING = ("HiddenField", "HyperlinkedIdentityField")
_LISTS = ("ListField", "ManyRelatedField", "TagListSerializerField")
_KEEP_FIELDS = ("rest_framework.", "taggit.", "builtins.", "typing.")
_DEEPEST = 3
_DYNAMIC = ("get_fields", "get_field_names", "fields")
_UNSURE_OF_FIELDS = 0.7
_NOTE = "serialized one by one here"


def is_serializer(program: Program, symbol: Symbol) -> bool:
    return any(
        base.startswith("rest_") and base.endswith("Serializer")
        for base in program.symbols.library_bases(symbol)
    )


def method(frame: Frame, serializer: Instance, name: str, arguments: Arguments) -> Value:
    if name == "__new__":
        return serializer.having(
            instance=arguments.get(0, "instance"), many=arguments.keywords.get("many")
        )
    row = arguments.get(0, "instance")
    if name == "to_representation" and isinstance(row, Row):
        bare, machine = Instance(serializer.symbol), frame.machine
        summary = machine.once(bare.symbol, context_key(row), lambda: _represent(frame, bare, row))
        machine.seen.calls[frame.place].add((bare.symbol.path, bare.symbol.name))
        frame.effects += [
            replace(effect, guards=effect.guards + frame.guards)
            for effect in (summary.effects if summary else ())
        ]
    return None


def data(frame: Frame, serializer: Instance, site: Site) -> Value:
    """Its value is what was serialized, so that a handler can be seen to send it."""
    shown = serializer.get("instance")
    _show(
        frame,
        Instance(serializer.symbol),
        shown,
        site,
        many=serializer.get("many") == Literal(True),
    )
    return shown


def _show(frame: Frame, field: Instance, value: Value, site: Site, *, many: bool) -> None:
    def show(item: Value) -> Value:
        return frame.send(field, "to_representation", site, item) if item else None

    if not many:
        show(value)
    elif frame.machine.program.meta(field.symbol, "list_serializer_class"):
        _each(frame, unsure(value), site, show)  # it may load for all rows at once
    else:
        _each(frame, value, site, show)


def _each(frame: Frame, value: Value, site: Site, show: Callable[[Value], Value]) -> None:
    is_manager = isinstance(value, Query) and value.state == "manager"
    for_each(frame, site, frame.send(value, "all", site) if is_manager else value, show, note=_NOTE)


def _represent(caller: Frame, serializer: Instance, row: Row) -> Summary:
    program, symbol = caller.machine.program, serializer.symbol
    frame = Frame(caller.machine, symbol.path, symbol.name)
    declared = {
        name: variable
        for name, variable in program.variables(symbol).items()
        if isinstance(variable.value, ir.Call) and not name.startswith("_")
    }
    options = _extra_options(frame, symbol)
    for name, site in _field_names(program, symbol, row, declared):
        extra = options.get(name, Dictionary())
        if name in declared:
            _declared_field(frame, serializer, row, name, declared[name])
        elif extra.get("write_only") != Literal(True):
            source = text_in(extra.get("source")) or name
            _model_field(frame, row, source, site, _depth(program, symbol))
    factor = _UNSURE_OF_FIELDS if _chooses_fields(program, symbol) else 1.0
    effects = [replace(effect, certainty=effect.certainty * factor) for effect in frame.effects]
    return Summary(None, condensed(effects))


def _chooses_fields(program: Program, symbol: Symbol) -> bool:
    """Whether it may drop some of its fields as it runs."""
    bases = program.symbols.library_bases(symbol)
    return (
        any(program.members(symbol, name) for name in _DYNAMIC)
        or constructor_mentions(program, symbol, "fields")
        or not all(base.startswith(_KEEP_FIELDS) for base in bases)
    )


def _depth(program: Program, symbol: Symbol) -> int:
    declared = program.meta(symbol, "depth")
    depth = program.constant(declared.path, declared.value) if declared else 0
    return min(depth, _DEEPEST) if isinstance(depth, int) else 1


def _extra_options(frame: Frame, symbol: Symbol) -> dict[str, Dictionary]:
    declared = frame.machine.program.meta(symbol, "extra_kwargs")
    options = frame.machine.declared(declared) if declared else None
    entries = options.entries if isinstance(options, Dictionary) else ()
    return {name: value for name, value in entries if isinstance(value, Dictionary)}


def _field_names(
    program: Program, symbol: Symbol, row: Row, declared: dict[str, Declaration]
) -> list[tuple[str, Site]]:
    listed, excluded = program.meta(symbol, "fields"), program.meta(symbol, "exclude")
    option = listed or excluded
    if option is None:
        return [(name, declaration.site) for name, declaration in declared.items()]
    names = program.strings(option.path, option.value)
    if option is excluded or ir.text(option.value) == "__all__":
        names = [
            name for name in dict.fromkeys([*declared, *_own_fields(row)]) if name not in names
        ]
    return [(name, option.site) for name in names]


def _own_fields(row: Row) -> list[str]:
    """Those that `__all__` stands for."""
    return [
        name for name, field in row.model.fields.items() if field.column or field.is_many_to_many
    ]


def _model_field(frame: Frame, row: Row, name: str, site: Site, depth: int) -> None:
    def nest(related: Value) -> None:
        if depth and isinstance(related, Row):
            for inner in _own_fields(related):
                _model_field(frame, related, inner, site, depth - 1)

    field = row.model.fields.get(name)
    if field and field.shape is Shape.MANY:
        _each(frame, frame.member(row, name, site), site, nest)
    elif depth or not (field and field.shape is Shape.ONE and field.column):  # or sent as its key
        nest(attribute_at(frame, row, name, site))


def _declared_field(
    frame: Frame, serializer: Instance, row: Row, name: str, declared: Declaration
) -> None:
    call, program, site = declared.value, frame.machine.program, declared.site
    assert isinstance(call, ir.Call)
    symbol = program.symbol_of(declared.path, call.callee)
    source = ir.text(call.keywords.get("source", ir.Constant(name)))
    if symbol is None or source is None or call.keywords.get("write_only") == _TRUE:
        return
    kinds = _kinds(program, symbol)
    if "SerializerMethodField" in kinds:
        getter = ir.text(ir.argument(call, 0, "method_name")) or f"get_{name}"
        frame.send(serializer, getter, site, row)
    elif _reads_key_only(program, symbol, call):
        attribute_at(frame, row, source.rpartition(".")[0], site)
    elif kinds.isdisjoint(_READ_NOTHING) and not program.members(symbol, "get_attribute"):
        value = attribute_at(frame, row, source.removeprefix("*"), site)
        _send(frame, declared, call, value)


def _kinds(program: Program, field: Symbol) -> set[str]:
    return {base.rpartition(".")[2] for base in program.symbols.library_bases(field)}


def _reads_key_only(program: Program, field: Symbol, call: ir.Call) -> bool:
    return (
        not _kinds(program, field).isdisjoint(_KEY_ONLY)
        and "lookup_field" not in call.keywords
        and call.keywords.get("many") != _TRUE
        and not program.members(field, "use_pk_only_optimization")
    )


def _send(frame: Frame, declared: Declaration, call: ir.Call, value: Value) -> None:
    """What the field that `call` makes does with its value."""
    program, site = frame.machine.program, declared.site
    symbol, child = program.symbol_of(declared.path, call.callee), call.keywords.get("child")
    many = call.keywords.get("many") == _TRUE
    if symbol is None:
        return

    def show(item: Value) -> None:
        if isinstance(child, ir.Call):
            _send(frame, declared, child, item)
        elif slug := ir.text(call.keywords.get("slug_field")):
            attribute_at(frame, item, slug.replace("__", "."), site)
        elif symbol.name.endswith(("StringRelatedField", "CharField")):
            as_text(frame, item, site)

    is_list = not _kinds(program, symbol).isdisjoint(_LISTS)
    if symbol.path and (not is_list or program.members(symbol, "to_representation")):
        _show(frame, Instance(symbol), value, site, many=many)
    elif many or child or is_list:
        _each(frame, value, site, show)
    else:
        show(value)
