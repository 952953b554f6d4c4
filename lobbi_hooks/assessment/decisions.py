"""The choices that findings may call for, and their records in MADR form."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import msgspec
from msgspec import Struct

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.wording import count
from lobbi_hooks.reports.markdown_text import code, prose

_LEAST_CONFIDENCE = 0.6
_MOST_QUOTED = 10


class Option(Struct, frozen=True):
    name: str
    good: str
    bad: str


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
        return found if round(sum(1 / self.triggers[one.rule] for one in found), 6) >= 1 else []


DECISIONS = msgspec.toml.decode(
    Path(__file__).with_suffix(".toml").read_bytes(), type=dict[str, tuple[Decision, ...]]
)["decision"]


def record(decision: Decision, grounds: Sequence[Finding], today: date) -> str:
    return "\n\n".join(_parts(decision, grounds, today)) + "\n"


def _parts(decision: Decision, grounds: Sequence[Finding], today: date) -> Iterator[str]:
    gravest = sorted(grounds, key=lambda one: -one.impact * one.confidence)
    quoted = [f"- {code(f.location)}, {code(f.rule)}: {prose(f.message)}" for f in gravest]
    yield f"---\nstatus: proposed\ndate: {today.isoformat()}\n---"
    yield f"# {decision.title}"
    yield "## Context and Problem Statement"
    yield f"The performance assessment has {count(len(grounds), 'finding')} of one kind, such as:"
    yield "\n".join(quoted[:_MOST_QUOTED])
    yield f"They are patterns to profile, not measurements. {decision.question}"
    yield "## Considered Options"
    yield "\n".join(f"- {one.name}" for one in decision.options)
    yield "## Decision Outcome"
    yield "Not decided. Measure the findings, then name the chosen option and the reason here."
    yield "## Consequences"
    for option in decision.options:
        yield f"### {option.name}"
        yield f"- Good, because {option.good}.\n- Bad, because {option.bad}."
