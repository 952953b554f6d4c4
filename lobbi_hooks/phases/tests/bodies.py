"""What the functions of one file check and use: the facts from which tests are judged."""

import ast
import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.core.finding import Hit, digest
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.bindings import Kind
from lobbi_hooks.languages.python.tree import Function, argument, called_name, is_docstring, text_of
from lobbi_hooks.languages.source import OWN_CODE, Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor

SELF = "self:"
"""Starts a use of a member of the function's own class."""
METHOD = "method:"
"""Starts a call of a method on a value of unknown type."""
PARAMETER = "parameter:"
"""Starts a call of a parameter, or a `with` on it."""


class Body(Struct, frozen=True, array_like=True):
    asserts: bool
    inert: bool = False
    """Skipped, abstract or a benchmark."""
    fixture: str = ""
    """For a fixture, the digest of its name."""
    guards_all: bool = False
    """An autouse fixture that goes on after each test."""
    uses: tuple[str, ...] = ()
    """Qualified names and the three forms above. This and the rest are empty if it asserts."""
    fixtures: tuple[str, ...] = ()
    place: Hit | None = None
    empty: bool = False


class Bodies(Struct, frozen=True, array_like=True):
    functions: dict[str, Body]
    """By symbol. An inner function is part of the one around it."""
    disabled: tuple[str, ...] = ()
    """The classes that are skipped or not collected; an empty name is the whole file."""


def bodies_of(module: PythonModule) -> Bodies:
    tree = module.tree
    is_support = module.role is Role.TEST or "test" in module.path.rpartition("/")[2]
    if not is_support and "assert" not in module.text.lower() and "pytest" not in module.text:
        return Bodies({})
    functions = {tree.symbol(f): f for f in tree.functions() if not tree.enclosing_function(f)}
    if is_support or "import pytest" in module.text:
        bodies = {name: _body(module, function) for name, function in functions.items()}
        return Bodies(bodies, tuple(_disabled(module)))
    asserting = (name for name, func in functions.items() if _asserts(module, func, raising=False))
    return Bodies(dict.fromkeys(asserting, Body(asserts=True)))


BODIES = Extractor(
    name="python-test-bodies",
    language=PYTHON,
    extract=bodies_of,
    returns=Bodies,
    roles=OWN_CODE,
    reads_excluded=True,
)


def _last_name(module: PythonModule, node: ast.AST | None) -> str:
    """`skip` for `pytest.mark.skip(...)`, under whatever alias."""
    node = module.names.value_of(node) if isinstance(node, ast.Name) else node
    node = node.func if isinstance(node, ast.Call) else node
    if isinstance(node, ast.Name):
        return (module.names.qualified(node) or node.id).rpartition(".")[2]
    return getattr(node, "attr", "")


def _disabled(module: PythonModule) -> Iterator[str]:
    tree = module.tree
    for node in tree.nodes(ast.ClassDef):
        if any(_skips(module, decorator) for decorator in node.decorator_list):
            yield tree.symbol(node)
    for target, value in tree.assignments():
        name = getattr(target, "id", "")
        is_off = name == "__test__" and getattr(value, "value", None) is False
        marks = getattr(value, "elts", [value]) if name == "pytestmark" else []
        if is_off or any(_skips(module, mark) for mark in marks):
            yield tree.symbol(target)
    if any(_gives_up(module, statement) for statement in tree.root.body):
        yield ""


def _skips(module: PythonModule, decorator: ast.expr) -> bool:
    return _last_name(module, decorator) in vocabulary().skipping_decorators


def _gives_up(module: PythonModule, statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Raise):
        return _last_name(module, statement.exc) in vocabulary().skipping_calls
    call = statement.value if isinstance(statement, ast.Expr) else None
    name = _last_name(module, call)
    is_pytests = (module.names.callee(call) or "").startswith("pytest.")
    return name == "skipTest" or (is_pytests and name in vocabulary().skipping_calls)


def _is_filler(statement: ast.stmt) -> bool:
    is_empty = isinstance(statement, ast.Expr | ast.Return) and (
        statement.value is None or isinstance(statement.value, ast.Constant)
    )
    return is_empty or isinstance(statement, ast.Pass) or is_docstring(statement)


def _body(module: PythonModule, function: Function) -> Body:
    arguments = function.args
    parameters = [parameter.arg for parameter in (*arguments.args, *arguments.kwonlyargs)]
    inert = any(_skips(module, decorator) for decorator in function.decorator_list) or any(
        _gives_up(module, statement) for statement in function.body
    )
    fixture, guards_all = _as_fixture(module, function)
    is_judged = any(name in vocabulary().judging_fixtures for name in parameters)
    if is_judged or _asserts(module, function, raising=True):
        return Body(True, inert, fixture, guards_all)
    uses = (_use(module, node) for node in module.tree.subtree(function))
    return Body(
        False,
        inert or _is_callback(module, function),
        fixture,
        guards_all,
        uses=tuple(dict.fromkeys(filter(None, uses))),
        fixtures=tuple(map(digest, [*parameters, *_requested(module, function)])),
        place=module.hit(function, "") if module.role is Role.TEST and not fixture else None,
        empty=all(map(_is_filler, function.body)),
    )


