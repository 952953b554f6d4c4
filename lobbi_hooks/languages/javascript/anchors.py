"""Digests of code that survive reformatting, moving and renaming."""

from collections.abc import Iterator

from lobbi_hooks.core.finding import Anchor, digest, terms_of
from lobbi_hooks.languages.javascript.bindings import Bindings
from lobbi_hooks.languages.javascript.naming import Naming, own_name
from lobbi_hooks.languages.javascript.tree import Node, Tree, function_of, statement_of
from lobbi_hooks.languages.secrets import may_be_secret

# A formatter adds and removes these freely.
_LAYOUT = frozenset(
    {"formal_parameters", "required_parameter", "statement_block", "empty_statement"}
    | {"string", "jsx_expression", "arguments"}
)
_VARIABLES = ("identifier", "shorthand_property_identifier_pattern")
_MOST_FOLLOWED = 12


class Anchors:
    def __init__(self, tree: Tree, naming: Naming, bindings: Bindings) -> None:
        self._bindings = bindings
        self._tree = tree
        self._naming = naming
        self._shapes: dict[Node, str] = {}

    def of(self, node: Node) -> Anchor:
        """For a fault in this very code."""
        function = function_of(node)
        return Anchor(
            code=digest(*self._words(node, named=True)),
            shape=self.shape(node),
            symbol=self._naming.symbol(node),
            scope=self.shape(function) if function else "",
            statement=self.shape(statement_of(node)),
            kind="code",
            terms=terms_of(self._operands(node)),
        )

    def of_definition(self, definition: Node) -> Anchor:
        """For a fault of a whole function or class, which stays one while its body is edited."""
        symbol = self._naming.symbol(definition)
        scope = self.shape(definition)
        return Anchor(digest(symbol), "definition", symbol, scope, kind="definition")

    def of_file(self) -> Anchor:
        """For a fault of the whole file, which is known after a rename by its first names."""
        kinds = ("function_declaration", "class_declaration", "variable_declarator")
        names = (own_name(node) for node in self._tree.nodes(*kinds)[:3])
        return Anchor(digest(*names), "file")

    def shape(self, node: Node) -> str:
        if node not in self._shapes:
            self._shapes[node] = digest(*self._words(node, named=False))
        return self._shapes[node]

    def _operands(self, node: Node) -> Iterator[str]:
        """The names and built text that code works on, through the variables that hold them."""
        values = [node.child("arguments") or node.child("right") or node]
        for value in values:
            for inner in self._tree.subtree(value):
                if inner.kind.endswith("identifier") or (
                    _is_built(inner) and not may_be_secret(inner.text)
                ):
                    yield inner.text
                binding = self._bindings.of(inner) if len(values) < _MOST_FOLLOWED else None
                if binding and binding.kind == "variable":
                    values += [v for v in (binding.value, *binding.writes) if v and v not in values]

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


def _is_built(node: Node) -> bool:
    """It is a literal piece of a text that is put together."""
    text = node.parent if node.kind == "string_fragment" else None
    is_joined = text and text.parent and not {"+", "+="}.isdisjoint(text.parent.tokens)
    return bool(is_joined or (text and text.of_kind("template_substitution")))
