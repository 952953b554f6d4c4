"""Assignments, branches and loops."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from msgspec.structs import replace

from lobbi_hooks.analysis.flow import waste
from lobbi_hooks.analysis.flow.annotations import described
from lobbi_hooks.analysis.flow.effects import Effect
from lobbi_hooks.analysis.flow.frame import Frame
from lobbi_hooks.analysis.flow.joining import (
    essence,
    held,
    item_of,
    join,
    join_all,
    size_of,
    source_of,
    with_rows,
)
from lobbi_hooks.analysis.flow.loops import HANDFUL, for_each, loaded, settle
from lobbi_hooks.analysis.flow.values import (
    NOTHING,
    AnyOf,
    Certain,
    Class,
    Closure,
    Collection,
    Instance,
    Method,
    Query,
    Row,
    Sequence,
    Table,
    Thing,
    Value,
    text_in,
)
from lobbi_hooks.languages import code
from lobbi_hooks.languages.code import Node

Result = TypeVar("Result")

_BATCHING = re.compile(
    r"chunk|batch|grouper|partition|paginat|(^|_)pages?(_|$)|retr(y|ies)|attempt"
)
_AMOUNTS = ("quantity", "amount", "count", "days", "months")


def annotated(frame: Frame, value: Value, annotation: Node | None) -> Value:
    """The value or, where it says little, what its annotation describes."""
    is_vague = (
        value is None
        or isinstance(value, AnyOf)
        or value in (NOTHING, Sequence(()), Table(), Collection(None))
    )
    return (described(frame.evaluate(annotation)) or value) if annotation and is_vague else value


def _assign(frame: Frame, node: code.Assign) -> Value:
    value = annotated(frame, frame.evaluate(node.value), node.annotation)
    store(frame, node.target, value)
    return value


def store(frame: Frame, target: Node, value: Value) -> None:
    match target:
        case code.Local(name):
            frame.variables[name] = value
            frame.fresh.add(name)
        case code.Items(items):
            is_aligned = isinstance(value, Sequence) and len(value.items) >= len(items)
            for position, item in enumerate(items):
                part = value.items[position] if isinstance(value, Sequence) and is_aligned else None
                store(frame, item, item_of(value) if isinstance(value, Collection) else part)
        case code.Attribute(code.Local(owner), name):
            frame.variables[owner] = _with_attribute(frame.variables.get(owner), name, value)
        case code.Operation("index", (code.Local(owner), key)):
            frame.variables[owner] = with_entry(
                frame.variables.get(owner), frame.evaluate(key), value
            )


def _with_attribute(owner: Value, name: str, value: Value) -> Value:
    if isinstance(owner, Instance):
        kept = essence(held(value))
        return owner.having(**{name: kept}) if kept or owner.get(name) else owner
    if isinstance(owner, Row) and name in owner.model.fields:
        return replace(owner, loading=replace(owner.loading, eager=owner.loading.eager | {name}))
    return owner


def with_entry(table: Value, key: Value, value: Value) -> Value:
    name = text_in(key)
    if table is None and name and value is not None:
        table = Table(is_whole=False)
    if not isinstance(table, Table):
        return table
    if name:
        return table.merged(Table(((name, value),)))
    return Table(table.entries, key or table.key, value or table.value, is_whole=False)


def guarded(
    frame: Frame, operands: tuple[Node, ...], evaluate: Callable[[Node], Result]
) -> list[Result]:
    """The operands of `and` or `or`, of which only the first is sure to be evaluated."""
    results = [evaluate(operands[0])]
    frame.guards += 1
    results += [evaluate(one) for one in operands[1:]]
    frame.guards -= 1
    return results


def truth(frame: Frame, test: Node, line: int) -> bool | None:
    """Evaluate a condition. Its result is None unless it is certain."""
    if isinstance(test, code.Operation) and test.operator in ("and", "or"):
        results = guarded(frame, test.operands, lambda one: truth(frame, one, line))
        deciding = test.operator == "or"
        return deciding if deciding in results else None if None in results else not deciding
    if isinstance(test, code.Operation) and test.operator == "not":
        inner = truth(frame, test.operands[0], line)
        return None if inner is None else not inner
    value = frame.evaluate(test)
    if isinstance(value, Query | Collection):
        waste.measured(frame, "test", test, value, frame.site(line))
        loaded(frame, value, frame.site(line))
        _hold(frame, test)
    return value.value if isinstance(value, Certain) else None


def _hold(frame: Frame, node: Node) -> None:
    if isinstance(node, code.Local) and node.name in frame.variables:
        frame.variables[node.name] = held(frame.variables[node.name])


def _branch(frame: Frame, node: code.Branch) -> Value:
    certain = truth(frame, node.test, node.line)
    if certain is not None:
        return frame.run(node.then if certain else node.otherwise)
    before, start, fresh = frame.variables, len(frame.effects), frozenset(frame.fresh)
    outcomes = [_alternative(frame, node.then, before)]
    if len(frame.effects) > start and (_flushes(node) or _fills_cache(frame, node, fresh)):
        settle(frame, start)
    outcomes.append(
        _alternative(frame, node.otherwise, before) if node.otherwise else (before, "", None)
    )
    # What follows an early `return` or `continue` is as conditional as an `else`.
    frame.guards += any(leaving in ("return", "continue") for _, leaving, _ in outcomes)
    return _merge(frame, outcomes)


_Outcome = tuple[dict[str, Value], str, Value]
"""The variables after a block, how it left, and its value."""


def _alternative(frame: Frame, block: tuple[Node, ...], before: dict[str, Value]) -> _Outcome:
    frame.variables, start = before.copy(), len(frame.effects)
    guards, frame.guards = frame.guards, frame.guards + 1
    value = frame.run(block)
    frame.guards = guards
    leaving, frame.leaving = frame.leaving, ""
    if leaving in ("raise", "break") or (leaving == "return" and frame.sources):
        settle(frame, start)
    return frame.variables, leaving, value


def _merge(frame: Frame, outcomes: list[_Outcome]) -> Value:
    going_on = [one for one in outcomes if one[1] not in ("return", "raise")] or outcomes
    frame.variables = variables = going_on[0][0]
    for other, _, _ in going_on[1:]:
        for name, value in other.items():
            if variables.setdefault(name, value) is not value:
                variables[name] = join(variables[name], value)
    ways = {leaving for _, leaving, _ in outcomes}
    frame.leaving = (
        "" if "" in ways else min(ways, key=("continue", "break", "return", "raise").index)
    )
    return join_all(value for _, _, value in going_on)


def _flushes(node: code.Branch) -> bool:
    """`if len(batch) >= size:` with the batch then emptied, and `if done % size == 0:`."""
    match node.test:
        case code.Operation("==" | "not", (code.Operation("%", (_, step)), *_)):
            return step != code.Constant(2)
        case code.Operation("<" | "==", (code.Call(code.Global("builtins.len"), (batch,)), _)):
            return any(_emptied(one) == code.last_name(batch) for one in node.then)
    return False


def _emptied(node: Node) -> str | None:
    match node:
        case code.Assign(target) | code.Call(code.Attribute(target, "clear")):
            return code.last_name(target)
    return None


def _fills_cache(frame: Frame, node: code.Branch, fresh: frozenset[str]) -> bool:
    """`if key not in cache: cache[key] = ...`, and its forms with an attribute or a variable."""
    if isinstance(frame.receiver, Row) and frame.receiver.turn:
        return False  # each row has a cache of its own
    tested = set(_names_in(node.test))
    for assignment in (one for one in node.then if isinstance(one, code.Assign)):
        target = assignment.target
        if isinstance(target, code.Operation) and code.last_name(target.operands[0]) in tested:
            return True
        is_kept = not isinstance(target, code.Local) or (frame.sources and target.name not in fresh)
        if is_kept and code.last_name(target) in tested and _tests_absence(node.test):
            return True
    return False


def _tests_absence(test: Node) -> bool:
    return isinstance(test, code.Operation) and (
        test.operator == "not" or code.Constant(None) in test.operands
    )


def _names_in(node: Node) -> list[str]:
    if isinstance(node, code.Operation):
        return [name for one in node.operands for name in _names_in(one)]
    if isinstance(node, code.Call):
        return [name for one in node.arguments for name in _names_in(one)]
    return [code.text(node) or code.last_name(node)]


def _attempt(frame: Frame, node: code.Attempt) -> Value:
    start = len(frame.effects)
    frame.run(node.body)
    outcomes: list[_Outcome] = [(frame.variables, frame.leaving, None)]
    if frame.leaving == "break" or (frame.leaving == "return" and frame.sources):
        settle(frame, start)  # it is tried until it works
    frame.leaving = ""
    for handler in node.handlers:
        start = len(frame.effects)
        outcomes.append(_alternative(frame, handler, outcomes[0][0]))
        settle(frame, start)
    return _merge(frame, outcomes)


def _loop(frame: Frame, node: code.Loop) -> Value:
    """Its value is what it ran over."""
    target, site = node.target, frame.site(node.line, node.end_line)
    source = _members_of(frame, frame.evaluate(node.source))
    waste.looped(frame, node, source, site)
    name = target.name if isinstance(target, code.Local) else ""
    start, before = len(frame.effects), frame.variables.copy()

    def body(item: Value) -> Value:
        store(frame, target or code.OPAQUE, item)
        if item is None and frame.turn is site:
            frame.unknown_items[name] = site
        frame.run(node.body)
        frame.unknown_items.pop(name, None)
        return frame.variables.get(name)

    is_per_item = target is not None and not _is_batching(node, source)
    last = for_each(frame, site, source if target else None, body, per_item=is_per_item)
    frame.leaving = ""
    for key, value in before.items():
        if key != name and frame.variables.get(key) is not value:
            frame.variables[key] = join(frame.variables.get(key), value)
    if isinstance(last, Row) and isinstance(node.source, code.Local):
        _remember_loaded(frame, node.source.name, last, frame.effects[start:])
    frame.variables[name] = last
    return source


def _is_batching(node: code.Loop, source: Value) -> bool:
    if isinstance(source, Thing) and source.kind == "counter":
        stops = node.source.arguments if isinstance(node.source, code.Call) else ()
        counts_items = source.inner or (len(stops) == 1 and _is_amount(stops[0]))
        names = map(code.last_name, (node.target, *stops))
        return not counts_items or node.exits or any(map(_BATCHING.search, names))
    if source_of(source) or isinstance(item_of(source), Row):
        return False
    called = code.last_name(node.source) if isinstance(node.source, code.Call) else ""
    is_group = isinstance(item_of(source), Collection | Query) and not isinstance(source, Table)
    return is_group or bool(
        _BATCHING.search(called)
        or _BATCHING.search(code.last_name(node.target).replace("page", ""))
    )


def _is_amount(stop: Node) -> bool:
    if isinstance(stop, code.Constant):
        return isinstance(stop.value, int) and stop.value > HANDFUL
    return code.last_name(stop).endswith(_AMOUNTS)


def _members_of(frame: Frame, source: Value) -> Value:
    """An enumeration, or its `choices`, has as many items as it has variables."""
    owner = source.receiver if isinstance(source, Method) else source
    if not isinstance(owner, Class):
        return source
    return Collection(None, size=len(frame.machine.program.variables(owner.symbol)) or None)


def _remember_loaded(frame: Frame, name: str, last: Row, effects: list[Effect]) -> None:
    """What one loop loaded into a list's rows, or set on them, the next loop finds there."""
    trails = (
        (*e.row.trail, e.field)
        for e in effects
        if e.is_cached and e.row and e.field and e.row.origin == last.origin
    )
    paths = {"__".join(one.name for one in trail[len(last.trail) :]) for trail in trails}

    def learn(row: Row) -> Row:
        eager = row.loading.eager | last.loading.eager | paths
        return (
            replace(row, loading=replace(row.loading, eager=eager))
            if row.model is last.model
            else row
        )

    if name in frame.variables:
        frame.variables[name] = held(with_rows(frame.variables[name], learn))


