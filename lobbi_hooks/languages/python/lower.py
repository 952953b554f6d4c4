"""Lowering a Python syntax tree to the IR."""

import ast
import builtins
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec

from lobbi_hooks.languages import ir, sql
from lobbi_hooks.languages.ir import LITERAL, OPAQUE, SPREAD, Node
from lobbi_hooks.languages.literals import conversions_in, traits_of, traits_of_pattern
from lobbi_hooks.languages.python.folding import outcome_of
from lobbi_hooks.languages.python.labels import labelled_strings, signing_keys
from lobbi_hooks.languages.python.module import PythonModule, header_span, span
from lobbi_hooks.languages.python.names import LOCAL
from lobbi_hooks.languages.python.tree import Comprehension, Function, called_name, text_of
from lobbi_hooks.languages.python.usage import Usage
from lobbi_hooks.languages.secrets import credential_named, may_be_secret

_NAME_LIKE = re.compile(r"[-+*?]|-?[A-Za-z_%$][\w./:%()+-]{0,120}(\.[a-z]+#[\w-]{1,60})?")
_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Div: "/", ast.Mod: "%", ast.BitOr: "|", ast.BitAnd: "&", ast.Invert: "~",
    ast.Not: "not", ast.And: "and", ast.Or: "or", ast.Eq: "==", ast.Is: "==", ast.NotEq: "!=",
    ast.IsNot: "!=", ast.In: "in", ast.NotIn: "not in", ast.USub: "-",
    ast.Sub: "minus", ast.Mult: "*",
    **dict.fromkeys((ast.Lt, ast.LtE, ast.Gt, ast.GtE), "<"),
}  # fmt: skip
_TAKE_PATTERNS = ("sub", "subn")
_DEEPEST = 60
"""Deeper code is not followed, which bounds the recursion of all that reads it."""


@lru_cache(maxsize=4096)
def string(value: str) -> Node:
    if _NAME_LIKE.fullmatch(value):
        return LITERAL if may_be_secret(value) else ir.Constant(value)
    is_sql = sql.looks_like_sql(value)
    return ir.Sql(sql.statements_in(value)) if is_sql else ir.Opaque(traits_of(value))


def _credentials(module: PythonModule) -> frozenset[ast.AST]:
    """The literals under names such as `password`, since a real one may look like any word."""
    labelled = [*labelled_strings(module, credential_named), *(k for k, _ in signing_keys(module))]
    return frozenset(part for one in labelled for part in module.tree.subtree(one.node))


