"""Finding the base, and saying what to do when it cannot be found."""

import re
import shlex

import pytest
from samples import CLEAN, EVAL, OTHER_EVAL
from sandbox import Sandbox


def check(project, *arguments):
    return project.lobbi("check", "--phase=security", *arguments)


@pytest.fixture
def forked(repo):
    """On a branch that added a finding, while main went on and repaired an older one."""
    repo.commit({"old.py": EVAL}).git("tag", "-am", "release", "v1")
    repo.git("branch", "feature")
    repo.commit({"old.py": CLEAN}).commit().git("switch", "-q", "feature")
    return repo.commit({"new.py": OTHER_EVAL}).commit()


def new_paths(done):
    return [finding["path"] for finding in done.json["findings"] if finding["new"]]


def test_the_base_is_where_the_branch_forked(forked):
    assert new_paths(check(forked, "--base=main", "--format=json")) == ["new.py"]


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
@pytest.mark.parametrize(
    "base", ["origin/main", "main", "origin/main~1", "HEAD~2", "v1", "{id}", "{id:.10}"]
)
def test_the_advice_for_a_shallow_clone_works(forked, tmp_path, base, branches):
    forked.git("clone", "-q", "--depth=1", branches, forked.root.as_uri(), tmp_path / "clone")
    clone = Sandbox(tmp_path / "clone")
    base = base.format(id=forked.git("rev-parse", "main"))
    refused = check(clone, "--base", base)
    assert refused.status == 2
    assert "shallow clone" in refused.err
    clone.git(*shlex.split(re.search("`git (.+?)`", refused.err)[1]))
    assert new_paths(check(clone, "--base", base, "--format=json")) == ["new.py"]


def test_an_unknown_base_is_named(forked):
    done = check(forked, "--base=mian")
    assert done.status == 2
    assert "no commit 'mian'" in done.err


def test_an_unrelated_base_is_refused(forked):
    forked.git("switch", "-q", "--orphan", "other")
    assert "no commit in common" in check(forked.commit(), "--base=main").err


@pytest.mark.parametrize("flag", ["--staged", "--base=main"])
def test_outside_git_there_is_no_base(project, flag):
    done = check(project, flag)
    assert done.status == 2
    assert "not in a git repository" in done.err


def test_an_unresolved_conflict_is_named(forked):
    forked.commit({"old.py": "x = 1\n"}).run("git", "merge", "main")
    assert "old.py has a merge conflict" in check(forked, "--staged").err


def test_staged_settings_are_the_ones_that_apply(repo):
    repo.commit({"lobbi.toml": ""}).write({"a.py": EVAL}).git("add", "-A")
    assert check(repo.write({"lobbi.toml": 'fail_on = "never"'}), "--staged").status == 1


def test_a_baseline_that_is_not_staged_is_pointed_out(repo):
    repo.write({"a.py": EVAL}).git("add", "-A")
    repo.lobbi("baseline")
    done = check(repo, "--staged")
    assert done.status == 1
    assert "`git add` it" in done.out


def test_the_hook_takes_staged_changes_for_a_commit(repo):
    assert repo.commit({"a.py": EVAL}).lobbi("hook", "security").status == 1
    repo.write({"b.py": CLEAN}).git("add", "-A")
    assert repo.lobbi("hook", "security").status == 0
