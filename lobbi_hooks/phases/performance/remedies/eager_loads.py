"""One eager load, where a query is built, for all the relations that loops read from its rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile
from operator import attrgetter

from msgspec import Struct

from lobbi_hooks.analysis.orm.rows import EVERY_KEY
from lobbi_hooks.analysis.orm_interpreter.effects import Repeat, Use
from lobbi_hooks.analysis.orm_interpreter.values import Row
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.schema.model import DJANGO, Field, Model, Shape
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Remedy
from lobbi_hooks.core.wording import listing
from lobbi_hooks.phases.performance.remedies.eager_obstacles import is_rival, obstacles
from lobbi_hooks.phases.performance.remedies.naming import adding_to_query, code_at
from lobbi_hooks.phases.performance.remedies.plain_models import described, ordering
from lobbi_hooks.phases.performance.remedies.shown_rows import shown
from lobbi_hooks.project.project import Project

_Path = tuple[Field, ...]

_CLASSES = {".ModelAdmin": "admin", "Inline": "inline"}
_CLASSES |= dict.fromkeys((".ListView", ".DetailView", ".FilterView"), "view")
_KNOWN_BASES = ("django.", "django_filters.")


class Start(Struct, frozen=True):
    """The query that should load the relations."""

    site: Site
    model: Model
    lead: _Path = ()
    """The relations from its rows to those of the loop, if a template follows them."""


def start_of(repeat: Repeat, program_effects: ProgramEffects, program: Program) -> Start | None:
    effect, source = repeat.effect, repeat.source
    row, origin = effect.row, effect.origin
    if row is None or origin is None or effect.is_column or row.loading.is_expired:
        return None
    start = Start(origin, row.model)
    if row.trail:
        known = [source.row.model] if source else []
        start = Start(
            origin, _holder(row.trail[0], [*known, *program_effects.schema.models], row.model)
        )
    if origin.path in program.units:
        return start
    # A template cannot load anything, so the cure goes to the query of the rows' parent.
    if source and source.owner and source.relation and source.row.origin == origin:
        owner, lead = source.owner, (*source.owner.trail, source.relation)
        site = owner.origin or _page_query(origin.path, owner, program_effects)
        if site and site.path in program.units:
            model = _holder(lead[0], [owner.model, *program_effects.schema.models], owner.model)
            return Start(site, model, lead)
    return None


def _page_query(template: str, row: Row, program_effects: ProgramEffects) -> Site | None:
    """A single row comes to a page without its origin: take its view's one query of that model."""
    seen = program_effects.seen
    callers = [place for place, called in seen.calls.items() if (template, "") in called]
    views = {(path, symbol.partition(".")[0]) for path, symbol in callers}
    sites = [
        site
        for site, uses in (seen.uses.items() if len(views) == 1 and row.loading.is_known else ())
        if (site.path, site.symbol.partition(".")[0]) in views
        and any(use.model is row.model for use in uses)
    ]
    return sites[0] if len(sites) == 1 else None


def _holder(field: Field, models: Iterable[Model], default: Model) -> Model:
    return next((model for model in models if model.fields.get(field.name) is field), default)


def remedy(start: Start, repeats: Sequence[Repeat], project: Project) -> Remedy:
    program_effects, where = (
        project.once(ProgramEffects),
        code_at(start.site, project.once(Program)),
    )
    lazy = dict.fromkeys((*start.lead, *repeat.effect.path) for repeat in repeats)
    paths, uses = _longest(lazy), list(program_effects.seen.uses.get(start.site, ()))
    names = listing([".".join(field.name for field in path) for path in paths], len(paths))
    loads = _loads(start.model, paths, lazy)
    operands = list(_use_operands(start, paths, uses))
    operands += _proof_operands(start.model, paths, repeats, project)
    operands += shown(start.site, start.model, repeats, project)
    if start.model.orm == DJANGO:
        related = project.once(_relations_to)[start.model]
        operands += _django_operands(start.model, paths, repeats, related)
        operands += _implied(start.site, project.once(Program))
    else:
        operands += (f"option:{_option(start.model, path, lazy)}" for path in paths)
    return Remedy(
        f"Load {names} with the {start.model.name} rows in {where.removesuffix('.model')}",
        swaps=adding_to_query(start.model, loads),
        place=start.site.evidence("the query is built here"),
        first_step=f"Add .{loads} to the query at {start.site.path}:{start.site.line}.",
        operands=tuple(dict.fromkeys(operands)),
        effect=_queries(start.model, paths, lazy),
        obstacle=next(obstacles(start.site, paths, repeats, project), ""),
    )