class Lowerer:
    """Translates the code of one scope. `outer` is the translator of the scope around it."""

    def __init__(self, module: PythonModule, scope: ast.AST, outer: "Lowerer | None") -> None:
        self._module = module
        self._scope = scope
        self._outer = outer
        self._credentials: frozenset[ast.AST] = (
            outer._credentials if outer else _credentials(module)
        )
        self._depth: int = outer._depth if outer else 0
        is_function = not isinstance(scope, ast.Module | ast.ClassDef)
        self._usage = Usage(module.tree, scope) if is_function else None
        self._loop_names: list[str] = []
        self._resolved: dict[str, Node] = {}

    def node(self, node: ast.AST | None) -> Node:
        translate = _TRANSLATIONS.get(type(node))
        if translate is None or self._depth > _DEEPEST:
            return OPAQUE
        self._depth += 1
        translated = translate(self, node)
        self._depth -= 1
        return translated

    def nodes(self, nodes: Iterable[ast.AST | None]) -> tuple[Node, ...]:
        return tuple([self.node(node) for node in nodes]) if nodes else ()

    def block(self, statements: Iterable[ast.stmt]) -> tuple[Node, ...]:
        block: list[Node] = []
        for statement in statements:
            if not hasattr(statement, "body"):
                block.append(self.node(statement))
                continue
            if isinstance(statement, ast.With | ast.AsyncWith):
                block += [self._entered(item, statement) for item in statement.items]
                block += self.block(statement.body)
            else:
                block.append(self.node(statement))
            if isinstance(statement, ast.Try | ast.TryStar):
                block += self.block(statement.finalbody)
            elif isinstance(statement, ast.For | ast.AsyncFor | ast.While):
                block += self.block(statement.orelse)
        return tuple([node for node in block if node is not OPAQUE])

    def annotation(self, node: ast.expr | None) -> Node | None:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            with suppress(SyntaxError, ValueError):
                return self.annotation(ast.parse(node.value.strip(), mode="eval").body)
            return OPAQUE
        if isinstance(node, ast.Subscript):
            parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            is_literal = getattr(node.value, "attr", getattr(node.value, "id", "")) == "Literal"
            inner = ir.Items(tuple(self.annotation(p) or OPAQUE for p in parts if not is_literal))
            return ir.Operation("index", (self.node(node.value), inner), 0)
        return self.node(node) if node else None

    def routine(self, function: Function | ast.Lambda) -> ir.Routine:
        inner = Lowerer(self._module, function, self)
        symbol, parameters = self._module.tree.symbol(function), self._parameters(function.args)
        if isinstance(function, ast.Lambda):
            result = ir.Leave("return", inner.node(function.body), function.lineno)
            return ir.Routine(symbol, function.lineno, parameters, msgspec.msgpack.encode([result]))
        return ir.Routine(
            symbol,
            function.lineno,
            parameters,
            msgspec.msgpack.encode(inner.block(function.body)),
            self.nodes(function.decorator_list),
            self.annotation(function.returns),
            isinstance(function, ast.AsyncFunctionDef),
        )

    def _parameters(self, arguments: ast.arguments) -> tuple[ir.Parameter, ...]:
        positional = [*arguments.posonlyargs, *arguments.args]
        defaults = [None] * (len(positional) - len(arguments.defaults)) + list(arguments.defaults)
        named = [
            ir.Parameter(
                arg.arg, self.annotation(arg.annotation), self.node(default) if default else None
            )
            for arg, default in zip(
                positional + arguments.kwonlyargs, defaults + arguments.kw_defaults, strict=True
            )
        ]
        if arguments.vararg or arguments.kwonlyargs:
            named.insert(len(positional), ir.Parameter(f"*{getattr(arguments.vararg, 'arg', '')}"))
        return (*named, *([ir.Parameter(f"**{arguments.kwarg.arg}")] if arguments.kwarg else []))

    def _name(self, node: ast.Name) -> Node:
        if node.id in self._loop_names:
            return ir.Local(node.id)
        if (found := self._resolved.get(node.id)) is None:
            found = self._resolved[node.id] = self._resolve(node.id)
        if isinstance(node.ctx, ast.Store) and isinstance(found, ir.Local):
            is_nonlocal = not self._module.names.bound_in(self._scope, node.id)
            return ir.Local(found.name, found.sole, is_nonlocal)
        return found

    def _resolve(self, name: str) -> Node:
        bindings = self._module.names.bound_in(self._scope, name)
        for binding in bindings:
            if binding.target:
                return ir.Global(binding.target)
        if bindings and self._usage:
            return ir.Local(name, self._usage.is_sole(name))
        if bindings:
            return ir.Global(
                ".".join(filter(None, [LOCAL, self._module.tree.symbol(self._scope), name]))
            )
        outer = self._outer
        while outer and isinstance(outer._scope, ast.ClassDef):
            outer = outer._outer
        if outer:
            return ir.Local(name) if name in outer._loop_names else outer._resolve(name)
        return ir.Global(f"builtins.{name}" if hasattr(builtins, name) else f"{LOCAL}.{name}")

    def _constant(self, node: ast.Constant) -> Node:
        value = node.value
        if isinstance(value, str):
            return LITERAL if node in self._credentials else string(value)
        if isinstance(value, float) and not value:
            return ir.Constant(0)
        is_small = value is None or (isinstance(value, int) and abs(value) < 100_000)
        return ir.Constant(value) if is_small else LITERAL  # type: ignore[arg-type]

    def _joined(self, node: ast.JoinedStr) -> Node:
        fields = [self._field(expr) for expr in node.values if isinstance(expr, ast.FormattedValue)]
        written = "".join(str(p.value) if isinstance(p, ast.Constant) else "?" for p in node.values)
        query = (string(written),) if sql.looks_like_sql(written) else ()
        template = "".join(text_of(p) or "{}" for p in node.values)
        return ir.Operation("text", (*query, *fields), *span(node), traits_of(template))

    def _field(self, node: ast.FormattedValue) -> Node:
        """`{price:.2f}` fails on text."""
        spec = getattr(node.format_spec, "values", None)
        is_number = spec and (text_of(spec[-1]) or "").endswith((*"dfeEgGxXn%,",))
        return self._operation("other", node, node.value) if is_number else self.node(node.value)

    def _binary(self, node: ast.BinOp) -> Node:
        is_format = isinstance(node.op, ast.Mod)
        template = text_of(self._module.names.value_of(node.left)) if is_format else None
        operator, operands = _OPERATORS.get(type(node.op), "other"), (node.left, node.right)
        conversions = conversions_in(template or "")
        return ir.Operation(operator, self.nodes(operands), *span(node), conversions)

    def _compare(self, node: ast.Compare) -> Node:
        operands = (node.left, *node.comparators)
        is_fixed = self._usage and outcome_of(self._module.names, self._scope, node)
        return is_fixed or self._operation(node.ops[0], node, *operands)

    def _attribute(self, node: ast.Attribute) -> Node:
        return ir.Attribute(self.node(node.value), node.attr, node.end_lineno or node.lineno)

    def _call(self, node: ast.Call, *, awaited: bool = False) -> Node:
        keywords = {keyword.arg or SPREAD: self.node(keyword.value) for keyword in node.keywords}
        first, last = node.func.end_lineno or node.lineno, node.end_lineno or node.lineno
        callee, arguments, end = self.node(node.func), self.nodes(node.args), node.end_col_offset
        if node.args and called_name(node) in _TAKE_PATTERNS and (text := text_of(node.args[0])):
            traits = (*traits_of(text), *traits_of_pattern(text, is_global=True))
            arguments = (ir.Opaque(traits), *arguments[1:])
        return ir.Call(callee, arguments, keywords, first, last, awaited, node.lineno, end or 0)

    def _await(self, node: ast.Await) -> Node:
        return self._awaited(node.value)

    def _awaited(self, value: ast.expr) -> Node:
        return self._call(value, awaited=True) if isinstance(value, ast.Call) else self.node(value)

    def _entered(self, item: ast.withitem, statement: ast.stmt) -> Node:
        translate = self._awaited if isinstance(statement, ast.AsyncWith) else self.node
        entered = ir.Operation("enter", (translate(item.context_expr),), statement.lineno)
        return ir.Assign(self.node(item.optional_vars), entered)

    def _operation(self, operator: object, node: ast.AST, *operands: ast.AST | None) -> Node:
        name = operator if isinstance(operator, str) else _OPERATORS.get(type(operator), "other")
        return ir.Operation(name, self.nodes(operands), *span(node))

    def _subscript(self, node: ast.Subscript) -> Node:
        if isinstance(key := node.slice, ast.Slice):
            bounds = (
                self.node(expr) if expr else ir.Constant(None) for expr in (key.lower, key.upper)
            )
            return ir.Operation("slice", (self.node(node.value), *bounds), span(node)[1])
        return self._operation("index", node, node.value, key)

    def _dictionary(self, node: ast.Dict) -> Node:
        keys = (self.node(key) if key else ir.Constant(SPREAD) for key in node.keys)
        return ir.Pairs(tuple(keys), self.nodes(node.values))

    def _assign(self, node: ast.Assign) -> Node:
        value = self.node(node.value)
        for target in node.targets:
            value = ir.Assign(self.node(target), value)
        return value

    def _annotated(self, node: ast.AnnAssign) -> Node:
        value = self.node(node.value)
        return ir.Assign(self.node(node.target), value, self.annotation(node.annotation))

    def _augmented(self, node: ast.AugAssign) -> Node:
        value = self._operation(node.op, node, node.target, node.value)
        return ir.Assign(self.node(node.target), value)

    def _if(self, node: ast.If) -> Node:
        then, otherwise = self.block(node.body), self.block(node.orelse)
        return ir.Branch(self.node(node.test), then, otherwise, node.lineno)

    def _match(self, node: ast.Match) -> Node:
        listed: Node = OPAQUE
        if isinstance(node.subject, ast.Name):
            listed = self._operation("listed", node, node.subject)
        values = (ast.MatchValue, ast.MatchOr)
        tests = [listed if isinstance(case.pattern, values) else OPAQUE for case in node.cases]
        cases = (
            ir.Branch(test, self.block(case.body), (), node.lineno)
            for test, case in zip(tests, node.cases, strict=True)
        )
        return ir.Attempt((self.node(node.subject), *cases), ())

    def _try(self, node: ast.Try | ast.TryStar) -> Node:
        handlers = tuple(self.block(handler.body) for handler in node.handlers)
        return ir.Attempt(self.block([*node.body, *node.orelse]), handlers)

    def _for(self, node: ast.For | ast.AsyncFor) -> Node:
        source = self._source(node.iter, is_async=isinstance(node, ast.AsyncFor))
        reads = self._usage.attributes_read(node.target, node) if self._usage else None
        exits = bool(self._module.tree.within(node, ast.Break, ast.Return))
        body = self.block(node.body)
        return ir.Loop(self.node(node.target), source, body, *header_span(node), reads, exits)

    def _source(self, node: ast.expr, *, is_async: bool) -> Node:
        source = self._awaited(node) if is_async else self.node(node)
        return ir.Operation("async", (source,), node.lineno) if is_async else source

    def _while(self, node: ast.While) -> Node:
        calls = self._module.tree.within(node, ast.Call) if isinstance(node.test, ast.Name) else ()
        popped = (call.func for call in calls if called_name(call) in ("pop", "popleft"))
        # A list that is emptied one item at a time is looped over.
        drains = any(ast.unparse(expr).startswith(f"{ast.unparse(node.test)}.") for expr in popped)
        return ir.Loop(
            OPAQUE if drains else None,
            self.node(node.test),
            self.block(node.body),
            *header_span(node),
        )

    def _comprehension(self, node: Comprehension) -> Node:
        before = len(self._loop_names)
        loop = self._generator(node, node.generators)
        del self._loop_names[before:]
        return ir.Collect(loop, isinstance(node, ast.DictComp))

    def _generator(self, node: Comprehension, generators: Sequence[ast.comprehension]) -> ir.Loop:
        first, *rest = generators
        source = self._source(first.iter, is_async=bool(first.is_async))
        self._loop_names += [n.id for n in ast.walk(first.target) if isinstance(n, ast.Name)]
        if rest:
            body: Node = self._generator(node, rest)
        elif isinstance(node, ast.DictComp):
            body = ir.Operation("yield", (ir.Items(self.nodes([node.key, node.value])),), 0)
        elif isinstance(node.elt, ast.Starred):
            item, lines = ir.Local("*"), span(node.elt)
            operation = ir.Operation("yield", (item,), lines[0])
            body = ir.Loop(item, self.node(node.elt.value), (operation,), *lines, None)
        else:
            body = self._operation("yield", node, node.elt)
        for test in reversed(first.ifs):
            body = ir.Branch(self.node(test), (body,), (), test.lineno)
        reads = self._usage.attributes_read(first.target, node) if self._usage else None
        return ir.Loop(self.node(first.target), source, (body,), *span(first.iter), reads)

    def _define(self, node: Function) -> Node:
        # The functions of a module or class are facts of their own.
        return ir.Assign(ir.Local(node.name), self.routine(node)) if self._usage else OPAQUE

    def _leave(self, node: ast.stmt) -> Node:
        value = getattr(node, "value", None) or getattr(node, "exc", None)
        result = self.node(value) if value else ir.Constant(None)
        return ir.Leave(type(node).__name__.lower(), result, node.lineno)


