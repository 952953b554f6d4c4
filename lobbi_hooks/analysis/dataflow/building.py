"""Building a function's def-use graph from its IR, the same way for both languages."""

from collections.abc import Callable, Container
from functools import partial, reduce
from typing import Any

import msgspec
from msgspec import Struct

from lobbi_hooks.analysis.dataflow import terms
from lobbi_hooks.analysis.dataflow.places import is_operation, key_of, label_of, root_of
from lobbi_hooks.analysis.dataflow.scopes import Capture
from lobbi_hooks.analysis.dataflow.statements import Statements
from lobbi_hooks.analysis.dataflow.terms import (
    ENTRY,
    ITEM,
    KEYS,
    NOTHING,
    UNKNOWN,
    Change,
    DefUseGraph,
    Function,
    Get,
    Join,
    Keys,
    Literal,
    Pack,
    Site,
    Term,
    Test,
    Variable,
)
from lobbi_hooks.languages import ir

_BODY = msgspec.msgpack.Decoder(tuple[ir.Node, ...])
_WRAPPING_TYPES = ("Optional", "Annotated", "Union", "Mapped")
_COLLECTIONS = ("dict", "list", "set", "defaultdict")
_PASSING = ("enter", "async", "star")


class Vocabulary(Struct, frozen=True):
    """The last names of the calls that, by the models, store into a value or check one."""

    storing: Container[str]
    checking: Container[str]
    responding: Container[str]
    """Those of the decorators and methods whose function's result is a sink."""
    assigned: Container[str] = ()
    """The keys under which a store is one."""


def module_function(path: str, routine: ir.Routine, words: Vocabulary) -> Function:
    return Function(path, routine, partial(_build, words, None))


def _build(words: Vocabulary, outer: Capture | None, function: Function) -> DefUseGraph:
    flow = _Builder(function, outer, words).build()
    # An inner function may add to the variables around it.
    for inner in flow.inner if outer else ():
        _ = inner.flow
    return flow


