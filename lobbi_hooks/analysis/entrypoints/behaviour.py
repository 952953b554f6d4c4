"""Function summaries for authorization: what a function checks, queries and changes."""

from collections.abc import Iterator
from functools import cached_property, partial

from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow import terms, values
from lobbi_hooks.analysis.dataflow.call_graph import is_super, method_around
from lobbi_hooks.analysis.dataflow.solver import Solver
from lobbi_hooks.analysis.dataflow.terms import Function, Parameter, Site, Term
from lobbi_hooks.analysis.dataflow.values import Kind
from lobbi_hooks.analysis.entrypoints import labels
from lobbi_hooks.analysis.entrypoints.gates import Gates, passes_on, refuses
from lobbi_hooks.analysis.entrypoints.labels import (
    CHOSEN,
    HOLDER,
    MINE,
    OF_USER,
    ROW,
    USER,
    Labels,
    given_to,
)
from lobbi_hooks.analysis.entrypoints.records import (
    LOGIN,
    Behaviour,
    Guard,
    Lookup,
    is_named,
)
from lobbi_hooks.models.index import without_calls
from lobbi_hooks.models.schema import CallRow

_DEEPEST = 4
_VERDICTS = USER | labels.RIGHT | labels.OWNS | labels.SIGNED
_MARKS = ("identity", "none")
_NO_MODELS = ("objects", "query", "session", "db", "manager", "this", "self", "super")


class Frames:
    """Each function is summarised once for each way in which its arguments are labelled."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self._frames: dict[tuple[Function, tuple[int, ...]], Frame] = {}
        self._callees: dict[Term, list[values.Atom]] = {}

    def frame(self, function: Function, given: dict[Parameter, int], depth: int) -> "Frame":
        key = function, (bool(depth), *given.values())
        if key not in self._frames:
            self._frames[key] = Frame(self, function, given, depth)
        return self._frames[key]

    def atoms(self, term: Term) -> list[values.Atom]:
        """What may be called or applied. It searches no callers, and follows no call's result."""
        if term not in self._callees:
            found = self.solver.memo.solve(partial(self._value, term))
            self._callees[term] = [atom for atom in found if not atom.under]
        return self._callees[term]

    def _value(self, term: Term) -> values.Value:
        solver, term = self.solver, terms.definition_of(term)
        if isinstance(term, terms.Get):
            owner = terms.definition_of(term.owner)
            # An object of functions holds more than a value can.
            entries = owner.entries if isinstance(owner, terms.Pack) else []
            own = next((one for keys, one in entries if keys == (term.key,)), None)
            value = self._value(own) if own else solver.get(self._value(owner), term.key)
        elif isinstance(term, Site) and is_super(term):
            made = method_around(term.function).owner
            value = {values.Atom(Kind.ANY_INSTANCE, made, "super"): values.NOWHERE} if made else {}
        elif isinstance(term, Site) and term.function.outer:
            value = solver.instances(self._value(term.callee))
        elif isinstance(term, terms.Join | terms.Variable | terms.Choice):
            typed = (
                one for one in labels.parts_of(term) if isinstance(one, terms.Typed | Function)
            )
            is_global = not any(
                isinstance(one, Site) and one.function.outer for one in labels.written_in(term, 2)
            )
            value = solver.value(term) if is_global else solver.all_of([*typed])
        else:
            value = solver.value(term)
        return solver.graph.objects(value, searches=False)

    def row(self, atom: values.Atom, site: Site | None = None) -> CallRow | None:
        """The model that speaks of a guard."""
        program = self.solver.program
        if isinstance(atom.root, Function) and program.own_rows.by_name:
            rows = [r for path in program.access_paths(atom.root) for r in program.own_rows[path]]
        else:
            rows = [*program.models.guards[without_calls(values.access_path(atom))]]
        holds = self.solver.library.is_written_so
        return next((one for one in rows if one.guard and (not site or holds(one, site))), None)


