"""A function's def-use graph, in which each use of a variable points at what defined it."""

from collections.abc import Callable, Container, Iterator
from functools import cached_property
from typing import Any

from msgspec import Struct, field

from lobbi_hooks.languages import ir
from lobbi_hooks.languages.javascript.words import stem_of

ITEM, ENTRY, KEYS = "*", "[]", "<keys>"
"""As keys: any item of a list, the entry under a computed key, and a mapping's own keys."""
FIRST = "$first"
"""As a key: the item that is known to stand at the start of a list."""
Keys = tuple[str, ...]


class Term(Struct, eq=False):
    """Terms share their parts, so a generated `repr` or `==` would take exponential time."""

    __repr__ = object.__repr__


class Literal(Term):
    traits: tuple[str, ...] = ()
    value: object = None


class Unknown(Term):
    name: str = ""


class Parameter(Term):
    function: "Function"
    name: str
    declared: ir.Parameter
    annotation: Term | None


class Name(Term):
    """A global or an import, which only the resolver can follow."""

    path: str
    name: str


class Library(Term):
    name: str


class Module(Term):
    path: str


class Join(Term):
    """Any of its parts: a phi node."""

    parts: list[Term] = []


class Conditional(Join):
    """The value of a conditional expression."""


class Variable(Term):
    name: str
    definition: Term
    shared: Join
    """What inner functions assign to it."""


class Get(Term):
    owner: Term
    key: str
    path: str = ""
    line: int = 0
    label: str = ""
    """How the code spells it, if it is an attribute."""


class Text(Term):
    parts: list[Term]
    operator: str
    path: str
    lines: tuple[int, int]
    traits: tuple[str, ...] = ()


class Pack(Term):
    """A collection that is written out. A spread part has no keys."""

    entries: list[tuple[Keys, Term]]
    is_list: bool = False
    """It is written as one, and not as a tuple."""


class Test(Term):
    """An operation whose result holds none of its operands."""

    operator: str
    operands: list[Term]


class Choice(Term):
    """`and` or `or`."""

    test: Test
    value: Term


class Typed(Term):
    """Some instance of an annotation. It tells what can be called, and holds no data."""

    annotation: Term


class Number(Term):
    """It is declared to be one, which nothing enforces."""

    term: Term


class Guard(Struct, eq=False):
    """What is known on every way to a place: a test's outcome, and all that `before` says."""

    before: "Guard | None"
    test: Term | None = None
    outcome: bool | None = None
    """None: the test is a call, and it returned."""
    ways: tuple["Guard | None", ...] = ()
    """In place of a test: one of these holds, each of which continues `before`."""
    is_of_loop: bool = False
    """The ways are those of each iteration, so they speak only of the items."""


class Guarded(Term):
    term: Term
    guard: Guard | None
    since: Guard | None = None


class Site(Term, dict=True):
    """A call, or an assignment to an attribute."""

    function: "Function"
    callee: Term
    arguments: list[Term]
    guard: Guard | None = None
    lines: tuple[int, int] = (0, 0)
    at: int = 0
    keywords: dict[str, Term] = {}
    stars: tuple[int, ...] = ()
    """The positions of the arguments that are spread."""
    is_store: bool = False
    is_last: bool = False
    """It ends its block, as a call that raises would."""
    next_member: str = ""
    taken_by: "Site | None" = None

    @property
    def receiver(self) -> Term | None:
        return self.callee.owner if isinstance(self.callee, Get) else None

    @cached_property
    def name(self) -> str:
        return next(iter(names_of(self.callee)), "")

    @cached_property
    def mentions(self) -> set[str]:
        """The names of what it calls and of what it is given."""
        given = (self.callee, *self.arguments, *self.keywords.values())
        return {name for term in given for name in names_of(term)}


class Change(Term):
    """A value after something was stored in it, or after a call that may have done so."""

    before: Term
    keys: Keys
    stored: Term | None = None
    site: Site | None = None
    selector: str = ""
    """Where the call takes the value."""


class DefUseGraph(Struct, eq=False):
    parameters: dict[str, Parameter] = {}
    sites: list[Site] = []
    stores: list[Site] = []
    """The assignments to a variable's attributes and entries."""
    exits: list[Guarded] = []
    returns: Join = field(default_factory=Join)
    changes: dict[str, list[Change]] = {}
    """By parameter."""
    inner: list["Function"] = []
    classes: list["Class"] = []
    variables: dict[str, Join] = {}
    """All that each ever holds."""
    keys: set[str] = set()
    """Those that it takes from any value."""
    shared: list[str] = field(default_factory=list)
    """Of a module: its variables, each time that a function which is built adds to one."""


