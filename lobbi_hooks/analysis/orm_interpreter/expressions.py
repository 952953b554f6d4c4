"""Names, attributes, calls, containers and operators."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from lobbi_hooks.analysis.orm import alchemy_expressions, django_lookups
from lobbi_hooks.analysis.orm.rows import ANNOTATION, fetch, sliced
from lobbi_hooks.analysis.orm_interpreter import containers, threads, waste
from lobbi_hooks.analysis.orm_interpreter.annotations import either, subscripted
from lobbi_hooks.analysis.orm_interpreter.branches import guarded
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.guessing import guessed_call, guessed_member
from lobbi_hooks.analysis.orm_interpreter.joining import bounded, held, item_of, join_all
from lobbi_hooks.analysis.orm_interpreter.loops import loaded
from lobbi_hooks.analysis.orm_interpreter.values import (
    NOTHING,
    Absent,
    Certain,
    Class,
    Collection,
    Column,
    Conditions,
    Dictionary,
    Function,
    Instance,
    LibraryName,
    LibraryObject,
    Literal,
    Method,
    ModelClass,
    Query,
    Sequence,
    SqlText,
    Typed,
    Value,
    text_in,
)
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.languages import ir

_CACHE_WRITES = ("set", "aset", "get_or_set", "set_many", "setex")
_CONTEXT_HOOKS = ("__enter__", "__aenter__", "__exit__")
_UNTYPED = frozenset({Method, LibraryName})
_CALLED_BY_TEMPLATES = frozenset({Function, Method})
_CONTAINERS = frozenset({Sequence, Dictionary, Collection})
_EXPRESSIONS = frozenset({Column, Conditions})
_ACT_ON_UNKNOWNS = frozenset({"async", "yield", "yield from"})
_TYPES = (Class, ModelClass, LibraryName, Typed)


def _local(frame: Frame, node: ir.Local) -> Value:
    value = frame.variables.get(node.name)
    if value is None and frame.is_template:
        return frame.machine.templates.macro(frame.path, node.name)
    if frame.sources and node.name not in frame.fresh:
        return held(value)
    return value


def _global(frame: Frame, node: ir.Global) -> Value:
    if frame.is_template:
        return frame.machine.templates.helper(frame, node.name)
    return frame.machine.named(frame.path, node.name)


def _attribute(frame: Frame, node: ir.Attribute) -> Value:
    machine, line = frame.machine, node.line
    owner = machine.evaluators[type(node.owner)](frame, node.owner)
    site = Site(frame.path, line, line, frame.symbol)
    if owner is None:
        value = guessed_member(frame, node, site)
    elif type(owner) in _UNTYPED:
        value = guessed_member(frame, node, site) or machine.member(frame, owner, node.name, site)
    elif frame.is_template and type(owner) is Dictionary and node.name in dict(owner.entries):
        value = owner.get(node.name)
    else:
        value = machine.member(frame, owner, node.name, site)
    if node.calls and type(value) in _CALLED_BY_TEMPLATES:
        return frame.call(value, Arguments(site))
    return value


def _call(frame: Frame, node: ir.Call) -> Value:
    evaluators, called = frame.machine.evaluators, node.callee
    callee = evaluators[type(called)](frame, called)
    if type(called) is ir.Attribute and called.name in _CACHE_WRITES:
        frame.fills_cache |= "cache" in ir.last_name(called.owner).lower()
    values: list[Value] = []
    keywords: dict[str, Value] = {}
    is_partial = False
    for argument in node.arguments:
        value = evaluators[type(argument)](frame, argument)
        if type(argument) is not ir.Operation or argument.operator != "star":
            values.append(value)
        elif isinstance(value, Sequence):
            values += value.items
        else:
            is_partial = True
    for name, argument in node.keywords.items():
        value = evaluators[type(argument)](frame, argument)
        if name != ir.SPREAD:
            keywords[name] = value
        else:
            keywords.update(value.entries if isinstance(value, Dictionary) else ())
            is_partial |= not (isinstance(value, Dictionary) and value.is_whole)
    arguments = Arguments(
        frame.site(node.line, node.end_line), tuple(values), keywords, is_partial, node
    )
    if frame.effects and frame.effects[-1].is_lazy:
        threads.hand_over(frame, node, arguments)
    if callee is not None:
        return frame.machine.call(frame, callee, arguments)
    if len(values) == 1:
        containers.appended(frame, node, values[0])
    return guessed_call(frame, node, arguments)


def _contained(value: Value) -> Value:
    return bounded(value, 1) if type(value) in _CONTAINERS else value


def _items(frame: Frame, node: ir.Items) -> Value:
    values = tuple(map(_contained, frame.evaluate_all(node.items)))
    if ir.Operation not in map(type, node.items):
        return Sequence(values)
    stars = [type(item) is ir.Operation and item.operator == "star" for item in node.items]
    if not any(stars):
        return Sequence(values)
    parts = [
        value if star else Sequence((value,)) for value, star in zip(values, stars, strict=True)
    ]
    return containers.concatenated(parts)


def _pairs(frame: Frame, node: ir.Pairs) -> Value:
    entries: dict[str, Value] = {}
    table = Dictionary()
    for key, one in zip(node.keys, node.values, strict=True):
        name, value = text_in(frame.evaluate(key)), _contained(frame.evaluate(one))
        if name == ir.SPREAD:
            table = table.merged(value)
        elif name:
            entries[name] = value
        else:
            table = Dictionary(table.entries, None, value, is_whole=False)
    return table.merged(Dictionary(tuple(entries.items())))


def _operation(frame: Frame, node: ir.Operation) -> Value:
    if node.operator in ("and", "or"):
        values = guarded(frame, node.operands, frame.evaluate)
    else:
        values = frame.evaluate_all(node.operands)
    if not _EXPRESSIONS.isdisjoint(map(type, values)):
        return alchemy_expressions.operation(frame, node.operator, values, frame.site(node.line))
    apply = _OPERATORS.get(node.operator)
    is_moot = not any(values) and node.operator not in _ACT_ON_UNKNOWNS
    return apply(frame, node, values) if apply and not is_moot else None


def _of_library(frame: Frame, owner: LibraryName, key: Value) -> Value:
    """An entry of a registry such as `connections`, or else a generic type."""
    rows = frame.machine.libraries.of_function(f"{owner.name}.__getitem__")
    return LibraryObject(rows[0].gives) if rows and rows[0].gives else subscripted(owner, key)


def _index(frame: Frame, node: ir.Operation, values: list[Value]) -> Value:
    owner, key = values
    if owner is None:
        return None
    position = key.value if isinstance(key, Literal) and isinstance(key.value, int) else None
    if isinstance(owner, LibraryName):
        return _of_library(frame, owner, key)
    if isinstance(owner, Sequence) and position is not None:
        return owner.items[position] if position < len(owner.items) else None
    if isinstance(owner, Dictionary):
        return containers.looked_up(frame, owner, key)
    if isinstance(owner, Query | Collection | Sequence):
        if position == 0 or _is_minus_one(node.operands[1]):
            waste.measured(frame, "first", node.operands[0], owner, frame.site(node.line))
        if isinstance(owner, Query):
            fetch(frame, replace(owner, limit=1), frame.site(node.line))
        if isinstance(node.operands[1], ir.Local):
            return containers.any_item(frame, item_of(owner))
        return item_of(owner)
    if (
        isinstance(owner, LibraryObject)
        and (kind := frame.machine.libraries.kind(owner.kind))
        and kind.chained
    ):
        return owner
    if isinstance(owner, Instance) and frame.machine.program.members(owner.symbol, "__getitem__"):
        return frame.send(owner, "__getitem__", frame.site(node.line), key)
    return owner if isinstance(owner, Class) else None


def _is_minus_one(node: ir.Node) -> bool:
    return isinstance(node, ir.Operation) and node.operands == (ir.Constant(1),)


def _slice(frame: Frame, node: ir.Operation, values: list[Value]) -> Value:
    owner, _start, stop = values
    if stop == NOTHING:
        return owner
    waste.measured(frame, "few", node.operands[0], owner, frame.site(node.line))
    return sliced(owner, stop)


def _not(frame: Frame, node: ir.Operation, values: list[Value]) -> Value:
    waste.measured(frame, "test", node.operands[0], values[0], frame.site(node.line))
    loaded(frame, values[0], frame.site(node.line))
    return None


def _text(frame: Frame, node: ir.Operation, values: list[Value]) -> Value:
    for value in filter(None, values):
        containers.as_text(frame, value, frame.site(node.line))
    return values[0] if values and type(values[0]) is SqlText else None


def _add(_: Frame, __: ir.Operation, values: list[Value]) -> Value:
    left, right = values
    if isinstance(left, SqlText):
        # The rest of the statement may add any condition.
        return SqlText(
            tuple(replace(statement, searches=(), is_bounded=True) for statement in left.statements)
        )
    if isinstance(left, Sequence | Collection) or isinstance(right, Sequence | Collection):
        return containers.concatenated(values)
    return None


def _divide(_: Frame, __: ir.Operation, values: list[Value]) -> Value:
    return next((value for value in values if value == LibraryObject("file path")), None)


def _combine(_: Frame, node: ir.Operation, values: list[Value]) -> Value:
    left, right = values[0], values[-1]
    if any(isinstance(value, LibraryObject) and value.kind == django_lookups.Q for value in values):
        return django_lookups.combined(node.operator, values)
    if (isinstance(left, _TYPES) or left == NOTHING) and node.operator == "|":
        return either(*values)
    if isinstance(left, Dictionary):
        return left.merged(right)
    return django_lookups.united(left, right) if isinstance(left, Query) else None


def _compare(frame: Frame, node: ir.Operation, values: list[Value]) -> Value:
    left, right = values[0], values[-1]
    if right == NOTHING and (left == ANNOTATION or isinstance(left, Absent)):
        return Certain((node.operator == "==") == isinstance(left, Absent))
    is_membership = node.operator.endswith("in")
    if isinstance(left, Collection) and getattr(node.operands[-1], "items", None) == ():
        waste.measured(frame, "test", node.operands[0], left, frame.site(node.line))
    if is_membership:
        waste.measured(frame, "test", node.operands[-1], right, frame.site(node.line))
        loaded(frame, right, frame.site(node.line))
    options = right.items if is_membership and isinstance(right, Sequence) else (right,)
    if (
        text_in(left) is None
        or not all(map(text_in, options))
        or is_membership != isinstance(right, Sequence)
    ):
        return None
    return Certain((left in options) == (node.operator in ("==", "in")))


def _choose(frame: Frame, node: ir.Operation, values: list[Value]) -> Value:
    for value in values[:-1]:
        loaded(frame, value, frame.site(node.line))
    if node.operator == "and":
        return values[-1]
    return join_all(one for one in values if not isinstance(one, Absent))


def _enter(frame: Frame, node: ir.Operation, values: list[Value]) -> Value:
    (manager,) = values
    if isinstance(manager, Instance):
        site, members = frame.site(node.line), frame.machine.program.members
        hooks = (name for name in _CONTEXT_HOOKS if members(manager.symbol, name))
        results = [frame.send(manager, name, site) for name in hooks]
        return next(iter(results), None) or manager
    # A generator under `contextmanager` gives what it yields.
    return manager.item if isinstance(manager, Collection) else manager


def _await_rows(frame: Frame, node: ir.Operation, values: list[Value]) -> Value:
    start = len(frame.effects)
    rows = loaded(frame, values[0], frame.site(node.line))
    frame.effects[start:] = [effect.unblocking() for effect in frame.effects[start:]]
    if isinstance(source := node.operands[0], ir.Local):
        frame.variables[source.name] = held(values[0])
    return rows


def _yield(frame: Frame, node: ir.Operation, values: list[Value]) -> Value:
    value = values[0]
    if node.operator == "yield from":
        value = item_of(loaded(frame, value, frame.site(node.line)))
    frame.yielded.append(value)
    return None


_OPERATORS: dict[str, Callable[[Frame, ir.Operation, list[Value]], Value]] = {
    "index": _index,
    "slice": _slice,
    "not": _not,
    "+": _add,
    "/": _divide,
    "enter": _enter,
    "async": _await_rows,
    "star": lambda frame, node, values: loaded(frame, values[0], frame.site(node.line)),
    **dict.fromkeys(("text", "%"), _text),
    **dict.fromkeys(("|", "&", "~"), _combine),
    **dict.fromkeys(("==", "!=", "in", "not in"), _compare),
    **dict.fromkeys(("and", "or"), _choose),
    **dict.fromkeys(("yield", "yield from"), _yield),
}

EVALUATORS: dict[type, Callable[[Frame, Any], Value]] = {
    ir.Opaque: lambda _, __: None,
    ir.Constant: lambda _, node: Literal(node.value),
    ir.Sql: lambda _, node: SqlText(node.statements),
    ir.Local: _local,
    ir.Global: _global,
    ir.Attribute: _attribute,
    ir.Call: _call,
    ir.Items: _items,
    ir.Pairs: _pairs,
    ir.Operation: _operation,
}