_T = Lowerer
_TRANSLATIONS: dict[type, Callable[[Lowerer, Any], Node]] = {
    ast.Name: _T._name,
    ast.Constant: _T._constant,
    ast.JoinedStr: _T._joined,
    ast.Attribute: _T._attribute,
    ast.Call: _T._call,
    ast.Await: _T._await,
    ast.Subscript: _T._subscript,
    ast.Dict: _T._dictionary,
    ast.Lambda: _T.routine,
    ast.Assign: _T._assign,
    ast.AnnAssign: _T._annotated,
    ast.AugAssign: _T._augmented,
    ast.If: _T._if,
    ast.Match: _T._match,
    ast.While: _T._while,
    ast.Expr: lambda t, n: OPAQUE if isinstance(n.value, ast.Constant) else t.node(n.value),
    ast.NamedExpr: lambda t, n: ir.Assign(t.node(n.target), t.node(n.value)),
    ast.IfExp: lambda t, n: ir.Branch(
        t.node(n.test), t.nodes([n.body]), t.nodes([n.orelse]), n.lineno
    ),
    ast.BinOp: _T._binary,
    ast.UnaryOp: lambda t, n: t._operation(n.op, n, n.operand),
    ast.BoolOp: lambda t, n: t._operation(n.op, n, *n.values),
    ast.Compare: _T._compare,
    ast.Starred: lambda t, n: t._operation("star", n, n.value),
    ast.Yield: lambda t, n: t._operation("yield", n, n.value),
    ast.YieldFrom: lambda t, n: t._operation("yield from", n, n.value),
    ast.Assert: lambda t, n: t._operation("assert", n, n.test),
    ast.Delete: lambda t, n: t._operation(
        "delete", n, *(target.slice for target in n.targets if isinstance(target, ast.Subscript))
    ),
    **dict.fromkeys(
        (ast.List, ast.Tuple, ast.Set),
        lambda t, n: ir.Items(t.nodes(n.elts), isinstance(n, ast.List)),
    ),
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), _T._comprehension),
    **dict.fromkeys((ast.Try, ast.TryStar), _T._try),
    **dict.fromkeys((ast.For, ast.AsyncFor), _T._for),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), _T._define),
    **dict.fromkeys((ast.Return, ast.Raise, ast.Break, ast.Continue), _T._leave),
}
