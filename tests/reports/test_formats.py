"""What the terminal and JSON reports hold."""

import sys

import pytest
from samples import BROKEN, CLEAN, EVAL, KEY, NESTED, SECRET


def test_the_dashboard_has_a_bar_for_each_phase(project):
    project.write({"a.py": EVAL})
    done = project.lobbi("--phase=patterns", "--phase=security", "--output=report.txt")
    assert (done.status, done.out) == (0, "")
    assert project.read("report.txt").splitlines()[2:5] == [
        "patterns  ██████████ 100/100",
        "security  █████████░ 87/100",
        "overall   █████████░ 92/100",
    ]


@pytest.mark.parametrize("command", ["report", "check"])
def test_a_long_list_is_cut_unless_all_is_asked_for(project, command):
    project.write({"a.py": "eval(text)\n" * 30})
    assert project.lobbi(command, "--phase=security").out.count("a.py:") < 30
    assert project.lobbi(command, "--phase=security", "--all").out.count("a.py:") == 30


def test_a_passing_commit_prints_one_line(repo):
    repo.commit({"a.py": EVAL}).write({"b.py": CLEAN}).git("add", "-A")
    assert (
        repo.lobbi("hook", "security").out == "Lobbi passed: security 87.4/100; 1 finding, 0 new\n"
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such names")
@pytest.mark.parametrize("command", ["report", "check", "init"])
def test_text_from_the_project_stays_inert(project, command):
    names = ["\x1b[2Ja", "b\n::error::c", "::error::d", "##[error]e", "[bold]f[", "g\u202e"]
    project.write({f"{n}.py": SECRET for n in names} | {f"{n}2.py": BROKEN for n in names})
    out = project.lobbi(command, *([] if command == "init" else ["--all"])).out
    assert "[bold]f[.py:2" in out
    assert "##[" not in out
    for line in out.split("\n"):
        assert line.isprintable()
        assert not line.lstrip().startswith("::")


@pytest.mark.parametrize(("variable", "coloured"), [("OTHER", True), ("NO_COLOR", False)])
@pytest.mark.parametrize("command", ["report", "check"])
def test_colour_is_as_the_environment_asks(project, monkeypatch, command, variable, coloured):
    assert "\x1b[" not in project.write({"a.py": EVAL}).lobbi(command).out
    monkeypatch.delenv("NO_COLOR", raising=False)
    for name, value in (("TERM", "xterm"), ("FORCE_COLOR", "1"), (variable, "1")):
        monkeypatch.setenv(name, value)
    assert ("\x1b[" in project.lobbi(command).out) == coloured


def test_json_has_the_published_keys(project):
    project.write({"lib/a.py": EVAL, "b.py": BROKEN})
    report = project.lobbi("--phase=security", "--format=json").json
    (finding,) = report["findings"]
    assert (report["schema_version"], report["score_version"]) == (1, 2)
    assert report["scores"] == {"overall": 87.4, "phases": {"security": 87.4}}
    assert report["gate"]["failing"] == [finding.pop("id")]
    assert "eval" in finding.pop("message")
    assert 1 <= finding.pop("effort") <= 10
    assert finding == {
        "rule": "B307",
        "phase": "security",
        "category": "security",
        "severity": "high",
        "impact": 8,
        "confidence": 0.9,
        "points": 12.6,
        "new": True,
        "path": "lib/a.py",
        "line": 2,
        "end_line": 2,
        "evidence": [],
    }
    assert report["skipped"] == [
        {"path": "b.py", "reason": "syntax error on line 1: invalid syntax"}
    ]
    assert (report["gate"]["passed"], len(report["gate"]["reasons"])) == (False, 2)


def test_json_points_add_up_and_hold_no_secret(project):
    done = project.write({"a.py": EVAL + NESTED + SECRET}).lobbi("--format=json")
    lost = sum(finding["points"] for finding in done.json["findings"])
    assert lost == pytest.approx(100 - done.json["scores"]["overall"], abs=1e-3)
    assert KEY not in done.out


def test_rules_are_listed_by_phase(project):
    listed = project.lobbi("rules", "--phase=patterns", "--format=json").json["rules"]
    assert {rule["phase"] for rule in listed} == {"patterns"}
    assert all(rule["summary"] in project.lobbi("rules").out for rule in listed)
