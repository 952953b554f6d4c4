"""The values that a script holds against a schema, a pattern or an allow-list."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    called_name,
    dotted,
    function_of,
    method_of,
    properties_of,
    text_of,
)
from lobbi_hooks.phases.security.scripts.knowledge import words
from lobbi_hooks.phases.security.scripts.parts import EACH, Part, Parts, Source
from lobbi_hooks.phases.security.scripts.tracing import Tracer

_VALIDATES = regex(
    r"valid|schema|celebrate|saniti[sz]|zod|joi\b|yup|ajv|check(body|query|params|input)",
    re.IGNORECASE,
)
_AUTHENTICATES = regex(
    r"auth(?!or(?!i[sz]))|token|jwt|session|api_?key|csrf|captcha|permission|role|signature|invalidat",
    re.IGNORECASE,
)
_PARSES = regex(
    r"(safeP|p)arse(Async)?|assert\w*|attempt|[cC]heck|ensure\w+|is(?!Array|Empty|Nil|Null|Undefined|Object|Plain|String|Defined)[A-Z]\w+"
)
_ONLY_DECODE = words("JSON JSON5 qs querystring url path Date YAML yaml marked cookie Papa")
_TESTS_ARGUMENT = words("test includes has indexOf hasOwn hasOwnProperty")
_TESTS_RECEIVER = words("match startsWith")
_SEPARATORS = ("..", "/", "../", "\\", "'")


def names_validator(name: str) -> bool:
    """`validateOrder` does, and `validateToken` does not: that is about who sends the request."""
    last = name.rpartition(":")[2]
    is_about_sender = _AUTHENTICATES.search(last.rpartition(".")[2]) and "chema" not in last
    return bool(_VALIDATES.search(name)) and not is_about_sender


class Checks:
    def __init__(self, tracer: Tracer) -> None:
        self._script = tracer.script
        self.by_function: dict[Node | None, list[tuple[Node, Part]]] = defaultdict(list)
        """Each with its check, or with the branch in which alone that holds."""
        for check, value in self._checked():
            found = [(check, one) for one in tracer.parts(value)]
            self.by_function[function_of(check)] += found

    def applied(self, parts: Parts, at: Node) -> Parts:
        """The parts, with those marked that were checked before this place."""
        if not parts or not self.by_function:
            return parts
        scopes = (None, *(one for one in at.ancestors() if one.kind in FUNCTIONS))
        earlier = [
            seen
            for scope in scopes
            for check, seen in self.by_function.get(scope, ())
            if _holds(check, at) and seen.source is not Source.UNKNOWN
        ]
        return tuple(
            replace(one, checked=True) if any(_covers(seen, one) for seen in earlier) else one
            for one in parts
        )

    def _checked(self) -> Iterator[tuple[Node, Node | None]]:
        tree = self._script.tree
        for call in tree.nodes("call_expression"):
            yield from ((call, one) for one in self._tested_by(call))
        for switch in tree.nodes("switch_statement"):
            yield switch, switch.child("value")
        for test in tree.nodes("binary_expression"):
            if "in" in test.tokens or (
                {"!==", "!="} & set(test.tokens) and text_of(test.child("right"))
            ):
                yield test, test.child("left")
            elif {"===", "=="} & set(test.tokens) and text_of(test.child("right")):
                statement = test.enclosing("if_statement")
                branch = statement.child("consequence") if statement else None
                yield from (
                    [(branch, test.child("left"))] if branch and test.end <= branch.start else ()
                )
        for look_up in tree.nodes("subscript_expression"):
            if look_up.parent and "!" in look_up.parent.tokens:
                yield look_up, look_up.child("index")

    def _tested_by(self, call: Node) -> list[Node]:
        name, given, method = called_name(call), arguments_of(call), method_of(call)
        if method and name in ("includes", "indexOf") and given and text_of(given[0]):
            return [method[0]] if text_of(given[0]) in _SEPARATORS else []
        if method and name in _TESTS_RECEIVER:
            return [method[0]]
        if name in _TESTS_ARGUMENT:
            return given[-1:]
        if name in ("some", "every", "find") and given and _compares(self._script, given[0]):
            body = self._script.tree.returned(given[0])[0]
            return [*body.children, *(method[:1] if method and name != "find" else ())]
        return given if self._validates(call) else []

    def _validates(self, call: Node) -> bool:
        name, method = called_name(call), method_of(call)
        receiver = dotted(method[0]) if method else ""
        if "saniti" in name.lower() and call.parent and call.parent.kind != "expression_statement":
            return False  # its result is the clean one
        is_parser = _PARSES.fullmatch(name) and not _AUTHENTICATES.search(name)
        if (is_parser and receiver not in _ONLY_DECODE) or names_validator(name):
            return True
        made_by = self._script.names.called(call) or ""
        return made_by.startswith(("ajv", "valibot:", "superstruct:"))

    def vetted(self) -> Iterator[str]:
        """References to the handlers that stand behind a validator, or beside a schema."""
        for call in self._script.tree.nodes("call_expression"):
            given = arguments_of(call)
            options = {k: v for one in given for k, v in properties_of(one).items()}
            handlers = [*given[-1:], *filter(None, [options.get("handler")])]
            is_wrapped = names_validator(called_name(call))
            if is_wrapped or "schema" in options or any(map(self._is_validator, given[:-1])):
                yield from filter(None, map(self._script.references.of, handlers))

    def _is_validator(self, argument: Node) -> bool:
        value = self._script.bindings.value_of(argument)
        is_listed = value.kind == "array" and any(
            names_validator(dotted(v)) for v in value.children
        )
        return is_listed or names_validator(dotted(argument)) or "schema" in properties_of(value)


def _holds(check: Node, at: Node) -> bool:
    is_branch = check.field == "consequence" and check.kind != "call_expression"
    return check.contains(at) if is_branch else check.start < at.end


def _compares(script: Script, function: Node) -> bool:
    returned = script.tree.returned(function) if function.kind in FUNCTIONS else []
    return len(returned) == 1 and bool({"===", "=="} & set(returned[0].tokens))


def _covers(seen: Part, part: Part) -> bool:
    """A check of each key of a mapping covers the mapping."""
    keys = seen.keys[:-1] if seen.keys[-1:] == (EACH,) else seen.keys
    return seen.origin == part.origin and part.keys[: len(keys)] == keys
