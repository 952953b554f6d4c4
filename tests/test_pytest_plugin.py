"""`pytest --lobbi`."""

import json
from xml.etree import ElementTree

import pytest
from samples import BROKEN, CRASHING_PLUGIN, EVAL
from sandbox import Sandbox

import lobbi_pytest.session  # noqa: F401 - pytester forgets modules that its runs import first
from lobbi_hooks.plugins import Registry
from lobbi_pytest.plugin import PHASES

PASSING, FAILING = "def test_it():\n    assert 1\n", "def test_it():\n    assert 0\n"
COUNTING_PLUGIN = CRASHING_PLUGIN.replace(
    "    return [1 / 0]",
    '    with open("scans", "a") as log:\n        log.write("x")\n    return [1 / 0]',
)


@pytest.fixture
def project(pytester):
    project = Sandbox(pytester.path).write({"app.py": EVAL, "test_app.py": PASSING})
    project.scan(use_cache=False)  # as above, for the libraries that a scan imports
    return project


@pytest.fixture
def run(pytester, project):
    return pytester.runpytest


def test_every_built_in_phase_has_a_plugin():
    assert list(PHASES) == list(Registry().phases)


def test_pytest_does_not_rewrite_the_scanner(pytester, project):
    """It would in a regular install, where `conftest.py` here stands in for the list of files."""
    test = """
        def test_it():
            import lobbi_hooks.scan
            assert "@pytest_ar" not in vars(lobbi_hooks.scan)
    """
    marking = "import pytest\npytest.register_assert_rewrite('lobbi_hooks')\n"
    project.write({"test_app.py": test, "conftest.py": marking})
    pytester.runpytest_subprocess("--lobbi-ux").assert_outcomes(passed=1)
    pytester.runpytest_subprocess().assert_outcomes(failed=1)


def test_without_a_flag_it_imports_next_to_nothing(pytester, project):
    test = """
        import sys
        def test_it():
            loaded = {name.partition(".")[0] for name in sys.modules}
            assert "lobbi_pytest" in loaded
            assert not loaded & {"lobbi_hooks", "pydantic", "bandit", "libcst", "msgspec"}
    """
    project.write({"test_app.py": test})
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1)
    result.stdout.no_fnmatch_line("*= lobbi =*")


@pytest.mark.parametrize(
    ("flags", "phases"),
    [
        ("--lobbi", PHASES),
        ("--lobbi-security", ["security"]),
        ("--lobbi-ux --lobbi-health", ["health", "ux"]),
        ("--lobbi -p no:lobbi-ux", [phase for phase in PHASES if phase != "ux"]),
    ],
)
def test_flags_choose_the_phases(run, project, flags, phases):
    run(*flags.split(), "--lobbi-json=out/report.json")
    assert list(json.loads(project.read("out/report.json"))["scores"]["phases"]) == list(phases)


@pytest.mark.parametrize("flags", ["--lobbi-ux -p no:lobbi-ux", "--lobbi-fail-under=101"])
def test_usage_errors(run, flags):
    assert run(*flags.split()).ret == pytest.ExitCode.USAGE_ERROR


def test_findings_and_skipped_files_are_shown_but_only_thresholds_fail(run, project):
    project.write({"old.py": BROKEN})
    result = run("--lobbi-security")
    assert result.ret == 0
    result.stdout.fnmatch_lines(
        ["*= lobbi =*", "security*87/100", "app.py:2: B307*", "skipped: old*"]
    )
    project.write({"lobbi.toml": "fail_under = 90"})
    result = run("--lobbi-security")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["FAILED: the security score 87.4 is under fail_under 90"])


@pytest.mark.parametrize(
    ("test", "least", "status"),
    [(PASSING, 80, 0), (PASSING, 90, 1), (FAILING, 80, 1), ("", 80, 5), (BROKEN, 80, 2)],
    ids=["both pass", "low score", "failing test", "no tests", "broken test"],
)
def test_it_never_turns_a_run_green(run, project, test, least, status):
    project.write({"test_app.py": test})
    assert run("--lobbi-security", f"--lobbi-fail-under={least}").ret == status


def test_a_broken_configuration_is_an_error(run, project):
    project.write({"lobbi.toml": "fail_undr = 1"})
    result = run("--lobbi")
    assert result.ret == 2
    result.stdout.fnmatch_lines(["ERROR: lobbi.toml: unknown key 'fail_undr'*"])


def test_an_ini_file_among_the_tests_does_not_narrow_the_scan(run, project):
    project.write({"pyproject.toml": "", "tests/pytest.ini": "", "tests/test_more.py": PASSING})
    run("--lobbi-security", "tests").stdout.fnmatch_lines(["app.py:2: B307*"])


def test_the_projects_warning_filters_do_not_reach_the_scan(run, plugin):
    plugin(
        CRASHING_PLUGIN.replace(
            "    return ()", "    return __import__('warnings').warn('x') or ()"
        )
    )
    result = run("--lobbi-security", "-Werror")
    assert result.ret == 0
    result.stdout.no_fnmatch_line("*crashed*")


def test_under_xdist_it_scans_once_fails_the_run_and_writes_junit(project, plugin):
    plugin(COUNTING_PLUGIN)
    flags = "--lobbi-security", "--lobbi-fail-under=90", "--junitxml=junit.xml"
    done = project.run("pytest", "-n2", *flags)
    assert (done.status, project.read("scans")) == (1, "x"), done.text
    properties = ElementTree.fromstring(project.read("junit.xml")).iter("property")
    assert {item.get("name"): item.get("value") for item in properties} == {
        "lobbi.overall": "87.4",
        "lobbi.security": "87.4",
        "lobbi.findings": "1",
        "lobbi.passed": "false",
    }


def test_an_earlier_report_outside_the_project_never_moves_the_scan(pytester, monkeypatch):
    pytester.makepyfile(**{"app/test_it": "def test_it(): assert 1", "stranger": "eval(input())"})
    pytester.makefile(".ini", **{"app/pytest": "[pytest]"})
    report = pytester.path / "report.json"
    monkeypatch.chdir("app")
    assert pytester.runpytest("--lobbi-security", "--lobbi-json", report).ret == 0
    again = pytester.runpytest_subprocess("--lobbi-security", "--lobbi-json", str(report))
    assert again.ret == pytest.ExitCode.USAGE_ERROR
    assert f"write --lobbi-json={report}" in str(again.stderr)
    assert pytester.runpytest("--lobbi-security", f"--lobbi-json={report}").ret == 0
    assert "stranger" not in report.read_text()
