"""The tables and indexes that a JS/TS file declares for an ORM, with decorators or with objects."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.languages.javascript.names import imported_by
from lobbi_hooks.languages.javascript.naming import own_name
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    CLASSES,
    FUNCTIONS,
    Node,
    arguments_of,
    called_name,
    callee_of,
    dotted,
    key_of,
    member_of,
    method_of,
    properties_of,
    text_of,
)
from lobbi_hooks.languages.secrets.judging import may_be_secret
from lobbi_hooks.languages.sql import Key
from lobbi_hooks.models.orms import Dialect, dialects
from lobbi_hooks.models.schema import Declares

_NAME = r"[^\W\d]\w{0,63}"
_KEYS = frozenset({"primary", "unique", "index"})
_LISTS = ("fields", "columns", "columnNames")
_COLUMN_NAMES = ("name", "field", "fieldName")
_TABLE_NAMES = ("tableName", "collection", "name")


class Column(Struct, frozen=True, array_like=True):
    name: str
    line: int
    marks: frozenset[Declares]
    stored_as: str = ""


class Entity(Struct, frozen=True, array_like=True):
    """A table, or a class that gives columns to those which extend it."""

    orm: str
    name: str
    holder: str
    """The key of its class or variable."""
    table: str
    """Empty if it is left to the ORM."""
    columns: tuple[Column, ...]
    keys: tuple[Key, ...]
    base: str | None = None
    is_abstract: bool = False


def entities_of(script: Script) -> tuple[Entity, ...]:
    found: list[Entity] = []
    for dialect in dialects().values():
        if dialect.orm.declares and _may_declare(script, dialect):
            found += _Reader(script, dialect).entities()
    return tuple(found)


def _may_declare(script: Script, dialect: Dialect) -> bool:
    """Sequelize's models are often given their `sequelize`, and import nothing."""
    if not any(package in script.text for package in dialect.packages):
        return False
    sources = (text_of(node.child("source")) for node in script.tree.nodes("import_statement"))
    modules = (*sources, *map(imported_by, script.tree.nodes("call_expression")))
    names = (node.text for node in script.tree.nodes("identifier"))
    return any(dialect.owns(module or "") for module in modules) or dialect.packages[0] in names


def name_in(script: Script, node: Node | None) -> str:
    """The string, if it is a name."""
    text = text_of(script.bindings.value_of(node)) if node else None
    return text if text and re.fullmatch(_NAME, text) and not may_be_secret(text) else ""


def columns_in(script: Script, nodes: Iterable[Node]) -> tuple[str, ...]:
    """Those that an index lists, as strings, members or keys. None, if one is not understood."""
    names: list[str] = []
    for written in nodes:
        node = script.bindings.value_of(written)
        options = properties_of(node)
        if node.kind == "array":
            names += columns_in(script, node.children) or [""]
        elif listed := [options[one] for one in (*_LISTS, "attribute", "name") if one in options]:
            is_sorted = listed[0].kind in ("number", "unary_expression")
            names += options if is_sorted else columns_in(script, listed[:1]) or [""]
        elif options:
            names += options
        else:
            member = member_of(method[0] if (method := method_of(node)) else node)
            names.append(member[1] if member else name_in(script, node))
    return tuple(names) if all(re.fullmatch(_NAME, text) for text in names) else ()


