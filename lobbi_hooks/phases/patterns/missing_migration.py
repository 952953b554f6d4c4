"""A Django model with a table or column that its app's migrations do not create."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

from msgspec import Struct

from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.modules import STRUCTURE, Modules
from lobbi_hooks.analysis.program import UNITS, dotted_name
from lobbi_hooks.analysis.schema.history import (
    PYTHON_OPERATIONS,
    MigratedTable,
    apply,
    histories,
    versions,
)
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.core.finding import Anchor, Evidence, Hit, Remedy, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.python.bindings import join
from lobbi_hooks.languages.python.unit import Variable
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_MIGRATION = r"(.*/)?migrations/[^/_~][^/]*\.py"
_MODELS = r"(.*/)?models(/.+)?\.py"
_PLAIN = {"managed": ir.Constant(True), "proxy": ir.Constant(False), "abstract": ir.Constant(False)}


class _Migrated(Struct, frozen=True):
    """What an app's migrations leave."""

    tables: dict[str, set[str]]
    """The names of each model's fields and columns."""
    doubtful: set[str]
    """Names that something else may make: SQL, or an operation that is not Django's."""
    field_types: set[str]


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    migrations, modules = defaultdict(list), defaultdict(list)
    for path in project.paths:
        if "migrations/" in path and (found := re.fullmatch(_MIGRATION, path)):
            migrations[found[1] or ""].append(path)
        elif "models" in path and (found := re.fullmatch(_MODELS, path)):
            modules[found[1] or ""].append(path)
    for folder in (one for one in modules if one in migrations):
        paths = migrations[folder]
        if all(project.roles.of(path) is Role.MIGRATION for path in paths):
            replay, inputs = partial(_migrated, project, paths), versions(project, paths)
            if migrated := project.cache.remembered(_Migrated | None, replay, "migrated", *inputs):
                yield from _App(project, folder, migrated).hits(modules[folder])


def _migrated(project: Project, paths: list[str]) -> _Migrated | None:
    """None if a migration cannot be read."""
    if not all(project.facts_of(PYTHON_OPERATIONS, path) for path in paths):
        return None
    history = (
        operations for _, every in histories(project, paths) for operations in every.values()
    )
    steps = [
        step
        for operations in history
        if operations.framework == "django"
        for step in operations.steps
    ]
    tables: dict[str, MigratedTable] = {}
    doubtful = set()
    for step in steps:
        if step.kind == "unread":
            doubtful.add(step.table or step.name)
        elif "database" not in step.flags:
            apply(tables, step)
        elif step.kind in ("create", "add", "rename"):
            doubtful.add(step.name or step.column or step.table)
    doubtful |= {table.origin.name for table in tables.values() if table.origin.name}
    names = {
        name: {*table.columns, *(column.name for column in table.columns.values() if column.name)}
        for name, table in tables.items()
    }
    types = {operation.type for operation in steps}
    return _Migrated(names, doubtful, types) if names and "" not in doubtful else None


