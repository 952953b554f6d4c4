"""How a file names something from another module, with an import if it has none."""

import ast
from collections.abc import Iterator

from lobbi_hooks.fixes.draft import Draft, UnsureError
from lobbi_hooks.languages.python.bindings import Binding, Kind, join
from lobbi_hooks.languages.python.tree import position


def spelled(draft: Draft, at: ast.AST, module: str, name: str, *, by_module: bool = False) -> str:
    """`name`, `module.name` or an alias of either, whichever is imported where `at` runs."""
    for alias in draft.tree.nodes(ast.alias):
        local = alias.asname or alias.name.partition(".")[0]
        target = imported_as(draft, at, local)
        if target == join(module, name):
            return local
        if target == module:
            return f"{local}.{name}"
    new = module if by_module else name
    if visible(draft, at, new):
        raise UnsureError(f"the name {new} is taken, or is not imported in time")
    draft.imports[module, "" if by_module else name] = None
    return f"{module}.{name}" if by_module else name


def visible(draft: Draft, at: ast.AST, name: str) -> list[Binding]:
    """The bindings of a name in the nearest scope that has any."""
    return next(filter(None, (draft.names.bound_in(node, name) for node in _scopes(draft, at))), [])


def imported_as(draft: Draft, at: ast.AST, name: str) -> str | None:
    """What a name stands for, if imports alone bind it and one of them surely ran before `at`."""
    bindings = visible(draft, at, name)
    if len({binding.target for binding in bindings}) != 1 or bindings[0].kind is not Kind.IMPORT:
        return None
    has_run = any(_ran_before(draft, binding.node, at) for binding in bindings)
    return bindings[0].target if has_run else None


def _ran_before(draft: Draft, alias: ast.AST, at: ast.AST) -> bool:
    tree = draft.tree
    block = tree.parents[tree.parents[alias]]
    if block is tree.root and tree.enclosing_function(at):
        return True
    is_scope = block in _scopes(draft, at)
    return is_scope and position(alias) < position(at)


def _scopes(draft: Draft, at: ast.AST) -> Iterator[ast.AST]:
    scope = draft.names.scope_of(at)
    yield scope
    while scope is not draft.tree.root:
        scope = draft.names.scope_of(scope)
        if not isinstance(scope, ast.ClassDef):
            yield scope
