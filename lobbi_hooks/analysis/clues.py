"""The code around a node, as texts that the patterns of a verdict table can match."""

import ast
import re
from functools import cached_property

from msgspec.structs import replace

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.languages.python.constant_text import TEXT_METHODS, is_constant_text, is_formatted
from lobbi_hooks.languages.python.structure import is_main_guard
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView
from lobbi_hooks.languages.variable_values import variable_values_of
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.models.vocabulary.security import Conditional

_DOUBTFUL = 0.5
_BRANCHES = ("if_statement", "ternary_expression", "binary_expression", "switch_case")


def doubted(hit: Hit, reason: str) -> Hit:
    """It only annotates."""
    return replace(hit, message=f"{hit.message} {reason}", confidence=_DOUBTFUL)


class Clues:
    """They hold literals, so none may be cached or shown."""

    def __init__(self, view: SyntaxView, node: Part, value: Part | None = None) -> None:
        self._view, self._node, self._value = view, node, value
        self.path, self.file = view.path, view.text

    def fit(self, row: Conditional) -> bool:
        def has(clue: tuple[str, str]) -> bool:
            return re.compile(clue[1]).search(getattr(self, clue[0])) is not None

        return all(map(has, row.when.items())) and not any(map(has, row.unless.items()))

    def judged(self, about: str, hit: Hit) -> Hit | None:
        """By the first row of `verdicts.toml` that fits."""
        rows = vocabulary().verdicts.rows
        row = next((row for row in rows if about in row.about and self.fit(row)), None)
        if row is None:
            return hit
        if row.then == "fails":
            return replace(hit, message=f"{hit.message} {row.reason}".strip())
        return doubted(hit, row.reason) if row.then == "annotates" else None

    def _written(self, node: Part | None) -> str:
        return "" if node is None else ast.unparse(node) if self._view.is_python else node.text

    @cached_property
    def _call(self) -> Call | None:
        """The node itself or the call that it is passed to, also through a variable."""
        calls = self._view.calls
        return next((calls[one] for one in self._view.onward(self._node) if one in calls), None)

    @property
    def code(self) -> str:
        return self._written(self._node)

    @property
    def value(self) -> str:
        """What a setting is given, through variables."""
        return self._written(self._value and self._view.value_of(self._value))

    @property
    def siblings(self) -> str:
        """The call, object or module in which a setting stands."""
        return self._written(next(iter(self._view.ancestors(self._node)), None))

    @property
    def statement(self) -> str:
        around = (self._node, *self._view.ancestors(self._node))
        if self._view.is_python:
            return self._written(next((n for n in around if isinstance(n, ast.stmt)), None))
        ends = ("_statement", "_declaration")
        return self._written(next((n for n in around if n.kind.endswith(ends)), None))

    @cached_property
    def function(self) -> str:
        """The words of the enclosing function, or else of the file."""
        return self._view.words(self._view.function_of(self._node) or self._view.root)

    @property
    def symbol(self) -> str:
        """The enclosing function or class."""
        view = self._view
        holder = view.function_of(self._node) or variable_values_of(view).class_of(self._node)
        return view.key(holder) if holder else ""

    @property
    def callee(self) -> str:
        return (self._call.name or self._call.method) if self._call else ""

    @property
    def receiver(self) -> str:
        """What may have made the object whose method is called."""
        makers = variable_values_of(self._view).makers(self._call and self._call.receiver)
        return " ".join(sorted(makers))

    @cached_property
    def _input(self) -> Part:
        call = self._view.calls.get(self._node) if self._value is None else self._call
        if call is None or call.method in TEXT_METHODS:
            return self._node
        return next(iter(self._view.arguments(call)), self._node)

    @property
    def input(self) -> str:
        """The call's first argument and, a line each, what is assigned to the variables in it."""
        return "\n".join(map(self._written, self._view.sources(self._input, shared=True)))

    @cached_property
    def condition(self) -> str:
        """The tests that it stands under, with `except` for a handler."""
        around = list(self._view.ancestors(self._node))
        if self._view.is_python:
            tests = [
                condition
                for condition in self._view.conditions(self._node)
                if not is_main_guard(condition)
            ]
            tests += [outer.pattern for outer in around if isinstance(outer, ast.match_case)]
            is_handler = any(isinstance(outer, ast.ExceptHandler) for outer in around)
        else:
            tests = [outer.children[0] for outer in around if outer.kind in _BRANCHES]
            is_handler = any(outer.kind == "catch_clause" for outer in around)
        return " ".join([*map(self._written, tests), *["except"] * is_handler])

    @property
    def traits(self) -> str:
        """Of the input: `constant`, so but for `quoted` words, `configured`, and so on."""
        view, given = self._view, self._input
        parts = (part for source in view.sources(given) for part in view.subtree(source))
        traits = {
            "given": any(map(self._is_given, parts)),
            "constant": view.is_python and is_constant_text(view, given),
            "quoted": view.is_python and is_constant_text(view, given, ("quote", "join")),
            "formatted": view.is_python and is_formatted(view, given),
            "configured": view.is_constant(given),
        }
        return " ".join(name for name, holds in traits.items() if holds)

    def _is_given(self, name: Part) -> bool:
        """It is a parameter, or a name that nothing in the file binds."""
        origin = self._view.origin(name)
        return bool(origin and not origin.values and not self._view.name_of(name))
