"""Digests of code that survive reformatting, moving and renaming."""

import ast
from collections.abc import Callable, Iterator

from lobbi_hooks.core.finding import Anchor, digest, terms_of
from lobbi_hooks.languages.python.names import Names
from lobbi_hooks.languages.python.tree import DEFINITIONS, Definition, Tree, is_docstring, text_of
from lobbi_hooks.languages.secrets import may_be_secret

_NAMING_FIELDS = {"id", "attr", "name"}
_IGNORED_FIELDS = {"ctx", "kind", "type_comment", "type_params", "str"}
# Older Pythons read `type X = ...` as an assignment.
_LOWERED_NAMES = {"TypeAlias": "Assign"}
_BUILD_TEXT = (ast.JoinedStr, ast.BinOp, ast.Attribute, ast.AugAssign)
_MOST_FOLLOWED = 12


class Anchors:
    def __init__(self, tree: Tree, names: Callable[[], Names]) -> None:
        self._tree = tree
        self._names = names
        self._shapes: dict[ast.AST, str] = {}

    def of(self, node: ast.AST) -> Anchor:
        """For a fault in this very code."""
        function = self._tree.enclosing_function(node)
        statement = self._tree.statement(node)
        return Anchor(
            code=digest(*_tokens(node, named=True)),
            shape=self._shape(node),
            symbol=self._tree.symbol(node),
            scope=self._shape(function) if function else "",
            statement=self._shape(statement) if statement else "",
            kind="code",
            terms=terms_of(self._operands(node)),
        )

    def of_definition(self, definition: Definition) -> Anchor:
        """For a fault of a whole function or class, which stays one while its body is edited."""
        symbol = self._tree.symbol(definition)
        scope = self._shape(definition)
        return Anchor(digest(symbol), "definition", symbol, scope, kind="definition")

    def of_file(self) -> Anchor:
        """For a fault of the whole file, which is known after a rename by its first names."""
        body = self._tree.root.body
        names = [statement.name for statement in body if isinstance(statement, DEFINITIONS)]
        names += [target.id for statement in body for target in _assigned(statement)]
        return Anchor(digest(*names[:3]), "file")

    def _operands(self, node: ast.AST) -> Iterator[str]:
        """The names and built text that code works on, through the variables that hold them."""
        tree = self._tree
        values: list[ast.AST] = (
            [*node.args, *node.keywords] if isinstance(node, ast.Call) else [node]
        )
        for value in values:
            for inner in tree.subtree(value):
                if isinstance(inner, ast.Attribute):
                    yield inner.attr
                elif (text := text_of(inner)) and isinstance(tree.parent(inner), _BUILD_TEXT):
                    yield "" if may_be_secret(text) else text
                elif isinstance(inner, ast.Name):
                    yield inner.id
                    held = self._names().bindings_of(inner) if len(values) < _MOST_FOLLOWED else ()
                    values += [b.value for b in held if b.value and b.value not in values]

    def _shape(self, node: ast.AST) -> str:
        if node not in self._shapes:
            self._shapes[node] = digest(*_tokens(node, named=False))
        return self._shapes[node]


def _assigned(statement: ast.stmt) -> list[ast.Name]:
    single = [statement.target] if isinstance(statement, ast.AnnAssign) else []
    targets = getattr(statement, "targets", None) or single or [getattr(statement, "name", None)]
    return [target for target in targets if isinstance(target, ast.Name)]


def _tokens(root: ast.AST, *, named: bool) -> Iterator[str]:
    """The code as words that are the same on every Python; unnamed, only calls keep names."""
    stack = [(root, False)]
    while stack:
        node, is_callee = stack.pop()
        if isinstance(node, ast.Constant):
            if node.value != "":
                yield hex(node.value) if type(node.value) is int else ascii(node.value)
            continue
        yield _LOWERED_NAMES.get(type(node).__name__, type(node).__name__)
        for field, value in ast.iter_fields(node):
            if field in _IGNORED_FIELDS:
                continue
            is_name = field in _NAMING_FIELDS or isinstance(node, ast.arg)
            if isinstance(value, str) and (named or is_callee or not is_name):
                yield value
            stack += (
                (child, field == "func")
                for child in (value if isinstance(value, list) else (value,))
                if isinstance(child, ast.AST) and not is_docstring(child)
            )
