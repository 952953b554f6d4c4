import json

import pytest
from msgspec.structs import replace
from reporting import MESS, RISK, finding, rendered, report_of, report_quoting
from samples import EVAL

from lobbi_hooks.core.finding import Severity
from lobbi_hooks.reports import sarif


def run_of(report):
    (run,) = json.loads(rendered("sarif", report))["runs"]
    return run


def place(result):
    physical = result["locations"][0]["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def test_a_project_in_a_subfolder_has_paths_from_the_top_and_its_own_category(repo):
    repo.commit({"api/my é.py": EVAL})
    (run,) = repo.lobbi("api", "--phase=security", "--format=sarif").json["runs"]
    (result,) = run["results"]
    assert (result["ruleId"], result["level"]) == ("B307", "error")
    assert place(result) == ("api/my%20%C3%A9.py", 2)
    assert list(result["partialFingerprints"]) == ["lobbiFindingId/v1"]
    assert run["automationDetails"]["id"] == "lobbi/api/security/"
    assert run_of(report_of([]))["automationDetails"]["id"] == "lobbi/"


@pytest.mark.parametrize(("files", "uri"), [({"package.json": ["{}"]}, "package.json"), ({}, ".")])
def test_a_finding_on_the_whole_project_still_has_a_location(files, uri):
    whole = finding(0, path=None, line=None, end_line=None)
    report = report_of([whole], lines_of=lambda path: files.get(path, ()))
    assert place(run_of(report)["results"][0]) == (uri, 1)


def test_rules_carry_their_standards_and_keep_to_the_limits():
    wordy = replace(RISK, explanation="word " * 500, tags=tuple(f"t{n}" for n in range(30)))
    report = report_of(
        [finding(0, severity=Severity.CRITICAL)], rules={"risk": wordy, "mess": MESS}
    )
    risk, mess = run_of(report)["tool"]["driver"]["rules"]
    tags = risk["properties"]["tags"]
    assert tags[:4] == ["security", "external/cwe/cwe-079", "CWE-79", "OWASP A03:2021"]
    assert len(tags) == 10
    assert "CWE-79, OWASP A03:2021" in risk["help"]["text"]
    assert 1000 < len(risk["fullDescription"]["text"]) <= 1024
    assert risk["properties"]["security-severity"] == "9.5"
    assert "security-severity" not in mess["properties"]


def test_past_the_limit_the_least_urgent_are_left_out_and_it_says_so(monkeypatch):
    monkeypatch.setattr(sarif, "MOST_RESULTS", 2)
    findings = [finding(0, MESS, new=False), finding(1, new=False), finding(2, MESS)]
    run = run_of(report_of(findings, compared_with=("main",)))
    assert [(result["ruleId"], result["baselineState"]) for result in run["results"]] == [
        ("mess", "new"),
        ("risk", "unchanged"),
    ]
    assert "1 finding" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_evidence_test_runs_crashes_and_skipped_files_are_kept():
    run = run_of(report_quoting("x"))
    found, _observed = run["results"]
    assert found["relatedLocations"][0]["message"] == {"text": "x"}
    assert "Seen 3 times in the test x." in found["message"]["text"]
    notes = [
        notification["message"]["text"]
        for notification in run["invocations"][0]["toolExecutionNotifications"]
    ]
    assert notes[:2] == ["mess crashed on x (KeyError)", "x was skipped: x"]
