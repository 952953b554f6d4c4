"""The abstract domain: a value is the set of atoms that it may be made of."""

from collections.abc import Container, Iterable
from enum import IntEnum, auto
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow.terms import ENTRY, FIRST, ITEM, KEYS, Function, Keys, Parameter
from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.models.schema import Kind as SinkKind

Kinds = frozenset[str]
EVERY_KIND: Kinds = frozenset(get_args(SinkKind))
NO_KIND: Kinds = frozenset()
HTML_TEXT = "html-text"
"""What is safe for this kind is safe between tags."""
MISPLACED = "misplaced"
"""Among the kinds: it is escaped for HTML, but stands in a script or is a link's address."""
OF_A_HOST: Kinds = frozenset({"url", "redirect"})
PARTS = "parts()"
"""As a key: an address or a path, taken apart."""
_MOST_ATOMS, _MOST_KEYS, _MOST_STEPS = 48, 6, 16


class Kind(IntEnum):
    """Those up to `RESULT` are data. If a value has too many atoms, the first kinds are kept."""

    SOURCE = auto()
    """What a model calls one; `root` is the row."""
    PARAMETER = auto()
    """`root` is its term."""
    GLOBAL = auto()
    """A library's, or the platform's; `name` is its access path."""
    UNKNOWN = auto()
    RESULT = auto()
    """Of a call that is not followed; `root` is the site, and `name` the callee's access path."""
    FUNCTION = auto()
    METHOD = auto()
    """A function that was taken from an instance."""
    CLASS = auto()
    INSTANCE = auto()
    """Its construction was seen, so its fields are among the value's other atoms."""
    ANY_INSTANCE = auto()
    """Of a class or its subclasses, made who knows where."""
    MODULE = auto()
    TYPE = auto()
    """An instance of the library's type `name`."""


OF_A_CLASS = (Kind.CLASS, Kind.INSTANCE, Kind.ANY_INSTANCE)


class Atom(Struct, frozen=True, cache_hash=True):
    kind: Kind
    root: object = None
    name: str = ""
    keys: Keys = ()
    """What was taken from the root: `("body", "title")`, or `("json()",)`."""
    under: Keys = ()
    """Where it lies in the value: `("data",)` in `{ data: atom }`."""
    formatted: bool = False
    """It is put into other text."""
    trails: bool = False
    """Other text stands before it, which in an address would fix the host."""
    safe: Kinds = NO_KIND
    """The kinds of sink for which it was sanitized or checked."""
    doubted: bool = False
    """It went through something that may have cleaned or checked it."""
    host_doubted: bool = False
    """Something may have checked its host."""
    numeric: bool = False

    @property
    def is_data(self) -> bool:
        return self.kind <= Kind.RESULT

    def is_in_scope(self, function: Function | None) -> bool:
        """A parameter is so only in its own function, and in those inside that."""
        while function and isinstance(self.root, Parameter) and self.root.function is not function:
            function = function.outer
        return function is not None

    def covers(self, other: "Atom") -> bool:
        """Whether the other is this one, or is taken from it."""
        is_same = (self.kind, self.root, self.name) == (other.kind, other.root, other.name)
        return is_same and other.keys[: len(self.keys)] == self.keys


class Trace(Struct, frozen=True):
    """Where an atom is read, and how it gets on from there."""

    label: str = ""
    path: str = ""
    line: int = 0
    is_field: bool = False
    steps: tuple[Evidence, ...] = ()

    def then(self, *steps: Evidence) -> "Trace":
        new = [step for step in steps if step not in self.steps]
        return replace(self, steps=(*self.steps, *new)[-_MOST_STEPS:]) if new else self


Value = dict[Atom, Trace]
"""Never changed once it is made."""
EMPTY: Value = {}
NOWHERE = Trace()
SOMETHING: Value = {Atom(Kind.UNKNOWN): NOWHERE}


