"""What a loop repeats, and over how much data, asked in the same way in Python and in JS/TS."""

import re
from abc import abstractmethod

from lobbi_hooks.languages.sizes import SizedLoop, Sizes
from lobbi_hooks.languages.syntax_view import Call, Part, root_of
from lobbi_hooks.models.loader import vocabulary


class Iteration(Sizes):
    @abstractmethod
    def sides(self, node: Part) -> tuple[Part, Part] | None:
        """Of a test for equality."""

    @abstractmethod
    def statement_of(self, node: Part) -> Part: ...

    @abstractmethod
    def awaiting(self, node: Part) -> Part:
        """The `await` of it, if there is one; else itself."""

    @abstractmethod
    def waits(self, loop: SizedLoop) -> bool:
        """A turn may await something before the next one starts."""

    @abstractmethod
    def is_iterated(self, node: Part) -> bool:
        """A `for` goes through it."""

    @abstractmethod
    def is_measured(self, node: Part) -> bool:
        """Only its length is asked for, or whether it is empty."""

    @abstractmethod
    def is_counter(self, node: Part) -> bool:
        """It is the position that a loop has reached."""

    @abstractmethod
    def is_written_to(self, node: Part) -> bool:
        """It is an attribute or an item that is assigned or deleted."""

    def draws(self, loop: SizedLoop) -> bool:
        """Each turn makes an element of an interface, which costs more than a look-up."""
        return False

    def is_in(self, loop: SizedLoop, node: Part) -> bool:
        return node in loop.parts or not loop.parts.isdisjoint(self.code.ancestors(node))

    def depends_on(self, loop: SizedLoop, expression: Part) -> bool:
        """It names a variable that the loop binds or assigns."""
        own = self.code.subtree(expression)
        binders = (binder for name in own for binder in self._binders(name))
        return any(binder not in own and self.is_in(loop, binder) for binder in binders)

    def is_item_of(self, loop: SizedLoop, target: Part) -> bool:
        """It is the loop's own variable, or a part of something that each turn binds."""
        if self.code.origin(target) is None:
            return self.depends_on(loop, target)
        return self.code.written(target) in map(self.code.written, loop.variables)

    def is_changed_in(self, loop: SizedLoop, expression: Part) -> bool:
        """The loop may change what it reads, by a store, a method or a call that is given it."""
        code = self.code
        skipped = {*code.subtree(expression), *code.ancestors(expression)}
        inside = (node for part in loop.parts for node in code.subtree(part) if node not in skipped)
        touched = {self.chain(part) for inner in inside for part in self._touched_by(inner)} - {""}
        return any(_overlap(one, other) for one in self._chains(expression) for other in touched)

    def _touched_by(self, node: Part) -> list[Part]:
        call = self.code.calls.get(node)
        if call is None:
            return [node] if self.is_written_to(node) else []
        return [] if is_pure_call(call) else [call.receiver, *self.code.arguments(call)]

    def chain(self, node: Part | None) -> str:
        """The variable and attributes that it starts with: `a.b` of `a.b[0].c` or `a.b.c()`."""
        start, *rest = re.split(r"([(\[])", self.code.written(node), maxsplit=1)
        return start.rpartition(".")[0] if rest and rest[0] == "(" else start

    def _chains(self, expression: Part) -> set[str]:
        code = self.code
        own = code.subtree(expression)
        roots = {code.written(n) for n in own if (o := code.origin(n)) and o.kind != "import"}
        methods = {code.written(call.node)[:-2] for call in code.calls_in(expression)}
        chains = {self.chain(node) for node in own if code.written(node) not in methods}
        longest = {a for a in chains if not any(b.startswith(f"{a}.") for b in chains)}
        return {one for one in longest if root_of(one) in roots}

    def is_pure(self, expression: Part, *, but_for: Part | None = None) -> bool:
        calls = self.code.calls_in(expression)
        return all(is_pure_call(call) or call.node is but_for for call in calls)

    def is_conditional(self, loop: SizedLoop, node: Part) -> bool:
        return any(self.is_in(loop, test) for test in self.code.conditions(node))

    def loop_repeating(self, work: Part) -> SizedLoop | None:
        """The loop over a collection whose every turn gets the same result from it."""
        for loop in self.loops(work):
            if self.depends_on(loop, work) or self._is_rare(loop, work):
                return None
            if not self.is_pure(work, but_for=work) or self.is_changed_in(loop, work):
                return None
            if loop.source and self.is_long(loop):
                return loop
        return None

    def _is_rare(self, loop: SizedLoop, work: Part) -> bool:
        """It is done for the one item that matches, or only until its result is kept."""
        code = self.code
        kept = {code.written(store.target) for store in code.stores_of.get(work, ())} - {""}
        tests = [t for t in code.conditions(work) if self.is_in(loop, t)]
        parts = [
            node for test in tests if work not in code.subtree(test) for node in code.subtree(test)
        ]
        return any(code.written(part) in kept or self._picks_one(part) for part in parts)

    def _picks_one(self, test: Part) -> bool:
        names = [self.code.written(side).rpartition(".")[2] for side in self.sides(test) or ()]
        return bool(names) and all(name and not name.isupper() for name in names)


def is_pure_call(call: Call) -> bool:
    """`set` makes a collection as a function, and changes one as a method."""
    return call.method in vocabulary().pure_calls and not (call.method == "set" and call.receiver)


def _overlap(one: str, other: str) -> bool:
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")
