"""Real pushes, under pre-commit and from a plain pre-push script."""

import pytest
from installing import hooked
from samples import CLEAN, EVAL, KEY, SECRET


@pytest.fixture(params=["pre-commit", "script"])
def pushing(request, repo, tmp_path):
    repo.git("init", "-q", "--bare", tmp_path / "remote")
    repo.git("remote", "add", "origin", tmp_path / "remote")
    if request.param == "pre-commit":
        hooked(repo).run("pre-commit", "install", "-t", "pre-push")
    else:
        repo.write({".git/hooks/pre-push": '#!/bin/sh\nlobbi hook security --push "$1"\n'})
        (repo.root / ".git/hooks/pre-push").chmod(0o755)
    return repo.commit({"a.py": CLEAN})


def push(repo, *words):
    return repo.run("git", "push", "origin", *(words or ["HEAD"]))


@pytest.mark.parametrize("branch", ["main", "new", "first"])
def test_a_secret_that_a_later_commit_removes_is_not_published(pushing, branch):
    if branch != "first":
        push(pushing, "--no-verify", "main")
    pushing.git("switch", "-qC", branch)
    guilty = pushing.commit({"keys.py": CLEAN}).commit({"keys.py": SECRET}).git("rev-parse", "HEAD")
    pushing.git("rm", "keys.py")
    done = push(pushing.commit())
    assert done.status == 1
    assert f"commit {guilty[:10]} has a secret at keys.py:2" in done.text
    assert KEY not in done.text


def test_what_is_published_already_or_is_no_secret_may_come_and_go(pushing):
    push(pushing.commit({"keys.py": SECRET}), "--no-verify", "main")
    pushing.commit({"keys.py": SECRET + CLEAN, "a.py": EVAL}).commit({"keys.py": "", "a.py": CLEAN})
    done = push(pushing)
    assert done.status == 0, done.text
    assert push(pushing, "main:other").status == push(pushing, ":other").status == 0
