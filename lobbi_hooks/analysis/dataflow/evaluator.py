"""From terms to values: variables, containers, modules and the members of classes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, cast

from msgspec import msgpack
from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow import terms, values
from lobbi_hooks.analysis.dataflow.fixpoint import Fixpoint
from lobbi_hooks.analysis.dataflow.origins import BUILT
from lobbi_hooks.analysis.dataflow.program import FlowProgram
from lobbi_hooks.analysis.dataflow.terms import (
    Change,
    Class,
    Function,
    Guard,
    Parameter,
    Site,
    Term,
)
from lobbi_hooks.analysis.dataflow.values import (
    EMPTY,
    NO_KIND,
    NOWHERE,
    SOMETHING,
    Atom,
    Kind,
    Trace,
    Value,
    merged,
)
from lobbi_hooks.core.finding import Evidence

_BUDGET = 15_000
_PROPERTIES = {"property", "cached_property", "hybrid_property", "reify"}
_OPERATOR_METHODS = {"+": "__add__", "%": "__mod__"}


class Evaluator(ABC):
    """Values are symbolic in their function's parameters, so that each is computed once."""

    def __init__(self, program: FlowProgram, memo: Fixpoint | None) -> None:
        self.program = program
        self.models = program.models
        self.memo = memo or Fixpoint(_BUDGET)

    @abstractmethod
    def result(self, site: Site) -> Value: ...

    @abstractmethod
    def callbacks(self, site: Site) -> list[Site]:
        """The calls that a library makes of the functions that it is given."""

    @abstractmethod
    def added(self, change: Change) -> Value:
        """What a store or a call puts into a value."""

    @abstractmethod
    def checked(self, value: Value, guard: Guard | None, since: Guard | None = None) -> Value: ...

    @abstractmethod
    def placed(self, text: terms.Text) -> Value:
        """Its parts, each marked with where it would stand in an address or in markup."""

    def value(self, term: Term) -> Value:
        known: Value | None = self.memo.final.get(term)
        if known is not None:
            return known
        if type(term) is terms.Literal or type(term) is terms.Test:
            return EMPTY
        return self.memo.ask(term, partial(_VALUES[type(term)], self, term), EMPTY)

    def evaluated(self, term: Term) -> Value:
        return _VALUES[type(term)](self, term)

    def all_of(self, parts: list[Term]) -> Value:
        return merged([self.value(part) for part in parts])

    def _parameter(self, term: Parameter) -> Value:
        label, function = term.name.partition("#")[0], term.function
        trace = Trace(label, function.path, function.routine.line)
        kinds = self.value(term.annotation) if term.annotation else EMPTY
        is_number = any(self.alias(values.access_path(kind)) == "number" for kind in kinds)
        return {Atom(Kind.PARAMETER, term, numeric=is_number): trace}

    def _text(self, term: terms.Text) -> Value:
        whole = self.all_of(term.parts)
        text = values.as_text(whole and self.placed(term), Evidence(term.path, *term.lines, BUILT))
        text = values.in_markup(text, _traits(term))
        # A type may escape whatever it is joined with.
        method = _OPERATOR_METHODS.get(term.operator)
        for atom in (
            (whole if term.operator == "+" else self.value(term.parts[0])) if method else ()
        ):
            for row in self.models.calls[f"{atom.name}.{method}"] if atom.kind is Kind.TYPE else ():
                return values.cleared(text, values.kinds_of(row.sanitizes)) | {atom: NOWHERE}
        return text

    def _conditional(self, term: terms.Conditional) -> Value:
        """In `text if is_raw else escape(text)`, whoever wants it raw has said so."""
        value = self.all_of(term.parts)
        escaped = {replace(atom, safe=NO_KIND) for atom in value if atom.safe == {"html"}}
        marked = (
            (replace(atom, doubted=True) if atom in escaped else atom, its)
            for atom, its in value.items()
        )
        return values.value_of(marked) if escaped else value

    def _got(self, term: terms.Get) -> Value:
        place = Trace(term.label, term.path, term.line, bool(term.label))
        return self.get(self.value(term.owner), term.key, place)

    def instances(self, kinds: Value) -> Value:
        found: Value = {}
        for atom in kinds:
            if atom.kind is Kind.CLASS:
                found[Atom(Kind.ANY_INSTANCE, atom.root)] = NOWHERE
            elif atom.kind is Kind.GLOBAL:
                found[Atom(Kind.TYPE, name=values.access_path(atom))] = NOWHERE
        return found

    def alias(self, path: str) -> str:
        """The name that the models give to a type; else the path itself."""
        return next((row.name for row in self.models.types[path] if row.name), path)

    def get(self, value: Value, key: str, place: Trace = NOWHERE) -> Value:
        found: list[tuple[Atom, Trace]] = []
        for atom, trace in value.items():
            if atom.under:
                if key == "slice()" and values.is_index(atom.under[0]):
                    found.append((replace(atom, under=(terms.ITEM, *atom.under[1:])), trace))
                elif key.endswith("()"):
                    found.append((atom, trace))
                elif values.holds(atom.under[0], key):
                    found.append((replace(atom, under=atom.under[1:]), trace))
            elif atom.is_data or atom.kind is Kind.TYPE:
                found += self._taken(atom, trace, key, place)
            elif atom.kind in values.OF_A_CLASS:
                found += _labelled(self._member(atom, key, value), place)
            elif atom.kind is Kind.MODULE:
                found += self.value(self.program.member(cast("str", atom.root), key)).items()
        return values.value_of(_without_replaced(found, value, key))

    def _taken(self, atom: Atom, trace: Trace, key: str, place: Trace) -> list[tuple[Atom, Trace]]:
        part = values.taken(atom, key)
        path = values.extended("?", key) if part is atom else values.access_path(part)
        if part is not atom and place.line:
            label, is_field = place.label or trace.label, place.is_field or trace.is_field
            trace = Trace(label, place.path, place.line, is_field, trace.steps)
        kinds = [kind for row in self.models.attributes[path] for kind in row.sanitizes]
        return list(values.cleared({part: trace}, values.kinds_of(kinds)).items())

    def lineage(self, made: Class) -> tuple[Class | str, ...]:
        """A class and its bases, nearest first. A library's class is its access path."""
        self.program.store.reads.names.add(made.name)
        return self.memo.ask(("lineage", made), partial(self._lineage, made), (made,))

    def _lineage(self, made: Class) -> tuple[Class | str, ...]:
        found: list[Class | str] = [made]
        for atom in self.all_of(made.bases):
            if isinstance(atom.root, Class):
                found += self.lineage(atom.root)
            elif atom.kind in (Kind.GLOBAL, Kind.RESULT):
                found.append(values.access_path(atom))
        found += self.program.library_bases(made)
        # A base that several parents share comes after all of them.
        return tuple(reversed(dict.fromkeys(reversed(found))))

    def declaring(self, made: Class, name: str, *, skip: int = 0) -> Class | None:
        self.program.store.reads.names.add(name)
        classes = (base for base in self.lineage(made)[skip:] if isinstance(base, Class))
        return next((cls for cls in classes if name in cls.members), None)

    def subclasses(self, made: Class, word: str) -> Iterator[Class]:
        """Those in the files that have the word."""
        members = [word.removeprefix("def:")] if word.startswith("def:") else []
        for path in self.program.files_of_heirs(made, word) if self.program.has_heirs(made) else ():
            for heir in self.program.classes_in(path, *members):
                is_likely = heir.bases and all(name in heir.members for name in members)
                if is_likely and made in self.lineage(heir)[1:]:
                    yield heir

    def _member(self, atom: Atom, key: str, whole: Value) -> Value:
        made, is_open = cast("Class", atom.root), atom.kind is Kind.ANY_INSTANCE
        home = self.declaring(made, key, skip=atom.name == "super")
        homes = [home] if home else []
        found: list[Value] = []
        if is_open and not atom.name:
            ask = self.memo.ask
            homes += ask(
                ("overrides", made, key), lambda: [*self.subclasses(made, f"def:{key}")], []
            )
            found += ask((self, made, key), partial(self._stored, made, key), found[:0])
        found += (self._bound(atom, cls.members[key], whole) for cls in homes)
        is_given = home is not None and key in home.fields and not key.isupper()
        is_unset = home is not None and _is_none(home.members[key]) and len(found) == 1
        if found and not (is_open and (is_given or is_unset)):
            return merged(found)
        if not is_open and any(other.under[:1] == (key,) for other in whole):
            return EMPTY
        base = next(
            (ancestor for ancestor in self.lineage(made) if isinstance(ancestor, str)), None
        )
        rest = Atom(Kind.GLOBAL if base else Kind.UNKNOWN, made, base or "", (key,))
        return merged([*found, {rest: NOWHERE}])

    def _bound(self, owner: Atom, member: Term, whole: Value) -> Value:
        if not isinstance(member, Function):
            return self.value(member)
        if member.marks & _PROPERTIES:
            returned = self.value(member.flow.returns)
            # A property may read itself, through an override.
            read = partial(self.substituted, returned, member, lambda _: whole)
            return self.memo.ask((self, member, frozenset(whole)), read, EMPTY)
        is_bound = owner.kind is not Kind.CLASS or "classmethod" in member.marks
        return {Atom(Kind.METHOD if is_bound else Kind.FUNCTION, member): NOWHERE}

    def _stored(self, made: Class, key: str) -> list[Value]:
        """All that any method assigns to a field."""
        word = msgpack.encode(key) if made.path.endswith(".py") else key.encode()
        return [
            self.get(self.added(change), key)
            for base in self.lineage(made)
            if isinstance(base, Class)
            for method in base.members.values()
            if isinstance(method, Function) and word in method.routine.body
            for change in method.flow.changes.get(method.receiver, ())
            if change.keys[:1] == (key,)
        ]

    def replayed(self, given: Value, atom: Atom, trace: Trace, *steps: Evidence) -> Value:
        """What an atom comes to, if its root turns out to be `given`."""
        place = trace if trace.is_field or not any(one.line for one in given.values()) else NOWHERE
        for key in atom.keys:
            given = self.get(given, key, place)
        given = values.as_text(given) if atom.formatted else given
        marked = (
            (
                replace(
                    one,
                    doubted=one.doubted or atom.doubted,
                    numeric=one.numeric or atom.numeric,
                    host_doubted=one.host_doubted or atom.host_doubted,
                    trails=one.trails or atom.trails,
                ),
                its.then(*steps, *trace.steps),
            )
            for one, its in given.items()
        )
        return values.nested(values.cleared(values.value_of(marked), atom.safe), *atom.under)

    def substituted(
        self,
        summary: Value,
        function: Function,
        argument: Callable[[Parameter], Value],
        steps: tuple[Evidence, ...] = (),
    ) -> Value:
        """A function's summary, with each of its parameters replaced by an argument."""
        return merged(
            self.replayed(argument(atom.root), atom, trace)
            if isinstance(atom.root, Parameter) and atom.root.function is function
            else {atom: trace.then(*steps)}
            for atom, trace in summary.items()
        )


