import json

from reporting import MESS, finding, rendered, report_of
from samples import EVAL


def test_every_issue_has_what_gitlab_requires():
    whole = finding(1, MESS, path=None, line=None, end_line=None, new=False)
    report = report_of([finding(4), whole], prefix="api/", lines_of=lambda path: ["text"])
    issues = json.loads(rendered("gitlab", report))
    assert [(issue["check_name"], issue["severity"], issue["location"]) for issue in issues] == [
        ("risk", "major", {"path": "api/shop/views.py", "lines": {"begin": 5, "end": 5}}),
        ("mess", "info", {"path": "api/pyproject.toml", "lines": {"begin": 1, "end": 1}}),
    ]
    assert issues[0]["description"] == "Fault 4."


def test_fingerprints_tell_copies_apart_and_survive_moved_lines(repo):
    def fingerprints(folder):
        issues = repo.lobbi(folder, "--phase=security", "--format=gitlab").json
        return {issue["fingerprint"] for issue in issues}

    repo.write({"one/a.py": EVAL, "one/b.py": EVAL, "two/a.py": EVAL})
    before = fingerprints("one")
    assert len(before | fingerprints("two")) == 3
    repo.write({"one/a.py": f"import os\n\n{EVAL}"})
    assert fingerprints("one") == before
