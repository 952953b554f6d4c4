"""The columns that a query's filter or order searches, however its client spells them."""

import re
from collections.abc import Iterable, Iterator
from itertools import count

from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    call_taking,
    called_name,
    dotted,
    key_of,
    member_of,
    parameters_of,
    properties_of,
    text_of,
)
from lobbi_hooks.languages.sql import Search
from lobbi_hooks.models.orms import Dialect

UNKNOWN = Search("", "", "equal")
_COLUMN_NAME = r"""["`]?(?:(\w+)["`]?\.["`]?)?([^\W\d]\w{0,63})["`]?"""
_COLUMN = _COLUMN_NAME
_COMPARISON = re.compile(rf"\s*{_COLUMN_NAME}\s*([<>=!]+|\b[A-Za-z]+\b)(.*)", re.S)
_DEEPEST, _MOST_PARTS = 12, 200


def is_plain(node: Node | None) -> bool:
    """It is an object whose keys can all be seen."""
    return bool(node and node.kind == "object" and len(properties_of(node)) == len(node.children))


def is_added_to(script: Script, name: Node | None) -> bool:
    """As by `where.city = city`, or by a function that it is given to."""
    binding = script.bindings.of(name)
    uses = script.bindings.uses(binding) if binding else ()
    return any(use.field == "object" or (use is not name and call_taking(use)) for use in uses)


