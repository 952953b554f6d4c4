"""One walk of a syntax tree, so that rules can ask for nodes and their surroundings."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, TypeAlias, TypeVar, cast, overload

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.python.parsing import TOO_DEEP

MAX_DEPTH = 1000

Node = TypeVar("Node", bound=ast.AST)
Other = TypeVar("Other", bound=ast.AST)
Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef
Definition: TypeAlias = Function | ast.ClassDef
Comprehension: TypeAlias = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Loop: TypeAlias = ast.For | ast.AsyncFor | ast.While | Comprehension

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

# Text, and the operator and context objects that every tree shares.
_LEAF_FIELDS = {"ctx", "op", "ops", "id", "attr", "arg", "kind", "type_comment", "type_ignores"}


@cache
def _child_fields(kind: type[ast.AST]) -> tuple[str, ...]:
    """In reverse, as a stack needs them."""
    if kind is ast.Constant:
        return ()
    return tuple(field for field in reversed(kind._fields) if field not in _LEAF_FIELDS)


class Tree:
    def __init__(self, root: ast.Module) -> None:
        self.root = root
        self.parents: dict[ast.AST, ast.AST] = {}
        self._order: list[ast.AST] = []
        self._index: dict[ast.AST, int] = {}
        self._by_type: dict[type, list[ast.AST]] = defaultdict(list)
        self._walk()

    def _walk(self) -> None:
        parents, order, by_type, node_type = self.parents, self._order, self._by_type, ast.AST
        stack: list[tuple[ast.AST, int]] = [(self.root, 0)]
        while stack:
            node, depth = stack.pop()
            if depth > MAX_DEPTH:
                raise UnreadableError(f"{TOO_DEEP} (over {MAX_DEPTH:,} levels)")
            order.append(node)
            kind: type = type(node)
            by_type[kind].append(node)
            for field in _child_fields(kind):
                value = getattr(node, field, None)
                for child in reversed(value) if type(value) is list else (value,):
                    # lobbi: ignore[deep-nesting] a call here would be made for every node of a scan
                    if isinstance(child, node_type):
                        parents[child] = node
                        stack.append((child, depth + 1))
        self._index = dict(zip(order, range(len(order)), strict=True))

    @overload
    def nodes(self, first: type[Node], second: type[Other], /) -> list[Node | Other]: ...
    @overload
    def nodes(self, *kinds: type[Node]) -> list[Node]: ...
    def nodes(self, *kinds: type[ast.AST]) -> list[Any]:
        """Every node of exactly these types, outer before inner and in the order of the file."""
        found = [node for kind in kinds for node in self._by_type.get(kind, ())]
        if len(kinds) > 1:
            found.sort(key=self._index.__getitem__)
        return found

    def functions(self) -> list[Function]:
        return self.nodes(ast.FunctionDef, ast.AsyncFunctionDef)

    def definitions(self) -> list[Definition]:
        return cast("list[Definition]", self.nodes(*DEFINITIONS))

    def assignments(self) -> Iterator[tuple[ast.expr, ast.expr]]:
        """Each target of `=`, annotated or not, with the value."""
        for statement in self.nodes(ast.Assign, ast.AnnAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            yield from ((target, statement.value) for target in targets if statement.value)

    def subtree(self, node: ast.AST) -> list[ast.AST]:
        """The node and all that it contains."""
        return self._order[self._index[node] : self._end(node)]

    def within(self, node: ast.AST, *kinds: type[Node]) -> list[Node]:
        """The nodes of these types that `node` is or contains, inner functions included."""
        return [inner for inner in self.subtree(node) if isinstance(inner, kinds)]

    def contains(self, outer: ast.AST, inner: ast.AST) -> bool:
        return self._index[outer] <= self._index[inner] < self._end(outer)

    def _end(self, node: ast.AST) -> int:
        while children := [one for one in ast.iter_child_nodes(node) if one in self._index]:
            node = children[-1]
        return self._index[node] + 1

    def parent(self, node: ast.AST) -> ast.AST | None:
        return self.parents.get(node)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """From the parent outward."""
        while (parent := self.parents.get(node)) is not None:
            yield parent
            node = parent

    def statement(self, node: ast.AST) -> ast.stmt | None:
        """The innermost statement that the node is or stands in."""
        return next((n for n in (node, *self.ancestors(node)) if isinstance(n, ast.stmt)), None)

    def owner(self, node: ast.AST) -> Definition | ast.Lambda | None:
        """The function, lambda or class whose body runs the node; None at module level.

        Decorators, defaults and bases run outside the definition that they belong to.
        """
        for parent in self.ancestors(node):
            if isinstance(parent, DEFINITIONS) and isinstance(node, ast.stmt):
                return parent
            if isinstance(parent, ast.Lambda) and node is parent.body:
                return parent
            node = parent
        return None

    def enclosing_function(self, node: ast.AST) -> Function | None:
        """The innermost `def` around the node, looking past lambdas and classes."""
        owner = self.owner(node)
        while owner is not None and not isinstance(owner, FUNCTIONS):
            owner = self.owner(owner)
        return owner

    def enclosing_loops(self, node: ast.AST) -> list[Loop]:
        """The loops of its own function that run the node on each turn, innermost first."""
        loops: list[Loop] = []
        owner, child = self.owner(node), node
        for parent in self.ancestors(node):
            if parent is owner:
                break
            if isinstance(parent, ast.For | ast.AsyncFor | ast.While):
                if child is not getattr(parent, "iter", None) and child not in parent.orelse:
                    loops.append(parent)
            elif isinstance(parent, COMPREHENSIONS):
                first = parent.generators[0].iter
                loops += [] if self.contains(first, node) else [parent]
            child = parent
        return loops

    def symbol(self, node: ast.AST) -> str:
        """The dotted name of the definition that the node is or stands in: `Class.method`."""
        names = [n.name for n in (node, *self.ancestors(node)) if isinstance(n, DEFINITIONS)]
        return ".".join(reversed(names))


def position(node: ast.AST) -> tuple[int, int]:
    """Where a node starts, to compare with where another does."""
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def text_of(node: ast.AST | None) -> str | None:
    """The value of a plain string literal."""
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def argument(call: ast.Call, index: int | None, *keywords: str) -> ast.expr | None:
    """An argument that may be passed by position or under one of the keywords."""
    if index is not None and index < len(call.args):
        return call.args[index]
    return next((one.value for one in call.keywords if one.arg in keywords), None)


def called_name(call: ast.Call) -> str:
    """The last name before the parentheses, unresolved: `get` in `session.get(url)`."""
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def is_docstring(node: ast.AST) -> bool:
    """A statement that is only a string, wherever it stands."""
    return isinstance(node, ast.Expr) and text_of(node.value) is not None
