"""What is put into a list or mapping after it was made."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.python import PythonModule


class Addition(Struct, frozen=True):
    holder: ast.Name
    value: ast.expr
    key: ast.expr | None = None
    merges: bool = False
    """The value's own items are added, as by `update`."""


class Additions:
    def __init__(self, module: PythonModule) -> None:
        self._names = module.names
        self._by_name: dict[str, list[Addition]] = defaultdict(list)
        for addition in _additions(module):
            self._by_name[addition.holder.id].append(addition)

    def to(self, use: ast.Name) -> list[Addition]:
        """Those that can have changed the object which a name stands for."""
        if use.id not in self._by_name:
            return []
        made = {one.node for one in self._names.bindings_of(use)}
        return [
            addition
            for addition in self._by_name[use.id]
            if any(one.node in made for one in self._names.bindings_of(addition.holder))
        ]


def _additions(module: PythonModule) -> Iterator[Addition]:
    for call in module.tree.nodes(ast.Call):
        match call.func:
            case ast.Attribute(ast.Name() as holder, "append" | "add" | "insert" | "setdefault"):
                yield from (Addition(holder, value) for value in call.args[-1:])
            case ast.Attribute(ast.Name() as holder, "extend" | "update"):
                yield from (Addition(holder, value, merges=True) for value in call.args)
                yield from (Addition(holder, k.value, merges=not k.arg) for k in call.keywords)
    for item in module.tree.nodes(ast.Subscript):
        value = getattr(module.tree.parents[item], "value", None)
        if isinstance(item.ctx, ast.Store) and isinstance(item.value, ast.Name) and value:
            yield Addition(item.value, value, item.slice)
