"""Instrumenting a finding's loop, to count iterations even where they make no query.

Tracing would slow every test and displace coverage. So, much as pytest rewrites assertions, the
few functions that hold such a loop are compiled again with one more call in them. They keep their
line numbers, and get their own code back when the session ends. Where sleeping is not audited, so
are those that may call `time.sleep`.
"""

import ast
import gc
import sys
import time
import warnings
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from types import BuiltinFunctionType, CodeType, FunctionType
from typing import Any

from lobbi_pytest.watch.recording.patches import Patches
from lobbi_pytest.watch.recording.recorder import Recorder
from lobbi_pytest.watch.recording.sleeps import possible_sleeps
from lobbi_pytest.watch.recording.stacks import ASYNC
from lobbi_pytest.watch.records import FrameKind, Place, WatchPlan

_ITERATION, _ORIGIN, _SLEEP = "\0lobbi turn ", "\0lobbi origin ", "\0lobbi sleep"
_BLOCKS = ("body", "orelse", "finalbody")


class _Probe:
    """A constant of the new code, so that no name is added to the project's modules."""

    def __init__(self, notice: Callable[..., object]) -> None:
        self._notice = notice

    def passed(self, item: object = None) -> bool:
        if type(item) is not str:  # a form's key or a file's line is no row
            self._notice(sys._getframe(1))
        return True

    def callee(self, function: Any) -> object:
        """What is called at once in its place, so that no test can get hold of it."""
        if type(function) is not BuiltinFunctionType or function.__self__ is not time:
            return function

        def sleep(seconds: object, /) -> None:
            __tracebackhide__ = True
            self._notice(seconds)
            function(seconds)

        return sleep if function.__name__ == "sleep" else function

    def __reduce__(self) -> tuple[object, ...]:
        """Code that is sent to another process takes an idle probe with it."""
        return _Probe, (id,)


def _call(label: str, beside: ast.AST, target: ast.expr | None = None) -> ast.Call:
    method = ast.Attribute(ast.Constant(label), "passed", ast.Load())
    item: list[ast.expr] = [ast.Name(target.id, ast.Load())] if isinstance(target, ast.Name) else []
    return ast.fix_missing_locations(ast.copy_location(ast.Call(method, item, []), beside))


def _statement(label: str, beside: ast.stmt, target: ast.expr | None = None) -> ast.stmt:
    return ast.copy_location(ast.Expr(_call(label, beside, target)), beside)


def _insert_probes(tree: ast.Module, loops: Collection[int], origins: Collection[int]) -> None:
    functions = [n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)]
    for node in dict.fromkeys(inner for function in functions for inner in ast.walk(function)):
        for block in (getattr(node, name, None) for name in _BLOCKS):
            if origins and isinstance(block, list):
                block[:] = [statement for old in block for statement in _announced(old, origins)]
        if isinstance(node, ast.For | ast.AsyncFor | ast.While) and node.lineno in loops:
            target = getattr(node, "target", None)
            node.body.insert(0, _statement(f"{_ITERATION}{node.lineno}", node.body[0], target))
        elif isinstance(node, ast.comprehension) and node.iter.lineno in loops:
            node.ifs.insert(0, _call(f"{_ITERATION}{node.iter.lineno}", node.target, node.target))


def _insert_sleep_probes(tree: ast.Module) -> None:
    for call in possible_sleeps(tree):
        probe = ast.Call(ast.Attribute(ast.Constant(_SLEEP), "callee", ast.Load()), [call.func], [])
        call.func = ast.fix_missing_locations(ast.copy_location(probe, call.func))


def _announced(statement: ast.stmt, origins: Collection[int]) -> Iterator[ast.stmt]:
    body = getattr(statement, "body", None)
    last = max(body[0].lineno - 1, statement.lineno) if body else statement.end_lineno or 0
    within = (line for line in origins if statement.lineno <= line <= last)
    yield from (_statement(f"{_ORIGIN}{line}", statement) for line in within)
    yield statement


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)


