"""What the performance rules share: chains as evidence, and identities without line numbers."""

from collections.abc import Iterable, Iterator

from lobbi_hooks.analysis.orm_interpreter.effects import Effect
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.core.finding import Anchor, Evidence, Hit, digest

_MOST_PLACES = 12


def chain_of(effect: Effect) -> Iterator[Evidence]:
    """Of a long chain, both ends."""
    chain = effect.chain
    for step in (*chain[:4], *chain[4:][-4:]):
        verb = "calls" if step.callee.endswith(")") else "renders"
        yield step.site.evidence(f"{verb} {step.callee}")


def hit_at(
    site: Site,
    message: str,
    *,
    identity: Iterable[str],
    home: Site | None = None,
    evidence: Iterable[Evidence] = (),
    impact: int | None = None,
    confidence: float | None = None,
) -> Hit:
    """`identity` says what the fault is; `home` is the code that has it, if not `site`."""
    what = digest(*identity)
    anchor = Anchor(what, what, (home or site).symbol, statement=digest((home or site).path))
    places = tuple(dict.fromkeys(evidence))[:_MOST_PLACES]
    rounded = None if confidence is None else round(confidence, 2)
    return Hit(message, site.path, site.line, site.end_line, anchor, places, impact, rounded)
