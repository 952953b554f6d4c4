"""Proof that a loop only reads its rows, so it cannot tell when their relations were loaded.

Whatever is not listed here is refused. Operators and f-strings are taken not to write.
"""

import ast
from collections.abc import Sequence

from msgspec import Struct

from lobbi_hooks.fixes.chains import is_django, owner_of
from lobbi_hooks.fixes.draft import Draft, UnsureError
from lobbi_hooks.fixes.plain_queries import fields, reads_of
from lobbi_hooks.languages.python.bindings import Binding, Kind
from lobbi_hooks.languages.python.tree import (
    COMPREHENSIONS,
    Comprehension,
    called_name,
    position,
)

_PRINTING = {"print", "str"}
_CONVERTING = {*_PRINTING, "len", "int", "float", "bool", "round", "abs"}
_CONSUMING = {"sorted", "set", "frozenset", "sum", "min", "max", "list", "tuple", "dict"}
_CONSUMING |= {"join", "extend"}
_LOGGING = {"debug", "info", "warning", "error"}
_STORING = {"append", "add", "setdefault", "get"}
_METHODS = {"join", "extend", "format", "upper", "lower", "title", "strip", "split", "replace"}
_METHODS |= {"startswith", "endswith", "isoformat", "strftime", "date"}
_CONTAINERS = {"builtins.list", "builtins.set", "builtins.dict"}
_CONTAINERS |= {"collections.Counter", "collections.defaultdict"}
_DATA = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Slice)
_DATA_TOO = (ast.Subscript, ast.JoinedStr, ast.Compare, ast.Constant)


class _Value(Struct, frozen=True):
    kind: str
    """`data` if it is built in, `holder` for a built-in container of anything, and `unknown` for
    the rest; else `one` row or `many`."""
    model: str = ""


_PLAIN, _HOLDER, _UNKNOWN = map(_Value, ("data", "holder", "unknown"))


def check_loop(draft: Draft, rows: ast.expr, fetch: ast.expr | None) -> None:
    """Decline unless the loop only reads. `fetch` loads the rows, if the loop does not."""
    tree = draft.tree
    source = tree.parents[rows]
    is_numbered = draft.names.callee(source) == "builtins.enumerate"
    loop = tree.parents[source] if is_numbered else source
    if not isinstance(loop, ast.For | ast.comprehension):
        raise UnsureError(f"the rows are handed on at line {rows.lineno}, to code that may write")
    whole = loop if isinstance(loop, ast.For) else tree.parents[loop]
    if isinstance(whole, ast.GeneratorExp) and isinstance(tree.parents[whole], ast.Call):
        whole = tree.parents[whole]
    parts = [whole]
    if fetch and not tree.contains(loop.iter, fetch):
        first, last = tree.statement(fetch), tree.statement(loop)
        block = getattr(tree.parents[first or fetch], "body", [])
        if first not in block or last not in block:
            raise UnsureError("other code runs between the query and its loop")
        parts = block[block.index(first) + 1 : block.index(last) + 1]
        if isinstance(last, ast.Return) and last.value:
            parts[-1] = last.value
    _Reader(draft, rows, parts).data(*parts)


