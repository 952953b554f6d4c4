"""Whatever is done to the cache, the result is that of a run without it."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from samples import BROKEN, EVAL, NESTED
from sandbox import Sandbox

from lobbi_hooks.analysis.incremental.runs import Runs
from lobbi_hooks.project import facts
from lobbi_hooks.project.snapshot import EditedSnapshot
from lobbi_hooks.scan import Options, run_on_folder

DATABASE = ".lobbi_cache/facts.sqlite"


def report(project, *flags):
    done = project.lobbi("report", "--format=json", *flags)
    assert (done.status, done.err) == (0, "")
    return done.out


@pytest.fixture
def expected(project):
    return report(project.write({"a.py": EVAL, "b.py": NESTED, "c.py": BROKEN}), "--no-cache")


@pytest.fixture
def extracted(monkeypatch):
    """The paths that are parsed from now on."""
    paths, run_jobs = [], facts.run_jobs

    def spy(jobs, *arguments, **options):
        paths.extend(job.file.path for job in jobs)
        return run_jobs(jobs, *arguments, **options)

    monkeypatch.setattr(facts, "run_jobs", spy)
    return paths


def test_no_cache_writes_none(project, expected):
    assert not (project.root / ".lobbi_cache").exists()


def test_only_what_changed_is_parsed_again(repo, expected, extracted):
    report(repo.commit())
    extracted.clear()
    repo.write({"a.py": EVAL + NESTED}).git("add", "-A")
    report(repo, "--staged")
    assert set(extracted) == {"a.py"}
    assert repo.git("status", "--porcelain") == "M  a.py"


def test_an_edit_that_keeps_size_and_time_is_seen(project, expected):
    report(project)
    before = (project.root / "a.py").stat()
    project.write({"a.py": EVAL.replace("eval", "repr")})
    os.utime(project.root / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "B307" not in report(project)


def test_one_phases_entries_are_not_taken_for_anothers(project, expected):
    report(project, "--phase=patterns")
    assert report(project) == expected


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"no database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"B307", b"B308"),
        lambda data: data.replace(b"checksum", b"checksam"),
    ],
    ids=["empty", "garbage", "cut short", "altered entry", "altered table"],
)
def test_a_corrupt_cache_changes_nothing(project, expected, damage):
    report(project)
    project.write({DATABASE: damage((project.root / DATABASE).read_bytes())})
    assert [report(project), report(project)] == [expected, expected]


@pytest.mark.parametrize("obstacle", [".lobbi_cache", f"{DATABASE}/file"])
def test_a_cache_that_cannot_be_made_changes_nothing(project, expected, obstacle):
    assert report(project.write({obstacle: ""})) == expected


def test_a_read_only_cache_changes_nothing(project, expected, monkeypatch):
    report(project, "--phase=patterns")
    connect = sqlite3.connect
    # File modes would not hold back the superuser, as whom containers run.
    monkeypatch.setattr(
        sqlite3, "connect", lambda file, *_, **__: connect(f"{file.as_uri()}?mode=ro", uri=True)
    )
    assert report(project) == expected


def test_a_locked_cache_changes_nothing_and_is_kept(project, expected, monkeypatch):
    monkeypatch.setattr("lobbi_hooks.project.cache._WAIT_SECONDS", 0)
    report(project)
    with closing(sqlite3.connect(project.root / DATABASE)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert report(project) == expected
    assert (project.root / DATABASE).exists()


def test_concurrent_runs_agree(project, expected):
    command = ["lobbi", "report", "--format=json"]
    runs = [
        subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, text=True)
        for _ in range(3)
    ]
    assert [run.communicate()[0] for run in runs] + [report(project)] == [expected] * 4


def test_a_cache_that_arrives_with_the_project_is_not_read(project, expected, extracted, tmp_path):
    report(project)
    copy = shutil.copytree(project.root, tmp_path / "copy" / project.root.name)
    extracted.clear()
    assert report(Sandbox(copy)) == expected
    assert set(extracted) >= {"a.py", "b.py", "c.py"}


def test_nothing_is_written_through_a_link(project, expected, tmp_path):
    outside = Sandbox(tmp_path / "outside").write({"notes": "mine"})
    (project.root / ".lobbi_cache").mkdir()
    (project.root / DATABASE).symlink_to(outside.root / "notes")
    assert report(project) == expected
    assert outside.read("notes") == "mine"


def test_a_chosen_folder_can_be_saved_and_restored(
    project, expected, extracted, tmp_path, monkeypatch
):
    monkeypatch.setenv("LOBBI_CACHE_DIR", str(tmp_path / "saved"))
    report(project)
    monkeypatch.setenv("LOBBI_CACHE_DIR", str(shutil.copytree(tmp_path / "saved", tmp_path / "b")))
    extracted.clear()
    assert (report(project), extracted) == (expected, [])
    assert not (project.root / ".lobbi_cache").exists()


def test_a_warm_gate_reads_configuration_and_baseline_without_pydantic(repo, expected):
    repo.write({"lobbi.toml": "[rules.large-file]\nlimit = 9\n"}).lobbi("baseline")
    script = (
        "import sys; from lobbi_hooks.cli.main import main\n"
        "print(main(['check']), 'pydantic' in sys.modules)"
    )
    cold, warm = (repo.run(sys.executable, "-c", script).out for _ in range(2))
    assert warm.endswith(" False\n")
    assert warm == cold.replace(" True\n", " False\n")


LAZY = """from django.db import models
class Owner(models.Model):
    name = models.TextField()
class Pet(models.Model):
    owner = models.ForeignKey(Owner, models.CASCADE)
def names(request):
    return [pet.owner.name for pet in Pet.objects.all()]
"""


def test_a_gate_builds_no_remedy_of_a_query_and_costs_a_later_report_none(project, monkeypatch):
    expected = report(project.write({"pets/models.py": LAZY}), "--no-cache")
    assert "Load owner with the Pet rows" in expected
    with monkeypatch.context() as patched:
        patched.setattr("lobbi_hooks.phases.performance.remedies.repeats.with_remedies", None)
        assert "n-plus-one" in project.lobbi("check", "--all", "--debug").out
    assert report(project) == expected


def test_an_edit_that_advice_tries_builds_no_remedy_of_a_query(project, monkeypatch):
    scanned = run_on_folder(project.write({"pets/models.py": LAZY}).root, Options(debug=True))
    monkeypatch.setattr("lobbi_hooks.phases.performance.remedies.repeats.with_remedies", None)
    edited = EditedSnapshot(scanned.project.snapshot, {"pets/models.py": f"\n{LAZY}".encode()})
    assert "n-plus-one" in {found.rule for found in scanned.judge(edited, "performance").findings}


def test_an_edit_that_advice_tries_costs_the_next_scan_no_run(project, monkeypatch):
    scanned = run_on_folder(project.write({"pets/models.py": LAZY}).root, Options())
    wider = LAZY.replace("    name =", "    age = models.IntegerField()\n    name =").encode()
    scanned.judge(
        EditedSnapshot(scanned.project.snapshot, {"pets/models.py": wider}), "performance"
    )
    names, run = [], Runs._run
    monkeypatch.setattr(Runs, "_run", lambda self, name: names.append(name) or run(self, name))
    project.write({"other.py": NESTED}).scan("performance")
    assert names == ["other.py"]
