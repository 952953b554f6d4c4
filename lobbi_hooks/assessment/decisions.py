"""The choices that findings may call for, and their records in MADR form."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.advice import Fingerprint
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.wording import count
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.reports.markdown_text import code, document, prose

_LEAST_CONFIDENCE = 0.6
_MOST_QUOTED = 10


class Option(Struct, frozen=True):
    name: str
    good: str
    bad: str
    when: tuple[str, ...] = ()
    """It is offered only where the findings' language, or a part of the stack, is among these."""
    unless: tuple[str, ...] = ()


class OrmAdvice(Struct, frozen=True):
    language: str
    log: str
    """How to see its queries."""
    loading: str
    """How to load related rows together."""


class Decision(Struct, frozen=True, kw_only=True):
    slug: str
    title: str
    question: str
    triggers: dict[str, int]
    """By rule, how many findings make it a policy and no longer a repair. Shares add up."""
    options: tuple[Option, ...]

    def grounds(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings that call for it; none if they are too few."""
        found = [
            f for f in findings if f.rule in self.triggers and f.confidence >= _LEAST_CONFIDENCE
        ]
        share = sum(1 / self.triggers[finding.rule] for finding in found)
        return found if round(share, 6) >= 1 else []


class _Data(Struct):
    decision: tuple[Decision, ...]
    orms: dict[str, OrmAdvice]


_DATA = msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=_Data)
DECISIONS = _DATA.decision


def _language_of(finding: Finding) -> str:
    return "JavaScript" if JAVASCRIPT.claims(finding.path or "") else "Python"


def orms_for(stack: Fingerprint, finding: Finding) -> list[OrmAdvice]:
    known = filter(None, map(_DATA.orms.get, stack.orms))
    return [orm for orm in known if orm.language == _language_of(finding)]


def _options(decision: Decision, grounds: Sequence[Finding], stack: Fingerprint) -> list[Option]:
    parts = {*map(_language_of, grounds), *stack.frameworks, *stack.databases}
    ways = dict.fromkeys(orm.loading for ground in grounds for orm in orms_for(stack, ground))
    loading = " or ".join(ways) or "a join, or one query for all the keys"
    return [
        replace(option, name=option.name.format(loading=loading))
        for option in decision.options
        if (not option.when or parts.intersection(option.when)) and parts.isdisjoint(option.unless)
    ]


def record(decision: Decision, grounds: Sequence[Finding], stack: Fingerprint, today: date) -> str:
    fitting = replace(decision, options=tuple(_options(decision, grounds, stack)))
    return document(_parts(fitting, grounds, today))


def _parts(decision: Decision, grounds: Sequence[Finding], today: date) -> Iterator[str]:
    gravest = sorted(grounds, key=lambda ground: -ground.impact * ground.confidence)
    quoted = [f"- {code(f.location)}, {code(f.rule)}: {prose(f.message)}" for f in gravest]
    yield f"---\nstatus: proposed\ndate: {today.isoformat()}\n---"
    yield f"# {decision.title}"
    yield "## Context and Problem Statement"
    yield f"The performance assessment has {count(len(grounds), 'finding')} of one kind, such as:"
    yield "\n".join(quoted[:_MOST_QUOTED])
    yield f"They are patterns to profile, not measurements. {decision.question}"
    yield "## Considered Options"
    yield "\n".join(f"- {option.name}" for option in decision.options)
    yield "## Decision Outcome"
    yield "Not decided. Measure the findings, then name the chosen option and the reason here."
    yield "## Consequences"
    for option in decision.options:
        yield f"### {option.name}"
        yield f"- Good, because {option.good}.\n- Bad, because {option.bad}."
