"""SQL that a session, a connection or a cursor is given as text."""

from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.values import (
    ANY_CONDITION,
    Condition,
    Dictionary,
    Query,
    Row,
    Sequence,
    SqlText,
)
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import Field
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.languages.sql import Search, Statement


def run(frame: Frame, method: str, arguments: Arguments, blocks: str) -> Query | None:
    """Run the first argument, and give the rows that it selects."""
    text, site = arguments.get(0), arguments.site
    statements = text.statements if isinstance(text, SqlText) else ()
    kind = "bulk" if method == "executemany" else _kind(statements, arguments)
    frame.emit(kind, site, f"{method}() of SQL", blocks=blocks)
    selected = None
    for statement in statements:
        conditions = conditions_of(statement, site, frame.machine.schema)
        frame.machine.seen.searches[conditions] = None
        if statement.kind == "read" and statement.tables:
            row = Row(frame.machine.schema.raw_table(statement.tables[0]), origin=site)
            limit = 0 if statement.is_bounded else None
            selected = Query(row, "loaded", conditions=conditions, limit=limit, is_plain=True)
    return selected


def _kind(statements: tuple[Statement, ...], arguments: Arguments) -> str:
    if not statements:
        # Unknown SQL that a loop varies is as likely a script as one query per item.
        return "read" if isinstance(arguments.get(1), Sequence | Dictionary) else "bulk"
    first = statements[0]
    is_batch = {search.how for search in first.searches} == {"among"}
    return first.kind if first.kind in ("read", "write") and not is_batch else "bulk"


def conditions_of(statement: Statement, site: Site, schema: Schema) -> tuple[Condition, ...]:
    return tuple(_condition(schema, statement, search, site) for search in statement.searches)


def _condition(schema: Schema, statement: Statement, search: Search, site: Site) -> Condition:
    def column(table: str, name: str) -> Field | None:
        tables = [table] if table else statement.tables
        found = [field for each in tables if (field := schema.column(each, name))]
        return found[0] if len(found) == 1 else None

    other = column(*search.other) if search.other else None
    if search.other and other is None:
        return ANY_CONDITION
    alternatives = tuple(
        tuple(_condition(schema, statement, one, site) for one in alternative)
        for alternative in search.alternatives
    )
    field = column(search.table, search.column)
    return Condition(field, search.how, site, other, alternatives=alternatives)
