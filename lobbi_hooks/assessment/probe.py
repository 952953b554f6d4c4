"""A cheap look at each file for signs of concurrency and of costly algorithms."""

import ast
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.javascript import JAVASCRIPT, Script, loops
from lobbi_hooks.languages.javascript import tree as js
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.tree import called_name
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

CONCURRENCY, ALGORITHMS = "concurrency", "algorithmic trouble"

_CONCURRENT = frozenset(
    {"Lock", "RLock", "Semaphore", "Mutex", "Thread", "ThreadPoolExecutor", "ProcessPoolExecutor"}
    | {"create_task", "ensure_future", "run_until_complete", "asyncio.run", "Worker"}
    | {"setInterval"}
)
_FETCHING = ("fetch", "get", "post", "put", "request", "axios")
_SCANNING = frozenset(
    {"sorted", "sort", "toSorted", "index", "indexOf", "includes", "findIndex", "concat"}
)


class Sign(Struct, frozen=True, array_like=True):
    kind: str
    what: str
    path: str
    line: int


_Seen = tuple[str, str, int]


def _in_python(module: PythonModule) -> tuple[Sign, ...]:
    return _firsts(module.path, _python_signs(module))


def _in_js(script: Script) -> tuple[Sign, ...]:
    return _firsts(script.path, _js_signs(script))


def _firsts(path: str, seen: Iterator[_Seen]) -> tuple[Sign, ...]:
    by_kind = {kind: Sign(kind, what, path, line) for kind, what, line in reversed(list(seen))}
    return tuple(by_kind.values())


def _python_signs(module: PythonModule) -> Iterator[_Seen]:
    tree = module.tree
    for call in tree.nodes(ast.Call):
        name, in_loop = called_name(call), bool(tree.enclosing_loops(call))
        is_awaited = isinstance(tree.parent(call), ast.Await)
        if name == "run" and tree.enclosing_function(call):
            name = module.names.qualified(call.func) or name
        yield from _of_call(name, call.lineno, in_loop=in_loop, is_awaited=is_awaited)
    for function in tree.functions():
        calls = (node.func for node in tree.within(function, ast.Call))
        if sum(isinstance(node, ast.Name) and node.id == function.name for node in calls) > 1:
            yield ALGORITHMS, f"{function.name}() calls itself more than once", function.lineno
    for test in tree.nodes(ast.Compare):
        depth = sum(len(getattr(loop, "generators", [loop])) for loop in tree.enclosing_loops(test))
        is_search = isinstance(test.ops[0], ast.In | ast.NotIn)
        if depth > 1 and isinstance(test.ops[0], ast.Eq):
            yield ALGORITHMS, "a comparison in nested loops", test.lineno
        elif depth and is_search and isinstance(test.comparators[0], ast.Name):
            yield ALGORITHMS, "a membership test in a loop", test.lineno


def _js_signs(script: Script) -> Iterator[_Seen]:
    for call in script.tree.nodes(*js.CALLS):
        in_loop = any(loops.loops_around(call))
        is_awaited = call.parent is not None and call.parent.kind == "await_expression"
        yield from _of_call(js.called_name(call), call.line, in_loop=in_loop, is_awaited=is_awaited)
    for function in script.tree.nodes(*js.FUNCTIONS):
        calls = script.tree.within(function, "call_expression")
        own = f":{script.naming.key(function)}"
        if sum(script.references.called(node) == own for node in calls) > 1:
            yield ALGORITHMS, "a function that calls itself more than once", function.line
    for test in script.tree.nodes("binary_expression"):
        if test.tokens in (("===",), ("==",)) and len(list(loops.loops_around(test))) > 1:
            yield ALGORITHMS, "a comparison in nested loops", test.line


def _of_call(name: str, line: int, *, in_loop: bool, is_awaited: bool) -> Iterator[_Seen]:
    if name in _CONCURRENT:
        yield CONCURRENCY, f"a call of {name}()", line
    elif in_loop and is_awaited and name in _FETCHING:
        yield CONCURRENCY, f"{name}() awaited in a loop", line
    elif in_loop and name in _SCANNING:
        yield ALGORITHMS, f"{name}() in a loop", line


_PROBES = (
    Extractor(name="python-probe", language=PYTHON, extract=_in_python, returns=tuple[Sign, ...]),
    Extractor(name="js-probe", language=JAVASCRIPT, extract=_in_js, returns=tuple[Sign, ...]),
)


def probe(project: Project) -> list[Sign]:
    """The first sign of each kind in each file."""
    project.prepare(_PROBES)
    return [
        sign
        for extractor in _PROBES
        for signs in project.facts(extractor).values()
        for sign in signs
    ]