class Function(Term, dict=True):
    path: str
    routine: ir.Routine
    build: Callable[["Function"], DefUseGraph]
    outer: "Function | None" = None
    owner: "Class | None" = None
    decorations: list[Site] = []
    """Each decorator, as a call that is given what the function returns."""
    taken_by: Site | None = None
    responds_to: list[Site] = []
    """The decorators and base methods that may send what it returns."""
    decorators: list[Term] = []
    injected: list[tuple[str, Term]] = []
    """By parameter, the calls in its default and its annotation, such as `Depends(...)`."""
    note: Callable[[], None] | None = None
    """Makes the running query depend on its body, where no name does that."""

    @property
    def flow(self) -> DefUseGraph:
        if self.note:
            self.note()
        return self.built

    @property
    def size(self) -> int:
        if self.note:
            self.note()
        return len(self.routine.body)

    @cached_property
    def built(self) -> DefUseGraph:
        """The `flow`, for a search that says by itself what it depends on."""
        return self.build(self)

    @cached_property
    def name(self) -> str:
        return self.routine.symbol.partition("@")[0].rpartition(".")[2]

    @cached_property
    def marks(self) -> set[str]:
        """The last names of its decorators."""
        return set(map(ir.last_name, self.routine.decorators))

    @cached_property
    def receiver(self) -> str:
        """The parameter that takes the instance or the class, if it is a method."""
        is_bound = self.owner and self.routine.parameters and "staticmethod" not in self.marks
        name = self.routine.parameters[0].name if is_bound else ""
        return "" if name.startswith("*") else name

    def routes(self, names: Container[str]) -> list[Site]:
        """Its decorators of these names, and the method of a view that it stands for."""
        called = [term for term in self.decorators if isinstance(term, Site) and term.name in names]
        bases = self.owner.bases if self.owner and self.name in names else ()
        views = [base for base in bases if "MethodView" in names_of(base)]
        views += [Library("view")] if bases and self.name.endswith("_url") else []
        views += [Library("function")] if self.name in names and self.name.endswith("Props") else []
        return called + [Site(self, Get(view, self.name), []) for view in views]

    def within(self) -> Iterator["Function"]:
        """Itself and all that it defines."""
        functions = [self]
        for function in functions:
            functions += function.flow.inner
            yield function


class Returned(Term):
    function: Function


class Computed(Term):
    """What a library gives to a callback."""

    compute: Callable[[Any], Any]
    """It is given the solver that asks."""


class Class(Term):
    path: str
    symbol: str
    bases: list[Term]
    members: dict[str, Term] = {}
    fields: list[str] = []
    """Those that are declared with a type, in order."""
    line: int = 0
    decorators: list[Term] = []

    @property
    def name(self) -> str:
        return self.symbol.partition("@")[0].rpartition(".")[2]


NOTHING, UNKNOWN = Literal(), Unknown()
_MOST_SPELLINGS, _DEEPEST, _LONGEST_CHAIN = 6, 40, 5000


def definition_of(term: Term) -> Term:
    """What a variable was last given, if there is but one such thing."""
    for _ in range(_LONGEST_CHAIN):
        match term:
            case Variable(shared=shared) if not all(
                isinstance(part, Change) for part in shared.parts
            ):
                return term
            case Variable(definition=inner) | Guarded(term=inner) | Change(before=inner):
                term = inner
            case Join(parts=[inner]) if inner is not term:
                term = inner
            case _:
                break
    return term


def holders_of(term: Term) -> list[Term]:
    """The terms whose value it hands on."""
    match term:
        case Variable(definition=inner) | Guarded(term=inner) | Change(before=inner):
            return [inner]
    return term.parts if isinstance(term, Join) else []


def owners_of(term: Term) -> list[Term]:
    """One step towards the start of a chain such as `a.b().c`."""
    if isinstance(term, Get | Site):
        return [term.owner if isinstance(term, Get) else term.callee]
    return holders_of(term)


def keywords_of(site: Site) -> Pack:
    return Pack([((name,), term) for name, term in site.keywords.items()])


def spellings_of(term: Term, depth: int = 0) -> list[str]:
    """`a.b().c` as it is written, and then with each variable replaced by what it was given."""
    match term if depth < _DEEPEST else None:
        case Variable(name=name, definition=inner):
            written = name.partition("#")[0].removeprefix("this.")
            return [*filter(None, [written]), *spellings_of(inner, depth + 1)][:_MOST_SPELLINGS]
        case Get(owner=inner, key=key):
            return [f"{one}.{key}" for one in spellings_of(inner, depth + 1) or [""]]
        case Site(callee=inner):
            return [f"{spelling}()" for spelling in spellings_of(inner, depth + 1)]
        case Guarded(term=inner) | Change(before=inner) | Join(parts=[inner, *_]):
            return spellings_of(inner, depth + 1)
        case Name(name=name):
            module, _, member = name.rpartition(":")
            return [member or stem_of(module)]
    return []


def names_of(term: Term) -> list[str]:
    """The last names by which a function may be meant."""
    if isinstance(term, Get):
        return [term.key]
    return [
        spelling.rpartition(".")[2] for spelling in spellings_of(term) if not spelling.endswith(")")
    ]
