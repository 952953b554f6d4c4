"""What the tests showed, as lines of the summary. Accepted findings are only counted."""

from collections.abc import Iterator, Mapping, Sequence

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.wording import count
from lobbi_hooks.reports.plain import inert
from lobbi_pytest.watch.joining.coverage import UNTESTED

_MOST_OF_EACH = 5


def summary(report: Report, measures: Mapping[str, str]) -> Iterator[str]:
    """`measures` says, by id, what was counted of each finding that was seen."""

    def line(finding: Finding, said: str) -> str:
        return inert(f"{finding.location}: {finding.rule}: {said}") if finding.new else ""

    def highest(findings: Sequence[Finding]) -> list[Finding]:
        counts = {f: f.confirmed.count for f in findings if f.confirmed and f.id in measures}
        return sorted(counts, key=lambda finding: -counts[finding])

    covered = [finding for finding in report.findings if finding.rule == UNTESTED]
    quiet = [
        finding
        for finding in report.findings
        if finding.not_reproduced and finding.rule != UNTESTED
    ]
    groups = {
        "confirmed": [line(finding, measures[finding.id]) for finding in highest(report.findings)],
        "observed": [
            line(finding, f"{measures[finding.id]}. {finding.message}")
            for finding in highest(report.observed)
        ],
        "not reproduced": [
            line(finding, "its loop ran over several rows, and no query repeated")
            for finding in quiet
        ],
        "borne out by coverage": [
            line(finding, f"{count(finding.confirmed.count, 'function')} never ran")
            for finding in covered
            if finding.confirmed
        ],
        "refuted by coverage": [
            line(finding, "its functions ran") for finding in covered if finding.not_reproduced
        ],
    }
    for label, lines in groups.items():
        listed = [*filter(None, lines)][:_MOST_OF_EACH]
        yield from (f"{label}: {text}" for text in listed)
        accepted = lines.count("")
        if more := len(lines) - len(listed) - accepted:
            yield f"{label}: {more:,} more; --lobbi-json lists them"
        if accepted:
            yield f"{label}: {count(accepted, 'accepted finding')}; --lobbi-json lists them"
