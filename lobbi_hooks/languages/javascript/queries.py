"""What a call asks of a database: through a client that a model describes, or as SQL."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from lobbi_hooks.languages.javascript.chains import (
    Chain,
    chain_to,
    classes_of,
    is_awaited,
    next_call,
)
from lobbi_hooks.languages.javascript.filters import UNKNOWN, Filters, is_added_to, is_plain
from lobbi_hooks.languages.javascript.results import Need, need_of
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    called_name,
    callee_of,
    dotted,
    member_of,
    method_of,
    properties_of,
    text_of,
)
from lobbi_hooks.languages.secrets.judging import may_be_secret
from lobbi_hooks.languages.sql import Search, Statement, looks_like_sql, statements_in
from lobbi_hooks.models.orms import CLIENT, Dialect, dialects, running
from lobbi_hooks.models.schema import CallRow, Step, each

LAZY = "a lazy relation"
_TAKE_SQL = r"\$(query|execute)Raw(Unsafe)?|query|execute|raw"
_TABLE = r"(?:\w+\.)?([^\W\d]\w{0,63})(?: as (\w+))?"
_NAMES = ("identifier", "member_expression")


class TableClue(Struct, frozen=True, array_like=True):
    """Something that may say which table a query is on."""

    name: str
    reference: str | None = None
    is_text: bool = False


class Request(Struct, frozen=True, array_like=True):
    method: str
    orm: str
    """Empty for SQL, or `LAZY`."""
    callee: str | None
    """A reference to the method that makes it a query."""
    statement: Statement
    """Of an ORM, the kind and the searches, whose columns are the names of fields."""
    limit: int | None = None
    """0 for a limit whose size is unknown."""
    tables: tuple[TableClue, ...] = ()
    spelling: str = ""
    """As `Dialect.spelling_of` gives it."""
    is_whole: bool = False
    """It is seen to select every column of many rows."""
    includes: tuple[str, ...] = ()
    need: Need | None = None
    is_guessed: bool = False
    """The method is not the client's own, but named after a table, as `getOrders` is."""
    is_joined: bool = False
    """The client sends those that start together as one."""
    is_one: bool = False
    """It gives one row or one value."""
    is_top: bool = False
    """It gives the first few rows of a list."""
    eager: tuple[str, ...] = ()
    """Every name among the relations that it loads, at any depth."""


