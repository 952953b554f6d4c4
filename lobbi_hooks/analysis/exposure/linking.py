"""Joins what responses and views use with the columns that models declare."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from lobbi_hooks.analysis.exposure.columns import is_confidential, kind_of
from lobbi_hooks.analysis.exposure.rows import JS_ROWS, PYTHON_ROWS, Rows
from lobbi_hooks.analysis.exposure.serializers import SERIALIZERS, Declared, Field
from lobbi_hooks.analysis.exposure.views import VIEWS, Use
from lobbi_hooks.analysis.javascript.modules import JS_FACTS
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.schema.prisma import PRISMA_SCHEMAS
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.core.finding import Evidence, Hit
from lobbi_hooks.models.index import last_name
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.project import Project

EXPOSURE_FACTS = (SERIALIZERS, VIEWS, PYTHON_ROWS, STRUCTURE, JS_ROWS, PRISMA_SCHEMAS, *JS_FACTS)

_DEEPEST = 3


class Leak(Struct, frozen=True):
    hit: Hit
    table: str
    column: str
    cure: str = ""
    """Of a whole row in a response."""
    use: Use | None = None
    """Of a serializer, form or schema."""
    place: Evidence | None = None
    """Of that use, if one was seen."""


class Exposures:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._rows = {**project.facts(PYTHON_ROWS), **project.facts(JS_ROWS)}
        self._classes = {
            Symbol(path, name): declared
            for path, classes in project.facts(SERIALIZERS).items()
            for name, declared in classes.items()
        }

    def in_responses(self) -> Iterator[Leak]:
        for path, facts in self._rows.items():
            for rows, hit in facts.sent:
                yield from (Leak(hit, *column) for column in self._columns_in(path, rows))

    def in_serializers(self) -> Iterator[Leak]:
        """Each sensitive field that a use sends or writes, unless only administrators reach it."""
        for symbol, use, place in self._uses() if self._classes else ():
            for column, (table, field) in self._fields(symbol).items():
                kind = kind_of(column, table)
                is_sent = use.sends and field.is_sent and "Form" not in symbol.name
                is_open = use.writes and field.is_written if kind == "privilege" else is_sent
                if kind and is_open and use.audience != "admins":
                    yield Leak(field.hit, table, column, use=use, place=place)

    def _uses(self) -> Iterator[tuple[Symbol, Use, Evidence | None]]:
        views, symbols, used = self._project.facts(VIEWS), self._project.once(Symbols), set()
        default = next((one.default for one in views.values() if one.default), None)
        for path, use in ((path, use) for path, one in views.items() for use in one.uses):
            if (symbol := symbols.resolve(path, use.name)) and symbol.path:
                used.update(symbols.lineage(symbol))
                audience = (default or "anyone") if use.audience == "default" else use.audience
                place = Evidence(path, use.line, use.line, "It is used here.")
                yield symbol, Use(symbol.name, use.line, use.sends, use.writes, audience), place
        unused = (
            symbol
            for symbol, declared in self._classes.items()
            if declared.rest and symbol not in used
        )
        yield from ((one, Use(one.name, 0, True, True, "some"), None) for one in unused)

    def _lineage(self, symbol: Symbol | None) -> list[tuple[Symbol, Declared]]:
        bases = self._project.once(Symbols).lineage(symbol) if symbol and symbol.path else ()
        return [(base, self._classes[base]) for base in bases if base in self._classes]

    def _fields(self, symbol: Symbol) -> dict[str, tuple[str, Field]]:
        """The sensitive fields of a class, each with the name of its table."""
        symbols, bases = (
            self._project.once(Symbols),
            [declaration for _, declaration in self._lineage(symbol)],
        )
        if (meta := symbols.member(symbol, "Meta")) is None:
            return {n: (symbol.name, f) for base in bases[::-1] for n, f in base.fields.items()}
        declared = self._classes.get(Symbol(meta.path, meta.name.removesuffix(".Meta")))
        libraries = vocabulary().exposure.libraries
        # Another library's serializer may declare the field again, as its bases here may.
        if not declared or not all(n.startswith(libraries) for n in symbols.library_bases(symbol)):
            return {}
        table, columns = self._model(meta.path, declared.model)
        fields = dict.fromkeys(columns, Field(declared.rest)) if declared.rest else {}
        fields |= declared.fields
        for name, one in (pair for base in bases if not base.model for pair in base.fields.items()):
            if name in fields:
                fields[name] = Field(fields[name].hit, one.is_sent, one.is_written)
        return {name: (table, field) for name, field in fields.items()}

    def _model(self, path: str, name: str) -> tuple[str, list[str]]:
        known, model = vocabulary().exposure, self._project.once(Symbols).resolve(path, name)
        bases = [declared for _, declared in self._lineage(model)]
        columns = [column for base in bases for column in base.fields]
        is_user = any(re.search(known.django_user, n) for n in (name, model.name if model else ""))
        if is_user or any(base.is_django_user for base in bases):
            return "User", [*columns, *known.django_user_columns]
        return last_name(name), columns

    def _columns_in(self, path: str, rows: Rows, depth: int = 0) -> Iterator[tuple[str, str, str]]:
        """The confidential columns, each after its table and before the cure."""
        if rows.table:
            table, *relations = rows.table.split(".")
            for name in relations:
                table = self._relations.get((table.lower(), name), "")
            yield from ((table, one, rows.cure) for one in self._tables.get(table.lower(), ()))
        elif depth < _DEEPEST and self._tables and last_name(rows.callee) in self._returning:
            function = self._project.once(JsSymbols).function(path, rows.callee)
            if function and function.path in self._rows:
                for inner in self._rows[function.path].returned.get(function.name, ()):
                    yield from self._columns_in(function.path, inner, depth + 1)

    @cached_property
    def _returning(self) -> set[str]:
        return {last_name(key) for facts in self._rows.values() for key in facts.returned}

    @cached_property
    def _relations(self) -> dict[tuple[str, str], str]:
        models = (
            m for schema in self._project.facts(PRISMA_SCHEMAS).values() for m in schema.models
        )
        return {(m.name.lower(), field.name): field.kind for m in models for field in m.fields}

    @cached_property
    def _tables(self) -> dict[str, list[str]]:
        """The confidential columns, by the name of a table in lower case."""
        columns = [key for key, kind in self._relations.items() if kind in ("String", "Bytes")]
        for symbol, declared in self._classes.items():
            columns += (
                (symbol.name, name) for name, field in declared.fields.items() if field.is_sent
            )
            columns += [(symbol.name, "password")] * declared.is_django_user
        for facts in self._rows.values():
            columns += facts.columns
        omitted = {name for one in self._rows.values() for name in one.omitted}
        tables = defaultdict(list)
        for table, name in columns:
            if is_confidential(name) and name not in omitted:
                tables[table.lower()].append(name)
        return tables
