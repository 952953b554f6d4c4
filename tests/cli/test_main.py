"""The command line, and the boundary at which errors become one line."""

import os
import platform
import subprocess
import sys
from contextlib import suppress
from importlib import metadata

import pytest
from samples import CRASHING_PLUGIN, EVAL
from sandbox import Sandbox

from lobbi_hooks import __version__

BASELINE = ".lobbi-baseline.json"
SLOW_PLUGIN = CRASHING_PLUGIN.replace(
    "raise ValueError(module.text)", "__import__('time').sleep(.6)"
)


def assert_one_line(done, *words):
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1), done.text
    for word in words:
        assert word in done.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("chek", "did you mean 'check'"),
        ("check missing/folder", "not a folder"),
        ("check --phase securty", "did you mean 'security'"),
        ("hook securty", "did you mean 'security'"),
        ("--format jsn", "did you mean 'json'"),
        ("rules --format jsn", "did you mean 'json'"),
        ("check --fail-under 101", "from 0 to 100"),
        ("check --fail-under nan", "from 0 to 100"),
        ("--jobs 0", "above 0"),
        ("--level 4", "--level"),
        ("--output .", "cannot write"),
    ],
)
def test_a_mistake_on_the_command_line(project, arguments, words):
    assert_one_line(project.lobbi(*arguments.split()), words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("fail-under = 70", ["'fail-under'", "'fail_under'"]),
        ("fail_under = 170", ["fail_under", "100"]),
        ('fail_under = "70"', ["fail_under", "number"]),
        ("max_drop = nan", ["max_drop"]),
        ('fail_on = "hgih"', ["fail_on", "'high'"]),
        ('exclude = "legacy"', ["exclude", "list"]),
        ('exclude = ["!"]', ["exclude"]),
        ("phases.securty.weight = 1", ["phases.securty", "'security'"]),
        ("phases.security.wieght = 1", ["phases.security.wieght", "'weight'"]),
        ("rules.deep-nestin.limit = 1", ["rules.deep-nestin", "'deep-nesting'"]),
        ("rules.deep-nesting = false", ["rules.deep-nesting", "table"]),
        ("rules.B307.limit = 1", ["rules.B307.limit"]),
        ("fail_under = ", ["line 2"]),
    ],
)
@pytest.mark.parametrize(
    ("file", "head"), [("lobbi.toml", "#"), ("pyproject.toml", "[tool.lobbi]")]
)
def test_a_broken_configuration_names_file_and_key(project, file, head, text, words):
    project.write({file: f"{head}\n{text}\n"})
    assert_one_line(project.lobbi("hook", "security"), file, *words)
    assert_one_line(project.lobbi("hook", "security"), file, *words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "Invalid JSON"),
        ("[]", "object"),
        ('{"version": 1, "rules": []}', "findings"),
        ('{"version": 1, "rules": [], "findings": [{"path": "", "rule": ""}]}', "findings.0.code"),
        ('{"version": 99, "accepted": []}', "upgrade Lobbi"),
        ("{\n<<<<<<< HEAD\n", "merge conflict"),
        ("{}".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_broken_baseline_names_file_and_key(project, text, words):
    assert_one_line(project.write({BASELINE: text}).lobbi("check"), BASELINE, words)


def test_lobbi_toml_wins_over_pyproject_and_says_so(project):
    pyproject = '[tool.lobbi]\nfail_on = "never"'
    done = project.write({"a.py": EVAL, "pyproject.toml": pyproject, "lobbi.toml": ""}).lobbi(
        "check"
    )
    assert done.status == 1
    assert "pyproject.toml does not apply" in done.out


def test_from_a_subfolder_the_project_that_is_set_up_is_scanned(project):
    project.write({"a.py": EVAL, "docs/conf.py": "", "lobbi.toml": ""})
    assert "a.py:2" in Sandbox(project.root / "docs").lobbi("check").out


def test_with_the_report_in_a_file_the_log_still_says_why_it_failed(project):
    done = project.write({"a.py": EVAL}).lobbi("check", "--format=json", "--output=out/r.json")
    assert done.status == 1
    assert "a.py:2" in done.out
    assert '"passed": false' in project.read("out/r.json")


def test_markdown_on_stdout_is_utf8_whatever_the_code_page(project):
    project.write({"é日.py": EVAL})
    done = project.run("lobbi", "report", "--format=markdown", env={"PYTHONIOENCODING": "cp1252"})
    assert "é日.py" in done.out


def test_an_ascii_console_gets_the_whole_report(project):
    done = project.write({"é.py": EVAL}).run("lobbi", env={"PYTHONIOENCODING": "ascii"})
    assert (done.status, done.err) == (0, "")
    assert "#########." in done.out


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_progress_bar_shows_on_a_terminal_only(project, plugin):
    plugin(SLOW_PLUGIN)
    project.write({"a.py": "explode = 1", "b.py": EVAL})
    command = ["lobbi", "--phase=security", "--no-cache", "--format=json"]
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        command, cwd=project.root, env=environment, stdout=subprocess.PIPE, stderr=theirs, text=True
    ) as run:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux says that the other side has closed
            while chunk := os.read(ours, 4096):
                shown += chunk
        os.close(ours)
        out = run.stdout.read()
    piped = project.run(*command)
    assert b"Reading files" in shown
    assert (piped.out, piped.err) == (out, "")


def test_the_version_names_what_a_bug_report_needs(project, plugin):
    plugin("")
    first, *rest = project.run("lobbi", "--version").out.splitlines()
    assert first == f"lobbi {__version__}"
    for words in (f"Python {platform.python_version()}", "git version", "libcst 1", "trial 1"):
        assert words in " ".join(rest)


def test_an_internal_error_names_its_place_and_the_commit_but_no_text(project, monkeypatch):
    origin = '{"url": "https://me:hidden@example.com/l", "vcs_info": {"commit_id": "0a1b2c3d"}}'
    read_text = metadata.PathDistribution.read_text
    monkeypatch.setattr(
        metadata.PathDistribution,
        "read_text",
        lambda self, name: origin if name == "direct_url.json" else read_text(self, name),
    )
    monkeypatch.setattr("lobbi_hooks.cli.scanning.check", lambda _: {}["hidden"])
    done = project.lobbi("check")
    assert_one_line(done, "KeyError at test_main.py:", __version__, "commit 0a1b2c3d", "Python 3")
    assert "hidden" not in done.err
    assert "git version" in project.lobbi("check", "--debug").err


def test_a_crashed_rule_names_the_build(project, plugin):
    plugin(CRASHING_PLUGIN)
    done = project.write({"explode.txt": "", "a.py": EVAL}).lobbi("check")
    assert f"bug report: lobbi {__version__}" in done.out
