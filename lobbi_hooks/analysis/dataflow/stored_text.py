"""Which column of the project's models a value is read from, by how the code gets its row."""

import re
from collections.abc import Iterable, Iterator

from lobbi_hooks.analysis.dataflow import terms, values
from lobbi_hooks.analysis.dataflow.origins import Column
from lobbi_hooks.analysis.dataflow.solver import Solver
from lobbi_hooks.analysis.dataflow.terms import Class, Function, Parameter, Site, Term
from lobbi_hooks.analysis.dataflow.values import Atom, Kind, Trace, Value
from lobbi_hooks.analysis.graphs import reachable

_OF_ANY_TABLE = r"objects?(_list)?|query(set)?|all|first|last|items|results|rows|data|instance"
_OF_A_GENERIC_VIEW = r"(\w+)_(?:detail|list)\.html$"
_MOST_DECLARING, _MOST_ASKED = 8, 20


class StoredText:
    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._program = solver.program

    def column(self, atom: Atom, trace: Trace) -> Column | None:
        field, tables = self._tables(atom, trace)
        for table in tables:
            if name := self._program.table_with_text(table, field):
                return Column(name, field)
            for model, member in self._members(table, field):
                return Column(model.name, field) if self._is_text(member) else None
        return None

    def computed(self, atom: Atom, trace: Trace) -> Value | None:
        """What a row's property or method gives, which a template reads as it does a field."""
        solver, (field, tables) = self._solver, self._tables(atom, trace)
        members = [member for table in tables for _, member in self._members(table, field)][:1]
        for member in [atom.root] if atom.kind is Kind.METHOD else members:
            assert isinstance(member, Term)
            held = solver.value(member.flow.returns if isinstance(member, Function) else member)
            if isinstance(member, Function) or not values.flat(held):
                read = Atom(atom.kind, formatted=atom.formatted, doubted=atom.doubted)
                return solver.replayed(held, read, trace)
        return None

    def declared(self, field: str) -> str:
        """The owner's class is unknown, so every member of that name in the project is asked."""
        paths = self._program.files_with([f"def:{field}"])
        classes = (
            made for path in paths[:_MOST_ASKED] for made in self._program.classes_in(path, field)
        )
        members = [made.members[field] for made in classes if field in made.members]
        held = [atom for atom in self._solver.all_of(members) if atom.kind is not Kind.TYPE]
        if any(atom.kind is Kind.RESULT and atom.name.endswith("Field") for atom in held):
            return "text"
        return "plain" if members and not held else ""

    def _members(self, table: str, field: str) -> Iterator[tuple[Class, Term]]:
        for model in self.models_named(table):
            if home := self._solver.declaring(model, field):
                yield model, home.members[field]

    def models_named(self, table: str) -> Iterator[Class]:
        solver, files = self._solver, self._program.files_with([f"class:{table}"])
        for made in (cls for path in files for cls in self._program.classes_in(path)):
            lineage = solver.lineage(made) if made.name.lower() == table else ()
            if any(isinstance(base, str) and solver.alias(base) == "model" for base in lineage):
                yield made

    def _is_text(self, member: Term) -> bool:
        """By its class, as in Django; by its first arguments, or by its annotation."""
        solver = self._solver
        calls = (term for term in reachable([member], terms.holders_of) if isinstance(term, Site))
        held = solver.all_of([member, *(arg for call in calls for arg in call.arguments[:2])])
        paths = {values.access_path(atom) for atom in held}
        return "builtins.str" in paths or "text-column" in map(solver.alias, paths)

    def _tables(self, atom: Atom, trace: Trace) -> tuple[str, list[str]]:
        """The field that is read, and the models that its row may be of, the likeliest first."""
        *keys, field = [key for key in atom.keys if key.isidentifier()] or [""]
        if not field:
            return "", []
        owners = _nearest(keys) or list(self._makers(atom.root))
        return field, self.tables_named([*owners, *_nearest(trace.label.split(".")[:-1])])

    def _makers(self, root: object) -> Iterator[str]:
        if isinstance(root, Class):
            yield root.name
        elif isinstance(root, Parameter) and root.name == root.function.receiver:
            yield root.function.owner.name if root.function.owner else ""
        elif isinstance(root, Parameter):
            yield from terms.names_of(root.annotation) if root.annotation else ()
            yield root.name.partition("#")[0]
            yield from re.findall(_OF_A_GENERIC_VIEW, root.function.path)
        elif isinstance(root, Site):
            yield from row_names(root)

    def tables_named(self, names: Iterable[str]) -> list[str]:
        """A name is that of a model, of its rows, or of a foreign key to it."""
        found = []
        for name in filter(None, dict.fromkeys(names)):
            word = re.sub(r"_(set|list)$|_", "", name.lower())
            found += [*self._targets(name), word, word.removesuffix("s"), re.sub("ies$", "y", word)]
        return list(dict.fromkeys(found))

    def _targets(self, relation: str) -> Iterator[str]:
        files = self._program.files_with([f"def:{relation}"])
        for path in files if len(files) <= _MOST_DECLARING else ():
            classes = self._program.classes_in(path, relation)
            keys = (made.members.get(relation) for made in classes)
            for key in (term for term in keys if isinstance(term, Site) and term.arguments):
                named = getattr(key.arguments[0], "value", None) or key.arguments[0]
                spelled = [named] if isinstance(named, str) else terms.names_of(key.arguments[0])
                yield from (one.rpartition(".")[2].lower() for one in spelled)


def row_names(term: Term) -> Iterator[str]:
    """`Note` of `Note.objects.all()` or `session.get(Note, 1)`; `notes` of `user.notes.all()`."""
    for spelling in terms.spellings_of(term)[::-1]:
        names = spelling.split(".")
        yield from _nearest([name.removesuffix("()") for name in names if _may_name_rows(name)])
    for site in (one for one in reachable([term], _made_from) if isinstance(one, Site)):
        given = (name for argument in site.arguments[:1] for name in terms.names_of(argument))
        yield from (name for name in given if name[:1].isupper())


def _may_name_rows(part: str) -> bool:
    return part.isidentifier() or part[:1].isupper()


def _made_from(term: Term) -> list[Term]:
    return [*terms.owners_of(term), *(term.arguments[:1] if isinstance(term, Site) else ())]


def _nearest(names: list[str]) -> list[str]:
    return [name for name in names if not re.fullmatch(_OF_ANY_TABLE, name)][-1:]
