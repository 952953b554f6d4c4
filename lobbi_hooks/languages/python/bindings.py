"""The places where a file binds names, and what it binds them to."""

import ast
from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct

from lobbi_hooks.languages.python.tree import Tree


class Kind(Enum):
    IMPORT = auto()
    DEFINITION = auto()
    PARAMETER = auto()
    VALUE = auto()
    """`name = value`, or `name := value`."""
    AUGMENTED = auto()
    """`name += value`: what the name held before reaches on."""
    ELEMENT = auto()
    """A part of the value: a loop variable, or a name unpacked from it."""
    CONTEXT = auto()
    """`with value as name`."""
    OTHER = auto()


class Binding(Struct, frozen=True):
    name: str
    kind: Kind
    node: ast.AST
    """The `Name`, `arg`, `alias` or definition that binds."""
    value: ast.expr | None = None
    target: str = ""
    """For an import, the dotted name; a relative one keeps its leading dots."""


def bindings_in(tree: Tree) -> Iterator[Binding]:
    for name in tree.nodes(ast.Name):
        if type(name.ctx) is ast.Store and (binding := _stored(tree, name)):
            yield binding
    for parameter in tree.nodes(ast.arg):
        yield Binding(parameter.arg, Kind.PARAMETER, parameter)
    for definition in tree.definitions():
        yield Binding(definition.name, Kind.DEFINITION, definition)
    for alias in tree.nodes(ast.alias):
        yield _imported(alias, tree.parents[alias])
    for node in tree.nodes(ast.ExceptHandler, ast.MatchAs, ast.MatchStar, ast.MatchMapping):
        if caught := getattr(node, "name", None) or getattr(node, "rest", None):
            yield Binding(caught, Kind.OTHER, node)


def import_source(statement: ast.ImportFrom) -> str:
    return "." * statement.level + (statement.module or "")


def join(module: str, name: str) -> str:
    """A dotted name below another, which may be only the dots of a relative import."""
    return module + name if module.endswith(".") or not module else f"{module}.{name}"


def _imported(alias: ast.alias, statement: ast.AST) -> Binding:
    if isinstance(statement, ast.ImportFrom):
        target = join(import_source(statement), alias.name)
        return Binding(alias.asname or alias.name, Kind.IMPORT, alias, target=target)
    target = alias.name if alias.asname else alias.name.partition(".")[0]
    return Binding(alias.asname or target, Kind.IMPORT, alias, target=target)


def _stored(tree: Tree, name: ast.Name) -> Binding | None:
    target: ast.AST = name
    parent = tree.parents[name]
    if isinstance(parent, ast.Assign):
        return Binding(name.id, Kind.VALUE, name, parent.value)
    while isinstance(parent, ast.Tuple | ast.List | ast.Starred):
        target, parent = parent, tree.parents[parent]
    match parent:
        case ast.AnnAssign(value=None):
            return None
        case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.NamedExpr(value=value):
            own = value if target is name else _paired(name, target, value)
            return Binding(name.id, Kind.VALUE if own else Kind.ELEMENT, name, own or value)
        case ast.AugAssign(value=value):
            return Binding(name.id, Kind.AUGMENTED, name, value)
        case ast.For(iter=value) | ast.AsyncFor(iter=value) | ast.comprehension(iter=value):
            return Binding(name.id, Kind.ELEMENT, name, value)
        case ast.withitem(context_expr=value):
            return Binding(name.id, Kind.CONTEXT, name, value)
    return Binding(name.id, Kind.OTHER, name)


def _paired(name: ast.Name, target: ast.AST, value: ast.expr | None) -> ast.expr | None:
    """The name's own value in `a, b = x, y`."""
    if not isinstance(target, ast.Tuple | ast.List) or not isinstance(value, ast.Tuple | ast.List):
        return None
    if len(target.elts) != len(value.elts) or name not in target.elts:
        return None
    if any(isinstance(element, ast.Starred) for element in (*target.elts, *value.elts)):
        return None
    return value.elts[target.elts.index(name)]
