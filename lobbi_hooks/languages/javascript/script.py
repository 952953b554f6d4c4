"""One JavaScript, TypeScript, Vue or Svelte file: what rules ask instead of walking its tree."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.finding import Anchor
from lobbi_hooks.languages.hits import HitsInCode, HitsInMarkup
from lobbi_hooks.languages.javascript import jsx
from lobbi_hooks.languages.javascript.anchors import Anchors
from lobbi_hooks.languages.javascript.bindings import ASSIGNMENTS, Bindings
from lobbi_hooks.languages.javascript.components import Component
from lobbi_hooks.languages.javascript.conflicts import refuse_markers_in_markup
from lobbi_hooks.languages.javascript.names import Names
from lobbi_hooks.languages.javascript.naming import DEFINITIONS, Naming
from lobbi_hooks.languages.javascript.parsing import Reader
from lobbi_hooks.languages.javascript.provenance import role_of, shares_only_the_suffix
from lobbi_hooks.languages.javascript.tree import Node, Tree, function_of
from lobbi_hooks.languages.markup.elements import Element
from lobbi_hooks.languages.markup.places import is_in_manual
from lobbi_hooks.languages.markup.widgets import draws_a_picture
from lobbi_hooks.languages.offsets import Text
from lobbi_hooks.languages.source import OWN_CODE, Outline, Role, SourceFile
from lobbi_hooks.languages.suppressions import (
    Comment,
    comments_at,
    suppressions_in,
)
from lobbi_hooks.languages.text import decode, plain_outline
from lobbi_hooks.languages.tokens import refuse_too_long_functions, refuse_too_many_pairs

_WITHOUT_JSX = (".ts", ".mts", ".cts")
_DECLARATIONS = r"\.d(\.\w+)?\.[cm]?ts$"
_MOST_LINES = 10
_NAMES_WORTH_COUNTING = 2000


class Script(HitsInCode[Node], HitsInMarkup):
    """It is parsed on first use, so that code which is not the project's own costs little."""

    def __init__(self, file: SourceFile) -> None:
        self.path = file.path
        is_js = not shares_only_the_suffix(file.path, file.data)
        self.text = decode(file.data) if is_js else ""
        self.role = role_of(file.path, file.role, self.text) if is_js else Role.GENERATED
        self.is_declarations = re.search(_DECLARATIONS, file.path.lower()) is not None
        self._refusal: str | None = None

    @cached_property
    def _source(self) -> Text:
        return Text(self.text)

    @cached_property
    def _parsed(self) -> tuple[Tree, Reader, Component | None]:
        # Each extractor asks, and a file that is past a limit is slow to refuse.
        if self._refusal is None:
            try:
                return self._parse()
            except UnreadableError as error:
                self._refusal = str(error)
        raise UnreadableError(self._refusal)

    def _parse(self) -> tuple[Tree, Reader, Component | None]:
        source, reader = self._source, Reader(self._source)
        root = Node("program", None, 0, len(source.data), source)
        component = None
        if self.path.lower().endswith((".vue", ".svelte")):
            component = Component(source, reader, is_vue=self.path.lower().endswith(".vue"))
            refuse_markers_in_markup(
                source, reader.quoted_markers, component.comments, component.styles
            )
            root.children = [*component.statements, self._group("markup", component.expressions)]
        else:
            with_jsx = not self.path.lower().endswith(_WITHOUT_JSX)
            root.children = reader.statements(0, root.end, with_jsx=with_jsx)
        root.children.append(self._group("casts", reader.casts))
        tree = Tree(root, reader.regrouped)
        if len(names := tree.nodes("identifier")) > _NAMES_WORTH_COUNTING:
            refuse_too_many_pairs(
                ((function_of(node), node.children[0].text) for node in tree.nodes(*ASSIGNMENTS)),
                ((function_of(name), name.text) for name in names),
            )
            statements = tree.nodes("expression_statement", "variable_declarator", "if_statement")
            refuse_too_long_functions(map(function_of, statements))
        return tree, reader, component

    def _group(self, kind: str, children: list[Node]) -> Node:
        group = Node(kind, None, 0, 0, self._source)
        group.children = children
        return group

    @property
    def tree(self) -> Tree:
        """After the statements come `markup`, with a component's expressions, and `casts`."""
        return self._parsed[0]

    @property
    def component(self) -> Component | None:
        return self._parsed[2]

    @cached_property
    def naming(self) -> Naming:
        return Naming(self.tree)

    @cached_property
    def bindings(self) -> Bindings:
        return Bindings(self.tree)

    @cached_property
    def names(self) -> Names:
        """For judging this file alone: `pool.query` is `pg:Pool().query` if it is made here."""
        return Names(self.bindings, self.naming, follows_globals=True)

    @cached_property
    def references(self) -> Names:
        """For facts, which linking follows further: there it is `:pool.query`."""
        return Names(self.bindings, self.naming, follows_globals=False)

    @cached_property
    def anchors(self) -> Anchors:
        return Anchors(self.tree, self.naming, self.bindings)

    @cached_property
    def _markup(self) -> tuple[Element, list[Element]]:
        root, elements = jsx.markup_of(self.tree)
        if self.component is None:
            return root, elements
        parts = self.component.markup.descendants()
        return self.component.markup, [*elements, *(p for p in parts if isinstance(p, Element))]

    @property
    def markup(self) -> Element:
        """An element without a tag, which holds the template or the outermost JSX."""
        return self._markup[0]

    @cached_property
    def elements(self) -> list[Element]:
        if elements := self._markup[1]:
            jsx.trace_origins(elements, self.bindings, self.names)
        return elements

    @cached_property
    def is_interface(self) -> bool:
        """It has markup that the product's users meet."""
        has_markup = bool(self.component or self._markup[1])
        return has_markup and not is_in_manual(self.path) and not draws_a_picture(self.text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _comment_spans(self) -> list[tuple[int, int]]:
        _, reader, component = self._parsed
        return sorted({*reader.comments, *(component.comments if component else ())})

    @cached_property
    def comments(self) -> list[Comment]:
        return comments_at(self._source, self._comment_spans)

    @cached_property
    def code_lines(self) -> list[int]:
        """The numbers of the lines that are not blank, comment or style, in order."""
        empty = [(n.start, n.end) for n in self.tree.nodes("jsx_expression") if not n.children]
        styles = self.component.styles if self.component else ()
        return self._source.lines_outside((*self._comment_spans, *empty, *styles))

    def lines_of_code_in(self, node: Node) -> int:
        lines = self.code_lines
        return bisect_right(lines, node.end_line) - bisect_left(lines, node.line)

    @property
    def is_whole(self) -> bool:
        """The tree lacks nothing: no broken part, and no type that the grammar cannot read."""
        return not self._parsed[1].broken and not self._parsed[1].is_respelt

    @property
    def unread_line(self) -> int | None:
        """Where the first part starts that the parser did not understand."""
        broken = self._parsed[1].broken
        return self._source.line_at(min(broken)[0]) if broken else None

    def outline(self) -> Outline:
        if self.role not in OWN_CODE:
            return plain_outline(self.role, self.text)
        return Outline(
            self.role,
            0 if self.is_declarations else len(self.code_lines),
            suppressions_in(self.comments, self.lines),
            has_markup=self.is_interface,
            unread_line=self.unread_line,
        )

    def _anchor_of(self, node: Node) -> Anchor:
        anchors = self.anchors
        return anchors.of_definition(node) if node.kind in DEFINITIONS else anchors.of(node)

    def _lines_of(self, node: Node) -> tuple[int, int]:
        return header_span(node)

    def _symbol_of(self, element: Element) -> str:
        return self.naming.symbol(element.node)


def header_span(node: Node) -> tuple[int, int]:
    """The first lines of a node, less the body of a compound statement or definition."""
    body = node.child("body") or node.child("consequence")
    return node.line, min(body.line if body else node.end_line, node.line + _MOST_LINES - 1)
