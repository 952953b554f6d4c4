"""How a parsed file of any language makes hits on its parts."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Generic, TypeVar

from lobbi_hooks.core.finding import Anchor, Evidence, Hit, Remedy

if TYPE_CHECKING:
    from lobbi_hooks.languages.markup.elements import Element

Node = TypeVar("Node")


class HitsInCode(ABC, Generic[Node]):
    path: str

    @abstractmethod
    def _anchor_of(self, node: Node) -> Anchor: ...

    @abstractmethod
    def _lines_of(self, node: Node) -> tuple[int, int]:
        """The first and the last that a finding points at."""

    def hit(
        self,
        node: Node,
        message: str,
        *,
        anchor: Anchor | None = None,
        evidence: tuple[Evidence, ...] = (),
        impact: int | None = None,
        confidence: float | None = None,
        remedy: Remedy | None = None,
    ) -> Hit:
        """A hit on an expression, or on the header of a compound statement or definition."""
        place = self.path, *self._lines_of(node)
        anchor = anchor or self._anchor_of(node)
        return Hit(message, *place, anchor, evidence, impact, confidence, remedy=remedy)

    def evidence(self, node: Node, note: str) -> Evidence:
        return Evidence(self.path, *self._lines_of(node), note)


class HitsInMarkup:
    path: str

    def _symbol_of(self, element: "Element") -> str:
        """The function or class that it lies in."""
        return ""

    def hit_on(
        self,
        element: "Element",
        message: str,
        *,
        confidence: float | None = None,
        remedy: Remedy | None = None,
    ) -> Hit:
        place = self.path, element.line, element.end_line
        anchor = element.anchor(self._symbol_of(element))
        return Hit(message, *place, anchor, confidence=confidence, remedy=remedy)