class Probes:
    def __init__(
        self,
        plan: WatchPlan,
        patches: Patches,
        recorder: Recorder,
        on_sleep: Callable[[object], None],
    ) -> None:
        self._plan = plan
        self._patches = patches
        self._recorder = recorder
        self._on_sleep = on_sleep
        self._seeks_sleeps = plan.has_coroutines and sys.version_info < (3, 13)
        paths = (*plan.loops, *plan.origins, *(plan.sleepers if self._seeks_sleeps else ()))
        self._paths = {path for path in paths if path.endswith(".py")}
        self._probed: dict[str, dict[CodeType, CodeType]] = {}

    def install(self) -> None:
        if not self._paths and not self._seeks_sleeps:
            return
        self._patches.on_undo(self._remove)
        for path in map(PurePosixPath, self._paths):
            name = path.parent.name if path.stem == "__init__" else path.stem
            self._patches.rewrite_on_import(name, self._with_probes)
        names = tuple(PurePosixPath(path).name for path in self._paths)
        for function in _functions():
            code = function.__code__
            if code.co_filename.endswith(names) or self._is_sleeping_library(code):
                _give(function, self._with_probes(code))

    def _is_sleeping_library(self, code: CodeType) -> bool:
        return (
            self._seeks_sleeps
            and "sleep" in code.co_names
            and not code.co_flags & ASYNC
            and not self._recorder.stacks.path_of(code.co_filename)
            and code.co_filename.endswith(".py")
            and Path(code.co_filename).is_file()
        )

    def _remove(self) -> None:
        plain = {id(new): old for codes in self._probed.values() for old, new in codes.items()}
        for function in _functions():
            _give(function, plain.get(id(function.__code__), function.__code__))

    def _with_probes(self, code: CodeType) -> CodeType:
        """Only code that equals what the file compiles to today is replaced."""
        filename = code.co_filename
        if filename not in self._probed:
            path = self._recorder.stacks.path_of(filename)
            if path not in self._paths and not self._is_sleeping_library(code):
                return code
            self._probed[filename] = self._compiled(filename, path)
        return self._probed[filename].get(code, code)

    def _compiled(self, filename: str, path: str) -> dict[CodeType, CodeType]:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(Path(filename).read_bytes())
            plain = compile(tree, filename, "exec", dont_inherit=True)
            _insert_probes(tree, self._plan.loops.get(path, ()), self._plan.origins.get(path, ()))
            if self._seeks_sleeps:
                _insert_sleep_probes(tree)
            probed = self._armed(compile(tree, filename, "exec", dont_inherit=True), path)
        pairs = zip(_codes(plain), _codes(probed), strict=True)
        return {old: new for old, new in pairs if old != new}

    def _armed(self, code: CodeType, path: str) -> CodeType:
        return code.replace(
            co_consts=tuple(self._constant(constant, path) for constant in code.co_consts)
        )

    def _constant(self, value: Any, path: str) -> object:
        if isinstance(value, CodeType):
            return self._armed(value, path)
        if not (isinstance(value, str) and value.startswith((_ITERATION, _ORIGIN, _SLEEP))):
            return value
        if value == _SLEEP:
            return _Probe(self._patches.guarded(self._on_sleep))
        line, recorder = int(value.rpartition(" ")[2]), self._recorder
        if value.startswith(_ORIGIN):
            return _Probe(self._patches.guarded(lambda _: recorder.passed((path, line))))
        loop = Place(FrameKind.FUNCTION, path, line)
        return _Probe(self._patches.guarded(partial(recorder.iteration, loop=loop)))


def _functions() -> list[FunctionType]:
    """Wherever they are kept: behind decorators, in closures or in a framework's registry."""
    return [item for item in gc.get_objects() if type(item) is FunctionType]


def _give(function: FunctionType, code: CodeType) -> None:
    if code is not function.__code__:
        function.__code__ = code
