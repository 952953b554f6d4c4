"""Which declaration each name in a JS/TS file means."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from msgspec import Struct

from lobbi_hooks.languages.javascript.tree import (
    CLASSES,
    FUNCTIONS,
    Node,
    Tree,
    key_of,
    parameters_of,
    text_of,
)

Kind = Literal["import", "variable", "parameter", "item", "definition"]
"""An item is the variable of a `for ... of` or `for ... in`."""

NAMES = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression")
_BLOCKS = ("program", "statement_block", "for_statement", "for_in_statement", "switch_body")
_INNER_PATTERN = {"assignment_pattern": "left", "object_assignment_pattern": "left"}


class Binding(Struct, eq=False):
    kind: Kind
    node: Node
    """The name, where it is declared."""
    scope: Node
    value: Node | None = None
    """What a variable starts as, what an item is taken from, or the definition itself."""
    path: tuple[str, ...] = ()
    """The way from the value to this name through a pattern: keys, positions, `...` for a rest."""
    module: str = ""
    """Of an import, as it is written. Its `path` is empty for the default or the whole module."""
    annotation: Node | None = None
    writes: list[Node] = []
    """The later assignments and updates of it."""

    @property
    def name(self) -> str:
        return self.node.text

    @property
    def is_global(self) -> bool:
        return self.scope.parent is None

    @property
    def only_value(self) -> Node | None:
        """The expression that it always stands for, if there is one."""
        is_plain = self.kind in ("variable", "definition") and not self.path and not self.writes
        return self.value if is_plain else None


class Bindings:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._scopes: dict[Node, dict[str, Binding]] = defaultdict(dict)
        for binding in (*self._imports(), *self._variables(), *self._definitions()):
            first = self._scopes[binding.scope].setdefault(binding.name, binding)
            if first is not binding and binding.value and binding.node.parent:
                first.writes.append(binding.node.parent)
        for write in tree.nodes(*ASSIGNMENTS, "update_expression"):
            for name, _ in names_in(write.child("left") or write.child("argument")):
                if written := self.of(name):
                    written.writes.append(write)

    def of(self, name: Node | None) -> Binding | None:
        """None for anything but a name that the file declares or imports."""
        if name is None or name.kind not in (*NAMES, "type_identifier"):
            return None
        text, scope = name.text, name.parent
        while scope is not None:
            if scope in self._scopes and text in self._scopes[scope]:
                return self._scopes[scope][text]
            scope = scope.parent
        return None

    def at_top(self, name: str) -> Binding | None:
        """What a name means at the file's own level, as in a component's template."""
        return self._scopes[self._tree.root].get(name)

    def declared_in(self, scope: Node) -> list[Binding]:
        return list(self._scopes.get(scope, {}).values())

    def uses(self, binding: Binding) -> list[Node]:
        """Each place where it is named as a value, its declaration aside."""
        named = self._by_text.get(binding.name, ())
        return [node for node in named if node is not binding.node and self.of(node) is binding]

    @cached_property
    def _by_text(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for name in self._tree.nodes(*NAMES):
            found[name.text].append(name)
        return found

    def value_of(self, node: Node) -> Node:
        """The expression behind a name that is assigned once, through any number of aliases."""
        seen = {node}
        while (binding := self.of(node)) and (value := binding.only_value) and value not in seen:
            seen.add(node := value)
        return node

    def _imports(self) -> Iterator[Binding]:
        root = self._tree.root
        for statement in self._tree.nodes("import_statement"):
            module = next(map(text_of, self._tree.within(statement, "string")), None) or ""
            for name in self._tree.within(statement, "identifier"):
                holder = name.parent or statement
                if name.field == "name" and holder.child("alias"):
                    continue
                taken = key_of(holder.child("name")) or "default"
                path = () if taken == "default" else (taken,)
                yield Binding("import", name, root, path=path, module=module)

    def _variables(self) -> Iterator[Binding]:
        root = self._tree.root
        for node in self._tree.nodes("variable_declarator"):
            is_hoisted = node.parent is not None and node.parent.kind == "variable_declaration"
            scope = node.enclosing(*(FUNCTIONS if is_hoisted else _BLOCKS)) or root
            yield from _bound("variable", node.child("name"), scope, node.child("value"))
        for loop in self._tree.nodes("for_in_statement"):
            yield from _bound("item", loop.child("left"), loop, loop.child("right"))
        for clause in self._tree.nodes("catch_clause"):
            yield from _bound("parameter", clause.child("parameter"), clause, None)

    def _definitions(self) -> Iterator[Binding]:
        for node in self._tree.nodes(*FUNCTIONS, *CLASSES):
            for parameter in parameters_of(node):
                yield from _bound("parameter", parameter, node, None)
            if (name := node.child("name")) and node.kind != "method_definition":
                is_declared = node.kind.endswith("_declaration")
                scope = node.enclosing(*_BLOCKS) if is_declared else node
                yield Binding("definition", name, scope or self._tree.root, node)


def _bound(kind: Kind, pattern: Node | None, scope: Node, value: Node | None) -> Iterator[Binding]:
    annotation = pattern.parent.child("type") if pattern and pattern.parent else None
    for name, path in names_in(pattern):
        yield Binding(kind, name, scope, value, path, annotation=None if path else annotation)


def names_in(
    pattern: Node | None, path: tuple[str, ...] = ()
) -> Iterator[tuple[Node, tuple[str, ...]]]:
    """The names that a pattern binds, each with the way to it."""
    if pattern is None:
        return
    if pattern.kind == "identifier":
        yield pattern, path
    elif pattern.kind == "shorthand_property_identifier_pattern":
        yield pattern, (*path, pattern.text)
    elif pattern.kind == "pair_pattern":
        yield from names_in(pattern.child("value"), (*path, key_of(pattern.child("key")) or "?"))
    elif pattern.kind in _INNER_PATTERN:
        yield from names_in(pattern.child(_INNER_PATTERN[pattern.kind]), path)
    elif pattern.kind == "array_pattern":
        for part in pattern.children:
            position = pattern.source.data.count(b",", pattern.start, part.start)
            yield from names_in(part, (*path, str(position)))
    elif pattern.kind in ("object_pattern", "rest_pattern"):
        inner = (*path, "...") if pattern.kind == "rest_pattern" else path
        yield from (found for part in pattern.children for found in names_in(part, inner))
