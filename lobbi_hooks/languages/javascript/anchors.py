"""Digests of code that survive reformatting, moving and renaming."""

from collections.abc import Iterator

from lobbi_hooks.core.finding import Anchor, digest
from lobbi_hooks.languages.javascript.naming import Naming, own_name
from lobbi_hooks.languages.javascript.tree import Node, Tree, function_of, statement_of

# A formatter adds and removes these freely.
_LAYOUT = frozenset(
    {"formal_parameters", "required_parameter", "statement_block", "empty_statement"}
    | {"string", "jsx_expression", "arguments"}
)
_VARIABLES = ("identifier", "shorthand_property_identifier_pattern")


class Anchors:
    def __init__(self, tree: Tree, naming: Naming) -> None:
        self._tree = tree
        self._naming = naming
        self._shapes: dict[Node, str] = {}

    def of(self, node: Node) -> Anchor:
        """For a fault in this very code: changing it, names aside, makes another finding."""
        function = function_of(node)
        return Anchor(
            code=digest(*self._words(node, named=True)),
            shape=self.shape(node),
            symbol=self._naming.symbol(node),
            scope=self.shape(function) if function else "",
            statement=self.shape(statement_of(node)),
        )

    def of_definition(self, definition: Node) -> Anchor:
        """For a fault of a whole function or class, which stays one while its body is edited."""
        symbol = self._naming.symbol(definition)
        return Anchor(digest(symbol), "definition", symbol, self.shape(definition))

    def of_file(self) -> Anchor:
        """For a fault of the whole file, which is known after a rename by its first names."""
        kinds = ("function_declaration", "class_declaration", "variable_declarator")
        names = (own_name(node) for node in self._tree.nodes(*kinds)[:3])
        return Anchor(digest(*names), "file")

    def shape(self, node: Node) -> str:
        if node not in self._shapes:
            self._shapes[node] = digest(*self._words(node, named=False))
        return self._shapes[node]

    def _words(self, root: Node, *, named: bool) -> Iterator[str]:
        """Unnamed, only what is called keeps its name."""
        regrouped = self._tree.regrouped
        for node in self._tree.as_parsed(root) if regrouped else self._tree.subtree(root):
            if node.kind in _LAYOUT:
                continue
            yield from node.tokens
            is_called = node.field == "function" and node.parent not in regrouped
            if node.children or (node.kind in _VARIABLES and not named and not is_called):
                yield node.kind
            else:
                yield from node.text.split()
