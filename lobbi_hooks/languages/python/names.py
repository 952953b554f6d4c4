"""Scopes, and what a name in the code stands for."""

import ast
import builtins
from collections import defaultdict

from lobbi_hooks.languages.python.bindings import Binding, Kind, bindings_in, join
from lobbi_hooks.languages.python.reaching import Reaching
from lobbi_hooks.languages.python.tree import Tree

LOCAL = "@"
"""Starts the qualified name of something that the file itself defines: `@.Order`."""

_BUILTINS = frozenset(dir(builtins))
_LONGEST_ALIAS_CHAIN = 8


class Names:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._bindings: dict[ast.Name, list[Binding]] = {}
        self._reaching: dict[tuple[ast.AST, str], Reaching] = {}
        self._qualified: dict[ast.AST, str | None] = {}
        self._outer: dict[tuple[ast.AST, str], ast.Global | ast.Nonlocal] = {
            (self.scope_of(statement), name): statement
            for statement in tree.nodes(ast.Global, ast.Nonlocal)
            for name in statement.names
        }
        self._bound: dict[tuple[ast.AST, str], list[Binding]] = defaultdict(list)
        self._rebound: set[tuple[ast.AST, str]] = set()
        self._collect()
        self._stars = [binding.target[:-1] for binding in self.bound_in(tree.root, "*")]

    def _collect(self) -> None:
        shared = []
        for binding in bindings_in(self._tree):
            key = self._binding_scope(binding), binding.name
            if key in self._outer:
                shared.append((key[0], binding))
            else:
                self._bound[key].append(binding)
        for scope, binding in shared:
            key = self._lookup(scope, binding.name) or self._tree.root, binding.name
            self._bound[key].append(binding)
            self._rebound.add(key)

    def _binding_scope(self, binding: Binding) -> ast.AST:
        parent = self._tree.parents[binding.node]
        if isinstance(parent, ast.arguments):
            return self._tree.parents[parent]
        if isinstance(parent, ast.NamedExpr):
            return self._tree.owner(parent) or self._tree.root
        return self._tree.scope(binding.node)

    def scope_of(self, node: ast.AST) -> ast.AST:
        """The module, class, function, lambda or comprehension in which a node is evaluated."""
        return self._tree.scope(node)

    def bound_in(self, scope: ast.AST, name: str) -> list[Binding]:
        """Every binding of a name in one scope."""
        return self._bound.get((scope, name), [])

    def _lookup(self, start: ast.AST, name: str) -> ast.AST | None:
        """The scope that holds a name as seen from `start`."""
        root, scope = self._tree.root, start
        while scope is not root:
            if self._outer and isinstance(self._outer.get((scope, name)), ast.Global):
                break
            visible = scope is start or not isinstance(scope, ast.ClassDef)
            if visible and (scope, name) in self._bound:
                return scope
            scope = self._tree.scope(scope)
        return root if (root, name) in self._bound else None

    def bindings_of(self, use: ast.Name) -> list[Binding]:
        """The bindings that can have given a name its value where it is used.

        Empty for a builtin or an undefined name.
        """
        if use not in self._bindings:
            self._bindings[use] = self._find_bindings(use)
        return self._bindings[use]

    def _find_bindings(self, use: ast.Name) -> list[Binding]:
        scope = self.holder_of(use)
        if scope is None:
            return []
        found = self._reaching_in(scope, use)
        if not found and isinstance(scope, ast.ClassDef):
            # `name = name` in a class body reads the outer one.
            outer = self._lookup(self.scope_of(scope), use.id)
            return self.bound_in(outer, use.id) if outer else []
        return found

    def _reaching_in(self, scope: ast.AST, use: ast.Name) -> list[Binding]:
        key = scope, use.id
        bindings = self._bound[key]
        if len(bindings) == 1 and not isinstance(scope, ast.ClassDef):
            # `open = wrap(open)` at module level reads the builtin.
            value = bindings[0].value if use.id in _BUILTINS else None
            return [] if value and self._tree.contains(value, use) else bindings
        # An inner function may run after any of the bindings.
        if key in self._rebound or (self._tree.owner(use) or self._tree.root) is not scope:
            return bindings
        if key not in self._reaching:
            self._reaching[key] = Reaching(self._tree, scope, bindings)
        return self._reaching[key].at(use)

    def value_of(self, node: ast.expr) -> ast.expr:
        """The expression itself or, for a name with one possible value, that value."""
        for _ in range(_LONGEST_ALIAS_CHAIN):
            bindings = self.bindings_of(node) if isinstance(node, ast.Name) else []
            if len(bindings) != 1 or bindings[0].kind is not Kind.VALUE or not bindings[0].value:
                break
            node = bindings[0].value
        return node

    def qualified(self, node: ast.AST | None) -> str | None:
        """The dotted name that a name or attribute chain stands for, through imports and aliases.

        `os.path.join`, `builtins.eval`, `..models.Order` for a relative import, `@.Order` for a
        definition or module-level variable of this file. None for parameters and local values.
        """
        if isinstance(node, ast.Attribute):
            owner = self.qualified(node.value)
            return owner and join(owner, node.attr)
        if not isinstance(node, ast.Name):
            return None
        if node not in self._qualified:
            self._qualified[node] = None  # `a = b; b = a` must end
            self._qualified[node] = self._qualify(node)
        return self._qualified[node]

    def _qualify(self, use: ast.Name) -> str | None:
        bindings = self.bindings_of(use)
        if not bindings:
            if use.id in _BUILTINS:
                return f"builtins.{use.id}"
            return join(self._stars[0], use.id) if len(self._stars) == 1 else None
        if len(bindings) == 1 and bindings[0].target:
            return bindings[0].target
        if len(bindings) == 1 and bindings[0].kind is Kind.PARAMETER:
            return None
        # `try: import x` with `except ImportError: x = None` still means the import.
        meant = [
            binding for binding in bindings if not isinstance(binding.value, ast.Constant)
        ] or bindings
        first = meant[0]
        if all(binding.kind is Kind.IMPORT for binding in meant):
            return first.target
        if len(meant) == 1 and first.kind is Kind.VALUE and (alias := self.qualified(first.value)):
            return alias
        if first.kind is Kind.DEFINITION and meant[-1].kind is Kind.DEFINITION:
            return f"{LOCAL}.{self._tree.symbol(first.node)}"
        return f"{LOCAL}.{use.id}" if self.is_global(use) else None

    def is_global(self, use: ast.Name) -> bool:
        """Whether the name is one that the module binds at its own level."""
        return self.holder_of(use) is self._tree.root

    def holder_of(self, use: ast.Name) -> ast.AST | None:
        """The scope whose variable a name is."""
        return self._lookup(self._tree.scope(use), use.id)

    def callee(self, node: ast.AST | None) -> str | None:
        """The qualified name of what a call calls; None for any other node."""
        return self.qualified(node.func) if isinstance(node, ast.Call) else None
