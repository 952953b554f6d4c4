"""Conditions, `try`, and the ways out of a block."""

from collections.abc import Callable
from typing import Any, TypeVar

from msgspec.structs import replace

from lobbi_hooks.analysis.orm_interpreter import waste
from lobbi_hooks.analysis.orm_interpreter.frame import Frame
from lobbi_hooks.analysis.orm_interpreter.joining import (
    held,
    join,
)
from lobbi_hooks.analysis.orm_interpreter.loops import loaded, settle
from lobbi_hooks.analysis.orm_interpreter.values import (
    Certain,
    Collection,
    Query,
    Row,
    Value,
)
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import Node

Result = TypeVar("Result")
_EARLY = ("return", "continue")
_WAYS_OUT = ("", "continue", "break", "return", "raise")
"""The least final first."""


def guarded(
    frame: Frame, operands: tuple[Node, ...], evaluate: Callable[[Node], Result]
) -> list[Result]:
    """The operands of `and` or `or`, of which only the first is sure to be evaluated."""
    results = [evaluate(operands[0])]
    frame.guards += 1
    results += [evaluate(operand) for operand in operands[1:]]
    frame.guards -= 1
    return results


def truth(frame: Frame, test: Node, line: int) -> bool | None:
    """Evaluate a condition. Its result is None unless it is certain."""
    if type(test) is ir.Operation and test.operator in ("and", "or"):
        results = guarded(frame, test.operands, lambda node: truth(frame, node, line))
        deciding = test.operator == "or"
        return deciding if deciding in results else None if None in results else not deciding
    if type(test) is ir.Operation and test.operator == "not":
        inner = truth(frame, test.operands[0], line)
        return None if inner is None else not inner
    if (value := frame.evaluate(test)) is None:
        return None
    if type(value) is Query or type(value) is Collection:
        waste.measured(frame, "test", test, value, frame.site(line))
        loaded(frame, value, frame.site(line))
        _hold(frame, test)
    return value.value if isinstance(value, Certain) else None


def _hold(frame: Frame, node: Node) -> None:
    if isinstance(node, ir.Local) and node.name in frame.variables:
        frame.variables[node.name] = held(frame.variables[node.name])


def _branch(frame: Frame, node: ir.Branch) -> Value:
    certain = truth(frame, node.test, node.line)
    if certain is not None:
        return frame.run(node.then if certain else node.otherwise)
    before, start, fresh = frame.variables, len(frame.effects), frozenset(frame.fresh)
    then = _alternative(frame, node.then, before)
    if len(frame.effects) > start and (_flushes(node) or _fills_cache(frame, node, fresh)):
        settle(frame, start)
    elif frame.distinct and (loop := _singles_out(frame, node.test)):
        frame.effects[start:] = [replace(effect, once_in=loop) for effect in frame.effects[start:]]
    otherwise = (
        _alternative(frame, node.otherwise, before) if node.otherwise else (before, "", None)
    )
    # What follows an early `return` or `continue` is as conditional as an `else`.
    frame.guards += then[1] in _EARLY or otherwise[1] in _EARLY
    return _merge(frame, [then, otherwise])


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
    going_on = [outcome for outcome in outcomes if outcome[1] not in ("return", "raise")]
    (variables, frame.leaving, result), *others = going_on or outcomes
    frame.variables = variables
    for other, leaving, other_result in others:
        for name, value in other.items():
            if variables.setdefault(name, value) is not value:
                variables[name] = join(variables[name], value)
        if frame.leaving:
            frame.leaving = min(frame.leaving, leaving, key=_WAYS_OUT.index)
        result = join(result, other_result)
    return result


def _singles_out(frame: Frame, test: Node) -> Site | None:
    """The loop of which `if name == "owner":` picks one turn."""
    match test:
        case ir.Operation("==", (ir.Local(name), ir.Constant(str()))):
            return frame.distinct.get(name)
        case ir.Operation("and", operands):
            return next(filter(None, (_singles_out(frame, operand) for operand in operands)), None)
    return None


def _flushes(node: ir.Branch) -> bool:
    """`if len(batch) >= size:` with the batch then emptied, and `if done % size == 0:`."""
    match node.test:
        case ir.Operation("==" | "not", (ir.Operation("%", (_, step)), *_)):
            return step != ir.Constant(2)
        case ir.Operation("<" | "==", (ir.Call(ir.Global("builtins.len"), (batch,)), _)):
            return any(_emptied(one) == ir.last_name(batch) for one in node.then)
    return False


def _emptied(node: Node) -> str | None:
    match node:
        case ir.Assign(target) | ir.Call(ir.Attribute(target, "clear")):
            return ir.last_name(target)
    return None


def _fills_cache(frame: Frame, node: ir.Branch, fresh: frozenset[str]) -> bool:
    """`if key not in cache: cache[key] = ...`, and its forms with an attribute or a variable."""
    if isinstance(frame.receiver, Row) and frame.receiver.turn:
        return False  # each row has a cache of its own
    tested = set(_names_in(node.test))
    for assignment in (one for one in node.then if isinstance(one, ir.Assign)):
        target = assignment.target
        if isinstance(target, ir.Operation) and ir.last_name(target.operands[0]) in tested:
            return True
        is_kept = not isinstance(target, ir.Local) or (frame.sources and target.name not in fresh)
        if is_kept and ir.last_name(target) in tested and _tests_absence(node.test):
            return True
    return False


def _tests_absence(test: Node) -> bool:
    return isinstance(test, ir.Operation) and (
        test.operator == "not" or ir.Constant(None) in test.operands
    )


def _names_in(node: Node) -> list[str]:
    if isinstance(node, ir.Operation):
        return [name for operand in node.operands for name in _names_in(operand)]
    if isinstance(node, ir.Call):
        return [name for argument in node.arguments for name in _names_in(argument)]
    return [ir.text(node) or ir.last_name(node)]


def _attempt(frame: Frame, node: ir.Attempt) -> Value:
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


def _leave(frame: Frame, node: ir.Leave) -> Value:
    value = frame.evaluate(node.value)
    if node.how == "return":
        frame.results.append(value)
        frame.last_return = node.line
    frame.leaving = node.how
    return None


EVALUATORS: dict[type, Callable[[Frame, Any], Value]] = {
    ir.Branch: _branch,
    ir.Attempt: _attempt,
    ir.Leave: _leave,
}
