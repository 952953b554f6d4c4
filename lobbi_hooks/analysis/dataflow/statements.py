"""Building a def-use graph: branches, loops and the ways out of a function."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from lobbi_hooks.analysis.dataflow.scopes import Capture, Scope, State
from lobbi_hooks.analysis.dataflow.terms import (
    ITEM,
    NOTHING,
    Conditional,
    DefUseGraph,
    Function,
    Get,
    Guard,
    Guarded,
    Join,
    Pack,
    Site,
    Term,
)
from lobbi_hooks.languages import ir

_FOREVER = ir.Constant(True)


class Statements(ABC):
    def __init__(self, function: Function, outer: Capture | None) -> None:
        self.function = function
        self.flow = DefUseGraph()
        self.scope = Scope(outer)
        self.yielded = Pack([])
        self._jumps: list[dict[str, list[State]]] = []
        """For each loop around, where it is left by `break` and by `continue`."""

    @abstractmethod
    def term(self, node: ir.Node) -> Term: ...

    @abstractmethod
    def bind(self, target: ir.Node, value: Term) -> None: ...

    def guarded(self, term: Term) -> Guarded:
        return Guarded(term, self.scope.state.guard)

    def assume(self, test: Term, outcome: bool | None) -> None:
        self.scope.state.guard = Guard(self.scope.state.guard, test, outcome)

    def block(self, nodes: Sequence[ir.Node]) -> Term:
        """Its value is that of the last node."""
        term: Term = NOTHING
        for node in nodes:
            term = self.term(node)
            if isinstance(node, ir.Call):
                self.assume(term, None)
        if isinstance(term, Site):
            term.is_last = True
        return term

    def branch(self, node: ir.Branch) -> Term:
        test, start = self.term(node.test), self.scope.state
        ends, values = [], Conditional()
        for outcome, block in ((True, node.then), (False, node.otherwise)):
            self.scope.state = start.given(test, outcome)
            taken = self.scope.state.guard
            values.parts.append(Guarded(self.block(block), taken, start.guard))
            ends.append(self.scope.state)
        self.scope.join(ends, start.guard)
        return values

    def attempt(self, node: ir.Attempt) -> Term:
        start = self.scope.state.copy()
        self.block(node.body)
        ends = [self.scope.state]
        for handler in node.handlers:
            # The body may have stopped anywhere, so none of its guards hold.
            self.scope.join(
                [start.copy(), State(dict(ends[0].definitions), start.guard)], start.guard
            )
            self.block(handler)
            ends.append(self.scope.state)
        self.scope.join(ends, start.guard)
        return NOTHING

    def loop(self, node: ir.Loop) -> Term:
        source = self.term(node.source) if node.target else None
        before = self.scope.state
        heads = {name: Join([term]) for name, term in before.definitions.items()}
        self.scope.state = State(dict(heads), before.guard, before.is_live)
        if node.target and source:
            self.bind(node.target, Get(source, ITEM, self.function.path, node.line))
        else:
            self.assume(self.term(node.source), True)
        self._jumps.append({"break": [], "continue": []})
        self.block(node.body)
        jumps = self._jumps.pop()
        again = [state for state in (self.scope.state, *jumps["continue"]) if state.is_live]
        ends = [*again, *jumps["break"]]
        for name, head in heads.items():
            changed = (state for state in again if state.definitions[name] is not head)
            head.parts += (
                Guarded(state.definitions[name], state.guard, before.guard) for state in changed
            )
            for end in ends if len(head.parts) == 1 else ():
                if end.definitions[name] is head:
                    end.definitions[name] = head.parts[0]
        if node.source == _FOREVER and jumps["break"]:
            self.scope.join(jumps["break"], before.guard)
        else:
            self.scope.join([before, *ends], before.guard)
            ways = tuple(end.guard for end in ends) or (before.guard,)
            self.scope.state.guard = Guard(before.guard, ways=ways, is_of_loop=True)
        return NOTHING

    def comprehension(self, node: ir.Collect) -> Term:
        outer, self.yielded = self.yielded, Pack([])
        before = self.scope.state.copy()
        self.loop(node.loop)
        self.scope.state.guard = before.guard
        for own in ir.parts_in((node.loop.target or ir.OPAQUE,), ir.Local):
            if own.name in before.definitions:
                self.scope.state.definitions[own.name] = before.definitions[own.name]
        collected, self.yielded = self.yielded, outer
        return collected

    def leave(self, node: ir.Leave) -> Term:
        value, state = self.term(node.value), self.scope.state
        if state.is_live and node.how == "return":
            self.flow.exits.append(self.guarded(value))
            for route in self.function.responds_to if node.line else ():
                callee, lines = Get(route.callee, ir.RETURN), (node.line, node.line)
                site = Site(self.function, callee, [value], state.guard, lines, 0, route.keywords)
                self.flow.sites.append(site)
        elif state.is_live and self._jumps and node.how in self._jumps[-1]:
            self._jumps[-1][node.how].append(state.copy())
        state.is_live = False
        return NOTHING