class _Reader:
    def __init__(self, draft: Draft, rows: ast.expr, parts: list[ast.AST]) -> None:
        self._draft, self._tree = draft, draft.tree
        self._rows, self._parts = rows, parts
        self._fields = fields(draft)
        self._variables: dict[ast.AST, _Value] = {}

    def data(self, *nodes: ast.AST | None, printed: bool = False) -> _Value:
        """Check values that may be kept or passed on, none of which may be a row."""
        values = []
        for node in filter(None, nodes):
            value = self._value(node)
            is_text = (
                printed and value.kind == "one" and value.model in self._draft.given("printable")
            )
            if value.model and not is_text:
                raise _unsure(
                    node, f"{value.model} rows are handed on, and may be read after a write"
                )
            values.append(value)
        return _widest(values)

    def _value(self, node: ast.AST) -> _Value:
        if node is self._rows:
            return _Value("many", self._draft.given("model")[0])
        if isinstance(node, ast.stmt):
            self._statement(node)
            return _PLAIN
        if isinstance(node, COMPREHENSIONS):
            return self._comprehension(node)
        match node:
            case ast.Name():
                return _only(
                    [self._bound(binding) for binding in self._draft.names.bindings_of(node)]
                )
            case ast.Attribute(owner, name):
                return self._attribute(node, self._value(owner), name)
            case ast.Call():
                return self._call(node)
            case ast.IfExp(test, body, other):
                self._test(test)
                return self.data(body, other)
            case ast.FormattedValue(value, conversion, spec):
                self.data(value, spec, printed=conversion in (-1, ord("s")))
                return _PLAIN
        if not isinstance(node, _DATA + _DATA_TOO):
            raise _unsure(node, "other code may run, and write")
        parts = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        result = self.data(*parts)
        return _PLAIN if isinstance(node, ast.Compare) else result

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.For(target, source, body, other):
                self._iterate(target, source)
                self.data(*body, *other)
            case ast.If(test, body, other):
                self._test(test)
                self.data(*body, *other)
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                self._store(target, self._value(value))
            case ast.AugAssign(target, _, value):
                self._store(target, self.data(value, target))
            case ast.Expr(value):
                self._value(value)
            case ast.Continue() | ast.Pass():
                pass
            case ast.Break() | ast.Return() | ast.Raise():
                raise _unsure(node, "the loop may end early, after loading for every row")
            case _:
                raise _unsure(node, "other code may run, and write")

    def _test(self, node: ast.expr) -> None:
        """Check a condition, in which a row may be tested, though not kept."""
        match node:
            case ast.BoolOp(_, parts):
                for part in parts:
                    self._test(part)
            case ast.UnaryOp(ast.Not(), part) | ast.Compare(
                part, [ast.Is() | ast.IsNot()], [ast.Constant()]
            ):
                self._test(part)
            case _:
                self._value(node)

    def _store(self, target: ast.expr, value: _Value) -> None:
        if isinstance(target, ast.Name):
            self._variables[target] = value
            for read in reads_of(self._draft, target) if value.model else ():
                is_inside = any(self._tree.contains(part, read) for part in self._parts)
                if not is_inside or len(self._draft.names.bindings_of(read)) > 1:
                    raise _unsure(read, f"{target.id} keeps a row beyond its turn")
        elif isinstance(target, ast.Tuple) and value == _PLAIN:
            for part in target.elts:
                self._store(part, value)
        elif isinstance(target, ast.Subscript) and not value.model:
            self._put(target, self._value(target.value), _widest([value, self.data(target.slice)]))
        else:
            raise _unsure(target, "the assignment may change a row, or keep one")

    def _put(self, node: ast.AST, container: _Value, value: _Value) -> None:
        if container != _HOLDER and not container == value == _PLAIN:
            raise _unsure(node, "storing into an unknown object may write")

    def _bound(self, binding: Binding) -> _Value:
        if binding.node in self._variables:
            return self._variables[binding.node]
        value = binding.value if binding.kind is Kind.VALUE else None
        if isinstance(value, ast.Constant):
            return self._value(value)
        is_local = self._tree.owner(binding.node) is self._tree.owner(self._rows)
        is_made = self._draft.names.callee(value) in _CONTAINERS
        is_holder = is_made or isinstance(value, ast.List | ast.Set | ast.Dict)
        return _HOLDER if is_local and is_holder else _UNKNOWN

    def _attribute(self, node: ast.AST, owner: _Value, name: str) -> _Value:
        if owner == _PLAIN:
            return owner
        field = self._fields.get(f"{owner.model}.{name}") if owner.kind == "one" else None
        if field is None:
            raise _unsure(node, f".{name} is not a plain field, so it may run code that writes")
        return _Value(*field)

    def _comprehension(self, node: Comprehension) -> _Value:
        call = self._tree.parents[node]
        is_consumed = isinstance(call, ast.Call) and called_name(call) in _CONSUMING
        if isinstance(node, ast.GeneratorExp) and not is_consumed:
            raise _unsure(node, "the generator may end early, or other code run between its turns")
        for clause in node.generators:
            if clause.is_async:
                raise _unsure(node, "other tasks may run, and write")
            self._iterate(clause.target, clause.iter)
            for test in clause.ifs:
                self._test(test)
        value = self.data(
            *((node.key, node.value) if isinstance(node, ast.DictComp) else [node.elt])
        )
        return _HOLDER if value == _UNKNOWN else value

    def _iterate(self, target: ast.expr, source: ast.expr) -> None:
        match target, source:
            case ast.Tuple([count, item]), ast.Call(_, [inner, *start], []) if (
                self._draft.names.callee(source) == "builtins.enumerate"
            ):
                self._store(count, self.data(*start))
                target, source = item, inner
        value = self._value(source)
        if value == _UNKNOWN:
            raise _unsure(source, "an unknown iterator may write")
        self._store(target, _Value("one", value.model) if value.model else _widest([value]))

    def _call(self, call: ast.Call) -> _Value:
        name, given = called_name(call), [*call.args, *(keyword.value for keyword in call.keywords)]
        if self._draft.names.callee(call) == f"builtins.{name}":
            result = self._builtin(call, name)
        elif name in _LOGGING and (owner := owner_of(call)) and self._is_logger(owner):
            result = self.data(*given)
        elif isinstance(call.func, ast.Attribute):
            result = self._method(call.func.value, name, given)
        else:
            result = None
        if result is None:
            raise _unsure(call, f"{name}() may write, so rows loaded ahead may be stale")
        return result

    def _is_logger(self, node: ast.expr) -> bool:
        names = self._draft.names
        return names.callee(names.value_of(node)) == "logging.getLogger"

    def _builtin(self, call: ast.Call, name: str) -> _Value | None:
        if (
            name not in _CONVERTING | _CONSUMING
            or self.data(*(keyword.value for keyword in call.keywords)) == _UNKNOWN
        ):
            return None
        if name in ("len", "bool") and len(call.args) == 1:
            self._value(call.args[0])
            return _PLAIN
        if name in _CONSUMING:
            return self._consumed(call.args)
        value = self.data(*call.args, printed=name in _PRINTING)
        return value if name in ("round", "abs") else _PLAIN

    def _consumed(self, nodes: Sequence[ast.expr]) -> _Value | None:
        """Arguments that may be iterated, which an unknown one could answer with a write."""
        values = [self._value(node) for node in nodes]
        is_known = all(value in (_PLAIN, _HOLDER) for value in values)
        return _widest(values) if is_known else None

    def _method(self, receiver: ast.expr, name: str, given: list[ast.expr]) -> _Value | None:
        owner = self._value(receiver)
        if owner.kind == "many":
            results = {"all": owner, "count": _PLAIN, "exists": _PLAIN}
            return results.get(name) if is_django(self._draft) and not given else None
        if name == "append" and owner == _UNKNOWN and self._is_entry(receiver):
            owner = _PLAIN
        if owner not in (_PLAIN, _HOLDER) or name not in _STORING | _METHODS:
            return None
        value = self.data(*given) if name in _STORING else self._consumed(given)
        if value and name in (*_STORING, "extend"):
            self._put(receiver, owner, value)
        return value and (_PLAIN if name in ("join", "format") else _widest([owner, value]))

    def _is_entry(self, node: ast.expr) -> bool:
        """As in `groups[key].append(title)`, where built-in data is all that may be added."""
        holder = node.value if isinstance(node, ast.Subscript) else owner_of(node)
        return holder is not None and self._value(holder) == _HOLDER


def _widest(values: Sequence[_Value]) -> _Value:
    """The kind of a value that is built from these parts."""
    return _UNKNOWN if _UNKNOWN in values or _HOLDER in values else _PLAIN


def _only(values: list[_Value]) -> _Value:
    """The kind of a variable, from those of its bindings."""
    return values[0] if len(values) == 1 else _widest(values or [_UNKNOWN])


def _unsure(node: ast.AST, reason: str) -> UnsureError:
    return UnsureError(f"at line {position(node)[0]}, {reason}")
