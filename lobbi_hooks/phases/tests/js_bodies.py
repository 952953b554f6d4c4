"""The tests of one script, and what they and its functions check and call."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.core.finding import Anchor, Hit, digest
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.naming import own_name
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    FUNCTIONS,
    Node,
    arguments_of,
    call_taking,
    called_name,
    callee_of,
    dotted,
    function_of,
    member_of,
    parameters_of,
    properties_of,
    text_of,
)
from lobbi_hooks.languages.secrets import may_be_secret
from lobbi_hooks.languages.source import OWN_CODE, Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor

_PLAIN_TITLE = r"[\w ,.'()%$/<>-]{1,80}"
_UNCALLED = r"(\)|\.to[A-Z]\w*)$"
_VALUES = ("identifier", "member_expression")
_TYPES = ("type_annotation", "type_arguments", "type_alias_declaration")


class Use(Struct, frozen=True, array_like=True):
    reference: str
    """Empty for a method of an unknown object."""
    name: str
    is_run: bool


class JsBody(Struct, frozen=True, array_like=True):
    asserts: bool
    uses: tuple[Use, ...] = ()
    """Empty if it asserts."""


class Unproven(Struct, frozen=True, array_like=True):
    """A test with no check of its own."""

    title: str
    """Empty unless it is plainly a name."""
    place: Hit
    uses: tuple[Use, ...]


class JsBodies(Struct, frozen=True, array_like=True):
    holds_tests: bool = False
    unproven: tuple[Unproven, ...] = ()
    functions: dict[str, JsBody] = {}
    """By key. An inner function is also part of the one around it."""
    titles: tuple[str, ...] = ()
    """Of the tests that run. One is empty unless it is plainly a name."""


def js_bodies_of(script: Script) -> JsBodies:
    is_test = script.role is Role.TEST or "import.meta.vitest" in script.text
    if not is_test and "expect(" not in script.text and "@testing-library" not in script.text:
        return JsBodies()
    reader = _Reader(script)
    named = (node for node in script.tree.nodes(*FUNCTIONS) if own_name(node))
    functions = {script.naming.key(node): reader.body([node]) for node in named}
    calls = script.tree.nodes("call_expression") if is_test else []
    tests = [call for call in calls if reader.is_test(call) and not _is_skipped(call)]
    # ESLint's RuleTester makes its tests from tables.
    titles = tuple(_title(test) for test in tests if not _is_empty(_code_of(test)))
    holds_tests = bool(titles) or (
        is_test and any(dotted(call).lower().endswith("tester.run()") for call in calls)
    )
    return JsBodies(
        holds_tests, tuple(filter(None, map(reader.unproven, tests))), functions, titles
    )


def _title(test: Node) -> str:
    written = next(map(text_of, arguments_of(test)), None) or ""
    return written if re.fullmatch(_PLAIN_TITLE, written) and not may_be_secret(written) else ""


JS_BODIES = Extractor(
    name="javascript-test-bodies",
    language=JAVASCRIPT,
    extract=js_bodies_of,
    returns=JsBodies,
    roles=OWN_CODE,
    reads_excluded=True,
)


def _chain(call: Node) -> list[str]:
    """`test` and `each` for `test.each(table)(...)`."""
    return dotted(call).replace("()", "").split(".")


def _code_of(test: Node) -> list[Node]:
    """What a test is given to run: a function, its name, or a wrapper around it."""
    given = arguments_of(test)
    methods = (node for first in given[:1] for node in properties_of(first).values())
    inline = [node for node in (*given, *methods) if node.kind in FUNCTIONS]
    return inline or [node for node in given[1:] if node.kind in (*_VALUES, *CALLS)]


def _is_empty(code: list[Node]) -> bool:
    bodies = [node.child("body") for node in code]
    return all(body and body.kind == "statement_block" and not body.children for body in bodies)


def _is_skipped(test: Node) -> bool:
    for call in (test, *(outer for outer in test.ancestors() if outer.kind == "call_expression")):
        options = (name for argument in arguments_of(call) for name in properties_of(argument))
        if not vocabulary().js_skipping.isdisjoint((*_chain(call), *options)):
            return True
    # `this.skip()` or `test.fixme()`, with no condition.
    bodies = filter(None, (node.child("body") for node in _code_of(test)))
    opening = (s.children[0] for body in bodies for s in body.of_kind("expression_statement"))
    return any(
        node.kind == "call_expression"
        and len(chain := _chain(node)) <= 2
        and chain[-1] in vocabulary().js_skipping
        for node in opening
    )


class _Reader:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._is_playwright = "playwright" in script.text or "{ page" in script.text
        calls = script.tree.nodes("call_expression")
        self._hooks = [call for call in calls if called_name(call) in vocabulary().js_test_hooks]

    def is_test(self, call: Node) -> bool:
        chain = _chain(call)
        while chain[1:] and chain[-1] in vocabulary().js_test_modifiers:
            chain.pop()
        if call.field == "function":
            return False
        is_named = ".".join(chain) in vocabulary().js_tests or self._is_renamed_test(call)
        return is_named and bool(_code_of(call))

    def _is_renamed_test(self, call: Node) -> bool:
        module, _, members = (self._script.names.called(call) or "").rpartition(":")
        first, *rest = members.replace("()", "").split(".")
        has_default = module in ("test", "ava", "tape")
        is_test = first in vocabulary().js_tests or (
            has_default and first in {"", *vocabulary().js_test_modifiers}
        )
        return (
            module in vocabulary().js_test_runners
            and is_test
            and vocabulary().js_test_modifiers.issuperset(rest)
        )

    def unproven(self, test: Node) -> Unproven | None:
        script, code = self._script, _code_of(test)
        hooks = [
            hook for hook in self._hooks if (function_of(hook) or script.tree.root).contains(test)
        ]
        body = self.body([*code, *hooks])
        if body.asserts or self._is_signalled(test) or self._is_of_types(test):
            return None
        # The check may lie in the part that the parser left out.
        if (script.outline().unread_line or test.end_line + 1) <= test.end_line:
            return None
        written = next(map(text_of, arguments_of(test)), None) or ""
        title = _title(test)
        anchor = Anchor(digest(written), "definition", title, script.anchors.shape(code[0]))
        last = min(code[0].line, test.line + 9)
        place = Hit("", script.path, test.line, last, anchor)
        return Unproven(title, place, body.uses)

    def _is_of_types(self, test: Node) -> bool:
        """It is the compiler that fails it."""
        script = self._script
        lines = range(test.line, test.end_line + 1)
        if ".test-d." in script.path or any(
            comment.line in lines and "@ts-expect-error" in comment.text
            for comment in script.comments
        ):
            return True
        around = (node for node in (test, *test.ancestors()) if node.kind == "call_expression")
        titles = (text_of(argument) or "" for call in around for argument in arguments_of(call)[:1])
        is_typed = " satisfies " in test.text or script.tree.within(test, *_TYPES)
        return bool(is_typed) and any(
            re.search(vocabulary().about_types, title) for title in titles
        )

    def _is_signalled(self, test: Node) -> bool:
        """It checks through its first parameter, as in `t.is()`, or waits for a callback."""
        tree, bindings, code = self._script.tree, self._script.bindings, _code_of(test)
        has_rows = not {"each", "for", "prop"}.isdisjoint(_chain(test))
        functions = [inner for node in code for inner in tree.within(node, *FUNCTIONS)]
        for function in functions:
            call = call_taking(function)
            is_promise = call is not None and dotted(call) == "Promise()"
            parameters = parameters_of(function) if is_promise or function in code else []
            for binding in filter(None, map(bindings.of, parameters)):
                is_data = has_rows and not is_promise and binding.name not in ("t", "done")
                if not is_data and any(_is_signal(use, function) for use in bindings.uses(binding)):
                    return True
        return False

    def body(self, code: list[Node]) -> JsBody:
        within = (inner for node in code for inner in self._script.tree.subtree(node))
        nodes = [node for node in within if not self._lacks_matcher(node)]
        # Checks come last in a test.
        if any(map(self._can_fail, reversed(nodes))):
            return JsBody(asserts=True)
        return JsBody(False, tuple(dict.fromkeys(self._uses(code, nodes))))

    def _lacks_matcher(self, node: Node) -> bool:
        """`expect(x);` or `expect(x).toBeNull;`. Chai's `expect(x).to.be.null` does check."""
        callee = node.child("function") if node.kind == "call_expression" else None
        if callee is None or callee.text != "expect":
            return False
        whole = node
        while whole.parent and whole.parent.kind in ("member_expression", "await_expression"):
            whole = whole.parent
        if not (whole.parent and whole.parent.kind == "expression_statement"):
            return False
        module = (self._script.names.called(node) or "").rpartition(":")[0]
        is_own = self._script.bindings.of(callee) and module[:1] in ("", ".")
        return not is_own and bool(re.search(_UNCALLED, whole.text))

    def _can_fail(self, node: Node) -> bool:
        if node.kind == "member_expression":
            owner, name = member_of(node) or (node, "")
            is_command = dotted(owner) == "cy" and name not in vocabulary().passive_commands
            is_tap = self._script.names.of(owner) == "tap:" or dotted(owner) == "t"
            if is_tap and node.field == "function" and name not in vocabulary().passive_members:
                return name not in vocabulary().js_test_hooks
            return is_command or name in ("should", "assert", "expect", "must")
        if node.kind != "call_expression":
            return node.kind == "throw_statement"
        name, chain = called_name(node), _chain(node)
        if re.fullmatch(vocabulary().throwing_queries, name):
            return not self._is_playwright or "@testing-library" in self._script.text
        if any(re.fullmatch(vocabulary().js_asserting, one) for one in (name, chain[0])):
            return True
        return (self._script.names.called(node) or "").startswith(
            vocabulary().js_assertion_libraries
        )

    def _uses(self, code: list[Node], nodes: list[Node]) -> Iterator[Use]:
        reference_of = self._script.references.of
        for node in nodes:
            if node.kind in CALLS and dotted(node) not in ("done()", "resolve()"):
                reference = reference_of(callee_of(node))
                is_method = member_of(callee_of(node)) is not None
                # A function from a parameter or a table may be anything.
                yield Use(reference or ("" if is_method else ":"), called_name(node), True)
            elif node.kind in _VALUES and (node in code or call_taking(node)):
                reference = reference_of(node) or ""
                if ":" in reference or node in code:
                    yield Use(reference or ":", dotted(node).rpartition(".")[2], node in code)


def _is_signal(use: Node, function: Node) -> bool:
    parent = use.parent or use
    if use.field == "object":
        member = member_of(parent)
        return member is not None and member[1] not in vocabulary().passive_members
    if use.field == "function":
        return bool(arguments_of(parent)) or function_of(use) is not function
    call = call_taking(use)
    return call is not None and not called_name(call).startswith("set")