def value_of(atoms: Iterable[tuple[Atom, Trace]]) -> Value:
    value: Value = {}
    for atom, trace in atoms:
        known = value.get(atom)
        value[atom] = known.then(*trace.steps) if known else trace
    if len(value) <= _MOST_ATOMS:
        return value
    kept = sorted(value, key=lambda atom: (atom.kind, len(atom.under)))[: _MOST_ATOMS - 1]
    return {atom: value[atom] for atom in kept} | SOMETHING


def merged(values: Iterable[Value]) -> Value:
    filled = [value for value in values if value]
    if len(filled) < 2:
        return filled[0] if filled else EMPTY
    return value_of(item for value in filled for item in value.items())


def changed(value: Value, **fields: object) -> Value:
    return value_of((replace(atom, **fields), trace) for atom, trace in value.items())


def nested(value: Value, *keys: str) -> Value:
    if not keys:
        return value
    return value_of(
        (replace(atom, under=(*keys, *atom.under)[:_MOST_KEYS]), trace)
        for atom, trace in value.items()
    )


def flat(value: Value) -> Value:
    """Its data, out of whatever containers hold it."""
    return changed({atom: trace for atom, trace in value.items() if atom.is_data}, under=())


def as_text(value: Value, *steps: Evidence) -> Value:
    return value_of(
        (replace(atom, under=(), formatted=True), trace.then(*steps))
        for atom, trace in value.items()
        if atom.is_data
    )


def in_markup(value: Value, traits: Iterable[str]) -> Value:
    """Escaping that leaves quotes does not protect an attribute."""
    if not any(HTML_TEXT in atom.safe for atom in value) or "in-tag" not in traits:
        return value
    return value_of(
        (replace(atom, safe=atom.safe - {HTML_TEXT}), its) for atom, its in value.items()
    )


def misplaced(value: Value, *, is_link: bool) -> Value:
    """A link may have had its scheme checked, which is not followed."""

    def exposed(atom: Atom) -> Atom:
        is_safe = atom.formatted or not atom.safe.isdisjoint(OF_A_HOST if is_link else ["code"])
        if is_safe or "html" not in atom.safe:
            return atom
        return replace(
            atom, safe=atom.safe - {"html"} | {MISPLACED}, doubted=atom.doubted or is_link
        )

    return value_of((exposed(atom), trace) for atom, trace in value.items())


def trailing(value: Value, leading: Container[Atom] = ()) -> Value:
    marked = ((atom, atom.is_data and atom not in leading, its) for atom, its in value.items())
    return value_of(
        (replace(atom, trails=True) if does else atom, its) for atom, does, its in marked
    )


def cleared(value: Value, kinds: Kinds) -> Value:
    if not kinds:
        return value
    marked = ((replace(atom, safe=atom.safe | kinds), trace) for atom, trace in value.items())
    return value_of((atom, trace) for atom, trace in marked if atom.safe != EVERY_KIND)


def kinds_of(names: Iterable[str]) -> Kinds:
    return EVERY_KIND if "*" in names else frozenset(names)


def is_index(key: str) -> bool:
    return key == ITEM or key.lstrip("-").isdigit()


def holds(place: str, key: str) -> bool:
    """Whether taking `key` from a container may give what lies at `place` in it."""
    if key == FIRST:
        return place == "0"
    if place == KEYS:
        return key in (KEYS, ITEM)
    if key == ITEM or key.startswith("-"):
        return is_index(place)
    return key != KEYS and (
        place in (key, ENTRY) or key == ENTRY or (place == ITEM and is_index(key))
    )


def taken(atom: Atom, key: str) -> Atom:
    """What lies under a key of an atom that is no container of ours."""
    if atom.formatted and not key.endswith("()") and atom.keys[-1:] != (PARTS,):
        return atom
    return replace(atom, keys=(*atom.keys[: _MOST_KEYS - 1], ITEM if key == KEYS else key))


def access_path(atom: Atom) -> str:
    """As models name it. An unknown root is `?`."""
    path = atom.name if atom.kind in (Kind.GLOBAL, Kind.RESULT, Kind.TYPE) else "?"
    for key in atom.keys:
        path = extended(path, key)
    return path


def extended(path: str, key: str) -> str:
    return path + ("" if path.endswith(":") else ".") + key.removesuffix("()")
