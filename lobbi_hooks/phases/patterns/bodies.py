"""Digests of what functions do, whatever they and their variables are called."""

import ast

from msgspec import Struct

from lobbi_hooks.core.finding import digest
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.bindings import Binding, Kind
from lobbi_hooks.languages.python.names import LOCAL
from lobbi_hooks.languages.python.tree import DEFINITIONS, FUNCTIONS, is_docstring

_NO_BEHAVIOUR = {"ctx", "kind", "type_comment", "type_params", "annotation", "returns", "simple"}
_BINDS_ITS_NAME = (*DEFINITIONS, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)
_IMMUTABLE_NODES = (ast.Constant, ast.Tuple, ast.BinOp, ast.UnaryOp)
_STATELESS_CALLS = {"re.compile", "logging.getLogger", "builtins.frozenset"}
DEEPEST_HELPER = 8


class Body(Struct, frozen=True, array_like=True):
    digest: str
    free: tuple[str, ...]
    """The qualified names that it takes from outside. The digest has only their places."""
    size: int
    """In words of syntax."""


class Bodies:
    """The helpers and constants of the same file count by content, as they are copied along."""

    def __init__(self, module: PythonModule) -> None:
        self.module = module
        self._known: dict[ast.AST, Body] = {}
        self._open: list[ast.AST] = []

    def of(self, node: ast.AST) -> Body:
        if node not in self._known:
            self._open.append(node)
            self._known[node] = _Reader(self, node).body()
            self._open.pop()
        return self._known[node]

    def meaning(self, bindings: list[Binding]) -> Body | None:
        """The content of a module-level name, unless it has state or an identity of its own."""
        if len(bindings) != 1 or len(self._open) > DEEPEST_HELPER:
            return None
        node, value = bindings[0].node, bindings[0].value
        if isinstance(node, FUNCTIONS) and not node.decorator_list:
            return None if node in self._open else self.of(node)
        if bindings[0].kind is not Kind.VALUE or value is None or value in self._open:
            return None
        is_table = bindings[0].name.isupper() and bool(
            getattr(value, "elts", None) or getattr(value, "keys", None)
        )
        is_stateless = self.module.names.callee(value) in _STATELESS_CALLS
        is_constant = is_table or is_stateless or isinstance(value, _IMMUTABLE_NODES)
        return self.of(value) if is_constant else None


class _Reader:
    def __init__(self, bodies: Bodies, root: ast.AST) -> None:
        self._bodies = bodies
        self._tree, self._names = bodies.module.tree, bodies.module.names
        self._root = root
        self._locals: dict[str, int] = {}
        self._free: dict[str, int] = {}
        self._words: list[str] = []
        self._dots = 0

    def body(self) -> Body:
        root = self._root
        parts: list[ast.AST] = [root]
        if isinstance(root, FUNCTIONS):
            parts = [statement for statement in root.body if not is_docstring(statement)]
            for parameter in self._tree.within(root.args, ast.arg):
                self._local(parameter.arg)
        for part in parts:
            self._read(part)
        size = sum(word[0] == "(" for word in self._words) + self._dots
        return Body(digest(type(root).__name__, *self._words), tuple(self._free), size)

    def _read(self, node: ast.AST) -> None:
        words = self._words
        if isinstance(node, ast.Attribute) and (imported := self._imported(node)):
            words += "(Name", self._outside(imported), ")"
            return
        words.append(f"({type(node).__name__}")
        if isinstance(node, ast.Constant):
            words.append(hex(node.value) if type(node.value) is int else ascii(node.value))
        elif isinstance(node, ast.Name):
            words.append(self._name(node))
        else:
            for field in node._fields:
                value = getattr(node, field, None)
                if field not in _NO_BEHAVIOUR and value not in (None, []):
                    words.append(field)
                    self._field(node, field, value)
        words.append(")")

    def _imported(self, node: ast.AST) -> str | None:
        """What a dotted name stands for, so that `time.sleep` reads as an imported `sleep` does."""
        root, dots = node, 0
        while isinstance(root, ast.Attribute):
            root, dots = root.value, dots + 1
        bindings = self._names.bindings_of(root) if isinstance(root, ast.Name) else []
        is_import = bool(bindings) and bindings[0].kind is Kind.IMPORT
        qualified = self._names.qualified(node) if is_import else None
        self._dots += dots if qualified else 0
        return qualified

    def _field(self, node: ast.AST, field: str, value: object) -> None:
        is_name = field == "name" and isinstance(node, _BINDS_ITS_NAME)
        is_local = is_name or isinstance(node, ast.arg | ast.Nonlocal)
        if isinstance(node, ast.ImportFrom) and field == "level" and value:
            self._words.append(self._outside("." * node.level + (node.module or "")))
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, ast.AST):
                self._words.append(self._local(str(item)) if is_local else ascii(item))
            elif not is_docstring(item):
                self._read(item)

    def _name(self, name: ast.Name) -> str:
        bindings = self._names.bindings_of(name)
        if not bindings:
            is_local = self._names.bound_in(self._names.scope_of(name), name.id)
            return self._local(name.id) if is_local else self._global(name)
        if bindings[0].kind is Kind.IMPORT:
            return self._global(name)
        if bindings[0].node is self._root:
            return "itself"
        if bindings[0] not in self._names.bound_in(self._tree.root, name.id):
            return self._local(name.id)
        if meaning := self._bodies.meaning(bindings):
            return " ".join([meaning.digest, *map(self._outside, meaning.free)])
        return self._global(name)

    def _global(self, name: ast.Name) -> str:
        return self._outside(self._names.qualified(name) or f"{LOCAL}.{name.id}")

    def _local(self, name: str) -> str:
        return f"local {self._locals.setdefault(name, len(self._locals))}"

    def _outside(self, qualified: str) -> str:
        return f"free {self._free.setdefault(qualified, len(self._free))}"
