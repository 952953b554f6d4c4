"""SARIF 2.1.0, within what GitHub's code scanning accepts."""

import json
from collections.abc import Iterator
from inspect import cleandoc
from textwrap import shorten
from urllib.parse import quote

from lobbi_hooks import __version__
from lobbi_hooks.core.finding import Finding, Severity
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.rule import Rule
from lobbi_hooks.core.wording import count
from lobbi_hooks.reports.annotating import by_urgency, from_top, pin, told
from lobbi_hooks.reports.plain import (
    caveats,
    inert,
    loosened_lines,
    not_analysed_lines,
    worst_first,
)
from lobbi_hooks.survey.standards.links import criteria_of, named_criteria

Json = dict[str, object]

MOST_RESULTS = 5_000
_MOST_TAGS = 10
_MOST_RELATED = 100
_LONGEST_DESCRIPTION = 1024
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {
    Severity.CRITICAL: "error",
    Severity.HIGH: "error",
    Severity.MEDIUM: "warning",
    Severity.LOW: "note",
}
# GitHub turns these back into the same four words, with bands that start at 4, 7 and 9.
_SECURITY_SEVERITIES = {
    Severity.CRITICAL: "9.5",
    Severity.HIGH: "8.0",
    Severity.MEDIUM: "5.5",
    Severity.LOW: "2.0",
}


def render(report: Report) -> str:
    findings = [*by_urgency(report), *report.observed]
    worst = {finding.rule: finding.severity for finding in reversed(worst_first(findings))}
    rules = [
        rule
        for rule in report.rules.values()
        if rule.id in worst or rule.id in report.judgement.rules
    ]
    run = {
        "tool": {
            "driver": {
                "name": "Lobbi",
                "version": __version__,
                "rules": [_rule(rule, worst.get(rule.id)) for rule in rules],
            }
        },
        "automationDetails": {"id": _category(report)},
        "invocations": [
            {
                "executionSuccessful": not report.verdict.undecided,
                "toolExecutionNotifications": list(_notifications(report, len(findings))),
            }
        ],
        "results": [_result(report, finding) for finding in findings[:MOST_RESULTS]],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _category(report: Report) -> str:
    """An upload replaces the last of its category, so each project and choice of phases has one."""
    partial = report.only_phases or (report.advice and report.advice.left_out)
    phases = f"{'+'.join(sorted(report.scores.phases))}/" if partial else ""
    return f"lobbi/{inert(report.prefix)}{phases}"


def _rule(rule: Rule, found: Severity | None) -> Json:
    severity = found or rule.severity or Severity.of_impact(rule.impact)
    explanation = cleandoc(rule.explanation)
    paragraphs = [rule.summary, explanation, f"Cure: {rule.cure}"]
    if rule.standards:
        paragraphs.append(f"Standards: {', '.join(rule.standards)}")
    if criteria := criteria_of(rule):
        paragraphs.append("\n".join(f"- {criterion}" for criterion in named_criteria(rule)))
    text = "\n\n".join(filter(None, paragraphs))
    properties: Json = {
        "tags": list(dict.fromkeys(_tags(rule)))[:_MOST_TAGS],
        "precision": "high" if rule.confidence >= 0.8 else "medium",
    }
    if criteria:
        properties["criteria"] = [{"id": cited, "name": name} for cited, name in criteria.items()]
    if rule.category == "security":
        properties["security-severity"] = _SECURITY_SEVERITIES[severity]
    return {
        "id": rule.id,
        "shortDescription": {"text": shorten(rule.summary, _LONGEST_DESCRIPTION)},
        "fullDescription": {"text": shorten(f"{rule.summary} {explanation}", _LONGEST_DESCRIPTION)},
        "help": {"text": text, "markdown": text},
        "defaultConfiguration": {"level": _LEVELS[severity]},
        "properties": properties,
    }


def _tags(rule: Rule) -> Iterator[str]:
    yield from (rule.phase, rule.category)
    # GitHub links a weakness to its catalogue only in this spelling.
    weaknesses = (
        standard.removeprefix("CWE-") for standard in rule.standards if standard.startswith("CWE-")
    )
    yield from (f"external/cwe/cwe-{number:0>3}" for number in weaknesses)
    yield from (*rule.standards, *rule.tags)


def _result(report: Report, finding: Finding) -> Json:
    result: Json = {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity],
        "message": _message("\n".join(told(report, finding, evidence=False))),
        "locations": [_location(*pin(report, finding))],
        # primaryLocationLineHash is left to upload-sarif, which warns of any but its own.
        "partialFingerprints": {"lobbiFindingId/v1": finding.id},
        "properties": {
            "severity": finding.severity,
            "confidence": finding.confidence,
            "points": round(finding.points, 3),
        },
    }
    if report.compared_with:
        result["baselineState"] = "new" if finding.new else "unchanged"
    if finding.evidence:
        result["relatedLocations"] = [
            _location(from_top(report, evidence.path), evidence.line, evidence.end_line)
            | {"id": number, "message": _message(inert(evidence.note))}
            for number, evidence in enumerate(finding.evidence[:_MOST_RELATED], 1)
        ]
    if trace := finding.reasoning and finding.reasoning.trace:
        steps = [
            _location(from_top(report, evidence.path), evidence.line, evidence.end_line)
            | {"message": _message(inert(evidence.note))}
            for evidence in trace
        ]
        steps.append(_location(*pin(report, finding)) | {"message": _message("It is used here.")})
        result["codeFlows"] = [{"threadFlows": [{"locations": [{"location": s} for s in steps]}]}]
    return result


def _location(path: str, line: int, end_line: int) -> Json:
    region = {"startLine": max(1, line), "endLine": max(1, line, end_line)}
    uri = quote(path, errors="surrogatepass")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _message(text: str) -> Json:
    """Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _notifications(report: Report, found: int) -> Iterator[Json]:
    for crash in report.judgement.crashes:
        yield {"level": "error", "message": _message(inert(str(crash)))}
    for file in report.judgement.skipped:
        yield {
            "level": "warning",
            "message": _message(inert(f"{file.path} was skipped: {file.reason}")),
            "locations": [_location(from_top(report, file.path), 1, 1)],
        }
    notes = [*caveats(report), *map(str.strip, loosened_lines(report)), *not_analysed_lines(report)]
    if found > MOST_RESULTS:
        notes.append(f"left out, as GitHub keeps no more: {count(found - MOST_RESULTS, 'finding')}")
    for note in notes:
        yield {"level": "warning", "message": _message(note)}
