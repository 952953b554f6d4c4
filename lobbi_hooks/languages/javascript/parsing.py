"""From text to nodes, with what the parser did not understand cut away."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.javascript import type_arguments
from lobbi_hooks.languages.javascript.conflicts import quoted_markers
from lobbi_hooks.languages.javascript.grammar_workarounds import respelt
from lobbi_hooks.languages.javascript.precedence import regroup
from lobbi_hooks.languages.javascript.tree import FUNCTIONS, Node, is_statement
from lobbi_hooks.languages.offsets import Span, Text
from lobbi_hooks.languages.tokens import MOST_PIECES, TOO_MANY_PIECES, refuse_too_many_tokens

if TYPE_CHECKING:
    import tree_sitter

_PUNCTUATION = frozenset("( ) [ ] { } , ; . : \" ' ` ${ => </ />".split())  # noqa: SIM905
_WRAPPERS = frozenset(
    {
        "parenthesized_expression",
        "as_expression",
        "satisfies_expression",
        "non_null_expression",
        "type_assertion",
    }
)
_TYPES = ("type_annotation", "type_arguments", "type_parameters", "interface_body", "object_type")
_CONTAINERS = ("program", "statement_block", "class_body")


@cache
def _parser(with_jsx: bool) -> "tree_sitter.Parser":
    import tree_sitter
    import tree_sitter_typescript as grammars

    grammar = grammars.language_tsx() if with_jsx else grammars.language_typescript()
    return tree_sitter.Parser(tree_sitter.Language(grammar))


def _parse(data: bytes, with_jsx: bool) -> "tree_sitter.Node":
    parsed = _parser(with_jsx).parse(data).root_node
    if parsed.descendant_count > MOST_PIECES:
        raise UnreadableError(TOO_MANY_PIECES)
    return parsed


class Reader:
    """Reads the pieces of code in one file. JavaScript is read as TypeScript with JSX."""

    def __init__(self, source: Text) -> None:
        self._source = source
        self.comments: list[Span] = []
        self.broken: list[Span] = []
        self.is_respelt = False
        self.casts: list[Node] = []
        """The types of `x as T`, which are taken out of their expressions."""
        self.regrouped: dict[Node, list[Node]] = {}
        """The children that the grammar gave a node, where they were the wrong ones."""
        self.quoted_markers: set[int] = set()
        """Where the markers of a merge conflict stand in strings and comments."""

    def statements(self, start: int, end: int, *, with_jsx: bool) -> list[Node]:
        return self._read((start, end), with_jsx)

    def expression(self, start: int, end: int) -> Node | None:
        """An expression in a template; or the statements of an event handler, as a block."""
        known = len(self.broken)
        found = self._read((start, end), False, before=b"(", after=b"\n)")
        if len(self.broken) == known and len(found) == 1 and found[0].children:
            return found[0].children[0]
        del self.broken[known:]
        block = Node("statement_block", None, start, end, self._source)
        block.children = self.statements(start, end, with_jsx=False)
        is_whole = len(self.broken) == known
        del self.broken[known:]
        return block if is_whole and block.children else None

    def _read(
        self, span: Span, with_jsx: bool, before: bytes = b"", after: bytes = b""
    ) -> list[Node]:
        data, shift = before + self._source.data[slice(*span)] + after, span[0] - len(before)
        refuse_too_many_tokens(data)
        parse = partial(_parse, with_jsx=with_jsx)
        parsed = parse(data)
        if parsed.has_error and (plainer := respelt(data)) != data:
            data, parsed, self.is_respelt = plainer, parse(plainer), True
        parsed, set_aside = type_arguments.without_misread(data, parsed, parse)
        self.quoted_markers.update(quoted_markers(self._source, span, parsed, shift))
        root = Node("program", None, shift, shift + len(data), self._source)
        nodes = self._convert(parsed, root, shift)
        types = (self._types(parse, data[start:end], start + shift) for start, end in set_aside)
        type_arguments.put_back(list(types), nodes)
        if parsed.has_error:
            errors = [node for node in nodes if node.kind == "ERROR"]
            self._cut(root, [root] if parsed.is_error else errors)
        # Inner ones first, while each still has the parent that it was written in.
        parents = dict.fromkeys(node.parent for node in nodes if node.kind in _WRAPPERS)
        for parent in filter(None, reversed(parents)):
            parent.children = list(map(self._unwrapped, parent.children))
        self.regrouped |= regroup(nodes)
        return root.children

    def _types(self, parse: Callable[[bytes], "tree_sitter.Node"], data: bytes, start: int) -> Node:
        """A list of type arguments, read apart from its call."""
        prefix, holder = type_arguments.TYPE_PREFIX, Node("program", None, 0, 0, self._source)
        nodes = self._convert(parse(prefix + data), holder, start - len(prefix))
        return next(node for node in nodes if node.kind == "type_arguments")

    def _convert(self, parsed: "tree_sitter.Node", root: Node, shift: int) -> list[Node]:
        """One pass with a cursor, since each look at a tree-sitter node is slow."""
        cursor, source, parent = parsed.walk(), self._source, root
        nodes: list[Node] = []
        more = cursor.goto_first_child()
        while more and (raw := cursor.node):
            kind = "ERROR" if raw.is_missing else raw.type
            if kind == "comment":
                self.comments.append((raw.start_byte + shift, raw.end_byte + shift))
            elif raw.is_named or kind == "ERROR":
                start, end = raw.start_byte + shift, raw.end_byte + shift
                node = Node(kind, cursor.field_name, start, end, source)
                node.parent = parent
                parent.children.append(node)
                nodes.append(node)
                if cursor.goto_first_child():
                    parent = node
                    continue
            elif kind not in _PUNCTUATION:
                if kind.startswith("|"):  # it may be an `&`, respelt
                    kind = source.between(raw.start_byte + shift, raw.end_byte + shift)
                parent.tokens += (kind,)
            while not (more := cursor.goto_next_sibling()) and parent.parent:
                cursor.goto_parent()
                parent = parent.parent
        return nodes

    def _unwrapped(self, node: Node) -> Node:
        inner = node
        while inner.kind in _WRAPPERS and inner.children:
            wrapper = inner
            inner = wrapper.children.pop(-1 if wrapper.kind == "type_assertion" else 0)
            self.casts += wrapper.children
        inner.field, inner.parent = node.field, node.parent
        return inner

    def _cut(self, root: Node, errors: list[Node]) -> None:
        damaged = dict.fromkeys(filter(None, map(_spoiled_by, errors)))
        unsound = {above for node in damaged for above in (node, *node.ancestors())}
        # Outer ones first: they discard the damage inside them.
        discarded: set[Node] = set()
        for node in sorted(damaged, key=lambda one: (one.start, -one.end)):
            if node not in discarded:
                self.broken.append((node.start, node.end))
                node.children = list(_sound_parts(node, unsound, discarded))
                node.kind, node.tokens = ("program" if node is root else "broken"), ()


def _spoiled_by(error: Node) -> Node | None:
    """The code that an error makes doubtful. One that spoils nothing is mended instead."""
    parent = error.parent
    if parent is None or (parent.kind in _CONTAINERS and error.start < error.end):
        return error
    # The grammar takes a bare `>` in JSX text for an error, and lacks some forms of types.
    is_text = parent.kind == "jsx_element" and error.text.startswith(">")
    around = next(ancestor for ancestor in error.ancestors() if _ends_search(ancestor))
    if (is_text and "<" not in error.text) or around.kind in _TYPES:
        error.kind, error.children = ("jsx_text" if is_text else "unknown_type"), []
        return None
    return error if around.parent is None else around


def _ends_search(node: Node) -> bool:
    return node.kind in _TYPES or is_statement(node) or node.parent is None


def _sound_parts(damaged: Node, unsound: set[Node], discarded: set[Node]) -> Iterator[Node]:
    """The whole functions and blocks inside it, and the statements that start a line."""
    waiting = damaged.children[::-1]
    while waiting:
        node = waiting.pop()
        starts_line = node.source.data[node.start - 1 : node.start] in (b"", b"\n")
        stands = node.kind in (*FUNCTIONS, "statement_block") or (
            is_statement(node) and starts_line
        )
        if stands and node not in unsound:
            node.field = None
            yield node
        else:
            discarded.add(node)
            waiting += reversed(node.children)
            node.kind, node.children = "broken", []
