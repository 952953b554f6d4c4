"""A module's coroutine functions, and what it does with the calls that it does not await."""

import ast
import re
from collections.abc import Iterator

from lobbi_hooks.languages.awaits import Unawaited, Usage
from lobbi_hooks.languages.python.module import PythonModule, span
from lobbi_hooks.languages.python.tree import called_name

_OF_COROUTINES = r"close|send|throw|cr_\w+|__\w+"
_GIVES_AWAITABLE = r"Awaitable|Coroutine"
_READERS = (ast.BinOp, ast.FormattedValue, ast.Subscript, ast.withitem, ast.AugAssign)
_READING_CALLS = ("len", "int", "float", "list", "set", "dict", "sorted", "enumerate", "dumps")
_PLAIN_DECORATORS = ("staticmethod", "classmethod", "abstractmethod", "override", "final")


def coroutines_in(module: PythonModule) -> dict[str, bool]:
    """Whether each is sure: a decorator may make something else of it."""
    tree = module.tree
    generators = {tree.owner(node) for node in tree.nodes(ast.Yield)}
    others = {tree.symbol(function) for function in tree.nodes(ast.FunctionDef)}
    return {
        tree.symbol(function): all(
            ast.unparse(mark).endswith(_PLAIN_DECORATORS) for mark in function.decorator_list
        )
        for function in tree.nodes(ast.AsyncFunctionDef)
        if function not in generators and tree.symbol(function) not in others
    }


def awaited_names(module: PythonModule) -> set[str]:
    values = (node.value for node in module.tree.nodes(ast.Await))
    return {called_name(value) for value in values if isinstance(value, ast.Call)}


def unawaited_in(module: PythonModule) -> Iterator[tuple[ast.Call, Unawaited]]:
    for call in module.tree.nodes(ast.Call):
        if usage := _usage(module, call):
            reference = module.names.qualified(call.func)
            made = f"{called_name(call.func)}()" if isinstance(call.func, ast.Call) else ""
            written = made or called_name(call)
            name = reference.rpartition(".")[2] if reference else written
            in_async = isinstance(module.tree.owner(call), ast.AsyncFunctionDef)
            place = span(call)[1], call.end_col_offset or 0
            yield call, Unawaited(usage, name, written, *place, reference, in_async)


def _usage(module: PythonModule, value: ast.AST) -> Usage | None:
    parent = module.tree.parents[value]
    if isinstance(parent, ast.Expr):
        return Usage.DROPPED
    if _is_tested(module, value, parent):
        return Usage.TESTED
    if _is_read(value, parent):
        return Usage.READ
    match parent:
        case ast.BoolOp() | ast.IfExp() | ast.NamedExpr():
            return _usage(module, parent)
        case ast.ListComp() if isinstance(module.tree.parents[parent], ast.Expr):
            return Usage.DROPPED
        case ast.Assign(targets=[ast.Name() as name]) | ast.AnnAssign(target=ast.Name() as name):
            return _through(module, name) if isinstance(value, ast.Call) else None
        case ast.Return() if isinstance(owner := module.tree.owner(value), ast.AsyncFunctionDef):
            is_meant = owner.returns and re.search(_GIVES_AWAITABLE, ast.unparse(owner.returns))
            return None if is_meant else Usage.RETURNED
    return None


def _is_tested(module: PythonModule, value: ast.AST, parent: ast.AST) -> bool:
    match parent:
        case ast.BoolOp(values=operands):
            return value is not operands[-1]
        case ast.UnaryOp(op=ast.Not()) | ast.Call(func=ast.Name(id="bool")):
            return True
        case ast.comprehension(ifs=conditions):
            return value in conditions
        case ast.GeneratorExp() | ast.ListComp():
            taker = module.names.callee(module.tree.parents[parent])
            return taker in ("builtins.any", "builtins.all")
    return value is getattr(parent, "test", None)


def _is_read(value: ast.AST, parent: ast.AST) -> bool:
    match parent:
        case ast.Attribute(attr=name):
            return not re.fullmatch(_OF_COROUTINES, name)
        case ast.Assign(targets=[ast.Tuple() | ast.List()]) | ast.Starred() | ast.Compare():
            return True
        case ast.Call(args=[first, *_]):
            return first is value and called_name(parent) in _READING_CALLS
    return isinstance(parent, _READERS) or value is getattr(parent, "iter", None)


def _through(module: PythonModule, variable: ast.Name) -> Usage | None:
    """What is done with a local variable, unless it is awaited somewhere."""
    owner, tree = module.tree.owner(variable), module.tree
    if not isinstance(owner, ast.AsyncFunctionDef) or module.names.holder_of(variable) is not owner:
        return None
    named = (node for node in tree.within(owner, ast.Name) if node.id == variable.id)
    reads = [name for name in named if type(name.ctx) is ast.Load]
    if any(isinstance(tree.parents[read], ast.Await) for read in reads):
        return None
    own = (read for read in reads if [b.node for b in module.names.bindings_of(read)] == [variable])
    usages = (_usage(module, name) for name in own)
    return next(filter(None, usages), None) if reads else Usage.DROPPED
