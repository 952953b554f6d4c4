"""Pydantic models that are filled from rows, as FastAPI's response models are."""

from lobbi_hooks.analysis.orm_interpreter.annotations import described
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import source_of
from lobbi_hooks.analysis.orm_interpreter.library_calls import TYPE_ADAPTER
from lobbi_hooks.analysis.orm_interpreter.loops import for_each
from lobbi_hooks.analysis.orm_interpreter.values import (
    Class,
    Collection,
    Dictionary,
    Instance,
    LibraryObject,
    Query,
    Row,
    Value,
)
from lobbi_hooks.analysis.program import Declaration, Program, Site
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import Node

_BASES = ("pydantic.BaseModel", "pydantic.main.", "sqlmodel.", "ninja.Schema", TYPE_ADAPTER)
_DEEPEST = 4
_PARAMETER = "[]"
"""The attribute under which `Page[Book]` keeps `Book`."""


def is_schema(program: Program, symbol: Symbol) -> bool:
    return program.derives_from(symbol, *_BASES)


def method(frame: Frame, owner: Instance | Class, name: str, arguments: Arguments) -> Value:
    given, made = arguments.get(0, "obj"), Instance(owner.symbol)
    if name == "validate_python" and isinstance(owner, Instance):
        _validate(frame, given, owner.get("shape"), arguments.site)
        return Collection(None, source_of(given)) if source_of(given) else None
    if name in ("model_validate", "from_orm"):
        _validate(frame, given, made, arguments.site)
        return made
    if name != "__new__":
        return None
    fields = arguments.keywords
    _validate(frame, Dictionary(tuple(fields.items())), made, arguments.site)
    return made.having(
        **{
            key: field
            for key, field in fields.items()
            if isinstance(field, Query | Collection | LibraryObject)
        }
    )


def respond(frame: Frame, routine: ir.Routine, result: Value, site: Site) -> None:
    """What a route returns goes through its `response_model`, or else its return annotation."""
    for decorator in routine.decorators:
        if isinstance(decorator, ir.Call) and isinstance(decorator.callee, ir.Attribute):
            options = decorator.keywords
            if given := options.get("response_model") or options.get("response") or routine.returns:
                _validate(frame, result, _shape(frame, given), site)


def _shape(frame: Frame, annotation: Node) -> Value:
    shape = described(frame.evaluate(annotation))
    is_generic = isinstance(annotation, ir.Operation) and annotation.operator == "index"
    if isinstance(shape, Instance) and isinstance(annotation, ir.Operation) and is_generic:
        key = annotation.operands[1]
        first = key.items[0] if isinstance(key, ir.Items) and key.items else key
        return shape.having(**{_PARAMETER: described(frame.evaluate(first))})
    return shape


def _validate(frame: Frame, value: Value, shape: Value, site: Site, depth: int = 0) -> None:
    if value is None or depth > _DEEPEST:
        return
    if isinstance(shape, Collection):
        for_each(
            frame,
            site,
            value,
            lambda item: _validate(frame, item, shape.item, site, depth + 1),
            note="each item goes through the response model here",
        )
    elif isinstance(shape, Instance) and isinstance(value, Row | Dictionary):
        for name, declared, wanted in _fields(frame, shape):
            if isinstance(value, Row):
                inner = frame.member(value, name, declared.site)
                _validate(frame, inner, wanted, declared.site, depth + 1)
            else:
                _validate(frame, value.get(name), wanted, site, depth + 1)


def _fields(frame: Frame, shape: Instance) -> list[tuple[str, Declaration, Value]]:
    """For each field of a schema: the attribute that it reads, its declaration and its shape."""
    program, found = frame.machine.program, []
    variables = program.variables(shape.symbol) if is_schema(program, shape.symbol) else {}
    for name, declared in variables.items():
        annotation = declared.variable.annotation
        if annotation and not program.members(shape.symbol, f"resolve_{name}"):
            wanted = _shape(Frame(frame.machine, declared.path, ""), annotation)
            if wanted == Collection(None):
                wanted = Collection(shape.get(_PARAMETER))
            options = getattr(declared.value, "keywords", {})
            alias = ir.text(options.get("validation_alias"))
            found.append((alias or name, declared, wanted))
    return found
