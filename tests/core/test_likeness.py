"""A fault that is spelt another way stays old, and another in its place is new."""

import pytest
import refactors
from refactors import DJANGO, EXPRESS, edited


def cases(in_python, in_js):
    return [
        pytest.param(files, edit, id=f"{language}: {name}")
        for language, files, edits in (("py", DJANGO, in_python), ("js", EXPRESS, in_js))
        for name, edit in edits.items()
    ]


def failing(repo, *command):
    report = repo.lobbi(*command, "--format=json", "--debug").json
    assert not report["skipped"]
    found = (one for one in report["findings"] if one["id"] in report["gate"]["failing"])
    return [f"{one['path']}:{one['line']} {one['rule']}" for one in found]


def stage(repo, files, edit):
    repo.write(files).lobbi("baseline")
    repo.commit().git("rm", "-q", *files)
    repo.write(edited(files, edit)).git("add", "-A")


@pytest.mark.parametrize("files", [DJANGO, EXPRESS], ids=["py", "js"])
def test_the_projects_have_faults_that_fail(project, files):
    report = project.write(files).scan()
    failing = {one.rule for one in report.findings if one.id in report.verdict.failing}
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
