"""Relevance, with and without a history to read."""

import pytest
from advising import advise
from samples import EVAL, OTHER_EVAL
from sandbox import Sandbox

from lobbi_hooks.advice.relevance import relevance

FILES = {"a.py": EVAL, "b é.py": OTHER_EVAL, "main.py": "import a\n"}


def by_file(project):
    found = advise(project, "security", count=9).advice.suggestions
    return {one.change.path: one.relevance for one in found}


def edited(project, times=1):
    for _ in range(times):
        project.commit({"b é.py": project.read("b é.py") + "pass\n"})
    return project


@pytest.mark.parametrize(
    ("is_changed", "commits", "importers", "expected"),
    [
        (False, 0, 0, 1),
        (False, 0, 1, 2),
        (False, 0, 500, 4),
        (False, 1, 0, 5),
        (False, 4, 3, 8),
        (False, 500, 500, 9),
        (True, 0, 0, 10),
    ],
)
def test_change_outranks_churn_and_churn_outranks_imports(is_changed, commits, importers, expected):
    assert relevance(is_changed=is_changed, commits=commits, importers=importers) == expected


def test_without_history_only_imports_count(project):
    expected = {"a.py": 2, "b é.py": 1}
    assert by_file(project.write(FILES)) == expected
    project.git("init", "-q")
    assert by_file(project) == expected
    assert by_file(project.commit()) == expected


def test_history_moves_relevance_and_not_the_score(repo):
    score = repo.commit(FILES).scan("security").scores
    assert by_file(edited(repo, 2)) == {"a.py": 2, "b é.py": 6}
    assert by_file(repo.write({"a.py": EVAL + "pass\n"}))["a.py"] == 10
    assert by_file(repo.write({"a.py": EVAL.replace("\n", "\r\n").encode()}))["a.py"] == 2
    assert advise(repo, "security").scores == score


def test_old_commits_do_not_count(repo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    assert by_file(edited(repo.commit(FILES)))["b é.py"] == 5
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-05-01T00:00:00Z")
    assert by_file(repo.commit({"other.py": ""}))["b é.py"] == 1


@pytest.mark.parametrize(("depth", "expected"), [(1, 1), (2, 5)])
def test_a_shallow_clone(repo, tmp_path, depth, expected):
    edited(repo.commit(FILES), 2).git("clone", f"--depth={depth}", repo.root.as_uri(), "../clone")
    assert by_file(Sandbox(tmp_path / "clone")) == {"a.py": 2, "b é.py": expected}


def test_a_project_below_the_top(repo):
    inner = Sandbox(repo.root / "service")
    assert by_file(edited(inner.commit(FILES))) == {"a.py": 2, "b é.py": 5}


def test_with_a_base_the_branch_is_what_is_being_changed(repo):
    edited(repo.commit(FILES))
    flags = "--phase=security", "--base=HEAD~1", "--format=json", "--count=9"
    found = repo.lobbi(*flags).json["suggestions"]
    assert [(one["change"]["path"], one["relevance"]) for one in found] == [
        ("b é.py", 10),
        ("a.py", 2),
    ]
