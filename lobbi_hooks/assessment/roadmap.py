"""The order of work: quick wins, then structural work."""

from collections.abc import Iterator, Sequence

from lobbi_hooks.advice.proposals import Proposal, proposals
from lobbi_hooks.assessment.measuring import method_for
from lobbi_hooks.assessment.subject import Assessment
from lobbi_hooks.core.advice import HOUR
from lobbi_hooks.core.wording import count
from lobbi_hooks.reports.markdown_text import code, prose

PARTS = ("Quick wins", "Structural work")
MEASURE = "1. **Measure first.**"
_MOST_STEPS = 10


def roadmap(subject: Assessment) -> Iterator[str]:
    def worth(proposal: Proposal) -> tuple[bool, float]:
        is_confirmed = any(
            seen.confirmed for seen in filter(None, map(subject.seen, proposal.findings))
        )
        return not is_confirmed, -sum(f.impact * f.confidence for f in proposal.findings)

    cures = sorted(proposals(subject.findings, subject.report.rules, {}), key=worth)
    for title, is_quick in zip(PARTS, (True, False), strict=True):
        part = [cure for cure in cures if (cure.minutes <= HOUR) == is_quick]
        yield f"### {title}"
        yield "\n".join(_steps(subject, part)) if part else "None."


def _steps(subject: Assessment, cures: Sequence[Proposal]) -> Iterator[str]:
    shown, rest = cures[:_MOST_STEPS], cures[_MOST_STEPS:]
    methods = dict.fromkeys(method_for(subject, proposal.lead) for proposal in shown)
    yield f"{MEASURE} Drop what does not show, and keep the figures. {' '.join(methods)}"
    for number, cure in enumerate(shown, 2):
        where = f"{code(cure.places[0])}; {subject.numbers(cure.findings)}"
        yield f"{number}. {prose(cure.remedy.action)} ({where})."
    more = f", before the {count(len(rest), 'further cure')} in the tables" if rest else ""
    yield f"{len(shown) + 2}. **Measure again** in the same way{more}."
