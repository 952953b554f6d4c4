"""GitLab's Code Quality report."""

import json

from lobbi_hooks.core.finding import Finding, Severity, digest
from lobbi_hooks.core.report import Loosening, Report
from lobbi_hooks.reports.annotating import by_urgency, from_top, pin, under_test
from lobbi_hooks.reports.plain import LOOSENS, hidden_lines, inert, inert_json, loosening_text

_SEVERITIES = {
    Severity.CRITICAL: "critical",
    Severity.HIGH: "major",
    Severity.MEDIUM: "minor",
    Severity.LOW: "info",
}


def render(report: Report) -> str:
    """Old findings too: GitLab tells what is new or fixed from the target branch's report."""
    issues = [_issue(report, finding) for finding in (*by_urgency(report), *report.observed)]
    issues += (_loosening(report, loosening) for loosening in report.loosened)
    return inert_json(json.dumps(issues, indent=2)) + "\n"


def _issue(report: Report, finding: Finding) -> dict[str, object]:
    path, line, end_line = pin(report, finding)
    return {
        "description": inert(f"{finding.message} {under_test(finding)}".strip()),
        "check_name": finding.rule,
        # GitLab merges the reports of a monorepo's projects, and collapses equal fingerprints.
        "fingerprint": digest(report.prefix, finding.id),
        "severity": _SEVERITIES[finding.severity],
        "location": {"path": path, "lines": {"begin": line, "end": end_line}},
    }


def _loosening(report: Report, loosening: Loosening) -> dict[str, object]:
    text = "; ".join([inert(loosening_text(loosening)), *hidden_lines(loosening)])
    return {
        "description": f"This change {LOOSENS}: {text}",
        "check_name": f"loosened-{loosening.kind}",
        "fingerprint": digest(report.prefix, loosening.message),
        "severity": "minor",
        "location": {
            "path": from_top(report, loosening.path),
            "lines": {"begin": loosening.line or 1},
        },
    }