def _without_replaced(
    found: list[tuple[Atom, Trace]], owner: Value, key: str
) -> list[tuple[Atom, Trace]]:
    """After `post.body = clean(post.body)`, the field no longer holds what it did."""
    cleaned = (atom for atom in owner if atom.safe and atom.under == (key,) == atom.keys[-1:])
    replaced = {Atom(atom.kind, atom.root, atom.name, atom.keys) for atom in cleaned}
    return [one for one in found if one[0] not in replaced] if replaced else found


def _traits(text: terms.Text) -> Iterator[str]:
    for part in (text, *text.parts):
        yield from getattr(terms.definition_of(part), "traits", ())


def _is_none(term: Term) -> bool:
    return isinstance(term, terms.Literal) and term.traits == ("false",) and term.value is None


def _labelled(value: Value, place: Trace) -> Iterator[tuple[Atom, Trace]]:
    """A field that a library fills is known by where it is read."""
    for atom, trace in value.items():
        is_filled = atom.kind in (Kind.RESULT, Kind.UNKNOWN, Kind.GLOBAL) and not trace.is_field
        yield atom, place if is_filled and place.line and not trace.steps else trace


def _atom(kind: Kind, root: object = None, name: str = "") -> Value:
    return {Atom(kind, root, name): Trace(name.rpartition(":")[2])}


