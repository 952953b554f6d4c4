"""What a suggestion is worth: the score, worked out again without its findings."""

from collections.abc import Sequence

from lobbi_hooks.core.config import Config
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.score import score
from lobbi_hooks.core.triage import recounted


def points_regained(cured: Sequence[Finding], report: Report, config: Config) -> float:
    """Of the overall score; where the report has none, of the first finding's phase."""
    ids = {finding.id for finding in cured}
    left = [finding for finding in report.findings if finding.id not in ids]
    for rule in [report.rules[name] for name in sorted({finding.rule for finding in cured})]:
        if rule.tally:
            its_own = [finding for finding in left if finding.rule == rule.id]
            left = [finding for finding in left if finding.rule != rule.id] + recounted(
                rule, its_own, config
            )

    phase = None if report.scores.overall else cured[0].phase
    before, after = report.scores.of(phase), score(report.judgement.phases, left).of(phase)
    if before is None:
        return 0.0
    shown = round((after.value if after else 100) - before.value, 1)
    is_capped = any(finding.caps and phase in (None, finding.phase) for finding in left)
    if shown or is_capped or after is None:
        return max(shown, 0.0)
    # In a large project one finding is worth less than the score's one decimal.
    return max(round(after.uncapped - before.uncapped, 3), 0.0)
