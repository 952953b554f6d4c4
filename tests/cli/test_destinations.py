import json
from pathlib import Path

import pytest
from samples import CLEAN, EVAL

from lobbi_hooks.cli.arguments import parse
from lobbi_hooks.cli.destinations import scan_destinations

FORMATS = ("terminal", "json", "sarif", "html", "github")


@pytest.fixture
def summary(monkeypatch, tmp_path):
    """The job summary of a step on GitHub Actions."""
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    return tmp_path / "summary.md"


def check(project, *flags):
    return project.write({"a.py": EVAL}).lobbi("check", "--phase=security", *flags)


def planned(line):
    options = parse(line.split())
    found = scan_destinations(options, FORMATS, gate=options.command == "check")
    return {to.file or "stdout": to.format for to in found}


@pytest.mark.parametrize(
    ("line", "plan"),
    [
        ("--output a", {Path("a"): "terminal"}),
        ("--format json --output a --output html:b", {Path("a"): "json", Path("b"): "html"}),
        ("--format json --output html:b", {"stdout": "json", Path("b"): "html"}),
        ("--output html:b --output html:./b", {"stdout": "terminal", Path("b"): "html"}),
        ("check --format json --output a", {"stdout": "terminal", Path("a"): "json"}),
        (r"--format json --output C:\out\a", {Path(r"C:\out\a"): "json"}),
        (r"--output sarif:c:/a", {"stdout": "terminal", Path("c:/a"): "sarif"}),
        ("--output run-12:30.txt", {Path("run-12:30.txt"): "terminal"}),
        ("--output ./html:a", {Path("html:a"): "terminal"}),
        ("--output sarif:-", {"stdout": "sarif"}),
    ],
)
def test_what_goes_where(line, plan):
    assert planned(line) == plan


@pytest.mark.parametrize(
    ("line", "plan"),
    [
        ("hook", {"stdout": "github"}),
        ("--output a", {"stdout": "github", Path("a"): "terminal"}),
        ("check --format terminal", {"stdout": "terminal"}),
        ("--format json", {"stdout": "json"}),
        ("--output sarif:-", {"stdout": "sarif"}),
    ],
)
def test_github_is_chosen_on_actions_unless_another_format_is(summary, line, plan):
    assert planned(line) == plan


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--output sarf:b", "did you mean 'sarif'"),
        ("--output html:", "names no file"),
        ("--output html:./a", "json and html would both go to a"),
        ("--format json --output html:-", "would both go to stdout"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(project, flags, words):
    done = check(project, "--output=json:a", *flags.split())
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert words in done.err
    assert not (project.root / "a").exists()


def test_outputs_that_fail_lose_no_other(project):
    done = check(project, "--output=html:.", "--output=junit:a.py/b", "--output=gitlab:out/c")
    assert (done.status, done.err.count("cannot write"), done.err.count("\n")) == (2, 2, 1)
    assert "a.py:2" in done.out
    assert len(json.loads(project.read("out/c"))) == 1


def test_with_a_report_on_stdout_stderr_says_why_the_gate_failed(project):
    assert (
        project.write({"a.py": CLEAN}).lobbi("check", "--phase=security", "--format=sarif").err
        == ""
    )
    done = check(project, "--format=sarif")
    assert (done.status, done.json["version"]) == (1, "2.1.0")
    assert "a.py:2" in done.err


def test_on_actions_the_log_says_why_and_the_summary_is_added_to(project, summary):
    summary.write_text("Earlier")
    done = check(project)
    assert (done.status, done.err) == (1, "")
    assert done.out.startswith("::error file=a.py,line=2,")
    assert "\na.py:2: B307" in done.out
    assert summary.read_text("utf-8").startswith("Earlier\n<!-- lobbi -->\n\n## Lobbi failed")


@pytest.mark.parametrize("is_full", [True, False])
def test_a_summary_that_cannot_be_written_changes_no_verdict(project, summary, is_full):
    if is_full:
        summary.write_text("x" * (2**20 - 10))
    else:
        summary.mkdir()
    done = check(project)
    assert (done.status, summary.stat().st_size < 2**20) == (1, True)
    assert "the job summary was not written" in done.err


def test_the_rules_go_to_several_files_too(project):
    project.lobbi("rules", "--phase=patterns", "--output=json:a", "--output=markdown:b")
    assert (project.read("a")[0], project.read("b")[0]) == ("{", "#")
