"""Django's models: fields, relations in both directions, inheritance and declared indexes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial

from lobbi_hooks.analysis.program import Declaration, Program, Site
from lobbi_hooks.analysis.schema.django_fields import DeclaredField, declared_field
from lobbi_hooks.analysis.schema.model import DJANGO, Field, Model, Shape, Strategy
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.ir import Node
from lobbi_hooks.languages.sql import Key

_LIBRARY_APPS = "django.contrib."
_DEFAULT_USER = "auth.User"
_AUTH_MODELS = ("Group", "Permission")
_WITH_GROUPS = ("django.contrib.auth.models.AbstractUser", "django.contrib.auth.models.Permissions")


class DjangoModels:
    def __init__(self, program: Program, classes: Iterable[Symbol]) -> None:
        self._program = program
        self.keys: list[Key] = []
        self.by_symbol: dict[Symbol, Model] = {}
        self.labels: dict[str, Model] = {}
        self._by_name: dict[str, list[Model]] = defaultdict(list)
        self._reverse: dict[Model, list[tuple[Field, str]]] = defaultdict(list)
        self._declared: dict[Symbol, DeclaredField | None] = {}
        self._app = cache(self._app_of)
        for symbol in classes:
            self._add(symbol)
        # Parents first, since a child takes over their fields.
        for symbol in sorted(self.by_symbol, key=lambda one: len(program.symbols.lineage(one))):
            self._fill(symbol, self.by_symbol[symbol])
        self._add_auth_relations()
        for model in dict.fromkeys([*self.by_symbol.values(), *self.labels.values()]):
            self._add_reverse_relations(model)

    def _add_reverse_relations(self, model: Model) -> None:
        for owner in (model, *self._parents(model)):
            for field, query_name in self._reverse[owner]:
                model.fields.setdefault(field.name, field)
                model.lookups.setdefault(query_name, field)

    def _own_option(self, symbol: Symbol, name: str) -> object:
        declared = self._program.declaration(Symbol(symbol.path, f"{symbol.name}.Meta.{name}"))
        return declared and self._program.constant(declared.path, declared.value)

    def _app_of(self, symbol: Symbol) -> str:
        declared = self._program.meta(symbol, "app_label")
        return (declared and ir.text(declared.value)) or app_of(symbol.path)

    def _add(self, symbol: Symbol) -> None:
        name, app = symbol.name.rpartition(".")[2], self._app(symbol)
        ordering = self._program.meta(symbol, "ordering")
        self.by_symbol[symbol] = model = Model(
            name=name,
            orm=DJANGO,
            table=str(self._own_option(symbol, "db_table") or f"{app}_{name}").lower(),
            symbol=symbol,
            is_abstract=self._own_option(symbol, "abstract") is True,
            is_ordered=bool(ordering and getattr(ordering.value, "items", None) != ()),
        )
        if not model.is_abstract:
            self.labels.setdefault(f"{app}.{name}".lower(), model)
            self._by_name[name.lower()].append(model)

    def labelled(self, label: str, near: str = "") -> Model:
        """`app.Name`, or `Name` as seen from the file `near`. A library's model gets a stand-in."""
        app, _, name = label.lower().rpartition(".")
        namesakes = self._by_name.get(name, [])
        found = self.labels.get(f"{app or app_of(near)}.{name}")
        # An app's label need not be the name of its folder.
        if found is None and len(namesakes) == 1 and label != _DEFAULT_USER:
            found = namesakes[0]
        stand_in = Model(name=label.rpartition(".")[2], orm=DJANGO, table="")
        return found or self.labels.setdefault(label.lower(), stand_in)

    @property
    def user(self) -> Model:
        declared = self._program.setting("AUTH_USER_MODEL")
        return self.labelled((declared and ir.text(declared.value)) or _DEFAULT_USER)

    def of_library(self, dotted: str) -> Model | None:
        """`django.contrib.auth.models.User` and its like."""
        app, separator, name = dotted.removeprefix(_LIBRARY_APPS).partition(".models.")
        is_model = separator and name in ("User", "Group", "Permission", "Session", "LogEntry")
        return (
            self.labelled(f"{app}.{name}")
            if is_model and dotted.startswith(_LIBRARY_APPS)
            else None
        )

    def referenced(self, path: str, node: Node | None) -> Model | None:
        """The model that a class, a label, a setting or a call such as `get_model()` names."""
        symbol = self._program.symbol_of(path, node)
        if symbol and (model := self.by_symbol.get(symbol) or self.of_library(symbol.name)):
            return model
        if ir.last_name(node) == "AUTH_USER_MODEL":
            return self.user
        source, found = self._program.follow(path, node)
        if label := ir.text(found):
            return self.labelled(label, path)
        if not isinstance(found, ir.Call):
            return self.user if ir.last_name(found) == "AUTH_USER_MODEL" else None
        return self.looked_up(
            ir.last_name(found), [self._program.constant(source, arg) for arg in found.arguments]
        )

    def looked_up(self, function: str, arguments: list[object]) -> Model | None:
        if function == "get_user_model":
            return self.user
        words = [argument for argument in arguments[:2] if isinstance(argument, str)]
        is_label = function == "get_model" and words and len(words) == len(arguments[:2])
        return self.labelled(".".join(words)) if is_label else None

    def _parents(self, model: Model) -> list[Model]:
        """Its concrete ancestors."""
        lineage = self._program.symbols.lineage(model.symbol)[1:] if model.symbol else []
        return [one for s in lineage if (one := self.by_symbol.get(s)) and not one.is_abstract]

    def _fill(self, symbol: Symbol, model: Model) -> None:
        parents = self._parents(model)
        if parents and self._own_option(symbol, "proxy"):
            model.table = parents[0].table
        for parent in reversed(parents):
            model.fields |= parent.fields
            model.lookups |= parent.lookups
        for name, declaration in self._program.variables(symbol).items():
            if declaration.symbol not in self._declared:  # heirs meet it again
                self._declared[declaration.symbol] = declared_field(self._program, declaration)
            declared = self._declared[declaration.symbol]
            if declared and (name not in model.fields):
                self._add_field(model, name, declared)
            elif not declared and _is_manager(name, declaration):
                model.managers[name] = declaration
        site = Site(
            symbol.path,
            line := getattr(self._program.class_body(symbol), "line", 1),
            line,
            symbol.name,
        )
        if parts := self._composite_key(symbol, model):
            model.composite_key = tuple(field.name for field in parts)
            self.keys.append(Key(model.table, tuple(part.column for part in parts), is_unique=True))
        elif "pk" not in model.lookups:
            key = Field(name="id", site=site, table=model.table, column="id", is_primary=True)
            model.lookups["pk"] = model.fields.setdefault("id", key)
            self.keys.append(Key(model.table, ("id",), is_unique=True))
        if parents and parents[0].table != model.table:
            child = Field(
                name=model.name.lower(),
                site=site,
                shape=Shape.ONE,
                strategy=Strategy.LAZY,
                target=model,
            )
            self._reverse[parents[0]].append((child, child.name))
        self.keys += self._declared_keys(symbol, model)

    def _composite_key(self, symbol: Symbol, model: Model) -> list[Field]:
        declared = self._program.attribute(symbol, "pk")
        if declared is None or not isinstance(declared.value, ir.Call):
            return []
        maker = self._program.symbol_of(declared.path, declared.value.callee)
        bases = self._program.symbols.library_bases(maker) if maker else ()
        if not any(base.endswith(".CompositePrimaryKey") for base in bases):
            return []
        items = self._program.items(declared.path, ir.Items(declared.value.arguments))
        names = (str(self._program.constant(declared.path, item)) for item in items)
        return [field for name in names if (field := model.lookup(name))]

    def _add_field(self, model: Model, name: str, declared: DeclaredField) -> None:
        kind = declared.kind
        target = self._target(model, declared)
        accessor = self._accessor(model, declared) if target else ""
        column = {"column": name, "key": f"{name}_id", "one": f"{name}_id"}.get(kind, "")
        model.fields[name] = field = Field(
            name=name,
            site=declared.declaration.site,
            shape=declared.shape,
            strategy=Strategy.EAGER if kind == "column" else Strategy.LAZY,
            target=target,
            back=accessor if kind == "one" else "",
            table=model.table,
            column=(ir.text(declared.call.keywords.get("db_column")) or column).lower(),
            is_joinable=kind in ("key", "one"),
            is_generic="generic" in kind,
            is_primary=declared.flag("primary_key"),
            is_nullable=declared.flag("null"),
            is_coarse=declared.is_coarse,
            is_heavy=declared.is_heavy,
        )
        model.lookups |= {column: field} | ({"pk": field} if field.is_primary else {})
        if column and declared.is_indexed:
            is_unique = field.is_primary or declared.flag("unique")
            self.keys.append(Key(model.table, (field.column,), is_unique=is_unique))
        if target and accessor and not model.is_abstract:
            self._reverse[target].append(declared.reverse(model, name, accessor))

    def _target(self, model: Model, declared: DeclaredField) -> Model | None:
        if declared.kind in ("column", "generic"):
            return None
        to = ir.argument(declared.call, 0, "to")
        if ir.text(to) == "self":
            return model
        # A label is looked up from the model's app, even if an abstract base declares the field.
        near = model.symbol.path if model.symbol and ir.text(to) else declared.declaration.path
        found = None if "Taggable" in declared.base else self.referenced(near, to)
        if found is None and declared.shape is Shape.MANY:
            return Model(name=ir.last_name(to) or "Tag", orm=DJANGO, table="")
        return found

    def _add_auth_relations(self) -> None:
        """Those of `django.contrib.auth`, whose models are not in the project."""
        user, nowhere = self.user, Site("", 0, 0)
        group, permission = (Model(name=name, orm=DJANGO, table="") for name in _AUTH_MODELS)
        group = self.labels.setdefault("auth.group", group)
        permission = self.labels.setdefault("auth.permission", permission)
        relations = [(group, "permissions", permission)]
        if user.symbol is None or self._program.derives_from(user.symbol, *_WITH_GROUPS):
            relations += [(user, "groups", group), (user, "user_permissions", permission)]
            relations += [(group, "user_set", user)]
        many = partial(Field, shape=Shape.MANY, strategy=Strategy.LAZY, is_joinable=False)
        for owner, name, target in relations:
            owner.fields.setdefault(name, many(name=name, site=nowhere, target=target))

    def _accessor(self, model: Model, declared: DeclaredField) -> str:
        """The name of the relation on the other side; empty if there is none."""
        assert model.symbol
        default = self._program.meta(model.symbol, "default_related_name")
        given = declared.call.keywords.get("related_name") or (default.value if default else None)
        if given is None:
            name = model.name.lower() + ("" if declared.kind == "one" else "_set")
        else:
            name = (ir.text(given) or "+").replace("%(app_label)s", self._app(model.symbol))
            name = name.replace("%(class)s", model.name.lower()).replace(
                "%(model_name)s", model.name.lower()
            )
        return "" if name.endswith("+") or "generic" in declared.kind else name

    def _declared_keys(self, symbol: Symbol, model: Model) -> Iterator[Key]:
        managed = self._program.meta(symbol, "managed")
        if managed and managed.value != ir.Constant(True):
            yield Key(model.table, ())  # its indexes are made elsewhere, or it is a view
        for meta in self._program.members(symbol, "Meta"):
            for option in ("indexes", "constraints", "unique_together", "index_together"):
                declared = self._program.attribute(meta, option)
                for names in _groups(self._program, declared) if declared else ():
                    fields = (model.lookup(name.lstrip("-").partition("__")[0]) for name in names)
                    yield Key(
                        model.table, tuple(field.column if field else "?" for field in fields)
                    )


