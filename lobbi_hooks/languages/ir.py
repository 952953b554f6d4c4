"""The IR: what Python, JavaScript and templates do, reduced to what following values needs.

Statements and expressions are one family, so one interpreter runs a view and its template.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from lobbi_hooks.languages.sql import Statement


class Opaque(Struct, frozen=True, array_like=True, omit_defaults=True, tag=0):
    """A value that is not followed, or a literal whose text is not kept."""

    traits: tuple[str, ...] = ()
    """What a literal is like, in the words of `literals.py`."""


class Constant(Struct, frozen=True, array_like=True, tag=1):
    """A string is kept only if it looks like a name or a path: any other may be a secret."""

    value: str | int | bool | None


class Sql(Struct, frozen=True, array_like=True, tag=2):
    statements: tuple[Statement, ...]


class Local(Struct, frozen=True, array_like=True, omit_defaults=True, tag=3):
    name: str
    sole: bool = False
    """Nothing else needs the variable's rows: this is its only use, or all only measure it."""
    is_shared: bool = False
    """As a target: it belongs to an outer function, which sees what is assigned."""


class Global(Struct, frozen=True, array_like=True, tag=4):
    name: str
    """Qualified, as `Symbols.resolve` takes it."""


class Attribute(Struct, frozen=True, array_like=True, omit_defaults=True, tag=5):
    owner: "Node"
    name: str
    line: int
    calls: bool = False
    """As in a Django template, a method is called without parentheses."""
    at: int = 0
    """For a target that may be a sink, as for a `Call`."""


class Call(Struct, frozen=True, array_like=True, tag=6):
    callee: "Node"
    arguments: "tuple[Node, ...]"
    keywords: "dict[str, Node]"
    """`**mapping` is kept under `SPREAD`."""
    line: int
    end_line: int
    awaited: bool = False
    first_line: int = 0
    """Where its callee starts. `line` is where that ends."""
    at: int = 0
    """Tells it from the other calls that end on its line, so that it can be found again."""


class Items(Struct, frozen=True, array_like=True, tag=7):
    """A list, tuple or set, written out."""

    items: "tuple[Node, ...]"
    is_list: bool = False


class Pairs(Struct, frozen=True, array_like=True, tag=8):
    """A dictionary, written out. `**mapping` has the key `SPREAD`."""

    keys: "tuple[Node, ...]"
    values: "tuple[Node, ...]"


class Operation(Struct, frozen=True, array_like=True, omit_defaults=True, tag=9):
    """An operator, such as `==`, `and`, `index`, `slice`, `text`, `enter`, `star` or `yield`."""

    operator: str
    operands: "tuple[Node, ...]"
    line: int
    end_line: int = 0
    traits: tuple[str, ...] = ()
    """Of the literal text that it fills in."""


class Assign(Struct, frozen=True, array_like=True, tag=10):
    target: "Node"
    value: "Node"
    annotation: "Node | None" = None


class Branch(Struct, frozen=True, array_like=True, tag=11):
    """An `if` statement or expression. Its value is that of the last node of the side taken."""

    test: "Node"
    then: "tuple[Node, ...]"
    otherwise: "tuple[Node, ...]"
    line: int


class Attempt(Struct, frozen=True, array_like=True, tag=12):
    body: "tuple[Node, ...]"
    handlers: "tuple[tuple[Node, ...], ...]"


class Loop(Struct, frozen=True, array_like=True, tag=13):
    """A `for`; or, with no target, a `while` whose source is its condition."""

    target: "Node | None"
    source: "Node"
    body: "tuple[Node, ...]"
    line: int
    end_line: int
    reads: tuple[str, ...] | None = None
    """The attributes read from the loop's variable, if nothing else is done with it."""
    exits: bool = False
    """The body has a `break` or a `return`."""


class Collect(Struct, frozen=True, array_like=True, tag=14):
    """A comprehension: what its loop yields, as a list or, from pairs, as a dictionary."""

    loop: Loop
    pairs: bool = False


class Leave(Struct, frozen=True, array_like=True, tag=15):
    how: str
    """`return`, `raise`, `break` or `continue`."""
    value: "Node"
    line: int