class _App:
    """Reads only the files of its models, since linking the whole schema would slow each commit."""

    def __init__(self, project: Project, folder: str, migrated: _Migrated) -> None:
        self._project, self._folder, self._migrated = project, folder, migrated
        self._symbols = project.once(Symbols)
        self._unit = cache(partial(project.facts_of, UNITS))
        self._label = folder.rstrip("/").rpartition("/")[2]

    def hits(self, paths: list[str]) -> Iterator[Hit]:
        classes = [
            Symbol(path, name)
            for path in paths
            if (unit := self._unit(path))
            for name in unit.classes
            if "." not in name
        ]
        # A library's base is known to give a table once a model with that base has one.
        migrated = (cls for cls in classes if self._table(cls) in self._migrated.tables)
        usual = {base for symbol in migrated for base in self._symbols.library_bases(symbol)}
        for model in filter(self._has_own_table, classes):
            hits = list(self._gaps(model, usual))
            if hits and self._is_loaded(model.path, paths) and not self._is_migrated_elsewhere():
                yield from hits

    def _table(self, model: Symbol) -> str:
        return f"{self._label}_{model.name}".lower()

    def _variables(self, owner: Symbol, inner: str = "") -> dict[str, Variable]:
        unit = self._unit(owner.path) if owner.path else None
        body = unit and unit.classes.get(owner.name + inner)
        return body.variables if body else {}

    def _is_abstract(self, model: Symbol) -> bool:
        return "abstract" in self._variables(model, ".Meta")

    def _has_own_table(self, model: Symbol) -> bool:
        metas = self._symbols.members(model, "Meta")
        for meta in (base for symbol in metas for base in self._symbols.lineage(symbol)):
            options = {name: variable.value for name, variable in self._variables(meta).items()}
            if meta in metas and meta.name != f"{model.name}.Meta":
                options.pop("abstract", None)  # an abstract model's heir is concrete
            label = ir.text(options.get("app_label", ir.Constant(self._label)))
            is_unusual = any(options.get(name, usual) != usual for name, usual in _PLAIN.items())
            if is_unusual or label != self._label or not meta.path:
                return False
        return True

    def _gaps(self, model: Symbol, usual: set[str]) -> Iterator[Hit]:
        table, doubtful = self._table(model), self._migrated.doubtful
        defined, columns = self._symbols.definition(model), self._migrated.tables.get(table)
        if defined is None or table in doubtful:
            return
        if columns is not None:
            for path, name, field in self._fields(model):
                call = field.value
                given = ir.text(call.keywords.get("db_column")) if isinstance(call, ir.Call) else ""
                names = {name.lower(), (given or f"{name}_id").lower()}
                if names.isdisjoint(columns) and names.isdisjoint(doubtful):
                    place = Evidence(path, field.line, field.end_line, "")
                    yield from [self._hit(model, name, place)] * self._is_stored(path, call)
            return
        bases = set(self._symbols.library_bases(model))
        known = {base for base in bases if base.startswith(vocabulary().model_bases)}
        has_field = any(self._is_stored(path, var.value) for path, _, var in self._fields(model))
        stored = self._variables(model, ".Meta").get("db_table")
        names = {model.name.lower(), (ir.text(stored.value) or table).lower() if stored else table}
        is_model = known or (bases & usual and has_field)
        is_plain = all(one.startswith(("django.", "typing.")) for one in bases - known - usual)
        if is_model and is_plain and names.isdisjoint(doubtful):
            yield self._hit(model, "", Evidence(model.path, defined.line, defined.line, ""))

    def _fields(self, model: Symbol) -> Iterator[tuple[str, str, Variable]]:
        """Its own and those of its abstract bases, less what a concrete parent's table holds."""
        lineage, seen = self._symbols.lineage(model), set()
        parents = (base for base in lineage[1:] if base.path and not self._is_abstract(base))
        elsewhere = {base for parent in parents for base in self._symbols.lineage(parent)}
        for owner in lineage:
            for name, variable in self._variables(owner).items():
                is_hidden = owner != model and self._symbols.member(model, name)
                if name not in seen and owner not in elsewhere and not is_hidden:
                    yield owner.path, name, variable
                seen.add(name)

    def _is_stored(self, path: str, call: ir.Node) -> bool:
        """Whether it is a field with a column or a table of its own."""
        if not isinstance(call, ir.Call) or call.keywords.keys() & {"through", "name", ir.SPREAD}:
            return False
        kind = self._symbols.resolve(path, dotted_name(call.callee))
        if kind is None or self._symbols.member(kind, "contribute_to_class"):
            return False
        for base in self._symbols.library_bases(kind):
            name = base.rpartition(".")[2]
            is_djangos = base.startswith("django.") and ".forms." not in base
            shape = vocabulary().relation_fields.get(name, "column" * name.endswith("Field"))
            if is_djangos or name.lower() in self._migrated.field_types:
                return bool(shape) and "generic" not in shape
        return False

    def _is_loaded(self, path: str, paths: list[str]) -> bool:
        """A module of the package `models` counts only if the package imports it."""
        modules, structures = self._project.once(Modules), self._project.facts(STRUCTURE)

        def imported(importer: str) -> list[str]:
            imports = structures[importer].imports if importer in structures else ()
            names = (n for one in imports for n in (one.module, join(one.module, one.name)))
            return [found for name in names if (found := modules.find(importer, name)) in paths]

        starts = (f"{self._folder}models.py", f"{self._folder}models/__init__.py")
        return path in set(reachable(starts, imported))

    def _is_migrated_elsewhere(self) -> bool:
        paths = (path for path in self._project.paths if "settings" in path or "conf" in path)
        units = (self._unit(path) for path in paths)
        given = (unit.variables.get("MIGRATION_MODULES") for unit in units if unit)
        tables = (var.value for var in given if var and isinstance(var.value, ir.Pairs))
        return any(ir.Constant(self._label) in table.keys for table in tables)

    def _hit(self, model: Symbol, field: str, place: Evidence) -> Hit:
        what = f"{model.name}.{field}" if field else f"the table of {model.name}"
        identity = digest(self._label, model.name, field)
        action = f"Run `manage.py makemigrations {self._label}` and commit its new file"
        return Hit(
            f"No migration of {self._label} creates {what}, so queries that need it fail.",
            place.path,
            place.line,
            place.end_line,
            Anchor(identity, identity, model.name),
            remedy=Remedy(action, first_step=f"{action}."),
            tables=(model.name,),
        )


RULE = DocumentedRule(
    id="missing-migration",
    phase="patterns",
    category="architecture",
    summary="A Django model has a table or column that its app's migrations do not create.",
    cure="Run `manage.py makemigrations` and commit the file that it writes.",
    impact=7,
    effort=9,
    tags=("database", "migration"),
    checks=(ProjectCheck(find, (STRUCTURE, PYTHON_OPERATIONS)),),
    module=__file__,
)
