"""Whether rows go only to a page or an admin list that reads them, for the proofs in `fixes`."""

from collections.abc import Generator, Iterator, Sequence

from lobbi_hooks.analysis.orm_interpreter.effects import Repeat
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.schema.model import Model
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.phases.performance.remedies.plain_models import hooks_in
from lobbi_hooks.phases.performance.remedies.read_only_code import ReadOnlyCode
from lobbi_hooks.project.project import Project

_HANDED_ON = "page doubt:Django hands the rows on, to code that may write"
_TAKING_ROWS = """actions get_actions delete_queryset changelist_view get_changelist
    get_list_display list_editable"""


def shown(site: Site, model: Model, repeats: Sequence[Repeat], project: Project) -> Iterator[str]:
    """Operands: `page`, any `page doubt`, and whether it is a `listing`, `admin` or `limited`."""
    program = project.once(Program)
    view = Symbol(site.path, site.symbol.partition(".")[0])
    bases = program.symbols.library_bases(view) if program.class_body(view) else []
    is_admin = site.symbol == view.name and any(base.endswith(".ModelAdmin") for base in bases)
    is_plain = all(base.startswith("django.") for base in bases) and program.is_resolved(view)
    is_in_pages = all(repeat.loop.path not in program.units for repeat in repeats)
    if not is_plain or program.subclasses(view) or not (is_admin or is_in_pages):
        yield _HANDED_ON
        return
    if is_admin:
        starts = _columns(view, project)
        yield "admin:" if _only_lists(view, model, repeats, project) else _HANDED_ON
    else:
        starts = yield from _of_view(site, view, bases, repeats, project)
    yield "page:"
    starts += program.members(model.symbol, "__str__") if model.symbol else []
    if doubt := project.once(ReadOnlyCode).doubt(starts):
        yield f"page doubt:{doubt}"
    if any(repeat.source and repeat.source.limit is not None for repeat in repeats):
        yield "limited:"


def _only_lists(admin: Symbol, model: Model, repeats: Sequence[Repeat], project: Project) -> bool:
    program, seen = project.once(Program), project.once(ProgramEffects).seen
    namesakes = (uses for at, uses in seen.uses.items() if at.symbol == admin.name)
    is_shared = any(use.model is not model for uses in namesakes for use in uses)
    is_taken = any(program.members(admin, word) for word in _TAKING_ROWS.split())
    is_joined = all(field.is_joinable for repeat in repeats for field in repeat.effect.path)
    return is_joined and not (is_shared or is_taken or "add_action" in project.once(hooks_in))


def _of_view(
    site: Site, view: Symbol, bases: Sequence[str], repeats: Sequence[Repeat], project: Project
) -> Generator[str, None, list[Symbol]]:
    """Its operands. It returns the view's code and templates."""
    program, seen = project.once(Program), project.once(ProgramEffects).seen
    methods = [
        Symbol(symbol.path, name)
        for symbol in (program.symbols.lineage(view) if bases else [view])
        for name in getattr(program.units.get(symbol.path), "functions", ())
        if name.partition(".")[0] == symbol.name
    ]
    called = {place for at in (view, *methods) for place in seen.calls.get((at.path, at.name), ())}
    starts = [*methods, *(Symbol(*one) for one in sorted(called) if not one[1])]
    if not {repeat.loop.path for repeat in repeats} <= _pages(starts, project):
        yield _HANDED_ON
    elif any(base.endswith(".ListView") for base in bases) and _is_listing(view, methods, program):
        yield "listing:"
    elif not program.routine(Symbol(site.path, site.symbol)):
        yield _HANDED_ON
    return starts


def _pages(starts: Sequence[Symbol], project: Project) -> set[str]:
    places = {(start.path, start.name) for start in starts}
    return {path for path, _ in project.once(ProgramEffects).reached(places)}


def _is_listing(view: Symbol, methods: Sequence[Symbol], program: Program) -> bool:
    """One place builds its query, and only the template reads that."""
    names = [method.name.rpartition(".")[2] for method in methods]
    builders = len(names) + len(program.members(view, "queryset"))
    return (
        set(names) <= {"get_queryset"} and builders <= 1 and not program.members(view, "ordering")
    )


def _columns(admin: Symbol, project: Project) -> list[Symbol]:
    program, named = project.once(Program), project.once(ReadOnlyCode).named
    found = program.members(admin, "list_display")
    declared = filter(None, map(program.declaration, found))
    names = [
        name
        for declaration in declared
        for name in program.strings(declaration.path, declaration.value)
    ]
    parts = [part for name in names for part in name.split("__") if name != "__str__"]
    return [
        *found,
        *(m for part in parts for m in (*program.members(admin, part), *named.get(part, ()))),
    ]