class QueryReader:
    """A chain of calls, read as a query of one client."""

    def __init__(self, script: Script, dialect: Dialect, chain: Chain) -> None:
        self._script = script
        self._chain = chain
        self.dialect = dialect
        self.filters = Filters(script, dialect)
        self.steps: list[tuple[Node, Step]] = []
        self.rows: list[Node] = []
        """What it writes: a row, or a list of them."""
        self._tables: list[TableClue] = []
        self._searches: list[Search] = []
        self._includes: list[str] = []
        self._eager: list[str] = []
        self._limit: int | None = None
        self._is_whole, self._is_cut = True, False
        self._lazy: list[Node] = []
        """The calls from the first lazy one on."""

    def request(self, *, unsent: bool = False) -> Request | None:
        """By its form alone: linking tells whether the client is a database's."""
        is_open = False
        for call in self._chain.calls:
            rows = _rows_for(self.dialect, call, is_first=call is self._chain.calls[0])
            is_open |= not rows and any(step.runs for _, step in self.steps)
            self.steps += ((call, row.query) for row in rows if row.query)
            self._lazy += [call] if self._lazy or any(row.lazy for row in rows) else []
        sending = [(call, step) for call, step in self.steps if step.runs]
        if not sending or not (self.is_sent() or (unsent and self._is_pending())):
            return None
        if (never := self.dialect.orm.never) and re.search(never, self._chain.written):
            return None
        for call, step in self.steps:
            self._read(call, step)
        if is_open or self._may_grow():
            self._lose_sight()
        return self._request(sending)

    def _request(self, sending: Sequence[tuple[Node, Step]]) -> Request:
        script, last = self._script, self._chain.calls[-1]
        call, step = next((one for one in sending if one[1].runs == "write"), sending[0])
        is_list = step.runs == "read" and not any(one.one for _, one in self.steps)
        under = "".join(one.under for _, one in self.steps)
        spelling = self.dialect.spelling_of(dotted(last), self._chain.written)
        is_guessed = any(one.table == "name" for _, one in self.steps)
        is_doubtful = spelling == "nearby" or is_guessed
        is_placed = bool(method_of(call))
        return Request(
            called_name(call) if is_placed else "select",
            self.dialect.orm.name,
            script.references.of(callee_of(call)),
            Statement(step.runs or "", searches=tuple(dict.fromkeys(self._searches))),
            self._limit if is_list else 0,
            tuple(dict.fromkeys(self._tables)),
            "" if is_doubtful and not is_awaited(script, last) else spelling,
            is_list and self._is_whole,
            tuple(self._includes),
            need_of(script, last, is_list=is_list, under=under) if step.runs == "read" else None,
            is_guessed,
            any(one.joined for _, one in self.steps),
            not is_list,
            is_list and self._is_cut,
            tuple(self._eager),
        )

    def _is_pending(self) -> bool:
        """The chain ends in a step of a builder."""
        is_step = self.steps[-1][0] is self._chain.calls[-1]
        return is_step and bool(self._lazy) and not any(step.ends for _, step in self.steps)

    def starts_in(self, expression: Node) -> bool:
        return bool(self._lazy) and expression.contains(self._lazy[0])

    def is_sent(self) -> bool:
        """The chain ends here, and then it runs."""
        last, following = self._chain.calls[-1], next_call(self._chain.calls[-1])
        ends = {(call is last, step.ends) for call, step in self.steps if step.ends}
        if ends:
            return ends == {(True, "sent")}
        if following or not self._lazy:
            return not following and self.steps[-1][0] is last
        return self.dialect.orm.thenable and is_awaited(self._script, last)

    def _may_grow(self) -> bool:
        holder = self._chain.calls[-1].parent
        is_kept = holder is not None and holder.kind == "variable_declarator"
        return any(node in self._chain.shared or is_kept for node in self._lazy)

    def _lose_sight(self) -> None:
        self._searches.append(UNKNOWN)
        self._limit, self._is_whole = self._limit or 0, False

    def _read(self, call: Node, step: Step) -> None:
        given = arguments_of(call)
        if step.table_first and given and given[0].kind in _NAMES and given[0].text[0].isupper():
            self._name_table(given[0])
            given = given[1:]
        elif step.table == "arg0" or (step.table and not self._tables):
            self._tables.clear()
            self._find_table(call, step, given)
        self.filters.aliases.update(text_of(node) or "" for node in self._at(step.alias, given))
        for node in self._at(step.where, given):
            self._searches += self.filters.given_to(call, node)
        for node in self._at(step.order, given):
            self._searches += self.filters.order(node)
        for node in self._at(step.limit, given):
            size = self._script.bindings.value_of(node).text
            self._limit = int(size) if size.isdecimal() and len(size) < 10 else 0
            self._is_cut = self._limit != 1
        self.rows += self._at(step.rows, given)
        self._read_selection(step, given)

    def _read_selection(self, step: Step, given: list[Node]) -> None:
        within = self._script.tree.within
        for node in self._at(step.includes, given):
            self._includes += _included(node)
            named = within(self._script.bindings.value_of(node), "property_identifier", "string")
            words = (word for its in named for word in (text_of(its) or its.text).split("."))
            self._eager += (w for w in words if w.isidentifier() and not may_be_secret(w))
            # A condition on a relation may choose among the rows.
            if not self.dialect.orm.plain_rows and {"where", "required"} & {
                key.text for key in within(node, "property_identifier")
            }:
                self._includes.clear()
                self._lose_sight()
        for node in self._at(step.columns, given):
            self._is_whole &= text_of(node) == "*"
            # A computed column may be an aggregate.
            if within(node, "call_expression", *FUNCTIONS) or "(" in (text_of(node) or ""):
                self._limit = self._limit or 0
        if any(self._at(selector, given) for selector in each(step.opaque)):
            self._lose_sight()

    def _at(self, selector: str, given: list[Node]) -> list[Node]:
        """What is given there, if anything is."""
        position, _, key = selector.removeprefix("arg").partition(".")
        found = given[int(position) :][:1] if selector else []
        if not key or not found:
            return found
        options = self._script.bindings.value_of(found[0])
        if not is_plain(options) or is_added_to(self._script, found[0]):
            self._lose_sight()
        return [node for name, node in properties_of(options).items() if name == key]

    def _find_table(self, call: Node, step: Step, given: list[Node]) -> None:
        if step.table == "name":
            self._tables.append(TableClue(called_name(call).lstrip("abcdefghijklmnopqrstuvwxyz")))
        elif step.table != "receiver":
            for node in given[-1:] if step.table == "last" else given[:1]:
                self._name_table(node)
        elif method := method_of(call):
            for node in (*classes_of(self._script, method[0]), method[0]):
                self._name_table(node)

    def _name_table(self, written: Node) -> None:
        node = self._script.bindings.value_of(written)
        text = text_of(node)
        if text is None:
            member = member_of(node)
            name = member[1] if member else dotted(written).removesuffix("()").rpartition(".")[2]
            if name.isidentifier():
                self._tables.append(TableClue(name, self._script.references.of(written)))
                self.filters.aliases.add(name)
        elif (found := re.fullmatch(_TABLE, text)) and not may_be_secret(text):
            self._tables.append(TableClue(found[1], is_text=True))
            self.filters.aliases.update(filter(None, found.groups()))


