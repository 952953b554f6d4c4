"""What a variable or an attribute of `self` holds, and the name by which other files know it."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

from lobbi_hooks.languages.javascript.tree import CLASSES
from lobbi_hooks.languages.syntax_view import Part, Store, SyntaxView

OWN = "@."
"""Starts a reference to what the file itself defines, in either language."""
SELVES = ("self", "cls", "this")
_DEEPEST = 6


class VariableValues:
    def __init__(self, code: SyntaxView) -> None:
        self._code = code
        self._makers: dict[object, set[str]] = {}

    def class_of(self, node: Part) -> Part | None:
        around = self._code.ancestors(node)
        if self._code.is_python:
            return next((outer for outer in around if isinstance(outer, ast.ClassDef)), None)
        return next((outer for outer in around if outer.kind in CLASSES), None)

    def reference(self, node: Part | None) -> str:
        """`@.pool`, `@.Crawler.pool` or `@.crawl.pool` for the file's own; else an import's."""
        code = self._code
        written = code.written(node)
        root, _, rest = written.partition(".")
        if not written or "(" in written or "[" in written:
            return ""
        if root in SELVES or self._is_field(node):
            owner = self.class_of(node)
            return f"{OWN}{code.key(owner)}.{rest or root}" if owner else ""
        origin = code.root_origin(node)
        if origin is None or origin.kind == "import":
            return code.name_of(node) if code.is_python else code.parsed.references.of(node) or ""
        scope = code.key(origin.owner) if origin.owner else ""
        return OWN + ".".join(filter(None, (scope, written)))

    def _is_field(self, node: Part) -> bool:
        """It is the name that a class's body assigns."""
        if self._code.is_python:
            is_stored = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            return is_stored and isinstance(self._code.parsed.tree.owner(node), ast.ClassDef)
        return bool(node.field == "name" and node.parent.kind == "public_field_definition")

    @cached_property
    def stores(self) -> dict[str, list[Store]]:
        """Those to the module's variables and to attributes of its classes, by reference."""
        code, found = self._code, defaultdict(list)
        for store in code.stores:
            root, _, rest = code.written(store.target).partition(".")
            origin = code.origin(store.target)
            is_attribute = root in SELVES and rest.lstrip("#").isidentifier()
            if is_attribute or self._is_field(store.target) or (origin and origin.kind == "global"):
                found[self.reference(store.target)].append(store)
        return {name: stores for name, stores in found.items() if name}

    def values(self, node: Part) -> list[Part]:
        """All that the file assigns to it."""
        if origin := self._code.origin(node):
            return list(origin.values)
        return [store.value for store in self.stores.get(self.reference(node), ())]

    def makers(self, node: Part | None, depth: int = 0) -> set[str]:
        """The classes of which it may be an instance, by its values and its annotations."""
        if node is None or depth > _DEEPEST:
            return set()
        # All mentions of an attribute hold the same, and attributes may be assigned in a ring.
        key = (None if self._code.origin(node) else self.reference(node)) or node
        if key not in self._makers:
            self._makers[key] = set()
            self._makers[key] = self._made(node, depth)
        return self._makers[key]

    def _made(self, node: Part, depth: int) -> set[str]:
        code = self._code
        if call := code.calls.get(node):
            factory = code.options(call).get("default_factory")
            return {code.name_of(factory) if factory else call.name}
        if isinstance(node, ast.BoolOp | ast.IfExp | ast.Await):
            parts = list(ast.iter_child_nodes(node))
        else:
            parts = self.values(node)
        found = {name for part in parts for name in self.makers(part, depth + 1)}
        if code.is_python:
            return found | set(self._annotated(node))
        return found | {code.name_of(node).removesuffix("()")}

    def _annotated(self, node: Part) -> Iterator[str]:
        module = self._code.parsed
        if isinstance(node, ast.Name):
            bound = (binding.node for binding in module.names.bindings_of(node))
            holders = [
                one if isinstance(one, ast.arg) else module.tree.parent(one) for one in bound
            ]
        else:
            holders = self._declarations.get(self.reference(node), [])
        for annotation in filter(None, (getattr(holder, "annotation", None) for holder in holders)):
            yield from map(self._code.name_of, module.tree.subtree(annotation))

    @cached_property
    def _declarations(self) -> dict[str, list[Part]]:
        annotated = self._code.parsed.tree.nodes(ast.AnnAssign)
        return {name: [one] for one in annotated if (name := self.reference(one.target))}


@lru_cache(maxsize=1)
def variable_values_of(code: SyntaxView) -> VariableValues:
    return VariableValues(code)


def last_name(code: SyntaxView, node: Part | None) -> str:
    """`b` of `a.b` and of `a.b[c].d`."""
    return code.written(node).partition("[")[0].rpartition(".")[2]