_E = Evaluator
_VALUES: dict[type, Callable[[Evaluator, Any], Value]] = {
    terms.Unknown: lambda e, t: SOMETHING,
    Parameter: _E._parameter,
    terms.Name: lambda e, t: e.value(e.program.resolve(t.path, t.name)),
    terms.Library: lambda e, t: _atom(Kind.GLOBAL, name=t.name),
    terms.Module: lambda e, t: _atom(Kind.MODULE, t.path),
    terms.Join: lambda e, t: e.all_of(t.parts),
    terms.Conditional: _E._conditional,
    terms.Variable: lambda e, t: e.all_of([t.definition, *t.shared.parts]),
    terms.Get: _E._got,
    terms.Text: _E._text,
    terms.Pack: lambda e, t: merged([values.nested(e.value(v), *keys) for keys, v in t.entries]),
    terms.Choice: lambda e, t: e.value(t.value),
    terms.Typed: lambda e, t: e.instances(e.value(t.annotation)),
    terms.Number: lambda e, t: values.changed(e.value(t.term), numeric=True),
    terms.Guarded: lambda e, t: e.checked(e.value(t.term), t.guard, t.since),
    terms.Returned: lambda e, t: e.value(t.function.flow.returns),
    terms.Computed: lambda e, t: t.compute(e),
    Change: lambda e, t: merged([e.value(t.before), e.added(t)]),
    Site: lambda e, t: e.result(t),
    Function: lambda e, t: _atom(Kind.FUNCTION, t),
    Class: lambda e, t: _atom(Kind.CLASS, t),
}
