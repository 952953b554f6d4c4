"""SQLAlchemy's models, in the styles of 1.x, 2.0, Flask-SQLAlchemy and SQLModel."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from lobbi_hooks.analysis.program import Declaration, Program
from lobbi_hooks.analysis.schema.django import names_in
from lobbi_hooks.analysis.schema.model import SQLALCHEMY, Field, Model, Shape, Strategy
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import code
from lobbi_hooks.languages.code import Node
from lobbi_hooks.languages.python.unit import Variable
from lobbi_hooks.languages.sql import Key

_LIBRARIES = ("sqlalchemy.", "sqlmodel.", "flask_sqlalchemy.")
_COLUMNS = ("Column", "mapped_column", "deferred", "column_property", "Field")
_RELATIONS = ("relationship", "Relationship", "relation")
_KEYS = ("Index", "UniqueConstraint", "PrimaryKeyConstraint")
_COLLECTIONS = {"list", "List", "set", "Set", "Sequence", "dict", "Dict"}
_QUERY_ANNOTATIONS = {"WriteOnlyMapped", "DynamicMapped"}
_HEAVY = {
    "Text",
    "TEXT",
    "UnicodeText",
    "LargeBinary",
    "BLOB",
    "JSON",
    "JSONB",
    "PickleType",
    "bytes",
}
_COARSE = {"Boolean", "BOOLEAN", "bool", "Enum", "ENUM"}
_STRATEGIES: dict[object, Strategy] = {
    "select": Strategy.LAZY,
    True: Strategy.LAZY,
    "dynamic": Strategy.DYNAMIC,
    "write_only": Strategy.DYNAMIC,
    "immediate": Strategy.IMMEDIATE,
}
"""Any other either loads with the row or never queries, as `raise` does."""


class AlchemyModels:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.keys: list[Key] = []
        self.by_symbol: dict[Symbol, Model] = {}
        self._by_name: dict[str, list[Model]] = defaultdict(list)
        found = {
            symbol: self._attributes(symbol)
            for symbol, _ in program.classes()
            if self._is_model(symbol)
        }
        for symbol in sorted(found, key=lambda one: len(program.symbols.lineage(one))):
            self._add(symbol, found[symbol])
        for symbol, model in self.by_symbol.items():
            for name, declared in found[symbol].items():
                if code.last_name(declared.value) in _RELATIONS and self._is_own(symbol, declared):
                    self._add_relation(model, name, declared)
        for symbol, model in self.by_symbol.items():
            for parent in self._parents(symbol):
                model.fields = parent.fields | model.fields
        self._add_loose_indexes()

    def _is_mapping(self, path: str, variable: Variable) -> bool:
        value = variable.value
        if isinstance(value, code.Call) and code.last_name(value) in _COLUMNS + _RELATIONS:
            symbol = self._program.symbol_of(path, value.callee)
            # `db.Column` is an attribute of a variable of the project's.
            return symbol is not None and (
                "." in symbol.name if symbol.path else symbol.name.startswith(_LIBRARIES)
            )
        return "Mapped" in _names(variable.annotation)

    def _is_model(self, symbol: Symbol) -> bool:
        program, body = self._program, self._program.class_body(symbol)
        if body is None or not body.bases or "__abstract__" in body.variables:
            return False
        if program.derives_from(symbol, "sqlmodel."):
            return body.keywords.get("table") == code.Constant(True)
        lineage = [
            (one.path, found)
            for one in program.symbols.lineage(symbol)
            if (found := program.class_body(one))
        ]
        is_mapped = any(
            self._is_mapping(path, one) for path, base in lineage for one in base.variables.values()
        )
        is_base = any(code.last_name(base) in ("DeclarativeBase", "object") for base in body.bases)
        return is_mapped and not is_base

    def _attributes(self, symbol: Symbol) -> dict[str, Declaration]:
        """Its variables, and what its `declared_attr` methods return."""
        found = self._program.variables(symbol)
        for base in self._program.symbols.lineage(symbol):
            functions = (
                self._program.units[base.path].functions if self._program.class_body(base) else {}
            )
            for routine in functions.values():
                owner, _, name = routine.symbol.rpartition(".")
                if owner == base.name and {"declared_attr", "directive"} & set(
                    map(code.last_name, routine.decorators)
                ):
                    last = (self._program.nodes(routine.body) or (code.OPAQUE,))[-1]
                    value = last.value if isinstance(last, code.Leave) else code.OPAQUE
                    variable = Variable(value, routine.returns, routine.line, routine.line)
                    found.setdefault(name, Declaration(Symbol(base.path, routine.symbol), variable))
        return found

    def _parents(self, symbol: Symbol) -> list[Model]:
        lineage = self._program.symbols.lineage(symbol)[1:]
        return [self.by_symbol[one] for one in lineage if one in self.by_symbol]

    def _is_own(self, symbol: Symbol, declared: Declaration) -> bool:
        """It is not one that a parent model has already."""
        parents = (
            self._program.symbols.lineage(p.symbol) for p in self._parents(symbol) if p.symbol
        )
        owner = Symbol(declared.path, declared.symbol.name.rpartition(".")[0])
        return not any(owner in lineage for lineage in parents)

    def _add(self, symbol: Symbol, attributes: dict[str, Declaration]) -> None:
        name, parents = symbol.name.rpartition(".")[2], self._parents(symbol)
        is_sqlmodel = self._program.derives_from(symbol, "sqlmodel.")
        named = attributes.get("__tablename__")
        snake = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "" if is_sqlmodel else "_", name)
        table = (named and code.text(named.value)) or (parents[0].table if parents else snake)
        self.by_symbol[symbol] = model = Model(
            name=name, orm=SQLALCHEMY, table=table.lower(), symbol=symbol
        )
        self._by_name[name].append(model)
        for attribute, declared in attributes.items():
            is_plain = (
                is_sqlmodel and declared.variable.annotation and not attribute.startswith("_")
            )
            is_column = is_plain or self._is_mapping(declared.path, declared.variable)
            if (
                is_column
                and code.last_name(declared.value) not in _RELATIONS
                and self._is_own(symbol, declared)
            ):
                model.fields[attribute] = self._column(model, attribute, declared)
        primary = tuple(one.column for one in model.fields.values() if one.is_primary)
        self.keys += [Key(model.table, primary)] if primary else []
        if arguments := attributes.get("__table_args__"):
            items = self._program.items(arguments.path, arguments.value)
            is_readable = items or isinstance(arguments.value, code.Pairs)
            self.keys += self._keys_in(model, items) if is_readable else [Key(model.table, ())]

    def _column(self, model: Model, name: str, declared: Declaration) -> Field:
        calls = list(self._calls(declared))
        options = {key: value for call in calls for key, value in call.keywords.items()}
        given = [one for call in calls if code.last_name(call) != "Field" for one in call.arguments]
        words = {*_names(declared.variable.annotation), *map(code.last_name, given)}
        keys = [
            one
            for one in given
            if isinstance(one, code.Call) and code.last_name(one) == "ForeignKey"
        ]
        to = code.argument(keys[0], 0, "column") if keys else options.get("foreign_key")
        column = (next(filter(None, map(code.text, given[:1])), None) or name).lower()

        def flag(option: str) -> bool:
            return options.get(option, code.Constant(False)) != code.Constant(False)

        if flag("index") or flag("unique") or code.SPREAD in options:
            self.keys.append(Key(model.table, (column,)))
        is_deferred = flag("deferred") or code.last_name(declared.value) == "deferred"
        return Field(
            name=name,
            site=declared.site,
            strategy=Strategy.LAZY if is_deferred else Strategy.EAGER,
            table=model.table,
            column=column,
            references=self._referenced_table(declared.path, to),
            is_primary=flag("primary_key"),
            is_coarse=not words.isdisjoint(_COARSE)
            or any(map(self._is_enum, self._types(declared))),
            is_heavy=not words.isdisjoint(_HEAVY),
        )

    def _types(self, declared: Declaration) -> Iterator[Symbol]:
        nodes = _parts(declared.variable.annotation)
        return filter(None, (self._program.symbol_of(declared.path, one) for one in nodes))

    def _is_enum(self, symbol: Symbol) -> bool:
        return self._program.derives_from(symbol, "enum.")

    def _calls(self, declared: Declaration) -> Iterator[code.Call]:
        """The calls that describe a column: its value, those inside it, and `Annotated` aliases."""
        aliases = (
            self._program.follow(declared.path, one)[1]
            for one in _parts(declared.variable.annotation)
        )
        waiting = [*(part for alias in aliases for part in _parts(alias)), declared.value]
        for node in waiting:
            if isinstance(node, code.Call) and code.last_name(node) in _COLUMNS:
                waiting += [*node.arguments[:1], *filter(None, [node.keywords.get("sa_column")])]
                yield node

    def _referenced_table(self, path: str, node: Node | None) -> str:
        if isinstance(node, code.Attribute):
            model = self._target(path, node.owner)
            return (
                model.table
                if model
                else re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", code.last_name(node.owner)).lower()
            )
        return (code.text(node) or "").rpartition(".")[0].rpartition(".")[2].lower()

    def _target(self, path: str, node: Node | None) -> Model | None:
        if isinstance(node, code.Routine):
            (result,) = self._program.nodes(node.body)
            node = getattr(result, "value", None)
        symbol = self._program.symbol_of(path, node)
        if symbol in self.by_symbol:
            return self.by_symbol[symbol]
        namesakes = self._by_name.get(
            (code.text(node) or code.last_name(node)).rpartition(".")[2], []
        )
        near = [one for one in namesakes if one.symbol and one.symbol.path == path] or namesakes
        return near[0] if len(near) == 1 else None

    def _add_relation(self, model: Model, name: str, declared: Declaration) -> None:
        call = declared.value
        if not isinstance(call, code.Call):
            return
        options = call.keywords | _entries(call.keywords.get("sa_relationship_kwargs"))
        annotation = declared.variable.annotation
        candidates = [code.argument(call, 0, "argument"), *_parts(annotation)]
        target = next(filter(None, (self._target(declared.path, one) for one in candidates)), None)
        owners = [model, *self._parents(model.symbol)] if model.symbol else [model]
        columns = {name: one for owner in reversed(owners) for name, one in owner.fields.items()}
        own_keys = [one for one in columns.values() if target and one.references == target.table]
        is_linked = "secondary" in options or "link_model" in options
        if "uselist" in options:
            is_many = options["uselist"] != code.Constant(False)
        elif annotation is not None:
            is_many = not set(_names(annotation)).isdisjoint(_COLLECTIONS | _QUERY_ANNOTATIONS)
        else:
            is_many = (
                is_linked or not own_keys or (target is model and "remote_side" not in options)
            )
        backref = options.get("backref")
        back_options = backref.keywords if isinstance(backref, code.Call) else {}
        back_name = code.text(
            code.argument(backref, 0, "name") if isinstance(backref, code.Call) else backref
        )
        is_query = not _QUERY_ANNOTATIONS.isdisjoint(_names(annotation))
        model.fields[name] = field = Field(
            name=name,
            owner=model.name,
            site=declared.site,
            shape=Shape.MANY if is_many else Shape.ONE,
            strategy=Strategy.DYNAMIC if is_query else _strategy(options),
            target=target,
            back="" if is_linked else back_name or code.text(options.get("back_populates")) or "",
            table=model.table,
            column=own_keys[0].column if len(own_keys) == 1 and not is_many else "",
        )
        if target and back_name:
            is_one = back_options.get("uselist") == code.Constant(False) or (
                is_many and not is_linked
            )
            keys = [one.column for one in target.fields.values() if one.references == model.table]
            target.fields[back_name] = replace(
                field,
                name=back_name,
                owner=target.name,
                shape=Shape.ONE if is_one else Shape.MANY,
                strategy=_strategy(back_options),
                target=model,
                back="" if is_linked else name,
                table=target.table,
                column=keys[0] if len(keys) == 1 and is_one else "",
            )

    def _keys_in(self, model: Model, items: list[Node]) -> Iterator[Key]:
        for call in items:
            if isinstance(call, code.Call) and code.last_name(call) in _KEYS:
                parts = call.arguments[code.last_name(call) == "Index" :]
                names = (name for part in parts for name in names_in(part))
                yield Key(
                    model.table, tuple(getattr(model.fields.get(n), "column", n) for n in names)
                )

    def _add_loose_indexes(self) -> None:
        """`Index("name", Model.column)`, declared after the class."""
        for path in dict.fromkeys(symbol.path for symbol in self.by_symbol):
            unit = self._program.units[path]
            bodies = (
                self._program.nodes(one.body)
                for name, one in unit.functions.items()
                if name.startswith("<")
            )
            for call in [
                *(n for body in bodies for n in body),
                *(v.value for v in unit.variables.values()),
            ]:
                if isinstance(call, code.Call) and code.last_name(call) == "Index":
                    owners = (
                        self._target(path, one.owner)
                        for part in call.arguments
                        for one in _parts(part)
                        if isinstance(one, code.Attribute)
                    )
                    model = next(filter(None, owners), None)
                    self.keys += self._keys_in(model, [call]) if model else ()


def _strategy(options: dict[str, Node]) -> Strategy:
    lazy = options.get("lazy", code.Constant("select"))
    return _STRATEGIES.get(getattr(lazy, "value", None), Strategy.EAGER)


def _entries(node: Node | None) -> dict[str, Node]:
    if isinstance(node, code.Pairs):
        return {
            code.text(key) or "": value for key, value in zip(node.keys, node.values, strict=True)
        }
    return node.keywords if isinstance(node, code.Call) else {}


def _parts(node: Node | None) -> list[Node]:
    """The pieces of an expression: `Mapped`, `list` and `Step` in `Mapped[list[Step]]`."""
    if isinstance(node, code.Operation | code.Items):
        inner = node.operands if isinstance(node, code.Operation) else node.items
        return [part for one in inner for part in _parts(one)]
    if isinstance(node, code.Call) and code.last_name(node) not in _COLUMNS:
        return [
            part
            for one in (getattr(node.callee, "owner", None), *node.arguments)
            for part in _parts(one)
        ]
    return [node] if node else []


def _names(annotation: Node | None) -> list[str]:
    return [code.last_name(part) for part in _parts(annotation)]
