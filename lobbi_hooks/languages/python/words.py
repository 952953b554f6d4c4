"""The words by which a module can be found: what it calls, hands on, imports and defines."""

import ast
from collections.abc import Iterator

from lobbi_hooks.languages.python.module import PythonModule
from lobbi_hooks.languages.python.tree import FUNCTIONS


def words_of(module: PythonModule) -> str:
    return " ".join(sorted(set(filter(None, _words(module)))))


def _words(module: PythonModule) -> Iterator[str]:
    tree = module.tree
    for call in tree.nodes(ast.Call):
        yield from map(_name, (call.func, *call.args, *(one.value for one in call.keywords)))
        yield from (one.arg or "**" for one in call.keywords if one.arg in (None, "defaults"))
    yield from (alias.name for alias in tree.nodes(ast.alias))
    for made in tree.nodes(ast.ClassDef):
        for base in (
            getattr(one, "value", one) if isinstance(one, ast.Subscript) else one
            for one in made.bases
        ):
            qualified = module.names.qualified(base) or _name(base)
            yield f"base:{qualified.rpartition('.')[2]}"
        for member in made.body:
            targets = getattr(member, "targets", None) or [getattr(member, "target", None)]
            names = [member.name] if isinstance(member, FUNCTIONS) else map(_name, targets)
            yield from (f"def:{name}" for name in names if name)


def _name(node: ast.AST | None) -> str:
    return getattr(node, "attr", "") or getattr(node, "id", "")
