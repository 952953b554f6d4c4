"""Digests of what a script's functions do, whatever they and their variables are called."""

from collections.abc import Iterator

from lobbi_hooks.core.finding import digest
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.bindings import NAMES, Binding
from lobbi_hooks.languages.javascript.tree import FUNCTIONS, Node, parameters_of, text_of
from lobbi_hooks.phases.patterns.bodies import DEEPEST_HELPER, Body

_NO_BEHAVIOUR = frozenset(
    {"type_annotation", "type_arguments", "type_parameters", "type_predicate_annotation"}
    | {"asserts_annotation", "empty_statement", "type_alias_declaration", "interface_declaration"}
)
_LAYOUT = frozenset({"statement_block", "arguments", "jsx_expression", "jsx_opening_element"})
_IMMUTABLE = frozenset(
    {"string", "template_string", "number", "true", "false", "regex"}
    | {"unary_expression", "binary_expression"}
)
_DECLARATIONS = ("lexical_declaration", "variable_declaration")
# What Python's tree has no node for is left out of the size, so that one threshold serves both.
_UNCOUNTED = (*_DECLARATIONS, "property_identifier", "jsx_text", "jsx_attribute", "pair")


class JsBodies:
    """The helpers and constants of the same file count by content, as they are copied along."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self._known: dict[Node, Body] = {}
        self._open: list[Node] = []

    def of(self, node: Node) -> Body:
        if node not in self._known:
            self._open.append(node)
            self._known[node] = _Reader(self, node).body()
            self._open.pop()
        return self._known[node]

    def meaning(self, binding: Binding) -> Body | None:
        """The content of a module-level name, unless it has state or an identity of its own."""
        value = binding.only_value
        if value is None or value in self._open or len(self._open) > DEEPEST_HELPER:
            return None
        is_table = binding.name.isupper() and value.kind in ("array", "object") and value.children
        is_constant = is_table or value.kind in FUNCTIONS or value.kind in _IMMUTABLE
        return self.of(value) if is_constant else None


class _Reader:
    def __init__(self, bodies: JsBodies, root: Node) -> None:
        self._bodies = bodies
        self._script = bodies.script
        self._root = root
        self._locals: dict[Binding, int] = {}
        self._free: dict[str, int] = {}
        self._size = 0

    def body(self) -> Body:
        """Without recursion, since a chain of calls or of sums nests as deep as it is long."""
        words: list[str] = []
        waiting: list[Node | str] = [self._root]
        while waiting:
            part = waiting.pop()
            if isinstance(part, str):
                words.append(part)
            else:
                waiting += reversed(list(self._parts(part)))
        return Body(digest(*words), tuple(self._free), self._size)

    def _parts(self, node: Node) -> Iterator[Node | str]:
        kind = node.kind
        if kind in _NO_BEHAVIOUR or kind == "jsx_closing_element":
            return
        if kind in _LAYOUT:
            yield from node.children
            return
        self._size += kind not in _UNCOUNTED and not self._is_in_signature(node)
        if kind in FUNCTIONS:
            yield from self._function(node)
        elif (text := text_of(node)) is not None:
            yield f"text {text}"
        elif kind == "identifier":
            yield self._name(node)
        elif kind in NAMES:
            yield from ["(pair", node.text, self._name(node), ")"]
        elif not node.children:
            yield from node.text.rstrip(";").split()
        elif kind in _DECLARATIONS:
            yield from node.children
        else:
            opening = "(pair" if kind == "pair_pattern" else f"({kind}"
            yield from (opening, *node.tokens)
            yield from node.children
            yield ")"

    def _is_in_signature(self, node: Node) -> bool:
        body = self._root.child("body")
        return body is not None and node.start < body.start

    def _function(self, node: Node) -> Iterator[Node | str]:
        """An arrow function reads as the plain one does."""
        yield from ("(function", *(word for word in node.tokens if word in ("async", "*")))
        if node.kind == "method_definition" and node is not self._root:
            yield from filter(None, [node.child("name")])
        yield from parameters_of(node)
        body = node.child("body")
        if body is not None and body.kind == "statement_block":
            yield from ("=>", body)
        elif body is not None:
            self._size += 1
            yield from ("=>", "(return_statement", "return", body, ")")
        yield ")"

    def _name(self, name: Node) -> str:
        binding = self._script.bindings.of(name)
        if binding is None:
            return self._outside(name.text)
        if binding.value is self._root:
            return "itself"
        if not binding.is_global:
            return f"local {self._locals.setdefault(binding, len(self._locals))}"
        if meaning := self._bodies.meaning(binding):
            return " ".join([meaning.digest, *map(self._outside, meaning.free)])
        reference = self._script.references.of(name) or ""
        return self._outside(reference if ":" in reference else f":{binding.name}")

    def _outside(self, reference: str) -> str:
        return f"free {self._free.setdefault(reference, len(self._free))}"
