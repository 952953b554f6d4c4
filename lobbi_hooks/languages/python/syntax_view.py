"""A Python module as a `SyntaxView`."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from lobbi_hooks.languages.python.bindings import Kind
from lobbi_hooks.languages.python.module import PythonModule
from lobbi_hooks.languages.python.tree import called_name, text_of
from lobbi_hooks.languages.syntax_view import (
    UNKNOWN,
    Call,
    ForLoop,
    Origin,
    Part,
    Store,
    SyntaxView,
)

_WHOLE = (Kind.VALUE, Kind.CONTEXT, Kind.DEFINITION)
_NAME_FIELDS: dict[type, str] = {ast.Constant: "value"} | {
    kind: field
    for kind in vars(ast).values()
    for field in getattr(kind, "_fields", ())
    if field in ("id", "attr", "arg", "name")
}


class PythonView(SyntaxView):
    is_python = True
    comment = "#"

    def __init__(self, module: PythonModule) -> None:
        super().__init__(module)
        self._tree = module.tree
        self._names = module.names
        self._origins: dict[ast.Name, Origin] = {}

    @cached_property
    def calls(self) -> dict[Part, Call]:
        return {
            node: Call(node, self._called(node), called_name(node), _receiver(node))
            for node in self._tree.nodes(ast.Call)
        }

    def _called(self, call: ast.Call, depth: int = 0) -> str:
        name = self._names.qualified(call.func) or ""
        receiver = _receiver(call)
        if receiver is None or depth > 2 or (name and not name.startswith("@")):
            return name
        made = self.value_of(receiver) if isinstance(receiver, ast.Name) else receiver
        maker = self._called(made, depth + 1) if isinstance(made, ast.Call) else ""
        return f"{maker}().{called_name(call)}" if maker else name

    @cached_property
    def stores(self) -> Sequence[Store]:
        tree = self._tree
        found = [Store(tree.parents[target], target, value) for target, value in tree.assignments()]
        found += [Store(node, node.target, node.value) for node in tree.nodes(ast.NamedExpr)]
        items = (item for item in tree.nodes(ast.withitem) if item.optional_vars)
        return found + [
            Store(item.context_expr, item.optional_vars, item.context_expr) for item in items
        ]

    @cached_property
    def functions(self) -> Sequence[Part]:
        return self._tree.functions()

    def settings(self, *names: str) -> list[Store]:
        if not any(name in self.text for name in names):
            return []
        pairs = (
            p
            for node in self._tree.nodes(ast.Dict)
            for p in zip(node.keys, node.values, strict=True)
        )
        keyed = [Store(value, key, value) for key, value in pairs if key]
        passed = [
            Store(keyword, keyword, keyword.value) for keyword in self._tree.nodes(ast.keyword)
        ]
        found = (*self.stores, *keyed, *passed)
        return [
            store
            for store in found
            if self.word(getattr(store.target, "slice", store.target)) in names
        ]

    def positional(self, call: Call) -> list[Part]:
        return list(call.node.args)

    def options(self, call: Call) -> dict[str, Part]:
        return {keyword.arg or "*": keyword.value for keyword in call.node.keywords}

    def entries(self, node: Part) -> dict[str, Part]:
        node = self.value_of(node)
        if isinstance(node, ast.Dict):
            return {
                text_of(k) or "*": value for k, value in zip(node.keys, node.values, strict=True)
            }
        return self.options(self.calls[node]) if self._names.callee(node) == "builtins.dict" else {}

    def items(self, node: Part) -> list[Part]:
        return list(node.values if isinstance(node, ast.Dict) else getattr(node, "elts", ()))

    def is_text(self, node: Part) -> bool:
        return text_of(node) is not None

    def name_of(self, node: Part) -> str:
        call = self.calls.get(node)
        return f"{call.name}()" if call else self._names.qualified(node) or ""

    def parameters(self, function: Part) -> list[str]:
        return [inner.arg for inner in self._tree.within(function.args, ast.arg)]

    @property
    def deleted(self) -> Sequence[Part]:
        return [target for node in self._tree.nodes(ast.Delete) for target in node.targets]

    def literal(self, node: Part | None) -> object:
        value = self.value_of(node)
        return value.value if isinstance(value, ast.Constant) else UNKNOWN

    def word(self, node: Part) -> str:
        if (field := _NAME_FIELDS.get(type(node))) is None:
            return ""
        word = getattr(node, field)
        return word if isinstance(word, str) else ""

    def written(self, node: Part | None) -> str:
        ending = ""
        while not isinstance(node, ast.Name):
            if isinstance(node, ast.Call):
                node, ending = node.func, f"(){ending}"
            elif isinstance(node, ast.Attribute):
                ending, node = f".{node.attr}{ending}", node.value
            elif isinstance(node, ast.Subscript | ast.Await):
                node, ending = node.value, "[]" * isinstance(node, ast.Subscript) + ending
            else:
                return ""
        return node.id + ending

    def origin(self, node: Part) -> Origin | None:
        if not isinstance(node, ast.Name):
            return None
        if node not in self._origins:
            self._origins[node] = self._origin(node)
        return self._origins[node]

    def _origin(self, name: ast.Name) -> Origin:
        scope = self._names.holder_of(name)
        is_global = scope is self.root
        if scope is None or (isinstance(name.ctx, ast.Store) and not is_global):
            return Origin("local", owner=scope) if scope else Origin("import")
        bindings = self._names.bindings_of(name)
        kinds = [binding.kind for binding in bindings]
        if set(kinds) == {Kind.IMPORT}:
            return Origin("import")
        if kinds == [Kind.PARAMETER]:
            return Origin("parameter", owner=scope)
        values = tuple(binding.value for binding in bindings if binding.value)
        is_plain = len(kinds) == 1 and kinds[0] in _WHOLE
        return Origin("global" if is_global else "local", values, is_plain, scope)

    def uses(self, target: Part) -> list[Part]:
        function = self.function_of(target)
        bound = getattr(target, "elts", None) or [getattr(target, "value", target)]
        names = {one.id for one in bound if isinstance(one, ast.Name)} - {"self", "cls"}
        found = self._tree.within(function, ast.Name) if function and names else []
        return [
            name
            for name in found
            if name.id in names and name.lineno >= target.lineno and type(name.ctx) is ast.Load
        ]

    def subtree(self, node: Part) -> Sequence[Part]:
        return self._tree.subtree(node)

    def ancestors(self, node: Part) -> Iterable[Part]:
        return self._tree.ancestors(node)

    def function_of(self, node: Part) -> Part | None:
        return self._tree.enclosing_function(node)

    def key(self, function: Part) -> str:
        return self._tree.symbol(function)

    def label(self, function: Part | None) -> str:
        return f"{self.key(function)}()" if function else "the module"

    def wrappers(self, function: Part) -> list[Part]:
        return list(function.decorator_list)

    def returned(self, function: Part) -> list[Part]:
        returns = self._tree.within(function, ast.Return)
        return [node.value for node in returns if node.value and self.function_of(node) is function]

    def is_discarded(self, node: Part) -> bool:
        holder = next(outer for outer in self.ancestors(node) if not isinstance(outer, ast.Await))
        return isinstance(holder, ast.Expr)

    def conditions(self, node: Part) -> list[Part]:
        return [
            ancestor.test
            for ancestor in self.ancestors(node)
            if isinstance(ancestor, ast.If | ast.IfExp)
        ]

    def loops(self, node: Part) -> list[ForLoop]:
        return [
            ForLoop(loop, source, len(self.items(self.value_of(source))) or None)
            for loop in self._tree.enclosing_loops(node)
            for source in self._sources_of(loop)
        ]

    def _sources_of(self, loop: ast.AST) -> Iterator[ast.expr]:
        if not isinstance(loop, ast.For | ast.AsyncFor):
            yield from (one.iter for one in getattr(loop, "generators", ()))
            return
        exits = self._tree.within(loop, ast.Break, ast.Return)
        counts = self._names.callee(loop.iter) in ("builtins.range", "itertools.count")
        always_ends = isinstance(loop.body[-1], ast.Break | ast.Return)
        if not always_ends and not (counts and exits):
            yield loop.iter


def _receiver(call: ast.Call) -> ast.expr | None:
    return call.func.value if isinstance(call.func, ast.Attribute) else None
