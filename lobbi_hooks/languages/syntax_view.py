"""A view of calls, settings and values that is the same for Python and JavaScript."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain, islice, takewhile
from typing import Any

from lobbi_hooks.core.finding import Evidence, Hit, Remedy
from lobbi_hooks.languages.language_adapter import (
    UNKNOWN,
    Call,
    ForLoop,
    LanguageAdapter,
    Origin,
    Part,
    Store,
)
from lobbi_hooks.models.loader import vocabulary

__all__ = ["UNKNOWN", "Call", "ForLoop", "Origin", "Part", "Store", "SyntaxView", "root_of"]

_CONFIGURATION = r"(?i)_*(\w+_|get)?(settings|config(Service)?|conf|cfg|env|dsn|(database|db)_?url)"
_PER_REQUEST = frozenset({"request", "g", "session", "current_user"})
_DEEPEST = 6
_MOST_SOURCES = 40


class SyntaxView(LanguageAdapter):
    """What follows from the primitives, whichever language gives them."""

    def __init__(self, parsed: Any) -> None:
        self.root: Part = parsed.tree.root
        self.parsed = parsed
        self.path: str = parsed.path
        self.text: str = parsed.text
        self._mentions: dict[Part, tuple[dict[str, int], dict[Part, int]]] = {}
        self._constants: dict[tuple[Part, Part | None, int], bool] = {}

    def varies_in(self, loop: Part, node: Part) -> bool:
        """It names a variable that the loop binds."""
        inside = set(self.subtree(loop))
        origins = filter(None, map(self.origin, self.subtree(node)))
        return any(
            origin.owner in inside or not inside.isdisjoint(origin.values) for origin in origins
        )

    def fills(self, store: Store) -> bool:
        """It assigns only what has no value yet, as `??=` and `x = x or ...` do."""
        target = self.written(store.target)
        operators = getattr(store.node, "tokens", ())
        is_repeated = target in map(self.written, self.subtree(store.value)[:3])
        return "??=" in operators or "||=" in operators or is_repeated

    def hit(self, node: Part, message: str, remedy: Remedy, **ratings: Any) -> Hit:
        hit: Hit = self.parsed.hit(node, message, remedy=remedy, **ratings)
        return hit

    def evidence(self, node: Part, note: str) -> Evidence:
        evidence: Evidence = self.parsed.evidence(node, note)
        return evidence

    def calls_to(self, names: Collection[str]) -> list[Call]:
        return [call for call in self.calls.values() if call.name in names]

    def calls_of(self, methods: Collection[str]) -> list[Call]:
        return [call for call in self.calls.values() if call.method in methods]

    def calls_in(self, node: Part) -> list[Call]:
        return [self.calls[inner] for inner in self.subtree(node) if inner in self.calls]

    def callers(self, function: Part) -> list[Call]:
        """Its calls in this file."""
        name = self.key(function).rpartition(".")[2]
        return [call for call in self.calls_of([name]) if self.callee(call) is function]

    def callee(self, call: Call) -> Part | None:
        """The function of this file that a call runs."""
        if self.written(call.receiver) in ("self", "cls"):
            caller = self.function_of(call.node)
            owner = self.key(caller).rpartition(".")[0] if caller else ""
            return self._by_key.get(f"{owner}.{call.method}")
        is_own = call.name.startswith(("@.", ":"))
        return self._by_key.get(call.name.lstrip("@.:").replace("()", "")) if is_own else None

    @cached_property
    def _by_key(self) -> dict[str, Part]:
        return {self.key(function): function for function in self.functions}

    def argument(self, call: Call, position: int | None, *names: str) -> Part | None:
        options, given = self.options(call), self.positional(call)
        named = next((options[name] for name in names if name in options), None)
        is_given = position is not None and position < len(given)
        return given[position or 0] if named is None and is_given else named

    def arguments(self, call: Call) -> list[Part]:
        return [*self.positional(call), *self.options(call).values()]

    def value_of(self, node: Part) -> Part:
        """The expression behind a variable that is assigned once."""
        for _ in range(_DEEPEST):
            origin = self.origin(node)
            if origin is None or not origin.is_plain or not origin.values:
                break
            node = origin.values[0]
        return node

    def number(self, node: Part | None) -> int | None:
        value = self.literal(node)
        return value if type(value) is int else None

    def words(self, *nodes: Part) -> str:
        """Every name and text within them, for a pattern to search. It must not be cached."""
        return " ".join(filter(None, map(self.word, chain(*map(self.subtree, nodes)))))

    def texts(self, node: Part) -> str:
        """The strings that go into it, also through variables. It must not be cached."""
        parts = (
            part for source in self.sources(node, shared=True) for part in self.subtree(source)
        )
        return " ".join(self.word(part) for part in parts if self.is_text(part))

    def root_origin(self, node: Part) -> Origin | None:
        """That of `a` in `a.b[c]`."""
        return next(filter(None, map(self.origin, self.subtree(node))), None)

    def is_named_before(self, name: str, node: Part) -> bool:
        """The node's function mentions the name above it."""
        function = self.function_of(node)
        if function not in self._mentions:
            backward = self.subtree(function)[:0:-1]
            places = range(len(backward))[::-1]
            firsts = dict(zip(map(self.word, backward), places, strict=True))
            self._mentions[function] = firsts, dict(zip(backward, places, strict=True))
        firsts, place_of = self._mentions[function]
        return firsts.get(name, len(place_of)) < place_of[node]

    def sources(self, node: Part, *, shared: bool = False) -> list[Part]:
        """It, and all that is assigned to the locals in it or, if asked, to any variable."""
        found, kinds = [node], ("local", "global") if shared else ("local",)
        for part in islice(found, _MOST_SOURCES):
            for origin in filter(None, map(self.origin, self.subtree(part))):
                found += [
                    value for value in origin.values if origin.kind in kinds and value not in found
                ]
        return found

    def is_constant(self, node: Part, *, but_for: Part | None = None, depth: int = 0) -> bool:
        """It is the same at each call, or would be if the parameters of `but_for` were."""
        if (key := (node, but_for, depth)) not in self._constants:
            self._constants[key] = self._is_constant(*key)
        return self._constants[key]

    def _is_constant(self, node: Part, but_for: Part | None, depth: int) -> bool:
        settled: set[Part] = set()
        for part in self.subtree(node):
            if part in settled:
                continue
            call, origin = self.calls.get(part), self.origin(part)
            if call and not self._is_steady(call):
                return False
            if self._is_setting(part):
                settled.update(self.subtree(part))
            elif origin and not self._is_fixed(part, origin, but_for, depth):
                return False
        return True

    def _is_setting(self, part: Part) -> bool:
        """Such as `self.LIMIT` or `request.app.config`."""
        owner, _, last = self.written(part).rpartition(".")
        if owner in ("self", "cls", "this"):
            return last.isupper() or last in ("settings", "configService")
        return last == "settings" or (owner.endswith("app") and last == "config")

    def _is_steady(self, call: Call) -> bool:
        owner = self.written(call.receiver).rpartition(".")[2]
        is_look_up = owner == "environ" or re.fullmatch(_CONFIGURATION, owner or call.method)
        return call.method in vocabulary().steady_calls or bool(is_look_up)

    def _is_fixed(self, name: Part, origin: Origin, but_for: Part | None, depth: int) -> bool:
        if origin.kind == "parameter":
            return origin.owner is but_for and self.word(name) not in ("self", "cls", "this")
        if origin.kind != "local":
            return origin.is_plain and self.word(name) not in _PER_REQUEST
        return (
            origin.is_plain
            and depth < _DEEPEST
            and not self.is_changed(name)
            and all(
                self.is_constant(value, but_for=but_for, depth=depth + 1) for value in origin.values
            )
        )

    def is_changed(self, name: Part) -> bool:
        """The file adds to, or takes from, a collection of this name."""
        return self.word(name) in self._changed

    @cached_property
    def _changed(self) -> set[str]:
        methods = {"append", "extend", "insert", "add", "update", "pop", "remove", "clear", "push"}
        methods |= {"setdefault", "unshift", "shift", "splice", "set", "delete", "discard"}
        chains = [self.written(call.receiver) for call in self.calls_of(methods)]
        chains += [
            target
            for store in self.stores
            if not (target := self.written(store.target)).isidentifier()
        ]
        return set(map(root_of, chains))

    @cached_property
    def stores_of(self) -> dict[Part, list[Store]]:
        """By the value that is stored."""
        found = defaultdict(list)
        for store in self.stores:
            found[store.value].append(store)
        return dict(found)

    def onward(
        self, node: Part, *, whole: bool = False, through: Collection[str] = ()
    ) -> Iterator[Part]:
        """Each expression that its value is or goes into, through the function's variables.

        With `whole`, the value is not followed into the result of a call, but for those named.
        """
        waiting, seen = [node], {node}
        for start in waiting:
            for part in self._around(start):
                call = self.calls.get(part) if whole and part is not node else None
                if call and call.method not in through:
                    break
                yield part
                targets = [store.target for store in self.stores_of.get(part, ())]
                targets += [call.receiver] if call and call.method in ("append", "push") else []
                new = [
                    use
                    for target in targets
                    if target
                    for use in self.uses(target)
                    if use not in seen
                ]
                waiting += new
                seen.update(new)

    def _around(self, node: Part) -> Iterator[Part]:
        function = self.function_of(node)
        return takewhile(lambda part: part is not function, (node, *self.ancestors(node)))


def root_of(written: str) -> str:
    """`a` of `a.b().c`."""
    return written.partition(".")[0].partition("(")[0].partition("[")[0]
