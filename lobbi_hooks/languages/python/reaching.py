"""Which of a name's bindings can reach one of its uses, following the function's structure."""

import ast
from collections.abc import Sequence

from lobbi_hooks.languages.python.bindings import Binding, Kind
from lobbi_hooks.languages.python.tree import DEFINITIONS, Tree, position

_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_CLAUSES = (ast.stmt, ast.ExceptHandler, ast.match_case)
_Reach = tuple[list[Binding], bool]
"""Bindings that reach on, and whether they hide all earlier ones."""


class Reaching:
    """The bindings of one name in one scope."""

    def __init__(self, tree: Tree, scope: ast.AST, bindings: Sequence[Binding]) -> None:
        self._tree = tree
        self._scope = scope
        self._places = {id(one): at for at, one in enumerate(bindings)}
        self._parameters = [one for one in bindings if one.kind is Kind.PARAMETER]
        self._own: dict[ast.AST, list[Binding]] = {}
        self._inside: dict[ast.AST, list[Binding]] = {}
        for binding in bindings:
            if binding.kind is not Kind.PARAMETER:
                around = (binding.node, *tree.ancestors(binding.node))
                clause = next(node for node in around if isinstance(node, _CLAUSES))
                self._own.setdefault(clause, []).append(binding)
                for node in around:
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
            found += self._parameters
        reached = {self._places[id(binding)]: binding for binding in found}
        return [reached[at] for at in sorted(reached)]

    def _before(self, node: ast.AST, parent: ast.AST, use: ast.AST) -> _Reach:
        """What `parent` binds on the way to its child `node`."""
        if isinstance(node, ast.ExceptHandler | ast.match_case):
            own = self._own.get(node, [])
            tried = self._anywhere_in(getattr(parent, "body", []))
            return own or self._own.get(parent, []) + tried, bool(own)
        if not isinstance(node, ast.stmt):
            return self._in_header(parent, use)
        block = next(v for _, v in ast.iter_fields(parent) if isinstance(v, list) and node in v)
        found, hides = self._after(block[: block.index(node)])
        if hides or parent is self._scope:
            return found, hides
        entering, hides = self._entering(block, parent)
        return found + entering, hides

    def _in_header(self, statement: ast.AST, use: ast.AST) -> _Reach:
        """What a statement binds before it evaluates one of its own expressions."""
        own = [
            binding for binding in self._own.get(statement, []) if self._runs_before(binding, use)
        ]
        if isinstance(statement, ast.While):
            own += self._anywhere_in(statement.body)
        return own, any(binding.kind is Kind.CONTEXT for binding in own)

    def _runs_before(self, binding: Binding, use: ast.AST) -> bool:
        binder = self._tree.parents[binding.node]
        if isinstance(binder, ast.withitem):
            return position(binding.node) < position(use)
        return isinstance(binder, ast.NamedExpr) and not self._tree.contains(binder, use)

    def _entering(self, block: list[ast.stmt], parent: ast.AST) -> _Reach:
        """What a compound statement binds before one of its blocks starts."""
        own, inside = self._own.get(parent, []), self._inside.get(parent, [])
        if isinstance(parent, ast.Try | ast.TryStar):
            if block is parent.orelse:
                return self._after(parent.body)
            return inside if block is parent.finalbody else [], False
        if isinstance(parent, _LOOPS) and (not own or block is parent.orelse):
            return inside, False
        return own, bool(own)

    def _anywhere_in(self, block: Sequence[ast.stmt]) -> list[Binding]:
        return [binding for statement in block for binding in self._inside.get(statement, ())]

    def _after(self, block: Sequence[ast.stmt]) -> _Reach:
        if block and isinstance(block[-1], ast.Return | ast.Raise | ast.Continue | ast.Break):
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
            case ast.Try() | ast.TryStar():
                return self._after_try(statement)
            case _ if isinstance(statement, DEFINITIONS) or not hasattr(statement, "body"):
                hides = any(binding.kind is not Kind.AUGMENTED for binding in own)
                return self._inside[statement], hides and not isinstance(statement, ast.Match)
            case _:
                return self._inside[statement], False
        reaches = [self._after(branch) for branch in branches]
        found = [binding for bindings, _ in reaches for binding in bindings]
        hides = all(hides for _, hides in reaches)
        return (found, True) if hides else (found + own, bool(own))

    def _after_try(self, statement: ast.Try | ast.TryStar) -> _Reach:
        found, hides = self._after(statement.finalbody)
        if hides:
            return found, True
        completed, hides = self._after(statement.body + statement.orelse)
        found += completed
        for handler in statement.handlers:
            handled, handler_hides = self._after(handler.body)
            # The body may have stopped after any of its bindings.
            found += handled if handler_hides else handled + self._anywhere_in(statement.body)
            hides = hides and handler_hides
        return found, hides
