"""Inferring, within one file, whether an expression is a list, a string or a hashed collection."""

import ast
from collections.abc import Iterable, Iterator

from lobbi_hooks.languages.python.bindings import Binding, Kind
from lobbi_hooks.languages.python.module import PythonModule
from lobbi_hooks.languages.python.tree import FUNCTIONS, called_name
from lobbi_hooks.languages.sizes import Holds


def _each(names: str, holds: Holds) -> dict[str, Holds]:
    return dict.fromkeys(names.split(), holds)


_LITERALS: dict[type, Holds] = {
    **dict.fromkeys((ast.List, ast.ListComp), "list"),
    **dict.fromkeys((ast.Set, ast.SetComp, ast.Dict, ast.DictComp), "hashed"),
    ast.Tuple: "tuple",
    ast.JoinedStr: "text",
}
_TYPES = (
    _each("list List Sequence MutableSequence", "list")
    | _each("tuple Tuple", "tuple")
    | _each("str bytes", "text")
    | _each("set Set frozenset dict Dict Mapping defaultdict", "hashed")
)
_RESULTS = (
    _TYPES
    | _each("sorted split splitlines readlines tolist getlist findall listdir fetchall", "list")
    | _each("format strip lstrip rstrip lower upper decode encode dumps repr chr", "text")
)
_DEEPEST = 6


class Contents:
    def __init__(self, module: PythonModule) -> None:
        self._module = module
        self._tree = module.tree

    def of(self, node: ast.AST | None, depth: int = 0) -> Holds | None:
        if depth > _DEEPEST:
            return None
        match node:
            case ast.Constant(value=str() | bytes()):
                return "text"
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                return self.of(left, depth + 1) or self.of(right, depth + 1)
            case (
                ast.BinOp(left=part, op=ast.Mult() | ast.Mod())
                | ast.Subscript(value=part, slice=ast.Slice())
                | ast.IfExp(body=part)
                | ast.Await(value=part)
            ):
                return self.of(part, depth + 1)
            case ast.Call():
                return self._result(node, depth)
            case ast.Name():
                return self._variable(node, depth)
            case ast.Attribute(value=ast.Name(id="self"), attr=name):
                return self._attribute(node, name, depth)
        return _LITERALS.get(type(node))

    def _result(self, call: ast.Call, depth: int) -> Holds | None:
        name = called_name(call)
        if isinstance(call.func, ast.Attribute) and name in ("join", "copy"):
            return self.of(call.func.value, depth + 1)
        bindings = (
            self._module.names.bindings_of(call.func) if isinstance(call.func, ast.Name) else []
        )
        if bindings and isinstance(bindings[0].node, FUNCTIONS):
            return _annotated(bindings[0].node.returns)
        is_method = isinstance(call.func, ast.Attribute) and name in _TYPES
        return None if is_method else _RESULTS.get(name)

    def _variable(self, name: ast.Name, depth: int) -> Holds | None:
        """What is made of the variable itself, as in `a = a + b`, says nothing new."""
        bindings = [
            binding
            for binding in self._module.names.bindings_of(name)
            if binding.kind is not Kind.AUGMENTED and not self._extends_itself(binding)
        ]
        return _agreed(self._bound(binding, depth) for binding in bindings)

    def _extends_itself(self, binding: Binding) -> bool:
        is_sum = isinstance(binding.value, ast.BinOp) and binding.kind is Kind.VALUE
        names = self._tree.within(binding.value, ast.Name) if is_sum and binding.value else ()
        return any(name.id == binding.name for name in names)

    def _bound(self, binding: Binding, depth: int) -> Holds | None:
        holder = (
            binding.node if binding.kind is Kind.PARAMETER else self._tree.parents[binding.node]
        )
        is_starred = binding.node in (
            getattr(self._tree.parents[binding.node], f, None) for f in ("vararg", "kwarg")
        )
        declared = None if is_starred else _annotated(getattr(holder, "annotation", None))
        return declared or (
            self.of(binding.value, depth + 1) if binding.kind is Kind.VALUE else None
        )

    def _attribute(self, node: ast.AST, name: str, depth: int) -> Holds | None:
        owner = next((n for n in self._tree.ancestors(node) if isinstance(n, ast.ClassDef)), None)
        found = []
        for target, value in self._stores_in(owner, name) if owner else ():
            statement = self._tree.parents[target]
            if not self._tree.contains(statement, node):
                declared = _annotated(getattr(statement, "annotation", None))
                found.append(declared or self.of(value, depth + 2))
        return _agreed(found)

    def _stores_in(self, owner: ast.AST, name: str) -> Iterator[tuple[ast.AST, ast.AST | None]]:
        """Where a class declares or assigns an attribute, with the value."""
        for statement in self._tree.within(owner, ast.stmt):
            match statement:
                case (
                    ast.Assign(targets=[target], value=value)
                    | ast.AnnAssign(target=target, value=value)
                ):
                    is_field = self._tree.parents[statement] is owner
                    written = getattr(target, "id" if is_field else "attr", "")
                    is_own = is_field or getattr(getattr(target, "value", None), "id", "") == "self"
                    yield from [(target, value)] if is_own and written == name else ()


def _agreed(found: Iterable[Holds | None]) -> Holds | None:
    kinds = set(found)
    return kinds.pop() if len(kinds) == 1 else None


def _annotated(annotation: ast.AST | None) -> Holds | None:
    match annotation:
        case ast.BinOp(left=inner, right=ast.Constant(value=None)):
            return _annotated(inner)
        case ast.Subscript(value=ast.Name(id=name) | ast.Attribute(attr=name), slice=inner):
            return _annotated(inner) if name == "Optional" else _TYPES.get(name)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return _TYPES.get(name)
    return None
