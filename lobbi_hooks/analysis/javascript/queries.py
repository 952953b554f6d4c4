"""Which calls of a JS/TS file are queries, and what they are in the terms of the schema."""

from collections.abc import Iterator, Mapping

from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.orm.raw_sql import conditions_of
from lobbi_hooks.analysis.orm_interpreter.values import ANY_CONDITION, Condition, Query, Row
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.project_models import javascript_models
from lobbi_hooks.analysis.schema.javascript import JsModels, folded
from lobbi_hooks.analysis.schema.model import PRISMA, Field, Model, Shape
from lobbi_hooks.analysis.schema.prisma import PrismaModels
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.languages.javascript.call_sites import CallSite, Work
from lobbi_hooks.languages.javascript.queries import LAZY, Request, TableClue
from lobbi_hooks.languages.sql import Search, Statement
from lobbi_hooks.models.index import Index, last_name, without_calls
from lobbi_hooks.models.orms import dialects
from lobbi_hooks.project.project import Project

_PRISMAS = ("PrismaClient", "TransactionClient", "PrismaService")
UNNAMED = "the table"


class Queries:
    def __init__(self, project: Project, work: Mapping[str, Work]) -> None:
        self._symbols = project.once(JsSymbols)
        self._prisma = project.once(PrismaModels)
        self._models = project.once(JsModels)
        self._schema = project.once(Schema)
        self._used = {file.orm.name for file in project.once(javascript_models).files if file.orm}
        rows = [row for model in project.added_models for row in model.call if row.query]
        self._added = Index(rows) if rows else None
        self._undeclared: dict[tuple[str, str], Model] = {}
        self.found: dict[tuple[str, int], tuple[Request, Model]] = {}
        """By the path and the `at` of each call that is a query."""
        for path, functions in work.items():
            self._find(path, [call for calls in functions.values() for call in calls])
        # Which query a row came from is not known, so any that loads the relation may have.
        eager = {name for request, _ in self.found.values() for name in request.eager}
        lazy = [at for at, (request, _) in self.found.items() if request.orm == LAZY]
        for at in (at for at in lazy if self.found[at][0].method in eager):
            del self.found[at]

    def of(self, call: CallSite, site: Site) -> Query | None:
        if (site.path, call.at) not in self.found:
            return None
        request, model = self.found[site.path, call.at]
        if request.orm:
            searches = request.statement.searches
            conditions = tuple(self._condition(model, search, site) for search in searches)
        else:
            conditions = conditions_of(request.statement, site, self._schema)
        row, is_plain = Row(model, origin=site), not request.orm
        return Query(row, "loaded", conditions=conditions, limit=request.limit, is_plain=is_plain)

    def _find(self, path: str, calls: list[CallSite]) -> None:
        seen: set[str] = set()
        for is_second_try in (False, True):
            for call in calls if seen or not is_second_try else ():
                for request in self._requests(path, call):
                    is_nearby = is_second_try and request.orm in seen
                    if (path, call.at) not in self.found and (
                        model := self._model(path, request, is_nearby=is_nearby)
                    ):
                        self.found[path, call.at] = request, model
                        seen.add(request.orm)

    def _requests(self, path: str, call: CallSite) -> Iterator[Request]:
        """A user's model says that a call is a query, and no more."""
        symbol = self._symbols.resolve(path, call.reference) if self._added else None
        name = without_calls(symbol.name) if symbol and not symbol.path else ""
        for row in self._added[name] if self._added and name else ():
            if row.query and row.query.runs:
                yield Request(last_name(name) or name, "", None, Statement(row.query.runs), 0)
        yield from (request for request in call.requests if request.orm in ("", LAZY, *self._used))

    def _model(self, path: str, request: Request, *, is_nearby: bool) -> Model | None:
        """A client that is handed in has no known type, so its spelling must tell."""
        if not request.orm:
            return self._schema.raw_table((request.statement.tables or ("",))[0])
        if request.orm == LAZY:
            return self._models.lazy.get(request.method)
        if self._symbols.function(path, request.callee):
            return None
        tables, orm = request.tables, request.orm
        held = next(filter(None, (self._models.held_by(path, clue, orm) for clue in tables)), None)
        model = held or next(filter(None, (self._named(path, clue, orm) for clue in tables)), None)
        library = self._symbols.outside(path, request.callee)
        is_typed = dialects()[orm].owns(library)
        if orm == PRISMA:
            is_typed = any(prisma in f"{library} {request.callee}" for prisma in _PRISMAS)
        if request.is_guessed and not (model and request.spelling):
            return None
        if is_typed or held or request.spelling == "sure":
            return model or self._stand_in(request)
        if "()" in library:
            return None
        if request.spelling == "nearby" and is_nearby:
            return model or self._stand_in(request)
        return model if request.spelling == "declared" else None

    def _named(self, path: str, table: TableClue, orm: str) -> Model | None:
        if orm == PRISMA:
            return self._prisma.model(path, table.name)
        return self._models.named(path, table.name, orm)

    def _stand_in(self, request: Request) -> Model:
        """A table that only migrations declare, or that nothing does."""
        table = request.tables[0] if request.tables else TableClue(UNNAMED)
        name = table.name[:1].upper() + table.name[1:] if request.orm == PRISMA else table.name
        if (request.orm, name) not in self._undeclared:
            known = (one for one in self._schema.columns if folded(one) == folded(name))
            made = next(known, "") if table.is_text else ""
            model = Model(name=name, orm=request.orm, table=made or name.lower())
            model.lookups = {
                folded(n): field for n, field in self._schema.columns.get(made, {}).items()
            }
            self._undeclared[request.orm, name] = model
        return self._undeclared[request.orm, name]

    def _condition(self, model: Model, search: Search, site: Site) -> Condition:
        if search.alternatives:
            sides = (
                tuple(self._condition(model, one, site) for one in side)
                for side in search.alternatives
            )
            return Condition(None, search.how, site, alternatives=tuple(sides))
        field = self._field(model, search, site.path)
        if field is None or not field.column:
            is_harmless = search.how in ("scan", "order") and not search.table
            return Condition(None, search.how, site) if is_harmless else ANY_CONDITION
        is_owned = search.how == "equal" and (field.references or field.shape is Shape.ONE)
        return Condition(field, "owner" if is_owned else search.how, site)

    def _field(self, model: Model, search: Search, path: str) -> Field | None:
        if not search.table:
            return model.fields.get(search.column) or model.lookups.get(folded(search.column))
        if model.orm != PRISMA:
            # `{ owner: { id } }` compares the foreign key.
            relation = model.fields.get(search.table)
            return relation if relation and search.column == "id" and relation.references else None
        parent = self._prisma.parent(path, model, search.table)
        return parent.fields.get(search.column) if parent else None