def _is_callback(module: PythonModule, function: Function) -> bool:
    """A function that is named like a test, but is a stand-in that other code calls."""
    if (
        not function.name.startswith("test")
        or not (function.args.args or all(map(_is_filler, function.body)))
        or module.tree.owner(function)
    ):
        return False
    last = function.body[-1]
    if isinstance(last, ast.Return) and last.value and all(map(_is_filler, function.body)):
        return True
    return any(name.id == function.name for name in module.tree.nodes(ast.Name))


def _as_fixture(module: PythonModule, function: Function) -> tuple[str, bool]:
    for decorator in function.decorator_list:
        if _last_name(module, decorator) in vocabulary().fixture_decorators:
            options = {one.arg: one.value for one in getattr(decorator, "keywords", ())}
            is_automatic = getattr(options.get("autouse"), "value", False) is True
            goes_on = is_automatic and bool(module.tree.within(function, ast.Yield))
            return digest(text_of(options.get("name")) or function.name), goes_on
    return "", False


def _requested(module: PythonModule, function: Function) -> Iterator[str]:
    """The fixtures that a function, its class or its file asks for by a string."""
    if "usefixtures" not in module.text and "getfixturevalue" not in module.text:
        return
    tree = module.tree
    classes = (outer for outer in tree.ancestors(function) if isinstance(outer, ast.ClassDef))
    marks = [mark for cls in classes for mark in cls.decorator_list]
    marks += [
        binding.value for binding in module.names.bound_in(tree.root, "pytestmark") if binding.value
    ]
    for place in (function, *marks):
        for call in tree.within(place, ast.Call):
            if called_name(call) in ("usefixtures", "getfixturevalue"):
                yield from filter(None, map(text_of, call.args))


def _asserts(module: PythonModule, function: Function, *, raising: bool) -> bool:
    """With `raising`, any exception of the function's own is taken for a failed check."""
    raiser = function if raising else None
    # Checks come last in a test.
    return any(_can_fail(module, node, raiser) for node in reversed(module.tree.subtree(function)))


def _can_fail(module: PythonModule, node: ast.AST, raiser: Function | None) -> bool:
    if isinstance(node, ast.Attribute):
        # `mock.assert_called_once` without its parentheses checks nothing.
        is_check = node.attr == "should" or node.attr.startswith("assert")
        return is_check and not isinstance(module.tree.parents[node], ast.Expr)
    if isinstance(node, ast.Call):
        return _is_check(module, node)
    if isinstance(node, ast.Raise):
        name = _last_name(module, node.exc)
        is_own = module.tree.owner(node) is raiser and name not in vocabulary().skipping_calls
        return is_own or name == "AssertionError"
    return isinstance(node, ast.Assert)


def _is_check(module: PythonModule, call: ast.Call) -> bool:
    name = called_name(call)
    if isinstance(call.func, ast.Name):
        name = _last_name(module, call.func) or name
    if name == "fail":
        receiver = getattr(call.func, "value", None)
        bindings = module.names.bindings_of(receiver) if isinstance(receiver, ast.Name) else []
        return not any(binding.kind is Kind.VALUE for binding in bindings)
    if name in ("simplefilter", "filterwarnings"):
        return (text_of(argument(call, 0, "action")) or "").startswith("error")
    is_checked = getattr(argument(call, None, "check"), "value", None) is True
    is_trap = getattr(argument(call, None, "side_effect"), "id", None) == "AssertionError"
    return is_checked or is_trap or re.fullmatch(vocabulary().asserting, name) is not None


def _use(module: PythonModule, node: ast.AST) -> str | None:
    if not isinstance(node, ast.Name | ast.Attribute) or not isinstance(node.ctx, ast.Load):
        return None
    parent = module.tree.parents[node]
    is_run = getattr(parent, "func", None) is node or isinstance(parent, ast.withitem)
    if isinstance(node, ast.Attribute) and _is_self(node.value):
        return f"{SELF}{node.attr}{'()' if is_run else ''}"
    if qualified := module.names.qualified(node):
        return f"{qualified}{'()' if is_run else ''}"
    if not is_run:
        return None
    if isinstance(node, ast.Attribute):
        return f"{METHOD}{node.attr}()"
    # A callable from a parameter, a table or a star import may be anything.
    kinds = {binding.kind for binding in module.names.bindings_of(node)}
    return f"{PARAMETER}{node.id}()" if kinds <= {Kind.PARAMETER, Kind.ELEMENT} else None


def _is_self(node: ast.expr) -> bool:
    return getattr(getattr(node, "func", node), "id", None) in ("self", "cls", "super")
