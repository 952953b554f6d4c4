"""One query for each item of a loop."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from lobbi_hooks.analysis.javascript.observing import RESOLVER
from lobbi_hooks.analysis.orm.write_hooks import hook_of
from lobbi_hooks.analysis.orm_interpreter.effects import Effect, Repeat
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.program_effects import EFFECT_FACTS, ProgramEffects
from lobbi_hooks.analysis.query_caches import CACHING
from lobbi_hooks.analysis.schema.model import DJANGO, Field
from lobbi_hooks.core.finding import Evidence, Hit, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import listing, with_reason
from lobbi_hooks.fixes import load_eagerly
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.phases.performance.evidence import chain_of, hit_at
from lobbi_hooks.phases.performance.loop_rating import rating
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

# By these, a test run tells the parts of a finding apart.
ORIGIN = "the query is built here"
ALSO = "also for each item: "
EXPLICIT = "Each item costs "

_UNSEEN_QUERY = 0.8
_UNSEEN_ITEMS = 0.9
_PER_CONDITION = 0.9
_PER_CALL = 0.97
_LEAST_CONFIDENCE = 0.5
_Load = tuple[Site, Site | None, tuple[Field, ...]]
"""A loop, the query of its rows, and a path that is loaded for each of them."""

_CURES = {
    "read": "fetch for all items at once",
    "write": "write in bulk",
    "bulk": "do it once for all items",
}


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    program_effects = project.once(ProgramEffects)
    repeats = [
        one
        for one in program_effects.seen.repeats
        if not program_effects.seen.may_be_loaded(one.effect)
    ]
    repeats = _without_paid(repeats)
    traced = {(one.loop, one.effect.site) for one in repeats if one.effect.origin}
    loads = {_load(one) for one in repeats if one.effect.kind == "lazy"}
    groups: dict[object, list[Repeat]] = defaultdict(list)
    for repeat in repeats:
        # A function that is also seen with its rows' query needs no finding without it.
        if repeat.effect.origin or (repeat.loop, repeat.effect.site) not in traced:
            groups[_fault(repeat, loads)].append(repeat)
    likely = (
        value for value in groups.values() if max(map(_confidence, value)) >= _LEAST_CONFIDENCE
    )
    by_loop: dict[Site, list[Repeat]] = defaultdict(list)
    for repeat in repeats:
        by_loop[repeat.loop].append(repeat)
    found = [
        (_hit(one, by_loop[one[0].loop], project), sorted(one, key=_confidence, reverse=True))
        for one in likely
    ]
    if not project.wants_remedies:
        return (hit for hit, _ in found)
    from lobbi_hooks.phases.performance.remedies.repeats import with_remedies

    return with_remedies(found, project, RULE)


def _without_paid(repeats: list[Repeat]) -> list[Repeat]:
    """A key that the view has read on each row is there when its template reads it."""
    paid = {
        (origin, repeat.effect.path)
        for repeat in repeats
        if (origin := repeat.effect.origin) and repeat.effect.is_cached and not repeat.effect.guards
        if repeat.loop.path == origin.path and PYTHON.claims(origin.path)
    }
    return [
        repeat
        for repeat in repeats
        if PYTHON.claims(repeat.loop.path) or (repeat.effect.origin, repeat.effect.path) not in paid
    ]


def _load(repeat: Repeat) -> _Load:
    return repeat.loop, repeat.effect.origin, repeat.effect.path


def _fault(repeat: Repeat, loads: set[_Load]) -> object:
    """Repeats with one cure are one finding: one callee of a loop, its rows' missing columns,
    or one relation of theirs with all that is loaded through it."""
    effect = repeat.effect
    if effect.kind != "lazy":
        return repeat.loop, effect.chain[0].callee if effect.chain else effect.what
    loop, origin, path = _load(repeat)
    if effect.is_column:
        return loop, origin
    starts = ((loop, origin, path[: length + 1]) for length in range(len(path)))
    return next(start for start in starts if start in loads)


def _hit(repeats: Sequence[Repeat], in_loop: Sequence[Repeat], project: Project) -> Hit:
    main = max(repeats, key=_confidence)
    effect = main.effect
    is_lazy = effect.kind == "lazy"
    # No name of a function or template is part of it, so that it outlasts their renaming.
    first = (
        min((repeat.effect for repeat in repeats), key=lambda one: len(one.path))
        if is_lazy
        else effect
    )
    # One loop may be given the rows of several queries.
    ratings = (
        rating(repeat, in_loop, project) for repeat in repeats if repeat.effect.site == effect.site
    )
    impact, reason = max(ratings, key=lambda one: one.impact)
    message = _lazy_message(effect, repeats) if is_lazy else _explicit_message(main, project)
    hit = hit_at(
        effect.site,
        with_reason(message, reason),
        identity=[first.what],
        kind="read" if is_lazy else effect.kind,
        operations=[first.what, *(repeat.effect.what for repeat in repeats)],
        home=effect.origin or main.loop,
        evidence=_evidence(main, repeats),
        impact=impact,
        confidence=_confidence(main),
    )
    return replace(hit, cause=_cause(main))


def _cause(repeat: Repeat) -> str:
    """The query that lacks relations, the helper that queries, or else the loop.

    A script's helper is no cause: its services send every loop through a few sound look-ups.
    """
    effect = repeat.effect
    origin, loop = effect.origin, repeat.loop
    if origin and (origin.path, origin.symbol) == (loop.path, loop.symbol) and not repeat.source:
        origin = None if origin.line > loop.end_line else origin  # the loop fetches the row
    if origin:
        return digest(str(origin), "relations")
    is_helpers = effect.chain and not JAVASCRIPT.claims(loop.path)
    return digest(str(effect.site), effect.what) if is_helpers else digest(str(loop))


def _confidence(repeat: Repeat) -> float:
    effect = repeat.effect
    confidence = 0.95 * effect.certainty * _PER_CALL**effect.distance
    confidence *= _PER_CONDITION ** min(effect.guards, 6)
    if effect.row and not effect.row.loading.is_known:
        confidence *= _UNSEEN_QUERY
    is_over_rows = repeat.source or (effect.row and effect.row.turn)
    return confidence if is_over_rows else confidence * _UNSEEN_ITEMS


def _evidence(main: Repeat, repeats: Sequence[Repeat]) -> Iterator[Evidence]:
    row = main.effect.row if main.effect.row and main.effect.row.turn else None
    origin = row.origin if row else main.source and main.source.row.origin
    if origin:
        yield origin.evidence(ORIGIN)
    yield main.loop.evidence(main.note)
    yield from chain_of(main.effect)
    for made in main.effect.query.conditions if main.effect.query and row else ():
        if made.how == "owner" and made.site.path != main.effect.site.path:
            yield made.site.evidence(f"{ALSO}a queryset that runs when it is read")
    others = (repeat.effect for repeat in repeats if repeat.effect.site != main.effect.site)
    yield from (other.site.evidence(f"{ALSO}{other.what}") for other in others)


def _explicit_message(repeat: Repeat, project: Project) -> str:
    effect = repeat.effect
    through = f", through {effect.chain[0].callee}" if effect.chain else ""
    cure = "do it in one transaction or a job" if hook_of(effect, project) else _CURES[effect.kind]
    cure = "load it through a DataLoader" if repeat.note == RESOLVER else cure
    return f"{EXPLICIT}{effect.what}{through}; {cure}."


def _lazy_message(effect: Effect, repeats: Sequence[Repeat]) -> str:
    row = effect.row
    if row is None or row.turn is None:
        return f"{effect.what} is queried in each turn of the loop; fetch it once for all turns."
    if row.loading.is_expired:
        cure = "read it before, or set expire_on_commit=False"
        return f"{effect.what} is reloaded for each row after commit(); {cure}."
    if effect.is_column:
        names = listing(list(dict.fromkeys(repeat.effect.what for repeat in repeats)))
        return f"The query leaves out {names}, which each row then loads by itself; select it too."
    paths = dict.fromkeys(repeat.effect.path for repeat in repeats)
    starts = {path[:length] for path in paths for length in range(len(path))}
    cure_of = _django_cure if row.model.orm == DJANGO else _alchemy_cure
    cures = listing([cure_of(path) for path in paths if path not in starts])
    return f"{effect.what} costs a query for each row; add {cures} where the query is built."


def _django_cure(path: tuple[Field, ...]) -> str:
    method = "select_related" if all(field.is_joinable for field in path) else "prefetch_related"
    return f'{method}("{"__".join(field.name for field in path)}")'


def _alchemy_cure(path: tuple[Field, ...]) -> str:
    steps = (f"selectinload({field.owner}.{field.name})" for field in path)
    return f"options({'.'.join(steps)})"


RULE = DocumentedRule(
    id="n-plus-one",
    phase="performance",
    category="performance",
    summary="A loop makes one query for each of its items.",
    cure="Load the relation with the rows, or query and write for all items at once.",
    impact=8,
    effort=8,
    standards=("CWE-1073",),
    innovation=6,
    tags=("database", "orm", "n+1"),
    layer="database",
    fix=load_eagerly,
    concern="database",
    checks=(ProjectCheck(find, (*EFFECT_FACTS, CACHING)),),
    module=__file__,
)
