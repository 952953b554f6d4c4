"""DRF's serializers: which fields of a row each one reads."""

from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.flow.containers import as_text
from lobbi_hooks.analysis.flow.effects import Summary, condensed
from lobbi_hooks.analysis.flow.frame import Arguments, Frame
from lobbi_hooks.analysis.flow.joining import essence
from lobbi_hooks.analysis.flow.loops import for_each
from lobbi_hooks.analysis.flow.values import Function, Instance, Literal, Method, Row, Value
from lobbi_hooks.analysis.program import Declaration, Program, Site
from lobbi_hooks.analysis.schema.model import Field, Shape
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import code

_TRUE = code.Constant(True)
_KEY_ONLY = ("PrimaryKeyRelatedField", "HyperlinkedRelatedField")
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
        summary = machine.once(bare.symbol, essence(row), lambda: _represent(frame, bare, row))
        machine.seen.calls[frame.place].add((bare.symbol.path, bare.symbol.name))
        frame.effects += [
            replace(one, guards=one.guards + frame.guards)
            for one in (summary.effects if summary else ())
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

    if many:
        for_each(
            frame,
            site,
            frame.send(value, "all", site) if getattr(value, "state", "") == "manager" else value,
            show,
            note=_NOTE,
        )
    else:
        show(value)


def _represent(caller: Frame, serializer: Instance, row: Row) -> Summary:
    program, symbol = caller.machine.program, serializer.symbol
    frame = Frame(caller.machine, symbol.path, symbol.name)
    declared = {
        name: one
        for name, one in program.variables(symbol).items()
        if isinstance(one.value, code.Call) and not name.startswith("_")
    }
    depth = program.meta(symbol, "depth")
    for name, site in _field_names(program, symbol, row, declared):
        if name in declared:
            _declared_field(frame, serializer, row, name, declared[name])
        else:
            _model_field(
                frame, row, name, site, nested=bool(depth and depth.value != code.Constant(0))
            )
    constructors = (program.routine(one) for one in program.members(symbol, "__init__"))
    is_dynamic = any(program.members(symbol, name) for name in _DYNAMIC) or any(
        one and b"fields" in one.body for one in constructors
    )
    is_dynamic |= any(
        not base.startswith(("rest_framework.", "builtins.", "typing."))
        for base in program.symbols.library_bases(symbol)
    )
    factor = _UNSURE_OF_FIELDS if is_dynamic else 1.0
    return Summary(
        None, condensed(replace(one, certainty=one.certainty * factor) for one in frame.effects)
    )


def _field_names(
    program: Program, symbol: Symbol, row: Row, declared: dict[str, Declaration]
) -> Iterator[tuple[str, Site]]:
    listed, excluded = program.meta(symbol, "fields"), program.meta(symbol, "exclude")
    option = listed or excluded
    if option is None:
        yield from ((name, one.site) for name, one in declared.items())
        return
    names = program.strings(option.path, option.value)
    if option is excluded or code.text(option.value) == "__all__":
        own = (name for name, field in row.model.fields.items() if _is_forward(row, field))
        names = [name for name in dict.fromkeys([*declared, *own]) if name not in names]
    hidden = _write_only(program.meta(symbol, "extra_kwargs"))
    yield from ((name, option.site) for name in names if name not in hidden)


def _is_forward(row: Row, field: Field) -> bool:
    """Declared on this model, as `__all__` requires."""
    return bool(field.table) and (
        bool(field.column) or (field.shape is Shape.MANY and not field.is_generic)
    )


def _write_only(options: Declaration | None) -> set[str | None]:
    pairs = options.value if options else None
    if not isinstance(pairs, code.Pairs):
        return set()
    return {
        code.text(key)
        for key, value in zip(pairs.keys, pairs.values, strict=True)
        if isinstance(value, code.Pairs) and code.Constant("write_only") in value.keys
    }


def _model_field(frame: Frame, row: Row, name: str, site: Site, *, nested: bool) -> None:
    field = row.model.fields.get(name)
    if field and field.shape is Shape.ONE and field.column and not nested:
        return  # sent as its key
    value = _read(frame, row, name, site)
    if field and field.shape is Shape.MANY:
        for_each(frame, site, frame.send(value, "all", site), lambda _: None)


def _read(frame: Frame, value: Value, source: str, site: Site) -> Value:
    for name in source.split(".") if source != "*" else ():
        value = frame.member(value, name, site)
        if isinstance(value, Function | Method):
            value = frame.call(value, Arguments(site))
    return value


def _declared_field(
    frame: Frame, serializer: Instance, row: Row, name: str, declared: Declaration
) -> None:
    call, program, site = declared.value, frame.machine.program, declared.site
    assert isinstance(call, code.Call)
    symbol = program.symbol_of(declared.path, call.callee)
    kinds = (
        [base.rpartition(".")[2] for base in program.symbols.library_bases(symbol)]
        if symbol
        else []
    )
    source = code.text(call.keywords.get("source", code.Constant(name)))
    if (
        symbol is None
        or source is None
        or call.keywords.get("write_only") == _TRUE
        or "HiddenField" in kinds
    ):
        return
    if "SerializerMethodField" in kinds:
        getter = code.text(code.argument(call, 0, "method_name")) or f"get_{name}"
        frame.send(serializer, getter, site, row)
        return
    if "HyperlinkedIdentityField" in kinds or program.members(symbol, "get_attribute"):
        return
    many = call.keywords.get("many") == _TRUE
    is_key = any(kind in _KEY_ONLY for kind in kinds) and "lookup_field" not in call.keywords
    if is_key and not many and not program.members(symbol, "use_pk_only_optimization"):
        _read(frame, row, source.rpartition(".")[0] or "*", site)
        return
    value = _read(frame, row, source, site)
    if symbol.path:
        _show(frame, Instance(symbol), value, site, many=many)
    elif many:
        is_text = "StringRelatedField" in kinds
        for_each(
            frame,
            site,
            frame.send(value, "all", site),
            lambda item: as_text(frame, item if is_text else None, site),
            note=_NOTE,
        )
    elif "StringRelatedField" in kinds or "CharField" in kinds:
        as_text(frame, value, site)
