"""Which calls of a script are queries, and what they are in the terms of the schema."""

import re

from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.orm.raw_sql import conditions_of
from lobbi_hooks.analysis.orm_interpreter.values import ANY_CONDITION, Condition, Query, Row
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import PRISMA, Model, Shape
from lobbi_hooks.analysis.schema.prisma import PrismaModels
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.javascript.call_sites import Call
from lobbi_hooks.languages.javascript.queries import ONLY_PRISMAS, Request
from lobbi_hooks.languages.sql import Search
from lobbi_hooks.project.project import Project

_PRISMA = regex(r"PrismaClient|TransactionClient|PrismaService")
_CLIENT_NAME = regex(r"\$?(\w*prisma\w*|db|tx|trx|database|transaction|client)(\(\))?", re.I)


class Queries:
    def __init__(self, project: Project) -> None:
        self._symbols = project.once(JsSymbols)
        self._models = project.once(PrismaModels)
        self._schema = project.once(Schema)
        self._undeclared: dict[str, Model] = {}

    def of(self, call: Call, site: Site) -> Query | None:
        request = call.request
        if request is None:
            return None
        if not request.accessor:
            tables = request.statement.tables or ("",)
            conditions = conditions_of(request.statement, site, self._schema)
            row = Row(self._schema.raw_table(tables[0]), origin=site)
            return Query(row, "loaded", conditions=conditions, limit=request.limit, is_plain=True)
        model = self._model(call, request, site.path)
        if model is None:
            return None
        conditions = tuple(self._condition(model, one, site) for one in request.statement.searches)
        return Query(Row(model, origin=site), "loaded", conditions=conditions, limit=request.limit)

    def _model(self, call: Call, request: Request, path: str) -> Model | None:
        """A client that is handed in has no known type, so its name and the schema must agree."""
        library = self._symbols.outside(path, request.client)
        name = next(iter(call.written.split(".")[-3:-2]), "")
        is_prismas = _PRISMA.search(f"{library} {request.client}") or "prisma" in name.lower()
        is_likely = request.method in ONLY_PRISMAS or _CLIENT_NAME.fullmatch(name)
        declared = self._models.model(path, request.accessor)
        if not is_prismas:
            is_another_librarys = "()" in library
            return declared if is_likely and not is_another_librarys else None
        title = request.accessor[:1].upper() + request.accessor[1:]
        unseen = Model(name=title, orm=PRISMA, table=title.lower())
        return declared or self._undeclared.setdefault(title, unseen)

    def _condition(self, model: Model, search: Search, site: Site) -> Condition:
        if search.alternatives:
            sides = (
                tuple(self._condition(model, one, site) for one in side)
                for side in search.alternatives
            )
            return Condition(None, search.how, site, alternatives=tuple(sides))
        owner = self._models.parent(site.path, model, search.table) if search.table else model
        field = owner.fields.get(search.column) if owner else None
        if field is None or field.shape is not Shape.COLUMN:
            is_harmless = search.how in ("scan", "order") and not search.table
            return Condition(None, search.how, site) if is_harmless else ANY_CONDITION
        return Condition(
            field, "owner" if field.references and search.how == "equal" else search.how, site
        )
