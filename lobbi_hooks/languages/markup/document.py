"""Reading HTML, with the holes of a template or a component in it, into elements."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from lobbi_hooks.languages.markup.elements import Attribute, Content, Element
from lobbi_hooks.languages.markup.holes import Hole
from lobbi_hooks.languages.markup.tags import Token, tokens_in
from lobbi_hooks.languages.offsets import Span, Text

_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source"}
    | {"track", "wbr"}
)
_HOLD_ONLY_TEXT = ("textarea", "xmp")
_ENDED_BY_ANOTHER = frozenset({"p", "li", "option", "dt", "dd", "tr", "td", "th", "button"})
# As Vue, Svelte, Alpine and Angular mark a handler, and then a computed value.
_HANDLER = re.compile(r"(?:@|v-on:|x-on:|on:|\(|ng-(?=click|key))([\w:-]+)([.|][\w.|-]*)?\)?")
_COMPUTED = re.compile(r"(?::|v-bind:|x-bind:|bind:|th:|ng-attr-|\[\(?(?:attr\.)?)([\w:-]+).*")
_SPREADS = ("v-bind", "x-bind", "v-on", ":[", "v-bind:[", "@[", "v-on:[")
# Libraries that set any attribute from a description in one of these.
_SETTERS = ("data-bind", "data-i18n", "data-l10n-id", "tal:attributes", "th:attr", "use:melt")
_SHORTHAND = re.compile(r"\{\s*(\w+)\s*\}")
_DEEPEST = 512
"""As in a browser, an element that would lie deeper stands beside the last."""


class Document:
    """It nests tags leniently, since the branches of a template may open one twice."""

    def __init__(self, source: Text, holes: Iterable[Hole], *, is_component: bool) -> None:
        self._source = source
        self._holes = list(holes)
        self._starts = [hole.start for hole in self._holes]
        self._is_component = is_component
        self.root = Element("", False, 1, 1)
        self.comments: list[Span] = [(h.start, h.end) for h in self._holes if h.kind == "comment"]
        self.raw: dict[Element, Span] = {}
        """The text of each script and style element."""
        self._open = [self.root]
        position = 0
        for token in tokens_in(self._masked(), is_component=is_component):
            self._add_content(position, token.start)
            self._add(token)
            position = token.end
        self._add_content(position, len(source.data))
        self.comments.sort()

    def _masked(self) -> bytes:
        """The same bytes at the same offsets, without what would mislead an HTML parser."""
        data = bytearray(self._source.data)
        for hole in self._holes:
            filler = b"x" if hole.kind == "output" else b" "
            data[hole.start : hole.end] = filler * (hole.end - hole.start)
        return bytes(data)

    def _holes_in(self, start: int, end: int) -> list[Hole]:
        return self._holes[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def _add_content(self, start: int, end: int) -> None:
        source, children = self._source, self._open[-1].children
        for hole in self._holes_in(start, end):
            self._add_text(start, hole.start)
            if hole.kind != "comment":
                span = hole.start, hole.end
                line = source.line_at(hole.start)
                children.append(Content(hole.kind, source.between(*span), line, span))
            start = hole.end
        self._add_text(start, end)

    def _add_text(self, start: int, end: int) -> None:
        if text := self._source.between(start, end).strip():
            content = Content("text", text, self._source.line_at(start), (start, end))
            self._open[-1].children.append(content)

    def _add(self, token: Token) -> None:
        if token.kind == "comment":
            self.comments.append((token.start, token.end))
        elif token.kind == "raw":
            self.raw[self._open[-1]] = token.start, token.end
        elif token.kind != "declaration":
            written = self._source.between(*token.name)
            is_named_component = self._is_component and written[:1].isupper()
            tag = written if is_named_component else written.lower()
            if token.kind == "end":
                self._close(tag)
            elif self._open[-1].tag not in _HOLD_ONLY_TEXT:
                self._start(token, tag)

    def _close(self, tag: str) -> None:
        depths = range(len(self._open) - 1, 0, -1)
        if depth := next((one for one in depths if self._open[one].tag == tag), 0):
            del self._open[depth:]

    def _start(self, token: Token, tag: str) -> None:
        if (tag in _ENDED_BY_ANOTHER and self._open[-1].tag == tag) or len(self._open) > _DEEPEST:
            self._open.pop()
        first, last = map(self._source.line_at, (token.start, token.end - 1))
        is_plain = tag.isalnum() and tag.islower()
        element = Element(tag, not is_plain, first, last, parent=self._open[-1])
        element.has_spread = token.is_malformed
        for name, value in token.attributes:
            self._add_attribute(element, name, value)
        self._open[-1].children.append(element)
        if token.kind == "start" and tag not in _VOID:
            self._open.append(element)

    def _add_attribute(self, element: Element, name: Span, span: Span) -> None:
        source = self._source
        written = source.between(*name)
        if shorthand := _SHORTHAND.fullmatch(written):
            written, span = shorthand[1], name
        elif self._holes_in(*name) or _is_spread(written):
            element.has_spread = True
        value, line = source.between(*span), source.line_at(name[0])
        attribute = Attribute(written.lower(), value, line, span)
        if handler := _HANDLER.fullmatch(attribute.name):
            attribute.modifiers = tuple(re.findall(r"[\w-]+", handler[2] or ""))
            attribute.name = f"on{handler[1]}"
        elif computed := _COMPUTED.fullmatch(attribute.name):
            attribute.name = computed[1]
        is_directive = attribute.name != written.lower() or written.startswith(("v-", "x-"))
        attribute.is_computed = is_directive or bool(self._holes_in(*span))
        earlier = element.attributes.get(attribute.name)
        kept = attribute if attribute.is_computed or not earlier else earlier
        if earlier and attribute.name == "class":
            # Vue and Angular join a computed class to the fixed one.
            kept.value = f"{earlier.value} {value}"
        element.attributes[attribute.name] = kept


def _is_spread(name: str) -> bool:
    return name in _SPREADS + _SETTERS or name.startswith(_SPREADS[3:])
