"""Making findings of what no rule predicted, under the project's settings and suppressions."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from lobbi_hooks.analysis.enclosing import exists
from lobbi_hooks.core.causes import cause_of
from lobbi_hooks.core.finding import Finding, Hit
from lobbi_hooks.core.history import OBSERVED, old_among
from lobbi_hooks.core.likeness import PastFinding
from lobbi_hooks.core.triage import triage
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import Role
from lobbi_hooks.languages.templates import TEMPLATE
from lobbi_hooks.project.baseline import load_baseline, write_baseline
from lobbi_hooks.project.project import outlines_of
from lobbi_hooks.scan import Scanned
from lobbi_pytest.watch.joining.matching import Observation
from lobbi_pytest.watch.joining.predictions import BLOCKING, N_PLUS_ONE
from lobbi_pytest.watch.joining.repeats import repeat_hits
from lobbi_pytest.watch.joining.sources import Sources
from lobbi_pytest.watch.joining.stalls import stall_hits


def observed_findings(
    unpredicted: Sequence[Observation], scanned: Scanned, sources: Sources
) -> tuple[dict[Finding, Observation], int]:
    """Each with what was seen of it; and how many more are suppressed."""
    report, project = scanned.report, scanned.project
    if not unpredicted:
        return {}, 0
    project.prepare(map(outlines_of, (PYTHON, TEMPLATE)))
    made = {N_PLUS_ONE: repeat_hits, BLOCKING: stall_hits}
    hits = {
        rule: {
            hit: seen for hit, seen in make(unpredicted, sources) if _is_judged(rule, hit, scanned)
        }
        for rule, make in made.items()
        if rule in report.judgement.rules
    }
    by_rule = [(report.rules[rule], list(found)) for rule, found in hits.items()]
    triaged = triage(by_rule, project.suppressions_in, project.config)
    seen_of = {hit.evidence: seen for found in hits.values() for hit, seen in found.items()}
    baseline = load_baseline(project.snapshot)
    renamed = [replace(finding, rule=OBSERVED + finding.rule) for finding in triaged.findings]
    old = old_among(renamed, (), baseline, partial(exists, project))
    found = {
        replace(finding, new=finding.id not in old): seen_of[finding.evidence]
        for finding in triaged.findings
    }
    return found, triaged.suppressed


def _is_judged(rule: str, hit: Hit, scanned: Scanned) -> bool:
    project, path = scanned.project, hit.path or ""
    return project.role(path) is Role.SOURCE and project.applies(rule, path)


def accept(confirmed: Sequence[Finding], observed: Sequence[Finding], scanned: Scanned) -> None:
    """Add them to the baseline. Nothing is taken out: this run may have been of a few tests."""
    snapshot = scanned.project.snapshot
    before = load_baseline(snapshot)
    assert before is not None
    causes = {cause_of(finding) for finding in confirmed if finding.new}
    places = [
        finding for finding in scanned.report.judgement.findings if cause_of(finding) in causes
    ]
    old = old_among(places, (), before, partial(exists, scanned.project))
    places = [place for place in places if place.id not in old]
    added = [*places, *(replace(finding, rule=OBSERVED + finding.rule) for finding in observed)]
    entries = (*before.findings, *(PastFinding.of(finding) for finding in added if finding.new))
    write_baseline(snapshot.root, replace(before, findings=entries))
