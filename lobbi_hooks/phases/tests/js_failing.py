"""Whether a script's test may fail through the helpers that it calls."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.javascript.modules import JS_FACTS
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.javascript.naming import symbol_of
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.tests.critical import name_words
from lobbi_hooks.phases.tests.js_bodies import JS_BODIES, JsBody, Use
from lobbi_hooks.project.project import Project

JS_SUITE_FACTS = (*JS_FACTS, JS_BODIES)

_UNSEEN = Symbol("", "")
"""Stands for code that cannot be read and may check something."""
_SUPPORT = frozenset({"test", "tests", "testing", "helpers", "support", "fixtures"})
# Their functions are well known, and those that check are recognised by name.
_KNOWN = ("@testing-library/", "@angular/", "@nestjs/", "@vue/", "@playwright/", "react", "test:")


class JsFailing:
    def __init__(self, project: Project) -> None:
        self._role = project.role
        self._symbols = project.once(JsSymbols)
        self._bodies = project.facts(JS_BODIES)
        self._methods: dict[str, list[Symbol]] = defaultdict(list)
        for path, bodies in self._bodies.items():
            for key in bodies.functions if project.role(path) is Role.TEST else ():
                self._methods[symbol_of(key).rpartition(".")[2]].append(Symbol(path, key))

    def may_fail(self, path: str, uses: Iterable[Use]) -> bool:
        starts = (symbol for use in uses for symbol in self._meant(path, use))
        return any(
            symbol == _UNSEEN or ((body := self._body(symbol)) and body.asserts)
            for symbol in reachable(starts, self._used_by)
        )

    def _body(self, function: Symbol) -> JsBody | None:
        bodies = self._bodies.get(function.path)
        return bodies.functions.get(function.name) if bodies else None

    def _used_by(self, function: Symbol) -> Iterator[Symbol]:
        for use in body.uses if (body := self._body(function)) else ():
            yield from self._meant(function.path, use)

    def _meant(self, path: str, use: Use) -> Iterator[Symbol]:
        symbol = self._symbols.resolve(path, use.reference)
        if symbol and self._symbols.definition(symbol):
            yield from filter(None, [self._symbols.function(path, use.reference)])
        elif use.is_run:
            yield from self._undefined(symbol, use)

    def _undefined(self, symbol: Symbol | None, use: Use) -> Iterator[Symbol]:
        """A call of a library's function, of a variable, or of what cannot be found."""
        is_method = "." in use.reference.rpartition(":")[2] or not use.reference
        is_ours = symbol is None or (symbol.path and self._role(symbol.path) is Role.TEST)
        if is_ours and not is_method:
            yield _UNSEEN
        elif is_ours or (symbol and ":" not in symbol.name and not symbol.path):
            # An object of unknown make, or a global that a set-up file may define.
            yield from self._methods.get(use.name, ())
        if symbol and symbol.path and not is_ours:
            return
        module = symbol.name.rpartition(":")[0] + ":" if symbol and not symbol.path else ""
        is_support = not module.startswith(_KNOWN) and _SUPPORT.intersection(name_words(module))
        if is_support or (
            use.name != "require"
            and re.search(vocabulary().may_assert, "_".join(name_words(use.name)))
        ):
            yield _UNSEEN
