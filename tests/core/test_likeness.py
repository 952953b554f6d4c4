"""A fault that is spelt another way stays old, and another in its place is new."""

import shlex
import sys

import pytest
import refactors
from refactors import DJANGO, EXPRESS, edited

BASELINE = ".lobbi-baseline.json"


def cases(in_python, in_js):
    return [
        pytest.param(files, edit, id=f"{language}: {name}")
        for language, files, edits in (("py", DJANGO, in_python), ("js", EXPRESS, in_js))
        for name, edit in edits.items()
    ]


def failing(repo, *command):
    report = repo.lobbi(*command, "--format=json", "--debug").json
    assert not report["skipped"]
    found = (
        finding for finding in report["findings"] if finding["id"] in report["gate"]["failing"]
    )
    return [f"{finding['path']}:{finding['line']} {finding['rule']}" for finding in found]


def stage(repo, files, edit):
    repo.write(files).lobbi("baseline")
    repo.commit().git("rm", "-q", *files)
    repo.write(edited(files, edit)).git("add", "-A")


@pytest.mark.parametrize("files", [DJANGO, EXPRESS], ids=["py", "js"])
def test_the_projects_have_faults_that_fail(project, files):
    report = project.write(files).scan()
    failing = {finding.rule for finding in report.findings if finding.id in report.verdict.failing}
    assert failing >= {"n-plus-one", "blocking-in-async", "unvalidated-input", "img-missing-alt"}


@pytest.mark.parametrize(("files", "edit"), cases(refactors.SAME_IN_PYTHON, refactors.SAME_IN_JS))
def test_a_refactor_makes_nothing_new(repo, files, edit):
    stage(repo, files, edit)
    assert failing(repo, "hook") == []
    assert failing(repo, "check") == []  # which has only the baseline


@pytest.mark.parametrize(("files", "edit"), cases(refactors.NEW_IN_PYTHON, refactors.NEW_IN_JS))
def test_another_fault_is_new(repo, files, edit):
    stage(repo, files, edit)
    assert len(failing(repo, "hook")) == 1
    assert len(failing(repo, "check")) == 1


def commits(repo, *arguments):
    """Whether `git commit` gets past the hook."""
    command = shlex.join([sys.executable, "-m", "lobbi_hooks", "hook", *arguments])
    repo.write({".git/hooks/pre-commit": f"#!/bin/sh\nexec {command}\n"})
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)
    return repo.run("git", "commit", "-m", "Refactor").status == 0


IN_PYTHON = ("model renamed", "foreign keys renamed", "name imported", "argument added")
IN_PYTHON += ("f-string", "filter and first", "package moved")
IN_JS = ("model renamed", "namespace imported", "argument added", "template literal", "findFirst")
IN_TYPESCRIPT = edited(EXPRESS, refactors.SAME_IN_JS["TypeScript"][:2])


@pytest.mark.parametrize(
    ("files", "edit"),
    [pytest.param(DJANGO, refactors.SAME_IN_PYTHON[name], id=name) for name in IN_PYTHON]
    + [pytest.param(IN_TYPESCRIPT, refactors.SAME_IN_JS[name], id=f"ts: {name}") for name in IN_JS],
)
def test_a_refactor_is_committed(repo, files, edit):
    repo.commit(files).git("rm", "-q", *files)
    repo.write(edited(files, edit)).git("add", "-A")
    assert commits(repo)


def test_a_second_copy_is_not_committed(repo):
    repo.commit(DJANGO).write(edited(DJANGO, refactors.NEW_IN_PYTHON["respelt copy"]))
    repo.git("add", "-A")
    assert not commits(repo)


@pytest.mark.parametrize("has_baseline", [False, True])
@pytest.mark.parametrize("before", ["", "backend/"])
def test_the_whole_project_can_be_moved(repo, before, has_baseline):
    files = DJANGO | IN_TYPESCRIPT | {"lobbi.toml": ""}
    repo.write({before + path: text for path, text in files.items()})
    if has_baseline:
        assert repo.lobbi("baseline", before or ".").status == 0
    repo.commit()
    tops = {file.split("/")[0] for file in files} | ({BASELINE} if has_baseline else set())
    (repo.root / "server").mkdir()
    repo.git("mv", *(before + top for top in tops), "server")
    assert commits(repo, "--path", "server")


ROUTES = """
import os

def ping(request):
    {0}("ping " + request.GET["host"])

def unpack(request):
    {0}("unzip " + request.GET["name"]{1})
"""
HELPER = "\ndef run(command):\n    os.system(command)\n"


@pytest.mark.parametrize(("more", "new"), [("", 0), (' + request.GET["flags"]', 1)])
def test_sinks_that_one_helper_replaces_are_old_unless_more_reaches_it(repo, more, new):
    repo.write({"requirements.txt": "django\n", "views.py": ROUTES.format("os.system", "")})
    repo.lobbi("baseline")
    repo.commit().write({"views.py": ROUTES.format("run", more) + HELPER}).git("add", "-A")
    assert len(failing(repo, "hook")) == len(failing(repo, "check")) == new