class _Reader:
    def __init__(self, script: Script, dialect: Dialect) -> None:
        self._script = script
        self._dialect = dialect

    def entities(self) -> Iterator[Entity]:
        tree = self._script.tree
        made = (node for node in tree.nodes(*CALLS) if "table" in self._roles(called_name(node)))
        found = [*map(self._of_class, tree.nodes(*CLASSES)), *map(self._of_call, made)]
        entities = [one for one in found if one]
        holders = {one.holder for one in entities}
        calls = tree.nodes("call_expression") if entities else ()
        later = [call for call in calls if self._completes(call)]
        for entity in entities:
            yield self._completed(entity, holders, later)

    def _completes(self, call: Node) -> bool:
        roles = self._roles(called_name(call))
        return "model" in roles or ("index" in roles and method_of(call) is not None)

    def _roles(self, name: str) -> set[Declares]:
        declares = self._dialect.declares
        return declares.get(name) or declares.get("*Enum" * name.endswith("Enum"), set())

    def _completed(self, entity: Entity, holders: set[str], calls: list[Node]) -> Entity:
        """With `schema.index(...)`, and the name that `model("Boat", schema)` gives it."""
        for call in calls:
            roles, given, method = (
                self._roles(called_name(call)),
                arguments_of(call),
                method_of(call),
            )
            if "index" in roles and method and given:
                receiver = dotted(method[0])
                if receiver == entity.holder or receiver not in holders:
                    key = Key("", columns_in(self._script, given[:1]))
                    is_unique = "unique" in self._marks(given[1:])
                    entity = replace(entity, keys=(*entity.keys, replace(key, is_unique=is_unique)))
            elif "model" in roles and given[1:]:
                is_inline = given[1].kind in CALLS and own_name(call) == entity.holder
                if is_inline or dotted(given[1]) == entity.holder:
                    name = name_in(self._script, given[0]) or entity.name
                    entity = replace(entity, name=name, holder=own_name(call), is_abstract=False)
        return entity

    def _of_class(self, node: Node) -> Entity | None:
        exported = [node.parent] if node.parent and node.parent.kind == "export_statement" else []
        decorators = [call for one in (*exported, node) for call in _decorators(one)]
        body = node.child("body")
        fields = body.of_kind("public_field_definition", "method_definition") if body else []
        columns = [found for field in fields if (found := self._of_field(field))]
        roles = [(self._roles(_name_of(decorator)), decorator) for decorator in decorators]
        tables = [one for its, one in roles if its & {"table", "view"}]
        if not tables and not columns:
            return None
        given = [argument for table in tables for argument in arguments_of(table)]
        keys = [
            *self._keys_in(given),
            *(key for field in fields for key in self._field_keys(field)),
        ]
        for its, one in roles:
            if its & {"index", "unique", "view"}:
                keys.append(Key("", self._listed(one), is_unique="unique" in self._marks([one])))
        key = self._script.naming.key(node)
        return Entity(
            self._dialect.orm.name,
            own_name(node),
            key,
            self._table_name(given),
            tuple(columns),
            tuple(keys),
            self._script.references.base_of(node),
            is_abstract=not tables,
        )

    def _listed(self, decorator: Node) -> tuple[str, ...]:
        """Of `@Index("name", ["a", "b"])` and `@Index((row) => [row.a])`."""
        lists = self._script.tree.within(decorator, "array")
        return columns_in(self._script, lists[:1])

    def _field_keys(self, field: Node) -> Iterator[Key]:
        """TypeORM lets a composite index stand on any field."""
        for decorator in _decorators(field):
            if self._roles(_name_of(decorator)) & _KEYS and (listed := self._listed(decorator)):
                yield Key("", listed)

    def _of_field(self, field: Node) -> Column | None:
        decorators, name = _decorators(field), key_of(field.child("name")) or ""
        is_declared = any(self._roles(_name_of(decorator)) for decorator in decorators)
        if not is_declared or not re.fullmatch(_NAME, name):
            return None
        annotation = field.child("type")
        marks = self._marks([*decorators, *(annotation.children if annotation else ())])
        stored = (
            decorator
            for decorator in decorators
            if self._roles(_name_of(decorator)) & {"column", "primary"}
        )
        options = [argument for node in stored for argument in arguments_of(node)]
        line = (field.child("name") or field).line
        return Column(name, line, marks, self._option(options, _COLUMN_NAMES))

    def _of_call(self, call: Node) -> Entity | None:
        given = [self._script.bindings.value_of(argument) for argument in arguments_of(call)]
        shapes = (self._script.tree.returned(o) if o.kind in FUNCTIONS else [o] for o in given)
        first = next((node for its in shapes for node in its if node.kind == "object"), None)
        if first is None or call.enclosing("decorator"):
            return None
        is_nested = call.kind == "new_expression" and "columns" in properties_of(first)
        listing = (
            self._script.bindings.value_of(properties_of(first)["columns"]) if is_nested else first
        )
        rest = [node for node in given if node.start >= first.end or (is_nested and node is first)]
        holder, owner, method = self._holder(call), call.enclosing(*CLASSES), method_of(call)
        if method and called_name(call) == "init":
            is_own = method[0].kind in ("this", "super") and owner
            holder = self._script.naming.key(owner) if is_own else dotted(method[0])
        written = name_in(self._script, given[0])
        is_named_table = "define" not in called_name(call)
        name = self._option(rest[:1], ("name",)) if is_nested else "" if is_named_table else written
        return Entity(
            self._dialect.orm.name,
            name or holder.rpartition(".")[2] or written,
            holder,
            self._table_name(rest) or (written if is_named_table else ""),
            tuple(self._columns(listing, set())),
            tuple(self._keys_in(rest)),
            is_abstract="model" in self._dialect.orm.declares,
        )

    @staticmethod
    def _holder(call: Node) -> str:
        """The variable that holds it, or else the model that is made of it at once."""
        outer = call.parent.parent if call.parent and call.parent.kind == "arguments" else None
        return own_name(call) or (own_name(outer) if outer else "")

    def _columns(self, listing: Node, seen: set[Node]) -> Iterator[Column]:
        entries = listing.children if listing.kind == "object" and listing not in seen else ()
        seen.add(listing)
        for entry in entries:
            if entry.kind == "spread_element":
                yield from self._columns(self._script.bindings.value_of(entry.children[0]), seen)
                continue
            name = key_of(entry.child("key") or entry) or ""
            value = self._script.bindings.value_of(entry.child("value") or entry)
            first = next((o for o in reversed(links_of(value)) if o.kind in CALLS), None)
            stored = self._option([value], _COLUMN_NAMES)
            stored = stored or name_in(self._script, next(iter(arguments_of(first or value)), None))
            # What a helper of the project's makes may have any key.
            reference = self._script.references.of(callee_of(first) if first else value) or ""
            is_unseen = reference.startswith((".", ":", "@/", "~")) and value.kind != "object"
            marks = self._marks([value])
            if re.fullmatch(_NAME, name):
                is_open = is_unseen and "coarse" not in marks
                yield Column(name, entry.line, marks | {"index"} if is_open else marks, stored)

    def _marks(self, nodes: Iterable[Node]) -> frozenset[Declares]:
        """What the names in a column's definition say of it, less the options that are false."""
        found: set[Declares] = set()
        for node in (inner for one in nodes for inner in self._script.tree.subtree(one)):
            value = node.parent.child("value") if node.parent and node.field == "key" else None
            if not node.children and not (value and value.kind == "false"):
                found |= self._roles(node.text)
        return frozenset(found)

    def _keys_in(self, options: Iterable[Node]) -> Iterator[Key]:
        """As `{ indexes: [{ fields: ["a"] }] }` and `(table) => [index().on(table.a)]`."""
        for written in options:
            node = self._script.bindings.value_of(written)
            if node.kind in FUNCTIONS:
                returned = self._script.tree.returned(node)
                entries = (
                    child.child("value") or child for its in returned for child in its.children
                )
                yield from filter(None, map(self._built_key, entries))
            for name, listing in properties_of(node).items():
                if name in ("indexes", "indices", "uniques", "uniqueKeys"):
                    listed = self._script.bindings.value_of(listing).children or [listing]
                    for one in (entry.child("value") or entry for entry in listed):
                        is_unique = "unique" in name or "unique" in self._marks([one])
                        yield Key("", columns_in(self._script, [one]), is_unique=is_unique)

    def _built_key(self, node: Node) -> Key | None:
        calls = [link for link in links_of(node) if link.kind in CALLS]
        if calls and called_name(calls[-1]) in ("check", "foreignKey", "pgPolicy"):
            return None
        marks = self._roles(called_name(calls[-1])) if calls else set()
        listing = next(
            (call for call in calls if called_name(call) in ("on", "onOnly", "using")), None
        )
        given = arguments_of(listing or node) if marks else []
        named = [one for one in given if text_of(one) is None]
        return Key("", columns_in(self._script, named), is_unique=bool(marks - {"index"}))

    def _table_name(self, given: list[Node]) -> str:
        first = next(iter(given), None)
        return name_in(self._script, first) or self._option(given, _TABLE_NAMES)

    def _option(self, given: Iterable[Node], names: tuple[str, ...]) -> str:
        options = [properties_of(self._script.bindings.value_of(node)) for node in given]
        found = (name_in(self._script, option.get(name)) for name in names for option in options)
        return next(filter(None, found), "")


def _decorators(node: Node) -> list[Node]:
    return [one.children[0] for one in node.of_kind("decorator") if one.children]


def _name_of(decorator: Node) -> str:
    return dotted(decorator).removesuffix("()").rpartition(".")[2]


def links_of(node: Node) -> list[Node]:
    """The calls of a chain, the last first."""
    links = [node]
    while (method := method_of(links[-1])) and method[0].kind in CALLS:
        links.append(method[0])
    return links
