import pytest

MARKS = """* text

# own.js linguist-generated
api/** linguist-generated=true
api/own.js -linguist-generated
"""


@pytest.mark.parametrize("marks", [MARKS, "\ufeff" + MARKS.replace("\n", "\r\n")])
def test_a_file_that_is_marked_as_generated_gets_no_findings(project, marks):
    files = dict.fromkeys(("api/client.js", "api/own.js", "own.js"), "debugger;")
    assert len(project.findings("debug-output", files)) == 3
    findings = project.findings("debug-output", {".gitattributes": marks})
    assert sorted(finding.path for finding in findings) == ["api/own.js", "own.js"]


@pytest.mark.parametrize("pattern", ["!", "[a", "[z-a]", "a\\", "/"])
def test_an_odd_pattern_marks_nothing(project, pattern):
    files = {".gitattributes": f"{pattern} linguist-generated", "a.js": "debugger;"}
    assert len(project.findings("debug-output", files)) == 1
