"""The syntax tree of a JS/TS file, so that rules can ask for nodes and their surroundings.

Kinds and fields are those of tree-sitter's TypeScript grammar. Comments, parentheses, casts and
whatever the parser did not understand are left out.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from operator import attrgetter

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.offsets import Text

MAX_DEPTH = 1000
FUNCTIONS = (
    "function_declaration",
    "generator_function_declaration",
    "function_expression",
    "generator_function",
    "arrow_function",
    "method_definition",
)
CLASSES = ("class_declaration", "abstract_class_declaration", "class")
CALLS = ("call_expression", "new_expression")
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\r": "\r", "\\\n": ""}


class Node:
    __slots__ = (
        "_text",
        "children",
        "end",
        "field",
        "index",
        "kind",
        "parent",
        "source",
        "start",
        "tokens",
    )

    def __init__(self, kind: str, field: str | None, start: int, end: int, source: Text) -> None:
        self.kind = kind
        self.field = field
        """The part that it plays in its parent, such as `left` or `body`."""
        self.start = start
        self.end = end
        self.source = source
        self.parent: Node | None = None
        self.children: list[Node] = []
        self.tokens: tuple[str, ...] = ()
        """Its own keywords and operators, such as `async`, `const`, `of` or `+=`."""
        self.index = 0
        self._text: str | None = None

    def __repr__(self) -> str:
        return f"<{self.kind} on line {self.line}>"

    @property
    def text(self) -> str:
        if self.children:
            return self.source.between(self.start, self.end)
        if self._text is None:  # names are asked for again and again
            self._text = self.source.between(self.start, self.end)
        return self._text

    @property
    def line(self) -> int:
        return self.source.line_at(self.start)

    @property
    def end_line(self) -> int:
        return self.source.line_at(max(self.start, self.end - 1))

    def child(self, field: str) -> "Node | None":
        for child in self.children:
            if child.field == field:
                return child
        return None

    def of_kind(self, *kinds: str) -> "list[Node]":
        """Its children of these kinds."""
        return [child for child in self.children if child.kind in kinds]

    def ancestors(self) -> "Iterator[Node]":
        """From the parent outward."""
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    def enclosing(self, *kinds: str) -> "Node | None":
        node = self.parent
        while node is not None and node.kind not in kinds:
            node = node.parent
        return node

    def contains(self, other: "Node") -> bool:
        return self.start <= other.start and other.end <= self.end


class Tree:
    def __init__(self, root: Node, regrouped: Mapping[Node, list[Node]]) -> None:
        self.root = root
        self.regrouped = regrouped
        """The children that the grammar gave a node, where they were the wrong ones."""
        self._order: list[Node] = []
        self._by_kind: dict[str, list[Node]] = defaultdict(list)
        stack = [(root, 0)]
        while stack:
            node, depth = stack.pop()
            if depth > MAX_DEPTH:
                raise UnreadableError(f"nests too deeply (over {MAX_DEPTH:,} levels)")
            node.index = len(self._order)
            self._order.append(node)
            self._by_kind[node.kind].append(node)
            for child in reversed(node.children):
                child.parent = node
                stack.append((child, depth + 1))

    def nodes(self, *kinds: str) -> list[Node]:
        """Every node of these kinds, outer before inner and in the order of the file."""
        found = [node for kind in kinds for node in self._by_kind.get(kind, ())]
        return sorted(found, key=attrgetter("index")) if len(kinds) > 1 else found

    def subtree(self, node: Node) -> list[Node]:
        """The node and all that it contains."""
        last = node
        while last.children:
            last = last.children[-1]
        return self._order[node.index : last.index + 1]

    def as_parsed(self, node: Node) -> Iterator[Node]:
        """The subtree as the grammar grouped it, which is what baselines hold digests of."""
        waiting = [node]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(self.regrouped.get(node, node.children))

    def within(self, node: Node, *kinds: str) -> list[Node]:
        """The nodes of these kinds that `node` is or contains, inner functions included."""
        return [inner for inner in self.subtree(node) if inner.kind in kinds]

    def around(self, start: int, end: int) -> Node:
        """The innermost node that holds these offsets, as of a comment or of the type in a cast."""
        node = self.root
        inner = [*node.children, *(child for g in node.of_kind("markup") for child in g.children)]
        while found := next((one for one in inner if one.start <= start and end <= one.end), None):
            node, inner = found, found.children
        return node

    def returned(self, function: Node) -> list[Node]:
        """The values that a function returns."""
        body = function.child("body")
        if body is None or body.kind != "statement_block":
            return [body] if body else []
        returns = self.within(body, "return_statement")
        return [r.children[0] for r in returns if r.children and function_of(r) is function]


def function_of(node: Node) -> Node | None:
    return node.enclosing(*FUNCTIONS)


def statement_of(node: Node) -> Node:
    """The innermost statement or class member that is or holds the node."""
    return next(one for one in (node, *node.ancestors()) if is_statement(one) or not one.parent)


def is_statement(node: Node) -> bool:
    return node.kind.endswith(("_statement", "_declaration", "_definition"))


def text_of(node: Node | None) -> str | None:
    """The value of a string, or of a template with nothing substituted."""
    if node is None or node.kind not in ("string", "template_string"):
        return None
    if node.of_kind("template_substitution"):
        return None
    return "".join(map(_unescaped, node.children))


def _unescaped(part: Node) -> str:
    text = part.text
    is_simple = part.kind == "escape_sequence" and len(text) == 2
    return _ESCAPES.get(text, text[1]) if is_simple else text


def key_of(node: Node | None) -> str | None:
    """A property's name, however it is written: `a`, `"a"` or `["a"]`."""
    if node is not None and node.kind == "computed_property_name" and node.children:
        return text_of(node.children[0])
    return node.text if node is not None and "identifier" in node.kind else text_of(node)


