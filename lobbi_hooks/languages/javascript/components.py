"""Vue and Svelte files: their scripts, their markup, and the expressions in the markup."""

import re
import sys
from collections.abc import Iterator

from lobbi_hooks.languages.javascript.parsing import Reader
from lobbi_hooks.languages.javascript.tree import Node
from lobbi_hooks.languages.markup import holes
from lobbi_hooks.languages.markup.document import Document
from lobbi_hooks.languages.markup.elements import Attribute, Content, Element
from lobbi_hooks.languages.offsets import Span, Text

_SCRIPT_LANGUAGES = ("js", "jsx", "ts", "tsx", "javascript", "typescript")
_VUE_CODE = re.compile(rb"\{\{(.*)\}\}", re.DOTALL)
_VUE_LOOP = re.compile(rb".*?\s(?:in|of)\s(.*)", re.DOTALL)
_SVELTE_CODE = re.compile(
    rb"""\{ (?: \#each\s(.*?)(?:\sas\s.*)? | \#await\s(.*?)(?:\s(?:then|catch)\b.*)?
    | (?:\#if|:else\s+if|\#key|@html|@render|@const)\s(.*) | ([^\#:/@.].*) ) \}""",
    re.DOTALL | re.VERBOSE,
)
_VUE_ALIASES = r"(?s)(.*?)\s(?:in|of)\s"
_SVELTE_ALIASES = r"(?s)\{#each\s.*\sas\s([^(]*)"


class Component:
    def __init__(self, source: Text, reader: Reader, *, is_vue: bool) -> None:
        self._source = source
        self._reader = reader
        self._is_vue = is_vue
        find = holes.in_vue if is_vue else holes.in_svelte
        document = Document(source, find(source.data), is_component=True)
        self.comments = document.comments
        self.styles = [span for element, span in document.raw.items() if element.tag == "style"]
        self.statements: list[Node] = []
        self.markup = Element("", False, 1, 1)
        self.is_opaque = False
        """Its template is in a language that is not read, such as Pug."""
        for part in document.root.children:
            self._add(part, document)
        if len(self.markup.children) == 1 and isinstance(only := self.markup.children[0], Element):
            only.is_whole_component = True
        self.expressions = list(filter(None, self._read_expressions()))

    def _add(self, part: Element | Content, document: Document) -> None:
        tag = part.tag if isinstance(part, Element) else ""
        if isinstance(part, Element) and tag == "script":
            language = part.fixed("lang") or "js"
            if part in document.raw and language in _SCRIPT_LANGUAGES:
                with_jsx = language not in ("ts", "typescript")
                self.statements += self._reader.statements(*document.raw[part], with_jsx=with_jsx)
        elif isinstance(part, Element) and self._is_vue and tag == "template":
            self.is_opaque = (part.fixed("lang") or "html") != "html" or "src" in part.attributes
            self.markup.children += [] if self.is_opaque else part.children
        elif not self._is_vue and tag != "style":
            self.markup.children.append(part)

    def _read_expressions(self) -> Iterator[Node | None]:
        parts = list(self.markup.descendants())
        verbatim = (
            node for node in parts if isinstance(node, Element) and "v-pre" in node.attributes
        )
        shown_as_text = {part for element in verbatim for part in element.descendants()}
        for part in (node for node in parts if node not in shown_as_text):
            holders = part.attributes.values() if isinstance(part, Element) else (part,)
            for holder in holders:
                span = self._code_of(holder)
                holder.expression = self._reader.expression(*span) if span else None
                yield holder.expression

    def _code_of(self, holder: Attribute | Content) -> Span | None:
        if isinstance(holder, Content):
            pattern = _VUE_CODE if self._is_vue else _SVELTE_CODE
        elif not holder.is_computed or holder.name.startswith("v-slot"):
            return None
        elif self._is_vue and holder.name != "v-for":
            return holder.span
        else:
            pattern = _VUE_LOOP if self._is_vue else _SVELTE_CODE
        match = pattern.fullmatch(self._source.data, *holder.span)
        return match.span(match.lastindex) if match and match.lastindex else None


def loops_in(markup: Element) -> Iterator[tuple[str, Node, Span]]:
    """The names that each loop binds, as written, its list, and where they are bound."""
    parts = list(markup.descendants())
    for index, part in enumerate(parts):
        if isinstance(part, Content):
            if (aliases := re.match(_SVELTE_ALIASES, part.text)) and part.expression:
                yield aliases[1], part.expression, (part.span[1], _end_of_each(parts, index))
        elif (loop := part.attributes.get("v-for")) and loop.expression:
            aliases = re.match(_VUE_ALIASES, loop.value)
            yield aliases[1] if aliases else "", loop.expression, _extent(part)


def _end_of_each(parts: list[Element | Content], first: int) -> int:
    depth = 0
    later = (parts[index] for index in range(first, len(parts)))
    for part in (node for node in later if isinstance(node, Content)):
        depth += part.text.startswith("{#each") - part.text.startswith("{/each")
        if depth == 0:
            return part.span[0]
    return sys.maxsize


def _extent(element: Element) -> Span:
    """Of the attributes and the content in it."""
    spans = [
        holder.span
        for part in (element, *element.descendants())
        for holder in (part.attributes.values() if isinstance(part, Element) else (part,))
    ]
    return min(spans)[0], max(spans)[1]
