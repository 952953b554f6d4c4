"""Detect lazy initialization: a function that fills a variable once and then returns it."""

import re

from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import Node

_RECEIVERS = {"self", "cls"}
_STORES = r"(?i)session|db|repo|client|objects|query"
"""Their `get` is itself a look-up in the database."""


def fills_memo(program: Program, site: Site, *, by_key: bool) -> bool:
    """Whether the line is skipped once its function has stored what it works out.

    A function with parameters counts only `by_key`, as it works anew for each of their values.
    """
    routine = program.routine(Symbol(site.path, site.symbol))
    if routine is None or not (by_key or {one.name for one in routine.parameters} <= _RECEIVERS):
        return False
    body = program.nodes(routine.body)
    kept = _stored_by(body)
    for assignment in ir.parts_in(body, ir.Assign) if kept else ():
        if isinstance(assignment.target, ir.Local) and kept & _names_in(assignment.value):
            kept.add(assignment.target.name)
    return any(
        _fills(branch, site.line) or _returns_early(branch, site.line, kept)
        for branch in ir.parts_in(body, ir.Branch)
        if branch.line <= site.line and kept & _names_in(branch.test)
    )


def is_behind_cache(program: Program, site: Site) -> bool:
    """Whether its function first looks for the answer in something that outlives the call."""
    routine = program.routine(Symbol(site.path, site.symbol))
    body = program.nodes(routine.body) if routine else ()
    hits = {
        assign.target.name
        for assign in ir.parts_in(body, ir.Assign)
        if isinstance(assign.target, ir.Local) and _looked_into(assign.value)
    }
    for branch in (node for node in ir.parts_in(body, ir.Branch) if node.line <= site.line):
        tested, inside = _names_in(branch.test), ir.calls_in(branch.then)
        match branch.then[-1:]:
            case (ir.Leave("return", value, line),) if line < site.line:
                if _looked_into(value) in tested or hits & tested & _names_in(value):
                    return True
        refilled = {ir.last_name(assign.target) for assign in ir.parts_in(branch.then, ir.Assign)}
        if hits & tested & refilled and any(inner.line == site.line for inner in inside):
            return True
    return False


def _looked_into(node: Node) -> str:
    """`known` for `self.known[key]` and `known.get(key)`, unless it is a local variable."""
    match node:
        case ir.Operation("index", (holder, _)) | ir.Call(ir.Attribute(holder, "get"), (_, *_)):
            is_own = isinstance(holder, ir.Attribute) and ir.last_name(holder.owner) in _RECEIVERS
            name = ir.last_name(holder)
            is_kept = is_own or isinstance(holder, ir.Global) or "cache" in name.lower()
            return name if is_kept and not re.search(_STORES, name) else ""
    return ""


def _fills(branch: ir.Branch, line: int) -> bool:
    """`if _rates is None: _rates = load()`."""
    is_inside = any(
        call.line <= line <= call.end_line for call in ir.parts_in(branch.then, ir.Call)
    )
    is_empty = isinstance(branch.test, ir.Operation)
    return is_inside and is_empty and bool(_stored_by(branch.then) & _names_in(branch.test))


def _returns_early(branch: ir.Branch, line: int, kept: set[str]) -> bool:
    """`if key in _rates: return _rates[key]`."""
    match branch.then[-1:]:
        case (ir.Leave("return", value, returns_at),):
            return returns_at < line and bool(kept & _names_in(value))
    return False


def _stored_by(block: tuple[Node, ...]) -> set[str]:
    """What outlives the call and is given a value or an entry. A mere flag remembers nothing."""
    names = set()
    for assignment in ir.parts_in(block, ir.Assign):
        target = assignment.target
        holder = target.operands[0] if isinstance(target, ir.Operation) else target
        if not isinstance(holder, ir.Local) and not isinstance(assignment.value, ir.Constant):
            names.add(ir.last_name(holder))
    return names - {""}


def _names_in(node: Node) -> set[str]:
    locals_ = (local.name for local in ir.parts_in((node,), ir.Local))
    return {name.rpartition(".")[2] for name in (*locals_, *ir.names_in((node,)))}
