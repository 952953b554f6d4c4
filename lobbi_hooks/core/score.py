"""The score: from findings and sizes to points out of 100."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from lobbi_hooks.core.finding import Finding, Severity
from lobbi_hooks.core.judgement import PhaseRun

SCORE_VERSION = 2
CRITICAL_CAP = 59.0
LINES_PER_UNIT = 500


class Score(Struct, frozen=True):
    value: float
    """As shown, and as thresholds see it: capped, and rounded to one decimal."""
    uncapped: float


class Scores(Struct, frozen=True):
    overall: Score | None
    phases: dict[str, Score | None]
    points: dict[str, float]
    """Each finding's share of 100 less the overall score, by id."""

    def of(self, phase: str | None) -> Score | None:
        """A phase's score, or the overall one."""
        return self.overall if phase is None else self.phases.get(phase)


def score(phases: Sequence[PhaseRun], findings: Sequence[Finding]) -> Scores:
    burdens = {phase.name: _burdens(phase, findings) for phase in phases}
    scored = [phase for phase in phases if phase.lines or burdens[phase.name]]
    critical = [finding for finding in findings if finding.caps]
    uncapped = {
        phase.name: 100 * math.exp(-math.fsum(burdens[phase.name].values()) / 100)
        for phase in scored
    }
    capped = uncapped | {
        finding.phase: min(uncapped[finding.phase], CRITICAL_CAP) for finding in critical
    }
    by_phase = {
        name: Score(round(capped[name], 1), uncapped[name]) if name in uncapped else None
        for name in burdens
    }
    total_weight = math.fsum(phase.weight for phase in scored)
    if not total_weight:
        return Scores(None, by_phase, {})

    shares = {phase.name: phase.weight / total_weight for phase in scored}
    mean = _mean(capped, shares)
    exact = min(mean, CRITICAL_CAP) if critical else mean
    overall = Score(round(exact, 1), _mean(uncapped, shares))

    lost: dict[str, float] = {}
    for name, share in shares.items():
        lost |= _divide(share * (100 - uncapped[name]), burdens[name])
    for finding_id, part in _divide(overall.uncapped - exact, _by_confidence(critical)).items():
        lost[finding_id] = lost.get(finding_id, 0.0) + part
    # Dividing once more makes the points add up to the rounded score.
    return Scores(overall, by_phase, _divide(100 - overall.value, lost))


def _burdens(phase: PhaseRun, findings: Iterable[Finding]) -> dict[str, float]:
    """Each finding's share of the phase's burden, which grows with log2 of a rule's findings."""
    size = max(1.0, phase.lines / LINES_PER_UNIT)
    by_rule: dict[str, list[Finding]] = defaultdict(list)
    for finding in (finding for finding in findings if finding.phase == phase.name):
        by_rule[finding.rule].append(finding)
    burdens: dict[str, float] = {}
    for its in by_rule.values():
        sized = {f.id: f.weight if f.whole_project or f.caps else f.weight / size for f in its}
        heaviest = max(finding.weight for finding in its)
        whole = heaviest and heaviest * math.log2(1 + math.fsum(sized.values()) / heaviest)
        burdens |= _divide(whole, sized)
    return burdens


def scale_for(grade: float, severity: Severity) -> float:
    """The scale at which one sure finding leaves its phase at `grade` times 100."""
    return round(-100 * math.log(grade) / severity.weight, 4)


def _by_confidence(findings: Iterable[Finding]) -> dict[str, float]:
    # Even a critical finding that weighs nothing brings the cap, so it takes a part.
    return {finding.id: finding.confidence or 1.0 for finding in findings}


def _mean(values: Mapping[str, float], shares: Mapping[str, float]) -> float:
    return math.fsum(values[name] * share for name, share in shares.items())


def _divide(amount: float, parts: Mapping[str, float]) -> dict[str, float]:
    whole = math.fsum(parts.values())
    return {key: amount * (part / whole) if whole else 0.0 for key, part in parts.items()}
