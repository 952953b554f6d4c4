import pytest

APP = {"web.py": "from flask import Flask\napp = Flask(__name__)\n"}


def missing(project, files):
    return {one.message.split()[3]: one.impact for one in project.findings("missing-script", files)}


def test_each_kind_is_one_finding(project):
    assert missing(project, APP) == {"test": 7, "lint": 7, "build": 4, "run": 4}


def test_a_library_needs_no_way_to_run(project):
    files = {"kit.py": "import flask", "examples/web.py": APP["web.py"]}
    assert set(missing(project, files)) == {"test", "lint", "build"}


@pytest.mark.parametrize(
    ("kind", "path", "text"),
    [
        ("test", "tests/test_web.py", "def test_it(): assert 1"),
        ("test", "setup.cfg", "[tool:pytest]"),
        ("test", "Makefile", "run-tests:\n\t./suite"),
        ("test", ".travis.yml", "script: python manage.py test"),
        ("lint", "noxfile.py", "import nox\n@nox.session\ndef lint(s): s.run('x')"),
        ("build", "setup.py", "import setuptools\nsetuptools.setup()"),
        ("build", "Dockerfile", "FROM python"),
        ("build", "release.sh", "python -m build"),
        ("run", "manage.py", "import django"),
        ("run", "Taskfile.yml", "tasks: {dev: ./serve}"),
        ("run", "serve.py", "from web import app\napp.run()"),
    ],
)
def test_one_declaration_closes_one_gap(project, kind, path, text):
    assert {"test", "lint", "build", "run"} - set(missing(project, APP | {path: text})) == {kind}


def test_lookalikes_declare_nothing(project):
    files = {
        "Makefile": ".PHONY: test lint\nbuild-docs:\n\tsphinx-build docs out",
        "package.json": '{"scripts": {"test": "vitest", "lint": "eslint ."}}',
        "tests/__init__.py": "",
        "tests/test_web.py": "# to be written",
        "sync.py": "import subprocess\nsubprocess.run(['ls'])",
    }
    assert len(missing(project, APP | files)) == 4