class _Builder(Statements):
    def __init__(self, function: Function, outer: Capture | None, words: Vocabulary) -> None:
        super().__init__(function, outer)
        self._words = words
        self._path = function.path

    def build(self) -> DefUseGraph:
        flow = self.flow
        for declared in self.function.routine.parameters:
            if name := declared.name.lstrip("*"):
                annotation = self._annotation(declared.annotation)
                flow.parameters[name] = terms.Parameter(self.function, name, declared, annotation)
                self.scope.assign(name, flow.parameters[name])
        self.block(_BODY.decode(self.function.routine.body))
        self.leave(ir.Leave("return", ir.Constant(None), 0))
        self.scope.close()
        flow.returns.parts += [self.yielded] if self.yielded.entries else flow.exits
        if kind := self._annotation(self.function.routine.returns):
            flow.returns.parts.append(terms.Typed(kind))
        flow.variables = {name: cell.ever for name, cell in self.scope.cells.items()}
        flow.shared = self.scope.shared
        return flow

    def term(self, node: ir.Node) -> Term:
        build = _TERMS.get(type(node))
        return build(self, node) if build else UNKNOWN

    def _annotation(self, node: ir.Node | None) -> Term | None:
        if isinstance(node, ir.Operation) and node.operator == "index":
            outer, inner = node.operands
            wrapped = inner.items if isinstance(inner, ir.Items) else ()
            is_wrapping = wrapped and ir.last_name(outer) in _WRAPPING_TYPES
            return self._annotation(wrapped[0] if is_wrapping else outer)
        if isinstance(node, ir.Operation) and node.operator == "|":
            return self._annotation(node.operands[0])
        return self.term(node) if node else None

    def _get(self, owner: Term, key: str, line: int, label: str = "") -> Term:
        """What the function itself has just put under a key stands for the whole container."""
        self.flow.keys.add(key)
        held = owner.definition if isinstance(owner, Variable) and not owner.shared.parts else owner
        while isinstance(held, Change) and held.stored and held.keys[0] not in (ENTRY, KEYS):
            if held.keys == (key,):
                return held.stored
            if held.keys[0] == key:
                break
            held = held.before
        if isinstance(owner, Site):
            owner.next_member = key
        return Get(owner, key, self._path, line, label)

    def _attribute(self, node: ir.Attribute) -> Term:
        return self._get(self.term(node.owner), node.name, node.line, label_of(node))

    def _call(self, node: ir.Call) -> Term:
        callee = self.term(node.callee)
        arguments = list(map(self.term, node.arguments))
        keywords = {name: self.term(value) for name, value in node.keywords.items()}
        stars = tuple(n for n, arg in enumerate(node.arguments) if is_operation(arg, "star"))
        lines, guard = (node.first_line or node.line, node.end_line), self.scope.state.guard
        site = Site(self.function, callee, arguments, guard, lines, node.at, keywords, stars)
        self.flow.sites.append(site)
        for given in (*arguments, *keywords.values()):
            for part in [term for _, term in given.entries] if isinstance(given, Pack) else [given]:
                if isinstance(part, Site | Function):
                    part.taken_by = site
        if isinstance(node.callee, ir.Attribute):
            is_super = ir.last_name(node.callee.owner) == "super" and self.function.receiver
            receiver = ir.Local(self.function.receiver) if is_super else node.callee.owner
            self._note_call(receiver, site, "receiver")
        for position, argument in enumerate(node.arguments):
            self._note_call(argument, site, f"arg{position}")
        for name, argument in node.keywords.items():
            self._note_call(argument, site, f"{name}=")
        if site.name in self._words.checking:
            self.assume(site, None)
        return site

    def _note_call(self, node: ir.Node, site: Site, selector: str) -> None:
        """A call may add to a value that it is given. Most cannot, and need not be followed."""
        name, keys = root_of(node)
        is_storing = site.name in self._words.storing and selector in ("receiver", "arg0")
        others = len(site.arguments) + len(site.keywords) - (selector != "receiver")
        if not name or not others or (keys and not is_storing):
            return
        is_fresh = self.scope.cell(name).may_be_filled
        is_seen = is_storing or (is_fresh and (name in self.scope.cells or selector != "receiver"))
        if is_seen or name in self.flow.parameters:
            self._change(name, Change(NOTHING, keys, None, site, selector), is_seen=is_seen)

    def _change(self, name: str, change: Change, *, is_seen: bool = True) -> None:
        """Unless it `is_seen` by this function, only its callers look at it."""
        variable = self.scope.read(name)
        if terms.definition_of(variable) is self.flow.parameters.get(name):
            self.flow.changes.setdefault(name, []).append(change)
        if is_seen:
            if name not in self.scope.cells:
                self.scope.share(name, change)
            after = Change(
                variable.definition, change.keys, change.stored, change.site, change.selector
            )
            self.scope.state.definitions[name] = after

    def bind(self, target: ir.Node, value: Term) -> None:
        if isinstance(target, ir.Local):
            self.scope.assign(target.name, value, is_shared=target.is_shared)
            made = value.name if isinstance(value, Site) else ""
            if isinstance(value, Pack) or made[:1].isupper() or made in _COLLECTIONS:
                self.scope.cell(target.name).may_be_filled = True
        elif isinstance(target, ir.Items):
            for position, part in enumerate(target.items):
                is_rest = isinstance(part, ir.Operation) and part.operator == "star"
                taken = value if is_rest else Get(value, str(position), self._path)
                self.bind(getattr(part, "operands", [part])[0] if is_rest else part, taken)
        else:
            self._store(target, value)

    def _store(self, target: ir.Node, value: Term) -> None:
        key: Term | None = None
        if isinstance(target, ir.Attribute):
            callee = Get(self.term(target.owner), target.name)
            if target.at:
                lines, guard = (target.line, target.line), self.scope.state.guard
                site = Site(self.function, callee, [value], guard, lines, target.at, is_store=True)
                self.flow.sites.append(site)
        elif isinstance(target, ir.Operation) and target.operator == "index":
            key = self.term(target.operands[1])
            if (header := key_of(target.operands[1])) in self._words.assigned:
                callee, at = Get(self.term(target.operands[0]), header), (target.line, target.line)
                site = Site(
                    self.function, callee, [value], self.scope.state.guard, at, is_store=True
                )
                self.flow.sites.append(site)
        name, keys = root_of(target)
        if name and key and keys[-1] == ENTRY:
            self._change(name, Change(NOTHING, (*keys[:-1], KEYS), self.guarded(key)))
        if name and keys:
            place, line = reduce(Get, keys, self.term(ir.Local(name))), getattr(target, "line", 0)
            store = Site(self.function, place, [value], self.scope.state.guard, (line, line))
            self.flow.stores.append(store)
            self._change(name, Change(NOTHING, keys, self.guarded(value)))

    def _assign(self, node: ir.Assign) -> Term:
        value = self.term(node.value)
        kind = self._annotation(node.annotation)
        is_told = kind is not None and not isinstance(value, Pack | Function)
        self.bind(node.target, Join([value, terms.Typed(kind)]) if kind and is_told else value)
        return value

    def _items(self, node: ir.Items) -> Term:
        entries: list[tuple[Keys, Term]] = []
        is_spread = False
        for position, item in enumerate(node.items):
            term, is_star = self.term(item), is_operation(item, "star")
            is_spread |= is_star
            key = ITEM if is_spread else str(position)
            entries.append(((key,), Get(term, ITEM, self._path) if is_star else term))
        return Pack(entries, node.is_list)

    def _pairs(self, node: ir.Pairs) -> Term:
        entries: list[tuple[Keys, Term]] = []
        for key, value in zip(node.keys, node.values, strict=True):
            name = key_of(key)
            entries += [((KEYS,), self.term(key))] if name == ENTRY else []
            entries.append((() if name == ir.SPREAD else (name,), self.term(value)))
        return Pack(entries)

    def _collect(self, node: ir.Collect) -> Term:
        collected = self.comprehension(node)
        if not node.pairs:
            return collected
        pair = Get(collected, ITEM)
        return Pack([((KEYS,), Get(pair, "0")), ((ENTRY,), Get(pair, "1"))])

    def _operation(self, node: ir.Operation) -> Term:
        if build := _OPERATIONS.get(node.operator):
            return build(self, node)
        operands = list(map(self.term, node.operands))
        if node.operator in _PASSING:
            return operands[0]
        test = Test(node.operator, operands)
        if node.operator in ("assert", "delete"):
            self.assume(operands[0] if node.operator == "assert" else test, True)
        return test

    def _text(self, node: ir.Operation) -> Term:
        parts = list(map(self.term, node.operands))
        if node.operator == "+" and any(isinstance(part, Pack) for part in parts):
            items: list[tuple[Keys, Term]] = [((ITEM,), Get(p, ITEM, self._path)) for p in parts]
            return Pack([*parts[0].entries, *items[1:]] if isinstance(parts[0], Pack) else items)
        lines, traits = (node.line, node.end_line or node.line), node.traits
        if node.operator == "%":
            given = (
                [term for _, term in parts[1].entries] if isinstance(parts[1], Pack) else parts[1:]
            )
            if len(given) == len(traits):
                fields = zip(given, traits, strict=True)
                parts[1:] = (term if how in "sra" else NOTHING for term, how in fields)
            traits = ()
        return terms.Text(parts, node.operator, self._path, lines, traits)

    def _choice(self, node: ir.Operation) -> Term:
        start, goes_on = self.scope.state.guard, node.operator == "and"
        operands, values = [], Join()
        for operand in node.operands:
            operands.append(self.term(operand))
            values.parts.append(terms.Guarded(operands[-1], self.scope.state.guard, start))
            self.assume(operands[-1], goes_on)
        self.scope.state.guard = start
        return terms.Choice(Test(node.operator, operands), values.parts[-1] if goes_on else values)

    def _index(self, node: ir.Operation) -> Term:
        owner, key = map(self.term, node.operands[:2])
        if node.operator == "slice":
            return Get(owner, "slice()", self._path, node.line)
        name = key_of(node.operands[1])
        found = self._get(owner, name, node.line)
        return terms.Choice(Test("in", [key, owner]), found) if name == ENTRY else found

    def _yield(self, node: ir.Operation) -> Term:
        value = self.term(node.operands[0])
        value = Get(value, ITEM, self._path) if node.operator == "yield from" else value
        self.yielded.entries.append(((ITEM,), self.guarded(value)))
        return UNKNOWN

    def _live(self, node: ir.Operation) -> Term:
        (variable,) = node.operands
        if not isinstance(variable, ir.Local):
            return self.term(variable)
        return Variable(variable.name, self.scope.cell(variable.name).ever, Join())

    def _function(self, node: ir.Routine, owner: terms.Class | None = None) -> Term:
        build = partial(_build, self._words, self.scope.capture())
        function = Function(self._path, node, build, self.function, owner)
        self.flow.inner.append(function)
        function.decorators = list(map(self.term, node.decorators))
        function.injected = [
            (parameter.name, self.term(part))
            for parameter in node.parameters
            for part in (parameter.default, parameter.annotation)
            if isinstance(part, ir.Call) or (part and _is_annotated(part))
        ]
        for decorator in function.decorators:
            given: list[Term] = [terms.Returned(function)]
            site = Site(function, decorator, given, lines=(node.line, node.line), at=-1)
            function.decorations += [] if isinstance(decorator, Site) else [site]
        function.responds_to = function.routes(self._words.responding)
        return function

    def _class(self, node: ir.Class) -> Term:
        made = terms.Class(
            self._path, node.symbol, [self._annotation(base) or UNKNOWN for base in node.bases]
        )
        made.line = node.line
        self.flow.classes.append(made)
        made.decorators = list(map(self.term, node.decorators))
        for name, member in node.members.items():
            if isinstance(member, ir.Routine):
                made.members[name] = self._function(member, made)
            elif isinstance(member, ir.Operation) and member.operator == "field":
                kind = terms.Typed(self._annotation(member.operands[1]) or UNKNOWN)
                made.members[name] = Join([*map(self.term, _declaring(member)), kind])
                made.fields.append(name)
            else:
                made.members[name] = self.term(member)
        return made