class Filters:
    """Of one query. A search in a related row has the relation's name for its table."""

    def __init__(self, script: Script, dialect: Dialect) -> None:
        self._script = script
        self._operators = dialect.operators
        self._parts = count()
        self.aliases = {""}
        """The names by which the query knows its own table."""
        self.lists: list[Node] = []
        """What columns are sought among."""

    def given_to(self, call: Node, first: Node) -> Iterator[Search]:
        """Also as `where("total", ">", 5)`, `eq("city", city)` and `where("o.city = :city")`."""
        text, given = text_of(self._script.bindings.value_of(first)), arguments_of(call)
        how = self._operators.get(called_name(call))
        if text is None:
            yield from [Search("", "", "scan")] if how == "scan" else self._of(first, 0)
        elif column := re.fullmatch(_COLUMN, text):
            if how is None and len(given) > 1:
                how = self._operators.get(text_of(given[1]) or "") if given[2:] else "equal"
            yield self._search(column[1] or "", column[2], how, given[-1])
        else:
            yield from self._of_sql(text, given[1:])

    def _of_sql(self, text: str, parameters: list[Node]) -> Iterator[Search]:
        values = [value for parameter in parameters for value in properties_of(parameter).values()]
        for part in re.split(r"(?i)\sand\s", text):
            found = None if re.search(r"(?i)\b(or|select)\b", text) else _COMPARISON.fullmatch(part)
            how = found and self._operators.get(found[3].upper())
            is_join = found and re.match(r"\s*\w+\.", found[4])
            yield (
                self._search(found[1] or "", found[2], how, *values)
                if found and not is_join
                else UNKNOWN
            )

    def _search(self, table: str, column: str, how: str | None, *values: Node) -> Search:
        self.lists += values if how == "among" else ()
        return Search("", column, how) if how and table in self.aliases else UNKNOWN

    def _of(self, written: Node, depth: int) -> Iterator[Search]:
        node = self._value(written)
        is_too_large = depth > _DEEPEST or next(self._parts) > _MOST_PARTS
        if is_too_large or is_added_to(self._script, written):
            yield UNKNOWN
        elif node.kind == "array":
            yield from self._joined("or", node.children, depth)
        elif node.kind == "call_expression":
            yield from self._of_call(node, depth)
        elif node.kind == "object":
            for entry in node.children:
                yield from self._of_entry(entry, depth)
        else:
            yield UNKNOWN

    def _value(self, written: Node) -> Node:
        """What a name holds, or what a callback that is given the table returns."""
        node = self._script.bindings.value_of(written)
        if node.kind not in FUNCTIONS or len(returned := self._script.tree.returned(node)) != 1:
            return node
        self.aliases.update(parameter.text for parameter in parameters_of(node)[:1])
        return returned[0]

    def _joined(self, how: str, parts: Iterable[Node], depth: int) -> Iterator[Search]:
        sides = tuple(tuple(self._of(part, depth + 1)) for part in parts)
        if how == "or" and len(sides) > 1:
            yield Search("", "", "equal", alternatives=sides)
        else:
            yield from (search for side in sides for search in side)

    def _of_call(self, call: Node, depth: int) -> Iterator[Search]:
        """As `and(eq(orders.city, city), ...)`."""
        how, given = self._operators.get(called_name(call)), arguments_of(call)
        if how in ("and", "or"):
            yield from self._joined(how, given, depth)
        elif how == "scan":
            yield Search("", "", how)
        elif given and (column := member_of(given[0])):
            yield self._search(dotted(column[0]).rpartition(".")[2], column[1], how, given[-1])
        else:
            yield UNKNOWN

    def _of_entry(self, entry: Node, depth: int) -> Iterator[Search]:
        name, written = _key(entry), entry.child("value") or entry
        value = self._script.bindings.value_of(written)
        is_computed = bool(entry.of_kind("computed_property_name"))
        # Where operators are symbols, `in` and `or` may also be the names of columns.
        how = self._operators.get(name) if is_computed or value.kind in _NESTING else None
        if how in ("and", "or") and value.kind == "array":
            yield from self._joined(how, value.children, depth)
        elif how == "and":
            yield from self._of(written, depth + 1)
        elif how or is_computed or not re.fullmatch(_COLUMN, name) or "." in name:
            yield Search("", "", how) if how == "scan" else UNKNOWN
        else:
            yield from self._on_field(name, written, value, depth)

    def _on_field(self, name: str, written: Node, value: Node, depth: int) -> Iterator[Search]:
        if value.kind in ("null", "undefined", "regex", "new_expression") and not _is_key(value):
            yield Search("", name, "scan")
        elif value.kind == "call_expression" and called_name(value)[:1].isupper():
            how = self._operators.get(called_name(value), "equal" if _is_key(value) else None)
            yield self._search("", name, how, *arguments_of(value))
        elif value.kind != "object":
            yield self._search("", name, "among" if value.kind == "array" else "equal", written)
        elif hows := {self._operators.get(_key(child)) for child in value.children} - {None}:
            how = "scan" if "scan" in hows else min(filter(None, hows))
            operands = (node.child("value") or node for node in value.children)
            yield UNKNOWN if how in ("and", "or") else self._search("", name, how, *operands)
        else:
            inner = list(self._of(properties_of(value).get("is", written), depth + 1))
            for search in inner or [UNKNOWN]:
                yield (
                    Search(name, search.column, search.how)
                    if search.column and not search.table
                    else UNKNOWN
                )

    def order(self, written: Node) -> Iterator[Search]:
        """Only the first column can use an index."""
        node = self._value(written)
        for _ in range(_DEEPEST):
            inner = node.children if node.kind == "array" else arguments_of(node)
            node = inner[0] if inner and called_name(node) in ("", "asc", "desc") else node
        if member := member_of(node):
            table, name = dotted(member[0]).rpartition(".")[2], member[1]
        else:
            keys = (key for key, one in [*properties_of(node).items()][:1] if one.kind != "object")
            found = re.fullmatch(_COLUMN, next(keys, (text_of(node) or "").lstrip("-")))
            table, name = (found[1] or "", found[2]) if found else ("?", "")
        if table in self.aliases:
            yield Search("", name, "order")


_NESTING = ("array", "object", "identifier", "call_expression")


def _key(entry: Node) -> str:
    """`in` for `[Op.in]`; empty for a spread."""
    key = entry.child("key") or entry
    member = member_of(key.children[0]) if key.kind == "computed_property_name" else None
    return member[1] if member else key_of(key) or ""


def _is_key(value: Node) -> bool:
    """A conversion that leaves one value, as `new ObjectId(id)` does."""
    return called_name(value) in ("ObjectId", "Date", "Number", "String", "BigInt")