def _queries(model: Model, paths: Sequence[_Path], lazy: Collection[_Path]) -> str:
    """Before and after, for N rows. A loop inside a collection has no such count."""
    if not all(field.is_joinable for path in lazy for field in path[:-1]):
        return ""
    joins = [path for path in paths if model.orm == DJANGO and all(f.is_joinable for f in path)]
    joined = {path[:length] for path in joins for length in range(1, len(path) + 1)}
    each = f"{len(lazy)}N" if len(lazy) > 1 else "N"
    return f"1 + {each} queries becomes {1 + len(set(lazy) - joined)}"


def unplaced_remedy(repeats: Sequence[Repeat], loop: str) -> Remedy:
    """For rows whose query is out of sight."""
    lazy = list(dict.fromkeys(repeat.effect.path for repeat in repeats))
    row = min((repeat.effect for repeat in repeats), key=lambda effect: len(effect.path)).row
    assert row
    model = row.model
    if row.trail and row.trail[0].target:
        back = row.trail[0].target.fields.get(row.trail[0].back)
        model = back.target if back and back.target else model
    loads = _loads(model, _longest(lazy), lazy)
    names = listing([".".join(field.name for field in path) for path in _longest(lazy)])
    # Through a link table, the model that starts the path may not be found.
    owner = model.name if lazy[0][0].name in model.fields else "parent"
    return Remedy(
        f"Load {names} with the {owner} rows that {loop} is given",
        first_step=f"Find the query whose rows reach {loop}, and add .{loads} to it.",
        obstacle="the query of these rows is out of sight, or in a template",
    )


def _longest(paths: Collection[_Path]) -> list[_Path]:
    starts = {path[:length] for path in paths for length in range(len(path))}
    return [path for path in paths if path not in starts]


def _lookups(paths: Sequence[_Path]) -> dict[str, list[str]]:
    """Django's: by the method that takes them."""
    found: dict[str, list[str]] = {"select_related": [], "prefetch_related": []}
    for path in paths:
        method = (
            "select_related" if all(field.is_joinable for field in path) else "prefetch_related"
        )
        found[method].append("__".join(field.name for field in path))
    return {method: lookups for method, lookups in found.items() if lookups}


def _option(model: Model, path: _Path, lazy: Collection[_Path]) -> str:
    """SQLAlchemy's. A step that is loaded already keeps its strategy, since two would conflict."""
    steps = []
    for length, field in enumerate(path, 1):
        loader = "selectinload" if path[:length] in lazy else "defaultload"
        steps.append(f"{loader}({model.name}.{field.name})")
        model = field.target or model
    return ".".join(steps)


def _loads(model: Model, paths: Sequence[_Path], lazy: Collection[_Path]) -> str:
    if model.orm != DJANGO:
        return f"options({', '.join(_option(model, path, lazy) for path in paths)})"
    calls = (f"{name}({', '.join(map(repr, given))})" for name, given in _lookups(paths).items())
    return ".".join(calls).replace("'", '"')


def _use_operands(start: Start, paths: Sequence[_Path], uses: Sequence[Use]) -> Iterator[str]:
    """These and the following are as `fixes.eager_loading` reads them."""
    yield from (f"orm:{start.model.orm}", f"model:{start.model.name}")
    yield from (f"method:{use.name}" for use in uses if use.gives_query)
    yield from (f"own:{use.name}" for use in uses if use.is_own)
    yield from (f"other:{use.model.name}" for use in uses if use.model is not start.model)
    yield from (f"rival:{use.site.line - start.site.line}" for use in uses if is_rival(use, paths))