def member_of(node: Node | None) -> tuple[Node, str] | None:
    """The object and the name of `a.b`, `a?.b` or `a["b"]`."""
    if node is None or node.kind not in ("member_expression", "subscript_expression"):
        return None
    owner, is_dotted = node.child("object"), node.kind == "member_expression"
    name = key_of(node.child("property")) if is_dotted else text_of(node.child("index"))
    return (owner, name) if owner and name else None


def callee_of(call: Node) -> Node | None:
    return call.child("function") or call.child("constructor")


def method_of(call: Node | None) -> tuple[Node, str] | None:
    """The object and the method's name of `a.b(...)`."""
    return member_of(call.child("function")) if call and call.kind == "call_expression" else None


def called_name(call: Node) -> str:
    """`b` for `b()`, `a.b()` and `new a.b()`."""
    callee = callee_of(call)
    member = member_of(callee)
    return member[1] if member else key_of(callee) or ""


def arguments_of(call: Node) -> list[Node]:
    """A tagged template is its call's one argument."""
    given = call.child("arguments")
    return [] if given is None else given.children if given.kind == "arguments" else [given]


def call_taking(node: Node) -> Node | None:
    """The call of which the node is an argument."""
    return node.parent.parent if node.parent and node.parent.kind == "arguments" else None


def parameters_of(function: Node) -> list[Node]:
    """Each parameter's name or pattern."""
    listed = function.child("parameters")
    found = [p.child("pattern") for p in listed.children] if listed else []
    return [node for node in (function.child("parameter"), *found) if node and node.kind != "this"]


def properties_of(node: Node | None) -> dict[str, Node]:
    """An object literal's values by name. A shorthand or a method is its own value."""
    found = {}
    for child in node.children if node and node.kind == "object" else ():
        name = key_of(child.child("key") or child.child("name") or child)
        if name is not None:
            found[name] = child.child("value") or child
    return found


def awaited(node: Node) -> Node:
    """What `await x` waits for; any other node as it is."""
    return node.children[0] if node.kind == "await_expression" and node.children else node


def dotted(node: Node | None) -> str:
    """`a.b().c` as it is written, without arguments or keys; empty if it is no such chain."""
    if node is None:
        return ""
    node = awaited(node)
    if node.kind in CALLS:
        inner, ending = dotted(callee_of(node)), "()"
    elif node.kind == "member_expression":
        inner, ending = dotted(node.child("object")), f".{key_of(node.child('property'))}"
    elif node.kind == "subscript_expression":
        inner, ending = dotted(node.child("object")), "[]"
    else:
        return node.text if node.kind in ("this", "super") or "identifier" in node.kind else ""
    return inner and inner + ending