def _collect(frame: Frame, node: code.Collect) -> Value:
    outer, frame.yielded = frame.yielded, []
    hidden = {name: frame.variables.get(name) for name in _targets(node.loop.target)}
    source = _loop(frame, node.loop)
    frame.variables.update(hidden)
    item, frame.yielded = join_all(frame.yielded), outer
    item = with_rows(item, lambda row: replace(row, turn=frame.turn if row.turn else None))
    is_nested = isinstance(node.loop.body[0], code.Loop)
    kept = source_of(source) if isinstance(node.loop.body[0], code.Operation) else None
    if node.pairs and isinstance(item, Sequence):
        return Table((), item.items[0], item.items[1], is_whole=False, source=kept)
    return Collection(item, kept, None if is_nested else size_of(source))


def _targets(target: Node | None) -> list[str]:
    if isinstance(target, code.Items):
        return [name for one in target.items for name in _targets(one)]
    return [target.name] if isinstance(target, code.Local) else []


def _leave(frame: Frame, node: code.Leave) -> Value:
    value = frame.evaluate(node.value)
    if node.how == "return":
        frame.results.append(value)
        frame.last_return = node.line
    frame.leaving = node.how
    return None


def _closure(frame: Frame, node: code.Routine) -> Value:
    frame.closures.append(closure := Closure(node, frame))
    return closure


EVALUATORS: dict[type, Callable[[Frame, Any], Value]] = {
    code.Assign: _assign,
    code.Branch: _branch,
    code.Attempt: _attempt,
    code.Loop: _loop,
    code.Collect: _collect,
    code.Leave: _leave,
    code.Routine: _closure,
}
