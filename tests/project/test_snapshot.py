"""Which files are the project's."""

import pytest
from samples import EVAL
from sandbox import Sandbox

from lobbi_hooks.project import snapshot


def flagged(project):
    return [one.path for one in project.scan("security").findings]


@pytest.fixture(params=["project", "repo"])
def either(request):
    return request.getfixturevalue(request.param)


def test_ignored_and_installed_files_are_left_out_in_git_and_outside(either):
    left_out = ["out/a.py", "app/local.py", "node_modules/a.py", ".venv/a.py", "env/lib/a.py"]
    kept = ["app/a b é.py", "app/local_kept.py", "local.py"]
    ignores = {".gitignore": b"\xef\xbb\xbfout/\r\n", "app/.gitignore": "local*\n!*kept.py\n"}
    either.write(dict.fromkeys(left_out + kept, EVAL) | ignores | {"env/pyvenv.cfg": ""})
    assert flagged(either) == kept


def test_a_pattern_that_git_passes_over_is_passed_over(either):
    either.write({".gitignore": "!\nout\\\n[z-a]\nb.py\n", "a.py": EVAL, "b.py": EVAL})
    assert flagged(either) == ["a.py"]


def test_a_tracked_file_counts_though_ignored_and_not_once_deleted(repo):
    repo.commit({"a.py": EVAL, "b.py": EVAL}).write({".gitignore": "*.py"})
    (repo.root / "b.py").unlink()
    assert flagged(repo) == ["a.py"]


def test_links_are_not_followed(either, tmp_path):
    Sandbox(tmp_path / "outside").write({"a.py": EVAL})
    (either.root / "file.py").symlink_to(tmp_path / "outside/a.py")
    (either.root / "folder").symlink_to(tmp_path / "outside")
    assert flagged(either) == []


def test_a_folder_that_the_repository_ignores_can_be_scanned(repo):
    repo.write({".gitignore": "download/", "download/a.py": EVAL})
    assert flagged(Sandbox(repo.root / "download")) == ["a.py"]


@pytest.mark.parametrize("flags", [[], ["--staged"]])
def test_a_huge_file_is_skipped(repo, flags):
    repo.write({"a.py": b"x = 1\n" * 900_000, "b.py": EVAL}).git("add", "-A")
    report = repo.lobbi("report", "--phase=security", "--format=json", *flags).json
    assert [one["path"] for one in report["skipped"] + report["findings"]] == ["a.py", "b.py"]


def test_a_scan_runs_none_of_the_projects_code(project):
    tripwire = "open('ran', 'w')\n"
    project.write(dict.fromkeys(["setup.py", "conftest.py", "yaml.py", "bandit.py"], tripwire))
    assert project.run("lobbi").status == 0
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(("tick", "read_again"), [(-1, ["b.py"]), (60, ["a.py", "b.py"])])
def test_a_later_snapshot_reads_only_what_may_have_changed(project, monkeypatch, tick, read_again):
    monkeypatch.setattr(snapshot, "_CLOCK_TICK_SECONDS", tick)
    earlier = snapshot.on_disk(project.write({"a.py": "a = 1", "b.py": "b = 1"}).root, None)
    earlier.content_ids(earlier.paths)
    later = snapshot.on_disk(project.write({"b.py": "b = 22"}).root, None)
    later.take_over(earlier)
    opened, read = [], snapshot.read_file
    monkeypatch.setattr(
        snapshot, "read_file", lambda *given: opened.append(given[0]) or read(*given)
    )
    assert list(later.read_many(later.paths)) == [b"a = 1", b"b = 22"]
    assert [file[-4:] for file in opened] == read_again