def _is_annotated(node: ir.Node) -> bool:
    operands = node.operands if isinstance(node, ir.Operation) else ()
    return "Annotated" in map(ir.last_name, operands[:1])


def _declaring(field: ir.Operation) -> list[ir.Node]:
    """A field's default, and the calls in its `Annotated[...]`."""
    default, annotation = field.operands
    if not (isinstance(annotation, ir.Operation) and _is_annotated(annotation)):
        return [default]
    parts = getattr(annotation.operands[-1], "items", ())
    return [default, *(part for part in parts if isinstance(part, ir.Call))]


def _constant(_: _Builder, node: ir.Constant) -> Term:
    value = node.value
    if isinstance(value, str):
        return Literal((), value)
    return Literal(("true",) if value else ("false",), value)


_B = _Builder
_OPERATIONS: dict[str, Callable[[_Builder, ir.Operation], Term]] = {
    **dict.fromkeys(("text", "+", "%", "/"), _B._text),
    **dict.fromkeys(("and", "or"), _B._choice),
    **dict.fromkeys(("index", "slice"), _B._index),
    **dict.fromkeys(("yield", "yield from"), _B._yield),
    "|": lambda b, n: Join(list(map(b.term, n.operands))),
    "sequence": lambda b, n: b.block(n.operands),
    "item": lambda b, n: Get(b.term(n.operands[0]), ITEM, b.function.path, n.line),
    "number": lambda b, n: terms.Number(b.term(n.operands[0])),
    "live": _B._live,
}
_TERMS: dict[type, Callable[[_Builder, Any], Term]] = {
    ir.Opaque: lambda _, n: Literal(n.traits) if n.traits else UNKNOWN,
    ir.Constant: _constant,
    ir.Sql: lambda _, n: Literal(("literal", "sql")),
    ir.Local: lambda b, n: b.scope.read(n.name),
    ir.Global: lambda b, n: terms.Name(b.function.path, n.name),
    ir.Attribute: _B._attribute,
    ir.Call: _B._call,
    ir.Items: _B._items,
    ir.Pairs: _B._pairs,
    ir.Operation: _B._operation,
    ir.Assign: _B._assign,
    ir.Branch: _B.branch,
    ir.Attempt: _B.attempt,
    ir.Loop: _B.loop,
    ir.Collect: _B._collect,
    ir.Leave: _B.leave,
    ir.Routine: _B._function,
    ir.Class: _B._class,
}
