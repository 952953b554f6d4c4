"""Marshmallow's schemas, which read a row's attributes as they dump it."""

from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import source_of
from lobbi_hooks.analysis.orm_interpreter.loops import for_each
from lobbi_hooks.analysis.orm_interpreter.values import (
    Class,
    Collection,
    Instance,
    Literal,
    Query,
    Row,
    Sequence,
    Value,
    text_in,
)
from lobbi_hooks.analysis.program import Declaration, Program, Site
from lobbi_hooks.analysis.schema.model import Shape
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import Node

METHODS = ("__new__", "dump", "dumps", "jsonify")

_FLASK_BASES = ("Schema", "SQLAlchemySchema", "SQLAlchemyAutoSchema", "ModelSchema")
_YES = ir.Constant(True)
_DEEPEST = 3


def is_schema(program: Program, symbol: Symbol) -> bool:
    if program.derives_from(symbol, "marshmallow", "flask_marshmallow."):
        return True
    return any(
        ir.last_name(program.follow(ancestor.path, base.owner)[1]) == "Marshmallow"
        for ancestor in program.symbols.lineage(symbol)
        for base in getattr(program.class_body(ancestor), "bases", ())
        if isinstance(base, ir.Attribute) and base.name in _FLASK_BASES
    )


def method(frame: Frame, schema: Instance, name: str, arguments: Arguments) -> Value:
    if name == "__new__":
        return _configured(schema.symbol, arguments.keywords)
    given = arguments.get(0, "obj")
    _dump(frame, schema, given, arguments.site, 0)
    return Collection(None, source_of(given)) if source_of(given) else None


def _configured(symbol: Symbol, options: dict[str, Value]) -> Instance:
    """A choice of fields that is unknown is kept as one that is no list."""
    chosen = {key: options[key] or Literal("") for key in ("only", "exclude") if key in options}
    return Instance(symbol).having(**chosen)


def _dump(frame: Frame, schema: Instance, value: Value, site: Site, depth: int) -> None:
    if isinstance(value, Query | Collection):
        note = "each item goes through the schema here"
        for_each(frame, site, value, lambda one: _dump(frame, schema, one, site, depth), note=note)
    elif isinstance(value, Row) and depth <= _DEEPEST:
        for name, declared in _fields(frame.machine.program, schema, value).items():
            _dump_field(frame, schema, value, name, declared, depth)


def _dump_field(
    frame: Frame, schema: Instance, row: Row, name: str, declared: Declaration, depth: int
) -> None:
    call, site = declared.value, declared.site
    if not isinstance(call, ir.Call):
        frame.member(row, name, site)
        return
    scope, first = Frame(frame.machine, declared.path, ""), ir.argument(call, 0, "serialize")
    if ir.last_name(call) == "Method":
        frame.send(schema, ir.text(first) or "", site, row)
    elif ir.last_name(call) == "Function":
        frame.call(scope.evaluate(first or ir.OPAQUE), Arguments(site, (row,)))
    else:
        value: Value = row
        for step in (ir.text(call.keywords.get("attribute")) or name).split("."):
            value = frame.member(value, step, site)
        if inner := _nested(scope, call):
            _dump(frame, inner, value, site, depth + 1)


def _nested(scope: Frame, call: ir.Call) -> Instance | None:
    """The schema in `Nested(schema)` or `List(Nested(schema))`."""
    first = ir.argument(call, 0, "nested")
    if ir.last_name(call) == "List" and isinstance(first, ir.Call):
        return _nested(scope, first)
    if ir.last_name(call) != "Nested" or first is None:
        return None
    found = _named(scope.machine.program, first) or scope.evaluate(first)
    if isinstance(first, ir.Routine):
        found = scope.call(found, Arguments(scope.site(call.line)))
    if isinstance(found, Class):
        options = {key: scope.evaluate(node) for key, node in call.keywords.items()}
        return _configured(found.symbol, options)
    return found if isinstance(found, Instance) else None


def _named(program: Program, node: Node) -> Class | None:
    name = ir.text(node)
    namesakes = [symbol for symbol, _ in program.classes() if symbol.name == name] if name else []
    return Class(namesakes[0]) if len(namesakes) == 1 else None


def _fields(program: Program, schema: Instance, row: Row) -> dict[str, Declaration]:
    """The fields that are dumped; none if a constructor or an unknown list may choose them."""
    symbol, only, exclude = schema.symbol, schema.get("only"), schema.get("exclude")
    if program.members(symbol, "__init__") or Literal("") in (only, exclude):
        return {}
    found = _declared_fields(program, symbol, row)
    left_out = {*_names(exclude), *_listed(program, symbol, "exclude")}
    left_out.update(_listed(program, symbol, "load_only"))
    kept = {name.partition(".")[0] for name in _names(only)} if only else found.keys()
    return {
        name: declaration
        for name, declaration in found.items()
        if name in kept and name not in left_out
    }


def _declared_fields(program: Program, symbol: Symbol, row: Row) -> dict[str, Declaration]:
    calls = {
        name: variable
        for name, variable in program.variables(symbol).items()
        if isinstance(variable.value, ir.Call)
    }
    found = _listed(program, symbol, "additional")
    automatic = program.meta(symbol, "include_relationships")
    if automatic and automatic.value == _YES:
        relations = (
            name for name, field in row.model.fields.items() if field.shape is not Shape.COLUMN
        )
        found |= dict.fromkeys(relations, automatic)
    if program.meta(symbol, "fields"):
        listed = _listed(program, symbol, "fields")
        found = {name: calls.get(name, declaration) for name, declaration in listed.items()}
    else:
        found |= calls
    return {
        n: declaration
        for n, declaration in found.items()
        if "load_only" not in _options(declaration.value)
    }


def _options(node: Node) -> dict[str, Node]:
    return node.keywords if isinstance(node, ir.Call) else {}


def _listed(program: Program, symbol: Symbol, option: str) -> dict[str, Declaration]:
    declared = program.meta(symbol, option)
    return (
        dict.fromkeys(program.strings(declared.path, declared.value), declared) if declared else {}
    )


def _names(value: Value) -> list[str]:
    return list(filter(None, map(text_in, value.items))) if isinstance(value, Sequence) else []
