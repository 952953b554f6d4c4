"""Who writes a text column: the forms, serializers, calls and assignments that fill it."""

import re
from collections.abc import Iterator
from functools import partial

from lobbi_hooks.analysis.audience import audience_of
from lobbi_hooks.analysis.dataflow import terms, values
from lobbi_hooks.analysis.dataflow.edits import ANYWHERE
from lobbi_hooks.analysis.dataflow.origins import (
    HTML,
    SOUNDS_LIKE_AN_ESCAPER,
    SPREADING,
    Column,
    Writers,
)
from lobbi_hooks.analysis.dataflow.program import FlowProgram
from lobbi_hooks.analysis.dataflow.solver import GuardedSolver, Solver
from lobbi_hooks.analysis.dataflow.stored_text import StoredText, row_names
from lobbi_hooks.analysis.dataflow.taint import Search
from lobbi_hooks.analysis.dataflow.terms import Class, Function, Site, Term
from lobbi_hooks.analysis.dataflow.values import Kind, Value
from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.languages import ir

_WRITING = r"a?(create\w*|update\w*|upsert|get_or_create)"
_VERBS = ("create", "update", "upsert")
"""Each name that `_WRITING` matches holds one."""
_MOST_FILES = 40
_OF_FORMS_AND_VIEWS = (
    "Meta", "model", "fields", "exclude", "read_only_fields", "form_class", "serializer_class",
    "permission_classes",
)  # fmt: skip


def writers_of(program: FlowProgram, column: Column) -> Writers:
    writers = _WriterSearch(program, column).writers()
    for step in writers.public:
        program.store.read("content", step.path)
    return writers


