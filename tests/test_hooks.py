"""The hooks of the manifest, run by real pre-commit in real commits."""

import pytest
from installing import HOOKS, MANIFEST, hooked
from samples import CLEAN, EVAL, KEY, OTHER_EVAL, SECRET
from sandbox import Sandbox

from lobbi_hooks.plugins import Registry


def commit(repo, *arguments, staged=None):
    if staged:
        repo.write(staged).git("add", *staged)
    return repo.run("git", "commit", "-m", "change", *arguments)


def assert_passed(done):
    assert done.status == 0, done.text
    assert "Lobbi passed" in done.text


def assert_refused(done, *places):
    assert done.status == 1, done.text
    failing = [line for line in done.text.splitlines() if "(high)" in line or "(critical)" in line]
    assert sorted(line.partition(": ")[0] for line in failing) == sorted(places), done.text


@pytest.fixture
def legacy(repo):
    """A repository with the hook and one old finding."""
    return hooked(repo).commit({"old.py": EVAL, "clean.py": CLEAN})


def test_the_manifest_is_valid_and_has_a_hook_for_each_phase(project):
    assert project.run("pre-commit", "validate-manifest", MANIFEST).status == 0
    expected = {f"lobbi-{name}": f"lobbi hook {name}" for name in Registry().phases}
    assert {id: hook["entry"] for id, hook in HOOKS.items()} == expected | {"lobbi": "lobbi hook"}


def test_every_hook_passes_a_clean_first_commit(repo):
    done = commit(hooked(repo, *HOOKS), staged={"a.py": CLEAN})
    assert (done.status, done.text.count("Lobbi passed")) == (0, 7), done.text


def test_a_secret_and_an_eval_are_refused_with_line_cure_and_suppression(repo):
    done = commit(hooked(repo, "lobbi").commit(), staged={"a.py": EVAL, "naïve keys.py": SECRET})
    assert done.status == 1
    for words in ("a.py:2: B307", "naïve keys.py:2: hardcoded-secret", "Cure:", "ignore[B307]"):
        assert words in done.text
    assert KEY not in done.text
    assert all(KEY.encode() not in one.read_bytes() for one in repo.root.glob(".lobbi_cache/*"))


def test_the_first_commit_is_judged(repo):
    assert_refused(commit(hooked(repo), staged={"a.py": EVAL}), "a.py:2")


def test_old_findings_do_not_block_in_a_touched_and_renamed_file(legacy):
    legacy.git("mv", "old.py", "moved.py")
    assert_passed(commit(legacy, staged={"moved.py": CLEAN + EVAL}))
    assert legacy.git("status", "--porcelain") == ""


def test_unstaged_edits_and_untracked_files_do_not_count(legacy):
    legacy.write({"clean.py": OTHER_EVAL, "untracked.py": SECRET, "lobbi.toml": "broken ="})
    assert_passed(commit(legacy, staged={"a.py": CLEAN}))


def test_an_unstaged_repair_does_not_count(legacy):
    legacy.write({"clean.py": OTHER_EVAL}).git("add", "-A")
    assert_refused(commit(legacy.write({"clean.py": CLEAN})), "clean.py:2")


def test_commit_all_is_judged_with_what_it_stages(legacy):
    assert_refused(commit(legacy.write({"clean.py": OTHER_EVAL}), "-a"), "clean.py:2")


def test_commit_of_a_path_is_judged_without_the_rest_of_the_index(legacy):
    legacy.write({"bad.py": SECRET}).git("add", "-A")
    assert_refused(commit(legacy.write({"clean.py": OTHER_EVAL}), "clean.py"), "clean.py:2")


def test_a_commit_that_only_deletes_is_judged(legacy):
    legacy.git("rm", "-q", "clean.py")
    assert_passed(commit(legacy))


def test_a_commit_with_nothing_staged_still_has_a_base(legacy):
    assert_passed(commit(legacy, "--amend"))


def test_in_a_merge_what_either_parent_had_is_not_new(legacy):
    legacy.commit({"lobbi.toml": "fail_under = 99\nmax_drop = 0"}).git("switch", "-qc", "side")
    legacy.commit({"side.py": OTHER_EVAL, "clean.py": "side = 1\n"}).git("switch", "-q", "main")
    legacy.commit({"main.py": "exec(input())\n", "clean.py": "main = 1\n"})
    assert legacy.run("git", "merge", "side").status == 1
    assert_refused(commit(legacy, staged={"clean.py": "eval(input())\n"}), "clean.py:1")
    assert_passed(commit(legacy, staged={"clean.py": CLEAN}))


def test_a_worktree_is_judged_by_its_own_index(legacy, tmp_path):
    legacy.git("worktree", "add", "-q", tmp_path / "tree")
    tree = Sandbox(tmp_path / "tree")
    assert_refused(commit(tree, staged={"a.py": OTHER_EVAL}), "a.py:2")


@pytest.mark.parametrize("in_worktree", [False, True])
def test_a_project_in_a_subfolder_is_judged_alone(repo, tmp_path, in_worktree):
    files = {"api/old.py": EVAL, "api/a.py": CLEAN, "api/gen.py": CLEAN, "other.py": CLEAN}
    hooked(repo, args=["--path", "api"]).commit(files | {"api/lobbi.toml": 'exclude = ["gen.py"]'})
    if in_worktree:
        repo.git("worktree", "add", "-q", tmp_path / "tree")
        repo = Sandbox(tmp_path / "tree")
    repo.write({"api/a.py": OTHER_EVAL, "api/gen.py": SECRET, "other.py": SECRET})
    assert_refused(commit(Sandbox(repo.root / "api"), "-a"), "a.py:2")


def test_a_run_between_refs_judges_those_commits_from_where_they_forked(legacy):
    legacy.git("switch", "-qc", "side")
    legacy.commit({"side.py": OTHER_EVAL}).git("switch", "-q", "main")
    legacy.commit({"old.py": SECRET})
    done = legacy.run("pre-commit", "run", "--from-ref", "main", "--to-ref", "side")
    assert_refused(done, "side.py:2")


def test_all_files_has_no_base_and_so_needs_a_baseline(legacy):
    done = legacy.run("pre-commit", "run", "--all-files")
    assert_refused(done, "old.py:2")
    assert "lobbi init" in done.text
    legacy.lobbi("baseline")
    assert_passed(legacy.commit().run("pre-commit", "run", "--all-files"))


def test_a_push_is_judged_against_what_the_remote_has(legacy, tmp_path):
    legacy.git("clone", "-q", "--bare", ".", tmp_path / "remote")
    legacy.git("remote", "add", "origin", tmp_path / "remote")
    legacy.run("pre-commit", "install", "--hook-type", "pre-push")
    assert_refused(
        legacy.commit({"a.py": OTHER_EVAL}).run("git", "push", "origin", "main"), "a.py:2"
    )
