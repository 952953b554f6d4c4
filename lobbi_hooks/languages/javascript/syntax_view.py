"""A JavaScript file as a `SyntaxView`."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from lobbi_hooks.languages.javascript import tree
from lobbi_hooks.languages.javascript.bindings import Binding, names_in
from lobbi_hooks.languages.javascript.loops import (
    JsLoop,
    loop_of_callback,
    loops_around,
    written_size,
)
from lobbi_hooks.languages.javascript.routes import METHODS, url_pattern
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import CALLS, FUNCTIONS, Node
from lobbi_hooks.languages.syntax_view import (
    UNKNOWN,
    Call,
    ForLoop,
    Origin,
    Part,
    Store,
    SyntaxView,
)

_KEYWORDS = {"true": True, "false": False, "null": None, "undefined": None}
_VARIABLES = ("identifier", "shorthand_property_identifier")
_SIDES = {
    "variable_declarator": ("name", "value"),
    "public_field_definition": ("name", "value"),
    "assignment_expression": ("left", "right"),
    "augmented_assignment_expression": ("left", "right"),
}


class JsView(SyntaxView):
    def __init__(self, script: Script) -> None:
        super().__init__(script)
        self._script = script
        self._tree = script.tree

    @cached_property
    def calls(self) -> dict[Part, Call]:
        called = self._script.names.called
        return {
            node: Call(node, called(node) or "", tree.called_name(node), _receiver(node))
            for node in self._tree.nodes(*CALLS)
        }

    @cached_property
    def stores(self) -> Sequence[Store]:
        sides = ((node, *map(node.child, _SIDES[node.kind])) for node in self._tree.nodes(*_SIDES))
        return [Store(*side) for side in sides if all(side)]

    @cached_property
    def functions(self) -> Sequence[Part]:
        return [node for node in self._tree.nodes(*FUNCTIONS) if loop_of_callback(node) is None]

    def settings(self, *names: str) -> list[Store]:
        if not any(name in self.text for name in names):
            return []
        objects = (tree.properties_of(node) for node in self._tree.nodes("object"))
        values = (one[name] for one in objects for name in names if name in one)
        assigned = [s for s in self.stores if self.written(s.target).rpartition(".")[2] in names]
        return assigned + [
            Store(value.parent, value.parent.child("key") or value, value)
            for value in values
            if value.parent
        ]

    def positional(self, call: Call) -> list[Part]:
        return list(tree.arguments_of(call.node))

    def options(self, call: Call) -> dict[str, Part]:
        given = self.positional(call)
        return {key: value for node in given for key, value in self.entries(node).items()}

    def entries(self, node: Part) -> dict[str, Part]:
        node = self.value_of(node)
        spreads = node.of_kind("spread_element") if node.kind == "object" else []
        return tree.properties_of(node) | ({"*": spreads[0]} if spreads else {})

    def items(self, node: Part) -> list[Part]:
        if node.kind in CALLS and self.calls[node].name == "Object.freeze":
            node = next(iter(tree.arguments_of(node)), node)
        parts = node.children if node.kind in ("array", "object") else []
        return [part.child("value") or part for part in parts]

    def is_text(self, node: Part) -> bool:
        return bool(node.kind == "string_fragment")

    def name_of(self, node: Part) -> str:
        return self._script.names.of(node) or ""

    def parameters(self, function: Part) -> list[str]:
        return [name.text for param in tree.parameters_of(function) for name, _ in names_in(param)]

    @property
    def deleted(self) -> Sequence[Part]:
        operations = self._tree.nodes("unary_expression")
        return [part for node in operations if "delete" in node.tokens for part in node.children]

    def literal(self, node: Part | None) -> object:
        if node is None:
            return UNKNOWN
        node = self.value_of(node)
        if node.kind == "number":
            digits = node.text.replace("_", "")
            return int(digits) if digits.isdecimal() and len(digits) < 20 else UNKNOWN
        text = tree.text_of(node)
        return _KEYWORDS.get(node.kind, UNKNOWN) if text is None else text

    def word(self, node: Part) -> str:
        return (
            node.text
            if "identifier" in node.kind or node.kind in ("string_fragment", "this")
            else ""
        )

    def written(self, node: Part | None) -> str:
        return tree.dotted(node)

    def origin(self, node: Part) -> Origin | None:
        if node is None or node.kind not in _VARIABLES:
            return Origin("parameter", owner=node) if node and node.kind == "this" else None
        binding = self._script.bindings.of(node)
        if binding is None or binding.kind == "import":
            return Origin("import")
        if binding.kind == "parameter":
            is_caught = binding.scope.kind == "catch_clause"
            owner = self.function_of(binding.scope) if is_caught else binding.scope
            return Origin("parameter", owner=owner)
        if binding not in self._origins:
            self._origins[binding] = self._origin_of(binding)
        return self._origins[binding]

    @cached_property
    def _origins(self) -> dict[Binding, Origin]:
        return {}

    def _origin_of(self, binding: Binding) -> Origin:
        written = (write.child("right") for write in binding.writes)
        values = tuple(filter(None, (binding.value, *written)))
        owner = self.function_of(binding.node)
        if binding.path and not binding.writes and owner is None:
            return Origin("import")
        return Origin("local" if owner else "global", values, bool(binding.only_value), owner)

    def uses(self, target: Part) -> list[Part]:
        bindings, member = self._script.bindings, tree.member_of(target)
        bound = (bindings.of(name) for name, _ in names_in(member[0] if member else target))
        own = (
            binding
            for binding in bound
            if binding and not binding.is_global and binding.kind != "parameter"
        )
        return [use for binding in own for use in bindings.uses(binding) if use.start >= target.end]

    def subtree(self, node: Part) -> Sequence[Part]:
        return self._tree.subtree(node)

    def ancestors(self, node: Part) -> Iterable[Part]:
        return Node.ancestors(node)

    def function_of(self, node: Part) -> Part | None:
        function = tree.function_of(node)
        while function and loop_of_callback(function):
            function = tree.function_of(function)
        return function

    def key(self, function: Part) -> str:
        return self._script.naming.key(function)

    def label(self, function: Part | None) -> str:
        route = self.calls.get(tree.call_taking(function)) if function else None
        url = self.literal(self.argument(route, 0)) if route and route.method in METHODS else None
        if route and isinstance(url, str) and url.startswith("/"):
            return f"{route.method.upper()} {url_pattern(url)}"
        return self._script.naming.label(function) if function else "the module"

    def wrappers(self, function: Part) -> list[Part]:
        if call := tree.call_taking(function):
            return [call]
        found: list[Part] = []
        siblings = function.parent.children if function.kind == "method_definition" else []
        for sibling in reversed(siblings[: siblings.index(function)] if siblings else []):
            if sibling.kind != "decorator":
                break
            found += sibling.children
        return found

    def returned(self, function: Part) -> list[Part]:
        return list(self._tree.returned(function))

    def is_discarded(self, node: Part) -> bool:
        holder = next(outer for outer in node.ancestors() if outer.kind != "await_expression")
        has_callback = any(argument.kind in FUNCTIONS for argument in tree.arguments_of(node))
        return holder.kind == "expression_statement" and not has_callback

    def conditions(self, node: Part) -> list[Part]:
        around = (
            ancestor
            for ancestor in node.ancestors()
            if ancestor.kind in ("if_statement", "ternary_expression")
        )
        return [test for outer in around if (test := outer.child("condition"))]

    def loops(self, node: Part) -> list[ForLoop]:
        return [
            ForLoop(loop.node, loop.source, written_size(self._script, loop.source))
            for loop in loops_around(node)
            if loop.source and not _always_ends(loop)
        ]


def _always_ends(loop: JsLoop) -> bool:
    last = loop.body.children[-1:] if loop.body.kind == "statement_block" else []
    return any(node.kind in ("break_statement", "return_statement") for node in last)


def _receiver(call: Node) -> Node | None:
    member = tree.member_of(tree.callee_of(call))
    return member[0] if member else None
