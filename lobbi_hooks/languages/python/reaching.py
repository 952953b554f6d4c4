"""Which of a name's bindings can reach one of its uses, following the function's structure."""

import ast
from collections.abc import Sequence

from lobbi_hooks.languages.python.bindings import Binding, Kind
from lobbi_hooks.languages.python.tree import DEFINITIONS, Tree

_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_Reach = tuple[list[Binding], bool]
"""Bindings that reach on, and whether they hide all earlier ones."""


class Reaching:
    """The bindings of one name in one scope."""

    def __init__(self, tree: Tree, scope: ast.AST, bindings: Sequence[Binding]) -> None:
        self._tree = tree
        self._scope = scope
        self._bindings = bindings
        self._own: dict[ast.AST, list[Binding]] = {}
        self._inside: dict[ast.AST, list[Binding]] = {}
        for binding in bindings:
            if binding.kind is not Kind.PARAMETER:
                self._own.setdefault(tree.statement(binding.node) or scope, []).append(binding)
                for node in (binding.node, *tree.ancestors(binding.node)):
                    self._inside.setdefault(node, []).append(binding)

    def at(self, use: ast.AST) -> list[Binding]:
        found: list[Binding] = []
        node = use
        while node is not self._scope:
            parent = self._tree.parents[node]
            bindings, hides = self._before(node, parent, use)
            found += bindings
            if hides:
                break
            node = parent
        else:
            found += [one for one in self._bindings if one.kind is Kind.PARAMETER]
        reached = {id(one) for one in found}
        return [one for one in self._bindings if id(one) in reached]

    def _before(self, node: ast.AST, parent: ast.AST, use: ast.AST) -> _Reach:
        """What `parent` binds on the way to its child `node`."""
        own = self._own.get(parent, [])
        if not isinstance(node, ast.stmt | ast.ExceptHandler | ast.match_case):
            return [one for one in own if _is_earlier_walrus(self._tree, one, use)], False
        if not isinstance(node, ast.stmt):
            caught = [one for one in self._inside.get(node, ()) if one.kind is Kind.OTHER]
            return caught or own + self._anywhere_in(getattr(parent, "body", [])), bool(caught)
        block = next(v for _, v in ast.iter_fields(parent) if isinstance(v, list) and node in v)
        found, hides = self._after(block[: block.index(node)])
        if hides or parent is self._scope:
            return found, hides
        if isinstance(parent, ast.Try | ast.TryStar) and block is not parent.body:
            return found + self._inside.get(parent, []), False
        if isinstance(parent, _LOOPS) and not own:
            return found + self._inside.get(parent, []), False
        return found + own, bool(own)

    def _anywhere_in(self, block: Sequence[ast.stmt]) -> list[Binding]:
        return [one for statement in block for one in self._inside.get(statement, ())]

    def _after(self, block: Sequence[ast.stmt]) -> _Reach:
        if block and isinstance(block[-1], ast.Return | ast.Raise):
            return [], True
        found: list[Binding] = []
        for statement in reversed(block):
            if statement in self._inside:
                bindings, hides = self._after_statement(statement)
                found += bindings
                if hides:
                    return found, True
        return found, False

    def _after_statement(self, statement: ast.stmt) -> _Reach:
        own = self._own.get(statement, [])
        match statement:
            case ast.If(body=body, orelse=orelse):
                branches = [body, orelse]
            case ast.With(body=body) | ast.AsyncWith(body=body):
                branches = [body]
            case ast.Try(finalbody=[]):
                handlers = [handler.body for handler in statement.handlers]
                branches = [statement.body + statement.orelse, *handlers]
            case _ if isinstance(statement, DEFINITIONS) or not hasattr(statement, "body"):
                hides = any(one.kind is not Kind.AUGMENTED for one in own)
                return self._inside[statement], hides and not isinstance(statement, ast.Match)
            case _:
                return self._inside[statement], False
        reaches = [self._after(branch) for branch in branches]
        found = [one for bindings, _ in reaches for one in bindings]
        hides = all(hides for _, hides in reaches)
        return (found, True) if hides else (found + own, bool(own))


def _is_earlier_walrus(tree: Tree, binding: Binding, use: ast.AST) -> bool:
    walrus = tree.parents[binding.node]
    return isinstance(walrus, ast.NamedExpr) and not tree.contains(walrus, use)