def _proof_operands(
    model: Model, paths: Sequence[_Path], repeats: Sequence[Repeat], project: Project
) -> Iterator[str]:
    fields = [field for path in paths for field in path]
    models = [model, *(field.target for field in fields if field.target)]
    loaded = (
        name for repeat in repeats if repeat.source for name in repeat.source.row.loading.eager
    )
    for lookup in sorted(loaded):
        owner: Model | None = model
        for name in lookup.split("__"):
            owner = getattr(owner.fields.get(name), "target", None) if owner else None
            models += [owner] if owner else []
    yield from described(models, fields, project)
    yield from (f"home:{one.name} {one.symbol.path}" for one in models[::-1] if one.symbol)
    yield from _path_operands(model, paths, project.once(Program))
    yield from _rarely_read(model, repeats)


def _rarely_read(model: Model, repeats: Sequence[Repeat]) -> Iterator[str]:
    # A collection may be large, and what SQLAlchemy loads stays in the session.
    effects = [repeat.effect for repeat in repeats if repeat.effect.field]
    sure = {effect.path for effect in effects if not effect.guards and not effect.once_in}
    for path in (effect.path for effect in effects if effect.path not in sure):
        yield from [f"rare:{path[-1].name}"] * (model.orm != DJANGO or not path[-1].is_joinable)


def _path_operands(model: Model, paths: Sequence[_Path], program: Program) -> Iterator[str]:
    """The keys that `lead` to a collection, and each `linked` one with its model and ordering."""
    for path in paths:
        for length, field in enumerate(path, 1):
            if field.is_many_to_many and field.target and model.orm == DJANGO:
                source = f"{field.target.name} {next(iter(field.target.managers), 'objects')}"
                names = " ".join(ordering(field.target, program))
                yield f"linked:{'__'.join(one.name for one in path[:length])} {source} {names}"
        lead = tuple(takewhile(attrgetter("is_joinable"), path))
        if model.orm == DJANGO and lead != path:
            yield from [f"lead:{'__'.join(one.name for one in lead)}"] * bool(lead)
            # Django 5.2 asks for them with one OR each, and SQLite takes under 1,000 of those.
            keys = (one.name for one in path[len(lead) :] if one.shape is Shape.ONE)
            yield from (f"doubt:prefetching the key {key} may fail on many rows" for key in keys)


def _django_operands(
    model: Model, paths: Sequence[_Path], repeats: Sequence[Repeat], related: Sequence[str]
) -> Iterator[str]:
    for method, lookups in _lookups(paths).items():
        yield from (f"{method}:{lookup}" for lookup in lookups)
    if any(EVERY_KEY in repeat.source.row.loading.eager for repeat in repeats if repeat.source):
        keys = (
            field for field in model.fields.values() if field.shape is Shape.ONE and field.column
        )
        yield from (f"joined:{key.name}" for key in keys if not key.is_nullable)
    yield from (f"manager:{name}" for name in model.managers or ["objects"])
    yield from (f"related:{name}" for name in related)


def _relations_to(project: Project) -> dict[Model | None, list[str]]:
    """By model, the names of the relations that lead to it."""
    found = defaultdict(list)
    for model in project.once(ProgramEffects).schema.models:
        for name, field in model.fields.items():
            found[field.target].append(name)
    return found


def _implied(site: Site, program: Program) -> Iterator[str]:
    """The operand for a class whose query Django builds, so that there is none to add to."""
    owner = Symbol(site.path, site.symbol.removesuffix(".model"))
    if not program.class_body(owner) or program.subclasses(owner) or not program.is_resolved(owner):
        return
    if any(program.members(owner, one) for one in ("get_queryset", "get_list_select_related")):
        return
    inherited = program.members(owner, "list_select_related")
    if inherited and not inherited[0].name.startswith(f"{owner.name}."):
        return
    bases = program.symbols.library_bases(owner)
    kinds = (kind for end, kind in _CLASSES.items() for base in bases if base.endswith(end))
    if all(base.startswith(_KNOWN_BASES) for base in bases) and (kind := next(kinds, None)):
        yield f"implied:{kind} {owner.name}"
        if not all(base.startswith("django.") for base in bases):
            yield "doubt:a filter may order the rows in a way that a join could change"
