"""Taint analysis: for each sink in a file, where its input comes from."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow import terms, values
from lobbi_hooks.analysis.dataflow.call_graph import Edge
from lobbi_hooks.analysis.dataflow.contexts import from_context
from lobbi_hooks.analysis.dataflow.middleware import Middleware
from lobbi_hooks.analysis.dataflow.origins import HTML, SPREADING, Column, Origin
from lobbi_hooks.analysis.dataflow.program import FlowProgram
from lobbi_hooks.analysis.dataflow.responses import (
    as_sent,
    by_its_body,
    is_reflected,
    is_sent_as_text,
    may_be_sent_as_json,
)
from lobbi_hooks.analysis.dataflow.solver import GuardedSolver, Solver
from lobbi_hooks.analysis.dataflow.sources import REQUEST, Source
from lobbi_hooks.analysis.dataflow.stored_text import StoredText
from lobbi_hooks.analysis.dataflow.terms import ENTRY, ITEM, KEYS, Class, Function, Parameter, Site
from lobbi_hooks.analysis.dataflow.values import NOWHERE, Atom, Kind, Trace, Value, merged
from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.languages.ir import TEMPLATE
from lobbi_hooks.languages.templates.views import VIEW
from lobbi_hooks.models.schema import Kind as SinkKind
from lobbi_hooks.models.schema import Sink, each

_MAY_BE_A_CLASS = r"^[A-Z]|(?i:model|class|cls|entity)$"
_NAMES_MAPPING = r"(?i)filters?|where|query|conditions?|criteria"
_NAMES_VALUE = r"(^id|Id|_id|ID)s?$|^(email|name|slug|token)$"
_IN_A_BROWSER = ("code", "redirect")
_OF_STORED_TEXT = (HTML, "url", "path", "command", "sql", "code", "template")
_READ_FILES = ("deserializer", "xml")
_MOST_ATOMS, _NEAR = 2000, 12


class Reach(Struct, frozen=True):
    site: Site
    kind: str
    row: str
    origins: tuple[Origin, ...]
    is_response: bool


def reaches_in(program: FlowProgram, path: str, words: frozenset[str]) -> tuple[list[Reach], bool]:
    """With whether the budget of steps sufficed.

    Each file has solvers of its own, so that its findings do not depend on which others were asked.
    A first search does without guards.
    """
    solver = Solver(program)
    rough, exact = Search(solver), Search(GuardedSolver(solver))
    found: list[Reach] = []
    for function in program.functions_with(path, words):
        for site in (*function.flow.sites, *function.decorations):
            if _may_be_sink(site, words, program):
                found += exact.reaches(site) if rough.may_reach(site) else ()
    return found, solver.memo.is_whole


def _may_be_sink(site: Site, words: frozenset[str], program: FlowProgram) -> bool:
    if not words.isdisjoint(terms.names_of(site.callee)):
        return True
    if words >= SPREADING and not SPREADING.isdisjoint(site.keywords):
        is_named = site.name in program.models.calls.by_name or re.search(
            _MAY_BE_A_CLASS, site.name
        )
        return bool(is_named or site.receiver is None)
    # A model's class, or what a call made of a library's function, may go by any name.
    is_made = site.name[:1].isupper() or isinstance(terms.definition_of(site.callee), Site)
    return bool(is_made and site.arguments and program.has_middleware)


class Search:
    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self._program = solver.program
        self._middleware = Middleware(solver)
        self._stored = StoredText(solver)
        self._overrides: dict[str, Function] = {}

    def reaches(self, site: Site) -> list[Reach]:
        """A search that ran out of steps may have missed a check."""
        found = self.solver.memo.solve(partial(self._reaches, site))
        if not self.solver.memo.is_spent:
            return found
        doubted = (
            (reach, tuple(replace(its, doubted=True) for its in reach.origins)) for reach in found
        )
        return [replace(reach, origins=origins) for reach, origins in doubted]

    def requests_in(self, value: Value, site: Site, kind: SinkKind) -> list[Origin]:
        """The request data that a value surely holds, as unsafe as it was sent."""
        origins = self._origins(value, Sink(kind=kind, sent_as="text"), site.function)
        return [
            origin
            for origin in origins
            if origin.source == REQUEST and not (origin.doubted or origin.numeric)
        ]

    def may_reach(self, site: Site) -> bool:
        """HTML is reported whatever it is made of, and even its safe sinks are of interest."""
        is_likely = site.is_store or not site.receiver or self.solver.library.may_be_sink(site)
        sinks = self.solver.memo.solve(partial(self._sinks, site)) if is_likely else []
        is_html = any(sink.kind == HTML and not sink.sent_as for sink, _ in sinks)
        return is_html or bool(sinks and any(reach.origins for reach in self.reaches(site)))

    def _sinks(self, site: Site) -> list[tuple[Sink, str]]:
        solver = self.solver
        places = terms.spellings_of(site.callee) or [""] if site.is_store else ()
        stored = next(filter(None, (solver.models.attributes[place] for place in places)), ())
        rows = stored if site.is_store else solver.library.rows(site)
        sinks = ((row.sink, row.origin) for row in rows if row.sink)
        return [sink for sink in sinks if not is_sent_as_text(solver.library, site, sink[0])]

    def _reaches(self, site: Site) -> list[Reach]:
        found = []
        for sink, row in self._sinks(site):
            given = merged(self._input(site, sink, selector) for selector in each(sink.at))
            given = as_sent(given) if sink.sent_as else given
            judged = by_its_body(self.solver.library, site, sink)
            origins = self._origins(self.solver.checked(given, site.guard), judged, site.function)
            if any(self.solver.library.terms(site, one) for one in each(sink.filtered_by)):
                origins = (replace(origin, doubted=True) for origin in origins)
            found.append(Reach(site, sink.kind, row, tuple(origins), bool(sink.sent_as)))
        return found

    def _input(self, site: Site, sink: Sink, selector: str) -> Value:
        """Where the whole is a sink too, a key such as `$set` counts only if the code writes it."""
        solver, (head, _, key) = self.solver, selector.rpartition(".")
        if head not in each(sink.at):
            return solver.library.select(site, selector)
        whole = solver.library.select(site, head).items()
        written = {
            atom: trace
            for atom, trace in whole
            if (atom.under[0] != ENTRY if atom.under else not solver.sources.of(atom))
        }
        return solver.get(written, ENTRY if key == ITEM else key)

    def _origins(self, value: Value, sink: Sink, home: Function) -> Iterator[Origin]:
        """A search from the sink through the callers of its function, however far they are."""
        waiting = [(atom, trace, True) for atom, trace in value.items()]
        seen: set[Atom] = set()
        for atom, trace, is_local in waiting:
            if atom in seen or len(seen) > _MOST_ATOMS or not _may_fill(atom, sink):
                continue
            seen.add(atom)
            source = self.solver.sources.of(atom)
            is_far = len(seen) > _NEAR and not is_local
            stops = self._is_judged_alone(atom, sink, home) and (trace.is_field or is_far)
            given = None if stops else self._given(atom, trace, sink, source)
            column = None
            if sink.kind in _OF_STORED_TEXT and not source:
                column, given = self._of_row(atom, trace, home, given)
            waiting += (
                (one, its, is_local and _is_own(atom)) for one, its in (given or {}).items()
            )
            origin = _origin(atom, trace, is_local=is_local and not _is_foreign(atom, home))
            if source and (given is None or source.row.source != REQUEST):
                yield from self._from_source(origin, atom, source, sink)
            elif sink.kind == HTML:
                yield from self._in_html(replace(origin, column=column), atom, given, sink)
            elif column:
                yield replace(origin, column=replace(column, kind=sink.kind), doubted=True)

    def _of_row(
        self, atom: Atom, trace: Trace, home: Function, given: Value | None
    ) -> tuple[Column | None, Value | None]:
        """The column that it is read from, or else what it is made of."""
        if (given is None or _is_own(atom)) and (column := self._stored.column(atom, trace)):
            return column, None
        is_shown = given is None and any(map(VIEW.claims, (home.path, trace.path)))
        return None, self._stored.computed(atom, trace) if is_shown else given

    def _is_judged_alone(self, atom: Atom, sink: Sink, home: Function) -> bool:
        """Its callers can only show it to be a request's, which is worth a short search."""
        owner = atom.root.function if isinstance(atom.root, Parameter) else home
        if sink.sent_as or VIEW.claims(home.path) or VIEW.claims(owner.path):
            return False
        return sink.kind == HTML and not self._program.traces_fields and not _is_own(atom)

    def _from_source(
        self, origin: Origin, atom: Atom, source: Source, sink: Sink
    ) -> Iterator[Origin]:
        if _harms(atom, source, sink) and (vetted := self._vetted(origin, atom, sink)):
            is_unlikely = sink.kind in values.kinds_of(source.row.unlikely) or may_be_sent_as_json(
                source, sink
            )
            is_unlikely |= atom.host_doubted and sink.kind in values.OF_A_HOST
            doubted = vetted.doubted or source.doubted or is_unlikely
            yield replace(vetted, source=source.row.source, row=source.row.origin, doubted=doubted)

    def _in_html(
        self, origin: Origin, atom: Atom, given: Value | None, sink: Sink
    ) -> Iterator[Origin]:
        """HTML is also reported for what is not proved safe."""
        needs_source = sink.sent_as or origin.is_misplaced
        if (needs_source and not origin.column) or (sink.formatted and not atom.formatted):
            return
        if given is None or not _is_own(atom):
            is_constant = given is not None and not any(_may_fill(one, sink) for one in given)
            declared = self._stored.declared(atom.keys[-1]) if atom.keys and atom.formatted else ""
            yield replace(
                origin, is_followed=given is not None, is_constant=is_constant, declared=declared
            )

    def _vetted(self, origin: Origin, atom: Atom, sink: Sink) -> Origin | None:
        """Behind a validator, a request has no further keys, and its values may be narrow."""
        if not isinstance(atom.root, Parameter) or sink.kind == HTML:
            return origin
        is_proved = self._middleware.validates(atom.root.function)
        if is_proved and sink.kind == "mapping":
            return None
        return origin if is_proved is False else replace(origin, doubted=True)

    def _given(self, atom: Atom, trace: Trace, sink: Sink, source: Source | None) -> Value | None:
        """What a parameter is, by its callers. None if they are not known."""
        if not isinstance(parameter := atom.root, Parameter):
            return None
        function = parameter.function
        if function.name == TEMPLATE:
            return from_context(self.solver, function, atom, trace)
        if source and source.row.source == REQUEST and self._program.is_entry_point(function):
            return None
        if parameter.name == function.receiver:
            return self._of_receiver(atom, trace, function)
        edges = self.solver.graph.callers(function)
        # A call that is a sink itself is reported there, and not again in the wrapper that it runs.
        others = [edge for edge in edges if not self._is_sink(edge.site, sink.kind)]
        others = [edge for edge in others if self._dispatches(edge, atom)]
        return merged(self._through(edge, atom, trace) for edge in others) if edges else None

    def _is_sink(self, site: Site, kind: str) -> bool:
        return any(sink.kind == kind for sink, _ in self._sinks(site))

    def _through(self, edge: Edge, atom: Atom, trace: Trace) -> Value:
        solver, site = self.solver, edge.site
        assert isinstance(atom.root, Parameter)
        name = edge.function.routine.symbol.partition("@")[0] or "a function"
        step = Evidence(site.function.path, *site.lines, f"It is passed to {name}().")
        given = solver.replayed(solver.graph.argument(edge, atom.root), atom, trace, step)
        given = solver.checked(given, site.guard)
        given = solver.checked(given, edge.within.site.guard) if edge.within else given
        # Which override `self.step()` runs is for the next caller to show, so its name goes along.
        called_on = terms.definition_of(site.receiver) if site.receiver else None
        if isinstance(called_on, Parameter) and called_on.name == called_on.function.receiver:
            key = f"{edge.function.path}:{edge.function.routine.symbol}"
            self._overrides[key] = edge.function
            own = (isinstance(one.root, Parameter) for one in given)
            marked = (
                replace(one, name=atom.name or key) if is_own else one
                for one, is_own in zip(given, own, strict=True)
            )
            return dict(zip(marked, given.values(), strict=True))
        return given

    def _dispatches(self, edge: Edge, atom: Atom) -> bool:
        """False if the receiver's class is known, and has another method in place of that one."""
        method = self._overrides.get(atom.name)
        held = self.solver.graph.receiver(edge) if method and edge.is_bound else {}
        made = [one.root for one in held if one.kind is Kind.INSTANCE and not one.under]
        homes = [
            self.solver.declaring(one, method.name)
            for one in made
            if method and isinstance(one, Class)
        ]
        return not homes or (method is not None and method.owner in homes)

    def _of_receiver(self, atom: Atom, trace: Trace, method: Function) -> Value | None:
        """A field holds what any method stores, unless callers show which instance is meant."""
        solver, made = self.solver, method.owner
        if not atom.keys or not isinstance(made, Class):
            return None
        anywhere = solver.replayed({Atom(Kind.ANY_INSTANCE, made): NOWHERE}, atom, trace)
        constructor, home = solver.graph.constructor_of(made), solver.declaring(made, atom.keys[0])
        passed = {
            one
            for one in anywhere
            if isinstance(one.root, Parameter) and one.root.function is constructor
        }
        is_given = passed or (home and atom.keys[0] in home.fields)
        edges = solver.graph.callers(method) if is_given and method is not constructor else ()
        if not edges:
            return anywhere
        later = {one: its for one, its in anywhere.items() if one not in passed}
        return merged([later, *(self._through(edge, atom, trace) for edge in edges)])


