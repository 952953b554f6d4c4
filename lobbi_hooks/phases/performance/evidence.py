"""What the performance rules share: chains as evidence, and identities without line numbers."""

import re
from collections.abc import Iterable, Iterator, Sequence

from lobbi_hooks.analysis.orm_interpreter.effects import Effect
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.core.finding import WORD_PART, Anchor, Evidence, Hit, digest, terms_of

_MOST_PLACES = 12
_SUBJECT = r"(?:^|(?<= o[nf] ))[\w.]+$"
"""As in `Order.customer` and `get() on Customer`."""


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
    identity: Sequence[str],
    kind: str = "code",
    operations: Sequence[str] = (),
    home: Site | None = None,
    evidence: Iterable[Evidence] = (),
    impact: int | None = None,
    confidence: float | None = None,
) -> Hit:
    """`identity` says what the fault is; `home` is the code that has it, if not `site`.

    By its `kind` and all the `operations` that it stands for, it is known when spelt another way.
    """
    what, home, operations = digest(*identity), home or site, operations or identity[:1]
    subjects = {
        digest(name) for operation in operations for name in re.findall(_SUBJECT, operation)
    }
    anchor = Anchor(
        *(what, what, home.symbol),
        statement=digest(home.path),
        kind=kind,
        terms=terms_of(WORD_PART.findall(operations[0])),
        subjects=" ".join(sorted(subjects)),
    )
    places = tuple(dict.fromkeys(evidence))[:_MOST_PLACES]
    rounded = None if confidence is None else round(confidence, 2)
    return Hit(message, site.path, site.line, site.end_line, anchor, places, impact, rounded)