class Parameter(Struct, frozen=True, array_like=True):
    name: str
    """With its star or stars, if it has any."""
    annotation: "Node | None" = None
    default: "Node | None" = None
    """In a script, its decorator, which says as FastAPI's defaults do where it comes from."""


class Routine(Struct, frozen=True, array_like=True, tag=16):
    """A function or lambda."""

    symbol: str
    line: int
    parameters: tuple[Parameter, ...]
    body: bytes
    """Encoded nodes, so that only the functions that are followed are ever decoded."""
    decorators: "tuple[Node, ...]" = ()
    returns: "Node | None" = None
    is_async: bool = False


class Include(Struct, frozen=True, array_like=True, tag=17):
    template: "Node"
    bindings: "dict[str, Node]"
    only: bool
    line: int


class Block(Struct, frozen=True, array_like=True, tag=18):
    """The place of a template's block, which a child template may fill."""

    name: str


class Scoped(Struct, frozen=True, array_like=True, tag=19):
    """Part of a template whose names, those of `with` and `for`, hold only within it."""

    bindings: "dict[str, Node]"
    body: "tuple[Node, ...]"


class Class(Struct, frozen=True, array_like=True, tag=20):
    """A class as a value. A member that only declares a field is the operation `field`."""

    symbol: str
    bases: "tuple[Node, ...]"
    members: "dict[str, Node]"
    line: int = 0
    decorators: "tuple[Node, ...]" = ()


Node: TypeAlias = (
    Opaque
    | Constant
    | Sql
    | Local
    | Global
    | Attribute
    | Call
    | Items
    | Pairs
    | Operation
    | Assign
    | Branch
    | Attempt
    | Loop
    | Collect
    | Leave
    | Routine
    | Include
    | Block
    | Scoped
    | Class
)

Wanted = TypeVar("Wanted")

SPREAD = "**"
RETURN = "__return__"
"""A member of a decorator, or of a base class's method, that is given what a view returns."""
TEMPLATE = "<template>"
"""The name of a template as a function, whose one parameter is its context."""
OPAQUE = Opaque()
LITERAL = Opaque(("literal",))


def last_name(node: Node | None) -> str:
    """`Column` for `Column`, `db.Column` and `db.Column(...)`."""
    while type(node) is Call:
        node = node.callee
    if type(node) is Attribute or type(node) is Global or type(node) is Local:
        return node.name.rpartition(".")[2]
    return ""


def _walk(whole: object) -> Iterator[object]:
    """Each record within it, outer before inner and in the order of their fields."""
    stack: list[Any] = [whole]
    while stack:
        part = stack.pop()
        if type(part) is tuple:
            stack += part[::-1]
        elif type(part) is dict:
            stack += reversed(part.values())
        elif type(part) not in (str, int) and isinstance(part, Struct):
            yield part
            stack += astuple(part)[::-1]


def names_in(body: tuple[Node, ...]) -> Iterator[str]:
    """Each global and attribute that a body mentions, outside its inner functions."""
    return (inner.name for inner in _walk(body) if isinstance(inner, Global | Attribute))


def parts_in(body: tuple[Node, ...], kind: type[Wanted]) -> Iterator[Wanted]:
    return (inner for inner in _walk(body) if isinstance(inner, kind))


def calls_in(body: tuple[Node, ...]) -> Iterator[Call]:
    return parts_in(body, Call)


def is_generator(body: tuple[Node, ...]) -> bool:
    """Each comprehension has one `yield`; any more are the function's own."""
    parts = list(_walk(body))
    yields = sum(
        isinstance(part, Operation) and part.operator.startswith("yield") for part in parts
    )
    return yields > sum(isinstance(part, Collect) for part in parts)


def text(node: Node | None) -> str | None:
    return node.value if isinstance(node, Constant) and isinstance(node.value, str) else None


def argument(call: Call, position: int | None, keyword: str = "") -> Node | None:
    if position is not None and position < len(call.arguments):
        return call.arguments[position]
    return call.keywords.get(keyword)
