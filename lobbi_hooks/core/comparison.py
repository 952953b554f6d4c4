"""Today's judgement compared with its bases and its baseline."""

import math
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from lobbi_hooks.core.causes import as_one, by_cause, cause_of
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.history import Exists, Past, old_among
from lobbi_hooks.core.judgement import Crash, Judgement, Skipped
from lobbi_hooks.core.likeness import Code
from lobbi_hooks.core.score import score


class Comparison:
    """What a change brought. A merge has several bases; a plain run has none."""

    def __init__(
        self,
        head: Judgement,
        exists: Exists,
        bases: Sequence[Judgement] = (),
        baseline: Past | None = None,
        code: Code | None = None,
    ) -> None:
        self.baseline = baseline
        self._exists = exists
        self._code = code
        self._base_pasts = [Past.of(base) for base in bases]
        self._pasts = [*self._base_pasts, *([baseline] if baseline else [])]
        # A base knows better whether the flow into an accepted call was there before.
        accepted = baseline.carried_over(head) if baseline and not bases else baseline
        old = old_among(head.findings, self._base_pasts, accepted, exists, code)
        self.by_place = (head, *bases)
        """The judgements as they were given. `head` and `bases` have one finding for a cause."""
        self.head, *self.bases = map(_one_for_each_cause, (head, *bases))
        self.scores = score(head.phases, self.head.findings)
        self.base_scores = [score(base.phases, base.findings) for base in self.bases]
        self.findings = tuple(
            replace(as_one(group, old), points=self.scores.points.get(group[0].id, 0.0))
            for group in by_cause(head.findings)
        )
        """As they are reported."""
        self._new_causes = {cause_of(finding) for finding in self.findings if finding.new}

    @property
    def has_past(self) -> bool:
        return bool(self._pasts)

    def is_new(self, finding: Finding) -> bool:
        return cause_of(finding) in self._new_causes

    def is_on_trial(self, finding: Finding) -> bool:
        """Whether it only annotates: its rule is newer than the baseline, and no base objects."""
        if self.baseline is None or (self.bases and self.is_new(finding)):
            return False
        return not self.baseline.could_have_found(finding)

    def newly_skipped(self) -> list[Skipped]:
        return [
            file
            for file in self.head.skipped
            if file.scored and not any(past.had_skipped(file, self._exists) for past in self._pasts)
        ]

    def new_crashes(self) -> list[Crash]:
        before = {crash.rule for base in self.bases for crash in base.crashes}
        return [crash for crash in self.head.crashes if crash.rule not in before]

    def settled_score(self, phase: str | None) -> float | None:
        """The score without the findings that are on trial."""
        settled = [finding for finding in self.head.findings if not self.is_on_trial(finding)]
        if len(settled) == len(self.head.findings):
            found = self.scores.of(phase)
        else:
            found = score(self.head.phases, settled).of(phase)
        return found.value if found else None

    def drop(self) -> float | None:
        """Uncapped points lost against the base; with only a baseline, to new findings."""
        if self.bases:
            before = [scores.overall for scores in self.base_scores]
        elif self.baseline:
            kept = [f for f in self.head.findings if not self.is_new(f) or self.is_on_trial(f)]
            before = [score(self.head.phases, kept).overall]
        else:
            return None
        lowest = min((overall.uncapped for overall in before if overall), default=None)
        if lowest is None or self.scores.overall is None:
            return None
        return lowest - self.scores.overall.uncapped

    def adds_weight(self, phase: str | None, min_confidence: float, over: float = 0) -> bool:
        """Whether the change is to blame for a score: a phase's, or the overall one."""
        phases = {phase} if phase else {run.name for run in self.head.phases if run.weight}
        # Repairing a skipped file brings its faults to light, but does not add them.
        repaired = {file.path for base in self.bases for file in base.skipped}

        def weighed(judgement: Judgement) -> list[Finding]:
            return [
                finding
                for finding in judgement.findings
                if finding.phase in phases
                and finding.confidence >= min_confidence
                and finding.path not in repaired
                and not self.is_on_trial(finding)
            ]

        now = weighed(self.head)
        if any(_weight(now) <= _weight(weighed(base)) + over for base in self.bases):
            return False
        if len(self.bases) > 1:
            # A merge outweighs each parent merely by joining them.
            pasts = self._base_pasts
            inherited = old_among(self.head.findings, pasts, None, self._exists, self._code)
            return any(finding.id not in inherited for finding in now)
        return True


def _one_for_each_cause(judgement: Judgement) -> Judgement:
    return replace(judgement, findings=tuple(group[0] for group in by_cause(judgement.findings)))


def _weight(findings: Iterable[Finding]) -> float:
    """The findings' total weight, without their scales, which drift as lines are added."""
    weighing = (finding for finding in findings if finding.weight)
    return round(math.fsum(finding.severity.weight * finding.confidence for finding in weighing), 6)
