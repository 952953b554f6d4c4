"""Markup as one kind of tree, whether it is written as HTML, a template, Vue, Svelte or JSX."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from lobbi_hooks.core.finding import Anchor, digest
from lobbi_hooks.languages.offsets import Span

if TYPE_CHECKING:
    from lobbi_hooks.languages.javascript.tree import Node


class Attribute(Struct, eq=False):
    name: str
    """As HTML spells it, in lower case: `for`, `class`, and `onclick` for `@click` or `onClick`."""
    value: str
    """As written, without its quotes or braces."""
    line: int
    span: Span
    """Of the value."""
    is_computed: bool = False
    expression: "Node | None" = None
    """The code that computes it, in a script or a component."""
    modifiers: tuple[str, ...] = ()


class Content(Struct, eq=False):
    """Text; what a template or an expression writes; or what only chooses, as `if` or `for` do."""

    kind: Literal["text", "output", "control"]
    text: str
    """As written, with its braces."""
    line: int
    span: Span
    expression: "Node | None" = None
    elements: "list[Element]" = []
    """The outermost elements inside a JSX expression."""


class Element(Struct, eq=False):
    tag: str
    """In lower case, unless it is a component. Empty for a JSX fragment."""
    is_component: bool
    """What it renders is unknown: a component, a custom element, or a computed tag."""
    line: int
    end_line: int
    """Of its opening tag."""
    attributes: dict[str, Attribute] = {}
    has_spread: bool = False
    """It may have attributes that cannot be seen."""
    children: "list[Element | Content]" = []
    parent: "Element | None" = None
    node: "Node | None" = None
    """The opening tag, in JSX."""
    origin: str = ""
    """What a component's name refers to, such as `next/image:` or `lucide-react:Trash`."""
    is_prop: bool = False
    """It is the value of an attribute of its parent."""
    is_whole_component: bool = False
    """A component renders it and nothing else."""

    @property
    def container(self) -> "Element | None":
        """The nearest element around it that is more than a way to group."""
        return next(
            (ancestor for ancestor in self.ancestors() if ancestor.tag not in ("", "template")),
            None,
        )

    def ancestors(self) -> "Iterator[Element]":
        element = self.parent
        while element is not None:
            yield element
            element = element.parent

    def descendants(self) -> "Iterator[Element | Content]":
        """In the order of the file."""
        waiting = self.children[::-1]
        while waiting:
            yield (part := waiting.pop())
            waiting += reversed(part.children if isinstance(part, Element) else part.elements)

    def fixed(self, name: str) -> str | None:
        """An attribute's value, if it is there and not computed."""
        attribute = self.attributes.get(name)
        return attribute.value if attribute and not attribute.is_computed else None

    def written(self, name: str) -> str:
        """An attribute's value or the code that computes it; empty if it is not there."""
        return self.attributes[name].value if name in self.attributes else ""

    def anchor(self, symbol: str = "") -> Anchor:
        """It stays the same finding while its attributes are edited, but a second one is new."""
        written = sorted(f"{attr.name}={attr.value}" for attr in self.attributes.values())
        words = "".join(filter(str.isalnum, " ".join(written)))
        return Anchor(digest(self.tag, words), self.tag, symbol, kind=self.tag)
