"""The expressions inside template tags, in Django's syntax and Jinja's at once.

It reads what it can and never fails: a project's own tags may hold anything.
"""

import re
from itertools import islice

from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import OPAQUE, Node
from lobbi_hooks.languages.python.lower import string
from lobbi_hooks.languages.templates import is_template_name

FILTER = "|"
"""Starts the global name of a filter."""

_TOKEN = re.compile(r""""[^"]*"|'[^']*'|\w+|[=!<>]=|\S""")
_BINARY = {"==": "==", "!=": "!=", "in": "in", "is": "other", "~": "text"}
_BINARY |= dict.fromkeys(("<", ">", "<=", ">=", "+", "-", "*", "/", "%"), "other")
_CONSTANTS = {"true": True, "false": False, "none": None}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_DEEPEST = 20
_MOST_TOKENS = 400


class Expressions:
    """A cursor over one tag's content. It adds the variables that it meets to `names`."""

    def __init__(self, content: str, line: int, names: set[str]) -> None:
        self._tokens = list(islice(_TOKEN.finditer(content), _MOST_TOKENS))
        self._words = dict(enumerate(token[0] for token in self._tokens))
        self._content = content
        self._first_line = line
        self._names = names
        self._position = 0
        self._depth = 0

    def peek(self, ahead: int = 0) -> str:
        return self._words.get(self._position + ahead, "")

    def take(self) -> str:
        self._position += 1
        return self.peek(-1)

    def word(self) -> str:
        """All up to the next space, such as `order-row`."""
        word = self.take()
        while self.peek() and self._touches(self.peek()):
            word += self.take()
        return word

    def skip(self, *words: str) -> bool:
        for position, word in enumerate(words, self._position):
            if self._words.get(position) != word:
                return False
        self._position += len(words)
        return True

    @property
    def _line(self) -> int:
        if "\n" not in self._content:
            return self._first_line
        token = self._tokens[min(self._position, len(self._tokens)) - 1]
        return self._first_line + self._content.count("\n", 0, token.start())

    def _touches(self, word: str) -> bool:
        """The next token is this one, with no space before it."""
        tokens, position = self._tokens, self._position
        return self.peek() == word and tokens[position].start() == tokens[position - 1].end()

    def expression(self) -> Node:
        # Most tags end with a value that stands alone.
        is_last = self.peek() != "not" and not self.peek(1)
        value = self._atom() if is_last else self.condition()
        if self.skip("if"):
            test = self.condition()
            otherwise = (self.condition(),) if self.skip("else") else ()
            return ir.Branch(test, (value,), otherwise, self._line)
        return value

    def condition(self, operators: tuple[str, ...] = ("or", "and")) -> Node:
        if not operators:
            return self._comparison()
        operands = [self.condition(operators[1:])]
        while self.skip(operators[0]):
            operands.append(self.condition(operators[1:]))
        is_single = len(operands) == 1
        return operands[0] if is_single else ir.Operation(operators[0], tuple(operands), self._line)

    def _comparison(self) -> Node:
        negated = self.skip("not")
        value = self.operand()
        for _ in range(_DEEPEST):
            operator = (
                "not in"
                if self.skip("not", "in")
                else self.peek() in _BINARY and _BINARY[self.take()]
            )
            if not operator:
                break
            self.skip("not")
            value = ir.Operation(operator, (value, self.operand()), self._line)
        return ir.Operation("not", (value,), self._line) if negated else value

    def operand(self) -> Node:
        value = self._chain()
        for _ in range(_DEEPEST):
            if not self.skip("|"):
                break
            callee = ir.Global(FILTER + self.take())
            arguments, keywords = self._filter_arguments()
            value = ir.Call(callee, (value, *arguments), keywords, self._line, self._line)
        return value

    def _filter_arguments(self) -> tuple[list[Node], dict[str, Node]]:
        if self._touches(":") and self.take():
            return [self._chain()], {}
        return self.arguments(")") if self.skip("(") else ([], {})

    def _chain(self) -> Node:
        value = self._atom()
        for _ in range(_DEEPEST):
            if self.peek() not in (".", "(", "["):
                break
            if self._touches(".") and self.take():
                value = self._attribute(value, self.take())
            elif self._touches("(") and self.take():
                arguments, keywords = self.arguments(")")
                value = ir.Call(value, tuple(arguments), keywords, self._line, self._line)
            elif self._touches("[") and self.take():
                value = self._subscript(value)
            else:
                break
        return value

    def _attribute(self, value: Node, name: str) -> Node:
        if name.isdecimal():
            return ir.Operation("index", (value, ir.Constant(int(name[:4]))), self._line)
        return ir.Attribute(value, name, self._line, calls=not self._touches("("))

    def _subscript(self, value: Node) -> Node:
        start = self._position
        keys = self.arguments("]")[0] or [OPAQUE]
        if any(token[0] == ":" for token in self._tokens[start : self._position]):
            return ir.Operation("slice", (value, ir.Constant(None), keys[-1]), self._line)
        if name := ir.text(keys[0]):
            return ir.Attribute(value, name, self._line)  # Jinja tries both
        return ir.Operation("index", (value, keys[0]), self._line)

    def _atom(self) -> Node:
        token = self.take()
        if token[:1] in ("'", '"') and len(token) > 1:
            limit = re.fullmatch(r"0?:(\d{1,4})", token[1:-1])  # of Django's `slice`
            return ir.Constant(int(limit[1])) if limit else _quoted(token[1:-1])
        if token in _CLOSERS:
            items, keywords = self.arguments(_CLOSERS[token])
            is_group = token == "(" and len(items) == 1
            return items[0] if is_group else ir.Items((*items, *keywords.values()))
        if token.lower() in _CONSTANTS:
            return ir.Constant(_CONSTANTS[token.lower()])
        if token.isidentifier():
            self._names.add(token)
            return ir.Local(token)
        return ir.Constant(int(token)) if token.isdecimal() and len(token) < 5 else OPAQUE

    def arguments(self, *ends: str) -> tuple[list[Node], dict[str, Node]]:
        """Values and `name=value` pairs, with or without commas, up to one of `ends`."""
        arguments, keywords = [], {}
        self._depth += 1
        while self.peek() and self.peek() not in ends:
            if self.peek() in ",:" or self._depth > _DEEPEST // 4:
                self.take()
            elif self.peek(1) == "=":
                name, _ = self.take(), self.take()
                keywords[name] = self.expression()
            else:
                arguments.append(self.expression())
        self._depth -= 1
        if self.peek() in _CLOSERS.values():
            self.take()
        return arguments, keywords


def _quoted(text: str) -> Node:
    """A string, which in a template may also be a relative path, or name a partial."""
    below = text.lstrip("./")
    if is_template_name(text):
        below = below.replace("#", "/", 1)
    return ir.Constant(text) if below != text and ir.text(string(below)) else string(text)
