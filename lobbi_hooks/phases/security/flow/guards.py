"""The stretches of a function in which a value has passed a check."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.tree import called_name, position, text_of

_Position = tuple[int, int]
_Stretch = tuple[_Position, _Position]

_TESTING_METHODS = {
    *("isdigit", "isdecimal", "isnumeric", "isalnum", "isalpha", "isidentifier"),
    *("is_relative_to", "issubset"),
}
_VIEWS = {
    "lower",
    "upper",
    "strip",
    "lstrip",
    "removeprefix",
    "replace",
    "keys",
    "items",
    "resolve",
}
_WRAPPERS = {"str", "set", "list", "realpath", "abspath", "normpath", "Path"}
_VALIDATING = regex(r"_*(validate|check|verify|ensure|assert|require)|(int|float|UUID)$")
_CHECKING = regex(r"^_*(is_|search$)|valid|safe|allow|permit|legal|check(?!_password)|within")
_CLEANING = {"secure_filename", "basename", "int", "float", "quote", "escape"}
_CHECKERS = (ast.If, ast.IfExp, ast.Assert, ast.comprehension, ast.Expr, ast.Match, ast.For)
_LEAVING = {"abort", "exit"}


class Guards:
    """Unless `trusting`, a function of unknown working is not taken for a check."""

    def __init__(self, module: PythonModule, *, trusting: bool = True) -> None:
        self._trusting = trusting
        self._tree, self._names = module.tree, module.names
        self._stretches: dict[str, list[_Stretch]] = defaultdict(list)
        self._exits: dict[ast.If, set[str]] = {}
        self._unread: dict[ast.AST, list[ast.AST]] = defaultdict(list)
        """The statements that may check something, by the outermost function around them."""
        for node in self._tree.nodes(*_CHECKERS):
            self._unread[self._outermost(node)].append(node)

    def _outermost(self, node: ast.AST) -> ast.AST:
        outermost: ast.AST = self._tree.root
        while function := self._tree.enclosing_function(node):
            outermost = node = function
        return outermost

    def _read_around(self, node: ast.AST) -> None:
        """Most functions are never asked about."""
        for holder in (self._tree.root, self._outermost(node)) if self._unread else ():
            # Inner statements come first, so that a long `elif` chain needs no recursion.
            checks = map(self._checks, reversed(self._unread.pop(holder, ())))
            for subjects, stretch in chain.from_iterable(checks):
                for subject in subjects:
                    self._stretches[subject].append(stretch)

    def cover(self, node: ast.AST, later: ast.AST | None = None) -> bool:
        """Whether the value was checked on every way to this use, or to a later one."""
        if not (key := _key(node)):
            return False
        places = (node, later) if later else (node,)
        for place in places:
            self._read_around(place)
        stretches = self._stretches.get(key)
        return (
            any(self._holds(node, position(at), stretches) for at in places) if stretches else False
        )

    def clears(self, target: ast.AST, use: ast.AST) -> bool:
        """Whether what a branch gives a variable is checked before that branch joins the rest."""
        self._read_around(use)
        name, statement = _key(target), self._tree.parents[target]
        if name not in self._stretches or not isinstance(statement, ast.Assign | ast.AnnAssign):
            return False
        block = self._block_of(statement)
        return _stretch(block)[1] < position(use) and any(
            name in subjects and stretch == self._after(later)
            for later in block[block.index(statement) + 1 :]
            for subjects, stretch in self._checks(later)
        )

    def _block_of(self, statement: ast.AST) -> list[ast.AST]:
        fields = ast.iter_fields(self._tree.parents[statement])
        return next(one for _, one in fields if isinstance(one, list) and statement in one)

    def _holds(self, node: ast.AST, here: _Position, stretches: Sequence[_Stretch]) -> bool:
        """A variable that was given another value since the check is unchecked again."""
        starts = [start for start, end in stretches if start <= here <= end]
        if not starts or not isinstance(node, ast.Name):
            return bool(starts)
        bound = (one for one in self._names.bindings_of(node) if position(one.node) < here)
        return all(position(one.node) < max(starts) for one in bound)

    def _checks(self, node: ast.AST) -> Iterator[tuple[set[str], _Stretch]]:
        match node:
            case ast.If():
                yield from self._branches(node)
            case ast.IfExp(test, body, orelse):
                yield self._proven(test, True), _stretch([body])
                yield self._proven(test, False), _stretch([orelse])
            case ast.Match(subject, cases):
                listed = (
                    one for one in cases if isinstance(one.pattern, ast.MatchValue | ast.MatchOr)
                )
                yield from ((_subjects([subject]), _stretch(one.body)) for one in listed)
            case ast.For(target, items, [ast.If(test, [*_, last]), *_]) if _rejects(last):
                key = target.elts[0] if isinstance(target, ast.Tuple) and target.elts else target
                if _key(key) in self._proven(test, False):
                    yield _subjects([items]), self._after(node)
            case ast.Assert(test):
                yield self._proven(test, True), self._after(node)
            case ast.comprehension(ifs=tests):
                whole = _stretch([self._tree.parents[node]])
                yield from ((self._proven(test, True), whole) for test in tests)
            case ast.Expr(ast.Call() as call) | ast.Expr(ast.Await(ast.Call() as call)):
                if self._trusting and _VALIDATING.match(called_name(call)):
                    yield _given(call), self._after(node)
                elif called_name(call) == "relative_to":
                    yield _subjects([getattr(call.func, "value", call)]), self._after(node)

    def _branches(self, node: ast.If) -> Iterator[tuple[set[str], _Stretch]]:
        ways = []
        for truth, block in ((True, node.body), (False, node.orelse)):
            subjects = self._proven(node.test, truth)
            if block and subjects:
                yield subjects, _stretch(block)
            if not (block and _leaves(block[-1])):
                ways.append(self._at_end(block, set(subjects)))
        # What is harmless on every way out.
        self._exits[node] = set.intersection(*ways) if ways else set()
        if self._exits[node]:
            yield self._exits[node], self._after(node)

    def _at_end(self, block: Sequence[ast.stmt], proven: set[str]) -> set[str]:
        for statement in block:
            if isinstance(statement, ast.If):
                stored = self._tree.within(statement, ast.Name) if proven else []
                proven -= {one.id for one in stored if isinstance(one.ctx, ast.Store)}
                proven |= self._exits.get(statement, set())
            elif isinstance(statement, ast.Assign):
                targets = _subjects(statement.targets)
                proven = proven | targets if self._is_fixed(statement.value) else proven - targets
        return proven

    def _after(self, statement: ast.AST) -> _Stretch:
        """The rest of the block, and what follows a `with`, or a `try` whose handlers leave."""
        inner, parent = statement, self._tree.parents[statement]
        while isinstance(parent, ast.With | ast.AsyncWith | ast.Try) and inner in parent.body:
            if not all(_leaves(one.body[-1]) for one in getattr(parent, "handlers", ())):
                break
            inner, parent = parent, self._tree.parents[parent]
        return _stretch([statement])[1], _stretch(self._block_of(inner))[1]

    def _proven(self, test: ast.expr, truth: bool, depth: int = 0) -> set[str]:
        """What is harmless when a test comes out so."""
        match test if depth < 8 else None:
            case ast.UnaryOp(ast.Not(), inner):
                return self._proven(inner, not truth, depth + 1)
            case ast.NamedExpr(value=inner) | ast.Await(inner):
                return self._proven(inner, truth, depth + 1)
            case ast.BoolOp(operator, values):
                each = [self._proven(value, truth, depth + 1) for value in values]
                all_hold = isinstance(operator, ast.And) == truth
                return set.union(*each) if all_hold else set.intersection(*each)
            case ast.Compare(left, [ast.Is() | ast.IsNot() as operator], [ast.Constant(None)]):
                return self._proven(left, isinstance(operator, ast.IsNot) == truth, depth + 1)
            case ast.Compare(left, [operator], [right]):
                return self._compared(left, operator, right, truth)
            case ast.BinOp(left, ast.Sub()) if not truth:
                return _subjects([left])
            case ast.Call() as call:
                return self._tested(call, truth, depth)
            case ast.Name(name):
                value = self._names.value_of(test)
                inner_proof = set() if value is test else self._proven(value, truth, depth + 1)
                return inner_proof if truth else inner_proof | {name}
        return set()

    def _compared(
        self, left: ast.expr, operator: ast.cmpop, right: ast.expr, truth: bool
    ) -> set[str]:
        holds = truth != isinstance(operator, ast.NotIn | ast.NotEq)
        match operator:
            case ast.In() | ast.NotIn() if text_of(left) in ("..", "/") and self._trusting:
                return set() if holds else _subjects([right])
            case ast.In() | ast.NotIn() if self._is_sent(right):
                return set()
            case ast.In() | ast.NotIn() if isinstance(right, ast.Attribute) and holds:
                return _subjects([left, right.value] if right.attr == "parents" else [left])
            case ast.In() | ast.NotIn() if holds:
                return _subjects([left])
            case ast.Eq() | ast.NotEq() if holds:
                inner = [n for n in ast.walk(left) if isinstance(n, ast.Name)]
                is_of_path = isinstance(left, ast.Call) and called_name(left) == "commonpath"
                is_of_path |= isinstance(left, ast.Attribute) and left.attr == "parent"
                sides = ((left, right), (right, left))
                pinned = [one for one, other in sides if self._is_fixed(other)]
                return _subjects(inner if is_of_path else pinned)
            case ast.LtE() if holds:
                return _subjects([left])
        return set()

    def _is_fixed(self, node: ast.expr) -> bool:
        """Being equal to more of the sender's data, as a repeated password is, proves nothing."""
        if isinstance(node, ast.Call):
            return called_name(node) in _CLEANING
        name = self._names.qualified(node.value if isinstance(node, ast.Subscript) else node)
        return isinstance(node, ast.Constant) or bool(name and "request" not in name.split("."))

    def _is_sent(self, collection: ast.expr) -> bool:
        """The sender's own data is no allow-list."""
        value = self._names.value_of(collection)
        return _key(value).partition(".")[0] == "request"

    def _tested(self, call: ast.Call, truth: bool, depth: int) -> set[str]:
        name, receiver = called_name(call), getattr(call.func, "value", call)
        match call.args:
            case [ast.GeneratorExp(test, [each])] if name == ("all" if truth else "any"):
                is_checked = _key(each.target) in self._proven(test, truth, depth + 1)
                return _subjects([each.iter]) if is_checked else set()
            case [prefix] if name == "startswith" and truth:
                is_folder = text_of(prefix) is None or str(text_of(prefix)).startswith("/")
                return _subjects([receiver]) if is_folder and self._trusting else set()
        if name in _TESTING_METHODS:
            return _subjects([receiver]) if truth else set()
        if name in ("match", "fullmatch"):
            return _given(call) if truth else set()
        # A function that is named as a check is trusted, whichever way round it answers.
        return _given(call) if self._trusting and _CHECKING.search(name) else set()


