"""A model class as a value: its managers, and the ways in which code finds it."""

import re

from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.values import (
    ANY_CONDITION,
    Column,
    LibraryObject,
    ModelClass,
    Query,
    Row,
    Value,
    text_in,
)
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.schema.model import DJANGO, Model, Shape
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import Node

RELATION = "relation"
"""The kind of `Book.tags`. Its `inner` is its `through` model."""

_SCOPING = r"Scope|Tenant|Site"
_DEFAULT_MANAGERS = ("_default_manager", "objects")


def member(frame: Frame, model: Model, name: str, site: Site) -> Value:
    if model.orm != DJANGO:
        if name == "query":
            return Query(Row(model, origin=site), session=LibraryObject("session"))
        if name in model.fields:
            return Column(model, model.fields[name])
        return ModelClass(model) if name in ("c", "columns", "__table__") else None
    if name in model.managers or name in (*_DEFAULT_MANAGERS, "_base_manager"):
        return manager(frame.machine.program, model, name, site)
    if (field := model.fields.get(name)) and field.shape is Shape.MANY:
        return LibraryObject(RELATION, ModelClass(frame.machine.schema.through(model, field)))
    return None


def manager(program: Program, model: Model, name: str, site: Site) -> Query:
    declaration = model.managers.get(name)
    if name == "_default_manager":
        declaration = next(iter(model.managers.values()), None)
    named = list(_symbols_in(program, declaration.path, declaration.value)) if declaration else []
    classes = tuple(symbol for symbol in named if program.class_body(symbol))
    # Such a manager of a library's adds conditions of its own.
    is_foreign = any(not symbol.path and re.search(_SCOPING, symbol.name) for symbol in named)
    return Query(
        Row(model, origin=site), "manager", classes, (ANY_CONDITION,) if is_foreign else ()
    )


def _symbols_in(program: Program, path: str, node: Node, depth: int = 0) -> list[Symbol]:
    """The classes in `Manager.from_queryset(Orders)()`, `Orders.as_manager()` and their like."""
    if isinstance(node, ir.Call):
        parts = [node.callee, *node.arguments, *node.keywords.values()]
        return [one for part in parts for one in _symbols_in(program, path, part, depth)]
    if isinstance(node, ir.Attribute) and node.name in ("as_manager", "from_queryset"):
        return _symbols_in(program, path, node.owner, depth)
    symbol = program.symbol_of(path, node)
    if symbol is None or depth > 3:
        return []
    if declaration := program.declaration(symbol):
        return _symbols_in(program, declaration.path, declaration.value, depth + 1)
    made = (
        base
        for base in getattr(program.class_body(symbol), "bases", ())
        if isinstance(base, ir.Call)
    )
    return [
        symbol,
        *(one for base in made for one in _symbols_in(program, symbol.path, base, depth + 1)),
    ]


def is_queryset_class(program: Program, symbol: Symbol) -> bool:
    return any(base.endswith("QuerySet") for base in program.symbols.library_bases(symbol))


def looked_up(frame: Frame, function: str, arguments: Arguments) -> Value:
    """What `get_model()`, `get_user_model()` or `get_class()` gives, whoever defines them."""
    if function == "get_class":
        return _loaded_class(frame, arguments.texts() or [])
    if function not in ("get_model", "get_user_model"):
        return None
    texts = [text_in(value) for value in arguments.values[:2]]
    words = [text for text in texts if text is not None]
    model = frame.machine.schema.looked_up(function, *(words if words == texts else ()))
    return ModelClass(model) if model else None


def _loaded_class(frame: Frame, words: list[str]) -> Value:
    """`get_class("basket.forms", "Line")` names its module by the end of the path."""
    if len(words) != 2:
        return None
    tail, program = f"/{words[0].replace('.', '/')}.py", frame.machine.program
    symbols = (Symbol(path, words[1]) for path in program.units if f"/{path}".endswith(tail))
    found = [symbol for symbol in symbols if program.class_body(symbol)]
    return frame.machine.value_of(found[0]) if len(found) == 1 else None
