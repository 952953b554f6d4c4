"""One Python module in the IR: its functions, classes and variables."""

import ast
import re
from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.languages.ir import Constant, Node, Routine
from lobbi_hooks.languages.python.lower import Lowerer
from lobbi_hooks.languages.python.migrations import definitions_in
from lobbi_hooks.languages.python.module import PythonModule, span
from lobbi_hooks.languages.python.structure import is_main_guard
from lobbi_hooks.languages.python.tree import FUNCTIONS, Function, text_of
from lobbi_hooks.languages.sql import Statement

MODULE_BODY = "<module>"
_NONE = Constant(None)
_EXPIRE = "expire_on_commit"
_IMPORTS_DJANGO = r"(from|import) django\b"
_JINJA_USERS = ("jinja", "Jinja", "flask", "quart ")


class Variable(Struct, frozen=True, array_like=True):
    value: Node
    annotation: Node | None
    line: int
    end_line: int


class ClassBody(Struct, frozen=True, array_like=True):
    line: int
    variables: dict[str, Variable]
    setters: dict[str, tuple[str, ...]]
    """For each attribute set on `self`, the methods that set it."""
    decorators: tuple[Node, ...]
    bases: tuple[Node, ...]
    keywords: dict[str, Node]


class Unit(Struct, frozen=True, array_like=True):
    functions: dict[str, Routine]
    """By symbol, methods too; `MODULE_BODY` holds the calls and loops that run on import."""
    classes: dict[str, ClassBody]
    variables: dict[str, Variable]
    is_command: bool
    keeps_rows_on_commit: bool
    """It may turn SQLAlchemy's `expire_on_commit` off."""
    imports_django: bool
    may_use_jinja: bool
    definitions: tuple[Statement, ...]
    """The tables and indexes that its SQL creates."""
    unnamed: list[Routine]
    """What no symbol leads to: setters, shadowed functions, and the methods of inner classes."""


def unit_of(module: PythonModule) -> Unit:
    root = module.tree.root
    unit = Unit(
        {},
        {},
        {},
        is_command=any(isinstance(node, ast.If) and is_main_guard(node.test) for node in root.body),
        keeps_rows_on_commit=_EXPIRE in module.text and _may_keep_rows(module),
        imports_django=re.search(_IMPORTS_DJANGO, module.text) is not None,
        may_use_jinja=any(word in module.text for word in _JINJA_USERS),
        definitions=definitions_in(module),
        unnamed=[],
    )
    translator = Lowerer(module, root, None)
    unit.variables.update(_declare(module, unit, translator, root.body))
    for declared in module.tree.nodes(ast.Global):
        names = {name: name for name in declared.names}
        _fill(module, translator, unit.variables, module.tree.enclosing_function(declared), names)
    lines = {routine.line for routine in unit.functions.values()}
    for function in module.tree.functions():
        is_inner = isinstance(module.tree.owner(function), FUNCTIONS)
        if not is_inner and function.lineno not in lines:
            unit.unnamed.append(translator.routine(function))
    actions = [node for node in _flattened(root.body) if isinstance(node, ast.Expr | ast.For)]
    if body := translator.block(actions):
        unit.functions[MODULE_BODY] = Routine(MODULE_BODY, 1, (), msgspec.msgpack.encode(body))
    return unit


def _may_keep_rows(module: PythonModule) -> bool:
    """It gives the option, as a keyword, an attribute or a key, anything but True."""
    tree = module.tree
    given: list[ast.expr | None] = [
        keyword.value for keyword in tree.nodes(ast.keyword) if keyword.arg == _EXPIRE
    ]
    for target, value in tree.assignments():
        if _EXPIRE in (getattr(target, "attr", ""), text_of(getattr(target, "slice", None))):
            given.append(value)
    for table in tree.nodes(ast.Dict):
        pairs = zip(table.keys, table.values, strict=True)
        given += (value for key, value in pairs if text_of(key) == _EXPIRE)
    return not all(isinstance(node, ast.Constant) and node.value is True for node in given)


def _declare(
    module: PythonModule, unit: Unit, translator: Lowerer, body: Sequence[ast.stmt]
) -> dict[str, Variable]:
    """Add the definitions of a module or class body to the unit, and return its variables."""
    variables: dict[str, Variable] = {}
    for statement in _flattened(body):
        if isinstance(statement, FUNCTIONS) and not _is_accessory(statement):
            unit.functions[module.tree.symbol(statement)] = translator.routine(statement)
        elif isinstance(statement, ast.ClassDef):
            unit.classes[module.tree.symbol(statement)] = _class(
                module, unit, translator, statement
            )
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            annotation = translator.annotation(getattr(statement, "annotation", None))
            for name, value in _assigned(statement):
                variables[name] = Variable(translator.node(value), annotation, *span(statement))
    return variables


def _assigned(statement: ast.Assign | ast.AnnAssign) -> Iterator[tuple[str, ast.expr | None]]:
    for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
        names, values = getattr(target, "elts", ()), getattr(statement.value, "elts", ())
        is_unpacked = names and len(names) == len(values)
        pairs = zip(names, values, strict=True) if is_unpacked else [(target, statement.value)]
        yield from ((name.id, value) for name, value in pairs if isinstance(name, ast.Name))


def _class(module: PythonModule, unit: Unit, outer: Lowerer, node: ast.ClassDef) -> ClassBody:
    setters: dict[str, tuple[str, ...]] = {}
    for method in (statement for statement in node.body if isinstance(statement, FUNCTIONS)):
        stored = (a for a in module.tree.within(method, ast.Attribute) if type(a.ctx) is ast.Store)
        for name in dict.fromkeys(a.attr for a in stored if getattr(a.value, "id", "") == "self"):
            setters[name] = (*setters.get(name, ()), method.name)
    variables = _declare(module, unit, Lowerer(module, node, outer), node.body)
    empty = {f"cls.{name}": name for name, variable in variables.items() if variable.value == _NONE}
    for method in (stmt for stmt in node.body if empty and isinstance(stmt, FUNCTIONS)):
        if method.args.args and method.args.args[0].arg == "cls":
            _fill(module, outer, variables, method, empty)
    return ClassBody(
        node.lineno,
        variables,
        setters,
        outer.nodes(node.decorator_list),
        outer.nodes(node.bases),
        {keyword.arg: outer.node(keyword.value) for keyword in node.keywords if keyword.arg},
    )


def _fill(
    module: PythonModule,
    outer: Lowerer,
    variables: dict[str, Variable],
    function: Function | None,
    names: dict[str, str],
) -> None:
    """A variable that starts as None is what a function later makes for it.

    `names` holds the variables by how that function writes them.
    """
    for node in module.tree.within(function, ast.Assign) if function else ():
        name = names.get(ast.unparse(node.targets[0])) if isinstance(node.value, ast.Call) else None
        if function and name in variables and variables[name].value == _NONE:
            made = Lowerer(module, function, outer).node(node.value)
            variables[name] = replace(variables[name], value=made)


def _is_accessory(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """A property's setter and the like must not take the place of the getter."""
    kinds = {getattr(decorator, "attr", "") for decorator in function.decorator_list}
    return not kinds.isdisjoint({"setter", "deleter", "expression", "comparator"})


def _flattened(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """A body's statements with those under `if`, `try` and `with`, where the last one wins."""
    for statement in body:
        if isinstance(statement, ast.If):
            yield from _flattened([*statement.orelse, *statement.body])
        elif isinstance(statement, ast.Try | ast.With):
            yield from _flattened([*statement.body, *getattr(statement, "orelse", ())])
        else:
            yield statement