def app_of(path: str) -> str:
    """The folder that holds `models.py`, or the package `models` or `migrations`."""
    folders = path.split("/")[:-1]
    inner = next(
        (n for n, name in enumerate(folders) if n and name in ("models", "migrations")),
        len(folders),
    )
    return folders[inner - 1] if folders else ""


def _is_manager(name: str, declaration: Declaration) -> bool:
    callee = declaration.value
    while isinstance(callee, ir.Call) and isinstance(callee.callee, ir.Call):
        callee = callee.callee
    called = ir.last_name(callee) if isinstance(callee, ir.Call) else ""
    return name == "objects" or called.endswith(("Manager", "as_manager", "from_queryset"))


def _groups(program: Program, option: Declaration) -> Iterator[list[str]]:
    """The fields of each index in a `Meta` option; none for an index that cannot be read."""
    items = program.items(option.path, option.value)
    if not items and getattr(option.value, "items", None) != ():
        yield []
    if flat := program.strings(option.path, option.value):
        yield flat
    for item in items:
        if isinstance(item, ir.Items):
            yield program.strings(option.path, item)
        elif isinstance(item, ir.Call) and "Check" not in ir.last_name(item):
            yield program.strings(option.path, item.keywords.get("fields")) or list(names_in(item))


def names_in(node: Node) -> Iterator[str]:
    """The columns in an index's expressions, such as `Lower("name").desc()`."""
    if name := ir.text(node):
        yield name
    elif isinstance(node, ir.Attribute):
        yield from names_in(node.owner) if isinstance(node.owner, ir.Call) else [node.name]
    elif isinstance(node, ir.Call):
        is_method = isinstance(node.callee, ir.Attribute) and not node.arguments
        parts = (
            [node.callee.owner]
            if isinstance(node.callee, ir.Attribute) and is_method
            else node.arguments
        )
        yield from (name for part in parts for name in names_in(part))
    elif isinstance(node, ir.Global):
        yield ir.last_name(node)
