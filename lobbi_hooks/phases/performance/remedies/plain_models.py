"""The models that behave as their ORM's own do, described for the proofs in `fixes`."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.msgpack import encode

from lobbi_hooks.analysis.program import Declaration, Program
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.schema.model import DJANGO, Field, Model, Shape, Strategy
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.remedies.read_only_code import ReadOnlyCode
from lobbi_hooks.project.project import Project

_LOAD_EVENTS = ("load", "refresh")
_OVERRIDES = """from_db __new__ __getattr__ __getattribute__ __setattr__ __bool__ __len__ __iter__
    __format__ __getitem__ __table__ __mapper_args__ query get_queryset _fetch_all all filter
    exclude order_by count exists select_related prefetch_related"""
_BASES = ("django.db.models.", "sqlalchemy.", "sqlmodel.", "flask_sqlalchemy.", "builtins.object")
_BASES_TOO = ("django.contrib.auth.",)
_USER_COLUMNS = "id pk username first_name last_name email is_staff is_active date_joined"
_DJANGO_FIELDS = "django.db.models."
_NOT_SCALAR = ("JSONField", "BinaryField", "FileField", "ImageField", "GeneratedField")


def described(models: Iterable[Model], fields: Sequence[Field], project: Project) -> list[str]:
    """Operands: a `doubt`, or each `field` that can be read without running the project's code.

    `fields` are the relations that a rewrite would load.
    """
    program, models = project.once(Program), list(dict.fromkeys(models))
    hooks = {*vocabulary().query_hooks[models[0].orm], *_LOAD_EVENTS}
    # A key is followed without its target's managers.
    queried = [models[0], *(field.target for field in fields if field.shape is Shape.MANY)]
    doubts = [
        *(doubt for model in models for doubt in _doubts(model, program, model in queried)),
        *(
            f"the relation {field.name} has a class or an option that may load other rows"
            for field in fields
            if _kind(field, models[0], program) is None
        ),
        *(
            f"the ordering of {field.target.name} may join a table, which a count leaves out"
            for field in fields
            if field.target
            and field.shape is Shape.MANY
            and not _has_own_ordering(field.target, program)
        ),
        *(
            f"{path} uses {word}, which may change what any query loads"
            for word, path in project.once(hooks_in).items()
            if word in hooks
        ),
    ]
    if len({model.name for model in models}) < len(models):
        doubts.append("two of its models have the same name")
    if doubts:
        return [f"doubt:{doubts[0]}"]
    own = [operand for model in models for operand in _operands(model, project)]
    return [*own, *_order_operands(models[0], project)]


def hooks_in(project: Project) -> dict[str, str]:
    """Each hook that the project mentions, with a file."""
    words = [word.encode() for listed in vocabulary().query_hooks.values() for word in listed]
    found: dict[str, str] = {}
    for path, unit in project.once(Program).units.items():
        data = encode(unit)
        found |= {word.decode(): path for word in words if word in data}
        if b"sqlalchemy" in data and b"listen" in data:
            found |= {event: path for event in _LOAD_EVENTS if encode(event) in data}
    return found


def _doubts(model: Model, program: Program, is_queried: bool) -> Iterator[str]:
    if model.symbol is None:
        yield from [f"the code of {model.name} is out of sight"] * (model.name != "User")
        return
    classes = [model.symbol]
    for manager in model.managers.values() if is_queried else ():
        names = ir.parts_in((manager.value,), ir.Global)
        classes += (program.symbol_of(manager.path, name) or model.symbol for name in names)
    for symbol in classes:
        yield from _class_doubts(symbol, model, program)
    for option in ("managed", "base_manager_name"):
        if program.meta(model.symbol, option):
            yield f"{model.name} sets Meta.{option}, so a join may find other rows"
    for field in model.fields.values():
        if field.shape is not Shape.COLUMN and field.strategy in (
            Strategy.EAGER,
            Strategy.IMMEDIATE,
        ):
            yield f"{model.name}.{field.name} has a loader of its own"


def _class_doubts(symbol: Symbol, model: Model, program: Program) -> Iterator[str]:
    """Of a model, or of a name in the declaration of one of its managers."""
    if symbol.path and not program.class_body(symbol):
        yield f"{symbol.name} is made at run time, so its code is out of sight"
    # SQLAlchemy's base may be made by a call, as `declarative_base()` and `db.Model` are.
    if symbol.path and model.orm == DJANGO and not program.is_resolved(symbol):
        yield f"a base of {symbol.name} is out of sight"
    for base in program.symbols.library_bases(symbol):
        if not f"{base}.".startswith(_BASES + _BASES_TOO):
            yield f"{model.name} builds on {base}, whose code is out of sight"
    # SQLAlchemy makes a row without calling its constructor.
    for name in _OVERRIDES.split() + ["__init__"] * (model.orm == DJANGO):
        if any(_declared(member, program) is None for member in program.members(symbol, name)) or (
            name.startswith("__") and program.members(symbol, name)
        ):
            yield f"{symbol.name} has its own {name}"


def _declared(symbol: Symbol, program: Program) -> ir.Call | None:
    declaration = program.declaration(symbol)
    return declaration.value if declaration and isinstance(declaration.value, ir.Call) else None


def _declaration(field: Field, program: Program) -> Declaration | None:
    return program.declaration(Symbol(field.site.path, field.site.symbol))


def _kind(field: Field, model: Model, program: Program) -> str | None:
    """`data` for a column, `one` or `many` for a relation; None if it is unusual."""
    declaration = _declaration(field, program)
    if declaration is None:
        return "data" if field.is_primary else None
    call = declaration.value
    if model.orm == DJANGO:
        maker = program.symbol_of(declaration.path, getattr(call, "callee", None))
        if (
            not maker
            or not maker.name.startswith(_DJANGO_FIELDS)
            or maker.name.endswith(_NOT_SCALAR)
        ):
            return None
    if field.shape is Shape.COLUMN:
        return "data"
    options = {name for node in ir.calls_in((call,)) for name in node.keywords}
    is_unusual = ir.SPREAD in options or options & vocabulary().unusual_relation_options
    if field.target is None or field.strategy is not Strategy.LAZY or is_unusual:
        return None
    return "one" if field.shape is Shape.ONE else "many"


def _operands(model: Model, project: Project) -> Iterator[str]:
    program = project.once(Program)
    kinds = {name: _kind(field, model, program) for name, field in model.fields.items()}
    keys = (name for name, field in model.lookups.items() if name in ("pk", f"{field.name}_id"))
    kinds |= {name: "data" for name in keys if kinds.get(model.lookups[name].name)}
    if model.name == "User" and not model.symbol:
        kinds |= dict.fromkeys(_USER_COLUMNS.split(), "data")
    for name, kind in kinds.items():
        target = model.fields[name].target if kind in ("one", "many") else None
        yield from [f"field:{model.name}.{name} {kind} {target.name if target else ''}"] * bool(
            kind
        )
    methods = program.members(model.symbol, "__str__") if model.symbol else []
    if not project.once(ReadOnlyCode).doubt(methods):
        yield f"printable:{model.name}"


def _order_operands(model: Model, project: Project) -> Iterator[str]:
    """Its `ordering`, each unique `key` and `indexed` column, and whether the key is `serial`."""
    program, schema = project.once(Program), project.once(ProgramEffects).schema
    yield from (f"ordering:{name}" for name in ordering(model, program))
    for name, field in (model.fields | model.lookups).items():
        is_unique = field.shape is Shape.COLUMN and schema.identifies(field.table, {field.column})
        yield from [f"key:{name}"] * (field.is_primary or (is_unique and not field.is_nullable))
        if field.is_primary:
            declared = _declaration(field, program)
            yield from ["serial:"] * (not declared or "AutoField" in ir.last_name(declared.value))
        elif any(field.column in key.columns for key in schema.indexes.keys_of(field.table)):
            yield f"indexed:{name}"


def ordering(model: Model, program: Program) -> list[str]:
    """The names in Django's `Meta.ordering`, with `?` for what is not a name."""
    option = program.meta(model.symbol, "ordering") if model.symbol else None
    if option is None or getattr(option.value, "items", None) == ():
        return []
    items = program.items(option.path, option.value)
    return [ir.text(item) or "?" for item in items] or ["?"]


def _has_own_ordering(model: Model, program: Program) -> bool:
    fields = (model.lookup(one.lstrip("-")) for one in ordering(model, program))
    return all(field and field.shape is Shape.COLUMN for field in fields)
