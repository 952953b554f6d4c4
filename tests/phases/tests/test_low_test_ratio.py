import pytest

RULE = "low-test-ratio"
SOURCES = {f"shop/m{n}.py": "RATE = 1" for n in range(3)}
TEST = "def test_rate():\n    assert rate()"
CASE = "import unittest\nclass Rates(unittest.TestCase):\n    def test_rate(self):\n        rate()"


@pytest.mark.parametrize(
    "files",
    [
        {"tests/test_rate.py": TEST},
        {"shop/rate_test.py": TEST},
        {"shop/tests.py": CASE},
        {"shop/tests/__init__.py": CASE},
        {"pytest.ini": "[pytest]\npython_files = *_spec.py", "shop/rate_spec.py": TEST},
        {"tox.ini": "[pytest]\npython_files = *.py", "tests/rate.py": TEST},
        {"tox.ini": "[pytest]\npython_functions = it_", "test_a.py": TEST.replace("test", "it")},
        {"lobbi.toml": "exclude = ['tests/']", "tests/test_rate.py": TEST},
        {
            "tests/base.py": "class Shared:\n    def test_rate(self):\n        assert rate()",
            "tests/test_rate.py": "from tests.base import Shared\nclass TestRate(Shared): ...",
        },
    ],
)
def test_a_file_that_holds_a_test_counts(project, files):
    assert project.findings(RULE, SOURCES | files) == []


@pytest.mark.parametrize(
    "files",
    [
        {"shop/tests.py": "from django.test import TestCase"},
        {"tests/conftest.py": TEST},
        {"tests/factories.py": TEST},
        {"tests/test_rate.py": "def test_rate():\n    pass"},
        {"tests/test_rate.py": f"import pytest\n@pytest.mark.skip\n{TEST}"},
    ],
)
def test_a_file_from_which_no_test_runs_does_not(project, files):
    (finding,) = project.findings(RULE, SOURCES | files)
    assert finding.message == "0 test files for 3 source files: a ratio of 0, under 0.3."
    assert finding.whole_project


def test_only_source_that_holds_code_counts(project):
    others = {
        "shop/__init__.py": '"""A shop."""\n# Nothing else.',
        "shop/migrations/0001.py": "STEPS = []",
        "shop/order_pb2.py": "X = 1",
        "vendor/six.py": "X = 1",
    }
    assert project.findings(RULE, SOURCES | others | {"test_rate.py": TEST}) == []


def test_the_limit_itself_passes(project):
    files = {f"m{n}.py": "X = 1" for n in range(10)} | {f"test_{n}.py": TEST for n in range(3)}
    assert project.findings(RULE, files) == []
    assert "0.27" in project.findings(RULE, {"more.py": "X = 1"})[0].message


def test_a_project_without_source_has_no_ratio(project):
    assert project.findings(RULE, {"README.md": "Soon."}) == []
