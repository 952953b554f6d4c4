"""Pydantic models that are filled from rows, as FastAPI's response models are."""

from lobbi_hooks.analysis.flow.annotations import described
from lobbi_hooks.analysis.flow.frame import Arguments, Frame
from lobbi_hooks.analysis.flow.loops import for_each
from lobbi_hooks.analysis.flow.values import Collection, Instance, Query, Row, Table, Thing, Value
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import code

_DEEPEST = 4


def is_schema(program: Program, symbol: Symbol) -> bool:
    return program.derives_from(
        symbol, "pydantic.BaseModel", "pydantic.main.", "sqlmodel.", "ninja.Schema"
    )


def method(frame: Frame, schema: Symbol, name: str, arguments: Arguments) -> Value:
    given = (
        Table(tuple(arguments.keywords.items())) if name == "__new__" else arguments.get(0, "obj")
    )
    if name not in ("__new__", "model_validate", "from_orm"):
        return None
    validate(frame, given, Instance(schema), arguments.site)
    holding = {
        key: one
        for key, one in arguments.keywords.items()
        if isinstance(one, Query | Collection | Thing)
    }
    return Instance(schema).having(**holding)


def respond(frame: Frame, routine: code.Routine, result: Value, site: Site) -> None:
    """What a route returns goes through its `response_model`, or else its return annotation."""
    for decorator in routine.decorators:
        if isinstance(decorator, code.Call) and isinstance(decorator.callee, code.Attribute):
            given = (
                decorator.keywords.get("response_model")
                or decorator.keywords.get("response")
                or routine.returns
            )
            if given:
                validate(frame, result, described(frame.evaluate(given)), site)


def validate(frame: Frame, value: Value, shape: Value, site: Site, depth: int = 0) -> None:
    program = frame.machine.program
    if value is None or depth > _DEEPEST:
        return
    if isinstance(shape, Collection):
        note = "each item goes through the response model here"
        for_each(
            frame,
            site,
            value,
            lambda item: validate(frame, item, shape.item, site, depth + 1),
            note=note,
        )
    elif (
        isinstance(shape, Instance)
        and isinstance(value, Row | Table)
        and is_schema(program, shape.symbol)
    ):
        for name, declared in program.variables(shape.symbol).items():
            if declared.variable.annotation and not program.members(
                shape.symbol, f"resolve_{name}"
            ):
                inner = (
                    value.get(name)
                    if isinstance(value, Table)
                    else frame.member(value, name, declared.site)
                )
                wanted = Frame(frame.machine, declared.path, "").evaluate(
                    declared.variable.annotation
                )
                validate(
                    frame,
                    inner,
                    described(wanted),
                    declared.site if isinstance(value, Row) else site,
                    depth + 1,
                )