class Frame(Labels):
    def __init__(
        self, frames: Frames, function: Function, given: dict[Parameter, int], depth: int
    ) -> None:
        super().__init__(given)
        self._frames = frames
        self._function = function
        self._depth = depth
        self._gates = [Gates(one, self) for one in function.within()]
        self._sites = [site for one in function.within() for site in one.flow.sites]
        self._called: dict[Site, list[Frame]] = {}
        self._behaviour: Behaviour | None = None

    def _kind(self, site: Site) -> str:
        """By the models."""
        is_likely = not site.receiver or site.name in self._frames.solver.models.guards.by_name
        if not is_likely and not self._frames.solver.program.own_rows.by_name:
            return ""
        rows = (self._frames.row(atom, site) for atom in self._frames.atoms(site.callee))
        return next((row.guard or "" for row in rows if row), "")

    def _callees(self, site: Site) -> list["Frame"]:
        if site not in self._called:
            self._called[site] = []
            if self._is_worth_following(site):
                atoms = [one for one in self._frames.atoms(site.callee) if _is_function(one)]
                self._called[site] = [self._entered(site, one) for one in atoms[:2]]
        return self._called[site]

    def _is_worth_following(self, site: Site) -> bool:
        if self._depth >= _DEEPEST or site.is_store:
            return False
        given = self.of_all([*given_to(site), *filter(None, [site.receiver])])
        is_bare = not site.receiver and all(
            isinstance(one, terms.Literal) for one in given_to(site)
        )
        wanted = HOLDER | OF_USER | labels.CREDENTIAL | (CHOSEN if self._depth < 2 else 0)
        return bool(given & wanted) or is_bare or not self._depth

    def _entered(self, site: Site, atom: values.Atom) -> "Frame":
        function = atom.root
        assert isinstance(function, Function)
        parameters = function.flow.parameters
        bound = [site.receiver or terms.NOTHING] * bool(function.receiver)
        passed = dict(zip(parameters, [*bound, *site.arguments], strict=False)) | site.keywords
        given = {one: self.of(passed.get(name, terms.NOTHING)) for name, one in parameters.items()}
        if function.receiver and site.receiver and is_super(site.receiver):
            given[parameters[function.receiver]] = labels.REQUEST
        return self._frames.frame(function, given, self._depth + 1)

    def _of_call(self, site: Site) -> int | None:
        if self._kind(site) in ("identity", LOGIN):
            return USER
        if (model := self._model(site)) is not None:
            given = self._given_to_query(site)
            if given & CHOSEN:
                return ROW | MINE * bool(given & OF_USER)
            if given & (OF_USER | labels.CREDENTIAL):
                return USER if is_named("user_model", model) else MINE
        found = 0
        for callee in self._callees(site):
            found |= callee.returns
        return found or None

    @cached_property
    def returns(self) -> int:
        """A function that returns true or false returns what it tested."""
        self.__dict__["returns"] = 0  # it may call itself
        exits = self._function.flow.exits
        label = self.of_all(exits)
        if any(isinstance(one.term, terms.Literal) and one.term.value is not None for one in exits):
            for *_, tested in self._gates[0].conditions:
                label |= tested & _VERDICTS
        return label

    def _given_to_query(self, site: Site) -> int:
        """Along a chain such as `user.orders.filter(id=id).first()`."""
        owner = self.of(site.receiver) & (OF_USER | ROW) if site.receiver else 0
        return self.of_all(given_to(site)) & ~HOLDER | owner

    def _model(self, site: Site) -> str | None:
        """None if it is no query; empty for one that names no model."""
        if not is_named("query", site.name):
            return None
        link: Term | None = site
        spelled = [one for one in terms.spellings_of(site.callee) if "." in one]
        names = [name for one in spelled for name in one.split(".")[:-1] if "()" not in name]
        while isinstance(link, Site):
            first = link.arguments[0] if link.arguments else None
            first = terms.definition_of(first) if first else None
            if isinstance(first, terms.Name | terms.Get) and not self.of(first):
                is_table = link.name in ("from", "delete", "update")
                names[:0] = (one for one in terms.names_of(first) if one[:1].isupper() or is_table)
                if is_table and names:
                    return names[0]
            link = terms.definition_of(link.receiver) if link.receiver else None
        if found := next((one for one in names if one[:1].isupper() and not one.isupper()), None):
            return found
        if is_named("raw_query", site.name):
            return "" if site.receiver and not self.of(site.receiver) & labels.REQUEST else None
        is_keyed = site.keywords or any(isinstance(one, terms.Pack) for one in site.arguments[:1])
        is_query = (is_keyed or site.name.startswith("findBy")) and site.name != "get"
        own = [
            name for one in spelled[:1] for name in one.split(".")[:-1] if name not in _NO_MODELS
        ]
        # As `prisma.order`, `user.orders` and `this.orderRepository`.
        is_member = len(own) > 1 or any(one.startswith(("this.", "self.")) for one in spelled)
        tables = [one for one in own if not one.endswith("()")]
        return tables[-1] if is_query and is_member and tables else None

    def _lookup(self, site: Site) -> Iterator[Lookup]:
        if (model := self._model(site)) is not None:
            given = self._given_to_query(site)
            is_chosen = self.of_all(given_to(site)) & labels.INPUT
            is_by_id = is_chosen and (not model or any(is_named("id", one) for one in _keys(site)))
            yield Lookup(model, site.lines[0], bool(is_by_id), bool(given & OF_USER))

    def _writes(self, site: Site) -> bool:
        if not is_named("write", site.name) or site.receiver is None or site.is_store:
            return False
        if not (site.arguments and is_named("ambiguous_write", site.name)):
            return True
        spelled = terms.spellings_of(site.receiver)
        is_stored = any(one[:1].isupper() or is_named("store", one) for one in spelled)
        return is_stored or bool(self.of(site.receiver) & ROW)

    def behaviour(self) -> Behaviour:
        if self._behaviour is None:
            self._behaviour = Behaviour()  # it may call itself
            self._behaviour = self._summarised()
        return self._behaviour

    def _summarised(self) -> Behaviour:
        guards = [one for gates in self._gates for one in gates.guards(is_handler=not self._depth)]
        lookups: list[Lookup] = []
        writes = any(map(self._writes, self._sites))
        seen = self.of_all(one for site in self._sites for one in (site, *given_to(site)))
        seen |= self.of_all(one for gates in self._gates for _, one, *_ in gates.conditions)
        reads_user = bool((seen | self.returns) & (OF_USER | labels.SIGNED))
        for site in self._sites:
            line, kind = site.lines[0], self._kind(site)
            lookups += self._lookup(site)
            guards += [Guard(kind, site.name, "", line)] if kind and kind not in _MARKS else []
            for inner in () if kind else [one.behaviour() for one in self._callees(site)]:
                guards += (replace(one, name=site.name, line=line) for one in inner.guards)
                is_query = self._model(site) is not None
                lookups += (
                    replace(one, line=line)
                    for one in inner.lookups
                    if not is_query and (one.is_by_id or self._depth + bool(one.is_owned) == 1)
                )
                writes, reads_user = writes or inner.writes, reads_user or inner.reads_user
        # As where a token is verified in a `try`.
        if not guards and reads_user and any(map(refuses, self._sites)):
            guards.append(Guard(LOGIN, "", "", self._function.routine.line, self._has_no_tests()))
        if any(label & labels.PATH for gates in self._gates for *_, label in gates.conditions):
            guards = [replace(one, is_partial=True) for one in guards]
        return Behaviour(
            self._function.routine.line,
            tuple(dict.fromkeys(replace(one, is_inline=True) for one in guards)),
            merged(lookups),
            writes,
            reads_user,
            any(passes_on(one) and one.name == "next" for one in self._sites),
        )

    def _has_no_tests(self) -> bool:
        """A refusal follows no test, and so stands in a handler of errors."""
        return any(self._kind(one) == "identity" for one in self._sites)


def merged(lookups: list[Lookup]) -> tuple[Lookup, ...]:
    """One for each model, at its first query by id."""
    found: dict[str, Lookup] = {}
    for one in sorted(lookups, key=lambda one: not one.is_by_id):
        first = found.setdefault(one.model, one)
        found[one.model] = replace(first, is_owned=first.is_owned or one.is_owned)
    return tuple(found.values())


def _keys(site: Site) -> Iterator[str]:
    """The columns that a query names."""
    yield from site.keywords
    yield "id" * bool(site.arguments and is_named("by_id", site.name))
    for part in (one for given in given_to(site) for one in labels.written_in(given)):
        if isinstance(part, terms.Pack):
            yield from (key for keys, _ in part.entries for key in keys)
        elif isinstance(part, terms.Get):
            yield part.key


def _is_function(atom: values.Atom) -> bool:
    return atom.kind in (Kind.FUNCTION, Kind.METHOD)