def _origin(atom: Atom, trace: Trace, *, is_local: bool) -> Origin:
    name = atom.root.name if isinstance(atom.root, Parameter) else atom.name
    flags = atom.formatted, atom.doubted, atom.numeric
    origin = Origin(atom.kind, name, atom.keys, trace, *flags, is_local=is_local)
    return replace(origin, is_misplaced=values.MISPLACED in atom.safe)


def _is_own(atom: Atom) -> bool:
    """It is `self` or `this`, or is taken from that."""
    return isinstance(atom.root, Parameter) and atom.root.name == atom.root.function.receiver


def _is_foreign(atom: Atom, home: Function | None) -> bool:
    """It is a parameter of another function, as a field may hold."""
    return isinstance(atom.root, Parameter) and not _is_own(atom) and not atom.is_in_scope(home)


def _may_fill(atom: Atom, sink: Sink) -> bool:
    """Whether it lies where the sink reads, whatever its root turns out to be."""
    if atom.kind is Kind.METHOD and sink.kind == HTML and not sink.sent_as:
        return not atom.under  # a template calls it
    if not atom.is_data or sink.kind in atom.safe:
        return False
    if atom.trails and (sink.leading or sink.kind in values.OF_A_HOST):
        return False
    if sink.kind == "mapping":
        # `copy[key] = body[key]` takes the fields one by one.
        is_listed = all(map(values.is_index, atom.under)) and ENTRY not in atom.keys[-1:] * len(
            atom.under
        )
        return not atom.formatted and (is_listed or atom.under == (KEYS,))
    if sink.kind == HTML and values.HTML_TEXT in atom.safe:
        return False
    return (sink.kind == HTML and not sink.sent_as) or not atom.under


def _harms(atom: Atom, source: Source, sink: Sink) -> bool:
    if sink.kind in source.row.harmless:
        return False
    if sink.kind == HTML:
        return not sink.sent_as or is_reflected(atom, source)
    if source.row.source != REQUEST and sink.kind not in _IN_A_BROWSER:
        return False
    if source.form == "upload":
        return sink.kind in _READ_FILES
    if sink.kind != "mapping":
        return atom.formatted or (source.form != "fields" and not sink.formatted)
    if atom.under == (KEYS,):
        return atom.keys[-1:] == (ITEM,)
    fields = [key for key in source.fields if key != ENTRY and not values.is_index(key)]
    if fields and any(one.endswith(f".{fields[-1]}") for one in each(sink.at)):
        fields.pop()  # it is the sink that takes this key
    if source.form == "query" or (sink.filters and source.form != "text"):
        return not fields or re.fullmatch(_NAMES_MAPPING, fields[-1]) is not None
    return source.form != "text" and not (fields and re.search(_NAMES_VALUE, fields[-1]))
