"""What a function does with each of its variables, for telling when loaded rows go to waste."""

import ast
from collections import defaultdict

from lobbi_hooks.languages.python.tree import Tree, called_name


class Usage:
    def __init__(self, tree: Tree, function: ast.AST) -> None:
        self._tree = tree
        self._loads: dict[str, list[ast.Name]] = defaultdict(list)
        self._assigned: set[str] = set()
        for name in tree.within(function, ast.Name):
            if isinstance(name.ctx, ast.Load):
                self._loads[name.id].append(name)
            elif isinstance(tree.parents[name], ast.Assign | ast.AnnAssign):
                self._assigned.add(name.id)
        self._sole: dict[str, bool] = {}

    def is_sole(self, name: str) -> bool:
        """The function makes the value, and uses it once or only to count, test or take one end."""
        if name not in self._sole:
            loads = self._loads[name]
            is_sparing = len(loads) == 1 or all(map(self._measures, loads))
            self._sole[name] = name in self._assigned and is_sparing
        return self._sole[name]

    def _measures(self, use: ast.AST) -> bool:
        match self._tree.parents[use]:
            case ast.Call() as call:
                return called_name(call) in ("len", "bool") and use in call.args
            case ast.Subscript(slice=ast.Constant(value=0)) | ast.UnaryOp(op=ast.Not()):
                return True
            case ast.If(test=test) | ast.IfExp(test=test):
                return use is test
            case ast.BoolOp() as both:
                return self._measures(both)
        return False

    def attributes_read(self, target: ast.expr, loop: ast.AST) -> tuple[str, ...] | None:
        """None if the loop's variable is also passed on, changed or called."""
        if not isinstance(target, ast.Name):
            return None
        uses = self._loads[target.id]
        if not isinstance(loop, ast.stmt):
            uses = [use for use in uses if self._tree.contains(loop, use)]
        parents = [self._tree.parents[use] for use in uses]
        reads = [
            p.attr for p in parents if isinstance(p, ast.Attribute) and type(p.ctx) is ast.Load
        ]
        return tuple(dict.fromkeys(reads)) if len(reads) == len(parents) else None
