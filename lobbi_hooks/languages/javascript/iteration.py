"""The loops and collections of a JS/TS file."""

from collections.abc import Iterable, Iterator

from lobbi_hooks.languages.iteration import Iteration
from lobbi_hooks.languages.javascript.bindings import ASSIGNMENTS
from lobbi_hooks.languages.javascript.contents import Contents
from lobbi_hooks.languages.javascript.loops import STATEMENTS, loop_of_callback, loops_around
from lobbi_hooks.languages.javascript.loops import JsLoop as WrittenLoop
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    called_name,
    member_of,
    parameters_of,
    statement_of,
)
from lobbi_hooks.languages.sizes import Holds, SizedLoop
from lobbi_hooks.languages.syntax_view import Part, SyntaxView

_EXITS = ("return_statement", "throw_statement", "break_statement")
_VARIABLES = ("identifier", "shorthand_property_identifier")


class JsIteration(Iteration):
    def __init__(self, code: SyntaxView) -> None:
        super().__init__(code)
        self.script: Script = code.parsed
        self.tree = self.script.tree
        self._contents = Contents(self.script)

    def holds(self, node: Part) -> Holds | None:
        return "list" if self._handed_back(node) else self._contents.of(node)

    def lineage(self, node: Part) -> Iterator[Part]:
        return super().lineage(self._handed_back(node) or node)

    def _handed_back(self, name: Node) -> Node | None:
        """`rows`, for `all` of `rows.filter((row, at, all) => ...)`."""
        binding = self.script.bindings.of(name)
        if binding is None or binding.scope.kind not in FUNCTIONS:
            return None
        loop = loop_of_callback(binding.scope)
        at = 3 if loop and called_name(loop.node).startswith("reduce") else 2
        return loop.source if loop and binding.node in parameters_of(binding.scope)[at:] else None

    def sides(self, node: Part) -> tuple[Part, Part] | None:
        is_test = node.kind == "binary_expression" and node.tokens in (("===",), ("==",))
        return (node.children[0], node.children[-1]) if is_test else None

    def loops(self, node: Part) -> Iterator[SizedLoop]:
        for loop in loops_around(node):
            if loop.body.kind in FUNCTIONS:
                if not self._is_left_after(node, loop):
                    yield SizedLoop(
                        loop.node, frozenset([loop.body]), loop.source, variables=loop.variables
                    )
            elif not self._is_left_after(node, loop):
                yield self._statement(loop)

    def _statement(self, loop: WrittenLoop) -> SizedLoop:
        statement = loop.node
        parts = frozenset(child for child in statement.children if child.field != "right")
        test = statement.child("condition")
        if statement.kind != "for_statement" or loop.source or test is None or not test.children:
            return SizedLoop(statement, parts, loop.source, variables=loop.variables, test=test)
        limit = test.children[-1]
        may_end = bool(self.tree.within(loop.body, "break_statement", "return_statement"))
        return SizedLoop(statement, parts, limit, is_retry=may_end)

    def _is_left_after(self, node: Node, loop: WrittenLoop) -> bool:
        """A `return` or `break` ends only the nearest callback, loop or switch."""
        exits: set[str] = set()
        for part in (node, *node.ancestors()):
            exits -= {"return_statement"} if part.kind in FUNCTIONS else set()
            if part.kind in (*STATEMENTS, "switch_body", *FUNCTIONS):
                exits -= {"break_statement"}
            last = part.children[-1] if part.kind == "statement_block" and part.children else part
            if last.kind in _EXITS and not self.tree.within(part, "continue_statement"):
                exits.add(last.kind)
            if part is loop.body:
                break
        return bool(exits)

    def statement_of(self, node: Part) -> Part:
        return statement_of(node)

    def awaiting(self, node: Part) -> Part:
        return node.parent if node.parent.kind == "await_expression" else node

    def waits(self, loop: SizedLoop) -> bool:
        return loop.node.kind in STATEMENTS and bool(
            self.tree.within(loop.node.children[-1], "await_expression")
        )

    def draws(self, loop: SizedLoop) -> bool:
        kinds = ("jsx_element", "jsx_self_closing_element")
        return any(self.tree.within(part, *kinds) for part in loop.parts)

    def is_iterated(self, node: Part) -> bool:
        return bool(node.parent.kind == "for_in_statement" and node.field == "right")

    def is_measured(self, node: Part) -> bool:
        return member_of(node.parent) == (node, "length")

    def is_counter(self, node: Part) -> bool:
        binding = self.script.bindings.of(node)
        if binding is None:
            return False
        is_second = binding.node in parameters_of(binding.scope)[1:2]
        return is_second or any(write.kind == "update_expression" for write in binding.writes)

    def _binders(self, name: Part) -> Iterable[Part]:
        binding = self.script.bindings.of(name) if name and name.kind in _VARIABLES else None
        return (binding.node, *binding.writes) if binding and not self._handed_back(name) else ()

    def is_written_to(self, node: Part) -> bool:
        parent = node.parent
        if node.kind not in ("member_expression", "subscript_expression") or parent is None:
            return False
        is_assigned = parent.kind in ASSIGNMENTS and node.field == "left"
        return is_assigned or parent.kind == "update_expression" or "delete" in parent.tokens

    def _made_from(self, node: Part) -> Part | None:
        parts: list[Node] = node.children
        if node.kind in ("array", "object"):
            is_copy = len(parts) == 1 and parts[0].kind == "spread_element"
            return next(iter(parts[0].children), None) if is_copy else None
        has_fallback = node.tokens in (("??",), ("||",))
        member = member_of(node)
        if member is not None and member[1] == "length":
            return member[0]
        return parts[0] if parts and (has_fallback or node.kind == "await_expression") else None

    def _pieces(self, node: Part) -> list[Part]:
        if node.kind == "ternary_expression":
            return list(node.children[1:])
        return [inner for one in node.of_kind("spread_element") for inner in one.children]

    def _spelled_size(self, node: Part) -> int | None:
        if node.kind == "number":
            return self.code.number(node)
        if node.kind in ("array", "object"):
            return None if node.of_kind("spread_element") else len(node.children)
        if node.kind == "call_expression" and called_name(node) == "slice":
            return next(map(self.code.number, arguments_of(node)[1:]), None)
        return None