def readings_of(
    script: Script, call: Node, *, unsent: bool = False
) -> Iterator[tuple[Request, QueryReader]]:
    """The queries that may end with this call, one for each client that could be meant."""
    if call.kind != "call_expression" or called_name(call) in ("then", "catch", "finally"):
        return
    chain = chain_to(script, call)
    first = chain.calls[0]
    names = {called_name(node) for node in chain.calls}
    is_started = chain.calls[1:] or any(map(text_of, arguments_of(first)[:1]))
    meant = {one for name in (*names, *[CLIENT] * bool(is_started)) for one in running(name)}
    for dialect in (one for one in dialects().values() if one in meant):
        reading = QueryReader(script, dialect, chain)
        request = reading.request(unsent=unsent)
        references = (
            (request.callee, *(table.reference for table in request.tables)) if request else ()
        )
        if request and (request.spelling or any(":" in (ref or "") for ref in references)):
            yield request, reading


def _rows_for(dialect: Dialect, call: Node, *, is_first: bool) -> Sequence[CallRow]:
    """An array's `find` takes a function, and an association's getter at most its options."""
    given = arguments_of(call)
    rows = dialect.rows(called_name(call))
    steps = [row.query for row in rows if row.query]
    if not method_of(call) and any(step.runs or step.ends or not step.table for step in steps):
        rows, steps = (), []
    if any(step.runs for step in steps) and given and given[0].kind in FUNCTIONS:
        return ()
    if any(step.table == "name" for step in steps) and any(node.kind != "object" for node in given):
        return ()
    if rows or not is_first or len(given) != 1:
        return rows
    is_client = next_call(call) or (text_of(given[0]) and dialect.spelling_of(dotted(call)))
    return dialect.rows(CLIENT) if is_client else ()


def _included(node: Node) -> list[str]:
    """The relations that are named in an object, a list or a string."""
    names = [key for key, one in properties_of(node).items() if one.kind in ("true", "object")]
    for one in node.children if node.kind == "array" else [node]:
        options = properties_of(one)
        names.append(text_of(options.get("as") or options.get("path") or one) or "")
    is_named = "as" in properties_of(node) or "path" in properties_of(node)
    return [name for name in (names[-1:] if is_named else names) if name.isidentifier()]


def lazy_request_of(member: Node) -> Request | None:
    """`await boat.dock`, which is a query if an entity has a lazy relation of that name."""
    found = member_of(member)
    return Request(found[1], LAZY, None, Statement("read"), 0, is_one=True) if found else None


def sql_request_of(script: Script, call: Node) -> Request | None:
    method, given = method_of(call), arguments_of(call)
    if method is None or not given or not re.fullmatch(_TAKE_SQL, method[1]):
        return None
    text = script.bindings.value_of(given[0])
    text = arguments_of(text)[0] if called_name(text) == "sql" and arguments_of(text) else text
    text = properties_of(text).get("text") or properties_of(text).get("sql") or text
    statements = statements_in(sql) if looks_like_sql(sql := sql_in(text)) else ()
    if len(statements) != 1 or statements[0].kind not in ("read", "write"):
        return None
    return Request(method[1], "", None, statements[0], 0 if statements[0].is_bounded else None)


def sql_in(text: Node) -> str:
    """With a placeholder for each substitution."""
    parts = text.children if text.kind in ("string", "template_string") else ()
    return "".join(" ? " if part.kind == "template_substitution" else part.text for part in parts)
