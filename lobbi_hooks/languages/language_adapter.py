"""The adapter through which one rule on loops reads either language."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

from msgspec import Struct

Part: TypeAlias = Any
"""A node of either language's tree. Only the `SyntaxView` that gave it takes it apart."""
UNKNOWN = object()


class Call(Struct, frozen=True, eq=False):
    node: Part
    name: str
    """What it calls, through imports and aliases, with `()` for a result; empty if unknown."""
    method: str
    """The last name before the parentheses."""
    receiver: Part | None


class Origin(Struct, frozen=True):
    """Where a name gets its value."""

    kind: Literal["import", "global", "local", "parameter"]
    values: tuple[Part, ...] = ()
    """All that is assigned to it, or that it is a part of."""
    is_plain: bool = True
    """It is bound once, and to the whole of that value."""
    owner: Part | None = None
    """The scope that a local or a parameter belongs to."""


class Store(Struct, frozen=True, eq=False):
    """An assignment, or the `as` of a `with`."""

    node: Part
    target: Part
    value: Part


class ForLoop(Struct, frozen=True):
    """A loop over a collection."""

    node: Part
    source: Part
    size: int | None
    """Known where the items are spelled out."""


class LanguageAdapter(ABC):
    is_python = False
    comment = "//"

    @property
    @abstractmethod
    def calls(self) -> dict[Part, Call]: ...

    @property
    @abstractmethod
    def stores(self) -> Sequence[Store]: ...

    @property
    @abstractmethod
    def functions(self) -> Sequence[Part]: ...

    @property
    @abstractmethod
    def deleted(self) -> Sequence[Part]:
        """What `del` or `delete` is applied to."""

    @abstractmethod
    def settings(self, *names: str) -> list[Store]:
        """The assignments, entries and keyword arguments that give one of these names a value."""

    @abstractmethod
    def positional(self, call: Call) -> list[Part]: ...

    @abstractmethod
    def options(self, call: Call) -> dict[str, Part]:
        """Keyword arguments, or the properties of an options object. `*` stands for a spread."""

    @abstractmethod
    def entries(self, node: Part) -> dict[str, Part]:
        """Those of a dictionary or object that is spelled out."""

    @abstractmethod
    def items(self, node: Part) -> list[Part]:
        """The values of a collection that the node spells out; else none."""

    @abstractmethod
    def is_text(self, node: Part) -> bool:
        """It is a run of a string's characters, which `word` gives."""

    @abstractmethod
    def name_of(self, node: Part) -> str:
        """What an expression stands for, as in `Call.name`."""

    @abstractmethod
    def parameters(self, function: Part) -> list[str]: ...

    @abstractmethod
    def literal(self, node: Part | None) -> object:
        """The text, number, boolean or None that it is, through variables; else `UNKNOWN`."""

    @abstractmethod
    def word(self, node: Part) -> str:
        """The name or the text that this very node holds, if any."""

    @abstractmethod
    def written(self, node: Part | None) -> str:
        """A chain such as `a.b().c[]`, without arguments or keys; empty for anything else."""

    @abstractmethod
    def origin(self, node: Part) -> Origin | None:
        """None for anything but the name of a variable."""

    @abstractmethod
    def uses(self, target: Part) -> list[Part]:
        """Where the variables that a target binds are read."""

    @abstractmethod
    def subtree(self, node: Part) -> Sequence[Part]: ...

    @abstractmethod
    def ancestors(self, node: Part) -> Iterable[Part]: ...

    @abstractmethod
    def function_of(self, node: Part) -> Part | None:
        """The function that runs it. A lambda, or the callback of a loop, is part of that."""

    @abstractmethod
    def key(self, function: Part) -> str:
        """What the call graph knows a function by."""

    @abstractmethod
    def label(self, function: Part | None) -> str:
        """For a message, such as `Cart.total()`."""

    @abstractmethod
    def wrappers(self, function: Part) -> list[Part]:
        """Its decorators, or the call to which it is given."""

    @abstractmethod
    def returned(self, function: Part) -> list[Part]: ...

    @abstractmethod
    def conditions(self, node: Part) -> list[Part]:
        """The tests that it stands under."""

    @abstractmethod
    def loops(self, node: Part) -> list[ForLoop]:
        """Innermost first. One that retries, or that ends at its first success, is left out."""

    @abstractmethod
    def is_discarded(self, node: Part) -> bool:
        """It is a statement of its own, awaited or not."""