def _given(call: ast.Call) -> set[str]:
    return _subjects([*call.args, *(one.value for one in call.keywords)])


def _subjects(nodes: Sequence[ast.AST]) -> set[str]:
    return {_key(_bare(node)) for node in nodes} - {""}


def _bare(node: ast.AST) -> ast.AST:
    while isinstance(node, ast.Call):
        if called_name(node) in _WRAPPERS and node.args:
            node = node.args[0]
        elif isinstance(node.func, ast.Attribute) and node.func.attr in _VIEWS:
            node = node.func.value
        else:
            break
    return node.target if isinstance(node, ast.NamedExpr) else node


def _key(node: ast.AST) -> str:
    """The same for `data["a"]` and `data.get("a")`; empty for what is not a plain look-up."""
    path: list[str] = []
    while True:
        match node:
            case ast.Name(name):
                return ".".join([name, *path])
            case ast.Subscript(node, ast.Constant(item) | ast.Name(item)):
                path.append(str(item))
            case ast.Call(ast.Attribute(node, "get"), [ast.Constant(item) | ast.Name(item), *_]):
                path.append(str(item))
            case ast.Attribute(node, attribute) | ast.Call(ast.Attribute(node, attribute), []):
                path.append(attribute)
            case _:
                return ""


def _rejects(statement: ast.stmt) -> bool:
    """It gives up on a whole mapping, or takes a key out of it."""
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return called_name(statement.value) in (*_LEAVING, "pop")
    return isinstance(statement, ast.Return | ast.Raise | ast.Delete)


def _leaves(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return called_name(statement.value) in _LEAVING
    return isinstance(statement, ast.Return | ast.Raise | ast.Continue | ast.Break)


def _stretch(nodes: Sequence[ast.AST]) -> _Stretch:
    last = nodes[-1]
    return position(nodes[0]), (getattr(last, "end_lineno", 0), getattr(last, "end_col_offset", 0))
