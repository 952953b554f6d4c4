"""One walk of a syntax tree, so that rules can ask for nodes and their surroundings."""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain
from typing import Any, TypeAlias, TypeVar, overload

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
    return tuple(field for field in reversed(kind._fields) if field not in _LEAF_FIELDS)


@cache
def _concrete(kinds: tuple[type, ...]) -> set[type]:
    """With `ast.If`, `ast.For` and the rest for `ast.stmt`."""
    return set(kinds).union(*(kind.__subclasses__() for kind in kinds))


class Tree:
    def __init__(self, root: ast.Module) -> None:
        self.root = root
        self.parents: dict[ast.AST, ast.AST] = {}
        self._order: list[ast.AST] = []
        """Outer before inner, so that a node and all that it contains are one stretch."""
        self._ends: dict[int, int] = {}
        """Where each stretch of more than one node ends, by where it starts."""
        self._by_type: dict[type, list[ast.AST]] = defaultdict(list)
        self._walk()
        self._index = dict(zip(self._order, range(len(self._order)), strict=True))
        self._symbols: dict[ast.AST, str] = {}
        self._instances: dict[tuple[type, ...], list[Any]] = {}

    def _walk(self) -> None:
        """A scan spends a twentieth of its time here."""
        parents, order, by_type, ends = self.parents, self._order, self._by_type, self._ends
        # Below a node's children lies its own place, which comes up when they are done.
        stack: list[Any] = [self.root]
        depth = 0
        while stack:
            node = stack.pop()
            kind: type = type(node)
            if kind is int:
                ends[node] = len(order)
                depth -= 1
                continue
            if depth > MAX_DEPTH:
                raise UnreadableError(f"{TOO_DEEP} (over {MAX_DEPTH:,} levels)")
            order.append(node)
            by_type[kind].append(node)
            if kind is ast.Name or kind is ast.Constant:
                continue
            stack.append(len(order) - 1)
            depth += 1
            for field in _child_fields(kind):
                value = getattr(node, field, None)
                for child in reversed(value) if type(value) is list else (value,):
                    if isinstance(child, ast.AST):
                        parents[child] = node
                        stack.append(child)

    @overload
    def nodes(self, first: type[Node], second: type[Other], /) -> list[Node | Other]: ...
    @overload
    def nodes(self, *kinds: type[Node]) -> list[Node]: ...
    def nodes(self, *kinds: type[ast.AST]) -> list[Any]:
        """Every node of exactly these types, outer before inner and in the order of the file."""
        return [*self._by_type.get(kinds[0], ())] if len(kinds) == 1 else [*self._of(kinds)]

    def _of(self, kinds: tuple[type, ...]) -> list[Any]:
        if kinds not in self._instances:
            groups = [self._by_type[kind] for kind in _concrete(kinds) & self._by_type.keys()]
            self._instances[kinds] = (
                groups[0]
                if len(groups) == 1
                else sorted(chain(*groups), key=self._index.__getitem__)
            )
        return self._instances[kinds]

    def functions(self) -> list[Function]:
        return self.nodes(ast.FunctionDef, ast.AsyncFunctionDef)

    def definitions(self) -> list[Definition]:
        return [*self._of(DEFINITIONS)]

    def assignments(self) -> Iterator[tuple[ast.expr, ast.expr]]:
        """Each target of `=`, annotated or not, with the value."""
        return iter(self._assignments)

    @cached_property
    def _assignments(self) -> list[tuple[ast.expr, ast.expr]]:
        return [
            (target, node.value)
            for node in self.nodes(ast.Assign, ast.AnnAssign)
            if node.value
            for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
        ]

    def subtree(self, node: ast.AST) -> list[ast.AST]:
        """The node and all that it contains."""
        start = self._index[node]
        return self._order[start : self._ends.get(start, start + 1)]

    def within(self, node: ast.AST, *kinds: type[Node]) -> list[Node]:
        """The nodes of these types that `node` is or contains, inner functions included."""
        every, place = self._of(kinds), self._index.__getitem__
        if not every:
            return []
        first = place(node)
        start = bisect_left(every, first, key=place)
        return every[start : bisect_left(every, self._ends.get(first, first + 1), start, key=place)]

    def contains(self, outer: ast.AST, inner: ast.AST) -> bool:
        start = self._index[outer]
        return start <= self._index[inner] < self._ends.get(start, start + 1)

    def _stretch(self, first: ast.AST, last: ast.AST) -> slice:
        start = self._index[last]
        return slice(self._index[first], self._ends.get(start, start + 1))

    def parent(self, node: ast.AST) -> ast.AST | None:
        return self.parents.get(node)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """From the parent outward."""
        while (parent := self.parents.get(node)) is not None:
            yield parent
            node = parent

    def statement(self, node: ast.AST) -> ast.stmt | None:
        """The innermost statement that the node is or stands in."""
        while not isinstance(node, ast.stmt) and node in self.parents:
            node = self.parents[node]
        return node if isinstance(node, ast.stmt) else None

    def owner(self, node: ast.AST) -> Definition | ast.Lambda | None:
        """The function, lambda or class whose body runs the node; None at module level.

        Decorators, defaults and bases run outside the definition that they belong to.
        """
        return self._owners[self._index.get(node, 0)]

    def scope(self, node: ast.AST) -> ast.AST:
        """The module, class, function, lambda or comprehension in which a node is evaluated."""
        return self._scopes[self._index.get(node, 0)] or self.root

    @cached_property
    def _owners(self) -> list[Definition | ast.Lambda | None]:
        return self._surroundings(*DEFINITIONS, ast.Lambda)

    @cached_property
    def _scopes(self) -> list[ast.AST | None]:
        return self._surroundings(*DEFINITIONS, ast.Lambda, *COMPREHENSIONS)

    def _surroundings(self, *kinds: type[ast.AST]) -> list[Any]:
        """For each place in the order, the innermost node of these kinds that runs it."""
        around: list[ast.AST | None] = [None] * len(self._order)

        def give(holder: ast.AST | None, first: ast.AST, last: ast.AST) -> None:
            stretch = self._stretch(first, last)
            around[stretch] = [holder] * (stretch.stop - stretch.start)

        for node in self.nodes(*kinds):
            if isinstance(node, DEFINITIONS):
                give(node, node.body[0], node.body[-1])
            elif isinstance(node, ast.Lambda):
                give(node, node.body, node.body)
            elif isinstance(node, COMPREHENSIONS):
                start, source = self._index[node], node.generators[0].iter
                give(node, self._order[start + 1], node)
                give(around[start], source, source)
        return around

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
        while not isinstance(node, DEFINITIONS) and node in self.parents:
            node = self.parents[node]
        if isinstance(node, DEFINITIONS) and node not in self._symbols:
            outer = self.symbol(self.parents[node])
            self._symbols[node] = f"{outer}.{node.name}" if outer else node.name
        return self._symbols.get(node, "")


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
    return next((keyword.value for keyword in call.keywords if keyword.arg in keywords), None)


def called_name(call: ast.Call) -> str:
    """The last name before the parentheses, unresolved: `get` in `session.get(url)`."""
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def is_docstring(node: ast.AST) -> bool:
    """A statement that is only a string, wherever it stands."""
    return isinstance(node, ast.Expr) and text_of(node.value) is not None
