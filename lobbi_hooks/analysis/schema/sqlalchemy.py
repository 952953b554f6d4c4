"""SQLAlchemy's tables and models, in the styles of 1.x, 2.0, Flask-SQLAlchemy and SQLModel."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from lobbi_hooks.analysis.program import Declaration, Program
from lobbi_hooks.analysis.schema.alchemy_columns import (
    COLUMNS,
    DeclaredColumn,
    keys_among,
    parts_of,
    snake_case,
)
from lobbi_hooks.analysis.schema.alchemy_relations import RELATIONS, DeclaredRelation, entries_of
from lobbi_hooks.analysis.schema.model import SQLALCHEMY, Model
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import Node
from lobbi_hooks.languages.python.unit import MODULE_BODY, Variable
from lobbi_hooks.languages.sql import Key

_LIBRARIES = ("sqlalchemy.", "sqlmodel.", "flask_sqlalchemy.")
_REFLECTING = {"autoload_with", "autoload"}

_Attributes = dict[str, Declaration]


class AlchemyModels:
    def __init__(self, program: Program, candidates: Iterable[Symbol]) -> None:
        self._program = program
        self.keys: list[Key] = []
        self.by_symbol: dict[Symbol, Model] = {}
        self.tables: dict[str, Model] = {}
        """Those made with `Table()`, by name."""
        self._table_variables: dict[Symbol | None, Model] = {}
        self._by_name: dict[str, list[Model]] = defaultdict(list)
        self._add_tables()
        found = {each: self._attributes(each) for each in filter(self._is_model, candidates)}
        # Parents first, since a child takes over their fields.
        for symbol in sorted(found, key=lambda one: len(program.symbols.lineage(one))):
            self._add_model(symbol, found[symbol])
        for symbol, model in self.by_symbol.items():
            self._add_relations(symbol, model, found[symbol])
        for symbol, model in self.by_symbol.items():
            for parent in self._parents(symbol):
                model.fields = parent.fields | model.fields
        for path in program.units if self.by_symbol or self.tables else ():
            self.keys += self._loose_indexes(path)

    def _is_call_of(self, path: str, node: Node, *names: str) -> bool:
        if not isinstance(node, ir.Call) or ir.last_name(node) not in names:
            return False
        if ir.last_name(self._program.follow(path, node.callee)[1]) == "partial":
            return True
        symbol = self._program.symbol_of(path, node.callee)
        # `db.Column` is an attribute of a variable of the project's.
        return symbol is not None and (
            "." in symbol.name if symbol.path else symbol.name.startswith(_LIBRARIES)
        )

    def _is_mapping(self, path: str, variable: Variable) -> bool:
        is_annotated = "Mapped" in map(ir.last_name, parts_of(variable.annotation))
        return is_annotated or self._is_call_of(path, variable.value, *COLUMNS, *RELATIONS)

    def _is_model(self, symbol: Symbol) -> bool:
        program, body = self._program, self._program.class_body(symbol)
        if body is None or not body.bases or "__abstract__" in body.variables:
            return False
        if program.derives_from(symbol, "sqlmodel."):
            return body.keywords.get("table") == ir.Constant(True)
        if any(ir.last_name(base) in ("DeclarativeBase", "object") for base in body.bases):
            return False
        if "__tablename__" not in body.variables and not self._is_declarative(symbol):
            return False
        attributes = self._attributes(symbol)
        return "__table__" in attributes or any(
            self._is_mapping(declared.path, declared.variable) for declared in attributes.values()
        )

    def _is_declarative(self, symbol: Symbol) -> bool:
        """It has a base that maps it, where a mixin has only plain classes above it."""
        program = self._program
        bodies = filter(None, map(program.class_body, program.symbols.lineage(symbol)))
        is_marked = any(
            ir.last_name(node).startswith("as_declarative") for b in bodies for node in b.decorators
        )
        is_derived = program.derives_from(symbol, *_LIBRARIES, "advanced_alchemy.")
        return is_marked or is_derived or not program.is_resolved(symbol)

    def _attributes(self, symbol: Symbol) -> _Attributes:
        found = self._program.variables(symbol)
        for base in self._program.symbols.lineage(symbol):
            found = dict(declared_attributes(self._program, base)) | found
        return found

    def _parents(self, symbol: Symbol) -> list[Model]:
        lineage = self._program.symbols.lineage(symbol)[1:]
        return [self.by_symbol[base] for base in lineage if base in self.by_symbol]

    def _own(self, symbol: Symbol, attributes: _Attributes) -> _Attributes:
        """The attributes that no parent model has already."""
        lineage = self._program.symbols.lineage
        above = {b for base in lineage(symbol)[1:] if base in self.by_symbol for b in lineage(base)}
        return {
            name: declaration
            for name, declaration in attributes.items()
            if Symbol(declaration.path, declaration.symbol.name.rpartition(".")[0]) not in above
        }

    def _add_tables(self) -> None:
        for path, unit in self._program.units.items():
            calls = (n for n, var in unit.variables.items() if isinstance(var.value, ir.Call))
            for symbol in (Symbol(path, name) for name in calls):
                if table := self._table(Declaration(symbol, unit.variables[symbol.name])):
                    self._table_variables[symbol] = table

    def _table(self, declared: Declaration) -> Model | None:
        """The table that a variable makes, or is another name for."""
        call = declared.value
        if not isinstance(call, ir.Call):
            return self._table_variables.get(self._program.symbol_of(declared.path, call))
        is_table = self._is_call_of(declared.path, call, "Table")
        name = ir.text(ir.argument(call, 0, "name")) if is_table else None
        if name is None:
            return None
        self.tables[name.lower()] = model = Model(name=name, orm=SQLALCHEMY, table=name.lower())
        columns = {
            column: Declaration(declared.symbol, Variable(arg, None, arg.line, arg.end_line))
            for arg in call.arguments
            if isinstance(arg, ir.Call) and ir.last_name(arg) == "Column"
            if (column := ir.text(ir.argument(arg, 0, "name")))
        }
        self._add_columns(model, columns)
        self._add_keys(model, call.arguments[2:], call.keywords)
        return model

    def _add_model(self, symbol: Symbol, attributes: _Attributes) -> None:
        name = symbol.name.rpartition(".")[2]
        is_sqlmodel = self._program.derives_from(symbol, "sqlmodel.")
        self.by_symbol[symbol] = model = Model(
            name=name, orm=SQLALCHEMY, table=self._table_name(symbol, attributes), symbol=symbol
        )
        self._by_name[name].append(model)
        if given := attributes.get("__table__"):
            self._map_onto(model, self._table(given))
        columns = {}
        for attribute, one in self._own(symbol, attributes).items():
            is_plain = is_sqlmodel and one.variable.annotation and not attribute.startswith("_")
            if isinstance(one.value, ir.Call) and ir.last_name(one.value) == "association_proxy":
                model.proxies[attribute] = ir.text(ir.argument(one.value, 0)) or ""
            elif ir.last_name(one.value) not in RELATIONS and (
                is_plain or self._is_mapping(one.path, one.variable)
            ):
                columns[attribute] = one
        self._add_columns(model, columns)
        if arguments := attributes.get("__table_args__"):
            items = self._program.items(arguments.path, arguments.value) or [arguments.value]
            self._add_keys(model, items, entries_of(items[-1]))

    def _table_name(self, symbol: Symbol, attributes: _Attributes) -> str:
        named = attributes.get("__tablename__")
        if named and isinstance(text := self._program.constant(named.path, named.value), str):
            return text.lower()
        name = symbol.name.rpartition(".")[2]
        match named.value if named else None:
            case ir.Call(ir.Attribute(ir.Attribute(_, "__name__"), "lower")):
                return name.lower()
        if parents := self._parents(symbol):
            return parents[0].table
        return name.lower() if self._program.derives_from(symbol, "sqlmodel.") else snake_case(name)

    def _map_onto(self, model: Model, table: Model | None) -> None:
        if table:
            model.table, model.fields = table.table, dict(table.fields)
        else:
            self.keys.append(Key(model.table, ()))

    def _add_columns(self, model: Model, columns: _Attributes) -> None:
        for name, declaration in columns.items():
            column = DeclaredColumn(self._program, name, declaration)
            references = self._referenced_table(declaration.path, column.foreign_key)
            model.fields[name] = column.field(model.table, references)
            self.keys += column.keys(model.table)
        if primary := tuple(field.column for field in model.fields.values() if field.is_primary):
            self.keys.append(Key(model.table, primary, is_unique=True))

    def _add_keys(self, model: Model, arguments: Iterable[Node], options: Iterable[str]) -> None:
        self.keys += keys_among(model, arguments)
        is_read = all(map(_is_readable, arguments))
        if not is_read or not _REFLECTING.isdisjoint(options):
            self.keys.append(Key(model.table, ()))

    def _referenced_table(self, path: str, node: Node | None) -> str:
        if isinstance(node, ir.Attribute):
            model = self._target(path, node.owner)
            return model.table if model else snake_case(ir.last_name(node.owner))
        return (ir.text(node) or "").rpartition(".")[0].rpartition(".")[2].lower()

    def _target(self, path: str, node: Node | None) -> Model | None:
        """The model or table that a class, a string, a lambda or `table.c` names."""
        if isinstance(node, ir.Routine):
            (result,) = self._program.nodes(node.body)
            node = getattr(result, "value", None)
        if isinstance(node, ir.Attribute) and node.name in ("c", "__table__"):
            return self._target(path, node.owner)
        symbol = self._program.symbol_of(path, node)
        if symbol and (found := self.by_symbol.get(symbol) or self._table_variables.get(symbol)):
            return found
        name = (ir.text(node) or ir.last_name(node)).rpartition(".")[2]
        namesakes = self._by_name.get(name, [])
        near = [
            namesake for namesake in namesakes if namesake.symbol and namesake.symbol.path == path
        ] or namesakes
        return near[0] if len(near) == 1 else None

    def _add_relations(self, symbol: Symbol, model: Model, attributes: _Attributes) -> None:
        owners = (*reversed(self._parents(symbol)), model)
        columns = {name: field for owner in owners for name, field in owner.fields.items()}
        for name, declared in self._own(symbol, attributes).items():
            if isinstance(declared.value, ir.Call) and ir.last_name(declared.value) in RELATIONS:
                relation = DeclaredRelation(name, declared, declared.value)
                targets = (self._target(declared.path, node) for node in relation.target_names)
                relation.add(model, next(filter(None, targets), None), columns.values())

    def _loose_indexes(self, path: str) -> Iterator[Key]:
        """`Index("name", Model.column)`, declared after the class."""
        unit = self._program.units[path]
        body = unit.functions.get(MODULE_BODY)
        statements = self._program.nodes(body.body) if body and b"Index" in body.body else ()
        for call in (*statements, *(variable.value for variable in unit.variables.values())):
            if isinstance(call, ir.Call) and ir.last_name(call) == "Index":
                parts = (part for argument in call.arguments for part in parts_of(argument))
                owners = (self._target(path, getattr(part, "owner", None)) for part in parts)
                model = next(filter(None, owners), None)
                yield from keys_among(model, [call]) if model else ()


def _is_readable(argument: Node) -> bool:
    """Whether an argument of a table is written out, and so hides no index."""
    called = ir.last_name(argument) if isinstance(argument, ir.Call) else ""
    return isinstance(argument, ir.Pairs) or called.endswith(("Column", "Index", "Constraint"))


def declared_attributes(program: Program, owner: Symbol) -> Iterator[tuple[str, Declaration]]:
    """What a class's `declared_attr` methods return."""
    unit = program.units.get(owner.path)
    for routine in (func for func in unit.functions.values() if func.decorators) if unit else ():
        holder, _, name = routine.symbol.rpartition(".")
        decorators = map(ir.last_name, routine.decorators)
        if holder == owner.name and not {"declared_attr", "directive"}.isdisjoint(decorators):
            *_, last = ir.OPAQUE, *program.nodes(routine.body)
            value = last.value if isinstance(last, ir.Leave) else ir.OPAQUE
            variable = Variable(value, routine.returns, routine.line, routine.line)
            yield name, Declaration(Symbol(owner.path, routine.symbol), variable)
