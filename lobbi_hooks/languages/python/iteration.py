"""The loops and collections of a Python module."""

import ast
from collections.abc import Iterable, Iterator

from lobbi_hooks.languages.iteration import Iteration
from lobbi_hooks.languages.python.contents import Contents
from lobbi_hooks.languages.python.module import PythonModule
from lobbi_hooks.languages.python.tree import COMPREHENSIONS, DEFINITIONS, Comprehension
from lobbi_hooks.languages.sizes import Holds, SizedLoop
from lobbi_hooks.languages.syntax_view import Part, SyntaxView

_STATEMENTS = (ast.For, ast.AsyncFor, ast.While)
_EXITS = (ast.Return, ast.Raise, ast.Break)


class PythonIteration(Iteration):
    def __init__(self, code: SyntaxView) -> None:
        super().__init__(code)
        self.module: PythonModule = code.parsed
        self.tree = self.module.tree
        self._contents = Contents(self.module)

    def holds(self, node: Part) -> Holds | None:
        return self._contents.of(node)

    def sides(self, node: Part) -> tuple[Part, Part] | None:
        match node:
            case ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]):
                return left, right
        return None

    def loops(self, node: Part) -> Iterator[SizedLoop]:
        inner, breaks = node, False
        for outer in self.tree.ancestors(node):
            leaving = self.exit_after(inner, outer)
            if isinstance(outer, (*DEFINITIONS, ast.Lambda)) or isinstance(leaving, _EXITS[:2]):
                return
            breaks = breaks or leaving is not None
            if isinstance(outer, COMPREHENSIONS):
                yield from (clause for clause in self._clauses(outer) if self.is_in(clause, node))
            elif isinstance(outer, _STATEMENTS) and inner in (loop := self._loop(outer)).parts:
                yield from () if breaks else [loop]
                breaks = False
            inner = outer

    def exit_after(self, statement: ast.AST, parent: ast.AST) -> ast.AST | None:
        """The `return`, `raise` or `break` with which its block is sure to end."""
        if not isinstance(statement, ast.stmt):
            return None
        block = next(
            v for _, v in ast.iter_fields(parent) if isinstance(v, list) and statement in v
        )
        if not isinstance(block[-1], _EXITS):
            return None
        rest = block[block.index(statement) :]
        return None if any(self.tree.within(one, ast.Continue) for one in rest) else block[-1]

    def _loop(self, statement: ast.For | ast.AsyncFor | ast.While) -> SizedLoop:
        if isinstance(statement, ast.While):
            return SizedLoop(
                statement, frozenset([statement.test, *statement.body]), None, test=statement.test
            )
        counts = self.module.names.callee(statement.iter) == "builtins.range"
        is_sized = any(call.method == "len" for call in self.code.calls_in(statement.iter))
        is_retry = (
            counts and not is_sized and bool(self.tree.within(statement, ast.Break, ast.Return))
        )
        parts = frozenset([statement.target, *statement.body])
        names = tuple(self.tree.within(statement.target, ast.Name))
        return SizedLoop(statement, parts, statement.iter, is_retry=is_retry, variables=names)

    def _clauses(self, whole: Comprehension) -> Iterator[SizedLoop]:
        clauses = whole.generators
        results = [whole.key, whole.value] if isinstance(whole, ast.DictComp) else [whole.elt]
        for at, clause in reversed(list(enumerate(clauses))):
            parts = frozenset([clause.target, *clause.ifs, *clauses[at + 1 :], *results])
            yield SizedLoop(clause.iter, parts, clause.iter)

    def statement_of(self, node: Part) -> Part:
        return self.tree.statement(node)

    def awaiting(self, node: Part) -> Part:
        return parent if isinstance(parent := self.tree.parents[node], ast.Await) else node

    def waits(self, loop: SizedLoop) -> bool:
        return any(self.tree.within(part, ast.Await) for part in loop.parts)

    def is_iterated(self, node: Part) -> bool:
        return getattr(self.tree.parents[node], "iter", None) is node

    def is_measured(self, node: Part) -> bool:
        parent = self.tree.parents[node]
        is_tested = getattr(parent, "test", None) is node or isinstance(parent, ast.UnaryOp)
        return is_tested or self.module.names.callee(parent) == "builtins.len"

    def is_counter(self, node: Part) -> bool:
        bindings = self.module.names.bindings_of(node) if isinstance(node, ast.Name) else ()
        return any(
            (maker := self.module.names.callee(binding.value)) == "builtins.range"
            or (
                maker == "builtins.enumerate"
                and getattr(self.tree.parents[binding.node], "elts", [None])[0] is binding.node
            )
            for binding in bindings
        )

    def _binders(self, name: Part) -> Iterable[Part]:
        if not isinstance(name, ast.Name):
            return ()
        return [binding.node for binding in self.module.names.bindings_of(name)]

    def is_written_to(self, node: Part) -> bool:
        return isinstance(node, ast.Attribute | ast.Subscript) and type(node.ctx) is not ast.Load

    def _made_from(self, node: Part) -> Part | None:
        match node:
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return node.generators[0].iter if len(node.generators) == 1 else None
            case ast.Subscript(value=whole, slice=ast.Slice()) | ast.BoolOp(values=[whole, _]):
                return whole
            case ast.List(elts=[ast.Starred(value=whole)]) | ast.Dict(keys=[None], values=[whole]):
                return whole
        return None

    def lineage(self, node: Part) -> Iterator[Part]:
        for part in super().lineage(node):
            yield part
            match part:
                case ast.Call(
                    func=ast.Name(id="range"),
                    args=[*_, ast.Call(func=ast.Name(id="len"), args=[whole])],
                ):
                    yield from super().lineage(whole)

    def _pieces(self, node: Part) -> list[Part]:
        match node:
            case ast.BinOp(left=one, op=ast.Add(), right=other) | ast.IfExp(body=one, orelse=other):
                return [one, other]
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return [item.value for item in items if isinstance(item, ast.Starred)]
        return []

    def _spelled_size(self, node: Part) -> int | None:
        number = self.code.number
        match node:
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                return None if any(isinstance(item, ast.Starred) for item in items) else len(items)
            case ast.Dict(keys=keys):
                return None if None in keys else len(keys)
            case ast.Constant(value=str(text)):
                return len(text)
            case ast.Subscript(slice=ast.Slice(upper=ast.expr() as upper)):
                return number(upper)
            case ast.Call(func=ast.Name(id="range"), args=[_, *_] as limits):
                start, stop = (
                    (0, number(limits[0])) if len(limits) == 1 else map(number, limits[:2])
                )
                return None if start is None or stop is None else abs(stop - start)
            case ast.BinOp(left=ast.List(elts=[_]), op=ast.Mult(), right=times):
                return number(times)
        return None