class _WriterSearch:
    def __init__(self, program: FlowProgram, column: Column) -> None:
        self._program = program
        self._solver = GuardedSolver(Solver(program))
        self._search = Search(self._solver)
        self._table, self._field, self._kind = column.table, column.field, column.kind
        self._note = f"A request can write {column.table}.{column.field} here."
        self._raw: list[tuple[bool, tuple[Evidence, ...]]] = []
        self._by_forms: list[tuple[bool, tuple[Evidence, ...]]] = []
        self._cleaned = self._always_cleaned = False

    def writers(self) -> Writers:
        program, field = self._program, self._field
        accessor = self._table[:1].lower() + self._table[1:]
        # The model's own hooks come first, as they overrule any other writer.
        homes = program.files_with([f"class:{self._table.lower()}"])
        others = program.files_with([self._table, f"set:{field}", f"on:{accessor}"])
        for path in [*dict.fromkeys(homes + others)][:_MOST_FILES]:
            if not all(is_staff for is_staff, _ in self._raw):
                break
            for site in self._writing_sites(path):
                self._solver.memo.solve(partial(self._write, site))
            for made in program.classes_in(path, *_OF_FORMS_AND_VIEWS):
                self._solver.memo.solve(partial(self._form, made))
        # What a form stored is, as a rule, what a later assignment cleans.
        raw = [] if self._always_cleaned else self._raw + self._by_forms * (not self._cleaned)
        public = next((trace for is_staff, trace in raw if not is_staff), ())
        return Writers(public, bool(raw), self._cleaned)

    def _writing_sites(self, path: str) -> Iterator[Site]:
        self._program.store.search(path, (ANYWHERE + verb for verb in _VERBS))
        for function in self._program.functions_with(path, [self._field, self._table]):
            yield from (store for store in function.flow.stores if store.name == self._field)
            yield from filter(self._may_write, function.flow.sites)

    def _may_write(self, call: Site) -> bool:
        """By how it is written, which spares resolving most."""
        if call.name != self._table and not re.fullmatch(_WRITING, call.name):
            return False
        has_options = any(isinstance(terms.definition_of(a), terms.Pack) for a in call.arguments)
        return has_options or not call.keywords.keys().isdisjoint((self._field, *SPREADING))

    def _write(self, site: Site) -> None:
        solver, is_store = self._solver, site in site.function.flow.stores
        own = terms.definition_of(site.receiver or site)
        model = own.function.owner if isinstance(own, terms.Parameter) else None
        is_own = bool(model) and getattr(own, "name", "") == site.function.receiver
        names = [model.name] if model and is_own else row_names(site.receiver or site)
        if self._table.lower() not in StoredText(solver).tables_named(names):
            return
        written = solver.all_of(site.arguments) if is_store else self._given(site)
        if self._is_cleaned(written):
            self._cleaned = True
            self._always_cleaned |= is_own
        checked = solver.checked(written, site.guard)
        for origin in self._search.requests_in(checked, site, self._kind)[:1]:
            trace = origin.trace
            start = Evidence(trace.path, trace.line, trace.line, "It comes from the request.")
            end = Evidence(site.function.path, *site.lines, self._note)
            is_staff = _is_for_staff(site.function) or audience_of([trace.path]) != "anyone"
            self._raw.append((is_staff, (start, *trace.steps, end)))

    def _given(self, site: Site) -> Value:
        holders = ("kwargs", "**", "defaults", "arg0.data", "arg0.create", "arg0.update")
        given = values.merged(self._solver.library.select(site, holder) for holder in holders)
        return self._solver.get(given, self._field)

    def _is_cleaned(self, written: Value) -> bool:
        called = (atom.name for atom in written if atom.kind is Kind.RESULT)
        is_escaped = any(self._kind in atom.safe for atom in written)
        return is_escaped or any(map(SOUNDS_LIKE_AN_ESCAPER.search, called))

    def _form(self, made: Class) -> None:
        """A form, a serializer or a generic view that lists the field."""
        meta = made.members.get("Meta")
        options = meta.members if isinstance(meta, Class) else made.members
        if self._table not in terms.names_of(options.get("model", terms.NOTHING)):
            return
        listed, left_out, read_only = (
            _texts(options.get(one)) for one in ("fields", "exclude", "read_only_fields")
        )
        is_listed = not listed.isdisjoint({self._field, "__all__"}) or "exclude" in options
        if not is_listed or self._field in left_out | read_only or not self._saves(made):
            return
        if self._cleans(made):
            self._cleaned = True
        else:
            users = [made] if meta is None else list(self._users(made))
            place = Evidence(made.path, made.line, made.line, self._note)
            self._by_forms += ((_is_for_staff(user), (place,)) for user in users)

    def _saves(self, made: Class) -> bool:
        bases = (base for base in self._solver.lineage(made) if isinstance(base, str))
        return any(self._solver.alias(base) == "model-form" for base in bases)

    def _cleans(self, form: Class) -> bool:
        """It has a hook for the field, or a field of its own making, whose result is not raw."""
        for name in (f"clean_{self._field}", f"validate_{self._field}"):
            home = self._solver.declaring(form, name)
            if home and isinstance(hook := home.members[name], Function):
                returned = self._solver.value(hook.flow.returns)
                is_made = all(HTML in atom.safe or atom.kind is Kind.RESULT for atom in returned)
                return is_made or self._kind != HTML
        return False

    def _users(self, form: Class) -> Iterator[Function | Class]:
        for path in self._program.files_with([form.name])[:_MOST_FILES]:
            for function in self._program.functions_with(path, [form.name]):
                calls = (site for site in function.flow.sites if site.name == form.name)
                # A serializer that is given no data only reads.
                if any(_is_bound(call, form) for call in calls):
                    yield function
            for view in self._program.classes_in(path, *_OF_FORMS_AND_VIEWS):
                members = (view.members.get(one) for one in ("form_class", "serializer_class"))
                is_used = any(form.name in terms.names_of(member) for member in members if member)
                if is_used and self._saves(view):
                    yield view


def _is_bound(call: Site, form: Class) -> bool:
    return "data" in call.keywords or (bool(call.arguments) and "Serializer" not in form.name)


def _texts(listed: Term | None) -> set[object]:
    parts = [term for _, term in listed.entries] if isinstance(listed, terms.Pack) else [listed]
    return {part.value for part in parts if isinstance(part, terms.Literal)}


def _is_for_staff(view: Function | Class) -> bool:
    names = [view.path, view.name]
    if isinstance(view, Function):
        names += ir.names_in(view.routine.decorators)
        names += view.taken_by.mentions if view.taken_by else ()
    if made := view.owner if isinstance(view, Function) else view:
        guards = getattr(made.members.get("permission_classes"), "entries", ())
        parts = [*made.bases, *(one for _, one in guards)]
        names += [made.name, *(name for part in parts for name in terms.names_of(part))]
    return audience_of(names) != "anyone"
