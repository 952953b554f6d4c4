"""JUnit XML that is red exactly when the gate is: a suite for each phase, and one for the gate."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring  # nosec B405: only writes

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.report import Report
from lobbi_hooks.reports.annotating import by_urgency, from_top, other_reasons, told
from lobbi_hooks.reports.plain import inert, loosened_lines

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render(report: Report) -> str:
    root = Element("testsuites", name="lobbi")
    for phase, score in report.scores.phases.items():
        suite = SubElement(root, "testsuite", name=f"lobbi.{phase}")
        if score:
            properties = SubElement(suite, "properties")
            SubElement(properties, "property", name="score", value=f"{score.value:g}")
        suite.extend(list(_phase_cases(report, phase)))
    SubElement(root, "testsuite", name="lobbi.gate").extend(list(_gate_cases(report)))
    for group in (root, *root):
        for attribute, tag in _COUNTED.items():
            group.set(attribute, str(len(list(group.iter(tag)))))
    indent(root)
    # ASCII with character references is also UTF-8, and survives any console's encoding.
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root).decode()}\n'


def _phase_cases(report: Report, phase: str) -> Iterator[Element]:
    findings = [
        finding for finding in (*by_urgency(report), *report.observed) if finding.phase == phase
    ]
    yield from (_finding_case(report, finding) for finding in findings)
    troubled = {finding.rule for finding in findings}
    troubled |= {crash.rule for crash in report.judgement.crashes}
    for rule in report.judgement.rules:
        if rule not in troubled and report.rules[rule].phase == phase:
            case = _case(phase, rule)
            if rule in report.unchecked:
                SubElement(case, "skipped", message=report.unchecked[rule])
            yield case


def _finding_case(report: Report, finding: Finding) -> Element:
    # The id keeps two findings on one line apart: services show one case for each name.
    case = _case(finding.phase, f"{finding.rule} {finding.location} [{finding.id}]")
    if finding.path:
        case.set("file", inert(from_top(report, finding.path)))
    if finding.line:
        case.set("line", str(finding.line))
    lines = told(report, finding)
    if finding.id in report.verdict.failing:
        outcome = SubElement(case, "failure", message=lines[0], type=finding.severity)
    else:
        outcome = SubElement(case, "skipped", message=f"Does not fail the gate: {lines[0]}")
    outcome.text = "\n".join([inert(finding.location), *lines])
    return case


def _gate_cases(report: Report) -> Iterator[Element]:
    case = _case("gate", "thresholds and completeness")
    if reasons := [inert(reason) for reason in other_reasons(report)]:
        kind = "error" if report.verdict.undecided else "failure"
        SubElement(case, kind, message="; ".join(reasons)).text = "\n".join(reasons)
    if warnings := (*report.verdict.warnings, *loosened_lines(report)):
        SubElement(case, "system-out").text = "\n".join(map(inert, warnings))
    yield case
    for file in report.judgement.skipped:
        case = _case("gate", f"read {file.path}")
        SubElement(case, "skipped", message=inert(file.reason))
        yield case


def _case(suite: str, name: str) -> Element:
    return Element("testcase", classname=f"lobbi.{suite}", name=inert(name))
