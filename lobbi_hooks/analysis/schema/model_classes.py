"""Which classes may be models. Few are, so the answer is kept for each file."""

from functools import cache

from lobbi_hooks.analysis.file_queries import FileQueries
from lobbi_hooks.analysis.program import UNITS, Declaration, Program
from lobbi_hooks.analysis.schema.alchemy_columns import COLUMNS, parts_of
from lobbi_hooks.analysis.schema.alchemy_relations import RELATIONS
from lobbi_hooks.analysis.schema.django_fields import is_django_field
from lobbi_hooks.analysis.schema.model import DJANGO, SQLALCHEMY
from lobbi_hooks.analysis.schema.sqlalchemy import declared_attributes
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.project import Project

_MAPPING_CALLS = frozenset({*COLUMNS, *RELATIONS})


def model_classes(project: Project) -> dict[Symbol, str]:
    """Each with its ORM. For SQLAlchemy it is only a candidate."""
    program, queries = project.once(Program), project.once(FileQueries)

    def orm_of(symbol: Symbol) -> str:
        """By the class's own body."""
        if not symbol.path:
            is_django = symbol.name.startswith(vocabulary().model_bases)
            return DJANGO if is_django else SQLALCHEMY * symbol.name.startswith("sqlmodel.")
        queries.facts_of(UNITS, symbol.path)
        return (
            DJANGO if _has_django_field(program, symbol) else SQLALCHEMY * _may_map(program, symbol)
        )

    def in_file(path: str) -> dict[str, str]:
        found, own_orm = {}, cache(orm_of)
        for name, body in program.units[path].classes.items():
            lineage = program.symbols.lineage(Symbol(path, name)) if body.bases else []
            if orms := set(map(own_orm, lineage)) - {""}:
                found[name] = DJANGO if DJANGO in orms else SQLALCHEMY
        return found

    files = queries.results("model-classes", program.units, in_file, dict[str, str])
    return {Symbol(path, name): orm for path, found in files.items() for name, orm in found.items()}


def _has_django_field(program: Program, owner: Symbol) -> bool:
    body = program.class_body(owner)
    return any(
        is_django_field(program, Declaration(Symbol(owner.path, f"{owner.name}.{name}"), variable))
        for name, variable in (body.variables.items() if body else ())
        if isinstance(variable.value, ir.Call)
    )


def _may_map(program: Program, owner: Symbol) -> bool:
    """It has a column, a relation or a table by the look of it, or a method that may give one."""
    body = program.class_body(owner)
    if body is None:
        return False
    return (
        "__table__" in body.variables
        or any(
            ir.last_name(variable.value) in _MAPPING_CALLS
            or "Mapped" in map(ir.last_name, parts_of(variable.annotation))
            for variable in body.variables.values()
        )
        or any(declared_attributes(program, owner))
    )
