"""Variables and control flow, while a function's def-use graph is being built."""

from collections.abc import Sequence

from msgspec import Struct, field

from lobbi_hooks.analysis.dataflow.terms import Guard, Guarded, Join, Term, Variable


class Cell(Struct, eq=False):
    """One variable, as the functions that share it see it."""

    assigned: list[Term] = []
    shared: Join = field(default_factory=Join)
    ever: Join = field(default_factory=Join)
    last: Term | None = None
    may_be_filled: bool = False
    """It was given a new collection or object, which a call may add to."""


class State(Struct, eq=False):
    definitions: dict[str, Term] = {}
    guard: Guard | None = None
    is_live: bool = True

    def given(self, test: Term, outcome: bool) -> "State":
        return State(dict(self.definitions), Guard(self.guard, test, outcome), self.is_live)

    def copy(self) -> "State":
        return State(dict(self.definitions), self.guard, self.is_live)


class Capture(Struct, eq=False):
    """A scope as it was when an inner function was defined."""

    scope: "Scope"
    definitions: dict[str, Term]
    guard: Guard | None


class Scope:
    def __init__(self, outer: Capture | None) -> None:
        self.state = State(guard=outer.guard if outer else None)
        self.cells: dict[str, Cell] = {}
        self._outer = outer
        self._module: Scope = outer.scope._module if outer else self
        self.shared: list[str] = []
        self._captured: dict[str, tuple[Cell, Term]] = {}

    def capture(self) -> Capture:
        return Capture(self, self.state.definitions.copy(), self.state.guard)

    def read(self, name: str) -> Variable:
        definition = self.state.definitions.get(name)
        if name in self.cells:
            cell = self.cells[name]
            return Variable(name, definition or cell.ever, cell.shared)
        return Variable(name, definition, Join()) if definition else self._outer_variable(name)

    def _outer_variable(self, name: str) -> Variable:
        cell, captured = self._from_outside(name)
        return Variable(name, captured, cell.shared)

    def cell(self, name: str) -> Cell:
        return self.cells.get(name) or self._from_outside(name)[0]

    def _from_outside(self, name: str) -> tuple[Cell, Term]:
        """An inner function sees the value at its definition, and every later one."""
        if name not in self._captured:
            scope = self
            known: dict[str, Term] = {}
            while (outer := scope._outer) and name not in scope.cells:
                scope, known = outer.scope, outer.definitions
            cell = scope.cells.setdefault(name, Cell())
            captured: Term = cell.ever
            if (then := known.get(name)) and cell.last:
                start = cell.assigned.index(then) if then in cell.assigned else len(cell.assigned)
                later = dict.fromkeys([then, *cell.assigned[start:], cell.last])
                captured = Join(list(later))
            self._captured[name] = cell, captured
        return self._captured[name]

    def assign(self, name: str, value: Term, *, is_shared: bool = False) -> None:
        if is_shared and self._outer and name not in self.cells:
            self.share(name, Guarded(value, self.state.guard))
        else:
            cell = self.cells.setdefault(name, Cell())
            cell.assigned.append(value)
            cell.ever.parts.append(value)
        self.state.definitions[name] = value

    def share(self, name: str, value: Term) -> None:
        cell = self.cell(name)
        self._module.shared += [name] * (self._module.cells.get(name) is cell)
        cell.shared.parts.append(value)
        cell.ever.parts.append(value)

    def close(self) -> None:
        for name, cell in self.cells.items():
            cell.last = self.state.definitions.get(name)
            if cell.last and cell.last not in cell.assigned[-1:]:
                cell.ever.parts.append(cell.last)

    def join(self, ends: Sequence[State], base: Guard | None) -> None:
        """Go on from where several ways meet. `base` held where they parted."""
        live = [end for end in ends if end.is_live]
        if len(live) < 2:
            self.state = (live or ends)[0]
            return
        first, *others = (end.definitions for end in live)
        changed = dict.fromkeys(
            name
            for other in others
            for name in (*first, *other)
            if first.get(name) is not other.get(name)
        )
        definitions = dict(first)
        for name in changed:
            unset = None if name in self.cells else self._outer_variable(name)
            values = ((end.definitions.get(name) or unset, end.guard) for end in live)
            definitions[name] = Join([Guarded(term, guard, base) for term, guard in values if term])
        self.state = State(definitions, Guard(base, ways=tuple(end.guard for end in live)))
