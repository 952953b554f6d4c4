"""The findings, routes and test results from which an assessment is written."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from lobbi_hooks.assessment.escalation import Depth
from lobbi_hooks.assessment.observed import ObservedFinding, ObservedRun
from lobbi_hooks.assessment.ratings import BANDS, CONCERNS, band_of, concern_of
from lobbi_hooks.core.advice import Fingerprint
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.rule import Concern
from lobbi_hooks.core.wording import listing
from lobbi_hooks.survey.facts import EntryFact


class Assessment:
    def __init__(
        self,
        report: Report,
        depth: Depth,
        stack: Fingerprint,
        run: ObservedRun | None,
        routes: Sequence[EntryFact],
    ) -> None:
        self.routes = [route for route in routes if route.access]
        self.report = report
        self.depth = depth
        self.stack = stack
        self.run = run
        self.findings = sorted(report.findings, key=self._order)
        self._seen = {finding.id: finding for finding in run.findings} if run else {}
        self._numbers = {finding.id: number for number, finding in enumerate(self.findings, 1)}

    def _order(self, finding: Finding) -> tuple[int, int, float]:
        return list(CONCERNS).index(self.concern(finding)), -finding.impact, -finding.confidence

    def concern(self, finding: Finding) -> Concern:
        return concern_of(self.report.rules[finding.rule])

    def number(self, finding: Finding) -> int:
        """Its row in the tables."""
        return self._numbers[finding.id]

    def numbers(self, findings: Iterable[Finding]) -> str:
        rows = [str(number) for number in sorted(map(self.number, findings))]
        return f"finding{'s' * (len(rows) != 1)} {listing(rows, most=12)}"

    def seen(self, finding: Finding) -> ObservedFinding | None:
        """What the test run says of it."""
        return self._seen.get(finding.id)

    def was_checked(self, rule_id: str) -> bool:
        judgement = self.report.judgement
        return rule_id in judgement.rules and not self.has_crashed(rule_id)

    def has_crashed(self, rule_id: str) -> bool:
        # An extractor that crashes may have starved any rule.
        crashed = {crash.rule for crash in self.report.judgement.crashes}
        return rule_id in crashed or not crashed <= self.report.rules.keys()

    @cached_property
    def counts(self) -> dict[str, int]:
        found = Counter(map(band_of, self.findings))
        return {band: found[band] for band in BANDS}
