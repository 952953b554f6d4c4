"""From a scan to what to do next: group, rate, rank, choose, bundle and spell out."""

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.advice.bundles import MULTIPLIER, pairings
from lobbi_hooks.advice.council import council
from lobbi_hooks.advice.fingerprint import FINGERPRINT_FACTS, fingerprint
from lobbi_hooks.advice.not_analysed import with_gaps
from lobbi_hooks.advice.proposals import proposals
from lobbi_hooks.advice.ranking import USUAL_COUNT, shortlist
from lobbi_hooks.advice.relevance import relevance_of
from lobbi_hooks.advice.suggestions import Writer
from lobbi_hooks.core.advice import Advice, Bundle, Mode
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.rule import Category
from lobbi_hooks.scan import Scanned


class Wish(Struct, frozen=True, kw_only=True):
    """What advice the reader asked for."""

    mode: Mode = "council"
    count: int = USUAL_COUNT
    focus: Category | None = None
    in_full: bool = True
    """False where no card is shown, which saves a scan for each one's code."""


def advised(scanned: Scanned, wish: Wish | None = None) -> Report:
    """The scan's report, with its advice and the project's fingerprint."""
    wish = wish or Wish()
    report, project = scanned.report, scanned.project
    project.prepare(FINGERPRINT_FACTS)
    findings = (*report.findings, *report.observed)
    every = proposals(findings, report.rules, relevance_of(findings, project, scanned.bases))
    if wish.mode == "council":
        every = council(every, project)
    chosen = shortlist(every, project.config, wish.mode, wish.count, wish.focus)
    write = Writer(scanned, wish.mode, in_full=wish.in_full)
    bundles = (
        Bundle(
            parts=(write(one), write(other)),
            reason=f"one rewrite of the query at {one.places[0]} serves both",
            multiplier=MULTIPLIER,
            impact=round((one.impact + other.impact) * MULTIPLIER, 2),
        )
        for one, other in (pairings(chosen, every) if wish.mode == "council" else ())
    )
    advice = Advice(
        mode=wish.mode,
        suggestions=tuple(map(write, chosen)),
        bundles=tuple(bundles),
        left_out=scanned.left_out,
    )
    return replace(with_gaps(report, project), advice=advice, fingerprint=fingerprint(project))
