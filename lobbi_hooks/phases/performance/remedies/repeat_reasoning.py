"""How the flow analysis came to see one query for each item."""

from collections.abc import Iterator, Sequence

from lobbi_hooks.analysis.orm.rows import JOINED, PEERS, prefixes
from lobbi_hooks.analysis.orm_interpreter.effects import Effect, Repeat, Use
from lobbi_hooks.analysis.orm_interpreter.loops import HANDFUL
from lobbi_hooks.analysis.orm_interpreter.uses import EAGER_LOADING
from lobbi_hooks.analysis.orm_interpreter.values import Row
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.schema.model import DJANGO
from lobbi_hooks.core.finding import Reasoning, Thought
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.phases.performance.evidence import chain_of


def reasoning(repeats: Sequence[Repeat], program_effects: ProgramEffects) -> Reasoning:
    main = repeats[0]
    effect = main.effect
    # The row whose relation is read, or whose related manager makes the query.
    row = effect.row or (effect.query.owner if effect.query else None)
    origin = effect.origin or (main.source.row.origin if main.source else None)
    thoughts = [Thought(origin.evidence("The query of the rows is built here"))] if origin else []
    hopes = []
    for use, paths in _eager_loads(row, repeats, program_effects):
        note = f"Eager loading found: {use.name}() loads {listing(paths)}, so reads may be free"
        thoughts.append(Thought(use.site.evidence(note)))
        hopes.append((len(thoughts), paths))
    thoughts.append(Thought(main.loop.evidence(f"One turn for each item: {main.note}")))
    thoughts += map(Thought, chain_of(effect))
    thoughts.append(Thought(effect.site.evidence(_cost(effect))))
    thoughts += (Thought(effect.site.evidence(_flaw(effect, paths)), at) for at, paths in hopes)
    others = {
        repeat.effect.site: repeat.effect for repeat in repeats if repeat.effect.site != effect.site
    }
    thoughts += (Thought(site.evidence(_cost(one))) for site, one in list(others.items())[:8])
    return Reasoning(tuple(thoughts), tuple(_checks(main, program_effects)))


def _eager_loads(
    row: Row | None, repeats: Sequence[Repeat], program_effects: ProgramEffects
) -> Iterator[tuple[Use, list[str]]]:
    """The calls that loaded something with these very rows, with what each loaded."""
    if row is None or row.origin is None:
        return
    trail = "__".join(field.name for field in row.trail)
    loaded = {f"{trail}__{one}" if trail else one for one in row.loading.eager} | prefixes(trail)
    source = repeats[0].source
    if source and source.row.origin == row.origin and not source.row.trail:
        loaded |= source.row.loading.eager
    loaded -= {
        JOINED,
        *("__".join(field.name for field in repeat.effect.path) for repeat in repeats),
    }
    loaded = {path for path in loaded if not path.endswith(PEERS)}
    uses = {
        one.site: one for one in program_effects.seen.uses.get(row.origin, ()) if one.loads & loaded
    }
    for use in uses.values():
        if use.name in EAGER_LOADING:
            yield use, sorted(use.loads & loaded)


def _cost(effect: Effect) -> str:
    if effect.kind != "lazy":
        return f"Each turn makes {effect.what}"
    if effect.row and effect.row.loading.is_expired:
        return f"Each turn reads {effect.what}, which commit() has expired"
    return f"Each turn reads {effect.what}, which is queried unless it came with the row"


def _flaw(effect: Effect, paths: list[str]) -> str:
    if effect.kind != "lazy":
        return f"That eager loading does not help: {effect.what} goes to the database anew"
    wanted = "__".join(field.name for field in effect.path)
    if wanted in paths or (effect.row and effect.row.loading.is_expired):
        return f"That eager loading does not last until {effect.what} is read"
    return f"That eager loading is for another relation: {listing(paths)}, and not {wanted}"


def _checks(main: Repeat, program_effects: ProgramEffects) -> Iterator[str]:
    effect, row = main.effect, main.effect.row
    if main.loop != effect.site or effect.kind != "lazy":
        yield f"The loop is not known to have {HANDFUL} items or fewer, or to run over batches."
    if row and effect.kind == "lazy":
        if row.loading.is_known:
            yield f"Followed the rows from their query: nothing on the way loads {effect.what}."
        else:
            yield f"The rows' query is out of sight; no query in the project loads {effect.what}."
        if row.model.orm == DJANGO:
            yield "No prefetch_related_objects() loads it afterwards."
    if effect.guards:
        yield f"The query stands under {count(effect.guards, 'condition')}: confidence is lowered."
    if program_effects.serves_requests(main.loop):
        yield "The loop is reached from a request handler."
    else:
        yield "No request handler is seen to reach the loop, which lowers the impact."
